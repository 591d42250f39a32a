//! The `TEST_INPUT` lines that give a texture or a sampler. Each becomes the entry that a scenario would have for it.
//!
//! ```text
//! //TEST_INPUT:RWTexture2D(format=R32Uint, size=4, content=one, mipMaps=1):name image
//! //TEST_INPUT:Sampler(filteringMode=point):name nearest
//! ```

use serde_json::{Value, json};

use super::comment::Comment;
use crate::base::error::{Error, ErrorKind, Result};
use crate::scenario::pattern::pattern;

/// The texels along each axis, unless `size` says otherwise.
const DEFAULT_SIZE: u32 = 4;

/// One of the things between the parentheses: `size=4`, or just `depthCompare`.
struct Argument<'f> {
    name: &'f str,
    value: &'f str,
}

/// What the name of a kind of input says, such as `RWTexture2D`.
#[derive(Clone, Copy)]
pub struct Kind {
    /// The axes of the texture. A sampler has none.
    axes: usize,
    is_storage: bool,
    has_sampler: bool,
}

impl Kind {
    pub fn from_name(name: &str) -> Option<Self> {
        if name == "Sampler" {
            return Some(Self { axes: 0, is_storage: false, has_sampler: true });
        }
        let parts = pattern!(r"^(?<rw>RW)?Texture(?<sampler>Sampler)?(?<axes>[123])D$").captures(name)?;
        let axes = parts["axes"].parse().ok()?;
        Some(Self { axes, is_storage: parts.name("rw").is_some(), has_sampler: parts.name("sampler").is_some() })
    }
}

/// The entry for an input. `arguments` is what stands between its parentheses.
///
/// As in Slang's test runner, a texture holds ones and has every mip level, and a sampler is linear and repeats.
pub fn entry(comment: &Comment, kind: Kind, arguments: &str) -> Result<Value> {
    let mut entry = if kind.has_sampler { json!({ "filter": "linear", "address": "repeat" }) } else { json!({}) };
    let is_texture = kind.axes > 0;
    let mut size = DEFAULT_SIZE;
    let mut layers = 0;
    let mut levels = 0;
    let mut fill = 1;
    for Argument { name, value } in split(arguments) {
        match (name, value) {
            ("size", _) if is_texture => size = comment.number(value).u32()?,
            ("arrayLength", _) if is_texture => layers = comment.number(value).u32()?,
            ("mipMaps", _) if is_texture => levels = comment.number(value).u32()?,
            ("format", _) if is_texture => entry["format"] = format_name(value).into(),
            ("content", "zero") if is_texture => fill = 0,
            ("content", "one") if is_texture => fill = 1,
            ("filteringMode", "point") if kind.has_sampler => entry["filter"] = "nearest".into(),
            ("filteringMode", "linear") if kind.has_sampler => entry["filter"] = "linear".into(),
            ("depthCompare", _) if kind.has_sampler => entry["compare"] = "less".into(),
            _ => {
                let written = if value.is_empty() { name.into() } else { format!("{name}={value}") };
                let message = format!("`{written}` in this TEST_INPUT is not supported");
                return Err(comment.locate(Error::of_kind(ErrorKind::Unsupported, message), name));
            }
        }
    }

    if is_texture {
        let mut extents = vec![size; kind.axes];
        if layers > 0 {
            extents.push(layers);
        }
        // A kernel sees only one level of a storage image.
        let all_levels = if kind.is_storage { 1 } else { size.max(1).ilog2() + 1 };
        entry["size"] = extents.into();
        entry["mip_levels"] = if levels == 0 { all_levels } else { levels }.into();
        entry["fill"] = fill.into();
    }
    Ok(entry)
}

fn split(arguments: &str) -> impl Iterator<Item = Argument<'_>> {
    arguments.split(',').filter(|argument| !argument.trim().is_empty()).map(|argument| {
        let (name, value) = argument.split_once('=').unwrap_or((argument, &argument[argument.len()..]));
        Argument { name: name.trim(), value: value.trim() }
    })
}

/// WebGPU's name for a format. `RGBA8Unorm` is `rgba8unorm`, and `D32_FLOAT` is `depth32float`.
fn format_name(name: &str) -> String {
    let name = name.to_lowercase().replace('_', "").replace("srgb", "-srgb");
    match name.strip_prefix('d') {
        Some(rest) => format!("depth{rest}"),
        None => name,
    }
}
