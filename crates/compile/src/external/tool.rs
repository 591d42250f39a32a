//! Where the external compilers are found, and how a user gets one that is missing.

use std::env;
use std::path::{Path, PathBuf};

use lanescope_core::base::error::{Error, ErrorKind, Result};

/// The Slang team's own Python wheel holds `slangc`. Unlike `scripts/setup`, this needs none of Lanescope's source.
const INSTALL_SLANGC: &str = "run `python3 -m pip install --no-deps --target ~/.local/share/lanescope slangtorch==1.3.22 \
    && chmod +x ~/.local/share/lanescope/slangtorch/bin/slangc`, or install the Vulkan SDK";

/// A compiler that Lanescope starts as a child process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Slangc,
    Glslang,
}

impl Tool {
    pub fn name(self) -> &'static str {
        self.program_names()[0]
    }

    /// The languages that it compiles, for messages.
    pub fn languages(self) -> &'static str {
        match self {
            Self::Slangc => "Slang and HLSL",
            Self::Glslang => "GLSL",
        }
    }

    /// Advice that suits this operating system.
    pub fn how_to_install(self) -> String {
        let command = match self {
            _ if cfg!(windows) => "run `winget install KhronosGroup.VulkanSDK`",
            Self::Slangc if cfg!(target_os = "macos") => "install the Vulkan SDK",
            Self::Glslang if cfg!(target_os = "macos") => "run `brew install glslang`",
            Self::Slangc => INSTALL_SLANGC,
            Self::Glslang => "run `sudo apt-get install glslang-tools`, or install the Vulkan SDK",
        };
        format!("{command}, or set {} to its path", self.variable())
    }

    /// The program that the tool's environment variable names, or else the first one in the usual folders.
    pub fn find(self) -> Result<PathBuf> {
        let missing = |message: String| Error::of_kind(ErrorKind::Tool, message).help(self.how_to_install());
        let variable = self.variable();
        if let Some(named) = env::var_os(&variable)
            && !named.is_empty()
        {
            return which::which(&named)
                .map_err(|_| missing(format!("{variable} is set to {}, which is not a program", named.display())));
        }

        let search_path = env::join_paths(usual_folders()).ok();
        for name in self.program_names() {
            if let Ok(program) = which::which_in(name, search_path.as_ref(), ".") {
                return Ok(program);
            }
        }
        Err(missing(format!("{} needs {}, which was not found", self.languages(), self.name())))
    }

    /// The names under which it is installed, the newest first.
    fn program_names(self) -> &'static [&'static str] {
        match self {
            Self::Slangc => &["slangc"],
            Self::Glslang => &["glslang", "glslangValidator"],
        }
    }

    /// The environment variable with which a user chooses the program.
    fn variable(self) -> String {
        format!("LANESCOPE_{}", self.name().to_uppercase())
    }
}

/// `PATH`, then the Vulkan SDK, then the folders into which `scripts/setup` and [`INSTALL_SLANGC`] install.
fn usual_folders() -> Vec<PathBuf> {
    let mut folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    if let Some(sdk) = env::var_os("VULKAN_SDK") {
        folders.push(Path::new(&sdk).join("bin"));
    }
    if let Some(home) = env::home_dir() {
        folders.push(home.join(".local/share/lanescope/bin"));
        folders.push(home.join(".local/share/lanescope/slangtorch/bin"));
    }
    folders
}
