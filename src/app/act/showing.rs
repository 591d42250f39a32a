//! Changes to what the window shows, and to its settings.

use lanescope_core::figure::View;

use crate::app::App;
use crate::app::action::{Dialog, Show, Topic};
use crate::app::arrangement::Tab;
use crate::app::store::Settings;

const MIN_ZOOM: f32 = 0.3;
pub const MAX_ZOOM: f32 = 24.0;

impl App {
    pub(super) fn show(&mut self, action: Show) {
        match action {
            Show::View(view) => self.show_view(view),
            Show::Tab(tab) => self.bring_forward(tab),
            Show::Layout(layout) => {
                if layout.is_none() {
                    self.hidden_variables = Default::default();
                }
                self.change_settings(|settings| settings.layout.clone_from(&layout));
            }
            Show::ToggleVariables => self.hidden_variables.set(self.view, !self.hidden_variables.in_view(self.view)),
            Show::Find => {
                self.panel_state.open_find_bar();
                self.bring_forward(Tab::Source);
            }
            Show::ViewOptions(options) => self.view_options = *options,
            Show::Memory(options) => self.view_options.memory = *options,
            Show::Zoom(Some(factor)) => self.zoom = (self.zoom * factor).clamp(MIN_ZOOM, MAX_ZOOM),
            Show::Zoom(None) => self.zoom = 1.0,
            Show::MakeChart { is_baseline, step } => self.make_chart(is_baseline, step),
            Show::Scroll(rows) => self.scroll = rows,
            Show::Source(name) => self.source = Some(name),
            Show::Editing(editing) => {
                self.editing = editing;
                self.panel_state.set_editing(editing);
                self.bring_forward(Tab::Source);
            }
            Show::Dialog(dialog) => {
                if let Some(Dialog::Export(picture)) = &dialog {
                    self.remember_export_style(&picture.style);
                }
                if std::mem::replace(&mut self.dialog, dialog) == Some(Dialog::Record) {
                    self.store_record_form();
                }
            }
            Show::OpenExport => self.dialog = self.picture().map(|picture| Dialog::Export(Box::new(picture))),
            Show::Notice(notice) => self.notice = notice,
            Show::DismissAlert(topic) => self.clear_alert(topic),
            Show::DismissFallback(reason) => self.dismissed_fallback = Some(reason),
            Show::CloseQuestion => self.question = None,
            Show::HideMoreDrafts => self.more_drafts = false,
            Show::Speed(speed) => self.change_settings(|settings| settings.speed = speed),
            Show::ToggleTheme => {
                let dark = !self.settings.dark;
                self.change_settings(|settings| settings.dark = dark);
                self.apply_theme();
            }
        }
    }

    pub(super) fn show_view(&mut self, view: View) {
        // Dataflow's zoom widens the elements of arrays, and that of the other views widens lanes.
        if (view == View::Dataflow) != (self.view == View::Dataflow) {
            self.zoom = 1.0;
        }
        self.view = view;
        self.bring_forward(Tab::View);
    }

    /// Changes the settings of this window, and the stored ones.
    pub(super) fn change_settings(&mut self, change: impl Fn(&mut Settings)) {
        change(&mut self.settings);
        if let Err(error) = self.store.change_settings(change) {
            self.alert(Topic::Settings, format!("The settings cannot be kept: {}.", error.message()));
        }
    }
}
