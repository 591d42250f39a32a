//! Finds the entry points of a Slang or HLSL file from its tokens, without starting the compiler.

use lanescope_core::base::error::{Error, Result};
use lanescope_core::files::Files;
use lanescope_core::files::syntax::{self, Dialect, Token, TokenKind};
use lanescope_core::shader::{Request, is_identifier, not_compute};

use crate::external::Sources;
use crate::front_end::{Job, no_such_entry_point};

/// Stage names and semantics that only fragment and vertex shaders have.
const GRAPHICS_TOKENS: [&str; 6] =
    ["\"fragment\"", "\"pixel\"", "\"vertex\"", "SV_Target", "SV_Target0", "SV_Position"];

/// The entry points of the shader, or else those of the files that it includes.
pub fn of_request(request: &Request, files: &Files) -> Result<Vec<String>> {
    let source = files.text(&request.shader)?;
    let tokens = syntax::code(&source.text, Dialect::C);
    let mut names = find(&tokens);
    if names.is_empty() {
        names = find(&Sources::gather(request, files, source.clone(), &source.text)?.tokens());
        if names.iter().any(|name| name == "main") {
            return Ok(vec!["main".into()]);
        }
    }
    if names.is_empty()
        && let Some(token) = tokens.iter().find(|token| GRAPHICS_TOKENS.iter().any(|text| is(token, text)))
    {
        return Err(not_compute().at_offset(&source, token.span.start));
    }

    // A build can name the function through a define.
    for name in &mut names {
        if let Some(define) = request.defines.iter().find(|define| define.name() == name)
            && is_identifier(define.value())
        {
            *name = define.value().into();
        }
    }
    Ok(names)
}

/// The error for an entry point that the compiler did not find.
pub fn missing(job: &Job, entry: &str) -> Error {
    let found = of_request(job.request, job.context.files).unwrap_or_default();
    let error = no_such_entry_point(job.request, entry, &found);
    if found.is_empty() {
        return error.help("put `[numthreads(X, Y, Z)]` before a function, or name it with --entry");
    }
    if found.iter().any(|name| name == entry) {
        return error.help("it may be under an `#if`; give the defines of your build with -D");
    }
    error
}

/// The functions that have the attribute `[numthreads]` or `[shader("compute")]`.
fn find(tokens: &[Token]) -> Vec<String> {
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
    names
}

/// HLSL ignores the case of attributes and semantics.
fn is(token: &Token, text: &str) -> bool {
    token.text.eq_ignore_ascii_case(text)
}
