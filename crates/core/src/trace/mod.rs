//! The record of a run: its steps, its findings, the state of the kernel at any step, and the saved file.
//!
//! Both engines produce the same [`Trace`], and this module knows nothing of either. A trace stores only what each
//! step did (`steps`, `step`) and the buffers between passes (`history`). The state at a step is rebuilt on demand,
//! for local variables (`locals`) and for memory (`memory`). Two indexes, built on first use, keep that fast in a trace
//! of millions of steps: `step_lists` and `timeline`. `scopes` tells which variable a name stands for at a step.

mod allowances;
mod assignment;
mod explanation;
mod file;
mod finding;
mod history;
mod locals;
mod lookup;
mod machine;
mod memory;
mod reading;
mod region;
mod scopes;
mod source_line;
mod step;
mod step_lists;
mod steps;
mod timeline;
mod write_site;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use serde::Serialize;

pub use self::allowances::{UnusedAllowance, unused_allowances};
pub use self::assignment::MAX_SCALARS;
pub use self::explanation::{Explanation, Parting};
pub use self::file::EXTENSION;
pub use self::finding::{Finding, MadeUpInput, Moment, Severity, Witness};
use self::history::BufferHistory;
pub use self::locals::{Local, LocalValue};
pub use self::machine::{EngineKind, LaneOrder, Machine, Schedule};
pub use self::memory::{Memory, Writer};
pub use self::reading::{Base, Reading, format_value};
pub use self::region::{Region, RegionInfo};
pub use self::scopes::{Global, LocalInScope, Scopes};
pub use self::source_line::SourceLine;
pub use self::step::Step;
use self::step_lists::StepLists;
pub use self::steps::{SplitSteps, StepHeaders, StepIndex, StepLane, Steps, UndefinedMark, Wave, WaveId};
use self::timeline::TimelineCache;
pub use crate::base::finding_kind::FindingKind;
use crate::files::SourceFile;
use crate::kernel::{DebugInfo, VariableId};
use crate::scenario::{Description, Outcome, Pass, PassId, Resource, ResourceId, Scenario, Verdict};
use crate::values::lanes::Lane;
use crate::values::layout::Layout;

/// Everything that one run of a scenario left behind.
#[derive(Debug)]
pub struct Trace {
    pub about: Description,
    pub machine: Machine,
    /// The source and the sites of each kernel. A pass names its kernel by an index into this.
    pub kernels: Vec<Arc<DebugInfo>>,
    pub resources: Vec<Resource>,
    pub passes: Vec<Pass>,
    /// How the outputs compare with what the scenario expects.
    pub verdict: Verdict,
    /// The findings that count. The errors come first.
    pub findings: Vec<Finding>,
    /// The findings that an option, the scenario or a comment allows. They do not make the run fail.
    pub allowed: Vec<Finding>,
    /// The included files that have no code in any kernel, but have a declaration that a finding names.
    pub headers: Vec<SourceFile>,
    /// Where a wrong output came from, if that was looked into.
    pub explanation: Option<Explanation>,
    /// For each buffer that was accessed past its end, the bytes that its runtime array would need. This is not saved.
    pub needed_sizes: BTreeMap<ResourceId, u64>,
    /// Why steps are missing from the end, if they are.
    pub cut: Option<String>,
    /// Why some passes of a capture fell back on the rewritten module for their output.
    ///
    /// It is `None` in a trace that was saved before captures ran the user's own module, where every pass did.
    fallback_reasons: Option<Vec<String>>,
    pub steps: Steps,
    /// For each resource, its contents between passes.
    history: Vec<BufferHistory>,
    /// For each kernel, where its names are in scope.
    scopes: OnceLock<Vec<Scopes>>,
    step_lists: OnceLock<StepLists>,
    timelines: TimelineCache,
}

/// Which module gave the output of a capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reference {
    /// Every pass ran the module that the user's compiler made.
    Untouched,
    /// At least one pass ran Lanescope's rewritten module instead.
    Rewritten,
}

/// A buffer as one declaration sees it. A shader may declare one binding several times, with different types.
pub struct BufferView<'t> {
    pub name: &'t str,
    pub layout: &'t Layout,
    pub buffer: ResourceId,
}

