//! What a run leaves behind: steps in columns, the state at any step, and the saved file.
//!
//! Both engines give the same [`Trace`]. This module knows nothing of them, or of egui.

mod file;
mod finding;
mod locals;
mod machine;
mod memory;
mod old_forms;
mod paths;
mod step;
mod steps;
mod timeline;

use std::sync::{Arc, OnceLock};

use serde::Serialize;

pub use self::file::EXTENSION;
pub use self::finding::*;
pub use self::locals::{Local, LocalValue, MAX_SCALARS};
pub use self::machine::{EngineKind, LaneOrder, Machine, Schedule};
pub use self::memory::{Memory, Region, RegionInfo};
pub use self::step::{Base, Reading, Step, spell};
pub use self::steps::{Mark, SplitSteps, StepHeaders, StepIndex, StepLane, Steps, Wave, WaveId};
use crate::files::SourceFile;
use crate::kernel::{DebugInfo, VariableId};
use crate::scenario::PassId;
use crate::scenario::{About, Outcome, Pass, Resource, ResourceId, Scenario, Verdict};
use crate::values::layout::Layout;

/// Which module gave the output of a capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reference {
    /// The user's own, in every pass.
    Untouched,
    /// In some pass, Lanescope's rewriting of it stood in.
    Rewritten,
}

/// A buffer, as one declaration has it.
pub struct View<'t> {
    pub name: &'t str,
    pub layout: &'t Layout,
    pub buffer: ResourceId,
}

#[derive(Debug)]
pub struct Trace {
    pub about: About,
    pub machine: Machine,
    pub kernels: Vec<Arc<DebugInfo>>,
    // RENAME resources
    pub buffers: Vec<Resource>,
    pub passes: Vec<Pass>,
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    /// Why steps are missing from the end, if they are.
    pub cut: Option<String>,
    /// `None` where every pass was rewritten, in a trace that was saved before captures ran the untouched module.
    stand_in_reasons: Option<Vec<String>>,
    pub steps: Steps,
    /// For each buffer, its contents from each pass at which they had changed. The last pass is followed by one more.
    history: Vec<Vec<(PassId, Vec<u8>)>>,
    paths: OnceLock<paths::Paths>,
    timelines: memory::Timelines,
}

impl Trace {
    pub fn new(scenario: &Scenario, machine: Machine) -> Self {
        Self {
            about: scenario.about.clone(),
            machine,
            kernels: scenario.kernels.iter().map(|kernel| kernel.debug_info.clone()).collect(),
            buffers: scenario.buffers.clone(),
            passes: scenario.passes.clone(),
            verdict: Verdict::default(),
            findings: Vec::new(),
            cut: None,
            stand_in_reasons: Some(Vec::new()),
            steps: Steps::default(),
            history: vec![Vec::new(); scenario.buffers.len()],
            paths: OnceLock::new(),
            timelines: Default::default(),
        }
    }

    /// Notes that the rewritten module of an entry point stood in for the user's own.
    pub fn note_stand_in(&mut self, entry: &str, reason: &str) {
        let remark = format!("the output of `{entry}` is from Lanescope's rewritten kernel, since {reason}");
        let reasons = self.stand_in_reasons.get_or_insert_default();
        if !reasons.contains(&remark) {
            reasons.push(remark.clone());
            self.about.remarks.push(remark);
        }
    }

    /// `None` for a simulation.
    pub fn reference(&self) -> Option<Reference> {
        let untouched = self.stand_in_reasons.as_ref().is_some_and(Vec::is_empty);
        let reference = if untouched { Reference::Untouched } else { Reference::Rewritten };
        (self.machine.engine == EngineKind::Gpu).then_some(reference)
    }

    /// The remarks that say why the reference is [`Reference::Rewritten`]. An old trace has none.
    pub fn stand_in_reasons(&self) -> &[String] {
        self.stand_in_reasons.as_deref().unwrap_or_default()
    }

