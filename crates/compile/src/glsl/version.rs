//! Puts GLSL's `#version` before all that is added to a shader, since nothing may come before it.

use std::ops::Range;

use lanescope_core::files::syntax::{self, Dialect, Token};

use crate::external::Sources;

/// The version of a shader that leaves it to the program which loads it.
const DEFAULT_VERSION: &str = "#version 460";

/// glslc allows `#include` without this, and most GLSL is written for glslc.
const ENABLE_INCLUDES: &str = "#extension GL_GOOGLE_include_directive : enable";

pub fn has_version(text: &str) -> bool {
    find(text).is_some()
}

/// Moves the directive from the shader, or else from a file that it includes, to the first lines.
pub fn move_to_top(sources: &mut Sources) {
    let has_includes = sources.tokens().windows(2).any(|pair| pair[0].text == "#" && pair[1].text == "include");
    if has_version(&sources.main) && !has_includes && sources.prelude.is_empty() {
        return;
    }

    let mut version = None;
    for text in sources.texts_mut() {
        if let Some(span) = find(text) {
            version.get_or_insert_with(|| text[span.clone()].to_owned());
            text.replace_range(span, "");
        }
    }
    sources.first_lines = format!("{}\n{ENABLE_INCLUDES}\n", version.as_deref().unwrap_or(DEFAULT_VERSION));
}

/// The bytes of the first `#version` directive.
fn find(text: &str) -> Option<Range<usize>> {
    for line in syntax::logical_lines(text, Dialect::C) {
        if let [first @ Token { text: "#", .. }, Token { text: "version", .. }, .., last] = &line.tokens[..] {
            return Some(first.span.start..last.span.end);
        }
    }
    None
}
