//! Rewrites of WGSL text that leave every token where it was.

use lanescope_core::files::syntax::{self, Token, TokenKind};

/// naga lacks this built-in, so it is declared as a function, and its calls are replaced in the SPIR-V.
pub const ELECT: &str = "subgroupElect";

/// What naga has without being asked, and refuses to be asked for.
const IMPLIED: [&str; 4] = ["subgroups", "subgroup_id", "subgroup_uniformity", "chromium_experimental_subgroups"];

fn blank(text: &mut String, token: &Token) {
    text.replace_range(token.span.clone(), &" ".repeat(token.span.len()));
}

/// Blanks the directives that ask for what naga has anyway.
pub fn without_implied_directives(source: &str) -> String {
    let tokens = syntax::code(source, true);
    let mut text = String::from(source);
    for directive in tokens.split_inclusive(|token| token.text == ";") {
        let [keyword, list @ .., _] = directive else { continue };
        if !["enable", "requires"].contains(&keyword.text) {
            continue;
        }
        let (implied, kept): (Vec<&[Token]>, Vec<_>) = list.chunks(2).partition(|item| IMPLIED.contains(&item[0].text));
        let unwanted = if kept.is_empty() && !implied.is_empty() { vec![directive] } else { implied };
        unwanted.into_iter().flatten().for_each(|token| blank(&mut text, token));
    }
    text
}

/// WGSL as browsers take it becomes WGSL that naga takes.
pub fn for_naga(source: &str) -> String {
    let tokens = syntax::code(source, true);
    let mut text = without_implied_directives(source);
    let declared = tokens.windows(2).any(|pair| pair[0].text == "fn" && pair[1].text == ELECT);
    if !declared && tokens.iter().any(|token| token.text == ELECT) {
        text += &format!("\nfn {ELECT}() -> bool {{ return true; }}");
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
