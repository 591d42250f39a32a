//! The current access in the Memory view: a row of lanes, a row of places in memory, and an arrow for each lane's access.

use super::contents::Contents;
use super::reword;
use super::sheet::{COLUMNS_LEFT, LABEL_GAP};
use crate::analysis::cost::{AccessCost, StepAccess};
use crate::base::error::counted;
use crate::figure::backdrop::{self, HEADER_HEIGHT};
use crate::figure::cells::{Cell, MAX_LINES, Row, step_cells};
use crate::figure::drawing::{Figure, MARGIN, Stroke};
use crate::figure::hit::Hit;
use crate::figure::legend::Swatch;
use crate::figure::pane_size::PaneSize;
use crate::figure::scene::Scene;
use crate::figure::text::{Align, INDEX_SIZE, TextStyle, shorten_to_width, text_width};
use crate::kernel::{Role, SiteKind};
use crate::report;
use crate::trace::{Reading, Region};
use crate::values::lanes::Lane;

const ROW_HEIGHT: f32 = 22.0;
/// The height between the two rows is this part of the pane's, within limits.
const ARROWS_FRACTION: f32 = 0.07;
const MIN_ARROWS_HEIGHT: f32 = 32.0;
const MAX_ARROWS_HEIGHT: f32 = 60.0;
/// The space between the ends of an arrow and the cells that it joins.
const ARROW_CLEARANCE: f32 = 1.0;
/// How far the stripes reach below the row of lanes.
const STRIPE_OVERHANG: f32 = 4.0;
/// The name of the array and the space around it take at most this part of the pane's width.
const MAX_NAME_FRACTION: f32 = 0.22;
const NAME_PADDING: f32 = MARGIN + LABEL_GAP;

/// The height under the row of places, in which their indices stand.
const INDEX_LINE_HEIGHT: f32 = 18.0;
const INDEX_TEXT_Y: f32 = 10.0;
/// The least space between two indices.
const INDEX_GAP: f32 = 4.0;

/// Draws the current step's access to one of `tables`. The figure is empty if there is none, or if the end is shown.
pub fn draw(scene: &Scene, tables: &[Contents], available: PaneSize) -> Figure {
    let mut figure = Figure::default();
    let Some(region) = scene.trace.accessed_region(&scene.step).filter(|_| !scene.options.at_end) else {
        return figure;
    };
    let name_width = text_width(scene.region_info(region).name, INDEX_SIZE).floor() + 1.0;
    let left = (name_width + NAME_PADDING).min(available.width * MAX_NAME_FRACTION).max(COLUMNS_LEFT);
    let scene = &scene.with_grid(scene.grid.refit(left, available.width));
    let access = WaveAccess::new(scene, region, tables.iter().filter(|own| own.table.region == region).collect());

    figure.heading(&report::label(&scene.step), &access.remarks().join(" · "), scene.theme);
    figure.stack(
        access.diagram((available.height * ARROWS_FRACTION).clamp(MIN_ARROWS_HEIGHT, MAX_ARROWS_HEIGHT).round()),
    );
    if !access.conflicts.is_empty() {
        reword(&mut figure, Swatch::Marked, "bank conflict");
    }
    figure
}

/// The byte offset that one lane reads or writes.
#[derive(Clone, Copy)]
struct LaneAddress {
    lane: Lane,
    offset: u32,
}

/// The accesses of all shown lanes. A *place* is a byte offset that at least one of them reads or writes.
struct WaveAccess<'a, 's> {
    scene: &'a Scene<'a>,
    region: Region,
    /// The tables of the region.
    tables: Vec<&'a Contents<'s>>,
    /// Those of the lanes that are active and in bounds.
    addresses: Vec<LaneAddress>,
    /// The places, in ascending order.
    places: Vec<u32>,
    /// The byte offset under each column, from the left. It has every place, and may have offsets between them.
    columns: Vec<u32>,
    /// The cost for the whole wave, if the model has one.
    cost: Option<AccessCost>,
    /// The places of the lanes that are in a bank conflict.
    conflicts: Vec<u32>,
}

