//! Turns a kernel's code into its dataflow.

use std::collections::{HashMap, HashSet};

use rspirv::spirv::Op;

use super::*;
use crate::kernel::{
    Block, Exit, Function, Instruction, Location, Operation, Place, Role, SiteKind, Space, Value, ValueId, VariableId,
};
use crate::kernel::{DebugInfo, SiteId};
use crate::values::layout::{Layout, ListKind};
use crate::values::scalar::Scalar;
use std::sync::OnceLock;

/// A constant with more words than this is left out.
const MAX_CONSTANT_WORDS: usize = 1024;

struct Builder<'k> {
    debug_info: &'k DebugInfo,
    values: &'k [Value],
    functions: &'k [Function],
    recorded: &'k [Vec<ValueId>],
    labels: &'k [String],
    nodes: Vec<Node>,
    /// The node for each value. Once a value is assigned to a name, that is the step of the assignment.
    known: HashMap<ValueId, NodeId>,
    /// For each value that was extracted from another: the whole, and its first scalar there.
    extracted: HashMap<ValueId, (ValueId, u32)>,
    /// For each composite that was constructed, what it is made of.
    constituents: HashMap<ValueId, Vec<ValueId>>,
}

/// What has happened so far in the straight run of blocks that is being read.
#[derive(Default)]
struct BlockState {
    /// The values that it computed, and that have no name yet.
    unnamed: HashSet<ValueId>,
    /// For each local without a name, values that parts of it are known to hold.
    held: HashMap<VariableId, Vec<(ValueId, Part)>>,
    /// The last store to such a local, unless a site has come since.
    last_unseen: Option<(VariableId, Location)>,
    /// For each value, the last assignment of it.
    assigned: HashMap<ValueId, (VariableId, NodeId)>,
}

/// `recorded` has the values of each site's columns, and `labels` each variable's `OpName`.
pub fn build(
    debug_info: &DebugInfo,
    values: &[Value],
    functions: &[Function],
    recorded: &[Vec<ValueId>],
    labels: &[String],
) -> Dataflow {
    let mut builder = Builder {
        debug_info,
        values,
        functions,
        recorded,
        labels,
        nodes: Vec::new(),
        known: HashMap::new(),
        extracted: HashMap::new(),
        constituents: HashMap::new(),
    };
    builder.function(0);
    builder.push(Node::End);
    Dataflow { nodes: builder.nodes, control: OnceLock::new() }
}

fn scalars(layout: &Layout) -> u32 {
    layout.scalar_count(0).try_into().unwrap_or(u32::MAX)
}

fn first_scalar(layout: &Layout) -> Scalar {
    match layout {
        Layout::Scalar(scalar) => *scalar,
        _ => layout.part(0).map_or(Scalar::U32, |(_, part)| first_scalar(part)),
    }
}

/// The first scalar and the shape of an element or field.
fn descend(layout: &Layout, index: u32) -> (u32, &Layout) {
    let inner = layout.part(index).map_or(layout, |(_, inner)| inner);
    let first = match layout {
        Layout::Struct { fields, .. } => {
            fields.iter().take(index as usize).fold(0, |sum: u32, field| sum.saturating_add(scalars(&field.layout)))
        }
        _ => index.saturating_mul(scalars(inner)),
    };
    (first, inner)
}

/// The first scalar of the part of a composite that literal indices name.
fn first_of(mut layout: &Layout, path: &[u32]) -> u32 {
    let mut first: u32 = 0;
    for &index in path {
        let (start, inner) = descend(layout, index);
        first = first.saturating_add(start);
        layout = inner;
    }
    first
}

/// For each block, whether it merely carries on from the one before it, or from the start of the function.
fn continuations(function: &Function) -> Vec<bool> {
    let mut continues = vec![true; function.blocks.len()];
    for (position, block) in function.blocks.iter().enumerate() {
        let goes_straight_on = matches!(block.exit, Exit::Jump(target) if target.index() == position + 1);
        if !goes_straight_on {
            let others = block.exit.targets().into_iter().map(|target| target.index()).chain([position + 1]);
            for other in others.filter(|&other| other < function.blocks.len()) {
                continues[other] = false;
            }
        }
    }
    continues
}

