//! Slang and HLSL, through `slangc`.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::cache::Slot;
use super::external::{Complaint, Invocation, Tool};
use super::{Compiled, Context, Request, no_entry, not_compute};
use lanescope_core::base::error::Result;
use lanescope_core::files::SourceFile;
use lanescope_core::files::syntax::{self, Token, TokenKind};

/// What `slangc` is told for every shader.
pub const OPTIONS: &[&str] = &["-stage", "compute", "-target", "spirv", "-O0", "-g2"];

/// The functions that carry `[numthreads]` or `[shader("compute")]`.
pub fn entry_points(source: &SourceFile) -> Result<Vec<String>> {
    let tokens = syntax::code(&source.text, false);
    let is = |token: &Token, text: &str| token.text.eq_ignore_ascii_case(text);
    let mut names: Vec<String> = Vec::new();
    let mut marked = false;
    for window in tokens.windows(3) {
        marked |= is(&window[0], "numthreads") || is(&window[0], "shader") && is(&window[2], "\"compute\"");
        if marked && is(&window[0], "void") && window[1].kind == TokenKind::Word {
            marked = false;
            if !names.iter().any(|name| name == window[1].text) {
                names.push(window[1].text.into());
            }
        }
    }
    let graphics = |token: &&Token| {
        ["\"fragment\"", "\"pixel\"", "\"vertex\"", "SV_Target", "SV_Target0", "SV_Position"]
            .iter()
            .any(|mark| is(token, mark))
    };
    match tokens.iter().find(graphics) {
        Some(token) if names.is_empty() => Err(not_compute().at_offset(source, token.span.start)),
        _ => Ok(names),
    }
}

pub fn compile(
    source: &SourceFile,
    request: &Request,
    entry: Option<&str>,
    context: &Context,
    supervisor: Option<&Path>,
) -> Result<Compiled> {
    let entry = entry.unwrap_or("main");
    let slot = Slot::of(&Tool::Slangc.find()?, source, request, entry);
    if let Some(compiled) = slot.as_ref().and_then(Slot::read) {
        return Ok(compiled);
    }
    run(source, request, entry, context, supervisor)
        .inspect(|compiled| slot.iter().for_each(|slot| slot.write(compiled)))
}

fn run(
    source: &SourceFile,
    request: &Request,
    entry: &str,
    context: &Context,
    supervisor: Option<&Path>,
) -> Result<Compiled> {
    let mut slangc = Invocation::new(Tool::Slangc, source, request, &request.shader.extension(), supervisor)?;
    slangc.command.arg(&slangc.input).args(["-entry", entry]).args(OPTIONS);
    slangc.command.args(request.allow_glsl.then_some("-allow-glsl"));
    slangc.command.arg("-o").arg(&slangc.output).arg("-depfile").arg(&slangc.dependencies);
    slangc.command.arg("-reflection-json").arg(&slangc.reflection);
    slangc.run(context, complaint).map_err(|error| {
        match error.message().contains("no function found matching entry point") {
            true => match entry_points(source).unwrap_or_default() {
                found if found.is_empty() => no_entry(request, entry, found)
                    .help("put `[numthreads(X, Y, Z)]` before a function, or name it with --entry"),
                found => no_entry(request, entry, found),
            },
            false => error,
        }
    })
}

/// The SPIR-V does not tell `RWBuffer<float2>` from `RWBuffer<float4>`, and the reflection does.
pub fn texel_widths(reflection: &[u8]) -> Vec<(String, u32)> {
    let reflection: Value = serde_json::from_slice(reflection).unwrap_or_default();
    let width = |parameter: &Value| {
        let ty = Some(&parameter["type"]).filter(|ty| ty["baseShape"] == "textureBuffer")?;
        let count = ty["resultType"]["elementCount"].as_u64().unwrap_or(1).clamp(1, 4);
        Some((parameter["name"].as_str()?.into(), count as u32))
    };
    reflection["parameters"].as_array().into_iter().flatten().filter_map(width).collect()
}

fn complaint(log: &str) -> Option<Complaint<'_>> {
    static FORMATS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            r"(?m)^(?:fatal )?error\[\w+\]: (?<message>.*)\n\s*--> (?<file>.*):(?<line>\d+):(?<column>\d+)(?:\n.*\|.*)*?\n *\| *[-^]*\^ (?<detail>.*)",
            r"(?m)^(?<file>.*)\((?<line>\d+)\): (?:fatal )?error \d+: (?<message>.*)",
        ]
        .map(|format| Regex::new(format).expect("the pattern is valid"))
    });
    let found = FORMATS.iter().find_map(|format| format.captures(log))?;
    let text = |name: &str| found.name(name).map(|part| part.as_str());
    let message = match (text("message")?, text("detail")) {
        (message, Some(detail)) if !detail.starts_with(message) => format!("{message}: {detail}"),
        (message, detail) => detail.unwrap_or(message).into(),
    };
    Some(Complaint {
        message,
        file: text("file")?,
        line: text("line")?.parse().ok()?,
        column: text("column").and_then(|c| c.parse().ok()),
    })
}
