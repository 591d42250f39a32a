//! Finds the variable that each pointer leads into.

use std::collections::{HashMap, HashSet};

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Op, StorageClass, Word};

use crate::kernel::read::module::Module;
use crate::kernel::read::operands::Operands;

pub struct Pointers {
    /// For each pointer, the variable or the parameter that it leads into, if that is known.
    roots: HashMap<Word, Word>,
    /// The parameters that point to a local and are only loaded from. glslang passes every argument that way.
    pub read_only_parameters: HashSet<Word>,
}

impl Pointers {
    pub fn of(module: &Module) -> Self {
        let mut roots = HashMap::new();
        let mut read_only_parameters = HashSet::new();
        for instruction in &module.instructions {
            let op = instruction.op();
            match (op, instruction.result_id) {
                (Op::Variable | Op::FunctionParameter, Some(id)) => {
                    let Some(class) = class_of(module, id) else { continue };
                    roots.insert(id, id);
                    if op == Op::FunctionParameter && class == StorageClass::Function {
                        read_only_parameters.insert(id);
                    }
                }
                (_, Some(id)) if derives_pointer(op) => {
                    if let Some(&root) = instruction.optional_id(0).and_then(|base| roots.get(&base)) {
                        roots.insert(id, root);
                    }
                }
                _ if may_write(module, instruction) => {
                    for root in referenced_ids(instruction).filter_map(|id| roots.get(&id)) {
                        read_only_parameters.remove(root);
                    }
                }
                _ => {}
            }
        }
        Self { roots, read_only_parameters }
    }

    pub fn root(&self, pointer: Word) -> Option<Word> {
        self.roots.get(&pointer).copied()
    }
}

/// Whether an instruction may write through a pointer among its operands.
pub fn may_write(module: &Module, instruction: &Instruction) -> bool {
    instruction.op() != Op::Load && !derives_pointer(instruction.op()) && !module.is_non_semantic(instruction)
}

fn derives_pointer(op: Op) -> bool {
    is_access_chain(op) || op == Op::CopyObject
}

pub fn is_access_chain(op: Op) -> bool {
    matches!(op, Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain)
}

/// The ids among an instruction's operands, without scopes and memory semantics.
pub fn referenced_ids(instruction: &Instruction) -> impl Iterator<Item = Word> {
    instruction.operands.iter().filter_map(|operand| if let Operand::IdRef(id) = *operand { Some(id) } else { None })
}

/// The storage class of a pointer. Any other id has none.
pub fn class_of(module: &Module, id: Word) -> Option<StorageClass> {
    let pointer_type = module.find_definition(module.find_definition(id)?.result_type?)?;
    match (pointer_type.op(), pointer_type.operands.first()) {
        (Op::TypePointer, Some(&Operand::StorageClass(class))) => Some(class),
        _ => None,
    }
}

/// Whether an id points to memory of which each thread has its own copy.
pub fn is_local(module: &Module, pointer: Word) -> bool {
    matches!(class_of(module, pointer), Some(StorageClass::Function | StorageClass::Private))
}
