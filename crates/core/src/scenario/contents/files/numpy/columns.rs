//! Flattens the type of a NumPy array's element into scalars, in the order in which the shader needs them.

use encoding_rs::mem::decode_latin1;
use npyz::{DType, Endianness, TypeChar, TypeStr};

use crate::base::error::{Result, bail};
use crate::scenario::contents::files::misfits::check_column_order;
use crate::values::layout::{Field, Layout};
use crate::values::scalar::{Scalar, ScalarKind};

/// One scalar of an array's element. A plain array has one column, and an array of records has several.
pub struct Column {
    /// The byte offset in the element.
    pub offset: usize,
    pub scalar: Scalar,
    pub is_big_endian: bool,
}

/// A named field of a record.
struct RecordField<'d> {
    name: &'d str,
    dtype: &'d DType,
    /// The byte offset in the array's element.
    offset: usize,
}

/// The columns to read from elements of the type `dtype`, to make the shader's elements of the type `target`.
pub fn columns_of(dtype: &DType, target: &Layout) -> Result<Vec<Column>> {
    let mut columns = Vec::new();
    add_columns(dtype, 0, Some(target), &mut columns)?;
    Ok(columns)
}

/// Adds the columns of the part of an element that starts at `offset`. `target` is the shader's type for that part,
/// if the two have been matched up.
fn add_columns(dtype: &DType, offset: usize, target: Option<&Layout>, columns: &mut Vec<Column>) -> Result<()> {
    match dtype {
        DType::Plain(plain) => {
            let is_big_endian = plain.endianness() == Endianness::Big;
            columns.push(Column { offset, scalar: scalar_type(plain)?, is_big_endian });
        }
        DType::Array(len, element) => {
            let stride = size_of_dtype(element);
            if stride == 0 {
                return Ok(());
            }
            let target_element = target.and_then(Layout::main_array).map(|array| &*array.list.element);
            for index in 0..*len as usize {
                add_columns(element, offset + index * stride, target_element, columns)?;
            }
        }
        DType::Record(fields) => {
            let struct_fields = match target.map(Layout::unwrapped) {
                Some(Layout::Struct { fields, .. }) => fields.as_slice(),
                _ => &[],
            };
            for field in select_fields(named_fields(fields, offset), struct_fields)? {
                let target_field = find_field(struct_fields, field.name).map(|index| &*struct_fields[index].layout);
                add_columns(field.dtype, field.offset, target_field, columns)?;
            }
        }
    }
    Ok(())
}

/// The fields of a record that starts at `offset`. Padding is a field without a name, and is left out.
fn named_fields(fields: &[npyz::Field], mut offset: usize) -> Vec<RecordField<'_>> {
    let mut named = Vec::new();
    for field in fields {
        if !field.name.is_empty() {
            named.push(RecordField { name: &field.name, dtype: &field.dtype, offset });
        }
        offset += size_of_dtype(&field.dtype);
    }
    named
}

/// If the record has every field of the struct, takes just those, in the struct's order. Otherwise takes all its
/// fields in its own order, unless their names show that to be wrong.
fn select_fields<'d>(mut record: Vec<RecordField<'d>>, struct_fields: &[Field]) -> Result<Vec<RecordField<'d>>> {
    if struct_fields.is_empty() {
        return Ok(record);
    }
    let is_in_record = |wanted: &Field| record.iter().any(|field| is_same_name(&wanted.name, field.name));
    let Some(missing) = struct_fields.iter().find(|wanted| !is_in_record(wanted)) else {
        record.retain(|field| find_field(struct_fields, field.name).is_some());
        record.sort_by_key(|field| find_field(struct_fields, field.name));
        return Ok(record);
    };

    let names: Vec<&str> = record.iter().map(|field| field.name).collect();
    if names.iter().all(|name| find_field(struct_fields, name).is_some()) {
        bail!("its records have no field `{}`", missing.name);
    }
    check_column_order(&names, struct_fields)?;
    Ok(record)
}

fn find_field(struct_fields: &[Field], name_in_file: &str) -> Option<usize> {
    struct_fields.iter().position(|field| is_same_name(&field.name, name_in_file))
}

/// Some programs put UTF-8 into a header that should be Latin-1, so a name that is garbled in that way also counts.
fn is_same_name(in_shader: &str, in_file: &str) -> bool {
    in_shader.eq_ignore_ascii_case(in_file) || decode_latin1(in_shader.as_bytes()) == in_file
}

fn scalar_type(plain: &TypeStr) -> Result<Scalar> {
    let bytes = plain.size_field();
    let kind = match (plain.type_char(), bytes) {
        (TypeChar::Bool | TypeChar::Uint, 1 | 2 | 4 | 8) => ScalarKind::Uint,
        (TypeChar::Int, 1 | 2 | 4 | 8) => ScalarKind::Int,
        (TypeChar::Float, 2 | 4 | 8) => ScalarKind::Float,
        _ => bail!(Unsupported, "the NumPy type `{plain}` is not an integer, float or bool"),
    };
    Ok(Scalar { kind, bits: bytes as u8 * 8 })
}

/// The size in bytes. It is 0 for Python's objects, which have none.
fn size_of_dtype(dtype: &DType) -> usize {
    dtype.num_bytes().unwrap_or(0)
}
