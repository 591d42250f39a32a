//! The GLSL.std.450 functions. They come from `libm`, so that every machine gives the same bits.

use half::f16;
use rspirv::spirv::GlslStd450Op as Glsl;

use super::arithmetic::across;
use super::{Decoder, mislayoutn};
use crate::base::error::{Error, Result};
use crate::kernel::{Operator, ValueId};
use crate::sim::program::{Cell, Slot, Special};
use crate::values::layout::Layout;
use crate::values::rounding::nearest_f16;
use crate::values::scalar::Scalar;

/// `result` is the type that the value is then rounded to.
fn float_function(function: Glsl, result: Scalar) -> Option<fn(&[f64]) -> f64> {
    Some(match function {
        Glsl::Round | Glsl::RoundEven => |v| v[0].round_ties_even(),
        Glsl::Trunc => |v| v[0].trunc(),
        Glsl::FAbs => |v| v[0].abs(),
        Glsl::FSign => |v| if v[0] == 0.0 { v[0] } else { v[0].signum() },
        Glsl::Floor => |v| v[0].floor(),
        Glsl::Ceil => |v| v[0].ceil(),
        Glsl::Fract => |v| v[0] - v[0].floor(),
        Glsl::Radians => |v| v[0].to_radians(),
        Glsl::Degrees => |v| v[0].to_degrees(),
        Glsl::Sin => |v| libm::sin(v[0]),
        Glsl::Cos => |v| libm::cos(v[0]),
        Glsl::Tan => |v| libm::tan(v[0]),
        Glsl::Asin => |v| libm::asin(v[0]),
        Glsl::Acos => |v| libm::acos(v[0]),
        Glsl::Atan => |v| libm::atan(v[0]),
        Glsl::Sinh => |v| libm::sinh(v[0]),
        Glsl::Cosh => |v| libm::cosh(v[0]),
        Glsl::Tanh => |v| libm::tanh(v[0]),
        Glsl::Asinh => |v| libm::asinh(v[0]),
        Glsl::Acosh => |v| libm::acosh(v[0]),
        Glsl::Atanh => |v| libm::atanh(v[0]),
        Glsl::Atan2 => |v| libm::atan2(v[0], v[1]),
        Glsl::Pow => |v| libm::pow(v[0], v[1]),
        Glsl::Exp => |v| libm::exp(v[0]),
        Glsl::Log => |v| libm::log(v[0]),
        Glsl::Exp2 => |v| libm::exp2(v[0]),
        Glsl::Log2 => |v| libm::log2(v[0]),
        Glsl::Sqrt => |v| v[0].sqrt(),
        Glsl::InverseSqrt => |v| v[0].sqrt().recip(),
        Glsl::FMin | Glsl::NMin => |v| v[0].min(v[1]),
        Glsl::FMax | Glsl::NMax => |v| v[0].max(v[1]),
        Glsl::FClamp | Glsl::NClamp => |v| v[0].max(v[1]).min(v[2]),
        Glsl::FMix => |v| v[0] * (1.0 - v[2]) + v[1] * v[2],
        Glsl::Step => |v| if v[1] < v[0] { 0.0 } else { 1.0 },
        Glsl::SmoothStep => |v| {
            let t = ((v[2] - v[0]) / (v[1] - v[0])).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        },
        // As an f64, the sum could be rounded onto a tie of f32. A sum near a tie of f16 is always exact.
        Glsl::Fma if result.bits == 32 => |v| libm::fmaf(v[0] as f32, v[1] as f32, v[2] as f32).into(),
        Glsl::Fma => |v| libm::fma(v[0], v[1], v[2]),
        Glsl::Ldexp => |v| libm::ldexp(v[0], v[1] as i32),
        _ => return None,
    })
}

fn integer_function(function: Glsl) -> Option<fn(Scalar, &[u64]) -> u64> {
    fn clamp(scalar: Scalar, v: &[u64], signed: bool) -> u64 {
        Operator::Min { signed }.apply(scalar, Operator::Max { signed }.apply(scalar, v[0], v[1]), v[2])
    }
    fn highest(bits: u64) -> u64 {
        bits.checked_ilog2().map_or(u64::MAX, u64::from)
    }
    Some(match function {
        Glsl::SAbs => |s, v| s.sign_extend(v[0]).unsigned_abs(),
        Glsl::SSign => |s, v| s.sign_extend(v[0]).signum() as u64,
        Glsl::UMin => |_, v| v[0].min(v[1]),
        Glsl::UMax => |_, v| v[0].max(v[1]),
        Glsl::SMin => |s, v| Operator::Min { signed: true }.apply(s, v[0], v[1]),
        Glsl::SMax => |s, v| Operator::Max { signed: true }.apply(s, v[0], v[1]),
        Glsl::UClamp => |s, v| clamp(s, v, false),
        Glsl::SClamp => |s, v| clamp(s, v, true),
        Glsl::FindILsb => |_, v| highest(v[0] & v[0].wrapping_neg()),
        Glsl::FindUMsb => |_, v| highest(v[0]),
        Glsl::FindSMsb => |s, v| highest(if s.sign_extend(v[0]) < 0 { !v[0] & s.mask() } else { v[0] }),
        _ => return None,
    })
}

