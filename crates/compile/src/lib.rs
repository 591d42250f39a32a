//! Source becomes SPIR-V with debug information, and that a [`Kernel`]. This module knows nothing of engines.

mod cache;
mod external;
mod glsl;
mod hlsl;
mod slang;
mod strings;
pub mod supervisor;
mod wave_size;
mod wgsl;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::external::Tool;
use lanescope_core::base::error::{Error, ErrorKind, Result, bail};
use lanescope_core::files::{FilePath, Files, SourceFile};
use lanescope_core::kernel::{self, Kernel, Rules};
use lanescope_core::shader::{Compile, Context, Language, Request, is_identifier, not_compute};

/// What a compiler made of a file.
#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Compiled {
    words: Vec<u32>,
    /// The name under which the module knows the shader.
    main_name: String,
    /// The files that it included.
    included: Vec<FilePath>,
    /// The constants that it gave their values.
    specialized: Vec<String>,
    /// The components of each typed buffer, by its name.
    texel_widths: Vec<(String, u32)>,
}

/// Compiles, and remembers the results for as long as their files stay the same.
pub struct Compiler {
    /// A binary that takes [`supervisor::COMMAND`].
    supervisor: Option<PathBuf>,
    cache: HashMap<Request, Cached>,
}

struct Cached {
    inputs: Vec<(FilePath, Option<Vec<u8>>)>,
    kernel: Arc<Kernel>,
}

impl Compiler {
    pub fn new(supervisor: Option<PathBuf>) -> Self {
        Self { supervisor, cache: HashMap::new() }
    }
}

impl Compile for Compiler {
    fn kernel(&mut self, request: &Request, context: &Context) -> Result<Arc<Kernel>> {
        let contents = |origin: &FilePath| context.files.bytes(origin).ok();
        if let Some(cached) = self.cache.get(request)
            && cached.inputs.iter().all(|(origin, before)| contents(origin) == *before)
        {
            return Ok(cached.kernel.clone());
        }
        context.progress.report(format!("Compiling {}", request.shader.short_name()));
        let mut inputs = vec![(request.shader.clone(), contents(&request.shader))];
        let (kernel, included) = compile(request, context, self.supervisor.as_deref())?;
        inputs.extend(included.into_iter().map(|origin| (origin.clone(), contents(&origin))));
        let kernel = Arc::new(kernel);
        self.cache.insert(request.clone(), Cached { inputs, kernel: kernel.clone() });
        Ok(kernel)
    }
}

/// The names of a shader's compute entry points.
pub fn entry_points(shader: &FilePath, files: &Files) -> Result<Vec<String>> {
    match Language::of(shader)? {
        Language::Wgsl => wgsl::entry_points(&files.text(shader)?),
        Language::Slang | Language::Hlsl => slang::entry_points(&files.text(shader)?),
        Language::Glsl => Ok(vec!["main".into()]),
        Language::SpirV => spirv_words(&files.bytes(shader)?)
            .and_then(|words| kernel::entry_points(&strings::mend(&words, &[])))
            .map_err(|error| error.about(&shader.name())),
    }
}

fn choose_entry(request: &Request, language: Language, found: Vec<String>) -> Result<Option<String>> {
    let shader = request.shader.name();
    match (&request.entry, found.as_slice()) {
        // Slang's entry points are found by a glance at the text, which misses those that macros make.
        (Some(name), _)
            if found.contains(name) || matches!(language, Language::Slang | Language::Hlsl) && is_identifier(name) =>
        {
            Ok(Some(name.clone()))
        }
        (Some(name), _) => Err(no_entry(request, name, found)),
        (None, [] | [_]) => Ok(found.into_iter().next()),
        (None, _) => Err(Error::new(format!("{shader} has {} entry points: `{}`", found.len(), found.join("`, `")))
            .help("name one with --entry, or with \"entry\" in a scenario's pass")),
    }
}

fn no_entry(request: &Request, name: &str, found: Vec<String>) -> Error {
    let message = format!("{} has no compute entry point `{name}`", request.shader.name());
    Error::of_kind(ErrorKind::NoEntryPoint, message).suggest(name, found)
}

fn compile(request: &Request, context: &Context, supervisor: Option<&Path>) -> Result<(Kernel, Vec<FilePath>)> {
    let (language, files) = (Language::of(&request.shader)?, context.files);
    let entry = choose_entry(request, language, entry_points(&request.shader, files)?)?;
    let source = if language == Language::SpirV { SourceFile::default() } else { files.text(&request.shader)? };
    let mut original_wgsl = None;
    let mut remarks = Vec::new();
    let compiled = match language {
        Language::Wgsl => {
            let translated = wgsl::compile(&source, request, entry.as_deref())?;
            original_wgsl = Some(translated.original);
            remarks = translated.remarks;
            translated.compiled
        }
        Language::Slang | Language::Hlsl => slang::compile(&source, request, entry.as_deref(), context, supervisor)?,
        Language::Glsl => glsl::compile(&source, request, context, supervisor)?,
        Language::SpirV => Compiled { words: spirv_words(&files.bytes(&request.shader)?)?, ..Compiled::default() },
    };
    let find_source = |name: &str, embedded: Option<String>| match (language, embedded) {
        (Language::SpirV, Some(text)) => Some(SourceFile { name: name.into(), text }),
        (Language::SpirV, None) => files.text(&request.shader.sibling(name.rsplit(['/', '\\']).next()?)).ok(),
        _ if name == compiled.main_name => Some(source.clone()),
        _ => files.text(&FilePath::Disk(name.into())).ok(),
    };
    let wgsl = language == Language::Wgsl;
    let names: Vec<String> = compiled.included.iter().map(FilePath::name).chain([compiled.main_name.clone()]).collect();
    let mut kernel = kernel::read(&kernel::Input {
        words: &strings::mend(&compiled.words, &names),
        original_words: &compiled.words,
        name: &request.shader.name(),
        entry: entry.as_deref().filter(|_| language == Language::SpirV),
        rules: Rules { zeroed_memory: wgsl, shifts_wrap: wgsl, whole_vector_writes: wgsl, packs_round_up: wgsl },
        repeats_initializers: wgsl,
        constants: &request.constants,
        texel_widths: &compiled.texel_widths,
        max_instructions: context.limits.instructions,
        source: &find_source,
    })?;
    kernel.specialized.extend(compiled.specialized);
    kernel.remarks.extend(remarks);
    kernel.requirements.portable = wgsl;
    if let Some(original) = original_wgsl {
        kernel.original = original;
    }
    if language == Language::Hlsl {
        hlsl::arrange_quads(&mut kernel);
    }
    if matches!(language, Language::Hlsl | Language::Slang) {
        kernel.requirements.wave_sizes =
            wave_size::read(&kernel, &source, &compiled.included, request, context, supervisor)?;
    }
    Ok((kernel, compiled.included))
}

fn spirv_words(bytes: &[u8]) -> Result<Vec<u32>> {
    let (words, []) = bytes.as_chunks::<4>() else {
        bail!("the SPIR-V is cut short or corrupt: it does not end on a whole word")
    };
    let swapped = words.first().is_some_and(|magic| u32::from_be_bytes(*magic) == rspirv::spirv::MAGIC_NUMBER);
    Ok(words.iter().copied().map(if swapped { u32::from_be_bytes } else { u32::from_le_bytes }).collect())
}
