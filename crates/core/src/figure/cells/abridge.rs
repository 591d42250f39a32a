//! Shortens the few long numbers of a row, which would otherwise leave all its cells without text.

use super::cell::Cell;
use super::fit::{MIN_SIZE, SIDE_PADDING};
use crate::figure::text::text_width;

/// An abridged number, such as `9…e-4`, needs this many characters.
const MIN_LENGTH: usize = 5;
/// If more than one cell in this many is too long, the row is left to the lens, which has every digit.
const MAX_LONG_SHARE: usize = 2;
/// How far the text of a number may be from its value, since it may be rounded already.
const ROUNDING: f64 = 0.05;

/// The most characters that fit a cell, if enough of the row's numbers have no more than that.
pub fn length_to_abridge_at(cells: &[Cell], cell_width: f32) -> Option<usize> {
    let length = ((cell_width - SIDE_PADDING) / text_width("0", MIN_SIZE)) as usize;
    let with_text = cells.iter().filter(|cell| cell.has_text());
    let long = with_text.clone().filter(|cell| is_longer(cell, length));
    (length >= MIN_LENGTH && long.count() * MAX_LONG_SHARE <= with_text.count()).then_some(length)
}

/// The cell with `4…e9` in place of `4294967295`, if that is longer than `length`. Only a decimal number is changed.
pub fn abridged(cell: &Cell, length: usize) -> Cell {
    let mut cell = cell.clone();
    if is_longer(&cell, length)
        && let ([text], Some(value)) = (&mut cell.lines[..], cell.value)
        && text.replace('…', "").parse().is_ok_and(|written: f64| (written - value).abs() <= ROUNDING * value.abs())
    {
        *text = format!("{value:.0e}").replace('e', "…e");
    }
    cell
}

fn is_longer(cell: &Cell, length: usize) -> bool {
    cell.lines.iter().any(|line| line.chars().count() > length)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cell(text: &str, value: f64) -> Cell {
        Cell { value: Some(value), ..Cell::with_text(text) }
    }

    #[test]
    fn only_a_long_decimal_number_is_abridged() {
        for (text, value, expected) in [
            ("4294967295", 4294967295.0, "4…e9"),
            ("9.12…e-4", 0.000912, "9…e-4"),
            ("0.018…", 0.0183, "0.018…"),
            ("12345678", f64::from(0x12345678), "12345678"),
        ] {
            assert_eq!(abridged(&cell(text, value), 6).lines, [expected]);
        }
    }

    #[test]
    fn a_row_of_long_numbers_or_of_narrow_cells_is_left_alone() {
        let long = cell("4294967295", 4294967295.0);
        let mixed = [long.clone(), cell("1", 1.0)];
        assert_eq!(length_to_abridge_at(&mixed, 40.0), Some(6));
        assert_eq!(length_to_abridge_at(&mixed, 20.0), None);
        assert_eq!(length_to_abridge_at(&[long.clone(), long], 40.0), None);
    }
}
