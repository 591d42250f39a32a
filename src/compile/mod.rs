//! Source becomes SPIR-V with debug information, and that a [`Kernel`]. This module knows nothing of engines.

mod cache;
mod external;
mod glsl;
mod hlsl;
pub mod keeper;
mod slang;
mod strings;
mod wave_size;
mod wgsl;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::external::Tool;
use crate::error::{Error, Result, bail};
use crate::kernel::{self, Kernel, Rules};
use crate::limits::Limits;
use crate::progress::Progress;
use crate::source::{Files, Origin, SourceFile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Wgsl,
    Slang,
    Hlsl,
    Glsl,
    SpirV,
}

impl Language {
    pub const EXTENSIONS: [(&str, Self); 6] = [
        ("wgsl", Self::Wgsl),
        ("slang", Self::Slang),
        ("hlsl", Self::Hlsl),
        ("comp", Self::Glsl),
        ("glsl", Self::Glsl),
        ("spv", Self::SpirV),
    ];

    pub fn of(origin: &Origin) -> Result<Self> {
        let extension = origin.extension();
        if ["frag", "vert"].contains(&extension.as_str()) {
            return Err(not_compute().about(&origin.name()));
        }
        let known = Self::EXTENSIONS.iter().find(|(known, _)| *known == extension);
        known.map(|(_, language)| *language).ok_or_else(|| {
            Error::new(format!("cannot tell the language of {} from its extension", origin.name()))
                .help("shaders end in .wgsl, .slang, .hlsl, .comp, .glsl or .spv; scenarios in .json; traces in .lanes")
        })
    }
}

/// Everything that decides what kernel comes out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    pub shader: Origin,
    pub entry: Option<String>,
    pub defines: Vec<Define>,
    pub includes: Vec<PathBuf>,
    /// By name or number, with their values as text.
    pub constants: Vec<(String, String)>,
    /// Slang's `-allow-glsl`.
    pub allow_glsl: bool,
}

impl Request {
    pub fn new(shader: Origin) -> Self {
        Self {
            shader,
            entry: None,
            defines: Vec::new(),
            includes: Vec::new(),
            constants: Vec::new(),
            allow_glsl: false,
        }
    }
}

/// A macro. Its name is an identifier, so it cannot pass for a compiler's option.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Define {
    name: String,
    value: Option<String>,
}

impl Define {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Without one, a macro stands for 1.
    pub fn value(&self) -> &str {
        self.value.as_deref().unwrap_or("1")
    }
}

impl std::str::FromStr for Define {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').map_or((text, None), |(name, value)| (name.trim(), Some(value)));
        if !is_identifier(name) {
            return Err(format!("`{name}` cannot be the name of a define"));
        }
        if value.is_some_and(|value| value.contains(['\n', '\r', '\0'])) {
            return Err(format!("the value of the define `{name}` must stay on one line"));
        }
        Ok(Self { name: name.into(), value: value.map(Into::into) })
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_') && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// What a compiler made of a file.
#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Compiled {
    words: Vec<u32>,
    /// The name under which the module knows the shader.
    main_name: String,
    /// The files that it included.
    included: Vec<Origin>,
    /// The constants that it gave their values.
    specialized: Vec<String>,
    /// The components of each typed buffer, by its name.
    texel_widths: Vec<(String, u32)>,
}

/// What a compilation may use.
pub struct Context<'a> {
    pub files: &'a Files,
    pub limits: &'a Limits,
    pub progress: &'a Progress,
}

/// Compiles, and remembers the results for as long as their files stay the same.
pub struct Compiler {
    /// A binary that takes [`keeper::COMMAND`].
    keeper: Option<PathBuf>,
    cache: HashMap<Request, Cached>,
}

struct Cached {
    inputs: Vec<(Origin, Option<Vec<u8>>)>,
    kernel: Arc<Kernel>,
}

impl Compiler {
    pub fn new(keeper: Option<PathBuf>) -> Self {
        Self { keeper, cache: HashMap::new() }
    }

    pub fn kernel(&mut self, request: &Request, context: &Context) -> Result<Arc<Kernel>> {
        let contents = |origin: &Origin| context.files.bytes(origin).ok();
        if let Some(cached) = self.cache.get(request)
            && cached.inputs.iter().all(|(origin, before)| contents(origin) == *before)
        {
            return Ok(cached.kernel.clone());
        }
        context.progress.report(format!("Compiling {}", request.shader.short_name()));
        let mut inputs = vec![(request.shader.clone(), contents(&request.shader))];
        let (kernel, included) = compile(request, context, self.keeper.as_deref())?;
        inputs.extend(included.into_iter().map(|origin| (origin.clone(), contents(&origin))));
        let kernel = Arc::new(kernel);
        self.cache.insert(request.clone(), Cached { inputs, kernel: kernel.clone() });
        Ok(kernel)
    }
}

/// The names of a shader's compute entry points.
pub fn entry_points(shader: &Origin, files: &Files) -> Result<Vec<String>> {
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

fn not_compute() -> Error {
    Error::new("this is a fragment or vertex shader, and only compute shaders are supported")
        .help("move the code into a compute shader that reads and writes buffers")
}

fn no_entry(request: &Request, name: &str, found: Vec<String>) -> Error {
    Error::new(format!("{} has no compute entry point `{name}`", request.shader.name())).suggest(name, found)
}

fn compile(request: &Request, context: &Context, keeper: Option<&Path>) -> Result<(Kernel, Vec<Origin>)> {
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
        Language::Slang | Language::Hlsl => slang::compile(&source, request, entry.as_deref(), context, keeper)?,
        Language::Glsl => glsl::compile(&source, request, context, keeper)?,
        Language::SpirV => Compiled { words: spirv_words(&files.bytes(&request.shader)?)?, ..Compiled::default() },
    };
    let find_source = |name: &str, embedded: Option<String>| match (language, embedded) {
        (Language::SpirV, Some(text)) => Some(SourceFile { name: name.into(), text }),
        (Language::SpirV, None) => files.text(&request.shader.sibling(name.rsplit(['/', '\\']).next()?)).ok(),
        _ if name == compiled.main_name => Some(source.clone()),
        _ => files.text(&Origin::Disk(name.into())).ok(),
    };
    let wgsl = language == Language::Wgsl;
    let names: Vec<String> = compiled.included.iter().map(Origin::name).chain([compiled.main_name.clone()]).collect();
    let mut kernel = kernel::read(&kernel::Input {
        words: &strings::mend(&compiled.words, &names),
        original_words: &compiled.words,
        name: &request.shader.name(),
        entry: entry.as_deref().filter(|_| language == Language::SpirV),
        rules: Rules { zeroed_memory: wgsl, shifts_wrap: wgsl, whole_vector_writes: wgsl, packs_round_up: wgsl },
        repeats_initializers: wgsl,
        constants: &request.constants,
        texel_widths: &compiled.texel_widths,
        most_instructions: context.limits.instructions,
        source: &find_source,
    })?;
    kernel.specialized.extend(compiled.specialized);
    kernel.remarks.extend(remarks);
    kernel.demands.portable = wgsl;
    if let Some(original) = original_wgsl {
        kernel.original = original;
    }
    if language == Language::Hlsl {
        hlsl::arrange_quads(&mut kernel);
    }
    if matches!(language, Language::Hlsl | Language::Slang) {
        kernel.demands.wave_sizes = wave_size::read(&kernel, &source, &compiled.included, request, context, keeper)?;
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
