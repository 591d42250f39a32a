//! Types together with their layout in memory.
//!
//! A [`Layout`] is a tree whose leaves are scalars. Every offset and stride in it is in bytes. As an example, take
//! the WGSL buffer `struct Pairs { count: u32, items: array<vec2f> }`:
//!
//! ```text
//! Struct "Pairs"
//! ├─ count, at offset 0: Scalar u32
//! └─ items, at offset 8: List, an array with no length and a stride of 8
//!    └─ List, a vector of 2 with a stride of 4
//!       └─ Scalar f32
//! ```
//!
//! `items` is a *runtime array*: the size of the buffer decides its length. In a buffer of 32 bytes it has three
//! elements, and the scalar at offset 20 is `.items[1].y`.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::values::scalar::{Number, Scalar, WORD_BYTES};

/// A type, with the place of each of its members.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Layout {
    Scalar(Scalar),
    List(List),
    Struct { name: String, fields: Vec<Field> },
}

/// What a [`List`] is in the source language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ListKind {
    Vector,
    /// A list of column vectors. In row-major layout the columns interleave.
    Matrix,
    Array,
    /// One lane's column of a cooperative matrix. The lanes of a wave hold the columns side by side.
    Tile {
        columns: u32,
    },
}

/// The type of a cooperative matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tile {
    pub scalar: Scalar,
    pub rows: u32,
    pub columns: u32,
}

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tile{}x{}<{}>", self.rows, self.columns, self.scalar)
    }
}

/// Elements of one type at even distances: a vector, a matrix or an array.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct List {
    pub kind: ListKind,
    pub element: Arc<Layout>,
    /// The number of elements, or `None` for a runtime array, which takes up the rest of its buffer.
    pub len: Option<u32>,
    /// The bytes from the start of one element to the start of the next.
    pub stride: u32,
}

/// A field of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Field {
    /// The name is empty where a compiler wrapped the author's type in a struct of its own.
    pub name: String,
    pub offset: u32,
    pub layout: Arc<Layout>,
}

/// An element of a list or a field of a struct, with its byte offset in that list or struct.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub offset: u32,
    pub layout: &'a Arc<Layout>,
}

/// A scalar inside a larger type, with its byte offset from the start of that type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PlacedScalar {
    pub offset: u32,
    pub scalar: Scalar,
}

/// An array inside a variable, with its byte offset from the start of the variable.
#[derive(Clone, Copy, Debug)]
pub struct PlacedArray<'a> {
    pub offset: u32,
    pub list: &'a List,
}

/// What a scalar, a vector or a matrix is made of. A `mat2x3f` is six of `f32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Components {
    pub scalar: Scalar,
    pub count: u32,
}

/// The names of a vector's components.
const COMPONENT_NAMES: [char; 4] = ['x', 'y', 'z', 'w'];

/// The structure of a type.
impl Layout {
    /// A vector as registers hold it, or the scalar itself if `len` is 1.
    pub fn vector(scalar: Scalar, len: u32) -> Self {
        let element = Self::Scalar(scalar);
        if len == 1 {
            return element;
        }
        let stride = scalar.words() * WORD_BYTES;
        Self::List(List { kind: ListKind::Vector, element: element.into(), len: Some(len), stride })
    }

    /// A vector with no gaps between its components, or the scalar itself if `len` is 1.
    pub fn packed_vector(scalar: Scalar, len: u32) -> Self {
        match Self::vector(scalar, len) {
            Self::List(vector) => Self::List(List { stride: scalar.bytes(), ..vector }),
            only => only,
        }
    }

    /// A buffer that holds nothing but a runtime array.
    pub fn buffer_of(element: Arc<Self>, stride: u32) -> Self {
        let array = Self::List(List { kind: ListKind::Array, element, len: None, stride });
        Self::Struct {
            name: String::new(),
            fields: vec![Field { name: String::new(), offset: 0, layout: array.into() }],
        }
    }

    pub fn as_tile(&self) -> Option<Tile> {
        let Self::List(List { kind: ListKind::Tile { columns }, element, len, .. }) = self else { return None };
        let Self::Scalar(scalar) = **element else { return None };
        Some(Tile { scalar, rows: (*len)?, columns: *columns })
    }

