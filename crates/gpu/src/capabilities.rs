//! What a device can do, as the worker reports it, and the known faults of drivers.

use lanescope_core::kernel::{FloatMode, Kernel, MatrixProduct, QuadLayout};
use lanescope_core::run::GpuPath;
use lanescope_core::texture::{Dimension, Format, Texture};
use lanescope_core::values::lanes::MAX_LANES;
use rspirv::spirv::Capability;
use serde::{Deserialize, Serialize};

/// The help for an error about a kernel that the device cannot run.
pub(crate) const SIMULATOR_HELP: &str = "--engine sim runs it";

/// The first version of Mesa whose lavapipe was seen to be without the faults of 22.3.
const FIRST_FIXED_MESA: u32 = 26;

/// lavapipe silently leaves every loop once a wave has run 65,535 iterations in all. This stays safely below that.
const MAX_LAVAPIPE_ITERATIONS: u32 = 60_000;

/// Something that not every device has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Feature {
    /// SPIR-V goes to the driver as it is, and not through wgpu's front end.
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
    SharedBlocks,
}

impl Feature {
    /// The wave operations that are emulated on a device that lacks them.
    const EMULATED: [Self; 3] = [Self::Clustered, Self::Partitioned, Self::Rotate];

    /// What cannot be used through wgpu's SPIR-V front end.
    const VULKAN_ONLY: [Self; 4] =
        [Self::Passthrough, Self::SharedBlocks, Self::MaximalReconvergence, Self::UniformControlFlow];

    /// The wave operations that a capability allows, if they are among those that can be emulated.
    pub(crate) fn emulated_for(capability: Capability) -> Option<Self> {
        match capability {
            Capability::GroupNonUniformClustered => Some(Self::Clustered),
            Capability::GroupNonUniformPartitionedEXT => Some(Self::Partitioned),
            Capability::GroupNonUniformRotateKHR => Some(Self::Rotate),
            _ => None,
        }
    }

    /// Its name in messages.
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
            Self::SharedBlocks => "shared memory with an explicit layout",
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

/// The identity, features and limits of a device.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Capabilities {
    pub name: String,
    /// The graphics API through which wgpu reaches it.
    pub backend: String,
    /// The name and version of its driver.
    pub driver: String,
    pub on_cpu: bool,
    /// It is `None` for a device without wave operations.
    pub wave_size_range: Option<WaveSizeRange>,
    pub features: Vec<Feature>,
    /// The size of the largest storage buffer that can be bound.
    pub max_buffer_bytes: u64,
    /// How many storage buffers a kernel may have.
    pub max_buffers: u32,
    /// How much shared memory a workgroup may have.
    pub max_shared_bytes: u32,
    /// How many threads a workgroup may have.
    pub max_threads: u32,
    /// How large a workgroup may be along each axis.
    pub max_workgroup_size: [u32; 3],
    /// The formats of floats that its samplers can filter.
    pub filtered_formats: Vec<Format>,
    pub binding_limits: BindingLimits,
    pub spirv: SpirVSupport,
}

/// The limits that only the user's own module can exceed, since a rewritten one needs only storage buffers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BindingLimits {
    pub sets: u32,
    pub bindings_per_set: u32,
    pub uniform_buffers: u32,
    pub uniform_buffer_bytes: u64,
    pub push_constant_bytes: u32,
    /// A kernel may have this many of each.
    pub textures_and_samplers: u32,
    /// The most texels along an axis of a 1D, a 2D and a 3D texture.
    pub texture_extents: [u32; 3],
    pub texture_layers: u32,
}

/// What a SPIR-V module may declare. Without Vulkan it is all empty.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SpirVSupport {
    /// The x of the newest SPIR-V 1.x that the device takes.
    pub minor_version: u32,
    /// The numbers of the capabilities.
    pub capabilities: Vec<u32>,
    pub extensions: Vec<String>,
    pub float_modes: Vec<FloatMode>,
    pub matrix_products: Vec<MatrixProduct>,
}

impl Capabilities {
    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    pub(crate) fn has_capability(&self, capability: Capability) -> bool {
        self.spirv.capabilities.contains(&(capability as u32))
    }

    pub(crate) fn has_extension(&self, name: &str) -> bool {
        self.spirv.extensions.iter().any(|extension| extension == name)
    }

