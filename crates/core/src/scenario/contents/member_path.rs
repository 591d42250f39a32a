//! Follows a path such as `.items[3].key` into a type.

use super::budget::BUFFER_SIZE_LIMIT;
use super::data::COMPONENT_NAMES;
use crate::base::error::{ErrorKind, Result};
use crate::scenario::json::JsonNode;
use crate::values::layout::{Layout, ListKind};

/// How many of a struct's fields are considered for the help on a misspelt one.
const MAX_SUGGESTED_NAMES: usize = 64;

/// A part of a buffer at any depth, or the whole of it.
pub struct Subobject<'l> {
    /// The byte offset from where the path started.
    pub offset: u32,
    pub layout: &'l Layout,
}

/// Finds what `path` leads to, from an object of the type `layout`. Errors are placed at `written_at`.
pub fn follow_path<'l>(layout: &'l Layout, path: &str, written_at: &JsonNode) -> Result<Subobject<'l>> {
    let mut reached = Subobject { offset: 0, layout };
    for name in path.split(['.', '[', ']']).filter(|name| !name.is_empty()) {
        let mut outer = reached.layout.unwrapped();
        // A block that holds only an array is indexed like that array.
        if let Layout::Struct { fields, .. } = outer
            && let [only] = fields.as_slice()
            && name.parse::<u32>().is_ok()
        {
            reached.offset = reached.offset.saturating_add(only.offset);
            outer = only.layout.unwrapped();
        }
        let Some(member) = member_index(outer, name).and_then(|index| outer.member(index)) else {
            let known = member_names(outer).into_iter().take(MAX_SUGGESTED_NAMES);
            return Err(written_at.error(format!("`{outer}` has no part `{name}`")).suggest(name, known));
        };

        reached = Subobject { offset: reached.offset.saturating_add(member.offset), layout: member.layout };
        if u64::from(reached.offset) >= BUFFER_SIZE_LIMIT {
            return Err(written_at.error_of_kind(ErrorKind::Limit, "this is past the limit of 2 GiB for one buffer"));
        }
    }
    Ok(reached)
}

fn member_index(layout: &Layout, name: &str) -> Option<u32> {
    if let Layout::List(_) = layout
        && let Ok(index) = name.parse()
    {
        return Some(index);
    }
    member_names(layout).iter().position(|known| *known == name).map(|index| index as u32)
}

/// The names of a struct's fields or of a vector's components. The members of other types have only numbers.
pub(super) fn member_names(layout: &Layout) -> Vec<&str> {
    match layout {
        Layout::Struct { fields, .. } => fields.iter().map(|field| field.name.as_str()).collect(),
        Layout::List(list) if list.kind == ListKind::Vector => {
            COMPONENT_NAMES.into_iter().take(layout.member_count() as usize).collect()
        }
        _ => Vec::new(),
    }
}
