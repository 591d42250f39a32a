//! Passes over WGSL text that come just before naga's parser.

use lanescope_core::base::error::Result;
use lanescope_core::files::syntax::{self, Dialect, Token, TokenKind};

use super::mapped::{Edit, Editor, MappedText};
use super::scan::{global_statements, span_of};
use super::{halves, matrices};

/// naga lacks this built-in function. It is declared as an ordinary one, and its calls are replaced in the SPIR-V.
pub const ELECT: &str = "subgroupElect";

/// The keywords of WGSL's own directives, which must come before every declaration.
pub const DIRECTIVES: [&str; 3] = ["enable", "requires", "diagnostic"];

/// Extensions that naga has without being asked, or under another name, and whose directive it rejects.
const IMPLIED_EXTENSIONS: [&str; 9] = [
    "subgroups",
    "subgroup_id",
    "subgroup_uniformity",
    "unrestricted_pointer_parameters",
    "chromium_disable_uniformity_analysis",
    "chromium_experimental_dp4a",
    "chromium_experimental_immediate",
    "chromium_experimental_subgroup_matrix",
    "chromium_experimental_subgroups",
];

/// How the names of some types start, each with the extension that naga wants for it. Browsers call the extension
/// something else, and earlier versions of wgpu needed none.
const NEEDED_EXTENSIONS: [(&str, &str); 2] =
    [("binding_array", "wgpu_binding_array"), ("coop_mat", "wgpu_cooperative_matrix")];

/// Turns WGSL that browsers or earlier versions of wgpu accept into WGSL that wgpu accepts.
pub fn for_wgpu(source: &MappedText) -> Result<MappedText> {
    let source = matrices::translate(halves::translate(source)?)?;
    let tokens = source.tokens();
    let mut edits = Vec::new();
    for (type_name, extension) in NEEDED_EXTENSIONS {
        let is_used = tokens.array_windows().any(|[name, next]| name.text.starts_with(type_name) && next.text == "<");
        if is_used && tokens.iter().all(|token| token.text != extension) {
            edits.push(Edit::new(0..0, format!("enable {extension};")));
        }
    }
    for [keyword, _bracket, space] in tokens.array_windows() {
        if keyword.text == "var" && space.text == "push_constant" {
            edits.push(Edit::new(space.span.clone(), "immediate"));
        }
    }
    Ok(without_implied_extensions(&source.edited(edits)))
}

/// Returns the text with a declaration of [`ELECT`], or `None` if it needs none.
pub fn with_elect(source: &MappedText) -> Option<MappedText> {
    let tokens = source.tokens();
    let uses_elect = tokens.iter().any(|token| token.text == ELECT);
    let declares_elect = tokens.array_windows().any(|[keyword, name]| keyword.text == "fn" && name.text == ELECT);
    if !uses_elect || declares_elect {
        return None;
    }
    let mut editor = Editor::new(source);
    editor.insert(source.text.len(), &format!("\nfn {ELECT}() -> bool {{ return true; }}"));
    Some(editor.finish())
}

/// Overwrites the implied extensions with spaces. A directive that names no other extension goes altogether.
fn without_implied_extensions(source: &MappedText) -> MappedText {
    let tokens = source.tokens();
    let mut edits = Vec::new();
    for directive in tokens.split_inclusive(|token| token.text == ";") {
        let [keyword, list @ .., _semicolon] = directive else { continue };
        if !["enable", "requires"].contains(&keyword.text) || list.is_empty() {
            continue;
        }
        // An item of the list is a name and the comma after it.
        let is_implied = |item: &[Token]| IMPLIED_EXTENSIONS.contains(&item[0].text);
        if list.chunks(2).all(is_implied) {
            edits.push(Edit::blank(span_of(directive)));
            continue;
        }
        for item in list.chunks(2) {
            if is_implied(item) {
                edits.push(Edit::blank(span_of(item)));
            }
        }
    }
    source.edited(edits)
}

/// Moves the statements that start with one of `keywords` before everything else.
pub fn move_to_start(source: &MappedText, keywords: &[&str]) -> MappedText {
    let tokens = source.tokens();
    let mut moved = MappedText::empty(&source.name);
    let mut removals = Vec::new();
    for statement in global_statements(&tokens, keywords) {
        let span = span_of(&tokens[statement]);
        moved.copy(source, span.clone());
        moved.end_line();
        removals.push(Edit::new(span, " "));
    }
    let rest = source.edited(removals);
    moved.copy(&rest, 0..rest.text.len());
    moved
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
    use lanescope_core::files::SourceFile;

    use super::*;

    fn blanked(text: &str) -> String {
        without_implied_extensions(&MappedText::of(SourceFile { name: "k.wgsl".into(), text: text.into() })).text
    }

    #[test]
    fn only_implied_extensions_are_blanked() {
        assert_eq!(blanked("enable subgroups;\nfn"), "                 \nfn");
        assert_eq!(blanked("enable subgroups, f16;"), "enable            f16;");
        assert_eq!(blanked("// enable subgroups;"), "// enable subgroups;");
    }

    #[test]
    fn a_chain_is_counted_within_one_statement() {
        assert_eq!(find_long_chain("a + b + c + d", 2), Some(10));
        assert_eq!(find_long_chain("a + b + c; a + b + c;", 2), None);
        assert!(find_long_chain("if a {} else if b {} else if c {} else {}", 3).is_some());
        assert_eq!(find_long_chain("if a {} if b {} if c {} if d {}", 3), None);
    }
}
