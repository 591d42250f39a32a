//! Reads what the layer has written so far. The program may be running, or may have died in the middle of a line.

use std::collections::HashMap;
use std::fs;

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_layer::journal::{Contents, Dispatch, Entry, Heading, Limit};
use lanescope_layer::settings::JournalFolder;

#[derive(Default)]
pub struct Journal {
    /// The names of the devices that the program has created, each once.
    pub devices: Vec<String>,
    pub listed: Vec<Heading>,
    /// They are in the order in which they ran.
    pub recorded: Vec<Recorded>,
    pub left_out: Vec<LeftOut>,
    pub end: Option<End>,
    pub chunks: Vec<u8>,
}

pub struct Recorded {
    pub dispatch: Dispatch,
    /// What the device left in each resource that the dispatch could write. It is `None` if the dispatch never ended.
    pub outputs: Option<Vec<Option<Contents>>>,
}

#[derive(Clone)]
pub struct LeftOut {
    pub heading: Heading,
    pub reason: String,
}

/// The first dispatch that a limit has kept out.
pub struct End {
    pub number: u64,
    pub limit: Limit,
}

impl Journal {
    pub fn read(folder: &JournalFolder) -> Result<Self> {
        let read = |path: std::path::PathBuf| {
            fs::read(&path)
                .map_err(|cause| Error::of_kind(ErrorKind::Io, format!("cannot read {}: {cause}", path.display())))
        };
        // The data of an entry is written before the entry, and so must be read after it.
        let lines = read(folder.entries())?;
        let mut journal = Self { chunks: read(folder.chunks())?, ..Self::default() };

        let mut positions = HashMap::new();
        for line in lines.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()) {
            match serde_json::from_slice(line) {
                Ok(entry) => journal.add(entry, &mut positions),
                Err(cause) => log::debug!("skipping a line of the journal that was cut short: {cause}"),
            }
        }
        for left_out in &journal.left_out {
            positions.remove(&left_out.heading.number);
        }
        journal.recorded.retain(|recorded| positions.contains_key(&recorded.dispatch.heading.number));
        journal.listed.sort_by_key(|heading| heading.number);
        Ok(journal)
    }

    /// `positions` has the place in `recorded` of each dispatch, by its number.
    fn add(&mut self, entry: Entry, positions: &mut HashMap<u64, usize>) {
        match entry {
            Entry::Device { name } if self.devices.contains(&name) => {}
            Entry::Device { name } => self.devices.push(name),
            Entry::Listed(heading) => self.listed.push(heading),
            Entry::Started(dispatch) => {
                positions.insert(dispatch.heading.number, self.recorded.len());
                self.recorded.push(Recorded { dispatch: *dispatch, outputs: None });
            }
            Entry::Finished { number, outputs } => {
                if let Some(&position) = positions.get(&number) {
                    self.recorded[position].outputs = Some(outputs);
                }
            }
            Entry::LeftOut { heading, reason } => self.left_out.push(LeftOut { heading, reason }),
            Entry::Full { number, limit } => self.end = Some(End { number, limit }),
        }
    }
}
