//! Sorts instructions by family, and reads those that only compute.

use std::sync::Arc;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, GlslStd450Op as Glsl, Op};

use super::module::{Operands, mislayoutn};
use super::types::{self, textures};
use super::{Entry, Reader};
use crate::base::error::{Error, Result, bail};
use crate::kernel::{Operation, ValueId};
use crate::values::layout::Layout;

fn within(op: Op, first: Op, last: Op) -> bool {
    (first as u32..=last as u32).contains(&(op as u32))
}

/// Composites, conversions, arithmetic, comparisons and bit operations.
fn only_computes(op: Op) -> bool {
    within(op, Op::VectorExtractDynamic, Op::Transpose)
        || within(op, Op::ConvertFToU, Op::QuantizeToF16)
        || within(op, Op::Bitcast, Op::BitCount)
        || within(op, Op::SDot, Op::SUDotAccSat)
}

impl Reader<'_> {
    pub(super) fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        let op = instruction.op();
        if let Some(result) = instruction.result_id {
            self.check_decorations(result, None)?;
        }
        let value = match op {
            Op::SelectionMerge | Op::LoopMerge => return Ok(()),
            Op::FunctionCall => return self.call(instruction),
            Op::Variable => return self.local_variable(instruction),
            Op::AccessChain | Op::InBoundsAccessChain => return self.access_chain(instruction),
            Op::Load | Op::Store | Op::CopyMemory | Op::ArrayLength | Op::Phi => return self.memory(instruction),
            Op::ControlBarrier | Op::MemoryBarrier => return self.barrier(instruction),
            Op::ImageRead | Op::ImageFetch | Op::ImageWrite | Op::ImageTexelPointer | Op::ImageQuerySize => {
                return self.texel(instruction);
            }
            Op::CopyObject | Op::CopyLogical | Op::Image => {
                let same = self.entry(instruction.id(0)?)?;
                return self.define(instruction, same);
            }
            Op::Undef => {
                let layout = self.layout(instruction.ty()?)?;
                self.emit_value(Operation::Undefined, layout)
            }
            Op::ExtInst => self.extended(instruction)?,
            _ if only_computes(op) => self.plain_compute(instruction)?,
            _ if instruction.class.opname.starts_with("Atomic") => return self.atomic(instruction),
            _ if instruction.class.opname.starts_with("GroupNonUniform") => self.wave(instruction)?,
            _ if instruction.class.opname.contains("Image") => return Err(textures()),
            _ => bail!("Op{op:?} is not supported"),
        };
        let strict = self.requirements.strict_floats && within(op, Op::FNegate, Op::Dot);
        self.values[value].precise =
            strict || self.module.decoration(instruction.result()?, None, Decoration::NoContraction).is_some();
        self.define(instruction, Entry::Value(value))
    }

    fn plain_compute(&mut self, instruction: &Instruction) -> Result<ValueId> {
        let arguments = self.values(instruction.ids(0))?;
        let mut literals = instruction.literals(arguments.len());
        if let Some(Operand::PackedVectorFormat(format)) = instruction.operands.last() {
            literals.push(*format as u32);
        }
        let layout = self.layout(instruction.ty()?)?;
        Ok(self.compute(instruction.op(), arguments, literals, layout))
    }

    pub(super) fn compute(
        &mut self,
        op: Op,
        arguments: Vec<ValueId>,
        literals: Vec<u32>,
        layout: Arc<Layout>,
    ) -> ValueId {
        self.emit_value(Operation::Compute { op, arguments, literals }, layout)
    }

    fn extended(&mut self, instruction: &Instruction) -> Result<ValueId> {
        let (set, number) = self.module.extended(instruction).ok_or_else(|| mislayoutn(Op::ExtInst))?;
        let function = Glsl::from_u32(number).filter(|_| set == "GLSL.std.450");
        let function = function.ok_or_else(|| Error::new(format!("instruction {number} of {set} is not supported")))?;
        let layout = self.layout(instruction.ty()?)?;
        let returning_both = match function {
            Glsl::Modf => Glsl::ModfStruct,
            Glsl::Frexp => Glsl::FrexpStruct,
            _ => {
                let arguments = self.values(instruction.ids(2))?;
                return Ok(self.emit_value(Operation::Glsl(function, arguments), layout));
            }
        };
        let (argument, place) = (self.value(instruction.id(2)?)?, self.place(instruction.id(3)?)?);
        let second_layout = types::in_registers(&place.access.layout);
        let pair = types::struct_in_registers("", [("first", &*layout), ("second", &*second_layout)]);
        let both = self.emit_value(Operation::Glsl(returning_both, vec![argument]), pair.into());
        let second = self.compute(Op::CompositeExtract, vec![both], vec![1], second_layout);
        self.store(place, second)?;
        Ok(self.compute(Op::CompositeExtract, vec![both], vec![0], layout))
    }
}
