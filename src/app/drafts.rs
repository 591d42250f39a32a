//! Unsaved edits, and the files of the store in which they outlast the window.
//!
//! Each window writes a file of its own, and holds a lock beside it while it is open. So a window restores only the
//! drafts of windows that have ended, however they ended, and never changes or removes another's.
//!
//! ```text
//! draft-<hash of the opened file's path>-<random>.json
//! draft-<hash of the opened file's path>-<random>.lock
//! ```

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::files::{FilePath, make_folder};

use super::store::{self, Store};
use super::stored::v1;

/// The unsaved edits of one document.
#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    /// The file that runs. It is the opened file, until a change to a bare shader's inputs generates a scenario.
    pub main_file: FilePath,
    /// The whole text of each edited file.
    pub edits: BTreeMap<FilePath, String>,
    /// For each edited file, the text on disk that the edit was made from. The earliest stored drafts have none.
    pub bases: BTreeMap<FilePath, String>,
}

impl Draft {
    pub fn unedited(file: FilePath) -> Self {
        Self { main_file: file, edits: BTreeMap::new(), bases: BTreeMap::new() }
    }

    pub fn drop_edit(&mut self, file: &FilePath) {
        self.edits.remove(file);
        self.bases.remove(file);
    }

    fn to_stored(&self) -> v1::Draft {
        let pairs = |texts: &BTreeMap<FilePath, String>| {
            texts.iter().map(|(file, text)| (v1::Origin::from(file), text.clone())).collect()
        };
        v1::Draft { origin: v1::Origin::from(&self.main_file), edits: pairs(&self.edits), bases: pairs(&self.bases) }
    }

    fn from_stored(stored: v1::Draft) -> Self {
        let map =
            |pairs: Vec<(v1::Origin, String)>| pairs.into_iter().map(|(file, text)| (file.into(), text)).collect();
        Self { main_file: stored.origin.into(), edits: map(stored.edits), bases: map(stored.bases) }
    }
}

/// The stored drafts of one document, as one window sees them.
#[derive(Default)]
pub struct DraftFiles {
    folder: Option<PathBuf>,
    /// How the names of their files start.
    stem: String,
    /// The file that holds this window's edits, if it has any.
    own: Option<LockedDraft>,
}

/// What the store has of a document.
#[derive(Default)]
pub struct Found {
    /// The draft that this window has taken over.
    pub restored: Option<Draft>,
    /// There are more drafts that no open window has.
    pub more: bool,
    /// Another open window has a draft.
    pub in_use: bool,
    /// Why some drafts cannot be read.
    pub errors: Vec<Error>,
}

impl DraftFiles {
    pub fn of(opened: &FilePath, store: &Store) -> Self {
        Self { folder: store.folder.clone(), stem: format!("draft-{:016x}", fnv1a(&opened.name())), own: None }
    }

    /// Takes over the next draft that no open window has. The one that this window had before stays in the store.
    pub fn restore(&mut self) -> Found {
        let paths = match self.other_paths() {
            Ok(paths) => paths,
            Err(error) => return Found { errors: vec![error], ..Found::default() },
        };
        let mut found = Found::default();
        for path in paths {
            if let Err(error) = self.examine(path, &mut found) {
                found.errors.push(error);
            }
        }
        found
    }

    /// The files of the other drafts, newest first. If this window has a draft, the list starts after that one and
    /// wraps round, so that repeated switching comes to every draft.
    fn other_paths(&self) -> Result<Vec<PathBuf>> {
        let Some(folder) = &self.folder else { return Ok(Vec::new()) };
        let unreadable = |cause: io::Error| Error::new(format!("cannot read {}: {cause}", folder.display()));
        let entries = match std::fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(cause) if store::is_absent(&cause) => return Ok(Vec::new()),
            Err(cause) => return Err(unreadable(cause)),
        };

