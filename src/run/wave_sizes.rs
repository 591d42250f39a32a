//! Decides whether a GPU's wave size suits a run.
//!
//! Three things can ask for a size: the option `--wave-size`, the scenario's `wave_size`, and a kernel's `[WaveSize]`
//! attribute. They are checked twice, because a device that has several sizes picks one only when it compiles the
//! kernel: first against all of the device's sizes, and after the run against the one that it picked.

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::run::{EngineChoice, Options};
use lanescope_core::scenario::Scenario;
use lanescope_gpu::{Capabilities, WaveSizeRange};

const HELP: &str = "--engine sim has every wave size";

/// Fails if none of a device's wave sizes would suit the run.
pub fn check_device_sizes(device: &Capabilities, scenario: &Scenario, options: &Options) -> Result<()> {
    let offer = Offer {
        sizes: device.wave_size_range,
        description: format!("{} runs {}", device.name, device.describe_waves()),
    };
    offer.check(scenario, options)?;

    if let Some(WaveSizeRange { min, max }) = device.wave_size_range {
        let kernels_allow_some_size =
            (min..=max).any(|size| size.is_power_of_two() && scenario.check_wave_size(size).is_ok());
        if !kernels_allow_some_size {
            // The kernels refuse every size, so this fails. It is called for its message, which needs a size to name.
            check_kernels(scenario, max)?;
        }
    }
    Ok(())
}

/// Fails if the wave size at which a device ran the scenario does not suit the run.
pub fn check_chosen_size(device: &Capabilities, chosen: u32, scenario: &Scenario, options: &Options) -> Result<()> {
    check_kernels(scenario, chosen)?;
    let offer = Offer {
        sizes: Some(WaveSizeRange { min: chosen, max: chosen }),
        description: format!("{} runs this kernel at wave {chosen}", device.name),
    };
    offer.check(scenario, options)
}

/// Fails if a kernel's `[WaveSize]` rules out the size. Unlike the scenario's `wave_size`, no option overrides that.
fn check_kernels(scenario: &Scenario, size: u32) -> Result<()> {
    scenario.check_wave_size(size).map_err(|error| error.help(HELP))
}

/// The wave sizes that a device can give a run.
struct Offer {
    /// It is `None` for a device without wave operations.
    sizes: Option<WaveSizeRange>,
    /// The start of a refusal, such as "llvmpipe runs this kernel at wave 8".
    description: String,
}

impl Offer {
    /// Fails unless the offer has the size that the options name, or else one that the scenario is written for.
    fn check(&self, scenario: &Scenario, options: &Options) -> Result<()> {
        if let Some(wanted) = options.wave_size {
            if self.has(wanted) {
                return Ok(());
            }
            return Err(self.refusal(&format!("not wave {wanted}")));
        }

        // With `--engine gpu`, the user wants this device whatever the scenario is written for.
        let written_for = &scenario.about.wave_sizes;
        if options.engine == EngineChoice::Gpu
            || written_for.is_empty()
            || written_for.iter().any(|&size| self.has(size))
        {
            return Ok(());
        }
        let sizes: Vec<String> = written_for.iter().map(u32::to_string).collect();
        Err(self.refusal(&format!("and the file is written for wave {}", sizes.join(" or "))))
    }

    fn has(&self, size: u32) -> bool {
        self.sizes.is_some_and(|sizes| sizes.contains(size))
    }

    fn refusal(&self, ending: &str) -> Error {
        Error::of_kind(ErrorKind::Device, format!("{}, {ending}", self.description)).help(HELP)
    }
}
