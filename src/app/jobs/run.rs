//! The run of the open file: from its text, with the unsaved edits, to a trace that is ready to be shown.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use lanescope_core::analysis::cost::WorstAccess;
use lanescope_core::analysis::{Input, written_before};
use lanescope_core::base::error::Result;
use lanescope_core::base::progress::Progress;
use lanescope_core::debugger::Follow;
use lanescope_core::figure::dataflow::is_quick_to_record;
use lanescope_core::files::{FilePath, Files};
use lanescope_core::run::{Options, Recorded, explanation_of, find_unwritten_outputs, saved_trace};
use lanescope_core::scenario::edit::{self, Form};
use lanescope_core::scenario::{
    DATA_FILE_EXTENSIONS, Exercise, Loaded, Overrides, PassId, ResourceId, Scenario, read_exercise,
};
use lanescope_core::trace::{EngineKind, Finding, Moment, Trace};

use super::Message;
use super::preview::{self, LastCapture};
use super::threads::catch_panic;
use crate::app::course::Page;
use crate::app::document::{ScenarioText, text_on_disk};
use crate::app::drafts::Draft;
use crate::app::pass_marks::PassMark;
use crate::app::shown::Shown;
use crate::lessons;
use crate::run::Runner;

/// The search for a writer starts by recording this many threads at a time.
const THREADS_AT_ONCE: u32 = 16_384;

/// Where to go in a new trace.
#[derive(Clone)]
pub enum Goal {
    /// The start of the scenario's tour, or else the view and the step of its `picture`.
    Opening,
    /// A page of the tour.
    Page(Page),
    /// The first error, or else the lane that wrote the first wrong value.
    WrongLane,
    /// The place that corresponds to the current step of the trace before.
    SamePlace,
    /// The first error, or else the wrong output.
    Fault,
    /// The finding that is of the same kind as this one of an earlier run, and shares a line with it.
    Finding(Box<Finding>),
    /// The start of a pass.
    Pass(PassId),
    /// A finding, where it happened in one pass.
    Mark(PassMark),
    /// A step that the explanation of a wrong output names.
    Moment(Moment),
    /// The same place. The scenario is then made to expect the output of the run.
    ExpectOutput,
    /// The step that wrote a byte. The run records whichever workgroup has that step.
    Writer(BufferByte),
    /// An access that was counted. The run differs from the counted one only in what it records, so it keeps the counts.
    Access(WorstAccess),
}

/// A byte of a buffer, as it is when a pass starts.
#[derive(Clone, Copy)]
pub struct BufferByte {
    pub buffer: ResourceId,
    pub offset: u32,
    pub pass: PassId,
    /// A guess at the workgroup that wrote it.
    pub likely_workgroup: Option<u32>,
}

impl BufferByte {
    pub fn writer(self, trace: &Trace) -> Input {
        written_before(trace, self.buffer, self.offset, self.pass)
    }
}

pub struct RunRequest {
    pub draft: Draft,
    pub options: Options,
    pub goal: Goal,
    pub follow: Follow,
    /// If the options record all workgroups, the user has not asked for that.
    pub records_all_unasked: bool,
    pub last_capture: Option<LastCapture>,
}

/// Takes what a run has before it ends.
pub(super) type Report<'r> = dyn Fn(Message) + Sync + 'r;

pub struct FinishedRun {
    pub result: Result<Shown>,
    /// The options of the request, with any changes that the run had to make.
    pub options: Options,
    /// The files that the run asked for. A shader or a scenario that could be read comes with its text on disk.
    pub files: BTreeMap<FilePath, Option<String>>,
    /// The entry points that the user can choose from, if there is a choice to make.
    pub entry_points: Vec<String>,
    /// The exercise that the file sets. It is an error if the file cannot be read as far as that.
    pub exercise: Result<Option<Exercise>>,
    pub started: SystemTime,
}

