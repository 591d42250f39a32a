//! Makes `?:`, `&&` and `||` skip the operand that they do not need, in the drafts of a DXC that fails to.
//!
//! HLSL 2021 promises that, and shaders rely on it: `i < count ? items[i] : 0`. Before version 1.7, DXC evaluates every
//! operand in its SPIR-V. It does so in order, so the code of each is a run of instructions, and gets a branch here.
//!
//! ```text
//! %c = (condition)              %c = (condition)
//! %a = (first operand)          if %c { %a = (first operand);  store %a }
//! %b = (second operand)         else  { %b = (second operand); store %b }
//! %r = OpSelect %c %a %b        %r = load
//! ```

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use lanescope_core::kernel::HEADER_WORDS;
use rspirv::binary::{Assemble, Consumer, ParseAction};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rspirv::spirv::{Op, SelectionControl, StorageClass, Word};

/// The word of a module's header that is greater than every id.
const BOUND_WORD: usize = 3;

/// A draft with branches added.
pub struct Branched {
    pub words: Vec<u32>,
    /// Evaluating the skipped operands would at most read past the end of a buffer, which a device allows.
    pub skips_only_reads: bool,
}

/// Returns `None` if no operand needs to be skipped. `lines_to_leave` call `select`, `and` or `or`, which become the
/// same instructions but do evaluate every operand.
pub fn add_branches(words: &[u32], lines_to_leave: &HashSet<u32>) -> Option<Branched> {
    let draft = Draft::parse(words)?;
    let mut editor = Editor { next_id: words[BOUND_WORD], added_after: BTreeMap::new(), replaced: HashMap::new() };
    let mut skips_only_reads = true;
    let mut line = 0;
    for (position, instruction) in draft.instructions.iter().enumerate() {
        if let (Op::Line, [_, Operand::LiteralBit32(number), _]) = (instruction.class.opcode, &instruction.operands[..])
        {
            line = *number;
        }
        if !lines_to_leave.contains(&line)
            && let Some(choice) = draft.choice_at(position)
        {
            skips_only_reads &= draft.instructions[choice.operand_code()].iter().all(|code| draft.is_harmless(code));
            editor.add_branch(&draft, &choice)?;
        }
    }
    if editor.replaced.is_empty() {
        return None;
    }
    Some(Branched { words: editor.finish(&draft, &words[..HEADER_WORDS]), skips_only_reads })
}

/// An operator that picks one of two values. All positions are in one block.
struct Choice {
    position: usize,
    condition: Word,
    /// What it gives if the condition holds, and if it does not.
    values: [Word; 2],
    /// The position of the last instruction of the condition, of the first value, and of the second.
    ends: [usize; 3],
}

impl Choice {
    fn operand_code(&self) -> Range<usize> {
        self.ends[0] + 1..self.ends[2] + 1
    }
}

#[derive(Default)]
struct Draft {
    instructions: Vec<Instruction>,
    /// The position of the instruction that defines each id.
    definitions: HashMap<Word, usize>,
    /// The position of the last instruction that uses each id.
    last_uses: HashMap<Word, usize>,
    /// The variables in which DXC passes arguments and keeps intermediate values.
    temporaries: HashSet<Word>,
}

impl Consumer for Draft {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _header: ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        let position = self.instructions.len();
        self.definitions.extend(instruction.result_id.map(|id| (id, position)));
        self.last_uses.extend(ids(&instruction).into_iter().map(|id| (id, position)));
        if let [Operand::IdRef(id), Operand::LiteralString(name)] = &instruction.operands[..]
            && name.contains(".var.")
        {
            self.temporaries.insert(*id);
        }
        self.instructions.push(instruction);
        ParseAction::Continue
    }
}

fn ids(instruction: &Instruction) -> Vec<Word> {
    instruction.operands.iter().filter_map(Operand::id_ref_any).collect()
}

impl Draft {
    /// A module with a phi is refused, since a phi names the blocks that are split here.
    fn parse(words: &[u32]) -> Option<Self> {
        let mut draft = Self::default();
        rspirv::binary::parse_words(words, &mut draft).ok()?;
        draft.instructions.iter().all(|instruction| instruction.class.opcode != Op::Phi).then_some(draft)
    }

