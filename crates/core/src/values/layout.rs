//! Types together with their layout in memory.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::values::scalar::{Number, Scalar};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Layout {
    Scalar(Scalar),
    List(List),
    Struct { name: String, fields: Vec<Field> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ListKind {
    Vector,
    /// A list of column vectors. In row-major layout the columns interleave.
    Matrix,
    Array,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct List {
    pub kind: ListKind,
    pub element: Arc<Layout>,
    /// `None` for the array that takes up the rest of a buffer.
    pub len: Option<u32>,
    pub stride: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Field {
    /// Empty where a compiler wrapped the author's type in a struct of its own.
    pub name: String,
    pub offset: u32,
    pub layout: Arc<Layout>,
}

/// A scalar and its byte offset.
pub type Leaf = (u32, Scalar);

impl Layout {
    /// A vector as registers hold it, or the scalar itself if `len` is 1.
    pub fn vector(scalar: Scalar, len: u32) -> Self {
        let element = Self::Scalar(scalar);
        if len == 1 {
            return element;
        }
        Self::List(List { kind: ListKind::Vector, element: element.into(), len: Some(len), stride: scalar.words() * 4 })
    }

    /// The scalar of a scalar, vector or matrix, and how many there are.
    pub fn components(&self) -> Option<(Scalar, u32)> {
        match self {
            Self::Scalar(scalar) => Some((*scalar, 1)),
            Self::List(List { kind: ListKind::Array, .. }) | Self::Struct { .. } => None,
            Self::List(list) => {
                list.element.components().map(|(scalar, count)| (scalar, count * list.len.unwrap_or(0)))
            }
        }
    }

    /// The byte offset and shape of an element or field.
    pub fn part(&self, index: u32) -> Option<(u32, &Arc<Layout>)> {
        match self {
            Self::Scalar(_) => None,
            Self::List(list) if list.len.is_some_and(|len| index >= len) => None,
            Self::List(list) => Some((index.checked_mul(list.stride)?, &list.element)),
            Self::Struct { fields, .. } => fields.get(index as usize).map(|field| (field.offset, &field.layout)),
        }
    }

    /// The elements or fields; an open-ended array has none.
    pub fn parts(&self) -> impl Iterator<Item = (u32, &Arc<Layout>)> {
        let count = match self {
            Self::Scalar(_) => 0,
            Self::List(list) => list.len.unwrap_or(0),
            Self::Struct { fields, .. } => fields.len() as u32,
        };
        (0..count).filter_map(|index| self.part(index))
    }

    /// `[3]`, `.x` or `.key`.
    pub fn part_name(&self, index: u32) -> String {
        match self {
            Self::List(List { kind: ListKind::Vector, .. }) if index < 4 => {
                format!(".{}", &"xyzw"[index as usize..][..1])
            }
            Self::Struct { fields, .. } => match fields.get(index as usize) {
                Some(field) if !field.name.is_empty() => format!(".{}", field.name),
                _ => String::new(),
            },
            _ => format!("[{index}]"),
        }
    }

    /// The type that the author wrote, inside any wrappers of the compiler's.
    pub fn unwrapped(&self) -> &Self {
        match self {
            Self::Struct { fields, .. } if fields.len() == 1 && fields[0].name.is_empty() => {
                fields[0].layout.unwrapped()
            }
            _ => self,
        }
    }

    /// Bytes up to the end of the last scalar, without any open-ended array.
    pub fn size(&self) -> u64 {
        match self {
            Self::Scalar(scalar) => scalar.bytes().into(),
            Self::List(List { len: None | Some(0), .. }) => 0,
            Self::List(List { len: Some(len), stride, element, .. }) => {
                (u64::from(len - 1) * u64::from(*stride)).saturating_add(element.size())
            }
            Self::Struct { fields, .. } => {
                fields.iter().map(|field| field.layout.size().saturating_add(field.offset.into())).max().unwrap_or(0)
            }
        }
    }

    /// The words that a value of this type takes in registers or a trace.
    pub fn words(&self) -> u32 {
        match self {
            Self::Scalar(scalar) => scalar.words(),
            Self::List(list) => list.element.words().saturating_mul(list.len.unwrap_or(0)),
            Self::Struct { fields, .. } => fields.iter().fold(0, |sum, field| sum.saturating_add(field.layout.words())),
        }
    }

    /// The open-ended array at the end of a buffer, and its byte offset.
    pub fn tail(&self) -> Option<(u32, &List)> {
        match self {
            Self::List(list) if list.len.is_none() => Some((0, list)),
            Self::Struct { fields, .. } => {
                let last = fields.last()?;
                last.layout.tail().map(|(offset, list)| (offset + last.offset, list))
            }
            _ => None,
        }
    }

    /// The array that makes up the bulk of a variable, and its byte offset.
    pub fn array(&self) -> Option<(u32, &List)> {
        match self {
            Self::List(list) if list.kind == ListKind::Array => Some((0, list)),
            Self::Struct { fields, .. } if fields.len() == 1 => {
                fields[0].layout.array().map(|(offset, list)| (offset + fields[0].offset, list))
            }
            _ => self.tail(),
        }
    }

    /// The length of the open-ended array in a buffer of `size` bytes.
    pub fn tail_len(&self, size: usize) -> u32 {
        self.tail().map_or(0, |(offset, list)| (size.saturating_sub(offset as usize) / list.stride as usize) as u32)
    }

    /// Calls `visit` on every scalar in declaration order, with `tail_len` elements in an open-ended array.
    pub fn for_each_leaf(&self, base: u32, tail_len: u32, visit: &mut impl FnMut(Leaf)) {
        match self {
            Self::Scalar(scalar) => visit((base, *scalar)),
            Self::List(list) => {
                for index in 0..list.len.unwrap_or(tail_len) {
                    list.element.for_each_leaf(base + index * list.stride, tail_len, visit);
                }
            }
            Self::Struct { fields, .. } => {
                fields.iter().for_each(|field| field.layout.for_each_leaf(base + field.offset, tail_len, visit));
            }
        }
    }

    pub fn leaves(&self, tail_len: u32) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.for_each_leaf(0, tail_len, &mut |leaf| leaves.push(leaf));
        leaves
    }

    /// Whether any scalar in it passes `test`.
    pub fn holds(&self, test: &impl Fn(Scalar) -> bool) -> bool {
        match self {
            Self::Scalar(scalar) => test(*scalar),
            Self::List(list) => list.element.holds(test),
            Self::Struct { fields, .. } => fields.iter().any(|field| field.layout.holds(test)),
        }
    }

    /// Every scalar of a buffer, in declaration order and without padding.
    pub fn numbers(&self, memory: &[u8]) -> Vec<Number> {
        let mut numbers = Vec::new();
        self.for_each_leaf(0, self.tail_len(memory.len()), &mut |(offset, scalar)| {
            numbers.push(scalar.read(memory, offset as usize));
        });
        numbers
    }

    /// The scalar at a byte offset of a variable, as source code: `pairs[3].key`.
    pub fn spell(&self, name: &str, offset: u32) -> String {
        join_path(name, &self.path_to(offset))
    }

    /// The way to the scalar at a byte offset: `[3].key`.
    pub fn path_to(&self, offset: u32) -> String {
        let index = match self {
            Self::Scalar(_) => return String::new(),
            Self::List(List { kind: ListKind::Matrix, .. }) => {
                let holds = |(start, column): (u32, &Arc<Layout>)| column.parts().any(|(row, _)| start + row == offset);
                self.parts().position(holds).unwrap_or(0) as u32
            }
            Self::List(list) => offset / list.stride,
            Self::Struct { fields, .. } => {
                let before = fields.iter().zip(0..).filter(|(field, _)| field.offset <= offset);
                before.max_by_key(|(field, _)| field.offset).map_or(0, |(_, index)| index)
            }
        };
        let inner = self.part(index).map(|(start, part)| part.path_to(offset.saturating_sub(start)));
        self.part_name(index) + &inner.unwrap_or_default()
    }

    /// The scalar that starts at a byte offset.
    pub fn scalar_at(&self, offset: u32) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) => (offset == 0).then_some(*scalar),
            Self::List(list) if list.kind == ListKind::Array => list.element.scalar_at(offset % list.stride),
            _ => self.parts().find_map(|(start, part)| {
                part.scalar_at(
                    offset
                        .checked_sub(start)
                        .filter(|inner| u64::from(*inner) < part.size() || part.tail().is_some())?,
                )
            }),
        }
    }

    pub fn scalar_count(&self, tail_len: u32) -> u64 {
        match self {
            Self::Scalar(_) => 1,
            Self::List(list) => list.element.scalar_count(tail_len) * u64::from(list.len.unwrap_or(tail_len)),
            Self::Struct { fields, .. } => fields.iter().map(|field| field.layout.scalar_count(tail_len)).sum(),
        }
    }

    /// For [`Self::nest`]: a struct is an object, and all else a list.
    pub fn json_group(&self, parts: Vec<serde_json::Value>) -> serde_json::Value {
        match self {
            Self::Struct { fields, .. } => fields.iter().map(|field| field.name.clone()).zip(parts).collect(),
            _ => parts.into(),
        }
    }

    /// Builds a nested form of a value from its scalars: `group` joins the parts of each list and struct.
    pub fn nest<T>(&self, next: &mut impl FnMut(Scalar) -> T, group: &impl Fn(&Layout, Vec<T>) -> T) -> T {
        match self.unwrapped() {
            Self::Scalar(scalar) => next(*scalar),
            layout => group(layout, layout.parts().map(|(_, part)| part.nest(next, group)).collect()),
        }
    }
}

/// A name and a path into it. A GLSL block without a name goes by that of its only field, which is said once.
pub fn join_path(name: &str, path: &str) -> String {
    let repeated = path.strip_prefix('.').and_then(|path| path.strip_prefix(name)).filter(|rest| rest.starts_with('['));
    format!("{name}{}", repeated.unwrap_or(path))
}

/// In WGSL's words, whatever the source language.
impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.unwrapped() {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::List(List { len: None, element, .. }) => write!(f, "array<{element}>"),
            Self::List(List { len: Some(len), element, kind, .. }) => match (kind, element.components()) {
                (ListKind::Vector, _) => write!(f, "vec{len}<{element}>"),
                (ListKind::Matrix, Some((scalar, rows))) => write!(f, "mat{len}x{rows}<{scalar}>"),
                _ => write!(f, "array<{element}, {len}>"),
            },
            Self::Struct { name, .. } => f.write_str(if name.is_empty() { "struct" } else { name }),
        }
    }
}
