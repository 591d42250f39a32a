//! What the two engines have in common: each runs one pass at a time, into the same trace.

use std::ops::Range;

use crate::analysis::Findings;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::limits::Limits;
use crate::progress::Progress;
use crate::scenario::{BufferId, Pass, Scenario};
use crate::trace::{Machine, Trace};

/// One pass to run.
pub struct Work<'a> {
    pub scenario: &'a Scenario,
    pub index: usize,
    /// The buffers, which the pass changes.
    pub contents: &'a mut [Vec<u8>],
    /// The workgroups whose steps go into the trace.
    pub recorded: Range<u32>,
    /// The bytes that those steps may take.
    pub room: u64,
    pub limits: &'a Limits,
    pub progress: &'a Progress,
}

impl<'a> Work<'a> {
    pub fn pass(&self) -> &'a Pass {
        &self.scenario.passes[self.index]
    }

    pub fn kernel(&self) -> &'a Kernel {
        &self.scenario.kernels[self.pass().kernel]
    }

    /// Whether the pass may change a buffer.
    pub fn writes(&self, buffer: BufferId) -> bool {
        let variables = &self.kernel().outline.variables;
        self.pass().bindings.iter().any(|&(variable, own)| own == buffer && variables[variable].usage.written)
    }
}

/// How a pass ended.
#[derive(Clone, Copy, Default)]
pub struct End {
    /// It ran out of budget, so no later pass runs.
    pub stopped: bool,
    /// Its steps did not all fit.
    pub cut: bool,
}

pub trait Engine {
    fn machine(&self) -> Machine;
    fn run(&mut self, work: &mut Work, trace: &mut Trace, findings: &mut Findings) -> Result<End>;
}
