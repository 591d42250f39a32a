//! The outline of the module, and the entry point that wraps the kernel's own.
//!
//! For [`Variant::RecordSome`], the entry point does this:
//!
//! ```text
//! read the lengths of the runtime arrays, and zero shared memory
//! fill the loop budget, and clear the hazards
//! if (workgroup - first_recorded < recorded_count) {
//!     open this thread's stream;  kernel_with_probes();  close the stream
//! } else {
//!     kernel_without_probes();
//! }
//! report the hazards, and any loop that did not end
//! ```
//!
//! The other variants leave out the parts that they do not need.

use lanescope_core::kernel::FunctionId;
use rspirv::spirv::{AddressingModel, ExecutionModel, FunctionControl, MemoryModel, Op, Word};

use super::assembler::string_literal;
use super::bindings::BufferIndex;
use super::builder::Builder;
use super::generated::Private;
use super::variant::Variant;
use crate::control;

/// The name of the entry point of every rewritten module.
pub const ENTRY_POINT_NAME: &str = "main";

/// A kernel's first function is its entry point.
const KERNEL_ENTRY: FunctionId = FunctionId(0);

impl Builder<'_> {
    pub fn write_module(&mut self) {
        self.declare_buffers();

        let void = self.asm.void_type();
        let main = self.define_function(FunctionControl::NONE, void, &[], |builder, _| builder.write_entry_point());

        // The entry point lists the built-ins that the code reads, so it can only be declared after the code.
        let interface = self.asm.interface(self.inputs.iter().map(|input| input.variable).collect());
        let memory_model = [AddressingModel::Logical as u32, MemoryModel::GLSL450 as u32];
        let entry_point = [ExecutionModel::GLCompute as u32, main];
        self.asm.add_to_preamble(Op::ExtInstImport, &[&[self.glsl_import], &string_literal("GLSL.std.450")]);
        self.asm.add_to_preamble(Op::MemoryModel, &[&memory_model]);
        self.asm.add_to_preamble(Op::EntryPoint, &[&entry_point, &string_literal(ENTRY_POINT_NAME), &interface]);
        self.declare_execution_modes(main);
    }

    fn write_entry_point(&mut self) {
        self.begin_first_block();
        self.read_array_lengths();
        // On the portable path, wgpu zeroes shared memory itself.
        if !self.is_portable() {
            self.zero_shared_memory();
        }
        if self.variant.is_instrumented() {
            self.fill_budget();
            self.clear_hazards();
        }

        match self.variant {
            Variant::Plain | Variant::RecordNone => self.call_kernel(),
            Variant::RecordAll => {
                let position = self.position_among_recorded_workgroups();
                self.with_probes(position, None, Self::call_kernel);
            }
            Variant::RecordSome => self.call_kernel_with_probes_if_recorded(),
            Variant::RecordSomeInOneCopy => {
                let position = self.position_among_recorded_workgroups();
                let is_recorded = self.is_recorded(position);
                let first = self.asm.uint_constant(0);
                let position = self.asm.uint_op(Op::Select, &[is_recorded, position, first]);
                self.with_probes(position, Some(is_recorded), Self::call_kernel);
            }
        }

        if self.variant.is_instrumented() {
            self.report_hazards();
            self.report_exhausted_budget();
            self.report_driver_cap();
        }
        self.asm.emit(Op::Return, &[]);
    }

    /// Reads the length of each runtime array from the control buffer. `OpArrayLength` would not do, because a buffer
    /// is bound with padding.
    fn read_array_lengths(&mut self) {
        for (position, (variable, buffer)) in self.kernel.debug_info.buffers().enumerate() {
            if buffer.layout.runtime_array().is_some() {
                let length = self.read_control(BufferIndex::Constant(control::ARRAY_LENGTHS + position as u32));
                self.store_private(Private::ArrayLength(variable), length);
            }
        }
    }

    /// Writes a new copy of the kernel's code, and calls it.
    fn call_kernel(&mut self) {
        self.call_function(KERNEL_ENTRY, &[]);
    }

    fn call_kernel_with_probes_if_recorded(&mut self) {
        let position = self.position_among_recorded_workgroups();
        let is_recorded = self.is_recorded(position);
        self.if_else(is_recorded, |builder| builder.with_probes(position, None, Self::call_kernel), Self::call_kernel);
    }

    fn is_recorded(&mut self, position: Word) -> Word {
        let recorded_count = self.read_control(BufferIndex::Constant(control::RECORDED_COUNT));
        self.asm.bool_op(Op::ULessThan, &[position, recorded_count])
    }

    /// How far this workgroup comes after the first recorded one. For an earlier workgroup the subtraction wraps, so
    /// one comparison is enough to tell whether a workgroup is recorded.
    fn position_among_recorded_workgroups(&mut self) -> Word {
        let workgroup = self.workgroup_index();
        let first_recorded = self.read_control(BufferIndex::Constant(control::FIRST_RECORDED));
        self.asm.uint_op(Op::ISub, &[workgroup, first_recorded])
    }
}
