//! Reads the blocks of a function: their instructions, their terminators, and the constructs that they head.
//!
//! An `OpPhi` becomes a hidden local. Each predecessor stores its value there, and the phi itself is a load. In a
//! listing the local has a name, so those stores are steps.

use std::collections::HashMap;
use std::mem::take;

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};

use super::block_plan::BlockPlan;
use super::errors::{malformed, wrong_operands};
use super::listing::PhiEdge;
use super::module::RawFunction;
use super::operands::Operands;
use super::order::{RawBlock, structured_order};
use super::reader::{Reader, Symbol};
use crate::base::error::{Result, bail};
use crate::kernel::{Block, BlockId, Case, Construct, Loop, SiteId, SiteKind, Terminator, ValueId, VariableId};
use crate::values::layout::Layout;
use crate::values::scalar::Scalar;

/// What is known about a function's control flow before its blocks are read.
struct FlowGraph {
    order: Vec<RawBlock>,
    plan: BlockPlan,
    /// For each label, the stores with which that block passes values to the phis of its successors.
    phi_stores: HashMap<Word, Vec<PhiStore>>,
}

impl FlowGraph {
    fn is_last_reachable(&self, block: &RawBlock) -> bool {
        self.order.iter().rfind(|other| other.is_reachable).is_some_and(|last| last.label == block.label)
    }

    /// How an unreachable block ends. Even an unreachable continue block must jump back to the header of its loop.
    fn unreachable_terminator(&self, block: &RawBlock) -> Result<Terminator> {
        let mut headers = self.order.iter().filter(|other| other.is_loop_header());
        match headers.find(|header| header.continue_target == Some(block.label)) {
            Some(header) => Ok(Terminator::Jump(self.plan.block(header.label)?.first)),
            None => Ok(Terminator::Unreachable),
        }
    }
}

struct PhiStore {
    phi: Word,
    variable: VariableId,
    /// The id of the value.
    value: Word,
}

/// A loop whose header has been read, and whose merge block has not.
struct OpenLoop {
    header: BlockId,
    merge_label: Word,
    first_site: SiteId,
}

/// The condition of a branch, or the selector of a switch.
struct Condition {
    value: ValueId,
    scalar: Scalar,
}

