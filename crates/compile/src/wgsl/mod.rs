//! The front end for WGSL and WESL, which uses naga.
//!
//! First [`assemble`] makes one text of the shader's files. It is a [`mapped::MappedText`], which knows the author's
//! file and line for each of its parts:
//!
//! 1. [`preprocess`] carries out the directives, and [`modules`] applies `@if` and links the imports.
//! 2. [`text`], [`halves`] and [`matrices`] respell what browsers accept and naga does not. Mistakes are reported from
//!    this version, and [`missing`] turns some of them into requests for defines.
//!
//! naga drops the names of `let` values, and is stricter than browsers. So that text, naga's IR and its SPIR-V each get
//! small changes. None of them changes what the kernel computes:
//!
//! 3. [`markers`] adds a call after each declaration, and [`stores`] turns those calls into stores that can be seen.
//! 4. [`ir`] adjusts the parsed module, and [`overrides`] gives the overrides their values.
//! 5. [`spirv`] has naga write the module and restores what its writer changed, and [`lines`] leads back to the files.
//!
//! [`untouched`] describes the text of step 2, which a device runs without the later steps.

mod assemble;
mod condition;
mod halves;
mod ir;
mod lines;
mod mapped;
mod markers;
mod matrices;
mod missing;
mod modules;
mod offsets;
mod overrides;
mod parse;
mod preprocess;
mod scan;
mod shared_sizes;
mod siblings;
mod sources;
mod spirv;
mod stores;
mod text;
mod untouched;

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::files::Files;
use lanescope_core::kernel::{LanguageRules, Original, SharedSize, Standard};
use lanescope_core::shader::{Request, not_compute};

use self::assemble::Program;
pub use self::ir::inner_blocks;
pub use self::lines::line_starts;
use self::mapped::MappedText;
use self::modules::ImportPaths;
use self::overrides::Overrides;
pub use self::parse::parse_unmapped;
use self::parse::{at_span, on_large_stack, parse, validate};
pub use self::scan::declared_name;
use self::sources::Sources;
use crate::front_end::{Compiled, FrontEnd, Job, Module, Semantics};

/// WGSL defines several things that SPIR-V leaves open.
const SEMANTICS: Semantics = Semantics {
    rules: LanguageRules {
        zeroed_memory: true,
        shifts_wrap: true,
        whole_vector_writes: true,
        packs_round_up: true,
        standard: Standard::Wgsl,
    },
    repeats_initializers: true,
};

pub struct Wgsl;

impl FrontEnd for Wgsl {
    fn entry_points(&self, request: &Request, files: &Files) -> Result<Vec<String>> {
        on_large_stack(&request.shader.name(), || compute_entry_points(request, files))
    }

    fn compile(&self, job: &Job) -> Result<Compiled> {
        let source = job.source()?;
        let Some(entry) = job.entry else {
            return Err(Error::new(format!("{} has no `@compute` entry point", source.name))
                .help("put `@compute @workgroup_size(N)` before a function"));
        };
        let request = job.request;
        let files = job.context.files;
        let Translation { program, words, original, overrides, shared_sizes } =
            on_large_stack(&source.name, || translate(request, files, entry))?;

        let module = Module { words, main_name: source.name.clone(), included: program.included, ..Module::default() };
        let mut kernel = job.read_kernel(&module, &source, SEMANTICS)?;
        kernel.declared_constants = overrides.declared;
        kernel.suggested_constants = overrides.guessed;
        kernel.specialized_keys.extend(overrides.names.into_iter().chain(program.used_names));
        kernel.remarks.extend(overrides.remarks.into_iter().chain(program.remarks));
        kernel.requirements.portable = true;
        kernel.requirements.wgsl_shared_sizes = shared_sizes;
        kernel.original = original;
        Ok(Compiled { kernel, included: module.included })
    }
}

