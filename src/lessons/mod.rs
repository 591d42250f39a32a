//! The scenarios that are built into the binary. Each is an ordinary file of `scenarios/` and `shaders/`.

use std::collections::BTreeMap;
use std::path::Path;

use include_dir::{Dir, include_dir};

use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::files::{FilePath, Files};

static FOLDERS: [Dir; 2] = [include_dir!("$CARGO_MANIFEST_DIR/scenarios"), include_dir!("$CARGO_MANIFEST_DIR/shaders")];

/// What the window opens with.
pub const FIRST: &str = "masked_scan";

/// In the order in which to read them.
pub const CHAPTERS: &[(&str, &[&str])] = &[
    (
        "Lanes and waves",
        &[
            "lanes",
            "divergence",
            "vote_and_ballot",
            "broadcast",
            "shuffle",
            "shuffle_up_down",
            "xor_and_rotate",
            "quads",
        ],
    ),
    ("Reductions", &["tree_reduction", "butterfly_reduction"]),
    ("Prefix sums", &["prefix_sum", "hillis_steele", "sklansky", "masked_scan"]),
    ("Beyond one wave", &["blelloch", "two_level_scan", "look_back"]),
    ("Several items per lane", &["items_inclusive", "items_exclusive", "items_reduction"]),
    (
        "Partitions",
        &[
            "match",
            "multi_prefix_sum",
            "uneven_parts",
            "scattered_parts",
            "partitioned_scan",
            "uneven_parts_slang",
            "scattered_parts_slang",
        ],
    ),
    ("Packing and sorting", &["compaction", "aggregated_atomics", "bitonic_sort"]),
    ("Radix sort", &["radix_split", "radix_sort", "radix_tiles", "radix_match"]),
    (
        "Bug hunts",
        &[
            "assumed_wave_size",
            "assumed_wave_size_mended",
            "short_ballot",
            "short_ballot_mended",
            "inactive_lane",
            "inactive_lane_mended",
            "missing_barrier",
            "missing_barrier_mended",
            "lockstep",
            "lockstep_mended",
        ],
    ),
];

pub fn file(name: &str) -> Option<&'static str> {
    FOLDERS.iter().find_map(|folder| folder.get_file(name)?.contents_utf8())
}

/// Reads files from the disk and from the lessons.
pub fn files() -> Files {
    Files::default().with_built_in(file)
}

/// Like [`files`], but unsaved edits stand in for the files that they change.
pub fn files_with_edits(edits: BTreeMap<FilePath, String>) -> Files {
    Files::with_edits(edits).with_built_in(file)
}

/// A path, or else the name of a lesson.
pub fn locate(file: &Path) -> Result<FilePath> {
    if file.is_dir() && origin(&file.to_string_lossy()).is_none() {
        bail!("{} is a folder; name a scenario, a shader or a trace in it", file.display());
    }
    match origin(&file.to_string_lossy()).filter(|_| !file.is_file()) {
        Some(lesson) => Ok(lesson),
        None if file.exists() => Ok(FilePath::Disk(file.into())),
        None if file.extension().is_some() || file.components().count() > 1 => {
            bail!("cannot read {}: there is no such file", file.display())
        }
        None => Err(Error::new(format!("`{}` is neither a file nor a lesson", file.display()))
            .suggest(&file.to_string_lossy(), names())),
    }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    CHAPTERS.iter().flat_map(|(_, names)| names.iter().copied())
}

pub fn origin(name: &str) -> Option<FilePath> {
    let name = name.to_lowercase().replace('-', "_");
    names().any(|known| known == name).then(|| FilePath::BuiltIn(format!("{name}.json")))
}

/// A lesson's title, and what it shows.
pub fn describe(name: &str) -> (String, String) {
    let scenario: serde_json::Value =
        file(&format!("{name}.json")).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    ["title", "about"].map(|key| scenario[key].as_str().unwrap_or_default().to_owned()).into()
}
