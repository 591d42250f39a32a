//! The direct inputs of one value: in its own thread, in other lanes, and in memory.

use std::collections::HashMap;
use std::ops::Range;

use super::follow::Search;
use super::thread::{Thread, Time, Use};
use super::{Input, Spot, written_before};
use crate::kernel::dataflow::{Node, NodeId, Part};
use crate::kernel::{AtomicOp, Link, Role, SiteKind, WaveOp};
use crate::trace::{Memory, Region, Step, StepIndex, Trace, WaveId};
use crate::values::lanes::{Lane, LaneMask};
use crate::values::layout::{Layout, ListKind};

/// An atomic has two values with different origins. They count as its two scalars.
const RETURNED: u32 = 0;
const LEFT_IN_MEMORY: u32 = 1;

pub struct Tracer<'t> {
    trace: &'t Trace,
    /// As each step found it.
    memories: HashMap<StepIndex, Memory<'t>>,
    threads: HashMap<(WaveId, Lane), Thread<'t>>,
    /// The inputs of scalars of the operands of wave operations, which many lanes share. They include those that steer
    /// if the flag is set.
    operands: HashMap<(Spot, Range<u32>, bool), Vec<Input>>,
    /// How many more nodes of the dataflow may be looked at.
    pub budget: usize,
    /// Whether to give the inputs that steer, as well as the data.
    pub with_steering: bool,
    /// Some data was given that a value may not have come from.
    pub unsure: bool,
}

/// How many scalars of a step have origins of their own.
pub fn scalar_count(step: &Step) -> u32 {
    let count = match (&step.site.kind, step.site.kind.access()) {
        (SiteKind::Atomic(..), _) => 2,
        (_, Some(access)) => access.layout.scalar_count(0),
        (_, None) => step.site.column(Role::Value).map_or(1, |column| column.layout.scalar_count(0)),
    };
    count as u32
}

/// The byte offset of one scalar of a value in memory. It takes no longer for a long array.
fn offset_of(layout: &Layout, scalar: u32) -> Option<u32> {
    if let Layout::List(list) = layout {
        let each = list.element.scalar_count(0) as u32;
        let (start, element) = layout.part(scalar.checked_div(each)?)?;
        return start.checked_add(offset_of(element, scalar % each)?);
    }
    let mut rest = u64::from(scalar);
    for (start, field) in layout.parts() {
        if rest < field.scalar_count(0) {
            return start.checked_add(offset_of(field, rest as u32)?);
        }
        rest -= field.scalar_count(0);
    }
    (matches!(layout, Layout::Scalar(_)) && scalar == 0).then_some(0)
}

/// Which scalar of a value in memory starts at a byte offset.
fn scalar_at(layout: &Layout, offset: u32) -> Option<u32> {
    match layout {
        Layout::Scalar(_) => (offset == 0).then_some(0),
        Layout::List(list) if list.kind == ListKind::Array => {
            let index = offset / list.stride;
            let (start, element) = layout.part(index)?;
            Some(index * element.scalar_count(0) as u32 + scalar_at(element, offset - start)?)
        }
        _ => {
            let mut before = 0;
            for (start, part) in layout.parts() {
                if let Some(scalar) = offset.checked_sub(start).and_then(|within| scalar_at(part, within)) {
                    return Some(before + scalar);
                }
                before += part.scalar_count(0) as u32;
            }
            None
        }
    }
}

/// The step that wrote a place in memory, as an input.
pub fn writer_of(trace: &Trace, spot: Spot, offset: u32) -> Input {
    let step = trace.step(spot.0);
    let scalar = match (&step.site.kind, trace.address(&step, spot.1)) {
        (SiteKind::Atomic(..), _) => Some(LEFT_IN_MEMORY),
        (SiteKind::Store(access), Some(start)) => {
            offset.checked_sub(start).and_then(|within| scalar_at(&access.layout, within))
        }
        _ => None,
    };
    Input::Value { spot, scalar, steers: false }
}

/// What a step has in the dataflow.
struct StepNode<'t> {
    id: NodeId,
    inputs: &'t [Option<NodeId>],
    part: Option<&'t Part>,
}

impl<'t> StepNode<'t> {
    fn of(step: &Step<'t>) -> Option<Self> {
        let dataflow = &step.debug_info.dataflow;
        let id = *dataflow.control().steps.get(&step.site_id)?;
        let Node::Step { inputs, part, .. } = &dataflow.nodes[id] else { return None };
        Some(Self { id, inputs, part: part.as_ref() })
    }

