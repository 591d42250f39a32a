//! Holds the steps of one thread to the assignments that the interpreter made.
//!
//! Each assignment must be shown, in order, under its name and on its line, and no other may be. A compiler may split
//! one into several steps, each with a part of it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::interpret::{Assignment, Cause, Cell};
use super::print::Source;
use super::tree::*;

/// What a step says that a thread assigned or stored.
#[derive(Debug)]
pub struct Shown {
    /// The variable or the part of one, such as `pairs[3].a`.
    pub place: String,
    pub line: u32,
    /// An undefined scalar is `None`.
    pub values: Vec<Option<f64>>,
}

/// The assignment that one step shows, and which scalars of its variable.
#[derive(Clone)]
pub struct Match<'a> {
    pub assignment: &'a Assignment,
    pub scalars: Range<usize>,
}

/// One way to read the first steps of a thread, with a match for each of them.
type Reading<'a> = Vec<Match<'a>>;

/// Whether one of the matches shows this scalar of an assignment.
fn is_shown(matches: &[Match], assignment: &Assignment, scalar: usize) -> bool {
    matches.iter().any(|found| std::ptr::eq(found.assignment, assignment) && found.scalars.contains(&scalar))
}

/// The numbers that a step should show for these cells.
fn numbers(cells: &[Option<Cell>]) -> Vec<Option<f64>> {
    cells.iter().map(|cell| cell.map(|cell| cell.number.to_f64())).collect()
}

/// Which scalars a path such as `[2].b.x` names.
fn locate(ty: &Type, path: &str) -> Option<Range<usize>> {
    if path.is_empty() {
        return Some(0..ty.scalars().len());
    }
    let first_len = path[1..].find(['.', '[']).map_or(path.len(), |end| end + 1);
    let (first, rest) = path.split_at(first_len);
    let index = match (ty, first.strip_prefix('.')) {
        (Type::Struct(_), Some(name)) => FIELDS.iter().position(|field| *field == name)?,
        (Type::Vector(..), Some(name)) => COMPONENTS.iter().position(|component| *component == name)?,
        (Type::Vector(..) | Type::Array(..), None) => first.trim_matches(['[', ']']).parse().ok()?,
        _ => return None,
    };
    let inner = locate(ty.parts().get(index)?, rest)?;
    let start = ty.range_of(index).start;
    Some(start + inner.start..start + inner.end)
}

/// The comparison of one thread of one program.
pub struct Comparison<'c> {
    pub program: &'c Program,
    pub source: &'c Source,
    pub thread: usize,
}

