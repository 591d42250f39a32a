//! Local variables at any step, rebuilt from the recorded assignments.
//!
//! A scalar holds what its latest assignment gave it. So for each site that assigns to the variable, we walk that
//! site's runs backwards from the step in question, until we have seen it set every scalar in every lane. Where two
//! sites set the same scalar, the later step wins.

use super::Trace;
use super::assignment::{Assignment, ScalarSet, tracked_scalars};
use super::reading::Reading;
use super::step::Step;
use super::step_lists::ChunkSummary;
use super::steps::{StepIndex, WaveId};
use crate::kernel::{DebugInfo, FrameId, Role, SiteId, SiteKind, Space, VariableId};
use crate::values::lanes::{Lane, LaneMask};
use crate::values::layout::PlacedScalar;

/// A local variable at one step, in every lane of a wave.
pub struct Local {
    /// The variable's first [`MAX_SCALARS`](super::MAX_SCALARS) scalars.
    pub scalars: Vec<PlacedScalar>,
    /// Lane after lane, the value of each of those scalars, or `None` if nothing has assigned it.
    values: Vec<Option<LocalValue>>,
}

/// What one scalar of a local variable holds in one lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LocalValue {
    pub reading: Reading,
    /// The step that assigned it.
    pub set_at: StepIndex,
}

impl Local {
    /// The value of the `nth` scalar in a lane, unless nothing has assigned it.
    pub fn value(&self, lane: Lane, nth: usize) -> Option<LocalValue> {
        if nth >= self.scalars.len() {
            return None;
        }
        *self.values.get(lane.index() * self.scalars.len() + nth)?
    }

    /// The last step that assigned any part of the variable, in any lane.
    pub fn last_set(&self) -> Option<StepIndex> {
        self.values.iter().flatten().map(|value| value.set_at).max()
    }

    /// Drops the values that some lanes were given before a step.
    pub(super) fn forget_before(&mut self, step: StepIndex, lanes: LaneMask) {
        let count = self.scalars.len();
        for lane in lanes.lanes() {
            for value in self.values.iter_mut().skip(lane.index() * count).take(count) {
                value.take_if(|known| known.set_at < step);
            }
        }
    }

    /// Takes a lane's values from a step, starting at the scalar `first`. Values from later steps are kept.
    fn assign(&mut self, step: &Step, lane: Lane, first: usize) {
        let lane_start = lane.index() * self.scalars.len();
        let values = &mut self.values[lane_start + first..lane_start + self.scalars.len()];
        for (value, reading) in values.iter_mut().zip(step.values(Role::Value, lane)) {
            if value.is_none_or(|known| known.set_at <= step.index) {
                *value = Some(LocalValue { reading, set_at: step.index });
            }
        }
    }
}

/// The scalars for which the backward walk over one site has not yet found an assignment.
struct Pending {
    by_lane: Vec<ScalarSet>,
    /// The lanes whose set is not empty.
    lanes: LaneMask,
}

impl Pending {
    fn new(scalars: ScalarSet, lanes: LaneMask, wave_size: u32) -> Self {
        let mut by_lane = vec![0; wave_size as usize];
        for lane in lanes.lanes() {
            by_lane[lane.index()] = scalars;
        }
        Self { by_lane, lanes: if scalars == 0 { LaneMask::NONE } else { lanes } }
    }

    /// Whether any run in a chunk could set a pending scalar.
    fn may_be_set_in(&self, chunk: &ChunkSummary) -> bool {
        if (chunk.active & self.lanes).is_empty() {
            return false;
        }
        let Some(assigned) = &chunk.assigned else { return true };
        assigned.iter().zip(&self.by_lane).any(|(assigned, pending)| assigned & pending != 0)
    }

    /// Removes scalars of a lane, and returns whether any of them was pending.
    fn remove(&mut self, lane: Lane, scalars: ScalarSet) -> bool {
        let pending = &mut self.by_lane[lane.index()];
        if *pending & scalars == 0 {
            return false;
        }
        *pending &= !scalars;
        if *pending == 0 {
            self.lanes = self.lanes & !LaneMask::only(lane);
        }
        true
    }
}

