//! Cuts the text of a table into rows and cells.

use std::ops::Range;

use crate::base::error::{Error, Result};
use crate::files::SourceFile;

/// The characters that may stand between cells. If a line has several of them, the earliest in this list counts.
pub const DELIMITERS: [char; 5] = ['\t', ';', ',', '|', ' '];

/// A line that starts with this is a comment.
const COMMENT_MARK: char = '#';

/// One row of a table.
#[derive(Clone)]
pub struct Row {
    /// The byte offset at which its line starts.
    pub offset: usize,
    /// The cells, without quotes or surrounding spaces.
    pub cells: Vec<String>,
}

impl Row {
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// Places an error on the row's line.
    pub fn locate(&self, error: Error, file: &SourceFile) -> Error {
        error.at(file, file.line_number(self.offset), None)
    }
}

/// A comment, cut into cells as if it were a row, since it may hold the headings.
pub struct CommentRow {
    pub row: Row,
    /// Whether only spaces separate its cells, so that it may well be a sentence.
    pub is_space_separated: bool,
}

/// A line of the text, without its line break.
struct Line<'t> {
    offset: usize,
    text: &'t str,
}

/// Finds the delimiter in the last line that has a digit, since the first lines may be titles.
pub fn find_delimiter(text: &str) -> char {
    let has_values = |line: &&str| line.contains(|c: char| c.is_ascii_digit()) && !line.starts_with(COMMENT_MARK);
    let line = text.lines().rfind(has_values).unwrap_or_default();
    let outside_quotes: String = line.split('"').step_by(2).collect();
    delimiter_of(&outside_quotes)
}

fn delimiter_of(line: &str) -> char {
    DELIMITERS.into_iter().find(|&delimiter| line.trim().contains(delimiter)).unwrap_or(',')
}

/// The rows that are neither empty nor comments. Each has at least one cell.
pub fn split(file: &SourceFile, delimiter: char) -> Result<Vec<Row>> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter as u8)
        .has_headers(false)
        .flexible(true)
        .comment(Some(COMMENT_MARK as u8))
        .trim(csv::Trim::All)
        .from_reader(file.text.as_bytes());

    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record.map_err(|cause| Error::new(format!("cannot read {}: {cause}", file.name)))?;
        let cells = cells_of(record.iter(), delimiter);
        if !cells.is_empty() {
            rows.push(Row { offset: line_start(&record, &file.text), cells });
        }
    }
    // In a single row, an empty cell is a missing value and not an empty column.
    if rows.len() > 1 {
        remove_empty_columns(&mut rows);
    }
    Ok(rows)
}

/// Cleans up the fields of a record, and drops the empty ones at its end.
fn cells_of<'r>(fields: impl Iterator<Item = &'r str>, delimiter: char) -> Vec<String> {
    let mut cells = Vec::new();
    for field in fields {
        // A run of spaces counts as one delimiter.
        if delimiter != ' ' || !field.is_empty() {
            cells.push(field.trim_matches('"').to_owned());
        }
    }
    while cells.last().is_some_and(String::is_empty) {
        cells.pop();
    }
    cells
}

/// Where a record's own line starts. The position that `csv` gives lies before any empty lines and comments above it.
fn line_start(record: &csv::StringRecord, text: &str) -> usize {
    let position = record.position().map_or(0, |position| position.byte() as usize);
    let mut lines = lines_in(text, position..text.len());
    lines.find(|line| !line.text.is_empty() && !line.text.starts_with(COMMENT_MARK)).map_or(0, |line| line.offset)
}

fn remove_empty_columns(rows: &mut [Row]) {
    let max_width = rows.iter().map(Row::width).max().unwrap_or(0);
    let mut is_used = vec![false; max_width];
    for row in rows.iter() {
        for (column, cell) in row.cells.iter().enumerate() {
            is_used[column] |= !cell.is_empty();
        }
    }
    for row in rows {
        let mut column_is_used = is_used.iter();
        row.cells.retain(|_| column_is_used.next() == Some(&true));
    }
}

/// The comments above a row. Each has its own delimiter, since `numpy.savetxt` writes a header just as it is given.
pub fn comments_above(file: &SourceFile, row: &Row) -> Vec<CommentRow> {
    let lines = lines_in(&file.text, 0..row.offset);
    lines.filter(|line| line.text.starts_with(COMMENT_MARK)).map(split_comment).collect()
}

fn split_comment(line: Line) -> CommentRow {
    let text = line.text.trim_start_matches(COMMENT_MARK).trim();
    let delimiter = delimiter_of(text);
    let is_space_separated = delimiter == ' ';

    let mut cells = Vec::new();
    for cell in text.trim_end_matches(delimiter).split(delimiter) {
        if !is_space_separated || !cell.is_empty() {
            cells.push(cell.trim().trim_matches('"').to_owned());
        }
    }
    CommentRow { row: Row { offset: line.offset, cells }, is_space_separated }
}

/// The byte offsets of the empty rows between two rows. A row of nothing but delimiters and quotes is empty too.
pub fn empty_rows_between(file: &SourceFile, first: &Row, last: &Row) -> Vec<usize> {
    let is_filler = |c: char| c.is_whitespace() || c == '"' || DELIMITERS.contains(&c);
    let lines = lines_in(&file.text, first.offset..last.offset);
    lines.filter(|line| line.text.chars().all(is_filler)).map(|line| line.offset).collect()
}

/// The lines in a range of the text's bytes.
fn lines_in(text: &str, range: Range<usize>) -> impl Iterator<Item = Line<'_>> {
    let mut next_offset = range.start;
    text.get(range).unwrap_or_default().split_inclusive('\n').map(move |with_break| {
        let line = Line { offset: next_offset, text: with_break.trim_end_matches('\n') };
        next_offset += with_break.len();
        line
    })
}
