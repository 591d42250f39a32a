//! The folder in which the window keeps things between runs, and the settings in it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::stored::v1;
use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::files::{make_folder, write_whole};

const SETTINGS: &str = "settings.json";
const RECENT_FILES: usize = 10;

#[derive(Clone, Debug)]
pub struct Settings {
    pub version: u32,
    pub dark: bool,
    /// Steps a second.
    pub speed: f32,
    pub recent: Vec<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        v1::Settings::default().into()
    }
}

impl Settings {
    pub fn note_opened(&mut self, path: PathBuf) {
        self.recent.retain(|known| *known != path);
        self.recent.insert(0, path);
        self.recent.truncate(RECENT_FILES);
    }
}

/// Without a folder, nothing is kept.
pub struct Store(pub Option<PathBuf>);

impl Store {
    pub fn settings(&self) -> Result<Settings> {
        let Some(folder) = &self.0 else { return Ok(Settings::default()) };
        let stored: Option<v1::Settings> = read(&folder.join(SETTINGS))?;
        Ok(stored.unwrap_or_default().into())
    }

    /// Applies `change` to the settings as they are stored now, since another window may have changed others.
    pub fn change_settings(&self, change: impl FnOnce(&mut Settings)) -> Result<()> {
        let Some(folder) = &self.0 else { return Ok(()) };
        let mut settings = self.settings()?;
        change(&mut settings);
        make_folder(folder)?;
        write(&folder.join(SETTINGS), &v1::Settings::from(settings))
    }
}

/// Whether an operation failed only because there is no such file.
pub fn is_absent(cause: &std::io::Error) -> bool {
    matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Gives `None` if there is no such file. A damaged file is renamed, so that no later write replaces it.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let bytes = match std::fs::read(path) {
        Ok(bytes) => bytes,
        Err(cause) if is_absent(&cause) => return Ok(None),
        Err(cause) => bail!("cannot read {}: {cause}", path.display()),
    };
    let damage = match serde_json::from_slice(&bytes) {
        Ok(value) => return Ok(Some(value)),
        Err(damage) => damage,
    };
    let mut aside = path.with_extension("damaged");
    let mut number = 1;
    while aside.exists() {
        number += 1;
        aside = path.with_extension(format!("{number}.damaged"));
    }
    Err(Error::new(match std::fs::rename(path, &aside) {
        Ok(()) => format!("the file is damaged ({damage}), and was set aside as {}", aside.display()),
        Err(cause) => format!("{} is damaged ({damage}), and cannot be set aside: {cause}", path.display()),
    }))
}

pub fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    write_whole(path, |out| Ok(serde_json::to_writer_pretty(out, value)?))
}
