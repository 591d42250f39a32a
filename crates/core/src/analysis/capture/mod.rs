//! What can be found in a GPU capture.
//!
//! The device only records. Afterwards its steps are replayed through the same checks that watch the simulator, and its
//! output is compared with that of a run without probes.

mod changed_result;
mod replay;
mod undefined_marks;

pub use changed_result::{Outputs, compare_builds};
pub use replay::{CaptureEnd, replay_capture};
