//! Work off the window's thread: running, checking, comparing, exporting, and watching files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant, SystemTime};

use super::action::Action;
use super::drafts::Draft;
use super::watcher::FileWatcher;
use crate::lessons;
use crate::run::{self, CheckedRun, Options, Recorded, Runner};
use lanescope_core::analysis::{Alignment, Input, align, written_before};
use lanescope_core::base::error::{Error, Result};
use lanescope_core::base::progress::Progress;
use lanescope_core::files::{FilePath, Files};
use lanescope_core::scenario::PassId;
use lanescope_core::scenario::edit::Controls;
use lanescope_core::scenario::{ResourceId, Scenario};
use lanescope_core::trace::Trace;
use lanescope_core::values::lanes::WAVE_SIZES;

pub struct Finished {
    pub result: Result<(Arc<Trace>, Option<Arc<Scenario>>)>,
    /// The options that gave it.
    pub options: Options,
    /// The files that it read, each with its text if it is a shader or a scenario.
    pub read: BTreeMap<FilePath, Option<String>>,
    pub started: SystemTime,
}

pub enum Message {
    Finished(Box<Finished>),
    /// The first run at a wave size that is not sound, or else the first.
    Checked(u32, Box<Result<CheckedRun>>),
    Other(Result<Arc<Trace>>),
    Aligned(Box<Alignment>),
    FileChanged,
    WatchFailed(notify::Error),
    Written(PathBuf, Result<()>),
    /// A job other than a run or a check has panicked.
    Panicked(Error),
    Act(Action),
}

/// Sends messages that belong to one job, and wakes the window.
#[derive(Clone)]
struct Post {
    sender: Sender<(Progress, Message)>,
    ctx: egui::Context,
    progress: Progress,
}

impl Post {
    fn send(&self, message: Message) {
        let _ = self.sender.send((self.progress.clone(), message));
        self.ctx.request_repaint();
    }
}

pub struct Jobs {
    post: Post,
    inbox: Receiver<(Progress, Message)>,
    runner: Arc<Mutex<Runner>>,
    /// Of the last run, and of what follows from it. A new run cancels them.
    pub progress: Progress,
    pub running: bool,
    /// Other jobs that show their progress, for as long as they last.
    errands: Vec<Weak<Progress>>,
    /// Until then, a frame waits for the run.
    held: Instant,
    under_way: Arc<AtomicUsize>,
    watcher: FileWatcher,
}

const TOLERANCE: f64 = 1e-4;
/// The check waits, so that the run's own picture, or the next keystroke, comes first.
const CHECK_DELAY: Duration = Duration::from_millis(60);

/// A run that takes longer shows its progress.
const HOLD: Duration = Duration::from_millis(400);

/// Turns a panic into an error.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    outcome.unwrap_or_else(|_| Err(Error::new("Lanescope itself failed; the terminal has the details")))
}

/// The text of a shader or a scenario. Where it cannot be read, the run's own error says why.
fn text_on_disk(origin: &FilePath) -> Option<String> {
    if ["spv", "bin", "npy", "csv", "raw", "dat", "tsv", "txt"].contains(&origin.extension().as_str()) {
        return None;
    }
    lessons::files().text(origin).ok().map(|file| file.text)
}

/// The files that a scenario names. A run that fails may not have come to read them.
fn named_files(origin: &FilePath, files: &Files) -> Vec<FilePath> {
    if origin.is_scenario()
        && let Ok(scenario) = files.text(origin)
    {
        return Controls::of(&scenario.text).files.iter().map(|(_, name)| origin.sibling(name)).collect();
    }
    Vec::new()
}

