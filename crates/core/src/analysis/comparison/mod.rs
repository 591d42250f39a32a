//! Compares two traces of one kernel, thread by thread.

mod align;
mod diff;

pub use align::{Alignment, align};
pub use diff::{Comparison, compare};
