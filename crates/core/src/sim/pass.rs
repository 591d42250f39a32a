//! What all the workgroups of a pass have in common.

use std::ops::Range;

use super::buffers::Buffers;
use super::program::Program;
use super::recorder::Recorder;
use super::settings::Settings;
use super::unwritten_buffers::UnwrittenBuffers;
use crate::analysis::Checks;
use crate::base::progress::Progress;
use crate::base::random::Random;
use crate::kernel::{Kernel, VariableId};
use crate::scenario::{Dispatch, PassId};

/// The facts of a pass, which stay the same while it runs.
///
/// Most are copied out of the [`Dispatch`], which cannot be read while its buffers are being written.
#[derive(Clone)]
pub struct Plan<'a> {
    pub pass: PassId,
    pub kernel: &'a Kernel,
    pub program: &'a Program,
    pub settings: Settings,
    /// The number of workgroups along x, y and z.
    pub workgroups: [u32; 3],
    /// The workgroups whose steps go into the trace.
    pub recorded: Range<u32>,
    /// The most loop iterations that one thread may run.
    pub iteration_budget: u32,
    pub progress: &'a Progress,
    /// For each variable, the index of the buffer that is bound to it. Other variables have a zero that is not used.
    buffer_indices: Vec<usize>,
}

impl<'a> Plan<'a> {
    pub fn new(dispatch: &Dispatch<'a>, program: &'a Program, settings: Settings) -> Self {
        let pass = dispatch.pass();
        let kernel = dispatch.kernel();
        let mut buffer_indices = Vec::new();
        for (variable, _) in kernel.debug_info.variables() {
            buffer_indices.push(pass.resource(variable).map_or(0, |buffer| buffer.index()));
        }

        Self {
            pass: dispatch.pass_id,
            kernel,
            program,
            settings,
            workgroups: pass.workgroups,
            recorded: dispatch.recorded.clone(),
            iteration_budget: dispatch.limits.iterations,
            progress: dispatch.progress,
            buffer_indices,
        }
    }

    /// The index among the scenario's buffers of the one that is bound to `variable`.
    #[inline]
    pub fn buffer_index(&self, variable: VariableId) -> usize {
        self.buffer_indices[variable.index()]
    }
}

/// What the workgroups on one core read and change as they run.
pub struct PassState<'a> {
    pub plan: Plan<'a>,
    pub buffers: Buffers<'a>,
    pub checks: Checks<'a>,
    pub recorder: Recorder<'a>,
    /// The source of a random schedule's decisions. The other schedules have none.
    pub random: Option<Random>,
    /// It is there only if the pass can meet bytes of a buffer that nobody has written.
    pub unwritten: Option<&'a mut UnwrittenBuffers>,
    /// In a trial, how many more atomic writes to buffers the running workgroup makes before it is held up.
    pub writes_before_stall: Option<u32>,
}

impl<'a> PassState<'a> {
    /// The state of a pass that runs in a set order, and on buffers that are all initialized.
    pub fn new(plan: Plan<'a>, buffers: Buffers<'a>, checks: Checks<'a>, recorder: Recorder<'a>) -> Self {
        Self { plan, buffers, checks, recorder, random: None, unwritten: None, writes_before_stall: None }
    }
}
