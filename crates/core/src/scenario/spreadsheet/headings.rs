//! Finds a table's headings, and the columns that they pick.

use super::numbers::{self, could_be_hexadecimal};
use super::rows::{self, Comment, Row};
use super::{Table, element};
use crate::base::error::{Error, Result, counted};
use crate::scenario::data::check_order;
use crate::scenario::json::Node;
use crate::values::layout::{Field, Layout, ListKind};

/// What pandas, RenderDoc and people call a column of row numbers.
const INDEX_HEADINGS: [&str; 4] = ["Unnamed: 0", "Element", "index", "row"];

/// How many of the comments above the values are near enough to be about their columns.
const COMMENTS_CHECKED: usize = 8;

fn is_index_heading(heading: &str) -> bool {
    INDEX_HEADINGS.iter().any(|known| known.eq_ignore_ascii_case(heading))
}

/// Whether the cells are the integers from `first` on.
fn count_from<'c>(first: u64, cells: impl IntoIterator<Item = &'c String>) -> bool {
    cells.into_iter().zip(first..).all(|(cell, number)| *cell == number.to_string())
}

fn first_column_counts(rows: &[Row]) -> bool {
    let column = rows.iter().map(|row| &row.cells[0]);
    rows[0].cells[0].parse::<u32>().is_ok_and(|first| count_from(first.into(), column))
}

/// pandas numbers the columns that have no names, so its headings may read `,0,1`.
pub fn are_numbered(row: &Row) -> bool {
    let Some((corner, numbers)) = row.cells.split_first() else { return false };
    (corner.is_empty() || is_index_heading(corner)) && count_from(0, numbers)
}

/// `key` for `pairs.key`.
fn last_name(heading: &str) -> &str {
    heading.rsplit('.').next().unwrap_or(heading)
}

/// The columns that `path` could mean. A heading may have more before it, as `d.key` has. The shortest such headings win.
fn columns_called(headings: &[String], path: &str) -> Vec<usize> {
    let ending = format!(".{path}").to_ascii_lowercase();
    let mut columns: Vec<usize> = (0..headings.len()).collect();
    // A spreadsheet may have put quotes round the `#` that NumPy writes before the first heading.
    let heading = |column: usize| headings[column].trim_start_matches(['#', ' ']);
    columns.retain(|&column| format!(".{}", heading(column)).to_ascii_lowercase().ends_with(&ending));
    let depth = |column: &usize| headings[*column].matches('.').count();
    let least = columns.iter().map(depth).min();
    columns.retain(|column| Some(depth(column)) == least);
    columns
}

/// The way to each scalar of a struct, such as `key` and `at.x`.
fn scalar_paths(fields: &[Field]) -> Vec<String> {
    let mut paths = Vec::new();
    for field in fields {
        match field.layout.leaves(0).as_slice() {
            [_] => paths.push(field.name.clone()),
            leaves => {
                paths.extend(leaves.iter().map(|(offset, _)| field.name.clone() + &field.layout.path_to(*offset)))
            }
        }
    }
    paths
}

fn fields(layout: &Layout) -> &[Field] {
    match element(layout) {
        Layout::Struct { fields, .. } => fields,
        _ => &[],
    }
}

/// The column that is `wanted`, or else those of an element's fields, if the headings name them.
fn named_columns(headings: &[String], wanted: Option<&Node>, layout: &Layout) -> Result<Option<Vec<usize>>> {
    let paths = match wanted {
        Some(wanted) => vec![wanted.text()?.into()],
        None if element(layout).scalar_count(0) <= headings.len() as u64 => scalar_paths(fields(layout)),
        None => return Ok(None),
    };
    let is_missing = |path: &String| columns_called(headings, path).is_empty();
    if paths.is_empty() || paths.iter().any(is_missing) {
        return Ok(None);
    }
    let mut columns = Vec::new();
    for path in &paths {
        let candidates = columns_called(headings, path);
        if let [first, second, ..] = candidates[..] {
            let message = match [&headings[first], &headings[second]] {
                [first, second] if first.eq_ignore_ascii_case(second) => {
                    format!("the heading `{first}` is given twice")
                }
                [first, second] => format!("the headings `{first}` and `{second}` could both be `{path}`"),
            };
            return Err(Error::new(message).help("rename one of them"));
        }
        if columns.contains(&candidates[0]) {
            return Ok(None);
        }
        columns.push(candidates[0]);
    }
    Ok(Some(columns))
}

