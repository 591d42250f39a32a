//! Where a file is: on disk, or built into the binary.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// A file that Lanescope can read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum FilePath {
    Disk(PathBuf),
    /// A lesson's scenario or shader, by its file name.
    BuiltIn(String),
}

impl FilePath {
    /// The path as messages show it.
    pub fn name(&self) -> String {
        match self {
            Self::Disk(path) => path.display().to_string(),
            Self::BuiltIn(name) => name.clone(),
        }
    }

    /// The one path that all ways to this file share. A file that is not on disk keeps its path.
    pub fn canonical(&self) -> Self {
        match self {
            Self::Disk(path) => path.canonicalize().map_or_else(|_| self.clone(), Self::Disk),
            Self::BuiltIn(_) => self.clone(),
        }
    }

    /// The name without its folders.
    pub fn short_name(&self) -> String {
        Path::new(&self.name()).file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// The extension in lower case, without its dot.
    pub fn extension(&self) -> String {
        Path::new(&self.name()).extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    pub fn is_scenario(&self) -> bool {
        ["json", "jsonc"].contains(&self.extension().as_str())
    }

    /// Resolves a path that is written in this file.
    ///
    /// Both `/` and `\` separate folders, so that a scenario written on Windows works everywhere. Built-in files have
    /// no folders, so only the file name counts there, unless the path is absolute.
    pub fn sibling(&self, relative: &str) -> Self {
        let relative = relative.replace('\\', "/");
        match self {
            Self::Disk(path) => Self::Disk(path.parent().unwrap_or(Path::new("")).join(relative)),
            Self::BuiltIn(_) if Path::new(&relative).is_absolute() => Self::Disk(relative.into()),
            Self::BuiltIn(_) => Self::BuiltIn(relative.rsplit('/').next().unwrap_or_default().into()),
        }
    }
}
