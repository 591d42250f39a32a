//! Finds the files that a scenario names. They must be named anew when it is saved to another folder.

use super::passes::{Item, items_under, pass_objects};
use super::text::{KeyPath, extended};
use super::typed;

/// A file or folder that the scenario names.
#[derive(Debug)]
pub struct NamedFile {
    pub key_path: KeyPath,
    /// The path as it is written, which is relative to the scenario.
    pub name: String,
}

/// The data files, shaders and folders of a scenario. Text that is not JSON, such as a Slang test, names none.
pub fn named_files(text: &str) -> Vec<NamedFile> {
    let mut files = Vec::new();
    let Ok(root) = typed::parse(text) else { return files };
    for section in ["buffers", "expect"] {
        for entry in root.properties_of(section).unwrap_or_default() {
            if let Ok(Some(name)) = entry.value.text_of("file") {
                files.push(NamedFile { key_path: extended(&[], &[section, entry.name(), "file"]), name: name.into() });
            }
        }
    }
    for pass in pass_objects(&root) {
        for transfer in items_under(&pass, "transfers") {
            if let Ok(Some(name)) = transfer.node.text_of("file") {
                files.push(NamedFile { key_path: extended(&transfer.key_path, &["file"]), name: name.into() });
            }
        }
        for key in ["shader", "include", "force_include"] {
            for Item { node, key_path } in items_under(&pass, key) {
                files.push(NamedFile { key_path, name: node.text_or_empty().into() });
            }
        }
    }
    files
}
