//! The bar at the top: the menus, what is open, the search box, what ran the file, and the verdict on its output.

mod breadcrumb;
mod engine_menu;
mod file_menu;
mod workgroup_menu;

use std::f32::consts::TAU;

use egui::{Button, Label, Sense, Stroke, Ui, Vec2, vec2};
use lanescope_core::scenario::Outcome;
use lanescope_core::trace::Trace;

pub use self::engine_menu::engine_choices;
use super::Panels;
use super::widgets::{align_left, align_right, name_widget, tinted, use_flat_buttons};
use crate::app::action::{Action, Inspect, Show};
use crate::app::arrangement::Tab;
use crate::app::keys::Command;
use crate::app::style::color;

/// A bar of this width or less is [`Width::Narrow`].
const NARROW_WIDTH: f32 = 1000.0;
const HEIGHT: f32 = 26.0;
/// The search box gives way until the breadcrumb has this width.
const BREADCRUMB_WIDTH: f32 = 376.0;
/// The widths of the search box with its long and its short text.
const SEARCH_WIDTH: f32 = 290.0;
const SHORT_SEARCH_WIDTH: f32 = 120.0;
/// With less width than this left over, there is no search box.
const MIN_WIDTH_FOR_SEARCH: f32 = 260.0;
const ACTIVITY_WIDTH: f32 = 240.0;

/// A narrow bar has shorter labels, and leaves Export to the File menu.
#[derive(Clone, Copy, PartialEq)]
enum Width {
    Narrow,
    Wide,
}

impl Panels<'_> {
    pub(super) fn top_bar(&mut self, ui: &mut Ui) {
        let width = if ui.available_width() > NARROW_WIDTH { Width::Wide } else { Width::Narrow };
        ui.spacing_mut().interact_size.y = HEIGHT;
        ui.horizontal(|ui| {
            ui.scope(|ui| {
                use_flat_buttons(ui);
                ui.spacing_mut().item_spacing.x = 0.0;
                ui.menu_button(self.dim("File"), |ui| self.file_menu(ui));
                let lessons = self.app.binding(Command::Lessons);
                self.button(ui, self.dim(lessons.name), lessons.action.clone());
            });
            ui.add_space(4.0);
            // The breadcrumb comes last, since it takes whatever width the others leave.
            align_right(ui, |ui| {
                self.run_controls(ui, width);
                match self.app.jobs.activity() {
                    Some(activity) => self.activity(ui, activity),
                    None => self.search_box(ui),
                }
                align_left(ui, |ui| self.breadcrumb(ui));
            });
        });
    }

    fn run_controls(&mut self, ui: &mut Ui, width: Width) {
        if let Some(shown) = &self.app.shown {
            if width == Width::Wide {
                self.command_button(ui, Command::Export);
            }
            self.verdict_button(ui, &shown.trace, width);
            self.workgroup_button(ui, shown);
        }
        self.engine_button(ui, width);
    }

    /// The background work that is under way, which takes the place of the search box.
    fn activity(&mut self, ui: &mut Ui, activity: String) {
        self.button(ui, "Cancel", Action::Cancel);
        self.busy_ring(ui);
        let size = vec2(ACTIVITY_WIDTH.min(ui.available_width()), HEIGHT);
        ui.allocate_ui(size, |ui| ui.add(Label::new(self.dim(activity)).truncate()));
    }

    /// A ring of dots that turns in steps. A smooth spinner would take the processor from the work that it stands for.
    fn busy_ring(&self, ui: &mut Ui) {
        const DOTS: u32 = 8;
        const STEP_SECONDS: f32 = 0.25;
        let (rect, _) = ui.allocate_exact_size(vec2(18.0, 18.0), Sense::hover());
        let steps = (ui.input(|input| input.time) / f64::from(STEP_SECONDS)) as u32;
        for dot in 0..DOTS {
            let direction = Vec2::angled(TAU * ((steps + dot) % DOTS) as f32 / DOTS as f32);
            let strength = (dot + 1) as f32 / DOTS as f32;
            ui.painter().circle_filled(
                rect.center() + 6.0 * direction,
                1.6,
                color(self.theme.text).gamma_multiply(strength),
            );
        }
        ui.ctx().request_repaint_after_secs(STEP_SECONDS);
    }

    /// It looks like a field, and opens the palette. It is in the middle of the window if there is room.
    fn search_box(&mut self, ui: &mut Ui) {
        let free = ui.available_rect_before_wrap();
        if free.width() < MIN_WIDTH_FOR_SEARCH {
            return;
        }
        let is_long = free.width() > BREADCRUMB_WIDTH + SEARCH_WIDTH;
        let width = if is_long { SEARCH_WIDTH } else { SHORT_SEARCH_WIDTH };
        let left = (ui.ctx().content_rect().center().x - width / 2.0).max(free.left() + BREADCRUMB_WIDTH);
        ui.add_space((free.right() - left - width).max(0.0));

        let binding = self.app.binding(Command::Palette);
        let text = if is_long { "Search commands, lines, variables" } else { "Search" };
        let button = Button::new(self.caption(text))
            .right_text(tinted(binding.keys_text(ui.ctx()), self.theme.text_faint).small())
            .fill(color(self.theme.canvas))
            .stroke(Stroke::new(1.0, color(self.theme.border)))
            .min_size(vec2(width, HEIGHT));
        let response = ui.add(button).on_hover_cursor(egui::CursorIcon::Text);
        name_widget(&response, binding.name);
        if response.clicked() {
            self.queue(binding.action.clone());
        }
        ui.add_space(8.0);
    }

    fn verdict_button(&mut self, ui: &mut Ui, trace: &Trace, width: Width) {
        let wrong = trace.verdict.wrong;
        let button = match (trace.verdict.outcome, width) {
            (Outcome::Pass, Width::Wide) => self.tinted_button("✓ Output as expected", self.theme.good),
            (Outcome::Pass, Width::Narrow) => self.tinted_button("✓ Output", self.theme.good),
            (Outcome::Fail, Width::Wide) => {
                self.tinted_button(format!("✗ {wrong} wrong in the output"), self.theme.bad)
            }
            (Outcome::Fail, Width::Narrow) => self.tinted_button(format!("✗ {wrong} wrong"), self.theme.bad),
            (Outcome::None, _) => Button::new("Output"),
        };
        if ui.add(button).on_hover_text("Show the buffers at the end, and the findings").clicked() {
            self.queue(Inspect::Output);
            self.queue(Show::Tab(Tab::Findings));
        }
    }
}
