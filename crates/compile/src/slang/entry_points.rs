//! Finds the entry points of a Slang or HLSL file from its tokens, without starting the compiler.

use lanescope_core::base::error::Result;
use lanescope_core::files::SourceFile;
use lanescope_core::files::syntax::{self, Dialect, Token, TokenKind};
use lanescope_core::shader::not_compute;

/// Stage names and semantics that only fragment and vertex shaders have.
const GRAPHICS_TOKENS: [&str; 6] =
    ["\"fragment\"", "\"pixel\"", "\"vertex\"", "SV_Target", "SV_Target0", "SV_Position"];

/// The functions that have the attribute `[numthreads]` or `[shader("compute")]`.
pub fn find(source: &SourceFile) -> Result<Vec<String>> {
    let tokens = syntax::code(&source.text, Dialect::C);
    let mut names: Vec<String> = Vec::new();
    let mut after_attribute = false;
    for [first, second, third] in tokens.array_windows() {
        if is(first, "numthreads") || is(first, "shader") && is(third, "\"compute\"") {
            after_attribute = true;
        }
        if after_attribute && is(first, "void") && second.kind == TokenKind::Word {
            after_attribute = false;
            if !names.iter().any(|name| name == second.text) {
                names.push(second.text.into());
            }
        }
    }

    if names.is_empty()
        && let Some(token) = tokens.iter().find(|token| GRAPHICS_TOKENS.iter().any(|text| is(token, text)))
    {
        return Err(not_compute().at_offset(source, token.span.start));
    }
    Ok(names)
}

/// HLSL ignores the case of attributes and semantics.
fn is(token: &Token, text: &str) -> bool {
    token.text.eq_ignore_ascii_case(text)
}
