//! Turns a buffer's entry in a scenario, such as `{ "data": [1, 2], "count": 4, "fill": 9 }`, into bytes.

use super::budget::BufferBudget;
use super::data::{BufferData, Payload, RawSource, buffer_size};
use super::generate::{Fill, Generator, Iota, RandomNumbers};
use super::place::{PlacedAddress, place, struct_of_runtime_array};
use super::{files, masks};
use crate::base::error::{Result, counted};
use crate::base::named::Named;
use crate::files::{FilePath, Files};
use crate::scenario::format;
use crate::scenario::json::JsonNode;
use crate::scenario::model::PlacedNumber;
use crate::values::layout::Layout;
use crate::values::scalar::Scalar;

/// What building a buffer may use.
pub struct BuildContext<'a> {
    pub files: &'a Files,
    /// The names of data files are relative to this file.
    pub scenario: &'a FilePath,
    pub budget: BufferBudget,
}

/// The contents of one buffer.
#[derive(Default)]
pub struct BuiltContents {
    pub bytes: Vec<u8>,
    /// The numbers that were given one by one. There are none if the data was generated, or came as bytes.
    pub listed_numbers: Option<Vec<PlacedNumber>>,
    /// The device addresses, which are not yet in the bytes.
    pub addresses: Vec<PlacedAddress>,
    /// What the user should know about how a data file was read.
    pub remarks: Vec<String>,
    pub raw_source: Option<RawSource>,
    /// The entry's `bytes`. The contents are longer if the fixed part of the type is.
    pub given_size: Option<usize>,
}

/// The keys that give a buffer its values. An entry may have only one of them.
#[derive(Clone, Copy, PartialEq)]
enum SourceKey {
    Data,
    Iota,
    Random,
    File,
    Mask,
    Partition,
}

impl Named for SourceKey {
    const NAMES: &[(Self, &str)] = &[
        (Self::Data, "data"),
        (Self::Iota, "iota"),
        (Self::Random, "random"),
        (Self::File, "file"),
        (Self::Mask, "mask"),
        (Self::Partition, "partition"),
    ];
}

/// The one such key that an entry has, with its value.
#[derive(Clone, Copy)]
struct ValueSource<'n> {
    key: SourceKey,
    node: &'n JsonNode,
}

/// Whether a value is an entry that describes a buffer, and not the data itself.
///
/// The two can look alike: `{ "count": 4 }` might set a struct's field `count`. A key that could be either belongs to
/// the entry, unless it is `uninitialized`, or it is `count` and the type has no runtime array to count. The keys
/// that came later, such as `bytes`, are fields unless another key shows that the object is an entry.
pub fn is_buffer_entry(node: &JsonNode, layout: &Layout) -> Result<bool> {
    if !node.is_object() {
        return Ok(false);
    }
    let named = struct_of_runtime_array(layout).unwrap_or(layout.unwrapped());
    let Layout::Struct { fields, .. } = named else { return Ok(true) };
    let is_field = |name: &str| fields.iter().any(|field| field.name == name);
    let has_source = |key: &str| node.get(key).is_some_and(|value| !is_field(key) || is_file_name(value));
    let is_surely_entry = ["file", "fill", "data", "iota", "random"].into_iter().any(has_source);

    for property in node.properties()? {
        let name = property.name();
        let could_be_entry_key = match name {
            "count" => layout.runtime_array().is_some(),
            "uninitialized" => false,
            _ if format::is_memory_key(name) || format::is_comparison_key(name) => is_surely_entry,
            _ => format::is_buffer_key(name),
        };
        if is_field(name) && !could_be_entry_key {
            return Ok(false);
        }
    }

    let has_count_and_list = node.has("count") && node.get("data").is_some_and(JsonNode::is_list);
    if has_count_and_list && is_field("count") && is_field("data") {
        let error = node.error(format!("`count` and `data` could be the fields of `{layout}`, or describe the buffer"));
        return Err(error.help("name the fields inside \"data\": { \"data\": { \"count\": …, \"data\": […] } }"));
    }
    Ok(true)
}

/// Whether a value is text that no field could take, as it could a number or an address.
fn is_file_name(node: &JsonNode) -> bool {
    node.text().is_ok_and(|text| !text.starts_with('&') && Scalar::F64.parse(text).is_err())
}

/// Builds a buffer of the type `layout`. `default_len` is the length of its runtime array if the entry gives none.
pub fn build(
    entry: &JsonNode,
    layout: &Layout,
    default_len: Option<u32>,
    context: &BuildContext,
) -> Result<BuiltContents> {
    format::validate_buffer(entry)?;
    context.budget.check(layout.size()).map_err(|error| entry.locate(error))?;

    let source = find_source(entry)?;
    if is_uninitialized(entry)?
        && let Some(other) = source.map(|source| source.key.name()).or(entry.has("fill").then_some("fill"))
    {
        return Err(entry.required(other)?.error(format!("a buffer cannot have both `uninitialized` and `{other}`")));
    }
    let data = match source {
        Some(source) => read_data(entry, source, layout, context)?,
        None => None,
    };
    if let Some(column) = entry.get("column")
        && !entry.has("file")
    {
        return Err(column.error("`column` goes with `file`"));
    }

    if let Some(address) = entry.get("device_address") {
        address.number(Scalar::U64)?;
        if !entry.has("bytes") {
            return Err(address.error("`device_address` goes with `bytes`, which says how far the addresses reach"));
        }
    }

    let given_size = read_size(entry, data.as_ref())?;
    let size = match given_size {
        Some(size) => layout.size().max(size as u64),
        None => {
            let given_len = data.as_ref().map(|data| data.runtime_len);
            buffer_size(layout, choose_runtime_len(entry, layout, given_len, default_len)?.into())
        }
    };
    let sized_at = entry.get("count").or(entry.get("bytes")).unwrap_or(entry);
    context.budget.check(size).map_err(|error| sized_at.locate(error))?;

    let mut bytes = vec![0; size as usize];
    generate(entry, source, layout, layout.runtime_array_len(bytes.len()), &mut bytes)?;
    let mut built = BuiltContents { bytes, given_size, ..BuiltContents::default() };
    let Some(data) = data else { return Ok(built) };

    match data.payload {
        Payload::Bytes(whole) if whole.len() == built.bytes.len() => built.bytes = whole,
        payload => {
            payload.write_to(&mut built.bytes);
            if let Payload::Numbers(numbers) = payload {
                built.listed_numbers = Some(numbers);
            }
        }
    }
    Ok(BuiltContents { addresses: data.addresses, remarks: data.remarks, raw_source: data.raw_source, ..built })
}

