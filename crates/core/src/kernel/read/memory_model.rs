//! Scopes, memory semantics and memory operands.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{
    ImageOperands, MemoryAccess, MemoryModel, MemorySemantics as Semantics, Op, Scope as SpirVScope, Word,
};

use super::Reader;
use super::module::{Operands, mislayoutn};
use crate::base::error::{Result, bail};
use crate::kernel::{Coherence, Ordering, Scope, SiteKind};

/// Which side of a copy an access is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Read,
    Write,
}

/// What the operands of one access ask for.
#[derive(Default)]
struct Asked {
    non_private: bool,
    volatile: bool,
    /// The scope in which it is made available or visible.
    scope: Option<Word>,
}

/// The ids that follow a mask among the operands, up to the next mask.
fn ids_after(instruction: &Instruction, mask: usize) -> Vec<Word> {
    let own =
        instruction.operands[mask + 1..].iter().take_while(|operand| !matches!(operand, Operand::MemoryAccess(_)));
    own.filter_map(Operand::id_ref_any).collect()
}

/// A copy can have two masks: the target's, and then the source's.
fn pointer_operands(instruction: &Instruction, direction: Direction) -> Asked {
    let mut asked = Asked::default();
    for (position, operand) in instruction.operands.iter().enumerate() {
        let Operand::MemoryAccess(flags) = operand else { continue };
        let scopes = ids_after(instruction, position);
        let available = flags.contains(MemoryAccess::MAKE_POINTER_AVAILABLE);
        let visible = flags.contains(MemoryAccess::MAKE_POINTER_VISIBLE);
        asked = Asked {
            non_private: flags.contains(MemoryAccess::NON_PRIVATE_POINTER),
            volatile: flags.contains(MemoryAccess::VOLATILE),
            scope: match direction {
                Direction::Write if available => scopes.first().copied(),
                Direction::Read if visible => scopes.get(usize::from(available)).copied(),
                _ => None,
            },
        };
        if direction == Direction::Write {
            break;
        }
    }
    asked
}

fn texel_operands(instruction: &Instruction) -> Asked {
    for (position, operand) in instruction.operands.iter().enumerate() {
        if let Operand::ImageOperands(flags) = operand {
            let scoped = flags.intersects(ImageOperands::MAKE_TEXEL_AVAILABLE | ImageOperands::MAKE_TEXEL_VISIBLE);
            return Asked {
                non_private: flags.contains(ImageOperands::NON_PRIVATE_TEXEL),
                volatile: flags.contains(ImageOperands::VOLATILE_TEXEL),
                scope: ids_after(instruction, position).last().copied().filter(|_| scoped),
            };
        }
    }
    Asked::default()
}

impl Reader<'_> {
    pub(super) fn scope(&self, scope: Word) -> Result<Scope> {
        Ok(match SpirVScope::from_u32(self.constant_u32(scope)?) {
            Some(SpirVScope::Invocation) => Scope::Thread,
            Some(SpirVScope::Subgroup) => Scope::Wave,
            Some(SpirVScope::Workgroup) => Scope::Workgroup,
            Some(SpirVScope::QueueFamily | SpirVScope::Device | SpirVScope::CrossDevice) => Scope::Device,
            Some(other) => bail!("the scope {other:?} is not supported in a compute shader"),
            None => return Err(mislayoutn(Op::MemoryBarrier)),
        })
    }

    pub(super) fn ordering(&self, scope: Word, semantics: Word) -> Result<Ordering> {
        let semantics = Semantics::from_bits_truncate(self.constant_u32(semantics)?);
        let both = Semantics::ACQUIRE_RELEASE | Semantics::SEQUENTIALLY_CONSISTENT;
        // This is all that naga names for `subgroupBarrier`, which is meant to cover every kind of memory.
        let all_kinds = Semantics::SUBGROUP_MEMORY;
        Ok(Ordering {
            scope: self.scope(scope)?,
            acquire: semantics.intersects(both | Semantics::ACQUIRE),
            release: semantics.intersects(both | Semantics::RELEASE),
            shared: semantics.intersects(all_kinds | Semantics::WORKGROUP_MEMORY),
            buffers: semantics.intersects(all_kinds | Semantics::UNIFORM_MEMORY),
            images: semantics.intersects(all_kinds | Semantics::IMAGE_MEMORY),
            makes_available: semantics.contains(Semantics::MAKE_AVAILABLE),
            makes_visible: semantics.contains(Semantics::MAKE_VISIBLE),
        })
    }

    /// Applies the memory or image operands of an instruction to the load or store that was just emitted for it.
    pub(super) fn apply_memory_operands(&mut self, instruction: &Instruction, direction: Direction) -> Result<()> {
        let Some(site) = self.body.code.last().and_then(|emitted| emitted.site) else {
            return Ok(());
        };
        let (SiteKind::Load(access) | SiteKind::Store(access)) = &self.debug_info.sites[site].kind else {
            return Ok(());
        };
        let asked = match instruction.op() {
            Op::Load | Op::Store | Op::CopyMemory => pointer_operands(instruction, direction),
            _ => texel_operands(instruction),
        };
        // The simulator never drops or merges an access, so Volatile matters only to a device.
        self.debug_info.variables[access.variable].usage.coherent |= asked.volatile;
        let vulkan = Operand::MemoryModel(MemoryModel::Vulkan);
        if self.module.globals(Op::MemoryModel).next().is_some_and(|model| model.operands.contains(&vulkan)) {
            self.debug_info.sites[site].coherence = match asked.scope {
                _ if !asked.non_private => Coherence::Private,
                Some(scope) => Coherence::NonPrivate(self.scope(scope)?),
                None => Coherence::NonPrivate(Scope::Thread),
            };
        }
        Ok(())
    }
}
