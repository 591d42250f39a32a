//! What a module requires of an engine, beyond its types and instructions.

use std::fmt;

use rspirv::spirv::{Capability, ExecutionMode};
use serde::{Deserialize, Serialize};

use super::debug_info::Location;
use super::matrices::{MatrixProduct, MatrixType};

/// The capabilities, execution modes and attributes of an entry point.
#[derive(Clone, Debug, Default)]
pub struct Requirements {
    /// The kernel stays within what wgpu can translate for Metal and DirectX 12.
    pub portable: bool,
    /// It has the execution mode `MaximallyReconvergesKHR`.
    pub maximal_reconvergence: bool,
    /// It has the execution mode `SubgroupUniformControlFlowKHR`.
    pub uniform_control_flow: bool,
    pub capabilities: Vec<Capability>,
    pub float_modes: Vec<FloatMode>,
    /// It uses `FloatControls2` to say which float optimizations are allowed. The engines make none, which is always
    /// allowed.
    pub strict_floats: bool,
    /// How its threads must be arranged in quads, if it cares.
    pub quads: Option<QuadLayout>,
    /// The only wave sizes at which it runs, if it names any.
    pub wave_sizes: Option<WaveSizes>,
    /// Some buffer is bound from an offset, or only in part.
    pub binds_ranges: bool,
    /// The types of its cooperative matrices.
    pub matrix_types: Vec<MatrixType>,
    pub matrix_products: Vec<MatrixProduct>,
    /// The shared variables that it uses, with the sizes that WGSL gives them. Other languages have none here.
    pub wgsl_shared_sizes: Vec<SharedSize>,
    /// The first line of the entry point. An error about a requirement points there.
    pub entry_at: Location,
}

/// A variable in shared memory, and the bytes that it takes.
#[derive(Clone, Debug)]
pub struct SharedSize {
    pub name: String,
    pub bytes: u64,
}

impl Requirements {
    /// The columns of its widest cooperative matrix. Each takes a lane.
    pub fn tile_columns(&self) -> Option<u32> {
        self.matrix_types.iter().map(|matrix| matrix.tile.columns).max()
    }

    /// Why it runs only at some wave sizes, to follow "has".
    pub fn cause_of_wave_sizes(&self) -> String {
        match self.tile_columns() {
            Some(columns) if self.wave_sizes.is_some_and(|sizes| sizes.min == columns.next_power_of_two()) => {
                format!("a cooperative matrix of {columns} columns")
            }
            _ => "`[WaveSize]`".into(),
        }
    }
}

/// A rule for the floats of one width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FloatMode {
    pub rule: FloatRule,
    pub bits: u32,
}

impl fmt::Display for FloatMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the execution mode {:?} for {}-bit floats", self.rule.execution_mode(), self.bits)
    }
}

/// A rule on subnormals, special values or rounding, from `SPV_KHR_float_controls`.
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

    /// The execution mode that asks for the rule.
    pub fn execution_mode(self) -> ExecutionMode {
        match self {
            Self::DenormPreserve => ExecutionMode::DenormPreserve,
            Self::DenormFlushToZero => ExecutionMode::DenormFlushToZero,
            Self::SignedZeroInfNanPreserve => ExecutionMode::SignedZeroInfNanPreserve,
            Self::RoundToEven => ExecutionMode::RoundingModeRTE,
            Self::RoundToZero => ExecutionMode::RoundingModeRTZ,
        }
    }

    /// The capability that its execution mode needs.
    pub fn capability(self) -> Capability {
        match self {
            Self::DenormPreserve => Capability::DenormPreserve,
            Self::DenormFlushToZero => Capability::DenormFlushToZero,
            Self::SignedZeroInfNanPreserve => Capability::SignedZeroInfNanPreserve,
            Self::RoundToEven => Capability::RoundingModeRTE,
            Self::RoundToZero => Capability::RoundingModeRTZ,
        }
    }
}

/// Which threads of a workgroup make a quad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuadLayout {
    /// Four threads with consecutive local indices.
    Linear,
    /// A block of two by two threads, in x and y.
    Square,
}

impl QuadLayout {
    /// The execution mode that asks for this layout.
    pub fn execution_mode(self) -> ExecutionMode {
        match self {
            Self::Linear => ExecutionMode::DerivativeGroupLinearKHR,
            Self::Square => ExecutionMode::DerivativeGroupQuadsKHR,
        }
    }

    /// The capability that its execution mode needs.
    pub fn capability(self) -> Capability {
        match self {
            Self::Linear => Capability::ComputeDerivativeGroupLinearKHR,
            Self::Square => Capability::ComputeDerivativeGroupQuadsKHR,
        }
    }

    /// The local index of the thread that comes `nth` when a workgroup of this `width` is listed quad by quad.
    ///
    /// With square quads, a workgroup that is 4 wide and 2 high is listed as 0 1 4 5, 2 3 6 7.
    pub fn thread(self, nth: u32, width: u32) -> u32 {
        match self {
            Self::Linear => nth,
            Self::Square => {
                let quad = nth / 4;
                let corner = nth % 4;
                let quads_per_row = width / 2;
                let x = quad % quads_per_row * 2 + corner % 2;
                let y = quad / quads_per_row * 2 + corner / 2;
                y * width + x
            }
        }
    }
}

/// The range of wave sizes that HLSL's `[WaveSize]` attribute allows. Both ends are included.
#[derive(Clone, Copy, Debug)]
pub struct WaveSizes {
    pub min: u32,
    pub max: u32,
    pub preferred: Option<u32>,
}

impl WaveSizes {
    pub fn allows(self, size: u32) -> bool {
        (self.min..=self.max).contains(&size)
    }

    /// The sizes that both allow. `None` allows all.
    pub fn common(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        let (Some(first), Some(second)) = (first, second) else { return first.or(second) };
        let preferred = first.preferred.or(second.preferred);
        Some(Self { min: first.min.max(second.min), max: first.max.min(second.max), preferred })
    }
}

impl fmt::Display for WaveSizes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.min == self.max {
            write!(f, "wave {}", self.min)
        } else {
            write!(f, "waves of {} to {}", self.min, self.max)
        }
    }
}
