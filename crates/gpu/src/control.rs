//! The layout of the *control buffer*, through which the host and a rewritten kernel tell each other small things.
//!
//! It is an array of words with three parts:
//!
//! 1. Eight words at fixed positions, which the constants of this module name.
//! 2. For each of the kernel's buffers, the length of its runtime array.
//! 3. A [`StreamHeader`] for each thread that records.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use lanescope_core::kernel::{DebugInfo, VariableId};

/// The buffers that a rewritten module has beyond the kernel's own: the control buffer and the record buffer.
pub const EXTRA_BUFFERS: u32 = 2;

/// The device writes the number, counted from 1, of a loop that ran out of budget.
pub const STOPPED_LOOP: u32 = 0;
/// The host writes how many loop iterations each thread may run.
pub const BUDGET: u32 = 1;
/// The host writes the index of the first workgroup that records.
pub const FIRST_RECORDED: u32 = 2;
/// The host writes how many workgroups record.
pub const RECORDED_COUNT: u32 = 3;
/// The device writes the number, counted from 1, of an overrun variable that robust buffer access does not cover.
pub const PRIVATE_OVERRUN: u32 = 4;
/// The device writes the number, counted from 1, of a shared variable that was overrun.
pub const SHARED_OVERRUN: u32 = 5;
/// The device writes the number, counted from 1, of a buffer variable that was overrun.
pub const BUFFER_OVERRUN: u32 = 6;
/// The device writes 1 if an emulated shuffle named a lane outside the wave.
pub const STRAY_SHUFFLE: u32 = 7;
/// Where the lengths of the runtime arrays start.
pub const ARRAY_LENGTHS: u32 = 8;

/// Says where a thread's stream is in the record buffer, and which lane the thread was. Positions count chunks.
///
/// The host sets `start` and `limit`, and the thread sets the rest.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct StreamHeader {
    pub start: u32,
    /// The position at which the stream is full.
    pub limit: u32,
    /// The position after the last record. If it is past `limit`, it tells how long the stream would have been.
    pub end: u32,
    /// The number of the thread's wave in its workgroup.
    pub wave: u32,
    pub lane: u32,
    pub wave_size: u32,
}

/// The size of the header and the offsets of its fields, in words, for the code that runs on the device.
impl StreamHeader {
    pub const WORDS: u32 = in_words(size_of::<Self>());
    pub const START: u32 = in_words(offset_of!(Self, start));
    pub const LIMIT: u32 = in_words(offset_of!(Self, limit));
    pub const END: u32 = in_words(offset_of!(Self, end));
    pub const WAVE: u32 = in_words(offset_of!(Self, wave));
    pub const LANE: u32 = in_words(offset_of!(Self, lane));
    pub const WAVE_SIZE: u32 = in_words(offset_of!(Self, wave_size));
}

const fn in_words(bytes: usize) -> u32 {
    (bytes / size_of::<u32>()) as u32
}

/// The position of the first stream header.
pub fn first_stream_header(debug_info: &DebugInfo) -> u32 {
    ARRAY_LENGTHS + debug_info.buffers().count() as u32
}

/// The headers of all threads of the recorded `workgroups`, by workgroup and then by local index.
pub fn stream_headers<'c>(control: &'c [u32], debug_info: &DebugInfo, workgroups: usize) -> &'c [StreamHeader] {
    let start = first_stream_header(debug_info) as usize;
    let words = workgroups * (debug_info.threads() * StreamHeader::WORDS) as usize;
    bytemuck::cast_slice(&control[start..start + words])
}

/// The loop that ran out of budget, as an index into the loops of the module.
pub fn stopped_loop(control: &[u32]) -> Option<usize> {
    read_index(control, STOPPED_LOOP)
}

/// Reads a word that is zero for nothing, and otherwise counts from 1.
fn read_index(control: &[u32], position: u32) -> Option<usize> {
    (control[position as usize] as usize).checked_sub(1)
}

/// What any thread of an instrumented run did that could crash the driver if the user's own module did it.
pub struct Hazards {
    pub private_overrun: Option<VariableId>,
    pub shared_overrun: Option<VariableId>,
    pub buffer_overrun: Option<VariableId>,
    pub stray_shuffle: bool,
}

impl Hazards {
    pub fn read(control: &[u32], debug_info: &DebugInfo) -> Self {
        let variable = |position| {
            read_index(control, position).filter(|&index| index < debug_info.variables.len()).map(VariableId::new)
        };
        Self {
            private_overrun: variable(PRIVATE_OVERRUN),
            shared_overrun: variable(SHARED_OVERRUN),
            buffer_overrun: variable(BUFFER_OVERRUN),
            stray_shuffle: control[STRAY_SHUFFLE as usize] != 0,
        }
    }

    pub fn any_overrun(&self) -> Option<VariableId> {
        self.buffer_overrun.or(self.shared_overrun).or(self.private_overrun)
    }
}
