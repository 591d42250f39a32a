//! Finds the ids of the kernel's values, takes values apart and puts them together again.
//!
//! Probes and emulated shuffles move a value of any type as a list of 32-bit words.

use lanescope_core::kernel::ValueId;
use lanescope_core::values::layout::Layout;
use lanescope_core::values::scalar::{Scalar, ScalarKind};
use rspirv::spirv::{GlslStd450Op, Op, Word};

use super::builder::Builder;
use crate::capabilities::Feature;

/// The id of a value, with its layout.
#[derive(Clone, Copy)]
pub struct Operand<'l> {
    pub id: Word,
    pub layout: &'l Layout,
}

/// The id of a scalar value, with its kind and width.
#[derive(Clone, Copy)]
pub struct ScalarId {
    pub id: Word,
    pub scalar: Scalar,
}

/// The kernel's values.
impl<'k> Builder<'k> {
    /// The id of a value. A constant is declared on its first use.
    pub fn id_of(&mut self, value: ValueId) -> Word {
        let declared = &self.kernel.values[value];
        match &declared.constant {
            Some(words) => self.constant(&declared.layout, words),
            None => self.value_ids[value.index()],
        }
    }

    pub fn ids_of(&mut self, values: &[ValueId]) -> Vec<Word> {
        values.iter().map(|&value| self.id_of(value)).collect()
    }

    pub fn layout_of(&self, value: ValueId) -> &'k Layout {
        &self.kernel.values[value].layout
    }

    pub fn type_of(&mut self, value: ValueId) -> Word {
        self.value_type(self.layout_of(value))
    }

    /// Reinterprets a 32-bit integer of either signedness as a `u32`. A constant stays a constant.
    pub fn as_uint(&mut self, value: ValueId) -> Word {
        let id = self.id_of(value);
        if let Some(words) = &self.kernel.values[value].constant {
            return self.asm.uint_constant(words[0]);
        }
        let ty = self.type_of(value);
        let uint = self.asm.uint_type();
        self.bitcast(id, ty, uint)
    }
}

/// Composites.
impl Builder<'_> {
    /// Extracts the elements or members of a composite.
    pub fn extract_parts<'l>(&mut self, composite: Word, layout: &'l Layout) -> Vec<Operand<'l>> {
        let mut parts = Vec::new();
        for (index, member) in layout.members().enumerate() {
            let ty = self.value_type(member.layout);
            let id = self.asm.op(Op::CompositeExtract, ty, &[composite, index as u32]);
            parts.push(Operand { id, layout: member.layout });
        }
        parts
    }

    /// Extracts every scalar of a value, in declaration order.
    pub fn extract_scalars(&mut self, id: Word, layout: &Layout) -> Vec<ScalarId> {
        if let Layout::Scalar(scalar) = *layout {
            return vec![ScalarId { id, scalar }];
        }
        let mut scalars = Vec::new();
        for part in self.extract_parts(id, layout) {
            scalars.extend(self.extract_scalars(part.id, part.layout));
        }
        scalars
    }

    /// Builds a value from its elements or members. A scalar is its own only element.
    pub fn compose(&mut self, parts: &[Word], layout: &Layout) -> Word {
        let ty = self.value_type(layout);
        match layout {
            Layout::Scalar(_) => parts[0],
            _ => self.asm.op(Op::CompositeConstruct, ty, parts),
        }
    }

    /// Chooses between two values of any type by one bool. Before SPIR-V 1.4, `OpSelect` can do that only for scalars.
    pub fn select(&mut self, condition: Word, if_true: Word, if_false: Word, layout: &Layout) -> Word {
        let ty = self.value_type(layout);
        if let Layout::Scalar(_) = layout {
            return self.asm.op(Op::Select, ty, &[condition, if_true, if_false]);
        }

        let true_parts = self.extract_parts(if_true, layout);
        let false_parts = self.extract_parts(if_false, layout);
        let mut selected = Vec::new();
        for (true_part, false_part) in true_parts.iter().zip(&false_parts) {
            selected.push(self.select(condition, true_part.id, false_part.id, true_part.layout));
        }
        self.asm.op(Op::CompositeConstruct, ty, &selected)
    }
}

