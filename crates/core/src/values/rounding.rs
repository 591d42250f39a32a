//! Narrowing a number to a smaller float with a single rounding.
//!
//! Rounding twice goes wrong where the first rounding lands on a tie of the second. 2049.0000001 is nearer to the f16
//! 2050 than to 2048, but as an f32 it is 2049, and that tie goes to 2048.

use std::cmp::Ordering;

use half::f16;

/// The f16 nearest to `value`. `f16::from_f64` goes through an f32, or drops the low bits.
pub fn nearest_f16(value: f64) -> f16 {
    // Of the two f32 values around an inexact one, take that with an odd last bit, which is never a tie of f16.
    let mut single = value as f32;
    if single.to_bits().is_multiple_of(2) {
        match value.partial_cmp(&single.into()) {
            Some(Ordering::Greater) => single = single.next_up(),
            Some(Ordering::Less) => single = single.next_down(),
            _ => {}
        }
    }
    f16::from_f32(single)
}

/// What `OpQuantizeToF16` gives: the nearest f16, or zero in place of a subnormal one.
pub fn quantize_to_f16(value: f64) -> f64 {
    let half = nearest_f16(value);
    if half.is_normal() || !half.is_finite() { half.into() } else { 0f64.copysign(value) }
}

/// The f64 that `narrow` rounds as it would round the decimal `text` itself. `nearest` is the f64 nearest to the text.
pub fn for_narrowing(text: &str, nearest: f64, narrow: impl Fn(f64) -> u64) -> f64 {
    let size = nearest.abs();
    let is_tie =
        size.is_normal() && size.to_bits().is_multiple_of(2) && narrow(size.next_down()) != narrow(size.next_up());
    if !is_tie {
        return nearest;
    }
    // No tie of f16 or f32 has more digits than this, and none is a power of ten. So both texts start at one place.
    let tie = format!("{size:.120e}");
    let moved = match significant_digits(text).cmp(&significant_digits(&tie)) {
        Ordering::Less => size.next_down(),
        Ordering::Equal => size,
        Ordering::Greater => size.next_up(),
    };
    moved.copysign(nearest)
}

/// `125` for `-01.250e3`.
fn significant_digits(text: &str) -> String {
    let digits: String = text.chars().take_while(|c| *c != 'e').filter(char::is_ascii_digit).collect();
    digits.trim_matches('0').into()
}
