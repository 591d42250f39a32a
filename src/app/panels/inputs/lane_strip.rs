//! Strips with a square for each lane, on which the user paints a mask or a partition with the pointer.

use std::collections::HashMap;

use egui::accesskit::Role;
use egui::{Align2, Event, Id, PointerButton, Sense, Stroke, StrokeKind, Ui, vec2};
use lanescope_core::figure::{Color, Font, part_letter};
use lanescope_core::scenario::edit::{Contents, Entry, Form};
use lanescope_core::values::lanes::{Lane, LaneMask, WAVE_SIZES};

use super::lane_drag::{Drag, is_mask, part_of, parts_of};
use super::lane_squares::Squares;
use crate::app::action::Edit;
use crate::app::panels::{Panels, describe_widget};
use crate::app::style::{color, font};

const TEXT_SIZE: f32 = 9.0;
/// At small wave sizes a strip still has a square for each thread, up to this many, so that it suits larger sizes too.
const MAX_THREAD_SQUARES: u32 = 32;
/// The squares of a longer strip are too small for their numbers, so its rows are numbered instead.
const MAX_NUMBERED_SQUARES: u32 = 64;
const ROW_NUMBER_WIDTH: f32 = 20.0;

#[derive(Default)]
pub struct StripState {
    drag: Option<Drag>,
    /// For each buffer, the squares that its own lanes have needed. A strip does not shrink when they are turned off.
    needed_squares: HashMap<String, u32>,
}

/// How one square is drawn.
struct SquareStyle {
    text: String,
    fill: Color,
    ink: Color,
}