    /// The inputs that steer, or else those that are data, each with its number of scalars.
    fn inputs(&self, step: &Step, steering: bool) -> Vec<(NodeId, u32)> {
        let mut found = Vec::new();
        for (position, input) in self.inputs.iter().enumerate() {
            let column = step.site.columns.get(position);
            let steers = column.is_some_and(|column| matches!(column.role, Role::Index | Role::Argument));
            if let Some(node) = input
                && steers == steering
            {
                found.push((*node, column.map_or(scalar_count(step), |column| column.layout.scalar_count(0) as u32)));
            }
        }
        found
    }
}

impl<'t> Tracer<'t> {
    pub fn new(trace: &'t Trace, budget: usize, with_steering: bool) -> Self {
        Self {
            trace,
            memories: HashMap::new(),
            threads: HashMap::new(),
            operands: HashMap::new(),
            budget,
            with_steering,
            unsure: false,
        }
    }

    /// The inputs of one scalar of a step. The same one may come more than once.
    pub fn inputs(&mut self, (index, lane): Spot, scalar: u32) -> Vec<Input> {
        let step = self.trace.step(index);
        let mut inputs = Vec::new();
        if !step.active.has(lane) || self.budget == 0 {
            return inputs;
        }
        self.budget -= 1;
        match step.site.kind {
            SiteKind::Load(_) => self.read(&step, lane, scalar, &mut inputs),
            SiteKind::Atomic(atomic, _) => self.atomic(&step, atomic.op, lane, scalar, &mut inputs),
            SiteKind::Wave(op) => self.wave(&step, op, lane, scalar, &mut inputs),
            _ => self.operand(&step, lane, scalar..scalar + 1, &mut inputs),
        }
        if self.with_steering {
            self.steering(&step, lane, &mut inputs);
        }
        inputs
    }

    /// Follows what `start` adds to a search, in one lane.
    fn search(&mut self, step: &Step<'t>, lane: Lane, inputs: &mut Vec<Input>, start: impl FnOnce(&mut Search)) {
        let thread = self.threads.entry((step.wave_id, lane)).or_insert_with(|| Thread::new(self.trace, step, lane));
        thread.budget = self.budget;
        let mut search = Search::new(thread, self.with_steering);
        start(&mut search);
        let (reached, unsure) = search.finish();
        self.budget = thread.budget;
        self.unsure |= unsure;
        for found in reached {
            inputs.push(Input::Value { spot: (found.step, lane), scalar: Some(found.scalar), steers: found.steers });
        }
    }

    /// A trace without a dataflow knows only which sites feed which, and not which parts of their values.
    fn feeds(&mut self, step: &Step, lane: Lane, steers: bool, inputs: &mut Vec<Input>) {
        for feed in step.site.feeds.iter().filter(|feed| (feed.link == Link::Steers) == steers) {
            if let Some(earlier) = self.trace.last_of(step.wave_id, &feed.sites, lane, step.index) {
                self.unsure |= feed.link == Link::Loose || !steers && scalar_count(&self.trace.step(earlier)) > 1;
                inputs.push(Input::Value { spot: (earlier, lane), scalar: None, steers });
            }
        }
    }

    /// Where some scalars come from of the data that a lane brings to a step.
    pub fn operand(&mut self, step: &Step<'t>, lane: Lane, scalars: Range<u32>, inputs: &mut Vec<Input>) {
        let Some(own) = StepNode::of(step) else { return self.feeds(step, lane, false, inputs) };
        self.search(step, lane, inputs, |search| {
            for (node, count) in own.inputs(step, false) {
                for scalar in scalars.start..scalars.end.min(count) {
                    search.add(Use { node, scalar, time: Time::before(step.index) }, false);
                }
            }
        });
    }

    /// The indices and arguments of a step, and the branch that led to it.
    fn steering(&mut self, step: &Step<'t>, lane: Lane, inputs: &mut Vec<Input>) {
        let Some(own) = StepNode::of(step) else { return self.feeds(step, lane, true, inputs) };
        let time = Time::before(step.index);
        self.search(step, lane, inputs, |search| {
            for (node, count) in own.inputs(step, true) {
                for scalar in 0..count {
                    search.add(Use { node, scalar, time }, true);
                }
            }
            search.add_last_fork(step.debug_info.dataflow.control().guards(own.id), time);
        });
    }

