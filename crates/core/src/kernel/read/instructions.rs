//! Sends each instruction of a block to the reader for its family, and reads those that only compute a value.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, GlslStd450Op, Op};

use super::errors::{unsupported_op, wrong_operands};
use super::module::{ExtendedOp, Target};
use super::operands::{Operands, is_between};
use super::packing::{in_registers, struct_in_registers};
use super::pointers::MemoryOp;
use super::reader::{Reader, Symbol};
use crate::base::error::{Result, bail};
use crate::kernel::{Operation, ValueId};
use crate::values::layout::Field;

/// The operand of an `OpExtInst` at which its arguments start, after the instruction set and the number.
const FIRST_ARGUMENT: usize = 2;

/// Whether a core instruction only computes its result from its operands. It then becomes an [`Operation::Compute`].
pub(super) fn is_pure(op: Op) -> bool {
    let composites = is_between(op, Op::VectorExtractDynamic, Op::Transpose);
    let numeric_conversions = is_between(op, Op::ConvertFToU, Op::QuantizeToF16);
    let arithmetic_and_logic = is_between(op, Op::Bitcast, Op::BitCount);
    let integer_dot_products = is_between(op, Op::SDot, Op::SUDotAccSat);
    composites || numeric_conversions || arithmetic_and_logic || integer_dot_products
}

