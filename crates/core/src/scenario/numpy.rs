//! Numbers from a NumPy array.

use std::mem::replace;

use encoding_rs::mem::decode_latin1;
use npyz::{DType, NpyHeader, Order, TypeChar};

use super::contents::check_room;
use super::data::{Cells, Laid, check_order, remark_on_shape};
use super::pattern;
use crate::base::error::{Error, Result, bail, counted};
use crate::values::layout::Layout;
use crate::values::scalar::{Number, Scalar, ScalarKind};

pub const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy itself reads no longer header.
const HEADER_BYTES: usize = 10_000;
const RECORD_BYTES: usize = 1 << 16;

/// A scalar of the array's element.
struct Column {
    offset: usize,
    scalar: Scalar,
    big_endian: bool,
}

/// Adds those of a part of the element that starts at `offset`. Where that is a record with the fields of the struct
/// `shape`, they come in the struct's order, and any others are left out.
fn add_columns(dtype: &DType, offset: usize, shape: Option<&Layout>, columns: &mut Vec<Column>) -> Result<()> {
    match dtype {
        DType::Record(fields) => {
            let starts = fields.iter().scan(offset, |end, field| Some(replace(end, *end + bytes_of(&field.dtype))));
            // Padding has no name.
            let mut fields: Vec<_> = fields.iter().zip(starts).filter(|(field, _)| !field.name.is_empty()).collect();
            let own =
                if let Some(Layout::Struct { fields, .. }) = shape.map(Layout::unwrapped) { &fields[..] } else { &[] };
            // Some writers put UTF-8 into a header that is to be Latin-1.
            let is_called =
                |own: &str, name: &str| own.eq_ignore_ascii_case(name) || decode_latin1(own.as_bytes()) == name;
            let place = |name: &str| own.iter().position(|field| is_called(&field.name, name));
            let missing = own.iter().find(|own| !fields.iter().any(|(field, _)| is_called(&own.name, &field.name)));
            match missing {
                None if !own.is_empty() => {
                    fields.retain(|(field, _)| place(&field.name).is_some());
                    fields.sort_by_key(|(field, _)| place(&field.name));
                }
                Some(missing) if fields.iter().all(|(field, _)| place(&field.name).is_some()) => {
                    bail!("its records have no field `{}`", missing.name)
                }
                _ => check_order(fields.iter().map(|(field, _)| field.name.as_str()), own)?,
            }
            fields.into_iter().try_for_each(|(field, start)| {
                add_columns(&field.dtype, start, place(&field.name).map(|place| &*own[place].layout), columns)
            })
        }
        DType::Array(len, element) => {
            let (stride, shape) = (bytes_of(element), shape.and_then(Layout::array).map(|(_, list)| &*list.element));
            let mut starts = (0..*len as usize).take_while(|_| stride > 0).map(|index| offset + index * stride);
            starts.try_for_each(|start| add_columns(element, start, shape, columns))
        }
        DType::Plain(plain) => {
            let kind = match (plain.type_char(), plain.size_field()) {
                (TypeChar::Bool | TypeChar::Uint, 1 | 2 | 4 | 8) => ScalarKind::Uint,
                (TypeChar::Int, 1 | 2 | 4 | 8) => ScalarKind::Int,
                (TypeChar::Float, 2 | 4 | 8) => ScalarKind::Float,
                _ => bail!("the NumPy type `{plain}` is not an integer, float or bool"),
            };
            let scalar = Scalar { kind, bits: plain.size_field() as u8 * 8 };
            columns.push(Column { offset, scalar, big_endian: plain.endianness() == npyz::Endianness::Big });
            Ok(())
        }
    }
}

/// Zero for Python's objects, which have no size.
fn bytes_of(dtype: &DType) -> usize {
    dtype.num_bytes().unwrap_or(0)
}

