//! The standard streams, with errors that say which one failed.

use std::io::{self, Write};

/// Adds its name to the errors of a stream, so that they can be passed on with `?`.
pub struct Stream<W> {
    name: &'static str,
    inner: W,
}

pub fn stdout() -> Stream<io::Stdout> {
    Stream { name: "the output to stdout", inner: io::stdout() }
}

pub fn stderr() -> Stream<io::Stderr> {
    Stream { name: "a note to stderr", inner: io::stderr() }
}

impl<W> Stream<W> {
    pub fn failed(&self, cause: io::Error) -> io::Error {
        io::Error::new(cause.kind(), format!("cannot write {}: {cause}", self.name))
    }
}

impl<W: Write> Write for Stream<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner.write(bytes).map_err(|cause| self.failed(cause))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush().map_err(|cause| self.failed(cause))
    }
}
