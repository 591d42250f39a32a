//! Execution modes and decorations. Each is honoured, known to change no result, or refused by name.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, FPRoundingMode, Op, Word};

use super::Reader;
use super::module::{Operands, malformed};
use crate::base::error::{Error, Result, bail};
use crate::base::limits;
use crate::kernel::{FloatMode, FloatRule, Quads};

/// Whether the engines honour a decoration, or may ignore it because it only describes, promises or permits.
fn is_known(decoration: Decoration) -> bool {
    use Decoration::*;
    let layout = [Block, BufferBlock, RowMajor, ColMajor, ArrayStride, MatrixStride, Offset, GLSLShared, GLSLPacked];
    let honoured = [SpecId, BuiltIn, Binding, DescriptorSet, Coherent, Volatile, Aliased, NoContraction];
    let promises = [Restrict, NonWritable, NonReadable, Uniform, UniformId, NoSignedWrap, NoUnsignedWrap, Alignment];
    let permissions = [RelaxedPrecision, FPFastMathMode, NonUniform, AliasedPointer, RestrictPointer];
    let descriptions = [UserSemantic, UserTypeGOOGLE, CounterBuffer, LinkageAttributes, Invariant, Location, Flat];
    [&layout[..], &honoured, &promises, &permissions, &descriptions].iter().any(|known| known.contains(&decoration))
}

impl<'m> Reader<'m> {
    fn execution_modes(&self, function: Word) -> impl Iterator<Item = (ExecutionMode, &'m Instruction)> + use<'m> {
        let all = self.module.globals(Op::ExecutionMode).chain(self.module.globals(Op::ExecutionModeId));
        all.filter_map(move |instruction| match instruction.operands[..] {
            [Operand::IdRef(target), Operand::ExecutionMode(mode), ..] if target == function => {
                Some((mode, instruction))
            }
            _ => None,
        })
    }

    pub(super) fn execution_mode(&self, function: Word, wanted: ExecutionMode) -> Option<&'m Instruction> {
        self.execution_modes(function).find(|(mode, _)| *mode == wanted).map(|(_, instruction)| instruction)
    }

    pub(super) fn workgroup_size(&self, function: Word) -> Result<[u32; 3]> {
        let decorations = self.module.globals(Op::Decorate);
        let built_in = [Operand::Decoration(Decoration::BuiltIn), Operand::BuiltIn(BuiltIn::WorkgroupSize)];
        let size = if let Some(decoration) = decorations.into_iter().find(|i| i.operands.ends_with(&built_in)) {
            self.constant_words(decoration.id(0)?)?
        } else if let Some(mode) = self.execution_mode(function, ExecutionMode::LocalSizeId) {
            mode.ids(2).into_iter().map(|id| self.constant_u32(id)).collect::<Result<_>>()?
        } else {
            self.execution_mode(function, ExecutionMode::LocalSize).map(|mode| mode.literals(2)).unwrap_or_default()
        };
        let size: [u32; 3] = size.try_into().map_err(|_| malformed("the workgroup size is missing"))?;
        let threads = size.iter().fold(1u32, |product, side| product.saturating_mul(*side));
        if !(1..=limits::THREADS_PER_WORKGROUP).contains(&threads) {
            let ([x, y, z], most) = (size, limits::THREADS_PER_WORKGROUP);
            let error = Error::new(format!("a workgroup of {x}×{y}×{z} threads is outside the limit of 1 to {most}"));
            return Err(error.help("use smaller workgroups, and more of them"));
        }
        Ok(size)
    }

    pub(super) fn read_modes(&mut self, function: Word) -> Result<()> {
        if self.module.globals(Op::DecorationGroup).next().is_some() {
            bail!("OpDecorationGroup is not supported");
        }
        for instruction in self.module.globals(Op::Capability) {
            if let Some(Operand::Capability(capability)) = instruction.operands.first() {
                self.requirements.capabilities.push(*capability);
            }
        }
        self.requirements.strict_floats = self.requirements.capabilities.contains(&Capability::FloatControls2);
        for (mode, instruction) in self.execution_modes(function) {
            if let Some(rule) = FloatRule::ALL.into_iter().find(|rule| rule.in_spirv().0 == mode) {
                self.requirements.float_modes.push(FloatMode { rule, bits: instruction.literal(2)? });
                continue;
            }
            match mode {
                ExecutionMode::LocalSize | ExecutionMode::LocalSizeId | ExecutionMode::FPFastMathDefault => {}
                // These two are about derivatives and helper invocations, which a kernel here cannot have.
                ExecutionMode::QuadDerivativesKHR | ExecutionMode::RequireFullQuadsKHR => {}
                ExecutionMode::MaximallyReconvergesKHR => self.requirements.maximal_reconvergence = true,
                ExecutionMode::SubgroupUniformControlFlowKHR => self.requirements.uniform_control_flow = true,
                ExecutionMode::DerivativeGroupQuadsKHR => self.demand_quads(Quads::Square)?,
                ExecutionMode::DerivativeGroupLinearKHR => self.demand_quads(Quads::Linear)?,
                _ => bail!("the execution mode {mode:?} is not supported"),
            }
        }
        Ok(())
    }

    fn demand_quads(&mut self, quads: Quads) -> Result<()> {
        let [x, y, z] = self.debug_info.workgroup_size;
        let divides = match quads {
            Quads::Linear => (x * y * z) % 4 == 0,
            Quads::Square => x % 2 == 0 && y % 2 == 0,
        };
        if !divides {
            bail!("a workgroup of {x}×{y}×{z} threads cannot be divided into the quads that the kernel asks for");
        }
        self.requirements.quads = Some(quads);
        Ok(())
    }

    /// Looks at the decorations of a result, a variable, a type or a struct's member.
    pub(super) fn check_decorations(&mut self, id: Word, member: Option<u32>) -> Result<()> {
        for operands in self.module.annotations(id, member) {
            match *operands {
                // Vulkan allows this only on a conversion to 16 bits.
                [Operand::Decoration(Decoration::FPRoundingMode), Operand::FPRoundingMode(rounding)] => {
                    let rounds_to_zero = FloatMode { rule: FloatRule::RoundToZero, bits: 16 };
                    let rounds_to_even = FloatMode { rule: FloatRule::RoundToEven, bits: 16 };
                    let modes = &mut self.requirements.float_modes;
                    if rounding != FPRoundingMode::RTE || modes.contains(&rounds_to_zero) {
                        bail!("the decoration FPRoundingMode {rounding:?} is not supported");
                    }
                    if !modes.contains(&rounds_to_even) {
                        modes.push(rounds_to_even);
                    }
                }
                [Operand::Decoration(decoration), ..] if !is_known(decoration) => {
                    bail!("the decoration {decoration:?} is not supported")
                }
                _ => {}
            }
        }
        Ok(())
    }
}
