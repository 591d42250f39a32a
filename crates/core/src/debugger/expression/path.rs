//! Follows the fields and indices after a name through its type, to one scalar.

use super::tree::{Expression, Name, SelectorKind};
use super::value::{LaneValue, Unknown};
use crate::kernel::Bound;
use crate::values::layout::{Layout, ListKind, PlacedScalar};

/// The two sets of names for the components of a vector.
const COMPONENTS: [[&str; 4]; 2] = [["x", "y", "z", "w"], ["r", "g", "b", "a"]];
/// A message lists at most this many members of a struct.
const MAX_LISTED_FIELDS: usize = 8;

/// The scalar that a name with its path stands for.
pub(super) struct Path<'e> {
    /// The scalar that it is when every index is zero.
    pub first: PlacedScalar,
    pub indices: Vec<Index<'e>>,
}

pub(super) struct Index<'e> {
    pub expression: &'e Expression,
    pub bound: Bound,
}

impl<'e> Path<'e> {
    /// Fails unless the path leads from `layout` to a scalar.
    pub fn new(name: &'e Name, mut layout: &Layout) -> Result<Self, String> {
        let mut text = name.identifier.clone();
        let mut offset = 0u32;
        let mut indices = Vec::new();
        for selector in &name.path {
            layout = layout.unwrapped();
            let member = match (&selector.kind, layout) {
                (SelectorKind::Field(field), _) => field_index(layout, field).and_then(|index| layout.member(index)),
                (SelectorKind::Index(expression), Layout::List(list)) => {
                    indices.push(Index { expression, bound: Bound { len: list.len, stride: list.stride } });
                    layout.member(0)
                }
                (SelectorKind::Index(_), _) => None,
            };
            let member = member.ok_or_else(|| no_such_part(&text, &selector.text, layout))?;
            offset = offset.saturating_add(member.offset);
            layout = member.layout;
            text += &selector.text;
        }
        match layout.unwrapped() {
            &Layout::Scalar(scalar) => Ok(Self { first: PlacedScalar { offset, scalar }, indices }),
            _ => Err(format!("`{text}` is a `{layout}`: name one scalar, such as `{text}{}`", layout.path_to(0))),
        }
    }

    /// The scalar in one lane, given the value of each index there.
    pub fn place(
        &self,
        values: impl Iterator<Item = LaneValue>,
        runtime_array_len: u32,
    ) -> Result<PlacedScalar, Unknown> {
        let mut offset = i128::from(self.first.offset);
        for (Index { bound, .. }, value) in self.indices.iter().zip(values) {
            let index = value?.integer().ok_or(Unknown::FloatIndex)?;
            let len = bound.len.unwrap_or(runtime_array_len);
            if !(0..len.into()).contains(&index) {
                return Err(Unknown::OutOfBounds { index, len });
            }
            offset += index * i128::from(bound.stride);
        }
        Ok(PlacedScalar { offset: offset.try_into().map_err(|_| Unknown::NotRecorded)?, ..self.first })
    }
}

/// The position of a struct's field, or of a vector's component.
fn field_index(layout: &Layout, name: &str) -> Option<u32> {
    let index = match layout {
        Layout::Struct { fields, .. } => fields.iter().position(|field| field.name == name),
        Layout::List(list) if list.kind == ListKind::Vector => {
            COMPONENTS.iter().find_map(|names| names.iter().position(|&component| component == name))
        }
        _ => None,
    };
    Some(index? as u32)
}

fn no_such_part(text: &str, selector: &str, layout: &Layout) -> String {
    let message = format!("`{text}` has no part `{selector}`");
    match layout {
        Layout::Scalar(_) => message,
        Layout::List(_) => format!("{message}: it is a `{layout}`"),
        Layout::Struct { fields, .. } => {
            let names: Vec<&str> = fields.iter().take(MAX_LISTED_FIELDS).map(|field| field.name.as_str()).collect();
            let more = if fields.len() > MAX_LISTED_FIELDS { ", …" } else { "" };
            format!("{message}: its members are {}{more}", names.join(", "))
        }
    }
}
