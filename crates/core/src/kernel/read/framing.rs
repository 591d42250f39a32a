//! Prepares a module's words for rspirv's parser.

use rspirv::spirv::Op;

use super::module::malformed;
use crate::base::error::{Result, bail};
use crate::kernel::HEADER_WORDS;

/// Refuses an instruction that runs past the end, on which rspirv would panic.
///
/// rspirv also reads only one literal of an `OpSpecConstantOp`, and so fails on a shuffle or a nested index. Each is
/// therefore written as the instruction that it wraps: `OpSpecConstantOp %int IAdd %a %b` becomes `OpIAdd %int %a %b`.
/// That it stands outside any function still shows it to be a constant.
pub fn prepare(words: &[u32]) -> Result<Vec<u32>> {
    let (header, mut rest) = words.split_at_checked(HEADER_WORDS).ok_or_else(|| malformed("it has no header"))?;
    let mut prepared = header.to_vec();
    while let Some(first) = rest.first() {
        let length = (first >> 16).max(1);
        let split = rest.split_at_checked(length as usize);
        let (instruction, after) = split.ok_or_else(|| malformed("its last instruction is not whole"))?;
        match *instruction {
            [_, ty, result, inner, ref operands @ ..] if first & 0xffff == Op::SpecConstantOp as u32 => {
                match Op::from_u32(inner) {
                    Some(op) if is_constant_operation(op) => {}
                    Some(op) => bail!("Op{op:?} on specialization constants is not supported"),
                    None => return Err(malformed(format_args!("a constant uses the unknown operation {inner}"))),
                }
                prepared.extend([(length - 1) << 16 | inner, ty, result]);
                prepared.extend(operands);
            }
            _ => prepared.extend(instruction),
        }
        rest = after;
    }
    Ok(prepared)
}

/// Whether an instruction outside functions can stand for an `OpSpecConstantOp`.
pub fn is_constant_operation(op: Op) -> bool {
    (Op::VectorShuffle as u32..=Op::BitCount as u32).contains(&(op as u32))
}
