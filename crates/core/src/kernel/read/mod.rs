//! Reads a SPIR-V binary into a [`Kernel`].
//!
//! The reader works in this order:
//!
//! 1. It splits the words into instructions ([`framing`]), and indexes those by what they define ([`module`]).
//! 2. It finds the source files, and the line of each instruction ([`source_map`], [`macros`]). Where there are none,
//!    it writes a [`listing`] in their place, and takes names and steps from that ([`listed`]).
//! 3. It gives the specialization constants their values ([`specialization`]), and folds all [`constants`].
//! 4. It reads the workgroup size and the other execution [`modes`].
//! 5. It reads the entry point's [`blocks`] in structured [`order`], and a copy of the callee at each of its [`calls`].
//!    [`instructions`] sends each opcode to the file for its family, which emits code and [`sites`]. [`types`] and
//!    global [`variables`] are read on first use, so the rest of a module may hold things that are not supported.
//!    Textures, pointers and cooperative matrices become plain loads, stores and arithmetic ([`images`], [`pointers`],
//!    [`tiles`]).
//! 6. It groups the declarations of resources into [`bindings`].
//! 7. With the code complete, it works out the dependencies and the dataflow between sites.
//!
//! Steps 3 to 6 are methods of one [`Reader`], spread over those files.
//!
//! The reader does not validate, but it must not panic on any input. A module that breaks a rule which the engines rely
//! on is refused as [`ErrorKind::Invalid`]. A valid one can be [`ErrorKind::Unsupported`] or past a [`ErrorKind::Limit`].

mod addresses;
mod aliases;
mod arithmetic;
mod atomics;
mod bindings;
mod block_plan;
mod blocks;
mod buffers;
mod calls;
mod constants;
mod debug;
mod debug_set;
mod decorations;
mod descriptors;
mod errors;
mod fold;
mod footprint;
mod framing;
mod images;
mod input;
mod instructions;
mod legalized;
mod listed;
mod listing;
mod macros;
mod memory;
mod memory_model;
mod modes;
mod module;
mod names;
mod operands;
mod order;
mod out_parameters;
mod packing;
mod pointers;
mod quantization;
mod ranges;
mod reader;
mod routes;
mod sampling;
mod shared;
mod sites;
mod source_map;
mod specialization;
mod switch;
#[cfg(test)]
mod tests;
mod texel_width;
mod texels;
mod tiles;
mod typed_buffers;
mod types;
mod unset_constants;
mod variables;
mod wave;

use std::sync::{Arc, OnceLock};

use rspirv::spirv::{ExecutionMode, Op};

pub use self::input::{ConstantValue, ReadRequest, TexelWidth};
pub use self::legalized::adopt_legalized;
use self::module::{EntryPoint, Module};
use self::operands::Operands;
use self::reader::Reader;
use super::{Binding, Kernel, Original, Space, SpirVModule, WaveSizes, dataflow, dependencies};
use crate::base::error::{Error, ErrorKind, Result, bail};
use crate::base::limits;
use crate::values::lanes::MAX_LANES;

/// The names of a module's compute entry points.
pub fn entry_points(words: &[u32]) -> Result<Vec<String>> {
    let module = Module::parse(words)?;
    let kernels = module.entry_points().filter(EntryPoint::is_compute);
    Ok(kernels.map(|entry| names::entry_point(&module, &entry).into()).collect())
}

/// Reads one entry point of a module. An error points to a line of the source, or else names the file.
pub fn read(input: &ReadRequest) -> Result<Kernel> {
    read_kernel(input).map_err(|error| if error.place().is_some() { error } else { error.about(input.name) })
}

fn read_kernel(input: &ReadRequest) -> Result<Kernel> {
    let module = Module::parse(input.words)?;
    let entry = find_entry_point(&module, input.entry)?;
    log::debug!("reading `{}` from {}, which has {} instructions", entry.name, input.name, module.instructions.len());

    let mut reader = read_code(Reader::new(&module, input, &entry)?, &entry)?;
    if reader.value_steps > input.max_value_steps {
        let remark = format!(
            "`{}` computes {} values, past the limit of {} for a capture, so they have no steps; \
             `--engine sim` shows them all, and --max-value-steps raises the limit",
            reader.debug_info.entry, reader.value_steps, input.max_value_steps
        );
        reader = read_code(Reader { shows_values: false, ..Reader::new(&module, input, &entry)? }, &entry)?;
        reader.remarks.push(remark);
    }
    check_workgroup_memory(&reader)?;
    let bindings = reader.read_bindings()?;
    if let Some(columns) = reader.requirements.tile_columns() {
        let sizes = WaveSizes { min: columns.next_power_of_two(), max: MAX_LANES as u32, preferred: None };
        reader.requirements.wave_sizes = Some(sizes);
    }

    let original = original_module(&module, input.original_words, &entry)?;
    let kernel = finish(reader, bindings, original);
    log::debug!("`{}` has {} sites and {} bindings", entry.name, kernel.debug_info.sites.len(), kernel.bindings.len());
    Ok(kernel)
}

