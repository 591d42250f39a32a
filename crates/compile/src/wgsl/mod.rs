//! The front end for WGSL, which uses naga.
//!
//! naga drops the names of `let` values, and lacks some of what browsers accept. So the text, naga's IR and its SPIR-V
//! each get small changes. None of them moves a line, or changes what the kernel computes:
//!
//! 1. [`text`] makes the source acceptable to naga. Mistakes are reported from this version.
//! 2. [`markers`] adds a call after each declaration, and [`stores`] turns those calls into stores that can be seen.
//! 3. [`ir`] adjusts the parsed module, and [`overrides`] gives the overrides their values.
//! 4. [`spirv`] has naga write the module, and restores what naga's writer changed.
//!
//! [`untouched`] describes the author's own text, which a device runs without any of this.

mod ir;
mod markers;
mod overrides;
mod parse;
mod spirv;
mod stores;
mod text;
mod untouched;

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::files::{Files, SourceFile};
use lanescope_core::kernel::{LanguageRules, Original};
use lanescope_core::shader::{Request, not_compute};
use naga::ShaderStage;

use self::overrides::Overrides;
use self::parse::{at_span, on_large_stack, parse, validate};
use crate::front_end::{Compiled, FrontEnd, Job, Module, Semantics};

/// WGSL defines several things that SPIR-V leaves open.
const SEMANTICS: Semantics = Semantics {
    rules: LanguageRules { zeroed_memory: true, shifts_wrap: true, whole_vector_writes: true, packs_round_up: true },
    repeats_initializers: true,
};

pub struct Wgsl;

impl FrontEnd for Wgsl {
    fn entry_points(&self, request: &Request, files: &Files) -> Result<Vec<String>> {
        let source = files.text(&request.shader)?;
        on_large_stack(&source, || compute_entry_points(&source))
    }

    fn compile(&self, job: &Job) -> Result<Compiled> {
        let source = job.source()?;
        let Some(entry) = job.entry else {
            return Err(Error::new(format!("{} has no `@compute` entry point", source.name))
                .help("put `@compute @workgroup_size(N)` before a function"));
        };
        let request = job.request;
        let translation = on_large_stack(&source, || translate(&source, request, entry))?;

        let module = Module { words: translation.words, main_name: source.name.clone(), ..Module::default() };
        let mut kernel = job.read_kernel(&module, &source, SEMANTICS)?;
        kernel.declared_constants = translation.overrides.declared;
        kernel.specialized_keys.extend(translation.overrides.names);
        kernel.remarks.extend(translation.overrides.remarks);
        kernel.requirements.portable = true;
        kernel.original = translation.original;
        Ok(Compiled { kernel, included: Vec::new() })
    }
}

fn compute_entry_points(source: &SourceFile) -> Result<Vec<String>> {
    let module = parse(&text::for_naga(&source.text), source)?;
    let mut names = Vec::new();
    for entry_point in &module.entry_points {
        if entry_point.stage == ShaderStage::Compute {
            names.push(entry_point.name.clone());
        }
    }
    if names.is_empty()
        && let Some(other) = module.entry_points.first()
    {
        let attribute = format!("@{:?}", other.stage).to_lowercase();
        return Err(not_compute().at_offset(source, source.text.find(&attribute).unwrap_or(0)));
    }
    Ok(names)
}

/// What comes of one entry point.
struct Translation {
    /// SPIR-V with the author's names and lines.
    words: Vec<u32>,
    /// The kernel as wgpu is to get it.
    original: Original,
    overrides: Overrides,
}

fn translate(source: &SourceFile, request: &Request, entry: &str) -> Result<Translation> {
    // Mistakes are looked for before the markers are added, since those shift the columns after them.
    let accepted_text = text::for_naga(&source.text);
    let mut unmarked = parse(&accepted_text, source)?;
    let sizes_only = ir::take_workgroup_sizes(&mut unmarked);
    let info = validate(&unmarked, source)?;
    let overrides = Overrides::of(&unmarked, request)?;
    refuse_partial_pointers(overrides.apply(&unmarked, &info, entry, source)?.module, source)?;
    let sizes_only = overrides.apply(&sizes_only, &validate(&sizes_only, source)?, entry, source)?.module;

    let marked = markers::mark(&accepted_text);
    let marked_source = SourceFile { name: source.name.clone(), text: marked.text.clone() };
    let mut module = parse(&marked.text, &marked_source)?;
    ir::take_workgroup_sizes(&mut module);
    let uniforms = ir::uniforms_as_storage(&mut module);
    stores::replace_markers(&mut module, &marked);
    let mut specialized = overrides.apply(&module, &validate(&module, &marked_source)?, entry, &marked_source)?;
    ir::give_returns_lines(&mut specialized.module);
    ir::restore_workgroup_sizes(&mut specialized.module, &sizes_only);

    let words = spirv::write(&specialized, entry, source, &marked, &uniforms)?;
    let original = untouched::describe(source, entry, &overrides.values);
    Ok(Translation { words, original, overrides })
}

/// naga accepts a call that passes a pointer to an element or a field, and then cannot write it as SPIR-V.
fn refuse_partial_pointers(mut module: naga::Module, source: &SourceFile) -> Result<()> {
    let Some(call) = ir::find_partial_pointer_call(&mut module) else {
        return Ok(());
    };
    let error = Error::of_kind(ErrorKind::Unsupported, "passing a pointer to an element or a field is not supported");
    Err(at_span(error, source, Some(call)).help("pass a pointer to the whole variable, or to a copy of the part"))
}
