//! A debugger for a recorded trace: the current step, stepping, breakpoints and watches.
//!
//! The kernel has already run, so stepping backwards is as easy as stepping forwards: both move an index. A user
//! interface keeps a [`Session`]. Nothing here knows of a window, so an editor could drive it too.

mod breakpoint;
mod counterpart;
mod expression;
mod line_end;
mod session;
mod stepping;
mod track;

pub use self::breakpoint::{Breakpoint, LaneRule, Trigger, WatchedAddress};
pub use self::counterpart::MapLine;
pub use self::expression::{Expression, LaneValue, LaneValues, Unknown, Value};
pub use self::session::Session;
pub use self::stepping::{Direction, Stop};
pub use self::track::Follow;
