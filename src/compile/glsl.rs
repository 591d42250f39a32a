//! GLSL, through glslang.

use std::path::Path;

use super::external::{Complaint, Invocation, Tool};
use super::{Compiled, Context, Request};
use crate::error::{Error, Result};
use crate::source::SourceFile;
use crate::syntax;

pub fn compile(source: &SourceFile, request: &Request, context: &Context, keeper: Option<&Path>) -> Result<Compiled> {
    let tokens = syntax::code(&source.text, false);
    if let Some(token) =
        tokens.iter().find(|token| ["gl_FragCoord", "gl_FragColor", "gl_Position"].contains(&token.text))
    {
        let error = Error::new("this is a fragment or vertex shader, and only compute shaders are supported");
        return Err(error.at_offset(source, token.span.start));
    }
    // glslc allows `#include` without this line, and most GLSL is written for it.
    let mut glslang = Invocation::new(Tool::Glslang, source, request, "comp", keeper)?;
    glslang.command.arg("-P#extension GL_GOOGLE_include_directive : enable");
    glslang.command.args(["-V", "--target-env", "vulkan1.2", "-g", "-Od", "--auto-map-bindings"]);
    glslang.command.arg("-o").arg(&glslang.output).arg("--depfile").arg(&glslang.dependencies).arg(&glslang.input);
    glslang.run(context, complaint)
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
