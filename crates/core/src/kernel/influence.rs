//! Finds the buffers that can steer what a line of a kernel does: whether it runs, and which addresses it uses.
//!
//! This is a backward slice. It takes no account of order, so any store to a variable may reach any load from it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use rspirv::spirv::Op;

use super::Kernel;
use super::code::{Construct, Function, FunctionId, Instruction, Operation, Place, Terminator, ValueId};
use super::debug_info::{Access, Location, Space, VariableId};

/// Something about a buffer that a kernel depends on.
#[derive(Clone, Copy)]
pub enum Influence<'k> {
    Contents(&'k Access),
    /// The length of its runtime array.
    Length(VariableId),
}

/// What each value, variable and block of a kernel depends on.
pub struct InfluenceGraph<'k> {
    kernel: &'k Kernel,
    edges: HashMap<Node, Vec<Node>>,
    /// The values that are read straight from a buffer.
    influences: HashMap<ValueId, Influence<'k>>,
}

/// The operands of a line that a finding rests on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operands {
    /// Its indices, the lanes of its shuffles, and the amounts of its shifts.
    Steering,
    All,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Value(ValueId),
    /// Whatever is stored to a variable.
    Variable(VariableId),
    /// Whether a block of a function runs, and how often.
    Block(FunctionId, usize),
}

impl<'k> InfluenceGraph<'k> {
    pub fn new(kernel: &'k Kernel) -> Self {
        let mut graph = Self { kernel, edges: HashMap::new(), influences: HashMap::new() };
        for (index, function) in kernel.functions.iter().enumerate() {
            let id = FunctionId::new(index);
            graph.add_control_flow(id, function);
            for (position, block) in function.blocks.iter().enumerate() {
                for instruction in &block.instructions {
                    graph.add_instruction(instruction, Node::Block(id, position));
                }
            }
        }
        graph
    }

    /// What steers some lines. If a `subject` is given, only the accesses to that variable count.
    pub fn on_lines(&self, lines: &[Location], subject: Option<VariableId>, operands: Operands) -> Vec<Influence<'k>> {
        let mut pending = Vec::new();
        for (index, function) in self.kernel.functions.iter().enumerate() {
            for (position, block) in function.blocks.iter().enumerate() {
                let control = Node::Block(FunctionId::new(index), position);
                if subject.is_none() && lines.contains(&block.at) {
                    pending.push(control);
                    pending.extend(condition(&block.terminator).map(Node::Value));
                }
                for instruction in block.instructions.iter().filter(|instruction| lines.contains(&instruction.at)) {
                    let accessed = place(&instruction.operation).map(|place| place.access.variable);
                    if subject.is_some() && accessed != subject {
                        continue;
                    }
                    pending.push(control);
                    pending.extend(steering_operands(&instruction.operation).into_iter().map(Node::Value));
                    if operands == Operands::All {
                        pending.extend(data_operands(&instruction.operation).into_iter().map(Node::Value));
                    }
                }
            }
        }

        let mut found = Vec::new();
        for node in self.slice(pending, |_| true) {
            if let Node::Value(value) = node {
                found.extend(self.influences.get(&value));
            }
        }
        found
    }

    /// Some nodes, and all that they depend on by way of the variables that `follows` accepts.
    pub(super) fn slice(&self, mut pending: Vec<Node>, follows: impl Fn(VariableId) -> bool) -> HashSet<Node> {
        let mut seen = HashSet::new();
        while let Some(node) = pending.pop() {
            let is_followed = !matches!(node, Node::Variable(variable) if !follows(variable));
            if is_followed && seen.insert(node) {
                pending.extend(self.edges.get(&node).into_iter().flatten());
            }
        }
        seen
    }

    fn add_edges(&mut self, from: Node, to: impl IntoIterator<Item = Node>) {
        self.edges.entry(from).or_default().extend(to);
    }

    fn add_control_flow(&mut self, id: FunctionId, function: &Function) {
        let steered = steered_blocks(function);
        for (position, block) in function.blocks.iter().enumerate() {
            let control = Node::Block(id, position);
            if position > 0 {
                self.add_edges(control, [Node::Block(id, 0)]);
            }
            if let Some(condition) = condition(&block.terminator) {
                for other in steered[position].clone() {
                    self.add_edges(Node::Block(id, other), [Node::Value(condition)]);
                }
            }
            if let Terminator::Return(Some(value)) = block.terminator
                && let Some(result) = function.result
            {
                self.add_edges(Node::Value(result), [Node::Value(value), control]);
            }
        }
    }

    fn add_instruction(&mut self, instruction: &'k Instruction, control: Node) {
        let operation = &instruction.operation;
        if let Operation::Call(callee, arguments) = operation {
            self.add_edges(Node::Block(*callee, 0), [control]);
            for (&parameter, &argument) in self.kernel.functions[*callee].parameters.iter().zip(arguments) {
                self.add_edges(Node::Value(parameter), [Node::Value(argument)]);
            }
            return;
        }

        let mut inputs: Vec<Node> = data_operands(operation).into_iter().map(Node::Value).collect();
        inputs.extend(steering_operands(operation).into_iter().map(Node::Value));
        if let Operation::Store(place, _) | Operation::Atomic { place, .. } = operation {
            self.add_edges(Node::Variable(place.access.variable), inputs.iter().copied().chain([control]));
        }

        let Some(result) = instruction.result else { return };
        if let Some(Place { access, .. }) = place(operation) {
            inputs.push(Node::Variable(access.variable));
            if self.kernel.debug_info.variables[access.variable].space == Space::Buffer {
                self.influences.insert(result, Influence::Contents(access));
            }
        }
        if let Operation::Length(variable) = operation {
            self.influences.insert(result, Influence::Length(*variable));
        }
        self.add_edges(Node::Value(result), inputs);
    }
}

