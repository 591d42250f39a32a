//! The instructions of a SPIR-V binary, indexed by what they define and by what they annotate.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use rspirv::binary::{Consumer, ParseAction};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rspirv::grammar::reflect::is_block_terminator;
use rspirv::spirv::{Decoration, ExecutionMode, ExecutionModel, MemoryModel, Op, SourceLanguage, Word};

use super::errors::malformed;
use super::framing;
use super::operands::Operands;
use crate::base::error::Result;
use crate::kernel::Descriptor;

/// A parsed module. The *position* of an instruction is its index in `instructions`.
#[derive(Default)]
pub(super) struct Module {
    pub instructions: Vec<Instruction>,
    pub functions: HashMap<Word, RawFunction>,
    /// The position of the first function.
    code_start: usize,
    /// The position of the instruction that defines each id.
    definitions: HashMap<Word, usize>,
    /// The positions of the names and decorations of each target.
    annotations: HashMap<Target, Vec<usize>>,
}

/// What a name or a decoration applies to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Id(Word),
    Member { struct_type: Word, index: u32 },
}

impl From<Word> for Target {
    fn from(id: Word) -> Self {
        Self::Id(id)
    }
}

/// A function as the module has it.
pub(super) struct RawFunction {
    pub id: Word,
    /// The position of its `OpFunction`.
    pub start: usize,
    /// The ids of its parameters.
    pub parameters: Vec<Word>,
    pub blocks: Vec<BlockSpan>,
}

/// Where a block is in the module.
pub(super) struct BlockSpan {
    pub label: Word,
    /// The positions of the instructions after its `OpLabel`, up to and including its terminator.
    pub positions: Range<usize>,
}

impl RawFunction {
    /// The positions of the instructions in all of its blocks.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        self.blocks.iter().flat_map(|block| block.positions.clone())
    }
}

/// The operands of an `OpEntryPoint`.
pub(super) struct EntryPoint<'m> {
    pub model: ExecutionModel,
    pub function: Word,
    pub name: &'m str,
}

impl EntryPoint<'_> {
    pub fn is_compute(&self) -> bool {
        self.model == ExecutionModel::GLCompute
    }
}

/// An `OpExecutionMode` or an `OpExecutionModeId`.
pub(super) struct DeclaredMode<'m> {
    pub mode: ExecutionMode,
    pub instruction: &'m Instruction,
}

/// Which instruction an `OpExtInst` is.
pub(super) struct ExtendedOp<'m> {
    /// The name of the instruction set, such as `GLSL.std.450`.
    pub set: &'m str,
    pub number: u32,
}

impl Module {
    pub fn parse(words: &[u32]) -> Result<Self> {
        let mut collector = Collector::default();
        rspirv::binary::parse_words(framing::prepare(words)?, &mut collector).map_err(malformed)?;
        let instructions = collector.instructions;

        let mut module = Self::default();
        let mut open_function = None;
        for (position, instruction) in instructions.iter().enumerate() {
            module.index_definition(position, instruction)?;
            module.index_annotation(position, instruction)?;
            module.index_function_part(position, instruction, &mut open_function)?;
        }
        let first_function = module.functions.values().map(|function| function.start).min();
        let (Some(code_start), None) = (first_function, open_function) else {
            return Err(malformed("a function is missing or has no end"));
        };
        Ok(Self { instructions, code_start, ..module })
    }

    fn index_definition(&mut self, position: usize, instruction: &Instruction) -> Result<()> {
        if let Some(id) = instruction.result_id
            && self.definitions.insert(id, position).is_some()
        {
            return Err(malformed(format_args!("%{id} is defined twice")));
        }
        Ok(())
    }

    fn index_annotation(&mut self, position: usize, instruction: &Instruction) -> Result<()> {
        let target = match instruction.op() {
            Op::Name | Op::Decorate | Op::DecorateId | Op::DecorateString => Target::Id(instruction.id(0)?),
            Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString => {
                Target::Member { struct_type: instruction.id(0)?, index: instruction.literal(1)? }
            }
            _ => return Ok(()),
        };
        self.annotations.entry(target).or_default().push(position);
        Ok(())
    }

