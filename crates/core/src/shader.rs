//! What a scenario asks of a compiler. The compilers themselves are in the `lanescope-compile` crate.

use std::path::PathBuf;
use std::sync::Arc;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::Limits;
use crate::base::named::Named;
use crate::base::progress::Progress;
use crate::files::{FilePath, Files};
use crate::kernel::{ConstantValue, Kernel};

/// Turns a shader into a kernel.
pub trait Compile {
    fn kernel(&mut self, request: &Request, context: &Context) -> Result<Arc<Kernel>>;
}

/// The language of a shader file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Wgsl,
    Slang,
    Hlsl,
    Glsl,
    SpirV,
}

impl Named for Language {
    const NAMES: &[(Self, &str)] = &[
        (Self::Wgsl, "wgsl"),
        (Self::Slang, "slang"),
        (Self::Hlsl, "hlsl"),
        (Self::Glsl, "glsl"),
        (Self::SpirV, "spirv"),
    ];
}

/// The extensions of kernels that cannot be compiled to SPIR-V for Vulkan, with the names of their languages.
const FOREIGN_EXTENSIONS: [(&str, &str); 6] =
    [("cu", "CUDA"), ("cuh", "CUDA"), ("hip", "HIP"), ("metal", "Metal"), ("msl", "Metal"), ("cl", "OpenCL")];

impl Language {
    pub const EXTENSIONS: &[(&str, Self)] = &[
        ("wgsl", Self::Wgsl),
        ("wesl", Self::Wgsl),
        ("slang", Self::Slang),
        ("hlsl", Self::Hlsl),
        ("hlsli", Self::Hlsl),
        ("compute", Self::Hlsl),
        ("fx", Self::Hlsl),
        ("usf", Self::Hlsl),
        ("csh", Self::Hlsl),
        ("comp", Self::Glsl),
        ("glsl", Self::Glsl),
        ("spv", Self::SpirV),
        ("spvasm", Self::SpirV),
    ];

    /// Tells the language from the file's extension.
    pub fn of(shader: &FilePath) -> Result<Self> {
        let extension = shader.extension();
        if ["frag", "vert"].contains(&extension.as_str()) {
            return Err(not_compute().about(&shader.name()));
        }
        for &(known, language) in Self::EXTENSIONS {
            if known == extension {
                return Ok(language);
            }
        }
        if let Some((_, language)) = FOREIGN_EXTENSIONS.iter().find(|(known, _)| *known == extension) {
            let message = format!("{} is {language}, which is not supported", shader.name());
            let help = "port the kernel to WGSL, Slang, HLSL or GLSL, which have the same wave operations";
            return Err(Error::of_kind(ErrorKind::Unsupported, message).help(help));
        }
        Err(Error::new(format!("cannot tell the language of {} from its extension", shader.name())).help(
            "name it with --language, or with \"language\" in a scenario; scenarios end in .json, and traces in .lanes",
        ))
    }
}

/// The programs that compile HLSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HlslCompiler {
    Dxc,
    Slangc,
}

impl Named for HlslCompiler {
    const NAMES: &[(Self, &str)] = &[(Self::Dxc, "dxc"), (Self::Slangc, "slangc")];
}

/// How the buffers of HLSL and Slang are packed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum BufferLayout {
    /// std140 for constant buffers, and std430 for all others.
    #[default]
    Vulkan,
    Direct3D,
    /// Every value is aligned as its scalars are.
    Scalar,
    /// Like `Vulkan`, but a vector is aligned as its scalars are, unless it would then straddle 16 bytes. DXC packs
    /// like this when it is given no option.
    Relaxed,
}

impl Named for BufferLayout {
    const NAMES: &[(Self, &str)] =
        &[(Self::Vulkan, "vulkan"), (Self::Direct3D, "d3d"), (Self::Scalar, "scalar"), (Self::Relaxed, "relaxed")];
}

/// An option of a build that changes what HLSL means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HlslOption {
    /// DXC's `-enable-16bit-types`, with which `half` has 16 bits.
    SixteenBitTypes,
    /// DXC's `-Zpr`.
    RowMajor,
    /// DXC's `-HV 2018`.
    Version2018,
}

impl Named for HlslOption {
    const NAMES: &[(Self, &str)] =
        &[(Self::SixteenBitTypes, "16bit-types"), (Self::RowMajor, "row-major"), (Self::Version2018, "2018")];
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
    /// The compiler for HLSL. Without one, it is DXC if that is installed and takes the shader, and else `slangc`.
    pub compiler: Option<HlslCompiler>,
    pub layout: BufferLayout,
    pub hlsl_options: Vec<HlslOption>,
    /// Whether `slangc` is given `-allow-glsl`, as some of Slang's own tests ask.
    pub allow_glsl: bool,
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
            compiler: None,
            layout: BufferLayout::default(),
            hlsl_options: Vec::new(),
            allow_glsl: false,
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

/// A preprocessor macro, written `NAME`, `NAME=VALUE` or `NAME(A,B)=VALUE`. Its name is an identifier, so it cannot be
/// taken for one of the compiler's options.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Define {
    name: String,
    parameters: Option<Vec<String>>,
    value: Option<String>,
}

impl Define {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// `None` for a macro that is used without parentheses. The last parameter may be `...`.
    pub fn parameters(&self) -> Option<&[String]> {
        self.parameters.as_deref()
    }

    /// The name with its parameters, as `#define` wants them.
    pub fn signature(&self) -> String {
        match &self.parameters {
            Some(parameters) => format!("{}({})", self.name, parameters.join(",")),
            None => self.name.clone(),
        }
    }

    /// A macro that was given no value stands for 1.
    pub fn value(&self) -> &str {
        self.value.as_deref().unwrap_or("1")
    }
}

impl std::str::FromStr for Define {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (signature, value) = match text.split_once('=') {
            Some((signature, value)) => (signature.trim(), Some(value)),
            None => (text, None),
        };
        let (name, parameters) = match signature.strip_suffix(')').and_then(|open| open.split_once('(')) {
            Some((name, list)) => (name, Some(parse_parameters(name, list)?)),
            None => (signature, None),
        };
        if !is_identifier(name) {
            return Err(format!("`{name}` cannot be the name of a define"));
        }
        if value.is_some_and(|value| value.contains(['\n', '\r', '\0'])) {
            return Err(format!("the value of the define `{name}` must stay on one line"));
        }
        Ok(Self { name: name.into(), parameters, value: value.map(Into::into) })
    }
}

/// Reads what stands between the parentheses of the macro `name`.
fn parse_parameters(name: &str, list: &str) -> Result<Vec<String>, String> {
    if list.trim().is_empty() {
        return Ok(Vec::new());
    }
    let parameters: Vec<String> = list.split(',').map(|parameter| parameter.trim().into()).collect();
    for (index, parameter) in parameters.iter().enumerate() {
        let takes_the_rest = parameter == "..." && index + 1 == parameters.len();
        if !is_identifier(parameter) && !takes_the_rest {
            return Err(format!("`{parameter}` cannot be the name of a parameter of the define `{name}`"));
        }
        if parameters[..index].contains(parameter) {
            return Err(format!("the define `{name}` has two parameters named `{parameter}`"));
        }
    }
    Ok(parameters)
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_') && name.chars().all(|c| c.is_alphanumeric() || c == '_')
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
