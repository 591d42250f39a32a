//! Emits the rounding that a store to a texture does. [`Format::quantize`] does the same to the data of a scenario.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::reader::Reader;
use crate::base::error::{Result, bail};
use crate::kernel::ValueId;
use crate::texture::{Encoding, Format};
use crate::values::scalar::Scalar;

/// The bits of an `f32` that hold its exponent.
const EXPONENT_MASK: u64 = 0x7F80_0000;

impl Reader<'_> {
    /// The value that a channel holds once `value` has been stored to it.
    pub(super) fn emit_quantization(&mut self, format: Format, channel: usize, value: ValueId) -> Result<ValueId> {
        if format.width(channel) >= u32::BITS {
            return Ok(value);
        }
        let quantized = match format.encoding {
            Encoding::Srgb => bail!(Unsupported, "a kernel cannot store to a texture of the format {format}"),
            Encoding::Uint => {
                let highest = self.index_constant(format.max_code(channel) as u32);
                self.emit_function(Glsl::UMin, &[value, highest])
            }
            Encoding::Sint => {
                let [lowest, highest] = format.range(channel).map(|end| self.int_constant(end as i64));
                self.emit_function(Glsl::SClamp, &[value, lowest, highest])
            }
            Encoding::Unorm | Encoding::Snorm => self.round_to_even_steps(format, channel, value),
            Encoding::Float => self.round_to_half(format, channel, value)?,
            Encoding::Ufloat => self.round_to_unsigned_float(format, channel, value)?,
        };
        if !matches!(format.encoding, Encoding::Uint | Encoding::Sint) {
            self.unquantized.insert(quantized, value);
        }
        Ok(quantized)
    }

    fn clamp_to_range(&mut self, format: Format, channel: usize, value: ValueId) -> ValueId {
        let [lowest, highest] = format.range(channel).map(|end| self.float_constant(end));
        self.emit_function(Glsl::FClamp, &[value, lowest, highest])
    }

    fn round_to_even_steps(&mut self, format: Format, channel: usize, value: ValueId) -> ValueId {
        let zero = self.float_constant(0.0);
        let is_number = self.emit_test(Op::FOrdEqual, value, value);
        let number = self.emit_select(is_number, value, zero);
        let clamped = self.clamp_to_range(format, channel, number);

        let max_code = self.float_constant(format.max_code(channel) as f64);
        let scaled = self.emit_binary(Op::FMul, clamped, max_code);
        let rounded = self.emit_function(Glsl::RoundEven, &[scaled]);
        // By way of an integer, a small negative value becomes a zero without a sign.
        let code = self.emit_conversion(Op::ConvertFToS, rounded, Scalar::I32);
        let code = self.emit_conversion(Op::ConvertSToF, code, Scalar::F32);
        self.emit_binary(Op::FDiv, code, max_code)
    }

    /// A conversion to 16 bits and back would not do, because NVIDIA's compiler removes such a pair.
    fn round_to_half(&mut self, format: Format, channel: usize, value: ValueId) -> Result<ValueId> {
        let rounded = self.round_to_last_place(format, channel, value)?;
        let magnitude = self.emit_function(Glsl::FAbs, &[rounded]);
        let highest = self.float_constant(format.range(channel)[1]);
        let fits = self.emit_test(Op::FOrdLessThanEqual, magnitude, highest);
        // This makes a value that is too large infinite, and keeps a NaN.
        let largest = self.float_constant(f32::MAX.into());
        let overflowed = self.emit_binary(Op::FMul, value, largest);
        Ok(self.emit_select(fits, rounded, overflowed))
    }

    /// A NaN and +∞ stay as they are.
    fn round_to_unsigned_float(&mut self, format: Format, channel: usize, value: ValueId) -> Result<ValueId> {
        let clamped = self.clamp_to_range(format, channel, value);
        let rounded = self.round_to_last_place(format, channel, clamped)?;
        let largest = self.float_constant(f32::MAX.into());
        let is_ordinary = self.emit_test(Op::FOrdLessThanEqual, value, largest);
        Ok(self.emit_select(is_ordinary, rounded, value))
    }

    /// Rounds to a multiple of the last place of a small float, which the value's own exponent gives.
    fn round_to_last_place(&mut self, format: Format, channel: usize, value: ValueId) -> Result<ValueId> {
        let bits = self.convert(value, Scalar::U32)?;
        let exponent = self.emit_with_constant(Op::BitwiseAnd, bits, EXPONENT_MASK);
        let power_of_two = self.convert(exponent, Scalar::F32)?;
        let last_place_of_one = self.float_constant(format.spacing(channel, 1.0));
        let normal_spacing = self.emit_binary(Op::FMul, power_of_two, last_place_of_one);
        let subnormal_spacing = self.float_constant(format.spacing(channel, 0.0));
        let spacing = self.emit_function(Glsl::FMax, &[normal_spacing, subnormal_spacing]);

        let places = self.emit_binary(Op::FDiv, value, spacing);
        let whole_places = self.emit_function(Glsl::RoundEven, &[places]);
        Ok(self.emit_binary(Op::FMul, whole_places, spacing))
    }
}
