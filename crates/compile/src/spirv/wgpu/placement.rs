//! Finds the statement that each instruction of a function came from.
//!
//! naga writes an `OpLine` before each *run* of instructions, and most are right. But a load takes the place of its
//! pointer. For a plain variable that is line 1, column 1, and for a named pointer it is the pointer's declaration.
//! Such a run is *displaced*. It belongs to the statement of the next run, unless it is all the code of a statement before
//! that one:
//!
//! ```text
//! let seen = flag;                    displaced, and no other run is in this statement
//! let sum = subgroupAdd(count);       the load of `count` is displaced, and the next run is in its statement
//! ```
//!
//! A `return` has no `OpLine` at all.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use rspirv::dr::{Function, Instruction, Operand};
use rspirv::spirv::{Op, Word};

use super::statements::Source;
use super::strays::Strays;
use super::{Position, first_id, instructions};

/// The runs of a function, in order.
pub struct Placement {
    pub runs: Vec<Run>,
}

/// The instructions from `start` up to the next run.
pub struct Run {
    /// The position of its `OpLine`, or of a return.
    pub start: Position,
    /// The index of its statement.
    pub statement: usize,
    /// Where it is in the source, in bytes.
    pub offset: usize,
    /// It is displaced, and has only been given the place of a run beside it.
    pub is_guessed: bool,
}

/// What the module says about a run.
enum Given<'s> {
    At(usize),
    /// It loads from the variable or the pointer of this name, if that is known.
    Displaced(Option<&'s str>),
    Return,
}

impl Placement {
    /// `statements` are those of the function, starting with its head.
    pub fn of(
        function: &Function,
        source: &Source,
        statements: Range<usize>,
        names: &HashMap<Word, String>,
        strays: Strays,
    ) -> Self {
        let given = given_runs(function, source, &statements, names, strays);

        // For each run, the next one that has its place.
        let mut next_offsets = vec![None; given.len()];
        for index in (1..given.len()).rev() {
            next_offsets[index - 1] =
                if let Given::At(offset) = given[index].1 { Some(offset) } else { next_offsets[index] };
        }

        let mut runs = Vec::new();
        let mut furthest = statements.start;
        let mut last_return = None;
        for ((start, given), next_offset) in given.into_iter().zip(next_offsets) {
            // These have no run that is in place. The update of a `for` comes after its body, and so is behind.
            let skipped_end = match next_offset.map(|offset| source.statement_at(offset)) {
                Some(next) if next >= furthest => next,
                Some(_) => statements.end.min(furthest + 2),
                None => statements.end,
            };
            let offset = match given {
                Given::At(offset) => Some(offset),
                Given::Displaced(name) => name.and_then(|name| first_read(source, furthest + 1..skipped_end, name)),
                Given::Return => {
                    let first = if last_return == Some(furthest) { furthest + 1 } else { furthest };
                    let is_return = |&index: &usize| source.statements[index].starts_with("return");
                    let found = (first..skipped_end.max(furthest + 1)).find(is_return);
                    last_return = found.or(last_return);
                    // Running off the end of the function is on no line of its own.
                    let Some(found) = found else { continue };
                    Some(source.statements[found].start())
                }
            };
            let is_guessed = offset.is_none();
            let offset = offset.or(next_offset).unwrap_or(source.statements[furthest].start());
            let statement = source.statement_at(offset);
            furthest = furthest.max(statement);
            runs.push(Run { start, statement, offset, is_guessed });
        }
        Self { runs }
    }

    /// The run that an instruction is in. The prologue of a function is in none.
    pub fn run_at(&self, position: Position) -> Option<&Run> {
        self.runs[..self.runs.partition_point(|run| run.start <= position)].last()
    }
}

/// Where the first of some statements that reads a name has it.
fn first_read(source: &Source, statements: Range<usize>, name: &str) -> Option<usize> {
    for statement in source.statements.get(statements)? {
        if statement.declared_by("var").is_none()
            && statement.declared_by("let") != Some(name)
            && statement.declared_pointer().is_none()
            && let Some(mention) = statement.tokens.iter().find(|token| token.text == name)
        {
            return Some(mention.span.start);
        }
    }
    None
}

fn given_runs<'s>(
    function: &Function,
    source: &'s Source,
    statements: &Range<usize>,
    names: &'s HashMap<Word, String>,
    strays: Strays,
) -> Vec<(Position, Given<'s>)> {
    let mut offsets = line_offsets(function, source, strays).into_iter();
    let mut runs = Vec::new();
    let mut seen_offsets = HashSet::new();
    for (position, instruction) in instructions(function) {
        match instruction.class.opcode {
            Op::Return | Op::ReturnValue => runs.push((position, Given::Return)),
            Op::Line => {
                let offset = offsets.next().unwrap_or(0);
                let statement = source.statement_at(offset);
                let given = if statement <= statements.start || statement >= statements.end {
                    Given::Displaced(None)
                } else if let Some(pointer) = source.statements[statement].declared_pointer()
                    && !seen_offsets.insert(offset)
                {
                    Given::Displaced(Some(pointer))
                } else {
                    Given::At(offset)
                };
                runs.push((position, given));
            }
            Op::Load if let Some((_, Given::Displaced(name @ None))) = runs.last_mut() => {
                *name = first_id(instruction).and_then(|pointer| names.get(&pointer)).map(String::as_str);
            }
            _ => {}
        }
    }
    runs
}

/// The offset of each `OpLine`. Runs with one offset are matched from the last, since any strays are last.
fn line_offsets(function: &Function, source: &Source, mut strays: Strays) -> Vec<usize> {
    let lines = function.all_inst_iter().filter(|instruction| instruction.class.opcode == Op::Line);
    let mut offsets: Vec<usize> = lines.map(|line| offset_named_by(line, source).unwrap_or(0)).collect();
    for offset in offsets.iter_mut().rev() {
        if let Some(own) = strays.get_mut(offset).and_then(Vec::pop) {
            *offset = own;
        }
    }
    offsets
}

fn offset_named_by(line: &Instruction, source: &Source) -> Option<usize> {
    let [_, Operand::LiteralBit32(number), Operand::LiteralBit32(column)] = line.operands[..] else { return None };
    source.offset_of(number, column)
}
