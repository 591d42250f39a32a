//! Writes the linked program in the author's own text, so that every token keeps its line.
//!
//! The linker prints a declaration in a layout of its own, and with its paths resolved. But the words of the printed
//! and of the written declaration are in the same order, so comparing them shows what to rename:
//!
//! ```text
//! written   fn area(r: f32) -> f32 { return maths::PI * sq(r); }
//! printed   fn area(r: f32) -> f32 { return PI_lanescope_module1 * square_lanescope_module1(r); }
//! ```

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use lanescope_core::base::error::{Error, Result};
use lanescope_core::files::syntax::{self, Dialect, TokenKind};
use wesl::syntax::{Declaration, DeclarationKind, GlobalDeclaration, GlobalDeclarationNode, Ident};

use super::constants;
use super::library::{Library, Written};
use super::names::unmangle;
use crate::wgsl::mapped::MappedText;
use crate::wgsl::{scan, text};

pub fn linked_text(declarations: &[GlobalDeclarationNode], library: &Library) -> Result<MappedText> {
    let written_of = |declaration: &GlobalDeclarationNode| &library.declarations[declaration.span().start];
    choose_names(declarations, library);
    let names: HashSet<String> = declarations.iter().filter_map(|found| Some(name_of(found)?.to_string())).collect();

    let mut linked = MappedText::empty(&library.modules[0].text.name);
    for module in &library.modules {
        let tokens = module.text.tokens();
        for directive in scan::global_statements(&tokens, &text::DIRECTIVES) {
            linked.copy(&module.text, scan::span_of(&tokens[directive]));
            linked.end_line();
        }
    }
    // A module that was reached by two paths was linked twice, with the same names.
    let mut done = HashSet::new();
    for declaration in declarations {
        let written = written_of(declaration);
        if done.insert(written) {
            let source = &library.modules[written.module].text;
            write_renamed(&mut linked, source, written.span.clone(), &declaration.to_string(), &names)?;
        }
    }
    Ok(linked)
}

fn name_of(declaration: &GlobalDeclaration) -> Option<&Ident> {
    match declaration {
        GlobalDeclaration::Declaration(variable) => Some(&variable.ident),
        GlobalDeclaration::TypeAlias(alias) => Some(&alias.ident),
        GlobalDeclaration::Struct(structure) => Some(&structure.ident),
        GlobalDeclaration::Function(function) => Some(&function.ident),
        GlobalDeclaration::Void | GlobalDeclaration::ConstAssert(_) => None,
    }
}

/// Scenarios and watches refer to overrides, variables and constants by name. So an override is not mangled at all, and
/// where two modules have a variable or constant `data`, the one in `a.wesl` becomes `a_data`.
fn choose_names(declarations: &[GlobalDeclarationNode], library: &Library) {
    let mut values: Vec<(&Declaration, &Written)> = Vec::new();
    let mut modules_by_name: HashMap<String, HashSet<usize>> = HashMap::new();
    for declaration in declarations {
        if let GlobalDeclaration::Declaration(value) = declaration.node() {
            let written = &library.declarations[declaration.span().start];
            modules_by_name.entry(unmangle(&value.ident.name()).into()).or_default().insert(written.module);
            values.push((value, written));
        }
    }
    for (value, written) in values {
        // All uses of a declaration share its identifier, so they are renamed with it.
        let mut ident = value.ident.clone();
        let mangled = ident.to_string();
        let name = unmangle(&mangled);
        if value.kind == DeclarationKind::Override {
            ident.rename(name.into());
        } else if written.module != 0 && modules_by_name.get(&*name).is_some_and(|modules| modules.len() > 1) {
            let file =
                library.modules[written.module].path.as_ref().map_or(constants::PACKAGE.into(), |path| path.name());
            let stem = Path::new(&file).file_stem().unwrap_or_default().to_string_lossy();
            let prefix = stem.replace(|c: char| !c.is_alphanumeric(), "_");
            ident.rename(format!("{}_{mangled}", prefix.trim_start_matches(|c: char| !c.is_alphabetic())));
        }
    }
}

/// Copies the declaration at `span`, with each word or path replaced where `printed` has another of `names` for it.
fn write_renamed(
    linked: &mut MappedText,
    source: &MappedText,
    span: Range<usize>,
    printed: &str,
    names: &HashSet<String>,
) -> Result<()> {
    let written = &source.text[span.clone()];
    let written_words = words(written);
    let printed_words = words(printed);
    if written_words.len() != printed_words.len() {
        // The linker's lexer passes over what it does not know.
        return Err(source.place(Error::new("this declaration has a character that WGSL does not allow"), &span));
    }
    let mut copied = span.start;
    for (old, new) in written_words.into_iter().zip(printed_words) {
        let name = &printed[new];
        if written[old.clone()] != *name && names.contains(name) {
            let replaced = span.start + old.start..span.start + old.end;
            linked.copy(source, copied..replaced.start);
            linked.write(name, source.origin(&replaced));
            copied = replaced.end;
        }
    }
    linked.copy(source, copied..span.end);
    linked.end_line();
    Ok(())
}

/// The spans of the words, where a path is one word. `case` is left out, since `default` is printed as `case default`.
fn words(text: &str) -> Vec<Range<usize>> {
    let tokens = syntax::code(text, Dialect::Wgsl);
    let mut words: Vec<Range<usize>> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if token.kind != TokenKind::Word || token.text == "case" {
            continue;
        }
        match words.last_mut() {
            Some(path) if scan::ends_path(&tokens, index) => path.end = token.span.end,
            _ => words.push(token.span.clone()),
        }
    }
    words
}
