//! The front end for HLSL. It runs DXC, as the authors of HLSL do, or else `slangc`.

mod dxc;
mod quads;
mod unity;
mod with_slangc;

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::base::named::Named;
use lanescope_core::files::Files;
use lanescope_core::shader::{HlslCompiler, Request};

use crate::external::{Sources, Tool};
use crate::front_end::{Compiled, FrontEnd, Job};
use crate::slang::entry_points;

pub struct Hlsl;

impl FrontEnd for Hlsl {
    fn entry_points(&self, request: &Request, files: &Files) -> Result<Vec<String>> {
        let kernels = unity::kernels(&files.text(&request.shader)?.text);
        if kernels.is_empty() { entry_points::of_request(request, files) } else { Ok(kernels) }
    }

    /// The search expands only the simplest macros.
    fn may_miss_entry_points(&self) -> bool {
        true
    }

    fn compile(&self, job: &Job) -> Result<Compiled> {
        let source = job.source()?;
        let mut request = job.request.clone();
        let remarks = unity::apply_pragmas(&source, job.entry, &mut request)?;
        let sources = Sources::gather(&request, job.context.files, source.clone(), &source.text)?;

        let mut compiled = choose_and_compile(&Job { request: &request, ..*job }, &sources)?;
        compiled.kernel.remarks.extend(remarks);
        Ok(compiled)
    }
}

fn choose_and_compile(job: &Job, sources: &Sources) -> Result<Compiled> {
    if let Some(compiler) = job.request.compiler {
        return compile_with(compiler, job, sources);
    }
    if Tool::Dxc.named_by_user().is_none()
        && let Err(no_dxc) = Tool::Dxc.find()
    {
        if Tool::Slangc.find().is_err() && Tool::Slangc.named_by_user().is_none() {
            let help =
                format!("for slangc, {}; for DXC, {}", Tool::Slangc.how_to_install(), Tool::Dxc.how_to_install());
            return Err(Error::of_kind(no_dxc.kind(), "HLSL needs dxc or slangc, and neither was found").help(help));
        }
        return compile_with(HlslCompiler::Slangc, job, sources);
    }
    // A user who names a DXC that is not there is told so, and does not get another compiler.
    Tool::Dxc.find()?;

    let refusal = match compile_with(HlslCompiler::Dxc, job, sources) {
        Err(error) if !ends_the_job(&error) => error,
        result => return result,
    };
    match compile_with(HlslCompiler::Slangc, job, sources) {
        Ok(mut compiled) => {
            let remark = format!(
                "slangc compiled {}, since DXC could not: {}",
                sources.original.short_name(),
                summary(&refusal)
            );
            compiled.kernel.remarks.insert(0, remark);
            Ok(compiled)
        }
        Err(error) if ends_the_job(&error) => Err(error),
        // The shader is written for slangc, and the fault lies elsewhere.
        Err(error) if error.kind() == ErrorKind::Unsupported && is_from_reader(&error, &refusal) => Err(error),
        Err(error) => {
            log::debug!("slangc does not take {} either: {}", sources.original.name, error.message());
            Err(refusal)
        }
    }
}

/// Whether slangc got as far as a line that Lanescope does not support, where DXC found the shader itself wrong.
fn is_from_reader(slangc_error: &Error, dxc_error: &Error) -> bool {
    slangc_error.place().is_some() && dxc_error.kind() != ErrorKind::Unsupported
}

fn compile_with(compiler: HlslCompiler, job: &Job, sources: &Sources) -> Result<Compiled> {
    let mut compiled = match compiler {
        HlslCompiler::Dxc => dxc::compile(job, sources)?,
        HlslCompiler::Slangc => with_slangc::compile(job, sources)?,
    };
    compiled.kernel.compiler = Some(compiler.name());
    quads::arrange(&mut compiled.kernel, compiler.name());
    Ok(compiled)
}

/// Whether another attempt would be of no use after this error.
fn ends_the_job(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::Limit | ErrorKind::Io)
}

/// Whether a word is `half`, or a vector or a matrix of it.
fn is_half(word: &str) -> bool {
    word.strip_prefix("half").is_some_and(|rest| rest.chars().all(|letter| letter.is_ascii_digit() || letter == 'x'))
}

/// An error on one line, for a remark.
fn summary(error: &Error) -> String {
    let message = error.message().lines().next().unwrap_or_default();
    match error.place() {
        Some((file, line)) => format!("{message} ({}:{line})", file.rsplit(['/', '\\']).next().unwrap_or(file)),
        None => message.into(),
    }
}
