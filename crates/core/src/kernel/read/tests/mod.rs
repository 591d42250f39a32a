//! Tests of the reader, on modules that are built by hand.

mod accepted;
mod macro_lines;
mod refused;
mod specialization;
