//! Tells `egui_tiles` how the tabs and dividers look, and hears from it what the user does to them.

use egui::{Color32, Id, Response, Sense, Stroke, Style, Ui, Visuals, WidgetText};
use egui_tiles::{
    Behavior, EditAction, ResizeState, SimplificationOptions, TabState, Tabs, Tile, TileId, Tiles, UiResponse,
};

use super::tiles::tabs_in;
use crate::app::action::Show;
use crate::app::arrangement::Tab;
use crate::app::keys::Command;
use crate::app::panels::Panels;
use crate::app::panels::tab_label::{Badge, TAB_HEIGHT, TabLabel};
use crate::app::style::color;

/// The space before the first tab of a pane.
const TABS_INDENT: f32 = 8.0;
/// The space at each side of a tab's title, in a narrow pane and at most.
const MIN_TAB_PADDING: f32 = 3.0;
const MAX_TAB_PADDING: f32 = 10.0;
const MIN_PANE_SIZE: f32 = 64.0;
const DROP_PREVIEW_OPACITY: f32 = 0.2;

pub struct DockBehavior<'p, 'a> {
    panels: &'p mut Panels<'a>,
    /// The tiles of the tabs that have a header of their own.
    with_header: Vec<TileId>,
    /// The space at each side of a title, in the tab bar that is being drawn.
    tab_padding: f32,
}

impl<'p, 'a> DockBehavior<'p, 'a> {
    pub fn new(panels: &'p mut Panels<'a>, tiles: &Tiles<Tab>) -> Self {
        let with_header = tiles.iter().filter(|(_, tile)| matches!(tile, Tile::Pane(tab) if tab.has_header()));
        Self { panels, with_header: with_header.map(|(&id, _)| id).collect(), tab_padding: MIN_TAB_PADDING }
    }

    fn label(&self, tab: Tab, is_chosen: bool) -> TabLabel<'static> {
        let badge = if tab == Tab::Findings { self.findings_badge() } else { None };
        TabLabel { title: tab.title(), is_chosen, badge }
    }

    /// The number of findings, in the colour of the worst.
    fn findings_badge(&self) -> Option<Badge> {
        let findings = &self.panels.app.shown.as_ref()?.findings;
        let worst = findings.iter().map(|finding| finding.severity).min()?;
        Some(Badge { count: findings.len(), tint: self.panels.severity_color(worst) })
    }
}

impl Behavior<Tab> for DockBehavior<'_, '_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, tab: &mut Tab) -> UiResponse {
        if self.panels.tab_contents(ui, *tab) { UiResponse::DragStarted } else { UiResponse::None }
    }

    fn tab_title_for_pane(&mut self, tab: &Tab) -> WidgetText {
        tab.title().into()
    }

    fn tab_title_for_tile(&mut self, tiles: &Tiles<Tab>, tile: TileId) -> WidgetText {
        let titles: Vec<&str> = tabs_in(tiles, tile).into_iter().map(Tab::title).collect();
        titles.join(", ").into()
    }

    fn tab_ui(&mut self, tiles: &mut Tiles<Tab>, ui: &mut Ui, id: Id, tile: TileId, state: &TabState) -> Response {
        let Some(&tab) = tiles.get_pane(&tile) else { return ui.response() };
        let response =
            self.label(tab, state.active).show(ui, id, Sense::click_and_drag(), self.tab_padding, self.panels.theme);
        if response.clicked() {
            self.panels.queue(Show::Tab(tab));
        }
        response.context_menu(|ui| self.panels.command_item(ui, Command::ResetLayout));
        response
    }

    /// This is called before the tabs of a pane, and spreads them over its width.
    fn tab_bar_left_ui(&mut self, tiles: &Tiles<Tab>, ui: &mut Ui, _: TileId, tabs: &Tabs) {
        ui.add_space(TABS_INDENT);
        let own_tabs = tabs.children.iter().filter_map(|tile| tiles.get_pane(tile));
        let titles_width: f32 = own_tabs.map(|&tab| self.label(tab, false).width(ui)).sum();
        let spare = (ui.available_width() - titles_width - TABS_INDENT / 2.0) / (2 * tabs.children.len().max(1)) as f32;
        self.tab_padding = spare.floor().clamp(MIN_TAB_PADDING, MAX_TAB_PADDING);
    }

    fn is_tab_bar_visible(&self, _: TileId, tabs: &Tabs) -> bool {
        !matches!(tabs.children[..], [only] if self.with_header.contains(&only))
    }

    fn tab_bar_height(&self, _: &Style) -> f32 {
        TAB_HEIGHT
    }

    fn tab_bar_color(&self, _: &Visuals) -> Color32 {
        color(self.panels.theme.panel)
    }

    fn resize_stroke(&self, _: &Style, state: ResizeState) -> Stroke {
        match state {
            ResizeState::Idle => Stroke::new(1.0, color(self.panels.theme.border)),
            ResizeState::Hovering | ResizeState::Dragging => Stroke::new(2.0, color(self.panels.theme.accent)),
        }
    }

    fn drag_preview_stroke(&self, _: &Visuals) -> Stroke {
        Stroke::new(1.0, color(self.panels.theme.accent))
    }

    fn drag_preview_color(&self, _: &Visuals) -> Color32 {
        color(self.panels.theme.accent.faded(DROP_PREVIEW_OPACITY))
    }

    fn min_size(&self) -> f32 {
        MIN_PANE_SIZE
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, ..SimplificationOptions::default() }
    }

    /// The app decides which tab is in front.
    fn cycle_tabs_with_keyboard(&self) -> bool {
        false
    }

    fn on_edit(&mut self, action: EditAction) {
        if matches!(action, EditAction::TileResized | EditAction::TileDropped) {
            self.panels.state.dock.is_edited = true;
        }
    }
}