impl Reader<'_> {
    /// Reads a function into the current [`Body`](super::reader::Body), and returns its blocks.
    pub(super) fn read_blocks(&mut self, function: &RawFunction) -> Result<Vec<Block>> {
        let order = structured_order(self.module, function)?;
        let graph = FlowGraph { plan: BlockPlan::new(&order), phi_stores: self.declare_phis(&order)?, order };

        let mut blocks: Vec<Block> = Vec::new();
        let mut open_loops: Vec<OpenLoop> = Vec::new();
        for block in &graph.order {
            if let Some(ended) = open_loops.pop_if(|open| open.merge_label == block.label) {
                self.close_loop(ended.first_site, &mut blocks[ended.header]);
            }
            if block.is_loop_header()
                && let Some(merge_label) = block.merge
            {
                let header = BlockId::new(blocks.len());
                open_loops.push(OpenLoop { header, merge_label, first_site: self.next_site() });
            }
            if let Err(error) = self.read_block(block, &graph, &mut blocks) {
                return Err(self.debug_info.place_error(error, self.body.at));
            }
        }

        if !is_structured(&blocks) {
            return Err(malformed("its control flow is not structured"));
        }
        Ok(blocks)
    }

    /// Declares a local for each phi, and returns the stores that each block must make to those.
    fn declare_phis(&mut self, order: &[RawBlock]) -> Result<HashMap<Word, Vec<PhiStore>>> {
        let module = self.module;
        let instructions = order.iter().flat_map(|block| &module.instructions[block.positions.clone()]);
        let mut stores: HashMap<Word, Vec<PhiStore>> = HashMap::new();
        for phi in instructions.filter(|instruction| instruction.op() == Op::Phi) {
            let layout = self.result_layout(phi)?;
            let variable = self.new_local(layout, "");
            let id = phi.result()?;
            if self.shows_values
                && let Some(name) = self.listed_name(id)
            {
                self.name_local(variable, &name);
                self.named_temporaries.insert(variable);
            }
            // Once the phi is read, its id stands for the loaded value instead.
            self.define(phi, Symbol::Pointer(self.whole_variable(variable)))?;

            let operands = phi.ids_from(0);
            let (pairs, _) = operands.as_chunks();
            for &[value, predecessor] in pairs {
                stores.entry(predecessor).or_default().push(PhiStore { phi: id, variable, value });
            }
        }
        Ok(stores)
    }

    /// Records a loop whose last site has been read.
    fn close_loop(&mut self, first_site: SiteId, header: &mut Block) {
        // Compilers put no line on a header, or that of the statement before it.
        if let Some(site) = self.debug_info.sites.get(first_site.index()) {
            header.at = site.at;
        }
        let sites = first_site..self.next_site();
        self.debug_info.loops.push(Loop { at: header.at, sites });
    }

    /// Reads one block of the module, and appends the blocks that it becomes.
    fn read_block(&mut self, block: &RawBlock, graph: &FlowGraph, blocks: &mut Vec<Block>) -> Result<()> {
        if !block.is_reachable {
            blocks.push(self.empty_block(graph.unreachable_terminator(block)?));
            return Ok(());
        }

        self.read_instructions(block)?;
        let terminator_at = self.body.at;
        for store in graph.phi_stores.get(&block.label).into_iter().flatten() {
            self.follow_phi_edge(PhiEdge { phi: store.phi, predecessor: block.label });
            let value = self.value(store.value)?;
            self.emit_store(self.whole_variable(store.variable), value)?;
        }
        self.body.at = terminator_at;
        let terminator = self.read_terminator(block, graph)?;
        self.instruction_count += 1;

        let planned = graph.plan.block(block.label)?;
        let mut construct = None;
        if let Some(merge_label) = block.merge {
            let merge = graph.plan.block(merge_label)?.first;
            if let Some(continue_target) = block.continue_target {
                let continuing = graph.plan.branch_target(block, continue_target)?;
                let header = self.empty_block(Terminator::Jump(planned.code));
                blocks.push(Block { construct: Some(Construct::Loop { merge, continuing }), ..header });
                construct = planned.added_merge.map(|merge| Construct::Selection { merge });
            } else {
                construct = Some(Construct::Selection { merge });
            }
        }

        let instructions = take(&mut self.body.instructions);
        blocks.push(Block { instructions, construct, terminator, at: self.body.at });
        if planned.added_continue.is_some() {
            blocks.push(self.empty_block(Terminator::Jump(planned.first)));
        }
        if planned.added_merge.is_some() {
            blocks.push(self.empty_block(Terminator::Unreachable));
        }
        Ok(())
    }

    fn empty_block(&self, terminator: Terminator) -> Block {
        Block { instructions: Vec::new(), construct: None, terminator, at: self.body.at }
    }

    /// Reads a block up to its terminator, and moves on to the line of that.
    fn read_instructions(&mut self, block: &RawBlock) -> Result<()> {
        for position in block.positions.clone() {
            self.follow_debug_info(position)?;
            let is_terminator = position + 1 == block.positions.end;
            if !is_terminator {
                let instruction = &self.module.instructions[position];
                self.read_instruction(instruction)?;
                self.show_result(instruction);
            }
            self.check_instruction_limit(0)?;
        }
        Ok(())
    }

    fn read_terminator(&mut self, block: &RawBlock, graph: &FlowGraph) -> Result<Terminator> {
        let instruction = &self.module.instructions[block.positions.end - 1];
        let target_at = |operand: usize| graph.plan.branch_target(block, instruction.id(operand)?);
        match instruction.op() {
            Op::Branch => Ok(Terminator::Jump(target_at(0)?)),
            Op::BranchConditional => {
                let condition = self.read_condition(instruction, SiteKind::Branch)?;
                Ok(Terminator::Branch { condition: condition.value, then: target_at(1)?, otherwise: target_at(2)? })
            }
            Op::Switch => {
                let selector = self.read_condition(instruction, SiteKind::Switch)?;
                let mut cases = Vec::new();
                // After the selector and the default, the operands are pairs of a literal and a label.
                for operand in (2..instruction.operands.len()).step_by(2) {
                    let literal = instruction.wide_literal(operand)? & selector.scalar.mask();
                    cases.push(Case { literal, target: target_at(operand + 1)? });
                }
                Ok(Terminator::Switch { selector: selector.value, default: target_at(1)?, cases })
            }
            Op::Return | Op::ReturnValue => {
                let value = self.returned_value(instruction)?;
                // Running off the end of the kernel is not worth a step.
                let is_outermost = self.body.is_entry_point() || self.body.is_wrapped_entry_point;
                let ends_kernel = is_outermost && graph.is_last_reachable(block);
                if !self.body.is_hidden && !ends_kernel {
                    self.emit_mark(SiteKind::Return, value);
                }
                Ok(Terminator::Return(value))
            }
            Op::Unreachable => Ok(Terminator::Unreachable),
            op => bail!(Unsupported, "Op{op:?} is not supported in a compute shader"),
        }
    }

    /// Reads what a branch or a switch decides by, and gives it a site unless that is a constant.
    fn read_condition(&mut self, terminator: &Instruction, kind: SiteKind) -> Result<Condition> {
        let value = self.value(terminator.id(0)?)?;
        let Layout::Scalar(scalar) = *self.values[value].layout else {
            return Err(wrong_operands(terminator.op()));
        };
        if !self.body.is_hidden && self.values[value].constant.is_none() {
            self.emit_mark(kind, Some(value));
        }
        Ok(Condition { value, scalar })
    }

    fn returned_value(&mut self, terminator: &Instruction) -> Result<Option<ValueId>> {
        let Some(id) = terminator.optional_id(0) else { return Ok(None) };
        let value = self.value(id)?;
        if self.body.is_entry_point() {
            return Err(wrong_operands(Op::ReturnValue));
        }
        Ok(Some(value))
    }
}

/// Whether every branch backwards goes to the header of a loop, and the function does not start with such a header.
fn is_structured(blocks: &[Block]) -> bool {
    for (position, block) in blocks.iter().enumerate() {
        for target in block.terminator.targets() {
            if target.index() <= position && !blocks[target.index()].is_loop_header() {
                return false;
            }
        }
    }
    !blocks[0].is_loop_header()
}
