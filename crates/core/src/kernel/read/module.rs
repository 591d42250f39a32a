//! The instructions of a SPIR-V binary, indexed by what they define.

use std::collections::HashMap;

use rspirv::binary::{Consumer, ParseAction};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rspirv::spirv::{Decoration, ExecutionModel, Op, Word};

use crate::base::error::{Error, Result, bail};

pub struct Module {
    pub instructions: Vec<Instruction>,
    /// How many instructions stand before the first function.
    pub preamble: usize,
    definitions: HashMap<Word, usize>,
    /// By target, and by member for a struct's.
    annotations: HashMap<(Word, Option<u32>), Vec<usize>>,
    pub functions: HashMap<Word, RawFunction>,
}

/// Positions in [`Module::instructions`].
#[derive(Default)]
pub struct RawFunction {
    pub start: usize,
    pub parameters: Vec<usize>,
    /// From after each label to after its terminator.
    pub blocks: Vec<(Word, std::ops::Range<usize>)>,
}

pub struct EntryPoint<'m> {
    pub model: ExecutionModel,
    pub function: Word,
    pub name: &'m str,
}

/// rspirv's own loader refuses the debug information that stands outside functions.
struct Collector(Vec<Instruction>);

impl Consumer for Collector {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        self.0.push(instruction);
        ParseAction::Continue
    }
}

pub fn malformed(what: impl std::fmt::Display) -> Error {
    Error::new(format!("the SPIR-V is cut short or corrupt: {what}"))
}

impl Module {
    pub fn parse(words: &[u32]) -> Result<Self> {
        if words.first() != Some(&rspirv::spirv::MAGIC_NUMBER) {
            bail!("this is not SPIR-V: it does not start with the magic number");
        }
        let words = super::framing::prepare(words)?;
        let mut collector = Collector(Vec::new());
        rspirv::binary::parse_words(&words, &mut collector).map_err(malformed)?;
        let instructions = collector.0;
        let preamble = instructions.iter().position(|i| i.op() == Op::Function).unwrap_or(instructions.len());
        let (mut definitions, mut annotations, mut functions) = (HashMap::new(), HashMap::new(), HashMap::new());
        let mut open: Option<(Word, RawFunction)> = None;
        for (position, instruction) in instructions.iter().enumerate() {
            if let Some(id) = instruction.result_id
                && definitions.insert(id, position).is_some()
            {
                return Err(malformed(format_args!("%{id} is defined twice")));
            }
            let mut annotate = |key| annotations.entry(key).or_insert_with(Vec::new).push(position);
            match (instruction.op(), &mut open) {
                (Op::Name | Op::Decorate | Op::DecorateId | Op::DecorateString, _) => {
                    annotate((instruction.id(0)?, None))
                }
                (Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString, _) => {
                    annotate((instruction.id(0)?, Some(instruction.literal(1)?)))
                }
                (Op::Function, None) => {
                    open = Some((instruction.result()?, RawFunction { start: position, ..Default::default() }))
                }
                (Op::FunctionParameter, Some((_, function))) => function.parameters.push(position),
                (Op::Label, Some((_, function))) => {
                    function.blocks.push((instruction.result()?, position + 1..position + 1))
                }
                (Op::FunctionEnd, Some(_)) => functions.extend(open.take()),
                (op, Some((_, function))) if rspirv::grammar::reflect::is_block_terminator(op) => {
                    function.blocks.last_mut().ok_or_else(|| malformed("a block has no label"))?.1.end = position + 1;
                }
                _ => {}
            }
        }
        if open.is_some() || functions.is_empty() {
            return Err(malformed("a function is missing or has no end"));
        }
        Ok(Self { instructions, preamble, definitions, annotations, functions })
    }

    pub fn globals(&self, op: Op) -> impl Iterator<Item = &Instruction> {
        self.instructions[..self.preamble].iter().filter(move |instruction| instruction.op() == op)
    }

    pub fn definition(&self, id: Word) -> Result<&Instruction> {
        let position = self.definitions.get(&id).ok_or_else(|| malformed(format_args!("%{id} is not defined")))?;
        Ok(&self.instructions[*position])
    }

