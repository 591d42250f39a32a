//! Prepares a module's words for rspirv's parser, which has three weaknesses.
//!
//! It panics on an instruction that runs past the end of the module, so such a module is refused here.
//!
//! It takes a capability that is newer than itself for corruption, so that is refused here by its number.
//!
//! It also reads only one literal of an `OpSpecConstantOp`, and so fails on a shuffle or a nested index. Each is
//! therefore rewritten as the instruction that it wraps: `OpSpecConstantOp %int IAdd %a %b` becomes `OpIAdd %int %a %b`.
//! The result is still known to be a constant, because it stands outside any function.

use rspirv::spirv::{Capability, MAGIC_NUMBER, Op};

use super::errors::{malformed, unsupported_constant_op};
use super::operands::is_between;
use crate::base::error::{Error, ErrorKind, Result, bail};
use crate::kernel::HEADER_WORDS;

/// The first word of an instruction has the opcode in its low half, and the number of words in its high half.
const OPCODE_MASK: u32 = 0xffff;
const WORD_COUNT_SHIFT: u32 = 16;

/// Checks that the module is made of whole instructions, and returns it with each `OpSpecConstantOp` unwrapped.
pub(super) fn prepare(words: &[u32]) -> Result<Vec<u32>> {
    if words.first() != Some(&MAGIC_NUMBER) {
        bail!("this is not SPIR-V: it does not start with the magic number");
    }
    let Some((header, mut rest)) = words.split_at_checked(HEADER_WORDS) else {
        return Err(malformed("it has no header"));
    };

    let mut prepared = header.to_vec();
    let mut needs = Needs::default();
    while let Some(first_word) = rest.first() {
        // A word count of zero is left for rspirv to refuse.
        let word_count = (first_word >> WORD_COUNT_SHIFT).max(1);
        let Some(instruction) = rest.split_off(..word_count as usize) else {
            return Err(malformed("its last instruction is not whole"));
        };
        needs.note(first_word & OPCODE_MASK, &instruction[1..]);
        if first_word & OPCODE_MASK == Op::SpecConstantOp as u32
            && let [_, result_type, result, opcode, ref operands @ ..] = *instruction
        {
            check_wrapped_opcode(opcode)?;
            prepared.extend([((word_count - 1) << WORD_COUNT_SHIFT) | opcode, result_type, result]);
            prepared.extend(operands);
        } else {
            prepared.extend(instruction);
        }
    }
    needs.check()?;
    Ok(prepared)
}

/// What a module asks of its device.
#[derive(Default)]
struct Needs {
    unknown_capability: Option<u32>,
    extensions: Vec<String>,
}

impl Needs {
    fn note(&mut self, opcode: u32, operands: &[u32]) {
        match (Op::from_u32(opcode), operands) {
            (Some(Op::Capability), &[number]) if Capability::from_u32(number).is_none() => {
                self.unknown_capability = Some(number);
            }
            (Some(Op::Extension), _) => {
                let bytes = operands.iter().flat_map(|word| word.to_le_bytes());
                self.extensions.push(bytes.take_while(|&byte| byte != 0).map(char::from).collect());
            }
            _ => {}
        }
    }

    fn check(&self) -> Result<()> {
        let Some(number) = self.unknown_capability else { return Ok(()) };
        let mut message = format!("the SPIR-V capability {number} is not supported");
        if !self.extensions.is_empty() {
            message += &format!("; the module uses {}", self.extensions.join(", "));
        }
        Err(Error::of_kind(ErrorKind::Unsupported, message))
    }
}

fn check_wrapped_opcode(opcode: u32) -> Result<()> {
    match Op::from_u32(opcode) {
        Some(op) if is_constant_operation(op) => Ok(()),
        Some(op) => Err(unsupported_constant_op(op)),
        None => Err(malformed(format_args!("a constant uses the unknown operation {opcode}"))),
    }
}

/// Whether an instruction outside functions can stand for an `OpSpecConstantOp`.
pub(super) fn is_constant_operation(op: Op) -> bool {
    is_between(op, Op::VectorShuffle, Op::BitCount) || op == Op::CooperativeMatrixLengthKHR
}
