//! What a device can do, as the child process reports it.

use serde::{Deserialize, Serialize};

/// How kernels reach the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Path {
    /// Every wave operation that the device has is its own
    #[default]
    Native,
    /// Partitioned, clustered and rotate operations are rebuilt from ballots and shuffles
    Rebuilt,
    /// Through wgpu's SPIR-V front end, as on Metal and DirectX 12
    Portable,
}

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
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Abilities {
    pub name: String,
    pub backend: String,
    pub driver: String,
    /// The least and the greatest; `None` without wave operations.
    pub wave_sizes: Option<(u32, u32)>,
    pub features: Vec<Feature>,
    pub buffer_bytes: u64,
    pub buffers: u32,
    pub shared_bytes: u32,
    pub threads: u32,
    pub workgroup_size: [u32; 3],
}

/// lavapipe silently leaves every loop once a wave has gone round 65,535 times in all.
const LAVAPIPE_ITERATIONS: u32 = 60_000;

impl Abilities {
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

    /// The size in which a workgroup is dispatched. Old lavapipe numbers the waves of several dimensions wrongly, and
    /// wgpu refuses to number them, so there the threads stand in one row.
    pub fn dispatched_size(&self, size: [u32; 3]) -> [u32; 3] {
        if self.is_lavapipe() || !self.has(Feature::Passthrough) { [size.iter().product(), 1, 1] } else { size }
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
    pub fn restrict(&mut self, path: Path) {
        let native_only = [Feature::Clustered, Feature::Partitioned, Feature::Rotate];
        self.features.retain(|feature| match path {
            Path::Native => true,
            Path::Rebuilt => !native_only.contains(feature),
            Path::Portable => {
                !native_only.contains(feature)
                    && ![Feature::Passthrough, Feature::MaximalReconvergence].contains(feature)
            }
        });
    }
}
