//! A point in a run: the start of a pass, or just after one of its steps.

use crate::scenario::PassId;
use crate::trace::{Memory, Region, Step, StepIndex, Trace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time {
    pub pass: PassId,
    /// This is `None` at the start of the pass.
    pub step: Option<StepIndex>,
}

impl Time {
    pub fn start_of(pass: PassId) -> Self {
        Self { pass, step: None }
    }

    pub fn end_of(pass: PassId) -> Self {
        Self::start_of(pass.following())
    }

    pub fn after(step: &Step) -> Self {
        Self { pass: step.wave.pass, step: Some(step.index) }
    }

    pub fn before(trace: &Trace, step: &Step) -> Self {
        let pass = step.wave.pass;
        let earlier = trace.wave_steps(step.wave_id)[..trace.count_steps_until(step.wave_id, step.index) - 1].last();
        // The step just before may be another workgroup's, which sees other shared memory.
        let previous = step.index.index().checked_sub(1).map(StepIndex::new);
        let is_near = |previous: &StepIndex| trace.step(*previous).wave.shares_workgroup_with(step.wave);
        Self { pass, step: previous.filter(is_near).or(earlier.copied()) }
    }

    /// The time that is shown at a step. The last step of a pass stands for its end, so that the writes of the
    /// workgroups that were not recorded can be seen even in the last pass.
    pub fn shown_at(trace: &Trace, step: &Step) -> Self {
        let pass = step.wave.pass;
        if step.index.index() + 1 == trace.pass_steps(pass).end { Self::end_of(pass) } else { Self::after(step) }
    }

    /// A region at this time. Shared memory is that of the step's workgroup.
    pub fn memory(self, trace: &Trace, region: Region) -> Memory<'_> {
        match self.step {
            Some(step) => trace.memory(region, trace.step(step).wave_id, StepIndex::new(step.index() + 1)),
            None => trace.memory_at_start(region, self.pass),
        }
    }
}

/// The last recorded step of a pass.
pub fn last_step_of(trace: &Trace, pass: PassId) -> Option<StepIndex> {
    trace.pass_steps(pass).last().map(StepIndex::new)
}
