//! Where a file is: on disk, or built into the binary.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, ErrorKind, Result};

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

/// The path to `target` from the folder that `file` is in. From `out/s.json`, `src/k.wgsl` is `../src/k.wgsl`.
pub fn relative_path(file: &Path, target: &Path) -> Result<PathBuf> {
    let folder = canonical(file.parent().unwrap_or(file))?;
    let target = canonical(target)?;
    let common = folder.components().zip(target.components()).take_while(|(a, b)| a == b).count();

    let up = folder.components().skip(common).map(|_| Component::ParentDir);
    let down = target.components().skip(common);
    Ok(up.chain(down).collect())
}

fn canonical(path: &Path) -> Result<PathBuf> {
    // The folder of a bare file name is the empty path, which this turns into `.`.
    let found = Path::new(".").join(path).canonicalize();
    found.map_err(|cause| Error::of_kind(ErrorKind::Io, format!("cannot find {}: {cause}", path.display())))
}
