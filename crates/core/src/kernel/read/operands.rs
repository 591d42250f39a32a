//! Access to the parts of an instruction that gives an error, and never panics, where a module lacks them.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Op, StorageClass, Word};

use super::errors::wrong_operands;
use crate::base::error::Result;

/// The operands of an instruction, by position.
///
/// Positions are rspirv's, which leave out the result type and the result id. So in `%sum = OpIAdd %int %a %b`,
/// operand 0 is `%a`.
pub(super) trait Operands {
    fn op(&self) -> Op;
    fn result(&self) -> Result<Word>;
    fn result_type(&self) -> Result<Word>;

    /// An id that the instruction may leave out.
    fn optional_id(&self, position: usize) -> Option<Word>;
    fn id(&self, position: usize) -> Result<Word>;
    /// The ids from `start` up to the first operand that is not an id.
    fn ids_from(&self, start: usize) -> Vec<Word>;

    /// A 32-bit literal that the instruction may leave out.
    fn optional_literal(&self, position: usize) -> Option<u32>;
    fn literal(&self, position: usize) -> Result<u32>;
    /// A literal of 32 or 64 bits.
    fn wide_literal(&self, position: usize) -> Result<u64>;
    /// The 32-bit literals from `start` up to the first operand of another kind.
    fn literals_from(&self, start: usize) -> Vec<u32>;

    /// A literal string.
    fn text(&self, position: usize) -> Result<&str>;
    /// The storage class, if the instruction is an `OpVariable`.
    fn storage_class(&self) -> Option<StorageClass>;
}

impl Operands for Instruction {
    fn op(&self) -> Op {
        self.class.opcode
    }

    fn result(&self) -> Result<Word> {
        self.result_id.ok_or_else(|| wrong_operands(self.op()))
    }

    fn result_type(&self) -> Result<Word> {
        self.result_type.ok_or_else(|| wrong_operands(self.op()))
    }

    fn optional_id(&self, position: usize) -> Option<Word> {
        self.operands.get(position)?.id_ref_any()
    }

    fn id(&self, position: usize) -> Result<Word> {
        self.optional_id(position).ok_or_else(|| wrong_operands(self.op()))
    }

    fn ids_from(&self, start: usize) -> Vec<Word> {
        (start..).map_while(|position| self.optional_id(position)).collect()
    }

    fn optional_literal(&self, position: usize) -> Option<u32> {
        match self.operands.get(position) {
            Some(Operand::LiteralBit32(number)) => Some(*number),
            _ => None,
        }
    }

    fn literal(&self, position: usize) -> Result<u32> {
        self.optional_literal(position).ok_or_else(|| wrong_operands(self.op()))
    }

    fn wide_literal(&self, position: usize) -> Result<u64> {
        match self.operands.get(position) {
            Some(Operand::LiteralBit64(number)) => Ok(*number),
            _ => self.literal(position).map(u64::from),
        }
    }

    fn literals_from(&self, start: usize) -> Vec<u32> {
        (start..).map_while(|position| self.optional_literal(position)).collect()
    }

    fn text(&self, position: usize) -> Result<&str> {
        match self.operands.get(position) {
            Some(Operand::LiteralString(text)) => Ok(text),
            _ => Err(wrong_operands(self.op())),
        }
    }

    fn storage_class(&self) -> Option<StorageClass> {
        match (self.op(), self.operands.first()) {
            (Op::Variable, Some(Operand::StorageClass(class))) => Some(*class),
            _ => None,
        }
    }
}

/// Whether an opcode is in a range of the specification's numbering, which keeps each family of instructions together.
pub(super) fn is_between(op: Op, first: Op, last: Op) -> bool {
    (first as u32..=last as u32).contains(&(op as u32))
}
