//! The `.lanes` file. `docs/traces.md` gives its layout.

mod sound;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use super::{Mark, StepIndex, Trace, WaveId};
use crate::error::{Error, Result, bail};
use crate::kernel::SiteId;
use crate::lanes::LaneMask;
use crate::limits::MIB;
use crate::source::write_whole;

pub const EXTENSION: &str = "lanes";
const MAGIC: &[u8; 8] = b"LANES\r\n\x1a";
const VERSION: u32 = 1;
const COMPRESSION: i32 = 1;
/// In items.
const ONE_READ: usize = 1 << 16;

const _: () = assert!(cfg!(target_endian = "little"), "columns are written as they lie in memory");

fn write_section(out: &mut dyn Write, bytes: &[u8]) -> io::Result<()> {
    out.write_all(&(bytes.len() as u64).to_le_bytes())?;
    out.write_all(bytes)
}

fn write_words(out: &mut dyn Write, words: impl Iterator<Item = u32>) -> io::Result<()> {
    write_section(out, bytemuck::cast_slice(&words.collect::<Vec<u32>>()))
}

/// Reads sections for as long as they fit the room that is left.
struct Sections<R> {
    input: R,
    room: u64,
}

impl<R: Read> Sections<R> {
    fn next<T: bytemuck::Pod>(&mut self) -> io::Result<Vec<T>> {
        let mut length = [0; 8];
        self.input.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        self.room = self.room.checked_sub(length).ok_or(io::ErrorKind::FileTooLarge)?;
        if length % size_of::<T>() as u64 != 0 {
            return Err(io::Error::other("a section has an odd length"));
        }
        // Memory is touched only as the bytes arrive, since a corrupt length may promise far more than there is.
        let (count, mut items) = (length as usize / size_of::<T>(), Vec::new());
        items.try_reserve_exact(count)?;
        while items.len() < count {
            let start = items.len();
            let more = ONE_READ.min(count - start);
            items.resize(start + more, T::zeroed());
            self.input.read_exact(bytemuck::cast_slice_mut(&mut items[start..]))?;
        }
        Ok(items)
    }
}

impl Trace {
    pub fn save(&self, path: &Path) -> Result<()> {
        write_whole(path, |out| self.write(out))
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(MAGIC)?;
        out.write_all(&VERSION.to_le_bytes())?;
        let mut packer = zstd::Encoder::new(out, COMPRESSION)?;
        packer.include_checksum(true)?;
        let (out, steps) = (&mut packer, &self.steps);
        write_section(out, &serde_json::to_vec(self)?)?;
        write_section(out, &serde_json::to_vec(&steps.waves)?)?;
        write_words(out, steps.site.iter().map(|site| site.0))?;
        write_words(out, steps.wave.iter().map(|wave| wave.0))?;
        write_words(out, steps.active.iter().flat_map(|lanes| lanes.words()))?;
        write_section(out, bytemuck::cast_slice(&steps.words))?;
        write_words(
            out,
            steps.undefined.iter().flat_map(|mark| [mark.step.0, mark.word].into_iter().chain(mark.lanes.words())),
        )?;
        for history in &self.history {
            write_words(out, history.iter().map(|(pass, _)| *pass))?;
            history.iter().try_for_each(|(_, bytes)| write_section(out, bytes))?;
        }
        packer.finish().map(drop)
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
        Self::unpack(input, room).map_err(|cause| match cause.kind() {
            _ if cause.raw_os_error().is_some() => unreadable(cause),
            io::ErrorKind::FileTooLarge => {
                Error::new(format!("{name} unpacks to more than the limit of {} MiB, or is corrupt", room / MIB))
                    .help("--max-trace-mib raises it")
            }
            _ => Error::new(format!("{name} is cut short or corrupt: {cause}")),
        })
    }

    fn unpack(input: impl BufRead, room: u64) -> io::Result<Self> {
        let mut sections = Sections { input: zstd::Decoder::with_buffer(input)?, room };
        let mut trace: Self = serde_json::from_slice(&sections.next::<u8>()?)?;
        let steps = &mut trace.steps;
        steps.waves = serde_json::from_slice(&sections.next::<u8>()?)?;
        steps.site = sections.next()?.into_iter().map(SiteId).collect();
        steps.wave = sections.next()?.into_iter().map(WaveId).collect();
        steps.active = sections.next()?.into_iter().map(LaneMask).collect();
        steps.words = sections.next()?;
        let mark = |[step, word, lanes @ ..]: [u32; 6]| Mark {
            step: StepIndex(step),
            word,
            lanes: LaneMask::from_words(lanes),
        };
        steps.undefined = sections.next()?.into_iter().map(mark).collect();
        for _ in 0..trace.buffers.len() {
            let passes: Vec<u32> = sections.next()?;
            trace.history.push(passes.into_iter().map(|pass| Ok((pass, sections.next()?))).collect::<io::Result<_>>()?);
        }
        // Reading on to the end is what tests the checksum.
        if sections.input.read(&mut [0])? != 0 {
            return Err(io::Error::other("it goes on after its end"));
        }
        trace.steps.start = sound::check(&trace).ok_or_else(|| io::Error::other("its parts do not fit together"))?;
        Ok(trace)
    }
}