/// How a packed word holds each float.
#[derive(Clone, Copy)]
enum Packing {
    Half,
    /// Bits, and whether it is signed.
    Normalized(u8, bool),
}

impl Packing {
    fn of(function: Glsl) -> Option<Self> {
        Some(match function {
            Glsl::PackHalf2x16 | Glsl::UnpackHalf2x16 => Self::Half,
            Glsl::PackSnorm4x8 | Glsl::UnpackSnorm4x8 => Self::Normalized(8, true),
            Glsl::PackUnorm4x8 | Glsl::UnpackUnorm4x8 => Self::Normalized(8, false),
            Glsl::PackSnorm2x16 | Glsl::UnpackSnorm2x16 => Self::Normalized(16, true),
            Glsl::PackUnorm2x16 | Glsl::UnpackUnorm2x16 => Self::Normalized(16, false),
            _ => return None,
        })
    }

    fn field(self) -> Scalar {
        use crate::values::scalar::ScalarKind::{Int, Uint};
        match self {
            Self::Half => Scalar { kind: Uint, bits: 16 },
            Self::Normalized(bits, signed) => Scalar { kind: if signed { Int } else { Uint }, bits },
        }
    }

    /// WGSL rounds a tie up. SPIR-V leaves that open, and devices round to even.
    fn pack(self, value: f64, ties_up: bool) -> u64 {
        if let Self::Half = self {
            return nearest_f16(value).to_bits().into();
        }
        let (least, most) = self.field().range();
        let scaled = value.clamp(least.max(-1) as f64, 1.0) * most as f64;
        let rounded = if ties_up { (scaled + 0.5).floor() } else { scaled.round_ties_even() };
        rounded as i64 as u64 & self.field().mask()
    }

    fn unpack(self, bits: u64) -> f64 {
        match self {
            Self::Half => f16::from_bits(bits as u16).into(),
            Self::Normalized(..) => (self.field().with(bits).to_f64() / self.field().range().1 as f64).max(-1.0),
        }
    }
}

impl Decoder<'_> {
    pub(super) fn glsl(&mut self, function: Glsl, arguments: &[ValueId], layout: &Layout) -> Result<Vec<Slot>> {
        let inputs = arguments.iter().map(|&value| self.cells(value)).collect::<Result<Vec<_>>>()?;
        if !(1..=3).contains(&inputs.len()) || inputs.iter().any(|cells| !(1..=16).contains(&cells.len())) {
            return Err(mislayoutn());
        }
        let cells = match function {
            Glsl::PackDouble2x32 | Glsl::UnpackDouble2x32 => inputs.concat(),
            Glsl::ModfStruct | Glsl::FrexpStruct => self.two_parts(function, &inputs[0], layout),
            _ => self.glsl_cells(function, &inputs, layout)?,
        };
        Ok(cells.into_iter().flat_map(Cell::slots).collect())
    }

    fn two_parts(&mut self, function: Glsl, input: &[Cell], layout: &Layout) -> Vec<Cell> {
        let parts: [fn(&[f64]) -> f64; 2] = match function {
            Glsl::ModfStruct => [|v| v[0].fract(), |v| v[0].trunc()],
            _ => [|v| libm::frexp(v[0]).0, |v| libm::frexp(v[0]).1.into()],
        };
        let sources = parts.into_iter().flat_map(|part| input.iter().map(move |&cell| (part, cell)));
        sources.zip(layout.leaves(0)).map(|((part, cell), (_, scalar))| self.floats(scalar, vec![cell], part)).collect()
    }

    fn glsl_cells(&mut self, function: Glsl, inputs: &[Vec<Cell>], layout: &Layout) -> Result<Vec<Cell>> {
        let ((scalar, count), from) = (layout.components().ok_or_else(mislayoutn)?, inputs[0][0].scalar);
        if let Some(cells) = self.geometry(function, inputs, scalar, count as usize)? {
            return Ok(cells);
        }
        let ties_up = self.kernel.debug_info.rules.packs_round_up;
        let component = |index: usize| match (
            float_function(function, scalar),
            integer_function(function),
            Packing::of(function),
        ) {
            (Some(function), ..) => Ok(self.floats(scalar, across(inputs, index), function)),
            (_, Some(function), _) => {
                Ok(self.lanes(scalar, across(inputs, index), Special::None, move |bits| function(from, bits)))
            }
            (.., Some(packing)) if count == 1 => {
                let (bits, count) = (u32::from(packing.field().bits), inputs[0].len());
                let pack = move |values: &[u64]| {
                    values[..count]
                        .iter()
                        .rev()
                        .fold(0, |word: u64, value| word << bits | packing.pack(from.decode_float(*value), ties_up))
                };
                Ok(self.lanes(scalar, inputs[0].clone(), Special::None, pack))
            }
            (.., Some(packing)) => {
                let shift = u32::from(packing.field().bits) * index as u32;
                Ok(self.lanes(scalar, across(inputs, 0), Special::None, move |word| {
                    scalar.encode_float(packing.unpack(word[0].wrapping_shr(shift)))
                }))
            }
            _ => Err(Error::new(format!("the simulator does not support the function {function:?}"))),
        };
        (0..count as usize).map(component).collect()
    }
}
