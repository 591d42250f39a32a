//! Writes the words of a SPIR-V module.
//!
//! A module has its sections in a fixed order, so each section is collected apart and they are joined at the end.
//! Unlike rspirv's builder, this one can start a function in the middle of another. That lets the caller write a
//! function at the moment when it first needs to call it.

use std::collections::{BTreeSet, HashMap};

use rspirv::spirv::{Capability, Decoration, LoopControl, MAGIC_NUMBER, Op, SelectionControl, StorageClass, Word};

/// SPIR-V 1.3, which every device with wave operations accepts.
const VERSION: u32 = 0x0001_0300;
const VERSION_1_4: u32 = 0x0001_0400;

/// A module under construction.
#[derive(Default)]
pub struct Assembler {
    last_id: Word,
    needs_version_1_4: bool,
    variables: Vec<Word>,
    capabilities: BTreeSet<Capability>,
    extensions: BTreeSet<&'static str>,
    /// The imports, the memory model, the entry point and its execution modes.
    preamble: Vec<u32>,
    annotations: Vec<u32>,
    /// The types, constants and global variables.
    globals: Vec<u32>,
    /// The types and constants that are declared so far. Asking for one again gives the same id.
    declared: HashMap<Declaration, Word>,
    finished_functions: Vec<u32>,
    current_function: Vec<u32>,
    /// The functions that were interrupted to write another one, the outermost first.
    suspended_functions: Vec<Vec<u32>>,
}

/// The instruction that declares a type or a constant, without its result id.
#[derive(PartialEq, Eq, Hash)]
struct Declaration {
    op: Op,
    operands: Vec<u32>,
}

/// Appends an instruction to a section. Its operands are the concatenation of `operand_groups`.
fn encode(section: &mut Vec<u32>, op: Op, operand_groups: &[&[u32]]) {
    let operand_count: usize = operand_groups.iter().map(|group| group.len()).sum();
    let word_count = operand_count as u32 + 1;
    section.push(word_count << 16 | op as u32);
    for group in operand_groups {
        section.extend_from_slice(group);
    }
}