    /// The operands that follow the target in each of its names and decorations.
    pub fn annotations(&self, id: Word, member: Option<u32>) -> impl Iterator<Item = &[Operand]> {
        let positions = self.annotations.get(&(id, member)).into_iter().flatten();
        positions.map(move |&position| &self.instructions[position].operands[1 + usize::from(member.is_some())..])
    }

    pub fn name(&self, id: Word, member: Option<u32>) -> Option<&str> {
        self.annotations(id, member).find_map(|operands| match operands {
            [Operand::LiteralString(name)] if !name.is_empty() => Some(name.as_str()),
            _ => None,
        })
    }

    /// The operands of a decoration, if the target has it.
    pub fn decoration(&self, id: Word, member: Option<u32>, wanted: Decoration) -> Option<&[Operand]> {
        self.annotations(id, member).find_map(|operands| operands.strip_prefix(&[Operand::Decoration(wanted)]))
    }

    pub fn decorated_number(&self, id: Word, member: Option<u32>, wanted: Decoration) -> Option<u32> {
        match self.decoration(id, member, wanted)? {
            [Operand::LiteralBit32(number)] => Some(*number),
            _ => None,
        }
    }

    pub fn string(&self, id: Word) -> Result<&str> {
        self.definition(id)?.text(0)
    }

    /// The name of the set that an `OpExtInst` belongs to, and its number there.
    pub fn extended(&self, instruction: &Instruction) -> Option<(&str, u32)> {
        match instruction.operands.as_slice() {
            [Operand::IdRef(set), Operand::LiteralExtInstInteger(number), ..] => {
                Some((self.string(*set).ok()?, *number))
            }
            _ => None,
        }
    }

    /// What a pointer type points to.
    pub fn pointee(&self, pointer: Word) -> Result<Word> {
        self.definition(pointer)?.id(1)
    }

    pub fn entry_points(&self) -> impl Iterator<Item = EntryPoint<'_>> {
        self.globals(Op::EntryPoint).filter_map(|instruction| match instruction.operands.as_slice() {
            [Operand::ExecutionModel(model), Operand::IdRef(function), Operand::LiteralString(name), ..] => {
                Some(EntryPoint { model: *model, function: *function, name })
            }
            _ => None,
        })
    }
}

/// Operands by position, with an error where a module lacks them.
pub trait Operands {
    fn op(&self) -> Op;
    fn operand<'a, T>(&'a self, index: usize, read: impl Fn(&'a Operand) -> Option<T>) -> Result<T>;
    fn result(&self) -> Result<Word>;
    fn ty(&self) -> Result<Word>;

    fn id(&self, index: usize) -> Result<Word> {
        self.operand(index, Operand::id_ref_any)
    }

    fn literal(&self, index: usize) -> Result<u32> {
        self.operand(index, |operand| if let Operand::LiteralBit32(number) = operand { Some(*number) } else { None })
    }

    fn wide_literal(&self, index: usize) -> Result<u64> {
        let wide = self
            .operand(index, |operand| if let Operand::LiteralBit64(number) = operand { Some(*number) } else { None });
        wide.or_else(|_| self.literal(index).map(u64::from))
    }

    fn text(&self, index: usize) -> Result<&str> {
        self.operand(
            index,
            |operand| if let Operand::LiteralString(text) = operand { Some(text.as_str()) } else { None },
        )
    }

    /// The ids from `start` up to the first operand that is none.
    fn ids(&self, start: usize) -> Vec<Word> {
        (start..).map_while(|index| self.id(index).ok()).collect()
    }

    fn literals(&self, start: usize) -> Vec<u32> {
        (start..).map_while(|index| self.literal(index).ok()).collect()
    }
}

impl Operands for Instruction {
    fn op(&self) -> Op {
        self.class.opcode
    }

    fn operand<'a, T>(&'a self, index: usize, read: impl Fn(&'a Operand) -> Option<T>) -> Result<T> {
        self.operands.get(index).and_then(read).ok_or_else(|| mislayoutn(self.op()))
    }

    fn result(&self) -> Result<Word> {
        self.result_id.ok_or_else(|| mislayoutn(self.op()))
    }

    fn ty(&self) -> Result<Word> {
        self.result_type.ok_or_else(|| mislayoutn(self.op()))
    }
}

pub fn mislayoutn(op: Op) -> Error {
    malformed(format_args!("Op{op:?} has the wrong operands"))
}
