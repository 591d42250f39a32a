//! The simulator, which runs a kernel on the CPU at any wave size.
//!
//! It runs each instruction for a whole wave at once, as a GPU does. Beside every value it tracks which bits are
//! undefined, and it reports every step to the same checks as the GPU engine.
//!
//! A good order in which to read it:
//!
//! 1. `program` is the flat code that the simulator runs, and `decode` makes it from a kernel.
//! 2. `registers` holds the values of one wave, and `taint` says why a value is undefined.
//! 3. `interpreter` runs one wave until it ends or has to wait. `reconvergence` picks the lanes that run.
//! 4. `scheduler` decides which wave of which workgroup runs next.
//! 5. `simulator` ties these together as an [`Engine`](crate::engine::Engine).

mod buffers;
mod decode;
mod definedness;
mod interpreter;
mod loops;
mod pass;
mod program;
mod reconvergence;
mod recorder;
mod registers;
mod scheduler;
mod settings;
mod shared_memory;
mod simulator;
mod taint;
#[cfg(test)]
mod tests;
mod unwritten_buffers;
mod wave;

pub use self::settings::Settings;
pub use self::simulator::{Programs, Simulator};
pub use crate::trace::{LaneOrder, Schedule};
