//! Functions, calls and control flow.

use std::collections::HashMap;
use std::mem::{replace, take};

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};

use super::module::{Operands, RawFunction, malformed, mislayoutn};
use super::order::{self, RawBlock};
use super::{Body, Entry, Reader, names};
use crate::base::error::{Error, Result, bail};
use crate::base::limits;
use crate::kernel::*;
use crate::values::layout::Layout;

/// Where the blocks of a function go.
///
/// A loop's header becomes an empty header and the block after it. A loop that is its own continue target gets a
/// continue block too, and a header that branches two ways into the body gets a merge block for that.
struct Plan {
    ids: HashMap<Word, BlockId>,
    /// For each label, the variables that stand for phis, and the values that it passes them.
    phi_stores: HashMap<Word, Vec<(VariableId, Word)>>,
}

impl RawBlock {
    fn continues_itself(&self) -> bool {
        self.reachable && self.continuing == Some(self.label)
    }

    fn is_loop(&self) -> bool {
        self.reachable && self.continuing.is_some()
    }

    fn forks_inside_loop(&self) -> bool {
        let inside = |label: &&Word| Some(**label) != self.merge && Some(**label) != self.continuing;
        self.is_loop() && self.successors.iter().filter(inside).count() > 1
    }
}

impl Plan {
    fn id(&self, label: Word) -> Result<BlockId> {
        self.ids.get(&label).copied().ok_or_else(|| malformed("a branch leaves its function"))
    }
}

