//! Constants, with specialization constants given their values and folded.

use std::sync::Arc;

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};

use super::framing::is_constant_operation;
use super::module::{Operands, malformed, misshapen};
use super::{Entry, Reader};
use crate::error::{Result, bail};
use crate::kernel::{Value, ValueId};
use crate::limits;
use crate::scalar::{Number, Scalar};
use crate::shape::Shape;

impl Reader<'_> {
    /// Folds them in the order of their definitions. One that cannot be folded fails only where it is used.
    pub(super) fn read_constants(&mut self) -> Result<()> {
        let module = self.module;
        let given = self.specialize()?;
        let mut bytes = 0;
        for instruction in &module.instructions[..module.preamble] {
            let op = instruction.op();
            if !op.is_constant() && op != Op::Undef && !is_constant_operation(op) {
                continue;
            }
            let id = instruction.result()?;
            bytes += self.shape(instruction.ty()?).map_or(0, |shape| shape.size());
            if bytes > limits::CONSTANT_BYTES {
                bail!("the constants take more than the limit of {} MiB", limits::CONSTANT_BYTES / limits::MIB);
            }
            let value = match given.get(&id) {
                Some(&number) => Ok(self.splat(number, 1)),
                None => self.constant(instruction),
            };
            let entry = match value {
                Ok(value) if op == Op::Undef => Entry::Undefined(self.values[value].shape.clone()),
                Ok(value) => Entry::Value(value),
                Err(error) => Entry::Refused(error),
            };
            self.globals.insert(id, entry);
        }
        Ok(())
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
            (op, _) if is_constant_operation(op) => self.fold(instruction, &shape)?,
            (op, _) => bail!("the constant Op{op:?} is not supported"),
        };
        if words.len() != shape.words() as usize {
            return Err(misshapen(instruction.op()));
        }
        Ok(self.new_constant(shape, words))
    }

    pub(super) fn constant_value(&self, id: Word) -> Result<(Arc<Shape>, Vec<u32>)> {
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
