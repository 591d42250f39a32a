//! Where the Radix view finds the keys, the digit and the histogram of a radix sort.

use super::resource::ResourceId;
use crate::values::scalar::Scalar;

/// A scenario's `radix`, with its names resolved.
#[derive(Clone, Debug)]
pub struct Radix {
    /// The buffer of keys, or the buffers that the keys move between.
    pub keys: Vec<ResourceId>,
    /// The key's byte offset in an element of those buffers.
    pub key_offset: u32,
    /// The type of a key, which is an integer.
    pub key: Scalar,
    /// The number of keys, if the buffers are longer than that.
    pub length: Option<u32>,
    /// The number of bits in a digit.
    pub bits: u32,
    pub shift: Shift,
    /// The name of the buffer or shared array that holds the histogram.
    pub counts: Option<String>,
    /// The name of the buffer or shared array that holds where each bucket starts.
    pub offsets: Option<String>,
}

/// Which bit of a key is the lowest of its digit.
#[derive(Clone, Copy, Debug)]
pub enum Shift {
    /// Every pass sorts by the same digit.
    Fixed(u32),
    /// The shift is an integer at a byte offset of a buffer, so it may differ from pass to pass.
    Field { buffer: ResourceId, offset: u32, scalar: Scalar },
}
