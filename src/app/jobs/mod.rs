//! The work that can be slow, and so is done off the window's thread.
//!
//! Each job has a thread of its own, and a [`Progress`] through which it is cancelled. It reports back with a
//! [`Message`], which the window takes in at its next frame. The messages of a cancelled job are dropped.
//!
//! | Job | What it does | What cancels it |
//! |---|---|---|
//! | The run | Compiles and runs the open file, or reads a saved trace | The next run, or the user |
//! | The preview | Simulates the open file while the run captures it | The end of the run |
//! | The check | Simulates the file at every wave size, after a run | The next run |
//! | The verdict | Checks an exercise on all its inputs, after a run | The next run |
//! | A count | Counts what each line of a run costs | That its trace is neither shown nor compared with any more |
//! | The explanation | Simulates the file again, to find where a wrong output came from | The next run |
//! | The query | Searches the trace on show, for a breakpoint or for a value's origins | The next query or move, or the user |
//! | A task | Writes a trace, draws a picture, or runs a file to compare with | The user |
//! | A program | Runs a program, and records or lists its dispatches | The user, or closing the window |
//! | An alignment | Matches the steps of two traces that are compared, or their lines | The next comparison |
//! | A chart | Works out the rows and arrows of the Dataflow view | Nothing: its work is bounded |
//! | A round | Reads a round of a large sort for the Radix view | Nothing: its work is linear in the keys |

mod check;
mod cost;
mod exercise;
mod preview;
mod query;
mod record;
mod run;
mod threads;
mod watcher;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use lanescope_core::analysis::cost::FilePair;
use lanescope_core::analysis::{Alignment, align};
use lanescope_core::base::error::{Error, Result};
use lanescope_core::base::progress::Progress;
use lanescope_core::figure::ViewOptions;
use lanescope_core::figure::dataflow::Chart;
use lanescope_core::run::{CheckedRun, Options, explanation_of, saved_trace};
use lanescope_core::scenario::Scenario;
use lanescope_core::scenario::edit::Form;
use lanescope_core::trace::{Explanation, StepIndex, Trace};

pub use self::cost::CostJob;
pub use self::exercise::case_name;
pub use self::preview::LastCapture;
use self::query::Query;
pub use self::query::Reply;
pub use self::record::{RecordEvent, RecordJob};
pub use self::run::{BufferByte, FinishedRun, Goal, RunRequest};
use self::threads::{Envelope, Threads, catch_panic};
use self::watcher::FileWatcher;
use super::action::Action;
use super::course::Attempt;
use super::drafts::Draft;
use super::shown::Shown;
use crate::lessons;
use crate::run::Runner;

/// Floats of two traces that are this close count as equal.
const FLOAT_TOLERANCE: f64 = 1e-4;
/// The check starts this late, so that drawing the run's trace, or the next keystroke, comes first.
const CHECK_DELAY: Duration = Duration::from_millis(60);
/// The longest that a frame is held back for a run. A run that takes longer shows its progress.
const MAX_HOLD: Duration = Duration::from_millis(400);

pub enum Message {
    /// The run has loaded its file, well enough for the inputs to be edited.
    Loaded(Box<Form>),
    /// A simulation to show until the run's capture is there.
    Previewed(Box<Shown>),
    RunFinished(Box<FinishedRun>),
    Checked {
        wave_size: u32,
        result: Box<Result<CheckedRun>>,
    },
    /// The exercise has been checked.
    Judged(Result<Attempt>),
    /// The wrong output of the last run is explained.
    Explained(Box<Result<Option<Explanation>>>),
    /// The trace to compare with is ready.
    Baseline(Result<BaselineRun>),
    Aligned(Arc<Alignment>),
    /// The lines whose costs differ between the two runs of the comparison.
    LinesPaired(Vec<FilePair>),
    /// A chart for the Dataflow view is ready.
    Charted {
        trace: Arc<Trace>,
        chart: Box<Chart>,
    },
    /// A trace or a picture was saved.
    Written {
        path: PathBuf,
        /// What the user should know about the file.
        result: Result<Vec<String>>,
    },
    /// A picture is ready for the clipboard.
    Image(Result<egui::ColorImage>),
    /// There is news of the program that is being recorded.
    Program(Box<RecordEvent>),
    FileChanged,
    WatchFailed(notify::Error),
    /// A job has panicked, and has no message of its own with which to say so.
    Panicked(Error),
    Act(Action),
}