    fn wave(&mut self, step: &Step<'t>, op: WaveOp, lane: Lane, scalar: u32, inputs: &mut Vec<Input>) {
        let by_component = matches!(op, WaveOp::Shuffle(_) | WaveOp::Arithmetic(..));
        let scalars = if by_component { scalar..scalar + 1 } else { 0..u32::MAX };
        // Each word of a ballot has the bits of 32 lanes.
        let counts = |source: &Lane| op != WaveOp::Ballot || source.0 / 32 == scalar;
        for source in step.contributors(lane).lanes().filter(counts) {
            let key = ((step.index, source), scalars.clone(), self.with_steering);
            if !self.operands.contains_key(&key) {
                let mut found = Vec::new();
                self.operand(step, source, scalars.clone(), &mut found);
                self.operands.insert(key.clone(), found);
            }
            inputs.extend(&self.operands[&key]);
            self.budget = self.budget.saturating_sub(1);
        }
        if self.with_steering
            && let Some(own) = StepNode::of(step)
        {
            // A lane that is off would have changed the result, so the branch that turned it off steers.
            let possible = op.contributors(lane, step.mask(Role::Argument, lane), step.wave.lanes);
            let off = possible.unwrap_or(LaneMask::NONE) & !step.active;
            if !off.is_empty() {
                let forks = step.debug_info.dataflow.control().all_guards(&[own.id]);
                for other in off.lanes().filter(counts) {
                    self.search(step, other, inputs, |search| search.add_last_fork(&forks, Time::before(step.index)));
                }
            }
        }
    }

    fn atomic(&mut self, step: &Step<'t>, op: AtomicOp, lane: Lane, scalar: u32, inputs: &mut Vec<Input>) {
        let failed =
            op == AtomicOp::CompareExchange && step.values(Role::Value, lane) != step.values(Role::Argument, lane);
        let replaces = matches!(op, AtomicOp::Store | AtomicOp::Exchange | AtomicOp::CompareExchange) && !failed;
        if scalar == LEFT_IN_MEMORY && !failed {
            self.operand(step, lane, 0..1, inputs);
        }
        if op == AtomicOp::Store || scalar != RETURNED && replaces {
            return;
        }
        // The lanes of one step count as going in order, as in the memory that the trace shows.
        let address = self.trace.address(step, lane);
        let earlier = (step.active & LaneMask::first(lane.0)).lanes();
        match earlier.filter(|&other| address.is_some() && self.trace.address(step, other) == address).last() {
            Some(other) if op != AtomicOp::Load => {
                inputs.push(Input::Value { spot: (step.index, other), scalar: Some(LEFT_IN_MEMORY), steers: false });
            }
            _ => self.read(step, lane, 0, inputs),
        }
    }

    /// What wrote one scalar of the memory that a step reads.
    fn read(&mut self, step: &Step<'t>, lane: Lane, scalar: u32, inputs: &mut Vec<Input>) {
        let trace = self.trace;
        let (Some(region), Some(start), Some(access)) =
            (trace.touched(step), trace.address(step, lane), step.site.kind.access())
        else {
            return;
        };
        let Some(within) = offset_of(&access.layout, scalar) else { return };
        let offset = start + within;
        let memory = self.memories.entry(step.index).or_insert_with(|| trace.memory(region, step.wave_id, step.index));
        let writer = memory.writer(offset);
        inputs.push(match (writer, region) {
            (Some(spot), _) => writer_of(trace, spot, offset),
            (None, Region::Shared(_)) => Input::Unwritten,
            (None, Region::Buffer(buffer)) => written_before(trace, buffer, offset, step.wave.pass),
        });
        if self.with_steering
            && let Some(StepNode { part: Some(part), .. }) = StepNode::of(step)
        {
            let mut target = u64::from(part.first) + u64::from(scalar);
            for (word, index) in (0..access.bounds.len() as u32).zip(&part.indices) {
                target = target.wrapping_add(u64::from(step.word(word, lane)) * u64::from(index.stride));
            }
            let since = writer.map(|(written, _)| Time::after(written));
            let until = Time::before(step.index);
            self.search(step, lane, inputs, |search| {
                search.add_writes_passed_by(part.cell, target, since, until);
                search.add_stores_that_missed(part.cell, target, since, until);
            });
        }
    }
}
