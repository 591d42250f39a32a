//! Scalars of every width, held as bits: reading them from text and writing them out.

use std::fmt;

use half::f16;
use serde::{Deserialize, Serialize};

use crate::values::rounding::{for_narrowing, nearest_f16};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ScalarKind {
    Bool,
    Uint,
    Int,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scalar {
    pub kind: ScalarKind,
    /// 8, 16, 32 or 64. A bool takes 32.
    pub bits: u8,
}

impl Scalar {
    pub const BOOL: Self = Self { kind: ScalarKind::Bool, bits: 32 };
    pub const U32: Self = Self { kind: ScalarKind::Uint, bits: 32 };
    pub const F64: Self = Self { kind: ScalarKind::Float, bits: 64 };

    pub fn bytes(self) -> u32 {
        u32::from(self.bits / 8)
    }

    /// The 32-bit words that it takes in a register or a trace.
    pub fn words(self) -> u32 {
        u32::from(self.bits).div_ceil(32)
    }

    /// Every bit that it uses.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    pub fn sign_extend(self, bits: u64) -> i64 {
        (bits << (64 - self.bits)) as i64 >> (64 - self.bits)
    }

    pub fn decode_float(self, bits: u64) -> f64 {
        match self.bits {
            16 => f16::from_bits(bits as u16).to_f64(),
            32 => f64::from(f32::from_bits(bits as u32)),
            _ => f64::from_bits(bits),
        }
    }

    /// The bits of the nearest float of this width.
    pub fn encode_float(self, value: f64) -> u64 {
        match self.bits {
            16 => u64::from(nearest_f16(value).to_bits()),
            32 => u64::from((value as f32).to_bits()),
            _ => value.to_bits(),
        }
    }

    /// The least and greatest value of an integer or bool.
    pub fn range(self) -> (i128, i128) {
        let mask = i128::from(self.mask());
        match self.kind {
            ScalarKind::Bool => (0, 1),
            ScalarKind::Int => (-mask / 2 - 1, mask / 2),
            _ => (0, mask),
        }
    }

    pub fn with(self, bits: u64) -> Number {
        Number { scalar: self, bits: bits & self.mask() }
    }

    /// Reads one at a byte offset; past the end it is zero.
    pub fn read(self, memory: &[u8], offset: usize) -> Number {
        let mut bytes = [0; 8];
        if let Some(found) = memory.get(offset..offset + self.bytes() as usize) {
            bytes[..found.len()].copy_from_slice(found);
        }
        self.with(u64::from_le_bytes(bytes))
    }

    pub fn integer(self, value: i128) -> Result<Number, String> {
        if self.kind == ScalarKind::Float {
            // By way of an f64, a long integer would be rounded twice. One that fits an f16 is exact in either type.
            return self.float(if self.bits == 32 { (value as f32).into() } else { value as f64 });
        }
        let (least, most) = self.range();
        if !(least..=most).contains(&value) {
            return Err(format!("{value} does not fit {self}, which holds {least} to {most}"));
        }
        Ok(self.with(value as u64))
    }

    pub fn float(self, value: f64) -> Result<Number, String> {
        if self.kind != ScalarKind::Float {
            if value.fract() != 0.0 {
                return Err(format!("{value} is not a whole number, which {self} needs"));
            }
            return self.integer(value as i128);
        }
        let bits = self.encode_float(value);
        if value.is_finite() && self.decode_float(bits).is_infinite() {
            return Err(format!("{value:e} is too large for {self}"));
        }
        Ok(self.with(bits))
    }

    /// Reads a number as people type it: `12`, `1.0`, `1e3`, `0xFF`, `0b101`, `true`, `nan`, `-inf`.
    /// For a signed integer, hexadecimal and binary may spell the bits of a negative number.
    pub fn parse(self, text: &str) -> Result<Number, String> {
        let plain = text.trim().to_ascii_lowercase().replace('_', "").replace('−', "-");
        let not_a_number = || format!("`{text}` is not a number");
        let (sign, unsigned) = plain.strip_prefix('-').map_or((1, plain.trim_start_matches('+')), |rest| (-1, rest));
        for (prefix, radix) in [("0x", 16), ("0b", 2)] {
            if let Some(digits) = unsigned.strip_prefix(prefix) {
                let value = u64::from_str_radix(digits, radix).map_err(|_| not_a_number())?;
                if self.kind == ScalarKind::Int && sign == 1 && value <= self.mask() {
                    return Ok(self.with(value));
                }
                return self.integer(sign * i128::from(value));
            }
        }
        if let Ok(truth) = plain.parse::<bool>() {
            return self.integer(truth.into());
        }
        let value: f64 = plain.parse().map_err(|_| not_a_number())?;
        if value.is_infinite() && !plain.contains("inf") {
            return Err(format!("{text} is too large for {self}"));
        }
        match exact_integer(&plain) {
            _ if self == Self::F64 => self.float(value),
            _ if self.kind == ScalarKind::Float => {
                self.float(for_narrowing(&plain, value, |wide| self.encode_float(wide)))
            }
            Some(whole) => self.integer(whole),
            None if value.abs() > 1e30 => Err(format!("{text} does not fit {self}")),
            None => Err(format!("{text} is not a whole number, which {self} needs")),
        }
    }
}