/// Reads `bytes`, which must leave space for the data.
fn read_size(entry: &JsonNode, data: Option<&BufferData>) -> Result<Option<usize>> {
    let Some(node) = entry.get("bytes") else { return Ok(None) };
    if entry.has("count") {
        return Err(node.error("a buffer cannot have both `count` and `bytes`"));
    }
    let size = node.u32()? as usize;
    let needed = data.map_or(0, BufferData::end);
    if needed > size {
        return Err(node.error(format!("`bytes` is {size}, but the data takes {needed}")));
    }
    Ok(Some(size))
}

/// Whether an entry or a transfer says that its bytes hold recorded device addresses.
pub fn has_pointers(entry: &JsonNode) -> Result<bool> {
    entry.get("pointers").map_or(Ok(false), JsonNode::flag)
}

/// Whether an entry says that nobody sets the buffer's contents. They are zeros all the same.
pub fn is_uninitialized(entry: &JsonNode) -> Result<bool> {
    entry.get("uninitialized").map_or(Ok(false), JsonNode::flag)
}

fn find_source(entry: &JsonNode) -> Result<Option<ValueSource<'_>>> {
    let mut found: Option<ValueSource> = None;
    for &(key, name) in SourceKey::NAMES {
        let Some(node) = entry.get(name) else { continue };
        if let Some(earlier) = found {
            return Err(node.error(format!("a buffer cannot have both `{}` and `{name}`", earlier.key.name())));
        }
        found = Some(ValueSource { key, node });
    }
    Ok(found)
}

/// Reads the data of a source. A generator has none, since it needs the buffer's length first.
fn read_data(
    entry: &JsonNode,
    ValueSource { key, node }: ValueSource,
    layout: &Layout,
    context: &BuildContext,
) -> Result<Option<BufferData>> {
    let data = match key {
        SourceKey::Data => place(node, layout, 0)?.into(),
        SourceKey::Mask => masks::mask_data(node, layout)?,
        SourceKey::Partition => masks::partition_data(node, layout)?,
        SourceKey::File => {
            let file = format::paths::existing_file(context.scenario, node)?;
            let column = entry.get("column");
            let request = files::DataFile { path: &file, named_at: node, column, has_size: entry.has("bytes") };
            request.read(layout, context.files, context.budget)?
        }
        SourceKey::Iota | SourceKey::Random => return Ok(None),
    };
    Ok(Some(data))
}

/// The length of the runtime array: the entry's `count`, or else that of its data, or else the default.
fn choose_runtime_len(
    entry: &JsonNode,
    layout: &Layout,
    given_len: Option<u32>,
    default_len: Option<u32>,
) -> Result<u32> {
    if let Some(count) = entry.get("count") {
        return read_count(count, layout, given_len);
    }
    if let Some(len) = given_len.or(default_len) {
        return Ok(len);
    }
    if layout.runtime_array().is_some() {
        let error = entry.error(format!("`{layout}` has no length of its own"));
        return Err(error.help("give the buffer a \"count\" of elements"));
    }
    Ok(0)
}

/// Reads `count`, which must fit the type and leave space for the data.
fn read_count(node: &JsonNode, layout: &Layout, given_len: Option<u32>) -> Result<u32> {
    let count = node.u32()?;
    let fixed_len = match layout.main_array() {
        Some(array) => array.list.len,
        None => Some(1),
    };
    match (fixed_len, given_len) {
        (Some(fixed_len), _) if count > fixed_len => {
            Err(node.error(format!("the shader declares `{layout}`, which cannot hold {}", counted(count, "element"))))
        }
        (None, Some(given_len)) if given_len > count => {
            Err(node.error(format!("`count` is {count}, but {given_len} elements are given")))
        }
        _ => Ok(count),
    }
}

/// Writes every scalar of the buffer, if the entry has `iota`, `random` or `fill`.
fn generate(
    entry: &JsonNode,
    source: Option<ValueSource>,
    layout: &Layout,
    runtime_len: u32,
    bytes: &mut [u8],
) -> Result<()> {
    match (source, entry.get("fill")) {
        (Some(ValueSource { key: key @ (SourceKey::Iota | SourceKey::Random), .. }), Some(fill)) => {
            Err(fill.error(format!("a buffer cannot have both `{}` and `fill`", key.name())))
        }
        (Some(ValueSource { key: SourceKey::Iota, node }), None) => {
            Iota::parse(node)?.write_all(layout, runtime_len, bytes)
        }
        (Some(ValueSource { key: SourceKey::Random, node }), None) => {
            RandomNumbers::parse(node)?.write_all(layout, runtime_len, bytes)
        }
        // The bytes are zeros already.
        (_, Some(fill)) if fill.literal()? == "0" => Ok(()),
        (_, Some(fill)) => Fill::new(fill).write_all(layout, runtime_len, bytes),
        (_, None) => Ok(()),
    }
}
