//! The values that a kernel computes: scalars, their rounding, the layout of composite types, and lane masks.

pub mod lanes;
pub mod layout;
mod parse;
pub mod rounding;
pub mod scalar;
