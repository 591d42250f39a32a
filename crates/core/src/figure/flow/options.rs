//! What the reader has chosen to see in the Flow view.

use crate::base::named::Named;
use crate::figure::digit::Digit;
use crate::figure::scene::Scene;
use crate::scenario::{LinePattern, Radix};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub coloring: Coloring,
    /// The digit to colour by, if it is not that of the scenario's sort.
    pub digit: Option<Digit>,
    /// The only lines of source that get rows. If it is empty, all do.
    pub lines: Vec<LinePattern>,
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

/// The digit to colour by: the reader's choice, or else that by which the scenario sorts in the current pass, or else
/// the two lowest bits.
pub fn shown_digit(scene: &Scene) -> Digit {
    let of_sort =
        |radix: &Radix| Digit { shift: scene.trace.digit_shift(radix, scene.step.wave.pass), bits: radix.bits };
    let chosen = scene.options.flow.digit.or_else(|| scene.trace.about.radix.as_ref().map(of_sort));
    chosen.unwrap_or(Digit { shift: 0, bits: 2 })
}
