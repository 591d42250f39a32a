//! The row over the view: a tab for each view, and the options of the one on show.

use egui::{Align, Frame, Layout, Margin, Sense, TextWrapMode, Ui, vec2};
use lanescope_core::base::named::Named;
use lanescope_core::debugger::Direction;
use lanescope_core::figure::{Scene, View, ViewOptions};
use lanescope_core::trace::Base;

use crate::app::action::{Action, Move, Show};
use crate::app::keys::ZOOM_STEP;
use crate::app::panels::Panels;
use crate::app::panels::tab_label::{TAB_HEIGHT, TabLabel};
use crate::app::panels::widgets::{name_widget, use_flat_buttons};
use crate::app::style::color;

const TAB_PADDING: f32 = 9.0;
/// The least space between the tabs and the options beside them.
const GAP: f32 = 8.0;
const OPTIONS_HEIGHT: f32 = 22.0;
const WAVE_BUTTONS_WIDTH: f32 = 92.0;

/// The most width that the options of the view on show have taken. It never shrinks, so they do not jump between rows.
#[derive(Default)]
pub struct OptionsRow {
    view: View,
    width: f32,
}

impl Panels<'_> {
    /// The options stand beside the tabs if they fit there. Otherwise they go under them, in as many rows as they need.
    pub(super) fn tabs(&mut self, ui: &mut Ui, scene: &Scene) {
        if self.state.options_row.view != self.app.view {
            self.state.options_row = OptionsRow { view: self.app.view, width: 0.0 };
        }
        Frame::new().inner_margin(Margin::symmetric(8, 0)).show(ui, |ui| {
            let size = vec2(ui.available_width(), TAB_HEIGHT);
            let row =
                ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center).with_main_wrap(true), |ui| {
                    ui.spacing_mut().item_spacing.x = 0.0;
                    for view in View::ALL {
                        self.tab(ui, view);
                    }
                    ui.available_rect_before_wrap()
                });

            let beside = row.inner.shrink2(vec2(0.0, (TAB_HEIGHT - OPTIONS_HEIGHT) / 2.0));
            let layout = Layout::right_to_left(Align::Center);
            if self.state.options_row.width + GAP <= beside.width() {
                let mut ui = ui.new_child(egui::UiBuilder::new().max_rect(beside).layout(layout));
                self.options(&mut ui, scene);
                if self.state.options_row.width + GAP > beside.width() {
                    ui.ctx().request_discard("the view's options do not fit beside its tabs");
                    ui.ctx().request_repaint();
                }
            } else {
                let size = vec2(size.x, OPTIONS_HEIGHT);
                ui.allocate_ui_with_layout(size, layout.with_main_wrap(true), |ui| self.options(ui, scene));
            }
        });
    }

    fn tab(&mut self, ui: &mut Ui, view: View) {
        let label = TabLabel { title: view.title(), is_chosen: self.app.view == view, badge: None };
        if label.show(ui, ui.make_persistent_id(view.title()), Sense::click(), TAB_PADDING, self.theme).clicked() {
            self.queue(Show::View(view));
        }
    }

    fn options(&mut self, ui: &mut Ui, scene: &Scene) {
        use_flat_buttons(ui);
        ui.visuals_mut().widgets.inactive.fg_stroke.color = color(self.theme.text_dim);
        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
        let spacing = ui.spacing_mut();
        spacing.item_spacing = vec2(2.0, 2.0);
        spacing.button_padding = vec2(6.0, 2.0);
        spacing.interact_size.y = OPTIONS_HEIGHT;

        let mut options = self.app.view_options.clone();
        self.view_options(ui, scene, &mut options);
        // The variable that was chosen for the Lanes view would hide all others in the other views.
        if self.app.view != View::Lanes {
            options.variables.clear();
        }
        if options != self.app.view_options {
            self.queue(options);
        }
        let row = &mut self.state.options_row;
        row.width = row.width.max(ui.min_rect().width());
    }

    /// The options are added from right to left.
    fn view_options(&mut self, ui: &mut Ui, scene: &Scene, options: &mut ViewOptions) {
        base_menu(ui, &mut options.base);
        self.sign_button(ui, "+", "Wider lanes", Show::Zoom(Some(ZOOM_STEP)));
        self.sign_button(ui, "−", "Narrower lanes", Show::Zoom(Some(1.0 / ZOOM_STEP)));
        if self.app.zoom != 1.0 {
            self.sign_button(ui, "fit", "Fit the lanes", Show::Zoom(None));
        }

        match self.app.view {
            View::Flow => self.flow_options(ui, scene, options),
            View::Dataflow => self.dataflow_options(ui, scene, options),
            View::Lanes => self.lanes_options(ui, scene, options),
            View::Memory => self.memory_options(ui, scene, options),
            View::Radix => self.radix_options(ui, scene, options),
        }
        self.wave_buttons(ui, scene);
    }

    fn sign_button(&mut self, ui: &mut Ui, sign: &str, name: &str, action: impl Into<Action>) {
        let response = self.button(ui, sign, action).on_hover_text(name);
        name_widget(&response, name);
    }

    fn wave_buttons(&mut self, ui: &mut Ui, scene: &Scene) {
        let waves = scene.trace.workgroup_waves(scene.step.wave_id).count();
        if waves == 1 {
            return;
        }
        // With a space of their own, the three never wrap apart.
        let size = vec2(WAVE_BUTTONS_WIDTH, OPTIONS_HEIGHT);
        ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            self.sign_button(ui, "›", "Next wave", Move::Wave(Direction::Forward));
            let wave = ui.weak(format!("wave {}", scene.step.wave.number));
            wave.on_hover_text(format!("The workgroup has {waves} waves"));
            self.sign_button(ui, "‹", "Previous wave", Move::Wave(Direction::Back));
        });
    }
}

fn base_menu(ui: &mut Ui, chosen: &mut Base) {
    let menu = ui.menu_button(format!("{} ▾", chosen.name()), |ui| {
        for base in [Base::Decimal, Base::Hexadecimal, Base::Binary] {
            ui.selectable_value(chosen, base, base.name());
        }
    });
    menu.response.on_hover_text("How numbers are written");
}
