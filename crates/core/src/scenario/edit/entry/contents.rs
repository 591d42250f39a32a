//! The forms of a buffer's contents, each with its settings as the scenario writes them.

use crate::base::named::Named;
use crate::scenario::contents::{is_uninitialized, masks};
use crate::scenario::format;
use crate::scenario::json::{JsonKind, JsonNode};
use crate::values::lanes::LaneMask;

/// A setting that the scenario leaves out is empty.
#[derive(Clone, Debug, PartialEq)]
pub enum Contents {
    /// Nothing is expected of the buffer.
    Nothing,
    /// The values are listed, and the entry's members have them.
    Values,
    Constant(String),
    Range {
        start: String,
        step: String,
    },
    Random {
        seed: String,
        min: String,
        max: String,
    },
    File {
        path: String,
        column: String,
    },
    Mask(LaneMask),
    Partition(Vec<LaneMask>),
    Uninitialized,
    /// The entry cannot be read. It stays as it is until another form replaces it.
    Other,
}

/// The forms that the user can choose from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContentsKind {
    Values,
    Constant,
    Range,
    Random,
    File,
    Mask,
    Partition,
    Uninitialized,
}

impl Named for ContentsKind {
    const NAMES: &[(Self, &str)] = &[
        (Self::Values, "Values"),
        (Self::Constant, "Constant"),
        (Self::Range, "Range"),
        (Self::Random, "Random"),
        (Self::File, "File"),
        (Self::Mask, "Mask"),
        (Self::Partition, "Partition"),
        (Self::Uninitialized, "Unset"),
    ];
}

impl Contents {
    /// Reads an object that describes a buffer.
    pub(super) fn of(entry: &JsonNode) -> Self {
        let entry = &entry.with_only_keys(|key| !format::is_memory_key(key) && !format::is_comparison_key(key));
        if format::validate_buffer(entry).is_err() {
            return Self::Other;
        }
        let properties = entry.properties().unwrap_or_default();
        if is_uninitialized(entry).unwrap_or(false) {
            return Self::Uninitialized;
        }
        let no_sources = ["count", "fill", "column", "uninitialized"];
        let mut sources = properties.iter().filter(|property| !no_sources.contains(&property.name()));
        let Some(source) = sources.next() else { return Self::Constant(setting(entry, "fill")) };
        if sources.next().is_some() {
            return Self::Other;
        }

        let node = &source.value;
        match source.name() {
            "data" => Self::Values,
            "iota" => Self::Range { start: main_setting(node, "start"), step: setting(node, "step") },
            "random" => {
                Self::Random { seed: main_setting(node, "seed"), min: setting(node, "min"), max: setting(node, "max") }
            }
            "file" => Self::File { path: setting(entry, "file"), column: setting(entry, "column") },
            "mask" => masks::parse_mask(node).map_or(Self::Other, Self::Mask),
            "partition" => masks::parse_partition(node).map_or(Self::Other, Self::Partition),
            _ => Self::Other,
        }
    }

    pub fn kind(&self) -> Option<ContentsKind> {
        match self {
            Self::Nothing | Self::Other => None,
            Self::Values => Some(ContentsKind::Values),
            Self::Constant(_) => Some(ContentsKind::Constant),
            Self::Range { .. } => Some(ContentsKind::Range),
            Self::Random { .. } => Some(ContentsKind::Random),
            Self::File { .. } => Some(ContentsKind::File),
            Self::Mask(_) => Some(ContentsKind::Mask),
            Self::Partition(_) => Some(ContentsKind::Partition),
            Self::Uninitialized => Some(ContentsKind::Uninitialized),
        }
    }

    /// Whether these are sets of lanes, and not numbers.
    pub fn is_lanes(&self) -> bool {
        matches!(self, Self::Mask(_) | Self::Partition(_))
    }
}

pub(super) fn setting(object: &JsonNode, key: &str) -> String {
    object.get(key).and_then(|value| value.literal().ok()).unwrap_or_default().into()
}

/// A generator's main setting may stand in place of its object, as in `"iota": 5`.
fn main_setting(generator: &JsonNode, key: &str) -> String {
    match &generator.kind {
        JsonKind::Number(text) | JsonKind::Text(text) => text.to_string(),
        _ => setting(generator, key),
    }
}
