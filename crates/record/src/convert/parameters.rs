//! Writes push constants and small uniform blocks as values that can be read and edited, and not as files of bytes.

use std::sync::Arc;

use lanescope_core::kernel::Variable;
use lanescope_core::values::layout::{Layout, PlacedScalar};
use lanescope_core::values::scalar::{Number, ScalarKind};
use serde_json::{Map, Value};

use super::names::Names;

/// A block with more scalars than this is a table, and goes into a file.
const MAX_SCALARS: u64 = 64;
const ADDRESS_BYTES: usize = 8;

/// One block, which all passes share that declare it alike. Each sets the values that have changed.
pub struct Block {
    pub name: String,
    declared_as: String,
    layout: Arc<Layout>,
    pub initial: Value,
    current: Value,
}

#[derive(Default)]
pub struct Parameters {
    pub blocks: Vec<Block>,
}

/// The contents of a block as JSON, unless that would lose something.
///
/// `address_text` gives a scenario's spelling of a 64-bit value, if that is a device address.
pub fn to_json(layout: &Layout, bytes: &[u8], address_text: impl Fn(u64) -> Option<String>) -> Option<Value> {
    if layout.runtime_array().is_some() || layout.fixed_scalar_count() > MAX_SCALARS {
        return None;
    }
    let mut bytes = bytes.to_vec();
    bytes.resize(layout.size() as usize, 0);

    let mut addresses =
        bytes.as_chunks::<ADDRESS_BYTES>().0.iter().filter_map(|&word| address_text(u64::from_le_bytes(word))).count();
    let mut values = Vec::new();
    for PlacedScalar { offset, scalar } in layout.fixed_scalars() {
        let number: Number = scalar.read(&bytes, offset as usize);
        // A NaN may be an integer in disguise, and JSON would lose its bits.
        if scalar.kind == ScalarKind::Float && number.to_f64().is_nan() {
            return None;
        }
        match address_text(number.bits) {
            Some(text) if scalar.bytes() as usize == ADDRESS_BYTES => {
                addresses = addresses.saturating_sub(1);
                values.push(text.into());
            }
            _ => values.push(number.to_json()),
        }
    }
    // What remains are addresses that the shader declares as pairs of words.
    if addresses > 0 {
        return None;
    }

    // A flat list still fits when the module is replaced by its source, whose fields have other names.
    if !has_names(layout) {
        return Some(values.into());
    }
    let mut values = values.into_iter();
    Some(layout.nest(&mut |_| values.next().unwrap_or_default(), &Layout::json_group))
}

/// Whether it is a struct whose fields have their author's names, and not ones like `field3`.
fn has_names(layout: &Layout) -> bool {
    let Layout::Struct { fields, .. } = layout.unwrapped() else { return false };
    let is_made_up = |name: &str| name.strip_prefix("field").is_some_and(|number| number.parse::<u32>().is_ok());
    fields.iter().all(|field| !field.name.is_empty() && !is_made_up(&field.name))
}

impl Parameters {
    /// Returns the name of the block to bind, and adds what the pass must write to `set`.
    pub fn bind(
        &mut self,
        variable: &Variable,
        value: Value,
        names: &mut Names,
        set: &mut Map<String, Value>,
    ) -> String {
        let is_same = |block: &&mut Block| block.declared_as == variable.name && block.layout == variable.layout;
        let Some(block) = self.blocks.iter_mut().find(is_same) else {
            let name = names.new_name([variable.name.as_str(), "parameters"]);
            let declared_as = variable.name.clone();
            let layout = variable.layout.clone();
            self.blocks.push(Block { name: name.clone(), declared_as, layout, initial: value.clone(), current: value });
            return name;
        };

        if let Value::Object(fields) = &value {
            for (field, new) in fields.iter().filter(|(field, new)| block.current[field.as_str()] != **new) {
                set.insert(format!("{}.{field}", block.name), new.clone());
            }
        } else if value != block.current {
            set.insert(block.name.clone(), value.clone());
        }
        block.current = value;
        block.name.clone()
    }
}