    /// The components of a scalar, a vector or a matrix. An array or a struct gives `None`.
    pub fn as_components(&self) -> Option<Components> {
        match self {
            Self::Scalar(scalar) => Some(Components { scalar: *scalar, count: 1 }),
            Self::List(List { kind: ListKind::Array, .. }) | Self::Struct { .. } => None,
            Self::List(list) => {
                let element = list.element.as_components()?;
                Some(Components { scalar: element.scalar, count: element.count * list.len.unwrap_or(0) })
            }
        }
    }

    /// The element or field at `index`. Any index is within a runtime array.
    pub fn member(&self, index: u32) -> Option<Member<'_>> {
        match self {
            Self::Scalar(_) => None,
            Self::List(list) if list.len.is_some_and(|len| index >= len) => None,
            Self::List(list) => Some(Member { offset: index.checked_mul(list.stride)?, layout: &list.element }),
            Self::Struct { fields, .. } => {
                let field = fields.get(index as usize)?;
                Some(Member { offset: field.offset, layout: &field.layout })
            }
        }
    }

    /// The number of elements or fields. A runtime array counts as empty.
    pub fn member_count(&self) -> u32 {
        match self {
            Self::Scalar(_) => 0,
            Self::List(list) => list.len.unwrap_or(0),
            Self::Struct { fields, .. } => fields.len() as u32,
        }
    }

    /// The elements or fields in order. A runtime array counts as empty.
    pub fn members(&self) -> impl Iterator<Item = Member<'_>> {
        (0..self.member_count()).filter_map(|index| self.member(index))
    }

    /// The type that the author wrote, inside any structs that the compiler wrapped it in.
    pub fn unwrapped(&self) -> &Self {
        if let Self::Struct { fields, .. } = self
            && let [only] = fields.as_slice()
            && only.name.is_empty()
        {
            return only.layout.unwrapped();
        }
        self
    }

    /// The runtime array at the end of a buffer, if it has one.
    pub fn runtime_array(&self) -> Option<PlacedArray<'_>> {
        match self {
            Self::List(list) if list.len.is_none() => Some(PlacedArray { offset: 0, list }),
            Self::Struct { fields, .. } => {
                let last = fields.last()?;
                let array = last.layout.runtime_array()?;
                Some(PlacedArray { offset: last.offset + array.offset, ..array })
            }
            _ => None,
        }
    }

    /// The array that makes up the bulk of a variable: the variable itself, its only field, or its runtime array.
    pub fn main_array(&self) -> Option<PlacedArray<'_>> {
        match self {
            Self::List(list) if list.kind == ListKind::Array => Some(PlacedArray { offset: 0, list }),
            Self::Struct { fields, .. } if fields.len() == 1 => {
                let only = &fields[0];
                let array = only.layout.main_array()?;
                Some(PlacedArray { offset: only.offset + array.offset, ..array })
            }
            _ => self.runtime_array(),
        }
    }
}

/// Sizes.
impl Layout {
    /// The bytes up to the end of the last scalar, without any runtime array.
    pub fn size(&self) -> u64 {
        match self {
            Self::Scalar(scalar) => scalar.bytes().into(),
            Self::List(List { len: None | Some(0), .. }) => 0,
            Self::List(List { len: Some(len), stride, element, .. }) => {
                let last_offset = u64::from(len - 1) * u64::from(*stride);
                last_offset.saturating_add(element.size())
            }
            Self::Struct { fields, .. } => {
                let ends = fields.iter().map(|field| field.layout.size().saturating_add(field.offset.into()));
                ends.max().unwrap_or(0)
            }
        }
    }

    /// The 32-bit words that a value of this type takes in registers or in a trace.
    pub fn words(&self) -> u32 {
        match self {
            Self::Scalar(scalar) => scalar.words(),
            Self::List(list) => list.element.words().saturating_mul(list.len.unwrap_or(0)),
            Self::Struct { fields, .. } => fields.iter().map(|field| field.layout.words()).fold(0, u32::saturating_add),
        }
    }

    /// The length of the runtime array in a buffer of `buffer_bytes`. It is zero if there is no such array.
    pub fn runtime_array_len(&self, buffer_bytes: usize) -> u32 {
        let Some(array) = self.runtime_array() else { return 0 };
        let array_bytes = buffer_bytes.saturating_sub(array.offset as usize);
        (array_bytes / array.list.stride as usize) as u32
    }

