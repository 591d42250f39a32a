//! Checks decorations. Each is honoured, known to change no result, or refused by name.

use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, FPRoundingMode};

use super::module::Target;
use super::reader::Reader;
use crate::base::error::{Result, bail};
use crate::kernel::{FloatMode, FloatRule};

impl Reader<'_> {
    /// Checks the decorations of a result, a variable, a type or a member of a struct.
    pub(super) fn check_decorations(&mut self, target: Target) -> Result<()> {
        for operands in self.module.annotations(target) {
            match *operands {
                [Operand::Decoration(Decoration::FPRoundingMode), Operand::FPRoundingMode(rounding)] => {
                    self.require_rounding(rounding)?;
                }
                [Operand::Decoration(decoration), ..] if !is_supported(decoration) => {
                    bail!(Unsupported, "the decoration {decoration:?} is not supported");
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Vulkan allows `FPRoundingMode` only on a conversion to 16 bits. So rounding to even there is honoured by
    /// requiring it for all 16-bit floats of the kernel.
    fn require_rounding(&mut self, rounding: FPRoundingMode) -> Result<()> {
        const TO_ZERO: FloatMode = FloatMode { rule: FloatRule::RoundToZero, bits: 16 };
        const TO_EVEN: FloatMode = FloatMode { rule: FloatRule::RoundToEven, bits: 16 };

        let modes = &mut self.requirements.float_modes;
        if rounding != FPRoundingMode::RTE || modes.contains(&TO_ZERO) {
            bail!(Unsupported, "the decoration FPRoundingMode {rounding:?} is not supported");
        }
        if !modes.contains(&TO_EVEN) {
            modes.push(TO_EVEN);
        }
        Ok(())
    }
}

/// Whether the engines honour a decoration, or may ignore it because it only promises, permits or describes.
fn is_supported(decoration: Decoration) -> bool {
    use Decoration::*;
    let layout = [Block, BufferBlock, RowMajor, ColMajor, ArrayStride, MatrixStride, Offset, GLSLShared, GLSLPacked];
    let honoured = [SpecId, BuiltIn, Binding, DescriptorSet, Coherent, Volatile, Aliased, NoContraction];
    let promises = [Restrict, NonWritable, NonReadable, Uniform, UniformId, NoSignedWrap, NoUnsignedWrap, Alignment];
    let permissions = [RelaxedPrecision, FPFastMathMode, NonUniform, AliasedPointer, RestrictPointer];
    let descriptions = [UserSemantic, UserTypeGOOGLE, CounterBuffer, LinkageAttributes, Invariant, Location, Flat];
    [&layout[..], &honoured, &promises, &permissions, &descriptions].iter().any(|group| group.contains(&decoration))
}
