//! A table while it is being read, with the remarks that have been made on it so far.

use std::fmt::Display;
use std::sync::Arc;

use super::rows::Row;
use crate::base::error::Error;
use crate::files::SourceFile;
use crate::scenario::contents::data::element_type;
use crate::values::layout::{Field, Layout};

/// The values of a table, and the buffer that they are for.
pub struct Table<'t> {
    pub file: &'t Arc<SourceFile>,
    /// The rows of values, without titles and headings. There is at least one.
    pub rows: &'t [Row],
    /// The character between cells.
    pub delimiter: char,
    /// The type of the buffer.
    pub layout: &'t Layout,
    pub remarks: Vec<String>,
}

/// The headings of a table, and which of its columns are read.
pub struct Columns {
    pub headings: Row,
    /// The indices of the columns to read, in the order of the buffer's scalars.
    pub picked: Vec<usize>,
}

impl<'t> Table<'t> {
    /// The number of cells in the first row of values.
    pub fn width(&self) -> usize {
        self.rows[0].width()
    }

    /// The type that one row stands for, if the table has headings.
    pub fn element(&self) -> &'t Layout {
        element_type(self.layout)
    }

    /// The fields of that type. There are none unless it is a struct.
    pub fn fields(&self) -> &'t [Field] {
        match self.element() {
            Layout::Struct { fields, .. } => fields,
            _ => &[],
        }
    }

    /// Places an error on the line of a row.
    pub fn locate(&self, error: Error, row: &Row) -> Error {
        row.locate(error, self.file)
    }

    /// Makes a remark on the line at a byte offset.
    pub fn remark(&mut self, offset: usize, remark: impl Display) {
        self.remarks.push(format!("{}:{}: {remark}", self.file.short_name(), self.file.line_number(offset)));
    }
}