    /// Whether wgpu can create a texture of this shape. Its 1D textures have neither layers nor mip levels.
    pub(crate) fn can_create(&self, texture: &Texture) -> bool {
        let limits = &self.binding_limits;
        let (extents, layers) = texture.size.split_at(texture.dimension.spatial_axes());
        let is_plain_if_1d = extents.len() > 1 || (texture.dimension == Dimension::D1 && texture.levels == 1);
        is_plain_if_1d
            && extents.iter().all(|&extent| extent <= limits.texture_extents[extents.len() - 1])
            && layers.iter().all(|&layers| layers <= limits.texture_layers)
    }

    /// The smallest wave that the driver may choose, or zero without wave operations.
    pub(crate) fn min_wave_size(&self) -> u32 {
        self.wave_size_range.map_or(0, |sizes| sizes.min)
    }

    /// How many words of a ballot the device's largest wave can fill.
    pub(crate) fn mask_words(&self) -> u32 {
        let lanes = self.wave_size_range.map_or(u32::MAX, |sizes| sizes.max);
        lanes.min(MAX_LANES as u32).div_ceil(u32::BITS)
    }

    /// The wave sizes in words: "wave 32", or "waves of 8 to 32".
    pub fn describe_waves(&self) -> String {
        match self.wave_size_range {
            None => "no wave operations".into(),
            Some(WaveSizeRange { min, max }) if min == max => format!("wave {min}"),
            Some(WaveSizeRange { min, max }) => format!("waves of {min} to {max}"),
        }
    }

    /// One line about the device, for the log.
    pub(crate) fn summary(&self) -> String {
        format!("{} ({}, {}, {})", self.name, self.backend, self.driver, self.describe_waves())
    }

    /// Removes what a path must not use, so that the device looks like one that lacks it.
    pub fn restrict(&mut self, path: GpuPath) {
        if path == GpuPath::Native {
            return;
        }
        self.features.retain(|feature| !Feature::EMULATED.contains(feature));
        self.spirv
            .capabilities
            .retain(|&number| Capability::from_u32(number).and_then(Feature::emulated_for).is_none());

        if path == GpuPath::Portable {
            self.features.retain(|feature| !Feature::VULKAN_ONLY.contains(feature));
            self.spirv = SpirVSupport::default();
        }
    }
}

/// The faults of drivers, and how a kernel is dispatched to avoid them.
impl Capabilities {
    /// Mesa's driver for the CPU is known as lavapipe, but calls its device llvmpipe.
    pub(crate) fn is_lavapipe(&self) -> bool {
        self.name.starts_with("llvmpipe")
    }

    /// Whether it is a version of lavapipe that may have the faults of 22.3. An unknown version counts as old.
    pub(crate) fn is_old_lavapipe(&self) -> bool {
        self.is_lavapipe() && self.mesa_major_version().is_none_or(|major| major < FIRST_FIXED_MESA)
    }

    /// Reads the 22 out of a driver such as "llvmpipe Mesa 22.3.6 (LLVM 15.0.6)".
    fn mesa_major_version(&self) -> Option<u32> {
        let (_, version) = self.driver.split_once("Mesa ")?;
        version.split('.').next()?.parse().ok()
    }

    /// The most loop iterations that a thread can be trusted to run, if the driver has such a limit.
    pub(crate) fn iteration_cap(&self) -> Option<u32> {
        self.is_lavapipe().then_some(MAX_LAVAPIPE_ITERATIONS)
    }

    /// Whether the kernel's own module asks for its layout of quads in a way that the device honours.
    pub(crate) fn arranges_quads(&self, kernel: &Kernel) -> bool {
        let Some(quads) = kernel.requirements.quads else { return false };
        let capability = quads.capability();
        kernel.requirements.capabilities.contains(&capability) && self.has_capability(capability)
    }

    /// Whether a rewritten kernel must put its threads in square quads by itself.
    pub(crate) fn needs_square_quads(&self, kernel: &Kernel) -> bool {
        kernel.requirements.quads == Some(QuadLayout::Square) && !self.arranges_quads(kernel)
    }

    /// The size in which a rewritten kernel's workgroup is dispatched.
    ///
    /// In a workgroup of several dimensions, old lavapipe numbers the waves wrongly and wgpu refuses to number them.
    /// There, and where the kernel arranges its own quads, all threads are dispatched as one row.
    pub(crate) fn dispatched_size(&self, kernel: &Kernel) -> [u32; 3] {
        if self.is_old_lavapipe() || !self.has(Feature::Passthrough) || self.needs_square_quads(kernel) {
            return [kernel.debug_info.threads(), 1, 1];
        }
        kernel.debug_info.workgroup_size
    }
}
