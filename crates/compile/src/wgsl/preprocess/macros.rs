//! The macros that `#define` and `-D` declare.

use std::collections::HashMap;
use std::rc::Rc;

use lanescope_core::base::error::{Result, bail};
use lanescope_core::files::syntax::{self, Dialect, Token, TokenKind};
use lanescope_core::shader::Define;

use crate::wgsl::scan::text_at;

/// The name by which a macro's body refers to the arguments that `...` takes.
pub const REST: &str = "__VA_ARGS__";

/// A token that is on its way through the expansion of macros.
#[derive(Clone)]
pub struct Lexeme {
    pub text: String,
    /// No space comes before it. The two halves of `<<` are separate tokens, and must stay together.
    pub is_joined: bool,
    /// It names a macro within that macro's own expansion, so it is never replaced.
    pub is_final: bool,
}

impl Lexeme {
    pub fn at(tokens: &[Token], index: usize) -> Self {
        let is_joined = index > 0 && tokens[index - 1].span.end == tokens[index].span.start;
        Self { text: tokens[index].text.into(), is_joined, is_final: false }
    }

    pub fn all(tokens: &[Token]) -> Vec<Self> {
        (0..tokens.len()).map(|index| Self::at(tokens, index)).collect()
    }
}

pub fn spell(lexemes: &[Lexeme]) -> String {
    let mut text = String::new();
    for lexeme in lexemes {
        if !lexeme.is_joined && !text.is_empty() {
            text.push(' ');
        }
        text += &lexeme.text;
    }
    text
}

pub struct Macro {
    /// `None` for a macro that is used without parentheses. The last may be [`REST`].
    pub parameters: Option<Vec<String>>,
    pub body: Vec<Lexeme>,
    /// It came from the command line or a scenario, so a `#define` in a file is only a default for it.
    is_given: bool,
}

#[derive(Clone, Default)]
pub struct Macros(HashMap<String, Rc<Macro>>);

impl Macros {
    pub fn given(defines: &[Define]) -> Self {
        let mut macros = Self::default();
        for define in defines {
            let named = |parameter: &String| if parameter == "..." { REST.into() } else { parameter.clone() };
            let parameters = define.parameters().map(|parameters| parameters.iter().map(named).collect());
            let body = Lexeme::all(&syntax::code(define.value(), Dialect::Wgsl));
            macros.0.insert(define.name().into(), Rc::new(Macro { parameters, body, is_given: true }));
        }
        macros
    }

    pub fn get(&self, name: &str) -> Option<&Macro> {
        self.0.get(name).map(Rc::as_ref)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    /// Whether a macro stands for a single name.
    pub fn stands_for_name(&self, name: &str) -> bool {
        let Some(Macro { body, .. }) = self.get(name) else { return false };
        matches!(&body[..], [only] if only.text.starts_with(char::is_alphabetic) && !["true", "false"].contains(&&*only.text))
    }

    /// Whether a macro stands for a number or a truth value.
    pub fn stands_for_literal(&self, name: &str) -> bool {
        let Some(Macro { body, parameters: None, .. }) = self.get(name) else { return false };
        let text = spell(body);
        let unsigned = text.trim_start_matches([' ', '-']);
        unsigned.starts_with(|first: char| first.is_ascii_digit()) || ["true", "false"].contains(&unsigned)
    }

    /// `tokens` are those after `#define`.
    pub fn define(&mut self, tokens: &[Token]) -> Result<()> {
        let Some((name @ Token { kind: TokenKind::Word, .. }, mut body)) = tokens.split_first() else {
            bail!("`#define` needs the name of a macro");
        };
        let mut parameters = None;
        if text_at(body, 0) == "(" && body[0].span.start == name.span.end {
            let Some(close) = body.iter().position(|token| token.text == ")") else {
                bail!("the parameters of `{}` lack a `)`", name.text);
            };
            parameters = Some(parse_parameters(&body[1..close], name.text)?);
            body = &body[close + 1..];
        }
        if !self.get(name.text).is_some_and(|earlier| earlier.is_given) {
            self.0.insert(name.text.into(), Rc::new(Macro { parameters, body: Lexeme::all(body), is_given: false }));
        }
        Ok(())
    }

    pub fn undefine(&mut self, name: &str) {
        self.0.remove(name);
    }
}

fn parse_parameters(tokens: &[Token], macro_name: &str) -> Result<Vec<String>> {
    let mut parameters = Vec::new();
    if tokens.is_empty() {
        return Ok(parameters);
    }
    for parameter in tokens.split(|token| token.text == ",") {
        match parameter {
            [name] if name.kind == TokenKind::Word => parameters.push(name.text.into()),
            [_, _, _] if parameter.iter().all(|token| token.text == ".") => parameters.push(REST.into()),
            _ => bail!("each parameter of `{macro_name}` must be a name"),
        }
    }
    Ok(parameters)
}
