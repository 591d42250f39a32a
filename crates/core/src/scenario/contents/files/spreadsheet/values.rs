//! Reads the cells of a table, once it is known which columns are wanted.

use std::ops::Range;

use super::numbers::{self, is_number};
use super::rows::{self, Row};
use super::separators;
use super::table::{Columns, Table};
use crate::base::error::{Error, Result, counted};
use crate::scenario::json::{JsonKind, JsonNode};

/// In a row with this many cells, errors point at the line's start. Searching it for each cell would take too long.
const MAX_SEARCHED_CELLS: usize = 64;

/// The numbers of the picked columns, row by row. With no `columns`, every cell is read.
pub fn read(table: &mut Table, columns: Option<&Columns>) -> Result<Vec<JsonNode>> {
    match columns {
        Some(columns) => check_rows_fit_headings(table, columns)?,
        None => check_rows_line_up(table)?,
    }

    let ambiguous_marks = separators::ambiguous_marks(table);
    let all_columns: Vec<usize> = (0..table.width()).collect();
    let mut cells = Vec::new();
    let mut values = Vec::new();
    for row in table.rows {
        let picked = match columns {
            Some(columns) => &columns.picked,
            None => &all_columns[..row.width()],
        };
        for &column in picked {
            let cell = row.cells.get(column).map_or("", String::as_str);
            values.push(read_cell(table, row, cell, &ambiguous_marks)?);
            cells.push(cell);
        }
    }

    if numbers::look_like_a_dump(&cells) {
        let remark = "these numbers are read as decimal; if they are hexadecimal, write 0x before each";
        table.remark(table.rows[0].offset, remark);
    }
    remark_on_empty_rows(table, columns);
    Ok(values)
}

fn read_cell(table: &Table, row: &Row, cell: &str, ambiguous_marks: &[char]) -> Result<JsonNode> {
    if cell.is_empty() {
        return Err(table.locate(Error::new("a cell of this row is empty"), row));
    }
    if let Some(mark) = ambiguous_marks.iter().find(|&&mark| separators::could_separate_thousands(cell, mark)) {
        let error = Error::new(format!("the `{mark}` in `{cell}` could mark decimals or thousands"));
        let help = "save it with commas between cells, decimal points, and no thousands separators";
        return Err(table.locate(error.help(help), row));
    }

    let span = find_cell(&table.file.text, row, cell).unwrap_or(row.offset..row.offset);
    let node = |kind| JsonNode::new(kind, table.file, span.clone());
    match numbers::normalize(cell) {
        Ok(number) => Ok(node(JsonKind::Number(number.into()))),
        Err(error) => Err(node(JsonKind::Null).locate(error)),
    }
}

/// The bytes of the file at which a row first has the cell's text.
fn find_cell(text: &str, row: &Row, cell: &str) -> Option<Range<usize>> {
    if row.width() >= MAX_SEARCHED_CELLS {
        return None;
    }
    let line = text[row.offset..].lines().next()?;
    let start = row.offset + line.find(cell)?;
    Some(start..start + cell.len())
}

fn check_rows_fit_headings(table: &Table, columns: &Columns) -> Result<()> {
    let Some(row) = table.rows.iter().find(|row| row.width() > columns.headings.width()) else { return Ok(()) };
    let mut error = Error::new("this row has more cells than there are headings").help("write decimals with a point");
    // A column that is not read may hold words, so a word is to blame only if every column is read.
    if columns.picked.len() == table.width() {
        error = blame_any_word(error, row);
    }
    Err(table.locate(error, row))
}

/// Without headings, every row must be as wide as the first. Only the last may be shorter.
fn check_rows_line_up(table: &Table) -> Result<()> {
    for row in table.rows {
        separators::check_no_number_is_split(row, table.delimiter).map_err(|error| table.locate(error, row))?;
    }

    let width = table.width();
    for (index, row) in table.rows.iter().enumerate() {
        let is_last = index + 1 == table.rows.len();
        if row.width() > width || row.width() < width && !is_last {
            let message = format!("this row has {}, and the first has {width}", counted(row.width(), "cell"));
            let error = Error::new(message).help("fill every cell, and write decimals with a point");
            return Err(table.locate(blame_any_word(error, row), row));
        }
    }
    Ok(())
}

/// Replaces the help if the row has a word in it, since it is then likely a total or a footnote.
fn blame_any_word(error: Error, row: &Row) -> Error {
    match row.cells.iter().find(|cell| !cell.is_empty() && !is_number(cell)) {
        Some(word) => error.help(format!("remove the row with `{word}`")),
        None => error,
    }
}

/// An empty row may be a missing value, and then all that follows it is out of place.
fn remark_on_empty_rows(table: &mut Table, columns: Option<&Columns>) {
    // In a table of one column, the first value may be the missing one.
    let top = match columns {
        Some(Columns { headings, .. }) if headings.width() == 1 => headings,
        _ => &table.rows[0],
    };
    let bottom = &table.rows[table.rows.len() - 1];

    let offsets = rows::empty_rows_between(table.file, top, bottom);
    let Some((&first, others)) = offsets.split_first() else { return };
    let subject = match others.len() {
        0 => "this empty row is".into(),
        more => format!("this empty row and {more} more are"),
    };
    table.remark(first, format!("{subject} skipped, so the later values move up"));
}
