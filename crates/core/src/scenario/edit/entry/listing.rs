//! Finds each member's values in an entry's `data`, which may be flat, nested, by name, or even wrong.

use std::collections::HashMap;

use super::member::{MAX_SHOWN_VALUES, Member, short_text};
use crate::scenario::contents::place;
use crate::scenario::edit::typed;
use crate::scenario::json::JsonNode;
use crate::values::layout::Layout;

/// Values that are written in more bytes than this are not read to be shown.
const MAX_READ_BYTES: usize = 1 << 16;

/// The values that a scenario lists for a buffer.
pub(super) struct Listing<'n> {
    node: &'n JsonNode,
    layout: &'n Layout,
    /// The values by their byte offsets. It is `None` if they are too many, or have a mistake.
    placed: Option<HashMap<u32, String>>,
    /// What stands for a value that is not given. It is `None` in an expectation, where that may be anything.
    filler: Option<&'n str>,
}

impl<'n> Listing<'n> {
    pub fn new(node: &'n JsonNode, layout: &'n Layout, filler: Option<&'n str>) -> Self {
        let mut listing = Self { node, layout, placed: None, filler };
        if node.source_text().len() <= MAX_READ_BYTES
            && let Ok(values) = place(node, layout, 0)
        {
            let numbers = values.numbers.iter().map(|placed| (placed.offset, short_text(placed.number)));
            let addresses = values.addresses.iter().map(|address| (address.offset, format!("&{}", address.path())));
            listing.placed = Some(numbers.chain(addresses).collect());
        }
        listing
    }

    /// What the scenario lists for a member. A flat list is taken as it is written, so that hexadecimal stays so.
    pub fn values_of(&self, member: &Member, len: u32) -> Option<Vec<String>> {
        let own_node = member.path.iter().try_fold(self.node, |node, name| node.get(name));
        if let Some(node) = own_node
            && node.items().len() <= MAX_SHOWN_VALUES
            && let Some(literals) = typed::literals(node)
        {
            return Some(literals);
        }
        if let Some(placed) = &self.placed {
            return self.placed_values(placed, member, len);
        }
        let size = own_node.map_or(0, |node| node.source_text().len());
        if size > MAX_READ_BYTES { None } else { unchecked_values(self.node, self.layout, &member.path) }
    }

    fn placed_values(&self, placed: &HashMap<u32, String>, member: &Member, len: u32) -> Option<Vec<String>> {
        let scalars = member.first_scalars(len, MAX_SHOWN_VALUES + 1);
        let given = scalars.iter().rposition(|scalar| placed.contains_key(&scalar.offset)).map_or(0, |last| last + 1);
        let per_element = member.array().map_or(1, |array| array.element.fixed_scalar_count().max(1) as usize);

        let mut values = Vec::new();
        for scalar in scalars.iter().take(given.next_multiple_of(per_element)) {
            values.push(match placed.get(&scalar.offset) {
                Some(text) => text.clone(),
                // The one text of an array has no way to leave a gap.
                None if member.array().is_some() => self.filler?.into(),
                None => String::new(),
            });
        }
        Some(values)
    }
}

/// The values of the member at `path`, read with no regard to their types, so that a wrong one can be corrected.
fn unchecked_values(node: &JsonNode, layout: &Layout, path: &[String]) -> Option<Vec<String>> {
    let mut layout = layout.unwrapped();
    let mut node = node;
    // Once the path enters a list, the member is told by the number of values before it.
    let mut before = 0;
    for name in path {
        let Layout::Struct { fields, .. } = layout else { return None };
        let index = fields.iter().position(|field| field.name == *name)?;
        if node.is_object() {
            let Some(inner) = node.get(name) else { return Some(Vec::new()) };
            node = inner;
        } else {
            before += fields[..index].iter().map(|field| field.layout.fixed_scalar_count()).sum::<u64>();
        }
        layout = fields[index].layout.unwrapped();
    }
    let mut values = Vec::new();
    flatten(node, &mut values)?;
    // A member that is the whole buffer shows even the values that it has no room for.
    let count = if path.is_empty() || layout.runtime_array().is_some() {
        values.len()
    } else {
        layout.fixed_scalar_count() as usize
    };
    Some(values.into_iter().skip(before as usize).take(count).collect())
}

/// Adds the values of nested lists in order. It fails at an object, whose order means nothing.
fn flatten(node: &JsonNode, values: &mut Vec<String>) -> Option<()> {
    for item in node.items() {
        if item.is_list() {
            flatten(item, values)?;
        } else {
            values.push(item.literal().ok()?.into());
        }
    }
    Some(())
}
