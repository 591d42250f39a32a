//! Data files: raw bytes, NumPy arrays and spreadsheets.

use std::sync::Arc;

use npyz::{DType, NpyFile, Order, TypeChar};

use super::contents::Context;
use super::data::{self, Laid};
use super::json::{Kind, Node};
use crate::error::{Error, Result, bail, counted};
use crate::scalar::{Number, Scalar, ScalarKind};
use crate::shape::Shape;
use crate::source::{SourceFile, decode};

pub fn load(node: &Node, column: Option<&Node>, shape: &Shape, context: &Context) -> Result<Laid> {
    let origin = context.scenario.sibling(node.text()?);
    let bytes = context.files.bytes(&origin, context.room).map_err(|error| node.blame(error))?;
    let named = |error: Error| node.error(format!("{}: {}", origin.name(), error.message()));
    match origin.extension().as_str() {
        "csv" | "tsv" | "txt" => spreadsheet(SourceFile { name: origin.name(), text: decode(&bytes) }, column, shape),
        "npy" => numpy(&bytes).and_then(|numbers| convert(&numbers, shape)).map_err(named),
        "bin" | "raw" | "dat" => raw(&bytes, shape).map_err(named),
        "npz" => Err(named(Error::new("this is an archive of arrays; save one of them with `numpy.save`"))),
        _ => Err(named(Error::new("data files end in .bin, .npy or .csv; save a workbook as CSV"))),
    }
}

/// The bytes are the buffer as the device sees it, padding and all.
fn raw(bytes: &[u8], shape: &Shape) -> Result<Laid> {
    let tail_len = shape.tail_len(bytes.len());
    let whole = match shape.tail() {
        Some((offset, list)) => bytes.len() as u64 == u64::from(offset) + u64::from(tail_len) * u64::from(list.stride),
        None => (shape.size()..=shape.size().next_multiple_of(16)).contains(&(bytes.len() as u64)),
    };
    if !whole {
        bail!("its {} do not make up a whole `{shape}`", counted(bytes.len(), "byte"));
    }
    let cells =
        shape.leaves(tail_len).into_iter().map(|(offset, scalar)| (offset, scalar.read(bytes, offset as usize)));
    Ok(Laid { cells: cells.collect(), tail_len })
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

struct Row {
    offset: usize,
    cells: Vec<String>,
}

fn is_number(cell: &str) -> bool {
    Scalar::F64.parse(&cell.replace([',', ' ', '\u{a0}', '\u{202f}', '%', '$', '€'], "")).is_ok()
}

/// The rows that hold anything, and the character between their cells.
fn rows(file: &SourceFile) -> Result<(Vec<Row>, u8)> {
    let last = file
        .text
        .lines()
        .rfind(|line| line.contains(|c: char| c.is_ascii_digit()) && !line.starts_with('#'))
        .unwrap_or_default()
        .trim_end();
    let unquoted: String = last.split('"').step_by(2).collect();
    let delimiter =
        [b'\t', b';', b',', b'|', b' '].into_iter().find(|&c| unquoted.trim().contains(c as char)).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).comment(Some(b'#')).trim(csv::Trim::All);
    let mut rows = Vec::new();
    for record in reader.from_reader(file.text.as_bytes()).records() {
        let record = record.map_err(|cause| Error::new(format!("cannot read {}: {cause}", file.name)))?;
        let mut cells: Vec<String> = record
            .iter()
            .filter(|cell| delimiter != b' ' || !cell.is_empty())
            .map(|cell| cell.trim_matches('"').into())
            .collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let offset = file.text.len() - file.text.get(start..).unwrap_or_default().trim_start_matches('\n').len();
        rows.extend((!cells.is_empty()).then_some(Row { offset, cells }));
    }
    Ok((rows, delimiter))
}