    /// The number of scalars, with `runtime_len` elements in a runtime array.
    pub fn scalar_count(&self, runtime_len: u32) -> u64 {
        match self {
            Self::Scalar(_) => 1,
            Self::List(list) => list.element.scalar_count(runtime_len) * u64::from(list.len.unwrap_or(runtime_len)),
            Self::Struct { fields, .. } => fields.iter().map(|field| field.layout.scalar_count(runtime_len)).sum(),
        }
    }

    /// The number of scalars outside a runtime array. For a type without one, that is all of them.
    pub fn fixed_scalar_count(&self) -> u64 {
        self.scalar_count(0)
    }
}

/// The scalars inside a type.
impl Layout {
    /// Calls `visit` on every scalar in declaration order, with `runtime_len` elements in a runtime array.
    pub fn for_each_scalar(&self, runtime_len: u32, visit: &mut impl FnMut(PlacedScalar)) {
        self.visit_scalars(0, runtime_len, visit);
    }

    fn visit_scalars(&self, offset: u32, runtime_len: u32, visit: &mut impl FnMut(PlacedScalar)) {
        match self {
            Self::Scalar(scalar) => visit(PlacedScalar { offset, scalar: *scalar }),
            Self::List(list) => {
                for index in 0..list.len.unwrap_or(runtime_len) {
                    list.element.visit_scalars(offset + index * list.stride, runtime_len, visit);
                }
            }
            Self::Struct { fields, .. } => {
                for field in fields {
                    field.layout.visit_scalars(offset + field.offset, runtime_len, visit);
                }
            }
        }
    }

    /// Every scalar in declaration order, with `runtime_len` elements in a runtime array.
    pub fn scalars(&self, runtime_len: u32) -> Vec<PlacedScalar> {
        let mut scalars = Vec::new();
        self.for_each_scalar(runtime_len, &mut |placed| scalars.push(placed));
        scalars
    }

    /// Every scalar outside a runtime array, in declaration order. For a type without one, that is all of them.
    pub fn fixed_scalars(&self) -> Vec<PlacedScalar> {
        self.scalars(0)
    }

    /// Calls `visit` on each of the [`fixed_scalars`](Self::fixed_scalars), without collecting them.
    pub fn for_each_fixed_scalar(&self, visit: &mut impl FnMut(PlacedScalar)) {
        self.for_each_scalar(0, visit);
    }

    /// Whether the type of any scalar passes `test`.
    pub fn any_scalar(&self, test: &impl Fn(Scalar) -> bool) -> bool {
        match self {
            Self::Scalar(scalar) => test(*scalar),
            Self::List(list) => list.element.any_scalar(test),
            Self::Struct { fields, .. } => fields.iter().any(|field| field.layout.any_scalar(test)),
        }
    }

    /// The type of the scalar that starts at a byte offset. Padding and the middle of a scalar give `None`.
    pub fn scalar_at(&self, offset: u32) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) if offset == 0 => Some(*scalar),
            Self::Scalar(_) => None,
            Self::List(list) if list.kind == ListKind::Array => list.element.scalar_at(offset % list.stride),
            // The columns of a row-major matrix interleave, so more than one member may span the offset.
            _ => self.members().find_map(|member| member.scalar_at(offset)),
        }
    }

    /// Reads every scalar of a buffer, in declaration order and without padding.
    pub fn numbers(&self, memory: &[u8]) -> Vec<Number> {
        let mut numbers = Vec::new();
        self.for_each_scalar(self.runtime_array_len(memory.len()), &mut |placed| {
            numbers.push(placed.scalar.read(memory, placed.offset as usize));
        });
        numbers
    }

    /// Builds a nested form of a value, such as JSON, from its scalars.
    ///
    /// `next` gives the form of each scalar in turn, and `group` joins the members of each list and struct.
    pub fn nest<T>(&self, next: &mut impl FnMut(Scalar) -> T, group: &impl Fn(&Layout, Vec<T>) -> T) -> T {
        match self.unwrapped() {
            Self::Scalar(scalar) => next(*scalar),
            composite => {
                let members = composite.members().map(|member| member.layout.nest(next, group)).collect();
                group(composite, members)
            }
        }
    }

    /// Joins members as JSON, for [`Self::nest`]: a struct becomes an object, and anything else an array.
    pub fn json_group(&self, members: Vec<serde_json::Value>) -> serde_json::Value {
        match self {
            Self::Struct { fields, .. } => fields.iter().map(|field| field.name.clone()).zip(members).collect(),
            _ => members.into(),
        }
    }
}

