//! The data that a source gives for a buffer, and what the sources share in working with the buffer's type.

use super::place::PlacedAddress;
use crate::base::error::Result;
use crate::scenario::model::PlacedNumber;
use crate::values::layout::{Layout, PlacedScalar};

/// The names of a vector's components.
pub const COMPONENT_NAMES: [&str; 4] = ["x", "y", "z", "w"];

/// What `data`, `mask`, `partition` or `file` gives. It may cover only a part of the buffer.
pub struct BufferData {
    pub payload: Payload,
    pub addresses: Vec<PlacedAddress>,
    /// How many elements of the buffer's runtime array are given.
    pub runtime_len: u32,
    /// What the user should know about how a data file was read.
    pub remarks: Vec<String>,
    pub raw_source: Option<RawSource>,
}

/// The file of raw bytes that data came from. Any other source leaves padding zero.
pub struct RawSource {
    pub name: String,
    /// The number of its bytes.
    pub len: usize,
}

/// The two forms that data takes.
pub enum Payload {
    /// Single numbers, between which there may be gaps.
    Numbers(Vec<PlacedNumber>),
    /// The start of the buffer, byte for byte. This takes far less memory, but can have no gaps.
    Bytes(Vec<u8>),
}

impl BufferData {
    pub fn new(payload: Payload, runtime_len: u32) -> Self {
        Self { payload, addresses: Vec::new(), runtime_len, remarks: Vec::new(), raw_source: None }
    }

    /// The byte offset at which the data ends.
    pub fn end(&self) -> usize {
        let of_payload = match &self.payload {
            Payload::Bytes(bytes) => bytes.len(),
            Payload::Numbers(numbers) => {
                numbers.iter().map(|placed| placed.offset + placed.number.scalar.bytes()).max().unwrap_or(0) as usize
            }
        };
        let of_addresses = self.addresses.iter().map(|address| address.offset as usize + size_of::<u64>());
        of_addresses.fold(of_payload, usize::max)
    }
}

impl Payload {
    /// Writes the data over a buffer. Whatever lies past the buffer's end is left out.
    pub fn write_to(&self, buffer: &mut [u8]) {
        match self {
            Self::Numbers(numbers) => {
                for placed in numbers {
                    placed.number.write(buffer, placed.offset as usize);
                }
            }
            Self::Bytes(bytes) => {
                let len = bytes.len().min(buffer.len());
                buffer[..len].copy_from_slice(&bytes[..len]);
            }
        }
    }
}

/// The bytes of a buffer that has `runtime_len` elements in its runtime array, if it has such an array.
pub fn buffer_size(layout: &Layout, runtime_len: u64) -> u64 {
    match layout.runtime_array() {
        Some(array) => u64::from(array.offset) + runtime_len * u64::from(array.list.stride),
        None => layout.size(),
    }
}

/// The type that a buffer is an array of, or else its whole type.
pub fn element_type(layout: &Layout) -> &Layout {
    match layout.main_array() {
        Some(array) => &array.list.element,
        None => layout.unwrapped(),
    }
}

/// Visits the scalars of a buffer in declaration order, until a visit fails.
pub fn try_for_each_scalar(
    layout: &Layout,
    runtime_len: u32,
    mut visit: impl FnMut(PlacedScalar) -> Result<()>,
) -> Result<()> {
    let mut result = Ok(());
    layout.for_each_scalar(runtime_len, &mut |placed| {
        if result.is_ok() {
            result = visit(placed);
        }
    });
    result
}
