//! Writes a [`Kernel`] out as the SPIR-V that one device takes, with or without probes.
//!
//! Both builds keep indices in bounds. Every buffer, uniforms too, is a storage buffer, bound 0, 1, 2… with no gaps.

mod assembler;
mod entry;
mod function;
mod hazards;
mod memory;
mod modes;
mod portable;
mod probe;
mod rebuilt;
mod types;
mod wave;

use std::collections::HashMap;
use std::mem::take;

use rspirv::spirv::{BuiltIn, Capability, Decoration, FunctionControl, GlslStd450Op, Op, StorageClass, Word};

use self::assembler::Assembler;
use super::{Capabilities, Feature};
use lanescope_core::base::error::{Error, Result};
use lanescope_core::kernel::{Kernel, Location, built_in_width};
use lanescope_core::values::layout::Layout;

pub const ENTRY: &str = "main";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    Plain,
    /// Loops have a budget, and every workgroup records.
    RecordAll,
    /// The workgroups that do not record branch off at the start, into a copy without probes.
    RecordSome,
    RecordNone,
}

pub struct Built {
    pub spirv: Vec<u32>,
    pub workgroup_size: [u32; 3],
    /// By the number that [`super::control::STOPPED_LOOP`] gives.
    pub loops: Vec<Location>,
    /// The words of each recorded ballot.
    pub mask_words: u32,
}

struct Builder<'k> {
    kernel: &'k Kernel,
    device: &'k Capabilities,
    variant: Variant,
    out: Assembler,
    glsl: Word,
    types: HashMap<Layout, Word>,
    /// For each of the kernel's variables.
    variables: Vec<Word>,
    built_ins: Vec<(BuiltIn, Word)>,
    /// Functions and private variables of our own, by what they are for.
    helpers: HashMap<String, Word>,
    control: Word,
    records: Word,
    /// For each of the kernel's values, in the copy that is being written.
    ids: Vec<Word>,
    probing: bool,
    burst: Option<probe::Burst>,
    loops: Vec<Location>,
    at: Option<Location>,
    /// The first thing that the device turned out to lack.
    refusal: Option<Error>,
}

pub fn build(kernel: &Kernel, device: &Capabilities, variant: Variant) -> Result<Built> {
    let mut out = Assembler::default();
    out.capabilities.insert(Capability::Shader);
    let mut builder = Builder {
        kernel,
        device,
        variant,
        glsl: out.id(),
        out,
        types: HashMap::new(),
        variables: vec![0; kernel.debug_info.variables.len()],
        built_ins: Vec::new(),
        helpers: HashMap::new(),
        control: 0,
        records: 0,
        ids: vec![0; kernel.values.len()],
        probing: false,
        burst: None,
        loops: Vec::new(),
        at: None,
        refusal: None,
    };
    builder.check_limits()?;
    builder.module();
    let mask_words = builder.mask_words();
    if let Some(refusal) = builder.refusal {
        return Err(refusal);
    }
    let workgroup_size = device.dispatched_size(kernel);
    Ok(Built { spirv: builder.out.finish(), workgroup_size, loops: builder.loops, mask_words })
}

