//! Finds the constants and macros that source text defines outside functions.

use lanescope_core::files::syntax::{LogicalLine, Token, TokenKind};
use lanescope_core::shader::Language;

/// A `#define` without parameters, or a constant.
pub struct Definition<'t> {
    pub name: &'t str,
    pub kind: Kind<'t>,
    /// The tokens of its value.
    pub value: Vec<Token<'t>>,
    /// The conditional directives that it is under, outermost first.
    pub conditions: Vec<Condition<'t>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind<'t> {
    Macro,
    /// A constant, with the name of its type if it has one.
    Constant(Option<&'t str>),
    /// An `#undef`, or a macro with parameters. Its name has no one value.
    Unusable,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Condition<'t> {
    /// `#ifndef` of this name.
    NotDefined(&'t str),
    Other,
}

/// The definitions of one file, in order.
pub fn definitions<'t>(lines: &[LogicalLine<'t>], language: Language) -> Vec<Definition<'t>> {
    let mut scanner = Scanner { language, found: Vec::new(), conditions: Vec::new(), statement: Vec::new(), depth: 0 };
    for line in lines {
        if line.is_directive() {
            scanner.read_directive(&line.tokens[1..]);
        } else {
            for token in &line.tokens {
                scanner.read_code(token);
            }
        }
    }
    scanner.found
}

struct Scanner<'t> {
    language: Language,
    found: Vec<Definition<'t>>,
    conditions: Vec<Condition<'t>>,
    /// The tokens so far of the current statement outside braces.
    statement: Vec<Token<'t>>,
    /// The number of open braces.
    depth: usize,
}

impl<'t> Scanner<'t> {
    fn add(&mut self, name: &'t str, kind: Kind<'t>, value: &[Token<'t>]) {
        let value = value.iter().filter(|token| token.text != "\\").cloned().collect();
        self.found.push(Definition { name, kind, value, conditions: self.conditions.clone() });
    }

    fn read_directive(&mut self, tokens: &[Token<'t>]) {
        let [directive, rest @ ..] = tokens else { return };
        // A statement that a directive interrupts may have several values.
        self.statement.clear();
        match (directive.text, rest) {
            ("define", [name, value @ ..]) => {
                let has_parameters = value.first().is_some_and(|next| next.span.start == name.span.end);
                self.add(name.text, if has_parameters { Kind::Unusable } else { Kind::Macro }, value);
            }
            ("undef", [name]) => self.add(name.text, Kind::Unusable, &[]),
            ("ifndef", [name]) => self.conditions.push(Condition::NotDefined(name.text)),
            ("if" | "ifdef" | "ifndef", _) => self.conditions.push(Condition::Other),
            ("else" | "elif", _) => {
                self.conditions.pop();
                self.conditions.push(Condition::Other);
            }
            ("endif", _) => {
                self.conditions.pop();
            }
            _ => {}
        }
    }

    fn read_code(&mut self, token: &Token<'t>) {
        match token.text {
            "{" => self.depth += 1,
            "}" => {
                self.depth = self.depth.saturating_sub(1);
                self.statement.clear();
            }
            ";" if self.depth == 0 => {
                let statement = std::mem::take(&mut self.statement);
                self.read_statement(&statement);
            }
            _ if self.depth == 0 => self.statement.push(token.clone()),
            _ => {}
        }
    }

    /// A declaration with an attribute or another qualifier is passed over, since it may be a specialization constant.
    /// So is HLSL's `const` without `static`, which declares a uniform.
    fn read_statement(&mut self, tokens: &[Token<'t>]) {
        let Some(equals) = tokens.iter().position(|token| token.text == "=") else { return };
        let head: Vec<&str> = tokens[..equals].iter().map(|token| token.text).collect();
        let (name, type_name) = match (self.language, head.as_slice()) {
            (Language::Wgsl, &["const", name]) => (name, None),
            (Language::Wgsl, &["const", name, ":", type_name])
            | (Language::Glsl, &["const", type_name, name])
            | (
                Language::Hlsl | Language::Slang,
                &["static", "const", type_name, name] | &["const", "static", type_name, name],
            ) => (name, Some(type_name)),
            _ => return,
        };
        if tokens[equals - 1].kind == TokenKind::Word {
            self.add(name, Kind::Constant(type_name), &tokens[equals + 1..]);
        }
    }
}
