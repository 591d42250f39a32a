//! Loads and stores, with the bounds checks that atomics use too.
//!
//! Out of the bounds of shared memory or a buffer, a read gives zero and a write is discarded. An index into a local
//! variable is clamped instead.

use lanescope_core::kernel::{Access, Place, Space, ValueId, VariableId, VariableKind};
use lanescope_core::values::layout::Layout;
use rspirv::spirv::{Capability, Decoration, FunctionControl, Op, StorageClass, Word};

use super::builder::Builder;
use super::control_flow::{HelperCall, TypedId};
use super::generated::{Helper, MemoryOp, Private};
use crate::capabilities::Feature;

/// A variable, and the ids of the indices that lead to a part of it.
pub struct AccessChain {
    pub variable: VariableId,
    pub indices: Vec<Word>,
}

impl AccessChain {
    /// The chain that leads one level further, to an element or member of this part.
    pub fn extended(&self, index: Word) -> Self {
        let mut indices = self.indices.clone();
        indices.push(index);
        Self { variable: self.variable, indices }
    }
}

/// Accesses as the kernel makes them, with indices that may be out of bounds.
impl Builder<'_> {
    pub fn load(&mut self, place: &Place) -> Option<Word> {
        self.checked_access(MemoryOp::Load, place, &[])
    }

    pub fn store(&mut self, place: &Place, value: ValueId) {
        self.checked_access(MemoryOp::Store, place, &[value]);
    }

    /// The length of a buffer's runtime array.
    pub fn array_length(&mut self, buffer: VariableId) -> Word {
        self.load_private(Private::ArrayLength(buffer))
    }

    /// Performs an operation on a place without leaving its variable, and returns the result if there is one.
    /// `inputs` are the value to store, or the operands of an atomic.
    pub fn checked_access(&mut self, op: MemoryOp, place: &Place, inputs: &[ValueId]) -> Option<Word> {
        let access = &place.access;
        let indices: Vec<Word> = place.indices.iter().map(|&index| self.as_uint(index)).collect();
        let inputs = self.ids_of(inputs);

        if indices.is_empty() || self.storage_class(access.variable) == StorageClass::Private {
            let clamped = self.clamp_indices(access, &indices);
            return self.unchecked_access(op, access, &clamped, &inputs);
        }

        let uint = self.asm.uint_type();
        let ty = self.value_type(&access.layout);
        let mut arguments: Vec<TypedId> = indices.iter().map(|&id| TypedId { id, ty: uint }).collect();
        arguments.extend(inputs.iter().map(|&id| TypedId { id, ty }));
        let call = HelperCall {
            helper: Helper::CheckedAccess { op, variable: access.variable, path: access.path.clone() },
            inlining: FunctionControl::NONE,
            return_type: op.has_result().then_some(ty),
            arguments: &arguments,
        };
        let result = self.call_helper(call, |builder, parameters| {
            let (indices, inputs) = parameters.split_at(indices.len());
            builder.access_if_in_bounds(op, access, indices, inputs)
        });
        op.has_result().then_some(result)
    }

    fn clamp_indices(&mut self, access: &Access, indices: &[Word]) -> Vec<Word> {
        let mut clamped = Vec::new();
        for (&index, bound) in indices.iter().zip(&access.bounds) {
            let last = self.asm.uint_constant(bound.len.unwrap_or(1) - 1);
            let in_bounds = self.asm.bool_op(Op::ULessThanEqual, &[index, last]);
            self.flag_overrun_unless(in_bounds, access.variable);
            clamped.push(self.uint_min(index, last));
        }
        clamped
    }

    /// Writes `result = 0; if (in bounds) { result = access; }`.
    fn access_if_in_bounds(
        &mut self,
        op: MemoryOp,
        access: &Access,
        indices: &[Word],
        inputs: &[Word],
    ) -> Option<Word> {
        let in_bounds = self.are_in_bounds(access, indices);
        self.flag_overrun_unless(in_bounds, access.variable);

        let ty = self.value_type(&access.layout);
        let result_variable = op.has_result().then(|| self.private_variable(Private::AccessResult, ty));
        let zero = self.asm.null_constant(ty);
        if let Some(variable) = result_variable {
            self.asm.emit(Op::Store, &[variable, zero]);
        }

        self.if_then(in_bounds, |builder| {
            if let Some(result) = builder.unchecked_access(op, access, indices, inputs)
                && let Some(variable) = result_variable
            {
                builder.asm.emit(Op::Store, &[variable, result]);
            }
        });
        result_variable.map(|variable| self.asm.op(Op::Load, ty, &[variable]))
    }

    fn are_in_bounds(&mut self, access: &Access, indices: &[Word]) -> Word {
        let mut all_in_bounds = self.asm.true_constant();
        for (&index, bound) in indices.iter().zip(&access.bounds) {
            let length = match bound.len {
                Some(length) => self.asm.uint_constant(length),
                None => self.array_length(access.variable),
            };
            let in_bounds = self.asm.bool_op(Op::ULessThan, &[index, length]);
            all_in_bounds = self.asm.bool_op(Op::LogicalAnd, &[all_in_bounds, in_bounds]);
        }
        all_in_bounds
    }
}

