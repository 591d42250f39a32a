//! Starting runs, and taking in what comes of them.

use lanescope_core::scenario::PassId;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crate::app::App;
use crate::app::Comparison;
use crate::app::action::{Inspect, Topic};
use crate::app::breakpoints::Trigger;
use crate::app::document::map_line;
use crate::app::jobs::{Finished, Message};
use crate::app::shown::Shown;
use crate::export::{Subject, opening_step};
use crate::lessons;
use crate::run::{CheckedRun, Options, saved_trace};
use lanescope_core::analysis::written_before;
use lanescope_core::base::error::{Result, bail};
use lanescope_core::files::FilePath;
use lanescope_core::scenario::{Outcome, ResourceId};
use lanescope_core::trace::{EngineKind, Finding, FindingKind, Trace};

/// Where to go in a new trace.
#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Opening,
    SamePlace,
    /// Its first error, or else its wrong output.
    Fault,
    Finding(FindingKind, Vec<(String, u32)>),
    /// The step that wrote a place in a buffer before a pass.
    Writer(ResourceId, u32, PassId),
}

/// Editors write a file in several goes.
const SETTLING: Duration = Duration::from_millis(8);

impl App {
    pub(super) fn start(&mut self, goal: Goal, delay: Duration) {
        let writer = if let Goal::Writer(buffer, offset, pass) = goal { Some((buffer, offset, pass)) } else { None };
        self.goal = if self.shown.is_none() { Goal::Opening } else { goal };
        if let Some(shown) = &mut self.shown {
            shown.checking = false;
        }
        self.jobs.run(self.document.draft.clone(), self.options.clone(), delay, writer);
    }

    pub(super) fn rerun_with(&mut self, options: Options, goal: Goal) -> Result<()> {
        if saved_trace(&self.document.draft.origin).is_some() {
            bail!("this is a saved trace, which cannot be run again; open its scenario for that");
        }
        (self.options, self.notice) = (options, None);
        self.start(goal, Duration::ZERO);
        Ok(())
    }

    pub(in crate::app) fn take_messages(&mut self) {
        // It is held once, so that a file that keeps changing cannot stop the window.
        let mut may_hold = !self.ctx.input(|input| input.focused);
        while let Some(message) = self.jobs.next_message() {
            if matches!(message, Message::FileChanged) && std::mem::take(&mut may_hold) {
                self.jobs.hold_frames();
            }
            self.receive(message);
        }
    }

    fn receive(&mut self, message: Message) {
        match message {
            Message::Finished(finished) => self.finished(*finished),
            Message::Checked(size, run) => self.checked(size, *run),
            Message::Other(Ok(trace)) => self.compare_with(trace),
            Message::Other(Err(error)) => self.notice = Some(error.to_string()),
            Message::Aligned(alignment) => self
                .comparison
                .iter_mut()
                .zip([alignment])
                .for_each(|(other, alignment)| other.alignment = Some(*alignment)),
            Message::FileChanged => self.start(Goal::SamePlace, SETTLING),
            Message::WatchFailed(cause) => self.alert_unwatched(&cause),
            Message::Written(path, result) => {
                self.alert_on_error(Topic::Exporting, "Writing failed", &result);
                if result.is_ok() {
                    self.notice = Some(format!("Wrote {}", path.display()));
                }
            }
            Message::Panicked(error) => _ = self.alerts.insert(Topic::Panic, format!("{}.", error.message())),
            Message::Act(action) => self.act(action),
        }
    }

    pub(super) fn compare_with(&mut self, trace: Arc<Trace>) {
        let old = self.comparison.replace(Comparison { trace, alignment: None, aligning: Default::default() });
        old.into_iter().for_each(|old| old.aligning.cancel());
        if let Some((shown, other)) = self.shown.as_ref().zip(self.comparison.as_ref()) {
            self.jobs.align([shown.trace.clone(), other.trace.clone()], other.aligning.clone());
        }
    }

    fn alert_unwatched(&mut self, cause: &notify::Error) {
        self.alerts.insert(Topic::Watching, format!("Changes on disk may not be noticed: {cause}."));
    }

    pub(super) fn watch(&mut self) {
        match self.jobs.watch(&self.watched) {
            Ok(()) => _ = self.alerts.remove(&Topic::Watching),
            Err(cause) => self.alert_unwatched(&cause),
        }
    }

