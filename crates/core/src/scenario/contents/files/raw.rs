//! Files of raw bytes, which are the buffer as the device sees it, padding included.

use super::{numpy, spreadsheet};
use crate::base::error::{Error, Result, bail, counted};
use crate::files::{FilePath, decode};
use crate::scenario::contents::data::{BufferData, Payload, RawSource, buffer_size};
use crate::values::layout::Layout;

/// How much of a file is looked at, to tell whether it is text.
const SAMPLE_BYTES: usize = 4096;

/// A host program may pad a struct to a multiple of this size, as the rules for uniform buffers do.
const STRUCT_ALIGNMENT: u64 = 16;

/// Takes the bytes of a file, unless they do not fit the type or seem to be another kind of file.
pub fn read(bytes: Vec<u8>, path: &FilePath, layout: &Layout) -> Result<BufferData> {
    let extension = path.extension();
    if bytes.starts_with(numpy::MAGIC) {
        bail!("this is a NumPy array; end its name in .npy");
    }
    let fits = fits_exactly(bytes.len(), layout);
    let text = start_as_text(&bytes).unwrap_or_default();
    let is_table = spreadsheet::has_row_of_numbers(&text);

    // Programs write both text and bytes to .dat files. The other extensions do promise bytes, and those bytes may
    // well be text, such as the input of a parser.
    if is_table && (extension == "dat" || !fits) {
        let error = Error::new(format!("this file is text, and a .{extension} file is read as raw bytes"));
        return Err(error.help("end its name in .txt to read its numbers, or in .bin if its bytes are meant"));
    }
    if !fits {
        let error = Error::new(format!("its {} do not make up a whole `{layout}`", counted(bytes.len(), "byte")));
        return Err(match layout.runtime_array() {
            Some(array) => {
                error.help(format!("an element takes {}, with any padding", counted(array.list.stride, "byte")))
            }
            None => error,
        });
    }

    let mut data = as_it_is(bytes, path, layout);
    let has_words = text.contains([' ', '\n']) && text.contains(char::is_alphanumeric);
    if is_table || has_words {
        data.remarks.push("this looks like text, but is read as raw bytes; a table's name ends in .txt or .csv".into());
    }
    Ok(data)
}

pub fn as_it_is(bytes: Vec<u8>, path: &FilePath, layout: &Layout) -> BufferData {
    let runtime_len = layout.runtime_array_len(bytes.len());
    let raw_source = Some(RawSource { name: path.short_name(), len: bytes.len() });
    BufferData { raw_source, ..BufferData::new(Payload::Bytes(bytes), runtime_len) }
}

/// Whether a buffer of this size ends where an element of its runtime array does, or where its fixed type does.
fn fits_exactly(size: usize, layout: &Layout) -> bool {
    let whole_size = buffer_size(layout, layout.runtime_array_len(size).into());
    if layout.runtime_array().is_some() {
        return size as u64 == whole_size;
    }
    (whole_size..=whole_size.next_multiple_of(STRUCT_ALIGNMENT)).contains(&(size as u64))
}

/// The start of a file, if that is nothing but text.
fn start_as_text(bytes: &[u8]) -> Option<String> {
    let mut text = decode(&bytes[..bytes.len().min(SAMPLE_BYTES)]);
    if bytes.len() > SAMPLE_BYTES {
        // The sample may end in the middle of a character.
        text.pop();
    }
    text.chars().all(is_printable).then_some(text)
}

fn is_printable(character: char) -> bool {
    match character {
        '\n' | '\t' => true,
        char::REPLACEMENT_CHARACTER => false,
        _ => !character.is_control(),
    }
}
