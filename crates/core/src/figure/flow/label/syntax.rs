//! Finds statements and expressions in the tokens of a line. A site knows its line, but not where in it it is.

use crate::files::syntax::{Token, TokenKind};

const HEADER_KEYWORDS: [&str; 4] = ["if", "while", "for", "switch"];

/// Some consecutive tokens: a statement, the header of a branch, or an expression.
#[derive(Clone, Copy)]
pub struct Phrase<'t> {
    pub tokens: &'t [Token<'t>],
    /// Whether it is the middle part of the header of a `for`.
    pub is_loop_test: bool,
}

/// How a token changes the number of open brackets.
fn nesting(token: &Token) -> i32 {
    match token.text {
        "(" | "[" => 1,
        ")" | "]" => -1,
        _ => 0,
    }
}

/// Whether the last statement goes on in the next line, since a bracket is open or a value has no `;` yet.
pub fn goes_on(tokens: &[Token]) -> bool {
    let is_ended = tokens.last().is_none_or(|last| matches!(last.text, ";" | "{" | "}"));
    let has_value = |last: &Phrase| last.starts_with("return") || last.target().is_some();
    tokens.iter().map(nesting).sum::<i32>() > 0 || (!is_ended && statements(tokens).last().is_some_and(has_value))
}

/// The statements of a line. `if a { b = 1; }` has `if a` and `b = 1`, and a `for` has its three parts.
pub fn statements<'t>(tokens: &'t [Token<'t>]) -> Vec<Phrase<'t>> {
    let mut found = Vec::new();
    let mut rest = tokens;
    while let Some(first) = rest.first() {
        if matches!(first.text, ";" | "," | "{" | "}" | "else" | "do") {
            rest = &rest[1..];
        } else if first.text == "for"
            && rest.get(1).is_some_and(|next| next.text == "(")
            && let Some(close) = closing_bracket(rest, 1)
        {
            for (nth, tokens) in rest[2..close].split(|token| token.text == ";").enumerate() {
                found.push(Phrase { tokens, is_loop_test: nth == 1 });
            }
            rest = &rest[close + 1..];
        } else {
            let (tokens, after) = rest.split_at(statement_length(rest));
            found.push(Phrase::of(tokens));
            rest = after;
        }
    }
    found.retain(|phrase| !phrase.tokens.is_empty());
    found
}

/// The number of tokens in the statement or header that `tokens` start with, which is at least one.
fn statement_length(tokens: &[Token]) -> usize {
    let is_header = HEADER_KEYWORDS.contains(&tokens[0].text);
    let mut depth = nesting(&tokens[0]);
    let mut is_initializer = false;
    for (index, token) in tokens.iter().enumerate().skip(1) {
        let previous = tokens[index - 1].text;
        is_initializer |= token.text == "{" && previous == "=";
        let ends = match token.text {
            ";" => true,
            "{" | "}" => !is_initializer,
            // This is a second declaration, as in `int a = 1, b = 2`.
            "," => depth == 0 && tokens.get(index + 2).is_some_and(|after_name| after_name.text == "="),
            // This is a body with no braces, as in `if (a) b = 1`.
            _ => is_header && depth == 0 && previous == ")" && token.kind == TokenKind::Word,
        };
        if ends {
            return index;
        }
        depth += nesting(token);
    }
    tokens.len()
}

/// The index of the token that closes the bracket at `tokens[open]`.
fn closing_bracket(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0;
    let is_closed = |token: &Token| {
        depth += nesting(token);
        depth == 0
    };
    Some(open + tokens[open..].iter().position(is_closed)?)
}

impl<'t> Phrase<'t> {
    pub fn of(tokens: &'t [Token<'t>]) -> Self {
        Self { tokens, is_loop_test: false }
    }

    /// Its text, with single spaces and with none just inside brackets.
    pub fn text(self) -> String {
        let mut text = String::new();
        for (index, token) in self.tokens.iter().enumerate() {
            if index > 0 && !self.touch(index - 1) && nesting(&self.tokens[index - 1]) <= 0 && nesting(token) >= 0 {
                text.push(' ');
            }
            text.push_str(token.text);
        }
        text
    }

    pub fn starts_with(self, word: &str) -> bool {
        self.tokens.first().is_some_and(|first| first.text == word)
    }

    pub fn is_header(self) -> bool {
        self.is_loop_test || HEADER_KEYWORDS.iter().any(|keyword| self.starts_with(keyword))
    }

    /// Whether a token and the next have no space between them, as the two halves of `<=` do.
    fn touch(self, index: usize) -> bool {
        self.tokens.get(index + 1).is_some_and(|next| self.tokens[index].span.end == next.span.start)
    }

    /// The symbol that stands right before a token, or an empty string.
    fn symbol_before(self, index: usize) -> &'t str {
        let before = index.checked_sub(1).filter(|&before| self.touch(before)).map(|before| &self.tokens[before]);
        before.filter(|token| token.kind == TokenKind::Symbol && nesting(token) == 0).map_or("", |token| token.text)
    }

    /// The index of the `=` of its assignment, which may be the end of `+=`.
    fn equals_sign(self) -> Option<usize> {
        let mut depth = 0;
        for (index, token) in self.tokens.iter().enumerate() {
            depth += nesting(token);
            if token.text != "=" || depth != 0 {
                continue;
            }
            let is_comparison = match self.symbol_before(index) {
                "=" | "!" => true,
                angle @ ("<" | ">") => self.symbol_before(index - 1) != angle,
                _ => self.touch(index) && self.tokens[index + 1].text == "=",
            };
            if !is_comparison {
                return Some(index);
            }
        }
        None
    }

    /// What it assigns to, with any declaration. Of `i++` that is the whole.
    pub fn target(self) -> Option<Self> {
        if let Some(equals) = self.equals_sign() {
            return Some(Self::of(&self.tokens[..equals]));
        }
        let is_doubled = |index: usize| self.tokens[index].text == self.symbol_before(index);
        let counts =
            (0..self.tokens.len()).any(|index| matches!(self.tokens[index].text, "+" | "-") && is_doubled(index));
        (counts && !self.is_header()).then_some(self)
    }

    /// Whether it reads its target too, as `a += b` and `a++` do.
    pub fn updates(self) -> bool {
        self.equals_sign().map_or(self.target().is_some(), |equals| !self.symbol_before(equals).is_empty())
    }

    /// Where a name stands outside all brackets.
    pub fn position_of(self, name: &str) -> Option<usize> {
        let mut depth = 0;
        self.tokens.iter().position(|token| {
            depth += nesting(token);
            depth == 0 && token.text == name
        })
    }

    /// Its text without the keyword and the type that declare `name`: `sum = 0` of `var sum: u32 = 0`.
    pub fn undeclared(self, name: &str) -> String {
        if let Some(equals) = self.equals_sign()
            && let Some(start) = Self::of(&self.tokens[..equals]).position_of(name)
            && self.tokens[0].kind == TokenKind::Word
            && self.symbol_before(start) != "."
        {
            if self.tokens[start + 1].text == ":" {
                return format!("{name} {}", Self::of(&self.tokens[equals..]).text());
            }
            return Self::of(&self.tokens[start..]).text();
        }
        self.text()
    }

    /// The expressions that start with a word that passes a test, each with its indices, arguments and fields. They
    /// come in the order in which they are complete, so an inner one is before the one around it.
    pub fn expressions(self, test: impl Fn(&str) -> bool) -> Vec<Self> {
        let tokens = self.tokens;
        let mut found = Vec::new();
        for start in (0..tokens.len()).filter(|&at| tokens[at].kind == TokenKind::Word && test(tokens[at].text)) {
            let mut last = start;
            while let Some(next) = tokens.get(last + 1) {
                last = match next.text {
                    "[" | "(" => closing_bracket(tokens, last + 1).unwrap_or(tokens.len() - 1),
                    "." if last + 2 < tokens.len() && tokens[last].text != ")" => last + 2,
                    _ => break,
                };
            }
            found.push(Self::of(&tokens[start..=last]));
        }
        found.sort_by_key(|expression| expression.tokens.last().map(|last| last.span.end));
        found
    }

    /// The arguments of a call, or nothing if it is not one.
    pub fn arguments(self) -> Vec<Self> {
        let [_, open, inside @ .., close] = self.tokens else { return Vec::new() };
        if open.text != "(" || close.text != ")" {
            return Vec::new();
        }
        let mut depth = 0;
        let is_separator = |token: &Token| {
            depth += nesting(token);
            depth == 0 && token.text == ","
        };
        inside.split(is_separator).map(Self::of).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::syntax::{Dialect, code};

    #[test]
    fn a_line_is_split_into_statements() {
        for (line, expected) in [
            ("if (t + 1u) % 2u == 0u { a[ t ] += b; } else { c = 1; } // c", "if (t + 1u) % 2u == 0u|a[t] += b|c = 1"),
            ("for (int i = 1; i < n; i += i) if (i > 2) x++;", "int i = 1|i < n|i += i|if (i > 2)|x++"),
            ("int a[2] = {1, 2}; int b = f(1, 2), c = 3;", "int a[2] = {1, 2}|int b = f(1, 2)|c = 3"),
            ("for (;;", "for ("),
        ] {
            let tokens = code(line, Dialect::C);
            assert_eq!(statements(&tokens).into_iter().map(Phrase::text).collect::<Vec<_>>().join("|"), expected);
        }
    }

    #[test]
    fn a_declaration_is_left_out_and_a_comparison_is_no_assignment() {
        for (statement, expected) in [
            ("let x: vec2<u32> = y", Some("x = y")),
            ("const uint x = y <= 2", Some("x = y <= 2")),
            ("x <<= 1", Some("x <<= 1")),
            ("b.x = 1", Some("b.x = 1")),
            ("return x <= 1 || x == 4 || x != 5", None),
        ] {
            let tokens = code(statement, Dialect::C);
            let phrase = Phrase::of(&tokens);
            assert_eq!(phrase.target().map(|_| phrase.undeclared("x")).as_deref(), expected);
        }
    }
}
