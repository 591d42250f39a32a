//! The layout of the window, and what its panels share.
//!
//! ```text
//! +-------------------------------------------+
//! | top                                       |
//! +-----------------+-------------------------+
//! | source          | banners                 |
//! |                 | views                   |
//! +-----------------+                         |
//! | origins, guide, |                         |
//! | findings,       +-------------------------+
//! | inputs,         | variables               |
//! | breakpoints     |                         |
//! +-----------------+-------------------------+
//! | transport, timeline                       |
//! +-------------------------------------------+
//! ```
//!
//! Each part has a module of its name, which adds methods to [`Panels`]. egui draws all of them again on every frame,
//! so they do no slow work. They never change the [`App`]: they queue actions, which it handles after the frame.

mod banners;
mod breakpoints;
mod canvas;
mod chips;
mod findings;
mod guide;
mod highlight;
mod inputs;
mod lens;
mod origins;
mod passes;
mod radix;
mod reference;
mod source;
mod state;
mod timeline;
mod top;
mod transport;
mod variables;
mod views;
mod widgets;

use egui::{CentralPanel, CollapsingHeader, Frame, Margin, Panel, ScrollArea, Ui, UiBuilder, UiStackInfo};
use lanescope_core::figure::Theme;
use lanescope_core::run::saved_trace;

pub use self::state::PanelState;
pub use self::widgets::{TextField, align_right, bold, describe_widget, tinted};
use super::App;
use super::action::Action;
use super::style::color;

/// The part of the window's width that the side panel starts with.
const SIDE_FRACTION: f32 = 0.31;
const MIN_SIDE_WIDTH: f32 = 240.0;
const MIN_VIEW_WIDTH: f32 = 480.0;

/// The part of the side panel's height that the details under the source start with.
const DETAILS_FRACTION: f32 = 0.44;
const MIN_DETAILS_HEIGHT: f32 = 70.0;
const MIN_SOURCE_HEIGHT: f32 = 200.0;

/// The width that the contents of a scroll area leave free for its bar.
const SCROLL_BAR_WIDTH: f32 = 8.0;

/// Draws one frame, and collects the actions that the user asks for in it.
pub struct Panels<'a> {
    pub app: &'a App,
    pub theme: &'static Theme,
    state: &'a mut PanelState,
    actions: Vec<Action>,
}

impl<'a> Panels<'a> {
    pub fn new(app: &'a App, state: &'a mut PanelState) -> Self {
        Self { app, theme: app.theme(), state, actions: Vec::new() }
    }

    pub fn queue(&mut self, action: impl Into<Action>) {
        self.actions.push(action.into());
    }

    /// Queues an action ahead of all others of this frame.
    pub fn queue_first(&mut self, action: impl Into<Action>) {
        self.actions.insert(0, action.into());
    }

    pub fn into_actions(self) -> Vec<Action> {
        self.actions
    }

    pub fn window(&mut self, ui: &mut Ui) {
        self.state.hovered_lane = self.state.next_hovered_lane.take();

        let width = ui.available_width();
        let frame = Frame::new().fill(color(self.theme.panel));
        let bar_frame = frame.inner_margin(Margin::symmetric(14, 8));
        Panel::top("top").resizable(false).frame(bar_frame).show(ui, |ui| self.top_bar(ui));
        Panel::bottom("transport").resizable(false).frame(bar_frame).show(ui, |ui| self.transport(ui));
        Panel::left("side")
            .resizable(true)
            .default_size((width * SIDE_FRACTION).round())
            .size_range(MIN_SIDE_WIDTH..=(width - MIN_VIEW_WIDTH).max(MIN_SIDE_WIDTH))
            .frame(frame)
            .show(ui, |ui| self.side(ui));
        CentralPanel::no_frame().show(ui, |ui| self.center(ui));

        if self.state.hovered_lane != self.state.next_hovered_lane {
            ui.ctx().request_repaint();
        }
    }

    fn side(&mut self, ui: &mut Ui) {
        let height = ui.available_height();
        Panel::bottom("details")
            .resizable(true)
            .default_size((height * DETAILS_FRACTION).round())
            .size_range(MIN_DETAILS_HEIGHT..=(height - MIN_SOURCE_HEIGHT).max(MIN_DETAILS_HEIGHT))
            .frame(Frame::new().inner_margin(Margin { left: 14, right: 6, top: 8, bottom: 0 }))
            .show(ui, |ui| ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.details(ui)));
        CentralPanel::no_frame().show(ui, |ui| self.source(ui));
    }

    fn details(&mut self, ui: &mut Ui) {
        ui.set_width(ui.available_width() - SCROLL_BAR_WIDTH);
        let Some(shown) = &self.app.shown else { return };
        self.origins(ui, shown);
        self.guide(ui, shown);
        self.findings(ui, shown);
        if saved_trace(&self.app.document.draft.main_file).is_none() {
            section(ui, "Inputs", |ui| self.inputs(ui, shown));
        }
        section(ui, "Breakpoints", |ui| self.watch_tab(ui, shown));
        self.passes(ui, shown);
        ui.add_space(8.0);
    }

    fn center(&mut self, ui: &mut Ui) {
        // The window is cleared to the canvas colour, so this area paints no background: a software renderer pays for
        // each layer. Its scroll areas must still be told the colour that they fade to.
        let background = UiStackInfo::default().with_frame(Frame::new().fill(color(self.theme.canvas)));
        ui.scope_builder(UiBuilder::new().ui_stack_info(background), |ui| {
            self.banners(ui);
            self.views(ui);
        });
    }
}

/// A part of the details that can be collapsed.
fn section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    ui.separator();
    CollapsingHeader::new(bold(title)).id_salt(title).default_open(true).show_unindented(ui, contents);
}