/// A trace to compare with, and the scenario that gave it. A saved trace has none.
pub struct BaselineRun {
    pub trace: Arc<Trace>,
    pub scenario: Option<Arc<Scenario>>,
}

pub struct Jobs {
    threads: Threads<Message>,
    inbox: Receiver<Envelope<Message>>,
    runner: Arc<Mutex<Runner>>,
    /// The handle of the last run, and of the check that follows it.
    pub run_progress: Progress,
    /// The window is waiting for a run.
    pub running: bool,
    query: Option<Query>,
    /// The handles of the tasks. Each lives as long as its task does.
    tasks: Vec<Weak<Progress>>,
    /// Until this time, a frame waits for the run to finish.
    held_until: Instant,
    watcher: FileWatcher,
}

impl Jobs {
    pub fn new(ctx: &egui::Context, helper: Option<PathBuf>) -> Self {
        let (sender, inbox) = mpsc::channel();
        Self {
            threads: Threads::new(ctx, sender, Message::Panicked),
            inbox,
            runner: Arc::new(Mutex::new(Runner::new(helper))),
            run_progress: Progress::default(),
            running: false,
            query: None,
            tasks: Vec::new(),
            held_until: Instant::now(),
            watcher: FileWatcher::default(),
        }
    }

    /// The next message of a job that was not cancelled. It waits for one only while frames are held.
    pub fn next_message(&self) -> Option<Message> {
        loop {
            let wait =
                if self.running { self.held_until.saturating_duration_since(Instant::now()) } else { Duration::ZERO };
            let envelope = self.inbox.recv_timeout(wait).ok()?;
            if !is_cancelled(&envelope.job) {
                return Some(envelope.message);
            }
        }
    }

    /// Makes the next frame wait for a short run, and so saves drawing one that shows the run under way. This is for
    /// times when nobody is using the window.
    pub fn hold_frames(&mut self) {
        self.held_until = Instant::now() + MAX_HOLD;
    }

    pub fn release_frames(&mut self) {
        self.held_until = Instant::now();
    }

    /// What to show beside the Cancel button: the activity of the run, or else of the query or the oldest task.
    pub fn activity(&self) -> Option<String> {
        if self.running {
            return Some(self.run_progress.activity());
        }
        match &self.query {
            Some(query) => Some(query.activity()),
            None => self.oldest_task().map(|task| task.activity()),
        }
    }

    /// Starts a run after `delay`, in place of any earlier one.
    pub fn start_run(&mut self, request: RunRequest, delay: Duration) {
        self.cancel_run();
        self.running = true;
        let runner = self.runner.clone();
        self.threads.spawn(self.run_progress.clone(), move |outbox| {
            std::thread::sleep(delay);
            let finished = request.run(&runner, &outbox.job, &|message| outbox.send(message));
            outbox.send(Message::RunFinished(Box::new(finished)));
        });
    }

    /// Cancels the run, or the check that follows it.
    pub fn cancel_run(&mut self) {
        std::mem::take(&mut self.run_progress).cancel();
        self.running = false;
    }

    /// Simulates a scenario at every wave size at which it can run, starting with `first_size`.
    pub fn start_check(&self, scenario: Arc<Scenario>, options: &Options, first_size: u32) {
        let options = options.clone();
        self.threads.spawn(self.run_progress.silenced(), move |outbox| {
            std::thread::sleep(CHECK_DELAY);
            for wave_size in check::wave_sizes(&scenario, first_size) {
                if is_cancelled(&outbox.job) {
                    return;
                }
                let result = catch_panic(|| check::at_wave_size(&scenario, &options, wave_size, &outbox.job));
                outbox.send(Message::Checked { wave_size, result: Box::new(result) });
            }
        });
    }

    /// Starts to judge the exercise that a draft sets.
    pub fn start_verdict(&self, draft: Draft, options: Options) {
        let runner = self.runner.clone();
        self.threads.spawn(self.run_progress.silenced(), move |outbox| {
            let files = lessons::files_with_edits(draft.edits);
            let mut load = |options: &Options| {
                runner.lock().unwrap_or_else(PoisonError::into_inner).load(
                    &draft.main_file,
                    &files,
                    options,
                    &outbox.job,
                )
            };
            outbox.send(Message::Judged(catch_panic(|| exercise::judge(&mut load, &options, &outbox.job))));
        });
    }

    /// Starts to explain the wrong output of the last run.
    pub fn start_explanation(&self, scenario: Arc<Scenario>, options: Options, trace: Arc<Trace>) {
        self.threads.spawn(self.run_progress.silenced(), move |outbox| {
            outbox.send(Message::Explained(Box::new(explanation_of(&scenario, &options, &trace, &[], &outbox.job))));
        });
    }

