//! Functions that wgpu's SPIR-V front end cannot read, written out in those that it can.

use rspirv::spirv::{GlslStd450Op as Glsl, Op, Word};

use super::Builder;
use crate::Feature;
use lanescope_core::kernel::ValueId;
use lanescope_core::values::layout::Layout;
use lanescope_core::values::scalar::{Scalar, ScalarKind};

impl Builder<'_> {
    /// naga also gives `frexp` an exponent as wide as its float, which Vulkan does not take.
    pub(super) fn lacks_two_parts(&self, function: Glsl, pair: &Layout) -> bool {
        let odd_exponent = pair.holds(&|scalar| scalar.kind == ScalarKind::Int && scalar.bits != 32);
        !self.device.has(Feature::Passthrough) || function == Glsl::FrexpStruct && odd_exponent
    }

    /// `modf` or `frexp` of `value`, as a struct of the shape `pair`.
    pub(super) fn two_parts(&mut self, function: Glsl, value: Word, pair: &Layout) -> Word {
        let layouts: Vec<&Layout> = pair.parts().map(|(_, part)| &**part).collect();
        let Some((second, _)) = layouts[1].components() else { return value };
        let scalars = self.scalars(value, layouts[0]);
        let split = |(value, scalar): (Word, Scalar)| match function {
            Glsl::ModfStruct => self.modf(value, scalar),
            _ => self.frexp(value, scalar, second),
        };
        let (first, second): (Vec<Word>, Vec<Word>) = scalars.into_iter().map(split).unzip();
        let parts = [self.gather(&first, layouts[0]), self.gather(&second, layouts[1])];
        self.gather(&parts, pair)
    }

    fn modf(&mut self, value: Word, scalar: Scalar) -> (Word, Word) {
        let ty = self.scalar_type(scalar);
        let whole = self.glsl(Glsl::Trunc, ty, &[value]);
        (self.out.value(Op::FSub, ty, &[value, whole]), whole)
    }

    /// Goes through the bits of a single-precision float.
    fn frexp(&mut self, value: Word, scalar: Scalar, exponent: Scalar) -> (Word, Word) {
        const EXPONENT: u32 = 0xff << 23;
        /// The exponent field of numbers from a half up to one.
        const HALF: u32 = 126;
        if scalar.bits == 64 {
            self.refuse("`frexp` of 64-bit floats, as wgpu opens it");
        }
        let (own, single) = (self.scalar_type(scalar), self.scalar_type(Scalar { bits: 32, ..scalar }));
        let convert = |builder: &mut Self, value: Word, ty: Word| {
            if own == single { value } else { builder.out.value(Op::FConvert, ty, &[value]) }
        };
        let value = convert(self, value, single);
        let (bits, zero) = (self.out.number(Op::Bitcast, &[value]), self.out.uint(0));
        let (field, rest) = (self.out.by(Op::BitwiseAnd, bits, EXPONENT), self.out.by(Op::BitwiseAnd, bits, !EXPONENT));
        let (is_zero, biased) =
            (self.out.test(Op::IEqual, &[field, zero]), self.out.by(Op::ShiftRightLogical, field, 23));
        let (fraction, power) = (self.out.by(Op::BitwiseOr, rest, HALF << 23), self.out.by(Op::ISub, biased, HALF));
        let [fraction, power] = [fraction, power].map(|word| self.out.number(Op::Select, &[is_zero, zero, word]));
        let (fraction, int) = (self.out.value(Op::Bitcast, single, &[fraction]), self.scalar_type(exponent));
        let power = self.out.value(if exponent.bits == 32 { Op::Bitcast } else { Op::SConvert }, int, &[power]);
        (convert(self, fraction, own), power)
    }

    /// The front end takes the sign of a clamp from its types, which in naga's packing of bytes are mixed.
    pub(super) fn clamp(&mut self, function: Glsl, arguments: &[ValueId], layout: &Layout) -> Word {
        let kind = if function == Glsl::SClamp { ScalarKind::Int } else { ScalarKind::Uint };
        let (scalar, count) = layout.components().unwrap_or((Scalar::U32, 1));
        let (result, ty) = (self.ty(layout), self.ty(&Layout::vector(Scalar { kind, ..scalar }, count)));
        let retype = |&value: &ValueId| {
            let id = self.id(value);
            if self.type_of(value) == ty { id } else { self.out.value(Op::Bitcast, ty, &[id]) }
        };
        let arguments: Vec<Word> = arguments.iter().map(retype).collect();
        let clamped = self.glsl(function, ty, &arguments);
        if result == ty { clamped } else { self.out.value(Op::Bitcast, result, &[clamped]) }
    }

    /// Rounds to half precision by packing.
    pub(super) fn quantize(&mut self, value: Word, layout: &Layout) -> Word {
        let scalars = self.scalars(value, layout);
        let round = |(value, scalar): (Word, Scalar)| {
            let (float, pair, uint) =
                (self.scalar_type(scalar), self.ty(&Layout::vector(scalar, 2)), self.out.uint_type());
            let twice = self.out.value(Op::CompositeConstruct, pair, &[value, value]);
            let packed = self.glsl(Glsl::PackHalf2x16, uint, &[twice]);
            let unpacked = self.glsl(Glsl::UnpackHalf2x16, pair, &[packed]);
            self.out.value(Op::CompositeExtract, float, &[unpacked, 0])
        };
        let rounded: Vec<Word> = scalars.into_iter().map(round).collect();
        self.gather(&rounded, layout)
    }
}
