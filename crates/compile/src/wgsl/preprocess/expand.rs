//! Replaces macros by their bodies, by the rules of C.
//!
//! A body goes back on the input, and is read again for further macros. An [`Item::EndOfMacro`] after it tells how long
//! the macro is being expanded, during which its own name is left alone.

use std::collections::{BTreeSet, HashSet};

use lanescope_core::base::error::{Result, bail, counted};
use lanescope_core::base::limits;
use lanescope_core::files::syntax::Token;

use super::Work;
use super::macros::{Lexeme, Macro, Macros, REST, spell};

pub struct Expander<'a> {
    macros: &'a Macros,
    /// The macros that are not to be replaced.
    kept: &'a HashSet<String>,
    work: &'a mut Work,
    /// Gets the name of each macro that is replaced.
    consulted: &'a mut BTreeSet<String>,
    /// The macros that are being expanded, outermost first.
    active: Vec<String>,
    /// The number of arguments that are being expanded, one within the other.
    argument_depth: usize,
}

/// What one use of a macro becomes.
pub struct Expansion {
    pub text: String,
    /// The number of tokens that the use takes up: the name, and any arguments.
    pub token_count: usize,
}

enum Item {
    Lexeme(Lexeme),
    EndOfMacro,
}

struct Input<'a> {
    /// What is to be expanded. The next item is the last.
    pending: Vec<Item>,
    /// The code after it, which is read only for the arguments of a macro.
    following: &'a [Token<'a>],
    /// The number of tokens of `following` that have been read.
    taken: usize,
}

impl Input<'_> {
    fn of(lexemes: Vec<Lexeme>) -> Self {
        Self { pending: lexemes.into_iter().rev().map(Item::Lexeme).collect(), following: &[], taken: 0 }
    }

    fn starts_with_parenthesis(&self) -> bool {
        for item in self.pending.iter().rev() {
            if let Item::Lexeme(lexeme) = item {
                return lexeme.text == "(";
            }
        }
        self.following.get(self.taken).is_some_and(|token| token.text == "(")
    }
}

impl<'a> Expander<'a> {
    pub fn new(
        macros: &'a Macros,
        kept: &'a HashSet<String>,
        work: &'a mut Work,
        consulted: &'a mut BTreeSet<String>,
    ) -> Self {
        Self { macros, kept, work, consulted, active: Vec::new(), argument_depth: 0 }
    }

    /// Expands the macro that `tokens` start with.
    pub fn expand_use(&mut self, tokens: &[Token]) -> Result<Expansion> {
        let mut input = Input { following: tokens, taken: 1, ..Input::of(vec![Lexeme::at(tokens, 0)]) };
        let text = spell(&self.expand(&mut input)?);
        Ok(Expansion { text, token_count: input.taken })
    }

    pub fn expand_all(&mut self, lexemes: Vec<Lexeme>) -> Result<String> {
        Ok(spell(&self.expand(&mut Input::of(lexemes))?))
    }

    fn expand(&mut self, input: &mut Input) -> Result<Vec<Lexeme>> {
        let mut output = Vec::new();
        while let Some(mut name) = self.next_pending(input) {
            let definition = self.macros.get(&name.text);
            name.is_final |= definition.is_some() && self.active.contains(&name.text);
            let Some(definition) = definition else {
                output.push(name);
                continue;
            };
            let lacks_arguments = definition.parameters.is_some() && !input.starts_with_parenthesis();
            if name.is_final || lacks_arguments || self.kept.contains(&name.text) {
                output.push(name);
                continue;
            }
            if self.active.len() + self.argument_depth >= limits::WGSL_NESTING {
                bail!(Limit, "these macros are nested more deeply than the limit of {}", limits::WGSL_NESTING);
            }

            let arguments = match &definition.parameters {
                Some(parameters) => self.read_arguments(input, &name.text, parameters)?,
                None => Vec::new(),
            };
            let body = self.substitute(definition, &arguments)?;
            input.pending.push(Item::EndOfMacro);
            input.pending.extend(body.into_iter().rev().map(Item::Lexeme));
            self.consulted.insert(name.text.clone());
            self.active.push(name.text);
        }
        Ok(output)
    }

