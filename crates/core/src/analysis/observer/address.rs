//! Which memory each lane of an access touches.

use super::regions::RegionId;
use crate::values::lanes::Lane;

/// Stands in [`Addresses::offsets`] for a lane whose index is out of bounds, and which therefore touches nothing.
pub const OUT_OF_BOUNDS: u32 = u32::MAX;

/// A byte of memory. Two variables that are bound to one buffer give the same address for the same byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub region: RegionId,
    /// In bytes, from the start of the region.
    pub offset: u32,
}

/// The address of each lane in one access.
///
/// A site accesses one variable, so its lanes share a region, which is stored once. That lets a check look up what it
/// keeps for the region before its loop over the lanes.
#[derive(Clone, Copy)]
pub struct Addresses<'e> {
    pub region: RegionId,
    /// For each lane, its byte offset or [`OUT_OF_BOUNDS`]. The entries of inactive lanes mean nothing.
    pub offsets: &'e [u32],
}

impl Addresses<'_> {
    /// The address of an active lane, unless it is out of bounds.
    #[inline]
    pub fn of(&self, lane: Lane) -> Option<Address> {
        match self.offsets[lane.index()] {
            OUT_OF_BOUNDS => None,
            offset => Some(Address { region: self.region, offset }),
        }
    }
}
