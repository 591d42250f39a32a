//! Strips with a square for each lane, on which the user paints a mask or a partition with the pointer.

use egui::accesskit::Role;
use egui::{Align2, Pos2, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};
use lanescope_core::figure::{Color, Font, part_letter};
use lanescope_core::trace::Trace;
use lanescope_core::values::lanes::{Lane, LaneMask};

use crate::app::panels::{Panels, describe_widget};
use crate::app::shown::Shown;
use crate::app::style::{color, font};

const MAX_COLUMNS: u32 = 16;
const MAX_SQUARE_SIZE: Vec2 = vec2(26.0, 22.0);
const TEXT_SIZE: f32 = 9.0;
/// At small wave sizes a strip still has a square for each thread, up to this many, so that it suits larger sizes too.
const MAX_THREAD_SQUARES: u32 = 32;

/// What a drag paints. It is decided where the drag starts.
#[derive(Default)]
pub struct Brush {
    /// A drag over a mask turns lanes on if it started on one that was off, and otherwise turns them off.
    turns_on: bool,
    /// A drag over a partition spreads the part of this lane. A part's own number changes when another part empties.
    first_lane: Option<Lane>,
}

/// What a strip shows.
#[derive(Clone, Copy)]
enum Contents<'c> {
    Mask(LaneMask),
    Partition(&'c [LaneMask]),
}

/// Where the squares of a strip lie. They fill rows from the top left.
struct Squares {
    corner: Pos2,
    size: Vec2,
    columns: u32,
    count: u32,
}

/// How one square is drawn.
struct SquareStyle {
    text: String,
    fill: Color,
    ink: Color,
}

impl Panels<'_> {
    pub(super) fn lane_strips(&mut self, ui: &mut Ui, shown: &Shown) {
        for buffer in &shown.controls.buffers {
            if let Some(mask) = buffer.mask {
                self.mask_strip(ui, &shown.trace, &buffer.name, mask);
            }
        }
        for buffer in &shown.controls.buffers {
            if let Some(parts) = &buffer.partition {
                self.partition_strip(ui, &shown.trace, &buffer.name, parts);
            }
        }
    }

    fn mask_strip(&mut self, ui: &mut Ui, trace: &Trace, buffer: &str, mask: LaneMask) {
        ui.label(self.caption(format!("{buffer} · click or drag to change")));
        let Some(lane) = self.strip(ui, buffer, square_count(trace, &[mask]), Contents::Mask(mask)) else { return };
        if drag_starts(ui) {
            self.state.inputs.brush.turns_on = !mask.has(lane);
        }
        let only_lane = LaneMask::only(lane);
        let painted = if self.state.inputs.brush.turns_on { mask | only_lane } else { mask & !only_lane };
        if painted != mask {
            self.set_input(&["buffers", buffer, "mask"], painted.to_string().into());
        }
    }

    fn partition_strip(&mut self, ui: &mut Ui, trace: &Trace, buffer: &str, parts: &[LaneMask]) {
        ui.label(self.caption(format!("{buffer} · drag to spread a part, Shift-click to start one")));
        let Some(lane) = self.strip(ui, buffer, square_count(trace, parts), Contents::Partition(parts)) else { return };
        if drag_starts(ui) {
            self.state.inputs.brush.first_lane = Some(lane);
        }
        let starts_part = drag_starts(ui) && ui.input(|input| input.modifiers.shift);
        let target = match self.state.inputs.brush.first_lane {
            Some(first_lane) if !starts_part => part_of(parts, first_lane),
            _ => None,
        };
        let painted = move_lane(parts, lane, target);
        if painted != parts {
            self.set_input(&["buffers", buffer, "partition"], painted.iter().map(ToString::to_string).collect());
        }
    }

    /// Draws `count` squares, and returns the lane that is being pressed.
    fn strip(&mut self, ui: &mut Ui, buffer: &str, count: u32, contents: Contents) -> Option<Lane> {
        let columns = count.min(MAX_COLUMNS);
        let size = Vec2::splat(ui.available_width() / columns as f32).min(MAX_SQUARE_SIZE);
        let whole_size = size * vec2(columns as f32, count.div_ceil(columns) as f32);
        let (rect, response) = ui.allocate_exact_size(whole_size, Sense::click_and_drag());
        describe_widget(&response, Role::Grid, format_args!("Lanes of {buffer}"));

        let squares = Squares { corner: rect.min, size, columns, count };
        for lane in (0..count).map(Lane) {
            let SquareStyle { text, fill, ink } = self.square_style(contents, lane);
            let outline = if self.state.hovered_lane == Some(lane) { self.theme.text } else { fill };
            let square = squares.rect(lane).shrink(1.5);
            ui.painter().rect(square, 3.0, color(fill), Stroke::new(1.5, color(outline)), StrokeKind::Inside);
            ui.painter().text(square.center(), Align2::CENTER_CENTER, text, font(Font::Mono, TEXT_SIZE), color(ink));
        }

        if let Some(lane) = response.hover_pos().and_then(|pointer| squares.lane_at(pointer)) {
            self.state.next_hovered_lane = Some(lane);
        }
        squares.lane_at(response.interact_pointer_pos()?)
    }

    fn square_style(&self, contents: Contents, lane: Lane) -> SquareStyle {
        let theme = self.theme;
        let unused = SquareStyle { text: lane.to_string(), fill: theme.control, ink: theme.text_faint };
        match contents {
            Contents::Mask(mask) if mask.has(lane) => SquareStyle { fill: theme.accent, ink: theme.canvas, ..unused },
            Contents::Mask(_) => unused,
            Contents::Partition(parts) => match part_of(parts, lane) {
                Some(part) => SquareStyle { text: part_letter(part), fill: theme.group_fill(part), ink: theme.text },
                None => unused,
            },
        }
    }
}

impl Squares {
    fn rect(&self, Lane(lane): Lane) -> Rect {
        let column_and_row = vec2((lane % self.columns) as f32, (lane / self.columns) as f32);
        Rect::from_min_size(self.corner + column_and_row * self.size, self.size)
    }

    fn lane_at(&self, pointer: Pos2) -> Option<Lane> {
        (0..self.count).map(Lane).find(|&lane| self.rect(lane).contains(pointer))
    }
}

fn drag_starts(ui: &Ui) -> bool {
    ui.input(|input| input.pointer.any_pressed())
}

/// A strip covers the wave, and every lane that the masks name.
fn square_count(trace: &Trace, masks: &[LaneMask]) -> u32 {
    let threads = trace.kernels[0].threads().min(MAX_THREAD_SQUARES);
    let mut count = trace.machine.wave_size.max(threads);
    for Lane(last) in masks.iter().filter_map(|mask| mask.highest()) {
        count = count.max((last + 1).next_power_of_two());
    }
    count
}

fn part_of(parts: &[LaneMask], lane: Lane) -> Option<usize> {
    parts.iter().position(|part| part.has(lane))
}

/// Moves a lane into the part with the index `target`, or else into a new part. A part that empties is dropped.
fn move_lane(parts: &[LaneMask], lane: Lane, target: Option<usize>) -> Vec<LaneMask> {
    let only_lane = LaneMask::only(lane);
    let mut moved: Vec<LaneMask> = parts.iter().map(|&part| part & !only_lane).collect();
    match target {
        Some(index) => moved[index] |= only_lane,
        None => moved.push(only_lane),
    }
    moved.retain(|part| !part.is_empty());
    moved
}
