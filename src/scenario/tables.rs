//! Data files: raw bytes and NumPy arrays here, and spreadsheets beside.

use npyz::{DType, NpyFile, Order, TypeChar};

use super::contents::Context;
use super::data::Laid;
use super::json::Node;
use super::spreadsheet;
use crate::error::{Error, Result, bail, counted};
use crate::scalar::{Number, Scalar, ScalarKind};
use crate::shape::Shape;
use crate::source::{SourceFile, decode};

pub fn load(node: &Node, column: Option<&Node>, shape: &Shape, context: &Context) -> Result<Laid> {
    let origin = context.scenario.sibling(node.text()?);
    let bytes = context.files.bytes(&origin, context.room).map_err(|error| {
        node.blame(error.help("paths are relative to the scenario's own folder; --max-buffer-mib limits the size"))
    })?;
    let named = |error: Error| node.error(format!("{}: {}", origin.name(), error.message()));
    match origin.extension().as_str() {
        "csv" | "tsv" | "txt" => {
            spreadsheet::read(SourceFile { name: origin.name(), text: decode(&bytes) }, column, shape)
        }
        _ if column.is_some() => Err(named(Error::new("only a .csv file has columns to pick from"))),
        "npy" => numpy(&bytes).and_then(|numbers| convert(&numbers, shape)).map_err(named),
        "bin" | "raw" | "dat" => raw(bytes, shape).map_err(named),
        "npz" => Err(named(Error::new("this is an archive of arrays; save one of them with `numpy.save`"))),
        _ => Err(named(Error::new("data files end in .bin, .npy or .csv; save a workbook as CSV"))),
    }
}

/// The bytes are the buffer as the device sees it, padding and all.
fn raw(bytes: Vec<u8>, shape: &Shape) -> Result<Laid> {
    let tail_len = shape.tail_len(bytes.len());
    let whole = match shape.tail() {
        Some((offset, list)) => bytes.len() as u64 == u64::from(offset) + u64::from(tail_len) * u64::from(list.stride),
        None => (shape.size()..=shape.size().next_multiple_of(16)).contains(&(bytes.len() as u64)),
    };
    if !whole {
        bail!("its {} do not make up a whole `{shape}`", counted(bytes.len(), "byte"));
    }
    Ok(Laid { cells: Vec::new(), tail_len, raw: Some(bytes) })
}

/// Flat numbers of any type, as those of `shape`.
fn convert(numbers: &[Number], shape: &Shape) -> Result<Laid> {
    let fixed = shape.leaves(0).len();
    let each = shape.tail().map(|(_, list)| list.element.leaves(0).len().max(1));
    let tail_len = each.map_or(0, |each| numbers.len().saturating_sub(fixed).div_ceil(each));
    let leaves = shape.leaves(u32::try_from(tail_len).unwrap_or(u32::MAX));
    if numbers.len() > leaves.len() || each.is_some() && numbers.len() < leaves.len() {
        bail!("its {} do not make up a whole `{shape}`", counted(numbers.len(), "value"));
    }
    let cell = |(index, (&(offset, scalar), number)): (usize, (&(u32, Scalar), &Number))| {
        let converted = if number.scalar.kind == ScalarKind::Float {
            scalar.float(number.to_f64())
        } else {
            scalar.integer(number.to_integer())
        };
        converted.map(|number| (offset, number)).map_err(|cause| Error::new(format!("value {index}: {cause}")))
    };
    Ok(Laid {
        cells: leaves.iter().zip(numbers).enumerate().map(cell).collect::<Result<_>>()?,
        tail_len: tail_len as u32,
        raw: None,
    })
}

/// The scalars of one element, and whether each is big-endian.
fn numpy_scalars(dtype: &DType, scalars: &mut Vec<(Scalar, bool)>) -> Result<()> {
    match dtype {
        DType::Record(fields) => fields.iter().try_for_each(|field| numpy_scalars(&field.dtype, scalars)),
        DType::Array(len @ ..=1024, element) if scalars.len() < 1024 => {
            (0..*len).try_for_each(|_| numpy_scalars(element, scalars))
        }
        DType::Array(..) => bail!("its fields are too long"),
        DType::Plain(plain) => {
            let kind = match (plain.type_char(), plain.size_field()) {
                (TypeChar::Bool | TypeChar::Uint, 1 | 2 | 4 | 8) => ScalarKind::Uint,
                (TypeChar::Int, 1 | 2 | 4 | 8) => ScalarKind::Int,
                (TypeChar::Float, 2 | 4 | 8) => ScalarKind::Float,
                _ => bail!("the NumPy type `{plain}` is not an integer, float or bool"),
            };
            scalars.push((
                Scalar { kind, bits: plain.size_field() as u8 * 8 },
                plain.endianness() == npyz::Endianness::Big,
            ));
            Ok(())
        }
    }
}

/// In row order, as `ravel` gives them.
fn numpy(mut bytes: &[u8]) -> Result<Vec<Number>> {
    let file = NpyFile::new(&mut bytes)
        .map_err(|cause| Error::new(format!("this is not a NumPy array of numbers: {cause}")))?;
    let (dimensions, by_columns, mut scalars) = (file.shape().to_vec(), file.order() == Order::Fortran, Vec::new());
    numpy_scalars(&file.dtype(), &mut scalars)?;
    let size: u64 = scalars.iter().map(|(scalar, _)| u64::from(scalar.bytes())).sum();
    let count = dimensions.iter().fold(1u64, |count, side| count.saturating_mul(*side));
    if size == 0 || count.saturating_mul(size) > bytes.len() as u64 {
        bail!("it is cut short: its header promises {}", counted(count, "element"));
    }
    let mut numbers = Vec::new();
    for index in 0..count {
        let transposed =
            dimensions.iter().rev().fold((index, 0), |(rest, at), side| (rest / side, at * side + rest % side)).1;
        let mut at = (if by_columns { transposed } else { index } * size) as usize;
        for &(scalar, big_endian) in &scalars {
            let bits = scalar.read(bytes, at).bits;
            numbers.push(scalar.with(if big_endian { bits.swap_bytes() >> (64 - scalar.bits) } else { bits }));
            at += scalar.bytes() as usize;
        }
    }
    Ok(numbers)
}