impl Trace {
    /// An empty trace, which an engine then fills pass by pass.
    pub fn new(scenario: &Scenario, machine: Machine) -> Self {
        Self {
            about: scenario.about.clone(),
            machine,
            kernels: scenario.kernels.iter().map(|kernel| kernel.debug_info.clone()).collect(),
            resources: scenario.resources.clone(),
            passes: scenario.passes.clone(),
            verdict: Verdict::default(),
            findings: Vec::new(),
            allowed: Vec::new(),
            headers: Vec::new(),
            explanation: None,
            needed_sizes: BTreeMap::new(),
            cut: None,
            fallback_reasons: Some(Vec::new()),
            steps: Steps::default(),
            history: vec![BufferHistory::default(); scenario.resources.len()],
            scopes: OnceLock::new(),
            step_lists: OnceLock::new(),
            timelines: TimelineCache::default(),
        }
    }

    /// Records the `changed` buffers as they are at the start of a pass. Returns how many bytes that added to the trace.
    pub(crate) fn snapshot_buffers(
        &mut self,
        pass: PassId,
        contents: &[Vec<u8>],
        changed: BTreeSet<ResourceId>,
    ) -> u64 {
        let mut added = 0;
        for buffer in changed {
            added += self.history[buffer.index()].record(pass, contents[buffer.index()].as_slice().into());
        }
        added
    }

    /// Ends the recording, with the buffers as the last pass left them.
    pub(crate) fn finish(&mut self, contents: Vec<Vec<u8>>) {
        let end = self.end();
        for (history, bytes) in self.history.iter_mut().zip(contents) {
            history.record(end, bytes.into());
        }
        self.steps.shrink();
    }

    /// A trace without steps or findings, which has the outputs of another run of the same scenario.
    pub(crate) fn with_outputs_of(scenario: &Scenario, machine: Machine, other: &Self) -> Self {
        let Self { passes, verdict, history, .. } = other;
        Self {
            passes: passes.clone(),
            verdict: verdict.clone(),
            history: history.clone(),
            ..Self::new(scenario, machine)
        }
    }

    /// Keeps one copy of each output that another run of the same scenario has too.
    pub(crate) fn share_outputs_with(&mut self, other: &Self) {
        for (history, other) in self.history.iter_mut().zip(&other.history) {
            history.share_output_with(other);
        }
    }

    /// Notes that the output of an entry point comes from the rewritten module, and not from the user's own.
    pub fn note_fallback(&mut self, entry: &str, reason: &str) {
        let remark = format!("the output of `{entry}` is from Lanescope's rewritten kernel, since {reason}");
        let reasons = self.fallback_reasons.get_or_insert_default();
        if !reasons.contains(&remark) {
            reasons.push(remark.clone());
            self.about.remarks.push(remark);
        }
    }

    /// Which module gave the output. A simulation has no such module.
    pub fn reference(&self) -> Option<Reference> {
        if self.machine.engine == EngineKind::Sim {
            return None;
        }
        match &self.fallback_reasons {
            Some(reasons) if reasons.is_empty() => Some(Reference::Untouched),
            _ => Some(Reference::Rewritten),
        }
    }

    /// The remarks that say why the reference is [`Reference::Rewritten`]. An old trace has none.
    pub fn fallback_reasons(&self) -> &[String] {
        self.fallback_reasons.as_deref().unwrap_or_default()
    }

    /// The position after the last pass, which stands for the end of the run.
    pub fn end(&self) -> PassId {
        PassId::new(self.passes.len())
    }

    /// The position after the last pass whose result the trace has. A cut trace has no snapshots of later passes, so
    /// [`Trace::contents`] is out of date from there until the end of the run.
    pub fn known_end(&self) -> PassId {
        if self.cut.is_none() {
            return self.end();
        }
        let last_recorded = self.steps.waves.last().map_or(PassId(0), |wave| wave.pass);
        let next = last_recorded.following();
        // A trace from an early release lacks the result of the pass in which it was cut.
        let mut snapshots = self.history.iter().flat_map(|history| &history.snapshots);
        if next == self.end() || snapshots.any(|snapshot| snapshot.pass == next) { next } else { last_recorded }
    }

