//! Searches the origins of a value for the nearest that a finding has spoiled.

use std::collections::{HashSet, VecDeque};

use super::evidence::Suspect;
use crate::analysis::origins::{Follow, Input, Tracer};
use crate::kernel::Role;
use crate::trace::{FindingKind, StepLane, Trace};

/// The most nodes of the dataflow, and the most values, that one search looks at.
const MAX_WORK: usize = 30_000;
const MAX_VALUES: usize = 2_000;

pub struct Search<'s, 't> {
    trace: &'t Trace,
    suspects: &'s [Suspect<'t>],
    tracer: Tracer<'t>,
}

impl<'s, 't> Search<'s, 't> {
    pub fn new(trace: &'t Trace, suspects: &'s [Suspect<'t>]) -> Self {
        Self { trace, suspects, tracer: Tracer::new(trace, MAX_WORK, Follow::DataAndSteering) }
    }

    /// The values without which a finding would not have happened.
    ///
    /// Those are the indices, lane numbers and branches that led to it. The data that a faulty step merely carries is
    /// no cause of its fault, unless the fault is in what the step computes from it.
    pub fn preconditions(&mut self, suspect: &Suspect) -> Vec<Input> {
        let kind = suspect.finding.kind;
        let faulty = match kind {
            _ if kind.is_race() => suspect.witnesses.len(),
            // Its witnesses are the stores that did happen.
            FindingKind::UnwrittenOutput => 0,
            _ => 1,
        };
        let is_about_operands = matches!(
            kind,
            FindingKind::OversizedShift
                | FindingKind::UndefinedArithmetic
                | FindingKind::NonFinite
                | FindingKind::IntegerOverflow
        );
        let mut found = Vec::new();
        for &spot in suspect.witnesses.iter().take(faulty).flatten() {
            let mut inputs = self.tracer.inputs(spot, 0);
            inputs.retain(|input| input.steers() || is_about_operands);
            // Two accesses that nothing orders are a fault of their own, whichever branch they are in.
            inputs.retain(|input| !(kind.is_race() && input.is_branch(self.trace)));
            found.extend(inputs);
            // A read finds nothing written if it wins a race with the write, and a loop can wait on a racy flag.
            if matches!(kind, FindingKind::UninitializedRead | FindingKind::StepLimit) {
                found.insert(0, Input::Value { spot, scalar: None, steers: true });
            }
        }
        found
    }

    /// The finding that spoils the nearest of `starts` and their origins, among those that `may_be_cause` allows.
    pub fn nearest_cause(&mut self, starts: Vec<Input>, may_be_cause: impl Fn(usize) -> bool) -> Option<usize> {
        let mut pending = VecDeque::from(starts);
        let mut seen = HashSet::new();
        while let Some(input) = pending.pop_front()
            && seen.len() < MAX_VALUES
        {
            let Input::Value { spot, scalar, .. } = input else { continue };
            if !seen.insert(Input::Value { spot, scalar, steers: false }) {
                continue;
            }
            let step = self.trace.step(spot.step);
            let mut candidates = (0..self.suspects.len()).filter(|&index| may_be_cause(index));
            if let Some(cause) = candidates.find(|&index| self.suspects[index].spoils(self.trace, &step, spot.lane)) {
                return Some(cause);
            }
            for scalar in scalar.map_or_else(|| 0..self.scalar_count(spot), |only| only..only + 1) {
                pending.extend(self.tracer.inputs(spot, scalar));
            }
        }
        None
    }

    fn scalar_count(&self, spot: StepLane) -> u32 {
        let column = self.trace.step(spot.step).site.column(Role::Value);
        column.map_or(1, |column| column.layout.fixed_scalar_count() as u32)
    }
}
