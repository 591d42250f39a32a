//! What the reader has chosen to see in the Flow view.

use crate::base::named::Named;
use crate::figure::scene::Scene;
use crate::scenario::Radix;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub coloring: Coloring,
    /// The digit to colour by, if it is not that of the scenario's sort.
    pub digit: Option<Digit>,
}

/// What the colour of a cell says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Coloring {
    /// How large its value is in its row.
    #[default]
    Value,
    /// Which lanes its value came from.
    Origin,
    /// Which part of the wave its lane is in.
    Part,
    /// One digit of its value.
    Digit,
}

impl Named for Coloring {
    const NAMES: &[(Self, &str)] =
        &[(Self::Value, "value"), (Self::Origin, "origin"), (Self::Part, "part"), (Self::Digit, "digit")];
}

/// Some consecutive bits of an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digit {
    /// The number of the lowest.
    pub shift: u32,
    pub bits: u32,
}

impl Digit {
    pub const MAX_SHIFT: u32 = u64::BITS - 1;
    pub const MAX_BITS: u32 = 8;
    const DEFAULT: Self = Self { shift: 0, bits: 2 };

    /// The reader's choice, or else the digit by which the scenario sorts in the current pass, or else the low bits.
    pub fn shown(scene: &Scene) -> Self {
        let of_sort =
            |radix: &Radix| Self { shift: scene.trace.digit_shift(radix, scene.step.wave.pass), bits: radix.bits };
        scene.options.flow.digit.or(scene.trace.about.radix.as_ref().map(of_sort)).unwrap_or(Self::DEFAULT)
    }

    pub(super) fn of(self, integer: u64) -> usize {
        (integer.unbounded_shr(self.shift) & ((1 << self.bits) - 1)) as usize
    }
}
