//! Works out the operations on specialization constants.

use std::ops::Range;

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};

use super::Reader;
use super::module::{Operands, mislayoutn};
use crate::base::error::{Error, Result};
use crate::kernel::integer;
use crate::values::layout::Layout;
use crate::values::rounding::quantize_to_f16;
use crate::values::scalar::{Number, ScalarKind};

/// The component of a shuffle that has no source, and so may hold anything.
const NO_SOURCE: u32 = u32::MAX;

/// Which of a composite's words belong to the part that `indices` lead to.
fn words_of_part(mut layout: &Layout, indices: &[u32]) -> Option<Range<usize>> {
    let mut start = 0;
    for &index in indices {
        let (_, part) = layout.part(index)?;
        start += match layout {
            Layout::List(list) => list.element.words() * index,
            _ => layout.parts().take(index as usize).map(|(_, field)| field.words()).sum(),
        };
        layout = part;
    }
    Some(start as usize..(start + layout.words()) as usize)
}

impl Reader<'_> {
    /// The words of the result, which has the type `layout`.
    pub(super) fn fold(&self, instruction: &Instruction, layout: &Layout) -> Result<Vec<u32>> {
        let op = instruction.op();
        let wrong = || mislayoutn(op);
        match op {
            Op::CompositeExtract => {
                let (whole, words) = self.constant_value(instruction.id(0)?)?;
                let part = words_of_part(&whole, &instruction.literals(1)).ok_or_else(wrong)?;
                Ok(words.get(part).ok_or_else(wrong)?.into())
            }
            Op::CompositeInsert => {
                let new = self.constant_words(instruction.id(0)?)?;
                let (whole, mut words) = self.constant_value(instruction.id(1)?)?;
                let part = words_of_part(&whole, &instruction.literals(2)).ok_or_else(wrong)?;
                words.get_mut(part).filter(|old| old.len() == new.len()).ok_or_else(wrong)?.copy_from_slice(&new);
                Ok(words)
            }
            Op::VectorShuffle => {
                let mut sources = self.constant_numbers(instruction.id(0)?)?;
                sources.extend(self.constant_numbers(instruction.id(1)?)?);
                let mut words = Vec::new();
                for index in instruction.literals(2) {
                    let index = if index == NO_SOURCE { 0 } else { index as usize };
                    words.extend(sources.get(index).ok_or_else(wrong)?.words());
                }
                Ok(words)
            }
            // One condition picks a whole value, which may be an array or a struct.
            Op::Select if let [condition] = self.constant_words(instruction.id(0)?)?[..] => {
                self.constant_words(instruction.id(if condition != 0 { 1 } else { 2 })?)
            }
            _ => self.fold_components(instruction, layout),
        }
    }

    fn fold_components(&self, instruction: &Instruction, layout: &Layout) -> Result<Vec<u32>> {
        let op = instruction.op();
        let unsupported = || Error::new(format!("Op{op:?} on specialization constants is not supported"));
        let (scalar, count) = layout.components().ok_or_else(unsupported)?;
        let mut operands = Vec::new();
        for id in instruction.ids(0).into_iter().take(3) {
            operands.push(self.constant_numbers(id)?);
        }
        let mut words = Vec::new();
        for index in 0..count as usize {
            let components: Vec<Number> = operands.iter().filter_map(|numbers| numbers.get(index).copied()).collect();
            let is_float = scalar.kind == ScalarKind::Float;
            let bits = match (op, &components[..]) {
                _ if components.len() != operands.len() => None,
                (Op::Select, [condition, yes, no]) => Some(if condition.bits != 0 { yes.bits } else { no.bits }),
                (Op::FConvert, [a]) if is_float => Some(scalar.encode_float(a.to_f64())),
                (Op::QuantizeToF16, [a]) if is_float => Some(scalar.encode_float(quantize_to_f16(a.to_f64()))),
                (_, [a]) => integer::apply(op, a.scalar, a.bits, 0),
                (_, [a, b]) => integer::apply(op, a.scalar, a.bits, b.bits),
                _ => None,
            };
            words.extend(scalar.with(bits.ok_or_else(unsupported)?).words());
        }
        Ok(words)
    }

    fn constant_numbers(&self, id: Word) -> Result<Vec<Number>> {
        self.constant_value(id).map(|(layout, words)| layout.numbers(bytemuck::cast_slice(&words)))
    }
}
