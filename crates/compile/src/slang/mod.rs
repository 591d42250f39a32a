//! The front ends for Slang and HLSL, which both run `slangc`.

mod cache;
mod entry_points;
mod quads;
mod slangc;
mod wave_size;

use lanescope_core::base::error::Result;
use lanescope_core::files::{Files, SourceFile};
use lanescope_core::shader::Request;

use self::cache::CacheEntry;
use crate::external::Tool;
use crate::front_end::{Compiled, FrontEnd, Job, Module, Semantics};

pub struct Slang;

impl FrontEnd for Slang {
    fn entry_points(&self, request: &Request, files: &Files) -> Result<Vec<String>> {
        entry_points::find(&files.text(&request.shader)?)
    }

    /// The search does not expand macros or follow includes.
    fn may_miss_entry_points(&self) -> bool {
        true
    }

    fn compile(&self, job: &Job) -> Result<Compiled> {
        let source = job.source()?;
        let module = compile_or_reuse(job, &source)?;
        let mut kernel = job.read_kernel(&module, &source, Semantics::default())?;
        kernel.requirements.wave_sizes = wave_size::read(job, &source, &module.included, &kernel)?;
        Ok(Compiled { kernel, included: module.included })
    }
}

/// HLSL is compiled as Slang is. It also has a rule about quads, which `slangc` leaves out.
pub struct Hlsl;

impl FrontEnd for Hlsl {
    fn entry_points(&self, request: &Request, files: &Files) -> Result<Vec<String>> {
        Slang.entry_points(request, files)
    }

    fn may_miss_entry_points(&self) -> bool {
        Slang.may_miss_entry_points()
    }

    fn compile(&self, job: &Job) -> Result<Compiled> {
        let mut compiled = Slang.compile(job)?;
        quads::arrange(&mut compiled.kernel);
        Ok(compiled)
    }
}

fn compile_or_reuse(job: &Job, source: &SourceFile) -> Result<Module> {
    let entry = job.entry.unwrap_or("main");
    let Some(cache_entry) = CacheEntry::of(&Tool::Slangc.find()?, source, job.request, entry) else {
        return slangc::compile(job, source, entry);
    };
    if let Some(module) = cache_entry.read() {
        log::debug!("reusing the SPIR-V that slangc made of {} earlier", source.name);
        return Ok(module);
    }
    let module = slangc::compile(job, source, entry)?;
    cache_entry.write(&module);
    Ok(module)
}
