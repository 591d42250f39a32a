//! The layout of the window, and what its panels share.
//!
//! ```text
//! +-------------------------------------------+
//! | top                                       |
//! +-----------+-------------------+-----------+
//! | guide     | banners           | value     |
//! | source    | views             | findings  |
//! |           |                   | inputs    |
//! |           |                   | watch     |
//! |           +-------------------+ passes    |
//! |           | variables         | cost      |
//! +-----------+-------------------+-----------+
//! | transport, timeline                       |
//! +-------------------------------------------+
//! ```
//!
//! The user can rearrange all between the two bars: see `dock`.
//!
//! Each part has a module of its name, which adds methods to [`Panels`]. egui draws all of them again on every frame,
//! so they do no slow work. They never change the [`App`]: they queue actions, which it handles after the frame.

mod allowances;
mod banners;
mod breakpoints;
mod canvas;
mod chips;
mod cost;
mod dock;
mod explanation;
mod findings;
mod guide;
mod highlight;
mod icons;
mod inputs;
mod lens;
mod passes;
mod radix;
mod reference;
mod row_list;
mod source;
mod state;
mod tab_label;
mod timeline;
mod top;
mod transport;
mod value;
mod variables;
mod views;
mod watches;
mod widgets;

use egui::{CentralPanel, Frame, Margin, Panel, Ui};
use lanescope_core::figure::Theme;

pub use self::highlight::Cache as ListingCache;
pub use self::passes::{pass_name, product};
use self::row_list::RowList;
pub use self::state::PanelState;
pub use self::top::engine_choices;
pub use self::transport::SPEEDS;
pub use self::widgets::{
    DETAIL_TEXT, TextField, align_left, align_right, bold, describe_widget, file_name, name_widget, tinted,
};
use super::App;
use super::action::Action;
use super::style::color;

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

        let bar_frame = Frame::new().fill(color(self.theme.panel)).inner_margin(Margin::symmetric(14, 8));
        let top_frame = bar_frame.inner_margin(Margin { left: 6, ..bar_frame.inner_margin });
        Panel::top("top").resizable(false).frame(top_frame).show(ui, |ui| self.top_bar(ui));
        Panel::bottom("transport").resizable(false).frame(bar_frame).show(ui, |ui| self.transport(ui));
        CentralPanel::no_frame().show(ui, |ui| self.dock(ui));

        if self.state.hovered_lane != self.state.next_hovered_lane {
            ui.ctx().request_repaint();
        }
    }
}