/// They are found without a parser, so that a shader which lacks a define can still list them.
fn compute_entry_points(request: &Request, files: &Files) -> Result<Vec<String>> {
    let mut sources = Sources::new(request, files);
    let text = assemble::own_text(&mut sources, &mut ImportPaths::default())?.text;
    let entry_points = scan::entry_points(&text.tokens());
    let names: Vec<String> =
        entry_points.iter().filter(|found| found.is_compute).map(|found| found.name.into()).collect();
    if names.is_empty()
        && let Some(other) = entry_points.first()
    {
        return Err(text.place(not_compute(), &other.span));
    }
    let wanted = request.entry.as_deref();
    if names.is_empty() || wanted.is_some_and(|wanted| names.iter().all(|name| name != wanted)) {
        // The cause may be a condition or a mistake, and either says more than that there is no such entry point.
        if let Some(advice) = wanted.and_then(|wanted| sources.skipped.advice(wanted)) {
            let message = format!("{} has no compute entry point `{}`", text.name, wanted.unwrap_or_default());
            return Err(Error::of_kind(ErrorKind::NoEntryPoint, message).help(advice));
        }
        assemble::program(request, files, wanted.unwrap_or_default())?;
    }
    Ok(names)
}

/// What comes of one entry point.
struct Translation {
    program: Program,
    /// SPIR-V with the author's names and lines.
    words: Vec<u32>,
    /// The kernel as wgpu is to get it.
    original: Original,
    overrides: Overrides,
    shared_sizes: Vec<SharedSize>,
}

fn translate(request: &Request, files: &Files, entry: &str) -> Result<Translation> {
    let program = assemble::program(request, files, entry)?;
    let source = program.parsed_text();

    // Mistakes are looked for before the markers are added, since those can be placed only in valid code.
    let mut unmarked = program.module.clone();
    ir::make_lane_indices_unsigned(&mut unmarked);
    let sizes_only = ir::take_workgroup_sizes(&mut unmarked);
    let info = validate(&unmarked, source)?;
    let sizes_info = validate(&sizes_only, source)?;
    let mut overrides = Overrides::of(&unmarked, request)?;
    let missing_sizes = overrides.missing(&sizes_only, &sizes_info, entry);
    let missing_in_code = overrides.missing(&unmarked, &info, entry);
    if request.guesses_overrides {
        overrides.guess(&unmarked, &missing_sizes, &missing_in_code);
    }
    overrides.require(&unmarked, &[missing_sizes, missing_in_code].concat(), source)?;
    refuse_partial_pointers(overrides.apply(&unmarked, &info, entry, source)?.module, source)?;
    let sizes_only = overrides.apply(&sizes_only, &sizes_info, entry, source)?.module;

    let marked = markers::mark(source);
    let mut module = parse(&marked.text)?;
    ir::make_lane_indices_unsigned(&mut module);
    ir::take_workgroup_sizes(&mut module);
    let uniforms = ir::uniforms_as_storage(&mut module);
    stores::replace_markers(&mut module, &marked);
    let mut specialized = overrides.apply(&module, &validate(&module, &marked.text)?, entry, &marked.text)?;
    ir::give_returns_lines(&mut specialized.module);
    ir::restore_workgroup_sizes(&mut specialized.module, &sizes_only);

    let words = spirv::write(&mut specialized, entry, &program, &marked, &uniforms)?;
    let shared_sizes = shared_sizes::of_entry_point(&specialized, entry);
    let original = untouched::describe(&program, entry, &overrides.values);
    Ok(Translation { program, words, original, overrides, shared_sizes })
}

/// naga accepts a call that passes a pointer to an element or a field, and then cannot write it as SPIR-V.
fn refuse_partial_pointers(mut module: naga::Module, source: &MappedText) -> Result<()> {
    let Some(call) = ir::find_partial_pointer_call(&mut module) else {
        return Ok(());
    };
    let error = Error::of_kind(ErrorKind::Unsupported, "passing a pointer to an element or a field is not supported");
    Err(at_span(error, source, Some(call)).help("pass a pointer to the whole variable, or to a copy of the part"))
}
