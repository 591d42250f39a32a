//! Numbers from a table in text, as spreadsheets and scripts save one.
//!
//! What cannot be read without a guess is an error. What is read, but may have been meant otherwise, gets a remark.

mod headings;
mod numbers;
mod rows;

use std::sync::Arc;

use self::headings::Columns;
use self::numbers::is_number;
use self::rows::Row;
use super::data::{self, Laid, element};
use super::json::{Kind, Node};
use crate::base::error::{Error, Result, counted};
use crate::files::SourceFile;
use crate::values::layout::Layout;

/// A table that is being read into a buffer of the type `layout`.
struct Table<'t> {
    file: &'t Arc<SourceFile>,
    /// The rows of values. There is at least one.
    rows: &'t [Row],
    delimiter: u8,
    layout: &'t Layout,
    remarks: Vec<String>,
}

/// Whether any line of the text holds numbers and nothing else.
pub fn has_row_of_numbers(text: &str) -> bool {
    text.lines().any(|line| {
        let mut cells = line.split(rows::DELIMITERS.map(char::from)).filter(|cell| !cell.is_empty()).peekable();
        cells.peek().is_some() && cells.all(is_number)
    })
}

pub fn read(file: SourceFile, column: Option<&Node>, layout: &Layout) -> Result<Laid> {
    numbers::check_missing(&file)?;
    let (rows, delimiter) = rows::split(&file)?;
    let file = Arc::new(file);
    let mut first = rows.iter().position(|row| row.cells.iter().any(|cell| is_number(cell))).unwrap_or(rows.len());
    if rows.get(first).is_some_and(headings::are_numbered) {
        first += 1;
    }
    let (above, rows) = rows.split_at(first);
    let Some(last) = rows.last() else { return Err(no_numbers(&file, above)) };

    let mut table = Table { file: &file, rows, delimiter, layout, remarks: Vec::new() };
    let columns = table.columns(above, column)?;
    table.check_rows(columns.as_ref())?;
    let values = table.values(columns.as_ref())?;
    table.note_empty_rows(columns.as_ref());
    if columns.is_none() && last.cells.len() == rows[0].cells.len() {
        let remark = data::remark_on_shape(&[rows.len() as u64, last.cells.len() as u64], layout);
        table.remarks.extend(remark.map(|remark| format!("{}: {remark}", file.short_name())));
    }
    let laid = data::lay(&Node::at(Kind::List(values.into()), &file, last.offset), layout, 0)?;
    Ok(Laid { remarks: table.remarks, ..laid })
}

fn no_numbers(file: &SourceFile, rows: &[Row]) -> Error {
    for row in rows.iter().filter(|row| !headings::are_numbered(row)) {
        if let Some(cell) = row.cells.iter().find(|cell| numbers::is_unread_number(cell)) {
            return numbers::not_a_number(cell).at(file, file.position(row.offset).0, None);
        }
    }
    Error::new(format!("{} holds no numbers", file.name))
}

impl Table<'_> {
    fn blame(&self, row: &Row, error: Error) -> Error {
        error.at(self.file, self.file.position(row.offset).0, None)
    }

    /// Makes a remark on the line at a byte offset.
    fn note(&mut self, offset: usize, remark: String) {
        self.remarks.push(format!("{}:{}: {remark}", self.file.short_name(), self.file.position(offset).0));
    }

    /// Refuses a row whose cells do not line up with the others.
    fn check_rows(&self, columns: Option<&Columns>) -> Result<()> {
        let width = self.rows[0].cells.len();
        let all_are_read = columns.is_none_or(|columns| columns.picked.len() == width);
        let refuse = |row: &Row, message: String, usual_help: &str| {
            let help = match row.cells.iter().find(|cell| !cell.is_empty() && !is_number(cell)) {
                Some(word) if all_are_read => format!("remove the row with `{word}`"),
                _ => usual_help.into(),
            };
            Err(self.blame(row, Error::new(message).help(help)))
        };
        if let Some(Columns { headings, .. }) = columns {
            return match self.rows.iter().find(|row| row.cells.len() > headings.cells.len()) {
                Some(row) => {
                    refuse(row, "this row has more cells than there are headings".into(), "write decimals with a point")
                }
                None => Ok(()),
            };
        }
        for row in self.rows {
            if let Some(number) = numbers::splits_thousands(row, self.delimiter) {
                let error = Error::new(format!("`{number}` could be one number or two"));
                return Err(self.blame(row, error.help("save it with no thousands separators and no leading zeros")));
            }
        }
        for (index, row) in self.rows.iter().enumerate() {
            let is_last = index + 1 == self.rows.len();
            if row.cells.len() > width || row.cells.len() < width && !is_last {
                let message = format!("this row has {}, and the first has {width}", counted(row.cells.len(), "cell"));
                return refuse(row, message, "fill every cell, and write decimals with a point");
            }
        }
        Ok(())
    }

    /// The numbers to read, in order.
    fn values(&mut self, columns: Option<&Columns>) -> Result<Vec<Node>> {
        let doubtful = numbers::doubtful_marks(self.rows, self.delimiter);
        let mut values = Vec::new();
        let mut cells = Vec::new();
        for row in self.rows {
            let picked = columns.map_or_else(|| (0..row.cells.len()).collect(), |columns| columns.picked.clone());
            for index in picked {
                let Some(cell) = row.cells.get(index).filter(|cell| !cell.is_empty()) else {
                    return Err(self.blame(row, Error::new("a cell of this row is empty")));
                };
                if let Some(mark) = doubtful.iter().find(|mark| numbers::could_part_thousands(cell, **mark)) {
                    let error = Error::new(format!("the `{mark}` in `{cell}` could mark decimals or thousands"));
                    let help = "save it with commas between cells, decimal points, and no thousands separators";
                    return Err(self.blame(row, error.help(help)));
                }
                // Searching a very long line for each of its cells would take too long.
                let line = if row.cells.len() < 64 { self.file.text[row.offset..].lines().next() } else { None };
                let offset = row.offset + line.and_then(|line| line.find(cell.as_str())).unwrap_or(0);
                let number = numbers::spelling(cell).map_err(|error| error.at_offset(self.file, offset))?;
                values.push(Node::at(Kind::Number(number), self.file, offset));
                cells.push(cell.as_str());
            }
        }
        if numbers::padded_like_a_dump(&cells) {
            let remark = "these numbers are read as decimal; if they are hexadecimal, write 0x before each";
            self.note(self.rows[0].offset, remark.into());
        }
        Ok(values)
    }

    /// An empty row may be a missing value, and then all that follows it is out of place.
    fn note_empty_rows(&mut self, columns: Option<&Columns>) {
        let top = match columns {
            Some(Columns { headings, .. }) if headings.cells.len() == 1 => headings,
            _ => &self.rows[0],
        };
        let empty = rows::empty_between(self.file, top, &self.rows[self.rows.len() - 1]);
        let Some(&first) = empty.first() else { return };
        let which = match empty.len() - 1 {
            0 => "this empty row is".into(),
            more => format!("this empty row and {more} more are"),
        };
        self.note(first, format!("{which} skipped, so the later values move up"));
    }
}