impl<'a, 's> WaveAccess<'a, 's> {
    fn new(scene: &'a Scene<'a>, region: Region, tables: Vec<&'a Contents<'s>>) -> Self {
        let Scene { trace, step, grid, .. } = scene;
        let address = |lane| Some(LaneAddress { lane, offset: trace.address(step, lane)? });
        let addresses: Vec<LaneAddress> = grid.lanes().filter_map(address).collect();

        let mut places: Vec<u32> = addresses.iter().map(|address| address.offset).collect();
        places.sort_unstable();
        places.dedup();

        let value_size = step.site.kind.access().map_or(1, |access| access.layout.size().max(1) as u32);
        let first_lane_column = addresses.first().map_or(0, |address| grid.position(address.lane) as u32);
        let columns = column_offsets(&places, value_size, grid.count, first_lane_column);

        let modelled = StepAccess::of(trace, step);
        let conflicting = modelled.as_ref().map(StepAccess::conflicting_lanes).unwrap_or_default();
        let in_conflict = addresses.iter().filter(|address| conflicting.has(address.lane));
        let conflicts = in_conflict.map(|address| address.offset).collect();
        Self { scene, region, tables, addresses, places, columns, cost: modelled.map(|access| access.cost), conflicts }
    }

    fn is_write(&self) -> bool {
        self.scene.step.site.kind.writes().is_some()
    }

    /// What the heading says after the step's label.
    fn remarks(&self) -> Vec<String> {
        let Scene { trace, step, .. } = self.scene;
        let mut remarks = vec![format!("line {}", step.site.at.line)];
        if let Some(cost) = self.cost {
            remarks.push(cost.to_string());
        }
        let out_of_bounds = step.active.lanes().filter(|&lane| trace.address(step, lane).is_none()).count();
        if out_of_bounds > 0 {
            remarks.push(format!("{} out of bounds", counted(out_of_bounds, "lane")));
        }
        remarks
    }

    /// What each lane read or wrote. For an atomic that writes, that is its operand, and not the old value that it got.
    fn lane_cells(&self) -> Vec<Cell> {
        let step = &self.scene.step;
        let is_atomic_write = self.is_write() && matches!(step.site.kind, SiteKind::Atomic(..));
        step_cells(self.scene, step, if is_atomic_write { Role::Operand } else { Role::Value })
    }

    /// What each place holds after the step. The columns between places stay blank.
    fn place_cells(&self) -> Vec<Cell> {
        let step = &self.scene.step;
        let Some(Contents { memory, .. }) = self.tables.first() else { return Vec::new() };
        let mut scalars = step.site.kind.access().map(|access| access.layout.fixed_scalars()).unwrap_or_default();
        // One more than a cell shows, so that it knows when to add an ellipsis.
        scalars.truncate(MAX_LINES + 1);

        let mut cells = Vec::new();
        for &place in &self.columns {
            if !self.places.contains(&place) {
                cells.push(Cell::default());
                continue;
            }
            let readings: Option<Vec<Reading>> =
                scalars.iter().map(|placed| memory.read(place + placed.offset, placed.scalar)).collect();
            let mut cell = match readings {
                Some(readings) => Cell::of(&readings, self.scene.options.base),
                None => Cell::undefined(),
            };
            cell.marked = self.conflicts.contains(&place);
            cell.lit = self.tables.iter().any(|contents| contents.lit.binary_search(&place).is_ok());
            cell.index = self.indices_of(place).last().map(|&index| index as u32);
            cell.hit = Some(Hit::Memory(self.region, place));
            cells.push(cell);
        }
        cells
    }

    /// The array indices of a place: one in a flat array, and more in a nested one.
    fn indices_of(&self, place: u32) -> Vec<usize> {
        let indices = |contents: &&Contents| Some(contents.table.indices(contents.table.slot_at(place)?.element));
        self.tables.iter().find_map(indices).unwrap_or_default()
    }

    /// The middle of a place's column.
    fn place_x(&self, place: u32) -> f32 {
        let grid = &self.scene.grid;
        grid.column_x(grid.first + self.columns.partition_point(|&offset| offset < place) as u32)
    }