impl RunRequest {
    /// The inputs are reported as soon as they are known, so that they can be changed while a long run goes on.
    pub(super) fn run(mut self, runner: &Mutex<Runner>, progress: &Progress, report: &Report) -> FinishedRun {
        let files = lessons::files_with_edits(self.draft.edits.clone());
        let mut runner = runner.lock().unwrap_or_else(PoisonError::into_inner);
        let started = SystemTime::now();
        let result = catch_panic(|| self.make_trace(&mut runner, &files, progress, report));
        drop(runner);

        // A run that fails may not have come to every file that its scenario names.
        let unread = if result.is_err() { named_files(&self.draft.main_file, &files) } else { Vec::new() };
        let exercise = match &result {
            Ok(shown) if !shown.scenario.as_ref().is_some_and(|scenario| scenario.is_exercise) => Ok(None),
            _ => read_exercise(&self.draft.main_file, &files),
        };
        let mut texts = BTreeMap::new();
        for file in files.into_requested().into_iter().chain(unread) {
            // The source panel does not show data, or a binary module.
            let extension = file.extension();
            let is_data = extension == "spv" || DATA_FILE_EXTENSIONS.contains(&extension.as_str());
            let text = if is_data { None } else { text_on_disk(&file) };
            texts.insert(file, text);
        }

        let may_choose_entry = result.is_err() || self.options.overrides.entry.is_some();
        let is_wanted = progress.check().is_ok();
        let entry_points = if may_choose_entry && is_wanted {
            several_entry_points(self.draft, &self.options.overrides)
        } else {
            Vec::new()
        };
        FinishedRun { result, options: self.options, files: texts, entry_points, exercise, started }
    }

    fn make_trace(
        &mut self,
        runner: &mut Runner,
        files: &Files,
        progress: &Progress,
        report: &Report,
    ) -> Result<Shown> {
        progress.check()?;
        let file = &self.draft.main_file;
        if saved_trace(file).is_some() {
            let trace = runner.open(file, files, &self.options, progress)?;
            return Ok(self.prepare_to_show(trace, None));
        }

        let scenario = self.load(runner, files, progress, report)?;
        // The size may have been chosen for another file, or before an edit.
        if self.options.wave_size.is_some_and(|size| scenario.check_wave_size(size).is_err()) {
            self.options.wave_size = None;
            self.options.live_lanes = None;
        }
        if self.has_outlived_its_workgroups(&scenario) {
            self.options.recorded = Recorded::default();
        }
        let mut trace = match self.goal {
            Goal::Writer(byte) => record_writer(runner, &scenario, &mut self.options, byte, progress)?,
            Goal::Opening | Goal::SamePlace => self.run_with_preview(runner, &scenario, progress, report)?,
            _ => runner.run(&scenario, &self.options, progress)?,
        };
        // A capture does not wait for a simulation. It gets these findings from the check.
        if trace.machine.engine == EngineKind::Sim {
            find_unwritten_outputs(&scenario, &self.options, &mut trace, progress)?;
        }
        if matches!(self.goal, Goal::WrongLane) {
            trace.explanation = explanation_of(&scenario, &self.options, &trace, &[], progress)?;
        }
        Ok(self.prepare_to_show(trace, Some(scenario)))
    }

    fn run_with_preview(
        &self,
        runner: &mut Runner,
        scenario: &Arc<Scenario>,
        progress: &Progress,
        report: &Report,
    ) -> Result<Trace> {
        let mut run = || runner.run(scenario, &self.options, progress);
        let Some(options) = preview::options_for(scenario, &self.options, self.last_capture.as_ref()) else {
            return run();
        };
        let offer = |trace| report(Message::Previewed(Box::new(self.prepare_to_show(trace, Some(scenario.clone())))));
        preview::beside(scenario, &options, offer, run)
    }

    /// Whether an edit has removed the workgroups that are to be recorded, or has made them too many.
    fn has_outlived_its_workgroups(&self, scenario: &Scenario) -> bool {
        let recorded = &self.options.recorded;
        if *recorded == Recorded::ALL && self.records_all_unasked {
            return !is_quick_to_record(&scenario.passes, |pass| scenario.kernels[pass.kernel].debug_info.threads());
        }
        !matches!(self.goal, Goal::Opening) && !recorded.may_be_in(scenario)
    }

