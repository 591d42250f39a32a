//! The kernel's own functions.

use rspirv::spirv::{Capability, Decoration, FunctionControl, GlslStd450Op as Glsl, Op, Word};

use super::{Builder, Variant};
use crate::Feature;
use lanescope_core::kernel::{Block, BlockId, Construct, Exit, Function, FunctionId, Instruction, Operation, ValueId};
use lanescope_core::values::layout::Layout;

impl Builder<'_> {
    pub(super) fn id(&mut self, value: ValueId) -> Word {
        let declared = &self.kernel.values[value];
        declared.constant.as_ref().map_or(self.ids[value.index()], |words| self.constant(&declared.layout, words))
    }

    pub(super) fn type_of(&mut self, value: ValueId) -> Word {
        self.ty(&self.kernel.values[value].layout)
    }

    /// An integer of 32 bits as a `u32`.
    pub(super) fn unsigned(&mut self, value: ValueId) -> Word {
        match (&self.kernel.values[value].constant, self.id(value)) {
            (Some(words), _) => self.out.uint(words[0]),
            (None, id) if self.type_of(value) == self.out.uint_type() => id,
            (None, id) => self.out.number(Op::Bitcast, &[id]),
        }
    }

    /// Writes a function, and those that it calls, and calls it.
    pub(super) fn call(&mut self, id: FunctionId, arguments: &[ValueId]) -> Word {
        self.end_burst();
        let function = &self.kernel.functions[id];
        let result = function.result.map(|value| self.type_of(value));
        let (returned, parameters) =
            (result.unwrap_or_else(|| self.void()), function.parameters.iter().map(|&value| self.type_of(value)));
        let parameters: Vec<Word> = parameters.collect();
        let written = self.function(FunctionControl::NONE, returned, &parameters, |builder, ids| {
            function.parameters.iter().zip(ids).for_each(|(value, id)| builder.ids[value.index()] = *id);
            let labels: Vec<Word> = function.blocks.iter().map(|_| builder.out.id()).collect();
            let counted = builder.number_loops(function);
            for (index, block) in function.blocks.iter().enumerate() {
                builder.out.emit(Op::Label, &[labels[index]]);
                for (_, number) in counted.iter().filter(|(start, _)| start.index() == index) {
                    builder.count_iteration(*number);
                }
                // No return may stand in a continue construct.
                let continues = |block: &Block| matches!(block.construct, Some(Construct::Loop { merge, continuing }) if (continuing..merge).contains(&BlockId::new(index)));
                let budgeted = builder.variant != Variant::Plain && !function.blocks[..index].iter().any(continues);
                builder.block(block, &labels, budgeted, result);
            }
        });
        let operands: Vec<Word> = [written].into_iter().chain(arguments.iter().map(|&value| self.id(value))).collect();
        self.out.value(Op::FunctionCall, returned, &operands)
    }

    /// For each loop of a function, the block in which its iterations are counted, and its number.
    fn number_loops(&mut self, function: &Function) -> Vec<(BlockId, u32)> {
        let mut counted = Vec::new();
        for (index, block) in function.blocks.iter().enumerate() {
            if self.variant != Variant::Plain && matches!(block.construct, Some(Construct::Loop { .. })) {
                self.loops.push(block.at);
                let start = function.iteration_start(BlockId::new(index), &self.kernel.values);
                counted.push((start, self.loops.len() as u32));
            }
        }
        counted
    }

    fn block(&mut self, block: &Block, labels: &[Word], budgeted: bool, result: Option<Word>) {
        block.instructions.iter().for_each(|instruction| self.instruction(instruction));
        self.end_burst();
        let label = |block: &BlockId| labels[block.index()];
        match &block.construct {
            Some(Construct::Selection { merge }) => self.out.emit(Op::SelectionMerge, &[label(merge), 0]),
            Some(Construct::Loop { merge, continuing }) => {
                self.out.emit(Op::LoopMerge, &[label(merge), label(continuing), 0]);
                if budgeted {
                    self.return_if_spent(result);
                }
            }
            None => {}
        }
        let (op, operands) = match &block.exit {
            Exit::Jump(target) => (Op::Branch, vec![label(target)]),
            Exit::Branch { condition, then, otherwise } => {
                (Op::BranchConditional, vec![self.id(*condition), label(then), label(otherwise)])
            }
            Exit::Switch { selector, default, cases } => {
                let mut operands = vec![self.id(*selector), label(default)];
                if let Layout::Scalar(scalar) = *self.kernel.values[*selector].layout {
                    // wgpu's front end sends a case that shares the default's block into the next case.
                    for (value, target) in cases.iter().filter(|(_, target)| target != default) {
                        let wide = scalar.with(*value).to_integer();
                        operands.extend(
                            [wide as u32, (wide >> 32) as u32]
                                .into_iter()
                                .take(scalar.words() as usize)
                                .chain([label(target)]),
                        );
                    }
                }
                (Op::Switch, operands)
            }
            Exit::Return(Some(value)) => (Op::ReturnValue, vec![self.id(*value)]),
            Exit::Return(None) => (Op::Return, Vec::new()),
            Exit::Unreachable => (Op::Unreachable, Vec::new()),
        };
        self.out.emit(op, &operands);
    }

    fn instruction(&mut self, instruction: &Instruction) {
        self.at = Some(instruction.at);
        let site = instruction.site.filter(|_| self.probing);
        let layout = instruction.result.map(|result| &*self.kernel.values[result].layout);
        let result = match (&instruction.operation, layout) {
            (Operation::Barrier(barrier), _) => {
                site.into_iter().for_each(|site| self.probe(site));
                return self.barrier(*barrier);
            }
            (Operation::Compute { op, arguments, literals }, Some(layout)) => {
                self.compute(*op, arguments, literals, layout)
            }
            (Operation::Glsl(function @ (Glsl::ModfStruct | Glsl::FrexpStruct), arguments), Some(layout))
                if self.lacks_two_parts(*function, layout) =>
            {
                let value = self.id(arguments[0]);
                self.two_parts(*function, value, layout)
            }
            (Operation::Glsl(function @ (Glsl::SClamp | Glsl::UClamp), arguments), Some(layout))
                if !self.device.has(Feature::Passthrough) =>
            {
                self.clamp(*function, arguments, layout)
            }
            (Operation::Glsl(function, arguments), Some(layout)) => {
                let (ty, arguments) =
                    (self.ty(layout), arguments.iter().map(|&value| self.id(value)).collect::<Vec<_>>());
                self.glsl(*function, ty, &arguments)
            }
            (Operation::Undefined, Some(layout)) => self.constant(layout, &vec![0; layout.words() as usize]),
            (Operation::Wave { op, operand, argument }, Some(layout)) => self.wave(*op, *operand, *argument, layout),
            (Operation::BuiltIn(built_in), _) => self.kernel_built_in(*built_in),
            (Operation::Load(place), _) => self.load(place),
            (Operation::Store(place, value), _) => self.store(place, *value),
            (Operation::Atomic { atomic, place, operand, comparator }, _) => {
                self.atomic(*atomic, place, *operand, *comparator)
            }
            (Operation::Length(variable), _) => self.length(*variable),
            (Operation::Call(function, arguments), _) => self.call(*function, arguments),
            _ => 0,
        };
        if let Some(value) = instruction.result {
            self.ids[value.index()] = result;
            if self.kernel.values[value].precise {
                self.out.decorate(result, Decoration::NoContraction, &[]);
            }
        }
        site.into_iter().for_each(|site| self.probe(site));
    }

    fn compute(&mut self, op: Op, arguments: &[ValueId], literals: &[u32], layout: &Layout) -> Word {
        let mut operands: Vec<Word> = arguments.iter().map(|&value| self.id(value)).collect();
        let layout_of = |nth: usize| &*self.kernel.values[arguments[nth]].layout;
        match (op, &operands[..]) {
            (Op::Select, &[condition, yes, no]) if matches!(layout_of(0), Layout::Scalar(_)) => {
                return self.select(condition, yes, no, layout);
            }
            (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic, &[_, amount])
                if self.kernel.debug_info.rules.shifts_wrap =>
            {
                if let Some(((shifted, _), (scalar, count))) = layout.components().zip(layout_of(1).components()) {
                    let words: Vec<u32> =
                        (0..count).flat_map(|_| scalar.with(u64::from(shifted.bits) - 1).words()).collect();
                    let (ty, mask) = (self.ty(layout_of(1)), self.constant(layout_of(1), &words));
                    operands[1] = self.out.value(Op::BitwiseAnd, ty, &[amount, mask]);
                }
            }
            (Op::QuantizeToF16, &[value]) if !self.device.has(Feature::Passthrough) => {
                return self.quantize(value, layout);
            }
            (Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat, _) => {
                self.need(Feature::DotProduct, Capability::DotProduct);
                let inputs = [
                    Capability::DotProductInputAll,
                    Capability::DotProductInput4x8Bit,
                    Capability::DotProductInput4x8BitPacked,
                ];
                self.out
                    .capabilities
                    .extend(inputs.into_iter().filter(|input| self.kernel.requirements.capabilities.contains(input)));
                self.out.extensions.insert("SPV_KHR_integer_dot_product");
            }
            _ => {}
        }
        let ty = self.ty(layout);
        self.out.value(op, ty, &[&operands[..], literals].concat())
    }

    /// Before SPIR-V 1.4, one bool can only choose between scalars.
    pub(super) fn select(&mut self, condition: Word, yes: Word, no: Word, layout: &Layout) -> Word {
        let ty = self.ty(layout);
        if let Layout::Scalar(_) = layout {
            return self.out.value(Op::Select, ty, &[condition, yes, no]);
        }
        let pairs = self.parts(yes, layout).into_iter().zip(self.parts(no, layout));
        let parts: Vec<Word> = pairs.map(|((yes, part), (no, _))| self.select(condition, yes, no, part)).collect();
        self.out.value(Op::CompositeConstruct, ty, &parts)
    }
}