    fn diagram(&self, arrows_height: f32) -> Figure {
        let Scene { grid, theme, .. } = self.scene;
        let lanes = Row::new(self.lane_cells(), grid, ROW_HEIGHT);
        let places = Row::new(self.place_cells(), grid, ROW_HEIGHT);
        let lanes_bottom = HEADER_HEIGHT + lanes.height;
        let places_top = lanes_bottom + arrows_height;
        let places_bottom = places_top + places.height;

        let mut figure = backdrop::numbered(self.scene, lanes_bottom + STRIPE_OVERHANG);
        lanes.draw(&mut figure, grid, HEADER_HEIGHT, theme);
        places.draw(&mut figure, grid, places_top, theme);
        self.draw_arrows(&mut figure, lanes_bottom + ARROW_CLEARANCE, places_top - ARROW_CLEARANCE);
        self.draw_indices(&mut figure, places_bottom + INDEX_TEXT_Y);

        let name = shorten_to_width(self.scene.region_info(self.region).name, INDEX_SIZE, grid.left - NAME_PADDING);
        let style = TextStyle::mono(INDEX_SIZE, theme.text_dim);
        figure.text([grid.left - LABEL_GAP, places_top + places.height / 2.0], Align::End, name, style);

        figure.height = places_bottom + INDEX_LINE_HEIGHT;
        figure
    }

    /// Draws the arrows in the direction in which the data moves: down for a write, and up for a read.
    fn draw_arrows(&self, figure: &mut Figure, top: f32, bottom: f32) {
        let Scene { grid, theme, hovered, .. } = self.scene;
        for &LaneAddress { lane, offset } in &self.addresses {
            let stroke =
                if *hovered == Some(lane) { Stroke::lit_arrow(theme) } else { Stroke::arrow(grid.pitch, theme.accent) };
            let at_lane = [grid.x(lane), top];
            let at_place = [self.place_x(offset), bottom];
            if self.is_write() {
                figure.arrow(at_lane, at_place, grid.pitch, stroke);
            } else {
                figure.arrow(at_place, at_lane, grid.pitch, stroke);
            }
        }
    }

    /// Writes the array indices under each place, or under every few places if indices are wider than columns.
    fn draw_indices(&self, figure: &mut Figure, y: f32) {
        let index_text = |&place| self.indices_of(place).iter().map(usize::to_string).collect::<Vec<_>>().join(",");
        let indices: Vec<String> = self.places.iter().map(index_text).collect();
        let widest = indices.iter().map(|index| text_width(index, INDEX_SIZE)).fold(0.0, f32::max) + INDEX_GAP;
        let interval = (widest / self.scene.grid.pitch).ceil() as usize;

        let style = TextStyle::mono(INDEX_SIZE, self.scene.theme.text_dim);
        for (&place, index) in self.places.iter().zip(indices).step_by(interval) {
            figure.text([self.place_x(place), y], Align::Middle, index, style);
        }
    }
}

/// Chooses the byte offset that stands under each column, from the left.
///
/// Places that are elements of one short stretch keep the gaps between them, so that a stride can be seen. The first of
/// them stands as near as it can to `preferred_column`, so that the arrows of `items[lane]` are vertical. Any other
/// places are packed side by side.
fn column_offsets(places: &[u32], value_size: u32, column_count: u32, preferred_column: u32) -> Vec<u32> {
    let Some(&first) = places.first() else { return Vec::new() };
    let last = places[places.len() - 1];

    let span = (last - first) / value_size;
    let is_aligned = places.iter().all(|place| (place - first).is_multiple_of(value_size));
    if span >= column_count || !is_aligned {
        return places.to_vec();
    }

    let spare_columns = column_count - 1 - span;
    let columns_before = preferred_column.min(first / value_size).min(spare_columns);
    (first - columns_before * value_size..=last).step_by(value_size as usize).collect()
}

#[cfg(test)]
mod tests {
    use super::column_offsets;

    #[test]
    fn nearby_places_keep_their_gaps() {
        assert_eq!(column_offsets(&[40, 48], 4, 8, 0), [40, 44, 48]);
        assert_eq!(column_offsets(&[40, 48], 4, 8, 2), [32, 36, 40, 44, 48]);
    }

    #[test]
    fn distant_or_unaligned_places_are_packed() {
        assert_eq!(column_offsets(&[0, 32], 4, 8, 1), [0, 32]);
        assert_eq!(column_offsets(&[0, 12], 8, 8, 1), [0, 12]);
    }
}
