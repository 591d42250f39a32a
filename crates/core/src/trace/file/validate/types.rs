//! Validates the types in a saved trace, so that no offset computed from one can overflow.

use super::rule::{Validity, require};
use crate::base::limits;
use crate::values::layout::{Layout, List, ListKind};
use crate::values::scalar::{Scalar, ScalarKind};

/// The largest size of a type, in bytes.
const MAX_SIZE: u64 = 1 << 31;
/// The offset of a field must be below this, which leaves space in a `u32` to add others to it.
pub const OFFSET_LIMIT: u32 = 1 << 30;

pub fn is_valid_scalar(scalar: Scalar) -> bool {
    match scalar.bits {
        8 => scalar.kind != ScalarKind::Float,
        16 | 32 | 64 => true,
        _ => false,
    }
}

pub fn validate_layout(layout: &Layout) -> Validity {
    match layout {
        Layout::Scalar(scalar) => require(is_valid_scalar(*scalar), "a scalar has a known width")?,
        Layout::List(list) => validate_list(list)?,
        Layout::Struct { fields, .. } => {
            for field in fields {
                require(field.offset < OFFSET_LIMIT, "a field's offset is in range")?;
                validate_layout(&field.layout)?;
            }
        }
    }
    require(layout.size() <= MAX_SIZE, "a type's size is in range")
}

fn validate_list(list: &List) -> Validity {
    validate_layout(&list.element)?;
    let stride = u64::from(list.stride);
    require((1..MAX_SIZE).contains(&stride), "a stride is in range")?;
    require(list.element.runtime_array().is_none(), "an element has a fixed size")?;

    match list.kind {
        ListKind::Array => {
            require(list.len != Some(0), "an array has elements")?;
            require(stride >= list.element.size(), "an array's elements do not overlap")
        }
        ListKind::Tile { columns } => {
            let has_sides = [list.len.unwrap_or(0), columns].iter().all(|side| (1..=limits::TILE_SIDE).contains(side));
            require(has_sides && matches!(*list.element, Layout::Scalar(_)), "a tile has rows and columns of scalars")
        }
        // The columns of a row-major matrix interleave, so there is no rule on their stride.
        ListKind::Vector | ListKind::Matrix => {
            require(matches!(list.len, Some(2..=4)), "a vector or a matrix has two to four members")
        }
    }
}

/// Validates the type of a recorded value, which is packed into consecutive words of a step.
pub fn validate_recorded_layout(layout: &Layout) -> Validity {
    validate_layout(layout)?;
    require(layout.runtime_array().is_none(), "a recorded value has a fixed size")?;
    let words = layout.words();
    require(words <= limits::RECORDED_WORDS, "a recorded value is within the limit")?;
    for placed in layout.fixed_scalars() {
        require(placed.offset / 4 + placed.scalar.words() <= words, "a recorded scalar lies within its value")?;
    }
    Ok(())
}
