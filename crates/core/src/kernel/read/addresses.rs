//! Pointers that are values: device addresses, and variable pointers.
//!
//! Such a pointer is a `u64`. Its high word says which buffer or variable it points into, and its low word is a byte
//! offset there. An access chain on it is plain arithmetic. [`super::routes`] turns it into a place again.

use std::sync::Arc;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};

use super::errors::{malformed, wrong_operands};
use super::operands::Operands;
use super::packing::Packing;
use super::reader::{Reader, Symbol};
use crate::base::error::{Result, bail};
use crate::kernel::{Place, Position, Space, ValueId, VariableId};
use crate::values::layout::Layout;
use crate::values::scalar::{Scalar, ScalarKind};

/// The high word of a variable pointer into the kernel's first variable.
const FIRST_VARIABLE_TAG: u64 = 0x1000;

#[derive(Clone)]
pub(super) struct Address {
    pub value: ValueId,
    pub class: StorageClass,
    /// The type that it points to.
    pub pointee: Arc<Layout>,
    /// The bytes from that to the next of its kind.
    pub stride: u32,
    /// The type of a buffer of what the pointer pointed to, before any access chain.
    pub buffer_layout: Arc<Layout>,
    /// Where it points in such a buffer.
    pub position: Position,
    /// The name of the last field that an access chain picked.
    pub field: Option<String>,
}

/// The address of the start of a variable, as a variable pointer.
pub(super) fn variable_address(variable: VariableId) -> u64 {
    (FIRST_VARIABLE_TAG + u64::from(variable.0)) << u32::BITS
}

/// The storage class of a pointer type, if such pointers can be values.
pub(super) fn addressable_class(pointer_type: &Instruction) -> Option<StorageClass> {
    use StorageClass::{PhysicalStorageBuffer, StorageBuffer, Workgroup};
    match (pointer_type.op(), pointer_type.operands.first()) {
        (
            Op::TypePointer,
            Some(&Operand::StorageClass(class @ (PhysicalStorageBuffer | StorageBuffer | Workgroup))),
        ) => Some(class),
        _ => None,
    }
}

impl Reader<'_> {
    /// The pointer that the value with this id holds.
    pub(super) fn address_in(&mut self, id: Word) -> Result<Address> {
        let type_id = self.module.definition(id)?.result_type()?;
        let pointer_type = self.module.definition(type_id)?;
        let class = addressable_class(pointer_type).ok_or_else(|| malformed(format_args!("%{id} is not a pointer")))?;
        let value = self.value(id)?;
        if self.scalar_type_of(value)? != Scalar::U64 {
            return Err(malformed(format_args!("%{id} is not a pointer")));
        }

        let has_blocks = self.shared_blocks().next().is_some();
        let packing = if class == StorageClass::Workgroup && !has_blocks { Packing::Scalar } else { Packing::BUFFER };
        let packed = self.pack(pointer_type.id(1)?, packing)?;
        let declared_stride = self.module.decorated_number(type_id, Decoration::ArrayStride);
        let stride = declared_stride.unwrap_or(packed.size).max(packed.layout.size() as u32).max(1);
        let buffer_layout: Arc<Layout> = match &*packed.layout {
            Layout::Struct { .. } if packed.layout.runtime_array().is_some() => packed.layout.clone(),
            Layout::List(array) if array.len.is_none() => Layout::buffer_of(array.element.clone(), array.stride).into(),
            _ => Layout::buffer_of(packed.layout.clone(), stride).into(),
        };
        let strides = buffer_layout.runtime_array().map(|array| array.list.stride).into_iter().collect();
        let position = Position { offset: 0, strides };
        Ok(Address { value, class, pointee: packed.layout, stride, buffer_layout, position, field: None })
    }

    /// The value of a variable pointer to a place.
    pub(super) fn address_of(&mut self, place: &Place) -> Result<ValueId> {
        let access = &place.access;
        if self.debug_info.variables[access.variable].space == Space::Local {
            bail!(Unsupported, "keeping a pointer to a local variable as a value is not supported");
        }
        let start = variable_address(access.variable) + u64::from(access.offset);
        let mut address = self.scalar_constant(Scalar::U64.with_bits(start));
        for (&index, bound) in place.indices.iter().zip(&access.bounds) {
            address = self.add_scaled(address, index, bound.stride)?;
        }
        Ok(address)
    }

    /// Emits `address + index * stride`. SPIR-V takes every index as signed.
    pub(super) fn add_scaled(&mut self, address: ValueId, index: ValueId, stride: u32) -> Result<ValueId> {
        let signed = Scalar { kind: ScalarKind::Int, ..self.scalar_type_of(index)? };
        let index = self.convert(index, signed)?;
        let index = self.convert(index, Scalar::U64)?;
        let distance = self.emit_with_constant(Op::IMul, index, stride.into());
        Ok(self.emit_binary(Op::IAdd, address, distance))
    }

    pub(super) fn advance_address(&mut self, address: &mut Address, count: ValueId) -> Result<()> {
        address.value = self.add_scaled(address.value, count, address.stride)?;
        address.position.strides.push(address.stride);
        Ok(())
    }

    pub(super) fn index_address(&mut self, address: &mut Address, index: ValueId) -> Result<()> {
        match &*address.pointee.clone() {
            Layout::List(list) => {
                address.value = self.add_scaled(address.value, index, list.stride)?;
                address.position.strides.push(list.stride);
                address.pointee = list.element.clone();
                address.stride = list.stride;
            }
            Layout::Struct { fields, .. } => {
                let field = self.known_word(index).and_then(|index| fields.get(index as usize));
                let field = field.ok_or_else(|| wrong_operands(Op::AccessChain))?;
                address.value = self.emit_with_constant(Op::IAdd, address.value, field.offset.into());
                address.position.offset = address.position.offset.wrapping_add(field.offset);
                address.pointee = field.layout.clone();
                address.stride = field.layout.size() as u32;
                address.field = Some(field.name.clone());
            }
            Layout::Scalar(_) => return Err(wrong_operands(Op::AccessChain)),
        }
        Ok(())
    }

    /// Reads a conversion between a pointer and an integer.
    pub(super) fn read_pointer_conversion(&mut self, instruction: &Instruction) -> Result<()> {
        let value = self.value(instruction.id(0)?)?;
        let Layout::Scalar(to) = *self.result_layout(instruction)? else {
            return Err(wrong_operands(instruction.op()));
        };
        let unsigned = self.convert(value, Scalar { kind: ScalarKind::Uint, ..self.scalar_type_of(value)? })?;
        let converted = self.convert(unsigned, to)?;
        self.define(instruction, Symbol::Value(converted))
    }

    /// Reads `OpPtrEqual`, `OpPtrNotEqual` or `OpPtrDiff`.
    pub(super) fn read_pointer_comparison(&mut self, instruction: &Instruction) -> Result<()> {
        let left = self.value(instruction.id(0)?)?;
        let right = self.value(instruction.id(1)?)?;
        let result = match instruction.op() {
            Op::PtrEqual => self.emit_test(Op::IEqual, left, right),
            Op::PtrNotEqual => self.emit_test(Op::INotEqual, left, right),
            op => {
                let Layout::Scalar(to) = *self.result_layout(instruction)? else { return Err(wrong_operands(op)) };
                let stride = self.address_in(instruction.id(0)?)?.stride;
                let bytes = self.emit_binary(Op::ISub, left, right);
                let elements = self.emit_with_constant(Op::SDiv, bytes, stride.into());
                self.convert(elements, to)?
            }
        };
        self.define(instruction, Symbol::Value(result))
    }
}
