//! The module's bindings, and the entry point that we put before the kernel's.

use rspirv::spirv::{
    AddressingModel, BuiltIn, Decoration, ExecutionMode, ExecutionModel, FunctionControl, MemoryModel, Op,
    StorageClass, Word,
};

use super::assembler::{encode, string};
use super::{Builder, ENTRY, Variant};
use crate::error::{Error, Result};
use crate::gpu::{Feature, control};
use crate::kernel::{FunctionId, Space};
use crate::scalar::Scalar;
use crate::shape::{Field, List, ListKind, Shape};

/// The control buffer and the record buffer.
const OUR_BUFFERS: u32 = 2;

impl Builder<'_> {
    pub(super) fn check_limits(&self) -> Result<()> {
        let (outline, device) = (&self.kernel.outline, self.device);
        let shared: u64 = outline
            .variables
            .iter()
            .filter(|variable| variable.space == Space::Shared)
            .map(|variable| variable.shape.size())
            .sum();
        let buffers = outline.buffers().count() as u32;
        let size = device.dispatched_size(outline.workgroup_size);
        let too_wide = size.iter().zip(device.workgroup_size).any(|(side, most)| *side > most);
        let cause = if !self.kernel.demands.portable && !device.has(Feature::Passthrough) {
            "needs Vulkan: only WGSL kernels run on Metal and DirectX 12".into()
        } else if outline.threads() > device.threads || too_wide {
            format!(
                "has a workgroup of {:?} threads, and {} takes at most {} in all and {:?}",
                outline.workgroup_size, device.name, device.threads, device.workgroup_size
            )
        } else if shared > device.shared_bytes.into() {
            format!("uses {shared} bytes of shared memory, and {} has {}", device.name, device.shared_bytes)
        } else if buffers + OUR_BUFFERS > device.buffers {
            format!(
                "uses {buffers} buffers, and {} leaves room for {}",
                device.name,
                device.buffers.saturating_sub(OUR_BUFFERS)
            )
        } else {
            return Ok(());
        };
        Err(Error::new(format!("`{}` in {} {cause}", outline.entry, outline.files[0].name))
            .help("--engine sim runs it"))
    }

    fn binding(&mut self, binding: usize, shape: &Shape) -> Word {
        let ty = self.laid_struct(shape);
        self.out.decorate(ty, Decoration::Block, &[]);
        let variable = self.out.variable(StorageClass::StorageBuffer, ty);
        self.out.decorate(variable, Decoration::DescriptorSet, &[0]);
        self.out.decorate(variable, Decoration::Binding, &[binding as u32]);
        variable
    }

    fn bindings(&mut self) {
        let outline = &self.kernel.outline;
        for (binding, (id, buffer)) in outline.buffers().enumerate() {
            let uses = |site: &&crate::kernel::Site| site.kind.access().is_some_and(|access| access.variable == id);
            self.at = outline.sites.iter().find(uses).map(|site| site.at);
            self.variables[id.index()] = self.binding(binding, &buffer.shape);
            if buffer.usage.coherent && buffer.usage.written {
                self.out.decorate(self.variables[id.index()], Decoration::Coherent, &[]);
            }
        }
        let block = |element: Shape| {
            let list =
                List { kind: ListKind::Array, len: None, stride: element.size() as u32, element: element.into() };
            let fields = vec![Field { name: String::new(), offset: 0, shape: Shape::List(list).into() }];
            Shape::Struct { name: String::new(), fields }
        };
        self.control = self.binding(outline.buffers().count(), &block(Shape::Scalar(Scalar::U32)));
        self.records = self.binding(outline.buffers().count() + 1, &block(Shape::vector(Scalar::U32, 4)));
    }

    pub(super) fn module(&mut self) {
        self.bindings();
        let void = self.void();
        let main = self.function(FunctionControl::NONE, void, &[], |builder, _| {
            builder.new_block();
            builder.main();
            builder.check_loop_cap();
            builder.out.emit(Op::Return, &[]);
        });
        let inputs: Vec<Word> = self.built_ins.iter().map(|(_, variable)| *variable).collect();
        let header = &mut self.out.header;
        encode(header, Op::ExtInstImport, &[&[self.glsl], &string("GLSL.std.450")]);
        encode(header, Op::MemoryModel, &[&[AddressingModel::Logical as u32, MemoryModel::GLSL450 as u32]]);
        encode(header, Op::EntryPoint, &[&[ExecutionModel::GLCompute as u32, main], &string(ENTRY), &inputs]);
        let size = self.device.dispatched_size(self.kernel.outline.workgroup_size);
        encode(header, Op::ExecutionMode, &[&[main, ExecutionMode::LocalSize as u32], &size]);
        if self.kernel.demands.maximal_reconvergence && self.device.has(Feature::MaximalReconvergence) {
            encode(header, Op::ExecutionMode, &[&[main, ExecutionMode::MaximallyReconvergesKHR as u32]]);
            self.out.extensions.insert("SPV_KHR_maximal_reconvergence");
        }
    }

    fn main(&mut self) {
        let outline = &self.kernel.outline;
        for ((id, _), position) in outline.buffers().zip(0..).filter(|((_, buffer), _)| buffer.shape.tail().is_some()) {
            let length = self.read_control(None, control::LENGTHS + position);
            self.set(&format!("length {id}"), length);
        }
        // On the portable path, wgpu zeroes it.
        if outline.rules.zeroed_memory && self.device.has(Feature::Passthrough) {
            self.zero_shared();
        }
        if self.variant != Variant::Plain {
            self.start_budget();
        }
        let run = |builder: &mut Self| _ = builder.call(FunctionId(0), &[]);
        if matches!(self.variant, Variant::Plain | Variant::RecordNone) {
            return run(self);
        }
        let (workgroup, first) = (self.workgroup_index(), self.read_control(None, control::FIRST_RECORDED));
        let slot = self.out.number(Op::ISub, &[workgroup, first]);
        if self.variant == Variant::RecordAll {
            return self.record(slot, run);
        }
        let recorded = self.read_control(None, control::RECORDED);
        let records = self.out.test(Op::ULessThan, &[slot, recorded]);
        let [probed, unprobed, merge] = [(); 3].map(|()| self.out.id());
        self.out.emit(Op::SelectionMerge, &[merge, 0]);
        self.out.emit(Op::BranchConditional, &[records, probed, unprobed]);
        self.out.emit(Op::Label, &[probed]);
        self.record(slot, run);
        self.out.emit(Op::Branch, &[merge]);
        self.out.emit(Op::Label, &[unprobed]);
        run(self);
        self.out.emit(Op::Branch, &[merge]);
        self.out.emit(Op::Label, &[merge]);
    }

    /// A built-in as the kernel expects it, also where its workgroup is dispatched as one row.
    pub(super) fn kernel_built_in(&mut self, built_in: BuiltIn) -> Word {
        let size = self.kernel.outline.workgroup_size;
        let by_axis = matches!(built_in, BuiltIn::LocalInvocationId | BuiltIn::GlobalInvocationId);
        if !by_axis || self.device.dispatched_size(size) == size {
            return self.built_in(built_in);
        }
        let (thread, workgroup) = (self.built_in(BuiltIn::LocalInvocationIndex), self.built_in(BuiltIn::WorkgroupId));
        let axes = [0, 1, 2].map(|axis| {
            let outer = self.out.by(Op::UDiv, thread, size[..axis].iter().product());
            let local = self.out.by(Op::UMod, outer, size[axis]);
            if built_in == BuiltIn::LocalInvocationId {
                return local;
            }
            let before = self.out.number(Op::CompositeExtract, &[workgroup, axis as u32]);
            let first = self.out.by(Op::IMul, before, size[axis]);
            self.out.number(Op::IAdd, &[first, local])
        });
        self.gather(&axes, &Shape::vector(Scalar::U32, 3))
    }

    fn workgroup_index(&mut self) -> Word {
        let (id, counts) = (self.built_in(BuiltIn::WorkgroupId), self.built_in(BuiltIn::NumWorkgroups));
        let z = self.out.number(Op::CompositeExtract, &[id, 2]);
        [1, 0].into_iter().fold(z, |outer, axis| {
            let (own, count) = (
                self.out.number(Op::CompositeExtract, &[id, axis]),
                self.out.number(Op::CompositeExtract, &[counts, axis]),
            );
            let before = self.out.number(Op::IMul, &[outer, count]);
            self.out.number(Op::IAdd, &[before, own])
        })
    }
}