    /// Notes where functions and blocks start and end. `open` is the function whose end has not come yet.
    fn index_function_part(
        &mut self,
        position: usize,
        instruction: &Instruction,
        open: &mut Option<RawFunction>,
    ) -> Result<()> {
        let op = instruction.op();
        let Some(function) = open else {
            if op == Op::Function {
                let id = instruction.result()?;
                *open = Some(RawFunction { id, start: position, parameters: Vec::new(), blocks: Vec::new() });
            }
            return Ok(());
        };

        let next = position + 1;
        match op {
            Op::FunctionParameter => function.parameters.push(instruction.result()?),
            Op::Label => function.blocks.push(BlockSpan { label: instruction.result()?, positions: next..next }),
            Op::FunctionEnd => {
                if let Some(function) = open.take() {
                    self.functions.insert(function.id, function);
                }
            }
            _ if is_block_terminator(op) => {
                let block = function.blocks.last_mut().ok_or_else(|| malformed("a block has no label"))?;
                block.positions.end = next;
            }
            _ => {}
        }
        Ok(())
    }

    /// The instructions before the first function: modes, annotations, types, constants and global variables.
    pub fn preamble(&self) -> &[Instruction] {
        &self.instructions[..self.code_start]
    }

    /// The instructions of all functions.
    pub fn code(&self) -> &[Instruction] {
        &self.instructions[self.code_start..]
    }

    /// The instructions of the preamble that have this opcode.
    pub fn globals(&self, op: Op) -> impl Iterator<Item = &Instruction> {
        self.preamble().iter().filter(move |instruction| instruction.op() == op)
    }

    /// The instructions in the blocks of a function.
    pub fn body_of<'m>(&'m self, function: &'m RawFunction) -> impl Iterator<Item = &'m Instruction> {
        function.positions().map(|position| &self.instructions[position])
    }

    /// Every id that a function and its callees name, even in unreachable blocks.
    pub fn ids_referenced_from(&self, function: Word) -> HashSet<Word> {
        let mut referenced = HashSet::new();
        let mut pending = vec![function];
        while let Some(function) = pending.pop() {
            let Some(function) = self.functions.get(&function) else { continue };
            for instruction in self.body_of(function) {
                for id in instruction.operands.iter().filter_map(Operand::id_ref_any) {
                    if referenced.insert(id) && instruction.op() == Op::FunctionCall {
                        pending.push(id);
                    }
                }
            }
        }
        referenced
    }

    pub fn function(&self, id: Word) -> Result<&RawFunction> {
        self.functions.get(&id).ok_or_else(|| malformed(format_args!("%{id} is not a function")))
    }

    /// The instruction that defines an id, if there is one.
    pub fn find_definition(&self, id: Word) -> Option<&Instruction> {
        self.definitions.get(&id).map(|&position| &self.instructions[position])
    }

    /// The instruction that defines an id which must be defined.
    pub fn definition(&self, id: Word) -> Result<&Instruction> {
        self.find_definition(id).ok_or_else(|| malformed(format_args!("%{id} is not defined")))
    }

    /// The text of an `OpString`, or the name that an `OpExtInstImport` imports.
    pub fn string(&self, id: Word) -> Result<&str> {
        self.definition(id)?.text(0)
    }

    /// The type of what an `OpVariable` holds. The type of the instruction itself is a pointer to that.
    pub fn variable_type(&self, variable: &Instruction) -> Result<Word> {
        self.definition(variable.result_type()?)?.id(1)
    }

    /// For each name and decoration of a target, the operands that follow the target.
    pub fn annotations(&self, target: Target) -> impl Iterator<Item = &[Operand]> {
        let target_operands = match target {
            Target::Id(_) => 1,
            Target::Member { .. } => 2,
        };
        let positions = self.annotations.get(&target).into_iter().flatten();
        positions.map(move |&position| &self.instructions[position].operands[target_operands..])
    }

    /// The `OpName` or `OpMemberName` of a target, unless it is empty.
    pub fn name(&self, target: impl Into<Target>) -> Option<&str> {
        self.annotations(target.into()).find_map(|operands| match operands {
            [Operand::LiteralString(name)] if !name.is_empty() => Some(name.as_str()),
            _ => None,
        })
    }

    /// The operands of a decoration, if the target has it.
    pub fn decoration(&self, target: impl Into<Target>, decoration: Decoration) -> Option<&[Operand]> {
        self.annotations(target.into()).find_map(|operands| operands.strip_prefix(&[Operand::Decoration(decoration)]))
    }

