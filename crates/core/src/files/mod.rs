//! Files, on disk or built into the binary.

mod saving;
pub mod syntax;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::saving::write_whole;
use crate::base::error::{Error, Result};
use crate::base::limits::{Limits, MIB};
pub use crate::base::source_file::SourceFile;

/// Where a file is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum FilePath {
    Disk(PathBuf),
    /// A file that is built into the binary, by its name.
    BuiltIn(String),
}

impl FilePath {
    pub fn name(&self) -> String {
        match self {
            Self::Disk(path) => path.display().to_string(),
            Self::BuiltIn(name) => name.clone(),
        }
    }

    pub fn short_name(&self) -> String {
        Path::new(&self.name()).file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// In lower case.
    pub fn extension(&self) -> String {
        Path::new(&self.name()).extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    pub fn is_scenario(&self) -> bool {
        ["json", "jsonc"].contains(&self.extension().as_str())
    }

    /// The file that this one means by `relative`. Either slash parts folders, so that scenarios travel.
    pub fn sibling(&self, relative: &str) -> Self {
        let relative = relative.replace('\\', "/");
        match self {
            Self::Disk(path) => Self::Disk(path.parent().unwrap_or(Path::new("")).join(relative)),
            Self::BuiltIn(_) => Self::BuiltIn(relative.rsplit('/').next().unwrap_or_default().into()),
        }
    }

    /// `option` is the one that raises the limit.
    fn bytes(&self, built_in: Option<BuiltInFiles>, limit: u64, option: &str) -> Result<Vec<u8>> {
        let failed = |cause: &dyn std::fmt::Display| Error::new(format!("cannot read {}: {cause}", self.name()));
        let path = match self {
            Self::Disk(path) => path,
            Self::BuiltIn(name) => {
                return built_in.and_then(|find| find(name)).map(Vec::from).ok_or_else(|| failed(&"not built in"));
            }
        };
        let (file, mut bytes) = (std::fs::File::open(path).map_err(|cause| failed(&cause))?, Vec::new());
        // A pipe tells no size, so it is read up to the limit.
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        if size <= limit {
            file.take(limit + 1).read_to_end(&mut bytes).map_err(|cause| failed(&cause))?;
        }
        if size.max(bytes.len() as u64) > limit {
            let error = failed(&format_args!("it is larger than the limit of {} MiB", limit / MIB));
            return Err(error.help(format!("{option} raises it")));
        }
        Ok(bytes)
    }
}

/// Finds the text of a built-in file by its name.
pub type BuiltInFiles = fn(&str) -> Option<&'static str>;

/// Reads files, with unsaved edits standing in for what is on disk.
#[derive(Debug, Default)]
pub struct Files {
    built_in: Option<BuiltInFiles>,
    edits: BTreeMap<FilePath, String>,
    read: RefCell<BTreeSet<FilePath>>,
    limits: Cell<Limits>,
}

impl Files {
    pub fn with_edits(edits: BTreeMap<FilePath, String>) -> Self {
        Self { edits, ..Self::default() }
    }

    /// Lets [`FilePath::BuiltIn`] files be read as well as those on disk.
    pub fn with_built_in(self, built_in: BuiltInFiles) -> Self {
        Self { built_in: Some(built_in), ..self }
    }

    /// For all that is read from now on.
    pub fn keep_to(&self, limits: Limits) {
        self.limits.set(limits);
    }

    fn read(&self, origin: &FilePath, limit: u64, option: &str) -> Result<Vec<u8>> {
        self.read.borrow_mut().insert(origin.clone());
        self.edits
            .get(origin)
            .map_or_else(|| origin.bytes(self.built_in, limit, option), |text| Ok(text.clone().into_bytes()))
    }

    pub fn bytes(&self, origin: &FilePath) -> Result<Vec<u8>> {
        self.read(origin, self.limits.get().file_bytes, "--max-file-mib")
    }

    /// The contents of a buffer, which may be larger than other files.
    pub fn data(&self, origin: &FilePath) -> Result<Vec<u8>> {
        self.read(origin, self.limits.get().buffer_bytes, "--max-buffer-mib")
    }

    pub fn text(&self, origin: &FilePath) -> Result<SourceFile> {
        decode_source(origin, &self.bytes(origin)?)
    }

    /// Every file that was asked for.
    pub fn into_read(self) -> BTreeSet<FilePath> {
        self.read.into_inner()
    }
}

pub fn make_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|cause| Error::new(format!("cannot create {}: {cause}", folder.display())))
}

/// UTF-8, or what a byte-order mark says, with `\n` ending every line.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

/// A compiler would take a zero byte for the end of the file.
fn decode_source(origin: &FilePath, bytes: &[u8]) -> Result<SourceFile> {
    let file = SourceFile { name: origin.name(), text: decode(bytes) };
    let Some(offset) = file.text.find('\0') else { return Ok(file) };
    Err(Error::new("there is a zero byte here, so this is not text, or is UTF-16 without a byte-order mark")
        .at_offset(&file, offset)
        .help("save it as UTF-8"))
}
