//! The state of writing one module, and the small operations that every part of the builder uses.

use std::collections::HashMap;

use lanescope_core::base::error::{Error, ErrorKind};
use lanescope_core::kernel::{Kernel, Location};
use lanescope_core::values::layout::Layout;
use rspirv::spirv::{BuiltIn, Capability, GlslStd450Op, Op, StorageClass, Word};

use super::assembler::Assembler;
use super::generated::{HelperInstance, Private, PrivateInstance};
use super::sampling::SamplingSlot;
use super::variant::Variant;
use crate::capabilities::{Capabilities, Feature, SIMULATOR_HELP};

/// No SPIR-V id is zero, so zero can stand for one that is not written yet.
const NO_ID: Word = 0;

/// Writes one variant of one kernel. Its methods return the SPIR-V ids of what they write.
pub struct Builder<'k> {
    pub kernel: &'k Kernel,
    pub device: &'k Capabilities,
    pub variant: Variant,
    pub asm: Assembler,

    /// The import of the GLSL.std.450 instructions.
    pub glsl_import: Word,
    pub control_buffer: Word,
    pub record_buffer: Word,
    /// The types with an explicit layout, which the contents of buffers have.
    pub buffer_types: HashMap<Layout, Word>,
    /// For each of the kernel's variables, its `OpVariable` once that is declared.
    pub variable_ids: Vec<Option<Word>>,
    /// For each of the kernel's values, its id in the copy of the code that is being written.
    pub value_ids: Vec<Word>,
    /// The built-in inputs that are declared so far. The entry point lists them in this order.
    pub inputs: Vec<BuiltInInput>,
    pub sampling_slots: Vec<SamplingSlot>,
    pub helpers: HashMap<HelperInstance, Word>,
    privates: HashMap<PrivateInstance, Word>,

    /// Whether the copy of the code that is being written has probes.
    pub probing: bool,
    /// The burst that the next probe can join.
    pub burst: Option<Burst>,
    /// Where each loop that counts against the budget is in the source.
    pub loops: Vec<Location>,
    /// The source line that is being written, at which an error will point.
    pub location: Option<Location>,
    /// The first thing that the device turned out to lack. Writing goes on after it, so that no method has to
    /// return a `Result`, and the module is discarded at the end.
    pub first_error: Option<Error>,
}

/// An `Input` variable that is decorated as a built-in.
pub struct BuiltInInput {
    pub built_in: BuiltIn,
    pub variable: Word,
}

/// Probes that follow each other with no branch between them. They share one check that the stream is not full.
#[derive(Clone, Copy)]
pub struct Burst {
    /// The id of the index in the record buffer at which the first record goes.
    pub start: Word,
    /// The total length of the records so far.
    pub chunks: u32,
}

impl<'k> Builder<'k> {
    pub fn new(kernel: &'k Kernel, device: &'k Capabilities, variant: Variant) -> Self {
        let mut asm = Assembler::default();
        asm.add_capability(Capability::Shader);
        let glsl_import = asm.new_id();
        Self {
            kernel,
            device,
            variant,
            asm,
            glsl_import,
            control_buffer: NO_ID,
            record_buffer: NO_ID,
            buffer_types: HashMap::new(),
            variable_ids: vec![None; kernel.debug_info.variables.len()],
            value_ids: vec![NO_ID; kernel.values.len()],
            inputs: Vec::new(),
            sampling_slots: Vec::new(),
            helpers: HashMap::new(),
            privates: HashMap::new(),
            probing: false,
            burst: None,
            loops: Vec::new(),
            location: None,
            first_error: None,
        }
    }

    /// Makes the build fail, at the current source line, because the device does not have `what`.
    pub fn report_missing(&mut self, what: &str) {
        if self.first_error.is_some() {
            return;
        }
        let message = format!("{} does not have {what}", self.device.name);
        let mut error = Error::of_kind(ErrorKind::Device, message).help(SIMULATOR_HELP);
        if let Some(location) = self.location {
            error = self.kernel.debug_info.place_error(error, location);
        }
        self.first_error = Some(error);
    }

    /// Makes the build fail unless the device has a feature.
    pub fn require(&mut self, feature: Feature) {
        if !self.device.has(feature) {
            self.report_missing(feature.name());
        }
    }

    /// Declares a capability, and makes the build fail unless the device has the feature that allows it.
    pub fn require_capability(&mut self, feature: Feature, capability: Capability) {
        self.require(feature);
        self.asm.add_capability(capability);
    }

    /// Whether the module will go through wgpu's SPIR-V front end, which reads only a part of SPIR-V.
    pub fn is_portable(&self) -> bool {
        !self.device.has(Feature::Passthrough)
    }

    /// Calls a GLSL.std.450 function.
    pub fn glsl_op(&mut self, function: GlslStd450Op, ty: Word, arguments: &[Word]) -> Word {
        let operands = [&[self.glsl_import, function as u32], arguments].concat();
        self.asm.op(Op::ExtInst, ty, &operands)
    }

    pub fn uint_min(&mut self, a: Word, b: Word) -> Word {
        let uint = self.asm.uint_type();
        self.glsl_op(GlslStd450Op::UMin, uint, &[a, b])
    }

    /// Finds or declares a generated variable.
    pub fn private_variable(&mut self, name: Private, ty: Word) -> Word {
        let declare = || self.asm.variable(StorageClass::Private, ty);
        *self.privates.entry(PrivateInstance { name, ty }).or_insert_with(declare)
    }

    /// Loads a generated variable of type `u32`.
    pub fn load_private(&mut self, name: Private) -> Word {
        let uint = self.asm.uint_type();
        let variable = self.private_variable(name, uint);
        self.asm.uint_op(Op::Load, &[variable])
    }

    /// Stores to a generated variable of type `u32`.
    pub fn store_private(&mut self, name: Private, value: Word) {
        let uint = self.asm.uint_type();
        let variable = self.private_variable(name, uint);
        self.asm.emit(Op::Store, &[variable, value]);
    }
}
