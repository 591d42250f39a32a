//! Clicks on elements of memory, which lead to the stores that wrote them, in whichever workgroup those ran.

use lanescope_core::analysis::{BufferOffset, Input, writer_of, written_before};
use lanescope_core::figure::View;
use lanescope_core::figure::memory::likely_writer;
use lanescope_core::scenario::PassId;
use lanescope_core::trace::{Region, StepIndex, Trace};

use super::inspecting::{FINDING_ORIGINS, scalar_name};
use crate::app::App;
use crate::app::jobs::{BufferByte, Goal, Reply};

impl App {
    /// Selects the value at a byte offset of a region. In an output that nothing has written yet, that is the value
    /// which the run leaves there.
    pub(super) fn click_element(&mut self, region: Region, offset: u32) {
        let Some(shown) = &self.shown else { return };
        let Some(step) = shown.step().map(|step| step.index) else { return };
        let trace = shown.trace.clone();
        let shows_end = self.view == View::Memory && self.view_options.at_end;
        self.query(FINDING_ORIGINS, move |_| {
            let so_far = if shows_end { None } else { Some(writer_after_step(&trace, region, offset, step)) };
            Ok(Reply::Writer(match so_far {
                None | Some(Input::Given(_) | Input::Set { .. }) => final_writer(&trace, region, offset),
                Some(writer) => writer,
            }))
        });
    }

    /// Runs again, to record the workgroup that wrote what a buffer holds when a pass starts.
    pub(super) fn record_writer(&mut self, BufferOffset { buffer, offset }: BufferOffset, pass: PassId) {
        let Some(shown) = &self.shown else { return };
        let news = format!("No recorded workgroup wrote {}.", scalar_name(&shown.trace, buffer, offset));
        if shown.scenario.is_none() {
            return self
                .tell(format!("{news} A saved trace cannot be run again: open its scenario to find the store."));
        }
        let likely_workgroup = likely_writer(&shown.trace, buffer, offset, pass);
        self.rerun_with(self.options.clone(), Goal::Writer(BufferByte { buffer, offset, pass, likely_workgroup }));
        self.tell(format!("{news} Running again to record the one that did."));
    }
}

/// Where the value that a place in memory holds after a step came from.
fn writer_after_step(trace: &Trace, region: Region, offset: u32, step: StepIndex) -> Input {
    let step = trace.step(step);
    let memory = trace.memory(region, step.wave_id, StepIndex(step.index.0 + 1));
    match (memory.last_write(offset), region) {
        (Some(write), _) => writer_of(trace, write, offset),
        (None, Region::Buffer(buffer)) => written_before(trace, buffer, offset, step.wave.pass),
        (None, Region::Shared(_)) => Input::Unwritten,
    }
}

/// Where the value that a place in memory holds at the end of the run came from.
fn final_writer(trace: &Trace, region: Region, offset: u32) -> Input {
    let Region::Buffer(buffer) = region else { return Input::Unwritten };
    match written_before(trace, buffer, offset, trace.end()) {
        // An output that still holds its first value may have been overwritten with that same value.
        Input::Given(_) | Input::Set { .. }
            if trace.resources[buffer].is_output && !trace.records_every_workgroup() =>
        {
            Input::Unrecorded { at: BufferOffset { buffer, offset }, pass: trace.end() }
        }
        writer => writer,
    }
}
