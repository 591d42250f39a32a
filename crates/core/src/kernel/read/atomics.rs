//! Reads atomic instructions.
//!
//! The operands of each start with a pointer, a scope and memory semantics. Most have one value after those. A
//! compare-exchange has the semantics for a failed comparison, the new value, and the value to compare with.

use rspirv::dr::Instruction;
use rspirv::spirv::Op;

use super::errors::{unsupported_op, wrong_operands};
use super::operands::Operands;
use super::pointers::MemoryOp;
use super::reader::{Reader, Symbol};
use super::sites::SiteValues;
use crate::base::error::{Result, bail};
use crate::kernel::{Atomic, AtomicOp, Operation, Operator, Place, SiteKind, Space, ValueId};
use crate::values::layout::Layout;
use crate::values::scalar::Scalar;

/// The values that go into an atomic.
#[derive(Default)]
struct AtomicInputs {
    operand: Option<ValueId>,
    comparator: Option<ValueId>,
}

fn atomic_op(op: Op) -> Result<AtomicOp> {
    let atomic_op = match op {
        Op::AtomicLoad => AtomicOp::Load,
        Op::AtomicStore => AtomicOp::Store,
        Op::AtomicExchange => AtomicOp::Exchange,
        Op::AtomicCompareExchange => AtomicOp::CompareExchange,
        Op::AtomicISub | Op::AtomicIDecrement => AtomicOp::Sub,
        Op::AtomicIAdd | Op::AtomicIIncrement | Op::AtomicFAddEXT => AtomicOp::Apply(Operator::Add),
        Op::AtomicSMin => AtomicOp::Apply(Operator::Min { signed: true }),
        Op::AtomicUMin | Op::AtomicFMinEXT => AtomicOp::Apply(Operator::Min { signed: false }),
        Op::AtomicSMax => AtomicOp::Apply(Operator::Max { signed: true }),
        Op::AtomicUMax | Op::AtomicFMaxEXT => AtomicOp::Apply(Operator::Max { signed: false }),
        Op::AtomicAnd => AtomicOp::Apply(Operator::And),
        Op::AtomicOr => AtomicOp::Apply(Operator::Or),
        Op::AtomicXor => AtomicOp::Apply(Operator::Xor),
        op => return Err(unsupported_op(op)),
    };
    Ok(atomic_op)
}

impl Reader<'_> {
    pub(super) fn read_atomic(&mut self, instruction: &Instruction) -> Result<()> {
        atomic_op(instruction.op())?;
        let pointer = self.pointer(instruction.id(0)?)?;
        let old_value = self.access(&pointer, MemoryOp::Atomic(instruction))?;
        old_value.map_or(Ok(()), |value| self.define(instruction, Symbol::Value(value)))
    }

    /// Emits the atomic of an instruction on a place. Returns the old value, unless it is a store.
    pub(super) fn emit_atomic(&mut self, instruction: &Instruction, place: Place) -> Result<Option<ValueId>> {
        let op = atomic_op(instruction.op())?;
        let scalar = self.use_atomically(&place, op)?;

        let AtomicInputs { operand, comparator } = self.atomic_inputs(instruction, scalar)?;
        if operand.iter().chain(&comparator).any(|&input| self.values[input].layout != place.access.layout) {
            return Err(wrong_operands(instruction.op()));
        }
        let atomic = self.with_semantics(op, instruction)?;

        let result = (op != AtomicOp::Store).then(|| self.new_value(place.access.layout.clone()));
        self.emit(Operation::Atomic { atomic, place: place.clone(), operand, comparator }, result);
        let recorded = SiteValues { indices: &place.indices, operand, argument: comparator, value: result };
        self.add_site(SiteKind::Atomic(atomic, place.access), recorded);
        Ok(result)
    }

    /// Notes that an atomic operates on a place, and returns the type of the place.
    fn use_atomically(&mut self, place: &Place, op: AtomicOp) -> Result<Scalar> {
        let variable = &mut self.debug_info.variables[place.access.variable];
        let (&Layout::Scalar(scalar), Space::Shared | Space::Buffer) = (&*place.access.layout, variable.space) else {
            bail!(Unsupported, "atomics are supported only on scalars in shared memory and buffers");
        };
        variable.usage.atomic = true;
        variable.usage.read |= op != AtomicOp::Store;
        variable.usage.written |= op != AtomicOp::Load;
        Ok(scalar)
    }

    fn atomic_inputs(&mut self, instruction: &Instruction, scalar: Scalar) -> Result<AtomicInputs> {
        let mut inputs = AtomicInputs::default();
        match instruction.op() {
            Op::AtomicLoad => {}
            Op::AtomicIIncrement | Op::AtomicIDecrement => {
                inputs.operand = Some(self.scalar_constant(scalar.with_bits(1)))
            }
            Op::AtomicCompareExchange => {
                inputs.operand = Some(self.value(instruction.id(4)?)?);
                inputs.comparator = Some(self.value(instruction.id(5)?)?);
            }
            _ => inputs.operand = Some(self.value(instruction.id(3)?)?),
        }
        Ok(inputs)
    }

    fn with_semantics(&self, op: AtomicOp, instruction: &Instruction) -> Result<Atomic> {
        let scope = instruction.id(1)?;
        let ordering = self.memory_order(scope, instruction.id(2)?)?;
        let on_failure = match op {
            AtomicOp::CompareExchange => Some(self.memory_order(scope, instruction.id(3)?)?),
            _ => None,
        };
        Ok(Atomic { op, ordering, on_failure })
    }
}
