//! Finds the direct inputs of one scalar of a step: in its own thread, in other lanes, and in memory.

use std::collections::HashMap;
use std::ops::Range;

use super::input::{Input, writer_of, written_before};
use super::scalars::{ATOMIC_RESULT, ATOMIC_WRITE, offset_of_scalar, scalar_count, scalars_in};
use super::search::{Follow, Influence, Interval, Search};
use super::thread::{Thread, Time, Use};
use crate::kernel::dataflow::{CellSlice, Node, NodeId};
use crate::kernel::{Access, AtomicOp, DependencyKind, MatrixProduct, Role, SiteKind, WaveOp};
use crate::trace::{Memory, Region, Step, StepIndex, StepLane, Trace, WaveId};
use crate::values::lanes::{Lane, LaneMask};

/// A range that covers the scalars of any value.
pub const ALL_SCALARS: Range<u32> = 0..u32::MAX;

/// Finds the inputs of values in one trace, and keeps what it has worked out for the next question.
pub struct Tracer<'t> {
    trace: &'t Trace,
    /// The memory that each load or atomic read, as it was before that step.
    memories: HashMap<StepIndex, Memory<'t>>,
    threads: HashMap<ThreadKey, Thread<'t>>,
    /// The inputs of the operands of wave operations. Every lane of a reduction asks for the same ones.
    wave_operands: HashMap<OperandKey, Vec<Input>>,
    /// How many more nodes of the dataflow may be looked at.
    pub(super) budget: usize,
    pub(super) follow: Follow,
    /// Some data has been returned that a value may not have come from.
    pub(super) approximate: bool,
}

#[derive(PartialEq, Eq, Hash)]
struct ThreadKey {
    wave: WaveId,
    lane: Lane,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct OperandKey {
    step: StepIndex,
    lane: Lane,
    scalars: Range<u32>,
    follow: Follow,
}

impl<'t> Tracer<'t> {
    /// Once it has looked at `budget` nodes of the dataflow, it finds no more inputs.
    pub fn new(trace: &'t Trace, budget: usize, follow: Follow) -> Self {
        Self {
            trace,
            memories: HashMap::new(),
            threads: HashMap::new(),
            wave_operands: HashMap::new(),
            budget,
            follow,
            approximate: false,
        }
    }

    /// The inputs of one scalar of a step. The same one may come more than once.
    pub fn inputs(&mut self, spot: StepLane, scalar: u32) -> Vec<Input> {
        let step = self.trace.step(spot.step);
        let lane = spot.lane;
        let mut inputs = Vec::new();
        if !step.active.has(lane) || self.budget == 0 {
            return inputs;
        }
        self.budget -= 1;

        match &step.site.kind {
            SiteKind::Load(access) => self.add_writer(&step, access, lane, scalar, &mut inputs),
            SiteKind::Atomic(atomic, access) => self.add_atomic(&step, atomic.op, access, lane, scalar, &mut inputs),
            SiteKind::Wave(WaveOp::MatrixMultiplyAdd) => self.add_row_and_column(&step, lane, scalar, &mut inputs),
            SiteKind::Wave(op) => self.add_other_lanes(&step, *op, lane, scalar, &mut inputs),
            _ => self.add_operand(&step, lane, scalar..scalar + 1, &mut inputs),
        }
        if self.follow == Follow::DataAndSteering {
            self.add_steering(&step, lane, &mut inputs);
        }
        inputs
    }

    /// The values that the indices of a lane's access were computed from.
    pub fn index_inputs(&mut self, StepLane { step, lane }: StepLane) -> Vec<Input> {
        let step = self.trace.step(step);
        let mut inputs = Vec::new();
        let Some(step_node) = StepNode::of(&step) else { return inputs };
        let time = Time::before(step.index);
        self.search(&step, lane, &mut inputs, |search| {
            for column in step_node.columns(&step, Influence::Steering) {
                search.add(Use { node: column.node, scalar: 0, time }, Influence::Data);
            }
        });
        inputs
    }

    /// Whether it has used up its budget.
    pub fn is_exhausted(&self) -> bool {
        self.budget == 0
    }

    /// Whether it has returned some data that a value may not have come from.
    pub fn is_approximate(&self) -> bool {
        self.approximate
    }

    /// Adds the inputs of some scalars of the data that a lane brings to a step.
    pub(super) fn add_operand(&mut self, step: &Step<'t>, lane: Lane, scalars: Range<u32>, inputs: &mut Vec<Input>) {
        let Some(step_node) = StepNode::of(step) else {
            return self.add_without_dataflow(step, lane, Influence::Data, inputs);
        };
        let time = Time::before(step.index);
        self.search(step, lane, inputs, |search| {
            for column in step_node.columns(step, Influence::Data) {
                for scalar in scalars.start..scalars.end.min(column.scalar_count) {
                    search.add(Use { node: column.node, scalar, time }, Influence::Data);
                }
            }
        });
    }

