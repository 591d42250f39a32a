//! The names that the author wrote, recovered from those that compilers leave in SPIR-V.

use rspirv::spirv::Word;

use super::module::Module;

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
