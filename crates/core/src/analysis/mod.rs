//! Findings, the origins of a value, and the comparison of two traces. This module knows nothing of egui or wgpu.

mod align;
mod barriers;
mod bounds;
mod capture;
mod changed_result;
mod checks;
mod claims;
mod conflicts;
mod diff;
mod fences;
mod findings;
mod footprint;
mod handover;
mod origins;
mod race_words;
mod races;
mod undefined;
mod visibility;

pub use crate::debugger::{Expression, Value};
pub use align::{Alignment, align};
pub use capture::check_capture;
pub use changed_result::{Outputs, compare_builds};
pub use checks::{At, Checks, GroupChecks, MISS, Stream};
pub use claims::Claims;
pub use diff::{Comparison, compare};
pub use findings::Findings;
pub use origins::{
    Input, Origins, Spot, Tracer, operand_source, origins, origins_of_scalar, writer_of, written_before,
};
pub use undefined::{Cause, Undefined, Use};
