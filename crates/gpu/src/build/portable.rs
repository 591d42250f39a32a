//! Substitutes for the instructions that wgpu's SPIR-V front end cannot read, or reads wrongly.
//!
//! A module is *portable* if it goes through that front end, and not straight to a Vulkan driver: see
//! [`Builder::is_portable`].

use lanescope_core::kernel::ValueId;
use lanescope_core::values::layout::{Components, Layout};
use lanescope_core::values::scalar::{Scalar, ScalarKind};
use rspirv::spirv::{GlslStd450Op as Glsl, Op, Word};

use super::builder::Builder;
use super::types::component_scalar;
use super::values::ScalarId;

/// The position of the exponent field in a single-precision float.
const EXPONENT_SHIFT: u32 = f32::MANTISSA_DIGITS - 1;
const EXPONENT_MASK: u32 = 0xff << EXPONENT_SHIFT;
/// The biased exponent of the floats in `0.5..1.0`, which is the range of the fraction that `frexp` gives.
const EXPONENT_OF_A_HALF: u32 = 126;

/// The two results of `modf` or `frexp` for one scalar.
struct SplitFloat {
    fraction: Word,
    /// The whole part for `modf`, and the exponent for `frexp`.
    rest: Word,
}

impl Builder<'_> {
    /// Whether `ModfStruct` or `FrexpStruct` needs a substitute.
    ///
    /// wgpu's front end reads neither. A Vulkan driver reads both, but only with a 32-bit exponent, and naga compiles
    /// WGSL's `frexp` with an exponent as wide as the float.
    pub fn must_expand_modf_or_frexp(&self, function: Glsl, result: &Layout) -> bool {
        let has_non_32_bit_exponent = result.any_scalar(&|scalar| scalar.kind == ScalarKind::Int && scalar.bits != 32);
        self.is_portable() || (function == Glsl::FrexpStruct && has_non_32_bit_exponent)
    }

    /// Computes `modf` or `frexp` one component at a time. `result` is the struct that holds the two results.
    pub fn expand_modf_or_frexp(&mut self, function: Glsl, value: Word, result: &Layout) -> Word {
        let Layout::Struct { fields, .. } = result else { return value };
        let [fraction_field, rest_field] = fields.as_slice() else { return value };
        let rest_scalar = component_scalar(&rest_field.layout);

        let mut fractions = Vec::new();
        let mut rests = Vec::new();
        for component in self.extract_scalars(value, &fraction_field.layout) {
            let split =
                if function == Glsl::ModfStruct { self.modf(component) } else { self.frexp(component, rest_scalar) };
            fractions.push(split.fraction);
            rests.push(split.rest);
        }

        let fraction = self.compose(&fractions, &fraction_field.layout);
        let rest = self.compose(&rests, &rest_field.layout);
        self.compose(&[fraction, rest], result)
    }

    fn modf(&mut self, value: ScalarId) -> SplitFloat {
        let ty = self.scalar_type(value.scalar);
        let whole = self.glsl_op(Glsl::Trunc, ty, &[value.id]);
        let fraction = self.asm.op(Op::FSub, ty, &[value.id, whole]);
        SplitFloat { fraction, rest: whole }
    }

    /// Computes `frexp` from the bits of a single-precision float. A subnormal counts as zero.
    fn frexp(&mut self, value: ScalarId, exponent_scalar: Scalar) -> SplitFloat {
        if value.scalar.bits == 64 {
            self.report_missing("`frexp` of 64-bit floats through wgpu");
        }
        let float_type = self.scalar_type(value.scalar);
        let single_type = self.scalar_type(Scalar { bits: 32, ..value.scalar });
        let single = self.convert_float(value.id, float_type, single_type);
        let bits = self.asm.uint_op(Op::Bitcast, &[single]);

        let zero = self.asm.uint_constant(0);
        let exponent_field = self.asm.uint_op_imm(Op::BitwiseAnd, bits, EXPONENT_MASK);
        let sign_and_mantissa = self.asm.uint_op_imm(Op::BitwiseAnd, bits, !EXPONENT_MASK);
        let is_zero = self.asm.bool_op(Op::IEqual, &[exponent_field, zero]);
        let biased_exponent = self.asm.uint_op_imm(Op::ShiftRightLogical, exponent_field, EXPONENT_SHIFT);

        let fraction = self.asm.uint_op_imm(Op::BitwiseOr, sign_and_mantissa, EXPONENT_OF_A_HALF << EXPONENT_SHIFT);
        let exponent = self.asm.uint_op_imm(Op::ISub, biased_exponent, EXPONENT_OF_A_HALF);
        let fraction = self.asm.uint_op(Op::Select, &[is_zero, zero, fraction]);
        let exponent = self.asm.uint_op(Op::Select, &[is_zero, zero, exponent]);

        let fraction = self.asm.op(Op::Bitcast, single_type, &[fraction]);
        let exponent_type = self.scalar_type(exponent_scalar);
        let conversion = if exponent_scalar.bits == 32 { Op::Bitcast } else { Op::SConvert };
        let exponent = self.asm.op(conversion, exponent_type, &[exponent]);
        SplitFloat { fraction: self.convert_float(fraction, single_type, float_type), rest: exponent }
    }

    fn convert_float(&mut self, value: Word, from_type: Word, to_type: Word) -> Word {
        if from_type == to_type { value } else { self.asm.op(Op::FConvert, to_type, &[value]) }
    }

    /// Writes `SClamp` or `UClamp` with operands of the matching signedness.
    ///
    /// wgpu's front end takes the signedness from the operands' types, and not from the instruction. The two can
    /// disagree in the code that naga writes to pack bytes.
    pub fn clamp_with_casts(&mut self, function: Glsl, arguments: &[ValueId], layout: &Layout) -> Word {
        let kind = if function == Glsl::SClamp { ScalarKind::Int } else { ScalarKind::Uint };
        let Components { scalar, count } =
            layout.as_components().unwrap_or(Components { scalar: Scalar::U32, count: 1 });
        let result_type = self.value_type(layout);
        let clamp_type = self.value_type(&Layout::vector(Scalar { kind, ..scalar }, count));

        let mut operands = Vec::new();
        for &argument in arguments {
            let id = self.id_of(argument);
            let ty = self.type_of(argument);
            operands.push(self.bitcast(id, ty, clamp_type));
        }
        let clamped = self.glsl_op(function, clamp_type, &operands);
        self.bitcast(clamped, clamp_type, result_type)
    }

    /// Stands in for `OpQuantizeToF16`. Packing a float as a half and unpacking it rounds it in the same way.
    pub fn quantize_by_packing(&mut self, value: Word, layout: &Layout) -> Word {
        let mut rounded = Vec::new();
        for component in self.extract_scalars(value, layout) {
            let float_type = self.scalar_type(component.scalar);
            let pair_type = self.value_type(&Layout::vector(component.scalar, 2));
            let uint = self.asm.uint_type();

            let pair = self.asm.op(Op::CompositeConstruct, pair_type, &[component.id, component.id]);
            let packed = self.glsl_op(Glsl::PackHalf2x16, uint, &[pair]);
            let unpacked = self.glsl_op(Glsl::UnpackHalf2x16, pair_type, &[packed]);
            rounded.push(self.asm.op(Op::CompositeExtract, float_type, &[unpacked, 0]));
        }
        self.compose(&rounded, layout)
    }
}
