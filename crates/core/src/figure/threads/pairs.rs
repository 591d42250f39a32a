//! Reads the values that the threads of one step have in each of two runs.

use crate::analysis::Alignment;
use crate::figure::cells::{Cell, Scale, State};
use crate::figure::flow::{Component, Contents, MaskColumn, Strip};
use crate::figure::hit::Hit;
use crate::figure::scene::Scene;
use crate::figure::variables::{holds_ballot, mask_text};
use crate::kernel::Role;
use crate::report;
use crate::trace::{Base, Step, StepLane, Trace, WaveId};
use crate::values::lanes::{Lane, LaneMask};

/// The run that the scene's is compared with.
#[derive(Clone, Copy)]
pub struct OtherRun<'t> {
    pub trace: &'t Trace,
    pub alignment: &'t Alignment,
}

impl<'t> OtherRun<'t> {
    pub(super) fn differing_lanes(&self, step: &Step) -> LaneMask {
        self.alignment.differences[0][step.index.index()]
    }

    /// The number of the wave that holds each lane's thread in the other run.
    pub(super) fn wave_numbers(&self, scene: &Scene) -> Vec<Option<u32>> {
        let wave = scene.step.wave;
        let member = self.trace.steps.waves.iter().position(|other| other.shares_workgroup_with(wave));
        let workgroup = member.into_iter().flat_map(|member| self.trace.workgroup_waves(WaveId::new(member)));
        let mut by_thread = vec![None; scene.step.debug_info.threads() as usize];
        for other in workgroup.map(|id| &self.trace.steps.waves[id]) {
            for &thread in &other.threads {
                if let Some(number) = by_thread.get_mut(usize::from(thread)) {
                    *number = Some(other.number);
                }
            }
        }
        scene.grid.lanes().map(|lane| *by_thread.get(wave.thread(lane)? as usize)?).collect()
    }

    /// In a sentence, how the threads of a step compare with their twins.
    pub fn summary(&self, step: &Step) -> String {
        let differing = self.differing_lanes(step);
        let Some(lane) = differing.lowest() else {
            return if self.alignment.twin_step(step.index).is_none() {
                "The other run did not record this step.".into()
            } else if self.alignment.differs_at(step.index) {
                "The values agree, but the other run takes more steps around here.".into()
            } else {
                "Every thread agrees at this step.".into()
            };
        };
        let count = format!("{} of {} threads", differing.count(), step.active.count());
        let verb = if differing.count() == 1 { "differs" } else { "differ" };
        let thread = step.wave.thread(lane).unwrap_or_default();
        let Some(twin) = self.alignment.twin(step, lane, self.trace) else {
            return format!("{count} {verb}: in the other run, thread {thread} does not take this step.");
        };

        let scalar = self.differing_scalar(step);
        let own = step.values(Role::Value, lane);
        let other = self.trace.step(twin.step).values(Role::Value, twin.lane);
        match (own.get(scalar), other.get(scalar)) {
            (Some(own), Some(other)) if own != other && !holds_mask(step) => {
                let [own, other] = [own, other].map(|reading| reading.text(Base::Decimal));
                format!("{count} {verb}: thread {thread} has {own} here, and {other} in the other run.")
            }
            _ => format!("{count} {verb}, starting with thread {thread}."),
        }
    }

    /// The first scalar of a step's value in which its first differing thread differs, or else 0.
    fn differing_scalar(&self, step: &Step) -> usize {
        let Some(lane) = self.differing_lanes(step).lowest() else { return 0 };
        let Some(twin) = self.alignment.twin(step, lane, self.trace) else { return 0 };
        let other = self.trace.step(twin.step).values(Role::Value, twin.lane);
        step.values(Role::Value, lane).iter().zip(&other).position(|(own, other)| own != other).unwrap_or(0)
    }

    /// A step's row from each run, with the same thread in each column. Of several scalars, it has the first that differs.
    pub(super) fn strip(&self, scene: &Scene, step: &Step) -> Strip {
        let scalar = self.differing_scalar(step);
        let mut label = report::label(step);
        if let Some(column) = step.site.column(Role::Value)
            && !holds_mask(step)
            && let Some(placed) = column.layout.fixed_scalars().get(scalar)
        {
            label += &column.layout.path_to(placed.offset);
        }

        if self.alignment.twin_step(step.index).is_none() {
            label += " (only here)";
        }

        let mut own_cells = Vec::new();
        let mut other_cells = Vec::new();
        for lane in scene.grid.lanes() {
            let index = step.wave.thread(lane);
            let marked = self.differing_lanes(step).has(lane);
            let own = if step.active.has(lane) { cell(scene, step, lane, scalar) } else { Cell::off(step.wave, lane) };
            let other = match self.alignment.twin(step, lane, self.trace) {
                Some(twin @ StepLane { step, lane }) => {
                    Cell { hit: Some(Hit::Value(twin)), ..cell(scene, &self.trace.step(step), lane, scalar) }
                }
                None => Cell::off(step.wave, lane),
            };
            own_cells.push(Cell { index, marked, ..own });
            other_cells.push(Cell { index, marked, ..other });
        }

        // The two rows have one scale, so that equal values have equal shades.
        let scale = Scale::of(own_cells.iter().chain(&other_cells));
        for cell in own_cells.iter_mut().chain(&mut other_cells) {
            cell.fill = Some(scene.theme.shade(scale.shade(cell)));
        }
        let row = |tag, cells| Component::new(tag, cells, Vec::new(), &scene.grid);
        let rows = vec![row("here", own_cells), row("other", other_cells)];
        Strip::new(Contents { rows, ..Contents::default() }, &label, &scene.grid, 0.0)
    }
}

fn holds_mask(step: &Step) -> bool {
    holds_ballot(step.debug_info, step.site) || MaskColumn::of(step, Role::Value).is_some()
}

/// One scalar of an active lane's value. Of a ballot it is the lane's own bit, and any other mask is in hexadecimal.
fn cell(scene: &Scene, step: &Step, lane: Lane, scalar: usize) -> Cell {
    if holds_ballot(step.debug_info, step.site) {
        return Cell::bit(step.mask(Role::Value, lane), lane);
    }
    if let Some(column) = MaskColumn::of(step, Role::Value)
        && step.values(Role::Value, lane).iter().all(|reading| reading.defined)
    {
        return Cell::with_text(mask_text(column.mask(lane), column.first_lane));
    }
    match step.values(Role::Value, lane).get(scalar) {
        Some(&reading) => Cell::of(&[reading], scene.options.base),
        None => Cell::empty(State::Set),
    }
}
