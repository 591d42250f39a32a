//! Access chains, loads, stores, atomics and barriers.

use rspirv::dr::Instruction;
use rspirv::spirv::{BuiltIn, Op, Word};

use super::memory_model::Direction;
use super::module::{Operands, mislayoutn};
use super::types::in_registers;
use super::{Entry, Reader};
use crate::base::error::{Result, bail};
use crate::base::limits;
use crate::kernel::*;
use crate::values::layout::Layout;
use crate::values::scalar::{Scalar, ScalarKind};

impl Reader<'_> {
    pub(super) fn place(&mut self, id: Word) -> Result<Place> {
        match self.entry(id)? {
            Entry::Pointer(place) => Ok(place),
            _ => bail!("pointers that are chosen at run time are not supported"),
        }
    }

    pub(super) fn access_chain(&mut self, instruction: &Instruction) -> Result<()> {
        let indices = self.values(instruction.ids(1))?;
        let entry = match (self.entry(instruction.id(0)?)?, indices.as_slice()) {
            (Entry::BuiltIn(built_in, None), &[index]) => Entry::BuiltIn(built_in, Some(self.narrow(index)?)),
            _ => {
                let base = self.place(instruction.id(0)?)?;
                Entry::Pointer(indices.into_iter().try_fold(base, |place, index| self.descend(place, index))?)
            }
        };
        self.define(instruction, entry)
    }

    /// An integer of any width as one of 32 bits.
    pub(super) fn narrow(&mut self, index: ValueId) -> Result<ValueId> {
        let Layout::Scalar(scalar) = *self.values[index].layout else { return Err(mislayoutn(Op::AccessChain)) };
        let op = if scalar.kind == ScalarKind::Int { Op::SConvert } else { Op::UConvert };
        Ok(match (&self.values[index].constant, scalar.bits) {
            (_, 32) => index,
            (Some(words), _) => self.index_constant(words[0]),
            (None, _) => {
                self.compute(op, vec![index], Vec::new(), Layout::Scalar(Scalar { bits: 32, ..scalar }).into())
            }
        })
    }

    /// One step into a place. An index counts as fixed only if it is known to be in bounds.
    pub(super) fn descend(&mut self, mut place: Place, index: ValueId) -> Result<Place> {
        let index = self.narrow(index)?;
        let outer = place.access.layout.clone();
        let open_ended = matches!(&*outer, Layout::List(list) if list.len.is_none());
        let fixed = self.values[index].constant.as_ref().map(|words| words[0]).filter(|_| !open_ended);
        match (fixed.and_then(|fixed| outer.part(fixed)), &*outer) {
            (Some((offset, inner)), _) => {
                place.access.offset += offset;
                place.access.path.push(fixed);
                place.access.layout = inner.clone();
            }
            (None, Layout::List(list)) => {
                place.access.bounds.push(Bound { len: list.len, stride: list.stride });
                place.access.path.push(None);
                place.access.layout = list.element.clone();
                place.indices.push(index);
            }
            _ => return Err(mislayoutn(Op::AccessChain)),
        }
        Ok(place)
    }

    pub(super) fn memory(&mut self, instruction: &Instruction) -> Result<()> {
        let entry = match instruction.op() {
            Op::Store | Op::CopyMemory => {
                let source = instruction.id(1)?;
                let value = if instruction.op() == Op::Store {
                    self.value(source)?
                } else {
                    let from = self.place(source)?;
                    let value = self.load(from)?;
                    self.apply_memory_operands(instruction, Direction::Read)?;
                    value
                };
                let place = self.place(instruction.id(0)?)?;
                self.store(place, value)?;
                return self.apply_memory_operands(instruction, Direction::Write);
            }
            Op::Phi => Entry::Value(self.place(instruction.result()?).and_then(|place| self.load(place))?),
            Op::ArrayLength => {
                let variable = self.place(instruction.id(0)?)?.access.variable;
                Entry::Value(self.length(variable, instruction)?)
            }
            _ => match self.entry(instruction.id(0)?)? {
                Entry::BuiltIn(built_in, component) => {
                    Entry::Value(self.load_built_in(built_in, component, instruction.ty()?)?)
                }
                texels @ Entry::Texels(_) => texels,
                _ => {
                    let place = self.place(instruction.id(0)?)?;
                    let value = self.load(place)?;
                    self.apply_memory_operands(instruction, Direction::Read)?;
                    Entry::Value(value)
                }
            },
        };
        self.define(instruction, entry)
    }

    pub(super) fn length(&mut self, variable: VariableId, instruction: &Instruction) -> Result<ValueId> {
        if self.debug_info.variables[variable].layout.tail().is_none() {
            return Err(mislayoutn(instruction.op()));
        }
        let length = self.emit_value(Operation::Length(variable), Layout::Scalar(Scalar::U32).into());
        self.retype(length, instruction.ty()?)
    }

    fn load_built_in(&mut self, built_in: BuiltIn, component: Option<ValueId>, ty: Word) -> Result<ValueId> {
        let mut value =
            self.emit_value(Operation::BuiltIn(built_in), Layout::vector(Scalar::U32, built_in_width(built_in)).into());
        if let Some(index) = component {
            value = self.compute(
                Op::VectorExtractDynamic,
                vec![value, index],
                Vec::new(),
                Layout::Scalar(Scalar::U32).into(),
            );
        }
        self.retype(value, ty)
    }

    /// The same bits as a value of type `ty`, which may be signed.
    fn retype(&mut self, value: ValueId, ty: Word) -> Result<ValueId> {
        let layout = self.layout(ty)?;
        Ok(if layout == self.values[value].layout {
            value
        } else {
            self.compute(Op::Bitcast, vec![value], Vec::new(), layout)
        })
    }

    pub(super) fn load(&mut self, place: Place) -> Result<ValueId> {
        let layout = &place.access.layout;
        if layout.tail().is_some() || u64::from(layout.words()) * 4 > limits::VARIABLE_BYTES {
            bail!("loading the whole of `{layout}` at once is not supported");
        }
        let variable = &mut self.debug_info.variables[place.access.variable];
        variable.usage.read = true;
        let seen = variable.space != Space::Local;
        let value = self.emit_value(Operation::Load(place.clone()), in_registers(layout));
        if seen {
            self.access_site(SiteKind::Load(place.access), &place.indices, &[(Role::Value, Some(value))]);
        }
        Ok(value)
    }

    pub(super) fn store_unseen(&mut self, place: Place, value: ValueId) -> Result<()> {
        let scalars = |layout: &Layout| layout.leaves(0).into_iter().map(|(_, scalar)| scalar.bits);
        let (target, source) = (&place.access.layout, &self.values[value].layout);
        if target.words() != source.words() || target != source && !scalars(target).eq(scalars(source)) {
            return Err(mislayoutn(Op::Store));
        }
        self.debug_info.variables[place.access.variable].usage.written = true;
        self.emit(Operation::Store(place, value), None);
        Ok(())
    }

    pub(super) fn store(&mut self, place: Place, value: ValueId) -> Result<()> {
        self.store_unseen(place.clone(), value)?;
        let variable = &self.debug_info.variables[place.access.variable];
        let kind = if variable.space == Space::Local { SiteKind::Assign } else { SiteKind::Store };
        if !variable.name.is_empty() {
            self.access_site(kind(place.access), &place.indices, &[(Role::Value, Some(value))]);
        }
        Ok(())
    }

    pub(super) fn atomic(&mut self, instruction: &Instruction) -> Result<()> {
        let op = match instruction.op() {
            Op::AtomicLoad => AtomicOp::Load,
            Op::AtomicStore => AtomicOp::Store,
            Op::AtomicExchange => AtomicOp::Exchange,
            Op::AtomicCompareExchange => AtomicOp::CompareExchange,
            Op::AtomicISub | Op::AtomicIDecrement => AtomicOp::Sub,
            Op::AtomicIAdd | Op::AtomicIIncrement | Op::AtomicFAddEXT => AtomicOp::Apply(Operator::Add),
            op @ (Op::AtomicSMin | Op::AtomicUMin | Op::AtomicFMinEXT) => {
                AtomicOp::Apply(Operator::Min { signed: op == Op::AtomicSMin })
            }
            op @ (Op::AtomicSMax | Op::AtomicUMax | Op::AtomicFMaxEXT) => {
                AtomicOp::Apply(Operator::Max { signed: op == Op::AtomicSMax })
            }
            Op::AtomicAnd => AtomicOp::Apply(Operator::And),
            Op::AtomicOr => AtomicOp::Apply(Operator::Or),
            Op::AtomicXor => AtomicOp::Apply(Operator::Xor),
            op => bail!("Op{op:?} is not supported"),
        };
        let place = self.place(instruction.id(0)?)?;
        let variable = &mut self.debug_info.variables[place.access.variable];
        let (&Layout::Scalar(scalar), Space::Shared | Space::Buffer) = (&*place.access.layout, variable.space) else {
            bail!("atomics are supported only on scalars in shared memory and buffers");
        };
        variable.usage.atomic = true;
        variable.usage.read |= op != AtomicOp::Store;
        variable.usage.written |= op != AtomicOp::Load;
        let (operand, comparator) = match instruction.op() {
            Op::AtomicLoad => (None, None),
            Op::AtomicIIncrement | Op::AtomicIDecrement => (Some(self.splat(scalar.with(1), 1)), None),
            Op::AtomicCompareExchange => (Some(self.value(instruction.id(4)?)?), Some(self.value(instruction.id(5)?)?)),
            _ => (Some(self.value(instruction.id(3)?)?), None),
        };
        if operand.iter().chain(&comparator).any(|&value| self.values[value].layout != place.access.layout) {
            return Err(mislayoutn(instruction.op()));
        }
        let scope = instruction.id(1)?;
        let mut atomic = Atomic { op, ordering: self.ordering(scope, instruction.id(2)?)?, on_failure: None };
        if op == AtomicOp::CompareExchange {
            atomic.on_failure = Some(self.ordering(scope, instruction.id(3)?)?);
        }
        let result = (op != AtomicOp::Store).then(|| self.new_value(place.access.layout.clone()));
        self.emit(Operation::Atomic { atomic, place: place.clone(), operand, comparator }, result);
        let columns = [(Role::Operand, operand), (Role::Argument, comparator), (Role::Value, result)];
        self.access_site(SiteKind::Atomic(atomic, place.access), &place.indices, &columns);
        result.map_or(Ok(()), |result| self.define(instruction, Entry::Value(result)))
    }

    pub(super) fn barrier(&mut self, instruction: &Instruction) -> Result<()> {
        let waits = instruction.op() == Op::ControlBarrier;
        let first = usize::from(waits);
        let barrier = Barrier {
            waits_for: waits
                .then(|| self.scope(instruction.id(0)?))
                .transpose()?
                .map(|scope| scope.min(Scope::Workgroup))
                // A thread that waits only for itself runs a fence.
                .filter(|scope| *scope != Scope::Thread),
            ordering: self.ordering(instruction.id(first)?, instruction.id(first + 1)?)?,
        };
        self.emit(Operation::Barrier(barrier), None);
        self.site(SiteKind::Barrier(barrier), &[]);
        Ok(())
    }
}
