//! Declares the module's buffers, and reaches into the two that Lanescope adds.
//!
//! The kernel's buffers get the first bindings of set 0, in the order of its variables. The control buffer and the
//! record buffer follow.

use lanescope_core::kernel::{DebugInfo, Location, VariableId};
use lanescope_core::values::layout::{Field, Layout, List, ListKind};
use lanescope_core::values::scalar::Scalar;
use rspirv::spirv::{Decoration, Op, StorageClass, Word};

use super::builder::Builder;
use crate::record::CHUNK_WORDS;

/// An index into the control buffer or the record buffer.
#[derive(Clone, Copy)]
pub enum BufferIndex {
    Constant(u32),
    /// The sum of a value that is computed at run time and a constant.
    Relative {
        base: Word,
        offset: u32,
    },
}

impl Builder<'_> {
    pub fn declare_buffers(&mut self) {
        let debug_info = &self.kernel.debug_info;
        let mut binding = 0;
        for (variable, buffer) in debug_info.buffers() {
            // If the device lacks a type that the buffer holds, the error points at the buffer's first use.
            self.location = first_access(debug_info, variable);
            let id = self.declare_storage_buffer(binding, &buffer.layout);
            self.variable_ids[variable.index()] = Some(id);
            self.decorate_memory_qualifiers(variable, id);
            binding += 1;
        }

        let word = Layout::Scalar(Scalar::U32);
        let chunk = Layout::vector(Scalar::U32, CHUNK_WORDS);
        self.control_buffer = self.declare_storage_buffer(binding, &runtime_array_block(word));
        self.record_buffer = self.declare_storage_buffer(binding + 1, &runtime_array_block(chunk));
    }

    fn declare_storage_buffer(&mut self, binding: u32, block: &Layout) -> Word {
        let ty = self.buffer_struct_type(block);
        self.asm.decorate(ty, Decoration::Block, &[]);

        let id = self.asm.variable(StorageClass::StorageBuffer, ty);
        self.asm.decorate(id, Decoration::DescriptorSet, &[0]);
        self.asm.decorate(id, Decoration::Binding, &[binding]);
        id
    }

    /// Keeps the driver from assuming more about a buffer than the user's module lets it assume.
    fn decorate_memory_qualifiers(&mut self, buffer: VariableId, id: Word) {
        let variables = &self.kernel.debug_info.variables;
        let Some(binding) = self.kernel.bindings.iter().find(|binding| binding.variables.contains(&buffer)) else {
            return;
        };
        let is_written = binding.variables.iter().any(|&view| variables[view].usage.written);
        if !is_written {
            return;
        }

        // The kernel does not tell `coherent` from `volatile`, so the buffer gets both where the path allows that.
        if variables[buffer].usage.coherent {
            self.asm.decorate(id, Decoration::Coherent, &[]);
            if !self.is_portable() {
                self.asm.decorate(id, Decoration::Volatile, &[]);
            }
        }
        if binding.variables.len() > 1 {
            self.asm.decorate(id, Decoration::Aliased, &[]);
        }
    }

    pub fn read_control(&mut self, index: BufferIndex) -> Word {
        let uint = self.asm.uint_type();
        let pointer = self.element_pointer(self.control_buffer, uint, index);
        self.asm.uint_op(Op::Load, &[pointer])
    }

    pub fn write_control(&mut self, index: BufferIndex, value: Word) {
        let uint = self.asm.uint_type();
        let pointer = self.element_pointer(self.control_buffer, uint, index);
        self.asm.emit(Op::Store, &[pointer, value]);
    }

    /// Stores one chunk of the record buffer, given the ids of its words.
    pub fn write_chunk(&mut self, index: BufferIndex, words: &[Word]) {
        let chunk_type = self.asm.uint_vector_type(CHUNK_WORDS);
        let chunk = self.asm.op(Op::CompositeConstruct, chunk_type, words);
        let pointer = self.element_pointer(self.record_buffer, chunk_type, index);
        self.asm.emit(Op::Store, &[pointer, chunk]);
    }

    /// A pointer into a buffer whose block is a [`runtime_array_block`].
    fn element_pointer(&mut self, buffer: Word, element_type: Word, index: BufferIndex) -> Word {
        let index = match index {
            BufferIndex::Constant(index) => self.asm.uint_constant(index),
            BufferIndex::Relative { base, offset } => self.asm.uint_op_imm(Op::IAdd, base, offset),
        };
        let pointer_type = self.asm.pointer_type(StorageClass::StorageBuffer, element_type);
        let first_member = self.asm.uint_constant(0);
        self.asm.op(Op::AccessChain, pointer_type, &[buffer, first_member, index])
    }
}

/// The source line of the first site that accesses a variable.
fn first_access(debug_info: &DebugInfo, variable: VariableId) -> Option<Location> {
    let mut sites = debug_info.sites.iter();
    let site = sites.find(|site| site.kind.access().is_some_and(|access| access.variable == variable))?;
    Some(site.at)
}

/// A struct whose only member is a tightly packed runtime array.
fn runtime_array_block(element: Layout) -> Layout {
    let array = List { kind: ListKind::Array, len: None, stride: element.size() as u32, element: element.into() };
    let member = Field { name: String::new(), offset: 0, layout: Layout::List(array).into() };
    Layout::Struct { name: String::new(), fields: vec![member] }
}
