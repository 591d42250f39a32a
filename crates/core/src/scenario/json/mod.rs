//! Reads and writes JSON in the way that scenarios need.
//!
//! `serde_json` would not do for reading. An error may come long after parsing, once a shader has given a value its
//! type, and must still point at that value. Until then a number must also keep every digit.

mod node;
mod parse;
mod pretty;

pub use self::node::{JsonKind, JsonNode, Property};
pub use self::parse::{parse, parse_options};
pub use self::pretty::pretty;
