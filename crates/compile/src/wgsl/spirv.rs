//! Has naga write SPIR-V, and then restores what its writer and our earlier passes changed.

use std::collections::HashSet;

use lanescope_core::base::error::{Error, ErrorKind, Result};
use naga::back::spv;
use rspirv::binary::Assemble;
use rspirv::dr::{Block, Builder, Instruction, Module, Operand};
use rspirv::spirv::{MemoryModel, Op, Scope, StorageClass, Word};

use super::assemble::Program;
use super::markers::Marked;
use super::modules::names::unmangle;
use super::overrides::Specialized;
use super::text::ELECT;
use super::{lines, offsets};

/// The number of every capability that naga writes is below this.
const CAPABILITY_NUMBERS: u32 = 1 << 13;

/// Without these, naga computes on packed bytes with 32-bit arithmetic, which every device has.
const AVOIDED_CAPABILITIES: [spv::Capability; 3] =
    [spv::Capability::Int8, spv::Capability::DotProduct, spv::Capability::DotProductInput4x8BitPacked];

/// Writes one entry point. `uniforms` are the names of the uniforms that were turned into storage buffers.
pub fn write(
    specialized: &mut Specialized,
    entry: &str,
    program: &Program,
    marked: &Marked,
    uniforms: &[String],
) -> Result<Vec<u32>> {
    let pipeline = spv::PipelineOptions { shader_stage: naga::ShaderStage::Compute, entry_point: entry.into() };
    let blank_text = offsets::split(&mut specialized.module, marked.text.text.len());
    let options = writer_options(&marked.text.name, &blank_text);
    let words = spv::write_vec(&specialized.module, &specialized.info, &options, Some(&pipeline))
        .map_err(|cause| Error::new(cause.to_string()).about(&marked.text.name))?;
    let module = rspirv::dr::load_words(&words)
        .map_err(|cause| Error::of_kind(ErrorKind::Tool, format!("naga wrote unreadable SPIR-V: {cause}")))?;

    let mut builder = Builder::new_from_module(module);
    let uint = builder.type_int(32, 0);
    let subgroup_scope = builder.constant_bit32(uint, Scope::Subgroup as u32);
    let mut module = builder.module();
    offsets::join(&mut module);
    // The blank text must not be taken for the source.
    module.debug_string_source.retain(|instruction| instruction.class.opcode != Op::SourceContinued);
    for instruction in module.debug_string_source.iter_mut().filter(|it| it.class.opcode == Op::Source) {
        instruction.operands.retain(|operand| !matches!(operand, Operand::LiteralString(_)));
    }

    // Without our declaration, a function of that name is the author's.
    let elect_function = program.with_elect.as_ref().and_then(|_| ids_named(&module, |name| name == ELECT).pop());
    restore_uniforms(&mut module, uniforms);
    restore_memory_model(&mut module);
    let copies = name_copies(&mut module, &marked.marker);
    let restorer = Restorer { text: &marked.text.text, elect_function, subgroup_scope, copies };
    for function in &mut module.functions {
        for block in &mut function.blocks {
            restorer.restore(block);
        }
    }
    unmangle_names(&mut module);
    Ok(lines::in_authors_files(module, &marked.text).assemble())
}

/// naga's safety measures are off. The engines check bounds, zero shared memory and limit loops themselves, in the
/// same way for every language.
fn writer_options<'a>(file_name: &'a str, source_code: &'a str) -> spv::Options<'a> {
    let all_capabilities = (0..CAPABILITY_NUMBERS).filter_map(spv::Capability::from_u32);
    spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::DEBUG,
        bounds_check_policies: naga::proc::BoundsCheckPolicies::default(),
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: false,
        capabilities: Some(all_capabilities.filter(|capability| !AVOIDED_CAPABILITIES.contains(capability)).collect()),
        debug_info: Some(spv::DebugInfo { source_code, file_name, language: spv::SourceLanguage::WGSL }),
        ..spv::Options::default()
    }
}