/// Records more workgroups, so many at a time as fit, until one of them is seen to write the place.
fn find_writer(
    runner: &mut Runner,
    scenario: &Scenario,
    options: &mut Options,
    (buffer, offset, pass): (ResourceId, u32, PassId),
    progress: &Progress,
) -> Result<Trace> {
    const THREADS_AT_ONCE: u32 = 16_384;
    let workgroups = scenario.passes.iter().map(|pass| pass.workgroup_count()).max().unwrap_or(1);
    let threads = scenario.kernels.iter().map(|kernel| kernel.debug_info.threads()).max().unwrap_or(1);
    let (mut start, mut count) = (0, THREADS_AT_ONCE / threads);
    while start < workgroups {
        options.recorded = Recorded::Indices(start..workgroups.min(start + count));
        let trace = runner.run(scenario, options, progress)?;
        match written_before(&trace, buffer, offset, pass) {
            _ if trace.cut.is_some() && count > 1 => count /= 2,
            Input::Value { .. } => return Ok(trace),
            _ if count >= workgroups => return Ok(trace),
            _ => start += count,
        }
    }
    options.recorded = Recorded::default();
    runner.run(scenario, options, progress)
}

impl Jobs {
    pub fn new(ctx: &egui::Context, helper: Option<PathBuf>) -> Self {
        let (sender, inbox) = mpsc::channel();
        let (post, runner) = (
            Post { sender, ctx: ctx.clone(), progress: Progress::default() },
            Arc::new(Mutex::new(Runner::new(helper))),
        );
        Self {
            post,
            inbox,
            runner,
            progress: Progress::default(),
            running: false,
            errands: Vec::new(),
            held: Instant::now(),
            under_way: Arc::default(),
            watcher: FileWatcher::default(),
        }
    }

    /// What it sends is dropped once `progress` is cancelled.
    fn spawn(&self, progress: Progress, work: impl FnOnce(&Post) + Send + 'static) {
        let (post, under_way) = (Post { progress, ..self.post.clone() }, self.under_way.clone());
        under_way.fetch_add(1, Ordering::SeqCst);
        std::thread::spawn(move || {
            let done = guarded(|| {
                work(&post);
                Ok(())
            });
            if let Err(error) = done {
                post.send(Message::Panicked(error));
            }
            under_way.fetch_sub(1, Ordering::SeqCst);
        });
    }

    #[cfg(test)]
    pub fn is_idle(&self) -> bool {
        self.under_way.load(Ordering::SeqCst) == 0 && !self.running
    }

