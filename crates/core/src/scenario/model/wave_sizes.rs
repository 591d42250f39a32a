//! Holds a scenario to the wave sizes that its kernels require with HLSL's `[WaveSize]`, or by their matrices.

use std::fmt::Display;
use std::sync::Arc;

use super::description::Description;
use crate::base::error::{Error, Result};
use crate::kernel::Kernel;
use crate::values::lanes::WAVE_SIZES;

/// Narrows the wave sizes that a file is written for to those at which all its kernels can run.
pub fn narrow(about: &mut Description, kernels: &[Arc<Kernel>]) -> Result<()> {
    let mut is_narrowed = false;
    for kernel in kernels {
        let Some(required) = kernel.requirements.wave_sizes else { continue };
        about.wave_sizes =
            WAVE_SIZES.into_iter().filter(|&size| about.is_written_for(size) && required.allows(size)).collect();
        if about.wave_sizes.is_empty() {
            return Err(conflict(kernel, required, "which the scenario or another of its kernels rules out"));
        }
        about.guide.wave_size = about.guide.wave_size.or(required.preferred);
        is_narrowed = true;
    }

    if is_narrowed
        && let Some(preferred) = about.guide.wave_size
        && !about.is_written_for(preferred)
    {
        about.guide.wave_size = None;
    }
    Ok(())
}

/// Fails if any of the kernels cannot run at this wave size.
pub fn check(kernels: &[Arc<Kernel>], size: u32) -> Result<()> {
    for kernel in kernels {
        if let Some(required) = kernel.requirements.wave_sizes
            && !required.allows(size)
        {
            return Err(conflict(kernel, required, &format!("not at wave {size}")));
        }
    }
    Ok(())
}

/// An error at the kernel's entry point. `ending` finishes the sentence with what conflicts with the required sizes.
fn conflict(kernel: &Kernel, required: impl Display, ending: &str) -> Error {
    let entry = &kernel.debug_info.entry;
    let cause = kernel.requirements.cause_of_wave_sizes();
    let error = Error::new(format!("`{entry}` has {cause} and runs only at {required}, {ending}"));
    kernel.debug_info.place_error(error, kernel.requirements.entry_at)
}
