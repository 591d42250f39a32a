//! What a device can do, as the child process reports it.

use rspirv::spirv::Capability;
use serde::{Deserialize, Serialize};

use lanescope_core::kernel::{FloatMode, Kernel, Quads};
use lanescope_core::run::GpuPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Feature {
    /// SPIR-V goes to the driver as it is.
    Passthrough,
    Int8,
    Int16,
    Int64,
    Float16,
    Float64,
    Storage8,
    Storage16,
    Int64Atomics,
    FloatAtomics,
    DotProduct,
    Clustered,
    Partitioned,
    Rotate,
    MaximalReconvergence,
    UniformControlFlow,
    SharedFloatAtomics,
    RobustBuffers,
    ZeroedShared,
    SizeById,
}

impl Feature {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passthrough => "Vulkan",
            Self::Int8 => "8-bit integers",
            Self::Int16 => "16-bit integers",
            Self::Int64 => "64-bit integers",
            Self::Float16 => "16-bit floats",
            Self::Float64 => "64-bit floats",
            Self::Storage8 => "8-bit values in buffers",
            Self::Storage16 => "16-bit values in buffers",
            Self::Int64Atomics => "64-bit atomics",
            Self::FloatAtomics => "atomic addition of 32-bit floats",
            Self::DotProduct => "integer dot products",
            Self::Clustered => "clustered operations",
            Self::Partitioned => "partitioned operations",
            Self::Rotate => "rotate operations",
            Self::MaximalReconvergence => "maximal reconvergence",
            Self::UniformControlFlow => "subgroup uniform control flow",
            Self::SharedFloatAtomics => "atomics on 32-bit floats in shared memory",
            Self::RobustBuffers => "robust buffer access",
            Self::ZeroedShared => "shared memory that starts as zeros",
            Self::SizeById => "the execution mode LocalSizeId",
        }
    }
}

/// The wave sizes among which a device's driver chooses. On most devices the two are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WaveSizeRange {
    pub min: u32,
    pub max: u32,
}

impl WaveSizeRange {
    pub fn contains(self, size: u32) -> bool {
        (self.min..=self.max).contains(&size)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Capabilities {
    pub name: String,
    pub backend: String,
    pub driver: String,
    pub on_cpu: bool,
    /// The least and the greatest; `None` without wave operations.
    pub wave_sizes: Option<(u32, u32)>,
    pub wave_size_range: Option<WaveSizeRange>,
    pub features: Vec<Feature>,
    pub buffer_bytes: u64,
    pub buffers: u32,
    pub shared_bytes: u32,
    pub threads: u32,
    pub workgroup_size: [u32; 3],
    pub binding_limits: BindingLimits,
    pub spirv: SpirVSupport,
}

/// The limits that only a user's own module meets, since a rewritten one has storage buffers alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BindingLimits {
    pub sets: u32,
    pub per_set: u32,
    pub uniforms: u32,
    pub uniform_bytes: u64,
    pub push_constant_bytes: u32,
}

/// What a module may declare. All is empty without Vulkan.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SpirVSupport {
    /// The x of SPIR-V 1.x.
    pub minor_version: u32,
    pub capabilities: Vec<u32>,
    pub extensions: Vec<String>,
    pub float_modes: Vec<FloatMode>,
}

/// The first version of Mesa that was seen to be without the faults of 22.3.
const SOUND_LAVAPIPE: u32 = 26;

/// lavapipe silently leaves every loop once a wave has gone round 65,535 times in all.
const LAVAPIPE_ITERATIONS: u32 = 60_000;

impl Capabilities {
    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    /// The most loop iterations that a thread can be trusted with.
    pub fn iteration_cap(&self) -> Option<u32> {
        self.is_lavapipe().then_some(LAVAPIPE_ITERATIONS)
    }

    pub fn is_lavapipe(&self) -> bool {
        self.name.starts_with("llvmpipe")
    }

    pub fn is_old_lavapipe(&self) -> bool {
        let version = self.driver.split_once("Mesa ").and_then(|(_, version)| version.split('.').next()?.parse().ok());
        self.is_lavapipe() && version.is_none_or(|major: u32| major < SOUND_LAVAPIPE)
    }

    pub fn takes(&self, capability: Capability) -> bool {
        self.spirv.capabilities.contains(&(capability as u32))
    }

    /// Whether the kernel's own module asks for its quads in a way that the device honours.
    pub fn arranges_quads(&self, kernel: &Kernel) -> bool {
        let Some(quads) = kernel.requirements.quads else { return false };
        let (_, capability) = quads.in_spirv();
        kernel.requirements.capabilities.contains(&capability) && self.takes(capability)
    }

    /// Whether a rewritten kernel must put its threads in square quads by itself.
    pub fn needs_square_quads(&self, kernel: &Kernel) -> bool {
        kernel.requirements.quads == Some(Quads::Square) && !self.arranges_quads(kernel)
    }

    /// The size in which a rewritten kernel's workgroup is dispatched. Old lavapipe numbers the waves of several
    /// dimensions wrongly, and wgpu refuses to number them, so there the threads stand in one row.
    pub fn dispatched_size(&self, kernel: &Kernel) -> [u32; 3] {
        if self.is_old_lavapipe() || !self.has(Feature::Passthrough) || self.needs_square_quads(kernel) {
            return [kernel.debug_info.threads(), 1, 1];
        }
        kernel.debug_info.workgroup_size
    }

    /// "wave 32", or "waves of 8 to 32".
    pub fn waves(&self) -> String {
        match self.wave_sizes {
            None => "no wave operations".into(),
            Some((least, most)) if least == most => format!("wave {least}"),
            Some((least, most)) => format!("waves of {least} to {most}"),
        }
    }

    /// Gives up what `path` must not use.
    pub fn restrict(&mut self, path: GpuPath) {
        use Capability::{GroupNonUniformClustered, GroupNonUniformPartitionedEXT, GroupNonUniformRotateKHR};
        if path == GpuPath::Native {
            return;
        }
        self.features.retain(|feature| ![Feature::Clustered, Feature::Partitioned, Feature::Rotate].contains(feature));
        let native_only = [GroupNonUniformClustered, GroupNonUniformPartitionedEXT, GroupNonUniformRotateKHR];
        self.spirv.capabilities.retain(|number| !native_only.iter().any(|capability| *capability as u32 == *number));
        if path == GpuPath::Portable {
            let vulkan_only = [Feature::Passthrough, Feature::MaximalReconvergence, Feature::UniformControlFlow];
            self.features.retain(|feature| !vulkan_only.contains(feature));
            self.spirv = SpirVSupport::default();
        }
    }
}
