//! Loads, stores, atomics and barriers.
//!
//! Past the end of shared memory or a buffer, a read gives zero and a write is dropped. A local's index is clamped.

use rspirv::spirv::{
    Capability, Decoration, FunctionControl, MemorySemantics as Semantics, Op, Scope as SpirVScope, StorageClass, Word,
};

use super::Builder;
use crate::Feature;
use lanescope_core::kernel::{
    Access, Atomic, AtomicOp, Barrier, Operator, Ordering, Place, Scope, Space, ValueId, VariableId,
};
use lanescope_core::values::layout::Layout;
use lanescope_core::values::scalar::ScalarKind;

/// A variable and the indices that lead to a part of it.
struct Chain {
    variable: VariableId,
    indices: Vec<Word>,
}

fn semantics(ordering: Ordering) -> u32 {
    let order = match (ordering.acquire, ordering.release) {
        (true, true) => Semantics::ACQUIRE_RELEASE,
        (true, false) => Semantics::ACQUIRE,
        (false, true) => Semantics::RELEASE,
        (false, false) => return 0,
    };
    let mut classes = Semantics::empty();
    classes.set(Semantics::WORKGROUP_MEMORY, ordering.shared);
    classes.set(Semantics::UNIFORM_MEMORY, ordering.buffers || ordering.images);
    if classes.is_empty() { 0 } else { (order | classes).bits() }
}

