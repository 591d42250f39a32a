//! The recording, as one process of the program takes part in it.

use std::collections::VecDeque;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::sync::LazyLock;

use parking_lot::Mutex;

use crate::chunks::ChunkFile;
use crate::counters::SharedCounters;
use crate::journal::{Contents, Entry, Limit, Transfer};
use crate::settings::{FOLDER_VARIABLE, JournalFolder, Settings};

/// Only this many of the latest transfers are remembered. What an older one wrote is recorded as plain data.
const MAX_TRANSFERS: usize = 4096;

/// It is `None` in a process that has outlived the recording. The layer then passes every call on, and does no more.
pub static SESSION: LazyLock<Option<Session>> = LazyLock::new(|| Session::open().ok());

pub struct Session {
    pub settings: Settings,
    pub counters: SharedCounters,
    /// It is held from a dispatch's inputs to its outputs, so that recorded dispatches run one at a time.
    pub turn: Mutex<()>,
    folder: JournalFolder,
    entries: File,
    chunks: Mutex<ChunkFile>,
    transfers: Mutex<VecDeque<Transfer>>,
}

/// A number that no other device, buffer or image of the recording has.
pub fn new_object_id() -> u64 {
    SESSION.as_ref().map_or(0, |session| session.counters.objects.add(1))
}

impl Session {
    fn open() -> io::Result<Self> {
        let folder = JournalFolder(std::env::var_os(FOLDER_VARIABLE).ok_or(io::ErrorKind::NotFound)?.into());
        Ok(Self {
            settings: serde_json::from_slice(&fs::read(folder.settings())?)?,
            counters: SharedCounters::open(&folder.counters())?,
            turn: Mutex::default(),
            entries: OpenOptions::new().append(true).open(folder.entries())?,
            chunks: Mutex::new(ChunkFile::open(&folder.chunks())?),
            transfers: Mutex::default(),
            folder,
        })
    }

    pub fn is_full(&self) -> bool {
        self.counters.is_full.get() != 0
    }

    /// Whether no further dispatch can be chosen.
    fn has_ended(&self) -> bool {
        let selection = &self.settings.selection;
        let has_all_wanted = !selection.starts_paused && self.counters.wanted.get() == 0;
        self.is_full() || has_all_wanted || selection.ends_before(self.counters.seen.get())
    }

    /// Counts a dispatch that matches the selection as chosen, unless recording is paused or has reached a limit.
    pub fn choose(&self, number: u64) -> bool {
        if self.is_full() || !self.counters.wanted.take_one() {
            return false;
        }
        let chosen_before = self.counters.chosen.add(1);
        if chosen_before == self.settings.max_dispatches {
            self.write(&Entry::Full { number, limit: Limit::Dispatches });
        }
        if chosen_before >= self.settings.max_dispatches {
            self.counters.wanted.set(0);
            return false;
        }
        true
    }

    /// Ends the recording, since this dispatch's data does not fit.
    pub fn end_at_limit(&self, number: u64) {
        if self.counters.is_full.add(1) == 0 {
            self.write(&Entry::Full { number, limit: Limit::Bytes });
        }
    }

    /// An entry goes to the system in a single write. So it survives a crash, and no other process's lands inside it.
    pub fn write(&self, entry: &Entry) {
        let written = serde_json::to_vec(entry).map_err(io::Error::from).and_then(|mut line| {
            line.push(b'\n');
            (&self.entries).write_all(&line)
        });
        if let Err(cause) = written
            && self.counters.is_full.add(1) == 0
        {
            // With no journal, the program's standard error is the only place left to say so.
            let _ = writeln!(io::stderr(), "lanescope: recording has stopped, since it cannot write: {cause}");
        }
    }

    /// Returns `None` if the data does not fit within the limit on size.
    pub fn store(&self, data: &[u8]) -> io::Result<Option<Contents>> {
        self.chunks.lock().store(data, &self.counters.bytes, self.settings.max_bytes)
    }

    pub fn store_module(&self, id: &str, code: &[u8]) -> io::Result<()> {
        let path = self.folder.module(id);
        if fs::metadata(&path).is_ok_and(|file| file.len() == code.len() as u64) {
            return Ok(());
        }
        fs::write(path, code)
    }

    /// Transfers matter only if they can carry the output of a recorded dispatch, or overwrite its buffers.
    pub fn wants_transfers(&self) -> bool {
        self.counters.recorded.get() > 0 && !self.has_ended()
    }

    pub fn add_transfer(&self, transfer: Transfer) {
        let mut transfers = self.transfers.lock();
        if transfers.len() == MAX_TRANSFERS {
            transfers.pop_front();
        }
        transfers.push_back(transfer);
    }

    pub fn take_transfers(&self) -> Vec<Transfer> {
        self.transfers.lock().drain(..).collect()
    }
}
