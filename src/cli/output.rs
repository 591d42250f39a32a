//! The standard streams: whether they have colour, and errors that say which of them failed.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use lanescope_core::base::diagnostic::Colour;

/// A stream that adds its name to its errors, so that they can be passed on with `?`.
pub struct NamedStream<W> {
    /// It completes the words "cannot write".
    name: &'static str,
    inner: W,
}

/// Whether text for stdout should have colour. It should on a terminal, unless `NO_COLOR` is set.
pub fn stdout_colour() -> Colour {
    match AutoStream::choice(&io::stdout()) {
        ColorChoice::Never => Colour::Off,
        _ => Colour::On,
    }
}

pub fn stdout() -> NamedStream<AutoStream<io::Stdout>> {
    let inner = match stdout_colour() {
        Colour::On => AutoStream::auto(io::stdout()),
        // This passes bytes through. The text has no colour codes, and scanning it for them would slow a large output.
        Colour::Off => AutoStream::always_ansi(io::stdout()),
    };
    NamedStream { name: "the output to stdout", inner }
}

pub fn stderr() -> NamedStream<io::Stderr> {
    NamedStream { name: "a note to stderr", inner: io::stderr() }
}

impl<W> NamedStream<W> {
    pub fn name_in_error(&self, cause: io::Error) -> io::Error {
        io::Error::new(cause.kind(), format!("cannot write {}: {cause}", self.name))
    }
}

impl<W: Write> Write for NamedStream<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner.write(bytes).map_err(|cause| self.name_in_error(cause))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush().map_err(|cause| self.name_in_error(cause))
    }
}
