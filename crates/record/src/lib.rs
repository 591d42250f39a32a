//! Runs a program under Lanescope's Vulkan layer, and writes the dispatches that the layer records as a scenario.
//!
//! This crate is an inner part of the `lanescope` package, and changes with every release. The stable API is there.

mod convert;
mod environment;
mod folder;
mod journal;
mod keys;
mod numbers;
mod open_journal;
mod recorder;
mod remarks;
mod source;
mod summary;

pub use lanescope_layer::settings::Selection;

pub use self::folder::{SCENARIO_FILE, scenarios_in};
pub use self::numbers::parse_numbers;
pub use self::open_journal::finish_interrupted;
pub use self::recorder::{Counts, DEFAULT_MAX_BYTES, Recorder, Remote, Request};
pub use self::source::{Earlier, Source, use_sources};
pub use self::summary::{ListedDispatch, Summary};
