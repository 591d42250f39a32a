//! Expressions over the lanes of a wave, for watches and for the conditions of breakpoints.
//!
//! An expression such as `lane == 5 && tile[t + 1].key > 0x10` has a value in each lane. `parse` turns its text into a
//! tree, `names` looks up its variables, `path` follows their fields and indices, and `evaluate` works out its values
//! at a step. An error is a plain sentence, which the user interface shows in place of the values. A lane that has no
//! value has an [`Unknown`] that says why.

mod arithmetic;
mod constant;
mod evaluate;
mod memory;
mod names;
mod operator;
mod parse;
mod path;
mod tree;
mod value;

pub(super) use self::names::Viewpoint;
pub use self::tree::Expression;
pub use self::value::{LaneValue, LaneValues, Unknown, Value};
