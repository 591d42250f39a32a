//! The paths that a scenario names: which are allowed, and where they lead.

use std::path::Path;

use crate::base::error::{ErrorKind, Result};
use crate::files::FilePath;
use crate::scenario::json::JsonNode;
use crate::scenario::pattern::pattern;

/// Matches a URL, and the name of a share such as `\\host\folder`, which Windows would open over the network.
pub(super) const REMOTE_PATTERN: &str = r"^([\\/]{2}[^?]|[\\/]{2}\?[\\/][Uu][Nn][Cc]|[A-Za-z]{2,}://)";

/// Refuses a path that is not on this machine, or that has lost a character on its way into the file.
pub(super) fn validate(node: &JsonNode) -> Result<()> {
    let path = node.text()?;
    // Compiling a pattern takes a noticeable part of a short run, and most paths need none.
    if (path.contains("//") || path.contains('\\')) && pattern!(REMOTE_PATTERN).is_match(path) {
        return Err(node.error("a scenario cannot name a place on the network").help("copy it beside the scenario"));
    }
    if has_unescaped_backslash(node) {
        return Err(node.error("in JSON, a single backslash starts an escape").help(r"separate folders with / or \\"));
    }
    if path.contains(char::REPLACEMENT_CHARACTER) {
        return Err(node.error("this path has a character that is not UTF-8").help("save the scenario as UTF-8"));
    }
    Ok(())
}

/// Whether a backslash was meant to separate folders, but reads as an escape: `"data\test.csv"` contains a tab.
fn has_unescaped_backslash(node: &JsonNode) -> bool {
    node.source_text().contains('\\') && pattern!(r#"^"(?:[^"\\]|\\["\\/u])*\\[^"\\/u]"#).is_match(node.source_text())
}

/// The file that `node` names, relative to the scenario. It must exist.
pub fn existing_file(scenario: &FilePath, node: &JsonNode) -> Result<FilePath> {
    resolve(scenario, node, Path::exists, "file")
}

/// The folder that `node` names, relative to the scenario. It must exist.
pub fn existing_folder(scenario: &FilePath, node: &JsonNode) -> Result<FilePath> {
    resolve(scenario, node, Path::is_dir, "folder")
}

fn resolve(scenario: &FilePath, node: &JsonNode, exists: fn(&Path) -> bool, noun: &str) -> Result<FilePath> {
    let resolved = scenario.sibling(node.text()?);
    if let FilePath::Disk(path) = &resolved
        && !exists(path)
    {
        let message = format!("cannot read {}: there is no such {noun}", path.display());
        return Err(node.error_of_kind(ErrorKind::Io, message).help("paths are relative to the scenario's own folder"));
    }
    Ok(resolved)
}
