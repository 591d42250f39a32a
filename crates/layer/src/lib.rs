//! The Vulkan layer that records a program's dispatches.
//!
//! The layer passes every call on, and keeps a copy of the commands in each command buffer. A submission with no chosen
//! dispatch goes to the driver as it is. Otherwise the layer submits the same commands in pieces, and between them reads
//! what the chosen dispatch binds. That goes into a [`journal`], of which `lanescope-record` makes a scenario.
//!
//! The public modules are what the layer shares with the process that started the program.

mod chunks;
pub mod counters;
pub mod journal;
mod reflection;
mod session;
pub mod settings;
#[expect(unsafe_code, reason = "a layer is called through Vulkan's C interface, and calls the driver through it")]
mod vulkan;

/// The name under which the Vulkan loader knows the layer.
pub const NAME: &str = "VK_LAYER_LANESCOPE_record";

/// The layer as a shared library.
#[cfg(feature = "embedded")]
pub static LIBRARY: &[u8] = include_bytes!(env!("LAYER_LIBRARY"));
