//! The bar at the bottom: the buttons that step and play, the number of the current step, and the timeline.
//!
//! A wide bar has them in one row. A narrow one has the timeline in a row of its own.

use egui::accesskit::Role;
use egui::{Align, Align2, Layout, Popup, Sense, Ui, pos2, vec2};
use lanescope_core::base::error::counted;
use lanescope_core::debugger::Follow;
use lanescope_core::figure::{Font, text_width};
use lanescope_core::trace::{Step, StepIndex, Trace};

use super::Panels;
use super::icons::Icon;
use super::widgets::{TextField, align_right, describe_widget, use_flat_buttons};
use crate::app::action::{Move, Show};
use crate::app::keys::Command;
use crate::app::style::{color, font};

/// The speeds of playing, in steps a second.
pub const SPEEDS: [f32; 5] = [1.0, 2.0, 5.0, 20.0, 100.0];

/// A bar that is at least this wide has one row.
const ONE_ROW_WIDTH: f32 = 1100.0;
/// The height of the controls, where they have a row of their own.
const CONTROLS_HEIGHT: f32 = 42.0;
/// The space between groups of controls.
const GROUP_GAP: f32 = 10.0;
const MENU_WIDTH: f32 = 100.0;
const MENU_HEIGHT: f32 = 20.0;

const COUNTER_TEXT_SIZE: f32 = 13.0;
const ACTIVITY_TEXT_SIZE: f32 = 11.5;
/// The width of the word before the field of the step's number, and of the field's margins.
const STEP_WORD_WIDTH: f32 = 34.0;
const FIELD_MARGINS: f32 = 14.0;
const FIELD_TEXT_SIZE: f32 = 12.0;
const FIELD_HEIGHT: f32 = 24.0;
const NUMBERING: &str =
    "Steps are numbered from 0 across all waves and passes, as in the commands. Type a number to go there.";

const MORE_MENU: [Command; 13] = [
    Command::NextWaveOp,
    Command::NextBarrier,
    Command::NextFinding,
    Command::NextPass,
    Command::NextWave,
    Command::PreviousWaveOp,
    Command::PreviousBarrier,
    Command::PreviousFinding,
    Command::PreviousPass,
    Command::PreviousWave,
    Command::BackOver,
    Command::BackOut,
    Command::ContinueBack,
];

