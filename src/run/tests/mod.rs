//! Tests of inner parts that need a compiled kernel.

mod changed_result;
mod reuse;
mod state;
