//! The folder in which the window keeps things from one start to the next, and the settings in it.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::files::{make_folder, write_whole};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::arrangement::Arrangement;
use super::course::CourseProgress;
use super::recording::RecordForm;
use super::stored::v1;

const SETTINGS_FILE: &str = "settings.json";
const MAX_RECENT_FILES: usize = 10;

#[derive(Clone, Debug)]
pub struct Settings {
    /// The version of the format that the file had, which is written back as it was.
    version: u32,
    pub dark: bool,
    /// How many steps are played in a second.
    pub speed: f32,
    /// The files that were opened last, the latest first.
    pub recent: Vec<PathBuf>,
    /// How the user has arranged the panes, if at all.
    pub layout: Option<Arrangement>,
    /// The form of the Record dialog.
    pub record: RecordForm,
    pub course: CourseProgress,
    /// The style with which the Export dialog opens, as arguments of `lanescope render`.
    pub export_style: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self::from_stored(v1::Settings::default())
    }
}

impl Settings {
    pub fn add_recent(&mut self, path: PathBuf) {
        self.recent.retain(|known| *known != path);
        self.recent.insert(0, path);
        self.recent.truncate(MAX_RECENT_FILES);
    }

    fn from_stored(stored: v1::Settings) -> Self {
        let layout = Arrangement::from_json(stored.layout);
        Self {
            version: stored.version,
            dark: stored.dark,
            speed: stored.speed,
            recent: stored.recent,
            layout,
            record: stored.record.into(),
            course: CourseProgress { last: stored.last_lesson, done: stored.done_lessons.into_iter().collect() },
            export_style: stored.export_style,
        }
    }

    fn into_stored(self) -> v1::Settings {
        let layout = self.layout.map(Arrangement::into_json).unwrap_or_default();
        v1::Settings {
            version: self.version,
            dark: self.dark,
            speed: self.speed,
            recent: self.recent,
            layout,
            record: self.record.into(),
            last_lesson: self.course.last,
            done_lessons: self.course.done.into_iter().collect(),
            export_style: self.export_style,
        }
    }
}

/// The default store has no folder, and keeps nothing.
#[derive(Default)]
pub struct Store {
    pub folder: Option<PathBuf>,
}

impl Store {
    pub fn settings(&self) -> Result<Settings> {
        let Some(folder) = &self.folder else { return Ok(Settings::default()) };
        let stored = read(&folder.join(SETTINGS_FILE))?;
        Ok(stored.map(Settings::from_stored).unwrap_or_default())
    }

    /// Reads the settings afresh and applies `change`, so that what another window has changed is kept.
    pub fn change_settings(&self, change: impl FnOnce(&mut Settings)) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        let mut settings = self.settings()?;
        change(&mut settings);
        make_folder(folder)?;
        write(&folder.join(SETTINGS_FILE), &settings.into_stored())
    }
}

/// Whether an operation failed only because there is no such file.
pub fn is_absent(cause: &io::Error) -> bool {
    matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Reads a JSON file, if there is one. A damaged file is renamed, so that no later write replaces it.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let bytes = match std::fs::read(path) {
        Ok(bytes) => bytes,
        Err(cause) if is_absent(&cause) => return Ok(None),
        Err(cause) => bail!("cannot read {}: {cause}", path.display()),
    };
    match serde_json::from_slice(&bytes) {
        Ok(value) => Ok(Some(value)),
        Err(damage) => Err(set_aside(path, &damage)),
    }
}

/// Renames a damaged file, and returns the error that tells the user of it.
fn set_aside(path: &Path, damage: &serde_json::Error) -> Error {
    let mut new_path = path.with_extension("damaged");
    let mut number = 1;
    while new_path.exists() {
        number += 1;
        new_path = path.with_extension(format!("{number}.damaged"));
    }
    Error::new(match std::fs::rename(path, &new_path) {
        Ok(()) => format!("the file is damaged ({damage}), and was set aside as {}", new_path.display()),
        Err(cause) => format!("{} is damaged ({damage}), and cannot be set aside: {cause}", path.display()),
    })
}

pub fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    write_whole(path, |out| Ok(serde_json::to_writer_pretty(out, value)?))
}
