//! The reasons for which a device cannot run the user's own module. Each is worded to follow "since".

use rspirv::spirv::{BuiltIn, Capability};

use super::Untouched;
use crate::control::Hazards;
use crate::protocol::Code;
use crate::{Capabilities, Feature, GpuPath};
use lanescope_core::kernel::{BindingKind, Group, Kernel, Operation, Shuffle, Space, SpirVModule, VariableId, WaveOp};
use lanescope_core::scenario::Dispatch;
use lanescope_core::scenario::ResourceId;

fn operations(kernel: &Kernel) -> impl Iterator<Item = &Operation> {
    let blocks = kernel.functions.iter().flat_map(|function| &function.blocks);
    blocks.flat_map(|block| &block.instructions).map(|instruction| &instruction.operation)
}

fn uses_waves(kernel: &Kernel) -> bool {
    use BuiltIn::{GlobalInvocationId, LocalInvocationId, LocalInvocationIndex, NumWorkgroups, WorkgroupId};
    operations(kernel).any(|operation| match operation {
        Operation::BuiltIn(NumWorkgroups | WorkgroupId | LocalInvocationId | GlobalInvocationId) => false,
        Operation::BuiltIn(LocalInvocationIndex) => false,
        Operation::BuiltIn(_) | Operation::Wave { .. } => true,
        _ => false,
    })
}

pub fn check_waves(kernel: &Kernel, device: &Capabilities) -> Result<(), String> {
    let [_, height, depth] = kernel.debug_info.workgroup_size;
    if device.is_old_lavapipe() && height * depth > 1 && uses_waves(kernel) {
        return Err("this version of lavapipe forms wrong waves in a workgroup of several dimensions".into());
    }
    Ok(())
}

pub fn check_support(
    kernel: &Kernel,
    module: &SpirVModule,
    device: &Capabilities,
    path: GpuPath,
) -> Result<(), String> {
    let lacks = |what: &str| Err(format!("the device does not have {what}"));
    for binding in &kernel.bindings {
        if matches!(binding.kind, BindingKind::Texels | BindingKind::ReadOnlyTexels) {
            return Err("wgpu cannot bind typed buffers".into());
        }
        if binding.descriptor.is_none() && binding.kind != BindingKind::PushConstants {
            return Err("a buffer of the module has no binding".into());
        }
    }
    if kernel.bindings.iter().filter(|binding| binding.kind == BindingKind::PushConstants).count() > 1 {
        return Err("it has two blocks of push constants, and Vulkan allows one".into());
    }
    let minor_version = module.words[1] >> 8 & 0xff;
    if minor_version > device.spirv.minor_version {
        return lacks(&format!("SPIR-V 1.{minor_version}"));
    }
    if let Some(missing) = kernel.requirements.capabilities.iter().find(|wanted| !device.takes(**wanted)) {
        let operations = match missing {
            Capability::GroupNonUniformPartitionedEXT => Feature::Partitioned,
            Capability::GroupNonUniformClustered => Feature::Clustered,
            Capability::GroupNonUniformRotateKHR => Feature::Rotate,
            _ => return Err(format!("the capability {missing:?} is not enabled on the device")),
        };
        if path == GpuPath::Rebuilt {
            return Err(format!("`--gpu-path rebuilt` does without the device's {}", operations.name()));
        }
        return lacks(operations.name());
    }
    if let Some(missing) = module.extensions.iter().find(|wanted| !device.spirv.extensions.contains(wanted)) {
        return Err(format!("the extension {missing} is not enabled on the device"));
    }
    let variables = &kernel.debug_info.variables;
    let zeroes_shared = variables.iter().any(|variable| variable.space == Space::Shared && variable.usage.zeroed);
    for (needed, feature) in [(zeroes_shared, Feature::ZeroedShared), (module.size_by_id, Feature::SizeById)] {
        if needed && !device.has(feature) {
            return lacks(feature.name());
        }
    }
    let narrowest = device.wave_sizes.map_or(0, |(least, _)| least);
    for operation in operations(kernel) {
        if let Operation::Wave { op, .. } = operation
            && let WaveOp::Arithmetic(_, _, Group::Cluster(size))
            | WaveOp::Shuffle(Shuffle::Rotate { cluster: Some(size) }) = op
            && *size > narrowest
        {
            return lacks(&format!("clusters of {size} lanes"));
        }
    }
    if module.copies_logically && device.is_old_lavapipe() {
        return Err("this version of lavapipe loses the device on OpCopyLogical".into());
    }
    Ok(())
}