impl Builder<'_> {
    fn refuse(&mut self, what: &str) {
        let error = Error::new(format!("{} does not have {what}", self.device.name)).help("--engine sim runs it");
        self.refusal.get_or_insert_with(|| {
            self.at.iter().fold(error, |error, at| self.kernel.debug_info.place_error(error, *at))
        });
    }

    fn need(&mut self, feature: Feature, capability: Capability) {
        if !self.device.has(feature) {
            self.refuse(feature.name());
        }
        self.out.capabilities.insert(capability);
    }

    fn mask_words(&self) -> u32 {
        self.device.wave_sizes.map_or(4, |(_, most)| most.div_ceil(32).min(4))
    }

    fn glsl(&mut self, function: GlslStd450Op, ty: Word, arguments: &[Word]) -> Word {
        self.out.value(Op::ExtInst, ty, &[&[self.glsl, function as u32], arguments].concat())
    }

    fn least(&mut self, a: Word, b: Word) -> Word {
        let uint = self.out.uint_type();
        self.glsl(GlslStd450Op::UMin, uint, &[a, b])
    }

    fn built_in(&mut self, built_in: BuiltIn) -> Word {
        let ty = self.out.uint_vector_type(built_in_width(built_in));
        let known = self.built_ins.iter().find(|(known, _)| *known == built_in).map(|(_, variable)| *variable);
        let variable = known.unwrap_or_else(|| {
            let variable = self.out.variable(StorageClass::Input, ty);
            self.out.decorate(variable, Decoration::BuiltIn, &[built_in as u32]);
            self.built_ins.push((built_in, variable));
            variable
        });
        self.out.capabilities.insert(Capability::GroupNonUniform);
        self.out.capabilities.extend((built_in_width(built_in) == 4).then_some(Capability::GroupNonUniformBallot));
        self.out.value(Op::Load, ty, &[variable])
    }

    /// A variable of each thread's own, by name.
    fn private(&mut self, name: &str, ty: Word) -> Word {
        *self
            .helpers
            .entry(format!("private {name} {ty}"))
            .or_insert_with(|| self.out.variable(StorageClass::Private, ty))
    }

    fn get(&mut self, name: &str) -> Word {
        let uint = self.out.uint_type();
        let variable = self.private(name, uint);
        self.out.number(Op::Load, &[variable])
    }

    fn set(&mut self, name: &str, value: Word) {
        let uint = self.out.uint_type();
        let variable = self.private(name, uint);
        self.out.emit(Op::Store, &[variable, value]);
    }

    fn void(&mut self) -> Word {
        self.out.ty(Op::TypeVoid, &[])
    }

    /// Writes a function. `body` gets its parameters, and writes its blocks.
    fn function(
        &mut self,
        inlining: FunctionControl,
        result: Word,
        parameters: &[Word],
        body: impl FnOnce(&mut Self, &[Word]),
    ) -> Word {
        let (outer, signature) =
            (take(&mut self.out.code), self.out.ty(Op::TypeFunction, &[&[result], parameters].concat()));
        let id = self.out.value(Op::Function, result, &[inlining.bits(), signature]);
        let parameters: Vec<Word> =
            parameters.iter().map(|&ty| self.out.value(Op::FunctionParameter, ty, &[])).collect();
        body(self, &parameters);
        self.out.emit(Op::FunctionEnd, &[]);
        self.out.functions.append(&mut self.out.code);
        self.out.code = outer;
        id
    }

    /// Calls a function of our own, which is written the first time that `key` is asked for. Each argument comes
    /// with its type. Branches and loops go in these, so that the kernel's blocks stay as they are.
    fn helper(
        &mut self,
        key: String,
        inlining: FunctionControl,
        result: Option<Word>,
        arguments: &[(Word, Word)],
        body: impl FnOnce(&mut Self, &[Word]) -> Option<Word>,
    ) -> Word {
        let (result, (values, types)): (Word, (Vec<Word>, Vec<Word>)) =
            (result.unwrap_or_else(|| self.void()), arguments.iter().copied().unzip());
        let key = format!("{key} {result} {types:?}");
        let function = self.helpers.get(&key).copied().unwrap_or_else(|| {
            self.function(inlining, result, &types, |builder, parameters| {
                builder.new_block();
                match body(builder, parameters) {
                    Some(value) => builder.out.emit(Op::ReturnValue, &[value]),
                    None => builder.out.emit(Op::Return, &[]),
                }
            })
        });
        self.helpers.insert(key, function);
        self.out.value(Op::FunctionCall, result, &[&[function], &values[..]].concat())
    }

    fn new_block(&mut self) {
        let label = self.out.id();
        self.out.emit(Op::Label, &[label]);
    }

    /// Opens a branch that runs if `condition` holds. Returns the label at which the two ways meet.
    fn open_if(&mut self, condition: Word) -> Word {
        let (then, merge) = (self.out.id(), self.out.id());
        self.out.emit(Op::SelectionMerge, &[merge, 0]);
        self.out.emit(Op::BranchConditional, &[condition, then, merge]);
        self.out.emit(Op::Label, &[then]);
        merge
    }

    fn when(&mut self, condition: Word, then: impl FnOnce(&mut Self)) {
        let merge = self.open_if(condition);
        then(self);
        self.out.emit(Op::Branch, &[merge]);
        self.out.emit(Op::Label, &[merge]);
    }

    /// `for (index = start; index < end; index += step) body(index)`
    fn count(&mut self, start: Word, end: Word, step: u32, body: impl FnOnce(&mut Self, Word)) {
        let [header, check, inside, next, merge] = [(); 5].map(|()| self.out.id());
        let counter = format!("counter {header}");
        self.set(&counter, start);
        self.out.emit(Op::Branch, &[header]);
        self.out.emit(Op::Label, &[header]);
        self.out.emit(Op::LoopMerge, &[merge, next, 0]);
        self.out.emit(Op::Branch, &[check]);
        self.out.emit(Op::Label, &[check]);
        let index = self.get(&counter);
        let more = self.out.test(Op::ULessThan, &[index, end]);
        self.out.emit(Op::BranchConditional, &[more, inside, merge]);
        self.out.emit(Op::Label, &[inside]);
        body(self, index);
        self.out.emit(Op::Branch, &[next]);
        self.out.emit(Op::Label, &[next]);
        let following = self.out.by(Op::IAdd, index, step);
        self.set(&counter, following);
        self.out.emit(Op::Branch, &[header]);
        self.out.emit(Op::Label, &[merge]);
    }
}
