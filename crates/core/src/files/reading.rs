//! Reads files within the limits on their size, and turns their bytes into text.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::path::FilePath;
use crate::base::error::{Error, ErrorKind, Result, bail};
use crate::base::limits::{Limits, MIB};
use crate::base::source_file::SourceFile;

/// Finds the text of a built-in file by its name.
pub type BuiltInFiles = fn(&str) -> Option<&'static str>;

/// The files of one job. All reading goes through here, so that the window can run edits that are not saved yet, and
/// knows which files to watch for changes.
#[derive(Debug, Default)]
pub struct Files {
    built_in: Option<BuiltInFiles>,
    /// Texts that stand in for what is on disk.
    edits: BTreeMap<FilePath, String>,
    /// A file that came through a pipe, and so can be read only once.
    piped: Option<(FilePath, Vec<u8>)>,
    requested: Mutex<BTreeSet<FilePath>>,
    limits: Mutex<Limits>,
}

impl Files {
    pub fn with_edits(edits: BTreeMap<FilePath, String>) -> Self {
        Self { edits, ..Self::default() }
    }

    /// Lets [`FilePath::BuiltIn`] files be read as well as those on disk.
    pub fn with_built_in(self, built_in: BuiltInFiles) -> Self {
        Self { built_in: Some(built_in), ..self }
    }

    /// Gives `path` the bytes that were read from a pipe.
    pub fn with_piped(self, path: FilePath, bytes: Vec<u8>) -> Self {
        Self { piped: Some((path, bytes)), ..self }
    }

    /// Sets the limits for every file that is read from now on.
    pub fn set_limits(&self, limits: Limits) {
        *lock(&self.limits) = limits;
    }

    pub fn bytes(&self, path: &FilePath) -> Result<Vec<u8>> {
        let max_bytes = lock(&self.limits).file_bytes;
        self.read(path, max_bytes, "--max-file-mib")
    }

    /// Reads the contents of a buffer, which may be larger than other files.
    pub fn data(&self, path: &FilePath) -> Result<Vec<u8>> {
        let max_bytes = lock(&self.limits).buffer_bytes;
        self.read(path, max_bytes, "--max-buffer-mib")
    }

    pub fn text(&self, path: &FilePath) -> Result<SourceFile> {
        let file = SourceFile { name: path.name(), text: decode(&self.bytes(path)?) };
        // A compiler would take a zero byte for the end of the file.
        if let Some(offset) = file.text.find('\0') {
            let message = "there is a zero byte here, so this is not text, or is UTF-16 without a byte-order mark";
            return Err(Error::new(message).at_offset(&file, offset).help("save it as UTF-8"));
        }
        Ok(file)
    }

    pub fn has_edits(&self) -> bool {
        !self.edits.is_empty()
    }

    pub fn is_edited(&self, path: &FilePath) -> bool {
        self.edits.contains_key(path)
    }

    /// Every file that was asked for, whether or not it could be read.
    pub fn into_requested(self) -> BTreeSet<FilePath> {
        std::mem::take(&mut lock(&self.requested))
    }

    /// `option` is the command-line option that raises `max_bytes`.
    fn read(&self, path: &FilePath, max_bytes: u64, option: &str) -> Result<Vec<u8>> {
        lock(&self.requested).insert(path.clone());
        if let Some(text) = self.edits.get(path) {
            return Ok(text.clone().into_bytes());
        }
        if let Some((piped_path, bytes)) = &self.piped
            && piped_path == path
        {
            return Ok(bytes.clone());
        }
        let name = path.name();
        match path {
            FilePath::BuiltIn(_) => match self.built_in.and_then(|find| find(&name)) {
                Some(text) => Ok(text.into()),
                None => bail!(Io, "cannot read {name}: not built in"),
            },
            FilePath::Disk(path) => match read_at_most(path, max_bytes) {
                Ok(bytes) => Ok(bytes),
                Err(cause) if cause.kind() == io::ErrorKind::FileTooLarge => {
                    let message = format!("cannot read {name}: it is larger than the limit of {} MiB", max_bytes / MIB);
                    Err(Error::of_kind(ErrorKind::Limit, message).help(format!("{option} raises it")))
                }
                Err(cause) => bail!(Io, "cannot read {name}: {cause}"),
            },
        }
    }
}

/// The WGSL compiler reads files from a thread of its own. Nothing is left half done if that panics.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Fails with [`io::ErrorKind::FileTooLarge`] if the file has more than `max_bytes`.
fn read_at_most(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    if file.metadata().is_ok_and(|metadata| metadata.len() > max_bytes) {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    // A pipe has no size to look at, so the limit is also kept while reading.
    let mut bytes = Vec::new();
    file.take(max_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    Ok(bytes)
}

/// Decodes UTF-8, or the encoding that a byte-order mark names. Every line of the result ends with `\n` alone.
pub fn decode(bytes: &[u8]) -> String {
    let (text, _encoding, _had_errors) = encoding_rs::UTF_8.decode(bytes);
    text.replace("\r\n", "\n").replace('\r', "\n")
}
