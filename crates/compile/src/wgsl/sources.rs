//! Finds and reads the files that make up one WGSL shader, and keeps what the passes learn about them.

use std::collections::{BTreeSet, HashMap};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use lanescope_core::base::error::Result;
use lanescope_core::files::{FilePath, Files};
use lanescope_core::shader::Request;

use super::mapped::MappedText;
use super::missing::Skipped;
use super::preprocess::Work;
use crate::external::include_search;

/// A folder that holds one of these is the top of a project.
const PROJECT_MARKS: [&str; 2] = [".git", ".hg"];

pub struct File {
    /// The path by which it was first read.
    pub path: FilePath,
    pub source: MappedText,
}

pub struct Sources<'a> {
    pub request: &'a Request,
    pub files: &'a Files,
    /// Each file under its canonical path, so that two ways to one file give the same [`File`].
    read: HashMap<FilePath, Rc<File>>,
    /// What is declared in the code that conditions left out.
    pub skipped: Skipped,
    /// The names that were looked up as defines or constants.
    pub consulted: BTreeSet<String>,
    /// The texts of `#warning` directives.
    pub remarks: BTreeSet<String>,
    pub work: Work,
}

impl<'a> Sources<'a> {
    pub fn new(request: &'a Request, files: &'a Files) -> Self {
        Self {
            request,
            files,
            read: HashMap::new(),
            skipped: Skipped::default(),
            consulted: BTreeSet::new(),
            remarks: BTreeSet::new(),
            work: Work::default(),
        }
    }

    pub fn read(&mut self, path: &FilePath) -> Result<Rc<File>> {
        let canonical_path = path.canonical();
        if let Some(file) = self.read.get(&canonical_path) {
            return Ok(file.clone());
        }
        let file = Rc::new(File { path: path.clone(), source: MappedText::of(self.files.text(path)?) });
        self.read.insert(canonical_path, file.clone());
        Ok(file)
    }

    pub fn has_read(&self, path: &FilePath) -> bool {
        self.read.contains_key(&path.canonical())
    }

    /// The files that were read, apart from the shader itself.
    pub fn included(&self) -> Vec<FilePath> {
        let mut paths: Vec<FilePath> = self.read.values().map(|file| file.path.clone()).collect();
        paths.retain(|path| *path != self.request.shader);
        paths.sort();
        paths
    }

    /// Looks for an included file beside `includer`, beside the shader, and in the include folders.
    pub fn find_include(&self, name: &str, includer: &FilePath) -> Option<FilePath> {
        let mut folders = vec![folder_of(includer), folder_of(&self.request.shader)];
        folders.extend(self.request.includes.iter().cloned());
        let folders: Vec<&Path> = folders.iter().map(PathBuf::as_path).collect();
        include_search::find(name, &folders).map(FilePath::Disk)
    }

    /// The file `name` in the first of the folders that has it.
    pub fn find_in(&self, folders: &[PathBuf], name: &str) -> Option<FilePath> {
        let name = name.replace('\\', "/");
        for folder in folders {
            let path = folder.join(&name);
            if path.is_file() || self.files.is_edited(&FilePath::Disk(path.clone())) {
                return Some(FilePath::Disk(path));
            }
        }
        None
    }

    /// The shader's folder and those above it, nearest first, as far as the top of its repository.
    pub fn enclosing_folders(&self) -> Vec<PathBuf> {
        let mut folder = folder_of(&self.request.shader);
        let levels = folder.join(".").canonicalize().map_or(1, |whole| whole.ancestors().count());
        let mut folders = Vec::new();
        for _ in 0..levels {
            folders.push(folder.clone());
            if PROJECT_MARKS.iter().any(|mark| folder.join(mark).exists()) {
                break;
            }
            folder = folder_above(&folder);
        }
        folders
    }
}

/// The folder of a file. It is empty for the working folder.
pub fn folder_of(file: &FilePath) -> PathBuf {
    match file {
        FilePath::Disk(path) => path.parent().map(Path::to_path_buf).unwrap_or_default(),
        _ => PathBuf::new(),
    }
}

/// A relative path stays relative, so that the names of files stay short.
pub fn folder_above(folder: &Path) -> PathBuf {
    match (folder.components().next_back(), folder.parent()) {
        (Some(Component::Normal(_)), Some(parent)) => parent.into(),
        _ => folder.join(".."),
    }
}

/// What a folder holds, in the order of the names. A folder that cannot be listed holds nothing.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = folder.join(".").read_dir() else {
        return Vec::new();
    };
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| folder.join(entry.file_name())).collect();
    paths.sort();
    paths
}

pub fn is_wgsl_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wgsl")) && path.is_file()
}
