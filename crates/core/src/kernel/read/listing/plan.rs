//! Decides which instructions of a function are statements, and which are folded into the statements that use them.
//!
//! An instruction is folded in two cases:
//!
//! - It computes nothing, as an access chain, a member of a value or a load of a local does. A local is folded only if
//!   it cannot change before its use.
//! - Its only use is by an assignment to a local, a branch or a return. That statement's step shows the value.
//!
//! So each statement computes at most one value, and each computed value has a step.
//!
//! A phi is a variable, which the blocks before it assign. If its value is still needed after the end of a loop has
//! assigned the next one, it is copied at the top of the loop:
//!
//! ```text
//! loop { let n3 = n1; n1 = n2; n2 = n3; }
//! ```

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, StorageClass, Word};

use super::PhiEdge;
use super::pointers::{class_of, is_access_chain, is_local, may_write, referenced_ids};
use super::terms::Terms;
use crate::kernel::read::instructions::is_pure;
use crate::kernel::read::module::RawFunction;
use crate::kernel::read::operands::Operands;
use crate::kernel::read::order::{RawBlock, structured_order};

/// The most operands in the text of a folded instruction. Without a limit, texts could grow exponentially.
const MAX_FOLDED_OPERANDS: usize = 16;

/// An instruction, or an assignment to the variable of a phi. Items are numbered in the order of the listing.
#[derive(Clone, Copy)]
pub enum Item<'m> {
    Instruction { position: usize, instruction: &'m Instruction },
    Copy { edge: PhiEdge, value: Word },
}

impl<'m> Item<'m> {
    pub fn instruction(self) -> Option<&'m Instruction> {
        if let Self::Instruction { instruction, .. } = self { Some(instruction) } else { None }
    }

    /// The values that it reads. Those of a phi are read by the copies.
    fn operands(self) -> Vec<Word> {
        match self {
            Self::Instruction { instruction, .. } if instruction.op() == Op::Phi => Vec::new(),
            Self::Instruction { instruction, .. } => referenced_ids(instruction).collect(),
            Self::Copy { value, .. } => vec![value],
        }
    }
}

pub struct Block {
    pub raw: RawBlock,
    /// The last is its terminator. An unreachable block has none.
    pub items: Range<usize>,
}

/// The items at which the listing mentions an id.
#[derive(Clone, Copy)]
pub struct Uses {
    pub first: usize,
    pub last: usize,
    /// The item that has the id as an operand, if no other operand is that id.
    only_user: Option<usize>,
}

#[derive(Default)]
pub struct Plan<'m> {
    /// The blocks in structured order. A function whose control flow is corrupt has none.
    pub blocks: Vec<Block>,
    pub items: Vec<Item<'m>>,
    /// For each item that is folded, the first statement that it is part of, or itself if nothing uses it.
    folded_into: Vec<Option<usize>>,
    pub uses: HashMap<Word, Uses>,
    /// For each label, the number of branches to it.
    entries: HashMap<Word, usize>,
}

impl<'m> Plan<'m> {
    pub fn new(terms: &Terms<'m>, function: &RawFunction) -> Self {
        let mut plan = Self::default();
        if let Ok(order) = structured_order(terms.module, function) {
            plan.gather(terms, order);
            plan.fold(terms);
        }
        plan
    }

    pub fn is_folded(&self, item: usize) -> bool {
        self.folded_into[item].is_some()
    }

    pub fn branches_to(&self, label: Word) -> usize {
        self.entries.get(&label).copied().unwrap_or(0)
    }

    /// The item whose line an item is on.
    pub fn statement_of(&self, item: usize) -> usize {
        self.folded_into[item].unwrap_or(item)
    }

    fn gather(&mut self, terms: &Terms<'m>, order: Vec<RawBlock>) {
        let module = terms.module;
        let mut copies: HashMap<Word, Vec<Item>> = HashMap::new();
        for block in order.iter().filter(|block| block.is_reachable) {
            for instruction in &module.instructions[block.positions.clone()] {
                let (Op::Phi, Some(phi)) = (instruction.op(), instruction.result_id) else { continue };
                for &[value, predecessor] in instruction.ids_from(0).as_chunks().0 {
                    let edge = PhiEdge { phi, predecessor };
                    copies.entry(predecessor).or_default().push(Item::Copy { edge, value });
                }
            }
        }

        for raw in order {
            let start = self.items.len();
            let positions = if raw.is_reachable { raw.positions.clone() } else { 0..0 };
            for position in positions {
                let instruction = &module.instructions[position];
                if position + 1 == raw.positions.end {
                    self.items.extend(copies.remove(&raw.label).unwrap_or_default());
                }
                let is_merge = matches!(instruction.op(), Op::SelectionMerge | Op::LoopMerge);
                if !is_merge && !module.is_non_semantic(instruction) {
                    self.items.push(Item::Instruction { position, instruction });
                }
            }
            if raw.is_reachable {
                for &label in &raw.successors {
                    *self.entries.entry(label).or_default() += 1;
                }
            }
            self.blocks.push(Block { raw, items: start..self.items.len() });
        }
    }

