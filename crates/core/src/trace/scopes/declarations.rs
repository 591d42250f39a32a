//! Finds the declarations of locals in source text, and the lines on which each is in scope.
//!
//! All four languages have the scopes of C, and declare a name after a word or a type: `let x`, `uint x`, `uint[4] x`.
//! So there is no need to parse them. A declaration that a macro makes is not found.

use std::ops::RangeInclusive;

use crate::files::syntax::{LogicalLine, TokenKind};

/// The words that can stand before a name in a statement that does not declare it.
const STATEMENT_KEYWORDS: [&str; 9] = ["return", "else", "do", "case", "if", "while", "switch", "break", "continue"];
/// What can follow the name in a declaration.
const AFTER_NAME: [&str; 5] = ["=", ";", ",", "[", ":"];

/// The declaration of a name inside braces.
pub struct Declaration<'t> {
    pub name: &'t str,
    /// The lines from its name to the end of its statement.
    pub statement: RangeInclusive<u32>,
    /// The lines from its name to the end of its block or `for` loop.
    pub scope: RangeInclusive<u32>,
    /// It is in the outermost block of its function.
    pub is_outermost: bool,
}

struct Token<'t> {
    text: &'t str,
    is_word: bool,
    line: u32,
}

/// The tokens of a file, without its directives.
struct Code<'t> {
    tokens: Vec<Token<'t>>,
    /// For each token that opens a bracket, the position of the one that closes it. For any other, its own position.
    closers: Vec<usize>,
}

/// The declarations of a file, in order. There are none if its brackets do not match, as an `#if` can make them.
pub fn declarations<'t>(lines: &[LogicalLine<'t>]) -> Vec<Declaration<'t>> {
    let Some(code) = Code::new(lines) else { return Vec::new() };
    let mut found = Vec::new();
    // The position of the last token of each scope around the current token, outermost first.
    let mut scope_ends: Vec<usize> = Vec::new();
    let mut type_start = 0;
    let mut position = 0;
    while let Some(token) = code.tokens.get(position) {
        scope_ends.retain(|&end| end >= position);
        match token.text {
            "{" => scope_ends.push(code.closers[position]),
            "for" => scope_ends.push(code.statement_end(position)),
            _ => {}
        }

        if let Some(&scope_end) = scope_ends.last()
            && code.is_declared_name(position)
            && code.is_type(type_start, position)
        {
            let statement_end = code.simple_statement_end(position);
            for name in code.names_in_list(position, statement_end) {
                found.push(Declaration {
                    name: name.text,
                    statement: name.line..=code.tokens[statement_end].line,
                    scope: name.line..=code.last_line(scope_end).max(name.line),
                    is_outermost: scope_ends.len() == 1,
                });
            }
            position = statement_end;
            type_start = position + 1;
        } else if matches!(token.text, ";" | "{" | "}" | ")" | ":") || code.opens_for_header(position) {
            type_start = position + 1;
        }
        position += 1;
    }
    found
}

impl<'t> Code<'t> {
    fn new(lines: &[LogicalLine<'t>]) -> Option<Self> {
        let mut tokens = Vec::new();
        for line in lines.iter().filter(|line| !line.is_directive()) {
            for token in &line.tokens {
                tokens.push(Token {
                    text: token.text,
                    is_word: token.kind == TokenKind::Word,
                    line: *line.lines.start(),
                });
            }
        }

        let mut closers: Vec<usize> = (0..tokens.len()).collect();
        let mut open = Vec::new();
        for (position, token) in tokens.iter().enumerate() {
            match token.text {
                "(" | "[" | "{" => open.push(position),
                ")" | "]" | "}" => closers[open.pop()?] = position,
                _ => {}
            }
        }
        open.is_empty().then_some(Self { tokens, closers })
    }

    /// The text of a token. It is empty past the end of the file.
    fn text(&self, position: usize) -> &'t str {
        self.tokens.get(position).map_or("", |token| token.text)
    }

    fn opens_for_header(&self, position: usize) -> bool {
        position > 0 && self.text(position - 1) == "for" && self.text(position) == "("
    }

