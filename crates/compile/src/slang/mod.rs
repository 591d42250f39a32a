//! The front end for Slang, which runs `slangc`. The front end for HLSL can use it too.

mod cache;
pub mod entry_points;
mod slangc;
pub mod wave_size;

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::files::Files;
use lanescope_core::kernel::WaveSizes;
use lanescope_core::shader::{BufferLayout, Request};

use self::cache::CacheEntry;
pub use self::slangc::Input;
use crate::external::{Sources, Tool};
use crate::front_end::{Compiled, FrontEnd, Job, Module, Semantics};

pub struct Slang;

impl FrontEnd for Slang {
    fn entry_points(&self, request: &Request, files: &Files) -> Result<Vec<String>> {
        entry_points::of_request(request, files)
    }

    /// The search expands only the simplest macros.
    fn may_miss_entry_points(&self) -> bool {
        true
    }

    fn compile(&self, job: &Job) -> Result<Compiled> {
        let source = job.source()?;
        let sources = Sources::gather(job.request, job.context.files, source.clone(), &source.text)?;
        let input = Input { sources, extension: "slang", is_row_major: false };
        read(job, &input, compile_or_reuse(job, &input)?, Semantics::default())
    }
}

pub fn compile_or_reuse(job: &Job, input: &Input) -> Result<Module> {
    if job.request.layout == BufferLayout::Relaxed {
        let message = format!("slangc cannot give {} the layout `relaxed`", input.sources.original.name);
        return Err(Error::of_kind(ErrorKind::Unsupported, message).help("only DXC has it, and only for HLSL"));
    }
    let entry = job.entry.unwrap_or("main");
    let Some(cache_entry) = CacheEntry::of(&Tool::Slangc.find()?, input, job.request, entry) else {
        return slangc::compile(job, input, entry);
    };
    if let Some(module) = cache_entry.read() {
        log::debug!("reusing the SPIR-V that slangc made of {} earlier", input.sources.original.name);
        return Ok(module);
    }
    let module = slangc::compile(job, input, entry)?;
    cache_entry.write(&module);
    Ok(module)
}

/// Reads the module that `slangc` made of `input`.
pub fn read(job: &Job, input: &Input, module: Module, semantics: Semantics) -> Result<Compiled> {
    let mut kernel = job.read_kernel(&module, &input.sources.original, semantics)?;
    let declared = wave_size::read(job, input, &module.included, &kernel)?;
    kernel.requirements.wave_sizes = WaveSizes::common(kernel.requirements.wave_sizes, declared);
    Ok(Compiled { kernel, included: module.included })
}

/// What `slangc` prints about a shader, whether or not it takes it.
pub fn log_of(job: &Job, input: &Input) -> Result<String> {
    let mut slangc = slangc::invocation(job, input, job.entry.unwrap_or("main"))?;
    slangc.run()?;
    slangc.log()
}
