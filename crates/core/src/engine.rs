//! What the two engines have in common: each runs one pass at a time, into the same trace.

use crate::analysis::Findings;
use crate::base::error::Result;
use crate::scenario::Dispatch;
use crate::trace::{Machine, Trace};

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
    fn run(&mut self, dispatch: &mut Dispatch, trace: &mut Trace, findings: &mut Findings) -> Result<End>;
}
