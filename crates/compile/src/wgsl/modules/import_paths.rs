//! Finds the modules of naga_oil, which are named by their own `#define_import_path` and may lie in any file.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;

use lanescope_core::files::syntax::{Dialect, logical_lines};
use lanescope_core::files::{FilePath, Files};

use crate::wgsl::scan::text_at;
use crate::wgsl::sources::{self, Sources};

const DIRECTIVE: &str = "define_import_path";
/// The search ends after this many files and folders.
const MAX_SEARCHED: usize = 20_000;
/// Folders of build products and downloads, which are large.
const UNSEARCHED: [&str; 2] = ["target", "node_modules"];

#[derive(Default)]
pub struct ImportPaths {
    /// The files under the shader's folder and the include folders. They are searched when the first is asked for.
    declared: Option<HashMap<String, FilePath>>,
    /// The files that were imported by their path, under the names that we gave them.
    named: HashMap<String, FilePath>,
}

impl ImportPaths {
    /// The package in which naga_oil's modules lie, as far as the linker can tell.
    pub const PREFIX: &str = "lanescope_imports";

    /// The file of a module such as `a::b`.
    pub fn find(&mut self, module: &str, sources: &Sources) -> Option<FilePath> {
        if let Some(path) = self.named.get(module) {
            return Some(path.clone());
        }
        self.declared.get_or_insert_with(|| search(sources)).get(module).cloned()
    }

    /// Makes up a module name that leads to this file.
    pub fn name_file(&mut self, path: FilePath) -> String {
        let name = format!("{}_{}", Self::PREFIX, self.named.len());
        self.named.insert(name.clone(), path);
        name
    }
}

/// The name that a file gives itself.
pub fn import_path_of(text: &str) -> Option<String> {
    if !text.contains(DIRECTIVE) {
        return None;
    }
    let lines = logical_lines(text, Dialect::Wgsl);
    let line = lines.iter().find(|line| line.is_directive() && text_at(&line.tokens, 1) == DIRECTIVE)?;
    Some(line.tokens[2..].iter().map(|token| token.text).filter(|text| *text != ";").collect())
}

/// Of two files with one name, the one in the shallower folder counts.
fn search(sources: &Sources) -> HashMap<String, FilePath> {
    // The job's own `Files` would have the window watch every file that is looked at.
    let unwatched = Files::default();
    let mut folders: VecDeque<PathBuf> = sources.request.includes.iter().cloned().collect();
    folders.push_front(sources::folder_of(&sources.request.shader));
    let mut found = HashMap::new();
    let mut searched = 0;
    while searched < MAX_SEARCHED
        && let Some(folder) = folders.pop_front()
    {
        for path in sources::list(&folder) {
            searched += 1;
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if sources::is_wgsl_file(&path) {
                let path = FilePath::Disk(path);
                if let Ok(file) = unwatched.text(&path)
                    && let Some(module) = import_path_of(&file.text)
                {
                    found.entry(module).or_insert(path);
                }
            } else if !name.starts_with('.') && !UNSEARCHED.contains(&&*name) && path.is_dir() {
                folders.push_back(path);
            }
        }
    }
    found
}
