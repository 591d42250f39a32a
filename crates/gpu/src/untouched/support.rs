//! Finds what keeps a device from running the user's own module in any pass.

use lanescope_core::base::named::Named;
use lanescope_core::kernel::{BindingKind, Kernel, Operation, Original, Space, SpirVModule, TextureBinding};
use lanescope_core::run::GpuPath;
use rspirv::spirv::{BuiltIn, Capability};

use crate::build::cluster_size;
use crate::capabilities::{Capabilities, Feature};
use crate::protocol::Pipeline;

/// Why the user's own module cannot run. It is worded to follow "since" in a sentence.
pub type Obstacle = String;

/// The built-ins whose values do not depend on how threads are grouped into waves.
const GRID_BUILT_INS: [BuiltIn; 5] = [
    BuiltIn::NumWorkgroups,
    BuiltIn::WorkgroupId,
    BuiltIn::LocalInvocationId,
    BuiltIn::GlobalInvocationId,
    BuiltIn::LocalInvocationIndex,
];

/// Every operation of a kernel.
pub fn operations(kernel: &Kernel) -> impl Iterator<Item = &Operation> {
    let blocks = kernel.functions.iter().flat_map(|function| &function.blocks);
    blocks.flat_map(|block| &block.instructions).map(|instruction| &instruction.operation)
}

/// Fails if the device would group the kernel's threads into wrong waves, and the kernel could tell.
pub fn check_waves(kernel: &Kernel, device: &Capabilities) -> Result<(), Obstacle> {
    let [_, height, depth] = kernel.debug_info.workgroup_size;
    if device.is_old_lavapipe() && height * depth > 1 && operations(kernel).any(depends_on_waves) {
        return Err("this version of lavapipe forms wrong waves in a workgroup of several dimensions".into());
    }
    Ok(())
}

fn depends_on_waves(operation: &Operation) -> bool {
    match operation {
        Operation::BuiltIn(built_in) => !GRID_BUILT_INS.contains(built_in),
        Operation::Wave { .. } => true,
        _ => false,
    }
}

/// Fails if the kernel has a cooperative matrix of a type that the device does not list.
pub fn check_matrices(kernel: &Kernel, device: &Capabilities) -> Result<(), Obstacle> {
    let offered = &device.spirv.matrix_products;
    if let Some(product) = kernel.requirements.matrix_products.iter().find(|product| !offered.contains(product)) {
        return Err(missing(&format!("the product of cooperative matrices {product}")));
    }
    let mut types = kernel.requirements.matrix_types.iter();
    match types.find(|&&matrix| !offered.iter().any(|product| product.takes(matrix))) {
        Some(matrix) => Err(missing(&format!("the cooperative matrix {}", matrix.tile))),
        None => Ok(()),
    }
}

/// Fails if the kernel has a kind of descriptor that cannot be bound as it is declared.
pub fn check_descriptors(kernel: &Kernel, device: &Capabilities) -> Result<(), Obstacle> {
    for binding in &kernel.bindings {
        if binding.element.is_some() {
            return Err("it has an array of descriptors, which is bound one by one".into());
        }
        if let (BindingKind::Texture(texture), Some(&variable)) = (&binding.kind, binding.variables.first()) {
            check_texture(kernel, &kernel.debug_info.variables[variable].name, texture, device)?;
        }
    }
    Ok(())
}

fn check_texture(kernel: &Kernel, name: &str, binding: &TextureBinding, device: &Capabilities) -> Result<(), Obstacle> {
    let texture = binding.view.texture;
    if binding.has_sampler {
        return Err(format!("wgpu cannot bind `{name}`, which is a texture and a sampler in one"));
    }
    if binding.is_compared || (binding.is_depth && matches!(kernel.original, Original::Wgsl(_))) {
        return Err(format!("wgpu cannot fill `{name}` as a depth texture"));
    }
    if let Some(declared) = binding.declared_format
        && declared != texture.format
    {
        return Err(format!("its compiler declared `{name}` as {declared}, and not as {}", texture.format));
    }
    if !device.can_create(&texture) {
        return Err(format!("wgpu cannot create `{name}`, a {} texture of {texture}", texture.dimension.name()));
    }
    Ok(())
}

