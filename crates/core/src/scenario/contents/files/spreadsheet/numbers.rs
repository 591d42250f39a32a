//! Reads the number in one cell, and recognizes cells that were meant as numbers but cannot be read.

use crate::base::error::{Error, Result};
use crate::files::SourceFile;
use crate::scenario::pattern::pattern;
use crate::values::scalar::Scalar;

/// What a list that was pasted from source code has around its numbers.
const BRACKETS: [char; 4] = ['[', ']', '{', '}'];

/// What a spreadsheet's formatting adds to a number: separators (with two kinds of no-break space) and units.
const FORMATTING: [char; 7] = [',', ' ', '\u{a0}', '\u{202f}', '%', '$', '€'];

/// The digits of a 32-bit word in hexadecimal. No heading is likely to have this many such digits in a row.
const WORD_DIGITS: usize = 8;

/// The shortest cell, such as `01E5`, that is taken for hexadecimal though it would parse as a float.
const MIN_PADDED_DIGITS: usize = 4;

/// The cell's number as a scenario would write it: with a decimal point, and with no suffix.
pub fn normalize(cell: &str) -> Result<String> {
    let number = without_suffix(cell).replace(',', ".");
    if Scalar::F64.parse(&number).is_err() || is_padded_hexadecimal_with_e(cell) {
        return Err(not_a_number(cell));
    }
    Ok(number)
}

/// A word of a hexadecimal dump such as `000001E5` would otherwise pass for 100000.
fn is_padded_hexadecimal_with_e(cell: &str) -> bool {
    cell.len() >= MIN_PADDED_DIGITS && cell.starts_with('0') && cell.contains(['e', 'E']) && could_be_hexadecimal(cell)
}

/// Takes the suffix off a literal of C or of a shader, such as `2.5f` or `7u`. `1f` keeps it, as it may be hexadecimal.
pub fn without_suffix(cell: &str) -> &str {
    // Most cells have no suffix, and this test is much faster than the patterns.
    if !cell.ends_with(['f', 'F', 'h', 'H', 'l', 'L', 'u', 'U']) {
        return cell;
    }
    let float = pattern!(r"(?i)^([-+]?(?:[0-9]*\.[0-9]*(?:e[-+]?[0-9]+)?|[0-9]+e[-+][0-9]+))(?:f|h|hf|lf)$");
    let integer = pattern!(r"(?i)^([-+]?(?:[0-9]+|0x[0-9a-f]+))(?:u|u?ll?)$");
    let Some(literal) = float.captures(cell).or_else(|| integer.captures(cell)) else { return cell };
    let (_, [number]) = literal.extract();
    number
}

/// Whether the cell is meant as a number, even as one that [`normalize`] refuses, such as `$5` or `1 000`.
pub fn is_number(cell: &str) -> bool {
    Scalar::F64.parse(&without_suffix(cell).replace(FORMATTING, "")).is_ok()
}

/// Whether the cell has a digit first, after any sign or the like.
pub fn starts_like_a_number(cell: &str) -> bool {
    cell.trim_start_matches(['-', '+', '(', '.', '\'']).starts_with(char::is_numeric)
}

/// Whether the cell could be one or more bytes in hexadecimal, without `0x`.
pub fn could_be_hexadecimal(cell: &str) -> bool {
    cell.len() >= 2 && cell.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// Whether the cell is a number in a form that is not read: `DEADBEEF`, `1F` or `[1`.
pub fn is_unreadable_number(cell: &str) -> bool {
    let is_hexadecimal = could_be_hexadecimal(cell) && (cell.len() >= WORD_DIGITS || starts_like_a_number(cell));
    is_hexadecimal || is_number(cell.trim_matches(BRACKETS))
}

/// The error for a cell that should be a number, with help for the common causes.
pub fn not_a_number(cell: &str) -> Error {
    if could_be_hexadecimal(cell) {
        return Error::new(format!("`{cell}` looks like hexadecimal")).help("write 0x before every number of the file");
    }
    let error = Error::new(format!("`{cell}` is not a number"));
    if cell.contains(BRACKETS) { error.help("remove the brackets, and leave only the numbers") } else { error }
}

/// Whether the cells have only decimal digits, but are padded with zeros to the width of an integer type, as a
/// hexadecimal dump is. If every value is below 10, both readings agree, so that does not count.
pub fn look_like_a_dump(cells: &[&str]) -> bool {
    let Some(width @ (2 | 4 | 8 | 16)) = cells.first().map(|cell| cell.len()) else { return false };
    cells.iter().all(|cell| cell.len() == width && cell.bytes().all(|digit| digit.is_ascii_digit()))
        && cells.iter().any(|cell| cell.starts_with('0'))
        && cells.iter().any(|cell| cell.trim_start_matches('0').len() > 1)
}

/// Refuses a line that starts with a mark for a missing value. It would pass for a comment, a heading or an empty row.
pub fn check_no_row_starts_with_missing_value(file: &SourceFile) -> Result<()> {
    let missing_value = pattern!(
        r#"(?mx) ^ "? (
            \#[A-Z/0]{2,}[!?]                               # a spreadsheet's error
            | \#?N/?A | \#NV | n/a | null | NULL | None
            | (?: "" | [-–—?] ) $                           # a placeholder that is alone on its line
        ) "? \x20* (?: [,;\t|] | $ )"#
    );
    match missing_value.captures(&file.text).and_then(|found| found.get(1)) {
        Some(cell) => Err(Error::new(format!("`{}` is not a number", cell.as_str())).at_span(file, cell.range())),
        None => Ok(()),
    }
}
