//! Takes the program's submissions, and runs those that have a chosen dispatch in pieces.
//!
//! ```text
//! the program submits   | wait | barrier, A, copy, B, draw | signal, fence |          B is chosen
//! the device gets       | wait | barrier, A, copy | read inputs | B | read outputs | draw | signal, fence |
//! ```

mod backlog;
mod bound;
mod choose;
mod entry_points;
mod queue;
mod replay;
mod stream;
mod submission;
mod transfers;

pub use self::backlog::Queues;
pub use self::bound::Bound;
pub use self::choose::Chosen;
pub use self::entry_points::hooks;
pub use self::stream::Stream;