    fn definition(&self, id: Word) -> Option<&Instruction> {
        Some(&self.instructions[*self.definitions.get(&id)?])
    }

    /// The position of the last instruction with this opcode that comes before `position`.
    fn last_before(&self, position: usize, op: Op) -> Option<usize> {
        self.instructions[..position].iter().rposition(|instruction| instruction.class.opcode == op)
    }

    /// The operator at this position, if it is one whose operands need to be skipped, and can be.
    fn choice_at(&self, position: usize) -> Option<Choice> {
        let instruction = &self.instructions[position];
        let (condition, values) = match (instruction.class.opcode, &ids(instruction)[..]) {
            (Op::Select, &[condition, first, second]) => (self.without_splat(condition), [first, second]),
            (Op::LogicalAnd, &[left, right]) => (left, [right, left]),
            (Op::LogicalOr, &[left, right]) => (left, [left, right]),
            _ => return None,
        };
        let is_scalar = self.definition(self.definition(condition)?.result_type?)?.class.opcode == Op::TypeBool;
        let condition_end = *self.definitions.get(&condition)?;
        if !is_scalar || condition_end < self.last_before(position, Op::Label)? {
            return None;
        }
        let first_end = condition_end.max(*self.definitions.get(&values[0])?);
        let second_end = first_end.max(*self.definitions.get(&values[1])?);
        let choice = Choice { position, condition, values, ends: [condition_end, first_end, second_end] };

        let needs_branch = self.instructions[choice.operand_code()].iter().any(|code| self.may_matter(code));
        (needs_branch && self.can_branch(&choice)).then_some(choice)
    }

    /// The scalar that a vector repeats, or else the id itself.
    fn without_splat(&self, id: Word) -> Word {
        if let Some(definition) = self.definition(id)
            && definition.class.opcode == Op::CompositeConstruct
            && let [first, rest @ ..] = &ids(definition)[..]
            && rest.iter().all(|other| other == first)
        {
            return *first;
        }
        id
    }

    /// Whether the runs of instructions are sure to be just the operands. The store of an `i++` comes after its value,
    /// so it cannot be told from the start of the next operand.
    fn can_branch(&self, choice: &Choice) -> bool {
        for (run, &value) in choice.ends.windows(2).zip(&choice.values) {
            for instruction in &self.instructions[run[0] + 1..=run[1]] {
                let Some(result) = instruction.result_id else { continue };
                let last_allowed_use = if result == value { choice.position } else { run[1] };
                if self.last_uses.get(&result).is_some_and(|&last_use| last_use > last_allowed_use) {
                    return false;
                }
            }
        }
        let code = &self.instructions[choice.ends[0]..choice.position];
        let mut stores = code.iter().filter(|instruction| instruction.class.opcode == Op::Store);
        stores.all(|store| ids(store).first().is_some_and(|target| self.temporaries.contains(target)))
    }

    /// Whether it can show that an instruction ran, even if its result is not used.
    fn may_matter(&self, instruction: &Instruction) -> bool {
        !self.is_harmless(instruction)
            || self.has_dynamic_index(instruction)
            || instruction.class.opname.starts_with("Image")
    }

    fn is_harmless(&self, instruction: &Instruction) -> bool {
        if self.has_dynamic_index(instruction) {
            let pointer_type = instruction.result_type.and_then(|id| self.definition(id));
            let class = pointer_type.and_then(|pointer_type| pointer_type.operands.first());
            return class == Some(&Operand::StorageClass(StorageClass::StorageBuffer));
        }
        !["FunctionCall", "Atomic", "GroupNonUniform"].iter().any(|start| instruction.class.opname.starts_with(start))
    }

    fn has_dynamic_index(&self, instruction: &Instruction) -> bool {
        let is_constant = |id: Word| self.definition(id).is_some_and(|index| index.class.opcode == Op::Constant);
        instruction.class.opcode == Op::AccessChain && !ids(instruction).into_iter().skip(1).all(is_constant)
    }
}

/// The changes to a draft, by the positions of its instructions.
struct Editor {
    next_id: Word,
    added_after: BTreeMap<usize, Vec<Instruction>>,
    replaced: HashMap<usize, Option<Instruction>>,
}

