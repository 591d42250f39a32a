//! Reads a buffer's data from a file: raw bytes, a NumPy array, or a table in text. The extension says which.

mod misfits;
pub(super) mod numpy;
mod raw;
mod spreadsheet;

pub use self::spreadsheet::without_suffix;
use super::budget::BufferBudget;
use super::data::BufferData;
use crate::base::error::{Error, ErrorKind, Result};
use crate::files::{FilePath, Files};
use crate::scenario::json::JsonNode;
use crate::values::layout::Layout;

/// The extensions of the files that can be read.
pub const DATA_FILE_EXTENSIONS: [&str; 9] = ["bin", "raw", "dat", "npy", "csv", "tsv", "txt", "png", "exr"];

/// Whether a file's extension says that it holds raw bytes.
pub fn is_raw(path: &FilePath) -> bool {
    matches!(path.extension().as_str(), "bin" | "raw" | "dat")
}

/// A file that a buffer's entry names.
pub struct DataFile<'a> {
    pub path: &'a FilePath,
    /// The value of the entry's `file`.
    pub named_at: &'a JsonNode,
    /// The value of the entry's `column`.
    pub column: Option<&'a JsonNode>,
    /// The entry has `bytes`, so a raw file need not fit the type.
    pub has_size: bool,
}

impl DataFile<'_> {
    /// Reads the file as data for a buffer of the type `layout`.
    pub fn read(&self, layout: &Layout, files: &Files, budget: BufferBudget) -> Result<BufferData> {
        let extension = self.path.extension();
        log::debug!("reading {} as `{layout}`", self.path.name());
        if matches!(extension.as_str(), "csv" | "tsv" | "txt") {
            let text = files.text(self.path).map_err(|error| self.named_at.locate(error))?;
            return spreadsheet::read(text, self.column, layout).map_err(|error| self.named_at.locate(error));
        }

        let read_bytes = || files.data(self.path).map_err(|error| self.named_at.locate(error));
        let unsupported = |message: &str| Err(Error::of_kind(ErrorKind::Unsupported, message));
        let result = match extension.as_str() {
            _ if self.column.is_some() => Err(Error::new("only a .csv file has columns to pick from")),
            "npy" => numpy::read(&read_bytes()?, layout, budget),
            _ if is_raw(self.path) && self.has_size => Ok(raw::as_it_is(read_bytes()?, self.path, layout)),
            _ if is_raw(self.path) => raw::read(read_bytes()?, self.path, layout),
            "png" | "exr" => unsupported("a picture can fill a texture, but not a buffer"),
            "npz" => unsupported("this is an archive of arrays; save one of them with `numpy.save`"),
            _ => unsupported(
                "data files end in .bin, .npy or .csv, and pictures in .png or .exr; save a workbook as CSV",
            ),
        };

        // A binary file has no lines to point at, so its errors and remarks start with its name.
        let mut data = result.map_err(|error| self.named_at.locate(error.about(&self.path.name())))?;
        for remark in &mut data.remarks {
            *remark = format!("{}: {remark}", self.path.short_name());
        }
        Ok(data)
    }
}
