//! The public API. It wraps the types of the inner crates, so that those can change while this does not.

mod check;
mod error;
mod finding;
mod scenario;
mod step;
mod trace;
mod value;

pub use self::check::Check;
pub use self::error::Error;
pub use self::finding::Finding;
pub use self::scenario::Scenario;
pub use self::step::Step;
pub use self::trace::Trace;
pub use self::value::Value;
