//! The three ways in which a type can be laid out: in registers, in shared memory and in a buffer.

use std::sync::Arc;

use rspirv::spirv::Word;

use crate::values::layout::{Field, Layout, List};

pub(super) const WORD_BYTES: u32 = 4;

/// The rules that give the offsets and strides of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Packing {
    /// For values and locals. Each scalar takes one word, or two if it has 64 bits.
    Registers,
    /// For shared memory. Each scalar is aligned to its own size.
    Scalar,
    /// For buffers. The decorations give all offsets and strides.
    Explicit(MatrixPacking),
}

impl Packing {
    /// The packing of a buffer's outermost struct.
    pub const BUFFER: Self = Self::Explicit(MatrixPacking { stride: 0, row_major: false });
}

/// How the matrices in a member of a struct are laid out. SPIR-V decorates the member with this, and not the matrix
/// type, so it is passed down through any arrays in between.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct MatrixPacking {
    /// The `MatrixStride`, or zero if there is none.
    pub stride: u32,
    pub row_major: bool,
}

/// A type has one layout for each packing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TypeKey {
    pub id: Word,
    pub packing: Packing,
}

/// The layout of a type, with what an array or a struct around it needs to know.
#[derive(Clone)]
pub(super) struct PackedType {
    pub layout: Arc<Layout>,
    /// The alignment in bytes.
    pub align: u32,
    /// The size in bytes, with any padding at the end.
    pub size: u32,
    /// The number of nodes in the type's tree. A type that is used twice in it counts twice.
    pub node_count: usize,
    /// The height of that tree, which is zero for a scalar.
    pub height: usize,
}

/// The same type, laid out as in registers.
pub(super) fn in_registers(layout: &Layout) -> Arc<Layout> {
    let layout = match layout {
        Layout::Scalar(scalar) => Layout::Scalar(*scalar),
        Layout::List(list) => {
            Layout::List(List { element: in_registers(&list.element), stride: register_bytes(&list.element), ..*list })
        }
        Layout::Struct { name, fields } => struct_in_registers(name, fields),
    };
    Arc::new(layout)
}

/// A struct that has the names and types of these fields, laid out as in registers. Their offsets are ignored.
pub(super) fn struct_in_registers(name: &str, fields: &[Field]) -> Layout {
    let mut placed = Vec::new();
    let mut offset: u32 = 0;
    for field in fields {
        placed.push(Field { name: field.name.clone(), offset, layout: in_registers(&field.layout) });
        offset = offset.saturating_add(register_bytes(&field.layout));
    }
    Layout::Struct { name: name.into(), fields: placed }
}

fn register_bytes(layout: &Layout) -> u32 {
    layout.words().saturating_mul(WORD_BYTES)
}
