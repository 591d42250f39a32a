//! Checks that a kernel fits a device, before any SPIR-V is written for it.

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::kernel::{DebugInfo, Kernel, Space};

use crate::capabilities::{Capabilities, Feature, SIMULATOR_HELP};
use crate::control::EXTRA_BUFFERS;

/// Fails if the device cannot run the kernel's language, or if the kernel exceeds one of the device's limits.
pub fn check(kernel: &Kernel, device: &Capabilities) -> Result<()> {
    let debug_info = &kernel.debug_info;

    if !kernel.requirements.portable && !device.has(Feature::Passthrough) {
        let problem = "needs Vulkan: only WGSL kernels run on Metal and DirectX 12";
        return Err(does_not_fit(debug_info, ErrorKind::Unsupported, problem));
    }

    let size = device.dispatched_size(kernel);
    let side_is_too_long = size.iter().zip(device.max_workgroup_size).any(|(&side, max)| side > max);
    if debug_info.threads() > device.max_threads || side_is_too_long {
        let problem = format!(
            "has a workgroup of {:?} threads, and {} takes at most {} in all and {:?}",
            debug_info.workgroup_size, device.name, device.max_threads, device.max_workgroup_size
        );
        return Err(does_not_fit(debug_info, ErrorKind::Limit, &problem));
    }

    let shared_bytes = shared_bytes(debug_info);
    if shared_bytes > u64::from(device.max_shared_bytes) {
        let problem =
            format!("uses {shared_bytes} bytes of shared memory, and {} has {}", device.name, device.max_shared_bytes);
        return Err(does_not_fit(debug_info, ErrorKind::Limit, &problem));
    }

    let buffers = debug_info.buffers().count() as u32;
    if buffers + EXTRA_BUFFERS > device.max_buffers {
        let available = device.max_buffers.saturating_sub(EXTRA_BUFFERS);
        let problem = format!("uses {buffers} buffers, and {} leaves room for {available}", device.name);
        return Err(does_not_fit(debug_info, ErrorKind::Limit, &problem));
    }
    Ok(())
}

fn shared_bytes(debug_info: &DebugInfo) -> u64 {
    let shared =
        debug_info.variables().filter(|&(id, variable)| variable.space == Space::Shared && variable.owner(id) == id);
    shared.map(|(_, variable)| variable.layout.size()).sum()
}

/// An error about the whole kernel. `problem` continues a sentence that starts with the kernel's name.
fn does_not_fit(debug_info: &DebugInfo, kind: ErrorKind, problem: &str) -> Error {
    let message = format!("`{}` in {} {problem}", debug_info.entry, debug_info.files[0].name);
    Error::of_kind(kind, message).help(SIMULATOR_HELP)
}
