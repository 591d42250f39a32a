//! Shared memory and buffers at any step: their contents at the start of the pass, with the recorded writes on top.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::Trace;
use super::reading::Reading;
use super::region::Region;
use super::steps::{StepIndex, StepLane, WaveId};
use super::timeline::{PAGE_BYTES, Page, Timeline, Write};
use crate::scenario::{BufferOffset, PassId, Provenance, ResourceId};
use crate::values::lanes::Lane;
use crate::values::scalar::Scalar;

/// What one region holds at one point of a pass.
pub struct Memory<'t> {
    trace: &'t Trace,
    region: Region,
    pass: PassId,
    /// This is `None` at the start of the pass.
    writes: Option<WritesSoFar>,
}

/// The recorded writes that come before a step.
struct WritesSoFar {
    timeline: Arc<Timeline>,
    before: StepIndex,
    /// The pages that have been rebuilt, by number. A page is rebuilt when it is first read.
    pages: RefCell<HashMap<u32, Page>>,
}

impl Memory<'_> {
    /// The scalar at a byte offset. It is `None` in shared memory that nothing has initialized.
    pub fn read(&self, offset: u32, scalar: Scalar) -> Option<Reading> {
        match self.write_at(offset) {
            Some(write) => Some(Reading { number: scalar.with_bits(write.bits), defined: write.defined }),
            None => self.trace.initial_value(self.region, self.pass, offset, scalar),
        }
    }

    /// The last recorded write of this pass to a byte offset.
    pub fn last_write(&self, offset: u32) -> Option<StepLane> {
        let write = self.write_at(offset)?;
        Some(StepLane { step: write.step, lane: Lane(write.lane.into()) })
    }

    fn write_at(&self, offset: u32) -> Option<Write> {
        let WritesSoFar { timeline, before, pages } = self.writes.as_ref()?;
        let number = offset / PAGE_BYTES;
        let mut pages = pages.borrow_mut();
        let page = pages.entry(number).or_insert_with(|| timeline.page(self.trace, number, *before));
        timeline.write_at(page, offset)
    }
}

/// What gave a place in a buffer its value.
#[derive(Clone, Copy, Debug)]
pub enum Writer {
    /// A recorded store or atomic to `place`, from where the value may since have been copied.
    Step { write: StepLane, place: BufferOffset },
    /// A workgroup that was not recorded.
    Unrecorded,
    /// It is what the first pass finds in this place.
    FirstContents(BufferOffset),
    /// The scenario gives it in some other way, such as with the `set` of a later pass.
    Scenario,
}

/// A timeline that [`Trace::build_indexes`] is to build: that of a region as a wave sees it.
struct WantedTimeline {
    region: Region,
    wave: WaveId,
}

impl Trace {
    /// A region as `wave` sees it, once the steps before `before` are done.
    ///
    /// The writes of workgroups that were not recorded are missing. They appear at the start of the next pass.
    pub fn memory(&self, region: Region, wave: WaveId, before: StepIndex) -> Memory<'_> {
        let timeline = self.timelines.get(self, region, wave);
        let writes = WritesSoFar { timeline, before, pages: RefCell::default() };
        Memory { trace: self, region, pass: self.steps.waves[wave].pass, writes: Some(writes) }
    }

    /// A region at the start of a pass.
    pub fn memory_at_start(&self, region: Region, pass: PassId) -> Memory<'_> {
        Memory { trace: self, region, pass, writes: None }
    }

    /// The recorded write to an address in a buffer that gave it its final value.
    pub fn last_write(&self, buffer: ResourceId, offset: u32) -> Option<StepLane> {
        let place = BufferOffset { buffer, offset };
        match self.writer_before(place, self.end()) {
            Writer::Step { write, place: written } if written == place => Some(write),
            _ => None,
        }
    }

    /// What gave a place in a buffer the value that it has at the start of `pass`. Copies are followed to their source.
    pub fn writer_before(&self, mut place: BufferOffset, pass: PassId) -> Writer {
        let mut pass = pass.min(self.end());
        let value = self.scalar_at_start(place, pass);
        loop {
            match self.passes.get(pass.index()).map_or(Provenance::Kept, |pass| pass.provenance(place)) {
                Provenance::Kept => {}
                Provenance::Copied(source) => place = source,
                Provenance::Set if pass.index() == 0 && self.holds_at_start(place, pass, value) => {
                    return Writer::FirstContents(place);
                }
                Provenance::Set => return Writer::Scenario,
            }
            let Some(earlier) = pass.index().checked_sub(1).map(PassId::new) else {
                // A later transfer before the first pass may have replaced what was copied.
                let is_still_there = self.holds_at_start(place, pass, value);
                return if is_still_there { Writer::FirstContents(place) } else { Writer::Scenario };
            };
            if let Some(write) = self.last_write_in(place.buffer, place.offset, earlier) {
                return Writer::Step { write, place };
            }
            if !self.holds_at_start(place, earlier, value) {
                return Writer::Unrecorded;
            }
            pass = earlier;
        }
    }

    fn last_write_in(&self, buffer: ResourceId, offset: u32, pass: PassId) -> Option<StepLane> {
        let steps = self.pass_steps(pass);
        if steps.is_empty() {
            return None;
        }
        // Every wave of a pass sees the same buffer, so any of them will do.
        let wave = self.steps.wave[steps.end - 1];
        self.memory(Region::Buffer(buffer), wave, StepIndex::new(steps.end)).last_write(offset)
    }

    /// The bytes of the scalar at a place, at the start of a pass. Where no scalar starts, they are those of a word.
    fn scalar_at_start(&self, BufferOffset { buffer, offset }: BufferOffset, pass: PassId) -> &[u8] {
        let size = self.resources[buffer].layout.scalar_at(offset).unwrap_or(Scalar::U32).bytes();
        let rest = self.contents(buffer, pass).get(offset as usize..).unwrap_or_default();
        &rest[..rest.len().min(size as usize)]
    }

    fn holds_at_start(&self, place: BufferOffset, pass: PassId, value: &[u8]) -> bool {
        self.contents(place.buffer, pass).get(place.offset as usize..).is_some_and(|rest| rest.starts_with(value))
    }

    /// Builds every index now, on all cores, so that no later question has to wait for one.
    pub fn build_indexes(&self) {
        self.step_lists();
        self.all_scopes();
        self.wanted_timelines().into_par_iter().for_each(|wanted| {
            self.timelines.get(self, wanted.region, wanted.wave);
        });
        log::debug!("indexed {} steps", self.len());
    }

    /// A buffer has a timeline for each pass, and a shared variable has one for each workgroup.
    fn wanted_timelines(&self) -> Vec<WantedTimeline> {
        let waves = &self.steps.waves;
        let mut wanted = Vec::new();
        for (index, wave) in waves.iter().enumerate() {
            let previous = waves[..index].last();
            if previous.is_some_and(|previous| previous.shares_workgroup_with(wave)) {
                continue;
            }
            let starts_pass = previous.is_none_or(|previous| previous.pass != wave.pass);
            for (variable, _) in self.debug_info(wave.pass).variables() {
                if let Some(region) = self.region(wave.pass, variable)
                    && (starts_pass || matches!(region, Region::Shared(_)))
                {
                    wanted.push(WantedTimeline { region, wave: WaveId::new(index) });
                }
            }
        }
        wanted
    }
}
