//! Resolves what `set` and `for` write before a pass, such as `"params.shift": 4`.

use super::addresses;
use super::binder::Binder;
use super::resource_table::PathTarget;
use crate::base::error::Result;
use crate::scenario::contents::place;
use crate::scenario::json::Property;
use crate::scenario::model::{HostWrite, PlacedNumber};

/// Turns each path and its value into writes of single scalars.
pub fn resolve(binder: &mut Binder, properties: &[Property]) -> Result<Vec<HostWrite>> {
    let mut writes = Vec::new();
    for Property { key: path, value } in properties {
        let PathTarget { buffer, offset, layout } = binder.table.follow(path)?;
        let values = place(value, layout, offset)?;
        let mut numbers = values.numbers;
        numbers.extend(addresses::resolve_all(binder, &values.addresses)?);

        let buffer_size = binder.table.size(buffer);
        if numbers.iter().any(|placed| placed.offset as usize + placed.number.scalar.bytes() as usize > buffer_size) {
            return Err(path.error(format!("this is past the end of `{}`", binder.table.resources[buffer].name)));
        }

        binder.spend_on_pass(size_of_val(numbers.as_slice()), path)?;
        for PlacedNumber { offset, number } in numbers {
            writes.push(HostWrite { resource: buffer, offset, value: number });
        }
    }
    Ok(writes)
}
