//! Reads a scalar's value from text, exactly: no integer goes through a float, and no float is rounded twice.

use crate::values::rounding::break_false_tie;
use crate::values::scalar::{Number, Scalar, ScalarKind};

/// Beyond this magnitude a number is far too large for any integer type, so its fraction is not the fault to report.
const BEYOND_ALL_INTEGERS: f64 = 1e30;

impl Scalar {
    /// Reads a number as people type it: `12`, `1.0`, `1e3`, `0xFF`, `0b101`, `true`, `nan` or `-inf`.
    ///
    /// For a signed integer, hexadecimal and binary may give the bits of a negative number: as an `i32`, `0xFFFFFFFF`
    /// is -1. The error is a message for the user.
    pub fn parse(self, text: &str) -> Result<Number, String> {
        // Text that was pasted from a document may have a typographic minus sign.
        let normalized = text.trim().to_ascii_lowercase().replace('_', "").replace('−', "-");
        let is_negative = normalized.starts_with('-');
        let unsigned = normalized.strip_prefix('-').unwrap_or_else(|| normalized.trim_start_matches('+'));

        for (prefix, radix) in [("0x", 16), ("0b", 2)] {
            let Some(digits) = unsigned.strip_prefix(prefix) else { continue };
            let magnitude = u64::from_str_radix(digits, radix).map_err(|_| not_a_number(text))?;
            if is_negative {
                return self.integer(-i128::from(magnitude));
            }
            if self.kind == ScalarKind::Int && magnitude <= self.mask() {
                return Ok(self.with_bits(magnitude));
            }
            return self.integer(magnitude.into());
        }

        match normalized.parse::<bool>() {
            Ok(truth) => self.integer(truth.into()),
            Err(_) => self.parse_decimal(&normalized, text),
        }
    }

    /// Reads a decimal number from its `normalized` form. An error quotes the `text` that the user wrote.
    fn parse_decimal(self, normalized: &str, text: &str) -> Result<Number, String> {
        let value: f64 = normalized.parse().map_err(|_| not_a_number(text))?;
        if value.is_infinite() && !normalized.contains("inf") {
            return Err(format!("{text} is too large for {self}"));
        }

        if self == Self::F64 {
            return self.float(value);
        }
        if self.kind == ScalarKind::Float {
            return self.float(break_false_tie(normalized, value, |wide| self.encode_float(wide)));
        }

        match exact_integer(normalized) {
            Some(integer) => self.integer(integer),
            None if value.abs() > BEYOND_ALL_INTEGERS => Err(format!("{text} does not fit {self}")),
            None => Err(format!("{text} is not a whole number, which {self} needs")),
        }
    }
}

fn not_a_number(text: &str) -> String {
    format!("`{text}` is not a number")
}

/// The integer that decimal text stands for, if it is one that fits an `i128`.
///
/// The point is moved to the end of the digits, and the exponent makes up for it: `12.50e1` is 1250 × 10⁻¹, or 125.
fn exact_integer(text: &str) -> Option<i128> {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');

    // One zero is added, so that text such as `.0` still has a digit.
    let digits: i128 = format!("{whole}{fraction}0").parse().ok()?;
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(fraction.len() as i32 + 1)?;

    let scale = 10i128.checked_pow(exponent.unsigned_abs())?;
    if exponent >= 0 {
        digits.checked_mul(scale)
    } else if digits % scale == 0 {
        Some(digits / scale)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const U32: Scalar = Scalar::U32;
    const I32: Scalar = Scalar { kind: ScalarKind::Int, bits: 32 };
    const U64: Scalar = Scalar { kind: ScalarKind::Uint, bits: 64 };
    const F16: Scalar = Scalar { kind: ScalarKind::Float, bits: 16 };
    const F32: Scalar = Scalar { kind: ScalarKind::Float, bits: 32 };

    #[test]
    fn numbers_read_as_people_type_them() {
        for (scalar, text, bits) in [
            (U32, "1.0", 1),
            (U32, "1e3", 1000),
            (U32, "12.50E1", 125),
            (U32, "0xFF", 255),
            (I32, "-1", 0xffff_ffff),
            (I32, "0xFFFFFFFF", 0xffff_ffff),
            (U64, "18446744073709551615", u64::MAX),
            (U64, "9007199254740993.0", 9_007_199_254_740_993),
            (F32, "-inf", 0xff80_0000),
            (F32, "-0.0", 0x8000_0000),
            (F16, "1.5", 0x3e00),
        ] {
            assert_eq!(scalar.parse(text).map(|number| number.bits), Ok(bits), "{text}");
        }
    }

    #[test]
    fn numbers_that_do_not_fit_are_refused() {
        for (scalar, text) in [(U32, "-1"), (U32, "1.5"), (U32, "nan"), (I32, "2147483648"), (F32, "1e39")] {
            assert!(scalar.parse(text).is_err(), "{text}");
        }
    }
}
