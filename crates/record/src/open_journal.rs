//! The journal's folder, from its creation until its scenario is written.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::files::make_folder;
use lanescope_layer::counters::SharedCounters;
use lanescope_layer::settings::{JournalFolder, Settings};

use crate::convert::{Converter, Thoroughness};
use crate::environment::UnpackedLayer;
use crate::folder::io_error;
use crate::journal::Journal;
use crate::remarks;
use crate::summary::{ListedDispatch, Summary};

/// The journal's folder, inside that of the recording.
const JOURNAL: &str = "lanescope-journal";

/// Completes a recording whose own process was killed, if the folder has one.
pub fn finish_interrupted(folder: &Path) -> Result<Option<Summary>> {
    let journal = JournalFolder(folder.join(JOURNAL));
    let Ok(settings) = fs::read(journal.settings()) else { return Ok(None) };
    let settings = serde_json::from_slice(&settings)
        .map_err(|_| Error::new(format!("{} is damaged", journal.0.display())).help("remove that folder"))?;
    OpenJournal::open(journal, Some(folder), settings)?.finish().map(Some)
}

/// A journal that this process has to itself.
pub struct OpenJournal {
    pub folder: JournalFolder,
    settings: Settings,
    pub counters: Arc<SharedCounters>,
    /// There is none if the dispatches are only listed.
    converter: Option<Converter>,
    _lock: File,
}

impl OpenJournal {
    pub fn create(output: Option<&Path>, layer: &UnpackedLayer, settings: Settings) -> Result<Self> {
        let path = output.map_or_else(|| layer.library().with_file_name(JOURNAL), |folder| folder.join(JOURNAL));
        make_folder(&path)?;
        // The program may change its working folder.
        let folder = JournalFolder(std::path::absolute(&path)?);
        let write =
            |path: PathBuf, text: String| fs::write(&path, text).map_err(|cause| io_error("write", &path, &cause));
        for empty in [folder.entries(), folder.chunks(), folder.counters()] {
            write(empty, String::new())?;
        }
        write(folder.settings(), serde_json::to_string(&settings).map_err(std::io::Error::from)?)?;
        Self::open(folder, output, settings)
    }

    fn open(folder: JournalFolder, output: Option<&Path>, settings: Settings) -> Result<Self> {
        let path = folder.0.join("lock");
        let lock = File::create(&path).map_err(|cause| io_error("write", &path, &cause))?;
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            let message = format!("another recording is being written to {}", output.unwrap_or(&folder.0).display());
            return Err(Error::of_kind(ErrorKind::Io, message).help("wait for it, or choose another folder"));
        }
        let counters =
            SharedCounters::open(&folder.counters()).map_err(|cause| io_error("open", &folder.counters(), &cause))?;
        let converter = output.map(|output| Converter::new(folder.clone(), output.into(), settings.clone()));
        Ok(Self { folder, settings, counters: Arc::new(counters), converter, _lock: lock })
    }

    pub fn summarize(&mut self, thoroughness: Thoroughness) -> Result<Summary> {
        let journal = Journal::read(&self.folder)?;
        let mut summary = match &mut self.converter {
            Some(converter) => converter.write(&journal, thoroughness)?,
            None => {
                Summary { dispatches: journal.listed.iter().map(ListedDispatch::from).collect(), ..Summary::default() }
            }
        };
        summary.seen = self.counters.seen.get();
        if self.counters.chosen.get() == 0 {
            summary.remarks.push(remarks::on_empty(&journal, &self.settings, summary.seen));
        }
        Ok(summary)
    }

    /// If this fails, the journal stays, so that it can be finished later.
    pub fn finish(&mut self) -> Result<Summary> {
        // A process that the program has left behind must add no more.
        self.counters.is_full.set(1);
        let summary = self.summarize(Thoroughness::Final)?;
        self.remove();
        Ok(summary)
    }

    pub fn remove(&self) {
        if let Err(cause) = fs::remove_file(self.folder.settings()).and_then(|()| fs::remove_dir_all(&self.folder.0)) {
            log::warn!("cannot remove {}: {cause}", self.folder.0.display());
        }
    }
}
