//! Gives the values that a scenario writes out their types and byte offsets.
//!
//! Values may be flat scalars in declaration order, nested lists, or objects by field, and the forms may be mixed. For
//! an array of `struct { key: u32, at: vec2<f32> }`, these are all the same:
//!
//! ```json
//! [1, 2, 3, 4, 5, 6]
//! [[1, [2, 3]], [4, 5, 6]]
//! [{ "key": 1, "at": { "x": 2, "y": 3 } }, 4, [5, 6]]
//! ```

use super::budget::BUFFER_SIZE_LIMIT;
use super::data::{BufferData, Payload};
use super::member_path::member_names;
use crate::base::error::{ErrorKind, Result, counted};
use crate::scenario::json::JsonNode;
use crate::scenario::model::PlacedNumber;
use crate::values::layout::{Components, Field, Layout, List, ListKind};
use crate::values::scalar::{Scalar, ScalarKind};

/// Values that have their types and offsets.
#[derive(Default)]
pub struct PlacedValues {
    pub numbers: Vec<PlacedNumber>,
    pub addresses: Vec<PlacedAddress>,
    /// How many elements of a runtime array are among them.
    pub runtime_len: u32,
}

impl From<PlacedValues> for BufferData {
    fn from(values: PlacedValues) -> Self {
        Self { addresses: values.addresses, ..Self::new(Payload::Numbers(values.numbers), values.runtime_len) }
    }
}

/// A device address such as `"&items[4]"`, and the byte offset of the 64 bits that it goes into.
#[derive(Clone)]
pub struct PlacedAddress {
    pub offset: u32,
    pub node: JsonNode,
}

impl PlacedAddress {
    /// What follows the `&`.
    pub fn path(&self) -> &str {
        self.node.text_or_empty().trim_start_matches('&')
    }
}

fn is_address(node: &JsonNode) -> bool {
    node.text_or_empty().starts_with('&')
}

/// A pointer, a 64-bit integer, or two 32-bit integers side by side can hold an address.
fn can_hold_address(layout: &Layout) -> bool {
    let is_integer = |components: Components| matches!(components.scalar.kind, ScalarKind::Uint | ScalarKind::Int);
    layout.size() == u64::from(Scalar::U64.bytes()) && layout.as_components().is_some_and(is_integer)
}

/// The element of a runtime array of structs. An object that is given for such an array is its only element.
pub(super) fn struct_of_runtime_array(layout: &Layout) -> Option<&Layout> {
    let Layout::List(List { len: None, element, .. }) = layout.unwrapped() else { return None };
    matches!(element.unwrapped(), Layout::Struct { .. }).then(|| element.unwrapped())
}

/// Places the values of `node` in an object of the type `layout`, which starts at the byte `offset` of its buffer.
pub fn place(node: &JsonNode, layout: &Layout, offset: u32) -> Result<PlacedValues> {
    let mut values = PlacedValues::default();
    values.place_node(node, layout, offset)?;
    Ok(values)
}

/// A list whose items are being taken one by one.
struct ListCursor<'n> {
    list: &'n JsonNode,
    remaining: &'n [JsonNode],
}

impl<'n> ListCursor<'n> {
    fn peek(&self) -> Option<&'n JsonNode> {
        self.remaining.first()
    }

    fn take(&mut self) -> Option<&'n JsonNode> {
        self.remaining.split_off_first()
    }
}

/// Where a type stands among those that take their values from one list.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    /// Nothing follows it, so an array may end early.
    Last,
    /// It must be complete, or the values that follow it would shift.
    Inner,
}

impl PlacedValues {
    /// Places a node that is all that is given for `layout`.
    fn place_node(&mut self, node: &JsonNode, layout: &Layout, offset: u32) -> Result<()> {
        let layout = layout.unwrapped();
        if node.is_object() && struct_of_runtime_array(layout).is_none() {
            return self.place_object(node, layout, offset);
        }
        let mut cursor = ListCursor { list: node, remaining: node.items() };
        self.take_values(&mut cursor, layout, offset, Position::Last)?;
        if let Some(extra) = cursor.peek() {
            return Err(extra.error(format!("there are more values than `{layout}` holds")));
        }
        Ok(())
    }

