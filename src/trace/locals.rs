//! Local variables at any step, rebuilt from the recorded assignments.

use super::{Reading, StepIndex, Trace, WaveId};
use crate::kernel::{FrameId, Outline, Role, SiteId, SiteKind, Space, VariableId};
use crate::lanes::{Lane, LaneMask};
use crate::shape::Leaf;

/// Of a larger variable, only so many scalars are shown.
pub const MOST_SCALARS: usize = 64;
/// How far back an array that is written at run-time indices is followed, in runs of one assignment.
const MOST_RUNS: usize = 512;

/// A variable across the lanes of a wave.
pub struct Local {
    pub leaves: Vec<Leaf>,
    /// For each lane and leaf: its value and the step that set it.
    lanes: Vec<Vec<Option<(Reading, StepIndex)>>>,
}

impl Local {
    pub fn get(&self, lane: Lane, leaf: usize) -> Option<(Reading, StepIndex)> {
        *self.lanes.get(lane.index())?.get(leaf)?
    }

    /// The last step that set any part of it, in any lane.
    pub fn last_set(&self) -> Option<StepIndex> {
        self.lanes.iter().flatten().flatten().map(|(_, step)| *step).max()
    }
}

impl Outline {
    pub fn assignments(&self, variable: VariableId) -> impl Iterator<Item = SiteId> {
        let assigns = move |kind: &SiteKind| matches!(kind, SiteKind::Assign(access) if access.variable == variable);
        (0..).map(SiteId).zip(&self.sites).filter(move |(_, site)| assigns(&site.kind)).map(|(id, _)| id)
    }

    /// The named locals of a call, and the private globals, in the order in which they are first set.
    pub fn locals(&self, frame: FrameId) -> Vec<VariableId> {
        let mut found = Vec::new();
        for site in &self.sites {
            if let SiteKind::Assign(access) = &site.kind
                && self.variables[access.variable].space == Space::Local
                && self.variables[access.variable].frame.is_none_or(|own| own == frame)
                && !found.contains(&access.variable)
            {
                found.push(access.variable);
            }
        }
        found
    }
}

impl Trace {
    /// A local once the step `until` is done.
    pub fn local(&self, wave: WaveId, variable: VariableId, until: StepIndex) -> Local {
        let (own, outline) = (&self.steps.waves[wave], self.outline(self.steps.waves[wave].pass));
        let declared = &outline.variables[variable];
        let mut leaves = declared.shape.leaves(0);
        leaves.truncate(MOST_SCALARS);
        let mut local = Local { lanes: vec![vec![None; leaves.len()]; self.machine.wave_size as usize], leaves };
        // What an earlier call of the function left behind is not this call's.
        let call = outline
            .sites
            .iter()
            .position(|site| matches!(site.kind, SiteKind::Call(frame) if Some(frame) == declared.frame));
        let since = call.and_then(|site| self.last_run(wave, SiteId::new(site), LaneMask::ALL, until));
        for site in outline.assignments(variable) {
            let fixed = outline.sites[site].kind.access().is_some_and(|access| access.bounds.is_empty());
            let (mut open, mut next) = (own.lanes, Some(until));
            for _ in 0..MOST_RUNS {
                let Some(index) =
                    next.and_then(|until| self.last_run(wave, site, open, until)).filter(|&run| Some(run) > since)
                else {
                    break;
                };
                let step = self.step(index);
                for (lane, start) in
                    (step.active & open).lanes().filter_map(|lane| Some((lane, step.address(lane, 0)?)))
                {
                    let first = local.leaves.partition_point(|(offset, _)| *offset < start);
                    for (held, reading) in
                        local.lanes[lane.index()][first..].iter_mut().zip(step.values(Role::Value, lane))
                    {
                        *held = held.filter(|(_, later)| *later > index).or(Some((reading, index)));
                    }
                }
                open = if fixed { open & !step.active } else { open };
                next = index.0.checked_sub(1).map(StepIndex).filter(|_| !open.is_empty());
            }
        }
        local
    }
}
