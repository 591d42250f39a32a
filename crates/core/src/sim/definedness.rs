//! Works out which bits of a result are undefined, from those of its inputs.
//!
//! A bit is defined only if it comes out the same whatever the undefined bits of the inputs hold. For example, a
//! compiler sets a bit field of an unwritten word with `word = (word & ~15) | a`. With `?` for an undefined bit:
//!
//! ```text
//! word                 ???? ????
//! word & ~15           ???? 0000     a defined zero decides its bit of an AND
//! (word & ~15) | a     ???? 0101     so the field is defined, though the rest was never written
//! ```

/// The most inputs that one operation has: those of the determinant of a 4×4 matrix.
pub const MAX_INPUTS: usize = 16;

const ALL_BITS: u64 = u64::MAX;

/// How the undefined bits of an operation's inputs reach its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaintRule {
    /// Any undefined bit makes the whole result undefined. This is never wrong, but it is the least precise rule.
    Whole,
    /// A defined zero decides its bit.
    And,
    /// A defined one decides its bit. Only the `used_bits` of the type count, of which a bool has one.
    Or { used_bits: u64 },
    /// Each bit depends on the same bit of the inputs.
    Bitwise,
    /// Each bit depends on the same and all lower bits of the inputs, as in a sum.
    Carry,
    /// Like [`Self::Carry`], but a factor that is a defined zero decides the result.
    Product,
    /// A defined bit in which the two inputs differ decides the result.
    Equality,
    /// The bits of the first `data_inputs` inputs are only moved about, as the other inputs direct.
    Move { data_inputs: u8 },
    /// The bits of the first input are moved by the second. An amount of `width` or more is undefined.
    Shift { width: u8 },
    /// The first input is an index that picks one of the others.
    Pick,
}

/// The inputs of an operation in one lane.
#[derive(Clone, Copy)]
pub struct LaneInputs<'a> {
    /// The bits of each input.
    pub values: &'a [u64],
    /// For each input, which of those bits are undefined. At least one input has some.
    pub undefined: &'a [u64],
}

impl TaintRule {
    /// The undefined bits of the result of `operation`. The caller cuts them to the width of the result.
    pub fn undefined_bits(self, inputs: LaneInputs, operation: &dyn Fn(&[u64]) -> u64) -> u64 {
        let LaneInputs { values, undefined } = inputs;
        let in_any_input = undefined.iter().fold(0, |all, bits| all | bits);
        match self {
            Self::Whole => ALL_BITS,
            Self::And => in_any_input & !inputs.defined_zeros(),
            Self::Or { used_bits } => in_any_input & used_bits & !inputs.defined_ones(),
            Self::Bitwise => in_any_input,
            Self::Product if inputs.any_is_defined_zero() => 0,
            // This is the lowest undefined bit, and all above it.
            Self::Carry | Self::Product => in_any_input | in_any_input.wrapping_neg(),
            Self::Equality => match values {
                [a, b] if (a ^ b) & !in_any_input != 0 => 0,
                _ => ALL_BITS,
            },
            Self::Move { data_inputs } => inputs.move_undefined_bits(data_inputs.into(), operation),
            Self::Shift { width } => match values.get(1) {
                Some(&amount) if amount < width.into() => inputs.move_undefined_bits(1, operation),
                _ => ALL_BITS,
            },
            Self::Pick => match inputs.picked() {
                Some(picked) => undefined.get(picked).copied().unwrap_or(0),
                None => ALL_BITS,
            },
        }
    }

    /// The index of the input whose taint source the result inherits. For a wild pick it may be past the last input.
    pub fn blamed_input(self, inputs: LaneInputs) -> Option<usize> {
        if self == Self::Pick
            && let Some(picked) = inputs.picked()
        {
            return Some(picked);
        }
        inputs.undefined.iter().position(|&bits| bits != 0)
    }
}

