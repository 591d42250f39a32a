//! Expressions over the lanes of a wave, for watches and for the conditions of breakpoints.
//!
//! An expression such as `lane == 5 && pair.key > 0x10` has a value in each lane. `parse` turns its text into a tree,
//! `names` looks up its variables, and `evaluate` works out its values at a step. An error is a plain sentence, which
//! the user interface shows in place of the values.

mod constant;
mod evaluate;
mod names;
mod operator;
mod parse;
mod tree;
mod value;

pub use self::tree::Expression;
pub use self::value::{LaneValues, Value};
