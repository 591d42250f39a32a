//! The public error type.

use std::fmt;

use lanescope_core::base::error;

pub(super) type Result<T> = std::result::Result<T, Error>;

/// Why a file could not be run. It prints like a compiler's error.
#[derive(Clone)]
pub struct Error {
    inner: error::Error,
}

impl Error {
    /// This is not a `From` implementation, which would make the inner type part of the public API.
    pub(super) fn wrap(inner: error::Error) -> Self {
        Self { inner }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.inner, f)
    }
}

/// A test that fails with `?` prints this, so it is the same readable text.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.inner, f)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::wrap(cause.into())
    }
}
