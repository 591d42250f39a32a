//! The wave sizes that a scenario's kernels insist on.

use std::sync::Arc;

use super::{About, Scenario};
use crate::base::error::{Error, Result};
use crate::kernel::Kernel;
use crate::values::lanes::WAVE_SIZES;

fn refusal(kernel: &Kernel, other: &str) -> Option<Error> {
    let sizes = kernel.requirements.wave_sizes?;
    let error = Error::new(format!("`{}` has `[WaveSize]` and runs only at {sizes}, {other}", kernel.debug_info.entry));
    Some(kernel.debug_info.place_error(error, kernel.requirements.entry_at))
}

/// Narrows the sizes that a file is written for to those at which all its kernels run.
pub fn narrow(about: &mut About, kernels: &[Arc<Kernel>]) -> Result<()> {
    for kernel in kernels {
        let Some(sizes) = kernel.requirements.wave_sizes else { continue };
        about.wave_sizes = WAVE_SIZES.into_iter().filter(|&size| about.claims(size) && sizes.allows(size)).collect();
        if about.wave_sizes.is_empty()
            && let Some(error) = refusal(kernel, "which the scenario or another of its kernels rules out")
        {
            return Err(error);
        }
        about.guide.wave_size = about.guide.wave_size.or(sizes.preferred);
    }
    if kernels.iter().any(|kernel| kernel.requirements.wave_sizes.is_some()) {
        about.guide.wave_size = about.guide.wave_size.filter(|size| about.claims(*size));
    }
    Ok(())
}

impl Scenario {
    /// Fails if a kernel cannot run at this size at all. A size that the file merely does not claim is allowed.
    pub fn check_wave_size(&self, size: u32) -> Result<()> {
        let refuses = |kernel: &&Arc<Kernel>| kernel.requirements.wave_sizes.is_some_and(|sizes| !sizes.allows(size));
        match self.kernels.iter().find(refuses).and_then(|kernel| refusal(kernel, &format!("not at wave {size}"))) {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }
}
