//! Divides a buffer or a shared variable into tables, and numbers their scalars without listing them all.
//!
//! A *table* is an array or a matrix, however deeply its arrays nest. Its *elements* are whatever the innermost array
//! holds, and each has one or more *fields*. All scalars outside such arrays make up one more table, the *record*.
//!
//! ```text
//! struct Grid { size: vec2u, cells: array<array<Pair, 16>, 8> }
//!
//! grid         the record: one element, with the fields .size.x and .size.y
//! grid.cells   128 elements along two axes, each with the fields .key and .value
//! ```

use std::ops::Range;

use crate::trace::{Region, RegionInfo};
use crate::values::layout::{Layout, List, ListKind, PlacedScalar, join_path};
use crate::values::scalar::Scalar;

/// One scalar of a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slot {
    /// The number of its element, counted along the innermost axis first.
    pub element: usize,
    pub field: usize,
}

/// One of the nested arrays of a table.
#[derive(Clone, Copy)]
pub struct Axis {
    pub len: usize,
    stride: usize,
    /// The columns of a matrix may interleave, so an offset is not found by a division.
    is_matrix: bool,
}

/// A scalar that each element has.
pub struct Field {
    /// What selects it in the element, such as `.key`. It is empty if the element is the scalar.
    pub name: String,
    pub scalar: Scalar,
    offset: usize,
}

pub struct Table {
    pub region: Region,
    /// As source code names it.
    pub name: String,
    /// Its type, as WGSL writes it.
    pub type_name: String,
    /// The outermost comes first. A record has none.
    pub axes: Vec<Axis>,
    /// There is at least one.
    pub fields: Vec<Field>,
    /// The number of elements, which is at least one.
    pub len: usize,
    /// The byte offset of the first element.
    start: usize,
    /// The indices of the fields, in the order of their offsets.
    fields_by_offset: Vec<usize>,
}

impl Table {
    /// The tables of a region, in declaration order after the record.
    pub fn all_of(region: Region, info: &RegionInfo) -> Vec<Self> {
        let mut walk = Walk { region, info, tables: Vec::new(), record: Vec::new() };
        walk.visit(info.layout, String::new(), 0);
        let record = Self::new(region, info.name.into(), info.layout, 0, Vec::new(), walk.record);
        record.into_iter().chain(walk.tables).collect()
    }

    /// Returns `None` if the table would have no scalar.
    fn new(
        region: Region,
        name: String,
        layout: &Layout,
        start: usize,
        axes: Vec<Axis>,
        fields: Vec<Field>,
    ) -> Option<Self> {
        let len = axes.iter().try_fold(1, |len: usize, axis| len.checked_mul(axis.len))?;
        if len == 0 || fields.is_empty() {
            return None;
        }
        let mut fields_by_offset: Vec<usize> = (0..fields.len()).collect();
        fields_by_offset.sort_by_key(|&field| fields[field].offset);
        Some(Self { region, name, type_name: layout.to_string(), axes, fields, len, start, fields_by_offset })
    }

    pub fn scalar_count(&self) -> usize {
        self.len * self.fields.len()
    }

    /// Whether it is a plain array, whose type says nothing of rows.
    pub fn is_flat(&self) -> bool {
        matches!(self.axes[..], [Axis { is_matrix: false, .. }])
    }

    /// The number of elements in a row, if the type has rows.
    pub fn declared_width(&self) -> Option<usize> {
        if self.is_flat() { None } else { self.axes.last().map(|axis| axis.len) }
    }

    /// The byte offset and the type of a scalar.
    pub fn placed(&self, slot: Slot) -> PlacedScalar {
        let field = &self.fields[slot.field];
        let mut offset = self.start + field.offset;
        let mut rest = slot.element;
        for axis in self.axes.iter().rev() {
            offset += rest % axis.len * axis.stride;
            rest /= axis.len;
        }
        PlacedScalar { offset: offset as u32, scalar: field.scalar }
    }

    /// The bytes of the region from the table's first scalar to the end of its last.
    pub fn byte_range(&self) -> Range<u32> {
        let first = self.placed(Slot { element: 0, field: self.fields_by_offset[0] });
        let last = self.placed(Slot { element: self.len - 1, field: self.fields_by_offset[self.fields.len() - 1] });
        first.offset..last.offset.saturating_add(last.scalar.bytes())
    }

