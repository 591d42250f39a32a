//! The front end for GLSL, which runs glslang.

mod includes;

use lanescope_core::base::error::{Error, Result};
use lanescope_core::files::syntax::{self, Dialect};
use lanescope_core::files::{Files, SourceFile};
use lanescope_core::shader::{Request, not_compute};

use self::includes::IncludeCopier;
use crate::external::{Failure, Invocation, LoggedError, Tool};
use crate::front_end::{Compiled, FrontEnd, Job, Semantics};

/// glslang is asked for debug information and no optimization, so that every variable and line is still there.
const OPTIONS: [&str; 6] = ["-V", "--target-env", "vulkan1.2", "-g", "-Od", "--auto-map-bindings"];

/// A shader that uses one of these is a fragment or vertex shader.
const GRAPHICS_BUILT_INS: [&str; 3] = ["gl_FragCoord", "gl_FragColor", "gl_Position"];

pub struct Glsl;

impl FrontEnd for Glsl {
    fn entry_points(&self, _request: &Request, _files: &Files) -> Result<Vec<String>> {
        Ok(vec!["main".into()])
    }

    fn compile(&self, job: &Job) -> Result<Compiled> {
        let source = job.source()?;
        let tokens = syntax::code(&source.text, Dialect::C);
        if let Some(token) = tokens.iter().find(|token| GRAPHICS_BUILT_INS.contains(&token.text)) {
            return Err(not_compute().at_offset(&source, token.span.start));
        }

        let mut glslang = Invocation::new(Tool::Glslang, job, &source, "comp")?;
        let mut copier = IncludeCopier::new(&glslang, job);
        let text = includes::enable_includes(&source, &tokens).unwrap_or_else(|| source.text.clone());
        glslang.write(&glslang.input, &copier.redirect_includes(&job.request.shader, &text)?)?;
        let copied_files = copier.into_originals();

        glslang.command.args(OPTIONS);
        glslang.command.arg("-o").arg(&glslang.output).arg("--depfile").arg(&glslang.dependencies).arg(&glslang.input);
        if let Some(failure) = glslang.run()? {
            return Err(explain(&failure, &glslang, &source));
        }
        let mut module = glslang.module()?;
        module.included.extend(copied_files);

        let kernel = job.read_kernel(&module, &source, Semantics::default())?;
        Ok(Compiled { kernel, included: module.included })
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
