//! Where undefined values come from, and where they become findings. `sim::taint` explains sources and sinks.

use std::ops::Range;

use super::Interpreter;
use crate::analysis::{Computation, TaintCause, TaintSink, TaintSource, TaintedUse, Tracking};
use crate::kernel::{Location, VariableId};
use crate::sim::program::{Inspection, Register, Slot};
use crate::sim::registers::RegisterFile;
use crate::sim::taint::Taint;
use crate::values::lanes::{Lane, LaneMask};

impl Interpreter<'_, '_> {
    /// Notes that `lanes` get a tainted value in the current step, and returns the taint for it.
    pub(super) fn add_taint_source(&mut self, cause: TaintCause, lanes: LaneMask, location: Location) -> Taint {
        let step = self.current_step().with_lanes(lanes);
        self.workgroup.taint_sources.add(TaintSource { cause, location, step })
    }

    /// The same for an undefined value, which has no taint in a run that tracks something else.
    pub(super) fn add_undefined_source(&mut self, cause: TaintCause, lanes: LaneMask, location: Location) -> Taint {
        if self.tracking() == Tracking::Undefined { self.add_taint_source(cause, lanes, location) } else { Taint::NONE }
    }

    /// Makes the current step the taint source of a scalar in `lanes`.
    pub(super) fn taint_result(&mut self, out: Register, cause: TaintCause, lanes: LaneMask, location: Location) {
        let taint = self.add_taint_source(cause, lanes, location);
        for lane in lanes.lanes() {
            self.wave.registers.set_scalar_taint(out, lane, taint);
        }
    }

    /// Why a scalar is tainted in one lane, if it is.
    pub(super) fn taint_source_of(&self, register: Register, lane: Lane) -> Option<&TaintSource> {
        self.workgroup.taint_sources.source_of(self.wave.registers.scalar_taint(register, lane))
    }

    /// What an inspected instruction has computed in one lane.
    pub(super) fn computation(&self, inspection: &Inspection, lane: Lane) -> Box<Computation> {
        let registers = &self.wave.registers;
        Box::new(Computation {
            operation: inspection.operation,
            operands: inspection.inputs.iter().map(|&input| registers.number(input, lane)).collect(),
            result: registers.number(inspection.out, lane),
        })
    }

    /// Runs an `OpUndef`. A compiler leaves one where it has seen that a variable is read before any write.
    #[inline]
    pub(super) fn make_undefined(&mut self, slots: Range<Slot>, location: Location) {
        self.wave.registers.mark_unwritten(slots.clone());
        self.taint_unwritten_reads(slots, None, location);
    }

    /// Makes the current step the taint source of every word in `slots` that it has read from unwritten memory.
    #[inline]
    pub(super) fn taint_unwritten_reads(
        &mut self,
        slots: impl Iterator<Item = Slot>,
        variable: Option<VariableId>,
        location: Location,
    ) {
        // All words of one read share a source.
        let mut taint = Taint::NONE;
        for slot in slots {
            let lanes = unwritten_lanes(&self.wave.registers, slot);
            if lanes.is_empty() {
                continue;
            }
            if taint == Taint::NONE {
                taint = self.add_undefined_source(TaintCause::Unwritten(variable), lanes, location);
            }
            for lane in lanes.lanes() {
                self.wave.registers.set_taint(slot, lane, taint);
            }
        }
    }

    /// Reports those of `lanes` that are active and bring an undefined `value` to a sink.
    #[inline]
    pub(super) fn check_taint_sink(&mut self, sink: TaintSink, value: Register, lanes: LaneMask, location: Location) {
        let undefined = self.wave.registers.undefined_in(value) & lanes;
        if !undefined.is_empty() {
            self.report_taint_sink(sink, value, undefined, location);
        }
    }

    /// Makes one report for each taint source among `lanes`.
    #[cold]
    fn report_taint_sink(&mut self, sink: TaintSink, value: Register, lanes: LaneMask, location: Location) {
        let mut step = self.current_step();
        if let TaintSink::Branch = sink {
            // The step of a branch is made by the instruction just before it.
            step.nth = step.nth.saturating_sub(1);
        }

        let registers = &self.wave.registers;
        let mut unreported = lanes;
        while let Some(first) = unreported.lowest() {
            let taint = registers.scalar_taint(value, first);
            let has_same_source =
                |&lane: &Lane| registers.scalar_taint(value, lane).source_index() == taint.source_index();
            let alike: LaneMask = unreported.lanes().filter(has_same_source).collect();
            unreported = unreported & !alike;

            if let Some(source) = self.workgroup.taint_sources.source_of(taint) {
                let tainted_use = TaintedUse {
                    step: step.with_lanes(alike),
                    location,
                    sink,
                    value: registers.number(value, first),
                    source,
                    wanted_lane: taint.wanted_lane(),
                };
                self.pass.checks.report_tainted_use(&mut self.workgroup.checks, &tainted_use);
            }
        }
    }
}

/// The active lanes in which a slot holds unwritten memory that has no taint source yet.
#[inline]
fn unwritten_lanes(registers: &RegisterFile, slot: Slot) -> LaneMask {
    let undefined = registers.undefined_in_slot(slot);
    undefined.lanes().filter(|&lane| registers.taint(slot, lane) == Taint::UNWRITTEN).collect()
}