    /// Places the fields of a struct, or the components of a vector, by name. Any of them may be left out.
    fn place_object(&mut self, object: &JsonNode, layout: &Layout, offset: u32) -> Result<()> {
        let names = member_names(layout);
        if names.is_empty() {
            return Err(object.error(format!("`{layout}` has no fields, so it takes a list of values")));
        }
        object.check_keys(names.iter().copied())?;
        for (name, member) in names.into_iter().zip(layout.members()) {
            if let Some(value) = object.get(name) {
                self.place_node(value, member.layout, offset + member.offset)?;
            }
        }
        Ok(())
    }

    /// Takes as many items from the list as `layout` needs.
    fn take_values(&mut self, cursor: &mut ListCursor, layout: &Layout, offset: u32, position: Position) -> Result<()> {
        let is_last = position == Position::Last;
        match layout.unwrapped() {
            holder if can_hold_address(holder) && cursor.peek().is_some_and(is_address) => {
                self.addresses.extend(cursor.take().map(|node| PlacedAddress { offset, node: node.clone() }));
                Ok(())
            }
            Layout::Scalar(scalar) => {
                let Some(item) = cursor.take() else {
                    return Err(cursor.list.error(format!("a value of type `{scalar}` is missing")));
                };
                if is_address(item) {
                    return Err(item.error(format!("an address has 64 bits, and does not fit `{scalar}`")));
                }
                self.numbers.push(PlacedNumber { offset, number: item.number(*scalar)? });
                Ok(())
            }
            Layout::Struct { fields, .. } if is_last && skips_block(fields, cursor) => {
                self.take_values(cursor, &fields[0].layout, offset + fields[0].offset, position)
            }
            Layout::List(list) if list.kind == ListKind::Array && (is_last || list.len.is_none()) => {
                self.take_elements(cursor, list, offset)
            }
            composite => self.take_all_members(cursor, composite, offset, position),
        }
    }

    /// Takes elements of an array until either the array or the list ends.
    fn take_elements(&mut self, cursor: &mut ListCursor, array: &List, offset: u32) -> Result<()> {
        let mut index = 0;
        while cursor.peek().is_some() && array.len.is_none_or(|len| index < len) {
            let start = u64::from(offset) + u64::from(index) * u64::from(array.stride);
            if start >= BUFFER_SIZE_LIMIT {
                return Err(cursor.list.error_of_kind(ErrorKind::Limit, "this is larger than the limit of 2 GiB"));
            }
            self.take_member(cursor, &array.element, start as u32, Position::Inner)?;
            index += 1;
        }
        if array.len.is_none() {
            self.runtime_len = index;
        }
        Ok(())
    }

    /// Takes every member of a composite. Only a runtime array may be left without values.
    fn take_all_members(
        &mut self,
        cursor: &mut ListCursor,
        layout: &Layout,
        offset: u32,
        position: Position,
    ) -> Result<()> {
        let numbers_before = self.numbers.len();
        let member_count = layout.member_count() as usize;
        for (index, member) in layout.members().enumerate() {
            if cursor.peek().is_none() && member.layout.runtime_array().is_none() {
                let given = self.numbers.len() - numbers_before;
                let needed = counted(layout.fixed_scalar_count(), "value");
                let error =
                    cursor.list.error(format!("the last `{layout}` is cut short: it has {given} of its {needed}"));
                return Err(error.help("complete it, or give it as an object, whose missing fields are zero"));
            }
            let member_position = if index + 1 == member_count { position } else { Position::Inner };
            self.take_member(cursor, member.layout, offset + member.offset, member_position)?;
        }
        Ok(())
    }

    /// Takes one element or field. A nested list or an object is the whole member, while scalars run on from one
    /// member to the next.
    fn take_member(&mut self, cursor: &mut ListCursor, layout: &Layout, offset: u32, position: Position) -> Result<()> {
        // An array has no fields, so an object in its place must be its first element.
        let is_array = matches!(layout.unwrapped(), Layout::List(list) if list.kind == ListKind::Array);
        let item = match cursor.peek() {
            Some(item) if item.is_list() || item.is_object() && !is_array => item,
            _ => return self.take_values(cursor, layout, offset, position),
        };
        cursor.take();

        if matches!(layout, Layout::Scalar(_)) && item.items().len() != 1 {
            let error = item.error(format!("expected one `{layout}`, found a list"));
            return Err(error.help("write the values as one flat list"));
        }
        self.place_node(item, layout, offset)
    }
}

/// Whether the values are those of a struct's only field, which is not named. A GLSL block that holds just an array
/// is thus given as that array's elements.
fn skips_block(fields: &[Field], cursor: &ListCursor) -> bool {
    let [only_field] = fields else { return false };
    cursor.peek().is_some_and(|item| !item.has(&only_field.name))
}
