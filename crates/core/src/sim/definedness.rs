//! Works out which bits of a result are undefined, from those of its inputs.
//!
//! A bit is defined only if it comes out the same whatever the undefined bits of the inputs hold. So after the compiler's
//! `word = (word & ~15) | a` for a bit field, the low four bits are defined even though the rest were never written.

use super::program::{MAX_INPUTS, Special};

pub const ALL_BITS: u64 = u64::MAX;

/// `values` has the bits of each input, and `undefined` says which of them are undefined; at least one is. `compute` is
/// the operation itself. The caller cuts the answer to the result's width.
pub fn undefined_bits(special: Special, values: &[u64], undefined: &[u64], compute: &dyn Fn(&[u64]) -> u64) -> u64 {
    let in_any = undefined.iter().fold(0, |all, bits| all | bits);
    let inputs = || values.iter().zip(undefined);
    match special {
        Special::None => ALL_BITS,
        Special::And => inputs().fold(in_any, |open, (value, undefined)| open & (value | undefined)),
        Special::Or(width) => inputs().fold(in_any & width, |open, (value, undefined)| open & (!value | undefined)),
        Special::Bitwise => in_any,
        Special::Product if inputs().any(|(value, undefined)| value | undefined == 0) => 0,
        // The lowest undefined bit, and all above it.
        Special::Carries | Special::Product => in_any | in_any.wrapping_neg(),
        Special::Equality => match values {
            [a, b] if (a ^ b) & !in_any != 0 => 0,
            _ => ALL_BITS,
        },
        Special::Shift(bits) if values.get(1).is_none_or(|amount| *amount >= bits.into()) => ALL_BITS,
        Special::Shift(_) => moved(1, values, undefined, compute),
        Special::Moves(count) => moved(count.into(), values, undefined, compute),
        Special::Picks if undefined[0] != 0 => ALL_BITS,
        Special::Picks => undefined.get((values[0] as usize).saturating_add(1)).copied().unwrap_or(0),
    }
}

/// The operation moves the marks of its first `count` inputs just as it moves their bits.
fn moved(count: usize, values: &[u64], undefined: &[u64], compute: &dyn Fn(&[u64]) -> u64) -> u64 {
    let mut inputs = [0; MAX_INPUTS];
    for (index, input) in inputs.iter_mut().enumerate().take(values.len()) {
        if index >= count && undefined[index] != 0 {
            return ALL_BITS;
        }
        *input = if index < count { undefined[index] } else { values[index] };
    }
    compute(&inputs)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tries every value and every set of undefined bits on inputs of three bits.
    fn never_calls_a_varying_bit_defined(special: Special, operation: fn(u64, u64) -> u64) {
        for case in 0..1 << 12 {
            let [a, b, open_a, open_b] = [0, 3, 6, 9].map(|shift| case >> shift & 7);
            if open_a | open_b == 0 {
                continue;
            }
            let claimed = undefined_bits(special, &[a, b], &[open_a, open_b], &|bits| operation(bits[0], bits[1]));
            for flips in 0..1 << 6 {
                let other = operation(a ^ flips & open_a, b ^ flips >> 3 & open_b);
                assert_eq!((other ^ operation(a, b)) & !claimed, 0, "{special:?} of {a}, {b} with {open_a}, {open_b}");
            }
        }
    }

    #[test]
    fn a_defined_bit_does_not_depend_on_undefined_ones() {
        never_calls_a_varying_bit_defined(Special::And, |a, b| a & b);
        never_calls_a_varying_bit_defined(Special::Or(7), |a, b| a | b);
        never_calls_a_varying_bit_defined(Special::Bitwise, |a, b| a ^ b);
        never_calls_a_varying_bit_defined(Special::Carries, u64::wrapping_add);
        never_calls_a_varying_bit_defined(Special::Carries, u64::wrapping_sub);
        never_calls_a_varying_bit_defined(Special::Product, u64::wrapping_mul);
        never_calls_a_varying_bit_defined(Special::Equality, |a, b| (a == b).into());
        never_calls_a_varying_bit_defined(Special::Shift(4), |a, b| a << b);
        never_calls_a_varying_bit_defined(Special::Moves(1), |a, b| a >> b);
    }
}
