//! Takes in what the background jobs report.

use std::time::Duration;

use lanescope_core::base::error::Result;
use lanescope_core::base::progress::Progress;

use crate::app::App;
use crate::app::action::Topic;
use crate::app::jobs::{Message, Reply};

/// The longest that a frame waits for the query that it started. A query that takes longer shows its progress.
const QUERY_WAIT: Duration = Duration::from_millis(20);

impl App {
    pub(in crate::app) fn take_messages(&mut self) {
        // While the user works in another editor, a change on disk holds the frame until its run is done. That happens
        // only once in a frame, so that a file that keeps changing cannot stop the window.
        let mut may_hold_frame = !self.ctx.input(|input| input.focused);
        while let Some(message) = self.jobs.next_message() {
            if may_hold_frame && matches!(message, Message::FileChanged) {
                may_hold_frame = false;
                self.jobs.hold_frames();
            }
            self.receive(message);
        }
        self.take_reply(Duration::ZERO);
    }

    fn receive(&mut self, message: Message) {
        match message {
            Message::Loaded(form) => self.take_form(*form),
            Message::Previewed(shown) => self.show_preview(*shown),
            Message::RunFinished(run) => self.finish_run(*run),
            Message::Explained(result) => match (*result, &mut self.shown) {
                (Ok(explanation), Some(shown)) => shown.explanation = explanation,
                (Ok(_), None) => {}
                (Err(error), _) => self.report(&error),
            },
            Message::Judged(verdict) => self.take_verdict(verdict),
            Message::Checked { wave_size, result } => {
                if let Err(error) = &*result {
                    log::warn!("the check at wave {wave_size} failed: {}", error.message());
                }
                if let Some(shown) = &mut self.shown {
                    shown.add_checked(wave_size, *result);
                }
            }
            Message::Baseline(Ok(run)) => {
                let cost = self.jobs.start_cost(run.trace.clone(), run.scenario, &self.options);
                self.compare_with(run.trace, cost);
            }
            Message::LinesPaired(files) => {
                if let Some(comparison) = &mut self.comparison {
                    comparison.differing_lines = Some(files);
                }
            }
            Message::Aligned(alignment) => {
                if let Some(comparison) = &mut self.comparison {
                    comparison.alignment = Some(alignment);
                }
            }
            Message::Charted { trace, chart } => self.charts.add(&trace, *chart),
            Message::Written { path, result } => {
                self.update_alert(Topic::Exporting, "Writing failed", &result);
                if let Ok(notes) = result {
                    self.tell(format!("Wrote {}", path.display()));
                    if !notes.is_empty() {
                        self.add_to_notice(&format!("· {}", notes.join(" ")));
                    }
                }
            }
            Message::Image(Ok(image)) => {
                self.ctx.copy_image(image);
                self.tell("The picture is on the clipboard.");
            }
            Message::Baseline(Err(error)) | Message::Image(Err(error)) => self.report(&error),
            Message::Program(event) => self.take_record_event(*event),
            // The recorder keeps rewriting its scenario, which is opened when the program ends.
            Message::FileChanged if self.is_recording_over_open_file() => {}
            Message::FileChanged => self.rerun_after_change_on_disk(),
            Message::WatchFailed(cause) => self.alert_watch_failed(&cause),
            Message::Panicked(error) => self.alert(Topic::Panic, format!("{}.", error.message())),
            Message::Act(action) => self.act(action),
        }
    }

    /// Searches the trace on another thread. A quick search takes effect before this returns.
    pub(in crate::app) fn query(
        &mut self,
        activity: &str,
        work: impl FnOnce(&Progress) -> Result<Reply> + Send + 'static,
    ) {
        self.jobs.start_query(activity, work);
        self.take_reply(QUERY_WAIT);
    }

    fn take_reply(&mut self, wait: Duration) {
        if let Some(result) = self.jobs.take_reply(wait) {
            self.apply_reply(result);
        }
    }

    pub(super) fn apply_reply(&mut self, result: Result<Reply>) {
        let reply = match result {
            Ok(reply) => reply,
            Err(error) => {
                self.playing = None;
                return self.report(&error);
            }
        };
        match reply {
            Reply::Step(step) => self.move_to(step),
            Reply::NoStop(direction, stop) => self.handle_missing_stop(direction, stop),
            Reply::NoDifference(direction) => self.tell_there_is_no("difference", direction),
            Reply::PlayOn(step) => self.go_to(step),
            Reply::PauseAt(step) => {
                self.playing = None;
                self.go_to(step);
            }
            Reply::Selection(selection) => {
                if let Some(shown) = &mut self.shown {
                    shown.selection = Some(*selection);
                }
                self.show_selected_value();
                self.notice = None;
            }
            Reply::Writer(input) => self.follow_input(input),
        }
    }
}
