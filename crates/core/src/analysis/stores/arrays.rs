//! Divides a buffer or a shared variable into arrays of scalars, one for each field.
//!
//! A buffer `pairs` of structs is the two arrays `pairs.key` and `pairs.value`. Lists within lists are numbered straight
//! through, so `tile[2][3]` of a 16 × 16 tile is element 35 of `tile`.

use crate::base::index::index;
use crate::trace::{Region, RegionInfo};
use crate::values::layout::{Layout, join_path};
use crate::values::scalar::Scalar;

index!(ArrayId => Array);

/// All scalars of a region that are reached through the same fields.
#[derive(Debug)]
pub struct Array {
    pub name: String,
    pub region: Region,
    pub scalar: Scalar,
    pub len: u32,
}

/// Where a scalar stands among the arrays of its region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The byte offset of the array's first element, which tells it from the region's other arrays.
    pub first_offset: u32,
    pub index: u32,
    pub scalar: Scalar,
}

/// Returns `None` unless a scalar starts at the byte offset.
pub fn position_of(mut layout: &Layout, mut offset: u32) -> Option<Position> {
    let mut first_offset = 0;
    let mut index = 0u32;
    loop {
        if let Layout::Scalar(scalar) = *layout {
            return (offset == 0).then_some(Position { first_offset, index, scalar });
        }
        let nth = layout.member_index_at(offset)?;
        let member = layout.member(nth)?;
        match layout {
            // Only the outermost list can be a runtime array, and there the index so far is 0.
            Layout::List(list) => index = index.checked_mul(list.len.unwrap_or(0))?.checked_add(nth)?,
            _ => first_offset += member.offset,
        }
        offset = offset.checked_sub(member.offset)?;
        layout = member.layout;
    }
}

impl Array {
    /// The array that has a scalar of this type at a byte offset of a region.
    pub(super) fn at(region: Region, info: &RegionInfo, mut offset: u32, scalar: Scalar) -> Self {
        const ANY_INDEX: &str = "[]";
        let runtime_len = info.layout.runtime_array_len(info.size);
        let mut layout = info.layout;
        let mut path = String::new();
        let mut len = 1u32;
        while let Some(nth) = layout.member_index_at(offset)
            && let Some(member) = layout.member(nth)
        {
            if let Layout::List(list) = layout {
                path += ANY_INDEX;
                len = len.saturating_mul(list.len.unwrap_or(runtime_len));
            } else {
                path += &layout.member_name(nth);
            }
            offset = offset.saturating_sub(member.offset);
            layout = member.layout;
        }
        Self { name: join_path(info.name, &path).replace(ANY_INDEX, ""), region, scalar, len }
    }
}