        let mut paths = Vec::new();
        for entry in entries {
            let entry = entry.map_err(unreadable)?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with(&self.stem) && name.ends_with(".json") {
                paths.push(entry.path());
            }
        }
        paths.sort_by_cached_key(|path| Reverse(path.metadata().and_then(|metadata| metadata.modified()).ok()));
        if let Some(own) = &self.own
            && let Some(position) = paths.iter().position(|path| *path == own.path)
        {
            paths.rotate_left(position);
            paths.remove(0);
        }
        Ok(paths)
    }

    /// Adds the draft at `path` to what was `found`, and takes it over if it is the first that is free.
    fn examine(&mut self, path: PathBuf, found: &mut Found) -> Result<()> {
        let Some(locked) = LockedDraft::try_lock(path)? else {
            found.in_use = true;
            return Ok(());
        };
        let Some(stored) = store::read(&locked.path)? else { return Ok(()) };
        // The window can keep only one of the two, so the other is left to switch to.
        found.more |= self.own.is_some();
        if found.restored.is_none() {
            found.restored = Some(Draft::from_stored(stored));
            self.own = Some(locked);
        }
        Ok(())
    }

    /// Writes this window's draft, or removes it if it has no edits.
    pub fn write(&mut self, draft: &Draft) -> Result<()> {
        if draft.edits.is_empty() {
            return self.remove();
        }
        let Some(folder) = &self.folder else { bail!("there is no folder for the user's data") };
        make_folder(folder)?;
        let own = match &mut self.own {
            Some(own) => own,
            empty => empty.insert(LockedDraft::create(folder, &self.stem)?),
        };
        store::write(&own.path, &draft.to_stored())
    }

    /// Removes this window's draft, if it has one.
    pub fn remove(&mut self) -> Result<()> {
        if let Some(own) = &self.own
            && let Err(cause) = std::fs::remove_file(&own.path)
            && !store::is_absent(&cause)
        {
            bail!("cannot remove {}: {cause}", own.path.display());
        }
        self.own = None;
        Ok(())
    }
}

/// The 64-bit FNV-1a hash. Unlike the standard library's hash, it is the same in every build.
fn fnv1a(text: &str) -> u64 {
    const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x100_0000_01b3;
    text.bytes().fold(OFFSET_BASIS, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(PRIME))
}

/// The path of a draft's file, which no other window touches for as long as this is held.
struct LockedDraft {
    path: PathBuf,
    lock: File,
}

impl LockedDraft {
    /// Returns `None` if another window has the draft.
    fn try_lock(path: PathBuf) -> Result<Option<Self>> {
        let lock_path = path.with_extension("lock");
        let failed = |cause: io::Error| Error::new(format!("cannot lock {}: {cause}", lock_path.display()));
        let lock = File::options().append(true).read(true).create(true).open(&lock_path).map_err(failed)?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(Self { path, lock })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(failed(cause)),
        }
    }

    /// Locks a path that no draft has.
    fn create(folder: &Path, stem: &str) -> Result<Self> {
        let failed = |cause: io::Error| Error::new(format!("cannot write in {}: {cause}", folder.display()));
        let prefix = format!("{stem}-");
        let file = tempfile::Builder::new().prefix(&prefix).suffix(".lock").tempfile_in(folder).map_err(failed)?;
        let (lock, lock_path) = file.keep().map_err(|failure| failed(failure.error))?;
        lock.lock().map_err(failed)?;
        Ok(Self { path: lock_path.with_extension("json"), lock })
    }
}

impl Drop for LockedDraft {
    /// Neither step can lose anything by failing: the lock's file is empty, and closing it unlocks it too.
    fn drop(&mut self) {
        if !self.path.exists()
            && let Err(cause) = std::fs::remove_file(self.path.with_extension("lock"))
        {
            log::debug!("cannot remove the lock of {}: {cause}", self.path.display());
        }
        // A child process that is just starting shares the open file, and would hold the lock a moment longer.
        if let Err(cause) = self.lock.unlock() {
            log::debug!("cannot unlock {}: {cause}", self.path.display());
        }
    }
}
