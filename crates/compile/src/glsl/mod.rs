//! The front end for GLSL, which runs glslang.

mod godot;
mod version;

use std::sync::Arc;

use lanescope_core::base::error::{Error, Result};
use lanescope_core::files::syntax::{self, Dialect};
use lanescope_core::files::{Files, SourceFile};
use lanescope_core::shader::{Request, not_compute};

pub use self::version::has_version;
use crate::external::{Failure, Invocation, LoggedError, Sources, Tool};
use crate::front_end::{Compiled, FrontEnd, Job, Module, Semantics};

/// glslang is asked for debug information and no optimization, so that every variable and line is still there.
const OPTIONS: [&str; 4] = ["-V", "-g", "-Od", "--auto-map-bindings"];

/// More devices take a module for the older version, so the newer is only for the extensions that need it.
const TARGET: &str = "vulkan1.2";
const NEWER_TARGET: &str = "vulkan1.3";

/// A shader that uses one of these is a fragment or vertex shader.
const GRAPHICS_BUILT_INS: [&str; 3] = ["gl_FragCoord", "gl_FragColor", "gl_Position"];

pub struct Glsl;

impl FrontEnd for Glsl {
    /// The versions of a shader of Godot's are chosen as entry points are.
    fn entry_points(&self, request: &Request, files: &Files) -> Result<Vec<String>> {
        let versions = godot::versions(&files.text(&request.shader)?.text);
        if versions.is_empty() {
            return Ok(vec!["main".into()]);
        }
        Ok(versions.into_iter().map(|version| version.name).collect())
    }

    fn compile(&self, job: &Job) -> Result<Compiled> {
        let source = job.source()?;
        let text = godot::compute_section(&source)?;
        let tokens = syntax::code(&text, Dialect::C);
        if let Some(token) = tokens.iter().find(|token| GRAPHICS_BUILT_INS.contains(&token.text)) {
            return Err(not_compute().at_offset(&source, token.span.start));
        }

        let mut sources = Sources::gather(job.request, job.context.files, source.clone(), &text)?;
        let godot_version = godot::versions(&source.text).into_iter().find(|version| job.entry == Some(&version.name));
        if let Some(version) = &godot_version {
            sources.prelude.insert_str(0, &version.defines);
        }
        version::move_to_top(&mut sources);

        let module = run_glslang(job, &sources)?;
        let mut kernel = job.read_kernel(&module, &source, Semantics::default())?;
        if let Some(version) = godot_version {
            Arc::make_mut(&mut kernel.debug_info).entry = version.name;
        }
        Ok(Compiled { kernel, included: module.included })
    }
}

fn run_glslang(job: &Job, sources: &Sources) -> Result<Module> {
    let mut target = TARGET;
    loop {
        let mut glslang = Invocation::new(Tool::Glslang, job, sources, "comp")?;
        glslang.command.args(OPTIONS).args(["--target-env", target]);
        glslang.command.arg("-o").arg(&glslang.output).arg("--depfile").arg(&glslang.dependencies).arg(&glslang.input);
        match glslang.run()? {
            None => return glslang.module(),
            Some(failure) if target == TARGET && failure.log.contains("targeted SPIR-V version") => {
                target = NEWER_TARGET
            }
            Some(failure) => return Err(explain(&failure, &glslang, &sources.original)),
        }
    }
}

/// Turns glslang's log into an error. Its messages have no codes, so those that we reword are known by their text.
fn explain(failure: &Failure, glslang: &Invocation, source: &SourceFile) -> Error {
    match failure.log.lines().find_map(parse_error_line) {
        Some(logged) if logged.message.contains("qualifier cannot be used in a compute shader") => {
            not_compute().at(source, logged.line, None)
        }
        Some(logged) => glslang.placed_error(logged),
        None if failure.log.contains("Missing entry point") => {
            Error::new(format!("{} has no entry point", source.name)).help("add `void main() { … }`")
        }
        None => glslang.unplaced_error(failure),
    }
}

/// Reads a line of the form `ERROR: FILE:LINE: MESSAGE`.
fn parse_error_line(text: &str) -> Option<LoggedError<'_>> {
    let (place, message) = text.strip_prefix("ERROR: ")?.split_once(": ")?;
    let (file, line) = place.rsplit_once(':')?;
    // A message starts with the token that it is about, which may be empty.
    let message = message.trim().trim_start_matches("'' : ").trim();
    Some(LoggedError { message: message.into(), file, line: line.parse().ok()?, column: None })
}