    #[cfg(test)]
    pub fn await_threads(&self) {
        while self.under_way.load(Ordering::SeqCst) > 0 {
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// For when nobody is using the window: its next frame shows a short run's result, and none shows it under way.
    pub fn hold_frames(&mut self) {
        self.held = Instant::now() + HOLD;
    }

    pub fn next_message(&self) -> Option<Message> {
        let wait = || if self.running { self.held.saturating_duration_since(Instant::now()) } else { Duration::ZERO };
        let mut all = std::iter::from_fn(|| self.inbox.recv_timeout(wait()).ok());
        all.find(|(progress, _)| progress.check().is_ok()).map(|(_, message)| message)
    }

    pub fn cancel(&mut self) {
        std::mem::take(&mut self.progress).cancel();
        self.running = false;
    }

    /// Starts after `delay`, unless a later run comes first. With `writer`, it records the workgroup that wrote that
    /// place before that pass.
    pub fn run(
        &mut self,
        draft: Draft,
        mut options: Options,
        delay: Duration,
        writer: Option<(ResourceId, u32, PassId)>,
    ) {
        self.cancel();
        self.running = true;
        let runner = self.runner.clone();
        self.spawn(self.progress.clone(), move |post| {
            std::thread::sleep(delay);
            let (files, progress, mut runner) = (
                lessons::files_with_edits(draft.edits),
                &post.progress,
                runner.lock().unwrap_or_else(PoisonError::into_inner),
            );
            let started = SystemTime::now();
            let result = guarded(|| {
                progress.check()?;
                if run::saved_trace(&draft.origin).is_some() {
                    return Ok((runner.open(&draft.origin, &files, &options, progress)?, None));
                }
                let scenario = runner.load(&draft.origin, &files, &options, progress)?;
                // The size may have been chosen for another file, or before an edit.
                if options.wave_size.is_some_and(|size| scenario.check_wave_size(size).is_err()) {
                    options.wave_size = None;
                    options.live_lanes = None;
                }
                let trace = match writer {
                    Some(place) => find_writer(&mut runner, &scenario, &mut options, place, progress)?,
                    None => runner.run(&scenario, &options, progress)?,
                };
                Ok((trace, Some(Arc::new(scenario))))
            });
            let result = guarded(|| result.inspect(|(trace, _)| trace.index()));
            let named = if result.is_err() { named_files(&draft.origin, &files) } else { Vec::new() };
            let mut read = BTreeMap::new();
            for origin in files.into_read().into_iter().chain(named) {
                let text = text_on_disk(&origin);
                read.insert(origin, text);
            }
            let result = result.map(|(trace, scenario)| (Arc::new(trace), scenario));
            post.send(Message::Finished(Box::new(Finished { result, options, read, started })));
        });
    }

    /// Every wave size at which the kernels can run, `first` first.
    pub fn check(&self, scenario: Arc<Scenario>, options: &Options, first: u32) {
        let options = Options {
            overrides: options.overrides.clone(),
            limits: options.limits,
            engine: run::EngineChoice::Sim,
            ..Options::default()
        };
        self.spawn(self.progress.silenced(), move |post| {
            std::thread::sleep(CHECK_DELAY);
            let mut sizes = WAVE_SIZES;
            sizes.sort_by_key(|size| *size != first);
            for size in sizes.into_iter().filter(|&size| scenario.check_wave_size(size).is_ok()) {
                if post.progress.check().is_err() {
                    return;
                }
                let telling = guarded(|| {
                    let options = Options { wave_size: Some(size), ..options.clone() };
                    let mut runs = run::check(&scenario, &options, false, &post.progress)?.runs;
                    let unsound = runs.iter().position(|run| !run.trace.is_sound());
                    Ok(runs.swap_remove(unsound.unwrap_or(0)))
                });
                post.send(Message::Checked(size, Box::new(telling)));
            }
        });
    }

    /// Work beside the run, which shows its progress and can be cancelled.
    pub fn errand(&mut self, activity: String, work: impl FnOnce(&Progress) -> Message + Send + 'static) {
        let progress = Arc::new(Progress::default());
        progress.report(activity);
        self.errands.retain(|errand| errand.strong_count() > 0);
        self.errands.push(Arc::downgrade(&progress));
        self.spawn(Progress::clone(&progress), move |post| post.send(work(&progress)));
    }

    /// The oldest that is under way.
    pub fn current_errand(&self) -> Option<Arc<Progress>> {
        self.errands.iter().filter_map(Weak::upgrade).find(|progress| progress.check().is_ok())
    }

    /// What the run is doing, or else an errand.
    pub fn activity(&self) -> Option<String> {
        self.running.then(|| self.progress.activity()).or_else(|| Some(self.current_errand()?.activity()))
    }

    pub fn run_other(&mut self, draft: Draft, options: Options) {
        let runner = self.runner.clone();
        self.errand("Comparing".into(), move |progress| {
            let mut runner = runner.lock().unwrap_or_else(PoisonError::into_inner);
            let trace = runner.open(&draft.origin, &lessons::files_with_edits(draft.edits), &options, progress);
            Message::Other(trace.inspect(Trace::index).map(Arc::new))
        });
    }

    pub fn align(&self, traces: [Arc<Trace>; 2], progress: Progress) {
        self.spawn(progress, move |post| {
            post.send(Message::Aligned(Box::new(align(&traces[0], &traces[1], TOLERANCE))))
        });
    }

    /// For a dialog of the system's.
    pub fn background(&self, work: impl FnOnce() -> Option<Action> + Send + 'static) {
        self.spawn(Progress::default(), move |post| {
            work().into_iter().for_each(|action| post.send(Message::Act(action)))
        });
    }

    pub fn watch(&mut self, files: &BTreeSet<PathBuf>) -> notify::Result<()> {
        let post = self.post.clone();
        self.watcher.watch(files, move |event| match event {
            Ok(()) => post.send(Message::FileChanged),
            Err(cause) => post.send(Message::WatchFailed(cause)),
        })
    }
}