impl Builder<'_> {
    fn push(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId::new(self.nodes.len() - 1)
    }

    /// A constant gets its node where it is first used.
    fn node(&mut self, value: ValueId) -> NodeId {
        if let Some(node) = self.known.get(&value) {
            return *node;
        }
        let Value { layout, constant, .. } = &self.values[value.index()];
        let node = match constant {
            Some(words) if words.len() <= MAX_CONSTANT_WORDS => {
                let bytes: &[u8] = bytemuck::cast_slice(words);
                Node::Constant(layout.numbers(bytes).into_iter().map(|number| number.bits).collect())
            }
            _ => Node::Opaque,
        };
        let node = self.push(node);
        self.known.insert(value, node);
        node
    }

    fn layout(&self, value: ValueId) -> &Layout {
        &self.values[value.index()].layout
    }

    fn whole(&mut self, value: ValueId) -> Run {
        Run { node: self.node(value), first: 0, count: scalars(self.layout(value)) }
    }

    fn part(&mut self, place: &Place) -> Part {
        let access = &place.access;
        let mut layout: &Layout = &self.debug_info.variables[access.variable].layout;
        let mut part =
            Part { cell: CellId(access.variable.0), first: 0, count: scalars(&access.layout), indices: Vec::new() };
        let mut run_time = place.indices.iter().zip(&access.bounds);
        for step in &access.path {
            let (first, inner) = descend(layout, step.unwrap_or(0));
            part.first = part.first.saturating_add(first);
            if step.is_none()
                && let Some((&index, bound)) = run_time.next()
            {
                let len = bound.len.unwrap_or(u32::MAX);
                part.indices.push(Index { node: self.node(index), len, stride: scalars(inner).max(1) });
            }
            layout = inner;
        }
        part
    }

    /// The place in which a function leaves its result.
    fn result_part(&self, function: usize, result: ValueId) -> Part {
        let cell = CellId::new(self.debug_info.variables.len() + function);
        Part { cell, first: 0, count: scalars(self.layout(result)), indices: Vec::new() }
    }

    fn function(&mut self, index: usize) {
        let function = &self.functions[index];
        let mut starts = Vec::new();
        let mut exits = Vec::new();
        let mut state = BlockState { unnamed: function.parameters.iter().copied().collect(), ..BlockState::default() };
        for (block, continues) in function.blocks.iter().zip(continuations(function)) {
            starts.push(NodeId::new(self.nodes.len()));
            if !continues {
                state = BlockState::default();
            }
            for instruction in &block.instructions {
                self.instruction(instruction, &mut state);
            }
            let mut condition = None;
            match block.exit {
                Exit::Return(Some(value)) => {
                    let value = self.closing_step(block).unwrap_or_else(|| self.node(value));
                    if let Some(result) = function.result {
                        self.push(Node::Write { part: self.result_part(index, result), value: Some(value) });
                    }
                }
                Exit::Branch { condition: value, .. } | Exit::Switch { selector: value, .. } => {
                    condition = Some(self.closing_step(block).unwrap_or_else(|| self.node(value)));
                }
                _ => {}
            }
            // Its targets are not all placed yet.
            exits.push((self.push(Node::End), condition));
        }
        let after = NodeId::new(self.nodes.len());
        for (block, (node, condition)) in function.blocks.iter().zip(exits) {
            self.nodes[node] = match (&block.exit, condition) {
                (Exit::Jump(target), _) => Node::Jump(starts[target.index()]),
                (Exit::Branch { then, otherwise, .. }, Some(condition)) => {
                    self.fork(condition, vec![(0, starts[otherwise.index()])], starts[then.index()])
                }
                (Exit::Switch { default, cases, .. }, Some(condition)) => {
                    let cases = cases.iter().map(|(label, target)| (*label, starts[target.index()])).collect();
                    self.fork(condition, cases, starts[default.index()])
                }
                (Exit::Return(_), _) => Node::Jump(after),
                _ => Node::End,
            };
        }
    }

    /// The step of the branch or return that ends the block which has just been read.
    fn closing_step(&self, block: &Block) -> Option<NodeId> {
        let last = block.instructions.last().filter(|last| matches!(last.operation, Operation::Mark))?;
        let closes =
            matches!(self.debug_info.sites[last.site?].kind, SiteKind::Branch | SiteKind::Switch | SiteKind::Return);
        closes.then(|| NodeId::new(self.nodes.len() - 1))
    }

    fn fork(&self, condition: NodeId, cases: Vec<(u64, NodeId)>, default: NodeId) -> Node {
        if let Node::Constant(numbers) = &self.nodes[condition] {
            let taken = cases.iter().find(|(label, _)| numbers.first() == Some(label));
            return Node::Jump(taken.map_or(default, |(_, target)| *target));
        }
        Node::Fork { condition, cases, default }
    }

    fn instruction(&mut self, instruction: &Instruction, state: &mut BlockState) {
        let node = match (&instruction.operation, instruction.site) {
            (Operation::Store(place, value), _) => return self.store(instruction, place, *value, state),
            (Operation::Load(place) | Operation::Atomic { place, .. }, Some(site)) => {
                let part = self.part(place);
                self.step(site, Some(part), state)
            }
            (Operation::Mark, Some(site)) | (Operation::Wave { .. } | Operation::Barrier(_), Some(site)) => {
                self.step(site, None, state)
            }
            (Operation::Load(place), None) => {
                let part = self.part(place);
                if let Some(result) = instruction.result
                    && self.debug_info.variables[place.access.variable].name.is_empty()
                {
                    state.held.entry(place.access.variable).or_default().push((result, part.clone()));
                }
                self.push(Node::Read(part))
            }
            (Operation::Declare(variable), _) => {
                let count = scalars(&self.debug_info.variables[*variable].layout);
                let part = Part { cell: CellId(variable.0), first: 0, count, indices: Vec::new() };
                self.push(Node::Write { part, value: None })
            }
            (Operation::Call(callee, arguments), _) => {
                for (&parameter, &argument) in self.functions[callee.index()].parameters.iter().zip(arguments) {
                    let node = self.node(argument);
                    self.known.insert(parameter, node);
                }
                self.function(callee.index());
                state.held.clear();
                let Some(result) = instruction.result else { return };
                self.push(Node::Read(self.result_part(callee.index(), result)))
            }
            (operation, _) => {
                let Some(result) = instruction.result else { return };
                let node = self.pure(operation, result);
                self.push(node)
            }
        };
        if let Some(result) = instruction.result {
            self.known.insert(result, node);
            state.unnamed.insert(result);
        }
    }

    fn step(&mut self, site: SiteId, part: Option<Part>, state: &mut BlockState) -> NodeId {
        let declared = &self.debug_info.sites[site];
        let has_result = matches!(declared.kind, SiteKind::Wave(_) | SiteKind::Load(_) | SiteKind::Atomic(..));
        let mut inputs = Vec::new();
        for (column, &value) in declared.columns.iter().zip(&self.recorded[site.index()]) {
            inputs.push(if has_result && column.role == Role::Value { None } else { Some(self.node(value)) });
        }
        state.last_unseen = None;
        self.push(Node::Step { site, inputs, part })
    }

    fn store(&mut self, instruction: &Instruction, place: &Place, value: ValueId, state: &mut BlockState) {
        let variable = place.access.variable;
        let part = self.part(place);
        let mut source = self.node(value);
        state.held.remove(&variable);
        let Some(site) = instruction.site else {
            if let Some(&(named, step)) = state.assigned.get(&value)
                && self.is_twin(variable, named)
            {
                source = step;
            }
            state.held.insert(variable, vec![(value, part.clone())]);
            state.last_unseen = Some((variable, instruction.at));
            self.push(Node::Write { part, value: Some(source) });
            return;
        };
        let just_stored = state.last_unseen.filter(|(_, at)| *at == instruction.at).map(|(unseen, _)| unseen);
        let step = self.step(site, Some(part.clone()), state);
        // A value that is too large to record has no column, and is still an input.
        if let Node::Step { inputs, .. } = &mut self.nodes[step] {
            inputs.resize(place.indices.len() + 1, Some(source));
        }
        if self.debug_info.variables[variable].space != Space::Local {
            self.push(Node::Write { part, value: None });
            return;
        }
        self.push(Node::Write { part, value: Some(step) });
        self.name(value, step, state);
        state.assigned.insert(value, (variable, step));
        let mut twins: Vec<VariableId> = state.held.keys().copied().collect();
        twins.retain(|&unseen| self.is_twin(unseen, variable) || just_stored == Some(unseen));
        twins.sort_unstable();
        for twin in twins {
            // A struct is shown field by field, so more steps may be about the same store.
            if self.show_in_twin(&state.held[&twin], value, step) && just_stored == Some(twin) {
                state.last_unseen = Some((twin, instruction.at));
            }
        }
    }

    /// Makes later uses of a value come from the step that assigns it. A compiler may use what a composite is made of
    /// in place of its parts, so those count as assigned too.
    fn name(&mut self, value: ValueId, step: NodeId, state: &mut BlockState) {
        let mut pending = vec![(value, 0)];
        while let Some((part, mut first)) = pending.pop() {
            if !state.unnamed.remove(&part) {
                continue;
            }
            let run = Run { node: step, first, count: scalars(self.layout(part)) };
            let node = if part == value { step } else { self.push(Node::Gather(vec![run])) };
            self.known.insert(part, node);
            for &constituent in self.constituents.get(&part).into_iter().flatten() {
                pending.push((constituent, first));
                first = first.saturating_add(scalars(self.layout(constituent)));
            }
        }
    }

    /// Slang keeps two copies of a local: the code uses one that has only a label, and the steps show the other.
    fn is_twin(&self, unseen: VariableId, named: VariableId) -> bool {
        self.labels[unseen.index()] == self.debug_info.variables[named].name
    }

    /// Where a twin holds a value that a step has shown, later loads of the twin are to come from that step. So the
    /// step's value is written over its equal. Returns whether there was one.
    fn show_in_twin(&mut self, held: &[(ValueId, Part)], value: ValueId, step: NodeId) -> bool {
        let count = scalars(self.layout(value));
        let within = [Some((value, 0)), self.extracted.get(&value).copied()];
        for (whole, first) in within.into_iter().flatten() {
            if let Some((_, part)) = held.iter().rfind(|(own, _)| *own == whole) {
                let part = Part { first: part.first.saturating_add(first), count, ..part.clone() };
                self.push(Node::Write { part, value: Some(step) });
                return true;
            }
        }
        false
    }

    /// The node for an operation that has no effect but its result.
    fn pure(&mut self, operation: &Operation, result: ValueId) -> Node {
        let (opcode, arguments) = match operation {
            Operation::BuiltIn(built_in) => return Node::BuiltIn(*built_in as u32),
            Operation::Length(variable) => return Node::Length(*variable),
            Operation::Compute { op, arguments, literals } => match self.gather(*op, arguments, literals, result) {
                Some(runs) => return Node::Gather(runs),
                None => (Opcode::Core(*op as u32), arguments),
            },
            Operation::Glsl(function, arguments) => (Opcode::Glsl(*function as u32), arguments),
            _ => return Node::Opaque,
        };
        let operands = arguments.iter().map(|&argument| self.operand(argument)).collect();
        let layout = self.layout(result);
        Node::Compute(Computation { opcode, operands, scalar: first_scalar(layout), count: scalars(layout).max(1) })
    }

    fn operand(&mut self, value: ValueId) -> Operand {
        let node = self.node(value);
        let layout = self.layout(value);
        let count = scalars(layout).max(1);
        let rows = match layout {
            Layout::List(list) if list.kind == ListKind::Matrix => scalars(&list.element),
            _ => count,
        };
        Operand { node, scalar: first_scalar(layout), count, rows }
    }

    /// The runs that make up the result, if the operation only moves scalars.
    fn gather(&mut self, op: Op, arguments: &[ValueId], literals: &[u32], result: ValueId) -> Option<Vec<Run>> {
        let count = scalars(self.layout(result));
        match (op, arguments) {
            (Op::CompositeConstruct, _) => {
                self.constituents.insert(result, arguments.into());
                Some(arguments.iter().map(|&argument| self.whole(argument)).collect())
            }
            (Op::CompositeExtract, &[composite]) => {
                let first = first_of(self.layout(composite), literals);
                self.extracted.insert(result, (composite, first));
                Some(vec![Run { node: self.node(composite), first, count }])
            }
            (Op::CompositeInsert, &[object, composite]) => {
                let start = first_of(self.layout(composite), literals);
                let object = self.whole(object);
                let end = start.saturating_add(object.count);
                let node = self.node(composite);
                let before = Run { node, first: 0, count: start };
                Some(vec![before, object, Run { node, first: end, count: count.saturating_sub(end) }])
            }
            (Op::VectorShuffle, &[left, right]) => {
                let left = self.whole(left);
                let right = self.whole(right);
                let component = |&index: &u32| match index.checked_sub(left.count) {
                    Some(first) => Run { node: right.node, first, count: 1 },
                    None => Run { node: left.node, first: index, count: 1 },
                };
                Some(literals.iter().map(component).collect())
            }
            (Op::Transpose, &[matrix]) => {
                let matrix = self.operand(matrix);
                let columns = (matrix.count / matrix.rows).max(1);
                let source = |index: u32| index % columns * matrix.rows + index / columns;
                Some((0..count).map(|index| Run { node: matrix.node, first: source(index), count: 1 }).collect())
            }
            _ => None,
        }
    }
}