impl Editor {
    fn new_id(&mut self) -> Word {
        self.next_id += 1;
        self.next_id - 1
    }

    fn add(&mut self, after: usize, instruction: Instruction) {
        self.added_after.entry(after).or_default().push(instruction);
    }

    /// Ends the block after a position with a branch to `target`, and starts the block `next`.
    fn split(&mut self, after: usize, target: Word, next: Word) {
        self.add(after, statement(Op::Branch, &[target]));
        self.add(after, Instruction::new(Op::Label, None, Some(next), Vec::new()));
    }

    fn add_branch(&mut self, draft: &Draft, choice: &Choice) -> Option<()> {
        let operator = &draft.instructions[choice.position];
        let variable = self.add_variable(draft, choice.position, operator.result_type?)?;
        self.keep_loop_header_whole(draft, choice.position)?;

        let [first_block, second_block, merge_block] = [self.new_id(), self.new_id(), self.new_id()];
        let [condition_end, first_end, second_end] = choice.ends;
        let merge_operands = vec![Operand::IdRef(merge_block), Operand::SelectionControl(SelectionControl::NONE)];
        self.add(condition_end, Instruction::new(Op::SelectionMerge, None, None, merge_operands));
        self.add(condition_end, statement(Op::BranchConditional, &[choice.condition, first_block, second_block]));
        self.add(condition_end, Instruction::new(Op::Label, None, Some(first_block), Vec::new()));
        self.add(first_end, statement(Op::Store, &[variable, choice.values[0]]));
        self.split(first_end, merge_block, second_block);
        self.add(second_end, statement(Op::Store, &[variable, choice.values[1]]));
        self.split(second_end, merge_block, merge_block);

        let load = Instruction::new(Op::Load, operator.result_type, operator.result_id, vec![Operand::IdRef(variable)]);
        self.replaced.insert(choice.position, Some(load));
        Some(())
    }

    /// Declares a local in the function that `position` is in.
    fn add_variable(&mut self, draft: &Draft, position: usize, value_type: Word) -> Option<Word> {
        let class = Operand::StorageClass(StorageClass::Function);
        let pointer_type = self.new_id();
        let operands = vec![class.clone(), Operand::IdRef(value_type)];
        self.add(
            *draft.definitions.get(&value_type)?,
            Instruction::new(Op::TypePointer, None, Some(pointer_type), operands),
        );

        let function = draft.last_before(position, Op::Function)?;
        let first_label = (function..position).find(|&index| draft.instructions[index].class.opcode == Op::Label)?;
        let variable = self.new_id();
        self.add(first_label, Instruction::new(Op::Variable, Some(pointer_type), Some(variable), vec![class]));
        Some(variable)
    }

    /// The header of a loop must be one block. If `position` is in one, all of its code moves to a block after it.
    fn keep_loop_header_whole(&mut self, draft: &Draft, position: usize) -> Option<()> {
        let is_end = |&index: &usize| {
            matches!(draft.instructions[index].class.opcode, Op::LoopMerge | Op::Label | Op::FunctionEnd)
        };
        let end = (position..draft.instructions.len()).find(is_end)?;
        if draft.instructions[end].class.opcode == Op::LoopMerge && self.replaced.insert(end, None).is_none() {
            let label = draft.last_before(position, Op::Label)?;
            let block = self.new_id();
            // The loop keeps the line that its header gave it.
            self.add(label, draft.instructions[draft.last_before(end, Op::Line)?].clone());
            self.add(label, draft.instructions[end].clone());
            self.split(label, block, block);
        }
        Some(())
    }

    fn finish(self, draft: &Draft, header: &[u32]) -> Vec<u32> {
        let mut words = header.to_vec();
        words[BOUND_WORD] = self.next_id;
        for (position, original) in draft.instructions.iter().enumerate() {
            let kept = self.replaced.get(&position).map_or(Some(original), Option::as_ref);
            for instruction in kept.into_iter().chain(self.added_after.get(&position).into_iter().flatten()) {
                instruction.assemble_into(&mut words);
            }
        }
        words
    }
}

/// An instruction that has no result, and only ids for operands.
fn statement(op: Op, operands: &[Word]) -> Instruction {
    Instruction::new(op, None, None, operands.iter().copied().map(Operand::IdRef).collect())
}
