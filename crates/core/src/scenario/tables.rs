//! Data files: raw bytes here, and NumPy arrays and spreadsheets beside.

use std::path::Path;

use super::contents::Context;
use super::data::Laid;
use super::json::Node;
use super::{numpy, read, spreadsheet};
use crate::base::error::{Error, Result, bail, counted};
use crate::files::decode;
use crate::values::layout::Layout;

/// How much of a raw file is looked at, to tell whether it is text.
const SAMPLE_BYTES: usize = 4096;

pub fn load(node: &Node, column: Option<&Node>, layout: &Layout, context: &Context) -> Result<Laid> {
    let origin = read::beside(context.scenario, node, Path::exists, "file")?;
    let bytes = || context.files.data(&origin).map_err(|error| node.blame(error));
    let named = |error: Error| node.blame(error.about(&origin.name()));
    let with_name = |mut laid: Laid| {
        for remark in &mut laid.remarks {
            *remark = format!("{}: {remark}", origin.short_name());
        }
        laid
    };
    match origin.extension().as_str() {
        "csv" | "tsv" | "txt" => {
            spreadsheet::read(context.files.text(&origin).map_err(|error| node.blame(error))?, column, layout)
        }
        _ if column.is_some() => Err(named(Error::new("only a .csv file has columns to pick from"))),
        "npy" => numpy::read(&bytes()?, layout, context.room).map(with_name).map_err(named),
        extension @ ("bin" | "raw" | "dat") => raw(bytes()?, extension, layout).map(with_name).map_err(named),
        "npz" => Err(named(Error::new("this is an archive of arrays; save one of them with `numpy.save`"))),
        _ => Err(named(Error::new("data files end in .bin, .npy or .csv; save a workbook as CSV"))),
    }
}

/// The bytes are the buffer as the device sees it, padding and all.
fn raw(bytes: Vec<u8>, extension: &str, layout: &Layout) -> Result<Laid> {
    if bytes.starts_with(numpy::MAGIC) {
        bail!("this is a NumPy array; end its name in .npy");
    }
    let tail_len = layout.tail_len(bytes.len());
    let whole = match layout.tail() {
        Some((offset, list)) => bytes.len() as u64 == u64::from(offset) + u64::from(tail_len) * u64::from(list.stride),
        None => (layout.size()..=layout.size().next_multiple_of(16)).contains(&(bytes.len() as u64)),
    };
    let text = start_as_text(&bytes);
    let is_table = text.as_deref().is_some_and(spreadsheet::has_row_of_numbers);
    // Programs write both text and bytes to .dat files. The other names do promise bytes, such as a parser's input.
    if is_table && (extension == "dat" || !whole) {
        let error = Error::new(format!("this file is text, and a .{extension} file is read as raw bytes"));
        return Err(error.help("end its name in .txt to read its numbers, or in .bin if its bytes are meant"));
    }
    if !whole {
        bail!("its {} do not make up a whole `{layout}`", counted(bytes.len(), "byte"));
    }
    let mut remarks = Vec::new();
    if is_table || text.is_some_and(|text| text.contains([' ', '\n']) && text.contains(char::is_alphanumeric)) {
        remarks.push("this looks like text, but is read as raw bytes; a table's name ends in .txt or .csv".into());
    }
    Ok(Laid { cells: Vec::new(), tail_len, raw: Some(bytes), remarks })
}

/// The start of a file, if that is nothing but text.
fn start_as_text(bytes: &[u8]) -> Option<String> {
    let mut text = decode(&bytes[..bytes.len().min(SAMPLE_BYTES)]);
    if bytes.len() > SAMPLE_BYTES {
        // The last character may be cut in two.
        text.pop();
    }
    let is_text = |c: char| c != char::REPLACEMENT_CHARACTER && (!c.is_control() || c == '\n' || c == '\t');
    text.chars().all(is_text).then_some(text)
}