impl<'m> Reader<'m> {
    fn raw_function(&self, id: Word) -> Result<&'m RawFunction> {
        self.module.functions.get(&id).ok_or_else(|| malformed(format_args!("%{id} is not a function")))
    }

    pub(super) fn read_entry(&mut self, id: Word) -> Result<()> {
        let raw = self.raw_function(id)?;
        self.debug_info.frames.push(Frame { function: self.debug_info.entry.clone(), caller: None });
        self.body.at = self.first_line(raw).unwrap_or(Location { file: FileId(0), line: 1 });
        self.functions.push(Function::default());
        let mut blocks = self.read_blocks(raw)?;
        for (variable, value) in take(&mut self.initializers) {
            let value = self.value(value)?;
            self.store_unseen(self.whole(variable), value)?;
        }
        blocks[0].instructions.splice(0..0, take(&mut self.body.code));
        self.functions[0].blocks = blocks;
        Ok(())
    }

    fn check_length(&self, to_come: u64) -> Result<()> {
        let most = self.input.max_instructions;
        if self.instruction_count.saturating_add(to_come) > most.into() {
            let message = format!("with its calls unfolded, the kernel is past the limit of {most} instructions");
            return Err(Error::new(message).help("--max-instructions raises it"));
        }
        Ok(())
    }

    /// About how many instructions a call becomes, so that too many are refused before they are made.
    fn unfolded_length(&mut self, function: Word, depth: usize) -> u64 {
        let module = self.module;
        let Some(raw) = module.functions.get(&function).filter(|_| depth < limits::NESTING) else { return 0 };
        if let Some(known) = self.lengths.get(&function) {
            return *known;
        }
        // Recursion adds nothing here, and is refused by name where it is read.
        self.lengths.insert(function, 0);
        let instructions = raw.blocks.iter().flat_map(|(_, range)| &module.instructions[range.clone()]);
        let length = instructions.fold(0u64, |sum, instruction| match (instruction.op(), instruction.id(0)) {
            (Op::FunctionCall, Ok(callee)) => {
                sum.saturating_add(self.unfolded_length(callee, depth + 1)).saturating_add(1)
            }
            (Op::Line | Op::NoLine | Op::ExtInst, _) => sum,
            _ => sum.saturating_add(1),
        });
        self.lengths.insert(function, length);
        length
    }

    /// Reads a copy of the callee for this call alone.
    pub(super) fn call(&mut self, instruction: &Instruction) -> Result<()> {
        let (callee, module) = (instruction.id(0)?, self.module);
        let raw = self.raw_function(callee)?;
        if self.body.depth >= limits::NESTING {
            bail!("calls nest deeper than the limit of {}; recursion is not supported", limits::NESTING);
        }
        let length = self.unfolded_length(callee, self.body.depth);
        self.check_length(length)?;
        let given = instruction.ids(1);
        if given.len() != raw.parameters.len() {
            return Err(mislayoutn(Op::FunctionCall));
        }
        let start = self.first_line(raw);
        let mut frame = self.body.frame;
        if start.is_some() {
            self.debug_info
                .frames
                .push(Frame { function: names::function(module, callee), caller: Some((frame, self.body.at)) });
            frame = FrameId::new(self.debug_info.frames.len() - 1);
            self.mark(SiteKind::Call(frame), None);
        }
        let (at, depth) = (start.unwrap_or(self.body.at), self.body.depth + 1);
        let mut body = Body { at, frame, own_frame: frame, hidden: start.is_none(), depth, ..Body::default() };
        let (mut arguments, mut parameters) = (Vec::new(), Vec::new());
        for (id, &position) in given.into_iter().zip(&raw.parameters) {
            let mut entry = match self.entry(id)? {
                Entry::Undefined(_) => Entry::Value(self.value(id)?),
                entry => entry,
            };
            let passed = match &mut entry {
                Entry::Value(value) | Entry::BuiltIn(_, Some(value)) => std::slice::from_mut(value),
                Entry::Pointer(place) => place.indices.as_mut_slice(),
                _ => &mut [],
            };
            for value in passed {
                arguments.push(*value);
                *value = self.new_value(self.values[*value].layout.clone());
                parameters.push(*value);
            }
            body.ids.insert(module.instructions[position].result()?, entry);
        }
        let returns = module.definition(instruction.ty()?)?.op() != Op::TypeVoid;
        let result = returns.then(|| self.layout(instruction.ty()?)).transpose()?.map(|layout| self.new_value(layout));
        let id = FunctionId::new(self.functions.len());
        self.functions.push(Function { parameters, result, blocks: Vec::new() });

        let caller = replace(&mut self.body, body);
        self.show_parameters(raw)?;
        let blocks = self.read_blocks(raw)?;
        self.body = caller;
        let words = |value: Option<ValueId>| value.map(|value| self.values[value].layout.words());
        if blocks.iter().any(|block| matches!(block.exit, Exit::Return(value) if words(value) != words(result))) {
            return Err(mislayoutn(Op::ReturnValue));
        }
        self.functions[id].blocks = blocks;
        self.emit(Operation::Call(id, arguments), result);
        result.map_or(Ok(()), |result| self.define(instruction, Entry::Value(result)))
    }

    /// Gives each named parameter an assignment, where no debug instruction will.
    fn show_parameters(&mut self, raw: &RawFunction) -> Result<()> {
        if self.body.hidden || self.map.declares_locals {
            return Ok(());
        }
        for &position in &raw.parameters {
            let id = self.module.instructions[position].result()?;
            let Some(name) = self.local_label(id) else { continue };
            match self.entry(id)? {
                Entry::Value(value) => {
                    let variable = self.new_variable(Space::Local, self.values[value].layout.clone(), &name);
                    self.name_local(variable, name);
                    self.store(self.whole(variable), value)?;
                }
                Entry::Pointer(place) if self.is_argument(place.access.variable) => {
                    let variable = place.access.variable;
                    self.name_local(variable, name);
                    if self.debug_info.variables[variable].usage.written {
                        let value = self.load(place.clone())?;
                        self.store(place, value)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether glslang made the variable to pass an argument in.
    fn is_argument(&self, variable: VariableId) -> bool {
        self.labels[variable.index()] == names::ARGUMENT && self.debug_info.variables[variable].name.is_empty()
    }

    fn plan(&mut self, order: &[RawBlock]) -> Result<Plan> {
        let mut plan = Plan { ids: HashMap::new(), phi_stores: HashMap::new() };
        let mut count = 0;
        for block in order {
            plan.ids.insert(block.label, BlockId(count));
            count += 1
                + u32::from(block.is_loop())
                + u32::from(block.continues_itself())
                + u32::from(block.forks_inside_loop());
            for phi in self.module.instructions[block.range.clone()].iter().filter(|i| i.op() == Op::Phi) {
                let layout = self.layout(phi.ty()?)?;
                let variable = self.new_variable(Space::Local, layout, "");
                self.define(phi, Entry::Pointer(self.whole(variable)))?;
                for pair in phi.ids(0).chunks_exact(2) {
                    plan.phi_stores.entry(pair[1]).or_default().push((variable, pair[0]));
                }
            }
        }
        Ok(plan)
    }

    fn read_blocks(&mut self, raw: &RawFunction) -> Result<Vec<Block>> {
        let order = order::structured(self.module, raw)?;
        let plan = self.plan(&order)?;
        let last_reached = order.iter().rposition(|block| block.reachable);
        let mut blocks: Vec<Block> = Vec::new();
        // The merge label, header and first site of each loop that is being read.
        let mut open_loops: Vec<(Word, usize, SiteId)> = Vec::new();
        for (index, block) in order.iter().enumerate() {
            let next_site = SiteId::new(self.debug_info.sites.len());
            if let Some((_, header, first)) = open_loops.pop_if(|(merge, ..)| *merge == block.label) {
                // Compilers put no line on a header, or that of the statement before it.
                blocks[header].at = self.debug_info.sites.get(first.index()).map_or(blocks[header].at, |site| site.at);
                self.debug_info.loops.push(Loop { at: blocks[header].at, sites: first..next_site });
            }
            open_loops.extend(block.merge.filter(|_| block.is_loop()).map(|merge| (merge, blocks.len(), next_site)));
            let read = self.read_block(block, &order, &plan, Some(index) == last_reached, &mut blocks);
            read.map_err(|error| self.debug_info.place_error(error, self.body.at))?;
        }
        let unstructured = blocks.iter().enumerate().any(|(index, block)| {
            let backward = |target: BlockId| {
                target.index() <= index && !matches!(blocks[target].construct, Some(Construct::Loop { .. }))
            };
            block.exit.targets().into_iter().any(backward)
        });
        if unstructured || order[0].is_loop() {
            return Err(malformed("its control flow is not structured"));
        }
        Ok(blocks)
    }

    fn read_block(
        &mut self,
        block: &RawBlock,
        order: &[RawBlock],
        plan: &Plan,
        last: bool,
        blocks: &mut Vec<Block>,
    ) -> Result<()> {
        let empty = |construct, exit, at| Block { instructions: Vec::new(), construct, exit, at };
        if !block.reachable {
            let header = order.iter().find(|header| header.is_loop() && header.continuing == Some(block.label));
            let exit = header.map(|header| plan.id(header.label)).transpose()?.map_or(Exit::Unreachable, Exit::Jump);
            blocks.push(empty(None, exit, self.body.at));
            return Ok(());
        }
        let (first, terminator) = (plan.id(block.label)?, block.range.end - 1);
        for position in block.range.start..=terminator {
            if !self.follow_debug(position)? && position < terminator {
                self.instruction(&self.module.instructions[position])?;
            }
            self.check_length(0)?;
        }
        for &(variable, id) in plan.phi_stores.get(&block.label).into_iter().flatten() {
            let value = self.value(id)?;
            self.store_unseen(self.whole(variable), value)?;
        }
        let own_continue = BlockId(first.0 + 2);
        let target = |label: Word| {
            if block.continues_itself() && label == block.label { Ok(own_continue) } else { plan.id(label) }
        };
        let exit = self.exit(&self.module.instructions[terminator], &target, last)?;
        let at = self.body.at;
        let merge = block.merge.map(|label| plan.id(label)).transpose()?;
        let construct = match (merge, block.continuing) {
            (Some(merge), Some(continuing)) => {
                let construct = Construct::Loop { merge, continuing: target(continuing)? };
                blocks.push(empty(Some(construct), Exit::Jump(BlockId(first.0 + 1)), at));
                let spare = BlockId(own_continue.0 + u32::from(block.continues_itself()));
                block.forks_inside_loop().then_some(Construct::Selection { merge: spare })
            }
            (merge, _) => merge.map(|merge| Construct::Selection { merge }),
        };
        self.instruction_count += 1;
        blocks.push(Block { instructions: take(&mut self.body.code), construct, exit, at });
        blocks.extend(block.continues_itself().then(|| empty(None, Exit::Jump(first), at)));
        blocks.extend(block.forks_inside_loop().then(|| empty(None, Exit::Unreachable, at)));
        Ok(())
    }

    fn exit(
        &mut self,
        instruction: &Instruction,
        target: &dyn Fn(Word) -> Result<BlockId>,
        last: bool,
    ) -> Result<Exit> {
        Ok(match instruction.op() {
            Op::Branch => Exit::Jump(target(instruction.id(0)?)?),
            Op::BranchConditional => {
                let (condition, _) = self.decision(instruction, SiteKind::Branch)?;
                Exit::Branch { condition, then: target(instruction.id(1)?)?, otherwise: target(instruction.id(2)?)? }
            }
            Op::Switch => {
                let (selector, mask) = self.decision(instruction, SiteKind::Switch)?;
                let case =
                    |index: usize| Ok((instruction.wide_literal(index)? & mask, target(instruction.id(index + 1)?)?));
                let cases = (2..instruction.operands.len()).step_by(2).map(case).collect::<Result<_>>()?;
                Exit::Switch { selector, default: target(instruction.id(1)?)?, cases }
            }
            Op::Return | Op::ReturnValue => {
                let value = instruction.id(0).ok().map(|id| self.value(id)).transpose()?;
                if value.is_some() && self.body.depth == 0 {
                    return Err(mislayoutn(Op::ReturnValue));
                }
                let ends_kernel = last && self.body.depth == 0;
                if !self.body.hidden && !ends_kernel {
                    self.mark(SiteKind::Return, value);
                }
                Exit::Return(value)
            }
            Op::Unreachable => Exit::Unreachable,
            op => bail!("Op{op:?} is not supported in a compute shader"),
        })
    }

    /// The value that a branch goes by, and the bits of its type.
    fn decision(&mut self, instruction: &Instruction, kind: SiteKind) -> Result<(ValueId, u64)> {
        let value = self.value(instruction.id(0)?)?;
        let Layout::Scalar(scalar) = *self.values[value].layout else { return Err(mislayoutn(instruction.op())) };
        if !self.body.hidden && self.values[value].constant.is_none() {
            self.mark(kind, Some(value));
        }
        Ok((value, scalar.mask()))
    }
}