impl Untouched {
    pub(super) fn check_limits(&self, device: &Capabilities) -> Result<(), String> {
        let slots = &self.pipeline.slots;
        let uniforms = slots.iter().filter(|slot| slot.kind == BindingKind::Uniform).count() as u32;
        let limits = &device.binding_limits;
        let numbers = slots.iter().map(|slot| slot.descriptor.binding.saturating_add(1)).max().unwrap_or(0);
        let passed = [
            ("binding numbers in a set", numbers, limits.per_set),
            ("uniform buffers", uniforms, limits.uniforms),
            ("storage buffers", slots.len() as u32 - uniforms, device.buffers),
            ("descriptor sets", self.pipeline.set_count(), limits.sets),
            ("bytes of push constants", self.pipeline.push_constant_bytes, limits.push_constant_bytes),
        ];
        match passed.into_iter().find(|(_, needed, most)| needed > most) {
            Some((what, needed, most)) => Err(format!("it needs {needed} {what}, and the device takes {most}")),
            None => Ok(()),
        }
    }

    /// Why the module cannot run this pass, given what the run with probes met, and whether the kernel races.
    pub fn obstacle(
        &self,
        dispatch: &Dispatch,
        hazards: &Hazards,
        races: bool,
        device: &Capabilities,
    ) -> Option<String> {
        let kernel = dispatch.kernel();
        let name = |variable: VariableId| match kernel.debug_info.variables[variable].name.as_str() {
            "" => "a local array".into(),
            name => format!("`{name}`"),
        };
        if hazards.stray_shuffle && device.is_old_lavapipe() {
            return Some("this version of lavapipe can crash on a shuffle from outside the wave".into());
        }
        // wgpu keeps every index of WGSL in bounds.
        if matches!(self.pipeline.code, Code::SpirV(_)) {
            // Where a kernel races, what the probes saw it index tells little of a run without them. A GPU keeps shared
            // memory apart and at worst ends the dispatch, so there the module is tried. On a CPU it could overwrite
            // the driver's own memory.
            let shared_overrun = if races && !device.on_cpu { None } else { hazards.shared_overrun };
            if let Some(variable) = hazards.private_overrun.or(shared_overrun) {
                let name = name(variable);
                return Some(format!("it overruns {name}, which robust buffer access does not cover"));
            }
            if let Some(variable) = hazards.buffer_overrun
                && !device.has(Feature::RobustBuffers)
            {
                return Some(format!("it overruns {}, and the device has no robust buffer access", name(variable)));
            }
        }
        for (slot, contents) in self.pipeline.slots.iter().zip(&self.contents) {
            let Some(buffer) = contents.buffer(dispatch) else { continue };
            let buffer_name = &dispatch.scenario.buffers[buffer].name;
            if slot.kind == BindingKind::Uniform && contents.bytes(dispatch) > device.binding_limits.uniform_bytes {
                return Some(format!("`{buffer_name}` is larger than a uniform buffer of the device can be"));
            }
            let mut others = self.pipeline.slots.iter().zip(&self.contents);
            let written =
                others.any(|(other, its)| other.kind == BindingKind::Storage && its.buffer(dispatch) == Some(buffer));
            if written && slot.kind != BindingKind::Storage {
                return Some(format!("wgpu does not bind `{buffer_name}` as read-only and as writable at once"));
            }
            if would_see_padding(dispatch, buffer, contents.bytes(dispatch), hazards) {
                return Some(format!(
                    "`{buffer_name}` cannot be bound at its exact length, which the kernel depends on"
                ));
            }
        }
        None
    }
}

/// Whether the kernel could tell that a buffer's array got longer by being bound as so many bytes.
fn would_see_padding(dispatch: &Dispatch, buffer: ResourceId, bytes: u64, hazards: &Hazards) -> bool {
    let kernel = dispatch.kernel();
    let mut views = dispatch.pass().bindings.iter().filter(|(_, own)| *own == buffer);
    views.any(|&(variable, _)| {
        let layout = &kernel.debug_info.variables[variable].layout;
        let grows = layout.tail_len(bytes as usize) != layout.tail_len(dispatch.contents[buffer.index()].len());
        let asks_length = |operation: &Operation| matches!(operation, Operation::Length(of) if *of == variable);
        grows && (hazards.buffer_overrun.is_some() || operations(kernel).any(asks_length))
    })
}