    pub fn has_decoration(&self, target: impl Into<Target>, decoration: Decoration) -> bool {
        self.decoration(target, decoration).is_some()
    }

    /// The number that a decoration such as `Offset` or `Binding` gives to a target.
    pub fn decorated_number(&self, target: impl Into<Target>, decoration: Decoration) -> Option<u32> {
        match self.decoration(target, decoration)? {
            [Operand::LiteralBit32(number)] => Some(*number),
            _ => None,
        }
    }

    /// Which instruction of which set an `OpExtInst` is. Other instructions give `None`.
    pub fn extended_op(&self, instruction: &Instruction) -> Option<ExtendedOp<'_>> {
        let [Operand::IdRef(set), Operand::LiteralExtInstInteger(number), ..] = instruction.operands[..] else {
            return None;
        };
        Some(ExtendedOp { set: self.string(set).ok()?, number })
    }

    /// Whether an instruction has no effect on what the kernel computes, as debug information has none.
    pub fn is_non_semantic(&self, instruction: &Instruction) -> bool {
        matches!(instruction.op(), Op::Line | Op::NoLine | Op::Nop)
            || self.extended_op(instruction).is_some_and(|op| op.set.starts_with("NonSemantic."))
    }

    /// The set and binding of a variable. Push constants have none.
    pub fn descriptor(&self, id: Word) -> Option<Descriptor> {
        let binding = self.decorated_number(id, Decoration::Binding)?;
        let set = self.decorated_number(id, Decoration::DescriptorSet).unwrap_or(0);
        Some(Descriptor { set, binding })
    }

    /// The array type of a variable that is an array of descriptors.
    pub fn descriptor_array(&self, variable: Word) -> Result<Option<&Instruction>> {
        let declared = self.definition(self.variable_type(self.definition(variable)?)?)?;
        Ok(matches!(declared.op(), Op::TypeArray | Op::TypeRuntimeArray).then_some(declared))
    }

    /// The type of one descriptor of a variable.
    pub fn descriptor_type(&self, variable: Word) -> Result<&Instruction> {
        let id = match self.descriptor_array(variable)? {
            Some(array) => array.id(0)?,
            None => self.variable_type(self.definition(variable)?)?,
        };
        self.definition(id)
    }

    pub fn entry_points(&self) -> impl Iterator<Item = EntryPoint<'_>> {
        self.globals(Op::EntryPoint).filter_map(|instruction| match instruction.operands.as_slice() {
            [Operand::ExecutionModel(model), Operand::IdRef(function), Operand::LiteralString(name), ..] => {
                Some(EntryPoint { model: *model, function: *function, name })
            }
            _ => None,
        })
    }

    /// The execution modes of the entry point that has this function.
    pub fn execution_modes(&self, function: Word) -> impl Iterator<Item = DeclaredMode<'_>> {
        let all = self.globals(Op::ExecutionMode).chain(self.globals(Op::ExecutionModeId));
        all.filter_map(move |instruction| match instruction.operands[..] {
            [Operand::IdRef(target), Operand::ExecutionMode(mode), ..] if target == function => {
                Some(DeclaredMode { mode, instruction })
            }
            _ => None,
        })
    }

    /// The instruction that gives an entry point this execution mode, if it has the mode.
    pub fn execution_mode(&self, function: Word, mode: ExecutionMode) -> Option<&Instruction> {
        self.execution_modes(function).find(|declared| declared.mode == mode).map(|declared| declared.instruction)
    }

    pub fn uses_vulkan_memory_model(&self) -> bool {
        let vulkan = Operand::MemoryModel(MemoryModel::Vulkan);
        self.globals(Op::MemoryModel).next().is_some_and(|model| model.operands.contains(&vulkan))
    }

    /// Whether an `OpSource` names this language.
    pub fn is_written_in(&self, language: SourceLanguage) -> bool {
        self.globals(Op::Source).any(|source| source.operands.first() == Some(&Operand::SourceLanguage(language)))
    }
}

/// Keeps the parsed instructions as a flat list. rspirv's own loader refuses debug information outside functions.
#[derive(Default)]
struct Collector {
    instructions: Vec<Instruction>,
}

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
        self.instructions.push(instruction);
        ParseAction::Continue
    }
}
