//! What a module asks of an engine beyond its types and instructions.

use rspirv::spirv::{Capability, ExecutionMode};
use serde::{Deserialize, Serialize};

use super::Location;

#[derive(Clone, Debug, Default)]
pub struct Requirements {
    /// It stays within what wgpu can translate for Metal and DirectX 12.
    pub portable: bool,
    pub maximal_reconvergence: bool,
    pub uniform_control_flow: bool,
    pub capabilities: Vec<Capability>,
    pub float_modes: Vec<FloatMode>,
    /// It says which float optimizations are allowed. The engines make none, which is always allowed.
    pub strict_floats: bool,
    pub quads: Option<Quads>,
    /// The only sizes at which it runs.
    pub wave_sizes: Option<WaveSizes>,
    /// Where the entry point starts.
    pub entry_at: Location,
}

/// A rule on rounding, subnormals or special values, for floats of one width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FloatMode {
    pub rule: FloatRule,
    pub bits: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FloatRule {
    DenormPreserve,
    DenormFlushToZero,
    SignedZeroInfNanPreserve,
    RoundToEven,
    RoundToZero,
}

impl FloatRule {
    pub const ALL: [Self; 5] = [
        Self::DenormPreserve,
        Self::DenormFlushToZero,
        Self::SignedZeroInfNanPreserve,
        Self::RoundToEven,
        Self::RoundToZero,
    ];

    /// The execution mode that asks for it, and the capability which that needs.
    pub fn in_spirv(self) -> (ExecutionMode, Capability) {
        match self {
            Self::DenormPreserve => (ExecutionMode::DenormPreserve, Capability::DenormPreserve),
            Self::DenormFlushToZero => (ExecutionMode::DenormFlushToZero, Capability::DenormFlushToZero),
            Self::SignedZeroInfNanPreserve => {
                (ExecutionMode::SignedZeroInfNanPreserve, Capability::SignedZeroInfNanPreserve)
            }
            Self::RoundToEven => (ExecutionMode::RoundingModeRTE, Capability::RoundingModeRTE),
            Self::RoundToZero => (ExecutionMode::RoundingModeRTZ, Capability::RoundingModeRTZ),
        }
    }
}

impl std::fmt::Display for FloatMode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the execution mode {:?} for {}-bit floats", self.rule.in_spirv().0, self.bits)
    }
}

/// Which threads of a workgroup make a quad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quads {
    /// Four that follow each other in their local index.
    Linear,
    /// Two by two, in x and y.
    Square,
}

impl Quads {
    /// The execution mode that asks for them, and the capability which that needs.
    pub fn in_spirv(self) -> (ExecutionMode, Capability) {
        match self {
            Self::Linear => (ExecutionMode::DerivativeGroupLinearKHR, Capability::ComputeDerivativeGroupLinearKHR),
            Self::Square => (ExecutionMode::DerivativeGroupQuadsKHR, Capability::ComputeDerivativeGroupQuadsKHR),
        }
    }

    /// The local index of the thread that comes `nth` when the workgroup is listed quad by quad.
    ///
    /// With square quads, a workgroup that is 4 wide and 2 high is listed as 0 1 4 5, 2 3 6 7.
    pub fn thread(self, nth: u32, width: u32) -> u32 {
        match self {
            Self::Linear => nth,
            Self::Square => {
                let quad = nth / 4;
                let x = quad % (width / 2) * 2 + nth % 2;
                let y = quad / (width / 2) * 2 + nth / 2 % 2;
                y * width + x
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct WaveSizes {
    pub least: u32,
    pub most: u32,
    pub preferred: Option<u32>,
}

impl WaveSizes {
    pub fn allows(self, size: u32) -> bool {
        (self.least..=self.most).contains(&size)
    }
}

impl std::fmt::Display for WaveSizes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.least == self.most {
            write!(f, "wave {}", self.least)
        } else {
            write!(f, "waves of {} to {}", self.least, self.most)
        }
    }
}
