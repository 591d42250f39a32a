//! The public error type.

use std::fmt;

pub(super) type Result<T> = std::result::Result<T, Error>;

/// Why a file could not be run. It prints like a compiler's error.
#[derive(Clone)]
pub struct Error(pub(super) lanescope_core::base::error::Error);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

/// A test that fails with `?` prints this, so it is the same readable text.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self(cause.into())
    }
}
