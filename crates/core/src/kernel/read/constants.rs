//! Reads the constants of a module. Specialization constants get their values first, so they are read like any other.

use std::sync::Arc;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Op, Word};

use super::errors::{malformed, wrong_operands};
use super::framing::is_constant_operation;
use super::operands::Operands;
use super::reader::{Reader, Symbol};
use crate::base::error::{Result, bail};
use crate::base::limits;
use crate::kernel::{NamedConstant, ValueId};
use crate::values::layout::Layout;
use crate::values::scalar::{Number, Scalar};

/// The type of a constant, and its scalars as registers hold them.
pub(super) struct Constant {
    pub layout: Arc<Layout>,
    pub words: Vec<u32>,
}

impl Reader<'_> {
    /// Evaluates the constants in the order of their definitions. One that cannot be evaluated fails only where it is
    /// used.
    pub(super) fn read_constants(&mut self) -> Result<()> {
        let specialized = self.specialize()?;
        let mut total_bytes = 0;
        for instruction in self.module.preamble() {
            let op = instruction.op();
            if !op.is_constant() && op != Op::Undef && !is_constant_operation(op) {
                continue;
            }
            let id = instruction.result()?;
            let layout = match self.result_layout(instruction) {
                Ok(layout) => layout,
                Err(error) => {
                    self.globals.insert(id, Symbol::Refused(error));
                    continue;
                }
            };

            total_bytes += layout.size();
            if total_bytes > limits::CONSTANT_BYTES {
                bail!(Limit, "the constants take more than the limit of {} MiB", limits::CONSTANT_BYTES / limits::MIB);
            }

            self.remark_on_zero_divisor(instruction);
            let value = match specialized.get(&id) {
                Some(&number) => Ok(self.scalar_constant(number)),
                None => self.read_constant(instruction, layout.clone()),
            };
            let symbol = match value {
                Ok(_) if op == Op::Undef => Symbol::Undefined(layout),
                Ok(value) => {
                    self.name_constant(id, value);
                    Symbol::Value(value)
                }
                Err(error) => Symbol::Refused(error),
            };
            self.globals.insert(id, symbol);
        }
        Ok(())
    }

    /// Keeps a constant under each of its names. It can have several, since a compiler writes equal constants once.
    fn name_constant(&mut self, id: Word, value: ValueId) {
        let value = &self.values[value];
        let Some(words) = &value.constant else { return };
        if value.layout.words() > limits::RECORDED_WORDS || value.layout.runtime_array().is_some() {
            return;
        }
        let mut names = Vec::from_iter(self.listed_name(id));
        for annotation in self.module.annotations(id.into()) {
            if let [Operand::LiteralString(name)] = annotation
                && !name.is_empty()
                && names.first() != Some(name)
            {
                names.push(name.clone());
            }
        }
        for name in names {
            self.debug_info.constants.push(NamedConstant { name, layout: value.layout.clone(), words: words.clone() });
        }
    }

    fn read_constant(&mut self, instruction: &Instruction, layout: Arc<Layout>) -> Result<ValueId> {
        let word_count = layout.words() as usize;
        let words = match (instruction.op(), &*layout) {
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => vec![1],
            (Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull | Op::Undef, _) => vec![0; word_count],
            (Op::Constant | Op::SpecConstant, Layout::Scalar(scalar)) => {
                scalar.with_bits(instruction.wide_literal(0)?).words().collect()
            }
            (Op::CooperativeMatrixLengthKHR, _) => return self.tile_length(instruction),
            (Op::ConstantComposite | Op::SpecConstantComposite, layout) if let Some(tile) = layout.as_tile() => {
                self.composite_words(instruction, word_count)?.repeat(tile.rows as usize)
            }
            (Op::ConstantComposite | Op::SpecConstantComposite, _) => self.composite_words(instruction, word_count)?,
            (op, _) if is_constant_operation(op) => self.fold(instruction, &layout)?,
            (op, _) => bail!(Unsupported, "the constant Op{op:?} is not supported"),
        };
        if words.len() != word_count {
            return Err(wrong_operands(instruction.op()));
        }
        Ok(self.new_constant(layout, words))
    }

    /// Joins the constituents of a composite. It stops past `max_words`, so a corrupt module cannot exhaust memory.
    fn composite_words(&self, instruction: &Instruction, max_words: usize) -> Result<Vec<u32>> {
        let mut words = Vec::new();
        for constituent in instruction.ids_from(0) {
            words.extend(self.constant(constituent)?.words);
            if words.len() > max_words {
                return Err(wrong_operands(instruction.op()));
            }
        }
        Ok(words)
    }

    /// The constant that an id stands for. An `OpUndef` counts as zeros.
    pub(super) fn constant(&self, id: Word) -> Result<Constant> {
        match self.globals.get(&id) {
            Some(&Symbol::Value(value)) => {
                let value = &self.values[value];
                Ok(Constant { layout: value.layout.clone(), words: value.constant.clone().unwrap_or_default() })
            }
            Some(Symbol::Undefined(layout)) => {
                Ok(Constant { layout: layout.clone(), words: vec![0; layout.words() as usize] })
            }
            Some(Symbol::Refused(error)) => Err(error.clone()),
            _ => Err(malformed(format_args!("%{id} is not a constant"))),
        }
    }

    /// The value of an integer constant of any width, which must fit in 32 bits.
    pub(super) fn constant_u32(&self, id: Word) -> Result<u32> {
        match self.constant(id)?.words[..] {
            [number] | [number, 0] => Ok(number),
            _ => Err(malformed(format_args!("%{id} is not a small number"))),
        }
    }

    fn new_constant(&mut self, layout: Arc<Layout>, words: Vec<u32>) -> ValueId {
        let value = self.new_value(layout);
        self.values[value].constant = Some(words);
        value
    }

    /// Makes a constant that the module need not have.
    pub(super) fn scalar_constant(&mut self, number: Number) -> ValueId {
        self.new_constant(Layout::Scalar(number.scalar).into(), number.words().collect())
    }

    pub(super) fn zero_constant(&mut self, layout: Arc<Layout>) -> ValueId {
        let words = vec![0; layout.words() as usize];
        self.new_constant(layout, words)
    }

    pub(super) fn index_constant(&mut self, index: u32) -> ValueId {
        self.scalar_constant(Scalar::U32.with_bits(index.into()))
    }
}
