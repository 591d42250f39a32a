//! The front ends for SPIR-V, which is compiled already: as a binary module, or as assembly text.

mod assembly;
mod wgpu;

use lanescope_core::base::error::{Result, bail};
use lanescope_core::files::{Files, SourceFile, decode};
use lanescope_core::kernel;
use lanescope_core::shader::Request;
use rspirv::spirv::MAGIC_NUMBER;

pub use self::assembly::{Assembly, is_assembly};
use crate::debug_strings;
use crate::front_end::{Compiled, FrontEnd, Job, Semantics};

/// The module was compiled elsewhere, so there are no names from which to restore a damaged file name.
const KNOWN_FILE_NAMES: &[String] = &[];

pub struct SpirV;

impl FrontEnd for SpirV {
    fn entry_points(&self, request: &Request, files: &Files) -> Result<Vec<String>> {
        let shader = &request.shader;
        let words = words_of(&files.bytes(shader)?).map_err(|error| error.about(&shader.name()))?;
        kernel::entry_points(&debug_strings::repair(&words, KNOWN_FILE_NAMES))
            .map_err(|error| error.about(&shader.name()))
    }

    fn compile(&self, job: &Job) -> Result<Compiled> {
        read(job, &words_of(&job.context.files.bytes(&job.request.shader)?)?)
    }
}

fn read(job: &Job, words: &[u32]) -> Result<Compiled> {
    let shader = &job.request.shader;
    let repaired = debug_strings::repair(words, KNOWN_FILE_NAMES);
    let completed = wgpu::complete(&repaired);
    let semantics = if completed.is_some() { wgpu::SEMANTICS } else { Semantics::default() };
    // The paths in a module are those of the machine that compiled it, so its sources are looked for beside it.
    let find_source = |name: &str, embedded_text: Option<String>| {
        if let Some(text) = embedded_text {
            let name = if completed.is_some() { wgpu::file_name(name, &shader.name()) } else { name.into() };
            return Some(SourceFile { name, text: decode(without_preamble(&text).as_bytes()) });
        }
        let file_name = name.rsplit(['/', '\\']).next()?;
        job.context.files.text(&shader.sibling(file_name)).ok()
    };
    let mut kernel = kernel::read(&kernel::ReadRequest {
        words: completed.as_ref().unwrap_or(&repaired),
        original_words: words,
        name: &shader.name(),
        entry: job.entry,
        rules: semantics.rules,
        repeats_initializers: semantics.repeats_initializers,
        constants: &job.request.constants,
        texel_widths: &[],
        headers: &[],
        resources: &job.request.resources,
        max_instructions: job.context.limits.instructions,
        max_value_steps: job.context.limits.value_steps,
        find_source: &find_source,
    })?;
    if completed.is_some() {
        kernel.requirements.wgsl_shared_sizes = wgpu::shared_sizes(&kernel);
    }
    Ok(Compiled { kernel, included: Vec::new() })
}

/// For SPIR-V 1.0, glslang puts its options and a `#line 1` before the source that it embeds. Lines count from there.
fn without_preamble(text: &str) -> &str {
    match text.split_once("\n#line 1\n") {
        Some((preamble, source)) if preamble.lines().all(|line| line.starts_with("// OpModuleProcessed")) => source,
        _ => text,
    }
}

/// The words of a module, which may be stored in either byte order. Its magic number says which.
pub fn words_of(bytes: &[u8]) -> Result<Vec<u32>> {
    let (words, remainder) = bytes.as_chunks::<4>();
    if !remainder.is_empty() {
        bail!("the SPIR-V is cut short or corrupt: it does not end on a whole word");
    }
    let is_big_endian = words.first() == Some(&MAGIC_NUMBER.to_be_bytes());
    let decode = if is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
    Ok(words.iter().copied().map(decode).collect())
}
