//! Forms that return tuples, kept until their callers have moved to the named structs.

use super::{Local, Memory, Reading, Region, StepHeaders, StepIndex, Steps, Trace};
use crate::scenario::{PassId, ResourceId};
use crate::values::lanes::Lane;
use crate::values::layout::Layout;

impl Local {
    pub fn get(&self, lane: Lane, leaf: usize) -> Option<(Reading, StepIndex)> {
        self.value(lane, leaf).map(|value| (value.reading, value.set_at))
    }
}

impl Memory<'_> {
    pub fn writer(&self, offset: u32) -> Option<(StepIndex, Lane)> {
        self.last_write(offset).map(|write| (write.step, write.lane))
    }
}

impl Trace {
    pub fn describe(&self, pass: PassId, region: Region) -> (&str, &Layout, usize) {
        let info = self.region_info(pass, region);
        (info.name, info.layout, info.size)
    }

    pub fn write_before(&self, buffer: ResourceId, offset: u32, pass: PassId) -> Option<(StepIndex, Lane)> {
        self.last_write_before(buffer, offset, pass).map(|write| (write.step, write.lane))
    }

    pub fn final_write(&self, buffer: ResourceId, offset: u32) -> Option<(StepIndex, Lane)> {
        self.last_write(buffer, offset).map(|write| (write.step, write.lane))
    }
}

impl Steps {
    pub fn join(parts: impl Iterator<Item = (Self, usize)>) -> Self {
        Self::from_parts(parts.map(|(steps, word_count)| StepHeaders { steps, word_count }), Vec::new())
    }

    pub fn swap_words(&mut self, words: Vec<u32>) -> Vec<u32> {
        std::mem::replace(&mut self.words, words)
    }
}
