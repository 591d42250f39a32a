//! The words that the host and a built kernel exchange beside the scenario's buffers.
//!
//! The *control* buffer holds a header, the length of each bound buffer, and a row for each recording thread. The
//! *record* buffer holds a stream for each such thread: for every step its site, its ballot, and the site's words.
//!
//! A record is padded to whole quads of four words, and most are one store. The streams of [`BAND`] neighbouring threads
//! are interleaved quad by quad, so that a wave's store fills whole cache lines.

use lanescope_core::kernel::{DebugInfo, Site, VariableId};

/// The control buffer and the record buffer.
pub const OUR_BUFFERS: u32 = 2;

/// One more than the number of a loop that ran out of budget; zero while none has.
pub const STOPPED_LOOP: u32 = 0;
pub const BUDGET: u32 = 1;
/// The first recording workgroup, and how many there are.
pub const FIRST_RECORDED: u32 = 2;
pub const RECORDED: u32 = 3;
/// One more than the number of a variable that was overrun: a local or push constants, shared memory, and a buffer.
pub const PRIVATE_OVERRUN: u32 = 4;
pub const SHARED_OVERRUN: u32 = 5;
pub const BUFFER_OVERRUN: u32 = 6;
/// One if a shuffle named a lane outside the wave. Only rebuilt shuffles tell.
pub const STRAY_SHUFFLE: u32 = 7;
pub const LENGTHS: u32 = 8;

/// What a run with probes met, in any workgroup.
pub struct Hazards {
    pub private_overrun: Option<VariableId>,
    pub shared_overrun: Option<VariableId>,
    pub buffer_overrun: Option<VariableId>,
    pub stray_shuffle: bool,
}

impl Hazards {
    pub fn any_overrun(&self) -> Option<VariableId> {
        self.buffer_overrun.or(self.shared_overrun).or(self.private_overrun)
    }

    pub fn read(control: &[u32], debug_info: &DebugInfo) -> Self {
        let variable = |word: u32| {
            let number = control[word as usize].checked_sub(1)?;
            ((number as usize) < debug_info.variables.len()).then_some(VariableId(number))
        };
        Self {
            private_overrun: variable(PRIVATE_OVERRUN),
            shared_overrun: variable(SHARED_OVERRUN),
            buffer_overrun: variable(BUFFER_OVERRUN),
            stray_shuffle: control[STRAY_SHUFFLE as usize] != 0,
        }
    }
}

pub type Quad = [u32; 4];
pub type Row = [u32; row::WORDS as usize];

pub const QUAD_BYTES: u64 = size_of::<Quad>() as u64;

/// How far apart the quads of a stream are.
pub const BAND: u32 = 32;

/// The most quads that are written after one check against the limit, unless one record is longer.
pub const BURST: u32 = 16;

/// The fields of a thread's row.
pub mod row {
    /// The host sets where the stream starts, and where its room ends, in quads.
    pub const START: u32 = 0;
    pub const LIMIT: u32 = 1;
    /// The device sets where the stream ended or would have, and who the thread was.
    pub const END: u32 = 2;
    pub const WAVE: u32 = 3;
    pub const LANE: u32 = 4;
    pub const WAVE_SIZE: u32 = 5;
    pub const WORDS: u32 = 6;
}

/// Where the rows start.
pub fn rows(debug_info: &DebugInfo) -> u32 {
    LENGTHS + debug_info.buffers().count() as u32
}

/// Those of so many workgroups.
pub fn rows_in<'c>(control: &'c [u32], debug_info: &DebugInfo, workgroups: usize) -> &'c [Row] {
    &control[rows(debug_info) as usize..].as_chunks().0[..workgroups * debug_info.threads() as usize]
}

/// The length of a site's record.
pub fn quads(site: &Site, mask_words: u32) -> u32 {
    (1 + mask_words + site.words()).div_ceil(4)
}

/// What does not fit is written at the limit, so each stream has this much to spare after it.
pub fn spare_quads(debug_info: &DebugInfo, mask_words: u32) -> u32 {
    debug_info.sites.iter().map(|site| quads(site, mask_words)).fold(BURST, u32::max)
}
