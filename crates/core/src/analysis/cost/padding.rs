//! Where a device puts the elements of shared memory.
//!
//! A trace packs them, so that an `array<vec3f>` has a stride of 12. That is how Direct3D lays them out. WGSL and
//! NVIDIA's Vulkan driver align vectors as std430 does, which makes that stride 16, and so changes the banks.

use std::sync::Arc;

use crate::base::limits;
use crate::kernel::{Access, Bound};
use crate::values::layout::{Field, Layout, List, ListKind};
use crate::values::scalar::WORD_BYTES;

/// One access, to a variable as it is in a trace and as it is with padding.
pub(super) struct Padding {
    packed: Access,
    pub padded: Access,
}

impl Padding {
    /// It is `None` if padding moves nothing that the access touches. `variable` is the packed type of its variable.
    pub fn of(access: &Access, variable: &Layout) -> Option<Self> {
        // Only a damaged trace has a larger variable, whose offsets could overflow.
        if u64::from(variable.words()) * u64::from(WORD_BYTES) > limits::VARIABLE_BYTES {
            return None;
        }
        let mut padded = Access { offset: 0, bounds: Vec::new(), layout: pad(variable)?.layout, ..access.clone() };
        for &index in &access.path {
            let outer = padded.layout.clone();
            let member = outer.member(index.unwrap_or(0))?;
            if let (None, Layout::List(list)) = (index, &*outer) {
                padded.bounds.push(Bound { len: list.len, stride: list.stride });
            }
            padded.offset += member.offset;
            padded.layout = member.layout.clone();
        }
        (padded != *access).then(|| Self { packed: access.clone(), padded })
    }

    /// Moves the byte offset of a lane that is in bounds.
    pub fn apply(&self, packed_offset: u32) -> u32 {
        let mut rest = packed_offset - self.packed.offset;
        let mut offset = self.padded.offset;
        for (packed, padded) in self.packed.bounds.iter().zip(&self.padded.bounds) {
            let index = u32::min(rest / packed.stride, packed.len.unwrap_or(0));
            rest %= packed.stride;
            offset += index * padded.stride;
        }
        offset
    }
}

struct Padded {
    layout: Arc<Layout>,
    alignment: u32,
    size: u32,
}

/// Lays a type out by the rules of std430. It is `None` for one with a runtime array.
fn pad(layout: &Layout) -> Option<Padded> {
    Some(match layout {
        Layout::Scalar(scalar) => {
            Padded { layout: layout.clone().into(), alignment: scalar.bytes(), size: scalar.bytes() }
        }
        Layout::List(list) => {
            let len = list.len?;
            let element = pad(&list.element)?;
            let stride = element.size.next_multiple_of(element.alignment);
            let alignment =
                if list.kind == ListKind::Vector { stride * len.next_power_of_two() } else { element.alignment };
            let layout = Layout::List(List { element: element.layout, stride, ..*list }).into();
            Padded { layout, alignment, size: stride * len }
        }
        Layout::Struct { name, fields } => {
            let mut placed = Vec::new();
            let mut alignment = 1;
            let mut end: u32 = 0;
            for field in fields {
                let padded = pad(&field.layout)?;
                let offset = end.next_multiple_of(padded.alignment);
                end = offset + padded.size;
                alignment = padded.alignment.max(alignment);
                placed.push(Field { name: field.name.clone(), offset, layout: padded.layout });
            }
            let layout = Layout::Struct { name: name.clone(), fields: placed }.into();
            Padded { layout, alignment, size: end.next_multiple_of(alignment) }
        }
    })
}
