//! The functions of GLSL.std.450, the extended instruction set that every shading language compiles its math to.
//!
//! Transcendental functions come from `libm`, not from the system, so that every machine gives the same bits.

use rspirv::spirv::GlslStd450Op as Glsl;

use super::packing::PackedFormat;
use super::{Decoder, Operand, all_scalars, components_at, slots_of_scalars, wrong_types};
use crate::base::error::{Result, bail};
use crate::kernel::{Operator, ValueId};
use crate::sim::definedness::{MAX_INPUTS, TaintRule};
use crate::sim::program::{Register, Slot};
use crate::values::layout::Layout;
use crate::values::scalar::Scalar;

/// No function has more arguments than `clamp` or `mix`.
const MAX_ARGUMENTS: usize = 3;

/// Computes one component of a result from that component of each argument.
type FloatFunction = fn(&[f64]) -> f64;
/// The same for integers, which come as the bits of the given type.
type IntegerFunction = fn(Scalar, &[u64]) -> u64;

impl Decoder<'_> {
    /// Decodes a call of a function, and returns the slots of its result.
    pub(super) fn decode_glsl(&mut self, function: Glsl, arguments: &[ValueId], result: &Layout) -> Result<Vec<Slot>> {
        let operands = self.operands(arguments)?;
        let have_valid_sizes = operands.iter().all(|operand| (1..=MAX_INPUTS).contains(&operand.scalars.len()));
        if !have_valid_sizes || !(1..=MAX_ARGUMENTS).contains(&operands.len()) {
            return Err(wrong_types());
        }

        let scalars = match function {
            // A double is held as its two words already.
            Glsl::PackDouble2x32 | Glsl::UnpackDouble2x32 => all_scalars(&operands),
            Glsl::ModfStruct => self.emit_two_results([|x| x[0].fract(), |x| x[0].trunc()], &operands[0], result),
            Glsl::FrexpStruct => self.emit_two_results([significand, exponent], &operands[0], result),
            _ => self.decode_numeric_function(function, &operands, result)?,
        };
        Ok(slots_of_scalars(&scalars))
    }

    /// Appends a function that returns a struct of two members, each with one component for each of the operand's.
    fn emit_two_results(&mut self, members: [FloatFunction; 2], operand: &Operand, result: &Layout) -> Vec<Register> {
        let mut result_scalars = result.fixed_scalars().into_iter();
        let mut registers = Vec::new();
        for member in members {
            for (&input, placed) in operand.scalars.iter().zip(&mut result_scalars) {
                registers.push(self.emit_float_function(placed.scalar, vec![input], member));
            }
        }
        registers
    }

    /// Decodes a function that returns a scalar, a vector or a matrix.
    fn decode_numeric_function(
        &mut self,
        function: Glsl,
        operands: &[Operand],
        result: &Layout,
    ) -> Result<Vec<Register>> {
        let result = result.as_components().ok_or_else(wrong_types)?;
        if let Some(components) = self.decode_geometric(function, operands, result)? {
            return Ok(components);
        }

        if let Some(format) = PackedFormat::of(function) {
            let operand = &operands[0].scalars;
            if result.count == 1 {
                return Ok(vec![self.emit_pack(format, operand, result.scalar)]);
            }
            return Ok(self.emit_unpack(format, operand[0], result));
        }

        (0..result.count as usize)
            .map(|index| self.decode_scalar_function(function, components_at(operands, index), result.scalar))
            .collect()
    }

    /// Decodes one component of a function that works on each component alone.
    fn decode_scalar_function(&mut self, function: Glsl, inputs: Vec<Register>, result: Scalar) -> Result<Register> {
        if let Some(compute) = float_function(function, result) {
            return Ok(self.emit_float_function(result, inputs, compute));
        }
        if let Some(compute) = integer_function(function) {
            let input = inputs[0].scalar;
            return Ok(self.emit_per_lane(result, inputs, TaintRule::Whole, move |bits| compute(input, bits)));
        }
        bail!(Unsupported, "the simulator does not support the function {function:?}")
    }
}

