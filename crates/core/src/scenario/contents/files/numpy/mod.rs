//! Reads a `.npy` file, and converts each of its numbers to the type that the shader declares.
//!
//! The format is described in the documentation of `numpy.lib.format`.

mod array;
mod columns;
mod header;

use npyz::DType;

use self::array::Array;
pub use self::header::MAGIC;
use super::misfits::remark_on_shape;
use crate::base::error::{Error, Result, bail, counted};
use crate::scenario::contents::budget::BufferBudget;
use crate::scenario::contents::data::{BufferData, Payload, buffer_size, element_type, try_for_each_scalar};
use crate::scenario::model::PlacedNumber;
use crate::values::layout::{Layout, PlacedScalar};
use crate::values::scalar::{Number, Scalar, ScalarKind};

/// How the numbers of a file cover a buffer.
struct Coverage {
    runtime_len: u64,
    /// Whether every scalar gets a number. An array of fixed length may end early, after a whole element.
    is_complete: bool,
}

/// Reads the bytes of a file as data for a buffer of the type `layout`.
pub fn read(file: &[u8], layout: &Layout, budget: BufferBudget) -> Result<BufferData> {
    let (header, bytes) = header::split(file)?;
    let array = Array::new(&header, bytes, element_type(layout))?;

    let Coverage { runtime_len, is_complete } = coverage(array.number_count(), layout)?;
    let size = buffer_size(layout, runtime_len);
    budget.check(size)?;
    let runtime_len = runtime_len as u32;

    let mut payload = if is_complete { Payload::Bytes(vec![0; size as usize]) } else { Payload::Numbers(Vec::new()) };
    let mut indices = 0..array.number_count();
    try_for_each_scalar(layout, runtime_len, |PlacedScalar { offset, scalar }| {
        let Some(index) = indices.next() else { return Ok(()) };
        let number =
            convert(array.number(index), scalar).map_err(|cause| Error::new(format!("value {index}: {cause}")))?;
        match &mut payload {
            Payload::Bytes(bytes) => number.write(bytes, offset as usize),
            Payload::Numbers(numbers) => numbers.push(PlacedNumber { offset, number }),
        }
        Ok(())
    })?;

    let mut data = BufferData::new(payload, runtime_len);
    if let DType::Plain(_) = header.dtype() {
        data.remarks.extend(remark_on_shape(header.shape(), layout));
    }
    Ok(data)
}

/// The length of each axis of the array in a file.
pub fn shape(file: &[u8]) -> Result<Vec<u64>> {
    Ok(header::split(file)?.0.shape().into())
}

/// Fails unless `count` numbers end where an element of the buffer does.
fn coverage(count: u64, layout: &Layout) -> Result<Coverage> {
    let fixed_count = layout.fixed_scalar_count();
    let per_element = layout.main_array().map_or(0, |array| array.list.element.fixed_scalar_count());
    let has_runtime_array = layout.runtime_array().is_some();
    let runtime_len =
        if has_runtime_array && per_element > 0 { count.saturating_sub(fixed_count) / per_element } else { 0 };

    let is_complete = count == fixed_count + runtime_len * per_element;
    let ends_early = !has_runtime_array && count < fixed_count && count.checked_rem(per_element) == Some(0);
    if !is_complete && !ends_early {
        bail!("its {} do not make up a whole `{layout}`", counted(count, "value"));
    }
    Ok(Coverage { runtime_len, is_complete })
}

/// Fails if the number does not fit the type. Only floats are rounded.
fn convert(number: Number, to: Scalar) -> Result<Number, String> {
    match number.scalar.kind {
        ScalarKind::Float => to.float(number.to_f64()),
        _ => to.integer(number.to_integer()),
    }
}