impl LaneInputs<'_> {
    /// The bits that are a defined zero in some input.
    fn defined_zeros(self) -> u64 {
        let mut zeros = 0;
        for (value, undefined) in self.values.iter().zip(self.undefined) {
            zeros |= !value & !undefined;
        }
        zeros
    }

    /// The bits that are a defined one in some input.
    fn defined_ones(self) -> u64 {
        let mut ones = 0;
        for (value, undefined) in self.values.iter().zip(self.undefined) {
            ones |= value & !undefined;
        }
        ones
    }

    fn any_is_defined_zero(self) -> bool {
        self.values.iter().zip(self.undefined).any(|(&value, &undefined)| value == 0 && undefined == 0)
    }

    /// The index of the input that the first one picks, unless the first is undefined.
    fn picked(self) -> Option<usize> {
        if self.undefined[0] != 0 {
            return None;
        }
        Some((self.values[0] as usize).saturating_add(1))
    }

    /// Runs the operation on the undefined bits of its data, in place of their values, to see where they end up.
    fn move_undefined_bits(self, data_inputs: usize, operation: &dyn Fn(&[u64]) -> u64) -> u64 {
        let mut inputs = [0; MAX_INPUTS];
        for (index, (&value, &undefined)) in self.values.iter().zip(self.undefined).enumerate() {
            if index < data_inputs {
                inputs[index] = undefined;
            } else if undefined == 0 {
                inputs[index] = value;
            } else {
                // It is not known where the bits go.
                return ALL_BITS;
            }
        }
        operation(&inputs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn undefined_bits(rule: TaintRule, values: &[u64], undefined: &[u64], operation: fn(u64, u64) -> u64) -> u64 {
        rule.undefined_bits(LaneInputs { values, undefined }, &|bits| operation(bits[0], bits[1]))
    }

    /// Every pair of numbers of three bits.
    fn all_pairs() -> impl Iterator<Item = [u64; 2]> {
        (0..64).map(|both| [both / 8, both % 8])
    }

    /// The bits of the result that change when the undefined bits of the inputs do.
    fn varying_bits([a, b]: [u64; 2], undefined: [u64; 2], operation: fn(u64, u64) -> u64) -> u64 {
        let mut varying = 0;
        for flips in all_pairs() {
            let other = operation(a ^ (flips[0] & undefined[0]), b ^ (flips[1] & undefined[1]));
            varying |= other ^ operation(a, b);
        }
        varying
    }

    fn assert_covers_all_varying_bits(rule: TaintRule, operation: fn(u64, u64) -> u64) {
        for values in all_pairs() {
            for undefined in all_pairs().filter(|undefined| *undefined != [0, 0]) {
                let claimed = undefined_bits(rule, &values, &undefined, operation);
                let varying = varying_bits(values, undefined, operation);
                assert_eq!(varying & !claimed, 0, "{rule:?} of {values:?} with {undefined:?} undefined");
            }
        }
    }

    #[test]
    fn a_defined_bit_does_not_depend_on_undefined_ones() {
        assert_covers_all_varying_bits(TaintRule::And, |a, b| a & b);
        assert_covers_all_varying_bits(TaintRule::Or { used_bits: 0b111 }, |a, b| a | b);
        assert_covers_all_varying_bits(TaintRule::Bitwise, |a, b| a ^ b);
        assert_covers_all_varying_bits(TaintRule::Carry, u64::wrapping_add);
        assert_covers_all_varying_bits(TaintRule::Carry, u64::wrapping_sub);
        assert_covers_all_varying_bits(TaintRule::Product, u64::wrapping_mul);
        assert_covers_all_varying_bits(TaintRule::Equality, |a, b| (a == b).into());
        assert_covers_all_varying_bits(TaintRule::Shift { width: 4 }, |a, b| a << b);
        assert_covers_all_varying_bits(TaintRule::Move { data_inputs: 1 }, |a, b| a >> b);
    }

    fn assert_claims_only_varying_bits(rule: TaintRule, operation: fn(u64, u64) -> u64) {
        for values in all_pairs() {
            for undefined in all_pairs().filter(|undefined| *undefined != [0, 0]) {
                let claimed = undefined_bits(rule, &values, &undefined, operation);
                let varying = varying_bits(values, undefined, operation);
                assert_eq!(claimed, varying, "{rule:?} of {values:?} with {undefined:?} undefined");
            }
        }
    }

    #[test]
    fn the_bitwise_rules_are_exact() {
        assert_claims_only_varying_bits(TaintRule::And, |a, b| a & b);
        assert_claims_only_varying_bits(TaintRule::Or { used_bits: 0b111 }, |a, b| a | b);
        assert_claims_only_varying_bits(TaintRule::Bitwise, |a, b| a ^ b);
    }

    #[test]
    fn a_pick_is_as_defined_as_the_picked_input() {
        let second_is_undefined = [0, 0, 0xff];
        assert_eq!(undefined_bits(TaintRule::Pick, &[0, 5, 6], &second_is_undefined, |_, _| 0), 0);
        assert_eq!(undefined_bits(TaintRule::Pick, &[1, 5, 6], &second_is_undefined, |_, _| 0), 0xff);
        assert_eq!(undefined_bits(TaintRule::Pick, &[0, 5, 6], &[1, 0, 0], |_, _| 0), u64::MAX);
    }
}
