//! Reads barriers, scopes, memory semantics, and the memory operands of loads and stores.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{self, ImageOperands, MemoryAccess, MemorySemantics, Op, Word};

use super::errors::wrong_operands;
use super::operands::Operands;
use super::reader::Reader;
use super::sites::SiteValues;
use crate::base::error::{Result, bail};
use crate::kernel::{Barrier, Coherence, MemoryOrder, Operation, Scope, SiteKind};

/// Whether an access is a load or a store. An `OpCopyMemory` makes one of each.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Read,
    Write,
}

/// What the memory operands or image operands of one access ask for.
#[derive(Default)]
struct AccessFlags {
    non_private: bool,
    volatile: bool,
    /// The id of the scope within which the access is made available or visible.
    scope: Option<Word>,
}

impl Reader<'_> {
    pub(super) fn read_control_barrier(&mut self, instruction: &Instruction) -> Result<()> {
        let waits_for = match self.scope(instruction.id(0)?)? {
            // A thread that waits only for itself runs a fence.
            Scope::Thread => None,
            Scope::Wave => Some(Scope::Wave),
            // Workgroups cannot wait for each other.
            Scope::Workgroup | Scope::Device => Some(Scope::Workgroup),
        };
        let ordering = self.memory_order(instruction.id(1)?, instruction.id(2)?)?;
        self.emit_barrier(Barrier { waits_for, ordering });
        Ok(())
    }

    pub(super) fn read_memory_barrier(&mut self, instruction: &Instruction) -> Result<()> {
        let ordering = self.memory_order(instruction.id(0)?, instruction.id(1)?)?;
        self.emit_barrier(Barrier { waits_for: None, ordering });
        Ok(())
    }

    fn emit_barrier(&mut self, barrier: Barrier) {
        self.emit(Operation::Barrier(barrier), None);
        self.add_site(SiteKind::Barrier(barrier), SiteValues::default());
    }

    /// The scope that a constant names.
    fn scope(&self, id: Word) -> Result<Scope> {
        match spirv::Scope::from_u32(self.constant_u32(id)?) {
            Some(spirv::Scope::Invocation) => Ok(Scope::Thread),
            Some(spirv::Scope::Subgroup) => Ok(Scope::Wave),
            Some(spirv::Scope::Workgroup) => Ok(Scope::Workgroup),
            Some(spirv::Scope::QueueFamily | spirv::Scope::Device | spirv::Scope::CrossDevice) => Ok(Scope::Device),
            Some(other) => bail!(Unsupported, "the scope {other:?} is not supported in a compute shader"),
            None => Err(wrong_operands(Op::MemoryBarrier)),
        }
    }

    /// The order that two constants give: a memory scope, and memory semantics.
    pub(super) fn memory_order(&self, scope: Word, semantics: Word) -> Result<MemoryOrder> {
        let semantics = MemorySemantics::from_bits_truncate(self.constant_u32(semantics)?);
        let both_ways = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::SEQUENTIALLY_CONSISTENT;
        // This is all that naga names for `subgroupBarrier`, which is meant to cover every kind of memory.
        let all_memory = MemorySemantics::SUBGROUP_MEMORY;
        Ok(MemoryOrder {
            scope: self.scope(scope)?,
            acquire: semantics.intersects(both_ways | MemorySemantics::ACQUIRE),
            release: semantics.intersects(both_ways | MemorySemantics::RELEASE),
            shared: semantics.intersects(all_memory | MemorySemantics::WORKGROUP_MEMORY),
            buffers: semantics.intersects(all_memory | MemorySemantics::UNIFORM_MEMORY),
            images: semantics.intersects(all_memory | MemorySemantics::IMAGE_MEMORY),
            makes_available: semantics.contains(MemorySemantics::MAKE_AVAILABLE),
            makes_visible: semantics.contains(MemorySemantics::MAKE_VISIBLE),
        })
    }

    /// Applies the memory or image operands of an instruction to the load or store that was just emitted for it. They
    /// mean nothing for a local.
    pub(super) fn apply_memory_operands(&mut self, instruction: &Instruction, direction: Direction) -> Result<()> {
        let Some(site) = self.body.instructions.last().and_then(|emitted| emitted.site) else {
            return Ok(());
        };
        let (SiteKind::Load(access) | SiteKind::Store(access)) = &self.debug_info.sites[site].kind else {
            return Ok(());
        };
        let flags = match instruction.op() {
            Op::ImageRead | Op::ImageFetch | Op::ImageWrite => texel_flags(instruction),
            _ => pointer_flags(instruction, direction),
        };

        // The simulator never drops or merges an access, so `Volatile` matters only to a device.
        self.debug_info.variables[access.variable].usage.coherent |= flags.volatile;
        if self.module.uses_vulkan_memory_model() {
            self.debug_info.sites[site].coherence = self.coherence(&flags)?;
        }
        Ok(())
    }

    fn coherence(&self, flags: &AccessFlags) -> Result<Coherence> {
        if !flags.non_private {
            return Ok(Coherence::Private);
        }
        let scope = match flags.scope {
            Some(id) => self.scope(id)?,
            None => Scope::Thread,
        };
        Ok(Coherence::NonPrivate(scope))
    }
}

/// The flags of a load, a store, or one side of a copy. A copy can have two masks: the target's, and then the source's.
fn pointer_flags(instruction: &Instruction, direction: Direction) -> AccessFlags {
    let operands = &instruction.operands;
    let is_mask = |operand: &Operand| matches!(operand, Operand::MemoryAccess(_));
    let position = match direction {
        Direction::Write => operands.iter().position(is_mask),
        Direction::Read => operands.iter().rposition(is_mask),
    };
    let Some(position) = position else { return AccessFlags::default() };
    let Operand::MemoryAccess(mask) = operands[position] else { return AccessFlags::default() };

    // If the mask has both bits, the scope for availability comes before the one for visibility.
    let scopes = parameter_ids(&operands[position + 1..]);
    let makes_available = mask.contains(MemoryAccess::MAKE_POINTER_AVAILABLE);
    let makes_visible = mask.contains(MemoryAccess::MAKE_POINTER_VISIBLE);
    let scope = match direction {
        Direction::Write if makes_available => scopes.first(),
        Direction::Read if makes_visible => scopes.get(usize::from(makes_available)),
        _ => None,
    };
    AccessFlags {
        non_private: mask.contains(MemoryAccess::NON_PRIVATE_POINTER),
        volatile: mask.contains(MemoryAccess::VOLATILE),
        scope: scope.copied(),
    }
}

/// The flags of a read or a write of a texel.
fn texel_flags(instruction: &Instruction) -> AccessFlags {
    for (position, operand) in instruction.operands.iter().enumerate() {
        let Operand::ImageOperands(mask) = operand else { continue };
        let has_scope = mask.intersects(ImageOperands::MAKE_TEXEL_AVAILABLE | ImageOperands::MAKE_TEXEL_VISIBLE);
        return AccessFlags {
            non_private: mask.contains(ImageOperands::NON_PRIVATE_TEXEL),
            volatile: mask.contains(ImageOperands::VOLATILE_TEXEL),
            scope: if has_scope { parameter_ids(&instruction.operands[position + 1..]).pop() } else { None },
        };
    }
    AccessFlags::default()
}

/// The ids among the operands that follow a mask, up to the next mask.
fn parameter_ids(after_mask: &[Operand]) -> Vec<Word> {
    let parameters = after_mask.iter().take_while(|operand| !matches!(operand, Operand::MemoryAccess(_)));
    parameters.filter_map(Operand::id_ref_any).collect()
}
