//! What each tab shows.

use egui::accesskit::Role;
use egui::{CursorIcon, Frame, Id, Margin, Rect, ScrollArea, Sense, Ui, UiBuilder, UiStackInfo, vec2};

use crate::app::arrangement::Tab;
use crate::app::panels::{Panels, describe_widget};
use crate::app::shown::Shown;
use crate::app::style::color;

/// A tab that has a header is dragged by the free space in this much of its top.
const HANDLE_HEIGHT: f32 = 32.0;
/// The size of the mark that shows this while the pointer is there.
const GRIP_SIZE: egui::Vec2 = vec2(36.0, 3.0);
const INSPECTOR_MARGIN: Margin = Margin { left: 14, right: 14, top: 8, bottom: 10 };

impl Panels<'_> {
    /// Fills a pane with a tab, and returns whether the user has started to drag it.
    pub(super) fn tab_contents(&mut self, ui: &mut Ui, tab: Tab) -> bool {
        let area = ui.max_rect();
        if ui.rect_contains_pointer(area) {
            self.state.dock.pointed_at = Some(tab);
        }

        // The window is cleared to the canvas colour, so the view paints no background: a software renderer pays for
        // each layer. Its scroll areas must still be told the colour that they fade to.
        let fill = color(if tab == Tab::View { self.theme.canvas } else { self.theme.panel });
        if tab != Tab::View {
            ui.painter().rect_filled(area, 0.0, fill);
        }
        let is_dragged = tab.has_header() && self.drag_handle(ui, tab);

        // With an id of its own, a tab keeps its scroll position wherever it is moved.
        let builder = UiBuilder::new()
            .scope_id(Id::unique(tab))
            .ui_stack_info(UiStackInfo::default().with_frame(Frame::new().fill(fill)));
        ui.scope_builder(builder, |ui| match tab {
            Tab::Source => {
                self.guide(ui);
                self.source(ui);
            }
            Tab::View => self.views(ui),
            Tab::Variables => self.variables_tab(ui),
            Tab::Value => self.inspector_tab(ui, Self::value_tab),
            Tab::Findings => self.inspector_tab(ui, Self::findings),
            Tab::Inputs => scrolled(ui, |ui| self.inputs(ui)),
            Tab::Watch => self.inspector_tab(ui, Self::watch_tab),
            Tab::Passes => self.passes(ui),
            Tab::Cost => self.inspector_tab(ui, Self::cost_tab),
        });
        is_dragged
    }

    /// The handle lies under the header's buttons, since it is added before them.
    fn drag_handle(&self, ui: &Ui, tab: Tab) -> bool {
        let area = ui.max_rect().with_max_y(ui.max_rect().top() + HANDLE_HEIGHT);
        let response = ui.interact(area, Id::unique((tab, "handle")), Sense::CLICK | Sense::DRAG);
        describe_widget(&response, Role::Splitter, format_args!("Move {}", tab.title()));
        if response.hovered() {
            let grip = Rect::from_center_size(area.center_top() + vec2(0.0, GRIP_SIZE.y + 1.0), GRIP_SIZE);
            ui.painter().rect_filled(grip, GRIP_SIZE.y / 2.0, color(self.theme.text_faint));
        }
        response.on_hover_cursor(CursorIcon::Grab).drag_started()
    }

    fn inspector_tab(&mut self, ui: &mut Ui, contents: fn(&mut Self, &mut Ui, &Shown)) {
        let Some(shown) = &self.app.shown else { return };
        scrolled(ui, |ui| contents(self, ui, shown));
    }
}

/// Gives a tab of the inspector its margin and its scroll bar.
fn scrolled(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        Frame::new().inner_margin(INSPECTOR_MARGIN).show(ui, |ui| {
            ui.set_width(ui.available_width());
            contents(ui);
        });
    });
}
