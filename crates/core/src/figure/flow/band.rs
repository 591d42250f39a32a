//! A band is everything that Flow draws for one entry. This file reads its contents and measures it.
//!
//! ```text
//!    gap
//!    operand row    only for a wave operation whose operand is not already in the band above
//!    links          only for a wave operation; any other band has a gap here
//!    main row       cells, or just a line for a step that has no value
//! ```

use super::entries::Entry;
use super::label::Label;
use super::links;
use super::results::result_cells;
use crate::figure::cells::{Cell, Row, step_cells};
use crate::figure::scene::Scene;
use crate::kernel::{DependencyKind, Role, SiteKind};
use crate::trace::Step;
use crate::values::lanes::LaneMask;

/// The space above a row that no links lead into.
pub const ROW_GAP: f32 = 7.0;
const ROW_HEIGHT: f32 = 26.0;
/// The height of a branch's row, and of a step that has no value.
const THIN_ROW_HEIGHT: f32 = 18.0;

pub struct Band<'t> {
    pub entry: Entry<'t>,
    pub label: Label,
    /// The main row. A folded entry has none, and nor has a step without a value, such as a barrier.
    pub row: Option<Row>,
    pub operand: Option<Operand>,
}

/// The operand of a wave operation, from which links lead down to the result.
pub struct Operand {
    pub row: Row,
    pub label: Label,
    /// Whether the main row of the band above has the same values. If so, the links start there, and `row` is not drawn.
    pub is_shown_above: bool,
    pub links_height: f32,
}

impl<'t> Band<'t> {
    pub fn new(scene: &Scene, entry: Entry<'t>) -> Self {
        let label = Label::of(&entry);
        if entry.fold().is_some() {
            return Self { entry, label, row: None, operand: None };
        }
        let row = main_row(scene, &entry);
        let operand = Operand::of(scene, &entry.step);
        Self { entry, label, row, operand }
    }

    pub fn main_row_height(&self) -> f32 {
        self.row.as_ref().map_or(THIN_ROW_HEIGHT, |row| row.height)
    }

    pub fn height(&self) -> f32 {
        let above_main_row = match &self.operand {
            None => ROW_GAP,
            Some(operand) if operand.is_shown_above => operand.links_height,
            Some(operand) => ROW_GAP + operand.row.height + operand.links_height,
        };
        above_main_row + self.main_row_height()
    }

    /// If the band above shows this band's operand, lets the links start from there, and lights its cells instead.
    pub fn attach_to(&mut self, above: &mut Band) {
        let Some(operand) = &mut self.operand else { return };
        let Some(row_above) = &mut above.row else { return };

        let is_repeated = |(cell, above): (&Cell, &Cell)| !cell.has_text() || cell.lines == above.lines;
        operand.is_shown_above = operand.row.cells.iter().zip(&row_above.cells).all(is_repeated);
        if operand.is_shown_above {
            for (cell, above) in operand.row.cells.iter().zip(&mut row_above.cells) {
                above.lit |= cell.lit;
            }
        }
    }

    /// Makes the band show its own operand again, for when the band above is dropped.
    pub fn detach(&mut self) {
        if let Some(operand) = &mut self.operand {
            operand.is_shown_above = false;
        }
    }
}

fn main_row(scene: &Scene, entry: &Entry) -> Option<Row> {
    let site = entry.step.site;
    if site.columns.is_empty() {
        return None;
    }
    let min_height = if matches!(site.kind, SiteKind::Branch) { THIN_ROW_HEIGHT } else { ROW_HEIGHT };
    Some(Row::new(result_cells(scene, entry), &scene.grid, min_height))
}

impl Operand {
    /// Returns `None` unless the step is a wave operation that has an operand and links.
    fn of(scene: &Scene, step: &Step) -> Option<Self> {
        step.site.column(Role::Operand)?;
        let links_height = links::height(step, &scene.grid)?;

        let lit = lanes_feeding_lit_results(scene, step);
        let mut cells = step_cells(scene, step, Role::Operand);
        for (cell, lane) in cells.iter_mut().zip(scene.grid.lanes()) {
            cell.lit = lit.has(lane);
        }

        Some(Self {
            row: Row::new(cells, &scene.grid, ROW_HEIGHT),
            label: Label::Plain(operand_name(step).unwrap_or_else(|| "operand".into())),
            is_shown_above: false,
            links_height,
        })
    }
}

/// The lanes whose operands go into a result that is lit.
fn lanes_feeding_lit_results(scene: &Scene, step: &Step) -> LaneMask {
    let mut lanes = LaneMask::NONE;
    for lane in step.active.lanes() {
        if scene.is_lit(step.index, lane) {
            lanes |= step.contributors(lane);
        }
    }
    lanes
}

/// The name of the variable that a wave operation's operand is a plain copy of.
fn operand_name(step: &Step) -> Option<String> {
    let copy = step.site.dependencies.iter().find(|feed| feed.kind == DependencyKind::Copy)?;
    let source = &step.debug_info.sites[*copy.sites.first()?];
    source.kind.access()?;
    Some(step.debug_info.site_name(source))
}
