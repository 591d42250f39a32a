//! Finds and runs the compilers that are programs of their own.

mod edited_includes;
mod invocation;
pub mod supervisor;
mod tool;

pub use self::invocation::{Failure, Invocation, LoggedError};
pub use self::tool::Tool;
