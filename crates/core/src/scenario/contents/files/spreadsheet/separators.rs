//! Finds the commas, points and spaces that could be read in two ways.
//!
//! Depending on the locale, `1,000` is a thousand, or one with three decimals, or the two cells `1` and `000`.

use super::numbers::is_number;
use super::rows::Row;
use super::table::Table;
use crate::base::error::{Error, Result};

/// The digits in a group of thousands.
const GROUP_DIGITS: usize = 3;

/// Whether `mark` could separate thousands in the cell, as the comma of `1,000` could, but not that of `1,5` or `0,125`.
pub fn could_separate_thousands(cell: &str, mark: char) -> bool {
    let Some((thousands, rest)) = cell.split_once(mark) else { return false };
    let is_leading_group = thousands.parse::<i32>().is_ok_and(|value| (1..=999).contains(&value.unsigned_abs()));
    is_leading_group && rest.len() == GROUP_DIGITS && rest.parse::<u32>().is_ok()
}

/// The marks that the table does not show to be decimal marks.
///
/// A comma must be seen as one. A point is taken for one, unless the table has decimal commas or the semicolons that
/// go with them.
pub fn ambiguous_marks(table: &Table) -> Vec<char> {
    let comma_is_decimal = is_seen_as_decimal_mark(table.rows, ',');
    let may_have_decimal_commas = comma_is_decimal || table.delimiter == ';';
    let point_is_decimal = !may_have_decimal_commas || is_seen_as_decimal_mark(table.rows, '.');

    let mut ambiguous = Vec::new();
    if !comma_is_decimal {
        ambiguous.push(',');
    }
    if !point_is_decimal {
        ambiguous.push('.');
    }
    ambiguous
}

/// Whether some cell has `mark` where it can only be a decimal mark.
fn is_seen_as_decimal_mark(rows: &[Row], mark: char) -> bool {
    rows.iter().flat_map(|row| &row.cells).any(|cell| {
        let is_only_mark = cell.matches(mark).count() == 1 && !(cell.contains(',') && cell.contains('.'));
        is_only_mark && !could_separate_thousands(cell, mark) && is_number(cell)
    })
}

/// Refuses neighbouring cells such as `1` and `050`, which are more likely one number that the delimiter has cut.
pub fn check_no_number_is_split(row: &Row, delimiter: char) -> Result<()> {
    if !matches!(delimiter, ',' | ' ') {
        return Ok(());
    }
    for [left, right] in row.cells.array_windows() {
        if left.starts_with('0') || !right.starts_with('0') {
            continue;
        }
        let joined = format!("{left}{delimiter}{right}");
        if could_separate_thousands(&joined, delimiter) {
            let error = Error::new(format!("`{joined}` could be one number or two"));
            return Err(error.help("save it with no thousands separators and no leading zeros"));
        }
    }
    Ok(())
}

/// Refuses one heading over two cells, if those may be one number that the delimiter has cut.
pub fn check_single_heading(table: &Table, headings: &Row) -> Result<()> {
    if headings.width() >= table.width() || table.rows.iter().any(|row| row.width() > 2) {
        return Ok(());
    }
    let could_be_one_number = |row: &Row| row.width() == 1 || could_separate_thousands(&row.cells.join(" "), ' ');
    match table.delimiter {
        ',' => Err(single_heading_error("the commas could be decimal commas", "write decimals with a point")),
        ' ' if table.rows.iter().all(could_be_one_number) => {
            Err(single_heading_error("the spaces could separate thousands", "save it with no thousands separators"))
        }
        _ => Ok(()),
    }
}

fn single_heading_error(cause: &str, fix: &str) -> Error {
    let error = Error::new(format!("there is one heading over two cells: {cause}"));
    error.help(format!("{fix}, or give every column a heading"))
}