impl Member<'_> {
    /// The scalar of this member that starts at a byte offset of the enclosing type.
    fn scalar_at(self, outer_offset: u32) -> Option<Scalar> {
        let offset = outer_offset.checked_sub(self.offset)?;
        if u64::from(offset) >= self.layout.size() && self.layout.runtime_array().is_none() {
            return None;
        }
        self.layout.scalar_at(offset)
    }
}

/// The names of members, as source code writes them.
impl Layout {
    /// What selects the member at `index`: `[3]`, `.x` or `.key`. A compiler's wrapper adds nothing.
    pub fn member_name(&self, index: u32) -> String {
        match self {
            Self::List(List { kind: ListKind::Vector, .. }) if (index as usize) < COMPONENT_NAMES.len() => {
                format!(".{}", COMPONENT_NAMES[index as usize])
            }
            Self::Struct { fields, .. } => match fields.get(index as usize) {
                Some(field) if !field.name.is_empty() => format!(".{}", field.name),
                _ => String::new(),
            },
            _ => format!("[{index}]"),
        }
    }

    /// The name of the scalar at a byte offset of a variable: `pairs[3].key`.
    pub fn scalar_name(&self, variable_name: &str, offset: u32) -> String {
        join_path(variable_name, &self.path_to(offset))
    }

    /// What selects the scalar at a byte offset: `[3].key`.
    pub fn path_to(&self, offset: u32) -> String {
        let Some(index) = self.member_index_at(offset) else { return String::new() };
        let mut path = self.member_name(index);
        if let Some(member) = self.member(index) {
            path += &member.layout.path_to(offset.saturating_sub(member.offset));
        }
        path
    }

    /// The index of the member that holds a byte offset. A scalar has no members.
    pub fn member_index_at(&self, offset: u32) -> Option<u32> {
        let index = match self {
            Self::Scalar(_) => return None,
            // Columns may interleave, so each is searched for a component at that very offset.
            Self::List(List { kind: ListKind::Matrix, .. }) => {
                let has_offset =
                    |column: Member| column.layout.members().any(|row| column.offset + row.offset == offset);
                self.members().position(has_offset).unwrap_or(0)
            }
            Self::List(list) => (offset / list.stride) as usize,
            // Fields need not be declared in the order of their offsets.
            Self::Struct { fields, .. } => {
                let started = (0..fields.len()).filter(|&index| fields[index].offset <= offset);
                started.max_by_key(|&index| fields[index].offset).unwrap_or(0)
            }
        };
        Some(index as u32)
    }
}

/// Joins a variable's name and a path into it.
///
/// A GLSL block without a name goes by the name of its only field. That name is not repeated, so `data` and
/// `.data[3]` give `data[3]`.
pub fn join_path(name: &str, path: &str) -> String {
    if let Some(field) = path.strip_prefix('.')
        && let Some(indices) = field.strip_prefix(name)
        && indices.starts_with('[')
    {
        return format!("{name}{indices}");
    }
    format!("{name}{path}")
}

/// A type prints as WGSL writes it, whatever the source language.
impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(tile) = self.unwrapped().as_tile() {
            return tile.fmt(f);
        }
        match self.unwrapped() {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::List(List { len: None, element, .. }) => write!(f, "array<{element}>"),
            Self::List(List { len: Some(len), element, kind, .. }) => match (kind, element.as_components()) {
                (ListKind::Vector, _) => write!(f, "vec{len}<{element}>"),
                (ListKind::Matrix, Some(column)) => write!(f, "mat{len}x{}<{}>", column.count, column.scalar),
                _ => write!(f, "array<{element}, {len}>"),
            },
            Self::Struct { name, .. } if name.is_empty() => f.write_str("struct"),
            Self::Struct { name, .. } => f.write_str(name),
        }
    }
}
