//! `lanescope doctor` lists the devices and compilers that were found, and says how to get what is missing.

use std::io::{self, Write};

use lanescope_compile::Tool;
use lanescope_core::base::error::Result;
use lanescope_core::base::limits::Limits;
use lanescope_gpu::{Capabilities, Feature};
use serde_json::{Value, json};

use crate::cli::context::CommandContext;

const COMPILERS: [Tool; 4] = [Tool::Dxc, Tool::Slangc, Tool::Glslang, Tool::SpirvAs];

/// The wave operations that Lanescope builds from shuffles on a device that lacks them.
const REBUILT_FEATURES: &[Feature] = &[Feature::Partitioned, Feature::Clustered, Feature::Rotate];
/// The features for which there is no substitute.
const OPTIONAL_FEATURES: &[Feature] =
    &[Feature::Int8, Feature::Int16, Feature::Int64, Feature::Float16, Feature::Float64, Feature::MaximalReconvergence];

const HOW_TO_GET_A_DEVICE: &str = if cfg!(target_os = "linux") {
    "install your GPU's driver, or lavapipe, which runs on the CPU: `sudo apt-get install libvulkan1 mesa-vulkan-drivers`"
} else {
    "install your GPU's driver"
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn doctor(context: &mut CommandContext, arguments: &Arguments) -> Result<()> {
    let devices = context.runner.gpu.devices(Limits::default().timeout);
    let out = &mut *context.out;
    if arguments.json {
        let devices = devices.unwrap_or_else(|error| {
            log::warn!("cannot list the devices: {}", error.message());
            Vec::new()
        });
        writeln!(out, "{}", json_report(&devices))?;
        return Ok(());
    }

    writeln!(out, "Lanescope {}\n\nDevices", env!("CARGO_PKG_VERSION"))?;
    match devices {
        Ok(devices) => print_devices(out, &devices)?,
        Err(error) => writeln!(out, "  {error}")?,
    }
    writeln!(out, "  simulator\n    waves of 4, 8, 16, 32, 64 and 128")?;

    writeln!(out, "\nCompilers\n  WGSL: naga, built in")?;
    for tool in COMPILERS {
        print_compiler(out, tool)?;
    }
    Ok(())
}

/// The devices come best first.
fn print_devices(out: &mut dyn Write, devices: &[Capabilities]) -> io::Result<()> {
    if devices.is_empty() {
        return writeln!(out, "  no GPU or Vulkan driver was found\n    to get one, {HOW_TO_GET_A_DEVICE}");
    }
    for (index, device) in devices.iter().enumerate() {
        let is_default = index == 0 && device.wave_size_range.is_some();
        let languages = if device.has(Feature::Passthrough) {
            "every language"
        } else {
            "WGSL only; other languages are simulated"
        };

        writeln!(out, "  {}{}", device.name, if is_default { " (the default)" } else { "" })?;
        writeln!(out, "    {}, {}, {}", device.backend, device.driver, device.describe_waves())?;
        writeln!(out, "    runs: {languages}")?;
        writeln!(out, "    rebuilt from shuffles: {}", missing_features(device, REBUILT_FEATURES))?;
        writeln!(out, "    lacks: {}", missing_features(device, OPTIONAL_FEATURES))?;
    }
    Ok(())
}

/// The names of those of `features` that a device lacks, or "none".
fn missing_features(device: &Capabilities, features: &[Feature]) -> String {
    let missing: Vec<&str> = features.iter().filter(|&&feature| !device.has(feature)).map(|f| f.name()).collect();
    if missing.is_empty() { "none".into() } else { missing.join(", ") }
}

fn print_compiler(out: &mut dyn Write, tool: Tool) -> io::Result<()> {
    let languages = tool.languages();
    match tool.find() {
        Ok(path) => writeln!(out, "  {languages}: {}, at {}", tool.name(), path.display()),
        Err(error) => {
            writeln!(out, "  {languages}: missing; {}", error.message())?;
            if tool == Tool::Dxc && Tool::Slangc.find().is_ok() {
                writeln!(out, "    slangc compiles HLSL in its place, but reads some of it differently")?;
            }
            writeln!(out, "    to get it, {}", tool.how_to_install())
        }
    }
}

fn json_report(devices: &[Capabilities]) -> Value {
    let mut compilers = json!({});
    for tool in COMPILERS {
        compilers[tool.name()] = match tool.find() {
            Ok(path) => json!(path.display().to_string()),
            Err(_) => Value::Null,
        };
    }
    let devices: Value = devices.iter().map(device_json).collect();
    json!({ "devices": devices, "compilers": compilers })
}

fn device_json(device: &Capabilities) -> Value {
    json!({
        "name": device.name,
        "backend": device.backend,
        "driver": device.driver,
        "wave_sizes": device.wave_size_range.map(|sizes| [sizes.min, sizes.max]),
    })
}
