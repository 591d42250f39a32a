//! Matches a table's headings to the names that a scenario or a shader uses, and recognizes row numbers.

use super::rows::Row;
use super::table::Table;
use crate::base::error::{Error, Result};
use crate::scenario::json::JsonNode;
use crate::values::layout::Field;

/// What pandas, RenderDoc and people call a column of row numbers.
const INDEX_HEADINGS: [&str; 4] = ["Unnamed: 0", "Element", "index", "row"];

/// Finds the columns to read by their names: the `wanted` one, or else one for each scalar of the buffer's struct.
///
/// Returns `None` if the headings do not name them all, and fails if a name could mean two columns.
pub fn named_columns(table: &Table, headings: &Row, wanted: Option<&JsonNode>) -> Result<Option<Vec<usize>>> {
    let names = match wanted {
        Some(wanted) => vec![wanted.text()?.into()],
        None if table.element().fixed_scalar_count() <= headings.width() as u64 => scalar_paths(table.fields()),
        None => return Ok(None),
    };
    let candidates: Vec<Vec<usize>> = names.iter().map(|name| columns_called(&headings.cells, name)).collect();
    if names.is_empty() || candidates.iter().any(Vec::is_empty) {
        return Ok(None);
    }

    let mut picked = Vec::new();
    for (name, columns) in names.iter().zip(candidates) {
        if let [first, second, ..] = columns[..] {
            return Err(ambiguous_name_error(name, &headings.cells[first], &headings.cells[second]));
        }
        if picked.contains(&columns[0]) {
            return Ok(None);
        }
        picked.push(columns[0]);
    }
    Ok(Some(picked))
}

/// Whether the row has the names of all the columns to read, even if one of them is ambiguous.
pub fn names_the_columns(table: &Table, row: &Row, wanted: Option<&JsonNode>) -> bool {
    !matches!(named_columns(table, row, wanted), Ok(None))
}

/// The path to each scalar of a struct, such as `key` and `at.x`.
fn scalar_paths(fields: &[Field]) -> Vec<String> {
    let mut paths = Vec::new();
    for field in fields {
        let scalars = field.layout.fixed_scalars();
        if scalars.len() == 1 {
            paths.push(field.name.clone());
            continue;
        }
        for scalar in scalars {
            paths.push(format!("{}{}", field.name, field.layout.path_to(scalar.offset)));
        }
    }
    paths
}

/// The columns that `path` could mean, in any letter case.
///
/// A heading may have a prefix, as RenderDoc's `pairs.key` has. The headings with the fewest dots win, so among
/// `old.key` and `key`, the path `key` means only the second.
fn columns_called(headings: &[String], path: &str) -> Vec<usize> {
    let mut columns: Vec<usize> =
        (0..headings.len()).filter(|&column| ends_with_path(&headings[column], path)).collect();
    let dots = |column: usize| headings[column].matches('.').count();
    if let Some(fewest_dots) = columns.iter().map(|&column| dots(column)).min() {
        columns.retain(|&column| dots(column) == fewest_dots);
    }
    columns
}

fn ends_with_path(heading: &str, path: &str) -> bool {
    // NumPy writes `#` before the first heading. Once a spreadsheet has quoted it, it is not a comment.
    let heading = heading.trim_start_matches(['#', ' ']).to_ascii_lowercase();
    heading.strip_suffix(&path.to_ascii_lowercase()).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('.'))
}

fn ambiguous_name_error(name: &str, first: &str, second: &str) -> Error {
    let message = if first.eq_ignore_ascii_case(second) {
        format!("the heading `{first}` is given twice")
    } else {
        format!("the headings `{first}` and `{second}` could both be `{name}`")
    };
    Error::new(message).help("rename one of them")
}

/// Whether the heading is a usual one for a column of row numbers.
pub fn is_index_heading(heading: &str) -> bool {
    INDEX_HEADINGS.iter().any(|known| known.eq_ignore_ascii_case(heading))
}

/// Whether the row reads like `,0,1`. Those are the headings that pandas gives to columns that have no names.
pub fn numbers_the_columns(row: &Row) -> bool {
    let Some((corner, numbers)) = row.cells.split_first() else { return false };
    (corner.is_empty() || is_index_heading(corner)) && count_up_from(0, numbers)
}

/// Whether the first cells of the rows are consecutive integers.
pub fn first_column_counts_up(rows: &[Row]) -> bool {
    let Ok(first) = rows[0].cells[0].parse::<u32>() else { return false };
    count_up_from(first.into(), rows.iter().map(|row| &row.cells[0]))
}

/// Whether the cells are the integers from `first` on.
pub fn count_up_from<'c>(first: u64, cells: impl IntoIterator<Item = &'c String>) -> bool {
    cells.into_iter().zip(first..).all(|(cell, number)| *cell == number.to_string())
}
