//! Looks for lines at the top of a table that may have been meant otherwise than they are read: values that pass for
//! headings, and headings that pass for a title, a comment or values.

use super::column_names::{count_up_from, first_column_counts_up, named_columns, names_the_columns};
use super::numbers;
use super::rows::{CommentRow, Row};
use super::separators;
use super::table::Table;
use crate::base::error::{Error, Result};
use crate::scenario::contents::files::misfits::{check_column_order, field_index};
use crate::scenario::json::JsonNode;
use crate::values::layout::Field;

/// How many of the comments above the values are near enough to be about their columns.
const MAX_CHECKED_COMMENTS: usize = 8;

/// Checks the last row above the values, which may itself hold values that are mistyped or in hexadecimal.
pub fn check_is_not_values(table: &mut Table, row: &Row) -> Result<()> {
    let first = &row.cells[0];
    if row.cells.iter().all(|cell| numbers::could_be_hexadecimal(cell)) {
        if numbers::is_unreadable_number(first) || starts_a_dump(first, table.rows) {
            let help = "write 0x before every number of the file, or if this is a heading, rename it";
            return Err(numbers::not_a_number(first).help(help));
        }
        let help = "if it is hexadecimal, write 0x before every number";
        table.remark(row.offset, format!("`{first}` is taken for a heading; {help}"));
    } else if row.cells.iter().all(|cell| numbers::starts_like_a_number(cell)) {
        return Err(numbers::not_a_number(first).help("fix it, or if it is a heading, start it with a letter"));
    } else if row.width() == 1 && table.width() == 1 && first.split(' ').any(numbers::is_number) {
        table.remark(row.offset, format!("`{first}` is taken for a heading, so its number is not read"));
    }
    Ok(())
}

/// Whether a cell such as `FF` is a whole number of bytes, and as long as every cell below it.
fn starts_a_dump(cell: &str, rows_below: &[Row]) -> bool {
    let mut cells_below = rows_below.iter().flat_map(|row| &row.cells);
    if !cell.len().is_multiple_of(2) || cells_below.clone().any(|below| below.len() != cell.len()) {
        return false;
    }
    // Names such as `c0` are common headings, so it also takes a zero-padded value to call them values.
    let could_be_name = cell.contains(|c: char| c.is_ascii_digit());
    !could_be_name || cells_below.any(|below| below.starts_with('0'))
}

/// Checks a row above the values that has fewer cells than they have. It is taken for a title, unless it names the
/// columns to read, or there is a sign that only a column of row numbers lacks a heading.
pub fn check_short_row(table: &mut Table, row: &Row, wanted: Option<&JsonNode>) -> Result<()> {
    separators::check_single_heading(table, row)?;

    // Two headings over four cells are allowed, since each row may hold two elements.
    let width = table.width();
    if names_the_columns(table, row, wanted) && !width.is_multiple_of(row.width()) {
        let error = Error::new(format!("there are {} headings over {width} cells", row.width()));
        return Err(error.help("give every column a heading, and write decimals with a point"));
    }
    if width == row.width() + 1 && table.rows.len() > 1 && first_column_counts_up(table.rows) {
        let help = "if it numbers the rows, remove it or call it `index`";
        table.remark(row.offset, format!("the first column has no heading, and is read as values; {help}"));
    }
    Ok(())
}

/// Checks the comments above a table that has no headings, since one of them may have been meant as those.
pub fn check_comments(table: &mut Table, comments: &[CommentRow]) -> Result<()> {
    for comment in comments.iter().rev().take(MAX_CHECKED_COMMENTS) {
        check_comment(table, comment).map_err(|error| table.locate(error, &comment.row))?;
    }
    Ok(())
}

fn check_comment(table: &mut Table, comment: &CommentRow) -> Result<()> {
    let row = &comment.row;
    let element = table.element();
    let is_prose = comment.is_space_separated || row.cells.iter().any(|cell| cell.contains(' '));
    let has_cell_per_column = row.width() > 1 && row.width() == table.width();

    // Names in the wrong order are an error if they are surely headings. In prose they get only a remark.
    let mut could_be_headings = false;
    if has_cell_per_column {
        let names: Vec<&str> = row.cells.iter().map(String::as_str).collect();
        match check_column_order(&names, table.fields()) {
            Err(error) if !is_prose => return Err(error),
            Err(_) => could_be_headings = true,
            Ok(()) => {}
        }
    }
    if !is_prose {
        let names_fields = matches!(named_columns(table, row, None), Ok(Some(_)));
        let row_is_one_element = row.width() as u64 == element.fixed_scalar_count();
        could_be_headings = names_fields || has_cell_per_column && !row_is_one_element;
    }

    if let Some([first, second]) = fields_mentioned_out_of_order(row, table.fields()) {
        let reading = format!("the cells are read in the order of `{element}`");
        table.remark(row.offset, format!("this comment names `{first}` before `{second}`, but {reading}"));
    } else if could_be_headings {
        table.remark(row.offset, "this comment could be headings, but every cell below it is read, row by row");
    }
    Ok(())
}

/// The names of two fields in the order in which a comment mentions them, if the struct has them the other way round.
fn fields_mentioned_out_of_order<'f>(comment: &Row, fields: &'f [Field]) -> Option<[&'f str; 2]> {
    let words = comment.cells.iter().flat_map(|cell| cell.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let mut mentioned = Vec::new();
    for word in words {
        if let Some(index) = field_index(fields, word)
            && !mentioned.contains(&index)
        {
            mentioned.push(index);
        }
    }
    let &[first, second] = mentioned.array_windows().find(|[first, second]| first > second)?;
    Some([&fields[first].name, &fields[second].name])
}

/// Without its index, pandas writes the headings `0,1,2`. They cannot be told from values, so they get a remark unless
/// the next row counts on.
pub fn remark_on_numbered_first_row(table: &mut Table) {
    let [first, second, ..] = table.rows else { return };
    if first.width() > 1 && count_up_from(0, &first.cells) && !count_up_from(first.width() as u64, &second.cells) {
        table.remark(first.offset, "this row is read as values; if it numbers the columns, remove it");
    }
}
