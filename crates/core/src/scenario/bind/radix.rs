//! Resolves the names in a scenario's `radix`.

use std::sync::Arc;

use super::resource_table::{PathTarget, ResourceTable};
use crate::base::error::Result;
use crate::kernel::{Kernel, Space, Variable};
use crate::scenario::contents::{Subobject, follow_path};
use crate::scenario::json::JsonNode;
use crate::scenario::model::{Radix, ResourceId, Shift};
use crate::values::layout::{Layout, PlacedScalar};
use crate::values::scalar::{Scalar, ScalarKind};

const DEFAULT_DIGIT_BITS: u32 = 4;

/// Reads the object under `radix`.
pub fn resolve(radix: &JsonNode, table: &ResourceTable, kernels: &[Arc<Kernel>]) -> Result<Radix> {
    let key_buffers = radix.required("keys")?.items();
    let keys: Vec<ResourceId> = key_buffers.iter().map(|name| table.find_named(name)).collect::<Result<_>>()?;
    let key = find_key(radix, keys.first().map(|&buffer| &*table.resources[buffer].layout))?;
    let bits = radix.u32_of("bits")?.unwrap_or(DEFAULT_DIGIT_BITS);
    let shift = match radix.get("shift") {
        Some(shift) => resolve_shift(shift, key.scalar, table)?,
        None => Shift::Fixed(0),
    };

    let counts = radix.get("counts").map(|name| resolve_array_name(name, table, kernels)).transpose()?;
    let offsets = radix.get("offsets").map(|name| resolve_array_name(name, table, kernels)).transpose()?;
    let length = radix.u32_of("length")?;
    Ok(Radix { keys, key_offset: key.offset, key: key.scalar, length, bits, shift, counts, offsets })
}

/// Finds the key in an element of the first buffer of keys. It is the whole element, unless `field` names a part.
fn find_key(radix: &JsonNode, buffer_layout: Option<&Layout>) -> Result<PlacedScalar> {
    let keys = radix.required("keys")?;
    let Some(array) = buffer_layout.and_then(Layout::main_array) else {
        return Err(keys.error("`keys` must name an array"));
    };
    let path = radix.text_of("field")?.unwrap_or_default();
    let written_at = radix.get("field").unwrap_or(keys);

    let Subobject { offset, layout } = follow_path(&array.list.element, path, written_at)?;
    let scalar = integer_type(layout, "a key", written_at).map_err(|error| error.help("name the key's \"field\""))?;
    Ok(PlacedScalar { offset, scalar })
}

/// Reads a number of bits, or a path such as `"params.shift"`.
fn resolve_shift(node: &JsonNode, key: Scalar, table: &ResourceTable) -> Result<Shift> {
    let is_path = node.text().is_ok() && node.u32().is_err();
    if is_path {
        let PathTarget { buffer, offset, layout } = table.follow(node)?;
        return Ok(Shift::Field { buffer, offset, scalar: integer_type(layout, "the shift", node)? });
    }

    let shift = node.u32()?;
    if shift >= key.bits.into() {
        return Err(node.error(format!("the shift is past the {} bits of a key", key.bits)));
    }
    Ok(Shift::Fixed(shift))
}

/// The name that a trace has for the shared array or the buffer that `node` names.
fn resolve_array_name(node: &JsonNode, table: &ResourceTable, kernels: &[Arc<Kernel>]) -> Result<String> {
    let name = node.text()?;
    let mut variables = kernels.iter().flat_map(|kernel| &kernel.debug_info.variables);
    let is_named = |variable: &Variable| variable.name == name || variable.scenario_name() == name;
    if let Some(shared) = variables.find(|variable| variable.space == Space::Shared && is_named(variable)) {
        return Ok(shared.name.clone());
    }
    let buffer = table.find_named(node)?;
    Ok(table.resources[buffer].name.clone())
}

/// Fails unless the type is an integer. `subject` is what the message calls a value of the type.
fn integer_type(layout: &Layout, subject: &str, written_at: &JsonNode) -> Result<Scalar> {
    match layout.unwrapped() {
        Layout::Scalar(scalar) if scalar.kind != ScalarKind::Float => Ok(*scalar),
        _ => Err(written_at.error(format!("{subject} must be an integer, not `{layout}`"))),
    }
}
