//! A preprocessor for WGSL. The language has none, so projects bring their own. This one takes what the common ones
//! do: the directives of C, Vello's `#import NAME`, and the directives and placeholders of naga_oil.
//!
//! A file with no directive, macro or placeholder comes out as it went in.

mod branches;
mod directive;
mod expand;
mod includes;
mod macros;
mod placeholders;
mod work;

use std::collections::HashSet;
use std::ops::Range;

use lanescope_core::base::error::{Error, ErrorKind, Result, bail};
use lanescope_core::files::FilePath;
use lanescope_core::files::syntax::{Token, TokenKind};

use self::branches::{Branches, Test};
use self::directive::{Directive, sections};
use self::expand::Expander;
use self::macros::Lexeme;
pub use self::macros::Macros;
pub use self::work::Work;
use super::mapped::MappedText;
use super::modules::ImportPaths;
use super::scan::{self, span_of, text_at};
use super::sources::{File, Sources};
use super::{condition, missing};

/// One file to preprocess, with what is defined and included before it.
pub struct Unit<'a> {
    pub file: &'a File,
    pub forced_includes: &'a [FilePath],
    pub macros: &'a Macros,
}

pub struct Preprocessed {
    pub text: MappedText,
    /// The macros that are defined at the end of the file.
    pub macros: Macros,
}

/// A define from outside does not replace a name that the code has its own meaning for: `-D N=4` sets `override N`, and
/// leaves the first `N` of `const N = #{N};` alone. A first run, which replaces none of them, shows those names.
pub fn run(unit: &Unit, sources: &mut Sources, import_paths: &mut ImportPaths) -> Result<Preprocessed> {
    let work_before = sources.work;
    let outside_names: HashSet<String> = unit.macros.names().cloned().collect();
    let first = Preprocessor::run(unit, &outside_names, sources, import_paths)?;

    let tokens = first.text.tokens();
    let mut kept = HashSet::new();
    for name in names_in_own_use(&tokens) {
        if outside_names.contains(name) {
            kept.insert(name.to_string());
        }
    }
    // A number is meant for an override of another shader, and not for a component as in `id.x` or a call as in `min(…)`.
    for [before, name, after] in tokens.array_windows() {
        let takes_only_names = before.text == "." || after.text == "(";
        if takes_only_names && outside_names.contains(name.text) && unit.macros.stands_for_literal(name.text) {
            kept.insert(name.text.into());
        }
    }
    // `-D KERNEL=scan` is a way to name a function.
    for [keyword, name] in tokens.array_windows() {
        if keyword.text == "fn" && unit.macros.stands_for_name(name.text) {
            kept.remove(name.text);
        }
    }
    if kept == outside_names {
        return Ok(first);
    }
    sources.work = work_before;
    Preprocessor::run(unit, &kept, sources, import_paths)
}

/// The names that the code declares or imports, and the features that its `@if` attributes test.
fn names_in_own_use<'t>(tokens: &[Token<'t>]) -> Vec<&'t str> {
    let mut names = scan::declared_names(tokens);
    for import in scan::global_statements(tokens, &["import"]) {
        names.extend(tokens[import].iter().map(|token| token.text));
    }
    let mut condition_end = 0;
    for (index, token) in tokens.iter().enumerate() {
        if index < condition_end || scan::ends_path(tokens, index) {
            names.push(token.text);
        } else if token.text == "@" && ["if", "elif"].contains(&text_at(tokens, index + 1)) {
            condition_end = scan::after_group(tokens, index + 2);
        }
    }
    names
}

struct Preprocessor<'a, 's> {
    sources: &'a mut Sources<'s>,
    import_paths: &'a mut ImportPaths,
    macros: Macros,
    /// The macros that only conditions and placeholders see.
    kept: &'a HashSet<String>,
    /// The files that an `#import` has read.
    imported: HashSet<FilePath>,
    /// The files that have `#pragma once`.
    read_once: HashSet<FilePath>,
    include_depth: usize,
    output: MappedText,
}

impl<'a, 's> Preprocessor<'a, 's> {
    fn run(
        unit: &Unit,
        kept: &'a HashSet<String>,
        sources: &'a mut Sources<'s>,
        import_paths: &'a mut ImportPaths,
    ) -> Result<Preprocessed> {
        let mut preprocessor = Self {
            sources,
            import_paths,
            macros: unit.macros.clone(),
            kept,
            imported: HashSet::from([unit.file.path.clone()]),
            read_once: HashSet::new(),
            include_depth: 0,
            output: MappedText::empty(&unit.file.source.name),
        };
        for path in unit.forced_includes {
            let file = preprocessor.sources.read(path)?;
            if preprocessor.imported.insert(file.path.clone()) {
                preprocessor.read_included(path)?;
            }
        }
        preprocessor.read_file(unit.file)?;
        Ok(Preprocessed { text: preprocessor.output, macros: preprocessor.macros })
    }

    fn read_file(&mut self, file: &File) -> Result<()> {
        let source = &file.source;
        let mut branches = Branches::default();
        for section in sections(&source.text) {
            if branches.is_taking() {
                self.write_code(source, &section.code, section.span)?;
            } else if let Some(unmet) = branches.unmet_directive() {
                self.sources.skipped.add(scan::declared_names(&section.code), &source.text[unmet]);
            }
            if let Some(directive) = &section.directive {
                self.obey(directive, &mut branches, file).map_err(|error| source.place(error, &directive.span))?;
            }
        }
        match branches.unclosed() {
            Some(opening) => Err(source.place(Error::new("this directive has no `#endif`"), opening)),
            None => Ok(()),
        }
    }

