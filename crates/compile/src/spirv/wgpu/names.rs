//! Gives steps to the names that naga drops.
//!
//! A `let` or a parameter of the entry point is only a value in the module. It gets a variable that copies it, and that
//! no code reads. A `var` that starts as a constant is set at the start of its function, on no line. It is set to that
//! constant again where it is declared.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::ops::Range;

use rspirv::dr::{Function, Instruction, Operand};
use rspirv::spirv::{Op, StorageClass, Word};

use super::placement::Placement;
use super::statements::Statement;
use super::{Editor, Position, first_id, instructions};

/// The types that a variable can hold.
const STORABLE_TYPES: [Op; 8] = [
    Op::TypeBool,
    Op::TypeInt,
    Op::TypeFloat,
    Op::TypeVector,
    Op::TypeMatrix,
    Op::TypeArray,
    Op::TypeStruct,
    Op::TypeCooperativeMatrixKHR,
];

impl Editor<'_> {
    /// The first block of an entry point loads each built-in, and builds each struct of them, in order.
    pub(super) fn name_parameters(&mut self, function: &Function, head: &Statement) {
        if !head.mentions("compute") {
            return;
        }
        let mut prologue = instructions(function).take_while(|(position, _)| position.block == 0);
        let mut is_built_in = false;
        for pair in head.tokens.windows(2) {
            if pair[0].text == "@" && pair[1].text == "builtin" {
                is_built_in = true;
            } else if pair[1].text == ":" {
                let made_by = if std::mem::take(&mut is_built_in) { Op::Load } else { Op::CompositeConstruct };
                let Some((position, value)) = prologue.find(|(_, found)| found.class.opcode == made_by) else { return };
                self.insert(position, self.line(pair[0].span.start));
                self.copy_to_variable(position, value, pair[0].text);
            }
        }
    }

    /// The value of a `let` is the last that its statement computes. One that computes nothing gets no step.
    ///
    /// Nor does `let row = rows[i]`, if `rows` is a value and only parts of `row` are used. naga then stores `rows` in a
    /// temporary, and loads each part where it is needed. So the last value is the index, and a store follows it.
    pub(super) fn name_lets(&mut self, function: &Function, placement: &Placement) {
        let mut last_results = BTreeMap::new();
        for (position, instruction) in instructions(function) {
            let type_op = instruction.result_type.and_then(|id| self.type_ops.get(&id));
            if let Some(run) = placement.run_at(position)
                && !run.is_guessed
                && (instruction.class.opcode == Op::Store || type_op.is_some_and(|op| STORABLE_TYPES.contains(op)))
                && last_results.last_key_value().is_none_or(|(&furthest, _)| furthest <= run.statement)
            {
                last_results.insert(run.statement, (position, instruction));
            }
        }
        let mut not_loaded = HashSet::new();
        for (index, (position, last)) in last_results {
            let statement = &self.source.statements[index];
            // What comes last in the head of a `for` is naga's own code for the loop.
            if !statement.starts_with("let") || statement.declared_pointer().is_some() {
                continue;
            }
            let Some(name) = statement.declared_by("let") else { continue };
            if last.class.opcode == Op::Store || statement.value_start().is_some_and(|word| not_loaded.contains(word)) {
                not_loaded.insert(name);
            } else {
                self.insert(Position { index: position.index + 1, ..position }, self.line(statement.start()));
                self.copy_to_variable(position, last, name);
            }
        }
    }

    /// Stores the result of the instruction at a position to a new variable.
    fn copy_to_variable(&mut self, position: Position, value: &Instruction, name: &str) {
        let (Some(type_id), Some(value)) = (value.result_type, value.result_id) else { return };
        let pointer_type = self.builder.type_pointer(None, StorageClass::Function, type_id);
        let variable = self.builder.id();
        self.builder.name(variable, name);
        let class = vec![Operand::StorageClass(StorageClass::Function)];
        let declaration = Instruction::new(Op::Variable, Some(pointer_type), Some(variable), class);
        self.insert(Position { block: 0, index: 0 }, declaration);
        self.insert(Position { index: position.index + 1, ..position }, store(variable, value));
    }

    /// Gives a step to each `var` whose declaration has no code. Returns the named locals that nothing declares.
    pub(super) fn repeat_initializers(
        &mut self,
        function: &Function,
        placement: &Placement,
        statements: Range<usize>,
    ) -> HashSet<Word> {
        let mut declarations: HashMap<&str, VecDeque<usize>> = HashMap::new();
        for index in statements {
            if let Some(name) = self.source.statements[index].declared_by("var") {
                declarations.entry(name).or_default().push_back(index);
            }
        }
        let mut stored_by = HashSet::new();
        let mut locals = BTreeMap::new();
        for (position, instruction) in instructions(function) {
            match (instruction.class.opcode, instruction.result_id, placement.run_at(position)) {
                (Op::Variable, Some(id), _) => _ = locals.insert(id, instruction),
                (Op::Store, _, Some(run)) => stored_by.extend(first_id(instruction).map(|id| (id, run.statement))),
                _ => {}
            }
        }

        // naga numbers the locals in the order of their declarations.
        let mut undeclared = HashSet::new();
        let mut unset = BTreeMap::new();
        for (id, local) in locals {
            let Some(name) = self.names.get(&id) else { continue };
            match (declarations.get_mut(name.as_str()).and_then(VecDeque::pop_front), local.operands.get(1)) {
                (None, _) => _ = undeclared.insert(id),
                (Some(statement), Some(&Operand::IdRef(value))) if !stored_by.contains(&(id, statement)) => {
                    unset.insert(statement, store(id, value));
                }
                _ => {}
            }
        }
        self.insert_at_declarations(function, placement, unset);
        undeclared
    }

    /// Puts each store before the first run that is not ahead of its statement. It changes nothing there, provided that
    /// the variable has not been stored to and the store is in no loop. So any other store is left out, and so is one
    /// whose block has ended, which other lanes would run too.
    fn insert_at_declarations(
        &mut self,
        function: &Function,
        placement: &Placement,
        mut stores: BTreeMap<usize, Instruction>,
    ) {
        let mut runs = placement.runs.iter().peekable();
        let mut touched = HashSet::new();
        let mut loop_merges = Vec::new();
        let mut previous_terminator = None;
        for (block_index, block) in function.blocks.iter().enumerate() {
            loop_merges.pop_if(|merge| Some(*merge) == block.label_id());
            let loop_merge = block.instructions.iter().find(|found| found.class.opcode == Op::LoopMerge);
            for (index, instruction) in block.instructions.iter().enumerate() {
                let position = Position { block: block_index, index };
                if let Some(run) = runs.next_if(|run| run.start == position) {
                    let later = stores.split_off(&(run.statement + 1));
                    // The header of a loop runs many times, and the block before it only once.
                    let before = if loop_merge.is_some() { previous_terminator } else { Some(position) };
                    for (statement, store) in std::mem::replace(&mut stores, later) {
                        if let Some(before) = before
                            && run.statement < self.source.statements[statement].block_end
                            && loop_merges.is_empty()
                            && !touched.contains(&first_id(&store))
                        {
                            self.insert(before, self.line(self.source.statements[statement].start()));
                            self.insert(before, store);
                        }
                    }
                }
                if instruction.class.opcode != Op::Load {
                    touched.extend(instruction.operands.iter().map(Operand::id_ref_any));
                }
            }
            previous_terminator =
                block.instructions.len().checked_sub(1).map(|index| Position { block: block_index, index });
            loop_merges.extend(loop_merge.and_then(first_id));
        }
    }
}

fn store(variable: Word, value: Word) -> Instruction {
    Instruction::new(Op::Store, None, None, vec![Operand::IdRef(variable), Operand::IdRef(value)])
}