impl Reader<'_> {
    /// Reads any instruction of a block but its terminator. An opcode that is not listed here is refused by name.
    pub(super) fn read_instruction(&mut self, instruction: &Instruction) -> Result<()> {
        if self.module.is_non_semantic(instruction) {
            return Ok(());
        }
        if let Some(result) = instruction.result_id {
            self.check_decorations(Target::Id(result))?;
        }

        if self.read_use_of_alias(instruction)? {
            return Ok(());
        }

        let op_name = instruction.class.opname;
        match instruction.op() {
            // These were read when the blocks were put in order.
            Op::SelectionMerge | Op::LoopMerge => Ok(()),
            Op::FunctionCall => self.read_call(instruction),
            Op::Variable => self.read_local_variable(instruction),
            Op::AccessChain | Op::InBoundsAccessChain => self.read_access_chain(instruction),
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => self.read_pointer_access_chain(instruction),
            Op::ConvertPtrToU | Op::ConvertUToPtr => self.read_pointer_conversion(instruction),
            Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => self.read_pointer_comparison(instruction),
            Op::Load => self.read_load(instruction),
            Op::Store => self.read_store(instruction),
            Op::CopyMemory => self.read_copy_memory(instruction),
            Op::ArrayLength => self.read_array_length(instruction),
            Op::Phi => self.read_phi(instruction),
            Op::ControlBarrier => self.read_control_barrier(instruction),
            Op::MemoryBarrier => self.read_memory_barrier(instruction),
            Op::ImageRead | Op::ImageFetch => self.read_texel_load(instruction),
            Op::ImageWrite => self.read_texel_store(instruction),
            Op::ImageTexelPointer => self.read_texel_pointer(instruction),
            Op::ImageQuerySize | Op::ImageQuerySizeLod | Op::ImageQueryLevels => self.read_image_query(instruction),
            Op::SampledImage => self.read_sampled_image(instruction),
            Op::ImageGather | Op::ImageDrefGather => self.read_sampling(instruction),
            op if is_between(op, Op::ImageSampleImplicitLod, Op::ImageSampleDrefExplicitLod) => {
                self.read_sampling(instruction)
            }
            Op::CooperativeMatrixLoadKHR => self.read_tile_load(instruction),
            Op::CooperativeMatrixStoreKHR => self.read_tile_store(instruction),
            Op::CooperativeMatrixMulAddKHR => self.read_tile_product(instruction),
            Op::CooperativeMatrixLengthKHR => {
                let length = self.tile_length(instruction)?;
                self.define(instruction, Symbol::Value(length))
            }
            Op::CopyObject | Op::CopyLogical | Op::Image => self.read_copy(instruction),
            Op::Undef => self.read_undefined(instruction),
            Op::ExtInst => self.read_extended(instruction),
            op if is_pure(op) => self.read_pure(instruction),
            _ if op_name.starts_with("Atomic") => self.read_atomic(instruction),
            _ if op_name.starts_with("GroupNonUniform") => self.read_wave_op(instruction),
            op => Err(unsupported_op(op)),
        }
    }

    /// Makes `value` the result of an instruction that computed it, and notes whether it may be fused with others.
    pub(super) fn define_computed(&mut self, instruction: &Instruction, value: ValueId) -> Result<()> {
        let is_arithmetic = is_between(instruction.op(), Op::FNegate, Op::Dot);
        self.values[value].precise = (is_arithmetic && self.requirements.strict_floats)
            || self.module.has_decoration(instruction.result()?, Decoration::NoContraction);
        self.define(instruction, Symbol::Value(value))
    }

    /// A copy needs no code: its id stands for the same thing as its operand.
    fn read_copy(&mut self, instruction: &Instruction) -> Result<()> {
        let original = self.symbol(instruction.id(0)?)?;
        self.define(instruction, original)
    }

    fn read_undefined(&mut self, instruction: &Instruction) -> Result<()> {
        let layout = self.result_layout(instruction)?;
        let value = self.emit_value(Operation::Undefined, layout);
        self.define_computed(instruction, value)
    }

    fn read_pure(&mut self, instruction: &Instruction) -> Result<()> {
        let arguments = self.values(&instruction.ids_from(0))?;
        let mut literals = instruction.literals_from(arguments.len());
        if let Some(Operand::PackedVectorFormat(format)) = instruction.operands.last() {
            literals.push(*format as u32);
        }
        let layout = self.result_layout(instruction)?;
        let op = instruction.op();
        // Pointers of all types are alike here, so a cast between two of them does nothing.
        if let (Op::Bitcast, &[value]) = (op, arguments.as_slice())
            && self.values[value].layout == layout
        {
            return self.define(instruction, Symbol::Value(value));
        }
        let value = match self.emit_tile_splat(op, &arguments, &layout) {
            Some(value) => value,
            None => self.emit_value(Operation::Compute { op, arguments, literals }, layout),
        };
        self.define_computed(instruction, value)
    }

    /// Reads an `OpExtInst`. Only the set `GLSL.std.450` is supported.
    fn read_extended(&mut self, instruction: &Instruction) -> Result<()> {
        let Some(ExtendedOp { set, number }) = self.module.extended_op(instruction) else {
            return Err(wrong_operands(Op::ExtInst));
        };
        let ("GLSL.std.450", Some(function)) = (set, GlslStd450Op::from_u32(number)) else {
            bail!(Unsupported, "instruction {number} of {set} is not supported");
        };
        let value = match function {
            GlslStd450Op::Modf => self.emit_with_out_parameter(instruction, GlslStd450Op::ModfStruct)?,
            GlslStd450Op::Frexp => self.emit_with_out_parameter(instruction, GlslStd450Op::FrexpStruct)?,
            _ => {
                let layout = self.result_layout(instruction)?;
                let arguments = self.values(&instruction.ids_from(FIRST_ARGUMENT))?;
                self.emit_value(Operation::Glsl(function, arguments), layout)
            }
        };
        self.define_computed(instruction, value)
    }

    /// Emits a function that returns one result and writes a second through a pointer, as `Modf` does.
    ///
    /// It becomes `struct_form`, which returns both in a struct, and a store of the second. The first is returned.
    fn emit_with_out_parameter(&mut self, instruction: &Instruction, struct_form: GlslStd450Op) -> Result<ValueId> {
        let first_layout = self.result_layout(instruction)?;
        let argument = self.value(instruction.id(FIRST_ARGUMENT)?)?;
        let out = self.pointer(instruction.id(FIRST_ARGUMENT + 1)?)?;
        let second_layout = in_registers(out.pointee().ok_or_else(|| wrong_operands(Op::ExtInst))?);

        let fields = [
            Field { name: "first".into(), offset: 0, layout: first_layout.clone() },
            Field { name: "second".into(), offset: 0, layout: second_layout.clone() },
        ];
        let both = self.emit_value(Operation::Glsl(struct_form, vec![argument]), struct_in_registers("", &fields));
        let second = self.emit_extract(both, 1, second_layout);
        self.access(&out, MemoryOp::Store(instruction, second))?;
        Ok(self.emit_extract(both, 0, first_layout))
    }
}
