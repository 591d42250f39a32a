//! The trace on show, with everything that the window knows about it and that the next run replaces.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use lanescope_core::analysis::{CauseGroup, Origins, Phases, Profile, group_by_cause, origins_of_scalar};
use lanescope_core::base::error::Result;
use lanescope_core::debugger::{Follow, Session};
use lanescope_core::figure::ViewOptions;
use lanescope_core::report::varying_constants;
use lanescope_core::run::CheckedRun;
use lanescope_core::scenario::{Note, PassId, Scenario};
use lanescope_core::trace::{EngineKind, Explanation, Finding, Moment, Step, StepIndex, StepLane, Trace};
use lanescope_core::values::lanes::LaneMask;

use super::action::ExplainedRun;
use super::bars::BarCache;
use super::input_ranges::{InputRange, input_ranges};
use super::jobs::CostJob;
use super::pass_marks::{PassMarks, SeenIn};

/// A note stays for this many steps after its lines, unless another takes its place.
const NOTE_LIFETIME: usize = 40;

pub struct Shown {
    pub trace: Arc<Trace>,
    /// The current step, the breakpoints and the watches.
    pub session: Session,
    /// The scenario that was run. A saved trace has none.
    pub scenario: Option<Arc<Scenario>>,
    pub selection: Option<Selection>,
    /// The trace's own findings come first. Those that only a simulation could make of a capture follow.
    pub findings: Vec<Finding>,
    /// Each of `findings` is in one of these. The list shows them in this order.
    pub causes: Vec<CauseGroup>,
    /// A saved trace brings its own. That of a new run arrives later.
    pub explanation: Option<Explanation>,
    /// An index into `findings`.
    pub chosen_finding: Option<usize>,
    pub moments: Vec<RecordedMoment>,
    /// The result of the background check at each wave size that it has finished.
    pub sizes: BTreeMap<u32, Result<CheckedRun>>,
    /// The check will come to the remaining sizes. A later run ends it.
    pub checking: bool,
    pub bars: RefCell<BarCache>,
    pub profile: Profile,
    /// What the lines cost over all workgroups. The window starts that job when it takes the trace in.
    pub cost: Arc<CostJob>,
    pub phases: Phases,
    /// For each pass, the constants that differ between passes.
    pub pass_constants: Vec<Vec<String>>,
    pub pass_marks: PassMarks,
}

/// A value that the user has clicked, and where it came from.
pub struct Selection {
    pub spot: StepLane,
    pub origins: Origins,
    /// The inputs of the scenario that reach it.
    pub inputs: Vec<InputRange>,
}

impl Selection {
    /// Selects one scalar of a value, or with `None` the whole. This can be slow in a long trace.
    pub fn new(trace: &Trace, spot: StepLane, scalar: Option<u32>) -> Self {
        let origins = origins_of_scalar(trace, spot, scalar);
        Self { spot, inputs: input_ranges(trace, &origins.given), origins }
    }
}

/// An event of a finding, such as one side of a race, that is in a recorded workgroup and so has a step.
#[derive(Clone, Copy)]
pub struct RecordedMoment {
    /// An index into [`Shown::findings`].
    pub finding: usize,
    pub step: StepIndex,
    pub lanes: LaneMask,
}

impl Shown {
    /// This searches the trace for the causes of its findings, so it is not for the window's thread.
    pub fn new(trace: Arc<Trace>, scenario: Option<Arc<Scenario>>, follow: Follow) -> Self {
        let profile = Profile::of(&trace);
        Self {
            session: Session::new(trace.clone(), follow),
            scenario,
            selection: None,
            findings: trace.findings.clone(),
            causes: group_by_cause(&trace),
            explanation: trace.explanation.clone(),
            chosen_finding: None,
            moments: recorded_moments(&trace),
            sizes: BTreeMap::new(),
            checking: true,
            bars: RefCell::default(),
            phases: Phases::of(&trace, &profile),
            profile,
            cost: Arc::default(),
            pass_constants: varying_constants(&trace),
            pass_marks: PassMarks::of(&trace),
            trace,
        }
    }

    /// The step of the followed waves at which a pass starts, if the pass has any steps.
    pub fn first_step_of(&self, pass: PassId) -> Option<StepIndex> {
        let steps = self.trace.pass_steps(pass);
        let track = self.session.track();
        let position = track.partition_point(|step| step.index() < steps.start);
        track.get(position).copied().filter(|step| steps.contains(&step.index()))
    }

