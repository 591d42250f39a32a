//! Declares the execution modes. The rewritten module asks for the same ones as the user's module.

use lanescope_core::kernel::{FloatMode, FloatRule, QuadLayout};
use rspirv::spirv::{ExecutionMode, Op, Word};

use super::builder::Builder;
use crate::capabilities::Feature;

/// Either of these extensions allows the modes that say which threads form a quad.
const DERIVATIVE_EXTENSIONS: [&str; 2] = ["SPV_NV_compute_shader_derivatives", "SPV_KHR_compute_shader_derivatives"];

impl Builder<'_> {
    pub fn declare_execution_modes(&mut self, entry_point: Word) {
        let requirements = &self.kernel.requirements;
        self.location = Some(requirements.entry_at);
        self.declare_mode(entry_point, ExecutionMode::LocalSize, &self.device.dispatched_size(self.kernel));

        // A device that cannot promise how lanes reconverge still runs the kernel. The trace shows what they did.
        if requirements.maximal_reconvergence && self.device.has(Feature::MaximalReconvergence) {
            self.declare_mode(entry_point, ExecutionMode::MaximallyReconvergesKHR, &[]);
            self.asm.add_extension("SPV_KHR_maximal_reconvergence");
        }
        if requirements.uniform_control_flow && self.device.has(Feature::UniformControlFlow) {
            self.declare_mode(entry_point, ExecutionMode::SubgroupUniformControlFlowKHR, &[]);
            self.asm.add_extension("SPV_KHR_subgroup_uniform_control_flow");
        }

        if let Some(quads) = requirements.quads
            && self.device.arranges_quads(self.kernel)
        {
            self.declare_quad_mode(entry_point, quads);
        }
        for mode in self.wanted_float_modes() {
            self.declare_float_mode(entry_point, mode);
        }
    }

    fn declare_mode(&mut self, entry_point: Word, mode: ExecutionMode, operands: &[u32]) {
        self.asm.add_to_preamble(Op::ExecutionMode, &[&[entry_point, mode as u32], operands]);
    }

    fn declare_quad_mode(&mut self, entry_point: Word, quads: QuadLayout) {
        self.declare_mode(entry_point, quads.execution_mode(), &[]);
        self.asm.add_capability(quads.capability());
        if let Some(extension) = DERIVATIVE_EXTENSIONS.into_iter().find(|name| self.device.has_extension(name)) {
            self.asm.add_extension(extension);
        }
    }

    /// The float modes that the kernel names. A kernel that restricts fast math also gets its signed zeros,
    /// infinities and NaNs preserved, at every width where the device can do that.
    fn wanted_float_modes(&self) -> Vec<FloatMode> {
        let mut modes = self.kernel.requirements.float_modes.clone();
        if self.kernel.requirements.strict_floats {
            for &offered in &self.device.spirv.float_modes {
                if offered.rule == FloatRule::SignedZeroInfNanPreserve && !modes.contains(&offered) {
                    modes.push(offered);
                }
            }
        }
        modes
    }

    fn declare_float_mode(&mut self, entry_point: Word, float_mode: FloatMode) {
        if !self.device.spirv.float_modes.contains(&float_mode) {
            self.report_missing(&float_mode.to_string());
        }
        self.declare_mode(entry_point, float_mode.rule.execution_mode(), &[float_mode.bits]);
        self.asm.add_capability(float_mode.rule.capability());
        self.asm.add_extension("SPV_KHR_float_controls");
    }
}