    /// Watches what a run read. Gives whether a file that was not watched yet has changed since the run started.
    fn watch_files_of(&mut self, run: &Finished) -> bool {
        let failed = run.result.is_err();
        // A run that fails may not have come to every file, and may be waiting for one to appear.
        let mut files = if failed { self.watched.clone() } else { BTreeSet::new() };
        for origin in run.read.keys().chain(self.document.draft.edits.keys()) {
            let edited = self.document.draft.edits.contains_key(origin);
            if let FilePath::Disk(path) = origin
                && (edited || failed || path.exists())
            {
                files.insert(path.clone());
            }
        }
        let before = std::mem::replace(&mut self.watched, files);
        self.watch();
        let during_the_run = run.started..=SystemTime::now();
        let changed = |path: &PathBuf| {
            path.metadata().and_then(|metadata| metadata.modified()).is_ok_and(|time| during_the_run.contains(&time))
        };
        self.watched.difference(&before).any(changed)
    }

    fn finished(&mut self, run: Finished) {
        self.jobs.running = false;
        if self.watch_files_of(&run) {
            return self.start(self.goal.clone(), SETTLING);
        }
        let Finished { result, options, read, .. } = run;
        let edited = self.document.draft.edits.len();
        self.document.read_again(read);
        if self.document.draft.edits.len() != edited {
            self.keep_draft();
        }
        let (draft, failed) = (&self.document.draft, result.is_err());
        let several = || {
            lanescope_compile::entry_points(&draft.origin, &lessons::files_with_edits(draft.edits.clone()))
                .ok()
                .filter(|entries| entries.len() > 1)
        };
        self.entries = (failed || options.overrides.entry.is_some()).then(several).flatten().unwrap_or_default();
        let (trace, scenario) = match result {
            Ok(made) => made,
            Err(error) => {
                self.source = error.place().map(|(file, _)| file.into()).or(self.source.take());
                return self.error = Some(error);
            }
        };
        if let Some(size) = self.options.wave_size
            && options.wave_size.is_none()
        {
            let instead = trace.machine.wave_size;
            self.add_to_notice(&format!("[WaveSize] rules out wave {size}, so this run is at wave {instead}."));
        }
        (self.error, self.options) = (None, options);
        scenario.iter().for_each(|scenario| self.jobs.check(scenario.clone(), &self.options, trace.machine.wave_size));
        let before = self.shown.replace(Shown::new(trace.clone(), scenario, self.follow_wave));
        for breakpoint in &mut self.breakpoints {
            if let (Trigger::Line(file, line), Some(before)) = (&mut breakpoint.trigger, &before) {
                *line = before
                    .trace
                    .source(file)
                    .zip(trace.source(file))
                    .map_or(*line, |(old, new)| map_line(&old.text, &new.text, *line));
            }
        }
        self.comparison
            .as_ref()
            .map(|other| other.trace.clone())
            .into_iter()
            .for_each(|other| self.compare_with(other));
        if let Err(error) = self.arrive(&trace, before) {
            self.notice = Some(error.to_string());
        }
    }

    fn arrive(&mut self, trace: &Trace, before: Option<Shown>) -> Result<()> {
        let (at_end, source) = (self.look.at_end, self.source.clone());
        before.and_then(|before| before.counterpart(trace)).into_iter().for_each(|step| self.go(step));
        (self.look.at_end, self.source) = (at_end, source);
        match std::mem::replace(&mut self.goal, Goal::SamePlace) {
            Goal::SamePlace => {}
            Goal::Opening => {
                self.view = Subject::preferred(trace).view().unwrap_or_default();
                opening_step(trace).into_iter().for_each(|step| self.go(step));
            }
            Goal::Fault if trace.errors().next().is_some() => return self.choose_finding(0),
            Goal::Fault if trace.verdict.outcome == Outcome::Fail => return self.inspect(Inspect::Output),
            Goal::Fault => {}
            Goal::Finding(kind, lines) => {
                let same =
                    |finding: &Finding| finding.kind == kind && finding.lines.iter().any(|line| lines.contains(line));
                return match trace.findings.iter().position(same) {
                    Some(index) => self.choose_finding(index),
                    None => self.tell(format!("The {kind} did not come up again in this run.")),
                };
            }
            Goal::Writer(buffer, offset, pass) => {
                return self.follow(written_before(trace, buffer, offset, pass), false);
            }
        }
        Ok(())
    }

    /// A capture gets the findings that only a simulation can make.
    fn checked(&mut self, wave_size: u32, checked: Result<CheckedRun>) {
        let Some(shown) = &mut self.shown else { return };
        let machine = &shown.trace.machine;
        if let Ok(run) = &checked
            && machine.engine == EngineKind::Gpu
            && machine.wave_size == wave_size
        {
            let known =
                |finding: &&Finding| {
                    shown.trace.findings.iter().any(|own| {
                        own.kind == finding.kind && own.lines.iter().any(|line| finding.lines.contains(line))
                    })
                };
            shown.findings.extend(
                run.trace
                    .findings
                    .iter()
                    .filter(|finding| !known(finding))
                    .map(|finding| Finding { simulated: true, ..finding.clone() }),
            );
        }
        shown.sizes.insert(wave_size, checked);
    }
}
