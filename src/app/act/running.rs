//! Starts runs, takes in their traces, and watches their files so that a change on disk starts the next run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use lanescope_core::base::error::Error;
use lanescope_core::figure::View;
use lanescope_core::files::FilePath;
use lanescope_core::run::{Options, needs_explanation, saved_trace};
use lanescope_core::scenario::Outcome;
use lanescope_core::trace::{EngineKind, StepIndex, Trace};

use crate::app::App;
use crate::app::action::{Edit, ExplainedRun, Topic};
use crate::app::course::Page;
use crate::app::jobs::{FinishedRun, Goal, LastCapture, RunRequest};
use crate::app::line_map::LineMap;
use crate::app::shown::{Shown, is_same_finding};

/// Editors write a file in several parts, so a run starts this long after the last change on disk.
const WRITE_DELAY: Duration = Duration::from_millis(4);

/// What the window showed when a preview came.
#[derive(PartialEq)]
pub struct PlaceOnShow {
    step: Option<StepIndex>,
    view: View,
    page: Option<Page>,
}

impl App {
    pub(super) fn start_run(&mut self, goal: Goal) {
        self.start_run_after(Duration::ZERO, goal);
    }

    pub(super) fn start_run_after(&mut self, delay: Duration, goal: Goal) {
        match &mut self.shown {
            Some(shown) => {
                shown.checking = false;
                self.goal = goal;
            }
            None => self.goal = Goal::Opening,
        }
        self.is_stale = true;
        self.previewed = None;
        if let Some(open) = &mut self.exercise {
            open.verdict = None;
        }
        let request = RunRequest {
            draft: self.document.draft.clone(),
            options: self.options.clone(),
            goal: self.goal.clone(),
            follow: self.follow,
            records_all_unasked: self.records_all_unasked,
            last_capture: self.last_capture.clone(),
        };
        self.jobs.start_run(request, delay);
    }

    pub(super) fn rerun_with(&mut self, options: Options, goal: Goal) {
        if saved_trace(&self.document.draft.main_file).is_some() {
            let refusal = "this is a saved trace, which cannot be run again; open its scenario for that";
            return self.report(&Error::new(refusal));
        }
        self.records_all_unasked &= options.recorded == self.options.recorded;
        self.options = options;
        self.notice = None;
        self.start_run(goal);
    }

    pub(super) fn rerun_after_change_on_disk(&mut self) {
        self.start_run_after(WRITE_DELAY, Goal::SamePlace);
    }

    pub(super) fn cancel_run(&mut self) {
        self.jobs.cancel_run();
        // If this was the file's first run, nothing is being watched yet.
        if let FilePath::Disk(path) = &self.document.opened {
            self.watched.insert(path.clone());
        }
        self.update_watcher();
        self.tell("The run was cancelled.");
    }

    pub(super) fn finish_run(&mut self, run: FinishedRun) {
        self.jobs.running = false;

        let files = self.files_to_watch(&run);
        let watched_before = std::mem::replace(&mut self.watched, files);
        self.update_watcher();
        // The watcher cannot have reported a change to a file that it has only just been given.
        if self.watched.difference(&watched_before).any(|path| was_changed_since(path, run.started)) {
            // An access of the old text is not looked for in the new.
            let goal = if matches!(self.goal, Goal::Access(_)) { Goal::SamePlace } else { self.goal.clone() };
            return self.start_run_after(WRITE_DELAY, goal);
        }

        // An edit goes away if its file has come to hold the same text.
        let edits_before = self.document.draft.edits.len();
        self.document.set_files_of_run(run.files);
        if self.document.draft.edits.len() != edits_before {
            self.store_draft();
        }

        self.entries = run.entry_points;
        if let Ok(exercise) = run.exercise {
            self.take_exercise(exercise);
        }
        match run.result {
            Ok(new) => self.show_new_trace(new, run.options),
            Err(error) => {
                log::warn!("the run failed: {}", error.message());
                // An editor keeps its file, since the user may be typing in it.
                if let Some((file, _)) = error.place()
                    && !self.editing
                {
                    self.source = Some(file.into());
                }
                self.error = Some(error);
                self.refresh_form();
                self.show_needed_inputs();
            }
        }
    }

    /// Shows a simulation while the run goes on. Its goal stays, and no check starts.
    pub(super) fn show_preview(&mut self, mut shown: Shown) {
        self.jobs.release_frames();
        self.error = None;
        shown.checking = false;
        let trace = shown.trace.clone();
        self.replace_shown(shown);
        if matches!(self.goal, Goal::Opening) {
            self.go_to_opening(&trace);
        }
        self.previewed = Some(self.place_on_show());
    }

    fn place_on_show(&self) -> PlaceOnShow {
        PlaceOnShow { step: self.current_step_index(), view: self.view, page: self.current_page() }
    }

    /// Puts a trace on show, at the place that corresponds to the current one.
    fn replace_shown(&mut self, mut shown: Shown) {
        // A page of the tour stays through a new run, in which its step may have another number.
        let page = self.current_page();
        if let Some(earlier) = &self.shown {
            shown.session.resume(&earlier.session, |before, after, line| LineMap::new(before, after).map(line));
        }
        self.shown = Some(shown);
        self.charts = Default::default();
        self.leave_step();
        if let Some(page) = page {
            self.stay_on(page);
        }
        if let Some(comparison) = &self.comparison {
            self.compare_with(comparison.trace.clone(), comparison.cost.clone());
        }
    }

