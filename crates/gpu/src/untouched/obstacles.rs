//! Finds what keeps the user's own module from running one pass: its buffers, or what its probed run did.

use lanescope_core::analysis::Findings;
use lanescope_core::kernel::{BindingKind, Kernel, Operation, VariableId, VariableKind};
use lanescope_core::scenario::{Dispatch, ResourceId};

use super::layout::Untouched;
use super::support::{Obstacle, operations};
use crate::capabilities::{Capabilities, Feature};
use crate::control::Hazards;
use crate::protocol::Code;

/// Fails if running the module would be unsafe, or if its buffers cannot be bound as they are. The hazards and the
/// findings are those of the pass's probed run.
pub fn check_pass(
    module: &Untouched,
    dispatch: &Dispatch,
    hazards: &Hazards,
    findings: &Findings,
    device: &Capabilities,
) -> Result<(), Obstacle> {
    if hazards.stray_shuffle && device.is_old_lavapipe() {
        return Err("this version of lavapipe can crash on a shuffle from outside the wave".into());
    }
    // wgpu keeps every index of WGSL in bounds.
    if let Code::SpirV(_) = module.pipeline.code {
        check_overruns(dispatch, hazards, findings, device)?;
    }
    check_buffers(module, dispatch, hazards, device)
}

fn check_overruns(
    dispatch: &Dispatch,
    hazards: &Hazards,
    findings: &Findings,
    device: &Capabilities,
) -> Result<(), Obstacle> {
    // Where a kernel races, the indices that the probes saw tell little about a run without them. A GPU keeps shared
    // memory apart and at worst ends the dispatch, so there the module is tried. On a CPU it could overwrite the
    // driver's own memory.
    let is_worth_trying = findings.has_race_in(dispatch.pass().kernel) && !device.on_cpu;
    let shared_overrun = if is_worth_trying { None } else { hazards.shared_overrun };
    if let Some(variable) = hazards.private_overrun.or(shared_overrun) {
        let name = variable_name(dispatch.kernel(), variable);
        return Err(format!("it overruns {name}, which robust buffer access does not cover"));
    }

    if let Some(variable) = hazards.buffer_overrun
        && !device.has(Feature::RobustBuffers)
    {
        let name = variable_name(dispatch.kernel(), variable);
        return Err(format!("it overruns {name}, and the device has no robust buffer access"));
    }
    Ok(())
}

fn variable_name(kernel: &Kernel, variable: VariableId) -> String {
    let declared = &kernel.debug_info.variables[variable];
    match declared.kind {
        VariableKind::NoBuffer => "a pointer".into(),
        VariableKind::NoMipLevel => "the mip levels of a texture".into(),
        _ if declared.name.is_empty() => "a local array".into(),
        _ => format!("`{}`", declared.name),
    }
}

fn check_buffers(
    module: &Untouched,
    dispatch: &Dispatch,
    hazards: &Hazards,
    device: &Capabilities,
) -> Result<(), Obstacle> {
    for (slot, contents) in module.pipeline.slots.iter().zip(&module.slot_contents) {
        let Some(resource) = contents.resource(dispatch) else { continue };
        let name = &dispatch.scenario.resources[resource].name;
        let bound_bytes = contents.bound_bytes(dispatch);

        if slot.kind == BindingKind::Uniform && bound_bytes > device.binding_limits.uniform_buffer_bytes {
            return Err(format!("`{name}` is larger than a uniform buffer of the device can be"));
        }
        if matches!(slot.kind, BindingKind::Uniform | BindingKind::ReadOnlyStorage)
            && is_bound_as_writable(module, dispatch, resource)
        {
            return Err(format!("wgpu does not bind `{name}` as read-only and as writable at once"));
        }
        if would_see_padding(dispatch, resource, bound_bytes, hazards) {
            return Err(format!("`{name}` cannot be bound at its exact length, which the kernel depends on"));
        }
    }
    Ok(())
}

fn is_bound_as_writable(module: &Untouched, dispatch: &Dispatch, resource: ResourceId) -> bool {
    let mut slots = module.pipeline.slots.iter().zip(&module.slot_contents);
    let is_writable = |kind| matches!(kind, BindingKind::Storage | BindingKind::Addressed(_));
    slots.any(|(slot, contents)| is_writable(slot.kind) && contents.resource(dispatch) == Some(resource))
}

/// Whether a runtime array gets longer when its resource is padded to `bound_bytes`, and the kernel could tell. It can
/// if it asks for the array's length, or if it goes past the end of a buffer.
fn would_see_padding(dispatch: &Dispatch, resource: ResourceId, bound_bytes: u64, hazards: &Hazards) -> bool {
    let kernel = dispatch.kernel();
    let size = dispatch.contents[resource.index()].len();
    let mut views = dispatch.pass().resources.iter().filter(|bound| bound.resource == resource);
    views.any(|view| {
        let layout = &kernel.debug_info.variables[view.variable].layout;
        let gets_longer = layout.runtime_array_len(bound_bytes as usize) != layout.runtime_array_len(size);
        gets_longer && (hazards.buffer_overrun.is_some() || asks_for_length(kernel, view.variable))
    })
}

fn asks_for_length(kernel: &Kernel, buffer: VariableId) -> bool {
    operations(kernel).any(|operation| matches!(operation, Operation::Length(variable) if *variable == buffer))
}
