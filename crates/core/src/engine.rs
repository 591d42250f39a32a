//! What the simulator and the GPU have in common: each runs one pass at a time, into the same kind of trace.

use crate::analysis::Findings;
use crate::base::error::Result;
use crate::scenario::Dispatch;
use crate::trace::{Machine, Trace};

/// How a pass ended. The default is a pass that ran to its end and was recorded in full.
#[derive(Clone, Copy, Default)]
pub struct PassOutcome {
    /// A thread used up its budget of loop iterations, so no later pass is run.
    pub stopped: bool,
    /// Some of the steps that were to be recorded did not fit in the trace.
    pub cut: bool,
    pub independence: Independence,
}

/// What a pass or a run was proved not to depend on. Each includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Independence {
    #[default]
    Unproved,
    /// No two threads met in memory except across a workgroup barrier, so every schedule gives the same.
    OfSchedule,
    /// The kernel also cannot tell which threads share a wave, so every wave size and order of lanes gives the same.
    OfWaves,
}

/// Something that can run kernels. [`execute`](crate::run::execute) takes one through the passes of a scenario.
pub trait Engine {
    /// Describes the engine for the trace.
    fn machine(&self) -> Machine;

    /// Runs one pass. It updates the buffers in `dispatch`, appends steps to `trace`, and adds faults to `findings`.
    fn run(&mut self, dispatch: &mut Dispatch, trace: &mut Trace, findings: &mut Findings) -> Result<PassOutcome>;
}
