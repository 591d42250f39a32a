//! What a scenario asks of a compiler. The compilers themselves are in the `lanescope-compile` crate.

use std::path::PathBuf;
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::progress::Progress;
use crate::files::{FilePath, Files};
use crate::kernel::Kernel;

/// Turns a shader into a kernel.
pub trait Compile {
    fn kernel(&mut self, request: &Request, context: &Context) -> Result<Arc<Kernel>>;
}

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

    pub fn of(origin: &FilePath) -> Result<Self> {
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
    pub shader: FilePath,
    pub entry: Option<String>,
    pub defines: Vec<Define>,
    pub includes: Vec<PathBuf>,
    /// By name or number, with their values as text.
    pub constants: Vec<(String, String)>,
    /// Slang's `-allow-glsl`.
    pub allow_glsl: bool,
}

impl Request {
    pub fn new(shader: FilePath) -> Self {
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

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_') && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// What a compilation may use.
pub struct Context<'a> {
    pub files: &'a Files,
    pub limits: &'a Limits,
    pub progress: &'a Progress,
}

pub fn not_compute() -> Error {
    Error::new("this is a fragment or vertex shader, and only compute shaders are supported")
        .help("move the code into a compute shader that reads and writes buffers")
}
