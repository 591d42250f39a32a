//! The handlers of actions and of the jobs' messages. Nothing else changes the [`App`].

mod arranging;
mod charting;
mod comparing;
mod costs;
mod editing;
mod elements;
mod exporting;
mod files;
mod findings;
mod inspecting;
mod learning;
mod messages;
mod moving;
mod opening;
mod passes;
mod recording;
mod running;
mod saving;
mod showing;
mod variable_search;

use lanescope_core::base::error::{Error, Result};

pub use self::opening::CommandLine;
pub use self::running::PlaceOnShow;
pub use self::showing::MAX_ZOOM;
use super::App;
use super::action::{Action, Topic};
use super::jobs::Goal;

impl App {
    /// Carries out an action. If that fails, the error becomes the notice.
    pub(super) fn act(&mut self, action: Action) {
        match action {
            Action::Move(action) => self.make_move(action),
            Action::Inspect(action) => self.inspect(action),
            Action::Show(action) => self.show(action),
            Action::Edit(action) => self.edit(action),
            Action::File(action) => self.handle_file_action(action),
            Action::Record(action) => self.record(action),
            Action::Learn(action) => self.learn(action),
            Action::Rerun(options) => self.rerun_with(*options, Goal::SamePlace),
            Action::Cancel => self.cancel(),
        }
    }

    /// Cancels the job whose activity is shown.
    fn cancel(&mut self) {
        if self.jobs.running {
            self.cancel_run();
        } else if self.jobs.has_query() {
            self.jobs.cancel_query();
            self.playing = None;
            self.tell("The search was cancelled.");
        } else if let Some(task) = self.jobs.oldest_task() {
            task.cancel();
            self.tell(format!("Cancelled: {}.", task.activity()));
        }
    }

    /// Sets the notice.
    fn tell(&mut self, notice: impl Into<String>) {
        self.notice = Some(notice.into());
    }

    pub(super) fn add_to_notice(&mut self, sentence: &str) {
        self.notice = Some(match self.notice.take() {
            Some(notice) => format!("{notice} {sentence}"),
            None => sentence.into(),
        });
    }

    /// Logs an error, and makes it the notice.
    fn report(&mut self, error: &Error) {
        log::warn!("{}", error.message());
        self.tell(error.to_string());
    }

    /// Logs a failure, and shows it until it is dismissed.
    pub(super) fn alert(&mut self, topic: Topic, text: String) {
        log::warn!("{text}");
        self.alerts.insert(topic, text);
    }

    fn clear_alert(&mut self, topic: Topic) {
        self.alerts.remove(&topic);
    }

    /// Raises the alert on a topic if `result` is an error, and otherwise clears it. The text starts with `lead`.
    fn update_alert<T>(&mut self, topic: Topic, lead: &str, result: &Result<T>) {
        match result {
            Ok(_) => self.clear_alert(topic),
            Err(error) => self.alert(topic, format!("{lead}: {}.", error.message())),
        }
    }
}
