//! The options that choose a GPU. They are part of [`Options`](super::Options), and `lanescope-gpu` acts on them.

use serde::{Deserialize, Serialize};

use crate::base::named::Named;

/// Which device to use, and how.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DeviceChoice {
    /// A part of the device's name. Without it, the default device is used.
    pub device: Option<String>,
    pub path: GpuPath,
}

/// How kernels reach the device. The other paths let a capable device run what a less capable one would be given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum GpuPath {
    /// The device runs every wave operation that it supports.
    #[default]
    Native,
    /// Partitioned, clustered and rotate operations are rebuilt from ballots and shuffles.
    Rebuilt,
    /// Modules go through wgpu's SPIR-V front end, as they must on Metal and DirectX 12.
    Portable,
}

impl Named for GpuPath {
    const NAMES: &[(Self, &str)] =
        &[(Self::Native, "native"), (Self::Rebuilt, "rebuilt"), (Self::Portable, "portable")];
}
