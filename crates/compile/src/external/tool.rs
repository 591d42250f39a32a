//! Where the external compilers are found, and how a user gets one that is missing.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use lanescope_core::base::error::{Error, ErrorKind, Result};

/// The Slang team's own Python wheel holds `slangc`. Unlike `scripts/setup`, this needs none of Lanescope's source.
const INSTALL_SLANGC: &str = "run `python3 -m pip install --no-deps --target ~/.local/share/lanescope slangtorch==1.3.22 \
    && chmod +x ~/.local/share/lanescope/slangtorch/bin/slangc`, or install the Vulkan SDK";

/// Neither Debian nor conda-forge has DXC. Its release for Linux holds the folders `bin` and `lib`.
const INSTALL_DXC: &str = "install the Vulkan SDK, or unpack a release of Microsoft's DirectXShaderCompiler in \
    ~/.local/share/lanescope";

/// A compiler that Lanescope starts as a child process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Dxc,
    Slangc,
    Glslang,
    SpirvAs,
}

impl Tool {
    pub fn name(self) -> &'static str {
        self.program_names()[0]
    }

    /// The languages that it compiles, for messages.
    pub fn languages(self) -> &'static str {
        match self {
            Self::Dxc => "HLSL",
            Self::Slangc => "Slang and HLSL",
            Self::Glslang => "GLSL",
            Self::SpirvAs => "SPIR-V assembly",
        }
    }

    /// Advice that suits this operating system.
    pub fn how_to_install(self) -> String {
        let command = match self {
            _ if cfg!(windows) => "run `winget install KhronosGroup.VulkanSDK`",
            Self::Dxc | Self::Slangc if cfg!(target_os = "macos") => "install the Vulkan SDK",
            Self::Glslang if cfg!(target_os = "macos") => "run `brew install glslang`",
            Self::SpirvAs if cfg!(target_os = "macos") => "run `brew install spirv-tools`",
            Self::Dxc => INSTALL_DXC,
            Self::Slangc => INSTALL_SLANGC,
            Self::SpirvAs => "run `sudo apt-get install spirv-tools`, or install the Vulkan SDK",
            Self::Glslang => "run `sudo apt-get install glslang-tools`, or install the Vulkan SDK",
        };
        format!("{command}, or set {} to its path", self.variable())
    }

    /// The program that the tool's environment variable names, or else the first one in the usual folders.
    pub fn find(self) -> Result<PathBuf> {
        let missing = |message: String| Error::of_kind(ErrorKind::Tool, message).help(self.how_to_install());
        let variable = self.variable();
        if let Some(named) = self.named_by_user() {
            return which::which(&named)
                .map_err(|_| missing(format!("{variable} is set to {}, which is not a program", named.display())));
        }

        let search_path = env::join_paths(self.usual_folders()).ok();
        for name in self.program_names() {
            if let Ok(program) = which::which_in(name, search_path.as_ref(), ".") {
                return Ok(program);
            }
        }
        Err(missing(format!("compiling {} needs {}, which was not found", self.languages(), self.name())))
    }

    /// What the tool's environment variable holds.
    pub(crate) fn named_by_user(self) -> Option<OsString> {
        env::var_os(self.variable()).filter(|named| !named.is_empty())
    }

    /// The names under which it is installed, the newest first.
    fn program_names(self) -> &'static [&'static str] {
        match self {
            Self::Dxc => &["dxc"],
            Self::Slangc => &["slangc"],
            Self::SpirvAs => &["spirv-as"],
            Self::Glslang => &["glslang", "glslangValidator"],
        }
    }

    /// The environment variable with which a user chooses the program.
    fn variable(self) -> String {
        format!("LANESCOPE_{}", self.name().to_uppercase().replace('-', "_"))
    }

    /// `PATH`, then the Vulkan SDK, then the folders into which `scripts/setup` and [`INSTALL_SLANGC`] install.
    ///
    /// The glslang of `scripts/setup` comes first of all, since a distribution's own can be years older.
    fn usual_folders(self) -> Vec<PathBuf> {
        let mut folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        if let Some(sdk) = env::var_os("VULKAN_SDK") {
            folders.push(Path::new(&sdk).join("bin"));
        }
        if let Some(home) = env::home_dir() {
            let installed = home.join(".local/share/lanescope");
            folders.push(installed.join("bin"));
            folders.push(installed.join("slangtorch/bin"));
            if matches!(self, Self::Glslang | Self::SpirvAs) {
                folders.insert(0, installed.join("glslang/bin"));
            }
        }
        folders
    }
}