    /// Adds the inputs of a step's indices and arguments, and the branch that led to it.
    fn add_steering(&mut self, step: &Step<'t>, lane: Lane, inputs: &mut Vec<Input>) {
        let Some(step_node) = StepNode::of(step) else {
            return self.add_without_dataflow(step, lane, Influence::Steering, inputs);
        };
        let time = Time::before(step.index);
        self.search(step, lane, inputs, |search| {
            for column in step_node.columns(step, Influence::Steering) {
                for scalar in 0..column.scalar_count {
                    search.add(Use { node: column.node, scalar, time }, Influence::Steering);
                }
            }
            search.add_last_fork(step.debug_info.dataflow.control().guards(step_node.id), time);
        });
    }

    /// An old trace has no dataflow. It tells only which sites depend on which, and not on which of their scalars.
    fn add_without_dataflow(&mut self, step: &Step, lane: Lane, influence: Influence, inputs: &mut Vec<Input>) {
        let steers = influence == Influence::Steering;
        for dependency in &step.site.dependencies {
            if (dependency.kind == DependencyKind::Steering) != steers {
                continue;
            }
            let Some(earlier) = self.trace.last_run_of_any(step.wave_id, &dependency.sites, lane, step.index) else {
                continue;
            };
            let is_composite_data = !steers && scalar_count(&self.trace.step(earlier)) > 1;
            self.approximate |= dependency.kind == DependencyKind::NonStrict || is_composite_data;
            inputs.push(Input::Value { spot: StepLane { step: earlier, lane }, scalar: None, steers });
        }
    }

    /// Adds the inputs of the operands that other lanes bring to a wave operation.
    fn add_other_lanes(&mut self, step: &Step<'t>, op: WaveOp, lane: Lane, scalar: u32, inputs: &mut Vec<Input>) {
        let by_component = matches!(op, WaveOp::Shuffle(_) | WaveOp::Arithmetic(..));
        let scalars = if by_component { scalar..scalar + 1 } else { ALL_SCALARS };
        // Each word of a ballot has the bits of 32 lanes.
        let affects_scalar = |other: &Lane| op != WaveOp::Ballot || other.0 / u32::BITS == scalar;

        for source in step.contributors(lane).lanes().filter(affects_scalar) {
            let key = OperandKey { step: step.index, lane: source, scalars: scalars.clone(), follow: self.follow };
            if !self.wave_operands.contains_key(&key) {
                let mut found = Vec::new();
                self.add_operand(step, source, scalars.clone(), &mut found);
                self.wave_operands.insert(key.clone(), found);
            }
            inputs.extend(&self.wave_operands[&key]);
            self.budget = self.budget.saturating_sub(1);
        }

        // An inactive lane would have changed the result, so the branch that made it inactive steers.
        if self.follow == Follow::DataAndSteering
            && let Some(step_node) = StepNode::of(step)
            && let Some(possible) = op.contributors(lane, step.mask(Role::Argument, lane), step.wave.lanes)
            && let inactive = possible & !step.active
            && !inactive.is_empty()
        {
            let forks = step.debug_info.dataflow.control().all_guards(&[step_node.id]);
            for other in inactive.lanes().filter(affects_scalar) {
                self.search(step, other, inputs, |search| search.add_last_fork(&forks, Time::before(step.index)));
            }
        }
    }

    /// An element of `a × b + c` comes from its row of `a`, which lies across the lanes, and from its own lane's columns.
    fn add_row_and_column(&mut self, step: &Step<'t>, lane: Lane, row: u32, inputs: &mut Vec<Input>) {
        let Some(MatrixProduct { a, b, .. }) = step.site.matrix_product() else { return };
        for holder in (LaneMask::first(a.columns) & step.active).lanes() {
            self.add_operand(step, holder, row..row + 1, inputs);
        }
        let first_of_c = a.rows + b.rows;
        self.add_operand(step, lane, a.rows..first_of_c, inputs);
        self.add_operand(step, lane, first_of_c + row..first_of_c + row + 1, inputs);
    }

    /// What an atomic returns comes from memory. What it writes comes from its operand, from memory, or from both.
    fn add_atomic(
        &mut self,
        step: &Step<'t>,
        op: AtomicOp,
        access: &Access,
        lane: Lane,
        scalar: u32,
        inputs: &mut Vec<Input>,
    ) {
        let failed =
            op == AtomicOp::CompareExchange && step.values(Role::Value, lane) != step.values(Role::Argument, lane);
        if scalar == ATOMIC_WRITE && !failed {
            self.add_operand(step, lane, 0..1, inputs);
        }

        let uses_old_value = match op {
            AtomicOp::Store => false,
            AtomicOp::Exchange | AtomicOp::CompareExchange => scalar == ATOMIC_RESULT || failed,
            _ => true,
        };
        if !uses_old_value {
            return;
        }
        if op != AtomicOp::Load
            && let Some(previous) = self.previous_lane_at_address(step, lane)
        {
            inputs.push(Input::data(StepLane { step: step.index, lane: previous }, ATOMIC_WRITE));
        } else {
            self.add_writer(step, access, lane, 0, inputs);
        }
    }