/// The steps of one wave whose assignments count.
struct Lifetime {
    wave: WaveId,
    /// The step that called the variable's function. What an earlier call left in the variable does not count.
    call: Option<StepIndex>,
    /// The last step that counts.
    until: StepIndex,
}

impl Trace {
    /// A local variable of a wave, once the step `until` is done.
    pub fn local(&self, wave: WaveId, variable: VariableId, until: StepIndex) -> Local {
        let debug_info = self.debug_info(self.steps.waves[wave].pass);
        let declaration = &debug_info.variables[variable];
        let scalars = tracked_scalars(&declaration.layout);
        let values = vec![None; scalars.len() * self.machine.wave_size as usize];
        let mut local = Local { scalars, values };

        let lifetime = Lifetime { wave, call: self.last_call(wave, variable, until), until };
        for &site in self.scopes_of(wave).assignments(variable) {
            self.apply_latest_runs(site, &lifetime, &mut local);
        }
        local
    }

    /// The last step, at or before `until`, at which any of `lanes` assigned to a local in this call of its function.
    pub(super) fn last_assignment(
        &self,
        wave: WaveId,
        variable: VariableId,
        lanes: LaneMask,
        until: StepIndex,
    ) -> Option<StepIndex> {
        let sites = self.scopes_of(wave).assignments(variable);
        let last = sites.iter().filter_map(|&site| self.last_run(wave, site, lanes, until)).max();
        if last > self.last_call(wave, variable, until) { last } else { None }
    }

    /// The last step that called a variable's function. The entry point and an inlined function have none.
    fn last_call(&self, wave: WaveId, variable: VariableId, until: StepIndex) -> Option<StepIndex> {
        let frame = self.debug_info(self.steps.waves[wave].pass).variables[variable].frame?;
        self.last_run(wave, self.scopes_of(wave).call_site(frame)?, LaneMask::ALL, until)
    }

    /// Gives each scalar of `local`, in each lane, the last value that one site assigned to it.
    fn apply_latest_runs(&self, site: SiteId, lifetime: &Lifetime, local: &mut Local) {
        let wave = &self.steps.waves[lifetime.wave];
        let Some(assignment) = Assignment::of(self.debug_info(wave.pass), site) else { return };
        let mut pending = Pending::new(assignment.may_set(), wave.lanes, self.machine.wave_size);

        for chunk in self.step_lists().chunks(lifetime.wave, site, lifetime.until).rev() {
            if !pending.may_be_set_in(chunk.summary) {
                continue;
            }
            for &index in chunk.runs.iter().rev() {
                if pending.lanes.is_empty() || lifetime.call.is_some_and(|call| index <= call) {
                    return;
                }
                let step = self.step(index);
                assignment.for_each_lane(&step, |lane, scalars| {
                    if pending.remove(lane, scalars) {
                        local.assign(&step, lane, scalars.trailing_zeros() as usize);
                    }
                });
            }
        }
    }
}

impl DebugInfo {
    /// The sites that assign to a local variable.
    pub fn assignments(&self, variable: VariableId) -> impl Iterator<Item = SiteId> {
        let sites = (0..self.sites.len()).map(SiteId::new);
        sites.filter(move |&site| matches!(&self.sites[site].kind, SiteKind::Assign(to) if to.variable == variable))
    }

    /// All named locals of a call, in scope or not, and the private globals, in the order of their first assignments.
    pub fn locals(&self, frame: FrameId) -> Vec<VariableId> {
        let mut locals = Vec::new();
        for site in &self.sites {
            let SiteKind::Assign(access) = &site.kind else { continue };
            let variable = &self.variables[access.variable];
            let in_scope = variable.frame.is_none_or(|owner| owner == frame);
            if variable.space == Space::Local && in_scope && !locals.contains(&access.variable) {
                locals.push(access.variable);
            }
        }
        locals
    }
}