impl Panels<'_> {
    pub(super) fn lane_strips(&mut self, ui: &mut Ui, form: &Form) {
        let mut entries = form.buffers.iter().filter(|entry| entry.contents.is_lanes()).peekable();
        if entries.peek().is_some() {
            self.form_heading(ui, "Lanes");
        }
        for entry in entries {
            let help = if is_mask(entry) { "click or drag" } else { "drag; Shift starts a part" };
            self.name_line(ui, &entry.name, self.faint_remark(help));
            self.strip(ui, entry);
        }
    }

    fn strip(&mut self, ui: &mut Ui, entry: &Entry) {
        let count = self.square_count(entry);
        let margin = if count > MAX_NUMBERED_SQUARES { ROW_NUMBER_WIDTH } else { 0.0 };
        let corner = ui.cursor().min + vec2(margin, 0.0);
        let drag = self.state.inputs.strips.drag.as_ref().filter(|drag| drag.buffer == entry.name);
        let mut squares =
            drag.map_or_else(|| Squares::new(corner, ui.available_width() - margin, count), |drag| drag.squares);
        squares.corner = corner;

        ui.allocate_space(vec2(0.0, squares.bounds().height()));
        let response = ui.interact(squares.bounds(), Id::unique(("lanes", &entry.name)), Sense::CLICK | Sense::DRAG);
        describe_widget(&response, Role::Grid, format_args!("Lanes of {}", entry.name));
        if let Some(pointer) = response.hover_pos() {
            self.state.next_hovered_lane = Some(squares.lane_near(pointer));
        }
        self.follow_pointer(ui, entry, squares);
        self.draw_squares(ui, entry, squares);
    }

    /// A strip covers the wave, and every lane that the buffer names.
    fn square_count(&mut self, entry: &Entry) -> u32 {
        let needed = self.state.inputs.strips.needed_squares.entry(entry.name.clone()).or_insert(WAVE_SIZES[0]);
        for Lane(last) in parts_of(entry).iter().filter_map(|part| part.highest()) {
            *needed = (last + 1).next_power_of_two().max(*needed);
        }
        let Some(shown) = &self.app.shown else { return MAX_THREAD_SQUARES.max(*needed) };
        let threads = shown.trace.kernels[0].threads().min(MAX_THREAD_SQUARES).next_power_of_two();
        shown.trace.machine.wave_size.max(threads).max(*needed)
    }

    /// Goes through the pointer's events one by one, since a whole drag may fall within one frame.
    fn follow_pointer(&mut self, ui: &Ui, entry: &Entry, squares: Squares) {
        let mut drag = self.state.inputs.strips.drag.take_if(|drag| drag.buffer == entry.name);
        let mut parts = parts_of(entry);
        let mut sent = drag.as_ref().map_or_else(|| parts.clone(), |drag| drag.parts.clone());
        for event in ui.input(|input| input.events.clone()) {
            match event {
                Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, modifiers }
                    if squares.bounds().intersect(ui.clip_rect()).contains(pos)
                        && ui.ctx().layer_id_at(pos) == Some(ui.layer_id()) =>
                {
                    drag = Some(Drag::start(entry, parts.clone(), squares, pos, modifiers.shift));
                }
                Event::PointerMoved(pos) => {
                    if let Some(drag) = &mut drag {
                        drag.move_to(squares, pos);
                    }
                }
                Event::PointerButton { pos, button: PointerButton::Primary, pressed: false, .. } => {
                    if let Some(mut ended) = drag.take() {
                        ended.move_to(squares, pos);
                        self.send_paint(entry, &mut ended, &mut sent);
                        parts = ended.parts;
                    }
                }
                _ => {}
            }
        }
        if let Some(mut drag) = drag {
            self.send_paint(entry, &mut drag, &mut sent);
            // The release may have come while the strip was not on show.
            self.state.inputs.strips.drag = ui.input(|input| input.pointer.primary_down()).then_some(drag);
        }
    }

    /// Queues what a drag has painted, unless the scenario has been `sent` that already.
    fn send_paint(&mut self, entry: &Entry, drag: &mut Drag, sent: &mut Vec<LaneMask>) {
        if drag.parts == *sent {
            return;
        }
        sent.clone_from(&drag.parts);
        let changes = if is_mask(entry) { entry.set_mask(sent[0]) } else { entry.set_partition(sent) };
        self.queue(if drag.has_changed { Edit::MoreInputs(changes) } else { Edit::Inputs(changes) });
        drag.has_changed = true;
    }

    fn draw_squares(&self, ui: &Ui, entry: &Entry, squares: Squares) {
        let font = font(Font::Mono, TEXT_SIZE);
        let is_numbered = squares.count <= MAX_NUMBERED_SQUARES;
        for lane in (0..squares.count).map(Lane) {
            let SquareStyle { text, fill, ink } = self.square_style(&entry.contents, lane, is_numbered);
            let outline = if self.state.hovered_lane == Some(lane) { self.theme.text } else { fill };
            let square = squares.rect(lane).shrink(1.0);
            ui.painter().rect(square, 3.0, color(fill), Stroke::new(1.0, color(outline)), StrokeKind::Inside);
            ui.painter().text(square.center(), Align2::CENTER_CENTER, text, font.clone(), color(ink));
            if !is_numbered && lane.0 % squares.columns == 0 {
                let place = square.left_center() - vec2(3.0, 0.0);
                ui.painter().text(place, Align2::RIGHT_CENTER, lane, font.clone(), color(self.theme.text_faint));
            }
        }
    }

    fn square_style(&self, contents: &Contents, lane: Lane, is_numbered: bool) -> SquareStyle {
        let theme = self.theme;
        let text = if is_numbered { lane.to_string() } else { String::new() };
        let unused = SquareStyle { text, fill: theme.control, ink: theme.text_faint };
        match contents {
            Contents::Mask(mask) if mask.has(lane) => SquareStyle { fill: theme.accent, ink: theme.canvas, ..unused },
            Contents::Partition(parts) => match part_of(parts, lane) {
                Some(part) => SquareStyle { text: part_letter(part), fill: theme.group_fill(part), ink: theme.text },
                None => unused,
            },
            _ => unused,
        }
    }
}