impl Panels<'_> {
    pub(super) fn transport(&mut self, ui: &mut Ui) {
        let shown = self.app.shown.as_ref();
        let step = shown.and_then(|shown| shown.step());
        let width = ui.available_width();
        let is_one_row = width >= ONE_ROW_WIDTH;
        let height = if is_one_row { self.timeline_height() } else { CONTROLS_HEIGHT };
        ui.allocate_ui_with_layout(vec2(width, height), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_height(height);
            ui.spacing_mut().item_spacing.x = 1.0;
            if step.is_none() {
                ui.disable();
            }
            self.stepping_buttons(ui);
            ui.add_space(GROUP_GAP);
            if let Some(shown) = shown
                && let Some(step) = &step
            {
                self.step_counter(ui, &shown.trace, step);
            }
            ui.add_space(1.5 * GROUP_GAP);
            align_right(ui, |ui| {
                self.playing_menus(ui);
                if is_one_row {
                    ui.add_space(GROUP_GAP / 2.0);
                    self.timeline(ui);
                }
            });
        });
        if !is_one_row {
            self.timeline(ui);
        }
    }

    fn stepping_buttons(&mut self, ui: &mut Ui) {
        self.command_icon(ui, Icon::Start, Command::Start);
        self.command_icon(ui, Icon::Back, Command::Back);
        self.command_icon(ui, if self.app.playing.is_some() { Icon::Pause } else { Icon::Play }, Command::Play);
        self.command_icon(ui, Icon::Forward, Command::Step);
        self.command_icon(ui, Icon::End, Command::End);
        ui.add_space(GROUP_GAP);
        self.command_icon(ui, Icon::Over, Command::Over);
        self.command_icon(ui, Icon::Out, Command::Out);
        self.command_icon(ui, Icon::Continue, Command::Continue);
        Popup::menu(&self.icon_button(ui, Icon::More, "More moves", "")).show(|ui| {
            for command in MORE_MENU {
                self.command_item(ui, command);
            }
        });
    }

    /// "Step 74 of 95", in which the first number is a field, over "4 of 8 threads active". Its size depends only on
    /// the trace.
    fn step_counter(&mut self, ui: &mut Ui, trace: &Trace, step: &Step) {
        let last = trace.len() - 1;
        let of_last = format!("of {last}");
        let field_width = text_width(&last.to_string(), FIELD_TEXT_SIZE) + FIELD_MARGINS;
        let counter_font = font(Font::Sans, COUNTER_TEXT_SIZE);
        let activity_font = font(Font::Sans, ACTIVITY_TEXT_SIZE);
        let ink = color(self.theme.text);

        // No digit is wider than a zero.
        let measure = |text: &str, font| {
            let widest = text.replace(|character: char| character.is_ascii_digit(), "0");
            ui.painter().layout_no_wrap(widest, font, ink).size().x
        };
        let wave_size = trace.machine.wave_size;
        let most_waves = trace.kernels.iter().map(|kernel| kernel.threads().div_ceil(wave_size)).max().unwrap_or(1);
        let wave_number = |number| (most_waves > 1).then_some(number);
        let widest_activity = activity(wave_size, wave_size, wave_number(most_waves));
        let counter_width = STEP_WORD_WIDTH + field_width + GROUP_GAP + measure(&of_last, counter_font.clone());
        let width = counter_width.max(measure(&widest_activity, activity_font.clone()));

        let (rect, response) = ui.allocate_exact_size(vec2(width, CONTROLS_HEIGHT), Sense::hover());
        let field = egui::Rect::from_min_size(rect.min + vec2(STEP_WORD_WIDTH, 0.0), vec2(field_width, FIELD_HEIGHT));
        let activity = activity(step.active.count(), step.wave.lanes.count(), wave_number(step.wave.number));
        describe_widget(&response, Role::Label, format_args!("Step {} {of_last}, {activity}", step.index));
        response.on_hover_text(NUMBERING);

        let painter = ui.painter();
        painter.text(pos2(rect.left(), field.center().y), Align2::LEFT_CENTER, "Step", counter_font.clone(), ink);
        painter.text(field.right_center() + vec2(5.0, 0.0), Align2::LEFT_CENTER, of_last, counter_font, ink);
        painter.text(rect.left_bottom(), Align2::LEFT_BOTTOM, activity, activity_font, color(self.theme.text_dim));
        self.step_field(&mut ui.new_child(egui::UiBuilder::new().max_rect(field)), trace, step);
    }

    fn step_field(&mut self, ui: &mut Ui, trace: &Trace, step: &Step) {
        let number = step.index.to_string();
        let field = TextField::new("Number of the step", &number).width(ui.available_width());
        let Some(typed) = self.text_field(ui, field) else { return };
        // A click that leaves the field is on what was drawn for the current step, so that step must stay.
        if !ui.input(|input| input.key_pressed(egui::Key::Enter)) {
            return;
        }
        match typed.trim().parse() {
            Ok(index) if index < trace.len() => self.queue(Move::To(StepIndex::new(index))),
            _ => {
                let notice = format!("There is no step `{typed}`: the trace has steps 0 to {}.", trace.len() - 1);
                self.queue(Show::Notice(Some(notice)));
            }
        }
    }

    /// The menus of what stepping follows and of the speed, one above the other.
    fn playing_menus(&mut self, ui: &mut Ui) {
        ui.allocate_ui_with_layout(vec2(MENU_WIDTH, 2.0 * MENU_HEIGHT), Layout::top_down(Align::Max), |ui| {
            ui.set_min_width(MENU_WIDTH);
            use_flat_buttons(ui);
            let spacing = ui.spacing_mut();
            spacing.item_spacing.y = 0.0;
            spacing.interact_size.y = MENU_HEIGHT;
            spacing.button_padding = vec2(5.0, 1.0);

            let followed = match self.app.follow {
                Follow::Wave => "One wave ▾",
                Follow::Workgroup => "All waves ▾",
            };
            ui.menu_button(self.caption(followed), |ui| {
                self.button(ui, "Follow one wave", Move::Follow(Follow::Wave));
                self.button(ui, "Follow the whole workgroup", Move::Follow(Follow::Workgroup));
            });
            ui.menu_button(self.caption(format!("{} a second ▾", self.app.settings.speed)), |ui| {
                for speed in SPEEDS {
                    self.button(ui, format!("Play {speed} a second"), Show::Speed(speed));
                }
            });
        });
    }
}

/// For example, "4 of 8 threads active in wave 1".
fn activity(active: u32, threads: u32, wave: Option<u32>) -> String {
    let threads = counted(threads as usize, "thread");
    match wave {
        Some(wave) => format!("{active} of {threads} active in wave {wave}"),
        None => format!("{active} of {threads} active"),
    }
}
