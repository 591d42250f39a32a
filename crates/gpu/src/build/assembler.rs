//! Writes SPIR-V words. It can start a function in the middle of another, which rspirv's builder cannot.

use std::collections::{BTreeSet, HashMap};

use rspirv::spirv::{Capability, Decoration, Op, StorageClass, Word};

/// SPIR-V 1.3, which every device with wave operations takes.
const VERSION: u32 = 0x0001_0300;

#[derive(Default)]
pub struct Assembler {
    last_id: Word,
    pub capabilities: BTreeSet<Capability>,
    pub extensions: BTreeSet<&'static str>,
    /// Imports, the memory model, the entry point and its modes.
    pub header: Vec<u32>,
    annotations: Vec<u32>,
    globals: Vec<u32>,
    declared: HashMap<(Op, Vec<u32>), Word>,
    /// Functions that are done.
    pub functions: Vec<u32>,
    /// The function being written.
    pub code: Vec<u32>,
}

pub fn encode(words: &mut Vec<u32>, op: Op, operands: &[&[u32]]) {
    let count: usize = operands.iter().map(|part| part.len()).sum();
    words.push((count as u32 + 1) << 16 | op as u32);
    words.extend(operands.iter().copied().flatten());
}

pub fn string(text: &str) -> Vec<u32> {
    let mut bytes = Vec::from(text);
    bytes.resize(text.len() / 4 * 4 + 4, 0);
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

impl Assembler {
    pub fn id(&mut self) -> Word {
        self.last_id += 1;
        self.last_id
    }

    /// A type that is not shared with any other, so that it can have decorations of its own.
    pub fn distinct_type(&mut self, op: Op, operands: &[u32]) -> Word {
        let id = self.id();
        encode(&mut self.globals, op, &[&[id], operands]);
        id
    }

    pub fn ty(&mut self, op: Op, operands: &[u32]) -> Word {
        let key = (op, operands.to_vec());
        let id = self.declared.get(&key).copied().unwrap_or_else(|| self.distinct_type(op, operands));
        *self.declared.entry(key).or_insert(id)
    }

    pub fn constant(&mut self, op: Op, ty: Word, operands: &[u32]) -> Word {
        let key = (op, [&[ty], operands].concat());
        let id = self.declared.get(&key).copied().unwrap_or_else(|| {
            let id = self.id();
            encode(&mut self.globals, op, &[&[ty, id], operands]);
            id
        });
        *self.declared.entry(key).or_insert(id)
    }

    pub fn uint_type(&mut self) -> Word {
        self.ty(Op::TypeInt, &[32, 0])
    }

    pub fn bool_type(&mut self) -> Word {
        self.ty(Op::TypeBool, &[])
    }

    pub fn uint_vector_type(&mut self, count: u32) -> Word {
        let uint = self.uint_type();
        if count == 1 { uint } else { self.ty(Op::TypeVector, &[uint, count]) }
    }

    pub fn pointer(&mut self, class: StorageClass, ty: Word) -> Word {
        self.ty(Op::TypePointer, &[class as u32, ty])
    }

    pub fn uint(&mut self, value: u32) -> Word {
        let ty = self.uint_type();
        self.constant(Op::Constant, ty, &[value])
    }

    pub fn null(&mut self, ty: Word) -> Word {
        self.constant(Op::ConstantNull, ty, &[])
    }

    pub fn variable(&mut self, class: StorageClass, ty: Word) -> Word {
        let (pointer, id) = (self.pointer(class, ty), self.id());
        encode(&mut self.globals, Op::Variable, &[&[pointer, id, class as u32]]);
        id
    }

    pub fn decorate(&mut self, id: Word, decoration: Decoration, operands: &[u32]) {
        encode(&mut self.annotations, Op::Decorate, &[&[id, decoration as u32], operands]);
    }

    pub fn decorate_member(&mut self, ty: Word, member: u32, decoration: Decoration, operands: &[u32]) {
        encode(&mut self.annotations, Op::MemberDecorate, &[&[ty, member, decoration as u32], operands]);
    }

    /// An instruction without a result.
    pub fn emit(&mut self, op: Op, operands: &[u32]) {
        encode(&mut self.code, op, &[operands]);
    }

    pub fn value(&mut self, op: Op, ty: Word, operands: &[u32]) -> Word {
        let id = self.id();
        encode(&mut self.code, op, &[&[ty, id], operands]);
        id
    }

    /// An instruction that gives a `u32`.
    pub fn number(&mut self, op: Op, operands: &[u32]) -> Word {
        let ty = self.uint_type();
        self.value(op, ty, operands)
    }

    /// An instruction that gives a bool.
    pub fn test(&mut self, op: Op, operands: &[u32]) -> Word {
        let ty = self.bool_type();
        self.value(op, ty, operands)
    }

    /// `op` on a `u32` and a constant.
    pub fn by(&mut self, op: Op, value: Word, constant: u32) -> Word {
        let constant = self.uint(constant);
        self.number(op, &[value, constant])
    }

    pub fn finish(self) -> Vec<u32> {
        let mut words = vec![rspirv::spirv::MAGIC_NUMBER, VERSION, 0, self.last_id + 1, 0];
        self.capabilities.iter().for_each(|capability| encode(&mut words, Op::Capability, &[&[*capability as u32]]));
        self.extensions.iter().for_each(|extension| encode(&mut words, Op::Extension, &[&string(extension)]));
        [words, self.header, self.annotations, self.globals, self.functions].concat()
    }
}
