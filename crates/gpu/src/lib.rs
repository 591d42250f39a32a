//! The GPU engine. It adds probes to a kernel, runs it on a device, and decodes what the probes recorded into steps.
//!
//! Only a child process, the *worker*, talks to the driver, so a crash or a hang there does not take Lanescope down.
//!
//! | Runs in | Module | What it does |
//! |---|---|---|
//! | The parent | `connection`, `process` | Starts the worker, and has it open a device |
//! | | `capture` | Runs each pass with probes and without, and fills the trace |
//! | | `build` | Writes the SPIR-V that has the probes |
//! | | `untouched` | Prepares the user's own module, which gives the output that is judged |
//! | The worker | `worker` | Runs dispatches with wgpu |
//! | | `decode` | Turns the records of threads into the steps of waves |
//! | Both | `protocol`, `packing` | The messages between the two |
//! | | `control`, `record` | The layout of the two buffers that the probes use |

mod build;
mod capabilities;
mod capture;
mod connection;
mod control;
mod decode;
mod literal;
mod packing;
mod process;
mod protocol;
mod record;
mod relocation;
mod texture_rows;
mod untouched;
mod worker;

pub use self::build::{Variant, build};
pub use self::capabilities::{BindingLimits, Capabilities, Feature, SpirVSupport, WaveSizeRange};
pub use self::capture::{Capture, Timing};
pub use self::connection::{Connection, Gpu};
pub use self::protocol::WORKER_COMMAND;
pub use self::worker::serve;