/// Accesses whose indices are known to be in bounds.
impl Builder<'_> {
    fn unchecked_access(&mut self, op: MemoryOp, access: &Access, indices: &[Word], inputs: &[Word]) -> Option<Word> {
        let chain = self.access_chain(access, indices);
        match op {
            MemoryOp::Load => Some(self.load_from(&chain, &access.layout)),
            MemoryOp::Store => {
                self.store_to(&chain, &access.layout, inputs[0]);
                None
            }
            MemoryOp::Atomic(atomic) => {
                let pointer = self.pointer_to(&chain, &access.layout);
                self.atomic_instruction(atomic, pointer, &access.layout, inputs)
            }
        }
    }

    /// Fills the gaps in the path of an access with its run-time indices.
    fn access_chain(&mut self, access: &Access, run_time_indices: &[Word]) -> AccessChain {
        let mut run_time_indices = run_time_indices.iter();
        let mut indices = Vec::new();
        for &step in &access.path {
            match step {
                Some(constant) => indices.push(self.asm.uint_constant(constant)),
                None => indices.extend(run_time_indices.next()),
            }
        }
        AccessChain { variable: access.variable, indices }
    }

    fn load_from(&mut self, chain: &AccessChain, layout: &Layout) -> Word {
        let ty = self.value_type(layout);
        if !self.must_copy_by_parts(chain, layout) {
            let pointer = self.pointer_to(chain, layout);
            return self.asm.op(Op::Load, ty, &[pointer]);
        }

        let mut parts = Vec::new();
        for (index, member) in layout.members().enumerate() {
            let part_chain = chain.extended(self.asm.uint_constant(index as u32));
            parts.push(self.load_from(&part_chain, member.layout));
        }
        self.asm.op(Op::CompositeConstruct, ty, &parts)
    }

    pub fn store_to(&mut self, chain: &AccessChain, layout: &Layout, value: Word) {
        if !self.must_copy_by_parts(chain, layout) {
            let pointer = self.pointer_to(chain, layout);
            self.asm.emit(Op::Store, &[pointer, value]);
            return;
        }

        for (index, part) in self.extract_parts(value, layout).into_iter().enumerate() {
            let part_chain = chain.extended(self.asm.uint_constant(index as u32));
            self.store_to(&part_chain, part.layout, part.id);
        }
    }

    /// An array or a struct in a buffer or a block has an explicit layout, so its type is not that of the same value in
    /// registers. One load or store cannot convert between the two.
    fn must_copy_by_parts(&self, chain: &AccessChain, layout: &Layout) -> bool {
        let is_array_or_struct = layout.as_components().is_none();
        let variable = &self.kernel.debug_info.variables[chain.variable];
        is_array_or_struct && (variable.space == Space::Buffer || matches!(variable.kind, VariableKind::Overlay(_)))
    }

    fn pointer_to(&mut self, chain: &AccessChain, layout: &Layout) -> Word {
        let variable = self.variable_id(chain.variable);
        if chain.indices.is_empty() {
            return variable;
        }
        let pointee = self.value_type(layout);
        let pointer_type = self.asm.pointer_type(self.storage_class(chain.variable), pointee);
        self.asm.op(Op::AccessChain, pointer_type, &[&[variable], chain.indices.as_slice()].concat())
    }

    /// The id of one of the kernel's variables. Buffers are declared beforehand, and the others on their first use.
    fn variable_id(&mut self, variable: VariableId) -> Word {
        if let Some(id) = self.variable_ids[variable.index()] {
            return id;
        }
        let declared = &self.kernel.debug_info.variables[variable];
        let id = if let VariableKind::Overlay(_) = declared.kind {
            self.declare_shared_block(&declared.layout)
        } else {
            let ty = self.value_type(&declared.layout);
            self.asm.variable(self.storage_class(variable), ty)
        };
        if declared.space == Space::Shared && declared.usage.coherent {
            self.asm.decorate(id, Decoration::Volatile, &[]);
        }
        self.variable_ids[variable.index()] = Some(id);
        id
    }

    fn declare_shared_block(&mut self, layout: &Layout) -> Word {
        self.require_capability(Feature::SharedBlocks, Capability::WorkgroupMemoryExplicitLayoutKHR);
        for (bits, capability) in [
            (8, Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR),
            (16, Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR),
        ] {
            if layout.any_scalar(&|scalar| scalar.bits == bits) {
                self.asm.add_capability(capability);
            }
        }
        self.asm.add_extension("SPV_KHR_workgroup_memory_explicit_layout");
        self.asm.require_version_1_4();

        let ty = self.buffer_struct_type(layout);
        self.asm.decorate(ty, Decoration::Block, &[]);
        let id = self.asm.variable(StorageClass::Workgroup, ty);
        self.asm.decorate(id, Decoration::Aliased, &[]);
        id
    }

    fn storage_class(&self, variable: VariableId) -> StorageClass {
        match self.kernel.debug_info.variables[variable].space {
            // Every function has one caller, so a local can be a global, which callees reach without a pointer.
            Space::Local => StorageClass::Private,
            Space::Shared => StorageClass::Workgroup,
            Space::Buffer => StorageClass::StorageBuffer,
        }
    }
}
