//! Writes a [`Kernel`] as a new SPIR-V module for one device, with or without probes.
//!
//! This is the *rewritten* module. It differs from the user's own module in these ways:
//!
//! - Every buffer and texture is a storage buffer in set 0. The bindings are numbered from 0 with no gaps, and the
//!   control buffer and the record buffer follow ([`bindings`]). What is sampled comes again after those ([`sampling`]).
//! - Every index is kept in bounds, with or without probes ([`memory`]).
//! - Wave operations that the device lacks are made from ballots and shuffles ([`emulated`]), and so are the
//!   products of cooperative matrices ([`tiles`]).
//! - A new entry point prepares each thread, and then calls the kernel's own ([`entry`]).
//!
//! Every variant but [`Variant::Plain`] also limits loops ([`budget`]) and reports out-of-bounds accesses
//! ([`hazards`]). The workgroups that are recorded write a record at each site ([`probe`]).
//!
//! One [`Builder`] does all the work. Each file of this folder adds the methods for one subject to it.

mod assembler;
mod bindings;
mod budget;
mod builder;
mod built_ins;
mod control_flow;
mod emulated;
mod entry;
mod function;
mod generated;
mod hazards;
mod instruction;
mod limits;
mod memory;
mod modes;
mod portable;
mod probe;
mod sampling;
mod synchronization;
mod tiles;
mod types;
mod values;
mod variant;
mod wave;
mod zeroing;

use lanescope_core::base::error::Result;
use lanescope_core::kernel::{Kernel, Location};

use self::builder::Builder;
pub(crate) use self::entry::ENTRY_POINT_NAME;
pub(crate) use self::sampling::SamplingSlot;
pub use self::variant::Variant;
pub(crate) use self::wave::cluster_size;
use crate::capabilities::Capabilities;

/// A rewritten module, with what the host must know to run it and to read its results.
pub struct Rewritten {
    pub(crate) spirv: Vec<u32>,
    /// The size that the module declares, which is not always the kernel's: see [`Capabilities::dispatched_size`].
    pub(crate) workgroup_size: [u32; 3],
    /// Where each loop is in the source. The module reports a loop that did not end by its position in this list.
    pub(crate) loops: Vec<Location>,
    /// How many words the active mask takes in each record.
    pub(crate) mask_words: u32,
    pub(crate) sampling_slots: Vec<SamplingSlot>,
}

/// Writes one variant of a kernel for a device. Fails if the kernel needs something that the device does not have.
pub fn build(kernel: &Kernel, device: &Capabilities, variant: Variant) -> Result<Rewritten> {
    limits::check(kernel, device)?;

    let mut builder = Builder::new(kernel, device, variant);
    builder.write_module();
    if let Some(error) = builder.first_error {
        return Err(error);
    }

    Ok(Rewritten {
        spirv: builder.asm.finish(),
        workgroup_size: device.dispatched_size(kernel),
        loops: builder.loops,
        mask_words: device.mask_words(),
        sampling_slots: builder.sampling_slots,
    })
}