/// Scalars as 32-bit words.
impl Builder<'_> {
    /// Reinterprets the bits of a value, unless it already has the wanted type.
    pub fn bitcast(&mut self, value: Word, from_type: Word, to_type: Word) -> Word {
        if from_type == to_type { value } else { self.asm.op(Op::Bitcast, to_type, &[value]) }
    }

    /// Gives the bits of a scalar as one word or two, low word first. A narrow scalar is zero-extended.
    pub fn scalar_to_words(&mut self, value: ScalarId) -> Vec<Word> {
        let ScalarId { id, scalar } = value;
        if scalar.kind == ScalarKind::Bool {
            let one = self.asm.uint_constant(1);
            let zero = self.asm.uint_constant(0);
            return vec![self.asm.uint_op(Op::Select, &[id, one, zero])];
        }

        // A device with 16-bit floats need not have the 16-bit integers that a bitcast would go through.
        let is_half = scalar.kind == ScalarKind::Float && scalar.bits == 16;
        if is_half && (self.is_portable() || !self.device.has(Feature::Int16)) {
            return vec![self.pack_half(id)];
        }

        let unsigned_type = self.scalar_type(Scalar { kind: ScalarKind::Uint, ..scalar });
        let bits = if scalar.kind == ScalarKind::Uint { id } else { self.asm.op(Op::Bitcast, unsigned_type, &[id]) };
        match scalar.bits {
            32 => vec![bits],
            64 => {
                let word_bits = self.asm.uint_constant(u32::BITS);
                let shifted = self.asm.op(Op::ShiftRightLogical, unsigned_type, &[bits, word_bits]);
                let low = self.asm.uint_op(Op::UConvert, &[bits]);
                let high = self.asm.uint_op(Op::UConvert, &[shifted]);
                vec![low, high]
            }
            _ => vec![self.asm.uint_op(Op::UConvert, &[bits])],
        }
    }

    /// Gives the bits of a 16-bit float as the low half of a word, by way of a 32-bit float.
    fn pack_half(&mut self, half: Word) -> Word {
        let single = Scalar { kind: ScalarKind::Float, bits: 32 };
        let single_type = self.scalar_type(single);
        let pair_type = self.value_type(&Layout::vector(single, 2));
        let uint = self.asm.uint_type();

        let widened = self.asm.op(Op::FConvert, single_type, &[half]);
        let zero = self.scalar_constant(single.with_bits(0));
        let pair = self.asm.op(Op::CompositeConstruct, pair_type, &[widened, zero]);
        self.glsl_op(GlslStd450Op::PackHalf2x16, uint, &[pair])
    }

    /// The reverse of [`Self::scalar_to_words`].
    pub fn scalar_from_words(&mut self, words: &[Word], scalar: Scalar) -> Word {
        let ty = self.scalar_type(scalar);
        if scalar.kind == ScalarKind::Bool {
            let zero = self.asm.uint_constant(0);
            return self.asm.bool_op(Op::INotEqual, &[words[0], zero]);
        }
        if scalar.bits == 64 {
            let pair_type = self.asm.uint_vector_type(2);
            let pair = self.asm.op(Op::CompositeConstruct, pair_type, words);
            return self.asm.op(Op::Bitcast, ty, &[pair]);
        }

        let unsigned_type = self.scalar_type(Scalar { kind: ScalarKind::Uint, ..scalar });
        let bits = if scalar.bits == 32 { words[0] } else { self.asm.op(Op::UConvert, unsigned_type, words) };
        self.bitcast(bits, unsigned_type, ty)
    }
}
