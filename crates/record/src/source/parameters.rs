//! Writes a block of parameters in the type that the source gives it.
//!
//! A recording has small blocks as values: by field if the module has names, and else as a flat list. An optimizer may
//! have dropped fields, so each value goes to the field of the source that has its byte offset.

use std::collections::HashMap;

use lanescope_core::values::layout::{Field, Layout, PlacedScalar};
use serde_json::{Map, Value};

use super::Written;
use super::interface::Pairing;

/// The values of a block's scalars, by their byte offsets.
type Values = HashMap<u32, Value>;

/// Converts the blocks that get their type from a pass, since it is the first to bind them.
pub fn retype(written: &mut Written, pass: usize, pairing: &Pairing) {
    for (recorded, source) in pairing.pairs() {
        let ([old], [new]) = (&recorded.layouts[..], &source.layouts[..]) else { continue };
        let mut bind = written.json["passes"][pass]["bind"].as_object().into_iter().flatten();
        let Some((_, Value::String(name))) = bind.find(|(key, _)| recorded.is_called(key)) else { continue };
        if old == new || new.runtime_array().is_some() || written.json["buffers"][name]["data"].is_null() {
            continue;
        }

        let loaded = &written.loaded;
        let first_use = loaded
            .passes
            .iter()
            .position(|pass| pass.resources.iter().any(|bound| loaded.resources[bound.resource].name == *name));
        let block = Block { name: name.clone(), old, new };
        if first_use == Some(pass) && block.convert(&mut written.json).is_none() {
            log::debug!("`{}` is not as it was recorded, so its values are left alone", block.name);
        }
    }
}

struct Block<'l> {
    name: String,
    old: &'l Layout,
    new: &'l Layout,
}

impl Block<'_> {
    /// Rewrites the block's `data` and every `set` of it. If one of them has another form, nothing is changed.
    fn convert(&self, scenario: &mut Value) -> Option<()> {
        let mut values = Values::new();
        read(&scenario["buffers"][&self.name]["data"], self.old, 0, &mut values)?;
        let first = self.in_new_type(&values);

        let mut current = first.clone();
        let mut sets = Vec::new();
        for (index, pass) in scenario["passes"].as_array()?.iter().enumerate() {
            let Some(mut set) = pass["set"].as_object().cloned() else { continue };
            for (path, value) in pass["set"].as_object()? {
                match path.strip_prefix(&self.name) {
                    Some("") => read(value, self.old, 0, &mut values)?,
                    Some(rest) if rest.starts_with(['.', '[']) => {
                        let field = field_called(self.old, &rest[1..])?;
                        read(value, &field.layout, field.offset, &mut values)?;
                    }
                    _ => continue,
                }
                set.shift_remove(path);
            }
            let next = self.in_new_type(&values);
            self.add_changes(&current, &next, &mut set);
            current = next;
            sets.push((index, set));
        }

        scenario["buffers"][&self.name]["data"] = first;
        for (index, set) in sets {
            scenario["passes"][index]["set"] = set.into();
        }
        Some(())
    }

    /// A scalar that the module does not have is 0.
    fn in_new_type(&self, values: &Values) -> Value {
        let mut scalars = self.new.fixed_scalars().into_iter();
        let mut next = |_| scalars.next().and_then(|placed| values.get(&placed.offset)).cloned().unwrap_or(0.into());
        self.new.nest(&mut next, &Layout::json_group)
    }

    fn add_changes(&self, current: &Value, next: &Value, set: &mut Map<String, Value>) {
        if let Value::Object(fields) = next {
            for (field, value) in fields.iter().filter(|&(field, value)| current[field] != *value) {
                set.insert(format!("{}.{field}", self.name), value.clone());
            }
        } else if next != current {
            set.insert(self.name.clone(), next.clone());
        }
    }
}

fn field_called<'l>(layout: &'l Layout, name: &str) -> Option<&'l Field> {
    let Layout::Struct { fields, .. } = layout.unwrapped() else { return None };
    fields.iter().find(|field| field.name == name)
}

/// Adds the scalars of a value of the type `layout` that starts at the byte `start`. A list must be complete.
fn read(value: &Value, layout: &Layout, start: u32, values: &mut Values) -> Option<()> {
    if let Value::Object(object) = value {
        for (name, value) in object {
            let field = field_called(layout, name)?;
            read(value, &field.layout, start + field.offset, values)?;
        }
        return Some(());
    }

    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    if items.iter().any(|item| item.is_array() || item.is_object()) {
        let layout = layout.unwrapped();
        if items.len() != layout.member_count() as usize {
            return None;
        }
        for (item, member) in items.iter().zip(layout.members()) {
            read(item, member.layout, start + member.offset, values)?;
        }
        return Some(());
    }

    let scalars = layout.fixed_scalars();
    if items.len() != scalars.len() {
        return None;
    }
    for (item, PlacedScalar { offset, .. }) in items.iter().zip(scalars) {
        values.insert(start + offset, item.clone());
    }
    Some(())
}
