//! Reads the cells of a row from the trace: one for each lane of the scene's grid.

use std::ops::Range;

use super::cell::Cell;
use crate::figure::hit::Hit;
use crate::figure::scene::Scene;
use crate::kernel::Role;
use crate::trace::{Local, Reading, Step, StepLane, Wave};
use crate::values::lanes::Lane;

/// What each lane recorded at a step: its value or its operand, as `role` says.
pub fn step_cells(scene: &Scene, step: &Step, role: Role) -> Vec<Cell> {
    let is_wave_operand = role == Role::Operand && step.wave_op().is_some();
    let marked = scene.marked_lanes(step.index);

    let mut cells = Vec::with_capacity(scene.grid.count as usize);
    for lane in scene.grid.lanes() {
        if !step.active.has(lane) {
            cells.push(Cell::off(step.wave, lane));
            continue;
        }

        let mut cell = Cell::of(&step.values(role, lane), scene.options.base);
        if is_wave_operand {
            // Origins and findings name the operation's result, so they say nothing about this cell.
            cell.hit = Some(Hit::Operand(StepLane { step: step.index, lane }));
        } else {
            cell.hit = Some(Hit::Value(StepLane { step: step.index, lane }));
            cell.lit = scene.is_lit(step.index, lane);
            cell.marked = marked.has(lane);
        }
        cells.push(cell);
    }
    cells
}

/// What each lane holds in some scalars of a local variable. `scalars` are indices into [`Local::scalars`].
pub fn local_cells(scene: &Scene, wave: &Wave, local: &Local, scalars: Range<usize>) -> Vec<Cell> {
    let cell = |lane| local_cell(scene, local, scalars.clone(), lane).unwrap_or_else(|| Cell::off(wave, lane));
    scene.grid.lanes().map(cell).collect()
}

/// Returns `None` if the lane has set none of the scalars yet.
fn local_cell(scene: &Scene, local: &Local, scalars: Range<usize>, lane: Lane) -> Option<Cell> {
    let mut readings = Vec::with_capacity(scalars.len());
    let mut last_set = None;
    for index in scalars {
        if let Some(value) = local.value(lane, index) {
            readings.push(value.reading);
            last_set = last_set.max(Some(value.set_at));
        } else {
            readings.push(Reading { number: local.scalars[index].scalar.with_bits(0), defined: false });
        }
    }

    let step = last_set?;
    Some(Cell {
        lit: scene.is_lit(step, lane),
        marked: scene.marked_lanes(step).has(lane),
        hit: Some(Hit::Value(StepLane { step, lane })),
        ..Cell::of(&readings, scene.options.base)
    })
}
