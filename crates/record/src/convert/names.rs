//! Makes names for a scenario's files and buffers from those that a program and its modules have.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use lanescope_core::kernel::HEADER_WORDS;
use rspirv::spirv::{Op, SourceLanguage};

const MAX_CHARACTERS: usize = 40;

/// Keeps letters and digits, with one underscore for whatever stands between them.
fn identifier(text: &str) -> String {
    let words: Vec<&str> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut name = words.join("_");
    // A long name is cut between two words if it can be.
    if name.len() > MAX_CHARACTERS {
        name.truncate(name[..=MAX_CHARACTERS].rfind('_').unwrap_or(MAX_CHARACTERS));
    }
    name
}

/// A name such as `shaders/blur.comp` gives `blur`.
pub fn file_stem(name: &str) -> String {
    let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let stem = identifier(file.rsplit_once('.').map_or(file, |(stem, _)| stem));
    if stem.is_empty() { "kernel".into() } else { stem }
}

/// The extension for the source in a module. It is `None` if the file of that name is only the module's listing.
pub fn source_extension(name: &str, module: &[u8]) -> Option<String> {
    if Path::new(name).extension().is_some_and(|extension| extension == "spv") {
        return None;
    }
    let words: Vec<u32> = module.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let mut rest = words.get(HEADER_WORDS..)?;
    while rest.first()? & u32::from(u16::MAX) != Op::Source as u32 {
        rest = rest.get((rest[0] >> u16::BITS).max(1) as usize..)?;
    }
    match SourceLanguage::from_u32(*rest.get(1)?)? {
        SourceLanguage::WGSL => Some("wgsl".into()),
        SourceLanguage::GLSL | SourceLanguage::ESSL => Some("comp".into()),
        SourceLanguage::HLSL => Some("hlsl".into()),
        SourceLanguage::Slang => Some("slang".into()),
        _ => None,
    }
}

/// The names that a scenario's buffers have been given.
#[derive(Default)]
pub struct Names {
    taken: HashSet<String>,
    /// How often each name has been asked for.
    uses: HashMap<String, u32>,
}

impl Names {
    /// Takes the first candidate that has letters at its start, and adds a number if it is taken.
    pub fn new_name<'c>(&mut self, candidates: impl IntoIterator<Item = &'c str>) -> String {
        let mut identifiers = candidates.into_iter().map(identifier);
        let base = identifiers.find(|name| name.starts_with(char::is_alphabetic)).unwrap_or_else(|| "buffer".into());
        loop {
            let uses = self.uses.entry(base.clone()).or_default();
            *uses += 1;
            let name = if *uses == 1 { base.clone() } else { format!("{base}_{uses}") };
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_programs_names_become_distinct_identifiers() {
        let mut names = Names::default();
        assert_eq!(names.new_name(["(wgpu internal) Zero: init", "x"]), "wgpu_internal_Zero_init");
        assert_eq!(names.new_name(["", "0:1", "sums_2"]), "sums_2");
        assert_eq!([names.new_name(["sums"]), names.new_name(["sums"])], ["sums", "sums_3"]);
        assert_eq!(names.new_name(["数据"]), "buffer");
        assert_eq!([file_stem("../a\\b/blur.comp"), file_stem("../..")], ["blur", "kernel"]);
    }
}
