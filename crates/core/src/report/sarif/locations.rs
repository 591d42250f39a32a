//! Turns the names of files, and lines in them, into SARIF's locations.

use std::path::{Component, Path, PathBuf, Prefix};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use crate::trace::{Trace, Witness};

/// The name under which relative URIs refer to the top of the repository.
pub const ROOT_ID: &str = "%SRCROOT%";

/// A URI can hold letters, digits and these four signs as they are.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Code scanning looks for a file from the top of the repository, wherever the command was run.
pub struct Locator {
    working_folder: PathBuf,
    /// The top of the Git repository that the working folder is in, or else that folder itself.
    root: PathBuf,
}

impl Locator {
    pub fn new(working_folder: &Path) -> Self {
        let working_folder = working_folder.canonicalize().unwrap_or_else(|_| working_folder.into());
        let root = working_folder.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&working_folder);
        Self { root: root.into(), working_folder }
    }

    /// It ends with a slash, as a base must.
    pub fn root_uri(&self) -> String {
        let uri = file_uri(&self.root);
        if uri.ends_with('/') { uri } else { uri + "/" }
    }

    pub fn file(&self, name: &str) -> Value {
        json!({ "physicalLocation": { "artifactLocation": self.artifact(name) } })
    }

    pub fn line(&self, file: &str, line: u32) -> Value {
        let mut location = self.file(file);
        location["physicalLocation"]["region"] = json!({ "startLine": line.max(1) });
        location
    }

    /// The expression that a witness is about, or else its line without the indentation.
    pub fn witness(&self, trace: &Trace, witness: &Witness) -> Value {
        let mut location = self.line(&witness.file, witness.line);
        let text = trace.source_file(&witness.file).map_or("", |file| file.line(witness.line)).trim_end();
        let whole = text.len() - text.trim_start().len()..text.len();
        let span = witness.span.clone().filter(|span| text.get(span.clone()).is_some()).unwrap_or(whole);
        if !span.is_empty() {
            let column = |offset: usize| text[..offset].encode_utf16().count() + 1;
            let region = &mut location["physicalLocation"]["region"];
            region["startColumn"] = json!(column(span.start));
            region["endLine"] = region["startLine"].clone();
            region["endColumn"] = json!(column(span.end));
            region["snippet"] = json!({ "text": text[span] });
        }
        location
    }

    /// A file that is not on the disk, such as a lesson, keeps its name.
    fn artifact(&self, name: &str) -> Value {
        let path = self.working_folder.join(name).canonicalize().unwrap_or_else(|_| name.into());
        match path.strip_prefix(&self.root) {
            Ok(relative) => json!({ "uri": uri_path(relative), "uriBaseId": ROOT_ID }),
            Err(_) if path.has_root() => json!({ "uri": file_uri(&path) }),
            Err(_) => json!({ "uri": uri_path(&path) }),
        }
    }
}

fn file_uri(path: &Path) -> String {
    format!("file:///{}", uri_path(path))
}

/// The components of a path, escaped and joined by slashes. A root adds nothing.
fn uri_path(path: &Path) -> String {
    let mut segments = Vec::new();
    for component in path.components() {
        match component {
            Component::RootDir | Component::CurDir => {}
            Component::Prefix(prefix) if let Prefix::Disk(letter) | Prefix::VerbatimDisk(letter) = prefix.kind() => {
                segments.push(format!("{}:", char::from(letter)));
            }
            _ => segments.push(percent_encode(component.as_os_str().as_encoded_bytes(), ESCAPED).to_string()),
        }
    }
    segments.join("/")
}
