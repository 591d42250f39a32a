//! The `TEST_INPUT` lines of a Slang test, each of which gives the bytes of a buffer, a texture or a sampler.
//!
//! There are two ways to write one:
//!
//! ```text
//! //TEST_INPUT:ubuffer(data=[1 2], stride=4):out,name values
//! //TEST_INPUT:set values = out ubuffer(data=[1 2], stride=4)
//! ```

use std::sync::Arc;

use regex::Regex;
use serde_json::{Map, Value};

use super::comment::{Comment, capture};
use super::textures;
use crate::base::error::{ErrorKind, Result};
use crate::base::limits::Limits;
use crate::files::SourceFile;
use crate::scenario::contents::BufferBudget;
use crate::scenario::json::JsonKind;
use crate::scenario::parse::unbound::{GivenBuffer, GivenContents};
use crate::scenario::pattern::pattern;
use crate::values::scalar::{Scalar, ScalarKind};

const SUPPORTED_KINDS: [&str; 4] = ["ubuffer", "cbuffer", "uniform", "root_constants"];
const SUPPORTED_ARGUMENTS: [&str; 4] = ["data", "stride", "count", "format"];

/// The bytes of an element, if an input has a `count` but no `stride`.
const DEFAULT_STRIDE: u32 = 4;

/// The parts of a `TEST_INPUT` line, as slices of it.
struct InputLine<'f> {
    name: &'f str,
    /// What stands between the parentheses.
    arguments: &'f str,
    /// Whether the input is marked `out`.
    is_printed: bool,
    /// It is `None` for a buffer.
    texture_kind: Option<textures::Kind>,
}

/// Parses those of the comments that are `TEST_INPUT` lines.
pub fn parse_all(comments: &[Comment], limits: &Limits) -> Result<Vec<GivenBuffer>> {
    let mut budget = BufferBudget::new(limits);
    let mut buffers: Vec<GivenBuffer> = Vec::new();
    for comment in comments.iter().filter(|comment| is_input(comment)) {
        let InputLine { name, arguments, is_printed, texture_kind } = split_line(comment)?;
        let contents = if let Some(kind) = texture_kind {
            GivenContents::Json(comment.value(&textures::entry(comment, kind, arguments)?))
        } else {
            let bytes = parse_arguments(comment, arguments, &budget)?;
            budget.spend(bytes.len() as u64);
            GivenContents::TestInput { bytes, is_printed }
        };

        let key = comment.node(JsonKind::Text(name.into()), name);
        if buffers.iter().any(|earlier| earlier.name() == name) {
            return Err(key.error(format!("`{name}` is given twice")));
        }
        buffers.push(GivenBuffer { key, contents });
    }
    Ok(buffers)
}

/// The entries that a scenario needs for the textures and samplers of a test that has been loaded, by name.
pub fn texture_entries(test: &str) -> Map<String, Value> {
    let file = Arc::new(SourceFile { name: String::new(), text: test.into() });
    let mut entries = Map::new();
    for comment in Comment::all_in(&file).iter().filter(|comment| is_input(comment)) {
        if let Ok(InputLine { name, arguments, texture_kind: Some(kind), .. }) = split_line(comment)
            && let Ok(entry) = textures::entry(comment, kind, arguments)
        {
            entries.insert(name.into(), entry);
        }
    }
    entries
}

fn is_input(comment: &Comment) -> bool {
    pattern!(r"^TEST_INPUT\s*:").is_match(comment.text)
}