    /// Goes through the items backwards, so that all uses of a value are known when its turn comes.
    fn fold(&mut self, terms: &Terms<'m>) {
        self.folded_into = vec![None; self.items.len()];
        let mut folder = Folder {
            terms,
            items: &self.items,
            short: short_instructions(terms, &self.items),
            overwritten: self.overwritten_phis(),
            copied_phis: HashSet::new(),
            uses: HashMap::new(),
            next_writes: HashMap::new(),
            next_statement: 0,
        };
        let mut straight_end = 0;
        for (block, runs_on) in self.blocks.iter().zip(self.straight_jumps()).rev() {
            let mut items = block.items.clone();
            if runs_on {
                items.next_back();
            } else {
                straight_end = items.end;
            }
            for index in items.rev() {
                if let Some(statement) = folder.visit(index, straight_end) {
                    self.folded_into[index] = Some(self.folded_into[statement].unwrap_or(statement));
                }
            }
        }
        self.uses = folder.uses;
    }

    /// For each block, whether it only jumps to the next, which nothing else leads to. The two are then read as one.
    fn straight_jumps(&self) -> Vec<bool> {
        let runs_on = |block: &Block, next: &Block| {
            let terminator = block.items.clone().next_back().and_then(|last| self.items[last].instruction());
            terminator.is_some_and(|found| found.op() == Op::Branch)
                && block.raw.successors == [next.raw.label]
                && self.branches_to(next.raw.label) == 1
        };
        self.blocks.windows(2).map(|pair| runs_on(&pair[0], &pair[1])).chain([false]).collect()
    }

    /// For each phi of a loop, the items at which its variable may already hold the value for the next iteration.
    fn overwritten_phis(&self) -> HashMap<Word, Range<usize>> {
        let mut seen = HashSet::new();
        let mut overwritten = HashMap::new();
        for block in &self.blocks {
            let end = if block.raw.successors.len() > 1 { usize::MAX } else { block.items.end };
            for index in block.items.clone() {
                match self.items[index] {
                    Item::Instruction { instruction, .. } if instruction.op() == Op::Phi => {
                        seen.extend(instruction.result_id);
                    }
                    Item::Copy { edge, .. } if seen.contains(&edge.phi) => {
                        overwritten.insert(edge.phi, index + 1..end);
                    }
                    _ => {}
                }
            }
        }
        overwritten
    }
}

/// The results of the instructions that compute nothing, and whose text would be short.
fn short_instructions(terms: &Terms, items: &[Item]) -> HashSet<Word> {
    let mut sizes: HashMap<Word, usize> = HashMap::new();
    for instruction in items.iter().filter_map(|item| item.instruction()) {
        let Some(result) = instruction.result_id else { continue };
        let inner: usize = referenced_ids(instruction).filter_map(|id| sizes.get(&id)).sum();
        let size = instruction.operands.len() + inner;
        if size <= MAX_FOLDED_OPERANDS && computes_nothing(terms, instruction) {
            sizes.insert(result, size);
        }
    }
    sizes.into_keys().collect()
}

fn computes_nothing(terms: &Terms, instruction: &Instruction) -> bool {
    match instruction.op() {
        Op::Load => matches!(
            instruction.optional_id(0).and_then(|pointer| class_of(terms.module, pointer)),
            Some(StorageClass::Function | StorageClass::Private | StorageClass::Input | StorageClass::UniformConstant)
        ),
        Op::CompositeExtract | Op::CopyObject | Op::CopyLogical | Op::Undef => true,
        Op::Image | Op::SampledImage | Op::ImageTexelPointer => true,
        op => is_access_chain(op),
    }
}

/// Locals that one write may change.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Locals {
    /// A variable of the function.
    Own(Word),
    /// The private globals, and what the parameters point to.
    Outer,
}

/// The state of the walk backwards.
struct Folder<'f, 'm> {
    terms: &'f Terms<'m>,
    items: &'f [Item<'m>],
    short: HashSet<Word>,
    overwritten: HashMap<Word, Range<usize>>,
    /// The phis that are used where their variable is overwritten.
    copied_phis: HashSet<Word>,
    uses: HashMap<Word, Uses>,
    /// The nearest item ahead that may write to some locals.
    next_writes: HashMap<Locals, usize>,
    next_statement: usize,
}

