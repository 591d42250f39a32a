//! The numbers of a NumPy array, as one flat sequence.

use npyz::{NpyHeader, Order};

use super::columns::{Column, columns_of};
use crate::base::error::{Result, bail, counted};
use crate::values::layout::Layout;
use crate::values::scalar::Number;

/// A longer record is refused, since a [`Column`] is made for each of its scalars.
const MAX_ELEMENT_BYTES: usize = 1 << 16;

/// An array whose data has been checked against its header.
pub struct Array<'a> {
    bytes: &'a [u8],
    shape: &'a [u64],
    order: Order,
    element_count: u64,
    element_size: u64,
    columns: Vec<Column>,
}

impl<'a> Array<'a> {
    /// `target` is the shader's type for one element. It decides the order of a record's fields.
    pub fn new(header: &'a NpyHeader, bytes: &'a [u8], target: &Layout) -> Result<Self> {
        let dtype = header.dtype();
        let element_size = match dtype.num_bytes() {
            Some(size) if size <= MAX_ELEMENT_BYTES => size as u64,
            _ => bail!(Unsupported, "it holds Python's objects or very long records, and not plain numbers"),
        };
        let columns = columns_of(&dtype, target)?;

        let shape = header.shape();
        let element_count = shape.iter().copied().fold(1, u64::saturating_mul);
        let promised_size = element_count.saturating_mul(element_size);
        if element_size == 0 || promised_size > bytes.len() as u64 {
            bail!("it is cut short: its header promises {}", counted(element_count, "element"));
        }
        if promised_size < bytes.len() as u64 {
            bail!("it goes on after its {}; save each array to a file of its own", counted(element_count, "element"));
        }
        Ok(Self { bytes, shape, order: header.order(), element_count, element_size, columns })
    }

    pub fn number_count(&self) -> u64 {
        self.element_count * self.columns.len() as u64
    }

    /// The number at an index in row-major order, as `numpy.ravel` would give it.
    pub fn number(&self, index: u64) -> Number {
        let column_count = self.columns.len() as u64;
        let column = &self.columns[(index % column_count) as usize];
        let element_start = self.stored_index(index / column_count) * self.element_size;

        let stored = column.scalar.read(self.bytes, element_start as usize + column.offset);
        if column.is_big_endian {
            let unused_bits = u64::BITS - u32::from(column.scalar.bits);
            return column.scalar.with_bits(stored.bits.swap_bytes() >> unused_bits);
        }
        stored
    }

    /// Where the file has the element with this row-major index.
    ///
    /// In Fortran order the first axis varies fastest. With the shape (2, 3), the element [1, 0] has the row-major
    /// index 3, and is stored at 1.
    fn stored_index(&self, row_major_index: u64) -> u64 {
        if self.order == Order::C {
            return row_major_index;
        }
        let mut remaining = row_major_index;
        let mut stored = 0;
        for &axis_len in self.shape.iter().rev() {
            stored = stored * axis_len + remaining % axis_len;
            remaining /= axis_len;
        }
        stored
    }
}
