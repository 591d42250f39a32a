//! The header of a `.npy` file: a Python dictionary that gives the array's type, order and shape.
//!
//! The file starts with [`MAGIC`], two bytes of version, and the length of the header. That length takes two bytes in
//! version 1, and four in versions 2 and 3.

use encoding_rs::mem::decode_latin1;
use npyz::NpyHeader;

use crate::base::error::{Error, Result, bail};
use crate::scenario::pattern::pattern;

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy itself reads no header that is longer than this.
const MAX_HEADER_BYTES: usize = 10_000;

/// How deep the brackets of a header may nest. npyz's parser recurses into each.
const MAX_NESTING: u32 = 8;

/// The first version whose header is UTF-8. In earlier ones it is Latin-1.
const UTF8_VERSION: u8 = 3;

/// What comes before the header.
struct Preamble<'f> {
    major_version: u8,
    header_len: usize,
    /// The header and the data.
    rest: &'f [u8],
}

/// Splits a file into its header and its data.
pub fn split(file: &[u8]) -> Result<(NpyHeader, &[u8])> {
    let Preamble { major_version, header_len, rest } = read_preamble(file)?;
    if header_len > rest.len() || header_len > MAX_HEADER_BYTES {
        bail!("its header is cut short or too long");
    }
    let (header, data) = rest.split_at(header_len);

    // npyz takes a header's brackets and numbers on trust, and would not survive some.
    let text = if major_version < UTF8_VERSION { decode_latin1(header) } else { String::from_utf8_lossy(header) };
    check_nesting(&text)?;
    check_shape(&text)?;

    // npyz reads only UTF-8, so it gets the decoded header as one of version 3.
    let recoded = [MAGIC, &[UTF8_VERSION, 0], &(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
    let header = NpyHeader::from_reader(recoded.as_slice())
        .map_err(|cause| Error::new(format!("this is not a NumPy array of numbers: {cause}")))?;
    Ok((header, data))
}

fn read_preamble(file: &[u8]) -> Result<Preamble<'_>> {
    match *file.strip_prefix(MAGIC).unwrap_or_default() {
        [1, 0, low, high, ref rest @ ..] => {
            Ok(Preamble { major_version: 1, header_len: u16::from_le_bytes([low, high]).into(), rest })
        }
        [major_version @ (2 | 3), 0, a, b, c, d, ref rest @ ..] => {
            Ok(Preamble { major_version, header_len: u32::from_le_bytes([a, b, c, d]) as usize, rest })
        }
        [major, minor, _, _, _, _, ..] => {
            bail!(Unsupported, "version {major}.{minor} of NumPy's format is not supported")
        }
        _ => bail!("this is not a NumPy array; save one with `numpy.save`"),
    }
}

fn check_nesting(header: &str) -> Result<()> {
    let mut depth = 0u32;
    for character in header.chars() {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_NESTING {
            bail!(Limit, "its type nests too deep");
        }
    }
    Ok(())
}

/// Refuses a shape whose product would overflow in npyz, in whichever order it is multiplied out.
fn check_shape(header: &str) -> Result<()> {
    // If a Python dictionary has a key twice, the last one counts.
    let Some(found) = pattern!(r#"['"]shape['"]\s*:\s*\(([0-9,\s]*)\)"#).captures_iter(header).last() else {
        bail!("its header gives no shape");
    };
    let shape = &found[1];
    if product_of_nonzero_axes(shape).is_none() {
        bail!("it is cut short: its header promises a shape of ({shape})");
    }
    Ok(())
}

/// Multiplies out text such as `2, 3,`. Returns `None` if the product does not fit.
fn product_of_nonzero_axes(shape: &str) -> Option<u64> {
    let mut product = 1u64;
    for axis in shape.split(',').map(str::trim).filter(|axis| !axis.is_empty()) {
        let len: u64 = axis.parse().ok()?;
        product = product.checked_mul(len.max(1))?;
    }
    Some(product)
}