/// Two fields that the comment mentions in another order than the struct has them.
fn mentioned_out_of_order<'f>(comment: &Comment, fields: &'f [Field]) -> Option<[&'f str; 2]> {
    let words = comment.row.cells.iter().flat_map(|cell| cell.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let mut mentioned: Vec<usize> = Vec::new();
    for word in words {
        let field = fields.iter().position(|field| field.name.eq_ignore_ascii_case(word));
        mentioned.extend(field.filter(|field| !mentioned.contains(field)));
    }
    let pair = mentioned.windows(2).find(|pair| pair[0] > pair[1])?;
    Some([&fields[pair[0]].name, &fields[pair[1]].name])
}

/// The headings of a table, and the columns to take, in their order.
pub struct Columns {
    pub headings: Row,
    pub picked: Vec<usize>,
}

impl Table<'_> {
    /// `None` if the cells are to be read row by row. `above` are the rows before the first with a number.
    pub(super) fn columns(&mut self, above: &[Row], wanted: Option<&Node>) -> Result<Option<Columns>> {
        let layout = self.layout;
        let width = self.rows[0].cells.len();
        let names = |row: &&Row| !matches!(named_columns(&row.cells, wanted, layout), Ok(None));
        // A row of units may stand under the headings.
        let named = above.iter().rfind(names);
        if let Some(last) = above.last().filter(|last| wanted.is_none() && !names(last)) {
            self.check_not_values(last).map_err(|error| self.blame(last, error))?;
        }
        let written = named.or(above.last()).filter(|row| !row.cells[0].starts_with("sep="));
        let comments = rows::comments_above(self.file, &self.rows[0]);
        let commented = comments.iter().map(|comment| &comment.row).filter(|row| row.cells.len() == width).rfind(names);
        let headings = written.filter(|row| row.cells.len() >= width).or(commented);
        if let Some(headings) = headings {
            let picked = self.pick(headings, wanted).map_err(|error| self.blame(headings, error))?;
            return Ok(Some(Columns { headings: headings.clone(), picked }));
        }
        if let Some(short) = written {
            self.check_short_headings(short, named.is_some()).map_err(|error| self.blame(short, error))?;
        }
        if let Some(wanted) = wanted {
            return Err(wanted.error(format!("{} has no headings", self.file.name)));
        }
        for comment in comments.iter().rev().take(COMMENTS_CHECKED) {
            self.check_comment(comment).map_err(|error| self.blame(&comment.row, error))?;
        }
        if above.is_empty() {
            self.note_numbered_first_row();
        }
        Ok(None)
    }

    fn pick(&mut self, row: &Row, wanted: Option<&Node>) -> Result<Vec<usize>> {
        let headings = &row.cells;
        if let Some(columns) = named_columns(headings, wanted, self.layout)? {
            return Ok(columns);
        }
        if let Some(node) = wanted {
            return Err(node.error(format!("there is no column `{}`", node.key())).suggest(node.key(), headings));
        }
        let element = element(self.layout);
        let needed = element.scalar_count(0) as usize;
        // A column with no heading is an index, as pandas writes one.
        let mut columns: Vec<usize> = (0..headings.len()).filter(|&index| !headings[index].is_empty()).collect();
        if columns.len() == needed + 1 && is_index_heading(&headings[0]) && first_column_counts(self.rows) {
            columns.remove(0);
        }
        if columns.len() != needed {
            let count = counted(columns.len(), "column");
            let error = Error::new(format!("the table has {count}, which do not make up a `{element}`"));
            return Err(error.help("pick one with \"column\", or remove the headings to read the cells row by row"));
        }
        let names: Vec<&str> = columns.iter().map(|&column| last_name(&headings[column])).collect();
        let fields = fields(self.layout);
        if fields.len() == needed {
            check_order(names.iter().copied(), fields)?;
        } else {
            check_order(columns.iter().map(|&column| headings[column].as_str()), fields)?;
        }
        if order_is_a_guess(&names, element) && !are_numbered(row) {
            let names = names.join("`, `");
            self.note(row.offset, format!("the columns `{names}` are taken in order, as the parts of a `{element}`"));
        }
        Ok(columns)
    }

    /// The last row above the numbers may hold values that are mistyped, or in hexadecimal.
    fn check_not_values(&mut self, row: &Row) -> Result<()> {
        let first = &row.cells[0];
        if row.cells.iter().all(|cell| could_be_hexadecimal(cell)) {
            let below = || self.rows.iter().flat_map(|row| &row.cells);
            let as_wide = first.len().is_multiple_of(2) && below().all(|cell| cell.len() == first.len());
            // Names such as `c0` are common headings, so it takes more to call them values.
            let is_name = first.contains(|c: char| c.is_ascii_digit()) && !below().any(|cell| cell.starts_with('0'));
            if numbers::is_unread_number(first) || as_wide && !is_name {
                let help = "write 0x before every number of the file, or if this is a heading, rename it";
                return Err(numbers::not_a_number(first).help(help));
            }
            let help = "if it is hexadecimal, write 0x before every number";
            self.note(row.offset, format!("`{first}` is taken for a heading; {help}"));
        } else if row.cells.iter().all(|cell| numbers::starts_as_number(cell)) {
            return Err(numbers::not_a_number(first).help("mend it, or if it is a heading, start it with a letter"));
        } else if row.cells.len() == 1 && self.rows[0].cells.len() == 1 && first.split(' ').any(numbers::is_number) {
            self.note(row.offset, format!("`{first}` is taken for a heading, so its number is not read"));
        }
        Ok(())
    }

    /// Fewer headings than cells are a title, unless they are all that is wanted, or there is a sign of an index.
    fn check_short_headings(&mut self, headings: &Row, named: bool) -> Result<()> {
        numbers::check_lone_heading(headings, self.rows, self.delimiter)?;
        let count = headings.cells.len();
        let width = self.rows[0].cells.len();
        if named && !width.is_multiple_of(count) {
            let error = Error::new(format!("there are {count} headings over {width} cells"));
            return Err(error.help("give every column a heading, and write decimals with a point"));
        }
        if width == count + 1 && self.rows.len() > 1 && first_column_counts(self.rows) {
            let help = "if it numbers the rows, remove it or call it `index`";
            self.note(headings.offset, format!("the first column has no heading, and is read as values; {help}"));
        }
        Ok(())
    }

    /// A comment above a table with no headings may have been meant as those.
    fn check_comment(&mut self, comment: &Comment) -> Result<()> {
        let Row { offset, cells } = &comment.row;
        let fields = fields(self.layout);
        let as_wide = cells.len() > 1 && cells.len() == self.rows[0].cells.len();
        let order = if as_wide { check_order(cells.iter().map(String::as_str), fields) } else { Ok(()) };
        let in_words = comment.spaced || cells.iter().any(|cell| cell.contains(' '));
        if order.is_err() && !in_words {
            return order;
        }
        let names_fields = !in_words && matches!(named_columns(cells, None, self.layout), Ok(Some(_)));
        let fits = cells.len() as u64 == element(self.layout).scalar_count(0);
        if let Some([first, second]) = mentioned_out_of_order(comment, fields) {
            let read = format!("the cells are read in the order of `{}`", element(self.layout));
            self.note(*offset, format!("this comment names `{first}` before `{second}`, but {read}"));
        } else if order.is_err() || names_fields || as_wide && !in_words && !fits {
            self.note(*offset, "this comment could be headings, but every cell below it is read, row by row".into());
        }
        Ok(())
    }

    /// Without its index, pandas writes the headings `0,1,2`, which cannot be told from values.
    fn note_numbered_first_row(&mut self) {
        let [first, second, ..] = self.rows else { return };
        let width = first.cells.len();
        if width > 1 && count_from(0, &first.cells) && !count_from(width as u64, &second.cells) {
            self.note(first.offset, "this row is read as values; if it numbers the columns, remove it".into());
        }
    }
}

/// Whether the names say nothing of a struct's fields, or name a vector's components in another order.
fn order_is_a_guess(names: &[&str], element: &Layout) -> bool {
    match element {
        Layout::Struct { fields, .. } => {
            let is_named = |field: &Field| names.iter().any(|name| field.name.eq_ignore_ascii_case(name));
            names.len() > 1 && !fields.iter().any(is_named)
        }
        Layout::List(list) if list.kind == ListKind::Vector => {
            let components = &["x", "y", "z", "w"][..names.len().min(4)];
            let places = names.iter().map(|name| components.iter().position(|own| own.eq_ignore_ascii_case(name)));
            places.collect::<Option<Vec<usize>>>().is_some_and(|places| !places.is_sorted())
        }
        _ => false,
    }
}