/// Encodes a literal string: its UTF-8 bytes, then a null, padded to whole words.
pub fn string_literal(text: &str) -> Vec<u32> {
    let mut bytes = Vec::from(text);
    bytes.resize((text.len() + 1).next_multiple_of(size_of::<u32>()), 0);
    let (words, _) = bytes.as_chunks();
    words.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

/// The module as a whole.
impl Assembler {
    pub fn new_id(&mut self) -> Word {
        self.last_id += 1;
        self.last_id
    }

    pub fn add_capability(&mut self, capability: Capability) {
        self.capabilities.insert(capability);
    }

    pub fn add_extension(&mut self, name: &'static str) {
        self.extensions.insert(name);
    }

    pub fn require_version_1_4(&mut self) {
        self.needs_version_1_4 = true;
    }

    /// The variables that the entry point must list. Since SPIR-V 1.4 those are all of them, and not just the `inputs`.
    pub fn interface(&self, inputs: Vec<Word>) -> Vec<Word> {
        if self.needs_version_1_4 { self.variables.clone() } else { inputs }
    }

    /// Appends an import, the memory model, an entry point or an execution mode. They must be added in that order.
    pub fn add_to_preamble(&mut self, op: Op, operand_groups: &[&[u32]]) {
        encode(&mut self.preamble, op, operand_groups);
    }

    pub fn decorate(&mut self, id: Word, decoration: Decoration, operands: &[u32]) {
        encode(&mut self.annotations, Op::Decorate, &[&[id, decoration as u32], operands]);
    }

    pub fn decorate_member(&mut self, ty: Word, member: u32, decoration: Decoration, operands: &[u32]) {
        encode(&mut self.annotations, Op::MemberDecorate, &[&[ty, member, decoration as u32], operands]);
    }

    /// Joins the sections into a module.
    pub fn finish(self) -> Vec<u32> {
        const UNREGISTERED_GENERATOR: u32 = 0;
        const RESERVED: u32 = 0;

        let id_bound = self.last_id + 1;
        let version = if self.needs_version_1_4 { VERSION_1_4 } else { VERSION };
        let mut start = vec![MAGIC_NUMBER, version, UNREGISTERED_GENERATOR, id_bound, RESERVED];
        for capability in self.capabilities {
            encode(&mut start, Op::Capability, &[&[capability as u32]]);
        }
        for extension in self.extensions {
            encode(&mut start, Op::Extension, &[&string_literal(extension)]);
        }
        [start, self.preamble, self.annotations, self.globals, self.finished_functions].concat()
    }
}

/// Types, constants and global variables.
impl Assembler {
    /// Declares a type that is not shared with any other use, so that it can have decorations of its own.
    pub fn distinct_type(&mut self, op: Op, operands: &[u32]) -> Word {
        let id = self.new_id();
        encode(&mut self.globals, op, &[&[id], operands]);
        id
    }

    /// Finds or declares a type without decorations.
    pub fn unique_type(&mut self, op: Op, operands: &[u32]) -> Word {
        let declaration = Declaration { op, operands: operands.to_vec() };
        if let Some(&id) = self.declared.get(&declaration) {
            return id;
        }
        let id = self.distinct_type(op, operands);
        self.declared.insert(declaration, id);
        id
    }

    pub fn void_type(&mut self) -> Word {
        self.unique_type(Op::TypeVoid, &[])
    }

    pub fn bool_type(&mut self) -> Word {
        self.unique_type(Op::TypeBool, &[])
    }

    pub fn uint_type(&mut self) -> Word {
        const UNSIGNED: u32 = 0;
        self.unique_type(Op::TypeInt, &[u32::BITS, UNSIGNED])
    }

    /// A vector of `u32`, or the scalar itself if there is only one component.
    pub fn uint_vector_type(&mut self, components: u32) -> Word {
        let uint = self.uint_type();
        if components == 1 { uint } else { self.unique_type(Op::TypeVector, &[uint, components]) }
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Word) -> Word {
        self.unique_type(Op::TypePointer, &[class as u32, pointee])
    }

    /// Finds or declares a constant.
    pub fn constant(&mut self, op: Op, ty: Word, operands: &[u32]) -> Word {
        let declaration = Declaration { op, operands: [&[ty], operands].concat() };
        if let Some(&id) = self.declared.get(&declaration) {
            return id;
        }
        let id = self.new_id();
        encode(&mut self.globals, op, &[&[ty, id], operands]);
        self.declared.insert(declaration, id);
        id
    }

    pub fn uint_constant(&mut self, value: u32) -> Word {
        let ty = self.uint_type();
        self.constant(Op::Constant, ty, &[value])
    }

    pub fn true_constant(&mut self) -> Word {
        let ty = self.bool_type();
        self.constant(Op::ConstantTrue, ty, &[])
    }

    pub fn null_constant(&mut self, ty: Word) -> Word {
        self.constant(Op::ConstantNull, ty, &[])
    }

    /// Declares a new global variable that holds a value of type `ty`.
    pub fn variable(&mut self, class: StorageClass, ty: Word) -> Word {
        let pointer_type = self.pointer_type(class, ty);
        let id = self.new_id();
        encode(&mut self.globals, Op::Variable, &[&[pointer_type, id, class as u32]]);
        self.variables.push(id);
        id
    }
}

/// Functions and their instructions.
impl Assembler {
    /// Suspends the function that is being written, if there is one, and starts an empty one.
    pub fn begin_function(&mut self) {
        self.suspended_functions.push(std::mem::take(&mut self.current_function));
    }

    /// Ends the current function, and resumes the one that it interrupted.
    pub fn end_function(&mut self) {
        self.emit(Op::FunctionEnd, &[]);
        self.finished_functions.append(&mut self.current_function);
        self.current_function = self.suspended_functions.pop().expect("a function was begun");
    }

    /// Appends an instruction that has no result.
    pub fn emit(&mut self, op: Op, operands: &[u32]) {
        encode(&mut self.current_function, op, &[operands]);
    }

    /// Appends an instruction whose result has the type `ty`, and returns the id of that result.
    pub fn op(&mut self, op: Op, ty: Word, operands: &[u32]) -> Word {
        let id = self.new_id();
        encode(&mut self.current_function, op, &[&[ty, id], operands]);
        id
    }

    /// Appends an instruction whose result is a `u32`.
    pub fn uint_op(&mut self, op: Op, operands: &[u32]) -> Word {
        let ty = self.uint_type();
        self.op(op, ty, operands)
    }

    /// Appends an instruction whose result is a bool.
    pub fn bool_op(&mut self, op: Op, operands: &[u32]) -> Word {
        let ty = self.bool_type();
        self.op(op, ty, operands)
    }

    /// Appends a binary operation on a `u32` and an immediate. `left` is an id, but `right` is the number itself.
    pub fn uint_op_imm(&mut self, op: Op, left: Word, right: u32) -> Word {
        let right = self.uint_constant(right);
        self.uint_op(op, &[left, right])
    }

    /// Starts the block with this label.
    pub fn label(&mut self, label: Word) {
        self.emit(Op::Label, &[label]);
    }

    /// Ends the current block with a jump.
    pub fn branch(&mut self, target: Word) {
        self.emit(Op::Branch, &[target]);
    }

    /// Ends the current block with a jump to the next one, and starts that.
    pub fn fall_through_to(&mut self, label: Word) {
        self.branch(label);
        self.label(label);
    }

    pub fn selection_merge(&mut self, merge: Word) {
        self.emit(Op::SelectionMerge, &[merge, SelectionControl::NONE.bits()]);
    }

    pub fn loop_merge(&mut self, merge: Word, continue_target: Word) {
        self.emit(Op::LoopMerge, &[merge, continue_target, LoopControl::NONE.bits()]);
    }
}
