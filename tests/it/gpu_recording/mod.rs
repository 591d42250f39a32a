//! `lanescope record`, on the programs of `tests/recorded`. Each of them works out its own results on the host.

mod bad_input;
mod cases;
mod choosing;
mod endings;
mod libraries;
mod programs;
mod results;
mod running;
mod workspace;
