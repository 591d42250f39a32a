//! Describes traces in words and in JSON, for the commands, the library and the window.

pub mod check;
pub mod json;
mod labels;
mod pass_constants;
pub mod text;

pub use self::labels::{label, machine_options, place};
pub use self::pass_constants::varying_constants;
