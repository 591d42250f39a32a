//! Reads the shader or scenario that is piped in, when a command is given `-` for a file.

use std::io::{self, Read};

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::base::limits::{Limits, MIB};
use lanescope_core::files::{FilePath, decode};
use lanescope_core::run::Options;

/// What stands for standard input on the command line.
pub const NAME: &str = "-";

/// Reads it to its end.
pub fn read(limits: &Limits) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Err(cause) = io::stdin().take(limits.file_bytes + 1).read_to_end(&mut bytes) {
        return Err(Error::of_kind(ErrorKind::Io, format!("cannot read standard input: {cause}")));
    }
    if bytes.len() as u64 > limits.file_bytes {
        let message = format!("standard input is larger than the limit of {} MiB", limits.file_bytes / MIB);
        return Err(Error::of_kind(ErrorKind::Limit, message).help("--max-file-mib raises it"));
    }
    Ok(bytes)
}

/// The file that the input is taken for. It is in the working directory, so the paths in it start from there.
pub fn path(bytes: &[u8], options: &Options) -> Result<FilePath> {
    // No shader starts with a brace.
    if decode(bytes).trim_start().starts_with('{') {
        return Ok(FilePath::Disk("<stdin>.json".into()));
    }
    if options.overrides.language.is_none() {
        return Err(Error::new("cannot tell the language of standard input").help("name it with --language"));
    }
    Ok(FilePath::Disk("<stdin>".into()))
}
