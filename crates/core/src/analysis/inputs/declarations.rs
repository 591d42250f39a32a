//! Finds declarations in a kernel's source text, since SPIR-V need not say where a global or an attribute is written.

use crate::analysis::findings::witness;
use crate::files::SourceFile;
use crate::files::statements::{Statement, statements};
use crate::files::syntax::{Token, TokenKind};
use crate::kernel::{Access, Kernel, Location, Space};
use crate::trace::Witness;

/// The attributes of an entry point that give the size of its workgroup.
const SIZE_ATTRIBUTES: [&str; 2] = ["workgroup_size", "numthreads"];
/// GLSL gives the size in a statement of its own, with qualifiers that start like this.
const GLSL_SIZE_PREFIX: &str = "local_size_";

/// The statements of all the files of a kernel.
pub(super) struct Declarations<'k> {
    kernel: &'k Kernel,
    statements: Vec<(&'k SourceFile, Statement<'k>)>,
}

impl<'k> Declarations<'k> {
    pub fn of(kernel: &'k Kernel) -> Self {
        let mut all = Vec::new();
        for file in kernel.source_files() {
            all.extend(statements(&file.text, kernel.dialect()).into_iter().map(|statement| (file, statement)));
        }
        Self { kernel, statements: all }
    }

    /// Points at the declaration of a global, or at each if `#if` chooses among several. Where a macro hides the
    /// declaration, this points at the first access.
    pub fn of_global(&self, name: &str, aliases: &[String], label: &str) -> Vec<Witness> {
        for name in std::iter::once(name).chain(aliases.iter().map(String::as_str)) {
            let mut witnesses = Vec::new();
            for (file, statement) in self.statements.iter().filter(|(_, statement)| statement.is_global) {
                if let Some(token) = declared_name(statement, name_in_source(name)) {
                    witnesses.push(witness_at(file, token, label));
                }
            }
            if !witnesses.is_empty() {
                return as_candidates(witnesses);
            }
        }
        let debug_info = &self.kernel.debug_info;
        let is_to_global = |access: &Access| {
            let variable = &debug_info.variables[access.variable];
            variable.name == name && variable.space != Space::Local
        };
        let first_access = debug_info.sites.iter().find(|site| site.kind.access().is_some_and(is_to_global));
        self.of_code(first_access.map_or(self.kernel.requirements.entry_at, |site| site.at), label)
    }

    /// Points at where the size of the workgroup is given, or else at the entry point.
    pub fn of_workgroup_size(&self, label: &str) -> Vec<Witness> {
        let debug_info = &self.kernel.debug_info;
        let mut witnesses = Vec::new();
        for (file, statement) in &self.statements {
            let starts_entry_point = statement.has_word(&[&debug_info.entry]);
            let gives_size = |token: &&Token| {
                let is_attribute = SIZE_ATTRIBUTES.iter().any(|name| name.eq_ignore_ascii_case(token.text));
                (is_attribute && starts_entry_point)
                    || (statement.is_global && token.text.starts_with(GLSL_SIZE_PREFIX))
            };
            if let Some(token) = statement.tokens.iter().find(gives_size) {
                witnesses.push(witness_at(file, token, label));
            }
        }
        if witnesses.is_empty() {
            self.of_code(self.kernel.requirements.entry_at, label)
        } else {
            as_candidates(witnesses)
        }
    }

    fn of_code(&self, at: Location, label: &str) -> Vec<Witness> {
        vec![witness(&self.kernel.debug_info, at, label.into(), None)]
    }
}

/// Conditions are not evaluated here, so of several declarations of one thing, each may be the one that counts.
fn as_candidates(mut witnesses: Vec<Witness>) -> Vec<Witness> {
    if witnesses.len() > 1 {
        for witness in &mut witnesses {
            witness.label += ", if this is the declaration in use";
        }
    }
    witnesses
}

/// A variable's name without its namespace, and without its index in an array of descriptors.
fn name_in_source(name: &str) -> &str {
    let array = name.split('[').next().unwrap_or(name);
    array.rsplit(['.', ':']).next().unwrap_or(array)
}

/// The token with which a statement declares a name. It follows a type, a comma or the brace that ends a GLSL block.
fn declared_name<'s>(statement: &'s Statement, name: &str) -> Option<&'s Token<'s>> {
    let tokens = statement.outer_tokens();
    if tokens.first()?.text == "#" {
        return None;
    }
    let position = tokens.iter().take_while(|token| token.text != "=").position(|token| token.text == name)?;
    let before = position.checked_sub(1).map(|previous| tokens[previous]);
    let follows_type =
        before.is_none_or(|token| token.kind == TokenKind::Word || [">", ",", "*"].contains(&token.text));
    follows_type.then_some(tokens[position])
}

fn witness_at(file: &SourceFile, token: &Token, label: &str) -> Witness {
    let line_start = file.text[..token.span.start].rfind('\n').map_or(0, |line_break| line_break + 1);
    Witness {
        file: file.name.clone(),
        line: file.line_number(token.span.start),
        span: Some(token.span.start - line_start..token.span.end - line_start),
        label: label.into(),
        moment: None,
    }
}