impl Comparison<'_> {
    fn name(&self, assignment: &Assignment) -> String {
        assignment.name.replace("[t]", &format!("[{}]", self.thread))
    }

    /// The assignments for which the compiler leaves code. Those of one group may be shown in any order.
    fn groups<'a>(&self, assignments: &'a [Assignment]) -> Vec<Vec<&'a Assignment>> {
        let mut groups: Vec<Vec<&Assignment>> = Vec::new();
        for assignment in assignments {
            if !self.leaves_code(assignment) {
                continue;
            }
            match groups.last_mut() {
                Some(group) if group[0].cause == assignment.cause && self.may_be_reordered(assignment) => {
                    group.push(assignment);
                }
                _ => groups.push(vec![assignment]),
            }
        }
        groups
    }

    /// Constants and the first values of globals may become initializers in SPIR-V, or be folded into their uses.
    fn leaves_code(&self, assignment: &Assignment) -> bool {
        match assignment.cause {
            Cause::GlobalConstant => false,
            Cause::Global => self.program.language != Language::Wgsl,
            Cause::Constant => self.program.language == Language::Slang,
            Cause::Statement | Cause::Parameter | Cause::CopyOut => true,
        }
    }

    /// Whether slangc may swap the assignment with earlier ones of the same cause. The first parameter starts a call.
    fn may_be_reordered(&self, assignment: &Assignment) -> bool {
        let is_unordered = match assignment.cause {
            Cause::Global | Cause::CopyOut => true,
            Cause::Parameter => assignment.name != OPAQUE_PARAMETER,
            Cause::Statement | Cause::Constant | Cause::GlobalConstant => false,
        };
        self.program.language == Language::Slang && is_unordered
    }

    fn line(&self, assignment: &Assignment) -> u32 {
        // slangc sets the globals on the first line of `main`.
        if assignment.cause == Cause::Global && self.program.language == Language::Slang {
            return self.source.lines[&self.program.main.id];
        }
        self.source.lines[&assignment.statement]
    }

    /// Matches a step with an assignment, if its name, line and values are right.
    fn match_step<'a>(&self, step: &Shown, assignment: &'a Assignment) -> Option<Match<'a>> {
        let path = step.place.strip_prefix(&self.name(assignment))?;
        let scalars = locate(&assignment.ty, path)?;
        if step.line != self.line(assignment) || step.values != numbers(&assignment.cells[scalars.clone()]) {
            return None;
        }
        Some(Match { assignment, scalars })
    }

    /// Extends a reading with steps that show a group. Returns each longer reading in which the whole group is shown,
    /// or else the index of the step that does not fit.
    fn extend<'a>(
        &self,
        mut reading: Reading<'a>,
        group: &[&'a Assignment],
        steps: &[Shown],
    ) -> Result<Vec<Reading<'a>>, usize> {
        let start = reading.len();
        let mut complete = Vec::new();
        for step in &steps[start..] {
            let Some(found) = group.iter().find_map(|assignment| self.match_step(step, assignment)) else { break };
            let is_new = |scalar: usize| {
                found.assignment.written.contains(&scalar) && !is_shown(&reading[start..], found.assignment, scalar)
            };
            if !found.scalars.clone().all(is_new) && !self.may_repeat(found.assignment) {
                break;
            }
            reading.push(found);

            let is_wholly_shown = |assignment: &&Assignment| {
                assignment.written.iter().all(|&scalar| is_shown(&reading[start..], assignment, scalar))
            };
            if group.iter().all(is_wholly_shown) {
                complete.push(reading.clone());
            }
        }
        if complete.is_empty() { Err(reading.len()) } else { Ok(complete) }
    }

    /// Whether a step may also show scalars that the assignment left as they were. After a write to a swizzle, and
    /// after a call with an `inout` argument, slangc describes more of the variable than has changed.
    fn may_repeat(&self, assignment: &Assignment) -> bool {
        self.program.language == Language::Slang && assignment.written.len() < assignment.cells.len()
    }

    /// slangc folds `x += 0` to a store of what was just loaded, and then removes that store.
    fn may_drop(&self, assignment: &Assignment) -> bool {
        let in_memory = [OUTPUTS, TILE].contains(&assignment.name.as_str());
        self.program.language == Language::Slang && in_memory && !assignment.changes
    }

    /// Returns a match for each step, or else describes the first difference.
    ///
    /// A step that repeats values may belong to two assignments. After `v.x = 1; v.x = 1;` in Slang, two steps that show
    /// `v` could both be of the first statement, or one of each. So every reading is kept, by its number of steps.
    pub fn check<'a>(&self, assignments: &'a [Assignment], steps: &[Shown]) -> Result<Vec<Match<'a>>, String> {
        let mut readings: BTreeMap<usize, Reading> = BTreeMap::from([(0, Vec::new())]);
        for group in self.groups(assignments) {
            let mut misfit = 0;
            for reading in std::mem::take(&mut readings).into_values() {
                if self.may_drop(group[0]) {
                    readings.entry(reading.len()).or_insert_with(|| reading.clone());
                }
                match self.extend(reading, &group, steps) {
                    Ok(longer) => readings.extend(longer.into_iter().map(|reading| (reading.len(), reading))),
                    Err(index) => misfit = misfit.max(index),
                }
            }
            if readings.is_empty() {
                let expected: Vec<String> = group.iter().map(|assignment| self.describe(assignment)).collect();
                return Err(format!("expected {}\n but the step is {:?}", expected.join(" and "), steps.get(misfit)));
            }
        }
        let longest = readings.into_values().next_back().unwrap();
        match steps.get(longest.len()) {
            Some(step) => Err(format!("the program has ended, but there is a step {step:?}")),
            None => Ok(longest),
        }
    }

    /// Checks steps that may leave assignments out. Each must still show one, in order. Returns how many were left out.
    pub fn check_some(&self, assignments: &[Assignment], steps: &[Shown]) -> Result<usize, String> {
        let mut rest = self.groups(assignments).into_iter().flatten();
        let count = rest.clone().count();
        for step in steps {
            if !rest.any(|assignment| self.match_step(step, assignment).is_some()) {
                return Err(format!("no assignment is left for the step {step:?}"));
            }
        }
        Ok(count - steps.len())
    }

    fn describe(&self, assignment: &Assignment) -> String {
        let values = numbers(&assignment.cells);
        let line = self.line(assignment);
        let Assignment { written, cause, .. } = assignment;
        format!("`{}` = {values:?} on line {line}, with the scalars {written:?} set ({cause:?})", self.name(assignment))
    }
}