fn split_line<'f>(comment: &Comment<'f>) -> Result<InputLine<'f>> {
    let syntax = pattern!(
        r"(?x) ^TEST_INPUT \s* : \s*
        (?: set \s+ (?<name>[\w.\[\]]+) \s* = \s* )?
        (?<out> out \s+ )?
        (?<kind> \w+ ) \s*
        (?: \( (?<arguments> .* ) \) )?
        (?<attributes> .* )"
    );
    let Some(parts) = syntax.captures(comment.text) else {
        return Err(comment.error("cannot read this TEST_INPUT"));
    };

    let kind = &parts["kind"];
    let texture_kind = textures::Kind::from_name(kind);
    if !SUPPORTED_KINDS.contains(&kind) && texture_kind.is_none() {
        let error = comment.error_of_kind(ErrorKind::Unsupported, format!("the test input `{kind}` is not supported"));
        return Err(error.help("`ubuffer`, `cbuffer`, `Sampler` and textures of one to three dimensions are"));
    }
    let attributes = parts.name("attributes").map_or("", |found| found.as_str());
    let arguments = match parts.name("arguments") {
        Some(arguments) => arguments.as_str(),
        None if texture_kind.is_some() && !attributes.starts_with('(') => "",
        None => return Err(comment.error("this TEST_INPUT has no closing bracket")),
    };

    let name = match parts.name("name") {
        Some(name) => Some(name.as_str()),
        None => capture(pattern!(r"\bname\s*[=\s]\s*([\w.\[\]]+)"), attributes),
    };
    let Some(name) = name else {
        return Err(comment.error("this TEST_INPUT has no name").help("add `:name BUFFER`"));
    };
    let is_printed = parts.name("out").is_some() || pattern!(r"[:,]\s*out\b").is_match(attributes);
    if is_printed && texture_kind.is_some() {
        return Err(comment.error_of_kind(ErrorKind::Unsupported, "only a buffer can be marked `out`"));
    }
    Ok(InputLine { name, arguments, is_printed, texture_kind })
}

/// The bytes of `data`, padded with zeros to `count` elements of `stride` bytes.
fn parse_arguments(comment: &Comment, arguments: &str, budget: &BufferBudget) -> Result<Vec<u8>> {
    for found in pattern!(r"(\w+)\s*=").captures_iter(arguments) {
        let name = &found[1];
        if !SUPPORTED_ARGUMENTS.contains(&name) {
            return Err(
                comment.error_of_kind(ErrorKind::Unsupported, format!("`{name}` in a TEST_INPUT is not supported"))
            );
        }
    }
    let mut bytes = parse_data(comment, arguments)?;

    let stride = number_argument(comment, arguments, pattern!(r"stride\s*=\s*([^,\s]*)"))?.unwrap_or(DEFAULT_STRIDE);
    let count = number_argument(comment, arguments, pattern!(r"count\s*=\s*([^,\s]*)"))?.unwrap_or(0);
    let size = u64::from(count) * u64::from(stride);
    budget.check(size).map_err(|error| comment.locate(error, arguments))?;
    bytes.resize(bytes.len().max(size as usize), 0);
    Ok(bytes)
}

fn number_argument(comment: &Comment, arguments: &str, pattern: &Regex) -> Result<Option<u32>> {
    capture(pattern, arguments).map(|text| comment.number(text).u32()).transpose()
}

fn parse_data(comment: &Comment, arguments: &str) -> Result<Vec<u8>> {
    let Some(list) = capture(pattern!(r"data\s*=\s*\[([^\]]*)\]"), arguments) else {
        if arguments.contains("data") {
            return Err(comment.error("the data of this TEST_INPUT is not a list in square brackets"));
        }
        return Ok(Vec::new());
    };
    let mut bytes = Vec::new();
    for item in list.split([' ', '\t', ',']).filter(|item| !item.is_empty()) {
        bytes.extend(parse_word(comment, item)?.to_le_bytes());
    }
    Ok(bytes)
}

/// The 32 bits of an item of `data`. It is a float if it is written as one, whatever the buffer's type.
fn parse_word(comment: &Comment, item: &str) -> Result<u32> {
    let is_hexadecimal = item.to_lowercase().contains("0x");
    let kind = if !is_hexadecimal && item.contains(['.', 'e', 'E']) {
        ScalarKind::Float
    } else if item.starts_with('-') {
        ScalarKind::Int
    } else {
        ScalarKind::Uint
    };
    let without_suffix = match kind {
        ScalarKind::Float => item.trim_end_matches(['f', 'F']),
        ScalarKind::Uint => item.trim_end_matches(['u', 'U']),
        _ => item,
    };
    let number = comment.number(without_suffix).number(Scalar { kind, bits: 32 })?;
    Ok(number.bits as u32)
}
