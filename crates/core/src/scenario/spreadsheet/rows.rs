//! Cuts the text of a table into rows and cells.

use crate::base::error::{Error, Result};
use crate::files::SourceFile;

/// What may stand between cells. The first that a line has is its delimiter.
pub const DELIMITERS: [u8; 5] = [b'\t', b';', b',', b'|', b' '];

#[derive(Clone)]
pub struct Row {
    /// Where its line starts in the text.
    pub offset: usize,
    pub cells: Vec<String>,
}

/// A line that starts with `#`, cut into cells as if it were a row.
pub struct Comment {
    pub row: Row,
    /// Only spaces part its cells, so it may well be a sentence.
    pub spaced: bool,
}

fn delimiter_of(line: &str) -> u8 {
    DELIMITERS.into_iter().find(|&delimiter| line.trim().contains(char::from(delimiter))).unwrap_or(b',')
}

fn drop_empty_columns(rows: &mut [Row]) {
    let mut filled = vec![false; rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)];
    for row in &*rows {
        filled.iter_mut().zip(&row.cells).for_each(|(filled, cell)| *filled |= !cell.is_empty());
    }
    // In a single row, a gap is a missing value.
    if rows.len() > 1 {
        for row in rows {
            let mut filled = filled.iter();
            row.cells.retain(|_| filled.next() == Some(&true));
        }
    }
}

/// The lines in a range of the text, each with its offset.
fn lines(text: &str, range: std::ops::Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    let mut end = range.start;
    text.get(range).unwrap_or_default().split_inclusive('\n').map(move |line| {
        let start = end;
        end += line.len();
        (start, line.trim_end_matches('\n'))
    })
}

/// The rows that hold anything, and the character between their cells.
pub fn split(file: &SourceFile) -> Result<(Vec<Row>, u8)> {
    let text = &file.text;
    let last = text.lines().rfind(|line| line.contains(|c: char| c.is_ascii_digit()) && !line.starts_with('#'));
    let unquoted: String = last.unwrap_or_default().split('"').step_by(2).collect();
    let delimiter = delimiter_of(&unquoted);
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).comment(Some(b'#')).trim(csv::Trim::All);
    let mut rows = Vec::new();
    for record in reader.from_reader(text.as_bytes()).records() {
        let record = record.map_err(|cause| Error::new(format!("cannot read {}: {cause}", file.name)))?;
        let mut cells: Vec<String> = record
            .iter()
            .filter(|cell| delimiter != b' ' || !cell.is_empty())
            .map(|cell| cell.trim_matches('"').into())
            .collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        if cells.is_empty() {
            continue;
        }
        // A record's position lies before the empty lines and comments that lead up to it.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let own_line = lines(text, start..text.len()).find(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        rows.push(Row { offset: own_line.map_or(0, |(offset, _)| offset), cells });
    }
    drop_empty_columns(&mut rows);
    Ok((rows, delimiter))
}

/// Each comment has its own delimiter, since `numpy.savetxt` writes a header just as it is given.
pub fn comments_above(file: &SourceFile, row: &Row) -> Vec<Comment> {
    let mut comments = Vec::new();
    for (offset, line) in lines(&file.text, 0..row.offset) {
        if !line.starts_with('#') {
            continue;
        }
        let words = line.trim_start_matches('#').trim();
        let delimiter = delimiter_of(words);
        let spaced = delimiter == b' ';
        let words = words.trim_end_matches(char::from(delimiter));
        let cells = words.split(char::from(delimiter)).filter(|cell| !spaced || !cell.is_empty());
        let cells = cells.map(|cell| cell.trim().trim_matches('"').into()).collect();
        comments.push(Comment { row: Row { offset, cells }, spaced });
    }
    comments
}

/// The offsets of the empty rows between two rows.
pub fn empty_between(file: &SourceFile, first: &Row, last: &Row) -> Vec<usize> {
    let is_filling = |c: char| c.is_whitespace() || c == '"' || DELIMITERS.map(char::from).contains(&c);
    let empty = lines(&file.text, first.offset..last.offset).filter(|(_, line)| line.chars().all(is_filling));
    empty.map(|(offset, _)| offset).collect()
}
