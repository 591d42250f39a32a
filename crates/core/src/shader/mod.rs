//! What a scenario asks of a compiler. The compilers themselves are in the `lanescope-compile` crate.

mod define;
mod hlsl;
mod language;

use std::path::PathBuf;
use std::sync::Arc;

pub use self::define::{Define, is_identifier};
pub use self::hlsl::{BufferLayout, HlslCompiler, HlslOption};
pub use self::language::Language;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::Limits;
use crate::base::progress::Progress;
use crate::files::{FilePath, Files};
use crate::kernel::{ConstantValue, Kernel, ResourceTypes};

/// Turns a shader into a kernel.
pub trait Compile {
    fn kernel(&mut self, request: &Request, context: &Context) -> Result<Arc<Kernel>>;
}

/// A shader, with everything else that decides which kernel is compiled from it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    pub shader: FilePath,
    /// The language, if the shader's extension is not to decide it.
    pub language: Option<Language>,
    /// The entry point. It may be left out if the shader has only one.
    pub entry: Option<String>,
    pub defines: Vec<Define>,
    /// The folders in which included files are looked for, after the shader's own.
    pub includes: Vec<PathBuf>,
    /// The files that are read before the shader, as if it started by including each.
    pub forced_includes: Vec<FilePath>,
    /// The values of specialization constants or overrides.
    pub constants: Vec<ConstantValue>,
    /// Whether WGSL's overrides that have no value get a likely one, where there is such a thing.
    pub guesses_overrides: bool,
    /// The compiler for HLSL. Without one, it is DXC if that is installed and takes the shader, and else `slangc`.
    pub compiler: Option<HlslCompiler>,
    pub layout: BufferLayout,
    pub hlsl_options: Vec<HlslOption>,
    /// Whether `slangc` is given `-allow-glsl`, as some of Slang's own tests ask.
    pub allow_glsl: bool,
    /// What the pass binds, where the code depends on that.
    pub resources: ResourceTypes,
}

impl Request {
    pub fn new(shader: FilePath) -> Self {
        Self {
            shader,
            language: None,
            entry: None,
            defines: Vec::new(),
            includes: Vec::new(),
            forced_includes: Vec::new(),
            constants: Vec::new(),
            guesses_overrides: false,
            compiler: None,
            layout: BufferLayout::default(),
            hlsl_options: Vec::new(),
            allow_glsl: false,
            resources: ResourceTypes::default(),
        }
    }

    /// The language that was asked for, or else that of the shader's extension.
    pub fn language(&self) -> Result<Language> {
        match self.language {
            Some(language) => Ok(language),
            None => Language::of(&self.shader),
        }
    }
}

/// What a compilation needs from the job that it is a part of.
pub struct Context<'a> {
    pub files: &'a Files,
    pub limits: &'a Limits,
    pub progress: &'a Progress,
}

/// The error for a shader of another stage.
pub fn not_compute() -> Error {
    Error::of_kind(
        ErrorKind::Unsupported,
        "this is a fragment or vertex shader, and only compute shaders are supported",
    )
    .help("move the code into a compute shader that reads and writes buffers")
}
