//! Changes the values of one member of a buffer, and leaves the other members as they are.

use serde_json::{Value, json};

use super::{Contents, Entry, Member, Section};
use crate::base::error::{Result, bail, counted};
use crate::scenario::contents::{COMPONENT_NAMES, place};
use crate::scenario::edit::text::Change;
use crate::scenario::edit::typed;
use crate::scenario::json::JsonNode;
use crate::values::layout::{Layout, ListKind};

/// To change one member of a buffer that is generated or read from a file, the others must be listed. This is the most
/// values that are listed for that.
const MAX_LISTED_VALUES: usize = 1 << 16;

impl Entry {
    /// Sets a member to values in declaration order. An empty one among them gets the value of those not given.
    pub fn set_values(&self, member: &Member, values: &[String]) -> Result<Vec<Change>> {
        let value = self.value_of(member, values);
        let mut listed_len = 0;
        if let Some(value) = &value {
            listed_len = place(&typed::node(value)?, &member.layout, 0)?.runtime_len;
        }
        let len = self.len.unwrap_or(0);
        if self.section == Section::Expect && listed_len > len {
            bail!("`{}` has only {}, and these are {listed_len}", self.name, counted(len, "element"));
        }

        if member.path.is_empty() {
            return Ok(match value {
                None if self.section == Section::Expect => self.remove(),
                None => self.replace("data", self.no_values()),
                Some(value) => self.set_data(value, listed_len),
            });
        }

        let mut changes = self.list_by_name(listed_len)?;
        let mut path = self.path(&["data"]);
        path.extend_from_slice(&member.path);
        changes.push(match value {
            Some(value) => Change::Set(path, value),
            None => Change::Remove(path),
        });
        Ok(changes)
    }

    /// A member's values in JSON. It is `None` if all are empty.
    fn value_of(&self, member: &Member, values: &[String]) -> Option<Value> {
        if values.iter().all(String::is_empty) {
            return None;
        }
        let mut values = values.to_vec();
        if member.array().is_none() {
            values.resize(values.len().max(member.layout.fixed_scalar_count() as usize), String::new());
        }
        // Only an object can leave some components of an expected vector open.
        let is_vector = matches!(member.layout.unwrapped(), Layout::List(list) if list.kind == ListKind::Vector);
        if is_vector && self.filler().is_none() && values.contains(&String::new()) {
            let given = COMPONENT_NAMES.into_iter().zip(&values).filter(|(_, value)| !value.is_empty());
            return Some(given.map(|(name, value)| (name, typed::number(value))).collect());
        }
        let filler = self.filler().unwrap_or_else(|| "0".into());
        let filled = values.iter().map(|value| typed::number(if value.is_empty() { &filler } else { value }));
        let mut numbers: Vec<Value> = filled.collect();
        let is_one_scalar = matches!(member.layout.unwrapped(), Layout::Scalar(_)) && numbers.len() == 1;
        if is_one_scalar { numbers.pop() } else { Some(numbers.into()) }
    }

    /// Sets `data`, which has `listed_len` elements. The buffer keeps its length if they fit in it.
    fn set_data(&self, data: Value, listed_len: u32) -> Vec<Change> {
        if self.contents == Contents::Values {
            let mut changes = self.update(&["data"], Some(data));
            changes.extend(self.make_room(listed_len));
            return changes;
        }
        let mut changes = self.replace("data", data);
        if self.section == Section::Buffers
            && self.len.is_some_and(|len| len < listed_len)
            && let Some((key, value)) = self.length_setting(listed_len)
        {
            changes.push(Change::Set(self.path(&[key]), value.into()));
        }
        changes
    }

    /// Makes `data` an object of fields, without changing what the buffer holds.
    fn list_by_name(&self, listed_len: u32) -> Result<Vec<Change>> {
        let data = match (&self.contents, self.get("data")) {
            (Contents::Values, Some(data)) if is_by_name(data, &self.layout) => {
                return Ok(self.opening.iter().cloned().chain(self.make_room(listed_len)).collect());
            }
            (Contents::Constant(_), _) => {
                let mut changes = self.update(&["data"], Some(self.no_values()));
                changes.extend(self.make_room(listed_len));
                return Ok(changes);
            }
            _ => self.current_values(MAX_LISTED_VALUES),
        };
        let Some(data) = data else {
            bail!("the rest of `{}` has too many values to list; choose Constant or Values for it first", self.name)
        };
        Ok(self.set_data(data, listed_len))
    }

    /// What the entry gives now, as `data` by the names of fields. It is `None` if a member has over `limit` values.
    pub(super) fn current_values(&self, limit: usize) -> Option<Value> {
        let bytes = &self.scenario.contents[self.resource.index()];
        let is_loaded = self.section == Section::Buffers && self.fault.is_none();
        let mut data = self.no_values();
        for member in &self.members {
            let values = match &member.values {
                Some(values) => values.clone(),
                None if is_loaded => member.read(bytes, self.len.unwrap_or(0), limit + 1),
                None if self.contents == Contents::Values && self.fault.is_none() => return None,
                None => Vec::new(),
            };
            if values.len() > limit {
                return None;
            }
            if let Some(value) = self.value_of(member, &values) {
                *member.path.iter().fold(&mut data, |object, name| &mut object[name]) = value;
            }
        }
        Some(data)
    }

    /// The emptiest `data` that the buffer's type takes.
    pub(super) fn no_values(&self) -> Value {
        match self.members.as_slice() {
            [only] if only.array().is_some() => json!([]),
            [only] if only.path.is_empty() => {
                let count = only.layout.fixed_scalar_count() as usize;
                if count == 1 { json!(0) } else { json!(vec![0; count]) }
            }
            _ => json!({}),
        }
    }
}

/// Whether every struct that `node` gives, outside arrays, is an object with only its fields as keys.
fn is_by_name(node: &JsonNode, layout: &Layout) -> bool {
    let Layout::Struct { fields, .. } = layout.unwrapped() else { return true };
    let Ok(properties) = node.properties() else { return false };
    properties.iter().all(|property| {
        fields.iter().any(|field| field.name == property.name() && is_by_name(&property.value, &field.layout))
    })
}