/// Which columns to take, in what order, given the headings.
fn pick_columns(headings: &[String], wanted: Option<&Node>, shape: &Shape) -> Result<Vec<usize>> {
    let find = |name: &str| headings.iter().position(|heading| heading.eq_ignore_ascii_case(name));
    if let Some(node) = wanted {
        let name = node.text()?;
        return find(name)
            .map(|index| vec![index])
            .ok_or_else(|| node.error(format!("there is no column `{name}`")).suggest(name, headings));
    }
    let element = shape.array().map_or(shape.unwrapped(), |(_, list)| &list.element);
    if let Shape::Struct { fields, .. } = element
        && let Some(columns) = fields.iter().map(|field| find(&field.name)).collect()
    {
        return Ok(columns);
    }
    // A column with no heading is an index, as pandas writes one.
    let named: Vec<usize> = (0..headings.len()).filter(|&index| !headings[index].is_empty()).collect();
    if named.len() != element.leaves(0).len() {
        let error =
            Error::new(format!("the table has {}, which do not make up a `{element}`", counted(named.len(), "column")));
        return Err(error.help("pick one with \"column\", or remove the headings to read the cells row by row"));
    }
    Ok(named)
}

fn spreadsheet(file: SourceFile, column: Option<&Node>, shape: &Shape) -> Result<Laid> {
    let (rows, delimiter) = rows(&file)?;
    let file = Arc::new(file);
    let first = rows.iter().position(|row| row.cells.iter().any(|cell| is_number(cell)));
    let (above, rows) = rows.split_at(first.ok_or_else(|| Error::new(format!("{} holds no numbers", file.name)))?);
    let failed = |row: &Row, error: Error| error.at(&file, file.position(row.offset).0, None);
    let headings = above.last().filter(|row| !row.cells[0].starts_with("sep="));
    if let Some(headings) = headings.filter(|headings| {
        headings.cells.len() < rows[0].cells.len() && delimiter == b',' && rows.iter().all(|row| row.cells.len() <= 2)
    }) {
        let error = Error::new("there is one heading over two cells: the commas could be decimal commas");
        return Err(failed(headings, error.help("write decimals with a point, or give every column a heading")));
    }
    let columns = match (headings.filter(|headings| headings.cells.len() >= rows[0].cells.len()), column) {
        (Some(headings), _) => {
            Some(pick_columns(&headings.cells, column, shape).map_err(|error| failed(headings, error))?)
        }
        (None, Some(column)) => return Err(column.error(format!("{} has no headings", file.name))),
        (None, None) => None,
    };
    let mut items = Vec::new();
    for row in rows {
        if headings.is_some_and(|headings| columns.is_some() && row.cells.len() > headings.cells.len()) {
            return Err(failed(
                row,
                Error::new("this row has more cells than there are headings").help("write decimals with a point"),
            ));
        }
        for index in columns.clone().unwrap_or_else(|| (0..row.cells.len()).collect()) {
            let cell = row.cells.get(index).filter(|cell| !cell.is_empty());
            let cell =
                cell.ok_or_else(|| failed(row, Error::new(format!("the cell in column {} is empty", index + 1))))?;
            if cell.split_once(',').is_some_and(|(whole, rest)| {
                rest.len() == 3 && matches!(whole.parse::<i32>().map(i32::abs), Ok(1..=999))
            }) {
                let error = Error::new(format!("the comma in `{cell}` could mark decimals or thousands"));
                return Err(failed(
                    row,
                    error.help("save the numbers without thousands separators, and with a decimal point"),
                ));
            }
            let line = (row.cells.len() < 64).then(|| file.text[row.offset..].lines().next()).flatten();
            let within = line.and_then(|line| line.find(cell.as_str()));
            items.push(Node::at(Kind::Number(cell.replace(',', ".")), &file, row.offset + within.unwrap_or(0)));
        }
    }
    data::lay(&Node::at(Kind::List(items), &file, rows[rows.len() - 1].offset), shape, 0)
}
