//! The Dataflow view.

mod options;

pub use self::options::Options;
