//! Constants, with specialization constants given their values and folded.

use std::sync::Arc;

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};

use super::framing::is_constant_operation;
use super::module::{Operands, malformed, mislayoutn};
use super::{Entry, Reader};
use crate::base::error::{Result, bail};
use crate::base::limits;
use crate::kernel::{Value, ValueId};
use crate::values::layout::Layout;
use crate::values::scalar::{Number, Scalar};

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
            bytes += self.layout(instruction.ty()?).map_or(0, |layout| layout.size());
            if bytes > limits::CONSTANT_BYTES {
                bail!("the constants take more than the limit of {} MiB", limits::CONSTANT_BYTES / limits::MIB);
            }
            let value = match given.get(&id) {
                Some(&number) => Ok(self.splat(number, 1)),
                None => self.constant(instruction),
            };
            let entry = match value {
                Ok(value) if op == Op::Undef => Entry::Undefined(self.values[value].layout.clone()),
                Ok(value) => Entry::Value(value),
                Err(error) => Entry::Refused(error),
            };
            self.globals.insert(id, entry);
        }
        Ok(())
    }

    fn constant(&mut self, instruction: &Instruction) -> Result<ValueId> {
        let layout = self.layout(instruction.ty()?)?;
        let words = match (instruction.op(), &*layout) {
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => vec![1],
            (Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull | Op::Undef, _) => {
                vec![0; layout.words() as usize]
            }
            (Op::Constant | Op::SpecConstant, Layout::Scalar(scalar)) => {
                scalar.with(instruction.wide_literal(0)?).words().collect()
            }
            (Op::ConstantComposite | Op::SpecConstantComposite, _) => {
                let mut words = Vec::new();
                for id in instruction.ids(0) {
                    words.extend(self.constant_words(id)?);
                    if words.len() > layout.words() as usize {
                        break;
                    }
                }
                words
            }
            (op, _) if is_constant_operation(op) => self.fold(instruction, &layout)?,
            (op, _) => bail!("the constant Op{op:?} is not supported"),
        };
        if words.len() != layout.words() as usize {
            return Err(mislayoutn(instruction.op()));
        }
        Ok(self.new_constant(layout, words))
    }

    pub(super) fn constant_value(&self, id: Word) -> Result<(Arc<Layout>, Vec<u32>)> {
        match self.globals.get(&id) {
            Some(&Entry::Value(value)) => {
                Ok((self.values[value].layout.clone(), self.values[value].constant.clone().unwrap_or_default()))
            }
            Some(Entry::Undefined(layout)) => Ok((layout.clone(), vec![0; layout.words() as usize])),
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

    pub(super) fn new_constant(&mut self, layout: Arc<Layout>, words: Vec<u32>) -> ValueId {
        self.values.push(Value { layout, constant: Some(words), precise: false });
        ValueId::new(self.values.len() - 1)
    }

    pub(super) fn splat(&mut self, number: Number, count: u32) -> ValueId {
        self.new_constant(
            Layout::vector(number.scalar, count).into(),
            (0..count).flat_map(|_| number.words()).collect(),
        )
    }

    pub(super) fn index_constant(&mut self, index: u32) -> ValueId {
        self.splat(Scalar::U32.with(index.into()), 1)
    }
}
