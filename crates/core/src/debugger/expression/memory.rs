//! Reads shared memory, buffers and uniforms for an expression, and says where the trace does not know their values.
//!
//! A trace has the steps of only some workgroups. The others write buffers too, at times that it cannot tell. So a
//! scalar of a buffer counts as known only if the recorded writes account for the value that the pass leaves in it.

use super::value::{LaneValue, Unknown, Value};
use crate::kernel::VariableId;
use crate::scenario::{BufferOffset, Provenance, ResourceId};
use crate::trace::{Memory, Region, Step, StepIndex, Trace};
use crate::values::layout::PlacedScalar;

/// One variable in memory, once a step is done.
pub(super) struct MemoryReader<'t> {
    trace: &'t Trace,
    step: Step<'t>,
    now: Memory<'t>,
    /// This is `None` if no other workgroup can change the variable.
    written: Option<WrittenBuffer<'t>>,
}

/// A buffer that the kernel writes.
struct WrittenBuffer<'t> {
    id: ResourceId,
    /// What the recorded steps of the pass leave in it.
    replayed: Memory<'t>,
    /// Several workgroups may write one of its scalars: on purpose, or in a run that has errors.
    may_be_contended: bool,
}

impl<'t> MemoryReader<'t> {
    /// Returns `None` if the pass binds nothing to the variable.
    pub fn new(trace: &'t Trace, step: &Step<'t>, variable: VariableId) -> Option<Self> {
        let pass = step.wave.pass;
        let region = trace.region(pass, variable)?;
        let is_written = trace.passes[pass].resources.iter().any(|bound| {
            let usage = step.debug_info.variables[bound.variable].usage;
            Region::Buffer(bound.resource) == region && (usage.written || usage.atomic)
        });
        let written = match region {
            Region::Buffer(id) if is_written => {
                let end = StepIndex::new(trace.pass_steps(pass).end);
                let usage = step.debug_info.variables[variable].usage;
                let may_be_contended = usage.atomic || usage.coherent || trace.errors().next().is_some();
                Some(WrittenBuffer { id, replayed: trace.memory(region, step.wave_id, end), may_be_contended })
            }
            _ => None,
        };
        let now = trace.memory(region, step.wave_id, StepIndex::new(step.index.index() + 1));
        Some(Self { trace, step: *step, now, written })
    }

    pub fn read(&self, placed: PlacedScalar) -> LaneValue {
        if !self.is_accounted_for(placed) && !self.trace.records_all_of(self.step.wave.pass) {
            return Err(Unknown::OtherWorkgroup);
        }
        Value::of_reading(self.now.read(placed.offset, placed.scalar).ok_or(Unknown::Unwritten)?)
    }

    fn is_accounted_for(&self, PlacedScalar { offset, scalar }: PlacedScalar) -> bool {
        let Some(WrittenBuffer { id, replayed, may_be_contended }) = &self.written else { return true };
        // A recorded write that is still to come hides whatever other workgroups wrote before it.
        if *may_be_contended && self.now.last_write(offset) != replayed.last_write(offset) {
            return false;
        }
        let next = self.step.wave.pass.following();

        // If the scenario sets the scalar for the next pass, the value that this pass left in it is lost.
        let place = BufferOffset { buffer: *id, offset };
        if self.trace.passes.get(next.index()).is_some_and(|pass| pass.provenance(place) != Provenance::Kept) {
            return false;
        }
        let left = scalar.read(self.trace.contents(*id, next), offset as usize);
        replayed.read(offset, scalar).is_some_and(|reading| !reading.defined || reading.number.bits == left.bits)
    }
}
