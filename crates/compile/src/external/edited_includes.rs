//! Lets `slangc` see the unsaved edits of the files that a shader imports.
//!
//! The compiler reads those files from disk. So if one has an edit, all are copied into a *mirror*, which has the same
//! tree of folders as the disk and is searched first. Each copy starts with a `#line` directive, so errors and debug
//! information still name the original.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use lanescope_core::files::syntax::{self, Dialect, Token, TokenKind};
use lanescope_core::files::{FilePath, Files};

/// The words that are followed by the name of a module and a semicolon.
const IMPORT_WORDS: [&str; 3] = ["import", "__import", "__include"];

/// The texts of the files that a shader may read, by canonical path, which is how `slangc` names them.
#[derive(Default)]
pub struct EditedIncludes {
    texts: BTreeMap<PathBuf, String>,
}

impl EditedIncludes {
    /// Follows the directives of `source` through the search `folders`. The result is empty unless a file is edited.
    ///
    /// Macros are not expanded, and a name stands for each file that it could mean, so the compiler still chooses.
    pub fn find(source: &str, folders: &[PathBuf], files: &Files) -> Self {
        let mut found = Self::default();
        if files.has_edits() {
            found.follow(source, folders, files);
        }
        if found.paths().any(|path| files.is_edited(&path)) { found } else { Self::default() }
    }

    fn follow(&mut self, source: &str, folders: &[PathBuf], files: &Files) {
        let mut pending = candidates(source, folders.iter().map(PathBuf::as_path));
        while let Some(path) = pending.pop() {
            // `#line` has no way to write a quotation mark in a file name.
            if self.texts.contains_key(&path) || path.to_string_lossy().contains('"') {
                continue;
            }
            // A file that cannot be read is left to the compiler, which says so if it needs the file.
            let Ok(file) = files.text(&FilePath::Disk(path.clone())) else { continue };
            pending.extend(candidates(&file.text, folders.iter().map(PathBuf::as_path).chain(path.parent())));
            self.texts.insert(path, file.text);
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = FilePath> {
        self.texts.keys().cloned().map(FilePath::Disk)
    }

    /// Writes the copies under `mirror`, and returns the folders to search in the place of `folders`.
    pub fn write(&self, mirror: &Path, folders: &[PathBuf]) -> io::Result<Vec<PathBuf>> {
        if self.texts.is_empty() {
            return Ok(folders.to_vec());
        }
        for (path, text) in &self.texts {
            let copy = mirrored(mirror, path);
            fs::create_dir_all(copy.parent().unwrap_or(mirror))?;
            fs::write(copy, format!("#line 1 \"{}\"\n{text}", path.display()))?;
        }

        let mut searched = Vec::new();
        for folder in folders.iter().filter_map(|folder| folder.canonicalize().ok()) {
            let copy = mirrored(mirror, &folder);
            fs::create_dir_all(&copy)?;
            searched.push(copy);
        }
        // A file whose name comes from a macro has no copy, and may lie beside the file that includes it.
        searched.extend_from_slice(folders);
        for folder in self.texts.keys().filter_map(|path| path.parent()) {
            if !searched.iter().any(|known| known == folder) {
                searched.push(folder.into());
            }
        }
        Ok(searched)
    }
}

/// The place of a canonical path in the mirror.
fn mirrored(mirror: &Path, path: &Path) -> PathBuf {
    let mut copy = mirror.to_owned();
    copy.extend(path.components().filter(|part| matches!(part, Component::Normal(_))));
    copy
}

/// The canonical paths of the files in `folders` that a text names.
fn candidates<'f>(text: &str, folders: impl Iterator<Item = &'f Path>) -> Vec<PathBuf> {
    let names = named_files(text);
    let mut paths = Vec::new();
    for folder in folders {
        paths.extend(names.iter().filter_map(|name| folder.join(name).canonicalize().ok()));
    }
    paths.retain(|path| path.is_file());
    paths
}

/// The relative paths that the `#include`s and `import`s of a text may mean.
fn named_files(text: &str) -> Vec<String> {
    let tokens = syntax::code(text, Dialect::C);
    let mut names = Vec::new();
    for (index, word) in tokens.iter().enumerate() {
        let is_import = IMPORT_WORDS.contains(&word.text);
        if !is_import && word.text != "include" {
            continue;
        }
        let name = match &tokens[index + 1..] {
            [name, ..] if name.kind == TokenKind::String => name.text.trim_matches('"').replace('\\', "/"),
            [Token { text: "<", .. }, rest @ ..] => joined_until(rest, ">"),
            rest if is_import => joined_until(rest, ";").replace('.', "/"),
            _ => continue,
        };
        if is_import {
            names.push(format!("{name}.slang"));
            names.push(format!("{}.slang", name.replace('_', "-")));
        }
        names.push(name);
    }
    names
}

fn joined_until(tokens: &[Token], end: &str) -> String {
    tokens.iter().map(|token| token.text).take_while(|&text| text != end).collect()
}
