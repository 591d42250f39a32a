//! Writes a file so that it is either whole or as it was, however the process ends.

use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::base::error::{Error, Result};

/// Replaces a file at one stroke, so that a write that fails or is cut off leaves the old one whole.
pub fn write_whole(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, write).map_err(|cause| Error::new(format!("cannot write {}: {cause}", path.display())))
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let old = target.metadata().ok();
    // A device or a pipe cannot be replaced.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return write(&mut File::create(target)?);
    }
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let permissions = old.map(|old| old.permissions());

    #[cfg(target_os = "linux")]
    if let Some(mut file) = unnamed::create_in(folder) {
        fill(&mut file, permissions, write)?;
        // A link cannot take the place of a file, so the new one has another name between these two calls.
        let draft = draft_in(folder, |name| unnamed::link(&file, name))?;
        return Ok(draft.persist(target)?);
    }
    let mut draft = draft_in(folder, |name| File::create_new(name))?;
    fill(draft.as_file_mut(), permissions, write)?;
    draft.persist(target)?;
    Ok(())
}

fn fill(
    file: &mut File,
    permissions: Option<Permissions>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    if let Some(permissions) = permissions {
        file.set_permissions(permissions)?;
    }
    write(file)?;
    file.sync_all()
}

/// Has `create` make a file under a new name. If it is ever left behind, it is in plain sight, and says what it is.
fn draft_in<F>(folder: &Path, create: impl FnMut(&Path) -> io::Result<F>) -> io::Result<NamedTempFile<F>> {
    tempfile::Builder::new().prefix("lanescope-").suffix(".partial").make_in(folder, create)
}

/// Files that have no name while they are written. The system drops one when its process ends.
#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    fn handle(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }

    /// `None` if the file system has no such files, or there would be no way to name it.
    pub fn create_in(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?);
        handle(&file).exists().then_some(file)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, handle(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}
