//! The options that choose a GPU. The `lanescope-gpu` crate follows them.

use serde::{Deserialize, Serialize};

use crate::base::named::Named;

/// Which device, and how to reach it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DeviceChoice {
    pub device: Option<String>,
    pub path: GpuPath,
}

/// How kernels reach the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum GpuPath {
    /// Every wave operation that the device has is its own
    #[default]
    Native,
    /// Partitioned, clustered and rotate operations are rebuilt from ballots and shuffles
    Rebuilt,
    /// Through wgpu's SPIR-V front end, as on Metal and DirectX 12
    Portable,
}

impl Named for GpuPath {
    const NAMES: &[(Self, &str)] =
        &[(Self::Native, "native"), (Self::Rebuilt, "rebuilt"), (Self::Portable, "portable")];
}
