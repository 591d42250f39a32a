//! Splits shader source into tokens. One lexer serves every language, since they differ only in their comments.

use std::ops::{Range, RangeInclusive};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Comment,
    /// An identifier or a keyword.
    Word,
    Number,
    String,
    /// Any other single character. An operator such as `<<` is two tokens.
    Symbol,
}

#[derive(Clone, Debug)]
pub struct Token<'t> {
    pub kind: TokenKind,
    pub text: &'t str,
    /// Where it is in the source, in bytes.
    pub span: Range<usize>,
}

/// The rules for comments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// GLSL, HLSL and Slang.
    C,
    /// Block comments nest, and any of Unicode's line breaks ends a line comment.
    Wgsl,
}

impl Dialect {
    /// Tells the dialect from the extension in a file's name.
    pub fn of_file(name: &str) -> Self {
        let name = name.to_lowercase();
        if name.ends_with(".wgsl") || name.ends_with(".wesl") { Self::Wgsl } else { Self::C }
    }
}

/// Every token, comments included.
pub fn tokens(text: &str, dialect: Dialect) -> impl Iterator<Item = Token<'_>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let rest = text[position..].trim_start_matches(is_blank);
        let token = first_token(rest, text.len() - rest.len(), dialect)?;
        position = token.span.end;
        Some(token)
    })
}

/// The tokens that are not comments.
pub fn code(text: &str, dialect: Dialect) -> Vec<Token<'_>> {
    tokens(text, dialect).filter(|token| token.kind != TokenKind::Comment).collect()
}

/// A line as the preprocessor sees it, which goes on to the next line of the file after a backslash.
pub struct LogicalLine<'t> {
    /// The lines of the file that it spans.
    pub lines: RangeInclusive<u32>,
    /// It has at least one token.
    pub tokens: Vec<Token<'t>>,
}

impl LogicalLine<'_> {
    pub fn is_directive(&self) -> bool {
        self.tokens[0].text == "#"
    }

    /// Whether a further token on this line of the file belongs to it.
    fn reaches(&self, line: u32) -> bool {
        let is_continued = self.tokens.last().is_some_and(|last| last.text == "\\");
        line <= self.lines.end() + u32::from(is_continued)
    }
}

/// The lines that have any code on them.
pub fn logical_lines(text: &str, dialect: Dialect) -> Vec<LogicalLine<'_>> {
    let mut logical_lines: Vec<LogicalLine> = Vec::new();
    let mut line = 1;
    let mut counted_up_to = 0;
    for token in code(text, dialect) {
        line += text[counted_up_to..token.span.start].matches('\n').count() as u32;
        counted_up_to = token.span.start;
        match logical_lines.last_mut() {
            Some(open) if open.reaches(line) => {
                open.lines = *open.lines.start()..=line;
                open.tokens.push(token);
            }
            _ => logical_lines.push(LogicalLine { lines: line..=line, tokens: vec![token] }),
        }
    }
    logical_lines
}

/// The token that `rest` starts with. `start` is the offset of `rest` in the whole text.
fn first_token(rest: &str, start: usize, dialect: Dialect) -> Option<Token<'_>> {
    let token = |kind: TokenKind, end: Option<usize>| {
        let length = end.unwrap_or(rest.len());
        Token { kind, text: &rest[..length], span: start..start + length }
    };
    Some(match rest.chars().next()? {
        '/' if rest.starts_with("//") => token(TokenKind::Comment, rest.find(|c| ends_line(c, dialect))),
        '/' if rest.starts_with("/*") => token(TokenKind::Comment, block_comment_end(rest, dialect)),
        // A string that is not closed ends with its line.
        '"' => token(TokenKind::String, rest[1..].find(['"', '\n']).map(|inside| inside + 2)),
        '0'..='9' => token(TokenKind::Number, rest.find(|c| !is_in_word(c) && c != '.')),
        first if is_in_word(first) => token(TokenKind::Word, rest.find(|c| !is_in_word(c))),
        symbol => token(TokenKind::Symbol, Some(symbol.len_utf8())),
    })
}

/// The offset after the comment that `text` starts with, or `None` if it is never closed.
fn block_comment_end(text: &str, dialect: Dialect) -> Option<usize> {
    let mut depth = 1;
    let mut offset = "/*".len();
    while depth > 0 {
        match &text.as_bytes()[offset..] {
            [] => return None,
            [b'*', b'/', ..] => {
                depth -= 1;
                offset += 2;
            }
            [b'/', b'*', ..] if dialect == Dialect::Wgsl => {
                depth += 1;
                offset += 2;
            }
            _ => offset += 1,
        }
    }
    Some(offset)
}

/// WGSL counts the left-to-right and right-to-left marks as white space too.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{200e}' || c == '\u{200f}'
}

/// No language has an operator outside ASCII, so every other character there belongs to a name, as accents do.
fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || (!c.is_ascii() && !is_blank(c))
}

fn ends_line(c: char, dialect: Dialect) -> bool {
    match dialect {
        Dialect::C => c == '\n',
        Dialect::Wgsl => matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}'),
    }
}