    fn obey(&mut self, directive: &Directive, branches: &mut Branches, file: &File) -> Result<()> {
        let operands = &directive.operands[..];
        let rest_of_line = &file.source.text[span_of(operands)];
        if branches.follow(directive, |test| self.holds(test))? {
            return Ok(());
        }
        if !branches.is_taking() {
            if let ("define", Some(unmet)) = (directive.keyword, branches.unmet_directive()) {
                self.sources.skipped.add(vec![text_at(operands, 0)], &file.source.text[unmet]);
            }
            return Ok(());
        }
        match directive.keyword {
            "define" => {
                self.sources.consulted.insert(text_at(operands, 0).into());
                self.macros.define(operands)?;
            }
            "undef" => self.macros.undefine(macro_name(operands)?),
            "include" => self.include(directive, file)?,
            "import" => self.import(directive, file)?,
            "pragma" if rest_of_line == "once" => {
                self.read_once.insert(file.path.clone());
            }
            "pragma" | "define_import_path" => {}
            // Vello writes WGSL's own `enable` in this way.
            "enable" => {
                let statement = format!("enable {};", rest_of_line.trim_end_matches(';'));
                self.output.write(&statement, file.source.origin(&directive.span));
            }
            "warning" => {
                self.sources.remarks.insert(format!("{}: #warning {rest_of_line}", file.source.name));
            }
            "error" => bail!("#error {rest_of_line}"),
            other => {
                let error =
                    Error::of_kind(ErrorKind::Unsupported, format!("the directive `#{other}` is not supported"));
                return Err(error.suggest(
                    other,
                    ["define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif", "include", "import"],
                ));
            }
        }
        Ok(())
    }

    fn holds(&mut self, test: Test) -> Result<bool> {
        match test {
            Test::Defined(operands) => Ok(self.is_defined(macro_name(operands)?)),
            Test::NotDefined(operands) => Ok(!self.is_defined(macro_name(operands)?)),
            Test::Expression(operands) => {
                let lexemes = self.answer_defined(operands)?;
                Ok(condition::evaluate(&self.expand_all(lexemes)?)? != 0)
            }
        }
    }

    fn is_defined(&mut self, name: &str) -> bool {
        self.sources.consulted.insert(name.into());
        self.macros.get(name).is_some()
    }

    /// Replaces each `defined(NAME)` of a condition by 0 or 1. A macro with no value counts as 1, as it does with `-D`.
    fn answer_defined(&mut self, tokens: &[Token]) -> Result<Vec<Lexeme>> {
        let mut lexemes = Vec::new();
        let mut index = 0;
        while index < tokens.len() {
            let mut lexeme = Lexeme::at(tokens, index);
            index += 1;
            if lexeme.text == "defined" {
                let in_parentheses = text_at(tokens, index) == "(" && text_at(tokens, index + 2) == ")";
                let name = macro_name(&tokens[index + usize::from(in_parentheses)..])?;
                lexeme.text = self.is_defined(name).to_string();
                index += if in_parentheses { 3 } else { 1 };
            } else if self.macros.get(&lexeme.text).is_some_and(|found| found.body.is_empty()) {
                lexeme.text = self.is_defined(&lexeme.text).to_string();
            }
            lexemes.push(lexeme);
        }
        Ok(lexemes)
    }

    fn expand_all(&mut self, lexemes: Vec<Lexeme>) -> Result<String> {
        let Sources { work, consulted, .. } = &mut *self.sources;
        Expander::new(&self.macros, &HashSet::new(), work, consulted).expand_all(lexemes)
    }

    /// Copies the bytes `span`, whose tokens are `code`, with the macros and placeholders in them replaced.
    fn write_code(&mut self, source: &MappedText, code: &[Token], span: Range<usize>) -> Result<()> {
        let mut copied = span.start;
        let mut index = 0;
        while let Some(token) = code.get(index) {
            let placed = |error| source.place(error, &token.span);
            let replacement;
            let token_count;
            if let Some(placeholder) = placeholders::find(code, index) {
                replacement = self.fill(placeholder.name).map_err(placed)?;
                token_count = placeholder.token_count;
            } else if self.macros.get(token.text).is_some() && !self.kept.contains(token.text) {
                let Sources { work, consulted, .. } = &mut *self.sources;
                let mut expander = Expander::new(&self.macros, self.kept, work, consulted);
                let expansion = expander.expand_use(&code[index..]).map_err(placed)?;
                // Without the space, `-N` could give `--1`.
                replacement = format!(" {}", expansion.text);
                token_count = expansion.token_count;
            } else {
                index += 1;
                continue;
            }
            let replaced = span_of(&code[index..index + token_count]);
            self.output.copy(source, copied..replaced.start);
            self.output.write(&replacement, source.origin(&replaced));
            copied = replaced.end;
            index += token_count;
        }
        self.output.copy(source, copied..span.end);
        Ok(())
    }

    /// The text for a placeholder. One with no value is a mistake only if its code is still there after linking.
    fn fill(&mut self, name: &str) -> Result<String> {
        if !self.is_defined(name) {
            return Ok(missing::stand_in(name));
        }
        self.expand_all(vec![Lexeme { text: name.into(), is_joined: false, is_final: false }])
    }
}

fn macro_name<'t>(operands: &[Token<'t>]) -> Result<&'t str> {
    match operands.first() {
        Some(name) if name.kind == TokenKind::Word => Ok(name.text),
        _ => bail!("this directive lacks the name of a macro"),
    }
}
