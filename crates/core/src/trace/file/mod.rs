//! The `.lanes` file. `docs/traces.md` gives its layout.

mod sound;
mod v1;

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use super::Trace;
use crate::base::error::{Error, Result, bail};
use crate::base::limits::MIB;
use crate::files::write_whole;

pub const EXTENSION: &str = "lanes";
const MAGIC: &[u8; 8] = b"LANES\r\n\x1a";
const VERSION: u32 = 1;

impl Trace {
    pub fn save(&self, path: &Path) -> Result<()> {
        write_whole(path, |out| self.write(out))
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(MAGIC)?;
        out.write_all(&VERSION.to_le_bytes())?;
        v1::write(self, out)
    }

    /// `room` is the most bytes that it may unpack to.
    pub fn open(path: &Path, room: u64) -> Result<Self> {
        let file = std::fs::File::open(path)
            .map_err(|cause| Error::new(format!("cannot read {}: {cause}", path.display())))?;
        Self::read(BufReader::new(file), &path.display().to_string(), room)
    }

    pub fn read(mut input: impl BufRead, name: &str, room: u64) -> Result<Self> {
        let (mut magic, mut version) = ([0; 8], [0; 4]);
        let unreadable = |cause: io::Error| Error::new(format!("cannot read {name}: {cause}"));
        match input.read_exact(&mut magic).and_then(|()| input.read_exact(&mut version)) {
            Ok(()) if magic == *MAGIC => {}
            Err(cause) if cause.raw_os_error().is_some() => return Err(unreadable(cause)),
            _ => bail!("{name} is not a Lanescope trace, or is cut short"),
        }
        let version = u32::from_le_bytes(version);
        if version == 0 {
            bail!("{name} is corrupt: there is no version 0");
        }
        if version > VERSION {
            let error = Error::new(format!(
                "{name} is a trace of version {version}, and this Lanescope reads up to version {VERSION}"
            ));
            return Err(error.help("update Lanescope"));
        }
        v1::read(input, room).map_err(|cause| match cause.kind() {
            _ if cause.raw_os_error().is_some() => unreadable(cause),
            io::ErrorKind::FileTooLarge => {
                Error::new(format!("{name} unpacks to more than the limit of {} MiB, or is corrupt", room / MIB))
                    .help("--max-trace-mib raises it")
            }
            _ => Error::new(format!("{name} is cut short or corrupt: {cause}")),
        })
    }
}
