//! Local variables at any step, rebuilt from the recorded assignments.

use super::{Reading, Step, StepIndex, Trace, WaveId};
use crate::kernel::{Access, DebugInfo, FrameId, Role, SiteId, SiteKind, Space, VariableId};
use crate::values::lanes::{Lane, LaneMask};
use crate::values::layout::{Layout, Leaf};

/// Of a larger variable, only so many scalars are shown.
pub const MAX_SCALARS: usize = 64;

/// A bit for each of those.
pub(super) type Scalars = u64;

/// A variable across the lanes of a wave.
pub struct Local {
    pub leaves: Vec<Leaf>,
    /// For each lane and leaf: its value and the step that set it.
    held: Vec<Option<(Reading, StepIndex)>>,
}

/// What one scalar of a local variable holds in one lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LocalValue {
    pub reading: Reading,
    /// The step that assigned it.
    pub set_at: StepIndex,
}

impl Local {
    pub fn value(&self, lane: Lane, leaf: usize) -> Option<LocalValue> {
        let held = *self.held.get(lane.index() * self.leaves.len() + leaf).filter(|_| leaf < self.leaves.len())?;
        held.map(|(reading, set_at)| LocalValue { reading, set_at })
    }

    /// Takes the values of a step, from the scalar `first` on, except where a later step has set them.
    fn set(&mut self, step: &Step, lane: Lane, first: usize) {
        let own = &mut self.held[lane.index() * self.leaves.len()..][first..self.leaves.len()];
        for (held, reading) in own.iter_mut().zip(step.values(Role::Value, lane)) {
            *held = held.filter(|(_, later)| *later > step.index).or(Some((reading, step.index)));
        }
    }

    /// The last step that set any part of it, in any lane.
    pub fn last_set(&self) -> Option<StepIndex> {
        self.held.iter().flatten().map(|(_, step)| *step).max()
    }
}

/// What one site sets of a local's first scalars.
pub(super) struct Assignment<'t> {
    access: &'t Access,
    leaves: Vec<Leaf>,
    /// Where it starts at the first scalar.
    scalars: Scalars,
}

fn first_scalars(count: usize) -> Scalars {
    Scalars::MAX.unbounded_shr(MAX_SCALARS.saturating_sub(count) as u32)
}

fn first_leaves(layout: &Layout) -> Vec<Leaf> {
    let mut leaves = layout.leaves(0);
    leaves.truncate(MAX_SCALARS);
    leaves
}

impl<'t> Assignment<'t> {
    pub(super) fn of(debug_info: &'t DebugInfo, site: SiteId) -> Option<Self> {
        let SiteKind::Assign(access) = &debug_info.sites[site].kind else { return None };
        let scalars = first_scalars(access.layout.scalar_count(0) as usize);
        Some(Self { access, leaves: first_leaves(&debug_info.variables[access.variable].layout), scalars })
    }

    pub(super) fn is_fixed(&self) -> bool {
        self.access.bounds.is_empty()
    }

    fn starting_at(&self, offset: u32) -> Scalars {
        let first = self.leaves.partition_point(|(own, _)| *own < offset);
        self.scalars.unbounded_shl(first as u32) & first_scalars(self.leaves.len())
    }

    /// Calls `visit` with each lane of a run that is in bounds, and the scalars that it sets.
    pub(super) fn each_lane(&self, run: &Step, mut visit: impl FnMut(Lane, Scalars)) {
        run.each_address(0, |lane, _, offset| visit(lane, self.starting_at(offset)));
    }
}

impl DebugInfo {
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
        let (own, debug_info) = (&self.steps.waves[wave], self.debug_info(self.steps.waves[wave].pass));
        let declared = &debug_info.variables[variable];
        let (leaves, lanes) = (first_leaves(&declared.layout), self.machine.wave_size as usize);
        let mut local = Local { held: vec![None; leaves.len() * lanes], leaves };
        // What an earlier call of the function left behind is not this call's.
        let call = debug_info
            .sites
            .iter()
            .position(|site| matches!(site.kind, SiteKind::Call(frame) if Some(frame) == declared.frame));
        let since = call.and_then(|site| self.last_run(wave, SiteId::new(site), LaneMask::ALL, until));
        for site in debug_info.assignments(variable) {
            let Some(assignment) = Assignment::of(debug_info, site) else { continue };
            let scope = match assignment.is_fixed() {
                true => assignment.starting_at(assignment.access.offset),
                false => first_scalars(local.leaves.len()),
            };
            // For each lane, the scalars whose last setting by this site is still to be found.
            let mut open: Vec<Scalars> =
                (0..lanes).map(|lane| if own.lanes.has(Lane::new(lane)) { scope } else { 0 }).collect();
            let mut open_lanes = if scope == 0 { LaneMask::NONE } else { own.lanes };
            'runs: for (runs, stretch) in self.stretches(wave, site, until).rev() {
                let sets_nothing = |set: &[Scalars]| set.iter().zip(&open).all(|(set, open)| set & open == 0);
                if (stretch.lanes & open_lanes).is_empty() || stretch.set.as_deref().is_some_and(sets_nothing) {
                    continue;
                }
                for run in runs.iter().rev().map(|&index| self.step(index)) {
                    if Some(run.index) <= since || open_lanes.is_empty() {
                        break 'runs;
                    }
                    assignment.each_lane(&run, |lane, scalars| {
                        if open[lane.index()] & scalars != 0 {
                            local.set(&run, lane, scalars.trailing_zeros() as usize);
                            open[lane.index()] &= !scalars;
                            if open[lane.index()] == 0 {
                                open_lanes = open_lanes & !LaneMask::only(lane);
                            }
                        }
                    });
                }
            }
        }
        local
    }
}
