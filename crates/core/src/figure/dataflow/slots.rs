//! Draws the values of a chart: as cells where they have the space, and else as a strip of colours.

use super::canvas::Canvas;
use super::chart::{Place, Slot};
use super::options::Coloring;
use super::part::Part;
use crate::analysis::stores::VersionId;
use crate::figure::cells::{Cell, Fit, MAX_CELL_RADIUS, NEUTRAL_SHADE, State, draw_cell, draw_cell_text};
use crate::figure::drawing::{Block, Figure, Item, Stroke};
use crate::figure::geometry::Rect;
use crate::figure::hit::Hit;
use crate::figure::legend::Swatch;
use crate::figure::theme::Color;

/// In the window, a strip changes colour at most once in this many points.
const STRIP_GRAIN: f32 = 2.0;
/// A marked value in a strip is at least this wide, and stands out above and below by this much.
const MARK_WIDTH: f32 = 2.0;
const MARK_OVERHANG: f32 = 2.5;
/// The lens gets this many cells on each side of the pointer.
const LENS_REACH: u32 = 8;

/// How far a fill goes from the background to its colour, where a number stands on it.
const NUMBERED_STRENGTH: f32 = 0.45;
const TO_COME_STRENGTH: f32 = 0.65;
const KEPT_STRENGTH: f32 = 0.22;
/// A kept value has a plate behind it, which is lower than a cell by this much at the top and at the bottom.
const PLATE_INSET: f32 = 3.0;
const KEPT_FONT_SCALE: f32 = 0.9;
const MIN_KEPT_FONT_SIZE: f32 = 8.5;