    fn load(&self, runner: &mut Runner, files: &Files, progress: &Progress, report: &Report) -> Result<Arc<Scenario>> {
        let file = &self.draft.main_file;
        let scenario = runner.load(file, files, &self.options, progress).map(Arc::new);
        let loaded = match &scenario {
            Ok(scenario) => Ok(Loaded { scenario: scenario.clone(), faults: Vec::new() }),
            Err(_) => runner.load_leniently(file, files, &self.options, progress),
        };
        if let Ok(loaded) = loaded {
            let text = if file.is_scenario() {
                loaded.scenario.about.text.to_string()
            } else {
                ScenarioText::generated(file, Some(&loaded.scenario), &self.options).text
            };
            report(Message::Loaded(Box::new(Form::of(&text, Some(loaded)))));
        }
        scenario
    }

    /// Does the work on a new trace that would otherwise hold up its first frame.
    fn prepare_to_show(&self, trace: Trace, scenario: Option<Arc<Scenario>>) -> Shown {
        trace.build_indexes();
        Shown::new(Arc::new(trace), scenario, self.follow)
    }
}

/// Runs again and again, recording the likely workgroup and then each batch of them, until one is seen to write `byte`.
/// If none is, it records the default workgroup. `options` is left with the workgroups that the returned trace has.
fn record_writer(
    runner: &mut Runner,
    scenario: &Scenario,
    options: &mut Options,
    byte: BufferByte,
    progress: &Progress,
) -> Result<Trace> {
    if let Some(workgroup) = byte.likely_workgroup {
        options.recorded = Recorded::Indices(workgroup..workgroup + 1);
        let trace = runner.run(scenario, options, progress)?;
        if matches!(byte.writer(&trace), Input::Value { .. }) {
            return Ok(trace);
        }
    }

    // The size of an indirect pass is known only once it has run.
    let mut workgroups = 1;
    let workgroup_size = scenario.kernels.iter().map(|kernel| kernel.debug_info.threads()).max().unwrap_or(1);
    let mut batch_size = THREADS_AT_ONCE / workgroup_size;
    let mut first = 0;
    while first < workgroups {
        options.recorded = Recorded::Indices(first..first + batch_size);
        let trace = runner.run(scenario, options, progress)?;
        workgroups = trace.passes.iter().map(|pass| pass.workgroup_count()).max().unwrap_or(1);
        if trace.cut.is_some() && batch_size > 1 {
            // The steps of this batch did not all fit in a trace.
            batch_size /= 2;
            continue;
        }
        let has_writer = matches!(byte.writer(&trace), Input::Value { .. });
        if has_writer || batch_size >= workgroups {
            options.recorded = Recorded::Indices(first..workgroups.min(first + batch_size));
            return Ok(trace);
        }
        first += batch_size;
    }
    options.recorded = Recorded::default();
    runner.run(scenario, options, progress)
}

/// The files that a scenario names. If it cannot be read there are none, and the run's own error says why.
fn named_files(file: &FilePath, files: &Files) -> Vec<FilePath> {
    if file.is_scenario()
        && let Ok(scenario) = files.text(file)
    {
        return edit::named_files(&scenario.text).iter().map(|named| file.sibling(&named.name)).collect();
    }
    Vec::new()
}

/// The entry points of a bare shader, if it has more than one.
fn several_entry_points(draft: Draft, overrides: &Overrides) -> Vec<String> {
    let files = lessons::files_with_edits(draft.edits);
    match catch_panic(|| lanescope_compile::entry_points(&overrides.request_for(&draft.main_file), &files)) {
        Ok(names) if names.len() > 1 => names,
        Ok(_) => Vec::new(),
        Err(error) => {
            log::debug!("{} has no entry points to offer: {}", draft.main_file.name(), error.message());
            Vec::new()
        }
    }
}
