//! Reads a place that the user has typed: `c[300]`, `tile[3][4]`, `pairs[7].key`, `c[12, 44]`, or only the indices.

use super::contents::Contents;
use super::table::{Slot, Table};
use crate::base::error::{Error, Result, bail};

/// A scalar of one of the tables on show.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    /// The index of the table.
    pub table: usize,
    pub slot: Slot,
}

/// Finds the place that a text names. Indices without a name go into the table at `default`.
pub fn find(text: &str, tables: &[Contents], default: Option<usize>) -> Result<Place> {
    let text = text.trim();
    let is_named = |contents: &Contents| match text.strip_prefix(&contents.table.name) {
        Some(rest) => rest.is_empty() || rest.starts_with(['[', '.', ' ']),
        None => false,
    };
    let named = (0..tables.len()).filter(|&index| is_named(&tables[index]));
    if let Some(table) = named.max_by_key(|&index| tables[index].table.name.len()) {
        let rest = &text[tables[table].table.name.len()..];
        return Ok(Place { table, slot: parse_slot(rest, &tables[table])? });
    }
    if let Some(table) = default
        && text.starts_with(|first: char| first.is_ascii_digit() || "[-".contains(first))
    {
        return Ok(Place { table, slot: parse_slot(text, &tables[table])? });
    }
    Err(no_such_array(text.split(['[', ' ']).next().unwrap_or(text), tables))
}

pub fn no_such_array(name: &str, tables: &[Contents]) -> Error {
    let names = tables.iter().map(|contents| contents.table.name.as_str());
    Error::new(format!("there is no array `{name}` on show")).suggest(name, names)
}

/// Reads what follows the name of a table. Whatever is left out is the first.
fn parse_slot(text: &str, contents: &Contents) -> Result<Slot> {
    let table = &contents.table;
    let (index_text, field_name) = text.split_at(text.find('.').unwrap_or(text.len()));
    let mut indices = Vec::new();
    for word in index_text.split(['[', ']', ',', ' ']).filter(|word| !word.is_empty()) {
        let parsed = match word.strip_prefix("0x") {
            Some(digits) => usize::from_str_radix(digits, 16),
            None => word.parse(),
        };
        let Ok(index) = parsed else { bail!("`{word}` is not an index") };
        indices.push(index);
    }

    let mut lengths: Vec<usize> = table.axes.iter().map(|axis| axis.len).collect();
    if let Some(width) = contents.row_width
        && table.is_flat()
        && indices.len() == 2
    {
        lengths = vec![table.len.div_ceil(width), width];
    }
    if indices.len() > lengths.len() {
        bail!("that is too many indices for `{}`, which is {}", table.name, table.type_name);
    }

    indices.resize(lengths.len(), 0);
    let mut element = 0;
    for (index, len) in indices.into_iter().zip(lengths) {
        if index >= len {
            bail!("{index} is past the end of `{}`, where that index goes from 0 to {}", table.name, len - 1);
        }
        element = element * len + index;
    }
    if element >= table.len {
        bail!("the last row of `{}` ends before that column", table.name);
    }
    Ok(Slot { element, field: find_field(table, field_name)? })
}

/// The field with a name, or the first part of it if it is a vector or a struct.
fn find_field(table: &Table, name: &str) -> Result<usize> {
    let names = table.fields.iter().map(|field| field.name.as_str());
    let is_wanted =
        |field: &str| field.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
    match names.clone().position(is_wanted) {
        Some(field) => Ok(field),
        None => Err(Error::new(format!("`{}` has no field `{name}`", table.name)).suggest(name, names)),
    }
}
