//! `lanescope doctor`

use serde_json::json;

use super::Session;
use lanescope_compile::Tool;
use lanescope_core::base::error::Result;
use lanescope_core::base::limits::Limits;
use lanescope_gpu::{Capabilities, Feature};

const NO_DEVICE: &str = if cfg!(target_os = "linux") {
    "install your GPU's driver, or lavapipe, which runs on the CPU: `sudo apt-get install libvulkan1 mesa-vulkan-drivers`"
} else {
    "install your GPU's driver"
};

fn missing(device: &Capabilities, wanted: &[Feature]) -> String {
    let names: Vec<&str> =
        wanted.iter().filter(|feature| !device.has(**feature)).map(|feature| feature.name()).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

impl Session<'_> {
    pub(super) fn doctor(&mut self, json: bool) -> Result<()> {
        let (devices, tools) = (self.runner.gpu.devices(Limits::default().timeout), [Tool::Slangc, Tool::Glslang]);
        if json {
            let compilers: serde_json::Value = tools
                .iter()
                .map(|tool| (tool.name(), json!(tool.find().ok().map(|path| path.display().to_string()))))
                .collect();
            let device = |device: &Capabilities| json!({ "name": device.name, "backend": device.backend, "driver": device.driver, "wave_sizes": device.wave_sizes });
            return Ok(writeln!(
                self.out,
                "{}",
                json!({ "devices": devices.iter().flatten().map(device).collect::<Vec<_>>(), "compilers": compilers })
            )?);
        }
        writeln!(self.out, "Lanescope {}\n\nDevices", env!("CARGO_PKG_VERSION"))?;
        for (index, device) in devices.iter().flatten().enumerate() {
            let default = if index == 0 && device.wave_sizes.is_some() { " (the default)" } else { "" };
            writeln!(
                self.out,
                "  {}{default}\n    {}, {}, {}",
                device.name,
                device.backend,
                device.driver,
                device.waves()
            )?;
            let languages = if device.has(Feature::Passthrough) {
                "every language"
            } else {
                "WGSL only; other languages are simulated"
            };
            let rebuilt = missing(device, &[Feature::Partitioned, Feature::Clustered, Feature::Rotate]);
            let lacks = missing(
                device,
                &[
                    Feature::Int8,
                    Feature::Int16,
                    Feature::Int64,
                    Feature::Float16,
                    Feature::Float64,
                    Feature::MaximalReconvergence,
                ],
            );
            writeln!(self.out, "    runs: {languages}\n    rebuilt from shuffles: {rebuilt}\n    lacks: {lacks}")?;
        }
        match &devices {
            Ok(devices) if devices.is_empty() => {
                writeln!(self.out, "  no GPU or Vulkan driver was found\n    to get one, {NO_DEVICE}")?
            }
            Ok(_) => {}
            Err(error) => writeln!(self.out, "  {error}")?,
        }
        writeln!(self.out, "  simulator\n    waves of 4, 8, 16, 32, 64 and 128\n\nCompilers\n  WGSL: naga, built in")?;
        for tool in tools {
            match tool.find() {
                Ok(path) => writeln!(self.out, "  {}: {}, at {}", tool.languages(), tool.name(), path.display())?,
                Err(error) => writeln!(
                    self.out,
                    "  {}: missing; {}\n    to get it, {}",
                    tool.languages(),
                    error.message(),
                    tool.how_to_install()
                )?,
            }
        }
        Ok(())
    }
}
