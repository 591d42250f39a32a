//! Recovers the names that the author wrote from those that compilers leave in SPIR-V.

use std::collections::HashSet;

use rspirv::spirv::{Op, SourceLanguage, Word};

use super::module::{EntryPoint, Module, Target};
use super::operands::Operands;
use crate::files::SourceFile;
use crate::files::syntax::{self, Dialect};

/// What compilers put before and after the name of a struct, to mark a copy of it with a certain layout.
const STRUCT_PREFIXES: [&str; 3] = ["SLANG_ParameterGroup_", "type.", "std140_"];
const STRUCT_SUFFIXES: [&str; 4] = ["_logical", "_std430", "_std140", "_natural"];
/// How the names start of the structs that Slang wraps around an array or a matrix.
const WRAPPER_PREFIXES: [&str; 2] = ["_Array_", "_MatrixStorage_"];

/// glslang passes each argument of a call in a variable of this name.
pub(super) const GLSLANG_ARGUMENT: &str = "param";
/// glslang copies a constant array that has a dynamic index to a variable of this name.
const GLSLANG_ARRAY_COPY: &str = "indexable";

/// The `OpName` of an id, or else the id as a disassembler shows it.
pub(super) fn name_or_id(module: &Module, id: Word) -> String {
    module.name(id).map_or_else(|| format!("%{id}"), String::from)
}

/// The name of an entry point. A compiler may export any entry point as `main`, while its function keeps the real name.
pub(super) fn entry_point<'m>(module: &'m Module, entry: &EntryPoint<'m>) -> &'m str {
    match module.name(entry.function) {
        Some(function_name) if entry.name == "main" => function_name,
        _ => entry.name,
    }
}

/// The name of a function, without the parameter types that glslang appends, as in `scan(u1;`.
pub(super) fn function(module: &Module, id: Word) -> String {
    let mut name = name_or_id(module, id);
    if let Some(parenthesis) = name.find('(') {
        name.truncate(parenthesis);
    }
    name
}

/// The name of a struct. It is empty if the author gave it none.
pub(super) fn struct_type(module: &Module, id: Word) -> String {
    let mut name = module.name(id).unwrap_or_default();
    if name.starts_with("SLANG_anonymous") {
        return String::new();
    }
    for prefix in STRUCT_PREFIXES {
        name = name.trim_start_matches(prefix);
    }
    for suffix in STRUCT_SUFFIXES {
        name = name.trim_end_matches(suffix);
    }
    name.into()
}

/// The name of a field. It is empty for the only field of a struct that a compiler made up.
pub(super) fn field(module: &Module, struct_type: Word, index: u32, field_count: usize) -> String {
    let name = module.name(Target::Member { struct_type, index });
    let struct_name = module.name(struct_type).unwrap_or_default();
    let is_made_up = matches!(name, None | Some("__member0"))
        || WRAPPER_PREFIXES.iter().any(|prefix| struct_name.starts_with(prefix));
    match name {
        _ if field_count == 1 && is_made_up => String::new(),
        Some(name) => name.into(),
        None => format!("field{index}"),
    }
}

/// The locals that glslang made up, although it gave them names.
///
/// An author may use the names `param` and `indexable` too. But the author's `param` is never passed to a function
/// without being copied first, and the author's `indexable` appears in the source.
pub(super) fn temporaries(module: &Module, files: &[SourceFile]) -> HashSet<Word> {
    let mut temporaries = HashSet::new();
    if module.is_written_in(SourceLanguage::WGSL) {
        return temporaries;
    }

    let mut array_copies = Vec::new();
    for instruction in module.code() {
        match (instruction.op(), instruction.result_id) {
            (Op::FunctionCall, _) => {
                let arguments = instruction.ids_from(1).into_iter();
                temporaries.extend(arguments.filter(|&id| module.name(id) == Some(GLSLANG_ARGUMENT)));
            }
            (Op::Variable, Some(id)) if module.name(id) == Some(GLSLANG_ARRAY_COPY) => array_copies.push(id),
            _ => {}
        }
    }

    if !array_copies.is_empty() && !files.iter().any(|file| mentions(file, GLSLANG_ARRAY_COPY)) {
        temporaries.extend(array_copies);
    }
    temporaries
}

/// Whether a file has this word outside its comments.
fn mentions(file: &SourceFile, word: &str) -> bool {
    syntax::code(&file.text, Dialect::C).iter().any(|token| token.text == word)
}
