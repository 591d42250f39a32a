//! One thread's way through the dataflow: when each node ran, and which write each read saw.

use std::collections::{BinaryHeap, HashMap};

use crate::kernel::dataflow::{CellId, Control, Node, NodeId, Part, Trigger};
use crate::kernel::{DebugInfo, Role, SiteId};
use crate::trace::{Step, StepIndex, Trace, WaveId};
use crate::values::lanes::{Lane, LaneMask};
use crate::values::layout::Layout;

const NEAR_RUNS: usize = 4;

/// A point in the run of a thread. Later ones are greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time {
    /// The steps of the trace before this index are done.
    steps: u32,
    /// Since the last of them, so many loops have gone back to their start, and the thread has come to this node.
    laps: u32,
    node: NodeId,
}

impl Time {
    /// When all that comes before a step is done.
    pub fn before(step: StepIndex) -> Self {
        Self { steps: step.0, laps: u32::MAX, node: NodeId(0) }
    }

    /// When a step is done, and so is all that follows it up to the next.
    pub fn after(step: StepIndex) -> Self {
        Self::before(StepIndex(step.0 + 1))
    }
}

/// One scalar of a node's value, as it was at some time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    pub node: NodeId,
    pub scalar: u32,
    pub time: Time,
}

/// What a search for the last write to one scalar of a local found.
#[derive(Default)]
pub struct Writers {
    /// Each write that may have been the last, when it ran, and the scalar of its value. Mostly there is one.
    pub candidates: Vec<Use>,
    /// Later writes whose indices led elsewhere.
    pub missed: Vec<(NodeId, Time)>,
    /// When the earliest candidate ran, if that surely wrote the scalar.
    pub since: Option<Time>,
    /// The trace does not tell whether one of the candidates wrote the scalar.
    pub unsure: bool,
}

pub struct Thread<'t> {
    pub trace: &'t Trace,
    pub debug_info: &'t DebugInfo,
    pub nodes: &'t [Node],
    pub control: &'t Control,
    pub wave: WaveId,
    pub lane: Lane,
    /// How many more nodes may be looked at. At zero, every search gives up.
    pub budget: usize,
    /// For each side of a fork, the steps at which the thread took it.
    sides: HashMap<(NodeId, NodeId), Vec<StepIndex>>,
    /// The scalars that have been worked out, and how deep that work is nested.
    pub(super) numbers: HashMap<Use, Option<u64>>,
    pub(super) depth: usize,
}

