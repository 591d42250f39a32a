//! Recovers the names that the author wrote from those that compilers leave in SPIR-V.

use std::collections::{HashMap, HashSet};

use rspirv::spirv::{Op, SourceLanguage, StorageClass, Word};

use super::module::{EntryPoint, Module, Target};
use super::operands::Operands;
use crate::files::SourceFile;
use crate::files::syntax::{self, Dialect};

/// What compilers put before and after the name of a struct, to mark a copy of it with a certain layout.
const STRUCT_PREFIXES: [&str; 6] =
    ["SLANG_ParameterGroup_", "type.", "ConstantBuffer.", "TextureBuffer.", "PushConstant.", "std140_"];
const STRUCT_SUFFIXES: [&str; 4] = ["_logical", "_std430", "_std140", "_natural"];
/// How the names start of the structs that Slang wraps around an array or a matrix, and DXC around a counter.
const WRAPPER_PREFIXES: [&str; 3] = ["_Array_", "_MatrixStorage_", "type.ACSBuffer.counter"];

/// glslang passes each argument of a call in a variable of this name.
const GLSLANG_ARGUMENT: &str = "param";
/// glslang copies a constant array that has a dynamic index to a variable of this name.
const GLSLANG_ARRAY_COPY: &str = "indexable";

/// DXC passes each argument of a call in a variable that has this before the name of the parameter.
const DXC_ARGUMENT_PREFIX: &str = "param.var.";
/// What DXC puts before the name of the entry point, which it calls from a function that reads the built-ins.
const DXC_ENTRY_POINT_PREFIX: &str = "src.";
/// What DXC puts before the name of a buffer to name its counter.
pub(super) const DXC_COUNTER_PREFIX: &str = "counter.var.";

/// What DXC and Slang call the constant buffer of a shader's global variables, and what they call its struct.
const DXC_GLOBALS: &str = "$Globals";
const SLANG_GLOBALS: &str = "globalParams";
const SLANG_GLOBALS_STRUCT: &str = "GlobalParams";

/// The name of a buffer that has no name and no descriptor.
pub(super) const PUSH_CONSTANTS: &str = "push_constants";

/// How the names of HLSL's types of buffer end.
const BUFFER_TYPE_ENDINGS: [&str; 3] = ["StructuredBuffer", "ByteAddressBuffer", "ACSBuffer.counter"];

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

/// Whether a function is the entry point of the source, which DXC has wrapped in one of its own.
pub(super) fn is_wrapped_entry_point(module: &Module, function: Word) -> bool {
    module.name(function).is_some_and(|name| name.starts_with(DXC_ENTRY_POINT_PREFIX))
}

/// The function that has the source of an entry point: the one that it wraps, or else itself.
pub(super) fn unwrapped(module: &Module, entry_function: Word) -> Word {
    let Some(function) = module.functions.get(&entry_function) else { return entry_function };
    let calls = module.body_of(function).filter(|instruction| instruction.op() == Op::FunctionCall);
    let mut callees = calls.filter_map(|call| call.optional_id(0));
    callees.find(|&callee| is_wrapped_entry_point(module, callee)).unwrap_or(entry_function)
}

/// The name of the variable in which DXC would pass a parameter.
pub(super) fn dxc_argument(parameter: &str) -> String {
    format!("{DXC_ARGUMENT_PREFIX}{parameter}")
}

/// Whether a compiler passes an argument in the variable of this name.
pub(super) fn is_argument(name: &str) -> bool {
    name == GLSLANG_ARGUMENT || name.starts_with(DXC_ARGUMENT_PREFIX)
}

