//! Writes a file so that it is either whole or as it was, however the process ends.

use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::base::error::{Error, ErrorKind, Result};

/// Creates a folder, and any that lead to it.
pub fn make_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)
        .map_err(|cause| Error::of_kind(ErrorKind::Io, format!("cannot create {}: {cause}", folder.display())))
}

/// Replaces a file atomically with what `write` produces. If that fails or is cut off, the old file stays as it was.
pub fn write_whole(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, write)
        .map_err(|cause| Error::of_kind(ErrorKind::Io, format!("cannot write {}: {cause}", path.display())))
}

/// Writes a temporary file in the same folder, and then renames it.
fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // If the path is a symbolic link, the file that it points to is replaced, and the link stays.
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let mut permissions = None;
    if let Ok(old) = target.metadata() {
        // A device or a pipe cannot be replaced.
        if !old.is_file() {
            return write(&mut File::create(target)?);
        }
        permissions = Some(old.permissions());
    }
    let folder = match target.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };

    #[cfg(target_os = "linux")]
    if let Some(mut file) = unnamed::create_in(folder) {
        fill(&mut file, permissions, write)?;
        // A hard link cannot replace a file, so the new one has a temporary name between these two calls.
        let temporary = temporary_file_in(folder, |name| unnamed::link(&file, name))?;
        return Ok(temporary.persist(target)?);
    }
    let mut temporary = temporary_file_in(folder, |name| File::create_new(name))?;
    fill(temporary.as_file_mut(), permissions, write)?;
    temporary.persist(target)?;
    Ok(())
}

/// Writes the contents, and waits until they are on the disk.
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

/// Has `create` make a file under a new name. The name is not hidden and says what the file is, in case it is
/// ever left behind.
fn temporary_file_in<F>(folder: &Path, create: impl FnMut(&Path) -> io::Result<F>) -> io::Result<NamedTempFile<F>> {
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

    /// The path through which this process can reach an open file.
    fn proc_path(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }

    /// Returns `None` if the file system has no such files, or if `/proc` is missing, so that it could not be linked.
    pub fn create_in(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?);
        proc_path(&file).exists().then_some(file)
    }

    /// Gives the file a name.
    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, proc_path(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}
