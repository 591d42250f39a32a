//! Writes one instruction of the kernel, with its probe if it is a site.

use lanescope_core::kernel::{Instruction, Operation, ValueId};
use lanescope_core::values::layout::Layout;
use rspirv::spirv::{Capability, Decoration, GlslStd450Op as Glsl, Op, Word};

use super::builder::Builder;
use crate::capabilities::Feature;

/// The capabilities that say which operand types an integer dot product may have.
const DOT_PRODUCT_INPUTS: [Capability; 3] =
    [Capability::DotProductInputAll, Capability::DotProductInput4x8Bit, Capability::DotProductInput4x8BitPacked];

impl Builder<'_> {
    pub fn write_instruction(&mut self, instruction: &Instruction) {
        self.location = Some(instruction.at);

        // A barrier is recorded when a thread arrives at it. Anything else is recorded once its result is known.
        if let Operation::Barrier(barrier) = instruction.operation {
            self.probe_if_site(instruction);
            self.barrier(barrier);
            return;
        }

        let layout = instruction.result.map(|result| self.layout_of(result));
        let id = self.write_operation(&instruction.operation, layout);
        if let Some(result) = instruction.result
            && let Some(id) = id
        {
            self.value_ids[result.index()] = id;
            if self.kernel.values[result].precise {
                self.asm.decorate(id, Decoration::NoContraction, &[]);
            }
        }
        self.probe_if_site(instruction);
    }

    fn probe_if_site(&mut self, instruction: &Instruction) {
        if self.probing
            && let Some(site) = instruction.site
        {
            self.probe(site);
        }
    }

    /// Returns the id of the operation's result, if it has one. `layout` is the type of that result.
    fn write_operation(&mut self, operation: &Operation, layout: Option<&Layout>) -> Option<Word> {
        match operation {
            Operation::Compute { op, arguments, literals } => Some(self.compute(*op, arguments, literals, layout?)),
            Operation::Glsl(function, arguments) => Some(self.glsl_function(*function, arguments, layout?)),
            Operation::Wave { op, operand, argument } => Some(self.wave_op(*op, *operand, *argument, layout?)),
            Operation::Sample(sample) => Some(self.sample(sample, layout?)),
            Operation::Undefined => Some(self.zero_constant(layout?)),
            Operation::BuiltIn(built_in) => Some(self.kernel_built_in(*built_in)),
            Operation::Load(place) => self.load(place),
            Operation::Store(place, value) => {
                self.store(place, *value);
                None
            }
            Operation::Atomic { atomic, place, operand, comparator } => {
                self.atomic(*atomic, place, *operand, *comparator)
            }
            Operation::Length(buffer) => Some(self.array_length(*buffer)),
            Operation::Call(function, _) if self.kernel.functions[*function].is_inline => {
                self.write_inline(*function);
                None
            }
            Operation::Call(function, arguments) => Some(self.call_function(*function, arguments)),
            Operation::Barrier(_) | Operation::Declare(_) | Operation::Mark | Operation::Show(..) => None,
        }
    }

    /// Writes a call of a GLSL.std.450 function, or a substitute where the device would not take the call.
    fn glsl_function(&mut self, function: Glsl, arguments: &[ValueId], layout: &Layout) -> Word {
        match function {
            Glsl::ModfStruct | Glsl::FrexpStruct if self.must_expand_modf_or_frexp(function, layout) => {
                let value = self.id_of(arguments[0]);
                self.expand_modf_or_frexp(function, value, layout)
            }
            Glsl::SClamp | Glsl::UClamp if self.is_portable() => self.clamp_with_casts(function, arguments, layout),
            _ => {
                let ty = self.value_type(layout);
                let arguments = self.ids_of(arguments);
                self.glsl_op(function, ty, &arguments)
            }
        }
    }

    /// Writes a core instruction that has no side effects. Most are copied as they are.
    fn compute(&mut self, op: Op, arguments: &[ValueId], literals: &[u32], layout: &Layout) -> Word {
        let mut operands = self.ids_of(arguments);
        match (op, operands.as_slice()) {
            (Op::Select, &[condition, if_true, if_false]) => {
                if let Layout::Scalar(_) = self.layout_of(arguments[0]) {
                    return self.select(condition, if_true, if_false, layout);
                }
            }
            (Op::CompositeConstruct | Op::CompositeExtract | Op::CompositeInsert, _) => {}
            _ if layout.as_tile().is_some() => return self.compute_by_element(op, arguments, layout),
            (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic, &[base, amount])
                if self.kernel.debug_info.rules.shifts_wrap =>
            {
                operands = vec![base, self.wrap_shift_amount(amount, self.layout_of(arguments[1]), layout)];
            }
            (Op::QuantizeToF16, &[value]) if self.is_portable() => return self.quantize_by_packing(value, layout),
            (Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat, _) => {
                self.require_dot_products();
            }
            _ => {}
        }

        let ty = self.value_type(layout);
        operands.extend_from_slice(literals);
        self.asm.op(op, ty, &operands)
    }

    /// Takes the amount of a shift modulo the width of the shifted type. WGSL promises that, and SPIR-V does not.
    fn wrap_shift_amount(&mut self, amount: Word, amount_layout: &Layout, shifted_layout: &Layout) -> Word {
        let Some(shifted) = shifted_layout.as_components() else { return amount };
        let Some(amounts) = amount_layout.as_components() else { return amount };

        let max_amount = amounts.scalar.with_bits(u64::from(shifted.scalar.bits) - 1);
        let mask_words: Vec<u32> = (0..amounts.count).flat_map(|_| max_amount.words()).collect();
        let ty = self.value_type(amount_layout);
        let mask = self.constant(amount_layout, &mask_words);
        self.asm.op(Op::BitwiseAnd, ty, &[amount, mask])
    }

    fn require_dot_products(&mut self) {
        self.require_capability(Feature::DotProduct, Capability::DotProduct);
        for input in DOT_PRODUCT_INPUTS {
            if self.kernel.requirements.capabilities.contains(&input) {
                self.asm.add_capability(input);
            }
        }
        self.asm.add_extension("SPV_KHR_integer_dot_product");
    }
}
