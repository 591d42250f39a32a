//! Declares the SPIR-V types and constants that stand for the kernel's layouts and numbers.
//!
//! An array or a struct has two types. In a buffer it needs offsets and strides, and everywhere else it must not have
//! them. [`Builder::buffer_struct_type`] gives the first, and [`Builder::value_type`] the second.

use lanescope_core::values::layout::{Layout, List, ListKind};
use lanescope_core::values::scalar::{Number, Scalar, ScalarKind};
use rspirv::spirv::{Capability, Decoration, Op, Word};

use super::builder::Builder;
use crate::capabilities::Feature;
use crate::literal::literal_words;

/// The type of the components of a scalar, a vector or a matrix. Any other layout counts as `u32`.
pub fn component_scalar(layout: &Layout) -> Scalar {
    layout.as_components().map_or(Scalar::U32, |components| components.scalar)
}

/// Types.
impl Builder<'_> {
    /// Declares a scalar type, and requires the feature that its width needs.
    pub fn scalar_type(&mut self, scalar: Scalar) -> Word {
        match (scalar.kind, scalar.bits) {
            (ScalarKind::Float, 16) => self.require_capability(Feature::Float16, Capability::Float16),
            (ScalarKind::Float, 64) => self.require_capability(Feature::Float64, Capability::Float64),
            (_, 8) => self.require_capability(Feature::Int8, Capability::Int8),
            (_, 16) => self.require_capability(Feature::Int16, Capability::Int16),
            (_, 64) => self.require_capability(Feature::Int64, Capability::Int64),
            _ => {}
        }

        let width = u32::from(scalar.bits);
        match scalar.kind {
            ScalarKind::Bool => self.asm.bool_type(),
            ScalarKind::Float => self.asm.unique_type(Op::TypeFloat, &[width]),
            ScalarKind::Int | ScalarKind::Uint => {
                let signedness = u32::from(scalar.kind == ScalarKind::Int);
                self.asm.unique_type(Op::TypeInt, &[width, signedness])
            }
        }
    }

    /// The type of a value outside buffers. Layouts that differ only in offsets and strides get the same type.
    pub fn value_type(&mut self, layout: &Layout) -> Word {
        match layout {
            Layout::Scalar(scalar) => self.scalar_type(*scalar),
            Layout::List(list) => {
                let element = self.value_type(&list.element);
                let length = list.len.unwrap_or(1);
                match list.kind {
                    ListKind::Vector => self.asm.unique_type(Op::TypeVector, &[element, length]),
                    ListKind::Matrix => self.asm.unique_type(Op::TypeMatrix, &[element, length]),
                    ListKind::Array | ListKind::Tile { .. } => {
                        let length = self.asm.uint_constant(length);
                        self.asm.unique_type(Op::TypeArray, &[element, length])
                    }
                }
            }
            Layout::Struct { fields, .. } => {
                let members: Vec<Word> = fields.iter().map(|field| self.value_type(&field.layout)).collect();
                self.asm.unique_type(Op::TypeStruct, &members)
            }
        }
    }

    /// Declares a new struct type with an explicit layout.
    pub fn buffer_struct_type(&mut self, layout: &Layout) -> Word {
        let members: Vec<Word> = layout.members().map(|member| self.buffer_type(member.layout)).collect();
        let ty = self.asm.distinct_type(Op::TypeStruct, &members);
        for (index, member) in layout.members().enumerate() {
            self.asm.decorate_member(ty, index as u32, Decoration::Offset, &[member.offset]);
            if let Some(matrix) = innermost_matrix(member.layout) {
                self.decorate_matrix_member(ty, index as u32, matrix);
            }
        }
        ty
    }

    /// SPIR-V puts the layout of a matrix on the struct member that holds it, and not on the matrix type.
    fn decorate_matrix_member(&mut self, struct_type: Word, member: u32, matrix: &List) {
        let Layout::List(column) = &*matrix.element else { return };
        let between_columns = matrix.stride;
        let between_rows = column.stride;
        let order = if between_rows > between_columns { Decoration::RowMajor } else { Decoration::ColMajor };
        self.asm.decorate_member(struct_type, member, order, &[]);
        self.asm.decorate_member(struct_type, member, Decoration::MatrixStride, &[between_columns.max(between_rows)]);
    }

    /// Finds or declares the type of a part of a buffer, with an explicit layout.
    fn buffer_type(&mut self, layout: &Layout) -> Word {
        if let Some(&ty) = self.buffer_types.get(layout) {
            return ty;
        }
        let ty = match layout {
            Layout::List(array) if array.kind == ListKind::Array => self.buffer_array_type(array),
            Layout::Struct { .. } => self.buffer_struct_type(layout),
            _ => {
                self.require_storage_of(component_scalar(layout));
                self.value_type(layout)
            }
        };
        self.buffer_types.insert(layout.clone(), ty);
        ty
    }

    fn buffer_array_type(&mut self, array: &List) -> Word {
        let element = self.buffer_type(&array.element);
        let ty = match array.len {
            Some(length) => {
                let length = self.asm.uint_constant(length);
                self.asm.distinct_type(Op::TypeArray, &[element, length])
            }
            None => self.asm.distinct_type(Op::TypeRuntimeArray, &[element]),
        };
        self.asm.decorate(ty, Decoration::ArrayStride, &[array.stride]);
        ty
    }

    /// Keeping a narrow scalar in a buffer is a feature of its own, apart from computing with it.
    fn require_storage_of(&mut self, scalar: Scalar) {
        match scalar.bits {
            8 => {
                self.require_capability(Feature::Storage8, Capability::StorageBuffer8BitAccess);
                self.asm.add_extension("SPV_KHR_8bit_storage");
            }
            16 => self.require_capability(Feature::Storage16, Capability::StorageBuffer16BitAccess),
            _ => {}
        }
    }
}

/// Constants.
impl Builder<'_> {
    pub fn scalar_constant(&mut self, number: Number) -> Word {
        let ty = self.scalar_type(number.scalar);
        match number.scalar.kind {
            ScalarKind::Bool if number.bits == 0 => self.asm.constant(Op::ConstantFalse, ty, &[]),
            ScalarKind::Bool => self.asm.constant(Op::ConstantTrue, ty, &[]),
            _ => self.asm.constant(Op::Constant, ty, &literal_words(number)),
        }
    }

    /// A constant of any type. `words` holds it as registers do, with each scalar in one word or two.
    pub fn constant(&mut self, layout: &Layout, words: &[u32]) -> Word {
        let ty = self.value_type(layout);
        if let Layout::Scalar(scalar) = layout {
            return self.scalar_constant(scalar.read(bytemuck::cast_slice(words), 0));
        }
        if words.iter().all(|&word| word == 0) {
            return self.asm.null_constant(ty);
        }

        let mut constituents = Vec::new();
        for member in layout.members() {
            let start = member.offset as usize / size_of::<u32>();
            let end = start + member.layout.words() as usize;
            constituents.push(self.constant(member.layout, &words[start..end]));
        }
        self.asm.constant(Op::ConstantComposite, ty, &constituents)
    }

    pub fn zero_constant(&mut self, layout: &Layout) -> Word {
        self.constant(layout, &vec![0; layout.words() as usize])
    }
}

/// The matrix that a layout is, or that it is an array of.
fn innermost_matrix(layout: &Layout) -> Option<&List> {
    match layout {
        Layout::List(list) if list.kind == ListKind::Matrix => Some(list),
        Layout::List(list) => innermost_matrix(&list.element),
        _ => None,
    }
}
