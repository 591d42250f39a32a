//! Splits shader source into tokens. One lexer serves every language: they differ only in how comments nest.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Comment,
    Word,
    Number,
    String,
    Symbol,
}

#[derive(Clone, Debug)]
pub struct Token<'t> {
    pub kind: TokenKind,
    pub text: &'t str,
    pub span: Range<usize>,
}

fn block_comment_len(text: &str, nested: bool) -> usize {
    let (bytes, mut depth, mut at) = (text.as_bytes(), 1, 2);
    while at < bytes.len() && depth > 0 {
        match &bytes[at..] {
            [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
            [b'/', b'*', ..] if nested => (depth, at) = (depth + 1, at + 2),
            _ => at += 1,
        }
    }
    at
}

/// WGSL counts the two marks of writing direction as white space too.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{200e}' || c == '\u{200f}'
}

/// No language has a symbol outside ASCII, so all else there belongs to a name, as combining marks do.
fn in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii() && !is_blank(c)
}

fn ends_wgsl_line(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Everything but white space. WGSL's comments are `nested`.
pub fn tokens(text: &str, nested: bool) -> impl Iterator<Item = Token<'_>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = text[end..].trim_start_matches(is_blank);
        let first = rest.chars().next()?;
        let until = |stop: &dyn Fn(char) -> bool| rest.find(stop).unwrap_or(rest.len());
        let (kind, len) = match first {
            '/' if rest.starts_with("//") => (TokenKind::Comment, until(&|c| c == '\n' || nested && ends_wgsl_line(c))),
            '/' if rest.starts_with("/*") => (TokenKind::Comment, block_comment_len(rest, nested)),
            '"' => (TokenKind::String, rest[1..].find(['"', '\n']).map_or(rest.len(), |inner| inner + 2)),
            '0'..='9' => (TokenKind::Number, until(&|c| !in_word(c) && c != '.')),
            _ if in_word(first) => (TokenKind::Word, until(&|c| !in_word(c))),
            _ => (TokenKind::Symbol, first.len_utf8()),
        };
        let start = text.len() - rest.len();
        end = start + len;
        Some(Token { kind, text: &rest[..len], span: start..end })
    })
}

/// The tokens that are not comments.
pub fn code(text: &str, nested: bool) -> Vec<Token<'_>> {
    tokens(text, nested).filter(|token| token.kind != TokenKind::Comment).collect()
}
