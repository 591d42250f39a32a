//! Reads the cells of a strip from the trace: what each lane brought to a step, or got from it.

use super::entries::Entry;
use super::masks::MaskColumn;
use super::parts::Parts;
use super::strip::{Component, Contents};
use crate::figure::cells::{Cell, State};
use crate::figure::hit::Hit;
use crate::figure::scene::Scene;
use crate::kernel::{Column, Role, SiteKind};
use crate::trace::{Local, Reading, Step, StepLane};
use crate::values::lanes::{Lane, LaneMask};
use crate::values::scalar::ScalarKind;

/// A value with more scalars than this has rows only for the first.
const MAX_COMPONENTS: usize = 8;
const MAX_TILE_ROWS: usize = 16;
/// It tells the bits of one mask from a 0 or a 1 in each lane.
const BITS_TAG: &str = "bits";

/// One column of a step, with all that decides how its cells look.
pub struct Shown<'s> {
    scene: &'s Scene<'s>,
    step: &'s Step<'s>,
    column: &'s Column,
    lit: LaneMask,
    marked: LaneMask,
    parts: Parts,
    /// The variable whose values the inactive lanes keep.
    kept: Option<Local>,
    /// Whether a finding says that its undefined values are used.
    is_harmful: bool,
}

impl<'s> Shown<'s> {
    /// The value of an entry. An atomic that has none, such as a store, shows its operand.
    pub fn result(scene: &'s Scene<'s>, entry: &'s Entry<'s>, is_harmful: bool) -> Option<Self> {
        let step = &entry.step;
        let column = step.site.column(Role::Value).or(step.site.column(Role::Operand))?;
        // The row also stands for the step that names the value.
        let destination = entry.destination();
        let is_lit = |&lane: &Lane| scene.is_lit(step.index, lane) || scene.is_lit(destination.index, lane);
        Some(Self {
            scene,
            step,
            column,
            lit: step.active.lanes().filter(is_lit).collect(),
            marked: scene.marked_lanes(step.index) | scene.marked_lanes(destination.index),
            parts: Parts::of(step),
            kept: partly_assigned_local(scene, destination),
            is_harmful,
        })
    }

    /// The operand of a wave operation. A cell is lit if it goes into a result that is.
    pub fn operand(scene: &'s Scene<'s>, step: &'s Step<'s>, is_harmful: bool) -> Option<Self> {
        let column = step.site.column(Role::Operand)?;
        let lit_results = step.active.lanes().filter(|&lane| scene.is_lit(step.index, lane));
        let lit = lit_results.fold(LaneMask::NONE, |lanes, lane| lanes | step.contributors(lane));
        Some(Self { scene, step, column, lit, marked: LaneMask::NONE, parts: Parts::of(step), kept: None, is_harmful })
    }

    /// `field` is what the tags of the rows start with.
    pub fn contents(&self, field: &str) -> Contents {
        let Self { scene: Scene { grid, .. }, step, column, .. } = self;
        let by_lane: Vec<Vec<Reading>> = grid.lanes().map(|lane| step.readings(column, lane)).collect();

        if let Some(masks) = MaskColumn::of(step, column.role) {
            // One undefined word spoils a mask, so the cell is made from that word if there is one.
            let worst = |readings: &[Reading]| readings.iter().min_by_key(|reading| reading.defined).copied();
            let mut cells: Vec<Cell> =
                grid.lanes().zip(&by_lane).map(|(lane, all)| self.cell(lane, worst(all))).collect();
            let bit_columns = masks.rewrite(&mut cells, grid);
            let tag = if field.is_empty() && masks.is_drawn_by_lane(grid) { BITS_TAG } else { field };
            let rows = vec![Component::new(tag, cells, Vec::new(), grid)];
            return Contents { rows, is_mask: true, bit_columns, ..Contents::default() };
        }

        let scalars = column.layout.fixed_scalars();
        let tile = column.layout.as_tile();
        if tile.is_some_and(|tile| grid.first >= tile.columns) {
            return Contents::default();
        }
        let max_rows = if tile.is_some() { MAX_TILE_ROWS } else { MAX_COMPONENTS };
        let mut contents = Contents { left_out: scalars.len().saturating_sub(max_rows), tile, ..Contents::default() };
        for (nth, placed) in scalars.iter().enumerate().take(max_rows) {
            let is_integer = matches!(placed.scalar.kind, ScalarKind::Uint | ScalarKind::Int);
            let mut cells = Vec::with_capacity(by_lane.len());
            let mut integers = Vec::with_capacity(by_lane.len());
            for (lane, readings) in grid.lanes().zip(&by_lane) {
                // The lanes past the last column of a tile hold nothing of it.
                if tile.is_some_and(|tile| lane.0 >= tile.columns) {
                    cells.push(Cell::default());
                    integers.push(None);
                    continue;
                }
                let reading = readings.get(nth).copied();
                integers
                    .push(reading.filter(|reading| is_integer && reading.defined).map(|reading| reading.number.bits));
                let kept = if reading.is_none() { self.kept_cell(lane, nth) } else { None };
                cells.push(kept.unwrap_or_else(|| self.cell(lane, reading)));
            }
            let path = if scalars.len() > 1 { column.layout.path_to(placed.offset) } else { String::new() };
            contents.rows.push(Component::new(&format!("{field}{path}"), cells, integers, grid));
        }
        contents
    }

    /// The cell of a lane, which is inactive if it has no reading.
    fn cell(&self, lane: Lane, reading: Option<Reading>) -> Cell {
        let Self { scene, step, column, .. } = self;
        let Some(reading) = reading else { return Cell::off(step.wave, lane) };
        let spot = StepLane { step: step.index, lane };
        let is_wave_operand = column.role == Role::Operand && step.wave_op().is_some();
        Cell {
            lit: self.lit.has(lane),
            marked: self.marked.has(lane),
            harmful: self.is_harmful,
            group: self.parts.part_of(lane),
            hit: Some(if is_wave_operand { Hit::Operand(spot) } else { Hit::Value(spot) }),
            ..Cell::of(&[reading], scene.options.base)
        }
    }

    /// The value that an inactive lane keeps in one scalar of the variable, if it has set that before.
    fn kept_cell(&self, lane: Lane, nth: usize) -> Option<Cell> {
        let value = self.kept.as_ref()?.value(lane, nth)?;
        let mut cell = Cell::of(&[value.reading], self.scene.options.base);
        cell.hit = Some(Hit::Value(StepLane { step: value.set_at, lane }));
        if cell.state == State::Set {
            cell.state = State::Unchanged;
        }
        Some(cell)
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
