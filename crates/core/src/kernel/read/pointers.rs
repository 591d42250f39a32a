//! Sends a load, a store or an atomic to the places that its pointer can lead to.

use std::sync::Arc;

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};

use super::addresses::Address;
use super::descriptors::Handle;
use super::errors::wrong_operands;
use super::memory_model::Direction;
use super::operands::Operands;
use super::packing::in_registers;
use super::reader::{Reader, Symbol};
use crate::base::error::{Result, bail};
use crate::kernel::{Place, ValueId};
use crate::values::layout::Layout;
use crate::values::scalar::Scalar;

#[derive(Clone)]
pub(super) enum Pointer {
    /// A part of a variable that is known while reading.
    Place(Place),
    /// A part of whichever buffer of an array the handle picks. The place is that in its first buffer.
    Element { handle: Handle, place: Place },
    /// A texel, for an atomic.
    Texel { handle: Handle, coordinate: ValueId },
    /// A pointer that is a value at run time.
    Address(Address),
}

impl Pointer {
    /// The values that it is made of.
    pub fn values(&mut self) -> Vec<&mut ValueId> {
        match self {
            Self::Place(place) => place.indices.iter_mut().collect(),
            Self::Element { handle, place } => handle.index.iter_mut().chain(&mut place.indices).collect(),
            Self::Texel { handle, coordinate } => handle.index.iter_mut().chain([coordinate]).collect(),
            Self::Address(address) => vec![&mut address.value],
        }
    }

    /// The type that it points to. That of a texel is not known yet.
    pub fn pointee(&self) -> Option<&Arc<Layout>> {
        match self {
            Self::Place(place) | Self::Element { place, .. } => Some(&place.access.layout),
            Self::Texel { .. } => None,
            Self::Address(address) => Some(&address.pointee),
        }
    }
}

impl From<Pointer> for Symbol {
    fn from(pointer: Pointer) -> Self {
        match pointer {
            Pointer::Place(place) => Self::Pointer(place),
            pointer => Self::Indirect(pointer),
        }
    }
}

/// What is done through a pointer, and the instruction that asks for it.
#[derive(Clone, Copy)]
pub(super) enum MemoryOp<'i> {
    Load(&'i Instruction),
    Store(&'i Instruction, ValueId),
    Atomic(&'i Instruction),
}

impl MemoryOp<'_> {
    pub fn writes(self) -> bool {
        match self {
            Self::Load(_) => false,
            Self::Store(..) => true,
            Self::Atomic(instruction) => instruction.op() != Op::AtomicLoad,
        }
    }
}

impl Reader<'_> {
    pub(super) fn pointer(&mut self, id: Word) -> Result<Pointer> {
        match self.symbol(id)? {
            Symbol::Pointer(place) => Ok(Pointer::Place(place)),
            Symbol::Indirect(pointer) => Ok(pointer),
            Symbol::Value(_) | Symbol::Undefined(_) => self.address_in(id).map(Pointer::Address),
            _ => bail!(Unsupported, "using a resource or a built-in as a pointer is not supported"),
        }
    }

    /// Narrows a pointer to one of the elements or fields that it points to.
    pub(super) fn index_pointer(&mut self, pointer: &mut Pointer, index: ValueId) -> Result<()> {
        match pointer {
            Pointer::Place(place) | Pointer::Element { place, .. } => self.index_into(place, index),
            Pointer::Address(address) => self.index_address(address, index),
            Pointer::Texel { .. } => Err(wrong_operands(Op::AccessChain)),
        }
    }

    /// Moves a pointer to an element of an array on by `count` elements.
    pub(super) fn advance_pointer(&mut self, pointer: &mut Pointer, count: ValueId) -> Result<()> {
        match pointer {
            _ if self.known_word(count) == Some(0) => Ok(()),
            Pointer::Place(place) | Pointer::Element { place, .. } => self.advance_place(place, count),
            Pointer::Address(address) => self.advance_address(address, count),
            Pointer::Texel { .. } => Err(wrong_operands(Op::PtrAccessChain)),
        }
    }

    /// Follows the place's path again from its variable, and adds `count` to the last index.
    fn advance_place(&mut self, place: &mut Place, count: ValueId) -> Result<()> {
        let mut run_time_indices = place.indices.iter().copied();
        let mut indices = Vec::new();
        for step in &place.access.path {
            indices.extend(step.map(|constant| self.index_constant(constant)).or_else(|| run_time_indices.next()));
        }
        let Some(last) = indices.pop() else {
            bail!(Unsupported, "moving a pointer that is not inside an array is not supported");
        };

        let last = self.convert(last, Scalar::U32)?;
        let count = self.convert(count, Scalar::U32)?;
        indices.push(self.emit_binary(Op::IAdd, last, count));
        *place = self.whole_variable(place.access.variable);
        for index in indices {
            self.index_into(place, index)?;
        }
        Ok(())
    }

    /// Emits an access, and returns the value that it gives.
    pub(super) fn access(&mut self, pointer: &Pointer, op: MemoryOp) -> Result<Option<ValueId>> {
        if let Pointer::Place(place) = pointer {
            return self.access_place(place.clone(), op);
        }
        let result = match op {
            MemoryOp::Load(_) => pointer.pointee().map(|pointee| in_registers(pointee)),
            MemoryOp::Atomic(instruction) if instruction.result_id.is_some() => Some(self.result_layout(instruction)?),
            MemoryOp::Atomic(_) | MemoryOp::Store(..) => None,
        };

        match pointer {
            Pointer::Place(place) => self.access_place(place.clone(), op),
            Pointer::Address(address) => self.access_address(address, op, result),
            Pointer::Element { handle, place } => self.for_descriptor(*handle, result, &mut |reader, descriptor| {
                let mut place = place.clone();
                place.access.variable = reader.buffer_variable(descriptor)?;
                reader.access_place(place, op)
            }),
            Pointer::Texel { handle, coordinate } => self.for_descriptor(*handle, result, &mut |reader, descriptor| {
                let image = reader.image(descriptor)?;
                let place = reader.texel_at(&image, 0, *coordinate, None)?;
                reader.access_place(place, op)
            }),
        }
    }

    pub(super) fn access_place(&mut self, place: Place, op: MemoryOp) -> Result<Option<ValueId>> {
        match op {
            MemoryOp::Load(instruction) => {
                let value = self.emit_load(place)?;
                self.apply_memory_operands(instruction, Direction::Read)?;
                Ok(Some(value))
            }
            MemoryOp::Store(instruction, value) => {
                self.emit_store(place, value)?;
                self.apply_memory_operands(instruction, Direction::Write)?;
                Ok(None)
            }
            MemoryOp::Atomic(instruction) => self.emit_atomic(instruction, place),
        }
    }

    /// Emits a load through a pointer.
    pub(super) fn load_through(&mut self, pointer: &Pointer, instruction: &Instruction) -> Result<ValueId> {
        self.access(pointer, MemoryOp::Load(instruction))?.ok_or_else(|| wrong_operands(instruction.op()))
    }
}
