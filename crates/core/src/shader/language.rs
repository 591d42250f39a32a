//! The languages of shaders, and the extensions that stand for them.

use super::not_compute;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::named::Named;
use crate::files::FilePath;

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