    /// Starts a query, in place of any earlier one. Its result comes from [`take_reply`](Self::take_reply).
    pub fn start_query(&mut self, activity: &str, work: impl FnOnce(&Progress) -> Result<Reply> + Send + 'static) {
        self.query = Some(Query::start(&self.threads, activity, work));
    }

    /// The result of the query, if there is a query and it ends within `wait`.
    pub fn take_reply(&mut self, wait: Duration) -> Option<Result<Reply>> {
        let reply = self.query.as_ref()?.reply(wait)?;
        self.query = None;
        Some(reply)
    }

    pub fn has_query(&self) -> bool {
        self.query.is_some()
    }

    pub fn cancel_query(&mut self) {
        self.query = None;
    }

    /// Starts work beside the run, which shows its progress and can be cancelled.
    pub fn start_task(&mut self, activity: String, work: impl FnOnce(&Progress) -> Message + Send + 'static) {
        let progress = Arc::new(Progress::default());
        progress.report(activity);
        self.tasks.retain(|task| task.strong_count() > 0);
        self.tasks.push(Arc::downgrade(&progress));
        self.threads.spawn(Progress::clone(&progress), move |outbox| outbox.send(work(&progress)));
    }

    /// The oldest task that is under way.
    pub fn oldest_task(&self) -> Option<Arc<Progress>> {
        self.tasks.iter().filter_map(Weak::upgrade).find(|task| !is_cancelled(task))
    }

    /// Starts the task that makes the trace to compare with.
    pub fn start_baseline(&mut self, draft: Draft, options: Options) {
        let runner = self.runner.clone();
        self.start_task("Comparing".into(), move |progress| {
            let files = lessons::files_with_edits(draft.edits);
            let mut runner = runner.lock().unwrap_or_else(PoisonError::into_inner);
            let mut run = || {
                let mut scenario = None;
                let trace = if saved_trace(&draft.main_file).is_some() {
                    runner.open(&draft.main_file, &files, &options, progress)?
                } else {
                    let loaded = Arc::new(runner.load(&draft.main_file, &files, &options, progress)?);
                    runner.run(scenario.insert(loaded), &options, progress)?
                };
                trace.build_indexes();
                Ok(BaselineRun { trace: Arc::new(trace), scenario })
            };
            Message::Baseline(run())
        });
    }

    /// Starts to match the steps of two traces, and returns the job's handle.
    pub fn start_alignment(&self, shown: Arc<Trace>, baseline: Arc<Trace>) -> Progress {
        let progress = Progress::default();
        self.threads.spawn(progress.clone(), move |outbox| {
            outbox.send(Message::Aligned(Arc::new(align(&shown, &baseline, FLOAT_TOLERANCE))));
        });
        progress
    }

    pub fn start_chart(&self, trace: Arc<Trace>, step: StepIndex, options: ViewOptions, replaced: Option<Arc<Chart>>) {
        self.threads.spawn(Progress::default(), move |outbox| {
            drop(replaced);
            let chart = Box::new(Chart::new(&trace, step, &options));
            outbox.send(Message::Charted { trace, chart });
        });
    }

    pub fn start_program(&self, request: lanescope_record::Request) -> RecordJob {
        RecordJob::start(request, self.threads.outbox(Progress::default()))
    }

    /// Starts work that shows no progress and is never cancelled, such as the system's file dialog. The window carries
    /// out the action that it returns.
    pub fn background(&self, work: impl FnOnce() -> Option<Action> + Send + 'static) {
        self.threads.spawn(Progress::default(), move |outbox| {
            if let Some(action) = work() {
                outbox.send(Message::Act(action));
            }
        });
    }

    /// Watches these files, and no others, for changes.
    pub fn watch(&mut self, files: &BTreeSet<PathBuf>) -> notify::Result<()> {
        let outbox = self.threads.outbox(Progress::default());
        self.watcher.watch(files, move |event| match event {
            Ok(()) => outbox.send(Message::FileChanged),
            Err(cause) => outbox.send(Message::WatchFailed(cause)),
        })
    }

    #[cfg(test)]
    pub fn is_idle(&self) -> bool {
        !self.has_threads() && !self.running && !self.has_query()
    }

    #[cfg(test)]
    pub fn has_threads(&self) -> bool {
        self.threads.count() > 0
    }
}

fn is_cancelled(job: &Progress) -> bool {
    job.check().is_err()
}
