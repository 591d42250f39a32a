//! Constant folding: evaluates the operation of an `OpSpecConstantOp`, once its operands have their values.

use std::ops::Range;

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};

use super::errors::{unsupported_constant_op, wrong_operands};
use super::operands::Operands;
use super::reader::Reader;
use crate::base::error::Result;
use crate::kernel::integer;
use crate::values::layout::{Components, Layout};
use crate::values::rounding::quantize_to_f16;
use crate::values::scalar::{Number, Scalar, ScalarKind};

/// In an `OpVectorShuffle`, the component that has no source, and so may hold anything.
const UNDEFINED_COMPONENT: u32 = u32::MAX;
/// No operation that is folded has more operands than a select.
const MAX_OPERANDS: usize = 3;

impl Reader<'_> {
    /// Evaluates an instruction whose operands are constants. Returns the words of its result, whose type is `layout`.
    pub(super) fn fold(&self, instruction: &Instruction, layout: &Layout) -> Result<Vec<u32>> {
        match instruction.op() {
            Op::CompositeExtract => self.fold_extract(instruction),
            Op::CompositeInsert => self.fold_insert(instruction),
            Op::VectorShuffle => self.fold_shuffle(instruction),
            // A scalar condition picks a whole value, which may be an array or a struct.
            // A vector condition picks each component separately, and is left to the last arm.
            Op::Select if let [condition] = self.constant(instruction.id(0)?)?.words[..] => {
                let picked = if condition != 0 { instruction.id(1)? } else { instruction.id(2)? };
                Ok(self.constant(picked)?.words)
            }
            _ => self.fold_componentwise(instruction, layout),
        }
    }

    fn fold_extract(&self, instruction: &Instruction) -> Result<Vec<u32>> {
        let composite = self.constant(instruction.id(0)?)?;
        if let Some(range) = words_at_path(&composite.layout, &instruction.literals_from(1))
            && let Some(extracted) = composite.words.get(range)
        {
            return Ok(extracted.into());
        }
        Err(wrong_operands(Op::CompositeExtract))
    }

    fn fold_insert(&self, instruction: &Instruction) -> Result<Vec<u32>> {
        let object = self.constant(instruction.id(0)?)?;
        let mut composite = self.constant(instruction.id(1)?)?;
        if let Some(range) = words_at_path(&composite.layout, &instruction.literals_from(2))
            && let Some(replaced) = composite.words.get_mut(range)
            && replaced.len() == object.words.len()
        {
            replaced.copy_from_slice(&object.words);
            return Ok(composite.words);
        }
        Err(wrong_operands(Op::CompositeInsert))
    }

    fn fold_shuffle(&self, instruction: &Instruction) -> Result<Vec<u32>> {
        let mut sources = self.constant_numbers(instruction.id(0)?)?;
        sources.extend(self.constant_numbers(instruction.id(1)?)?);

        let mut words = Vec::new();
        for component in instruction.literals_from(2) {
            let index = if component == UNDEFINED_COMPONENT { 0 } else { component as usize };
            let source = sources.get(index).ok_or_else(|| wrong_operands(Op::VectorShuffle))?;
            words.extend(source.words());
        }
        Ok(words)
    }

    /// Folds an operation on scalars, or on vectors one component at a time.
    fn fold_componentwise(&self, instruction: &Instruction, layout: &Layout) -> Result<Vec<u32>> {
        let op = instruction.op();
        let Some(Components { scalar, count }) = layout.as_components() else {
            return Err(unsupported_constant_op(op));
        };
        let mut operands = Vec::new();
        for id in instruction.ids_from(0).into_iter().take(MAX_OPERANDS) {
            operands.push(self.constant_numbers(id)?);
        }
        if operands.iter().any(|numbers| numbers.len() < count as usize) {
            return Err(unsupported_constant_op(op));
        }

        let mut words = Vec::new();
        for component in 0..count as usize {
            let inputs: Vec<Number> = operands.iter().map(|numbers| numbers[component]).collect();
            let bits = fold_scalar(op, scalar, &inputs).ok_or_else(|| unsupported_constant_op(op))?;
            words.extend(scalar.with_bits(bits).words());
        }
        Ok(words)
    }

    /// The scalars of a constant, in declaration order.
    fn constant_numbers(&self, id: Word) -> Result<Vec<Number>> {
        let constant = self.constant(id)?;
        Ok(constant.layout.numbers(bytemuck::cast_slice(&constant.words)))
    }
}

/// The bits of one scalar of the type `result`, or `None` if the operation is not one that can be folded.
fn fold_scalar(op: Op, result: Scalar, inputs: &[Number]) -> Option<u64> {
    let is_float = result.kind == ScalarKind::Float;
    match (op, inputs) {
        (Op::Select, [condition, yes, no]) => Some(if condition.bits != 0 { yes.bits } else { no.bits }),
        (Op::FConvert, [a]) if is_float => Some(result.encode_float(a.to_f64())),
        (Op::QuantizeToF16, [a]) if is_float => Some(result.encode_float(quantize_to_f16(a.to_f64()))),
        // A unary operation ignores the second operand.
        (_, [a]) => integer::apply(op, a.scalar, a.bits, 0),
        (_, [a, b]) => integer::apply(op, a.scalar, a.bits, b.bits),
        _ => None,
    }
}

/// Which of a composite's words belong to the part that a path of indices leads to.
///
/// In an array of three `vec2u`, the path `[1]` gives `2..4`, and `[1, 0]` gives `2..3`.
fn words_at_path(composite: &Layout, path: &[u32]) -> Option<Range<usize>> {
    let mut layout = composite;
    let mut start = 0;
    for &index in path {
        let member = layout.member(index)?;
        start += match layout {
            Layout::List(list) => list.element.words() * index,
            _ => layout.members().take(index as usize).map(|field| field.layout.words()).sum(),
        };
        layout = member.layout;
    }
    Some(start as usize..(start + layout.words()) as usize)
}
