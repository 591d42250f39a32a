//! Changes an entry's form of contents, the settings of that form, and the buffer's length.

use serde_json::{Map, Value, json};

use super::member::MAX_SHOWN_VALUES;
use super::{Contents, ContentsKind, Entry, Section};
use crate::base::error::{Error, Result, bail, counted};
use crate::base::limits::Limits;
use crate::files::{FilePath, Files};
use crate::scenario::contents::{self, BufferBudget, BuildContext, buffer_size, element_type, masks};
use crate::scenario::edit::text::Change;
use crate::scenario::edit::typed;
use crate::scenario::format;
use crate::texture::picture;
use crate::values::lanes::LaneMask;
use crate::values::scalar::ScalarKind;

/// Random integers start out no larger than this, so that they are easy to read and their sums do not overflow.
const RANDOM_INTEGER_MAX: u32 = 99;
/// A new mask or partition covers this many lanes.
const NEW_LANES: &str = "0-7";
/// Settings are tried on the whole of a buffer of up to this many scalars. Loading checks the rest of a larger one.
const MAX_TRIED_SCALARS: u64 = 1 << 12;

impl Entry {
    /// Gives the entry another form of contents, and keeps its length. A file needs its path, so that changes nothing.
    pub fn set_kind(&self, kind: ContentsKind, seed: u64) -> Vec<Change> {
        match kind {
            ContentsKind::Values => {
                let data = self.current_values(MAX_SHOWN_VALUES).unwrap_or_else(|| self.no_values());
                self.replace("data", data)
            }
            ContentsKind::Constant => self.replace("fill", json!(0)),
            ContentsKind::Range => self.replace("iota", json!({ "start": 1, "step": 1 })),
            ContentsKind::Random => self.replace("random", self.new_random(seed)),
            ContentsKind::Mask => self.replace("mask", json!(NEW_LANES)),
            ContentsKind::Partition => self.replace("partition", json!([NEW_LANES])),
            ContentsKind::Uninitialized => self.replace("uninitialized", json!(true)),
            ContentsKind::File => Vec::new(),
        }
    }

    /// The settings of `random` with a new seed. Any bounds that the entry has stay.
    fn new_random(&self, seed: u64) -> Value {
        let mut random = json!({ "seed": seed });
        if let Contents::Random { min, max, .. } = &self.contents {
            for (key, bound) in [("min", min), ("max", max)].into_iter().filter(|(_, bound)| !bound.is_empty()) {
                random[key] = typed::number(bound);
            }
        } else if self.layout.any_scalar(&|scalar| scalar.kind != ScalarKind::Float) {
            random["max"] = RANDOM_INTEGER_MAX.into();
        }
        random
    }

    /// Makes the whole entry anew, with one source of values. An expectation takes its length from its buffer.
    pub(super) fn replace(&self, key: &str, value: Value) -> Vec<Change> {
        if let (Section::Buffers, Some(texture)) = (self.section, self.texture()) {
            let mut changes = self.replace_texels(key, value);
            changes.push(Change::Set(self.path(&["size"]), texture.size[..texture.dimension.axes()].into()));
            changes.push(Change::Set(self.path(&["format"]), texture.format.to_string().into()));
            return changes;
        }
        let mut entry = self.keeping_settings(json!({ key: value }));
        if let (Section::Buffers, Some(len), None) = (self.section, self.len, self.get("bytes")) {
            entry["count"] = len.into();
        }
        vec![Change::Set(self.path(&[]), entry)]
    }

    /// Adds to a new entry those keys of this one that hold whatever its values are, such as `tolerance`. Transfers and
    /// pointers rely on a buffer's `bytes` and `device_address`.
    fn keeping_settings(&self, mut entry: Value) -> Value {
        let kept = match self.section {
            Section::Buffers => ["bytes", "device_address"],
            Section::Expect => ["tolerance", "floats"],
        };
        for key in kept {
            if let Some(node) = self.get(key) {
                entry[key] = typed::to_value(node);
            }
        }
        entry
    }

    /// Gives a texture another source of values. Its other keys stay, such as its mip levels and its sampler's.
    fn replace_texels(&self, key: &str, value: Value) -> Vec<Change> {
        let mut changes = self.update(&[key], Some(value));
        let properties = self.node.as_ref().and_then(|node| node.properties().ok()).unwrap_or_default();
        for property in properties {
            if property.name() != key && format::is_buffer_key(property.name()) {
                changes.push(Change::Remove(self.path(&[property.name()])));
            }
        }
        changes
    }

    /// Sets one key of the entry, or with `None` removes it. The rest of the entry stays as it is written.
    pub(super) fn update(&self, keys: &[&str], value: Option<Value>) -> Vec<Change> {
        let change = match value {
            Some(value) => Change::Set(self.path(keys), value),
            None => Change::Remove(self.path(keys)),
        };
        self.opening.iter().cloned().chain([change]).collect()
    }

    pub fn remove(&self) -> Vec<Change> {
        vec![Change::Remove(self.path(&[]))]
    }

    pub fn set_constant(&self, typed: &str) -> Result<Vec<Change>> {
        self.set_generator("fill", typed::single(typed)?.unwrap_or(json!(0)))
    }

