//! The module's bindings, and the entry point that we put before the kernel's.

use rspirv::spirv::{
    AddressingModel, BuiltIn, Decoration, ExecutionModel, FunctionControl, MemoryModel, Op, StorageClass, Word,
};

use super::assembler::{encode, string};
use super::{Builder, ENTRY, Variant};
use crate::Feature;
use crate::control::{self, OUR_BUFFERS};
use lanescope_core::base::error::{Error, Result};
use lanescope_core::kernel::{FunctionId, Space, VariableId};
use lanescope_core::values::layout::{Field, Layout, List, ListKind};
use lanescope_core::values::scalar::Scalar;

impl Builder<'_> {
    pub(super) fn check_limits(&self) -> Result<()> {
        let (debug_info, device) = (&self.kernel.debug_info, self.device);
        let shared: u64 = debug_info
            .variables
            .iter()
            .filter(|variable| variable.space == Space::Shared)
            .map(|variable| variable.layout.size())
            .sum();
        let buffers = debug_info.buffers().count() as u32;
        let size = device.dispatched_size(self.kernel);
        let too_wide = size.iter().zip(device.workgroup_size).any(|(side, most)| *side > most);
        let cause = if !self.kernel.requirements.portable && !device.has(Feature::Passthrough) {
            "needs Vulkan: only WGSL kernels run on Metal and DirectX 12".into()
        } else if debug_info.threads() > device.threads || too_wide {
            format!(
                "has a workgroup of {:?} threads, and {} takes at most {} in all and {:?}",
                debug_info.workgroup_size, device.name, device.threads, device.workgroup_size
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
        Err(Error::new(format!("`{}` in {} {cause}", debug_info.entry, debug_info.files[0].name))
            .help("--engine sim runs it"))
    }

    fn binding(&mut self, binding: usize, layout: &Layout) -> Word {
        let ty = self.laid_struct(layout);
        self.out.decorate(ty, Decoration::Block, &[]);
        let variable = self.out.variable(StorageClass::StorageBuffer, ty);
        self.out.decorate(variable, Decoration::DescriptorSet, &[0]);
        self.out.decorate(variable, Decoration::Binding, &[binding as u32]);
        variable
    }

    /// Keeps the driver from assuming more of a buffer than the user's module lets it.
    fn qualify(&mut self, buffer: VariableId) {
        let variables = &self.kernel.debug_info.variables;
        let binding = self.kernel.bindings.iter().find(|binding| binding.variables.contains(&buffer));
        let views = binding.map_or(&[][..], |binding| &binding.variables);
        if !views.iter().any(|&view| variables[view].usage.written) {
            return;
        }
        let id = self.variables[buffer.index()];
        let coherent = variables[buffer].usage.coherent;
        if coherent {
            self.out.decorate(id, Decoration::Coherent, &[]);
        }
        if coherent && self.device.has(Feature::Passthrough) {
            self.out.decorate(id, Decoration::Volatile, &[]);
        }
        if views.len() > 1 {
            self.out.decorate(id, Decoration::Aliased, &[]);
        }
    }

    fn bindings(&mut self) {
        let debug_info = &self.kernel.debug_info;
        for (binding, (id, buffer)) in debug_info.buffers().enumerate() {
            let uses =
                |site: &&lanescope_core::kernel::Site| site.kind.access().is_some_and(|access| access.variable == id);
            self.at = debug_info.sites.iter().find(uses).map(|site| site.at);
            self.variables[id.index()] = self.binding(binding, &buffer.layout);
            self.qualify(id);
        }
        let block = |element: Layout| {
            let list =
                List { kind: ListKind::Array, len: None, stride: element.size() as u32, element: element.into() };
            let fields = vec![Field { name: String::new(), offset: 0, layout: Layout::List(list).into() }];
            Layout::Struct { name: String::new(), fields }
        };
        self.control = self.binding(debug_info.buffers().count(), &block(Layout::Scalar(Scalar::U32)));
        self.records = self.binding(debug_info.buffers().count() + 1, &block(Layout::vector(Scalar::U32, 4)));
    }

    pub(super) fn module(&mut self) {
        self.bindings();
        let void = self.void();
        let main = self.function(FunctionControl::NONE, void, &[], |builder, _| {
            builder.new_block();
            builder.main();
            if builder.variant != Variant::Plain {
                builder.report_hazards();
                builder.report_spent_budget();
                builder.check_loop_cap();
            }
            builder.out.emit(Op::Return, &[]);
        });
        let inputs: Vec<Word> = self.built_ins.iter().map(|(_, variable)| *variable).collect();
        let header = &mut self.out.header;
        encode(header, Op::ExtInstImport, &[&[self.glsl], &string("GLSL.std.450")]);
        encode(header, Op::MemoryModel, &[&[AddressingModel::Logical as u32, MemoryModel::GLSL450 as u32]]);
        encode(header, Op::EntryPoint, &[&[ExecutionModel::GLCompute as u32, main], &string(ENTRY), &inputs]);
        self.execution_modes(main);
    }

    fn main(&mut self) {
        let debug_info = &self.kernel.debug_info;
        for ((id, _), position) in
            debug_info.buffers().zip(0..).filter(|((_, buffer), _)| buffer.layout.tail().is_some())
        {
            let length = self.read_control(None, control::LENGTHS + position);
            self.set(&format!("length {id}"), length);
        }
        // On the portable path, wgpu zeroes it.
        if self.device.has(Feature::Passthrough) {
            self.zero_shared();
        }
        if self.variant != Variant::Plain {
            self.start_budget();
            self.start_hazards();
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

    /// The thread's local index, as the kernel sees it. This is [`lanescope_core::kernel::Quads::thread`] on the device.
    pub(super) fn thread_index(&mut self) -> Word {
        let nth = self.built_in(BuiltIn::LocalInvocationIndex);
        if !self.device.needs_square_quads(self.kernel) {
            return nth;
        }
        let width = self.kernel.debug_info.workgroup_size[0];
        let quad = self.out.by(Op::UDiv, nth, 4);
        let quad_x = self.out.by(Op::UMod, quad, width / 2);
        let quad_y = self.out.by(Op::UDiv, quad, width / 2);
        let right = self.out.by(Op::BitwiseAnd, nth, 1);
        let below = self.out.by(Op::BitwiseAnd, nth, 2);
        let mut thread = right;
        for (count, threads_each) in [(quad_x, 2), (quad_y, 2 * width), (below, width / 2)] {
            let offset = self.out.by(Op::IMul, count, threads_each);
            thread = self.out.number(Op::IAdd, &[thread, offset]);
        }
        thread
    }

    /// A built-in as the kernel expects it, also where its workgroup is dispatched as one row.
    pub(super) fn kernel_built_in(&mut self, built_in: BuiltIn) -> Word {
        let size = self.kernel.debug_info.workgroup_size;
        if built_in == BuiltIn::LocalInvocationIndex {
            return self.thread_index();
        }
        let by_axis = matches!(built_in, BuiltIn::LocalInvocationId | BuiltIn::GlobalInvocationId);
        if !by_axis || self.device.dispatched_size(self.kernel) == size {
            return self.built_in(built_in);
        }
        let thread = self.thread_index();
        let workgroup = self.built_in(BuiltIn::WorkgroupId);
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
        self.gather(&axes, &Layout::vector(Scalar::U32, 3))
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
