//! Reads the workgroup size, capabilities and execution modes of an entry point.
//!
//! Each execution mode is honoured, known to change no result, or refused by name.

use rspirv::dr::Operand;
use rspirv::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op, Word};

use super::errors::malformed;
use super::module::{DeclaredMode, Module};
use super::operands::Operands;
use super::reader::Reader;
use crate::base::error::{Error, ErrorKind, Result, bail};
use crate::base::limits;
use crate::kernel::{FloatMode, FloatRule, QuadLayout};

/// The operand of an `OpExecutionMode` at which the mode's own parameters start.
const FIRST_PARAMETER: usize = 2;

/// How a module gives the size of a workgroup.
pub(super) enum DeclaredSize {
    Literals(Vec<u32>),
    /// One vector, or three scalars.
    Constants(Vec<Word>),
}

impl DeclaredSize {
    fn ids(&self) -> &[Word] {
        if let Self::Constants(ids) = self { ids } else { &[] }
    }
}

/// The size for the entry point that has this function. A constant that is decorated as the built-in overrides the modes.
pub(super) fn declared_size(module: &Module, function: Word) -> Result<DeclaredSize> {
    let as_built_in = [Operand::Decoration(Decoration::BuiltIn), Operand::BuiltIn(BuiltIn::WorkgroupSize)];
    if let Some(decorate) = module.globals(Op::Decorate).find(|decorate| decorate.operands.ends_with(&as_built_in)) {
        return Ok(DeclaredSize::Constants(vec![decorate.id(0)?]));
    }
    if let Some(mode) = module.execution_mode(function, ExecutionMode::LocalSizeId) {
        return Ok(DeclaredSize::Constants(mode.ids_from(FIRST_PARAMETER)));
    }
    let mode = module.execution_mode(function, ExecutionMode::LocalSize);
    Ok(DeclaredSize::Literals(mode.map(|mode| mode.literals_from(FIRST_PARAMETER)).unwrap_or_default()))
}

impl Reader<'_> {
    /// Reads the modes of the entry point that has this function. The constants must have been read.
    pub(super) fn read_modes(&mut self, function: Word) -> Result<()> {
        let declared = declared_size(self.module, function)?;
        self.debug_info.workgroup_size = self.workgroup_size(&declared)?;
        self.suggest_workgroup_size(declared.ids());
        self.read_requirements(function).map_err(|error| self.debug_info.place_error(error, self.requirements.entry_at))
    }

    fn workgroup_size(&self, declared: &DeclaredSize) -> Result<[u32; 3]> {
        let [x, y, z] = self.declared_workgroup_size(declared)?[..] else {
            return Err(malformed("the workgroup size is missing"));
        };
        let threads = x.saturating_mul(y).saturating_mul(z);
        let max = limits::THREADS_PER_WORKGROUP;
        if threads == 0 || x.max(y).max(z).cast_signed() < 0 {
            let problem =
                format!("a workgroup has {}×{}×{} threads", x.cast_signed(), y.cast_signed(), z.cast_signed());
            if let Some(error) = self.blame_constants(&problem, declared.ids()) {
                return Err(self.debug_info.place_error(error, self.requirements.entry_at));
            }
        }
        if !(1..=max).contains(&threads) {
            let message = format!("a workgroup of {x}×{y}×{z} threads is outside the limit of 1 to {max}");
            return Err(Error::of_kind(ErrorKind::Limit, message).help("use smaller workgroups, and more of them"));
        }
        Ok([x, y, z])
    }

    fn declared_workgroup_size(&self, declared: &DeclaredSize) -> Result<Vec<u32>> {
        match (declared, declared.ids()) {
            (DeclaredSize::Literals(sizes), _) => Ok(sizes.clone()),
            (_, &[vector]) => Ok(self.constant(vector)?.words),
            (_, scalars) => scalars.iter().map(|&id| self.constant_u32(id)).collect(),
        }
    }

    fn read_requirements(&mut self, function: Word) -> Result<()> {
        let module = self.module;
        if module.globals(Op::DecorationGroup).next().is_some() {
            bail!(Unsupported, "OpDecorationGroup is not supported");
        }

        for instruction in module.globals(Op::Capability) {
            if let Some(Operand::Capability(capability)) = instruction.operands.first() {
                self.requirements.capabilities.push(*capability);
            }
        }
        self.requirements.strict_floats = self.requirements.capabilities.contains(&Capability::FloatControls2);

        for mode in module.execution_modes(function) {
            self.read_mode(mode)?;
        }
        Ok(())
    }

    fn read_mode(&mut self, DeclaredMode { mode, instruction }: DeclaredMode) -> Result<()> {
        if let Some(rule) = FloatRule::ALL.into_iter().find(|rule| rule.execution_mode() == mode) {
            self.requirements.float_modes.push(FloatMode { rule, bits: instruction.literal(FIRST_PARAMETER)? });
            return Ok(());
        }
        match mode {
            ExecutionMode::MaximallyReconvergesKHR => self.requirements.maximal_reconvergence = true,
            ExecutionMode::SubgroupUniformControlFlowKHR => self.requirements.uniform_control_flow = true,
            ExecutionMode::DerivativeGroupQuadsKHR => self.require_quads(QuadLayout::Square)?,
            ExecutionMode::DerivativeGroupLinearKHR => self.require_quads(QuadLayout::Linear)?,
            // The workgroup size has been read already.
            ExecutionMode::LocalSize | ExecutionMode::LocalSizeId => {}
            // This only permits optimizations, and the engines make none.
            ExecutionMode::FPFastMathDefault => {}
            // These are about derivatives and helper invocations, which a kernel here cannot have.
            ExecutionMode::QuadDerivativesKHR | ExecutionMode::RequireFullQuadsKHR => {}
            _ => bail!(Unsupported, "the execution mode {mode:?} is not supported"),
        }
        Ok(())
    }

    fn require_quads(&mut self, quads: QuadLayout) -> Result<()> {
        let [x, y, z] = self.debug_info.workgroup_size;
        let divides_evenly = match quads {
            QuadLayout::Linear => (x * y * z).is_multiple_of(4),
            QuadLayout::Square => x.is_multiple_of(2) && y.is_multiple_of(2),
        };
        if !divides_evenly {
            bail!("a workgroup of {x}×{y}×{z} threads cannot be divided into the quads that the kernel asks for");
        }
        self.requirements.quads = Some(quads);
        Ok(())
    }
}