    pub fn set_range(&self, start: &str, step: &str) -> Result<Vec<Change>> {
        self.set_generator("iota", object(&[("start", start), ("step", step)])?)
    }

    pub fn set_random(&self, seed: &str, min: &str, max: &str) -> Result<Vec<Change>> {
        self.set_generator("random", object(&[("seed", seed), ("min", min), ("max", max)])?)
    }

    fn set_generator(&self, key: &str, settings: Value) -> Result<Vec<Change>> {
        let len = self.len.unwrap_or(0);
        let element = element_type(&self.layout);
        let layout = if self.layout.scalar_count(len) <= MAX_TRIED_SCALARS { &self.layout } else { element };
        if layout.scalar_count(len) <= MAX_TRIED_SCALARS {
            let scenario = FilePath::BuiltIn(String::new());
            let budget = BufferBudget::new(&Limits::default());
            let context = BuildContext { files: &Files::default(), scenario: &scenario, budget };
            contents::build(&typed::node(&json!({ key: settings }))?, layout, Some(len), &context)?;
        }
        Ok(self.update(&[key], Some(settings)))
    }

    /// `path` is as the scenario is to have it. The file decides the buffer's length, unless the entry has `bytes`.
    pub fn set_file(&self, path: &str) -> Result<Vec<Change>> {
        let entry = json!({ "file": path });
        format::validate_buffer(&typed::node(&entry)?)?;
        if self.texture().is_some() {
            let mut changes = self.replace_texels("file", path.into());
            if picture::is_picture(&FilePath::Disk(path.into()).extension())? {
                changes.push(Change::Remove(self.path(&["size"])));
            }
            return Ok(changes);
        }
        Ok(vec![Change::Set(self.path(&[]), self.keeping_settings(entry))])
    }

    /// Picks a column of a table by its heading, or with no heading takes them all.
    pub fn set_column(&self, heading: &str) -> Vec<Change> {
        let heading = heading.trim();
        self.update(&["column"], (!heading.is_empty()).then(|| heading.into()))
    }

    pub fn set_mask(&self, mask: LaneMask) -> Vec<Change> {
        self.update(&["mask"], Some(mask.to_string().into()))
    }

    /// A partition has a mask for each lane, so a buffer that is too short for it grows.
    pub fn set_partition(&self, parts: &[LaneMask]) -> Vec<Change> {
        let mut changes = self.update(&["partition"], Some(parts.iter().map(ToString::to_string).collect()));
        let lanes = parts.iter().filter_map(|part| part.highest()).map(|last| last.0 + 1).max().unwrap_or(0);
        changes.extend(self.make_room(lanes));
        changes
    }

    /// Reads lanes such as `0-8, 12`, or bits such as `0x1FF`. The parts of a partition have `|` or `;` between them.
    pub fn set_lanes(&self, typed: &str) -> Result<Vec<Change>> {
        if matches!(self.contents, Contents::Mask(_)) {
            return Ok(self.set_mask(typed.parse().map_err(Error::new)?));
        }
        let parts: Value = typed.split(['|', ';']).filter(|part| !part.trim().is_empty()).collect();
        Ok(self.set_partition(&masks::parse_partition(&typed::node(&parts)?)?))
    }

    /// Raises `count` or `bytes` to `len` elements, if the entry has fewer.
    pub(super) fn make_room(&self, len: u32) -> Option<Change> {
        let (key, needed) = self.length_setting(len)?;
        if u64::from(self.get(key)?.u32().ok()?) >= needed {
            return None;
        }
        Some(Change::Set(self.path(&[key]), needed.into()))
    }

    /// The key and the value that give the runtime array this length, if there is such an array.
    pub(super) fn length_setting(&self, len: u32) -> Option<(&'static str, u64)> {
        self.layout.runtime_array()?;
        if self.get("bytes").is_some() {
            return Some(("bytes", buffer_size(&self.layout, len.into())));
        }
        Some(("count", len.into()))
    }

    pub fn set_len(&self, len: u32, limits: &Limits) -> Result<Vec<Change>> {
        let Some((key, value)) = self.length_setting(len) else { bail!("`{}` has a fixed size", self.layout) };
        BufferBudget::new(limits).check(buffer_size(&self.layout, len.into()))?;
        if Some(len) < self.len
            && let Some(data) = self.get("data")
            && let Ok(listed) = contents::place(data, &self.layout, 0)
            && listed.runtime_len > len
        {
            bail!("the values fill {}, so remove some of them first", counted(listed.runtime_len, "element"));
        }
        Ok(self.update(&[key], Some(value.into())))
    }

    /// The length at which the runtime array has at least `size` bytes, if that is more than it has now.
    pub fn len_for(&self, size: u64) -> Option<u32> {
        let stride = self.layout.runtime_array()?.list.stride;
        let len = u32::try_from(size.div_ceil(stride.into())).unwrap_or(u32::MAX);
        (Some(len) > self.len).then_some(len)
    }
}

/// An object of the settings that are not empty.
fn object(settings: &[(&str, &str)]) -> Result<Value> {
    let mut object = Map::new();
    for &(key, typed) in settings {
        if let Some(value) = typed::single(typed)? {
            object.insert(key.into(), value);
        }
    }
    Ok(object.into())
}