/// Fails if a SPIR-V module needs something that wgpu or the device does not have.
pub fn check_spirv(
    kernel: &Kernel,
    module: &SpirVModule,
    device: &Capabilities,
    path: GpuPath,
) -> Result<(), Obstacle> {
    check_bindings(kernel)?;

    // The second word of a module is its version, with the bytes 0, major, minor and 0.
    let [_, _, minor_version, _] = module.words[1].to_be_bytes();
    if u32::from(minor_version) > device.spirv.minor_version {
        return Err(missing(&format!("SPIR-V 1.{minor_version}")));
    }
    for &capability in &kernel.requirements.capabilities {
        if !device.has_capability(capability) {
            return Err(missing_capability(capability, path));
        }
    }
    if let Some(extension) = module.extensions.iter().find(|extension| !device.has_extension(extension)) {
        return Err(format!("the extension {extension} is not enabled on the device"));
    }

    let variables = &kernel.debug_info.variables;
    let has_zeroed_shared = variables.iter().any(|variable| variable.space == Space::Shared && variable.usage.zeroed);
    if has_zeroed_shared && !device.has(Feature::ZeroedShared) {
        return Err(missing(Feature::ZeroedShared.name()));
    }
    if module.size_by_id && !device.has(Feature::SizeById) {
        return Err(missing(Feature::SizeById.name()));
    }
    for operation in operations(kernel) {
        if let Operation::Wave { op, .. } = operation
            && let Some(size) = cluster_size(*op)
            && size > device.min_wave_size()
        {
            return Err(missing(&format!("clusters of {size} lanes")));
        }
    }
    if module.copies_logically && device.is_old_lavapipe() {
        return Err("this version of lavapipe loses the device on OpCopyLogical".into());
    }
    Ok(())
}

fn check_bindings(kernel: &Kernel) -> Result<(), Obstacle> {
    let mut push_constant_blocks = 0;
    for binding in &kernel.bindings {
        match binding.kind {
            BindingKind::Texels | BindingKind::ReadOnlyTexels => return Err("wgpu cannot bind typed buffers".into()),
            BindingKind::PushConstants => push_constant_blocks += 1,
            BindingKind::Addressed(_) => {}
            _ if binding.descriptor.is_none() => return Err("a buffer of the module has no binding".into()),
            _ => {}
        }
    }
    if push_constant_blocks > 1 {
        return Err("it has two blocks of push constants, and Vulkan allows one".into());
    }
    Ok(())
}

fn missing(what: &str) -> Obstacle {
    format!("the device does not have {what}")
}

fn missing_capability(capability: Capability, path: GpuPath) -> Obstacle {
    match Feature::emulated_for(capability) {
        Some(feature) if path == GpuPath::Rebuilt => {
            format!("`--gpu-path rebuilt` does without the device's {}", feature.name())
        }
        Some(feature) => missing(feature.name()),
        None => format!("the capability {capability:?} is not enabled on the device"),
    }
}

/// Fails if a pipeline has more bindings of some kind than the device allows.
pub fn check_limits(pipeline: &Pipeline, device: &Capabilities) -> Result<(), Obstacle> {
    let slots = &pipeline.slots;
    let binding_numbers = slots.iter().map(|slot| slot.descriptor.binding.saturating_add(1)).max().unwrap_or(0);
    let uniform_buffers = slots.iter().filter(|slot| slot.kind == BindingKind::Uniform).count() as u32;
    let opaque = slots.iter().filter(|slot| matches!(slot.kind, BindingKind::Texture(_) | BindingKind::Sampler(_)));
    let storage_buffers = (slots.len() - opaque.count()) as u32 - uniform_buffers;

    let limits = &device.binding_limits;
    check_limit("binding numbers in a set", binding_numbers, limits.bindings_per_set)?;
    check_limit("uniform buffers", uniform_buffers, limits.uniform_buffers)?;
    check_limit("storage buffers", storage_buffers, device.max_buffers)?;
    check_limit("descriptor sets", pipeline.set_count(), limits.sets)?;
    check_limit("bytes of push constants", pipeline.push_constant_bytes, limits.push_constant_bytes)
}

fn check_limit(what: &str, needed: u32, max: u32) -> Result<(), Obstacle> {
    if needed > max {
        return Err(format!("it needs {needed} {what}, and the device takes {max}"));
    }
    Ok(())
}
