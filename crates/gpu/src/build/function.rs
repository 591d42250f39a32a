//! Writes the kernel's own functions, block by block.
//!
//! Each function of a kernel has exactly one caller, so it is written at the point where it is called.

use lanescope_core::kernel::{BlockId, Case, Construct, Function, FunctionId, Terminator, ValueId};
use lanescope_core::values::layout::Layout;
use rspirv::spirv::{FunctionControl, Op, Word};

use super::builder::Builder;
use crate::literal::literal_words;

/// A function of the kernel that is being written.
struct FunctionContext<'k> {
    function: &'k Function,
    /// `None` if the function returns nothing.
    return_type: Option<Word>,
    /// For each block, its label.
    labels: Vec<Word>,
    counted_loops: Vec<CountedLoop>,
}

/// A loop whose iterations count against the budget.
struct CountedLoop {
    /// The block at whose start an iteration is counted.
    iteration_start: BlockId,
    /// The loop's number in the module, counted from 1.
    number: u32,
}

impl FunctionContext<'_> {
    fn label(&self, block: BlockId) -> Word {
        self.labels[block.index()]
    }
}

impl Builder<'_> {
    /// Writes a function of the kernel, with all that it calls, and then calls it.
    pub fn call_function(&mut self, id: FunctionId, arguments: &[ValueId]) -> Word {
        self.end_burst();

        let function = &self.kernel.functions[id];
        let return_type = function.result.map(|result| self.type_of(result));
        let type_of_call = return_type.unwrap_or_else(|| self.asm.void_type());
        let parameter_types: Vec<Word> = function.parameters.iter().map(|&value| self.type_of(value)).collect();
        let callee = self.define_function(FunctionControl::NONE, type_of_call, &parameter_types, |builder, ids| {
            builder.write_blocks(function, ids, return_type);
        });

        let mut operands = vec![callee];
        operands.extend(self.ids_of(arguments));
        self.asm.op(Op::FunctionCall, type_of_call, &operands)
    }

    /// Writes the blocks of an inline function in the middle of the current block, which goes on in the last of them.
    pub fn write_inline(&mut self, id: FunctionId) {
        self.end_burst();
        let function = &self.kernel.functions[id];
        let labels = function.blocks.iter().map(|_| self.asm.new_id()).collect();
        let context = FunctionContext { function, return_type: None, labels, counted_loops: Vec::new() };

        let last = function.blocks.len() - 1;
        self.asm.branch(context.labels[0]);
        for index in 0..last {
            self.write_block(&context, BlockId::new(index));
        }
        self.asm.label(context.labels[last]);
    }

    fn write_blocks(&mut self, function: &Function, parameter_ids: &[Word], return_type: Option<Word>) {
        for (parameter, &id) in function.parameters.iter().zip(parameter_ids) {
            self.value_ids[parameter.index()] = id;
        }
        let labels = function.blocks.iter().map(|_| self.asm.new_id()).collect();
        let counted_loops = self.number_loops(function);

        let context = FunctionContext { function, return_type, labels, counted_loops };
        for index in 0..function.blocks.len() {
            self.write_block(&context, BlockId::new(index));
        }
    }

    /// Adds the loops of a function to those of the module, unless this variant has no budget.
    fn number_loops(&mut self, function: &Function) -> Vec<CountedLoop> {
        if !self.variant.is_instrumented() {
            return Vec::new();
        }
        let mut counted_loops = Vec::new();
        for (index, block) in function.blocks.iter().enumerate() {
            if let Some(Construct::Loop { .. }) = block.construct {
                self.loops.push(block.at);
                counted_loops.push(CountedLoop {
                    iteration_start: function.iteration_start(BlockId::new(index), self.kernel),
                    number: self.loops.len() as u32,
                });
            }
        }
        counted_loops
    }

    fn write_block(&mut self, context: &FunctionContext, id: BlockId) {
        let block = &context.function.blocks[id];
        self.asm.label(context.label(id));
        for counted in &context.counted_loops {
            if counted.iteration_start == id {
                self.count_iteration(counted.number);
            }
        }

        for instruction in &block.instructions {
            self.write_instruction(instruction);
        }
        self.end_burst();

        match block.construct {
            Some(Construct::Selection { merge }) => self.asm.selection_merge(context.label(merge)),
            Some(Construct::Loop { merge, continuing }) => {
                self.asm.loop_merge(context.label(merge), context.label(continuing));
                // SPIR-V allows no return inside a continue construct.
                if self.variant.is_instrumented() && !is_in_continue_construct(context.function, id) {
                    self.return_if_budget_is_exhausted(context.return_type);
                }
            }
            None => {}
        }
        self.write_terminator(context, &block.terminator);
    }

    fn write_terminator(&mut self, context: &FunctionContext, exit: &Terminator) {
        match exit {
            Terminator::Jump(target) => self.asm.branch(context.label(*target)),
            Terminator::Branch { condition, then, otherwise } => {
                let condition = self.id_of(*condition);
                self.asm.emit(Op::BranchConditional, &[condition, context.label(*then), context.label(*otherwise)]);
            }
            Terminator::Switch { selector, default, .. } => {
                let mut operands = vec![self.id_of(*selector), context.label(*default)];
                for Case { literal, target } in exit.cases() {
                    // wgpu's front end would send a case that shares the default's block into the next case.
                    if target != *default {
                        operands.extend(case_literal(&self.kernel.values[*selector].layout, literal));
                        operands.push(context.label(target));
                    }
                }
                self.asm.emit(Op::Switch, &operands);
            }
            Terminator::Return(Some(value)) => {
                let value = self.id_of(*value);
                self.asm.emit(Op::ReturnValue, &[value]);
            }
            Terminator::Return(None) => self.asm.emit(Op::Return, &[]),
            Terminator::Unreachable => self.asm.emit(Op::Unreachable, &[]),
        }
    }
}

/// Blocks stand in structured order, so a continue construct reaches from a loop's continue target to its merge block.
fn is_in_continue_construct(function: &Function, block: BlockId) -> bool {
    function.blocks[..block.index()].iter().any(|header| match header.construct {
        Some(Construct::Loop { merge, continuing }) => (continuing..merge).contains(&block),
        _ => false,
    })
}

/// The words of a case of `OpSwitch`, which are those of a constant of the selector's type.
fn case_literal(selector: &Layout, value: u64) -> Vec<u32> {
    match selector {
        Layout::Scalar(scalar) => literal_words(scalar.with_bits(value)),
        _ => Vec::new(),
    }
}
