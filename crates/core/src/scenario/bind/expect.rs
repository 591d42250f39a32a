//! Resolves what a file expects against the buffers that its passes bind.

use super::addresses;
use super::binder::Binder;
use crate::base::error::{Error, Result, counted};
use crate::scenario::contents::texture::{TextureValues, picture_of};
use crate::scenario::contents::{self, BuiltContents};
use crate::scenario::json::{JsonNode, Property};
use crate::scenario::model::{Expectation, ExpectedPrintout, ExpectedValues, PlacedNumber};
use crate::scenario::parse::slang_test;
use crate::values::layout::{Layout, PlacedScalar};

/// This allows for rounding in sums, which devices take in different orders.
pub const DEFAULT_TOLERANCE: f64 = 1e-5;

/// Finds the buffers that a Slang test prints.
pub fn resolve_printout(expected: ExpectedPrintout, binder: &Binder) -> Result<Expectation> {
    let outputs = binder.given_buffers.iter().filter(|given| given.is_printed());
    let printed = outputs.map(|given| binder.table.find_named(&given.key)).collect::<Result<_>>()?;
    Ok(Expectation::Printout { expected, printed })
}

/// Creates the buffers that a scenario's `printout` lists, and that no pass binds.
pub fn create_printed_buffers(root: &JsonNode, binder: &mut Binder) -> Result<()> {
    for name in root.get("printout").map_or(&[][..], |printout| printout.items_of("buffers")) {
        binder.create_as_words(name.text()?)?;
    }
    Ok(())
}

/// Reads what a scenario expects, which is under either `expect` or `printout`.
pub fn resolve(root: &JsonNode, binder: &mut Binder) -> Result<Expectation> {
    let values = resolve_values(root, binder)?;
    let Some(printout) = root.get("printout") else { return Ok(values) };
    if !matches!(values, Expectation::Nothing) {
        return Err(printout.error("a scenario cannot have both `expect` and `printout`"));
    }
    let printed =
        printout.items_of("buffers").iter().map(|name| binder.table.find_named(name)).collect::<Result<_>>()?;
    Ok(Expectation::Printout { expected: slang_test::expected::from_scenario(printout)?, printed })
}

/// Reads a scenario's `expect` and `tolerance`.
fn resolve_values(root: &JsonNode, binder: &mut Binder) -> Result<Expectation> {
    let mut tolerance = root.get("tolerance");
    let mut buffers = Vec::new();
    for property in root.properties_of("expect")? {
        if is_tolerance(property, binder) {
            if tolerance.is_some() {
                return Err(property.key.error("`tolerance` is given twice"));
            }
            tolerance = Some(&property.value);
            continue;
        }
        let expected = resolve_buffer(property, binder)?;
        if !expected.values.is_empty() {
            buffers.push(expected);
        }
    }

    let tolerance = tolerance.map_or(Ok(DEFAULT_TOLERANCE), parse_tolerance)?;
    if buffers.is_empty() {
        return Ok(Expectation::Nothing);
    }
    Ok(Expectation::Values { buffers, tolerance })
}

/// The tolerance may also stand inside `expect`, unless a buffer has that name.
pub(super) fn is_tolerance(property: &Property, binder: &Binder) -> bool {
    property.name() == "tolerance" && binder.table.find_named(&property.key).is_err()
}

pub fn parse_tolerance(node: &JsonNode) -> Result<f64> {
    let tolerance = node.f64()?;
    if tolerance.is_nan() || tolerance < 0.0 {
        return Err(node.error("a tolerance cannot be negative"));
    }
    Ok(tolerance)
}

/// Reads one property of `expect`, whose value takes every form that the contents of a buffer do.
pub(super) fn resolve_buffer(property: &Property, binder: &mut Binder) -> Result<ExpectedValues> {
    let buffer = binder.table.find_named(&property.key)?;
    binder.table.resources[buffer].is_output = true;
    let texture = binder.table.resources[buffer].texture();
    if let Some(shape) = texture {
        super::textures::check_expected(&property.value, shape)?;
        let picture = picture_of(&property.value, &binder.context)?;
        let mut values = TextureValues::read(&property.value, shape, picture.as_ref(), &binder.context)?;
        binder.remarks.append(&mut values.remarks);
        return Ok(ExpectedValues { buffer, values: values.into_numbers(), texture });
    }
    let layout = binder.table.layout_as(buffer, property.name());
    let size = binder.table.size(buffer);
    let runtime_len = layout.runtime_array_len(size);

    // Here, unlike in `buffers`, an object that can be read as a struct's fields always is.
    let node = &property.value;
    let values = if contents::is_buffer_entry(node, layout)? && contents::place(node, layout, 0).is_err() {
        if contents::is_uninitialized(node)? {
            return Err(node.error("`uninitialized` goes under `buffers`, and not under `expect`"));
        }
        // This is checked first, so that a huge `count` allocates nothing.
        if layout.runtime_array().is_some() && node.u32_of("count")?.is_some_and(|count| count > runtime_len) {
            return Err(too_much_expected(property, runtime_len));
        }
        let mut built = contents::build(node, layout, Some(runtime_len), &binder.context)?;
        binder.remarks.append(&mut built.remarks);
        for address in addresses::resolve_all(binder, &built.addresses)? {
            address.number.write(&mut built.bytes, address.offset as usize);
            built.listed_numbers.get_or_insert_default().push(address);
        }
        numbers_to_compare(node, built, layout)
    } else {
        let placed = contents::place(node, layout, 0)?;
        [placed.numbers, addresses::resolve_all(binder, &placed.addresses)?].concat()
    };

    if values.iter().any(|placed| placed.offset as usize >= size) {
        return Err(too_much_expected(property, runtime_len));
    }
    Ok(ExpectedValues { buffer, values, texture })
}

/// Just the numbers that an entry lists, unless its `count` or `fill` gives a value to the others too.
fn numbers_to_compare(entry: &JsonNode, built: BuiltContents, layout: &Layout) -> Vec<PlacedNumber> {
    if let Some(listed) = built.listed_numbers
        && !entry.has("count")
        && !entry.has("fill")
    {
        return listed;
    }
    let mut numbers = Vec::new();
    layout.for_each_scalar(layout.runtime_array_len(built.bytes.len()), &mut |PlacedScalar { offset, scalar }| {
        numbers.push(PlacedNumber { offset, number: scalar.read(&built.bytes, offset as usize) });
    });
    numbers
}

fn too_much_expected(property: &Property, runtime_len: u32) -> Error {
    let message = format!("more is expected of `{}` than its {}", property.name(), counted(runtime_len, "element"));
    property.value.error(message).help("give the buffer a larger \"count\"")
}