    /// Keeps the buffers as a pass finds them. Returns how many bytes that took.
    pub fn remember(&mut self, pass: PassId, contents: &[Vec<u8>]) -> u64 {
        let changed = self
            .history
            .iter_mut()
            .zip(contents)
            .filter(|(history, now)| history.last().is_none_or(|(_, before)| before != *now));
        changed.map(|(history, now)| history.push_mut((pass, now.clone())).1.len() as u64).sum()
    }

    pub fn finish(&mut self, contents: &[Vec<u8>]) {
        self.remember(self.end(), contents);
        self.steps.shrink();
    }

    /// A buffer as a pass finds it.
    pub fn contents(&self, buffer: ResourceId, pass: PassId) -> &[u8] {
        let history = &self.history[buffer.index()];
        history[..history.partition_point(|(from, _)| *from <= pass).max(1)].last().map_or(&[], |(_, bytes)| bytes)
    }

    /// A buffer at the end of the run.
    pub fn output(&self, buffer: ResourceId) -> &[u8] {
        self.contents(buffer, self.end())
    }

    /// The place after the last pass, which stands for the end of the run.
    pub fn end(&self) -> PassId {
        PassId::new(self.passes.len())
    }

    pub fn resource_ids(&self) -> impl Iterator<Item = ResourceId> + use<> {
        (0..self.buffers.len()).map(ResourceId::new)
    }

    /// Every buffer under its own name, and then under the other declarations of its binding, each in its own type.
    pub fn views(&self) -> Vec<View<'_>> {
        let view = |buffer: ResourceId| View {
            name: &self.buffers[buffer].name,
            layout: &self.buffers[buffer].layout,
            buffer,
        };
        let mut views: Vec<View> = self.resource_ids().map(view).collect();
        for pass in &self.passes {
            let variables = &self.kernels[pass.kernel].variables;
            for &(id, buffer) in &pass.bindings {
                let variable = &variables[id];
                let is_view = self.buffers[buffer].declarations.contains(&variable.name);
                if is_view && views.iter().all(|view| view.name != variable.name) {
                    views.push(View { name: &variable.name, layout: &variable.layout, buffer });
                }
            }
        }
        views
    }

    pub fn debug_info(&self, pass: PassId) -> &DebugInfo {
        &self.kernels[self.passes[pass].kernel]
    }

    /// The length of a variable's open-ended array in a pass.
    pub fn tail_len(&self, pass: PassId, variable: VariableId) -> u32 {
        let buffer = self.passes[pass].buffer(variable);
        buffer.map_or(0, |buffer| self.debug_info(pass).variables[variable].layout.tail_len(self.output(buffer).len()))
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn last_step(&self) -> Option<StepIndex> {
        self.len().checked_sub(1).map(StepIndex::new)
    }

    #[inline]
    pub fn step(&self, index: StepIndex) -> Step<'_> {
        let pass = self.steps.waves[self.steps.wave[index.index()]].pass;
        self.steps.get(index, self.debug_info(pass), self.machine.wave_size)
    }

    pub fn all_steps(&self) -> impl DoubleEndedIterator<Item = Step<'_>> + Clone {
        (0..self.len()).map(|index| self.step(StepIndex::new(index)))
    }

    /// The byte offset that a lane touches at a step, unless it is off or out of bounds.
    pub fn address(&self, step: &Step, lane: crate::values::lanes::Lane) -> Option<u32> {
        step.address(lane, self.tail_len(step.wave.pass, step.site.kind.access()?.variable))
    }

    pub fn source(&self, name: &str) -> Option<&SourceFile> {
        self.kernels.iter().flat_map(|debug_info| &debug_info.files).find(|file| file.name == name)
    }

    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.severity == Severity::Error)
    }

    /// No expectation failed, and no finding is an error.
    // RENAME passed
    pub fn is_sound(&self) -> bool {
        self.verdict.outcome != Outcome::Fail && self.errors().next().is_none()
    }
}
