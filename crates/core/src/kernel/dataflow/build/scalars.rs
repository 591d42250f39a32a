//! Numbers the scalars of a type in declaration order, which is how the dataflow refers to the parts of a value.

use crate::values::layout::Layout;
use crate::values::scalar::Scalar;

/// An element or a field of a composite.
pub(super) struct NumberedMember<'l> {
    /// The number that its first scalar has in the composite.
    pub first: u32,
    pub layout: &'l Layout,
}

/// The number of scalars in a type, without those of a runtime array.
pub(super) fn count(layout: &Layout) -> u32 {
    layout.fixed_scalar_count().try_into().unwrap_or(u32::MAX)
}

/// The type of the first scalar. A struct without fields counts as a `u32`.
pub(super) fn first_type(layout: &Layout) -> Scalar {
    match layout {
        Layout::Scalar(scalar) => *scalar,
        _ => layout.member(0).map_or(Scalar::U32, |first| first_type(first.layout)),
    }
}

/// The element or field with this index. An index that a corrupt module has out of range does no harm.
pub(super) fn member(composite: &Layout, index: u32) -> NumberedMember<'_> {
    let layout = composite.member(index).map_or(composite, |member| member.layout);
    let first = match composite {
        Layout::Struct { fields, .. } => {
            let earlier_counts = fields.iter().take(index as usize).map(|field| count(&field.layout));
            earlier_counts.fold(0, u32::saturating_add)
        }
        _ => index.saturating_mul(count(layout)),
    };
    NumberedMember { first, layout }
}

/// The number of the first scalar of the part that a path of literal indices leads to.
pub(super) fn first_at_path(composite: &Layout, path: &[u32]) -> u32 {
    let mut layout = composite;
    let mut first: u32 = 0;
    for &index in path {
        let inner = member(layout, index);
        first = first.saturating_add(inner.first);
        layout = inner.layout;
    }
    first
}
