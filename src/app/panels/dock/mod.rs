//! The panes between the top bar and the timeline, which the user can drag, stack and resize.
//!
//! The app has their [`Arrangement`]. `egui_tiles` works on a tree that is made from it, and when the user lets go of
//! a tab or a divider, the changed tree is queued as a new arrangement.

mod behavior;
mod contents;
mod tiles;

use egui::Ui;
use egui_tiles::{Tile, Tree};

use self::behavior::DockBehavior;
use super::Panels;
use crate::app::action::Show;
use crate::app::arrangement::{Arrangement, Tab};
use crate::lessons;

#[derive(Default)]
pub struct DockState {
    built: Option<BuiltTree>,
    /// The user has changed the tree, and the app has not been told yet.
    is_edited: bool,
    /// The tab that the pointer is over.
    pointed_at: Option<Tab>,
    /// The Cost tab is in front in its pane.
    pub shows_cost: bool,
}

struct BuiltTree {
    from: Arrangement,
    tree: Tree<Tab>,
}

impl DockState {
    /// Whether bringing a tab forward would hide the one that the pointer is over.
    pub fn would_cover_pointed_tab(&self, tab: Tab) -> bool {
        let (Some(built), Some(pointed_at)) = (&self.built, self.pointed_at) else { return false };
        pointed_at != tab && built.from.panes().iter().any(|tabs| tabs.contains(&tab) && tabs.contains(&pointed_at))
    }
}

impl Panels<'_> {
    pub(super) fn dock(&mut self, ui: &mut Ui) {
        let app = self.app;
        let is_course = lessons::name_of(&app.document.opened).is_some();
        let default = || Arrangement::default_for(ui.available_size(), is_course);
        let arrangement = app.settings.layout.clone().unwrap_or_else(default);
        let mut tree = match self.state.dock.built.take() {
            Some(built) if built.from == arrangement => built.tree,
            _ => tiles::to_tree(&arrangement),
        };
        let fronts = app.tab_order.fronts(&arrangement);
        tree.make_active(|_, tile| matches!(tile, Tile::Pane(tab) if fronts.contains(tab)));
        self.state.dock.shows_cost = fronts.contains(&Tab::Cost);
        // The banners are over the view, but must be seen even while that is behind another tab.
        if !fronts.contains(&Tab::View) {
            self.banners(ui);
        }
        if let Some(variables) = tree.tiles.find_pane(&Tab::Variables) {
            tree.set_visible(variables, app.shown.is_some() && !app.hidden_variables.in_view(app.view));
        }

        let dragged = tree.dragged_id(ui.ctx()).map_or_else(Vec::new, |tile| tiles::tabs_in(&tree.tiles, tile));
        self.state.dock.pointed_at = None;
        let mut behavior = DockBehavior::new(self, &tree.tiles);
        tree.ui(&mut behavior, ui);

        if self.state.dock.is_edited && !ui.input(|input| input.pointer.any_down()) {
            self.state.dock.is_edited = false;
            self.queue_arrangement(&tree, &dragged);
        } else {
            self.state.dock.built = Some(BuiltTree { from: arrangement, tree });
        }
    }

    fn queue_arrangement(&mut self, tree: &Tree<Tab>, dropped: &[Tab]) {
        let edited = tree.root().and_then(|root| tiles::to_arrangement(&tree.tiles, root, dropped));
        if let Some(arrangement) = edited.filter(Arrangement::is_valid) {
            self.queue(Show::Layout(Some(arrangement)));
        }
        if let Some(front) = self.app.tab_order.front(dropped) {
            self.queue(Show::Tab(front));
        }
    }
}
