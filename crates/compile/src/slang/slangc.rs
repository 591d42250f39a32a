//! Runs `slangc`, and reads its errors and its reflection.

use std::sync::LazyLock;

use lanescope_core::base::error::{Error, Result};
use lanescope_core::kernel::TexelWidth;
use lanescope_core::shader::{BufferLayout, Request};
use regex::Regex;
use serde_json::Value;

use super::entry_points;
use crate::external::{Failure, Invocation, LoggedError, Sources, Tool};
use crate::front_end::{Job, Module};

/// `slangc` is asked for debug information and no optimization, so that every variable and line is still there.
pub const OPTIONS: &[&str] = &["-stage", "compute", "-target", "spirv", "-O0", "-g2"];

/// The file in which `slangc` describes the shader's parameters and attributes, as JSON.
pub const REFLECTION_FILE: &str = "kernel.json";

/// What `slangc` is given.
#[derive(Clone)]
pub struct Input {
    pub sources: Sources,
    /// The extension from which `slangc` tells the language.
    pub extension: &'static str,
    /// Matrices are stored row by row, unless they are declared otherwise.
    pub is_row_major: bool,
}

impl Input {
    /// The options that are not the same for every shader.
    pub(super) fn options(&self, request: &Request) -> Vec<&'static str> {
        let mut options = Vec::new();
        match request.layout {
            BufferLayout::Direct3D => options.push("-fvk-use-dx-layout"),
            BufferLayout::Scalar => options.push("-fvk-use-scalar-layout"),
            BufferLayout::Vulkan | BufferLayout::Relaxed => {}
        }
        if self.is_row_major {
            options.push("-matrix-layout-row-major");
        }
        if request.allow_glsl {
            options.push("-allow-glsl");
        }
        options
    }
}

/// An invocation that compiles one entry point, and writes the module, its dependencies and the reflection.
pub fn invocation<'a>(job: &'a Job<'a>, input: &'a Input, entry: &str) -> Result<Invocation<'a>> {
    let mut slangc = Invocation::new(Tool::Slangc, job, &input.sources, input.extension)?;
    slangc.command.arg(&slangc.input).args(["-entry", entry]).args(OPTIONS).args(input.options(job.request));
    let reflection = slangc.path(REFLECTION_FILE);
    slangc.command.arg("-o").arg(&slangc.output).arg("-depfile").arg(&slangc.dependencies);
    slangc.command.arg("-reflection-json").arg(reflection);
    Ok(slangc)
}

pub fn compile(job: &Job, input: &Input, entry: &str) -> Result<Module> {
    let mut slangc = invocation(job, input, entry)?;
    if let Some(failure) = slangc.run()? {
        if failure.log.contains("no function found matching entry point") {
            return Err(entry_points::missing(job, entry));
        }
        return Err(explain(&failure, &slangc));
    }
    let mut module = slangc.module()?;
    let reflection = std::fs::read(slangc.path(REFLECTION_FILE)).unwrap_or_default();
    module.texel_widths = texel_widths(&serde_json::from_slice(&reflection).unwrap_or_default());
    Ok(module)
}

fn explain(failure: &Failure, slangc: &Invocation) -> Error {
    match first_error(&failure.log) {
        Some(logged) => slangc.placed_error(logged),
        None => slangc.unplaced_error(failure),
    }
}

/// The number of components in an element of each typed buffer.
///
/// The SPIR-V does not tell `RWBuffer<float2>` from `RWBuffer<float4>`, but the reflection does.
fn texel_widths(reflection: &Value) -> Vec<TexelWidth> {
    let mut widths = Vec::new();
    for parameter in reflection["parameters"].as_array().into_iter().flatten() {
        if parameter["type"]["baseShape"] == "textureBuffer"
            && let Some(name) = parameter["name"].as_str()
        {
            let components = parameter["type"]["resultType"]["elementCount"].as_u64().unwrap_or(1);
            widths.push(TexelWidth { buffer: name.into(), components: components.clamp(1, 4) as u32 });
        }
    }
    widths
}

/// Newer versions of `slangc` print an error like this:
///
/// ```text
/// error[E30015]: undefined identifier
///  --> k.slang:3:9
///   |
/// 3 | x = y;
///   |     ^ undefined identifier 'y'.
/// ```
static MULTI_LINE_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let heading = r"(?m)^(?:fatal )?error\[\w+\]: (?<message>.*)\n";
    let place = r"\s*--> (?<file>.*):(?<line>\d+):(?<column>\d+)";
    let excerpt = r"(?:\n.*\|.*)*?\n *\| *[-^]*\^ (?<detail>.*)";
    Regex::new(&format!("{heading}{place}{excerpt}")).expect("the pattern is valid")
});

/// Older versions print `k.slang(3): error 30015: undefined identifier 'y'.`
static ONE_LINE_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(?<file>.*)\((?<line>\d+)\): (?:fatal )?error \d+: (?<message>.*)").expect("the pattern is valid")
});

fn first_error(log: &str) -> Option<LoggedError<'_>> {
    let captures = MULTI_LINE_ERROR.captures(log).or_else(|| ONE_LINE_ERROR.captures(log))?;
    let part = |name: &str| captures.name(name).map(|found| found.as_str());
    let heading = part("message")?;
    let message = match part("detail") {
        Some(detail) if detail.starts_with(heading) => detail.into(),
        Some(detail) => format!("{heading}: {detail}"),
        None => heading.into(),
    };
    let column = part("column").and_then(|column| column.parse().ok());
    Some(LoggedError { message, file: part("file")?, line: part("line")?.parse().ok()?, column })
}