/// The ids whose `OpName` is accepted by `is_wanted`.
fn ids_named(module: &Module, is_wanted: impl Fn(&str) -> bool) -> Vec<Word> {
    let mut ids = Vec::new();
    for instruction in &module.debug_names {
        if let [Operand::IdRef(id), Operand::LiteralString(name)] = &instruction.operands[..]
            && is_wanted(name)
        {
            ids.push(*id);
        }
    }
    ids
}

/// For cooperative matrices, naga declares the Vulkan memory model, but leaves every access private. In WGSL none is.
fn restore_memory_model(module: &mut Module) {
    if let Some(declaration) = &mut module.memory_model {
        declaration.operands[1] = Operand::MemoryModel(MemoryModel::GLSL450);
    }
}

fn restore_uniforms(module: &mut Module, uniforms: &[String]) {
    let ids = ids_named(module, |name| uniforms.iter().any(|uniform| uniform == name));
    for global in &mut module.types_global_values {
        if global.class.opcode == Op::Variable && global.result_id.is_some_and(|id| ids.contains(&id)) {
            global.operands[0] = Operand::StorageClass(StorageClass::Uniform);
        }
    }
}

/// Gives the author's names to the variables that copy a `let` or a parameter, and returns their ids.
fn name_copies(module: &mut Module, marker: &str) -> HashSet<Word> {
    let mut copies = HashSet::new();
    for instruction in &mut module.debug_names {
        if let [Operand::IdRef(id), Operand::LiteralString(name)] = &mut instruction.operands[..]
            && let Some(authors_name) = name.strip_prefix(marker)
        {
            *name = authors_name.into();
            copies.insert(*id);
        }
    }
    copies
}

fn unmangle_names(module: &mut Module) {
    for instruction in &mut module.debug_names {
        if let Some(Operand::LiteralString(name)) = instruction.operands.last_mut() {
            *name = unmangle(name).into();
        }
    }
}

/// What is needed to bring a block's instructions back to what the author wrote.
struct Restorer<'t> {
    /// The text that naga compiled.
    text: &'t str,
    elect_function: Option<Word>,
    /// The id of the constant `Scope::Subgroup`.
    subgroup_scope: Word,
    /// The variables that copy a `let` or a parameter.
    copies: HashSet<Word>,
}

impl Restorer<'_> {
    fn restore(&self, block: &mut Block) {
        // naga places the code that it generates itself at the very start of the file.
        block.instructions.retain(|instruction| offsets::named_by(instruction) != Some(0));

        let mut source_ahead = "";
        for instruction in &mut block.instructions {
            if let Some(offset) = offsets::named_by(instruction) {
                source_ahead = self.text.get(offset..).unwrap_or_default();
            }
            match instruction.class.opcode {
                Op::FunctionCall if self.calls_elect(instruction) => {
                    replace(instruction, Op::GroupNonUniformElect, vec![Operand::IdScope(self.subgroup_scope)]);
                }
                // naga writes a broadcast as a shuffle.
                Op::GroupNonUniformShuffle if source_ahead.starts_with("subgroupBroadcast") => {
                    replace(instruction, Op::GroupNonUniformBroadcast, instruction.operands.clone());
                }
                // Nothing reads a copy, so it needs no initializer. Only its storage class is kept.
                Op::Variable if instruction.result_id.is_some_and(|id| self.copies.contains(&id)) => {
                    instruction.operands.truncate(1);
                }
                _ => {}
            }
        }
    }

    fn calls_elect(&self, call: &Instruction) -> bool {
        self.elect_function.is_some_and(|id| call.operands.first() == Some(&Operand::IdRef(id)))
    }
}

/// Replaces an instruction by another with the same result.
fn replace(instruction: &mut Instruction, opcode: Op, operands: Vec<Operand>) {
    *instruction = Instruction::new(opcode, instruction.result_type, instruction.result_id, operands);
}
