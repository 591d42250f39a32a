//! When each node of the dataflow ran in one thread.
//!
//! A trace tells only when the steps ran. Any other node runs after one of its [triggers](Trigger), which are steps. So
//! its last run is found by looking for the last run of each trigger.

use std::collections::HashMap;

use crate::kernel::dataflow::{ControlAnalysis, Edge, Node, NodeId, Trigger};
use crate::kernel::{DebugInfo, Role, SiteId};
use crate::trace::{Step, StepIndex, Trace, WaveId};
use crate::values::lanes::{Lane, LaneMask};
use crate::values::layout::Layout;

/// How many of the latest runs of a branch are tried before all its runs are indexed.
const RECENT_RUNS: usize = 4;

/// A point in the run of a thread. Later ones are greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time {
    /// The steps of the trace before this index are done.
    steps: u32,
    /// How often the thread has gone back to the start of a loop since the last of them.
    back_edges: u32,
    /// The node that the thread has then come to.
    node: NodeId,
}

impl Time {
    /// When all that comes before a step is done.
    pub fn before(step: StepIndex) -> Self {
        Self { steps: step.0, back_edges: u32::MAX, node: NodeId(0) }
    }

    /// When a step is done, and so is all that follows it up to the next.
    pub fn after(step: StepIndex) -> Self {
        Self::before(StepIndex(step.0 + 1))
    }

    /// When all is done that can run from this time on without another step.
    pub fn until_next_step(self) -> Self {
        Self { back_edges: u32::MAX, ..self }
    }

    /// The node that runs at a time which [`Thread::last_run`] returned.
    pub fn node(self) -> NodeId {
        self.node
    }
}

/// A use of one scalar of a node's value. It means the value from the node's last run before `time`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    pub node: NodeId,
    pub scalar: u32,
    pub time: Time,
}

/// One thread of a trace, and what has been worked out about it so far.
pub struct Thread<'t> {
    pub trace: &'t Trace,
    pub debug_info: &'t DebugInfo,
    pub nodes: &'t [Node],
    pub control: &'t ControlAnalysis,
    pub wave: WaveId,
    pub lane: Lane,
    /// How many more nodes may be looked at. At zero, every search gives up.
    pub budget: usize,
    /// The results of [`Self::evaluate`] so far.
    pub evaluated: HashMap<Use, Option<u64>>,
    /// How many calls of [`Self::evaluate`] are under way.
    pub evaluation_depth: usize,
    /// For some edges, all the steps at which the thread took them.
    edges_taken: HashMap<Edge, Vec<StepIndex>>,
}

impl<'t> Thread<'t> {
    /// The thread in a lane of a step's wave.
    pub fn new(trace: &'t Trace, step: &Step<'t>, lane: Lane) -> Self {
        let dataflow = &step.debug_info.dataflow;
        Self {
            trace,
            debug_info: step.debug_info,
            nodes: &dataflow.nodes,
            control: dataflow.control(),
            wave: step.wave_id,
            lane,
            budget: 0,
            evaluated: HashMap::new(),
            evaluation_depth: 0,
            edges_taken: HashMap::new(),
        }
    }

    pub fn node(&self, id: NodeId) -> &'t Node {
        &self.nodes[id.index()]
    }

    /// Takes one unit from the budget, and returns whether any is left.
    pub fn spend(&mut self) -> bool {
        self.budget = self.budget.saturating_sub(1);
        self.budget > 0
    }

    /// The thread's last step at a site before `time`.
    pub fn last_step(&self, site: SiteId, time: Time) -> Option<StepIndex> {
        self.last_step_below(site, time.steps)
    }

    fn last_step_below(&self, site: SiteId, end: u32) -> Option<StepIndex> {
        self.trace.last_run(self.wave, site, LaneMask::only(self.lane), StepIndex(end.checked_sub(1)?))
    }

    /// When a read, a write or a fork last ran before `time`.
    pub fn last_run(&mut self, node: NodeId, time: Time) -> Option<Time> {
        let mut last = None;
        for &trigger in self.control.triggers(node) {
            let back_edges = trigger.back_edges;

            // A run that follows the very last step may still lie ahead. Then only earlier steps can have triggered it.
            let lies_ahead = Time { steps: time.steps, back_edges, node } >= time;
            let Some(end) = time.steps.checked_sub(u32::from(lies_ahead)) else { continue };

            if let Some(steps) = self.steps_done_at_trigger(trigger, end) {
                last = last.max(Some(Time { steps, back_edges, node }));
            }
        }
        last
    }

    /// Finds the last step below `end` that is this trigger, and returns how many steps were done after it.
    fn steps_done_at_trigger(&mut self, trigger: Trigger, end: u32) -> Option<u32> {
        let Some(site) = trigger.site else {
            return Some(0);
        };
        let step = match trigger.edge {
            Some(edge) => self.last_step_taking(edge, site, end)?,
            None => self.last_step_below(site, end)?,
        };
        Some(step.0 + 1)
    }

    /// The last step below `end` at which the thread took an edge. `site` is that of the edge's fork.
    fn last_step_taking(&mut self, edge: Edge, site: SiteId, end: u32) -> Option<StepIndex> {
        if !self.edges_taken.contains_key(&edge) {
            // The step is mostly a recent one. If not, all the runs are gone through once, and not for each question.
            let runs = self.trace.runs(self.wave, site);
            let earlier = steps_below(runs, end);
            let recent = earlier.iter().rev().take(RECENT_RUNS).find(|&&step| self.took(edge, step));
            if recent.is_some() || earlier.len() <= RECENT_RUNS {
                return recent.copied();
            }
            let taken = runs.iter().copied().filter(|&step| self.took(edge, step)).collect();
            self.edges_taken.insert(edge, taken);
        }
        steps_below(&self.edges_taken[&edge], end).last().copied()
    }

    /// Whether the thread took an edge at a step of its fork.
    fn took(&self, edge: Edge, step: StepIndex) -> bool {
        let Some(condition) = self.condition_at(&self.trace.step(step)) else {
            return false;
        };
        self.node(edge.fork).target_for(condition) == Some(edge.target)
    }

    /// The bits of the thread's condition or selector at a branch, if it was active there.
    fn condition_at(&self, step: &Step) -> Option<u64> {
        if !step.active.has(self.lane) {
            return None;
        }
        let column = step.site.column(Role::Value)?;
        let Layout::Scalar(scalar) = *column.layout else {
            return None;
        };
        let low = step.word(column.word, self.lane);
        let high = if scalar.words() == 2 { step.word(column.word + 1, self.lane) } else { 0 };
        Some(scalar.with_bits(u64::from(high) << 32 | u64::from(low)).bits)
    }
}

/// Those of some sorted steps whose index is below `end`.
fn steps_below(steps: &[StepIndex], end: u32) -> &[StepIndex] {
    &steps[..steps.partition_point(|step| step.0 < end)]
}
