//! Constants, with specialization constants given their values and folded.

use std::sync::Arc;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, Word};

use super::module::{Operands, malformed, misshapen};
use super::{Entry, Reader};
use crate::error::{Error, Result, bail};
use crate::kernel::{Value, ValueId, integer};
use crate::limits;
use crate::scalar::{Number, Scalar, ScalarKind};
use crate::shape::Shape;

impl Reader<'_> {
    /// Folds them in the order of their definitions. One that cannot be folded fails only where it is used.
    pub(super) fn read_constants(&mut self) -> Result<()> {
        let (module, mut bytes) = (self.module, 0);
        for instruction in
            module.instructions[..module.preamble].iter().filter(|i| i.op().is_constant() || i.op() == Op::Undef)
        {
            let id = instruction.result()?;
            bytes += self.shape(instruction.ty()?).map_or(0, |shape| shape.size());
            if bytes > limits::CONSTANT_BYTES {
                bail!("the constants take more than the limit of {} MiB", limits::CONSTANT_BYTES / limits::MIB);
            }
            let entry = match (self.constant(instruction), instruction.op()) {
                (Ok(value), Op::Undef) => Entry::Undefined(self.values[value].shape.clone()),
                (Ok(value), _) => Entry::Value(self.specialize(id, value)?),
                (Err(error), _) => Entry::Refused(error),
            };
            self.globals.insert(id, entry);
        }
        Ok(())
    }

    fn specialize(&mut self, id: Word, default: ValueId) -> Result<ValueId> {
        let Some(number) = self.module.decorated_number(id, None, Decoration::SpecId) else { return Ok(default) };
        let name = self.module.name(id, None);
        let given =
            self.input.constants.iter().find(|(key, _)| Some(key.as_str()) == name || key.parse() == Ok(number));
        let (Some((key, text)), Shape::Scalar(scalar)) = (given, &*self.values[default].shape) else {
            return Ok(default);
        };
        let value = scalar.parse(text).map_err(|cause| Error::new(format!("constant `{key}`: {cause}")))?;
        self.specialized.push(key.clone());
        Ok(self.splat(value, 1))
    }

    fn constant(&mut self, instruction: &Instruction) -> Result<ValueId> {
        let shape = self.shape(instruction.ty()?)?;
        let words = match (instruction.op(), &*shape) {
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => vec![1],
            (Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull | Op::Undef, _) => {
                vec![0; shape.words() as usize]
            }
            (Op::Constant | Op::SpecConstant, Shape::Scalar(scalar)) => {
                scalar.with(instruction.wide_literal(0)?).words().collect()
            }
            (Op::ConstantComposite | Op::SpecConstantComposite, _) => {
                let mut words = Vec::new();
                for id in instruction.ids(0) {
                    words.extend(self.constant_words(id)?);
                    if words.len() > shape.words() as usize {
                        break;
                    }
                }
                words
            }
            (Op::SpecConstantOp, _) => self.fold(instruction, &shape)?,
            (op, _) => bail!("the constant Op{op:?} is not supported"),
        };
        if words.len() != shape.words() as usize {
            return Err(misshapen(instruction.op()));
        }
        Ok(self.new_constant(shape, words))
    }

    fn fold(&mut self, instruction: &Instruction, shape: &Shape) -> Result<Vec<u32>> {
        let Some(&Operand::LiteralSpecConstantOpInteger(op)) = instruction.operands.first() else {
            return Err(misshapen(Op::SpecConstantOp));
        };
        let unsupported = || Error::new(format!("Op{op:?} on specialization constants is not supported"));
        let operands =
            instruction.ids(1).into_iter().take(3).map(|id| self.constant_numbers(id)).collect::<Result<Vec<_>>>()?;
        let (scalar, count) = shape.components().ok_or_else(unsupported)?;
        let component = |index: usize| {
            let operand =
                |nth: usize| operands.get(nth).and_then(|numbers| numbers.get(index).or(numbers.first()).copied());
            let a = operand(0)?;
            match op {
                Op::Select => operand(if a.bits != 0 { 1 } else { 2 }).map(|picked| picked.bits),
                Op::CompositeExtract => operands[0]
                    .get(instruction.literal(2).ok()? as usize * count as usize + index)
                    .map(|part| part.bits),
                Op::FConvert if scalar.kind == ScalarKind::Float => Some(scalar.encode_float(a.to_f64())),
                _ => integer::apply(op, a.scalar, a.bits, operand(1).map_or(0, |b| b.bits)),
            }
        };
        let components: Option<Vec<u64>> = (0..count as usize).map(component).collect();
        Ok(components.ok_or_else(unsupported)?.into_iter().flat_map(|bits| scalar.with(bits).words()).collect())
    }

    fn constant_value(&self, id: Word) -> Result<(Arc<Shape>, Vec<u32>)> {
        match self.globals.get(&id) {
            Some(&Entry::Value(value)) => {
                Ok((self.values[value].shape.clone(), self.values[value].constant.clone().unwrap_or_default()))
            }
            Some(Entry::Undefined(shape)) => Ok((shape.clone(), vec![0; shape.words() as usize])),
            Some(Entry::Refused(error)) => Err(error.clone()),
            _ => Err(malformed(format_args!("%{id} is not a constant"))),
        }
    }

    pub(super) fn constant_words(&self, id: Word) -> Result<Vec<u32>> {
        self.constant_value(id).map(|(_, words)| words)
    }

    fn constant_numbers(&self, id: Word) -> Result<Vec<Number>> {
        self.constant_value(id).map(|(shape, words)| shape.numbers(bytemuck::cast_slice(&words)))
    }

    pub(super) fn constant_u32(&self, id: Word) -> Result<u32> {
        match self.constant_words(id)?.as_slice() {
            [word] | [word, 0] => Ok(*word),
            _ => Err(malformed(format_args!("%{id} is not a small number"))),
        }
    }

    pub(super) fn new_constant(&mut self, shape: Arc<Shape>, words: Vec<u32>) -> ValueId {
        self.values.push(Value { shape, constant: Some(words), precise: false });
        ValueId::new(self.values.len() - 1)
    }

    pub(super) fn splat(&mut self, number: Number, count: u32) -> ValueId {
        self.new_constant(Shape::vector(number.scalar, count).into(), (0..count).flat_map(|_| number.words()).collect())
    }

    pub(super) fn index_constant(&mut self, index: u32) -> ValueId {
        self.splat(Scalar::U32.with(index.into()), 1)
    }
}
