//! The layout of the window, and what its panels share.

mod banners;
mod canvas;
mod chips;
mod debugging;
mod findings;
mod highlight;
mod inputs;
mod radix;
mod reference;
mod source;
mod timeline;
mod top;
mod transport;
mod views;

use std::collections::HashMap;

use egui::{Frame, Margin, Panel, RichText, Ui};

use super::App;
use super::action::Action;
use super::dialogs::Caches;
use super::style::{color, font};
use lanescope_core::figure::{Color, Font, Theme};
use lanescope_core::values::lanes::Lane;

/// What only the panels need to remember from frame to frame.
#[derive(Default)]
pub struct Fields {
    /// Text that is being typed, by field.
    pub typed: HashMap<String, String>,
    /// The lane under the pointer, in the last frame and in this one.
    hovered: [Option<Lane>; 2],
    /// How far the lanes are scrolled sideways, in Flow and the variables alike.
    sideways: f32,
    wheel: f32,
    /// The part of the track that the timeline shows, in shares of it.
    pub timeline: Option<(f64, f64)>,
    /// The file and line last brought into view, and the height of the panel then.
    scrolled_to: Option<(String, u32, f32)>,
    highlighted: highlight::Cache,
    menu_line: u32,
    /// What a drag over lanes is painting.
    brush: Option<usize>,
    pub in_source: bool,
    pub focus_source: bool,
    pub caches: Caches,
}

pub struct Panels<'a> {
    pub app: &'a App,
    pub theme: &'static Theme,
    pub fields: &'a mut Fields,
    pub actions: &'a mut Vec<Action>,
}

pub fn tinted(text: impl Into<String>, tint: Color) -> RichText {
    RichText::new(text).color(color(tint))
}

pub fn bold(text: impl Into<String>) -> RichText {
    RichText::new(text).font(font(Font::Bold, 13.0))
}

impl Panels<'_> {
    pub fn queue(&mut self, action: impl Into<Action>) {
        self.actions.push(action.into());
    }

    pub fn button(
        &mut self,
        ui: &mut Ui,
        label: impl Into<egui::WidgetText>,
        action: impl Into<Action>,
    ) -> egui::Response {
        let response = ui.button(label.into());
        if response.clicked() {
            self.queue(action);
        }
        response
    }

    /// A button for one of the keyboard's actions, by its name. In a menu it shows its keys.
    fn bound(&mut self, ui: &mut Ui, name: &str, in_menu: bool) {
        let Some(binding) = self.app.bindings.iter().find(|binding| binding.name == name) else { return };
        let response = match in_menu {
            true => ui.add(egui::Button::new(name).shortcut_text(ui.ctx().format_shortcut(&binding.keys[0]))),
            false => ui.button(name).on_hover_text(binding.spelled(ui.ctx())),
        };
        if response.clicked() {
            self.queue(binding.action.clone());
        }
    }

    /// A line of text that shows `current` until it is typed in. Gives what was typed, on Enter or on leaving it.
    pub fn field(&mut self, ui: &mut Ui, label: &str, current: &str, hint: &str, width: f32) -> Option<String> {
        let mut text = self.fields.typed.get(label).cloned().unwrap_or_else(|| current.into());
        let edit = egui::TextEdit::singleline(&mut text)
            .id_salt(label)
            .font(egui::TextStyle::Monospace)
            .hint_text(hint)
            .desired_width(width)
            .margin(Margin::symmetric(6, 4));
        let response = ui.add(edit);
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(label));
        if response.changed() {
            self.fields.typed.insert(label.into(), text);
        }
        response.lost_focus().then(|| self.fields.typed.remove(label)).flatten().filter(|typed| typed != current)
    }

    fn section(&mut self, ui: &mut Ui, title: &str, open: bool, body: impl FnOnce(&mut Self, &mut Ui)) {
        ui.separator();
        let id = title.split(' ').next().unwrap_or(title);
        egui::CollapsingHeader::new(bold(title))
            .id_salt(id)
            .default_open(open)
            .show_unindented(ui, |ui| body(self, ui));
    }

    pub fn window(&mut self, ui: &mut Ui) {
        self.fields.hovered = [self.fields.hovered[1], None];
        let (size, panel) = (ui.available_size(), Frame::new().fill(color(self.theme.panel)));
        Panel::top("top")
            .resizable(false)
            .frame(panel.inner_margin(Margin::symmetric(14, 8)))
            .show(ui, |ui| self.top(ui));
        Panel::bottom("transport")
            .resizable(false)
            .frame(panel.inner_margin(Margin::symmetric(14, 8)))
            .show(ui, |ui| self.transport(ui));
        Panel::left("side")
            .resizable(true)
            .default_size((size.x * 0.31).round())
            .size_range(240.0..=(size.x - 480.0).max(240.0))
            .frame(panel)
            .show(ui, |ui| {
                let height = ui.available_height();
                let details = Panel::bottom("details")
                    .resizable(true)
                    .default_size((height * 0.44).round())
                    .size_range(70.0..=(height - 200.0).max(70.0));
                details.frame(Frame::new().inner_margin(Margin { left: 14, right: 6, top: 8, bottom: 0 })).show(
                    ui,
                    |ui| {
                        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                            ui.set_width(ui.available_width() - 8.0);
                            self.details(ui);
                        });
                    },
                );
                egui::CentralPanel::no_frame().show(ui, |ui| self.source(ui));
            });
        // The window is cleared to the canvas, since each layer of paint is felt where the CPU draws. Scroll areas
        // still have to know the colour that they fade to.
        let unpainted = egui::UiStackInfo::default().with_frame(Frame::new().fill(color(self.theme.canvas)));
        egui::CentralPanel::no_frame().show(ui, |ui| {
            ui.scope_builder(egui::UiBuilder::new().ui_stack_info(unpainted), |ui| {
                self.banners(ui);
                self.views(ui);
            })
        });
        self.dialog(ui);
        self.question(ui);
        if self.fields.hovered[0] != self.fields.hovered[1] {
            ui.ctx().request_repaint();
        }
    }

    fn details(&mut self, ui: &mut Ui) {
        let Some(shown) = &self.app.shown else { return };
        if shown.selection.is_some() {
            self.origins(ui, shown);
            ui.separator();
        }
        self.guide(ui, shown);
        self.findings(ui, shown);
        if crate::run::saved_trace(&self.app.document.draft.origin).is_none() {
            self.section(ui, "Inputs", true, |panels, ui| panels.inputs(ui, shown));
        }
        self.section(ui, "Breakpoints", true, |panels, ui| panels.breakpoints(ui, shown));
        ui.add_space(8.0);
    }
}