impl<'t> Thread<'t> {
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
            sides: HashMap::new(),
            numbers: HashMap::new(),
            depth: 0,
        }
    }

    pub fn node(&self, id: NodeId) -> &'t Node {
        &self.nodes[id.index()]
    }

    /// Takes one unit from the budget, if there is one left.
    pub fn spend(&mut self) -> bool {
        self.budget = self.budget.saturating_sub(1);
        self.budget > 0
    }

    /// The thread's last step at a site.
    pub fn last_step(&self, site: SiteId, time: Time) -> Option<StepIndex> {
        self.last_step_below(site, time.steps)
    }

    fn last_step_below(&self, site: SiteId, end: u32) -> Option<StepIndex> {
        self.trace.last_run(self.wave, site, LaneMask::only(self.lane), StepIndex(end.checked_sub(1)?))
    }

    /// Whether the thread took one side of a fork at a step of that fork's site.
    fn took(&self, step: StepIndex, fork: NodeId, target: NodeId) -> bool {
        let Node::Fork { cases, default, .. } = self.node(fork) else { return false };
        let step = self.trace.step(step);
        let Some(column) = step.site.column(Role::Value).filter(|_| step.active.has(self.lane)) else { return false };
        let Layout::Scalar(scalar) = *column.layout else { return false };
        let word = |nth: u32| u64::from(step.word(column.word + nth, self.lane));
        let decision = scalar.with(if scalar.words() == 2 { word(0) | word(1) << 32 } else { word(0) });
        let case = cases.iter().find(|(label, _)| *label == decision.bits);
        case.map_or(*default, |(_, taken)| *taken) == target
    }

    /// The last step below `end` at which the thread took one side of a fork.
    fn last_taken(&mut self, site: SiteId, fork: NodeId, target: NodeId, end: u32) -> Option<StepIndex> {
        let runs = self.trace.runs(self.wave, site);
        if !self.sides.contains_key(&(fork, target)) {
            // It is mostly near. If not, all the runs are gone through once, and not again for each question.
            let earlier = &runs[..runs.partition_point(|step| step.0 < end)];
            let near = earlier.iter().rev().take(NEAR_RUNS).find(|&&step| self.took(step, fork, target));
            if near.is_some() || earlier.len() <= NEAR_RUNS {
                return near.copied();
            }
            let taken = runs.iter().copied().filter(|&step| self.took(step, fork, target)).collect();
            self.sides.insert((fork, target), taken);
        }
        let taken = &self.sides[&(fork, target)];
        taken[..taken.partition_point(|step| step.0 < end)].last().copied()
    }

    /// How many steps were done when a trigger last fired, if that was at most `most`.
    fn last_fired(&mut self, trigger: Trigger, most: u32) -> Option<u32> {
        let Some(site) = trigger.site else { return Some(0) };
        let step = match trigger.side {
            Some((fork, target)) => self.last_taken(site, fork, target, most),
            None => self.last_step_below(site, most),
        };
        step.map(|step| step.0 + 1)
    }

    /// When a read, a write or a fork last ran before `time`.
    pub fn last_run(&mut self, node: NodeId, time: Time) -> Option<Time> {
        let mut last = None;
        for &trigger in self.control.triggers(node) {
            let laps = trigger.laps;
            let comes_first = Time { steps: time.steps, laps, node } < time;
            let Some(most) = time.steps.checked_sub(u32::from(!comes_first)) else { continue };
            last = last.max(self.last_fired(trigger, most).map(|steps| Time { steps, laps, node }));
        }
        last
    }

    /// The run-time indices of a part, as far as they are known. That of a local is clamped, as both engines do.
    pub fn indices(&mut self, part: &Part, time: Time) -> Vec<Option<u64>> {
        let mut indices = Vec::new();
        for index in &part.indices {
            let number = self.number(Use { node: index.node, scalar: 0, time });
            indices.push(number.map(|number| number.min(u64::from(index.len) - 1)));
        }
        indices
    }

    /// The indices with which a write ran. The step of an assignment has recorded them.
    fn write_indices(&mut self, write: NodeId, part: &Part, time: Time) -> Vec<Option<u64>> {
        if let Some(Node::Step { site, part: Some(_), .. }) = write.index().checked_sub(1).map(|own| &self.nodes[own])
            && let Some(step) = self.last_step(*site, time).map(|step| self.trace.step(step))
            && step.site.kind.access().is_some_and(|access| access.variable.0 == part.cell.0)
            && step.site.words() as usize >= part.indices.len()
        {
            let recorded = (0..).zip(&part.indices).map(|(word, index)| step.word(word, self.lane).min(index.len - 1));
            return recorded.map(|index| Some(index.into())).collect();
        }
        self.indices(part, time)
    }

    /// The scalars of its variable that one scalar of a part may be. There are several if an index is not known.
    pub fn scalars_read(&mut self, part: &Part, scalar: u32, time: Time) -> Vec<u64> {
        let mut scalars = vec![u64::from(part.first) + u64::from(scalar)];
        for (index, known) in part.indices.iter().zip(self.indices(part, time)) {
            let choices = known.map_or(0..index.len.into(), |known| known..known + 1);
            let stride = u64::from(index.stride);
            let all =
                scalars.iter().flat_map(|base| choices.clone().map(move |choice| base.wrapping_add(choice * stride)));
            scalars = all.take(self.budget).collect();
        }
        scalars
    }

    /// The writes that could set a scalar of a variable, given the right indices.
    pub fn writes_to(&mut self, cell: CellId, scalar: u64) -> Vec<NodeId> {
        let mut writes = self.control.writes.get(&cell).cloned().unwrap_or_default();
        self.budget = self.budget.saturating_sub(writes.len());
        writes.retain(
            |&write| matches!(self.node(write), Node::Write { part, .. } if part.indices_for(scalar).is_some()),
        );
        writes
    }

    /// Goes back through the writes to a local, from `time` to the first that surely set the scalar.
    pub fn writers(&mut self, cell: CellId, scalar: u64, time: Time) -> Writers {
        let mut runs = BinaryHeap::new();
        for write in self.writes_to(cell, scalar) {
            // A helper's loop may have gone round unseen, so that a write which stands after the read came before it.
            let certain = self.control.is_certain(self.nodes, write);
            runs.extend(self.last_run(write, if certain { time } else { Time { laps: u32::MAX, ..time } }));
        }
        let mut writers = Writers::default();
        while let Some(time) = runs.pop() {
            let write = time.node;
            let Node::Write { part, .. } = self.node(write) else { continue };
            let Some((wanted, own)) = part.indices_for(scalar) else { continue };
            if !self.spend() {
                writers.unsure = true;
                break;
            }
            let candidate = Use { node: write, scalar: own, time };
            if !self.control.is_certain(self.nodes, write) {
                writers.candidates.push(candidate);
                writers.unsure = true;
                continue;
            }
            let indices = self.write_indices(write, part, time);
            if indices.iter().zip(wanted).any(|(index, wanted)| index.is_some_and(|index| index != wanted)) {
                writers.missed.push((write, time));
            } else if indices.contains(&None) {
                writers.candidates.push(candidate);
                writers.unsure = true;
            } else {
                writers.candidates.push(candidate);
                writers.since = Some(time);
                break;
            }
            runs.extend(self.last_run(write, time));
        }
        writers
    }
}
