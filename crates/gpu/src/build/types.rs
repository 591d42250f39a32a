//! Types and constants, and values as 32-bit words.

use rspirv::spirv::{Capability, Decoration, GlslStd450Op, Op, Word};

use super::Builder;
use crate::Feature;
use lanescope_core::values::layout::{Layout, List, ListKind};
use lanescope_core::values::scalar::{Number, Scalar, ScalarKind};

/// The matrix in a struct's member, which the member's decorations describe.
fn matrix_within(layout: &Layout) -> Option<&List> {
    match layout {
        Layout::List(list) if list.kind == ListKind::Matrix => Some(list),
        Layout::List(list) => matrix_within(&list.element),
        _ => None,
    }
}

impl Builder<'_> {
    pub(super) fn scalar_type(&mut self, scalar: Scalar) -> Word {
        match (scalar.kind, scalar.bits) {
            (ScalarKind::Float, 16) => self.need(Feature::Float16, Capability::Float16),
            (ScalarKind::Float, 64) => self.need(Feature::Float64, Capability::Float64),
            (_, 8) => self.need(Feature::Int8, Capability::Int8),
            (_, 16) => self.need(Feature::Int16, Capability::Int16),
            (_, 64) => self.need(Feature::Int64, Capability::Int64),
            _ => {}
        }
        match scalar.kind {
            ScalarKind::Bool => self.out.bool_type(),
            ScalarKind::Float => self.out.ty(Op::TypeFloat, &[scalar.bits.into()]),
            kind => self.out.ty(Op::TypeInt, &[scalar.bits.into(), u32::from(kind == ScalarKind::Int)]),
        }
    }

    /// The type of a value. It has no layout, so types of the same structure are one.
    pub(super) fn ty(&mut self, layout: &Layout) -> Word {
        match layout {
            Layout::Scalar(scalar) => self.scalar_type(*scalar),
            Layout::List(list) => {
                let (element, len) = (self.ty(&list.element), list.len.unwrap_or(1));
                let (op, len) = match list.kind {
                    ListKind::Vector => (Op::TypeVector, len),
                    ListKind::Matrix => (Op::TypeMatrix, len),
                    ListKind::Array => (Op::TypeArray, self.out.uint(len)),
                };
                self.out.ty(op, &[element, len])
            }
            Layout::Struct { fields, .. } => {
                let members: Vec<Word> = fields.iter().map(|field| self.ty(&field.layout)).collect();
                self.out.ty(Op::TypeStruct, &members)
            }
        }
    }

    /// The type of a part of a buffer, with its layout.
    pub(super) fn laid_type(&mut self, layout: &Layout) -> Word {
        if let Some(&ty) = self.types.get(layout) {
            return ty;
        }
        let ty = match layout {
            Layout::List(list) if list.kind == ListKind::Array => {
                let operands =
                    [self.laid_type(&list.element)].into_iter().chain(list.len.map(|len| self.out.uint(len)));
                let ty = self.out.distinct_type(
                    if list.len.is_some() { Op::TypeArray } else { Op::TypeRuntimeArray },
                    &operands.collect::<Vec<_>>(),
                );
                self.out.decorate(ty, Decoration::ArrayStride, &[list.stride]);
                ty
            }
            Layout::Struct { .. } => self.laid_struct(layout),
            _ => {
                match layout.components().map(|(scalar, _)| scalar.bits) {
                    Some(8) => {
                        self.need(Feature::Storage8, Capability::StorageBuffer8BitAccess);
                        self.out.extensions.insert("SPV_KHR_8bit_storage");
                    }
                    Some(16) => self.need(Feature::Storage16, Capability::StorageBuffer16BitAccess),
                    _ => {}
                }
                self.ty(layout)
            }
        };
        *self.types.entry(layout.clone()).or_insert(ty)
    }

    pub(super) fn laid_struct(&mut self, layout: &Layout) -> Word {
        let members: Vec<Word> = layout.parts().map(|(_, member)| self.laid_type(member)).collect();
        let ty = self.out.distinct_type(Op::TypeStruct, &members);
        for ((offset, member), index) in layout.parts().zip(0..) {
            self.out.decorate_member(ty, index, Decoration::Offset, &[offset]);
            if let Some(matrix) = matrix_within(member)
                && let Layout::List(column) = &*matrix.element
            {
                let order = if column.stride > matrix.stride { Decoration::RowMajor } else { Decoration::ColMajor };
                self.out.decorate_member(ty, index, order, &[]);
                self.out.decorate_member(ty, index, Decoration::MatrixStride, &[matrix.stride.max(column.stride)]);
            }
        }
        ty
    }

    pub(super) fn number(&mut self, number: Number) -> Word {
        let ty = self.scalar_type(number.scalar);
        match number.scalar.kind {
            ScalarKind::Bool => {
                self.out.constant(if number.bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, ty, &[])
            }
            // A narrow signed constant fills its word with its sign.
            ScalarKind::Int if number.scalar.bits < 32 => {
                self.out.constant(Op::Constant, ty, &[number.to_integer() as u32])
            }
            _ => self.out.constant(Op::Constant, ty, &number.words().collect::<Vec<_>>()),
        }
    }

    pub(super) fn constant(&mut self, layout: &Layout, words: &[u32]) -> Word {
        let ty = self.ty(layout);
        match layout {
            Layout::Scalar(scalar) => self.number(scalar.read(bytemuck::cast_slice(words), 0)),
            _ if words.iter().all(|word| *word == 0) => self.out.null(ty),
            _ => {
                let part = |(offset, part): (u32, &std::sync::Arc<Layout>)| {
                    self.constant(part, &words[offset as usize / 4..][..part.words() as usize])
                };
                let parts: Vec<Word> = layout.parts().map(part).collect();
                self.out.constant(Op::ConstantComposite, ty, &parts)
            }
        }
    }

    /// The elements or fields of a value, each with its shape.
    pub(super) fn parts<'s>(&mut self, value: Word, layout: &'s Layout) -> Vec<(Word, &'s Layout)> {
        let extract = |((_, part), index): ((u32, &'s std::sync::Arc<Layout>), u32)| {
            let ty = self.ty(part);
            (self.out.value(Op::CompositeExtract, ty, &[value, index]), &**part)
        };
        layout.parts().zip(0..).map(extract).collect()
    }

    /// Every scalar of a value, in declaration order.
    pub(super) fn scalars(&mut self, value: Word, layout: &Layout) -> Vec<(Word, Scalar)> {
        match layout {
            Layout::Scalar(scalar) => vec![(value, *scalar)],
            _ => self.parts(value, layout).into_iter().flat_map(|(part, layout)| self.scalars(part, layout)).collect(),
        }
    }

    /// The bits of a scalar, low word first.
    pub(super) fn split(&mut self, value: Word, scalar: Scalar) -> Vec<Word> {
        if scalar.kind == ScalarKind::Bool {
            let (one, zero) = (self.out.uint(1), self.out.uint(0));
            return vec![self.out.number(Op::Select, &[value, one, zero])];
        }
        // A device with 16-bit floats need not have 16-bit integers.
        if (scalar.kind, scalar.bits) == (ScalarKind::Float, 16)
            && !(self.device.has(Feature::Int16) && self.device.has(Feature::Passthrough))
        {
            let single = Scalar { bits: 32, ..scalar };
            let (float, pair, uint) =
                (self.scalar_type(single), self.ty(&Layout::vector(single, 2)), self.out.uint_type());
            let halves = [self.out.value(Op::FConvert, float, &[value]), self.number(single.with(0))];
            let halves = self.out.value(Op::CompositeConstruct, pair, &halves);
            return vec![self.glsl(GlslStd450Op::PackHalf2x16, uint, &[halves])];
        }
        let unsigned = self.scalar_type(Scalar { kind: ScalarKind::Uint, ..scalar });
        let bits =
            if scalar.kind == ScalarKind::Uint { value } else { self.out.value(Op::Bitcast, unsigned, &[value]) };
        let mut halves = vec![bits];
        if scalar.bits == 64 {
            let by = self.out.uint(32);
            halves.push(self.out.value(Op::ShiftRightLogical, unsigned, &[bits, by]));
        }
        halves
            .into_iter()
            .map(|half| if scalar.bits == 32 { half } else { self.out.number(Op::UConvert, &[half]) })
            .collect()
    }

    /// The reverse of [`Self::split`].
    pub(super) fn join(&mut self, words: &[Word], scalar: Scalar) -> Word {
        let ty = self.scalar_type(scalar);
        if scalar.kind == ScalarKind::Bool {
            let zero = self.out.uint(0);
            return self.out.test(Op::INotEqual, &[words[0], zero]);
        }
        if let &[low, high] = words {
            let pair = self.out.uint_vector_type(2);
            let pair = self.out.value(Op::CompositeConstruct, pair, &[low, high]);
            return self.out.value(Op::Bitcast, ty, &[pair]);
        }
        let unsigned = self.scalar_type(Scalar { kind: ScalarKind::Uint, ..scalar });
        let bits = if scalar.bits == 32 { words[0] } else { self.out.value(Op::UConvert, unsigned, words) };
        if ty == unsigned { bits } else { self.out.value(Op::Bitcast, ty, &[bits]) }
    }

    /// A scalar or vector, from its components.
    pub(super) fn gather(&mut self, components: &[Word], layout: &Layout) -> Word {
        let ty = self.ty(layout);
        if matches!(layout, Layout::Scalar(_)) {
            components[0]
        } else {
            self.out.value(Op::CompositeConstruct, ty, components)
        }
    }
}
