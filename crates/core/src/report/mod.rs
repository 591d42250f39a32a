//! Describes traces in words, in JSON and in SARIF, for the commands, the library and the window.

pub mod check;
pub mod cost;
pub mod json;
mod labels;
mod pass_constants;
pub mod sarif;
pub mod text;

pub use self::labels::{label, machine_options, place};
pub use self::pass_constants::varying_constants;
