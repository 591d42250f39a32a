//! The course: the lessons and exercises that are built into the binary. Each is an ordinary scenario.

mod chapters;

use std::path::Path;

use include_dir::{Dir, include_dir};
use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::files::{FilePath, Files};

pub use self::chapters::CHAPTERS;

/// A built-in file goes by its name alone, so no two of these folders may have a file of the same name.
static FOLDERS: [Dir; 4] = [
    include_dir!("$CARGO_MANIFEST_DIR/scenarios"),
    include_dir!("$CARGO_MANIFEST_DIR/shaders"),
    include_dir!("$CARGO_MANIFEST_DIR/references"),
    include_dir!("$CARGO_MANIFEST_DIR/exercises"),
];

/// The text of a built-in scenario or shader, by its file name.
pub fn file(name: &str) -> Option<&'static str> {
    FOLDERS.iter().find_map(|folder| folder.get_file(name)?.contents_utf8())
}

/// Reads files from the disk and from the lessons.
pub fn files() -> Files {
    Files::default().with_built_in(file)
}

/// Like [`files`], but unsaved edits stand in for the files that they change.
#[cfg(feature = "gui")]
pub fn files_with_edits(edits: std::collections::BTreeMap<FilePath, String>) -> Files {
    Files::with_edits(edits).with_built_in(file)
}

/// The names of all lessons and exercises, in the order of the course.
pub fn names() -> impl Iterator<Item = &'static str> {
    CHAPTERS.iter().flat_map(chapters::Chapter::names)
}

/// The name of a file in the course, if it is in the course.
#[cfg(feature = "gui")]
pub fn name_of(file: &FilePath) -> Option<&'static str> {
    let FilePath::BuiltIn(file_name) = file else { return None };
    names().find(|&name| file_name.strip_suffix(".json") == Some(name))
}

/// What follows a lesson or an exercise in the course.
#[cfg(feature = "gui")]
pub fn after(name: &str) -> Option<&'static str> {
    names().skip_while(|&other| other != name).nth(1)
}

#[cfg(feature = "gui")]
pub fn is_exercise(name: &str) -> bool {
    CHAPTERS.iter().any(|chapter| chapter.exercises.contains(&name))
}

/// The scenario of a lesson or an exercise. The name may be in any case, and have hyphens for underscores.
pub fn path(name: &str) -> Option<FilePath> {
    let name = name.to_lowercase().replace('-', "_");
    let lesson = names().find(|known| *known == name)?;
    Some(FilePath::BuiltIn(format!("{lesson}.json")))
}

/// Finds what a user means by `file`: the file of that path if there is one, or else the lesson or exercise of
/// that name.
pub fn locate(file: &Path) -> Result<FilePath> {
    let name = file.to_string_lossy();
    if !file.is_file()
        && let Some(lesson) = path(&name)
    {
        return Ok(lesson);
    }
    if file.is_dir() {
        bail!("{name} is a folder; name a scenario, a shader or a trace in it");
    }
    if file.exists() {
        return Ok(FilePath::Disk(file.into()));
    }
    let looks_like_a_path = file.extension().is_some() || file.components().count() > 1;
    if looks_like_a_path {
        bail!(Io, "cannot read {name}: there is no such file");
    }
    Err(Error::new(format!("`{name}` is neither a file nor a lesson")).suggest(&name, names()))
}

/// A text from the top of a lesson's scenario: its `title`, or its `about`, which says what the lesson shows.
#[cfg(feature = "cli")]
fn text_field(lesson: &str, key: &str) -> String {
    let text = file(&format!("{lesson}.json")).unwrap_or_default();
    let scenario: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
    scenario[key].as_str().unwrap_or_default().into()
}

#[cfg(feature = "cli")]
pub fn title(lesson: &str) -> String {
    text_field(lesson, "title")
}

/// A sentence or two on what the lesson shows.
#[cfg(feature = "cli")]
pub fn summary(lesson: &str) -> String {
    text_field(lesson, "about")
}
