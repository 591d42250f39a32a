//! Starting runs, and taking in what comes of them.

use std::sync::Arc;
use std::time::Duration;

use crate::analysis::written_before;
use crate::app::App;
use crate::app::Comparison;
use crate::app::action::Inspect;
use crate::app::breakpoints::Trigger;
use crate::app::document::{Document, map_line};
use crate::app::jobs::{Finished, Message};
use crate::app::shown::Shown;
use crate::error::{Result, bail};
use crate::export::{Subject, opening_step};
use crate::figure::Look;
use crate::run::{CheckedRun, Options, saved_trace};
use crate::scenario::{BufferId, Outcome};
use crate::source::{Files, Origin};
use crate::trace::{EngineKind, Finding, FindingKind, Trace};

/// Where to go in a new trace.
#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Opening,
    SamePlace,
    /// Its first error, or else its wrong output.
    Fault,
    Finding(FindingKind, Vec<(String, u32)>),
    /// The step that wrote a place in a buffer before a pass.
    Writer(BufferId, u32, u32),
}

/// Editors write a file in several goes.
const SETTLING: Duration = Duration::from_millis(8);

impl App {
    /// The command line's options hold for the file that it names; a later file keeps only the device and limits.
    pub(in crate::app) fn open(&mut self, origin: Origin, keep_options: bool) {
        let origin = if let Origin::Disk(path) = &origin {
            Origin::Disk(std::path::absolute(path).unwrap_or(path.clone()))
        } else {
            origin
        };
        if !keep_options {
            self.options = Options { gpu: self.options.gpu.clone(), limits: self.options.limits, ..Options::default() };
        }
        let restored = self.store.draft(&origin);
        self.notice =
            restored.as_ref().map(|_| "Your unsaved edits are back. Undo shows the file as it is saved.".into());
        if let Origin::Disk(path) = &origin {
            self.settings.note_opened(path.clone());
            self.notice =
                self.store.keep_settings(&self.settings).err().map(|error| error.to_string()).or(self.notice.take());
        }
        self.ctx.send_viewport_cmd(egui::ViewportCommand::Title(format!("{} - Lanescope", origin.short_name())));
        self.document = Document::new(origin, restored);
        (self.shown, self.error, self.comparison, self.playing, self.source, self.dialog) =
            (None, None, None, None, None, None);
        (self.look, self.zoom, self.editing, self.breakpoints) =
            (Look { base: self.look.base, ..Look::default() }, 1.0, false, Vec::new());
        self.start(Goal::Opening, Duration::ZERO);
    }

    pub(super) fn start(&mut self, goal: Goal, delay: Duration) {
        let writer = if let Goal::Writer(buffer, offset, pass) = goal { Some((buffer, offset, pass)) } else { None };
        self.goal = if self.shown.is_none() { Goal::Opening } else { goal };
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
            Message::Checked(run) => self.checked(*run),
            Message::Other(Ok(trace)) => self.compare_with(trace),
            Message::Other(Err(error)) => self.notice = Some(error.to_string()),
            Message::Aligned(alignment) => self
                .comparison
                .iter_mut()
                .zip([alignment])
                .for_each(|(other, alignment)| other.alignment = Some(*alignment)),
            Message::FileChanged => self.start(Goal::SamePlace, SETTLING),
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

    fn finished(&mut self, Finished { result, options, read }: Finished) {
        self.jobs.running = false;
        let paths = read
            .keys()
            .filter_map(|origin| if let Origin::Disk(path) = origin { path.canonicalize().ok() } else { None });
        if let Err(cause) = self.jobs.watch(paths.collect()) {
            self.notice = Some(format!("Changes on disk will not be noticed: {cause}"));
        }
        self.document.read_again(read.into_iter().filter_map(|(origin, text)| Some((origin, text?))).collect());
        let (draft, failed) = (&self.document.draft, result.is_err());
        let several = || {
            crate::compile::entry_points(&draft.origin, &Files::with_edits(draft.edits.clone()))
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
                return trace.findings.iter().position(same).map_or(Ok(()), |index| self.choose_finding(index));
            }
            Goal::Writer(buffer, offset, pass) => {
                return self.follow(written_before(trace, buffer, offset, pass), false);
            }
        }
        Ok(())
    }

    /// A capture gets the findings that only a simulation can make.
    fn checked(&mut self, run: CheckedRun) {
        let Some(shown) = &mut self.shown else { return };
        let machine = &shown.trace.machine;
        if machine.engine == EngineKind::Gpu && machine.wave_size == run.trace.machine.wave_size {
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
        shown.sizes.insert(run.trace.machine.wave_size, run);
    }
}
