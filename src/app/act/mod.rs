//! The handlers of actions, a group to a file.

mod editing;
mod files;
mod inspecting;
mod moving;
mod opening;
mod running;
mod saving;

pub use self::opening::CommandLine;
pub use self::running::Goal;
use super::App;
use super::action::{Action, Dialog, Show, Topic};
use crate::export::{Picture, Subject, ThemeChoice};
use lanescope_core::base::error::Result;
use lanescope_core::files::FilePath;

impl App {
    /// What goes wrong becomes a notice.
    pub(super) fn act(&mut self, action: Action) {
        let done = match action {
            Action::Move(action) => self.step(action),
            Action::Inspect(action) => self.inspect(action),
            Action::Show(action) => self.show(action),
            Action::Edit(action) => self.edit(action),
            Action::File(action) => self.file(action),
            Action::Rerun(options) => self.rerun_with(*options, Goal::SamePlace),
            Action::Cancel => match self.jobs.current_errand().filter(|_| !self.jobs.running) {
                Some(errand) => {
                    errand.cancel();
                    self.tell(format!("Cancelled: {}.", errand.activity()))
                }
                None => {
                    self.jobs.cancel();
                    // The first run of a file has not said yet what it reads.
                    if let FilePath::Disk(path) = &self.document.opened {
                        self.watched.insert(path.clone());
                    }
                    self.watch();
                    self.tell("The run was cancelled.")
                }
            },
        };
        if let Err(error) = done {
            self.notice = Some(error.to_string());
        }
    }

    fn tell(&mut self, notice: impl Into<String>) -> Result<()> {
        self.notice = Some(notice.into());
        Ok(())
    }

    pub(super) fn add_to_notice(&mut self, sentence: &str) {
        self.notice = Some(match self.notice.take() {
            Some(notice) => format!("{notice} {sentence}"),
            None => sentence.into(),
        });
    }

    /// Raises the alert on a topic if `result` is an error, and else takes it down.
    fn alert_on_error(&mut self, topic: Topic, lead: &str, result: &Result<()>) {
        match result {
            Ok(()) => self.alerts.remove(&topic),
            Err(error) => self.alerts.insert(topic, format!("{lead}: {}.", error.message())),
        };
    }

    fn show(&mut self, action: Show) -> Result<()> {
        match action {
            Show::View(view) => self.view = view,
            Show::ViewOptions(look) => self.look = *look,
            Show::Zoom(factor) => self.zoom = factor.map_or(1.0, |factor| (self.zoom * factor).clamp(0.3, 24.0)),
            Show::Scroll(rows) => self.scroll = rows,
            Show::Source(name) => self.source = Some(name),
            Show::Editing(editing) => (self.editing, self.fields.focus_source) = (editing, editing),
            Show::Dialog(dialog) => self.dialog = dialog,
            Show::Notice(notice) => self.notice = notice,
            Show::OpenExport => self.dialog = self.picture().map(|picture| Dialog::Export(picture.into())),
            Show::DismissAlert(topic) => _ = self.alerts.remove(&topic),
            Show::DismissStandIn(reason) => self.dismissed_stand_in = Some(reason),
            Show::CloseQuestion => self.question = None,
            Show::HideMoreDrafts => self.more_drafts = false,
            Show::Speed(speed) => self.change_settings(|settings| settings.speed = speed),
            Show::ToggleTheme => {
                let dark = !self.settings.dark;
                self.ctx.set_theme(if dark { egui::Theme::Dark } else { egui::Theme::Light });
                self.change_settings(|settings| settings.dark = dark);
            }
        }
        Ok(())
    }

    /// The picture of what is on show.
    pub(super) fn picture(&self) -> Option<Picture> {
        let (shown, look) = (self.shown.as_ref()?, &self.look);
        let step = shown.step()?.index;
        Some(Picture {
            view: Some([Subject::Flow, Subject::Lanes, Subject::Memory, Subject::Radix][self.view as usize]),
            step: Some(step.0),
            variables: look.variables.clone(),
            origins: shown.selection.as_ref().filter(|((own, _), _)| *own == step).map(|((_, lane), _)| lane.0),
            theme: if self.settings.dark { ThemeChoice::Dark } else { ThemeChoice::Light },
            base: look.base,
            every_step: look.every_step,
            at_end: look.at_end,
            ..Picture::default()
        })
    }
}