/// The names that a module has for a resource, best first: those of its variable, its only field and its block.
pub(super) fn resource(module: &Module, id: Word) -> Vec<String> {
    let mut names = buffer_variable(module, id);
    if let Ok(declared) = module.descriptor_type(id)
        && let (Op::TypeStruct, Some(block)) = (declared.op(), declared.result_id)
    {
        // The name of a global pointer in Slang stands for the buffer that it points to.
        let first_type = declared.optional_id(0).and_then(|id| module.find_definition(id));
        let is_global_pointer = first_type.is_some_and(|first| first.op() == Op::TypePointer)
            && module.is_written_in(SourceLanguage::Slang);
        if declared.operands.len() == 1 && !is_global_pointer {
            names.push(field(module, block, 0, 1));
        }
        // Slang and DXC name the block after the buffer's type, which tells no buffer from another.
        let block_name = struct_type(module, block);
        if !BUFFER_TYPE_ENDINGS.iter().any(|ending| block_name.ends_with(ending)) {
            names.push(block_name);
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

/// The names of a buffer's variable, best first. The first is the same whether DXC or Slang compiled it.
fn buffer_variable(module: &Module, id: Word) -> Vec<String> {
    let name = module.name(id).unwrap_or_default();
    if name == DXC_GLOBALS || name == SLANG_GLOBALS {
        return vec![SLANG_GLOBALS.into(), DXC_GLOBALS.into()];
    }
    if let Some(counted) = name.strip_prefix(DXC_COUNTER_PREFIX) {
        return vec![format!("{counted}.counter"), name.into()];
    }
    // Slang makes a struct of an append or consume buffer, with the fields `elements` and `counter`.
    if let Some(buffer) = name.strip_suffix(".elements") {
        return vec![buffer.into(), name.into()];
    }
    vec![name.into()]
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
    // DXC names the block of a buffer after its type, as in `RWStructuredBuffer.uint`. Slang leaves out the element.
    match name.split_once('.') {
        Some((kind, _)) if kind.ends_with("StructuredBuffer") => return kind.into(),
        _ if name == DXC_GLOBALS => return SLANG_GLOBALS_STRUCT.into(),
        _ => {}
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

/// The locals that glslang or DXC made up, although it gave them names. Those of DXC have a dot, as `temp.var.x` has.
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
            (Op::Variable, Some(id)) if is_made_up_by_dxc(module, id) => _ = temporaries.insert(id),
            _ => {}
        }
    }

    if !array_copies.is_empty() && !files.iter().any(|file| mentions(file, GLSLANG_ARRAY_COPY)) {
        temporaries.extend(array_copies);
    }
    temporaries
}

/// The globals that are given a constant once, and are only read after that. DXC keeps each `static const` in one.
pub(super) fn constant_globals(module: &Module) -> Vec<Word> {
    let privates =
        module.globals(Op::Variable).filter(|variable| variable.storage_class() == Some(StorageClass::Private));
    // The variable that each pointer leads into.
    let mut variable_of: HashMap<Word, Word> =
        privates.filter_map(|variable| variable.result_id).map(|id| (id, id)).collect();
    let is_constant =
        |id: Word| module.find_definition(id).is_some_and(|value| value.class.opname.starts_with("Constant"));

    let mut initialized = HashSet::new();
    let mut changed = HashSet::new();
    for instruction in module.code() {
        let ids = instruction.ids_from(0);
        let Some(variable) = ids.first().map(|first| variable_of.get(first).copied()) else { continue };
        match (instruction.op(), variable, instruction.result_id) {
            (Op::Load, ..) => {}
            (Op::AccessChain, Some(variable), Some(pointer)) => _ = variable_of.insert(pointer, variable),
            (Op::Store, Some(variable), _)
                if ids[0] == variable && ids.get(1).is_some_and(|&value| is_constant(value)) =>
            {
                if !initialized.insert(variable) {
                    changed.insert(variable);
                }
            }
            _ => changed.extend(ids.iter().filter_map(|id| variable_of.get(id))),
        }
    }
    initialized.difference(&changed).copied().collect()
}

pub(super) fn is_made_up_by_dxc(module: &Module, id: Word) -> bool {
    module.name(id).is_some_and(|name| name.contains(".var.") || name.starts_with("init.done."))
}

/// Whether a file has this word outside its comments.
fn mentions(file: &SourceFile, word: &str) -> bool {
    syntax::code(&file.text, Dialect::C).iter().any(|token| token.text == word)
}