fn read_code<'m>(mut reader: Reader<'m>, entry: &EntryPoint) -> Result<Reader<'m>> {
    reader.read_constants()?;
    reader.read_modes(entry.function)?;
    reader.read_entry_point(entry.function)?;
    Ok(reader)
}

/// The first compute entry point that has this name, in the module or in the source. Without a name, any will do.
fn find_entry_point<'m>(module: &'m Module, name: Option<&str>) -> Result<EntryPoint<'m>> {
    let mut other_stage = None;
    for entry in module.entry_points() {
        if name.is_some_and(|name| name != entry.name && name != names::entry_point(module, &entry)) {
            continue;
        }
        if entry.is_compute() {
            return Ok(entry);
        }
        other_stage.get_or_insert(entry);
    }
    match other_stage {
        Some(EntryPoint { name, model, .. }) => {
            bail!(Unsupported, "`{name}` is a {model:?} shader, and only compute shaders are supported")
        }
        None => bail!(NoEntryPoint, "there is no such entry point"),
    }
}

/// Refuses a kernel that needs too much memory for one workgroup. Arrays also count where they are passed as values.
fn check_workgroup_memory(reader: &Reader) -> Result<()> {
    let threads = u64::from(reader.debug_info.threads());
    let mut bytes = 0;
    for (id, variable) in reader.debug_info.variables() {
        bytes += match variable.space {
            Space::Buffer => 0,
            Space::Local if reader.shown_values.contains(&id) => 0,
            Space::Shared => variable.layout.size(),
            Space::Local => variable.layout.size() * threads,
        };
    }
    for value in &reader.values {
        if value.layout.words() > limits::RECORDED_WORDS {
            bytes += value.layout.size() * threads;
        }
    }

    if bytes > limits::WORKGROUP_BYTES {
        let needed = bytes.div_ceil(limits::MIB);
        let max = limits::WORKGROUP_BYTES.div_ceil(limits::MIB);
        let message = format!("a workgroup's variables take {needed} MiB, past the limit of {max} MiB");
        return Err(Error::of_kind(ErrorKind::Limit, message).help("keep large arrays in a buffer"));
    }
    Ok(())
}

fn original_module(module: &Module, words: &[u32], entry: &EntryPoint) -> Result<Original> {
    let extensions = module.globals(Op::Extension).map(|extension| extension.text(0).map(String::from));
    Ok(Original::SpirV(SpirVModule {
        words: words.into(),
        entry: entry.name.into(),
        extensions: extensions.collect::<Result<_>>()?,
        copies_logically: module.instructions.iter().any(|instruction| instruction.op() == Op::CopyLogical),
        size_by_id: module.execution_mode(entry.function, ExecutionMode::LocalSizeId).is_some(),
    }))
}

/// Puts the kernel together, and adds the analyses that need all of its code.
fn finish(reader: Reader, bindings: Vec<Binding>, original: Original) -> Kernel {
    let mut headers = reader.input.headers.to_vec();
    headers.retain(|header| reader.debug_info.files.iter().all(|file| file.name != header.name));
    let mut kernel = Kernel {
        debug_info: Arc::new(reader.debug_info),
        values: reader.values,
        functions: reader.functions,
        site_values: reader.site_values,
        requirements: reader.requirements,
        bindings,
        samplers: reader.declared_samplers,
        pointer_accesses: reader.pointer_accesses,
        original,
        op_names: reader.op_names,
        is_listed: reader.source_map.listing.is_some(),
        shown_values: reader.shown_values,
        named_temporaries: reader.named_temporaries,
        declared_constants: reader.declared_constants,
        specialized_keys: reader.specialized_keys,
        spec_constants: reader.spec_constants,
        compiler: None,
        suggested_constants: reader.suggested_constants,
        remarks: reader.remarks,
        unquantized: reader.unquantized,
        waiting_loops: OnceLock::new(),
        headers,
    };
    let dependencies = dependencies::of_sites(&kernel);
    let dataflow = dataflow::build(&kernel);

    let debug_info = Arc::make_mut(&mut kernel.debug_info);
    debug_info.dataflow = dataflow;
    for (site, dependencies) in debug_info.sites.iter_mut().zip(dependencies) {
        site.dependencies = dependencies;
    }
    kernel
}
