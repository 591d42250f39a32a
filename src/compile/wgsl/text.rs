//! Rewrites of WGSL text that leave every token where it was.

use std::collections::HashSet;

use crate::syntax::{self, Token, TokenKind};

/// naga lacks this built-in, so it is declared as a function, and its calls are replaced in the SPIR-V.
pub const ELECT: &str = "subgroupElect";

/// What naga has without being asked, and refuses to be asked for.
const IMPLIED: [&str; 4] = ["subgroups", "subgroup_id", "subgroup_uniformity", "chromium_experimental_subgroups"];

fn blank(text: &mut String, token: &Token) {
    text.replace_range(token.span.clone(), &" ".repeat(token.span.len()));
}

/// WGSL as browsers take it becomes WGSL that naga takes.
pub fn for_naga(source: &str) -> String {
    let (tokens, mut text) = (syntax::code(source, true), String::from(source));
    for directive in tokens.split_inclusive(|token| token.text == ";") {
        let [keyword, list @ .., _] = directive else { continue };
        if !["enable", "requires"].contains(&keyword.text) {
            continue;
        }
        let (implied, kept): (Vec<&[Token]>, Vec<_>) = list.chunks(2).partition(|item| IMPLIED.contains(&item[0].text));
        let unwanted = if kept.is_empty() && !implied.is_empty() { vec![directive] } else { implied };
        unwanted.into_iter().flatten().for_each(|token| blank(&mut text, token));
    }
    let declared = tokens.windows(2).any(|pair| pair[0].text == "fn" && pair[1].text == ELECT);
    if !declared && tokens.iter().any(|token| token.text == ELECT) {
        text += &format!("\nfn {ELECT}() -> bool {{ return true; }}");
    }
    text
}

/// Turns each `let` into a `var`, whose name and assignment reach the SPIR-V. A pointer cannot be a `var`.
pub fn lets_as_vars(source: &str, pointer_parameters: &[(String, String)]) -> String {
    let (tokens, mut text) = (syntax::code(source, true), String::from(source));
    let mut pointers: HashSet<&str> = HashSet::new();
    for (index, pair) in tokens.windows(2).enumerate() {
        if pair[0].text == "fn" {
            pointers = pointer_parameters
                .iter()
                .filter(|(function, _)| function == pair[1].text)
                .map(|(_, name)| name.as_str())
                .collect();
        } else if pair[0].text == "let" {
            let value = tokens[index..].iter().map(|token| token.text).skip_while(|text| *text != "=").skip(1);
            let value: Vec<&str> =
                value.take_while(|text| *text != ";").filter(|text| !["(", ")"].contains(text)).take(2).collect();
            if matches!(value[..], ["&", ..]) || matches!(value[..], [only] if pointers.contains(only)) {
                pointers.insert(pair[1].text);
            } else {
                text.replace_range(pair[0].span.clone(), "var");
            }
        }
    }
    text
}

/// Where the operators and `else` branches that enclose one another come to more than `most`, if anywhere.
pub fn overlong_chain(source: &str, most: usize) -> Option<usize> {
    // For each open bracket, the links up to it, and the branches of the `if` that it stands in.
    let (mut outer, mut links, mut branches, mut after_block) = (vec![(0, 0)], 0, 0, false);
    for token in syntax::tokens(source, true).filter(|token| token.kind != TokenKind::Comment) {
        let base = outer.last().map_or(0, |(links, _)| *links);
        if std::mem::take(&mut after_block) {
            branches = if token.text == "else" { branches + 1 } else { 0 };
            links = base + branches;
        }
        match token.text {
            "(" | "[" | "{" => {
                links += 1;
                outer.push((links, std::mem::take(&mut branches)));
            }
            ")" | "]" | "}" => ((links, branches), after_block) = (outer.pop().unwrap_or_default(), token.text == "}"),
            "," | ";" => links = base,
            _ => links += usize::from(token.kind == TokenKind::Symbol),
        }
        if links > most {
            return Some(token.span.start);
        }
    }
    None
}

/// The offset of the brace that closes the block around `offset`.
pub fn block_end(tokens: &[Token], offset: usize) -> usize {
    let mut depth = 0;
    let closes = |token: &&Token| {
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        depth < 0
    };
    tokens[tokens.partition_point(|token| token.span.start < offset)..]
        .iter()
        .find(closes)
        .map_or(offset, |token| token.span.start)
}
