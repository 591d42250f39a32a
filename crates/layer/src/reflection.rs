//! Reads the little that the layer must know of a SPIR-V module.
//!
//! Only the descriptors that an entry point refers to may be read. The others need not be valid.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

const HEADER_WORDS: usize = 5;

// These numbers are from the SPIR-V specification.
const OP_SOURCE: u32 = 3;
const OP_NAME: u32 = 5;
const OP_STRING: u32 = 7;
const OP_LINE: u32 = 8;
const OP_ENTRY_POINT: u32 = 15;
const OP_CAPABILITY: u32 = 17;
const OP_FUNCTION: u32 = 54;
const OP_FUNCTION_CALL: u32 = 57;
const OP_IMAGE_TEXEL_POINTER: u32 = 60;
const OP_LOAD: u32 = 61;
const OP_STORE: u32 = 62;
const OP_COPY_MEMORY: u32 = 63;
const OP_ACCESS_CHAIN: u32 = 65;
const OP_ARRAY_LENGTH: u32 = 68;
const OP_DECORATE: u32 = 71;
const OP_COPY_OBJECT: u32 = 83;
const OP_SELECT: u32 = 169;
const OP_PHI: u32 = 245;
const MODEL_GL_COMPUTE: u32 = 5;
const DECORATION_BINDING: u32 = 33;
const DECORATION_DESCRIPTOR_SET: u32 = 34;
const CAPABILITY_PHYSICAL_STORAGE_BUFFER_ADDRESSES: u32 = 5347;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BindingNumber {
    pub set: u32,
    pub binding: u32,
}

#[derive(Debug, Default)]
pub struct Reflection {
    pub bindings: BTreeSet<BindingNumber>,
    pub has_device_addresses: bool,
    /// A compiler may export any entry point as `main`, while its function keeps the name from the source.
    pub function_name: Option<String>,
    /// The file that the module's debug information names, without its folders.
    pub source_file: Option<String>,
}

struct Instruction<'m> {
    op: u32,
    operands: &'m [u32],
}

/// It ends early in a module that is cut short.
fn instructions(module: &[u32]) -> impl Iterator<Item = Instruction<'_>> {
    let mut rest = module.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        let (instruction, after) = rest.split_at_checked((first >> u16::BITS) as usize)?;
        rest = after;
        Some(Instruction { op: first & u32::from(u16::MAX), operands: instruction.get(1..)? })
    })
}

fn text(words: &[u32]) -> String {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

pub fn has_compute_entry_point(module: &[u32]) -> bool {
    let mut preamble = instructions(module).take_while(|instruction| instruction.op != OP_FUNCTION);
    preamble.any(|Instruction { op, operands }| matches!((op, operands), (OP_ENTRY_POINT, [MODEL_GL_COMPUTE, ..])))
}

pub fn reflect(module: &[u32], entry: &str) -> Reflection {
    let mut reflection = Reflection::default();
    let mut strings = FxHashMap::default();
    let mut source_file = None;
    let mut sets = FxHashMap::default();
    let mut bindings = FxHashMap::default();
    let mut entry_function = None;
    let mut function = 0;
    // For each function, the ids that it uses where a variable or another function could stand.
    let mut uses: FxHashMap<u32, Vec<u32>> = FxHashMap::default();

    for Instruction { op, operands } in instructions(module) {
        match (op, operands) {
            (OP_CAPABILITY, &[CAPABILITY_PHYSICAL_STORAGE_BUFFER_ADDRESSES]) => reflection.has_device_addresses = true,
            (OP_ENTRY_POINT, &[MODEL_GL_COMPUTE, id, ref name @ ..]) if text(name) == entry => {
                entry_function = Some(id)
            }
            (OP_NAME, &[id, ref name @ ..]) if entry_function == Some(id) => {
                reflection.function_name = Some(text(name))
            }
            (OP_STRING, &[id, ref words @ ..]) => _ = strings.insert(id, words),
            (OP_SOURCE, &[_, _, file, ..]) | (OP_LINE, &[file, ..]) => _ = source_file.get_or_insert(file),
            (OP_DECORATE, &[id, DECORATION_DESCRIPTOR_SET, set]) => _ = sets.insert(id, set),
            (OP_DECORATE, &[id, DECORATION_BINDING, binding]) => _ = bindings.insert(id, binding),
            (OP_FUNCTION, &[_, id, ..]) => function = id,
            (
                OP_IMAGE_TEXEL_POINTER | OP_LOAD | OP_ACCESS_CHAIN..=OP_ARRAY_LENGTH | OP_COPY_OBJECT,
                &[_, _, id, ..],
            ) => {
                uses.entry(function).or_default().push(id);
            }
            (OP_STORE | OP_COPY_MEMORY, &[target, source, ..]) => {
                uses.entry(function).or_default().extend([target, source]);
            }
            (OP_FUNCTION_CALL | OP_SELECT | OP_PHI, [_, _, ids @ ..]) => uses.entry(function).or_default().extend(ids),
            _ => {}
        }
    }

    let mut reached = FxHashSet::default();
    let mut pending = Vec::from_iter(entry_function);
    while let Some(id) = pending.pop() {
        if !reached.insert(id) {
            continue;
        }
        pending.extend(uses.get(&id).into_iter().flatten());
        if let Some(&binding) = bindings.get(&id) {
            reflection.bindings.insert(BindingNumber { set: sets.get(&id).copied().unwrap_or(0), binding });
        }
    }
    if let Some(path) = source_file.and_then(|id| strings.get(&id)) {
        reflection.source_file = text(path).rsplit(['/', '\\']).next().map(String::from);
    }
    reflection
}
