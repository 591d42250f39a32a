//! Data files: raw bytes here, and NumPy arrays and spreadsheets beside.

use std::path::Path;

use super::contents::Context;
use super::data::Laid;
use super::json::Node;
use super::{numpy, read, spreadsheet};
use crate::error::{Error, Result, bail, counted};
use crate::shape::Shape;

pub fn load(node: &Node, column: Option<&Node>, shape: &Shape, context: &Context) -> Result<Laid> {
    let origin = read::beside(context.scenario, node, Path::exists, "file")?;
    let bytes = || context.files.data(&origin).map_err(|error| node.blame(error));
    let named = |error: Error| node.blame(error.about(&origin.name()));
    match origin.extension().as_str() {
        "csv" | "tsv" | "txt" => {
            spreadsheet::read(context.files.text(&origin).map_err(|error| node.blame(error))?, column, shape)
        }
        _ if column.is_some() => Err(named(Error::new("only a .csv file has columns to pick from"))),
        "npy" => numpy::read(&bytes()?, shape, context.room).map_err(named),
        "bin" | "raw" | "dat" => raw(bytes()?, shape).map_err(named),
        "npz" => Err(named(Error::new("this is an archive of arrays; save one of them with `numpy.save`"))),
        _ => Err(named(Error::new("data files end in .bin, .npy or .csv; save a workbook as CSV"))),
    }
}

/// The bytes are the buffer as the device sees it, padding and all.
fn raw(bytes: Vec<u8>, shape: &Shape) -> Result<Laid> {
    if bytes.starts_with(numpy::MAGIC) {
        bail!("this is a NumPy array; end its name in .npy");
    }
    let tail_len = shape.tail_len(bytes.len());
    let whole = match shape.tail() {
        Some((offset, list)) => bytes.len() as u64 == u64::from(offset) + u64::from(tail_len) * u64::from(list.stride),
        None => (shape.size()..=shape.size().next_multiple_of(16)).contains(&(bytes.len() as u64)),
    };
    if !whole {
        bail!("its {} do not make up a whole `{shape}`", counted(bytes.len(), "byte"));
    }
    Ok(Laid { cells: Vec::new(), tail_len, raw: Some(bytes) })
}
