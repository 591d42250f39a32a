//! A section is a `u64` length in bytes, followed by that many bytes.

use std::io::{self, Read, Write};

/// The most items that are read at once.
const ITEMS_PER_READ: usize = 1 << 16;

const _: () = assert!(cfg!(target_endian = "little"), "columns are written as they lie in memory");

pub fn write_section(out: &mut dyn Write, bytes: &[u8]) -> io::Result<()> {
    out.write_all(&(bytes.len() as u64).to_le_bytes())?;
    out.write_all(bytes)
}

pub fn write_words(out: &mut dyn Write, words: impl Iterator<Item = u32>) -> io::Result<()> {
    let words: Vec<u32> = words.collect();
    write_section(out, bytemuck::cast_slice(&words))
}

/// Reads sections, up to a limit on their total size.
pub struct SectionReader<R> {
    input: R,
    bytes_left: u64,
}

impl<R: Read> SectionReader<R> {
    pub fn new(input: R, max_bytes: u64) -> Self {
        Self { input, bytes_left: max_bytes }
    }

    /// Reads the next section as a list of `T`. The error is `FileTooLarge` if the section would pass the limit.
    pub fn read<T: bytemuck::Pod>(&mut self) -> io::Result<Vec<T>> {
        let mut length = [0; 8];
        self.input.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        if length > self.bytes_left {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes_left -= length;
        if length % size_of::<T>() as u64 != 0 {
            return Err(io::Error::other("a section has an odd length"));
        }

        // Memory is touched only as the bytes arrive, since a corrupt length may promise far more than there is.
        let count = length as usize / size_of::<T>();
        let mut items = Vec::new();
        items.try_reserve_exact(count)?;
        while items.len() < count {
            let start = items.len();
            let more = ITEMS_PER_READ.min(count - start);
            items.resize(start + more, T::zeroed());
            self.input.read_exact(bytemuck::cast_slice_mut(&mut items[start..]))?;
        }
        Ok(items)
    }

    /// Checks that nothing follows the last section. Reading to the end is also what makes zstd test its checksum.
    pub fn finish(mut self) -> io::Result<()> {
        if self.input.read(&mut [0])? != 0 {
            return Err(io::Error::other("it goes on after its end"));
        }
        Ok(())
    }
}
