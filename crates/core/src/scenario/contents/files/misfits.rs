//! Signs that a table or an array does not fit a buffer's type in the way that its author meant.

use crate::base::error::{Error, Result};
use crate::scenario::contents::data::element_type;
use crate::values::layout::{Field, Layout};

/// Makes a remark if data of this shape may be the wrong way round.
///
/// Values are read row by row, whatever the shape. That is surely right where a row is one element of the buffer, or
/// one vector in an element. So for an `array<vec3<u32>>`, the shape (4, 3) gets no remark, and (3, 4) gets one.
pub fn remark_on_shape(shape: &[u64], layout: &Layout) -> Option<String> {
    let long_axes: Vec<u64> = shape.iter().copied().filter(|&len| len != 1).collect();
    let [_, .., row_len] = long_axes[..] else { return None };
    let element = element_type(layout);
    let per_element = element.fixed_scalar_count();
    if per_element <= 1 || nests_list_of(element, row_len) {
        return None;
    }

    let shape = shape.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
    Some(format!(
        "its shape is ({shape}), and a `{element}` has {per_element} values; they are read row by row, \
        {per_element} at a time"
    ))
}

/// Whether the type has this many scalars, or is a list of such a type at any depth.
fn nests_list_of(layout: &Layout, scalar_count: u64) -> bool {
    if layout.fixed_scalar_count() == scalar_count {
        return true;
    }
    match layout.unwrapped() {
        Layout::List(list) => nests_list_of(&list.element, scalar_count),
        _ => false,
    }
}

/// Checks columns that are taken in order because they do not name every field.
///
/// None of them may then land in a field other than the one that it names. For the fields `key` and `weight`, the
/// columns `key, wt` pass, and `wt, key` do not.
pub fn check_column_order(columns: &[&str], fields: &[Field]) -> Result<()> {
    let has_column = |field: &Field| columns.iter().any(|column| field.name.eq_ignore_ascii_case(column));
    let Some(missing) = fields.iter().find(|field| !has_column(field)) else { return Ok(()) };

    for (column_index, column) in columns.iter().enumerate() {
        if field_index(fields, column).is_some_and(|field_index| field_index != column_index) {
            let message =
                format!("there is no column `{}`, and the others are not in the struct's order", missing.name);
            return Err(Error::new(message).help(format!("rename one of `{}`", columns.join("`, `"))));
        }
    }
    Ok(())
}

/// The index of the field that has this name, in any letter case.
pub fn field_index(fields: &[Field], name: &str) -> Option<usize> {
    fields.iter().position(|field| field.name.eq_ignore_ascii_case(name))
}
