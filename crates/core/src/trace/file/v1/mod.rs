//! Version 1 of the `.lanes` file: the Zstandard frame that follows the version number.
//!
//! The first two sections are JSON, made from the structs of [`stored`]. The others are columns of numbers, which can
//! be very large, so they are read straight into the vectors that the trace keeps.

mod convert;
mod sections;
mod stored;

use std::io::{self, BufRead, Read, Write};

use self::convert::{load_all, store_all};
use self::sections::{SectionReader, write_section, write_words};
use super::validate::validate;
use crate::kernel::SiteId;
use crate::scenario::PassId;
use crate::trace::history::{BufferHistory, Snapshot};
use crate::trace::{StepIndex, Steps, Trace, UndefinedMark, WaveId};
use crate::values::lanes::LaneMask;

const COMPRESSION_LEVEL: i32 = 1;

/// A record of undefined lanes is a step, a word of that step, and the four words of a lane mask.
type MarkRecord = [u32; 6];

pub fn write(trace: &Trace, out: &mut dyn Write) -> io::Result<()> {
    let mut encoder = zstd::Encoder::new(out, COMPRESSION_LEVEL)?;
    encoder.include_checksum(true)?;
    let description = serde_json::to_vec(&stored::Trace::from(trace))?;
    write_section(&mut encoder, &description)?;
    write_steps(&mut encoder, &trace.steps)?;
    for history in &trace.history {
        write_words(&mut encoder, history.snapshots.iter().map(|snapshot| snapshot.pass.0))?;
        for snapshot in &history.snapshots {
            write_section(&mut encoder, &snapshot.bytes)?;
        }
    }
    encoder.finish()?;
    Ok(())
}

/// Reads a trace that unpacks to at most `max_bytes`, and checks every index and size in it.
pub fn read(input: impl BufRead, max_bytes: u64) -> io::Result<Trace> {
    let decoder = zstd::Decoder::with_buffer(input)?;
    let mut sections = SectionReader::new(decoder, max_bytes);
    let description: stored::Trace = serde_json::from_slice(&sections.read::<u8>()?)?;
    let mut trace = Trace::from(description);
    trace.steps = read_steps(&mut sections)?;
    for _ in 0..trace.resources.len() {
        let mut history = BufferHistory::default();
        for pass in sections.read::<u32>()? {
            let bytes = sections.read::<u8>()?.into();
            history.snapshots.push(Snapshot { pass: PassId(pass), bytes });
        }
        trace.history.push(history);
    }
    sections.finish()?;

    if let Err(broken) = validate(&mut trace) {
        log::warn!("the trace breaks the rule that {}", broken.rule);
        return Err(io::Error::other("its parts do not fit together"));
    }
    Ok(trace)
}

fn write_steps(out: &mut dyn Write, steps: &Steps) -> io::Result<()> {
    let waves: Vec<stored::Wave> = store_all(&steps.waves);
    write_section(out, &serde_json::to_vec(&waves)?)?;
    write_words(out, steps.site.iter().map(|site| site.0))?;
    write_words(out, steps.wave.iter().map(|wave| wave.0))?;
    write_words(out, steps.active.iter().flat_map(|lanes| lanes.words()))?;
    write_section(out, bytemuck::cast_slice(&steps.words))?;
    write_words(out, steps.undefined.iter().flat_map(store_mark))
}

/// The file does not say where each step's words start, so that column is left empty.
fn read_steps(sections: &mut SectionReader<impl Read>) -> io::Result<Steps> {
    let waves: Vec<stored::Wave> = serde_json::from_slice(&sections.read::<u8>()?)?;
    // Wrapping each number in a type of the same size reuses the vector, so these columns are not copied.
    let site = sections.read::<u32>()?.into_iter().map(SiteId).collect();
    let wave = sections.read::<u32>()?.into_iter().map(WaveId).collect();
    let active = sections.read::<u128>()?.into_iter().map(LaneMask).collect();
    let words = sections.read::<u32>()?;
    let undefined = sections.read::<MarkRecord>()?.into_iter().map(load_mark).collect();
    Ok(Steps { waves: load_all(waves), site, wave, active, start: Vec::new(), words, undefined })
}

fn store_mark(mark: &UndefinedMark) -> MarkRecord {
    let lanes = mark.lanes.words();
    [mark.step.0, mark.word, lanes[0], lanes[1], lanes[2], lanes[3]]
}

fn load_mark(record: MarkRecord) -> UndefinedMark {
    let [step, word, lanes @ ..] = record;
    UndefinedMark { step: StepIndex(step), word, lanes: LaneMask::from_words(lanes) }
}
