//! Finds a table's headings, and picks the columns to read.

use super::column_names::{self, named_columns, names_the_columns};
use super::doubtful_headings;
use super::rows::{self, CommentRow, Row};
use super::table::{Columns, Table};
use crate::base::error::{Error, Result, counted};
use crate::scenario::contents::data::COMPONENT_NAMES;
use crate::scenario::contents::files::misfits::{check_column_order, field_index};
use crate::scenario::json::JsonNode;
use crate::values::layout::{Layout, ListKind};

/// Excel takes a first line such as `sep=;` to name the delimiter.
const DELIMITER_HINT: &str = "sep=";

/// Returns `None` if the table has no headings, so that its cells are read row by row.
///
/// `rows_above` are the rows before the values, and `wanted` is the scenario's `column`. The headings are the last of
/// those rows that names the columns to read, since a row of units may stand under it. If none does, they are the last
/// row. If that is missing or too short, they may still be in a comment.
pub fn find_columns(table: &mut Table, rows_above: &[Row], wanted: Option<&JsonNode>) -> Result<Option<Columns>> {
    if let Some(last) = rows_above.last()
        && wanted.is_none()
        && !names_the_columns(table, last, None)
    {
        doubtful_headings::check_is_not_values(table, last).map_err(|error| table.locate(error, last))?;
    }

    let comments = rows::comments_above(table.file, &table.rows[0]);
    let candidate = candidate_row(table, rows_above, wanted);
    let headings = match candidate {
        Some(row) if row.width() >= table.width() => Some(row),
        _ => headings_in_comments(table, &comments, wanted),
    };
    if let Some(headings) = headings {
        let picked = pick_columns(table, headings, wanted).map_err(|error| table.locate(error, headings))?;
        return Ok(Some(Columns { headings: headings.clone(), picked }));
    }

    if let Some(short_row) = candidate {
        doubtful_headings::check_short_row(table, short_row, wanted).map_err(|error| table.locate(error, short_row))?;
    }
    if let Some(wanted) = wanted {
        return Err(wanted.error(format!("{} has no headings", table.file.name)));
    }
    doubtful_headings::check_comments(table, &comments)?;
    if rows_above.is_empty() {
        doubtful_headings::remark_on_numbered_first_row(table);
    }
    Ok(None)
}

/// The row above the values that is most likely to be the headings.
fn candidate_row<'r>(table: &Table, rows_above: &'r [Row], wanted: Option<&JsonNode>) -> Option<&'r Row> {
    let naming_row = rows_above.iter().rfind(|row| names_the_columns(table, row, wanted));
    let row = naming_row.or(rows_above.last())?;
    if row.cells[0].starts_with(DELIMITER_HINT) {
        return None;
    }
    Some(row)
}

/// A comment counts as headings only if it has a cell for each column, and names those that are to be read.
fn headings_in_comments<'c>(table: &Table, comments: &'c [CommentRow], wanted: Option<&JsonNode>) -> Option<&'c Row> {
    let mut rows = comments.iter().map(|comment| &comment.row);
    rows.rfind(|row| row.width() == table.width() && names_the_columns(table, row, wanted))
}

/// Picks columns by name if the headings allow it, and otherwise in order.
fn pick_columns(table: &mut Table, headings: &Row, wanted: Option<&JsonNode>) -> Result<Vec<usize>> {
    if let Some(columns) = named_columns(table, headings, wanted)? {
        return Ok(columns);
    }
    if let Some(wanted) = wanted {
        let name = wanted.text()?;
        return Err(wanted.error(format!("there is no column `{name}`")).suggest(name, &headings.cells));
    }

    let columns = value_columns(table, headings)?;
    check_names_allow_order(table, headings, &columns)?;
    Ok(columns)
}

/// Every column but the row numbers. There must be one for each scalar of the buffer's element.
fn value_columns(table: &Table, headings: &Row) -> Result<Vec<usize>> {
    let element = table.element();
    let needed = element.fixed_scalar_count() as usize;

    // A column with no heading holds row numbers, as pandas writes them.
    let mut columns: Vec<usize> = (0..headings.width()).filter(|&column| !headings.cells[column].is_empty()).collect();
    if columns.len() == needed + 1
        && column_names::is_index_heading(&headings.cells[0])
        && column_names::first_column_counts_up(table.rows)
    {
        columns.remove(0);
    }

    if columns.len() != needed {
        let count = counted(columns.len(), "column");
        let error = Error::new(format!("the table has {count}, which do not make up a `{element}`"));
        return Err(error.help("pick one with \"column\", or remove the headings to read the cells row by row"));
    }
    Ok(columns)
}

/// Fails if the headings speak against taking the columns in order, and makes a remark if they do not speak for it.
fn check_names_allow_order(table: &mut Table, headings: &Row, columns: &[usize]) -> Result<()> {
    let full_names: Vec<&str> = columns.iter().map(|&column| headings.cells[column].as_str()).collect();
    let short_names: Vec<&str> = full_names.iter().copied().map(without_prefix).collect();

    // If fields have several columns each, the end of a heading names a part of a field, and not the field.
    let has_one_column_per_field = table.fields().len() == columns.len();
    check_column_order(if has_one_column_per_field { &short_names } else { &full_names }, table.fields())?;

    let element = table.element();
    if order_is_a_guess(&short_names, element) && !column_names::numbers_the_columns(headings) {
        let names = short_names.join("`, `");
        table.remark(
            headings.offset,
            format!("the columns `{names}` are taken in order, as the parts of a `{element}`"),
        );
    }
    Ok(())
}

/// Turns `pairs.key` into `key`.
fn without_prefix(heading: &str) -> &str {
    heading.rsplit('.').next().unwrap_or(heading)
}

/// Whether the names say nothing of a struct's fields, or name a vector's components in another order.
fn order_is_a_guess(names: &[&str], element: &Layout) -> bool {
    match element {
        Layout::Struct { fields, .. } => {
            names.len() > 1 && names.iter().all(|name| field_index(fields, name).is_none())
        }
        Layout::List(list) if list.kind == ListKind::Vector => are_shuffled_components(names),
        _ => false,
    }
}

fn are_shuffled_components(names: &[&str]) -> bool {
    let mut indices = Vec::new();
    for name in names {
        let mut components = COMPONENT_NAMES.iter().take(names.len());
        let Some(index) = components.position(|component| component.eq_ignore_ascii_case(name)) else { return false };
        indices.push(index);
    }
    !indices.is_sorted()
}
