//! Resolves what a file expects against the buffers that its passes bind.

use std::sync::Arc;

use super::addresses;
use super::binder::Binder;
use super::recorded_addresses::recorded_address;
use crate::base::error::{Error, Result, counted};
use crate::base::named::Named;
use crate::scenario::contents;
use crate::scenario::contents::texture::{TextureValues, picture_of};
use crate::scenario::format;
use crate::scenario::json::{JsonNode, Property};
use crate::scenario::model::{
    Expectation, ExpectedPrintout, ExpectedScalars, ExpectedValues, HiddenFloat, ResourceId, Tolerance,
};
use crate::scenario::parse::slang_test;
use crate::values::layout::Layout;

/// This allows for rounding in sums, which devices take in different orders.
pub const DEFAULT_TOLERANCE: f64 = 1e-5;

/// Finds the buffers that a Slang test prints.
pub fn resolve_printout(expected: ExpectedPrintout, binder: &Binder) -> Result<Expectation> {
    let outputs = binder.given_buffers.iter().filter(|given| given.is_printed());
    let printed = outputs.map(|given| binder.table.find_named(&given.key)).collect::<Result<_>>()?;
    Ok(Expectation::Printout { expected, printed })
}

/// Creates the buffers that no pass binds, if `printout` lists them, or if they are recorded and have an expectation.
pub fn create_buffers(root: &JsonNode, binder: &mut Binder) -> Result<()> {
    for property in root.properties_of("expect")? {
        if let Some(given) = binder.given(property.name())
            && (recorded_address(given).is_some()
                || (given.get("bytes").is_some() && binder.unused_names.contains(given.name())))
        {
            binder.create_as_words(given.name())?;
        }
    }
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

/// Reads a scenario's `tolerance`.
pub fn scenario_tolerance(root: &JsonNode, binder: &Binder) -> Result<f64> {
    let mut tolerance = root.get("tolerance");
    for property in root.properties_of("expect")? {
        if is_tolerance(property, binder) && tolerance.replace(&property.value).is_some() {
            return Err(property.key.error("`tolerance` is given twice"));
        }
    }
    tolerance.map_or(Ok(DEFAULT_TOLERANCE), parse_tolerance)
}

/// Reads a scenario's `expect`.
fn resolve_values(root: &JsonNode, binder: &mut Binder) -> Result<Expectation> {
    let tolerance = scenario_tolerance(root, binder)?;
    let mut buffers = Vec::new();
    for property in root.properties_of("expect")? {
        if is_tolerance(property, binder) {
            continue;
        }
        let expected = resolve_buffer(property, binder, tolerance)?;
        if expected.scalars.count() > 0 {
            buffers.push(expected);
        }
    }
    if buffers.is_empty() {
        return Ok(Expectation::Nothing);
    }
    Ok(Expectation::Values(buffers))
}

/// The tolerance may also stand inside `expect`, unless a buffer has that name.
pub(super) fn is_tolerance(property: &Property, binder: &Binder) -> bool {
    property.name() == "tolerance" && binder.table.lookup("tolerance").is_none()
}

pub fn parse_tolerance(node: &JsonNode) -> Result<f64> {
    let tolerance = node.f64()?;
    if tolerance.is_nan() || tolerance < 0.0 {
        return Err(node.error("a tolerance cannot be negative"));
    }
    Ok(tolerance)
}

/// Reads one property of `expect`, whose value takes every form that the contents of a buffer do. `amount` is the
/// scenario's tolerance.
pub(super) fn resolve_buffer(property: &Property, binder: &mut Binder, amount: f64) -> Result<ExpectedValues> {
    let buffer = binder.table.find_named(&property.key)?;
    binder.table.resources[buffer].is_output = true;
    let texture = binder.table.resources[buffer].texture();
    let layout = binder.table.layout_as(buffer, property.name()).clone();

    // Here, unlike in `buffers`, an object that can be read as a struct's fields always is.
    let mut node = property.value.clone();
    let is_entry = match texture {
        Some(_) => node.is_object(),
        None => contents::is_buffer_entry(&node, &layout)? && contents::place(&node, &layout, 0).is_err(),
    };
    let mut tolerance = Tolerance { amount, hidden_floats: Vec::new() };
    if is_entry {
        format::validate_comparison(&node)?;
        tolerance.amount = node.get("tolerance").map_or(Ok(amount), parse_tolerance)?;
        let names = node.items_of("floats").iter().map(JsonNode::text_or_empty);
        tolerance.hidden_floats.extend(names.filter_map(HiddenFloat::from_name));
        node = node.with_only_keys(|key| !format::is_comparison_key(key));
    }

    let scalars = if let Some(shape) = texture {
        super::textures::check_expected(&node, shape)?;
        let picture = picture_of(&node, &binder.context)?;
        let mut values = TextureValues::read(&node, shape, picture.as_ref(), &binder.context)?;
        binder.remarks.append(&mut values.remarks);
        values.into_expected()
    } else if is_entry {
        read_entry(&Property { key: property.key.clone(), value: node }, binder, buffer, &layout)?
    } else {
        let placed = contents::place(&node, &layout, 0)?;
        ExpectedScalars::Listed([placed.numbers, addresses::resolve_all(binder, &placed.addresses)?].concat())
    };

    let size = binder.table.size(buffer);
    let is_too_long = match &scalars {
        ExpectedScalars::Listed(numbers) => numbers.iter().any(|placed| placed.offset as usize >= size),
        ExpectedScalars::Bytes { bytes, .. } => layout.runtime_array_len(bytes.len()) > layout.runtime_array_len(size),
    };
    if is_too_long {
        return Err(too_much_expected(property, layout.runtime_array_len(size)));
    }
    Ok(ExpectedValues { buffer, scalars, tolerance, texture })
}

/// Takes just the numbers that an entry lists, unless its `count`, `bytes` or `fill` gives a value to the others too.
fn read_entry(
    property: &Property,
    binder: &mut Binder,
    buffer: ResourceId,
    layout: &Arc<Layout>,
) -> Result<ExpectedScalars> {
    let node = &property.value;
    if contents::is_uninitialized(node)? {
        return Err(node.error("`uninitialized` goes under `buffers`, and not under `expect`"));
    }
    if let Some(address) = node.get("device_address") {
        return Err(address.error("`device_address` goes under `buffers`, and not under `expect`"));
    }
    // The lengths are checked first, so that a huge one allocates nothing.
    let size = binder.table.size(buffer);
    let runtime_len = layout.runtime_array_len(size);
    if layout.runtime_array().is_some() && node.u32_of("count")?.is_some_and(|count| count > runtime_len) {
        return Err(too_much_expected(property, runtime_len));
    }
    if node.u32_of("bytes")?.is_some_and(|bytes| bytes as usize > size) {
        let message = format!("more is expected of `{}` than its {}", property.name(), counted(size, "byte"));
        return Err(node.required("bytes")?.error(message));
    }

    let mut built = contents::build(node, layout, Some(runtime_len), &binder.context)?;
    binder.remarks.append(&mut built.remarks);
    if contents::has_pointers(node)? {
        addresses::relocate(binder, &mut built.bytes, 0);
    }
    for address in addresses::resolve_all(binder, &built.addresses)? {
        address.number.write(&mut built.bytes, address.offset as usize);
        built.listed_numbers.get_or_insert_default().push(address);
    }

    if let Some(listed) = built.listed_numbers
        && !["count", "bytes", "fill"].into_iter().any(|key| node.has(key))
    {
        return Ok(ExpectedScalars::Listed(listed));
    }
    if let Some(size) = built.given_size {
        built.bytes.truncate(size);
        note_uncompared_end(binder, property.name(), &built.bytes, buffer, layout);
    }
    Ok(ExpectedScalars::Bytes { bytes: built.bytes, layout: layout.clone() })
}

/// A buffer has the type of the first pass that binds it, and a later pass may write past the end of that.
fn note_uncompared_end(binder: &mut Binder, name: &str, expected: &[u8], buffer: ResourceId, layout: &Layout) {
    let end = layout.size() as usize;
    let first_contents = &binder.table.contents[buffer.index()];
    if layout.runtime_array().is_none()
        && end < expected.len()
        && expected[end..] != first_contents[end..expected.len()]
    {
        let remark = format!("only the first {end} bytes of `{name}` are compared, since its type is `{layout}`");
        binder.remarks.push(remark);
    }
}

fn too_much_expected(property: &Property, runtime_len: u32) -> Error {
    let message = format!("more is expected of `{}` than its {}", property.name(), counted(runtime_len, "element"));
    property.value.error(message).help("give the buffer a larger \"count\"")
}