    fn is_declared_name(&self, position: usize) -> bool {
        AFTER_NAME.contains(&self.text(position + 1)) && self.tokens[position].is_word && self.text(position + 2) != "="
    }

    /// Whether the tokens from `start` up to `end` could be a type with its qualifiers, or WGSL's `let` or `var`.
    fn is_type(&self, start: usize, end: usize) -> bool {
        let tokens = &self.tokens[start..end];
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return false };
        let has = |text: &str| tokens.iter().any(|token| token.text == text);
        first.is_word
            && !STATEMENT_KEYWORDS.contains(&first.text)
            && (last.is_word || last.text == "]" || (last.text == ">" && has("<")))
            && !has("=")
            && !has("(")
    }

    /// The name at `first`, and those that follow it after commas, as in `uint a = f(1, 2), b;`.
    fn names_in_list(&self, first: usize, end: usize) -> Vec<&Token<'t>> {
        let mut names = vec![&self.tokens[first]];
        let mut position = first;
        while position < end {
            if self.text(position) == "," && self.is_declared_name(position + 1) {
                names.push(&self.tokens[position + 1]);
            }
            position = self.closers[position] + 1;
        }
        names
    }

    /// The position of the `;` that ends a statement, or else of the last token before its brackets close.
    fn simple_statement_end(&self, start: usize) -> usize {
        let mut position = start;
        loop {
            match self.text(position) {
                ";" => return position,
                "" | ")" | "]" | "}" => return position - 1,
                _ => position = self.closers[position] + 1,
            }
        }
    }

    /// The position of the last token of a statement, which may control others: `for (…) if (…) a; else { b; }`.
    fn statement_end(&self, start: usize) -> usize {
        let mut open_ifs = 0;
        let mut position = start;
        loop {
            match self.text(position) {
                // This is an attribute, such as `[unroll]`.
                "[" => position = self.closers[position] + 1,
                keyword @ ("for" | "while" | "switch" | "if") if self.text(position + 1) == "(" => {
                    open_ifs += usize::from(keyword == "if");
                    position = self.closers[position + 1] + 1;
                }
                first => {
                    let end = if first == "{" { self.closers[position] } else { self.simple_statement_end(position) };
                    if open_ifs == 0 || self.text(end + 1) != "else" {
                        return end;
                    }
                    open_ifs -= 1;
                    position = end + 2;
                }
            }
        }
    }

    /// The last line of a scope. A line such as `} else if x {` belongs to the code that follows the brace.
    fn last_line(&self, end: usize) -> u32 {
        let line = self.tokens[end].line;
        let starts_line = end == 0 || self.tokens[end - 1].line < line;
        let is_followed = self.tokens.get(end + 1).is_some_and(|next| next.line == line);
        line - u32::from(starts_line && is_followed)
    }
}

#[cfg(test)]
mod tests {
    use super::declarations;
    use crate::files::syntax::{Dialect, logical_lines};

    fn scopes(text: &str) -> Vec<String> {
        let found = declarations(&logical_lines(text, Dialect::C));
        found.iter().map(|declared| format!("{} {:?}", declared.name, declared.scope)).collect()
    }

    #[test]
    fn a_scope_ends_with_its_block_or_its_loop() {
        let text = "void main(uint parameter) {
            uint a = f(1, 2), b[2] = { 1, 2 }, c;
            #define OPEN {
            [unroll] for (int i = 0; i < a; i++)
                if (i > a) c = i;
                else { vector<uint, 2> d = 0; }
            if (a > c) {
                uint[2] e;
            } else if (a == c) return c;
            var<function> g: array<u32, N> = h;
        }";
        assert_eq!(scopes(text), ["a 2..=11", "b 2..=11", "c 2..=11", "i 4..=6", "d 6..=6", "e 8..=8", "g 10..=11"]);
    }

    #[test]
    fn brackets_that_do_not_match_give_no_scopes() {
        assert!(scopes("void main() { if (a) { uint x = 1; }").is_empty());
        assert!(scopes("} uint x = 1; {").is_empty());
    }
}
