//! Reads the values of `bind` that name a range of a buffer's bytes, such as `"pool@256..768"`.

use std::collections::BTreeMap;

use super::binder::Binder;
use crate::base::error::{Result, counted};
use crate::kernel::{ByteRange, Variable};
use crate::scenario::json::Property;
use crate::scenario::model::ResourceId;
use crate::scenario::parse::UnboundPass;
use crate::scenario::pattern::pattern;
use crate::values::scalar::WORD_BYTES;

/// What a property of `bind` names.
pub struct Target<'p> {
    pub buffer: &'p str,
    pub range: Option<ByteRange>,
}

pub fn target<'p>(binder: &Binder, Property { key, value }: &'p Property) -> Result<Target<'p>> {
    let text = value.text()?;
    let whole = Target { buffer: text, range: None };
    if binder.given(text).is_some() {
        return Ok(whole);
    }
    let Some((buffer, bounds)) = text.rsplit_once('@') else { return Ok(whole) };
    let number = |text: &str| text.trim().parse::<u32>().ok();
    let range =
        bounds.split_once("..").and_then(|(start, end)| Some(ByteRange { start: number(start)?, end: number(end)? }));
    let Some(range @ ByteRange { start, end }) = range else {
        return Err(value
            .error(format!("`{bounds}` is no range of bytes"))
            .help(format!("write it as \"{buffer}@256..768\"")));
    };
    if start >= end || !start.is_multiple_of(WORD_BYTES) {
        return Err(value.error("a range must start at a multiple of 4 bytes, and end after its start"));
    }
    // A name would stand for only one of the declarations that a binding may have.
    if !pattern!(r"^\d+:\d+(\[\d+\])?$").is_match(key.text()?) {
        return Err(key.error("a range can be bound only by its place").help("write \"SET:BINDING\" for this name"));
    }
    Ok(Target { buffer: buffer.trim_end(), range: Some(range) })
}

/// The ranges that a pass binds, by `SET:BINDING`.
pub fn of_pass(binder: &Binder, pass: &UnboundPass) -> Result<BTreeMap<String, ByteRange>> {
    let mut ranges = BTreeMap::new();
    for property in &pass.bind {
        if let Some(range) = target(binder, property)?.range {
            ranges.entry(property.name().into()).or_insert(range);
        }
    }
    Ok(ranges)
}

/// The buffer that a range is in. No one declaration covers it, so unless it has a type already, it is an array of words.
pub fn find_or_create(
    binder: &mut Binder,
    name: &str,
    range: ByteRange,
    bound_at: &Property,
    declarations: &[&Variable],
) -> Result<ResourceId> {
    binder.create_as_words(name)?;
    let buffer = binder.table.find(name, &bound_at.value)?;
    let size = binder.table.size(buffer);
    if range.end as usize > size {
        return Err(bound_at
            .value
            .error(format!("this is past the end of `{name}`, which has {}", counted(size, "byte"))));
    }
    for variable in declarations {
        binder.table.add_declaration(buffer, &variable.name);
    }
    Ok(buffer)
}
