//! Adds a marker after each `let` and `var` in WGSL text.
//!
//! naga leaves no statement behind for a `let`, or for a `var` whose value is constant, so those would get no step. A
//! call to a marker function is therefore put after each declaration. naga's own parser then decides where in the code
//! that is, and which value the name stands for:
//!
//! ```text
//! let k = 5u; marker(k, 0u); var x = 1u; marker(&x, 1u);
//! ```
//!
//! The second argument is the declaration's index in [`Marked::declarations`].

use lanescope_core::files::syntax::Token;
use naga::Span;

use super::mapped::{Editor, MappedText};
use super::matrices::OPERAND;
use super::scan::declared_name;

/// The text with its markers.
pub struct Marked {
    pub text: MappedText,
    /// The name of the marker function, which occurs nowhere in the author's text. It is also the prefix of the names
    /// of the variables that copy a `let`.
    pub marker: String,
    pub declarations: Vec<Declaration>,
}

/// A `let` or a `var` inside a function.
pub struct Declaration {
    pub name: String,
    pub is_let: bool,
    /// Where its keyword is in the marked text.
    pub keyword: Span,
}

fn is_declaration_keyword(token: &Token) -> bool {
    token.text == "let" || token.text == "var"
}

/// Marks the declarations of valid WGSL.
///
/// The head of a `for` has no room for a marker, so `for (var i = 0; c; u) {…}` becomes
/// `{ var i = 0; marker(…); for (; c; u) {…} }`, which is how the specification defines it.
pub fn mark(source: &MappedText) -> Marked {
    let mut marker = String::from("lanescope_marker");
    while source.text.contains(&marker) {
        marker.push('_');
    }
    let tokens = source.tokens();
    let mut editor = Editor::new(source);
    let mut declarations = Vec::new();
    // For each open brace, whether it is the body of a `for` that got a block around it.
    let mut braces: Vec<bool> = Vec::new();
    let mut wrapped_body_follows = false;
    let mut after_semicolon = String::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "for" if tokens.get(index + 2).is_some_and(is_declaration_keyword) => {
                editor.replace(token.span.clone(), "{");
                editor.replace(tokens[index + 1].span.clone(), " ");
                wrapped_body_follows = true;
            }
            _ if is_declaration_keyword(token) && !braces.is_empty() => {
                let Some(name) = declared_name(&tokens[index..]) else { continue };
                if name.starts_with(OPERAND) {
                    continue;
                }
                let is_let = token.text == "let";
                let argument = if is_let { name.into() } else { format!("&{name}") };
                let loop_head = if wrapped_body_follows { " for (;" } else { "" };
                after_semicolon = format!(" {marker}({argument}, {}u);{loop_head}", declarations.len());
                declarations.push(Declaration { name: name.into(), is_let, keyword: editor.span_of(token).into() });
            }
            ";" => editor.insert(token.span.end, &std::mem::take(&mut after_semicolon)),
            "{" => braces.push(std::mem::take(&mut wrapped_body_follows)),
            "}" if braces.pop() == Some(true) => editor.insert(token.span.end, "}"),
            _ => {}
        }
    }
    // naga checks the arguments of a call only in its validator, which never sees these calls.
    editor.insert(source.text.len(), &format!("\nfn {marker}() {{}}"));
    Marked { text: editor.finish(), marker, declarations }
}
