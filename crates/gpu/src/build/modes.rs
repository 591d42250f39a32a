//! The execution modes of the kernel, which the rewritten module asks for too.

use rspirv::spirv::{ExecutionMode, Op, Word};

use super::Builder;
use super::assembler::encode;
use crate::Feature;
use lanescope_core::kernel::{FloatMode, FloatRule};

impl Builder<'_> {
    fn mode(&mut self, main: Word, mode: ExecutionMode, operands: &[u32]) {
        encode(&mut self.out.header, Op::ExecutionMode, &[&[main, mode as u32], operands]);
    }

    pub(super) fn execution_modes(&mut self, main: Word) {
        let requirements = &self.kernel.requirements;
        self.at = Some(requirements.entry_at);
        self.mode(main, ExecutionMode::LocalSize, &self.device.dispatched_size(self.kernel));
        if requirements.maximal_reconvergence && self.device.has(Feature::MaximalReconvergence) {
            self.mode(main, ExecutionMode::MaximallyReconvergesKHR, &[]);
            self.out.extensions.insert("SPV_KHR_maximal_reconvergence");
        }
        if requirements.uniform_control_flow && self.device.has(Feature::UniformControlFlow) {
            self.mode(main, ExecutionMode::SubgroupUniformControlFlowKHR, &[]);
            self.out.extensions.insert("SPV_KHR_subgroup_uniform_control_flow");
        }
        if let Some(quads) = requirements.quads
            && self.device.arranges_quads(self.kernel)
        {
            let (mode, capability) = quads.in_spirv();
            self.mode(main, mode, &[]);
            self.out.capabilities.insert(capability);
            let names = ["SPV_NV_compute_shader_derivatives", "SPV_KHR_compute_shader_derivatives"];
            let offered = names.into_iter().find(|name| self.device.spirv.extensions.iter().any(|own| own == name));
            self.out.extensions.extend(offered);
        }
        self.float_modes(main);
    }

    fn float_modes(&mut self, main: Word) {
        let offered = &self.device.spirv.float_modes;
        let mut modes: Vec<FloatMode> = self.kernel.requirements.float_modes.clone();
        if self.kernel.requirements.strict_floats {
            for mode in offered.iter().filter(|mode| mode.rule == FloatRule::SignedZeroInfNanPreserve) {
                if !modes.contains(mode) {
                    modes.push(*mode);
                }
            }
        }
        for wanted in modes {
            if !offered.contains(&wanted) {
                self.refuse(&wanted.to_string());
            }
            let (mode, capability) = wanted.rule.in_spirv();
            self.mode(main, mode, &[wanted.bits]);
            self.out.capabilities.insert(capability);
            self.out.extensions.insert("SPV_KHR_float_controls");
        }
    }
}