    /// `options` are those that gave the trace.
    fn show_new_trace(&mut self, mut shown: Shown, options: Options) {
        let trace = shown.trace.clone();
        let wave_size = trace.machine.wave_size;
        if let Some(wanted) = self.options.wave_size
            && options.wave_size.is_none()
        {
            self.add_to_notice(&format!("[WaveSize] rules out wave {wanted}, so this run is at wave {wave_size}."));
        }
        self.error = None;
        self.is_stale = false;
        self.options = options;
        if let Some(scenario) = &shown.scenario {
            self.jobs.start_check(scenario.clone(), &self.options, wave_size);
            if scenario.is_exercise {
                self.jobs.start_verdict(self.document.draft.clone(), self.options.clone());
            }
            if needs_explanation(&trace) && trace.explanation.is_none() {
                self.jobs.start_explanation(scenario.clone(), self.options.clone(), trace.clone());
            }
        }

        shown.cost = match (&self.goal, &self.shown) {
            (Goal::Access(_), Some(earlier)) => earlier.cost.clone(),
            _ => self.jobs.start_cost(trace.clone(), shown.scenario.clone(), &self.options),
        };

        // A user who has moved in the preview is not taken back to the opening.
        if self.previewed.take().is_some_and(|place| place != self.place_on_show())
            && matches!(self.goal, Goal::Opening)
        {
            self.goal = Goal::SamePlace;
        }
        if trace.machine.engine == EngineKind::Gpu {
            self.last_capture = shown.scenario.clone().map(|scenario| LastCapture { scenario, wave_size });
        }
        self.replace_shown(shown);
        self.go_to_goal(&trace);
    }

    fn go_to_goal(&mut self, trace: &Trace) {
        match std::mem::replace(&mut self.goal, Goal::SamePlace) {
            Goal::SamePlace => {}
            Goal::Opening => self.go_to_opening(trace),
            Goal::Page(page) => self.turn_to(page),
            Goal::Fault => self.go_to_fault(trace),
            Goal::WrongLane => {
                match trace.explanation.as_ref().and_then(|explanation| explanation.writer.as_ref()?.moment) {
                    Some(moment) => self.go_to_explained_step(ExplainedRun::Wrong, moment),
                    None => self.go_to_fault(trace),
                }
            }
            Goal::Finding(earlier) => {
                match trace.findings.iter().position(|finding| is_same_finding(finding, &earlier)) {
                    Some(index) => self.choose_finding(index),
                    None => self.tell(format!("The {} did not come up again in this run.", earlier.kind)),
                }
            }
            Goal::Pass(pass) => self.go_to_pass(pass),
            Goal::Mark(mark) => self.go_to_mark(mark),
            Goal::Moment(moment) => self.go_to_moment(moment),
            Goal::ExpectOutput => self.edit(Edit::ExpectOutput),
            Goal::Writer(byte) => self.show_input(byte.writer(trace)),
            Goal::Access(access) => {
                if !self.draw_access(access) {
                    self.tell("That access comes after the trace has reached its limit (--max-trace-mib).");
                }
            }
        }
    }

    fn go_to_opening(&mut self, trace: &Trace) {
        self.show_opening_tab(trace);
        let has_tour = !trace.about.guide.notes.is_empty() && !trace.about.guide.summary.is_empty();
        if has_tour {
            // The notice may be about a restored draft, which turning a page would take down.
            let notice = self.notice.take();
            self.turn_to(Page::Overview);
            self.notice = self.notice.take().or(notice);
        } else if let Err(error) = self.show_whole_picture(trace) {
            self.report(&error);
        }
    }

    fn go_to_fault(&mut self, trace: &Trace) {
        if trace.errors().next().is_some() {
            // The first cause is an error, or leads to one.
            let first_cause = self.shown.as_ref().and_then(|shown| shown.causes.first());
            self.choose_finding(first_cause.map_or(0, |group| group.cause));
        } else if trace.verdict.outcome == Outcome::Fail {
            self.show_output();
        }
    }

    fn files_to_watch(&self, run: &FinishedRun) -> BTreeSet<PathBuf> {
        // A run that fails may not have come to every file, and may be waiting for one to appear.
        let failed = run.result.is_err();
        let mut files = if failed { self.watched.clone() } else { BTreeSet::new() };
        let edits = &self.document.draft.edits;
        for file in run.files.keys().chain(edits.keys()) {
            if let FilePath::Disk(path) = file
                && (failed || edits.contains_key(file) || path.exists())
            {
                files.insert(path.clone());
            }
        }
        files
    }

    fn update_watcher(&mut self) {
        match self.jobs.watch(&self.watched) {
            Ok(()) => self.clear_alert(Topic::Watching),
            Err(cause) => self.alert_watch_failed(&cause),
        }
    }

    pub(super) fn alert_watch_failed(&mut self, cause: &notify::Error) {
        self.alert(Topic::Watching, format!("Changes on disk may not be noticed: {cause}."));
    }
}

/// A time in the future does not count, since a file that has one would be run again and again.
fn was_changed_since(path: &Path, start: SystemTime) -> bool {
    let modified = path.metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| (start..=SystemTime::now()).contains(&time))
}
