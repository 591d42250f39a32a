//! Lays out the buffers of one dispatch for the child process.

use super::build::{Built, ENTRY};
use super::control::{self, BAND, QUAD_BYTES};
use super::protocol::{Allocation, Bound, Code, Pipeline, Recording, Slot, Submission};
use super::untouched::Untouched;
use lanescope_core::kernel::{BindingKind, Descriptor};
use lanescope_core::scenario::Dispatch;
use lanescope_core::scenario::ResourceId;

/// The pass's buffers come first in the dispatch, and Lanescope's own after them.
pub struct Job {
    pub submission: Submission,
    pub buffers: Vec<ResourceId>,
    /// What the first of Lanescope's own buffers starts with.
    pub control: Vec<u32>,
}

impl Job {
    /// With the buffers of the pass, and nothing bound.
    fn new(dispatch: &Dispatch, pipeline: Pipeline) -> Self {
        let mut buffers: Vec<ResourceId> = dispatch.pass().bindings.iter().map(|(_, buffer)| *buffer).collect();
        buffers.sort_unstable();
        buffers.dedup();
        let allocation = |&buffer: &ResourceId| Allocation {
            size: dispatch.contents[buffer.index()].len() as u64,
            read_back: dispatch.writes(buffer),
        };
        let submission = Submission {
            pipeline,
            workgroups: dispatch.pass().workgroups,
            buffers: buffers.iter().map(allocation).collect(),
            bindings: Vec::new(),
            push_constants: Vec::new(),
            repeats: 1,
            recording: None,
        };
        Self { submission, buffers, control: Vec::new() }
    }

    /// Fills the next slot with a buffer of the pass, which grows if it has fewer bytes.
    fn bind(&mut self, buffer: ResourceId, bytes: u64) {
        let buffer = self.buffers.partition_point(|other| *other < buffer);
        let allocation = &mut self.submission.buffers[buffer];
        allocation.size = allocation.size.max(bytes);
        self.submission.bindings.push(Bound { buffer, bytes });
    }

    /// Fills the next slot with a new buffer.
    fn bind_new(&mut self, allocation: Allocation) {
        self.submission.bindings.push(Bound { buffer: self.submission.buffers.len(), bytes: allocation.size });
        self.submission.buffers.push(allocation);
    }

    pub fn untouched(dispatch: &Dispatch, untouched: &Untouched) -> Self {
        let mut job = Self::new(dispatch, untouched.pipeline.clone());
        for contents in &untouched.contents {
            match contents.buffer(dispatch) {
                Some(buffer) => job.bind(buffer, contents.bytes(dispatch)),
                None => job.bind_new(Allocation { size: contents.bytes(dispatch), read_back: false }),
            }
        }
        if let Some(buffer) = untouched.push_constants.and_then(|variable| dispatch.pass().buffer(variable)) {
            job.submission.push_constants = dispatch.contents[buffer.index()].clone();
        }
        job.submission.push_constants.resize(untouched.pipeline.push_constant_bytes as usize, 0);
        job
    }

    /// `rooms` has the capacity of each stream, in units of 16 bytes, for each band of recording threads.
    pub fn rewritten(dispatch: &Dispatch, built: &Built, budget: u32, rooms: &[u32]) -> Self {
        let pass = dispatch.pass();
        let debug_info = &dispatch.kernel().debug_info;
        let slot = |binding| Slot { descriptor: Descriptor { set: 0, binding }, kind: BindingKind::Storage };
        let pipeline = Pipeline {
            code: Code::SpirV(built.spirv.clone()),
            entry: ENTRY.into(),
            workgroup_size: built.workgroup_size,
            slots: (0..pass.bindings.len() as u32 + control::OUR_BUFFERS).map(slot).collect(),
            push_constant_bytes: 0,
        };
        let mut job = Self::new(dispatch, pipeline);
        job.control = vec![0; control::LENGTHS as usize];
        job.control[control::BUDGET as usize] = budget;
        job.control[control::FIRST_RECORDED as usize] = dispatch.recorded.start;
        job.control[control::RECORDED as usize] = dispatch.recorded.len() as u32;
        for &(variable, buffer) in &pass.bindings {
            let layout = &debug_info.variables[variable].layout;
            let size = dispatch.contents[buffer.index()].len();
            job.control.push(layout.tail_len(size));
            // wgpu wants room for one element even in an empty array, and for the padding of a struct.
            let least = layout.tail().map_or(1, |(offset, list)| u64::from(offset + list.stride));
            job.bind(buffer, least.max(size as u64).next_multiple_of(16));
        }
        let spare = control::spare_quads(debug_info, built.mask_words);
        let mut end = 0;
        for room in rooms {
            job.control.extend((end..end + BAND).flat_map(|start| [start, start + room * BAND, start, 0, 0, 0]));
            end += (room + spare) * BAND;
        }
        job.bind_new(Allocation { size: job.control.len() as u64 * 4, read_back: true });
        job.bind_new(Allocation { size: u64::from(end.max(1)) * QUAD_BYTES, read_back: false });
        job.submission.recording = (!rooms.is_empty()).then(|| Recording {
            debug_info: debug_info.clone(),
            pass: dispatch.index,
            workgroups: dispatch.recorded.clone(),
            mask_words: built.mask_words,
        });
        job
    }
}
