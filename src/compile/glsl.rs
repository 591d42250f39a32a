//! GLSL, through glslang.

use std::path::Path;

use super::external::{Complaint, Invocation, Tool};
use super::{Compiled, Context, Request};
use crate::error::{Error, Result};
use crate::source::SourceFile;
use crate::syntax::{self, Token};

pub fn compile(source: &SourceFile, request: &Request, context: &Context, keeper: Option<&Path>) -> Result<Compiled> {
    let tokens = syntax::code(&source.text, false);
    if let Some(token) =
        tokens.iter().find(|token| ["gl_FragCoord", "gl_FragColor", "gl_Position"].contains(&token.text))
    {
        let error = Error::new("this is a fragment or vertex shader, and only compute shaders are supported");
        return Err(error.at_offset(source, token.span.start));
    }
    let mut glslang = Invocation::new(Tool::Glslang, source, request, "comp", keeper)?;
    if let Some(text) = allowing_includes(source, &tokens) {
        glslang.replace_input(&text)?;
    }
    glslang.command.args(["-V", "--target-env", "vulkan1.2", "-g", "-Od", "--auto-map-bindings"]);
    glslang.command.arg("-o").arg(&glslang.output).arg("--depfile").arg(&glslang.dependencies).arg(&glslang.input);
    glslang.run(context, complaint)
}

/// glslc allows `#include` without an extension, and most GLSL is written for it. No line changes its number.
fn allowing_includes(source: &SourceFile, tokens: &[Token]) -> Option<String> {
    let directive = |name: &str| tokens.windows(2).find(|pair| pair[0].text == "#" && pair[1].text == name);
    let version = directive("include").and(directive("version"))?[1].span.start;
    let (before, after) = source.text.split_at(version + source.text[version..].find('\n')?);
    let next = source.position(version).0 + 1;
    Some(format!("{before}\n#extension GL_GOOGLE_include_directive : enable\n#line {next}{after}"))
}

/// `ERROR: FILE:LINE: MESSAGE`
fn complaint(log: &str) -> Option<Complaint<'_>> {
    log.lines().find_map(|line| {
        let (place, message) = line.strip_prefix("ERROR: ")?.split_once(": ")?;
        let (file, line) = place.rsplit_once(':')?;
        Some(Complaint {
            message: message.trim().trim_start_matches("'' : ").trim().into(),
            file,
            line: line.parse().ok()?,
            column: None,
        })
    })
}
