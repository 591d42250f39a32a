//! Recognizes the marks that host programs replace in a shader's text, such as naga_oil's `#{NAME}`.

use lanescope_core::files::syntax::{Token, TokenKind};

use crate::wgsl::scan::text_at;

/// The symbols before and after the name.
struct Form {
    before: &'static str,
    after: &'static str,
    /// It could also be a block that holds a macro, so it counts only where no block can start.
    looks_like_block: bool,
}

const FORMS: [Form; 6] = [
    Form { before: "#{", after: "}", looks_like_block: false },
    Form { before: "##", after: "##", looks_like_block: false },
    Form { before: "#", after: "", looks_like_block: false },
    Form { before: "${", after: "}", looks_like_block: false },
    Form { before: "{{", after: "}}", looks_like_block: false },
    Form { before: "{", after: "}", looks_like_block: true },
];

/// No block follows one of these.
const BEFORE_VALUES: [&str; 10] = ["<", ",", "(", "[", "=", "+", "-", "*", "/", "%"];

pub struct Placeholder<'t> {
    pub name: &'t str,
    pub token_count: usize,
}

/// The placeholder that starts at this token.
pub fn find<'t>(tokens: &[Token<'t>], start: usize) -> Option<Placeholder<'t>> {
    for form in &FORMS {
        let name_index = start + form.before.len();
        if !spells(tokens, start, form.before) || !spells(tokens, name_index + 1, form.after) {
            continue;
        }
        let follows_operator = start > 0 && BEFORE_VALUES.contains(&tokens[start - 1].text);
        if let Some(name) = tokens.get(name_index)
            && name.kind == TokenKind::Word
            && (follows_operator || !form.looks_like_block)
        {
            return Some(Placeholder { name: name.text, token_count: form.before.len() + 1 + form.after.len() });
        }
    }
    None
}

/// Whether the tokens from `start` on are the characters of `symbols`.
fn spells(tokens: &[Token], start: usize, symbols: &str) -> bool {
    (0..symbols.len()).all(|index| text_at(tokens, start + index) == &symbols[index..=index])
}