impl Folder<'_, '_> {
    /// Returns the item that this one is folded into, if it is folded. Its straight line of code ends at `straight_end`.
    fn visit(&mut self, index: usize, straight_end: usize) -> Option<usize> {
        let Some(instruction) = self.items[index].instruction() else {
            self.add_statement(index);
            return None;
        };
        let result = instruction.result_id.unwrap_or(0);
        let uses = self.uses.get(&result).copied();
        let needs_no_line = match instruction.op() {
            Op::Phi => !self.copied_phis.contains(&result),
            Op::Variable => instruction.optional_id(1).is_none(),
            _ => false,
        };
        if needs_no_line || (uses.is_none() && self.short.contains(&result)) {
            return Some(index);
        }

        if let Some(uses) = uses {
            if self.short.contains(&result) && self.stays_the_same(instruction, uses.last, straight_end) {
                self.add_uses(index, uses.first, uses.last);
                return Some(uses.first);
            }
            if let Some(user) = uses.only_user
                && user < straight_end
                && self.can_be_shown_by(instruction, user)
            {
                // A call is still made here, so the locals that it is passed are read before it changes them.
                let read_at = if user == self.next_statement { index } else { user };
                self.add_uses(index, read_at, read_at);
                self.add_writes(index);
                return Some(user);
            }
        }
        self.add_statement(index);
        None
    }

    fn add_statement(&mut self, index: usize) {
        self.add_uses(index, index, index);
        self.add_writes(index);
        self.next_statement = index;
    }

    /// Notes that the operands of an item appear in the statements from `first` to `last`.
    fn add_uses(&mut self, index: usize, first: usize, last: usize) {
        for id in self.items[index].operands() {
            let uses = match self.uses.get(&id) {
                Some(known) => Uses { first: known.first.min(first), last: known.last.max(last), only_user: None },
                None => Uses { first, last, only_user: Some(index) },
            };
            self.uses.insert(id, uses);
            if self.overwritten.get(&id).is_some_and(|items| first < items.end && items.start <= last) {
                self.copied_phis.insert(id);
            }
        }
    }

    fn add_writes(&mut self, index: usize) {
        let Some(instruction) = self.items[index].instruction() else { return };
        if instruction.op() == Op::FunctionCall {
            self.next_writes.insert(Locals::Outer, index);
        }
        if may_write(self.terms.module, instruction) {
            for pointer in referenced_ids(instruction) {
                if let Some(locals) = self.locals_behind(pointer) {
                    self.next_writes.insert(locals, index);
                }
            }
        }
    }

    fn locals_behind(&self, pointer: Word) -> Option<Locals> {
        let module = self.terms.module;
        if !is_local(module, pointer) {
            return None;
        }
        let root = self.terms.pointers.root(pointer).unwrap_or(0);
        let is_own = module.find_definition(root).and_then(Operands::storage_class) == Some(StorageClass::Function);
        if is_own || self.terms.pointers.read_only_parameters.contains(&root) {
            return Some(Locals::Own(root));
        }
        Some(Locals::Outer)
    }

    /// Whether an instruction's text would give the same value up to its last use. Only that of a load may not.
    fn stays_the_same(&self, instruction: &Instruction, last_use: usize, straight_end: usize) -> bool {
        let (Op::Load, Some(pointer)) = (instruction.op(), instruction.optional_id(0)) else { return true };
        let Some(locals) = self.locals_behind(pointer) else { return true };
        last_use < straight_end && self.next_writes.get(&locals).is_none_or(|&write| last_use <= write)
    }

    /// Whether the step of the only user of a computed value shows that value, and in its turn.
    fn can_be_shown_by(&self, computed: &Instruction, user: usize) -> bool {
        if matches!(computed.op(), Op::Phi | Op::Variable) {
            return false;
        }
        let has_no_step = is_pure(computed.op()) || (computed.op() == Op::ExtInst && !self.has_pointer(computed));
        let is_next = user == self.next_statement;
        let Some(user) = self.items[user].instruction() else { return is_next || has_no_step };
        match (user.op(), user.optional_id(0)) {
            _ if !is_next => false,
            (Op::Store, Some(pointer)) => computed.result_id != Some(pointer) && is_local(self.terms.module, pointer),
            (Op::BranchConditional | Op::Switch | Op::ReturnValue, _) => has_no_step,
            _ => false,
        }
    }

    fn has_pointer(&self, instruction: &Instruction) -> bool {
        referenced_ids(instruction).any(|id| class_of(self.terms.module, id).is_some())
    }
}
