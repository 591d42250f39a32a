//! Small parts that every other module uses. They know nothing of kernels.

pub mod diagnostic;
pub mod error;
pub mod finding_kind;
pub mod index;
pub mod limits;
pub mod named;
pub mod printable;
pub mod progress;
pub mod random;
pub mod source_file;
pub mod span;
