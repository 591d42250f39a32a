//! The cells of an entry's main row: what each lane got from the step.

use super::entries::Entry;
use super::parts::Parts;
use crate::figure::cells::{Cell, State, part_letter, step_cells};
use crate::figure::hit::Hit;
use crate::figure::scene::Scene;
use crate::kernel::{Role, SiteKind, WaveOp};
use crate::trace::{Local, Reading, Step, StepLane};
use crate::values::lanes::Lane;

/// A cell for each lane of the grid.
pub fn result_cells(scene: &Scene, entry: &Entry) -> Vec<Cell> {
    let step = &entry.step;
    let destination = entry.destination();
    let marked = scene.marked_lanes(destination.index);
    let parts = Parts::of(step, scene.grid);
    let partly_assigned = partly_assigned_local(scene, destination);

    let mut cells = step_cells(scene, step, shown_role(step));
    for (cell, lane) in cells.iter_mut().zip(scene.grid.lanes()) {
        // The row also stands for the step that names the value.
        cell.lit |= step.active.has(lane) && scene.is_lit(destination.index, lane);
        cell.marked |= marked.has(lane);
        cell.group = parts.part_of(lane);

        if cell.state == State::Set {
            show_mask_by_lane(cell, step, lane);
        } else if cell.state == State::Inactive
            && let Some(local) = &partly_assigned
            && let Some(kept) = kept_cell(scene, local, lane)
        {
            *cell = kept;
        }
    }
    cells
}

/// A row shows the step's value. An atomic that has none, such as a store, shows its operand.
fn shown_role(step: &Step) -> Role {
    let is_atomic = matches!(step.site.kind, SiteKind::Atomic(..));
    if is_atomic && step.site.column(Role::Value).is_none() { Role::Operand } else { Role::Value }
}

/// A mask of four words would not fit a cell. A ballot shows each lane's own bit, and a match the letter of its part.
fn show_mask_by_lane(cell: &mut Cell, step: &Step, lane: Lane) {
    match (step.wave_op(), cell.group) {
        (Some(WaveOp::Ballot), _) => {
            let bit = Cell::bit(step.mask(Role::Value, lane), lane);
            cell.lines = bit.lines;
            cell.value = bit.value;
        }
        (Some(WaveOp::Match), Some(part)) => cell.lines = vec![part_letter(part)],
        _ => {}
    }
}

/// The variable that a step assigns as a whole, if some lanes are inactive and may still hold a value from another
/// assignment.
fn partly_assigned_local(scene: &Scene, step: &Step) -> Option<Local> {
    let SiteKind::Assign(access) = &step.site.kind else { return None };
    let is_whole_variable = access.path.is_empty();
    let has_inactive_lanes = step.active != step.wave.lanes;
    if is_whole_variable && has_inactive_lanes && step.debug_info.assignments(access.variable).count() > 1 {
        Some(scene.trace.local(step.wave_id, access.variable, step.index))
    } else {
        None
    }
}

/// The value that an inactive lane keeps in a variable, if it has set all of the variable before.
fn kept_cell(scene: &Scene, local: &Local, lane: Lane) -> Option<Cell> {
    let set_at = local.value(lane, 0)?.set_at;
    let mut readings: Vec<Reading> = Vec::new();
    for index in 0..local.scalars.len() {
        readings.push(local.value(lane, index)?.reading);
    }

    let mut cell = Cell::of(&readings, scene.options.base);
    cell.hit = Some(Hit::Value(StepLane { step: set_at, lane }));
    if cell.state == State::Set {
        cell.state = State::Unchanged;
    }
    Some(cell)
}
