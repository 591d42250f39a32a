//! Saves and opens `.lanes` files. `docs/traces.md` gives their layout.
//!
//! A file starts with a magic number and a version. The rest belongs to that version's module.

mod v1;
mod validate;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use super::Trace;
use crate::base::error::{Error, ErrorKind, Result, bail};
use crate::base::limits::MIB;
use crate::files::write_whole;

pub const EXTENSION: &str = "lanes";
/// As in PNG, the last three bytes expose a transfer that treated the file as text.
const MAGIC: &[u8; 8] = b"LANES\r\n\x1a";
/// The version that is written, which is the newest that can be read.
const VERSION: u32 = 1;

impl Trace {
    /// Writes a `.lanes` file. If that fails, an old file of the same name is left whole.
    pub fn save(&self, path: &Path) -> Result<()> {
        log::debug!("saving {} steps to {}", self.len(), path.display());
        write_whole(path, |out| self.write(out))
    }

    /// Writes the bytes of a `.lanes` file.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(MAGIC)?;
        out.write_all(&VERSION.to_le_bytes())?;
        v1::write(self, out)
    }

    /// Opens a `.lanes` file that unpacks to at most `max_bytes`.
    pub fn open(path: &Path, max_bytes: u64) -> Result<Self> {
        let name = path.display().to_string();
        let file = File::open(path).map_err(|cause| unreadable(&name, &cause))?;
        Self::read(BufReader::new(file), &name, max_bytes)
    }

    /// Reads the bytes of a `.lanes` file. Errors call it `name`.
    pub fn read(mut input: impl BufRead, name: &str, max_bytes: u64) -> Result<Self> {
        let version = match read_version(&mut input) {
            Ok(version) => version,
            Err(cause) if is_from_system(&cause) => return Err(unreadable(name, &cause)),
            Err(_) => bail!("{name} is not a Lanescope trace, or is cut short"),
        };
        if version == 0 {
            bail!("{name} is corrupt: there is no version 0");
        }
        if version > VERSION {
            let message =
                format!("{name} is a trace of version {version}, and this Lanescope reads up to version {VERSION}");
            return Err(Error::of_kind(ErrorKind::Unsupported, message).help("update Lanescope"));
        }

        let trace = v1::read(input, max_bytes).map_err(|cause| explain_read_error(&cause, name, max_bytes))?;
        log::debug!("read {} steps from {name}", trace.len());
        Ok(trace)
    }
}

/// Checks the magic number, and reads the version that follows it.
fn read_version(input: &mut impl BufRead) -> io::Result<u32> {
    let mut magic = [0; MAGIC.len()];
    input.read_exact(&mut magic)?;
    if magic != *MAGIC {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut version = [0; size_of::<u32>()];
    input.read_exact(&mut version)?;
    Ok(u32::from_le_bytes(version))
}

fn explain_read_error(cause: &io::Error, name: &str, max_bytes: u64) -> Error {
    if is_from_system(cause) {
        return unreadable(name, cause);
    }
    if cause.kind() == io::ErrorKind::FileTooLarge {
        let message = format!("{name} unpacks to more than the limit of {} MiB, or is corrupt", max_bytes / MIB);
        return Error::of_kind(ErrorKind::Limit, message).help("--max-trace-mib raises it");
    }
    Error::new(format!("{name} is cut short or corrupt: {cause}"))
}

/// Whether the operating system failed to read the file, as opposed to the file having the wrong bytes.
fn is_from_system(cause: &io::Error) -> bool {
    cause.raw_os_error().is_some()
}

fn unreadable(name: &str, cause: &io::Error) -> Error {
    Error::of_kind(ErrorKind::Io, format!("cannot read {name}: {cause}"))
}
