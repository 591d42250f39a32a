//! Atomics and barriers, with their scopes and memory semantics.

use lanescope_core::kernel::{Atomic, AtomicOp, Barrier, MemoryOrder, Operator, Place, Scope, Space, ValueId};
use lanescope_core::values::layout::Layout;
use lanescope_core::values::scalar::{Scalar, ScalarKind};
use rspirv::spirv::{self, Capability, MemorySemantics, Op, Word};

use super::builder::Builder;
use super::generated::MemoryOp;
use super::types::component_scalar;
use crate::capabilities::Feature;

impl Builder<'_> {
    /// Writes a bounds-checked atomic, and returns its result unless it is a store.
    pub fn atomic(
        &mut self,
        atomic: Atomic,
        place: &Place,
        operand: Option<ValueId>,
        comparator: Option<ValueId>,
    ) -> Option<Word> {
        self.require_atomic(atomic.op, place);
        let inputs: Vec<ValueId> = operand.into_iter().chain(comparator).collect();
        self.checked_access(MemoryOp::Atomic(atomic), place, &inputs)
    }

    /// Requires the features that an atomic needs. Only those on 32-bit integers need none.
    fn require_atomic(&mut self, op: AtomicOp, place: &Place) {
        let layout = &place.access.layout;
        let Scalar { kind, bits } = component_scalar(layout);
        let is_float = kind == ScalarKind::Float;
        if is_float && self.kernel.debug_info.variables[place.access.variable].space == Space::Shared {
            self.require(Feature::SharedFloatAtomics);
        }

        match (bits, op) {
            (32, _) if !is_float => {}
            (64, _) if !is_float => self.require_capability(Feature::Int64Atomics, Capability::Int64Atomics),
            (32, AtomicOp::Load | AtomicOp::Store | AtomicOp::Exchange) => self.require(Feature::FloatAtomics),
            (32, AtomicOp::Apply(Operator::Add)) => {
                self.require_capability(Feature::FloatAtomics, Capability::AtomicFloat32AddEXT);
                self.asm.add_extension("SPV_EXT_shader_atomic_float_add");
            }
            _ => self.report_missing(&format!("atomic_{} on `{layout}` through wgpu", op.name())),
        }
    }

    /// Writes the atomic instruction itself. `inputs` are its value and its comparator, as far as it has them.
    pub fn atomic_instruction(
        &mut self,
        atomic: Atomic,
        pointer: Word,
        layout: &Layout,
        inputs: &[Word],
    ) -> Option<Word> {
        // Vulkan forbids a store that acquires, and a load that releases.
        let ordering = MemoryOrder {
            acquire: atomic.ordering.acquire && atomic.op != AtomicOp::Store,
            release: atomic.ordering.release && atomic.op != AtomicOp::Load,
            ..atomic.ordering
        };
        let scope = self.scope_constant(ordering.scope);
        let semantics = self.asm.uint_constant(memory_semantics(ordering).bits());
        let mut operands = vec![pointer, scope, semantics];
        if atomic.op == AtomicOp::CompareExchange {
            // When the comparison fails, the instruction is only a load.
            let on_failure = memory_semantics(MemoryOrder { release: false, ..ordering });
            operands.push(self.asm.uint_constant(on_failure.bits()));
        }
        operands.extend_from_slice(inputs);

        let opcode = atomic_opcode(atomic.op, component_scalar(layout).kind);
        if atomic.op == AtomicOp::Store {
            self.asm.emit(opcode, &operands);
            return None;
        }
        let ty = self.value_type(layout);
        Some(self.asm.op(opcode, ty, &operands))
    }

    /// Writes a control barrier or a memory barrier. A memory barrier that orders nothing is left out.
    pub fn barrier(&mut self, barrier: Barrier) {
        let memory_scope = self.scope_constant(barrier.ordering.scope);
        let semantics = memory_semantics(barrier.ordering);
        let semantics_id = self.asm.uint_constant(semantics.bits());
        if let Some(scope) = barrier.waits_for {
            let execution_scope = self.scope_constant(scope);
            self.asm.emit(Op::ControlBarrier, &[execution_scope, memory_scope, semantics_id]);
        } else if !semantics.is_empty() {
            self.asm.emit(Op::MemoryBarrier, &[memory_scope, semantics_id]);
        }
    }

    /// The constant that stands for a scope in an instruction.
    pub fn scope_constant(&mut self, scope: Scope) -> Word {
        if scope == Scope::Wave {
            self.asm.add_capability(Capability::GroupNonUniform);
        }
        let in_spirv = match scope {
            Scope::Thread => spirv::Scope::Invocation,
            Scope::Wave => spirv::Scope::Subgroup,
            Scope::Workgroup => spirv::Scope::Workgroup,
            Scope::Device => spirv::Scope::Device,
        };
        self.asm.uint_constant(in_spirv as u32)
    }
}

/// The semantics are relaxed unless the ordering has both a direction and a storage class to apply it to.
fn memory_semantics(ordering: MemoryOrder) -> MemorySemantics {
    let direction = match (ordering.acquire, ordering.release) {
        (true, true) => MemorySemantics::ACQUIRE_RELEASE,
        (true, false) => MemorySemantics::ACQUIRE,
        (false, true) => MemorySemantics::RELEASE,
        (false, false) => return MemorySemantics::empty(),
    };

    let mut storage_classes = MemorySemantics::empty();
    storage_classes.set(MemorySemantics::WORKGROUP_MEMORY, ordering.shared);
    // In a rewritten module, an image is a storage buffer like any other.
    storage_classes.set(MemorySemantics::UNIFORM_MEMORY, ordering.buffers || ordering.images);
    if storage_classes.is_empty() { MemorySemantics::empty() } else { direction | storage_classes }
}

fn atomic_opcode(op: AtomicOp, kind: ScalarKind) -> Op {
    match op {
        AtomicOp::Load => Op::AtomicLoad,
        AtomicOp::Store => Op::AtomicStore,
        AtomicOp::Exchange => Op::AtomicExchange,
        AtomicOp::CompareExchange => Op::AtomicCompareExchange,
        AtomicOp::Sub => Op::AtomicISub,
        // SPIR-V has no atomic multiplication, so no kernel has `Mul` here.
        AtomicOp::Apply(Operator::Add | Operator::Mul) if kind == ScalarKind::Float => Op::AtomicFAddEXT,
        AtomicOp::Apply(Operator::Add | Operator::Mul) => Op::AtomicIAdd,
        AtomicOp::Apply(Operator::Min { signed: true }) => Op::AtomicSMin,
        AtomicOp::Apply(Operator::Min { signed: false }) => Op::AtomicUMin,
        AtomicOp::Apply(Operator::Max { signed: true }) => Op::AtomicSMax,
        AtomicOp::Apply(Operator::Max { signed: false }) => Op::AtomicUMax,
        AtomicOp::Apply(Operator::And) => Op::AtomicAnd,
        AtomicOp::Apply(Operator::Or) => Op::AtomicOr,
        AtomicOp::Apply(Operator::Xor) => Op::AtomicXor,
    }
}
