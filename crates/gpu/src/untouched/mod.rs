//! Prepares the user's own module for a device, and decides whether it can run there.
//!
//! WGSL goes to wgpu as text. SPIR-V goes to the driver word for word, except for two things that wgpu cannot pass
//! beside it: the values of specialization constants, and binding numbers that collide or lie too far apart.
//!
//! An [`Obstacle`] is found either once for a kernel ([`prepare`]) or anew for each pass ([`check_pass`]).

mod layout;
mod obstacles;
mod patch;
mod support;

use lanescope_core::kernel::{Kernel, Original};
use lanescope_core::run::GpuPath;

pub use self::layout::Untouched;
pub use self::obstacles::check_pass;
pub use self::support::Obstacle;
use crate::capabilities::Capabilities;

/// Makes a pipeline of a kernel's own module, unless the device could run no pass of it.
pub fn prepare(kernel: &Kernel, device: &Capabilities, path: GpuPath) -> Result<Untouched, Obstacle> {
    if kernel.requirements.binds_ranges {
        return Err("it is bound to a range of a buffer".into());
    }
    support::check_waves(kernel, device)?;
    support::check_matrices(kernel, device)?;
    support::check_descriptors(kernel, device)?;
    let untouched = match &kernel.original {
        Original::Unusable(reason) => return Err(reason.clone()),
        Original::Wgsl(module) => Untouched::of_wgsl(kernel, module),
        Original::SpirV(module) => {
            support::check_spirv(kernel, module, device, path)?;
            Untouched::of_spirv(kernel, module, device)
        }
    };
    support::check_limits(&untouched.pipeline, device)?;
    Ok(untouched)
}
