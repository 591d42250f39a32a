//! The GLSL.std.450 functions that pack a vector of floats into one word, and those that unpack it again.

use half::f16;
use rspirv::spirv::GlslStd450Op as Glsl;

use super::Decoder;
use crate::sim::definedness::TaintRule;
use crate::sim::program::Register;
use crate::values::layout::Components;
use crate::values::rounding::nearest_f16;
use crate::values::scalar::{Scalar, ScalarKind};

/// How a packed word holds each float. The first component is in the lowest bits.
#[derive(Clone, Copy)]
pub enum PackedFormat {
    Half,
    /// An integer of this type, whose largest value stands for 1.0. It is a snorm if signed, and else a unorm.
    Normalized(Scalar),
}

/// Which way a normalized value goes if it lies halfway between two integers.
#[derive(Clone, Copy)]
enum Ties {
    /// WGSL demands this.
    Up,
    /// SPIR-V leaves the direction open, and devices do this.
    ToEven,
}

impl PackedFormat {
    /// The format that a function packs or unpacks, if it does either.
    pub fn of(function: Glsl) -> Option<Self> {
        let normalized = |kind, bits| Self::Normalized(Scalar { kind, bits });
        Some(match function {
            Glsl::PackHalf2x16 | Glsl::UnpackHalf2x16 => Self::Half,
            Glsl::PackSnorm4x8 | Glsl::UnpackSnorm4x8 => normalized(ScalarKind::Int, 8),
            Glsl::PackUnorm4x8 | Glsl::UnpackUnorm4x8 => normalized(ScalarKind::Uint, 8),
            Glsl::PackSnorm2x16 | Glsl::UnpackSnorm2x16 => normalized(ScalarKind::Int, 16),
            Glsl::PackUnorm2x16 | Glsl::UnpackUnorm2x16 => normalized(ScalarKind::Uint, 16),
            _ => return None,
        })
    }

    /// The bits that one component takes.
    fn width(self) -> u32 {
        match self {
            Self::Half => 16,
            Self::Normalized(integer) => integer.bits.into(),
        }
    }

    fn pack(self, value: f64, ties: Ties) -> u64 {
        let Self::Normalized(integer) = self else { return nearest_f16(value).to_bits().into() };
        let min = if integer.kind == ScalarKind::Int { -1.0 } else { 0.0 };
        let scaled = value.clamp(min, 1.0) * integer.max_value() as f64;
        let rounded = match ties {
            Ties::Up => (scaled + 0.5).floor(),
            Ties::ToEven => scaled.round_ties_even(),
        };
        rounded as i64 as u64 & integer.mask()
    }

    /// Unpacks the component in the lowest bits.
    fn unpack(self, bits: u64) -> f64 {
        match self {
            Self::Half => f16::from_bits(bits as u16).into(),
            // The lowest snorm would be a little below -1.
            Self::Normalized(integer) => (integer.with_bits(bits).to_f64() / integer.max_value() as f64).max(-1.0),
        }
    }
}

impl Decoder<'_> {
    /// Appends an instruction that packs the components of a `vector` into a scalar of the type `result`.
    pub(super) fn emit_pack(&mut self, format: PackedFormat, vector: &[Register], result: Scalar) -> Register {
        let ties = if self.kernel.debug_info.rules.packs_round_up { Ties::Up } else { Ties::ToEven };
        let float = vector[0].scalar;
        let len = vector.len();
        self.emit_per_lane(result, vector.to_vec(), TaintRule::Whole, move |components| {
            let mut word = 0;
            for &component in components[..len].iter().rev() {
                word = (word << format.width()) | format.pack(float.decode_float(component), ties);
            }
            word
        })
    }

    /// Appends the instructions that unpack a `word` into the components of a vector.
    pub(super) fn emit_unpack(&mut self, format: PackedFormat, word: Register, result: Components) -> Vec<Register> {
        let float = result.scalar;
        let mut components = Vec::new();
        for index in 0..result.count {
            let shift = format.width() * index;
            let unpack = move |bits: &[u64]| float.encode_float(format.unpack(bits[0].wrapping_shr(shift)));
            components.push(self.emit_per_lane(float, vec![word], TaintRule::Whole, unpack));
        }
        components
    }
}