impl Canvas<'_> {
    pub(super) fn draw_slots(&self, figure: &mut Figure, line: usize) {
        let layout = &self.layout.lines[line];
        let slots = self.slots_in_sight(line);
        if layout.is_strip() {
            self.draw_strip(figure, line, slots);
            return self.draw_near_pointer(figure, line);
        }

        for slot in slots {
            let rect = self.layout.cell(Place { line, column: slot.column });
            match layout.font_size {
                Some(size) if slot.is_kept => self.draw_kept(figure, line, slot, rect, size),
                size => {
                    let fit = size.map_or(Fit::NoText, |size| Fit::Horizontal { size });
                    draw_cell(figure, &self.cell(line, slot), rect, NEUTRAL_SHADE, fit, self.scene.theme);
                }
            }
        }
    }

    /// A kept value is only its number, on a plate that hides the arrows which pass behind it.
    fn draw_kept(&self, figure: &mut Figure, line: usize, slot: &Slot, rect: Rect, size: f32) {
        let theme = self.scene.theme;
        let cell = self.cell(line, slot);
        let plate = Rect { y: rect.y + PLATE_INSET, height: rect.height - 2.0 * PLATE_INSET, ..rect };
        figure.fill(plate, MAX_CELL_RADIUS, theme.lane_unchanged);
        if let Some(color) = self.destination_color(slot.version) {
            figure.outline(plate, MAX_CELL_RADIUS, Stroke::hairline(color.faded(TO_COME_STRENGTH)));
        }

        let color = if self.leads_to_selected(line, slot.version) { theme.origin } else { theme.text_faint };
        let size = (size * KEPT_FONT_SCALE).max(MIN_KEPT_FONT_SIZE);
        draw_cell_text(figure, &cell, rect, Fit::Horizontal { size }, color);
        figure.explain(Swatch::State(State::Unchanged), "kept");
        figure.add_target(rect, Hit::DataflowPart(self.part(line, slot.version)));
    }

    fn draw_strip(&self, figure: &mut Figure, line: usize, slots: &[Slot]) {
        let theme = self.scene.theme;
        let pitch = self.layout.lines[line].pitch;
        let grain = if self.is_picture { 1 } else { (STRIP_GRAIN / pitch).ceil() as u32 };

        // Of the values that share a grain, a written one gives the colour, so that no write is lost among kept values.
        let mut runs: Vec<Run> = Vec::new();
        for shared in slots.chunk_by(|left, right| left.column / grain == right.column / grain) {
            let slot = shared.iter().find(|slot| !slot.is_kept).unwrap_or(&shared[0]);
            let run = Run {
                start: shared[0].column,
                end: shared[shared.len() - 1].column + 1,
                fill: self.fill(line, slot, false),
            };
            match runs.last_mut() {
                Some(last) if last.end == run.start && last.fill == run.fill => last.end = run.end,
                _ => runs.push(run),
            }
        }
        let block = |Run { start, end, fill }: Run| {
            let first = self.layout.cell(Place { line, column: start });
            Block { rect: Rect { width: ((end - start) as f32 * pitch).max(1.0), ..first }, fill }
        };
        figure.items.push(Item::Blocks(runs.into_iter().map(block).collect()));

        let mut last_mark_x = f32::MIN;
        for slot in slots.iter().filter(|slot| !slot.is_kept) {
            let is_marked = self.is_marked(slot.version);
            let cell = self.layout.cell(Place { line, column: slot.column });
            if is_marked || (cell.x >= last_mark_x + 1.0 && self.is_lit(slot.version)) {
                let rect = Rect::centered_on(cell.center(), pitch.max(MARK_WIDTH), cell.height + 2.0 * MARK_OVERHANG);
                figure.fill(rect, 0.0, if is_marked { theme.bad } else { theme.origin });
                last_mark_x = cell.x;
            }
        }
    }

    /// A strip has too many values for each to have a target and a text. Only those around the pointer get them.
    fn draw_near_pointer(&self, figure: &mut Figure, line: usize) {
        let Some(pointed) = self.pointed.filter(|pointed| pointed.line == line) else { return };
        let columns = pointed.column.saturating_sub(LENS_REACH)..pointed.column + LENS_REACH + 1;
        let mut hidden = Figure::default();
        for slot in self.slots_in(line, columns) {
            let rect = self.layout.reach_of(Place { line, column: slot.column });
            let cell = Cell { fill: Some(self.fill(line, slot, true)), ..self.cell(line, slot) };
            draw_cell(&mut hidden, &cell, rect, NEUTRAL_SHADE, Fit::NoText, self.scene.theme);
        }
        hidden.items.clear();
        hidden.notes.legend.clear();
        figure.overlay(hidden);
    }

    fn cell(&self, line: usize, slot: &Slot) -> Cell {
        let version = &self.chart.graph.versions[slot.version];
        let mut cell = match version.reading {
            Some(reading) => Cell::of(&[reading], self.scene.options.base),
            None => Cell::undefined(),
        };
        cell.index = Some(version.index);
        cell.hit = Some(Hit::DataflowPart(self.part(line, slot.version)));
        if !slot.is_kept {
            cell.lit = self.is_lit(slot.version);
            cell.marked = self.is_marked(slot.version);
        }
        if !cell.lit || self.coloring != Coloring::Origins {
            cell.fill = Some(self.fill(line, slot, self.layout.lines[line].font_size.is_some()));
        }
        cell
    }

    fn fill(&self, line: usize, slot: &Slot, has_number: bool) -> Color {
        let theme = self.scene.theme;
        let version = &self.chart.graph.versions[slot.version];
        let shade = self.chart.tints.shade(slot.version);
        let full = match (self.destination_color(slot.version), self.coloring) {
            (Some(color), _) if has_number => theme.canvas.towards(color, NUMBERED_STRENGTH),
            (Some(color), _) => color,
            (None, Coloring::Origins) if version.writes.is_empty() => theme.control,
            (None, Coloring::Origins) => theme.shade(NEUTRAL_SHADE),
            (None, _) if has_number => theme.shade(shade),
            (None, _) => theme.shade(NEUTRAL_SHADE).towards(theme.accent, shade),
        };

        let is_repeat = self.chart.lines[line].is_repeat;
        if slot.is_kept && !is_repeat {
            theme.canvas.towards(full, KEPT_STRENGTH)
        } else if is_repeat || self.is_to_come(slot.version) {
            theme.canvas.towards(full, TO_COME_STRENGTH)
        } else {
            full
        }
    }

    /// Whether a write of a value is part of the chosen finding, or differs from the compared run.
    fn is_marked(&self, id: VersionId) -> bool {
        let version = &self.chart.graph.versions[id];
        version.writes.iter().any(|write| self.scene.marked_lanes(write.spot.step).has(write.spot.lane))
    }

    fn part(&self, line: usize, id: VersionId) -> Part {
        let version = &self.chart.graph.versions[id];
        let row = &self.chart.graph.rows[version.row];
        Part {
            pass: row.pass,
            region: self.chart.array(&self.chart.lines[line]).region,
            offset: version.offset,
            reading: version.reading,
            access: version.writes.last().copied().or(version.read),
            write_count: version.writes.len() as u32,
            is_input: !row.kind.is_computed(),
        }
    }
}

/// Neighbouring columns of a strip that have one colour.
struct Run {
    start: u32,
    end: u32,
    fill: Color,
}
