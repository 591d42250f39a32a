//! Says how far a right result may be from the one that the device gave.
//!
//! Devices fuse, reorder and approximate as Vulkan allows, and the simulator does none of that. A result is as rough as
//! the roughest arithmetic that has gone into it, whatever type it is stored in.

use std::collections::BTreeSet;

use lanescope_core::kernel::{Kernel, Operation, ValueId};
use lanescope_core::texture::{Encoding, Format};
use lanescope_core::values::layout::Layout;
use lanescope_core::values::scalar::{Scalar, ScalarKind};
use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::kernels::instructions;

const F64: f64 = 1e-10;
const F32: f64 = 1e-4;
/// Vulkan lets a sine be off by 2^-11, and the errors of a long sum add up to about as much.
const APPROXIMATE_F32: f64 = 1e-3;
/// This also suits 8-bit channels, and the 8-bit weights with which a sampler filters.
const F16: f64 = 1e-2;
/// For long sums of 16-bit floats, and for the floats of 10 and 11 bits.
const APPROXIMATE_F16: f64 = 5e-2;
const FLOAT_WIDTHS: [u8; 3] = [16, 32, 64];

#[derive(Clone, Default)]
pub struct Precision {
    /// It is zero where no float has been computed.
    pub tolerance: f64,
    /// The widths of the floats that may be stored as some other type.
    pub hidden_floats: BTreeSet<u8>,
}

impl Precision {
    pub fn of_kernel(kernel: &Kernel) -> Self {
        let mut precision = Self::default();
        let floats_of = |value: ValueId| float_widths(&kernel.values[value].layout);
        let has_loops = !kernel.debug_info.loops.is_empty();
        for instruction in instructions(kernel) {
            let widths = instruction.result.map(floats_of).unwrap_or_default();
            let is_approximate =
                has_loops || matches!(instruction.operation, Operation::Glsl(..) | Operation::Atomic { .. });
            precision.loosen(match widths.first() {
                None => 0.0,
                Some(16) if has_loops => APPROXIMATE_F16,
                Some(16) => F16,
                Some(32) if is_approximate => APPROXIMATE_F32,
                Some(32) => F32,
                Some(_) => F64,
            });
            match &instruction.operation {
                Operation::Compute { op: Op::Bitcast, arguments, .. } => {
                    precision.hidden_floats.extend(arguments.iter().copied().flat_map(floats_of));
                }
                Operation::Glsl(Glsl::PackHalf2x16, _) => {
                    precision.hidden_floats.insert(16);
                    precision.loosen(F16);
                }
                Operation::Compute { op: Op::QuantizeToF16, .. } | Operation::Sample(_) => precision.loosen(F16),
                _ => {}
            }
        }
        precision
    }

    /// What a format adds. A device may round a store either way, and converts a load only to about the format's width.
    pub fn of_format(format: Format) -> Self {
        let tolerance = match format.encoding {
            Encoding::Uint | Encoding::Sint => 0.0,
            Encoding::Float if format.width(0) == u32::BITS => 0.0,
            Encoding::Ufloat => APPROXIMATE_F16,
            _ => F16,
        };
        Self { tolerance, hidden_floats: BTreeSet::new() }
    }

    fn loosen(&mut self, tolerance: f64) {
        self.tolerance = self.tolerance.max(tolerance);
    }

    pub fn include(&mut self, other: &Self) {
        self.loosen(other.tolerance);
        self.hidden_floats.extend(&other.hidden_floats);
    }
}

/// The widths of the floats in a type, narrowest first.
pub fn float_widths(layout: &Layout) -> Vec<u8> {
    let has = |&bits: &u8| layout.any_scalar(&|scalar| scalar == Scalar { kind: ScalarKind::Float, bits });
    FLOAT_WIDTHS.into_iter().filter(has).collect()
}
