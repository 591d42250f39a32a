//! Reads numbers from a table in text, as spreadsheets and scripts save one.
//!
//! What cannot be read without a guess is an error. What is read, but may have been meant otherwise, gets a remark.
//!
//! `rows` cuts the text into cells. The first row with a number starts the values, and `headings` looks above it for
//! names that pick and order the columns. With no headings, every cell is read, row by row. `values` then reads the
//! cells, which are placed in the buffer just as a flat list in a scenario is.

mod column_names;
mod doubtful_headings;
mod headings;
mod numbers;
mod rows;
mod separators;
mod table;
mod values;

use std::sync::Arc;

use self::numbers::is_number;
pub use self::numbers::without_suffix;
use self::rows::Row;
use self::table::Table;
use super::misfits::remark_on_shape;
use crate::base::error::{Error, Result};
use crate::files::SourceFile;
use crate::scenario::contents::data::BufferData;
use crate::scenario::contents::place::place;
use crate::scenario::json::{JsonKind, JsonNode};
use crate::values::layout::Layout;

/// Reads a table as data for a buffer of the type `layout`. `column` is the heading of the one column to take, if any.
pub fn read(file: SourceFile, column: Option<&JsonNode>, layout: &Layout) -> Result<BufferData> {
    numbers::check_no_row_starts_with_missing_value(&file)?;
    let file = Arc::new(file);
    let delimiter = rows::find_delimiter(&file.text);
    let all_rows = rows::split(&file, delimiter)?;
    let (rows_above, rows) = all_rows.split_at(first_row_of_values(&all_rows));
    let Some(last_row) = rows.last() else { return Err(no_numbers_error(&file, rows_above)) };

    let mut table = Table { file: &file, rows, delimiter, layout, remarks: Vec::new() };
    let columns = headings::find_columns(&mut table, rows_above, column)?;
    let values = values::read(&mut table, columns.as_ref())?;
    if columns.is_none()
        && last_row.width() == table.width()
        && let Some(remark) = remark_on_shape(&[rows.len() as u64, table.width() as u64], layout)
    {
        table.remarks.push(format!("{}: {remark}", file.short_name()));
    }

    // The list stands at the last row, because an error about the whole list says that values are missing at its end.
    let list = JsonNode::new(JsonKind::List(values.into()), &file, last_row.offset..last_row.offset);
    Ok(BufferData { remarks: table.remarks, ..place(&list, layout, 0)?.into() })
}

/// Whether any line of the text holds numbers and nothing else.
pub fn has_row_of_numbers(text: &str) -> bool {
    text.lines().any(|line| {
        let mut cells = line.split(rows::DELIMITERS).filter(|cell| !cell.is_empty()).peekable();
        cells.peek().is_some() && cells.all(is_number)
    })
}

/// The index of the first row that has a number, or the count of rows if none has.
fn first_row_of_values(rows: &[Row]) -> usize {
    match rows.iter().position(|row| row.cells.iter().any(|cell| is_number(cell))) {
        Some(index) if column_names::numbers_the_columns(&rows[index]) => index + 1,
        Some(index) => index,
        None => rows.len(),
    }
}

/// Says why a file has no values. They may be there, but in a form that is not read.
fn no_numbers_error(file: &SourceFile, rows: &[Row]) -> Error {
    for row in rows.iter().filter(|row| !column_names::numbers_the_columns(row)) {
        if let Some(cell) = row.cells.iter().find(|cell| numbers::is_unreadable_number(cell)) {
            return row.locate(numbers::not_a_number(cell), file);
        }
    }
    Error::new(format!("{} holds no numbers", file.name))
}
