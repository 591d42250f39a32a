//! Files, on disk or built into the binary.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::limits::{Limits, MIB};
pub use crate::saving::write_whole;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SourceFile {
    /// As messages show it.
    pub name: String,
    pub text: String,
}

impl SourceFile {
    /// A compiler would take a zero byte for the end of the file.
    fn decode(origin: &Origin, bytes: &[u8]) -> Result<Self> {
        let file = Self { name: origin.name(), text: decode(bytes) };
        let Some(offset) = file.text.find('\0') else { return Ok(file) };
        Err(Error::new("there is a zero byte here, so this is not text, or is UTF-16 without a byte-order mark")
            .at_offset(&file, offset)
            .help("save it as UTF-8"))
    }

    /// The text of a line, counted from 1.
    pub fn line(&self, line: u32) -> &str {
        self.text.lines().nth((line as usize).wrapping_sub(1)).unwrap_or_default()
    }

    /// The line and column, from 1, of a byte offset.
    pub fn position(&self, offset: usize) -> (u32, u32) {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let line = before.rsplit('\n').next().unwrap_or_default();
        (before.matches('\n').count() as u32 + 1, line.chars().count() as u32 + 1)
    }

    /// The name without its folders.
    pub fn short_name(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().unwrap_or_default()
    }
}

/// Where a file is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Origin {
    Disk(PathBuf),
    /// A file of [`crate::lessons`], by its name.
    BuiltIn(String),
}

impl Origin {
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
    fn bytes(&self, limit: u64, option: &str) -> Result<Vec<u8>> {
        let failed = |cause: &dyn std::fmt::Display| Error::new(format!("cannot read {}: {cause}", self.name()));
        let path = match self {
            Self::Disk(path) => path,
            Self::BuiltIn(name) => {
                return crate::lessons::file(name).map(Vec::from).ok_or_else(|| failed(&"not built in"));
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

/// Reads files, with unsaved edits standing in for what is on disk.
#[derive(Debug, Default)]
pub struct Files {
    edits: BTreeMap<Origin, String>,
    read: RefCell<BTreeSet<Origin>>,
    limits: Cell<Limits>,
}

impl Files {
    pub fn with_edits(edits: BTreeMap<Origin, String>) -> Self {
        Self { edits, ..Self::default() }
    }

    /// For all that is read from now on.
    pub fn keep_to(&self, limits: Limits) {
        self.limits.set(limits);
    }

    fn read(&self, origin: &Origin, limit: u64, option: &str) -> Result<Vec<u8>> {
        self.read.borrow_mut().insert(origin.clone());
        self.edits.get(origin).map_or_else(|| origin.bytes(limit, option), |text| Ok(text.clone().into_bytes()))
    }

    pub fn bytes(&self, origin: &Origin) -> Result<Vec<u8>> {
        self.read(origin, self.limits.get().file_bytes, "--max-file-mib")
    }

    /// The contents of a buffer, which may be larger than other files.
    pub fn data(&self, origin: &Origin) -> Result<Vec<u8>> {
        self.read(origin, self.limits.get().buffer_bytes, "--max-buffer-mib")
    }

    pub fn text(&self, origin: &Origin) -> Result<SourceFile> {
        SourceFile::decode(origin, &self.bytes(origin)?)
    }

    /// Every file that was asked for.
    pub fn into_read(self) -> BTreeSet<Origin> {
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
