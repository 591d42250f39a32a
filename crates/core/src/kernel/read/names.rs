//! The names that the author wrote, recovered from those that compilers leave in SPIR-V.

use std::collections::HashSet;

use rspirv::dr::Operand;
use rspirv::spirv::{Op, SourceLanguage, Word};

use super::module::{Module, Operands};
use crate::files::SourceFile;
use crate::files::syntax;

pub fn structure(module: &Module, ty: Word) -> String {
    let name = module.name(ty, None).filter(|name| !name.starts_with("SLANG_anonymous")).unwrap_or_default();
    let name =
        ["SLANG_ParameterGroup_", "type.", "std140_"].iter().fold(name, |name, prefix| name.trim_start_matches(prefix));
    ["_logical", "_std430", "_std140", "_natural"]
        .iter()
        .fold(name, |name, suffix| name.trim_end_matches(suffix))
        .into()
}

/// Empty for the only field of a struct that a compiler made up.
pub fn field(module: &Module, ty: Word, index: u32, fields: usize) -> String {
    let owner = module.name(ty, None).unwrap_or_default();
    let made_up = owner.starts_with("_Array_") || owner.starts_with("_MatrixStorage_");
    match module.name(ty, Some(index)) {
        None | Some("__member0") if fields == 1 => String::new(),
        _ if fields == 1 && made_up => String::new(),
        Some(name) => name.into(),
        None => format!("field{index}"),
    }
}

/// glslang appends the parameter types.
pub fn function(module: &Module, id: Word) -> String {
    module.name(id, None).and_then(|name| name.split('(').next()).map_or_else(|| format!("%{id}"), Into::into)
}

/// glslang passes each argument in a variable of this name.
pub const ARGUMENT: &str = "param";
const INDEXABLE: &str = "indexable";

/// The locals that glslang made up and gave names, which are not the author's.
///
/// It copies each argument to a `param`, and each constant array that has a run-time index to an `indexable`. An author
/// may use those names too. But the author's own `param` is never passed as it is, and the author's own `indexable`
/// stands in the source.
pub fn temporaries(module: &Module, files: &[SourceFile]) -> HashSet<Word> {
    let in_wgsl =
        |source: &rspirv::dr::Instruction| source.operands.contains(&Operand::SourceLanguage(SourceLanguage::WGSL));
    let mut found = HashSet::new();
    if module.globals(Op::Source).any(in_wgsl) {
        return found;
    }
    let mut indexables = Vec::new();
    for instruction in &module.instructions[module.preamble..] {
        match (instruction.op(), instruction.result_id) {
            (Op::FunctionCall, _) => {
                found.extend(instruction.ids(1).into_iter().filter(|&id| module.name(id, None) == Some(ARGUMENT)));
            }
            (Op::Variable, Some(id)) if module.name(id, None) == Some(INDEXABLE) => indexables.push(id),
            _ => {}
        }
    }
    let spells_it = |file: &SourceFile| syntax::code(&file.text, false).iter().any(|token| token.text == INDEXABLE);
    if !indexables.is_empty() && !files.iter().any(spells_it) {
        found.extend(indexables);
    }
    found
}