    pub fn resource_ids(&self) -> impl Iterator<Item = ResourceId> + use<> {
        (0..self.resources.len()).map(ResourceId::new)
    }

    /// A buffer at the start of a pass.
    pub fn contents(&self, buffer: ResourceId, pass: PassId) -> &[u8] {
        self.history[buffer.index()].at_start_of(pass)
    }

    /// A buffer at the end of the run.
    pub fn output(&self, buffer: ResourceId) -> &[u8] {
        self.contents(buffer, self.end())
    }

    /// Every buffer under its own name, followed by the other declarations of those that have several.
    pub fn views(&self) -> Vec<BufferView<'_>> {
        let mut views = Vec::new();
        for buffer in self.resource_ids() {
            let resource = &self.resources[buffer];
            views.push(BufferView { name: &resource.name, layout: &resource.layout, buffer });
        }

        for pass in &self.passes {
            for bound in &pass.resources {
                let variable = &self.kernels[pass.kernel].variables[bound.variable];
                let is_declaration = self.resources[bound.resource].has_declaration(&variable.name);
                if is_declaration && views.iter().all(|view| view.name != variable.name) {
                    views.push(BufferView { name: &variable.name, layout: &variable.layout, buffer: bound.resource });
                }
            }
        }
        views
    }

    /// The debug information of the kernel that a pass runs.
    pub fn debug_info(&self, pass: PassId) -> &DebugInfo {
        &self.kernels[self.passes[pass].kernel]
    }

    /// How a message names a pass: "pass 3 (`scan`)", or with a label "pass 3 (dispatch 12: scan)".
    pub fn pass_in_words(&self, pass: PassId) -> String {
        match &self.passes[pass].label {
            Some(label) => format!("pass {pass} ({label})"),
            None => format!("pass {pass} (`{}`)", self.debug_info(pass).entry),
        }
    }

    /// The first source file of the first kernel.
    pub fn main_file(&self) -> &SourceFile {
        &self.kernels[0].files[0]
    }

    /// Finds a source file of any kernel by its name.
    pub fn source_file(&self, name: &str) -> Option<&SourceFile> {
        let with_code = self.kernels.iter().flat_map(|debug_info| &debug_info.files);
        with_code.chain(&self.headers).find(|file| file.name == name)
    }

    /// The length of a variable's runtime array in a pass, or 0 if it has none.
    pub fn runtime_array_len(&self, pass: PassId, variable: VariableId) -> u32 {
        let Some(buffer) = self.passes[pass].resource(variable) else { return 0 };
        let layout = &self.debug_info(pass).variables[variable].layout;
        layout.runtime_array_len(self.output(buffer).len())
    }

    /// The number of recorded steps.
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn last_step(&self) -> Option<StepIndex> {
        self.len().checked_sub(1).map(StepIndex::new)
    }

    #[inline]
    pub fn step(&self, index: StepIndex) -> Step<'_> {
        let wave = self.steps.wave[index.index()];
        let pass = self.steps.waves[wave].pass;
        self.steps.get(index, self.debug_info(pass), self.machine.wave_size)
    }

    pub fn all_steps(&self) -> impl DoubleEndedIterator<Item = Step<'_>> + Clone {
        (0..self.len()).map(|index| self.step(StepIndex::new(index)))
    }

    /// The byte offset that a lane accesses at a step, unless the lane is inactive or out of bounds.
    pub fn address(&self, step: &Step, lane: Lane) -> Option<u32> {
        let access = step.site.kind.access()?;
        step.address(lane, self.runtime_array_len(step.wave.pass, access.variable))
    }

    /// Whether a step accesses memory, and an active lane's index is out of bounds.
    pub fn is_out_of_bounds(&self, step: &Step, lane: Lane) -> bool {
        step.site.kind.access().is_some() && self.address(step, lane).is_none()
    }

    /// The findings that are errors.
    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.severity == Severity::Error)
    }

    /// Whether no expectation failed and no finding is an error.
    pub fn passed(&self) -> bool {
        self.verdict.outcome != Outcome::Fail && self.errors().next().is_none()
    }
}