    fn next_pending(&mut self, input: &mut Input) -> Option<Lexeme> {
        loop {
            match input.pending.pop()? {
                Item::Lexeme(lexeme) => return Some(lexeme),
                Item::EndOfMacro => self.active.pop(),
            };
        }
    }

    fn next_of_arguments(&mut self, input: &mut Input, name: &str) -> Result<Lexeme> {
        if let Some(lexeme) = self.next_pending(input) {
            return Ok(lexeme);
        }
        if input.taken == input.following.len() {
            bail!("the arguments of `{name}` lack a `)`");
        }
        input.taken += 1;
        Ok(Lexeme::at(input.following, input.taken - 1))
    }

    /// Reads from `(` to `)`, and gives one argument for each parameter.
    fn read_arguments(&mut self, input: &mut Input, name: &str, parameters: &[String]) -> Result<Vec<Vec<Lexeme>>> {
        let has_rest = parameters.last().is_some_and(|last| last == REST);
        let mut arguments = Vec::new();
        let mut argument = Vec::new();
        let mut depth = 0;
        self.next_of_arguments(input, name)?;
        loop {
            let lexeme = self.next_of_arguments(input, name)?;
            self.work.add_token(&lexeme.text)?;
            let is_in_rest = has_rest && arguments.len() + 1 == parameters.len();
            match lexeme.text.as_str() {
                ")" if depth == 0 => break,
                "," if depth == 0 && !is_in_rest => {
                    arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            argument.push(lexeme);
        }
        if !parameters.is_empty() || !argument.is_empty() {
            arguments.push(argument);
        }
        if has_rest && arguments.len() + 1 == parameters.len() {
            arguments.push(Vec::new());
        }
        if arguments.len() != parameters.len() {
            bail!("`{name}` takes {}, but is given {}", counted(parameters.len(), "argument"), arguments.len());
        }
        Ok(arguments)
    }

    /// The body with its parameters replaced, and with the tokens on both sides of each `##` joined.
    fn substitute(&mut self, definition: &Macro, arguments: &[Vec<Lexeme>]) -> Result<Vec<Lexeme>> {
        let parameters = definition.parameters.as_deref().unwrap_or_default();
        let mut result = Vec::new();
        let mut rest = &definition.body[..];
        let mut follows_paste = false;
        // Whether anything stands to the left of the next `##`. An empty argument does not.
        let mut has_left = false;
        while let Some(lexeme) = rest.split_off_first() {
            let precedes_paste = matches!(rest, [first, second, ..] if first.text == "#" && second.text == "#");
            let mut replacement = match parameters.iter().position(|parameter| *parameter == lexeme.text) {
                Some(index) if follows_paste || precedes_paste => arguments[index].clone(),
                Some(index) => self.expand_argument(&arguments[index])?,
                None => vec![lexeme.clone()],
            };
            self.work.add_token("")?;
            for added in replacement.iter().skip(1) {
                self.work.add_token(&added.text)?;
            }
            if let Some(first) = replacement.first_mut() {
                self.work.add_bytes(first.text.len())?;
                // Without a space, `-x` with the argument `-1` would give `--1`.
                first.is_joined = lexeme.is_joined && first.text == lexeme.text && !result.is_empty();
            }

            let pastes = follows_paste && has_left;
            has_left = pastes || !replacement.is_empty();
            if pastes {
                paste(&mut result, replacement);
            } else {
                result.extend(replacement);
            }
            follows_paste = precedes_paste;
            if precedes_paste {
                rest = &rest["##".len()..];
            }
        }
        Ok(result)
    }

    fn expand_argument(&mut self, argument: &[Lexeme]) -> Result<Vec<Lexeme>> {
        self.argument_depth += 1;
        let expanded = self.expand(&mut Input::of(argument.to_vec()));
        self.argument_depth -= 1;
        expanded
    }
}

/// Makes one token of the last of `left` and the first of `right`.
fn paste(left: &mut Vec<Lexeme>, right: Vec<Lexeme>) {
    let mut right = right.into_iter();
    if let Some(last) = left.last_mut()
        && let Some(first) = right.next()
    {
        last.text += &first.text;
        last.is_final = false;
    }
    left.extend(right);
}
