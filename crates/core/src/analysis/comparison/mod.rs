//! Compares two traces of one kernel, thread by thread.
//!
//! A thread's *twin* is the thread with the same pass, workgroup and index in the other trace. Each step of a thread is
//! compared with the same step of its twin, so the order in which waves ran makes no difference, and nor does their
//! size. Lines may have moved between the traces, so steps are matched by what they do.

mod align;
mod clock;
mod diff;
mod equal_waves;
mod twins;

pub use align::{Alignment, align};
pub use diff::{Comparison, compare};
