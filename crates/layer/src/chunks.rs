//! Stores the contents of buffers and images. Most dispatches change little, so most chunks are there already.

use std::fs::{File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use crate::counters::Counter;
use crate::journal::{CHUNK_BYTES, Contents};

static ZEROS: [u8; CHUNK_BYTES] = [0; CHUNK_BYTES];

pub struct ChunkFile {
    file: File,
    /// Where each chunk that this process has stored starts, by its hash.
    starts: FxHashMap<u128, u64>,
}

impl ChunkFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = OpenOptions::new().write(true).create(true).truncate(false).open(path)?;
        Ok(Self { file, starts: FxHashMap::default() })
    }

    /// Returns `None` if the file, whose length is `size`, would grow past `max_bytes`.
    pub fn store(&mut self, data: &[u8], size: &Counter, max_bytes: u64) -> io::Result<Option<Contents>> {
        let mut chunks = Vec::new();
        for chunk in data.chunks(CHUNK_BYTES) {
            if chunk == &ZEROS[..chunk.len()] {
                chunks.push(None);
                continue;
            }
            let hash = xxh3_128(chunk);
            if !self.starts.contains_key(&hash) {
                if size.get() + chunk.len() as u64 > max_bytes {
                    return Ok(None);
                }
                let start = size.add(chunk.len() as u64);
                self.file.seek(SeekFrom::Start(start))?;
                self.file.write_all(chunk)?;
                self.starts.insert(hash, start);
            }
            chunks.push(Some(self.starts[&hash]));
        }
        Ok(Some(Contents { bytes: data.len() as u64, chunks }))
    }
}
