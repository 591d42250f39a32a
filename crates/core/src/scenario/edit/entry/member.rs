//! The parts of a buffer that each get a field: its scalars, vectors, matrices and arrays, however deep in structs.

use std::sync::Arc;

use crate::scenario::edit::text::{KeyPath, extended};
use crate::values::layout::{Layout, List, ListKind, PlacedScalar};
use crate::values::scalar::Number;

/// A member with more values than this shows only the first few, and can only be replaced as a whole.
pub(super) const MAX_SHOWN_VALUES: usize = 2048;
/// A preview fits on one line of a narrow field.
const PREVIEW_CHARS: usize = 26;
/// An element with more scalars than this, or with fewer than two, does not get a line of its own.
const MAX_COLUMNS: u64 = 16;

#[derive(Debug)]
pub struct Member {
    /// The names of the fields that lead to it. There are none if it is the whole buffer.
    pub path: KeyPath,
    pub(super) offset: u32,
    pub layout: Arc<Layout>,
    /// Its values in declaration order. One that is not given is empty. It is `None` if they cannot all be shown.
    pub values: Option<Vec<String>>,
    /// The same as one text, with a line for each element of an array of structs or vectors.
    pub text: String,
    /// The first values that the member holds, for when they are not listed.
    pub preview: String,
}

impl Member {
    /// The members of a buffer, without values. A block that holds just an array stands for that array.
    pub(super) fn all(layout: &Arc<Layout>) -> Vec<Self> {
        let mut members = Vec::new();
        add_members(layout, &[], 0, &mut members);
        if let [only] = members.as_mut_slice()
            && only.array().is_some()
        {
            only.path.clear();
        }
        members
    }

    pub fn array(&self) -> Option<&List> {
        match self.layout.unwrapped() {
            Layout::List(list) if list.kind == ListKind::Array => Some(list),
            _ => None,
        }
    }

    /// The names of the scalars on a line of [`text`](Self::text). There are none if its lines mean nothing.
    pub fn columns(&self) -> Vec<String> {
        let Some(element) = self.element_on_a_line() else { return Vec::new() };
        let names = element.fixed_scalars().into_iter().map(|placed| element.path_to(placed.offset));
        names.map(|name| name.trim_start_matches('.').into()).collect()
    }

    fn element_on_a_line(&self) -> Option<&Layout> {
        let element = &self.array()?.element;
        (2..=MAX_COLUMNS).contains(&element.fixed_scalar_count()).then_some(element)
    }

    /// Its first values in the bytes of its buffer, whose runtime array has `len` elements.
    pub(super) fn read(&self, bytes: &[u8], len: u32, limit: usize) -> Vec<String> {
        let scalars = self.first_scalars(len, limit);
        scalars.iter().map(|placed| short_text(placed.scalar.read(bytes, placed.offset as usize))).collect()
    }

    pub(super) fn set_preview(&mut self, bytes: &[u8], len: u32) {
        let mut values = self.read(bytes, len, PREVIEW_CHARS);
        while values.len() > 1 && values.join(" ").len() > PREVIEW_CHARS {
            values.pop();
        }
        if self.layout.scalar_count(len) > values.len() as u64 {
            values.push("…".into());
        }
        self.preview = values.join(" ");
    }

    pub(super) fn set_values(&mut self, values: Option<Vec<String>>) {
        self.values = values.filter(|values| values.len() <= MAX_SHOWN_VALUES);
        let per_line = self.element_on_a_line().map_or(usize::MAX, |element| element.fixed_scalar_count() as usize);
        let lines = self.values.iter().flat_map(|values| values.chunks(per_line));
        self.text = lines.map(|line| line.join(" ")).collect::<Vec<_>>().join("\n");
    }

    pub(super) fn first_scalars(&self, len: u32, limit: usize) -> Vec<PlacedScalar> {
        let mut scalars = Vec::new();
        add_scalars(&self.layout, self.offset, len, limit, &mut scalars);
        scalars
    }
}

fn add_members(layout: &Arc<Layout>, path: &[String], offset: u32, members: &mut Vec<Member>) {
    let Layout::Struct { fields, .. } = layout.unwrapped() else {
        let text = String::new();
        let preview = String::new();
        return members.push(Member { path: path.into(), offset, layout: layout.clone(), values: None, text, preview });
    };
    for field in fields {
        add_members(&field.layout, &extended(path, &[&field.name]), offset + field.offset, members);
    }
}

/// Unlike [`Layout::scalars`], this stops at `limit`, and so takes no longer for a huge array.
fn add_scalars(layout: &Layout, offset: u32, len: u32, limit: usize, scalars: &mut Vec<PlacedScalar>) {
    let count = match layout {
        Layout::Scalar(scalar) => return scalars.push(PlacedScalar { offset, scalar: *scalar }),
        Layout::List(List { len: None, .. }) => len,
        _ => layout.member_count(),
    };
    for member in (0..count).take(limit).map_while(|index| layout.member(index)) {
        if scalars.len() >= limit {
            return;
        }
        add_scalars(member.layout, offset.saturating_add(member.offset), len, limit, scalars);
    }
}

/// A whole float is written as people type it, with no `.0`.
pub(super) fn short_text(number: Number) -> String {
    let text = number.to_string();
    match text.strip_suffix(".0") {
        Some(whole) if whole != "-0" => whole.into(),
        _ => text,
    }
}