/// Splits a file into its header and its data. The header is Latin-1 before version 3, and npyz reads only UTF-8.
fn read_header(bytes: &[u8]) -> Result<(NpyHeader, &[u8])> {
    let (version, length, rest) = match bytes.strip_prefix(MAGIC) {
        Some([1, 0, a, b, rest @ ..]) => (1, u16::from_le_bytes([*a, *b]).into(), rest),
        Some([version @ (2 | 3), 0, a, b, c, d, rest @ ..]) => {
            (*version, u32::from_le_bytes([*a, *b, *c, *d]) as usize, rest)
        }
        Some([major, minor, _, _, _, _, ..]) => bail!("version {major}.{minor} of NumPy's format is not supported"),
        _ => bail!("this is not a NumPy array; save one with `numpy.save`"),
    };
    let Some((header, data)) = rest.split_at_checked(length).filter(|_| length <= HEADER_BYTES) else {
        bail!("its header is cut short or too long")
    };
    let text = if version < 3 { decode_latin1(header) } else { String::from_utf8_lossy(header) };
    check_header(&text)?;
    let version_3 = [MAGIC, &[3, 0], &(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
    let header = NpyHeader::from_reader(version_3.as_slice())
        .map_err(|cause| Error::new(format!("this is not a NumPy array of numbers: {cause}")))?;
    Ok((header, data))
}

/// Refuses what npyz would not survive: it takes a header's brackets and numbers on trust.
fn check_header(header: &str) -> Result<()> {
    let (mut depth, mut deepest) = (0, 0);
    for byte in header.as_bytes() {
        depth = (depth + i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte))).max(0);
        deepest = deepest.max(depth);
    }
    if deepest > 8 {
        bail!("its type nests too deep");
    }
    let shapes = pattern!(r#"['"]shape['"]\s*:\s*\(([0-9,\s]*)\)"#);
    let Some(shape) = shapes.captures_iter(header).last() else { bail!("its header gives no shape") };
    let mut sides = shape[1].split(',').map(str::trim).filter(|side| !side.is_empty());
    if sides.try_fold(1u64, |count, side| count.checked_mul(side.parse::<u64>().ok()?.max(1))).is_none() {
        bail!("it is cut short: its header promises a shape of ({})", &shape[1]);
    }
    Ok(())
}

/// The array's numbers in row order, as `ravel` gives them, and how many there are.
fn numbers<'b>(
    file: &NpyHeader,
    bytes: &'b [u8],
    element: &Layout,
) -> Result<(impl Iterator<Item = Number> + use<'b>, u64)> {
    let (dimensions, by_columns, dtype) = (file.shape().to_vec(), file.order() == Order::Fortran, file.dtype());
    let (size, mut columns) = (bytes_of(&dtype) as u64, Vec::new());
    if dtype.num_bytes().is_none_or(|size| size > RECORD_BYTES) {
        bail!("it holds Python's objects or very long records, and not plain numbers");
    }
    add_columns(&dtype, 0, Some(element), &mut columns)?;
    let count = dimensions.iter().fold(1u64, |count, side| count.saturating_mul(*side));
    if size == 0 || count.saturating_mul(size) > bytes.len() as u64 {
        bail!("it is cut short: its header promises {}", counted(count, "element"));
    }
    if count * size < bytes.len() as u64 {
        bail!("it goes on after its {}; save each array to a file of its own", counted(count, "element"));
    }
    let each = columns.len() as u64;
    let number = move |nth: u64| {
        let (mut index, Column { offset, scalar, big_endian }) = (nth / each, &columns[(nth % each) as usize]);
        if by_columns {
            index =
                dimensions.iter().rev().fold((index, 0), |(rest, at), side| (rest / side, at * side + rest % side)).1;
        }
        let bits = scalar.read(bytes, (index * size) as usize + offset).bits;
        scalar.with(if *big_endian { bits.swap_bytes() >> (64 - scalar.bits) } else { bits })
    };
    Ok(((0..count * each).map(number), count * each))
}

/// Each number is converted to its type in `shape`. An array of fixed length may end early, after a whole element.
pub fn read(file: &[u8], shape: &Layout, room: u64) -> Result<Laid> {
    let (header, data) = read_header(file)?;
    let (numbers, count) = numbers(&header, data, shape.array().map_or(shape, |(_, list)| &list.element))?;
    let (fixed, each) = (shape.scalar_count(0), shape.array().map_or(0, |(_, list)| list.element.scalar_count(0)));
    let tail_len = shape.tail().and_then(|_| count.saturating_sub(fixed).checked_div(each)).unwrap_or(0);
    let size =
        shape.tail().map_or(shape.size(), |(offset, list)| u64::from(offset) + tail_len * u64::from(list.stride));
    let whole = count == fixed + tail_len * each;
    if !(whole || shape.tail().is_none() && count < fixed && count.checked_rem(each) == Some(0)) {
        bail!("its {} do not make up a whole `{shape}`", counted(count, "value"));
    }
    check_room(size, room)?;
    // Bytes take far less memory than cells, but cannot leave a part open.
    let (mut raw, mut cells) = (whole.then(|| vec![0; size as usize]), Cells::new());
    let (mut numbers, mut result) = (numbers.enumerate(), Ok(()));
    shape.for_each_leaf(0, tail_len as u32, &mut |(offset, scalar)| {
        let Some((index, number)) = numbers.next().filter(|_| result.is_ok()) else { return };
        let converted = match number.scalar.kind {
            ScalarKind::Float => scalar.float(number.to_f64()),
            _ => scalar.integer(number.to_integer()),
        };
        match (converted, &mut raw) {
            (Ok(number), Some(bytes)) => number.write(bytes, offset as usize),
            (Ok(number), None) => cells.push((offset, number)),
            (Err(cause), _) => result = Err(Error::new(format!("value {index}: {cause}"))),
        }
    });
    let remark = match header.dtype() {
        DType::Plain(_) => remark_on_shape(header.shape(), shape),
        _ => None,
    };
    result.map(|()| Laid { cells, tail_len: tail_len as u32, raw, remarks: remark.into_iter().collect() })
}
