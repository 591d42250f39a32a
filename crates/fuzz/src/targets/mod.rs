//! One module for each kind of input.

pub mod data;
pub mod directives;
pub mod preprocessor;
mod samples;
pub mod scenario;
pub mod spirv;
pub mod trace;
pub mod watch;
pub mod wgsl;
