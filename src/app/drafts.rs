//! Unsaved edits, and the files of the store in which they outlast the window.
//!
//! Each window writes a file of its own, and holds a lock beside it while it is open. So a window restores only the
//! drafts of windows that have ended, however they ended, and never changes or removes another's.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use super::store::{self, Store};
use super::stored::v1;
use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::files::{FilePath, make_folder};

/// The unsaved edits of one document.
#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    /// What runs. It is a scenario of our making once a bare shader's inputs are changed.
    pub origin: FilePath,
    pub edits: BTreeMap<FilePath, String>,
    /// For each edited file, the text on disk that the edit was made from. Drafts of version 1 have none.
    pub bases: BTreeMap<FilePath, String>,
}

impl Draft {
    pub fn unedited(origin: FilePath) -> Self {
        Self { origin, edits: BTreeMap::new(), bases: BTreeMap::new() }
    }

    pub fn forget(&mut self, file: &FilePath) {
        self.edits.remove(file);
        self.bases.remove(file);
    }
}

/// The sole right to one draft's file, for as long as it is held.
struct Claim {
    draft: PathBuf,
    lock: File,
}

impl Claim {
    /// Gives `None` if another window has the draft.
    fn take(draft: PathBuf) -> Result<Option<Self>> {
        let path = draft.with_extension("lock");
        let failed = |cause: std::io::Error| Error::new(format!("cannot lock {}: {cause}", path.display()));
        let lock = File::options().append(true).read(true).create(true).open(&path).map_err(failed)?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(Self { draft, lock })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(failed(cause)),
        }
    }

    /// Claims a name that no draft has.
    fn fresh(folder: &Path, stem: &str) -> Result<Self> {
        let create = || -> std::io::Result<Self> {
            let prefix = format!("{stem}-");
            let (lock, path) = tempfile::Builder::new().prefix(&prefix).suffix(".lock").tempfile_in(folder)?.keep()?;
            lock.lock()?;
            Ok(Self { draft: path.with_extension("json"), lock })
        };
        create().map_err(|cause| Error::new(format!("cannot write in {}: {cause}", folder.display())))
    }
}

impl Drop for Claim {
    /// Neither step can lose anything by failing: a lock's file is empty, and closing it unlocks it too.
    fn drop(&mut self) {
        if !self.draft.exists() {
            _ = std::fs::remove_file(self.draft.with_extension("lock"));
        }
        // A child process that is just starting shares the open file, and would hold the lock a moment longer.
        _ = self.lock.unlock();
    }
}

/// What the store has of a document.
#[derive(Default)]
pub struct Found {
    /// The draft that is now this window's.
    pub restored: Option<Draft>,
    /// There are more that no open window has.
    pub more: bool,
    /// An open window has one.
    pub in_use: bool,
    pub unreadable: Vec<Error>,
}

/// The drafts of one document, as one window sees them.
#[derive(Default)]
pub struct Drafts {
    folder: Option<PathBuf>,
    /// How the names of their files start.
    stem: String,
    own: Option<Claim>,
}

impl Drafts {
    pub fn of(opened: &FilePath, store: &Store) -> Self {
        // This is FNV-1a, which is the same in every build.
        let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
        for byte in opened.name().bytes() {
            hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
        Self { folder: store.0.clone(), stem: format!("draft-{hash:016x}"), own: None }
    }

    /// The files of the other drafts, newest first. Where this window has one, they go round from that one on.
    fn others(&self) -> Result<Vec<PathBuf>> {
        let Some(folder) = &self.folder else { return Ok(Vec::new()) };
        let failed = |cause: std::io::Error| Error::new(format!("cannot read {}: {cause}", folder.display()));
        let entries = match std::fs::read_dir(folder) {
            Err(cause) if store::is_absent(&cause) => return Ok(Vec::new()),
            entries => entries.map_err(failed)?,
        };
        let mut paths = Vec::new();
        for entry in entries {
            let name = entry.map_err(failed)?.file_name();
            let name = name.to_string_lossy();
            if name.starts_with(&self.stem) && name.ends_with(".json") {
                paths.push(folder.join(&*name));
            }
        }
        paths.sort_by_cached_key(|path| Reverse(path.metadata().and_then(|metadata| metadata.modified()).ok()));
        if let Some(own) = &self.own
            && let Some(position) = paths.iter().position(|path| *path == own.draft)
        {
            paths.rotate_left(position);
            paths.remove(0);
        }
        Ok(paths)
    }

    /// Takes over the next draft that no open window has. The one that this window had before stays in the store.
    pub fn restore(&mut self) -> Found {
        let mut found = Found::default();
        let paths = self.others().unwrap_or_else(|error| {
            found.unreadable.push(error);
            Vec::new()
        });
        for path in paths {
            if let Err(error) = self.consider(path, &mut found) {
                found.unreadable.push(error);
            }
        }
        found
    }

    fn consider(&mut self, path: PathBuf, found: &mut Found) -> Result<()> {
        let Some(claim) = Claim::take(path)? else {
            found.in_use = true;
            return Ok(());
        };
        let Some(draft) = store::read::<v1::Draft>(&claim.draft)? else { return Ok(()) };
        found.more |= self.own.is_some();
        if found.restored.is_none() {
            found.restored = Some(draft.into());
            self.own = Some(claim);
        }
        Ok(())
    }

    /// Writes this window's draft, or removes it if it has no edits.
    pub fn keep(&mut self, draft: &Draft) -> Result<()> {
        if draft.edits.is_empty() {
            return self.remove();
        }
        let Some(folder) = &self.folder else { bail!("there is no folder for the user's data") };
        make_folder(folder)?;
        let claim = match self.own.take() {
            Some(claim) => claim,
            None => Claim::fresh(folder, &self.stem)?,
        };
        store::write(&self.own.insert(claim).draft, &v1::Draft::from(draft))
    }

    pub fn remove(&mut self) -> Result<()> {
        if let Some(claim) = &self.own
            && let Err(cause) = std::fs::remove_file(&claim.draft)
            && !store::is_absent(&cause)
        {
            bail!("cannot remove {}: {cause}", claim.draft.display());
        }
        self.own = None;
        Ok(())
    }
}