pub(super) fn condition(terminator: &Terminator) -> Option<ValueId> {
    match *terminator {
        Terminator::Branch { condition, .. } => Some(condition),
        Terminator::Switch { selector, .. } => Some(selector),
        _ => None,
    }
}

pub(super) fn place(operation: &Operation) -> Option<&Place> {
    match operation {
        Operation::Load(place) | Operation::Store(place, _) | Operation::Atomic { place, .. } => Some(place),
        _ => None,
    }
}

/// The operands that can make an operation go wrong: indices, the lanes of a shuffle, and the amount of a shift.
pub(super) fn steering_operands(operation: &Operation) -> Vec<ValueId> {
    match operation {
        Operation::Wave { argument, .. } => argument.iter().copied().collect(),
        Operation::Compute {
            op: Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic,
            arguments,
            ..
        } => arguments.iter().copied().skip(1).collect(),
        _ => place(operation).map(|place| place.indices.clone()).unwrap_or_default(),
    }
}

pub(super) fn data_operands(operation: &Operation) -> Vec<ValueId> {
    match operation {
        Operation::Compute { arguments, .. } | Operation::Glsl(_, arguments) => arguments.clone(),
        Operation::Store(_, value) => vec![*value],
        Operation::Sample(sample) => vec![sample.computed],
        Operation::Atomic { operand, comparator, .. } => operand.iter().chain(comparator).copied().collect(),
        Operation::Wave { operand, .. } => operand.iter().copied().collect(),
        _ => Vec::new(),
    }
}

/// For each block, the blocks that its terminator steers: those up to where all its paths meet again. One that can leave
/// a loop also steers the earlier blocks of that loop.
fn steered_blocks(function: &Function) -> Vec<Range<usize>> {
    let end = function.blocks.len();
    let mut loops: Vec<Range<usize>> = Vec::new();
    for (header, block) in function.blocks.iter().enumerate() {
        if let Some(Construct::Loop { merge, .. }) = block.construct {
            loops.push(header..merge.index());
        }
    }

    // A back edge counts as going to the end of its loop. Every edge then leads to a later block.
    let mut meeting_points = vec![end; end];
    let mut steered = vec![0..0; end];
    for (position, block) in function.blocks.iter().enumerate().rev() {
        let forward = |target: usize| match loops.binary_search_by_key(&target, |blocks| blocks.start) {
            Ok(index) if target <= position => loops[index].end.max(position + 1),
            _ => target.max(position + 1),
        };
        let targets = block.terminator.targets().into_iter().map(|target| forward(target.index()));
        let meeting = targets.reduce(|a, b| meeting_point(a, b, &meeting_points)).unwrap_or(end);
        meeting_points[position] = meeting;

        let outermost_left = loops.iter().find(|blocks| blocks.contains(&position) && blocks.end <= meeting);
        steered[position] = outermost_left.map_or(position + 1, |blocks| blocks.start)..meeting;
    }
    steered
}

/// The first block that all paths from two blocks go through. `meeting_points` has that block for each later one.
fn meeting_point(mut a: usize, mut b: usize, meeting_points: &[usize]) -> usize {
    while a != b {
        if a < b {
            a = meeting_points[a];
        } else {
            b = meeting_points[b];
        }
    }
    a
}

impl Kernel {
    /// Whether any code uses the value that a read-modify-write found in memory.
    pub fn uses_atomic_results(&self) -> bool {
        let mut results = HashSet::new();
        let mut used = HashSet::new();
        for block in self.functions.iter().flat_map(|function| &function.blocks) {
            used.extend(condition(&block.terminator));
            if let Terminator::Return(value) = block.terminator {
                used.extend(value);
            }
            for Instruction { operation, result, .. } in &block.instructions {
                used.extend(steering_operands(operation));
                used.extend(data_operands(operation));
                match operation {
                    Operation::Atomic { operand: Some(_), .. } => results.extend(*result),
                    Operation::Call(_, arguments) => used.extend(arguments),
                    _ => {}
                }
            }
        }
        !results.is_disjoint(&used)
    }
}
