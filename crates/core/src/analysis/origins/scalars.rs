//! Numbers the scalars of a step's value, in declaration order, and converts between those numbers and byte offsets.

use crate::kernel::{Role, SiteKind};
use crate::trace::{Step, StepLane};
use crate::values::layout::{Layout, ListKind};

/// An atomic has two values with different origins, which count as its two scalars. This is the one that it returns.
pub const ATOMIC_RESULT: u32 = 0;
/// The scalar of an atomic that stands for what it leaves in memory.
pub const ATOMIC_WRITE: u32 = 1;

/// One scalar of one lane's value at one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SpotScalar {
    pub spot: StepLane,
    pub scalar: u32,
}

/// How many scalars of a step have origins of their own.
pub fn scalar_count(step: &Step) -> u32 {
    if matches!(step.site.kind, SiteKind::Atomic(..)) {
        return ATOMIC_WRITE + 1;
    }
    match step.site.kind.access() {
        Some(access) => scalars_in(&access.layout),
        None => step.site.column(Role::Value).map_or(1, |column| scalars_in(&column.layout)),
    }
}

/// The number of scalars in a type, without any runtime array.
pub fn scalars_in(layout: &Layout) -> u32 {
    layout.fixed_scalar_count() as u32
}

/// The byte offset of one scalar of a value in memory. It takes no longer for a long array than for a short one.
pub fn offset_of_scalar(layout: &Layout, scalar: u32) -> Option<u32> {
    match layout {
        Layout::Scalar(_) => (scalar == 0).then_some(0),
        Layout::List(list) => {
            let per_element = scalars_in(&list.element);
            let element = layout.member(scalar.checked_div(per_element)?)?;
            element.offset.checked_add(offset_of_scalar(element.layout, scalar % per_element)?)
        }
        Layout::Struct { .. } => {
            let mut rest = u64::from(scalar);
            for field in layout.members() {
                let count = field.layout.fixed_scalar_count();
                if rest < count {
                    return field.offset.checked_add(offset_of_scalar(field.layout, rest as u32)?);
                }
                rest -= count;
            }
            None
        }
    }
}

/// Which scalar of a value in memory starts at a byte offset.
pub fn scalar_at_offset(layout: &Layout, offset: u32) -> Option<u32> {
    match layout {
        Layout::Scalar(_) => (offset == 0).then_some(0),
        Layout::List(list) if list.kind == ListKind::Array => {
            let index = offset / list.stride;
            let element = layout.member(index)?;
            Some(index * scalars_in(element.layout) + scalar_at_offset(element.layout, offset - element.offset)?)
        }
        // The columns of a row-major matrix interleave, and fields may be in any order, so each member is tried.
        _ => {
            let mut earlier_scalars = 0;
            for member in layout.members() {
                if let Some(within) = offset.checked_sub(member.offset)
                    && let Some(scalar) = scalar_at_offset(member.layout, within)
                {
                    return Some(earlier_scalars + scalar);
                }
                earlier_scalars += scalars_in(member.layout);
            }
            None
        }
    }
}