/// The formula of a function on floats. `result` is the type that its value is then rounded to.
fn float_function(function: Glsl, result: Scalar) -> Option<FloatFunction> {
    Some(match function {
        Glsl::Round | Glsl::RoundEven => |x| x[0].round_ties_even(),
        Glsl::Trunc => |x| x[0].trunc(),
        Glsl::FAbs => |x| x[0].abs(),
        Glsl::FSign => |x| if x[0] == 0.0 { x[0] } else { x[0].signum() },
        Glsl::Floor => |x| x[0].floor(),
        Glsl::Ceil => |x| x[0].ceil(),
        Glsl::Fract => |x| x[0] - x[0].floor(),
        Glsl::Radians => |x| x[0].to_radians(),
        Glsl::Degrees => |x| x[0].to_degrees(),
        Glsl::Sin => |x| libm::sin(x[0]),
        Glsl::Cos => |x| libm::cos(x[0]),
        Glsl::Tan => |x| libm::tan(x[0]),
        Glsl::Asin => |x| libm::asin(x[0]),
        Glsl::Acos => |x| libm::acos(x[0]),
        Glsl::Atan => |x| libm::atan(x[0]),
        Glsl::Sinh => |x| libm::sinh(x[0]),
        Glsl::Cosh => |x| libm::cosh(x[0]),
        Glsl::Tanh => |x| libm::tanh(x[0]),
        Glsl::Asinh => |x| libm::asinh(x[0]),
        Glsl::Acosh => |x| libm::acosh(x[0]),
        Glsl::Atanh => |x| libm::atanh(x[0]),
        Glsl::Atan2 => |x| libm::atan2(x[0], x[1]),
        Glsl::Pow => |x| libm::pow(x[0], x[1]),
        Glsl::Exp => |x| libm::exp(x[0]),
        Glsl::Log => |x| libm::log(x[0]),
        Glsl::Exp2 => |x| libm::exp2(x[0]),
        Glsl::Log2 => |x| libm::log2(x[0]),
        Glsl::Sqrt => |x| x[0].sqrt(),
        Glsl::InverseSqrt => |x| x[0].sqrt().recip(),
        Glsl::FMin | Glsl::NMin => |x| x[0].min(x[1]),
        Glsl::FMax | Glsl::NMax => |x| x[0].max(x[1]),
        Glsl::FClamp | Glsl::NClamp => |x| x[0].max(x[1]).min(x[2]),
        Glsl::FMix => |x| x[0] * (1.0 - x[2]) + x[1] * x[2],
        Glsl::Step => |x| if x[1] < x[0] { 0.0 } else { 1.0 },
        Glsl::SmoothStep => |x| smoothstep(x[0], x[1], x[2]),
        // As an f64, the sum could be rounded onto a tie of f32. A sum near a tie of f16 is always exact.
        Glsl::Fma if result.bits == 32 => |x| libm::fmaf(x[0] as f32, x[1] as f32, x[2] as f32).into(),
        Glsl::Fma => |x| libm::fma(x[0], x[1], x[2]),
        Glsl::Ldexp => |x| libm::ldexp(x[0], x[1] as i32),
        _ => return None,
    })
}

fn smoothstep(low_edge: f64, high_edge: f64, x: f64) -> f64 {
    let t = ((x - low_edge) / (high_edge - low_edge)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn significand(x: &[f64]) -> f64 {
    let (significand, _) = libm::frexp(x[0]);
    significand
}

fn exponent(x: &[f64]) -> f64 {
    let (_, exponent) = libm::frexp(x[0]);
    exponent.into()
}

/// The formula of a function on integers. The name of the function says whether they are signed, not their type.
fn integer_function(function: Glsl) -> Option<IntegerFunction> {
    const SIGNED_MIN: Operator = Operator::Min { signed: true };
    const SIGNED_MAX: Operator = Operator::Max { signed: true };

    Some(match function {
        Glsl::SAbs => |scalar, x| scalar.sign_extend(x[0]).unsigned_abs(),
        Glsl::SSign => |scalar, x| scalar.sign_extend(x[0]).signum() as u64,
        Glsl::UMin => |_, x| x[0].min(x[1]),
        Glsl::UMax => |_, x| x[0].max(x[1]),
        Glsl::UClamp => |_, x| x[0].max(x[1]).min(x[2]),
        Glsl::SMin => |scalar, x| SIGNED_MIN.apply(scalar, x[0], x[1]),
        Glsl::SMax => |scalar, x| SIGNED_MAX.apply(scalar, x[0], x[1]),
        Glsl::SClamp => |scalar, x| SIGNED_MIN.apply(scalar, SIGNED_MAX.apply(scalar, x[0], x[1]), x[2]),
        Glsl::FindILsb => |_, x| lowest_set_bit(x[0]),
        Glsl::FindUMsb => |_, x| highest_set_bit(x[0]),
        Glsl::FindSMsb => |scalar, x| highest_bit_unlike_sign(scalar.sign_extend(x[0])),
        _ => return None,
    })
}

/// What a search for a bit gives if there is none. It is -1 at any width.
const NO_BIT_FOUND: u64 = u64::MAX;

fn lowest_set_bit(bits: u64) -> u64 {
    if bits == 0 { NO_BIT_FOUND } else { bits.trailing_zeros().into() }
}

fn highest_set_bit(bits: u64) -> u64 {
    bits.checked_ilog2().map_or(NO_BIT_FOUND, u64::from)
}

fn highest_bit_unlike_sign(value: i64) -> u64 {
    highest_set_bit(if value < 0 { !value } else { value } as u64)
}