    /// The scalar that starts at a byte offset of the region, if it is in this table.
    pub fn slot_at(&self, offset: u32) -> Option<Slot> {
        let mut rest = (offset as usize).checked_sub(self.start)?;
        let mut element = 0;
        for axis in &self.axes {
            let index = if axis.is_matrix {
                let has_field =
                    |column: &usize| rest.checked_sub(column * axis.stride).and_then(|at| self.field_at(at));
                (0..axis.len).find(|column| has_field(column).is_some())?
            } else {
                rest / axis.stride
            };
            if index >= axis.len {
                return None;
            }
            element = element * axis.len + index;
            rest -= index * axis.stride;
        }
        Some(Slot { element, field: self.field_at(rest)? })
    }

    fn field_at(&self, offset: usize) -> Option<usize> {
        let found = self.fields_by_offset.binary_search_by_key(&offset, |&field| self.fields[field].offset);
        Some(self.fields_by_offset[found.ok()?])
    }

    /// An element's index along each axis.
    pub fn indices(&self, element: usize) -> Vec<usize> {
        let mut indices = vec![0; self.axes.len()];
        let mut rest = element;
        for (index, axis) in indices.iter_mut().zip(&self.axes).rev() {
            *index = rest % axis.len;
            rest /= axis.len;
        }
        indices
    }

    /// A scalar as source code, such as `pairs[3].key`.
    pub fn scalar_name(&self, slot: Slot) -> String {
        format!("{}{}{}", self.name, subscripts(&self.indices(slot.element)), self.fields[slot.field].name)
    }
}

/// Indices as source code, such as `[3][4]`.
pub fn subscripts(indices: &[usize]) -> String {
    indices.iter().map(|index| format!("[{index}]")).collect()
}

/// A walk through the structs of a region, down to its arrays and scalars.
struct Walk<'w> {
    region: Region,
    info: &'w RegionInfo<'w>,
    tables: Vec<Table>,
    record: Vec<Field>,
}

impl Walk<'_> {
    /// Visits the member that `path` selects, which starts at the byte offset `start`.
    fn visit(&mut self, layout: &Layout, path: String, start: usize) {
        match layout {
            Layout::Scalar(scalar) => self.record.push(Field { name: path, scalar: *scalar, offset: start }),
            Layout::List(List { kind: ListKind::Array | ListKind::Matrix, .. }) => self.add_array(layout, &path, start),
            _ => {
                for (index, member) in (0..).zip(layout.members()) {
                    let path = format!("{path}{}", layout.member_name(index));
                    self.visit(member.layout, path, start + member.offset as usize);
                }
            }
        }
    }

    fn add_array(&mut self, layout: &Layout, path: &str, start: usize) {
        let mut axes = Vec::new();
        let mut element = layout;
        while let Layout::List(list) = element
            && list.kind != ListKind::Vector
        {
            let len = list.len.unwrap_or(self.info.layout.runtime_array_len(self.info.size)) as usize;
            axes.push(Axis { len, stride: list.stride as usize, is_matrix: list.kind == ListKind::Matrix });
            element = &list.element;
        }

        let mut fields = Vec::new();
        element.for_each_fixed_scalar(&mut |PlacedScalar { offset, scalar }| {
            fields.push(Field { name: element.path_to(offset), scalar, offset: offset as usize });
        });

        // A path is joined to a name according to what follows it, and an index always follows this one.
        let mut name = join_path(self.info.name, &format!("{path}["));
        name.pop();
        self.tables.extend(Table::new(self.region, name, layout, start, axes, fields));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::ResourceId;

    fn list(kind: ListKind, element: Layout, len: u32, stride: u32) -> Layout {
        Layout::List(List { kind, element: element.into(), len: Some(len), stride })
    }

    #[test]
    fn the_interleaved_columns_of_row_major_matrices_are_told_apart() {
        // Two matrices of three columns and two rows. A row takes 16 bytes, of which the last four are padding.
        let column = list(ListKind::Vector, Layout::Scalar(Scalar::U32), 2, 16);
        let layout = list(ListKind::Array, list(ListKind::Matrix, column, 3, 4), 2, 32);
        let tables = Table::all_of(Region::Buffer(ResourceId(0)), &RegionInfo { name: "m", layout: &layout, size: 64 });
        let [table] = &tables[..] else { panic!("there is one table") };

        for matrix in 0..2 {
            for (row, component) in [(0, 'x'), (1, 'y')] {
                for column in 0..3 {
                    let offset = matrix * 32 + row * 16 + column * 4;
                    let slot = table.slot_at(offset).unwrap();
                    assert_eq!(table.scalar_name(slot), format!("m[{matrix}][{column}].{component}"));
                    assert_eq!(table.placed(slot).offset, offset);
                }
                assert_eq!(table.slot_at(matrix * 32 + row * 16 + 12), None);
            }
        }
        assert_eq!(table.slot_at(64), None);
    }
}
