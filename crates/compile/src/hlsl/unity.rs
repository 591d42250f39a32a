//! Reads the pragmas with which a shader tells Unity how to compile it.
//!
//! ```text
//! #pragma kernel Blur RADIUS=4 HORIZONTAL
//! #pragma multi_compile_local _ LOW_QUALITY HIGH_QUALITY
//! #pragma require Native16Bit
//! ```

use lanescope_core::base::error::{Error, Result};
use lanescope_core::files::SourceFile;
use lanescope_core::files::syntax::{self, Dialect, Token};
use lanescope_core::shader::{Define, HlslOption, Request, is_identifier};

/// What Unity defines for every compute shader.
const UNITY_DEFINES: [&str; 4] =
    ["SHADER_STAGE_COMPUTE", "UNITY_COMPILER_HLSL", "CBUFFER_START(name)=cbuffer name {", "CBUFFER_END=};"];

/// Unity defines one macro that starts like this, to name the graphics API.
const API_PREFIX: &str = "SHADER_API_";
const DEFAULT_API: &str = "SHADER_API_VULKAN";

struct Pragma<'t> {
    line: u32,
    name: &'t str,
    arguments: Vec<&'t str>,
}

fn pragmas(text: &str) -> Vec<Pragma<'_>> {
    let mut pragmas = Vec::new();
    for line in syntax::logical_lines(text, Dialect::C) {
        let [Token { text: "#", .. }, Token { text: "pragma", .. }, name, rest @ ..] = &line.tokens[..] else {
            continue;
        };
        // An argument is a run of tokens with nothing between them.
        let mut arguments = Vec::new();
        for run in rest.chunk_by(|first, second| first.span.end == second.span.start) {
            arguments.push(&text[run[0].span.start..run[run.len() - 1].span.end]);
        }
        arguments.retain(|&argument| argument != "\\");
        pragmas.push(Pragma { line: *line.lines.start(), name: name.text, arguments });
    }
    pragmas
}

/// The names that `#pragma kernel` gives.
pub fn kernels(text: &str) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for pragma in pragmas(text) {
        if let ("kernel", Some(&name)) = (pragma.name, pragma.arguments.first())
            && is_identifier(name)
            && !names.iter().any(|known| known == name)
        {
            names.push(name.into());
        }
    }
    names
}

/// Adds what Unity would give the compiler for one kernel. The defines that the request has already win.
///
/// Returns remarks on the choices that were made. A shader that has no `#pragma kernel` is left as it is.
pub fn apply_pragmas(source: &SourceFile, entry: Option<&str>, request: &mut Request) -> Result<Vec<String>> {
    let pragmas = pragmas(&source.text);
    if !pragmas.iter().any(|pragma| pragma.name == "kernel") {
        return Ok(Vec::new());
    }

    let is_entry = |pragma: &&Pragma| pragma.name == "kernel" && pragma.arguments.first().copied() == entry;
    if let Some(kernel) = pragmas.iter().find(is_entry) {
        for define in kernel.arguments.iter().skip(1) {
            add_define(request, define).map_err(|error| error.at(source, kernel.line, None))?;
        }
    }

    let mut remarks = Vec::new();
    for pragma in &pragmas {
        if let Some(keyword) = default_keyword(pragma, request) {
            add_define(request, keyword).map_err(|error| error.at(source, pragma.line, None))?;
            if pragma.arguments.len() > 1 {
                let keywords = pragma.arguments.join("`, `");
                remarks.push(format!("of the keywords `{keywords}`, the first is defined; -D chooses another"));
            }
        }
        if pragma.name == "require" && pragma.arguments.iter().any(|word| word.eq_ignore_ascii_case("Native16Bit")) {
            request.hlsl_options.push(HlslOption::SixteenBitTypes);
        }
    }

    for define in UNITY_DEFINES {
        add_define(request, define)?;
    }
    if !request.defines.iter().any(|define| define.name().starts_with(API_PREFIX)) {
        add_define(request, DEFAULT_API)?;
    }
    Ok(remarks)
}

/// The keyword that is on in a set of variants if the request turns on none. A name of underscores stands for none,
/// and so does the variant that `shader_feature` adds to a single keyword.
fn default_keyword<'t>(pragma: &Pragma<'t>, request: &Request) -> Option<&'t str> {
    let has_variants = pragma.name.starts_with("multi_compile")
        || pragma.name.starts_with("shader_feature") && pragma.arguments.len() > 1;
    let is_chosen = request.defines.iter().any(|define| pragma.arguments.contains(&define.name()));
    let first = *pragma.arguments.first()?;
    if !has_variants || is_chosen || first.trim_matches('_').is_empty() {
        return None;
    }
    Some(first)
}

fn add_define(request: &mut Request, text: &str) -> Result<()> {
    let define: Define = text.parse().map_err(Error::new)?;
    if request.defines.iter().all(|given| given.name() != define.name()) {
        request.defines.push(define);
    }
    Ok(())
}
