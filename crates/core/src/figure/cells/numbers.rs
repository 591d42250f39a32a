//! The short texts that stand in cells. A cell's tooltip has every digit.

use std::ops::Range;

use crate::kernel::{Role, WaveOp};
use crate::trace::{Base, Reading, Step};
use crate::values::scalar::ScalarKind;

/// A float with more characters than this is rounded.
const MAX_FLOAT_LENGTH: usize = 7;
/// The magnitudes at which a rounded float is written without an exponent.
const FIXED_POINT_RANGE: Range<f64> = 0.01..1e4;
/// The decimals of a rounded float below 10. Each further digit before the point takes the place of one.
const MAX_DECIMALS: usize = 3;

/// One scalar, short enough for a cell: `T` for true, `FF` for `0xFF`, and `3.142…` for `3.1415927`.
pub fn brief(reading: Reading, base: Base) -> String {
    let number = reading.number;
    let text = reading.text(base);
    if !reading.defined {
        return text;
    }
    match (number.scalar.kind, base) {
        (ScalarKind::Bool, _) => truth_letter(number.bits != 0).into(),
        (_, Base::Hexadecimal) => text.trim_start_matches("0x").into(),
        (ScalarKind::Float, Base::Decimal) if text.len() > MAX_FLOAT_LENGTH => rounded(number.to_f64()),
        _ => text,
    }
}

/// A float with few digits, and an ellipsis where the others were.
fn rounded(value: f64) -> String {
    if !FIXED_POINT_RANGE.contains(&value.abs()) {
        return format!("{value:.2e}").replace('e', "…e");
    }
    let further_digits = value.abs().log10().max(0.0) as usize;
    let decimals = MAX_DECIMALS.saturating_sub(further_digits);
    format!("{value:.decimals$}…")
}

pub fn truth_letter(truth: bool) -> &'static str {
    if truth { "T" } else { "F" }
}

/// The name of a part of a partition: `A` to `Z`, then `A1` to `Z1`, and so on.
pub fn part_letter(part: usize) -> String {
    const LETTERS: usize = 26;
    let letter = char::from(b'A' + (part % LETTERS) as u8);
    match part / LETTERS {
        0 => letter.to_string(),
        round => format!("{letter}{round}"),
    }
}

/// The number of characters for which a step's cells need space.
///
/// It is zero for a mask, which is drawn as bits or letters, and for a value that is the same in all lanes, which is
/// written once across them.
pub fn longest_number(step: &Step, base: Base) -> usize {
    if matches!(step.wave_op(), Some(WaveOp::Ballot | WaveOp::Match)) {
        return 0;
    }
    let values: Vec<Vec<Reading>> = step.active.lanes().map(|lane| step.values(Role::Value, lane)).collect();
    if values.len() > 2 && values.iter().all(|value| *value == values[0]) {
        return 0;
    }
    values.iter().flatten().map(|scalar| brief(*scalar, base).chars().count()).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::{part_letter, rounded};

    #[test]
    fn a_rounded_float_shows_that_digits_are_missing() {
        assert_eq!(rounded(1.23456789), "1.235…");
        assert_eq!(rounded(-123.456789), "-123.5…");
        assert_eq!(rounded(0.001234567), "1.23…e-3");
        assert_eq!(rounded(1234567.89), "1.23…e6");
    }

    #[test]
    fn parts_past_the_alphabet_get_a_number() {
        assert_eq!([0, 25, 26, 127].map(part_letter), ["A", "Z", "A1", "X4"]);
    }
}
