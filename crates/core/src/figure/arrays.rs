//! The arrays in buffers and shared memory, as the Radix view indexes them.

use crate::trace::RegionInfo;
use crate::values::layout::{Layout, PlacedArray};

/// The array that makes up the bulk of a buffer or a shared variable.
#[derive(Clone, Copy)]
pub struct MainArray<'t> {
    pub element: &'t Layout,
    /// The number of elements. That of a runtime array follows from the size of its buffer.
    pub len: u32,
    /// The byte offset of the first element.
    start: u32,
    stride: u32,
}

impl<'t> MainArray<'t> {
    pub fn of(region: &RegionInfo<'t>) -> Option<Self> {
        let PlacedArray { offset: start, list } = region.layout.main_array()?;
        let len = list.len.unwrap_or(region.layout.runtime_array_len(region.size));
        Some(Self { element: &list.element, len, start, stride: list.stride })
    }

    /// The byte offset of an element.
    pub fn offset_of(&self, index: u32) -> u32 {
        self.start + index * self.stride
    }
}
