//! The panel under the view: the call stack, a field for a new watch, and the table of watches and variables.

use egui::containers::menu::MenuButton;
use egui::scroll_area::ScrollBarVisibility;
use egui::{Button, Frame, Label, Margin, ScrollArea, TextStyle, TextWrapMode, Ui, WidgetText, vec2};
use lanescope_core::figure::variables::variables_between;
use lanescope_core::figure::{Scene, ViewOptions};
use lanescope_core::kernel::FrameId;
use lanescope_core::trace::Step;

use super::Panels;
use super::canvas::{Pane, figure_scroll_area};
use super::watches::WATCH_HINT;
use super::widgets::{TextField, align_left, align_right, bold, name_widget, tinted, use_flat_buttons};
use crate::app::shown::Shown;

const WATCH_FIELD_WIDTH: f32 = 170.0;
/// The space at each side of a function's name, and that of the mark between two names.
const CALL_PADDING: f32 = 5.0;
const SEPARATOR_WIDTH: f32 = 12.0;
/// The width of the button for the outer calls, with the mark after it.
const MENU_WIDTH: f32 = 36.0;

impl Panels<'_> {
    pub(super) fn variables(&mut self, ui: &mut Ui, shown: &Shown, scene: &Scene) {
        Frame::new().inner_margin(Margin { left: 16, right: 14, top: 5, bottom: 1 }).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.label(bold("Variables"));
                align_right(ui, |ui| {
                    let width = WATCH_FIELD_WIDTH.min(ui.available_width() * 0.4);
                    self.new_watch_field(ui, TextField::new("New watch", "").hint(WATCH_HINT).width(width));
                    align_left(ui, |ui| self.call_stack(ui, &scene.step));
                });
            });
        });

        // The table has every variable, even if the Lanes view has picked one.
        let options = ViewOptions { variables: Vec::new(), ..shown.with_watches(scene.options) };
        let scene = Scene { options: &options, ..*scene };
        figure_scroll_area("lines of variables").hscroll(false).show_viewport(ui, |ui, visible| {
            let table = variables_between(&scene, visible.top()..visible.bottom());
            // The view above has the bar that scrolls both sideways.
            let sideways = ScrollArea::horizontal().scroll_bar_visibility(ScrollBarVisibility::AlwaysHidden);
            self.lane_figure(ui, sideways, Pane::Variables, &scene, &table);
        });
    }

    /// The calls from the entry point inwards, as in "main › scan". A click on one shows its variables. The outer
    /// ones that have no room go in a menu.
    fn call_stack(&mut self, ui: &mut Ui, step: &Step) {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding = vec2(CALL_PADDING, 2.0);
        use_flat_buttons(ui);

        let mut calls: Vec<FrameId> = step.debug_info.stack(step.site.frame).collect();
        calls.reverse();
        let width_of = |&id: &FrameId| {
            let name = WidgetText::from(&step.debug_info.frames[id].function);
            let galley = name.into_galley(ui, Some(TextWrapMode::Extend), f32::INFINITY, TextStyle::Button);
            galley.size().x + 2.0 * CALL_PADDING + SEPARATOR_WIDTH
        };
        let widths: Vec<f32> = calls.iter().map(width_of).collect();
        let (in_menu, in_row) = calls.split_at(count_in_menu(&widths, ui.available_width() + SEPARATOR_WIDTH));

        if !in_menu.is_empty() {
            let chosen = self.app.view_options.frame;
            let button = Button::new(self.dim("…")).selected(chosen.is_some_and(|id| in_menu.contains(&id)));
            let (response, _) = MenuButton::from_button(button).ui(ui, |ui| {
                for &id in in_menu {
                    self.call_button(ui, step, id);
                }
            });
            name_widget(&response, "Outer calls");
        }
        ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
        for &id in in_row {
            if id != calls[0] {
                ui.add_sized(vec2(SEPARATOR_WIDTH, ui.available_height()), Label::new(self.dim("›")));
            }
            self.call_button(ui, step, id);
        }
    }

    fn call_button(&mut self, ui: &mut Ui, step: &Step, id: FrameId) {
        let frames = &step.debug_info.frames;
        let tooltip = match frames[id].caller {
            Some(call) => format!("Called on line {}", call.at.line),
            None => "The entry point".into(),
        };
        let is_in_a_call = frames[step.site.frame].caller.is_some();
        let is_selected = is_in_a_call && id == self.app.view_options.frame.unwrap_or(step.site.frame);
        let ink = if is_selected { self.theme.text } else { self.theme.text_dim };
        if ui.selectable_label(is_selected, tinted(&frames[id].function, ink)).on_hover_text(tooltip).clicked() {
            self.queue(ViewOptions { frame: Some(id), ..self.app.view_options.clone() });
        }
    }
}

/// How many of the first calls must go in the menu for the others to fit. The last never does.
fn count_in_menu(widths: &[f32], available: f32) -> usize {
    if widths.iter().sum::<f32>() <= available {
        return 0;
    }
    let last = widths.len().saturating_sub(1);
    (1..last).find(|&count| MENU_WIDTH + widths[count..].iter().sum::<f32>() <= available).unwrap_or(last)
}
