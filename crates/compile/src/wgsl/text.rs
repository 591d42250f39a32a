//! Passes over WGSL text that come before naga's parser. They leave every token at its offset, so that naga's errors
//! point to the right place in the author's file.

use lanescope_core::files::syntax::{self, Dialect, Token, TokenKind};

/// naga lacks this built-in function. It is declared as an ordinary one, and its calls are replaced in the SPIR-V.
pub const ELECT: &str = "subgroupElect";

/// Extensions that naga always has, and whose `enable` or `requires` directive it rejects.
const IMPLIED_EXTENSIONS: [&str; 4] =
    ["subgroups", "subgroup_id", "subgroup_uniformity", "chromium_experimental_subgroups"];

/// Turns WGSL that browsers accept into WGSL that naga accepts.
pub fn for_naga(source: &str) -> String {
    let tokens = syntax::code(source, Dialect::Wgsl);
    let mut text = without_implied_extensions(source);
    let uses_elect = tokens.iter().any(|token| token.text == ELECT);
    let declares_elect = tokens.array_windows().any(|[keyword, name]| keyword.text == "fn" && name.text == ELECT);
    if uses_elect && !declares_elect {
        text += &format!("\nfn {ELECT}() -> bool {{ return true; }}");
    }
    text
}

/// Overwrites the implied extensions with spaces. A directive that names no other extension goes altogether.
pub fn without_implied_extensions(source: &str) -> String {
    let tokens = syntax::code(source, Dialect::Wgsl);
    let mut text = String::from(source);
    for directive in tokens.split_inclusive(|token| token.text == ";") {
        let [keyword, list @ .., _semicolon] = directive else { continue };
        if !["enable", "requires"].contains(&keyword.text) || list.is_empty() {
            continue;
        }
        // An item of the list is a name and the comma after it.
        let is_implied = |item: &[Token]| IMPLIED_EXTENSIONS.contains(&item[0].text);
        if list.chunks(2).all(is_implied) {
            blank_out(&mut text, directive);
            continue;
        }
        for item in list.chunks(2) {
            if is_implied(item) {
                blank_out(&mut text, item);
            }
        }
    }
    text
}

fn blank_out(text: &mut String, tokens: &[Token]) {
    for token in tokens {
        text.replace_range(token.span.clone(), &" ".repeat(token.span.len()));
    }
}

/// An upper estimate of how deep a token lies in naga's syntax tree.
#[derive(Clone, Copy, Default)]
struct Nesting {
    /// The brackets, operators and `else` branches that enclose the token.
    depth: usize,
    /// The `else` branches so far of the `if` statement that the token is in.
    else_branches: usize,
}

/// The offset of the first token that lies more than `max_depth` levels deep, if there is one.
///
/// `a + b + c` is `(a + b) + c`, and each `else if` lies inside the branch before it, so a long chain of either is a
/// deep tree even though the text looks flat.
pub fn find_long_chain(source: &str, max_depth: usize) -> Option<usize> {
    let mut open_brackets = vec![Nesting::default()];
    let mut nesting = Nesting::default();
    let mut follows_block = false;
    for token in syntax::tokens(source, Dialect::Wgsl).filter(|token| token.kind != TokenKind::Comment) {
        let bracket_depth = open_brackets.last().map_or(0, |bracket| bracket.depth);
        if follows_block {
            nesting.else_branches = if token.text == "else" { nesting.else_branches + 1 } else { 0 };
            nesting.depth = bracket_depth + nesting.else_branches;
        }
        follows_block = token.text == "}";

        match token.text {
            "(" | "[" | "{" => {
                nesting.depth += 1;
                open_brackets.push(nesting);
                nesting.else_branches = 0;
            }
            ")" | "]" | "}" => nesting = open_brackets.pop().unwrap_or_default(),
            "," | ";" => nesting.depth = bracket_depth,
            _ if token.kind == TokenKind::Symbol => nesting.depth += 1,
            _ => {}
        }
        if nesting.depth > max_depth {
            return Some(token.span.start);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_implied_extensions_are_blanked() {
        assert_eq!(without_implied_extensions("enable subgroups;\nfn"), "                 \nfn");
        assert_eq!(without_implied_extensions("enable subgroups, f16;"), "enable            f16;");
        assert_eq!(without_implied_extensions("// enable subgroups;"), "// enable subgroups;");
    }

    #[test]
    fn a_chain_is_counted_within_one_statement() {
        assert_eq!(find_long_chain("a + b + c + d", 2), Some(10));
        assert_eq!(find_long_chain("a + b + c; a + b + c;", 2), None);
        assert!(find_long_chain("if a {} else if b {} else if c {} else {}", 3).is_some());
        assert_eq!(find_long_chain("if a {} if b {} if c {} if d {}", 3), None);
    }
}
