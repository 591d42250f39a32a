//! Scalar types of every width, and their values, which are held as bits.

use std::fmt;

use half::f16;
use serde::{Deserialize, Serialize};

use crate::values::rounding::nearest_f16;

/// The bytes of a 32-bit word, which is the unit of registers and of traces.
pub const WORD_BYTES: u32 = 4;

/// How the bits of a scalar are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ScalarKind {
    Bool,
    Uint,
    Int,
    Float,
}

/// A scalar type, such as `u32` or `f16`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scalar {
    pub kind: ScalarKind,
    /// The width, which is 8, 16, 32 or 64. A bool takes 32 bits.
    pub bits: u8,
}

impl Scalar {
    pub const BOOL: Self = Self { kind: ScalarKind::Bool, bits: 32 };
    pub const U32: Self = Self { kind: ScalarKind::Uint, bits: 32 };
    pub const I32: Self = Self { kind: ScalarKind::Int, bits: 32 };
    pub const U64: Self = Self { kind: ScalarKind::Uint, bits: 64 };
    pub const F32: Self = Self { kind: ScalarKind::Float, bits: 32 };
    pub const F64: Self = Self { kind: ScalarKind::Float, bits: 64 };

    /// The bytes that the type takes in memory.
    pub fn bytes(self) -> u32 {
        u32::from(self.bits / 8)
    }

    /// The 32-bit words that the type takes in a register or a trace.
    pub fn words(self) -> u32 {
        u32::from(self.bits).div_ceil(u32::BITS)
    }

    /// A mask of all the bits within the type's width.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    /// Reads bits as a two's complement integer of this width.
    pub fn sign_extend(self, bits: u64) -> i64 {
        let unused = 64 - self.bits;
        (bits << unused) as i64 >> unused
    }

    /// Reads bits as a float of this width. An f64 holds any of them exactly.
    pub fn decode_float(self, bits: u64) -> f64 {
        match self.bits {
            16 => f16::from_bits(bits as u16).to_f64(),
            32 => f64::from(f32::from_bits(bits as u32)),
            _ => f64::from_bits(bits),
        }
    }

    /// The bits of the float of this width that is nearest to `value`.
    pub fn encode_float(self, value: f64) -> u64 {
        match self.bits {
            16 => u64::from(nearest_f16(value).to_bits()),
            32 => u64::from((value as f32).to_bits()),
            _ => value.to_bits(),
        }
    }

    /// The smallest value of an integer or bool type.
    pub fn min_value(self) -> i128 {
        match self.kind {
            ScalarKind::Int => -self.max_value() - 1,
            _ => 0,
        }
    }

    /// The largest value of an integer or bool type.
    pub fn max_value(self) -> i128 {
        match self.kind {
            ScalarKind::Bool => 1,
            ScalarKind::Int => i128::from(self.mask() >> 1),
            _ => i128::from(self.mask()),
        }
    }

    /// The value of this type that has these bits. Bits beyond its width are dropped.
    pub fn with_bits(self, bits: u64) -> Number {
        Number { scalar: self, bits: bits & self.mask() }
    }

    /// Reads a value of this type at a byte offset. Past the end of the memory it is zero.
    pub fn read(self, memory: &[u8], offset: usize) -> Number {
        let mut bytes = [0; size_of::<u64>()];
        if let Some(stored) = memory.get(offset..offset + self.bytes() as usize) {
            bytes[..stored.len()].copy_from_slice(stored);
        }
        self.with_bits(u64::from_le_bytes(bytes))
    }

    /// Converts an integer to this type. The error is a message that says why it does not fit.
    pub fn integer(self, value: i128) -> Result<Number, String> {
        if self.kind == ScalarKind::Float {
            // By way of an f64, a long integer would be rounded twice. One that fits an f16 is exact in either type.
            let rounded = if self.bits == 32 { f64::from(value as f32) } else { value as f64 };
            return self.float(rounded);
        }

        let min = self.min_value();
        let max = self.max_value();
        if !(min..=max).contains(&value) {
            return Err(format!("{value} does not fit {self}, which holds {min} to {max}"));
        }
        Ok(self.with_bits(value as u64))
    }

    /// Converts a float to this type. The error is a message that says why it does not fit.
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
        Ok(self.with_bits(bits))
    }
}

/// A type prints as WGSL writes it.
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

/// A value of a scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    pub scalar: Scalar,
    /// The bits above the width of the type are zero, even in a negative number.
    pub bits: u64,
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self.scalar.kind {
            ScalarKind::Float => self.scalar.decode_float(self.bits),
            ScalarKind::Int => self.scalar.sign_extend(self.bits) as f64,
            ScalarKind::Bool | ScalarKind::Uint => self.bits as f64,
        }
    }

    /// The exact value of an integer or a bool.
    pub fn to_integer(self) -> i128 {
        match self.scalar.kind {
            ScalarKind::Int => self.scalar.sign_extend(self.bits).into(),
            _ => self.bits.into(),
        }
    }

    /// The one or two 32-bit words of the value, the low one first.
    pub fn words(self) -> impl Iterator<Item = u32> {
        let low = self.bits as u32;
        let high = (self.bits >> u32::BITS) as u32;
        [low, high].into_iter().take(self.scalar.words() as usize)
    }

    /// Writes the value at a byte offset. Past the end of the memory nothing is written.
    pub fn write(self, memory: &mut [u8], offset: usize) {
        let size = self.scalar.bytes() as usize;
        if let Some(target) = memory.get_mut(offset..offset + size) {
            target.copy_from_slice(&self.bits.to_le_bytes()[..size]);
        }
    }

    /// Whether two values count as the same result.
    ///
    /// Integers must be equal. Floats may differ by `tolerance`, which is absolute up to a magnitude of 1, and
    /// relative to the larger value above that. One NaN matches another.
    pub fn matches(self, other: Self, tolerance: f64) -> bool {
        if self.scalar.kind != ScalarKind::Float && other.scalar.kind != ScalarKind::Float {
            return self.bits == other.bits;
        }

        let a = self.to_f64();
        let b = other.to_f64();
        if a == b || (a.is_nan() && b.is_nan()) {
            return true;
        }
        let difference = (a - b).abs();
        let scale = a.abs().max(b.abs()).max(1.0);
        difference.is_finite() && difference <= tolerance * scale
    }

    /// The value in JSON. JSON has no NaN or infinity, so those become the strings that scenarios use for them.
    pub fn to_json(self) -> serde_json::Value {
        match self.scalar.kind {
            ScalarKind::Bool => (self.bits != 0).into(),
            ScalarKind::Uint => self.bits.into(),
            ScalarKind::Int => self.scalar.sign_extend(self.bits).into(),
            ScalarKind::Float => {
                // Going through the text keeps the f32 0.1 from turning into 0.10000000149011612.
                let text = self.to_string();
                match text.parse::<f64>() {
                    Ok(value) if value.is_finite() => value.into(),
                    _ => text.into(),
                }
            }
        }
    }
}

/// A value prints in decimal. A float gets the fewest digits that read back as the same value.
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
