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
    let top = Item { node: &root, key_path: Vec::new() };
    let cases = items_under(&top, "cases");
    for inputs in std::iter::once(&top).chain(&cases) {
        for section in ["buffers", "expect"] {
            for entry in inputs.node.properties_of(section).unwrap_or_default() {
                if let Ok(Some(name)) = entry.value.text_of("file") {
                    let key_path = extended(&inputs.key_path, &[section, entry.name(), "file"]);
                    files.push(NamedFile { key_path, name: name.into() });
                }
            }
        }
    }
    if let Some(solution) = root.get("exercise").and_then(|exercise| exercise.get("solution")) {
        let key_path = extended(&[], &["exercise", "solution"]);
        files.push(NamedFile { key_path, name: solution.text_or_empty().into() });
    }

    let mut passes = pass_objects(&root);
    for reference in items_under(&top, "reference") {
        if let Ok(name) = reference.node.text() {
            files.push(NamedFile { key_path: reference.key_path, name: name.into() });
            continue;
        }
        for mut pass in pass_objects(reference.node) {
            pass.key_path.splice(0..0, reference.key_path.clone());
            passes.push(pass);
        }
    }
    for pass in passes {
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
