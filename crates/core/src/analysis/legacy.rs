//! The earlier entry points of the GPU engine.

// REMOVE

use super::capture::{CaptureEnd, replay_capture};
use super::checks::{BudgetSource, StepLimit};
use super::findings::Findings;
use crate::kernel::{DebugInfo, Location};
use crate::scenario::Dispatch;
use crate::trace::{Moment, Trace};

pub fn check_capture(dispatch: &Dispatch, trace: &mut Trace, first_step: usize, whole: bool, findings: &mut Findings) {
    let end = if whole { CaptureEnd::Complete } else { CaptureEnd::Truncated };
    replay_capture(dispatch, trace, first_step, end, findings);
}

impl Findings {
    pub fn step_limit(
        &mut self,
        info: &DebugInfo,
        location: Location,
        moment: Option<Moment>,
        budget: u32,
        capped: bool,
    ) {
        let set_by = if capped { BudgetSource::Driver } else { BudgetSource::User };
        self.add_step_limit(info, StepLimit { location, moment, budget, set_by });
    }
}
