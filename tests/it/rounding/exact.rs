//! Floating-point arithmetic done with integers alone. It gives the tests their expected values.

use fastrand::Rng;

/// The number `significand` × 2^`exponent`, with no rounding. So 1.5 is 3 × 2⁻¹.
#[derive(Clone, Copy)]
pub struct Exact {
    pub significand: i128,
    pub exponent: i32,
}

impl Exact {
    pub fn integer(value: impl Into<i128>) -> Self {
        Self { significand: value.into(), exponent: 0 }
    }

    pub fn power_of_two(exponent: i32) -> Self {
        Self { significand: 1, exponent }
    }

    pub fn times(self, other: Self) -> Self {
        Self { significand: self.significand * other.significand, exponent: self.exponent + other.exponent }
    }

    pub fn plus(self, other: Self) -> Self {
        let exponent = self.exponent.min(other.exponent);
        let aligned = |number: Self| number.significand * (1 << (number.exponent - exponent));
        Self { significand: aligned(self) + aligned(other), exponent }
    }

    /// The quotient to 64 more bits, of which the last stands for any remainder. It rounds as the true quotient does.
    pub fn divided_by(self, other: Self) -> Self {
        let scaled = self.significand << 63;
        let mut significand = scaled / other.significand * 2;
        if scaled % other.significand != 0 {
            significand += self.significand.signum() * other.significand.signum();
        }
        Self { significand, exponent: self.exponent - other.exponent - 64 }
    }

    pub fn floor(self) -> i128 {
        if self.exponent < 0 { self.significand >> -self.exponent } else { self.significand << self.exponent }
    }
}

/// A binary floating-point format of IEEE 754. A float is passed as its bits, in a `u64`.
#[derive(Clone, Copy)]
pub struct Format {
    pub fraction_bits: u32,
    exponent_bits: u32,
}

pub const HALF: Format = Format { fraction_bits: 10, exponent_bits: 5 };
pub const SINGLE: Format = Format { fraction_bits: 23, exponent_bits: 8 };
pub const DOUBLE: Format = Format { fraction_bits: 52, exponent_bits: 11 };

impl Format {
    /// The width of a float, in bits.
    pub fn width(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }

    pub fn infinity(self) -> u64 {
        ((1 << self.exponent_bits) - 1) << self.fraction_bits
    }

    /// The smallest subnormal is two to this power.
    fn min_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1)) - self.fraction_bits as i32
    }

    /// The value of a finite float.
    pub fn exact(self, bits: u64) -> Exact {
        let biased_exponent = ((bits & !self.sign_bit()) >> self.fraction_bits) as i32;
        let mut significand = i128::from(bits & ((1 << self.fraction_bits) - 1));
        let mut exponent = self.min_exponent();
        if biased_exponent > 0 {
            // A normal float has a leading one that is not stored.
            significand += 1 << self.fraction_bits;
            exponent += biased_exponent - 1;
        }
        if bits & self.sign_bit() != 0 {
            significand = -significand;
        }
        Exact { significand, exponent }
    }

    /// The nearest float. A tie goes to the even one.
    pub fn nearest(self, number: Exact) -> u64 {
        let magnitude = number.significand.unsigned_abs();
        if magnitude == 0 {
            return 0;
        }
        let leading_exponent = number.exponent + magnitude.ilog2() as i32;
        let last_exponent = (leading_exponent - self.fraction_bits as i32).max(self.min_exponent());
        let significand = shift_right_to_even(magnitude, last_exponent - number.exponent);

        // The leading one of a normal significand adds one to the exponent field, and so does a carry from rounding.
        let exponent_field = (last_exponent - self.min_exponent()) as u64;
        let bits = ((exponent_field << self.fraction_bits) + significand as u64).min(self.infinity());
        if number.significand < 0 { bits | self.sign_bit() } else { bits }
    }

    /// The number halfway from a positive float to the next.
    pub fn tie_above(self, bits: u64) -> Exact {
        let below = self.exact(bits);
        Exact { significand: below.significand * 2 + 1, exponent: below.exponent - 1 }
    }

    /// Any float but zero, infinity and NaN.
    pub fn random(self, random: &mut Rng) -> u64 {
        let magnitude = random.u64(1..self.infinity());
        if random.bool() { magnitude | self.sign_bit() } else { magnitude }
    }
}

/// Divides by 2^`shift`, and rounds to the nearest integer. A tie goes to the even one. The shift may be negative.
fn shift_right_to_even(value: u128, shift: i32) -> u128 {
    if shift <= 0 {
        return value << -shift;
    }
    let quotient = value >> shift;
    let remainder = value - (quotient << shift);
    let half = 1 << (shift - 1);
    let rounds_up = remainder > half || (remainder == half && quotient % 2 == 1);
    quotient + u128::from(rounds_up)
}
