//! Finds and runs the compilers that are programs of their own.

mod edited_includes;
pub mod include_search;
mod invocation;
mod missing_defines;
mod sources;
pub mod supervisor;
mod tool;

pub use self::invocation::{Failure, Invocation, LoggedError};
pub use self::sources::Sources;
pub use self::tool::Tool;
