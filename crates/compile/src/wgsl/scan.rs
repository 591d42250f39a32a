//! Finds brackets, lists and declarations in WGSL's tokens, for the passes that come before any parser.
//!
//! The text may have any mistake, so nothing here fails. A bracket that is never closed reaches to the end.

use std::ops::Range;

use lanescope_core::base::limits;
use lanescope_core::files::syntax::{Token, TokenKind};

const CLOSING_BRACKETS: [&str; 3] = [")", "]", "}"];
const DECLARATION_KEYWORDS: [&str; 7] = ["alias", "const", "fn", "let", "override", "struct", "var"];

/// The text of a token, or "" past the end.
pub fn text_at<'t>(tokens: &[Token<'t>], index: usize) -> &'t str {
    tokens.get(index).map_or("", |token| token.text)
}

/// The bytes from the first token to the last.
pub fn span_of(tokens: &[Token]) -> Range<usize> {
    match (tokens.first(), tokens.last()) {
        (Some(first), Some(last)) => first.span.start..last.span.end,
        _ => 0..0,
    }
}

/// Whether the `::` of a module path starts at this index.
pub fn is_path_separator(tokens: &[Token], index: usize) -> bool {
    text_at(tokens, index) == ":" && text_at(tokens, index + 1) == ":"
}

/// Whether the token is a name with `::` before it.
pub fn ends_path(tokens: &[Token], index: usize) -> bool {
    index >= 2 && is_path_separator(tokens, index - 2)
}

/// The index after the token at `start`, or after the closing bracket if that token opens one.
pub fn after_group(tokens: &[Token], start: usize) -> usize {
    if text_at(tokens, start) == "<" {
        return after_template_list(tokens, start).unwrap_or(start + 1);
    }
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().skip(start) {
        match token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        if depth <= 0 {
            return index + 1;
        }
    }
    tokens.len()
}

/// A `<` opens a template list if a `>` closes it within the same expression. Otherwise it compares.
fn after_template_list(tokens: &[Token], start: usize) -> Option<usize> {
    let mut depth = 0;
    let mut index = start;
    loop {
        match tokens.get(index)?.text {
            "<" if depth == limits::WGSL_NESTING => return None,
            "<" => depth += 1,
            ">" if depth == 1 => return Some(index + 1),
            ">" => depth -= 1,
            "(" | "[" => index = after_group(tokens, index) - 1,
            ";" | "{" | "}" | ")" | "]" | "=" | "&" | "|" | "@" => return None,
            _ => {}
        }
        index += 1;
    }
}

/// The index of the first `wanted` from `start` on that is in no further bracket. If there is none, it is the index at
/// which the bracket around `start` closes.
pub fn find(tokens: &[Token], start: usize, wanted: &str) -> usize {
    let mut index = start;
    while tokens.get(index).is_some_and(|token| token.text != wanted && !CLOSING_BRACKETS.contains(&token.text)) {
        index = after_group(tokens, index);
    }
    index.min(tokens.len())
}

/// The items between the bracket at `open` and its partner, without their commas.
pub fn list_items<'a, 't>(tokens: &'a [Token<'t>], open: usize) -> Vec<&'a [Token<'t>]> {
    let inside = tokens.get(open + 1..after_group(tokens, open).saturating_sub(1)).unwrap_or_default();
    let mut items = Vec::new();
    let mut start = 0;
    while start < inside.len() {
        let end = find(inside, start, ",");
        items.push(&inside[start..end]);
        start = end + 1;
    }
    items
}

/// The statements outside all braces that start with one of `keywords`, each with its `@publish` and its semicolon.
pub fn global_statements(tokens: &[Token], keywords: &[&str]) -> Vec<Range<usize>> {
    let mut statements = Vec::new();
    let mut start = 0;
    while start < tokens.len() {
        let is_attribute = tokens[start].text == "@";
        let keyword = if is_attribute && text_at(tokens, start + 1) == "publish" { start + 2 } else { start };
        if keywords.contains(&text_at(tokens, keyword)) {
            let end = (find(tokens, keyword, ";") + 1).min(tokens.len());
            statements.push(start..end);
            start = end;
        } else if is_attribute {
            start += 2;
        } else if tokens[start].text == "{" {
            start = after_group(tokens, start);
        } else {
            start += 1;
        }
    }
    statements
}

/// The name in the declaration that `tokens` start with, which follows any `<function>`.
pub fn declared_name<'t>(tokens: &[Token<'t>]) -> Option<&'t str> {
    if !DECLARATION_KEYWORDS.contains(&tokens.first()?.text) {
        return None;
    }
    let name = tokens.get(if text_at(tokens, 1) == "<" { after_group(tokens, 1) } else { 1 })?;
    (name.kind == TokenKind::Word).then_some(name.text)
}

/// Every name that is declared, in any scope. Parameters and fields count too.
pub fn declared_names<'t>(tokens: &[Token<'t>]) -> Vec<&'t str> {
    let mut names = Vec::new();
    let mut in_case_selectors = false;
    for (index, token) in tokens.iter().enumerate() {
        names.extend(declared_name(&tokens[index..]));
        match token.text {
            "case" => in_case_selectors = true,
            "{" => in_case_selectors = false,
            _ => {}
        }
        let has_type = text_at(tokens, index + 1) == ":" && !is_path_separator(tokens, index + 1);
        if token.kind == TokenKind::Word && has_type && !in_case_selectors {
            names.push(token.text);
        }
    }
    names
}

/// The names that are declared outside all braces.
pub fn global_names<'t>(tokens: &[Token<'t>]) -> Vec<&'t str> {
    let mut names = Vec::new();
    let mut index = 0;
    while index < tokens.len() {
        names.extend(declared_name(&tokens[index..]));
        index = if tokens[index].text == "{" { after_group(tokens, index) } else { index + 1 };
    }
    names
}

/// A function that has the attribute of a stage.
pub struct EntryPoint<'t> {
    pub name: &'t str,
    pub is_compute: bool,
    /// Where the `@` of that attribute is.
    pub span: Range<usize>,
}

pub fn entry_points<'t>(tokens: &[Token<'t>]) -> Vec<EntryPoint<'t>> {
    let mut found = Vec::new();
    let mut stage = None;
    for [first, second] in tokens.array_windows() {
        if first.text == "@" && ["compute", "vertex", "fragment", "task", "mesh"].contains(&second.text) {
            stage = Some((first, second.text));
        } else if first.text == "fn"
            && let Some((at, stage)) = stage.take()
        {
            found.push(EntryPoint { name: second.text, is_compute: stage == "compute", span: at.span.clone() });
        }
    }
    found
}