impl Builder<'_> {
    fn class(&self, variable: VariableId) -> StorageClass {
        match self.kernel.debug_info.variables[variable].space {
            // Every function has one caller, so a local can live outside it, where its callees reach it without pointers.
            Space::Local => StorageClass::Private,
            Space::Shared => StorageClass::Workgroup,
            Space::Buffer => StorageClass::StorageBuffer,
        }
    }

    /// Buffers are declared beforehand; the rest on first use.
    pub(super) fn variable(&mut self, variable: VariableId) -> Word {
        if self.variables[variable.index()] == 0 {
            let ty = self.ty(&self.kernel.debug_info.variables[variable].layout);
            let id = self.out.variable(self.class(variable), ty);
            self.variables[variable.index()] = id;
            let declared = &self.kernel.debug_info.variables[variable];
            if declared.space == Space::Shared && declared.usage.coherent {
                self.out.decorate(id, Decoration::Volatile, &[]);
            }
        }
        self.variables[variable.index()]
    }

    pub(super) fn length(&mut self, variable: VariableId) -> Word {
        self.get(&format!("length {variable}"))
    }

    fn chain(&mut self, access: &Access, run_time: &[Word]) -> Chain {
        let mut run_time = run_time.iter().copied();
        let indices = access
            .path
            .iter()
            .filter_map(|part| part.map(|fixed| self.out.uint(fixed)).or_else(|| run_time.next()))
            .collect();
        Chain { variable: access.variable, indices }
    }

    fn pointer(&mut self, chain: &Chain, layout: &Layout) -> Word {
        let variable = self.variable(chain.variable);
        if chain.indices.is_empty() {
            return variable;
        }
        let ty = self.ty(layout);
        let ty = self.out.pointer(self.class(chain.variable), ty);
        self.out.value(Op::AccessChain, ty, &[&[variable], &chain.indices[..]].concat())
    }

    /// An array or struct in a buffer has a type of its own, so it is moved part by part.
    fn goes_by_parts(&self, chain: &Chain, layout: &Layout) -> bool {
        self.class(chain.variable) == StorageClass::StorageBuffer && layout.components().is_none()
    }

    fn deeper(&mut self, chain: &Chain, index: u32) -> Chain {
        Chain { variable: chain.variable, indices: [&chain.indices[..], &[self.out.uint(index)]].concat() }
    }

    fn read(&mut self, chain: &Chain, layout: &Layout) -> Word {
        let ty = self.ty(layout);
        if !self.goes_by_parts(chain, layout) {
            let pointer = self.pointer(chain, layout);
            return self.out.value(Op::Load, ty, &[pointer]);
        }
        let mut parts = Vec::new();
        for ((_, part), index) in layout.parts().zip(0..) {
            let chain = self.deeper(chain, index);
            parts.push(self.read(&chain, part));
        }
        self.out.value(Op::CompositeConstruct, ty, &parts)
    }

    fn write(&mut self, chain: &Chain, layout: &Layout, value: Word) {
        if !self.goes_by_parts(chain, layout) {
            let pointer = self.pointer(chain, layout);
            return self.out.emit(Op::Store, &[pointer, value]);
        }
        for ((part, layout), index) in self.parts(value, layout).into_iter().zip(0..) {
            let chain = self.deeper(chain, index);
            self.write(&chain, layout, part);
        }
    }

    /// Does `action` with the place and `inputs` if the place is in bounds. Otherwise the result is zero.
    fn guarded(
        &mut self,
        what: String,
        place: &Place,
        inputs: &[ValueId],
        gives: bool,
        action: impl FnOnce(&mut Self, &Chain, &[Word]) -> Word,
    ) -> Word {
        let access = &place.access;
        let mut indices: Vec<Word> = place.indices.iter().map(|&index| self.unsigned(index)).collect();
        let ids: Vec<Word> = inputs.iter().map(|&value| self.id(value)).collect();
        if indices.is_empty() || self.class(access.variable) == StorageClass::Private {
            for (index, bound) in indices.iter_mut().zip(&access.bounds) {
                let last = self.out.uint(bound.len.unwrap_or(1) - 1);
                let inside = self.out.test(Op::ULessThanEqual, &[*index, last]);
                self.note_overrun_unless(inside, access.variable);
                *index = self.least(*index, last);
            }
            let chain = self.chain(access, &indices);
            return action(self, &chain, &ids);
        }
        let (uint, ty) = (self.out.uint_type(), self.ty(&access.layout));
        let arguments: Vec<(Word, Word)> =
            indices.iter().map(|&index| (index, uint)).chain(ids.iter().map(|&id| (id, ty))).collect();
        self.helper(
            format!("{what} {} {:?}", access.variable, access.path),
            FunctionControl::NONE,
            gives.then_some(ty),
            &arguments,
            |builder, parameters| {
                let (indices, inputs) = parameters.split_at(indices.len());
                let mut inside = builder.number(lanescope_core::values::scalar::Scalar::BOOL.with(1));
                for (&index, bound) in indices.iter().zip(&access.bounds) {
                    let len = match bound.len {
                        Some(len) => builder.out.uint(len),
                        None => builder.length(access.variable),
                    };
                    let fits = builder.out.test(Op::ULessThan, &[index, len]);
                    inside = builder.out.test(Op::LogicalAnd, &[inside, fits]);
                }
                builder.note_overrun_unless(inside, access.variable);
                let result = gives.then(|| builder.private("result", ty));
                let zero = builder.out.null(ty);
                result.into_iter().for_each(|result| builder.out.emit(Op::Store, &[result, zero]));
                builder.when(inside, |builder| {
                    let chain = builder.chain(access, indices);
                    let value = action(builder, &chain, inputs);
                    result.into_iter().for_each(|result| builder.out.emit(Op::Store, &[result, value]));
                });
                result.map(|result| builder.out.value(Op::Load, ty, &[result]))
            },
        )
    }

    pub(super) fn load(&mut self, place: &Place) -> Word {
        self.guarded("load".into(), place, &[], true, |builder, chain, _| builder.read(chain, &place.access.layout))
    }

    pub(super) fn store(&mut self, place: &Place, value: ValueId) -> Word {
        self.guarded("store".into(), place, &[value], false, |builder, chain, inputs| {
            builder.write(chain, &place.access.layout, inputs[0]);
            0
        })
    }

    fn atomic_opcode(&mut self, op: AtomicOp, layout: &Layout) -> Op {
        let (float, bits) =
            layout.components().map_or((false, 32), |(scalar, _)| (scalar.kind == ScalarKind::Float, scalar.bits));
        match (float, bits, op) {
            (false, 32, _) => {}
            (false, 64, _) => self.need(Feature::Int64Atomics, Capability::Int64Atomics),
            (true, 32, AtomicOp::Load | AtomicOp::Store | AtomicOp::Exchange) => {
                self.need(Feature::FloatAtomics, Capability::Shader)
            }
            (true, 32, AtomicOp::Apply(Operator::Add)) => {
                self.need(Feature::FloatAtomics, Capability::AtomicFloat32AddEXT);
                self.out.extensions.insert("SPV_EXT_shader_atomic_float_add");
            }
            _ => self.refuse(&format!("atomic_{} on `{layout}`, as wgpu opens it", op.name())),
        }
        match op {
            AtomicOp::Load => Op::AtomicLoad,
            AtomicOp::Store => Op::AtomicStore,
            AtomicOp::Exchange => Op::AtomicExchange,
            AtomicOp::CompareExchange => Op::AtomicCompareExchange,
            AtomicOp::Sub => Op::AtomicISub,
            AtomicOp::Apply(Operator::Add | Operator::Mul) if float => Op::AtomicFAddEXT,
            AtomicOp::Apply(Operator::Add | Operator::Mul) => Op::AtomicIAdd,
            AtomicOp::Apply(Operator::Min { signed }) => [Op::AtomicUMin, Op::AtomicSMin][usize::from(signed)],
            AtomicOp::Apply(Operator::Max { signed }) => [Op::AtomicUMax, Op::AtomicSMax][usize::from(signed)],
            AtomicOp::Apply(Operator::And) => Op::AtomicAnd,
            AtomicOp::Apply(Operator::Or) => Op::AtomicOr,
            AtomicOp::Apply(Operator::Xor) => Op::AtomicXor,
        }
    }

    pub(super) fn atomic(
        &mut self,
        atomic: Atomic,
        place: &Place,
        operand: Option<ValueId>,
        comparator: Option<ValueId>,
    ) -> Word {
        let layout = &place.access.layout;
        let in_shared = self.class(place.access.variable) == StorageClass::Workgroup;
        if in_shared && layout.holds(&|scalar| scalar.kind == ScalarKind::Float) {
            self.need(Feature::SharedFloatAtomics, Capability::Shader);
        }
        let (op, inputs): (Op, Vec<ValueId>) =
            (self.atomic_opcode(atomic.op, layout), operand.into_iter().chain(comparator).collect());
        self.guarded(format!("{atomic:?}"), place, &inputs, atomic.op != AtomicOp::Store, |builder, chain, inputs| {
            let (acquire, release) = (
                atomic.ordering.acquire && atomic.op != AtomicOp::Store,
                atomic.ordering.release && atomic.op != AtomicOp::Load,
            );
            let ordering = Ordering { acquire, release, ..atomic.ordering };
            let mut operands = vec![
                builder.pointer(chain, layout),
                builder.scope(ordering.scope),
                builder.out.uint(semantics(ordering)),
            ];
            operands.extend(comparator.map(|_| builder.out.uint(semantics(Ordering { release: false, ..ordering }))));
            operands.extend(inputs);
            if atomic.op == AtomicOp::Store {
                builder.out.emit(op, &operands);
                return 0;
            }
            let ty = builder.ty(layout);
            builder.out.value(op, ty, &operands)
        })
    }

    pub(super) fn scope(&mut self, scope: Scope) -> Word {
        self.out.capabilities.extend((scope == Scope::Wave).then_some(Capability::GroupNonUniform));
        self.out.uint(
            [SpirVScope::Invocation, SpirVScope::Subgroup, SpirVScope::Workgroup, SpirVScope::Device][scope as usize]
                as u32,
        )
    }

    pub(super) fn barrier(&mut self, barrier: Barrier) {
        let (memory, semantics) = (self.scope(barrier.ordering.scope), semantics(barrier.ordering));
        let semantics_id = self.out.uint(semantics);
        match barrier.waits_for.map(|scope| self.scope(scope)) {
            Some(execution) => self.out.emit(Op::ControlBarrier, &[execution, memory, semantics_id]),
            None if semantics != 0 => self.out.emit(Op::MemoryBarrier, &[memory, semantics_id]),
            None => {}
        }
    }

    /// Zeroes the shared memory that starts so, with the threads sharing out each array.
    pub(super) fn zero_shared(&mut self) {
        let debug_info = &self.kernel.debug_info;
        let shared: Vec<_> = debug_info
            .variables()
            .filter(|(id, variable)| variable.space == Space::Shared && debug_info.starts_as_zeros(*id))
            .collect();
        for (id, variable) in &shared {
            self.zero(Chain { variable: *id, indices: Vec::new() }, &variable.layout, true);
        }
        if !shared.is_empty() {
            let ordering =
                Ordering { scope: Scope::Workgroup, acquire: true, release: true, shared: true, ..Ordering::NONE };
            self.barrier(Barrier { waits_for: Some(Scope::Workgroup), ordering });
        }
    }

    fn zero(&mut self, chain: Chain, layout: &Layout, all_threads: bool) {
        match layout {
            Layout::List(list) if layout.components().is_none() => {
                let start = if all_threads {
                    self.built_in(rspirv::spirv::BuiltIn::LocalInvocationIndex)
                } else {
                    self.out.uint(0)
                };
                let (end, step) = (
                    self.out.uint(list.len.unwrap_or(0)),
                    if all_threads { self.kernel.debug_info.threads() } else { 1 },
                );
                self.count(start, end, step, |builder, index| {
                    builder.zero(
                        Chain { indices: [&chain.indices[..], &[index]].concat(), ..chain },
                        &list.element,
                        false,
                    )
                });
            }
            Layout::Struct { .. } => {
                for ((_, field), index) in layout.parts().zip(0..) {
                    let chain = self.deeper(&chain, index);
                    self.zero(chain, field, all_threads);
                }
            }
            _ => {
                let zero = self.constant(layout, &vec![0; layout.words() as usize]);
                self.write(&chain, layout, zero);
            }
        }
    }
}
