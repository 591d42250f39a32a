//! Narrows a number to a smaller float with a single rounding.
//!
//! Rounding twice goes wrong where the first rounding lands on a tie of the second. 2049.0000001 is nearer to the f16
//! 2050 than to 2048, but as an f32 it is 2049, and that tie goes to 2048.

use std::cmp::Ordering;

use half::f16;

/// No tie between two f16 or two f32 values has more decimal digits than this.
const MAX_TIE_DIGITS: usize = 120;

/// The f16 nearest to `value`. `f16::from_f64` will not do: it either goes through an f32, or drops the low bits.
pub fn nearest_f16(value: f64) -> f16 {
    // This is rounding to odd. Of the two f32 values around an inexact one, it takes the one whose last bit is set,
    // which is never a tie between two f16 values.
    let mut single = value as f32;
    if single.to_bits().is_multiple_of(2) {
        match value.partial_cmp(&single.into()) {
            Some(Ordering::Greater) => single = single.next_up(),
            Some(Ordering::Less) => single = single.next_down(),
            Some(Ordering::Equal) | None => {}
        }
    }
    f16::from_f32(single)
}

/// What `OpQuantizeToF16` gives: the nearest f16, or zero in place of a subnormal one.
pub fn quantize_to_f16(value: f64) -> f64 {
    let half = nearest_f16(value);
    if half.is_normal() || !half.is_finite() { half.into() } else { 0f64.copysign(value) }
}

/// Moves a parsed number off a tie that only parsing put it on.
///
/// `parsed` is the f64 nearest to the decimal `text`, and `narrow` gives the bits of the smaller float. The result is
/// an f64 that `narrow` rounds as it would round the text itself. For an f16, the text `2049.00000000000000001` is
/// parsed as the tie 2049, so the result is the next f64 above that.
pub(super) fn break_false_tie(text: &str, parsed: f64, narrow: impl Fn(f64) -> u64) -> f64 {
    let magnitude = parsed.abs();
    let is_tie = magnitude.is_normal()
        && magnitude.to_bits().is_multiple_of(2)
        && narrow(magnitude.next_down()) != narrow(magnitude.next_up());
    if !is_tie {
        return parsed;
    }

    // No tie is a power of ten, so the first digits of both texts have the same weight, and they compare as strings.
    let tie = format!("{magnitude:.MAX_TIE_DIGITS$e}");
    let moved = match significant_digits(text).cmp(&significant_digits(&tie)) {
        Ordering::Less => magnitude.next_down(),
        Ordering::Equal => magnitude,
        Ordering::Greater => magnitude.next_up(),
    };
    moved.copysign(parsed)
}

/// The digits of a decimal number without the zeros at either end: `125` for `-01.250e3`.
fn significant_digits(text: &str) -> String {
    let digits: String = text.chars().take_while(|c| *c != 'e').filter(char::is_ascii_digit).collect();
    digits.trim_matches('0').into()
}