    /// The lanes of one atomic count as going from the lowest up, as they do in the memory that the trace shows.
    fn previous_lane_at_address(&self, step: &Step, lane: Lane) -> Option<Lane> {
        let address = self.trace.address(step, lane)?;
        let lower_lanes = step.active & LaneMask::first(lane.0);
        lower_lanes.lanes().filter(|&other| self.trace.address(step, other) == Some(address)).last()
    }

    /// Adds what wrote one scalar of the memory that a step reads.
    fn add_writer(&mut self, step: &Step<'t>, access: &Access, lane: Lane, scalar: u32, inputs: &mut Vec<Input>) {
        let trace = self.trace;
        let Some(region) = trace.accessed_region(step) else { return };
        let Some(start) = trace.address(step, lane) else { return };
        let Some(within) = offset_of_scalar(&access.layout, scalar) else { return };
        let offset = start + within;

        let memory = self.memories.entry(step.index).or_insert_with(|| trace.memory(region, step.wave_id, step.index));
        let last_write = memory.last_write(offset);
        inputs.push(match (last_write, region) {
            (Some(write), _) => writer_of(trace, write, offset),
            (None, Region::Shared(_)) => Input::Unwritten,
            (None, Region::Buffer(buffer)) => written_before(trace, buffer, offset, step.wave.pass),
        });

        // Since that write, the thread could have replaced the value with another branch or another index.
        if self.follow == Follow::DataAndSteering
            && let Some(StepNode { part: Some(part), .. }) = StepNode::of(step)
        {
            let mut cell_scalar = u64::from(part.first) + u64::from(scalar);
            for (word, index) in (0..access.bounds.len() as u32).zip(&part.indices) {
                cell_scalar = cell_scalar.wrapping_add(u64::from(step.word(word, lane)) * u64::from(index.stride));
            }
            let since = last_write.map(|write| Time::after(write.step));
            let interval = Interval { since, until: Time::before(step.index) };
            self.search(step, lane, inputs, |search| {
                search.add_branches_around_writes(part.cell, cell_scalar, interval);
                search.add_stores_that_missed(part.cell, cell_scalar, interval);
            });
        }
    }

    /// Runs a search in one lane of a step's wave, from what `start` adds to it.
    fn search(&mut self, step: &Step<'t>, lane: Lane, inputs: &mut Vec<Input>, start: impl FnOnce(&mut Search)) {
        let key = ThreadKey { wave: step.wave_id, lane };
        let thread = self.threads.entry(key).or_insert_with(|| Thread::new(self.trace, step, lane));
        thread.budget = self.budget;

        let mut search = Search::new(thread, self.follow);
        start(&mut search);
        search.run(inputs);

        self.approximate |= search.approximate;
        self.budget = thread.budget;
    }
}

/// The [`Node::Step`] of a step's site.
struct StepNode<'t> {
    id: NodeId,
    inputs: &'t [Option<NodeId>],
    part: Option<&'t CellSlice>,
}

/// The value that goes into one column of a step.
struct ColumnInput {
    node: NodeId,
    scalar_count: u32,
}

impl<'t> StepNode<'t> {
    /// Returns `None` if the trace has no dataflow.
    fn of(step: &Step<'t>) -> Option<Self> {
        let dataflow = &step.debug_info.dataflow;
        let id = *dataflow.control().steps.get(&step.site_id)?;
        let Node::Step { inputs, part, .. } = &dataflow.nodes[id] else {
            return None;
        };
        Some(Self { id, inputs, part: part.as_ref() })
    }

    /// The values that go into the step as data, or those that steer it.
    fn columns(&self, step: &Step, wanted: Influence) -> Vec<ColumnInput> {
        let mut found = Vec::new();
        for (position, input) in self.inputs.iter().enumerate() {
            let Some(node) = *input else { continue };
            // A value that is too large to record has an input, but no column.
            let column = step.site.columns.get(position);
            let influence = match column.map(|column| column.role) {
                Some(Role::Index | Role::Argument) => Influence::Steering,
                Some(Role::Operand | Role::Value) | None => Influence::Data,
            };
            if influence == wanted {
                let scalar_count = column.map_or(scalar_count(step), |column| scalars_in(&column.layout));
                found.push(ColumnInput { node, scalar_count });
            }
        }
        found
    }
}
