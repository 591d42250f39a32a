//! The choices that a build makes about HLSL, some of which hold for Slang too.

use crate::base::named::Named;

/// The programs that compile HLSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HlslCompiler {
    Dxc,
    Slangc,
}

impl Named for HlslCompiler {
    const NAMES: &[(Self, &str)] = &[(Self::Dxc, "dxc"), (Self::Slangc, "slangc")];
}

/// How the buffers of HLSL and Slang are packed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum BufferLayout {
    /// std140 for constant buffers, and std430 for all others.
    #[default]
    Vulkan,
    Direct3D,
    /// Every value is aligned as its scalars are.
    Scalar,
    /// Like `Vulkan`, but a vector is aligned as its scalars are, unless it would then straddle 16 bytes. DXC packs
    /// like this when it is given no option.
    Relaxed,
}

impl Named for BufferLayout {
    const NAMES: &[(Self, &str)] =
        &[(Self::Vulkan, "vulkan"), (Self::Direct3D, "d3d"), (Self::Scalar, "scalar"), (Self::Relaxed, "relaxed")];
}

/// An option of a build that changes what HLSL means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HlslOption {
    /// DXC's `-enable-16bit-types`, with which `half` has 16 bits.
    SixteenBitTypes,
    /// DXC's `-Zpr`.
    RowMajor,
    /// DXC's `-HV 2018`.
    Version2018,
}

impl Named for HlslOption {
    const NAMES: &[(Self, &str)] =
        &[(Self::SixteenBitTypes, "16bit-types"), (Self::RowMajor, "row-major"), (Self::Version2018, "2018")];
}