/// The integer that decimal text such as `12.50e1` spells, without going through a float.
fn exact_integer(text: &str) -> Option<i128> {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let digits: i128 = format!("{whole}{fraction}0").parse().ok()?;
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(fraction.len() as i32 + 1)?;
    let scale = 10i128.checked_pow(exponent.unsigned_abs())?;
    if exponent >= 0 { digits.checked_mul(scale) } else { (digits % scale == 0).then_some(digits / scale) }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            ScalarKind::Bool => f.write_str("bool"),
            ScalarKind::Uint => write!(f, "u{}", self.bits),
            ScalarKind::Int => write!(f, "i{}", self.bits),
            ScalarKind::Float => write!(f, "f{}", self.bits),
        }
    }
}

/// A scalar's value. Bits above its width are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    pub scalar: Scalar,
    pub bits: u64,
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self.scalar.kind {
            ScalarKind::Float => self.scalar.decode_float(self.bits),
            ScalarKind::Int => self.scalar.sign_extend(self.bits) as f64,
            _ => self.bits as f64,
        }
    }

    /// Of an integer or bool.
    pub fn to_integer(self) -> i128 {
        if self.scalar.kind == ScalarKind::Int { self.scalar.sign_extend(self.bits).into() } else { self.bits.into() }
    }

    /// Low word first.
    pub fn words(self) -> impl Iterator<Item = u32> {
        [self.bits as u32, (self.bits >> 32) as u32].into_iter().take(self.scalar.words() as usize)
    }

    /// Writes it at a byte offset; past the end nothing is written.
    pub fn write(self, memory: &mut [u8], offset: usize) {
        let size = self.scalar.bytes() as usize;
        if let Some(place) = memory.get_mut(offset..offset + size) {
            place.copy_from_slice(&self.bits.to_le_bytes()[..size]);
        }
    }

    /// Integers match exactly. Floats may differ by `tolerance`, taken as a share of the larger where that is above 1.
    pub fn matches(self, other: Self, tolerance: f64) -> bool {
        if self.scalar.kind != ScalarKind::Float && other.scalar.kind != ScalarKind::Float {
            return self.bits == other.bits;
        }
        let (a, b) = (self.to_f64(), other.to_f64());
        let close = (a - b).is_finite() && (a - b).abs() <= tolerance * a.abs().max(b.abs()).max(1.0);
        a == b || a.is_nan() && b.is_nan() || close
    }

    /// JSON has no words for NaN and infinity, so those are the strings that scenarios use.
    pub fn to_json(self) -> serde_json::Value {
        match self.scalar.kind {
            ScalarKind::Bool => (self.bits != 0).into(),
            ScalarKind::Uint => self.bits.into(),
            ScalarKind::Int => self.scalar.sign_extend(self.bits).into(),
            ScalarKind::Float => {
                let text = self.to_string();
                text.parse().ok().and_then(serde_json::Number::from_f64).map_or(text.into(), Into::into)
            }
        }
    }
}

/// Decimal. A float gets the fewest digits that read back as the same value.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.to_f64();
        match self.scalar.kind {
            ScalarKind::Bool => write!(f, "{}", self.bits != 0),
            ScalarKind::Uint => write!(f, "{}", self.bits),
            ScalarKind::Int => write!(f, "{}", self.scalar.sign_extend(self.bits)),
            ScalarKind::Float if value.is_nan() => f.write_str("nan"),
            ScalarKind::Float if self.scalar.bits == 64 => write!(f, "{value:?}"),
            ScalarKind::Float => write!(f, "{:?}", value as f32),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scalar(kind: ScalarKind, bits: u8) -> Scalar {
        Scalar { kind, bits }
    }

    #[test]
    fn numbers_read_as_people_type_them() {
        let (i32_, u64_, f32_) =
            (scalar(ScalarKind::Int, 32), scalar(ScalarKind::Uint, 64), scalar(ScalarKind::Float, 32));
        for (ty, text, bits) in [
            (Scalar::U32, "1.0", 1),
            (Scalar::U32, "1e3", 1000),
            (Scalar::U32, "12.50E1", 125),
            (Scalar::U32, "0xFF", 255),
            (i32_, "-1", 0xffff_ffff),
            (i32_, "0xFFFFFFFF", 0xffff_ffff),
            (u64_, "18446744073709551615", u64::MAX),
            (u64_, "9007199254740993.0", 9_007_199_254_740_993),
            (f32_, "-inf", 0xff80_0000),
            (f32_, "-0.0", 0x8000_0000),
            (scalar(ScalarKind::Float, 16), "1.5", 0x3e00),
        ] {
            assert_eq!(ty.parse(text).map(|number| number.bits), Ok(bits), "{text}");
        }
        for (ty, text) in
            [(Scalar::U32, "-1"), (Scalar::U32, "1.5"), (Scalar::U32, "nan"), (i32_, "2147483648"), (f32_, "1e39")]
        {
            assert!(ty.parse(text).is_err(), "{text}");
        }
    }
}
