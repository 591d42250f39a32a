//! Reads access chains, loads and stores.

use rspirv::dr::Instruction;
use rspirv::spirv::{BuiltIn, Op, Word};

use super::descriptors::{DescriptorId, Handle};
use super::errors::wrong_operands;
use super::operands::Operands;
use super::packing::{WORD_BYTES, in_registers};
use super::pointers::{MemoryOp, Pointer};
use super::reader::{PendingStore, Reader, Symbol};
use super::sites::SiteValues;
use crate::base::error::{Result, bail};
use crate::base::limits;
use crate::kernel::{Bound, Operation, Place, SiteKind, Space, ValueId, VariableId, built_in_components};
use crate::values::layout::{Layout, List};
use crate::values::scalar::{Scalar, ScalarKind};

impl Reader<'_> {
    pub(super) fn read_access_chain(&mut self, instruction: &Instruction) -> Result<()> {
        let base = instruction.id(0)?;
        let indices = self.values(&instruction.ids_from(1))?;
        let (pointer, indices) = match (self.symbol(base)?, indices.as_slice()) {
            (Symbol::BuiltIn { built_in, component: None }, &[index]) => {
                let component = Some(self.index_as_32_bits(index)?);
                return self.define(instruction, Symbol::BuiltIn { built_in, component });
            }
            (Symbol::Opaque(opaque), indices) => {
                let element = self.index_opaque(opaque, indices)?;
                return self.define(instruction, element);
            }
            (Symbol::BufferArray(array), [element, indices @ ..]) => {
                (self.pointer_to_buffer(array, *element)?, indices)
            }
            (_, indices) => (self.pointer(base)?, indices),
        };
        self.define_as_part(instruction, pointer, indices)
    }

    /// Reads an `OpPtrAccessChain`, whose first index moves the pointer itself.
    pub(super) fn read_pointer_access_chain(&mut self, instruction: &Instruction) -> Result<()> {
        let mut pointer = self.pointer(instruction.id(0)?)?;
        let count = self.value(instruction.id(1)?)?;
        self.advance_pointer(&mut pointer, count)?;
        let indices = self.values(&instruction.ids_from(2))?;
        self.define_as_part(instruction, pointer, &indices)
    }

    fn define_as_part(&mut self, instruction: &Instruction, mut pointer: Pointer, indices: &[ValueId]) -> Result<()> {
        for &index in indices {
            self.index_pointer(&mut pointer, index)?;
        }
        self.define(instruction, pointer.into())
    }

    /// A pointer to the whole of one buffer of an array.
    fn pointer_to_buffer(&mut self, variable: Word, element: ValueId) -> Result<Pointer> {
        let index = self.convert(element, Scalar::U32)?;
        let handle = Handle { variable, index: Some(index) };
        let known = self.known_element(handle)?;
        let buffer = self.buffer_variable(DescriptorId { variable, element: known.or(Some(0)) })?;
        let place = self.whole_variable(buffer);
        Ok(if known.is_some() { Pointer::Place(place) } else { Pointer::Element { handle, place } })
    }

    /// Converts an integer of any width to one of 32 bits.
    pub(super) fn index_as_32_bits(&mut self, index: ValueId) -> Result<ValueId> {
        let Layout::Scalar(scalar) = *self.values[index].layout else {
            return Err(wrong_operands(Op::AccessChain));
        };
        if scalar.bits == 32 {
            return Ok(index);
        }
        if let Some(words) = &self.values[index].constant {
            return Ok(self.index_constant(words[0]));
        }
        let convert = if scalar.kind == ScalarKind::Int { Op::SConvert } else { Op::UConvert };
        Ok(self.emit_compute(convert, vec![index], Layout::Scalar(Scalar { bits: 32, ..scalar })))
    }

    /// Narrows a place to one of its elements or fields.
    ///
    /// A constant index goes into the offset only if it is known to be in bounds. Any other stays dynamic, so that the
    /// engines check it.
    pub(super) fn index_into(&mut self, place: &mut Place, index: ValueId) -> Result<()> {
        let index = self.index_as_32_bits(index)?;
        let access = &mut place.access;
        let composite = access.layout.clone();
        let is_runtime_array = matches!(*composite, Layout::List(List { len: None, .. }));

        if !is_runtime_array
            && let Some(&[constant]) = self.values[index].constant.as_deref()
            && let Some(member) = composite.member(constant)
        {
            access.path.push(Some(constant));
            access.offset += member.offset;
            access.layout = member.layout.clone();
        } else if let Layout::List(list) = &*composite {
            access.path.push(None);
            access.bounds.push(Bound { len: list.len, stride: list.stride });
            access.layout = list.element.clone();
            place.indices.push(index);
        } else {
            return Err(wrong_operands(Op::AccessChain));
        }
        Ok(())
    }

    pub(super) fn read_load(&mut self, instruction: &Instruction) -> Result<()> {
        let pointer = instruction.id(0)?;
        let loaded = match self.symbol(pointer)? {
            Symbol::BuiltIn { built_in, component } => {
                let value = self.emit_built_in(built_in, component);
                Symbol::Value(self.cast_to_result_type(value, instruction)?)
            }
            opaque @ Symbol::Opaque(_) => opaque,
            _ => {
                let pointer = self.pointer(pointer)?;
                Symbol::Value(self.load_through(&pointer, instruction)?)
            }
        };
        self.define(instruction, loaded)
    }

    pub(super) fn read_store(&mut self, instruction: &Instruction) -> Result<()> {
        let value = self.value(instruction.id(1)?)?;
        let target = self.pointer(instruction.id(0)?)?;
        self.access(&target, MemoryOp::Store(instruction, value)).map(drop)
    }

    pub(super) fn read_copy_memory(&mut self, instruction: &Instruction) -> Result<()> {
        let source = self.pointer(instruction.id(1)?)?;
        let value = self.load_through(&source, instruction)?;
        let target = self.pointer(instruction.id(0)?)?;
        self.access(&target, MemoryOp::Store(instruction, value)).map(drop)
    }

    /// A phi loads the local in which its predecessors leave their values. Until now, its id has pointed to that local.
    pub(super) fn read_phi(&mut self, instruction: &Instruction) -> Result<()> {
        let local = self.pointer(instruction.result()?)?;
        let value = self.load_through(&local, instruction)?;
        self.define(instruction, Symbol::Value(value))
    }

    pub(super) fn read_array_length(&mut self, instruction: &Instruction) -> Result<()> {
        let length = match self.pointer(instruction.id(0)?)? {
            Pointer::Place(place) => Some(self.emit_length(place.access.variable)?),
            Pointer::Element { handle, .. } => {
                self.for_descriptor(handle, Some(Layout::Scalar(Scalar::U32).into()), &mut |reader, descriptor| {
                    let buffer = reader.buffer_variable(descriptor)?;
                    reader.emit_length(buffer).map(Some)
                })?
            }
            Pointer::Texel { .. } | Pointer::Address(_) => None,
        };
        let Some(unsigned) = length else {
            bail!(Unsupported, "the length of an array behind a variable pointer is not supported");
        };
        let length = self.cast_to_result_type(unsigned, instruction)?;
        self.define(instruction, Symbol::Value(length))
    }

    fn emit_length(&mut self, buffer: VariableId) -> Result<ValueId> {
        if let Some(len) = self.length_in_range(buffer) {
            return Ok(self.index_constant(len));
        }
        if self.debug_info.variables[buffer].layout.runtime_array().is_none() {
            return Err(wrong_operands(Op::ArrayLength));
        }
        Ok(self.emit_value(Operation::Length(buffer), Layout::Scalar(Scalar::U32)))
    }

    pub(super) fn emit_built_in(&mut self, built_in: BuiltIn, component: Option<ValueId>) -> ValueId {
        let whole =
            self.emit_value(Operation::BuiltIn(built_in), Layout::vector(Scalar::U32, built_in_components(built_in)));
        match component {
            Some(index) => self.emit_compute(Op::VectorExtractDynamic, vec![whole, index], Layout::Scalar(Scalar::U32)),
            None => whole,
        }
    }

    /// The engines give built-ins and lengths as unsigned integers, while a module may declare them as signed.
    fn cast_to_result_type(&mut self, value: ValueId, instruction: &Instruction) -> Result<ValueId> {
        let layout = self.result_layout(instruction)?;
        if layout == self.values[value].layout {
            return Ok(value);
        }
        Ok(self.emit_compute(Op::Bitcast, vec![value], layout))
    }

    /// Emits a load, which has a site unless it is from a local.
    pub(super) fn emit_load(&mut self, place: Place) -> Result<ValueId> {
        let layout = &place.access.layout;
        let bytes = u64::from(layout.words()) * u64::from(WORD_BYTES);
        if layout.runtime_array().is_some() || bytes > limits::VARIABLE_BYTES {
            bail!(Unsupported, "loading the whole of `{layout}` at once is not supported");
        }

        let value = self.emit_value(Operation::Load(place.clone()), in_registers(layout));
        let variable = &mut self.debug_info.variables[place.access.variable];
        variable.usage.read = true;
        if variable.space != Space::Local {
            let recorded = SiteValues { indices: &place.indices, value: Some(value), ..SiteValues::default() };
            self.add_site(SiteKind::Load(place.access), recorded);
        }
        Ok(value)
    }

    /// Emits a store, which has a site unless it is to a hidden local.
    pub(super) fn emit_store(&mut self, place: Place, value: ValueId) -> Result<()> {
        self.emit_store_without_site(place.clone(), value)?;
        let variable = &self.debug_info.variables[place.access.variable];
        if variable.name.is_empty() {
            return Ok(());
        }
        let kind = match variable.space {
            Space::Local => SiteKind::Assign(place.access),
            Space::Shared | Space::Buffer => SiteKind::Store(place.access),
        };
        self.add_site(kind, SiteValues { indices: &place.indices, value: Some(value), ..SiteValues::default() });
        Ok(())
    }

    pub(super) fn emit_store_without_site(&mut self, place: Place, value: ValueId) -> Result<()> {
        if !have_same_scalar_widths(&place.access.layout, &self.values[value].layout) {
            return Err(wrong_operands(Op::Store));
        }
        self.debug_info.variables[place.access.variable].usage.written = true;
        self.emit(Operation::Store(place, value), None);
        Ok(())
    }

    pub(super) fn emit_pending_store(&mut self, store: PendingStore) -> Result<()> {
        let value = self.value(store.value)?;
        self.emit_store_without_site(self.whole_variable(store.variable), value)
    }
}

/// Whether a value of one type can be stored as the other, scalar by scalar. Their offsets and names may differ.
fn have_same_scalar_widths(a: &Layout, b: &Layout) -> bool {
    let widths = |layout: &Layout| layout.fixed_scalars().into_iter().map(|placed| placed.scalar.bits);
    a.words() == b.words() && (a == b || widths(a).eq(widths(b)))
}