    /// The current step. There is none if the trace is empty.
    pub fn step(&self) -> Option<Step<'_>> {
        self.session.step()
    }

    /// The index of the note on the current line, or else of one on the last few steps.
    pub fn latest_note(&self) -> Option<usize> {
        self.session.history().take(NOTE_LIFETIME).find_map(|index| {
            let step = self.trace.step(index);
            let is_on_line = |note: &Note| note.lines.contains(&step.site.at.line) && note.file == step.file().name;
            self.trace.about.guide.notes.iter().position(is_on_line)
        })
    }

    /// The options with which to draw the variables: `options`, and the session's watches.
    pub fn with_watches(&self, options: &ViewOptions) -> ViewOptions {
        ViewOptions { watches: self.session.watches.clone(), ..options.clone() }
    }

    pub fn moments_of(&self, finding: usize) -> impl Iterator<Item = &RecordedMoment> {
        self.moments.iter().filter(move |moment| moment.finding == finding)
    }

    /// The step of a moment in the explanation, if the trace is of that very run and has it.
    pub fn explained_step(&self, run: ExplainedRun, moment: &Moment) -> Option<StepIndex> {
        let is_this_run = run == ExplainedRun::Wrong && !self.explanation.as_ref()?.simulated;
        if is_this_run { self.trace.find_step(moment) } else { None }
    }

    /// The moments of the chosen finding, if there is one.
    pub fn chosen_moments(&self) -> impl Iterator<Item = &RecordedMoment> {
        self.moments.iter().filter(|moment| Some(moment.finding) == self.chosen_finding)
    }

    /// The lanes that the chosen finding involves at a step.
    pub fn marked(&self, step: StepIndex) -> LaneMask {
        let moments = self.chosen_moments().filter(|moment| moment.step == step);
        moments.fold(LaneMask::NONE, |lanes, moment| lanes | moment.lanes)
    }

    /// Fails for a size at which a kernel cannot run at all.
    pub fn check_wave_size(&self, wave_size: u32) -> Result<()> {
        match &self.scenario {
            Some(scenario) => scenario.check_wave_size(wave_size),
            None => Ok(()),
        }
    }

    /// The run that the check made at a wave size, if it has made one.
    pub fn checked(&self, wave_size: u32) -> Option<&CheckedRun> {
        self.sizes.get(&wave_size)?.as_ref().ok()
    }

    /// The bytes that a buffer's runtime array would need, if it was accessed past its end. A capture has seen only the
    /// recorded workgroups, so the check's simulation counts too.
    pub fn needed_size(&self, buffer: &str) -> Option<u64> {
        let id = self.trace.resource_ids().find(|&id| self.trace.resources[id].name == buffer)?;
        let simulated = self.checked(self.trace.machine.wave_size).and_then(|run| run.trace.needed_sizes.get(&id));
        self.trace.needed_sizes.get(&id).max(simulated).copied()
    }

    /// Takes in the check's result at a wave size. A capture at that size gains the findings that it lacks.
    pub fn add_checked(&mut self, wave_size: u32, result: Result<CheckedRun>) {
        let machine = &self.trace.machine;
        if let Ok(run) = &result
            && machine.engine == EngineKind::Gpu
            && machine.wave_size == wave_size
        {
            for finding in &run.trace.findings {
                if !self.trace.findings.iter().any(|known| is_same_finding(known, finding)) {
                    self.causes.push(CauseGroup::alone(self.findings.len()));
                    self.findings.push(Finding { simulated: true, ..finding.clone() });
                }
            }
        }
        if let Ok(run) = &result {
            if wave_size == machine.wave_size {
                self.pass_marks.add(&run.trace, SeenIn::Simulation);
            } else if self.trace.about.is_written_for(wave_size) {
                self.pass_marks.add(&run.trace, SeenIn::OtherWaveSize(wave_size));
            }
        }
        self.sizes.insert(wave_size, result);
    }
}

/// Whether the findings of two runs report the same fault.
pub fn is_same_finding(a: &Finding, b: &Finding) -> bool {
    a.kind == b.kind && a.involves_any(&b.lines)
}

fn recorded_moments(trace: &Trace) -> Vec<RecordedMoment> {
    let mut moments = Vec::new();
    for (index, finding) in trace.findings.iter().enumerate().filter(|(_, finding)| !finding.simulated) {
        for witness in &finding.witnesses {
            if let Some(moment) = witness.moment
                && let Some(step) = trace.find_step(&moment)
            {
                moments.push(RecordedMoment { finding: index, step, lanes: moment.lanes });
            }
        }
    }
    moments
}
