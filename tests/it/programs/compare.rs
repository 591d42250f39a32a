//! Holds the steps of one thread to the assignments that the interpreter made.
//!
//! Each assignment must be shown, in order, under its name and on its line, and no other may be. A compiler may split
//! one into several steps, each with a part of it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::interpret::{Assignment, Cause};
use super::print::Source;
use super::tree::*;

/// What a step says that a thread assigned or stored.
#[derive(Debug)]
pub struct Shown {
    /// Such as `pairs[3].a`.
    pub place: String,
    pub line: u32,
    /// An undefined scalar is `None`.
    pub values: Vec<Option<f64>>,
}

/// What one step shows.
#[derive(Clone)]
#[allow(dead_code, reason = "the tests of origins read it")]
pub struct Match<'a> {
    pub assignment: &'a Assignment,
    pub scalars: Range<usize>,
}

/// Which scalars a path such as `[2].b.x` names.
fn locate(ty: &Type, path: &str) -> Option<Range<usize>> {
    if path.is_empty() {
        return Some(0..ty.scalars().len());
    }
    let (first, rest) = path.split_at(path[1..].find(['.', '[']).map_or(path.len(), |end| end + 1));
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
            let last = groups.last_mut().filter(|last| last[0].cause == assignment.cause);
            match (assignment.cause, self.program.language, last) {
                // These are initializers in SPIR-V, or are folded into their uses.
                (Cause::GlobalConstant, ..) | (Cause::Global, Language::Wgsl, _) => {}
                (Cause::Constant, Language::Wgsl | Language::Glsl, _) => {}
                (Cause::Global | Cause::CopyOut, Language::Slang, Some(last)) => last.push(assignment),
                (Cause::Parameter, Language::Slang, Some(last)) if assignment.name != SEED => last.push(assignment),
                _ => groups.push(vec![assignment]),
            }
        }
        groups
    }

    fn line(&self, assignment: &Assignment) -> u32 {
        // slangc sets the globals on the first line of `main`.
        let in_main = assignment.cause == Cause::Global && self.program.language == Language::Slang;
        self.source.lines[if in_main { &self.program.main.id } else { &assignment.statement }]
    }

    /// The scalars of an assignment's variable that a step shows, if its name, line and values are right.
    fn shows(&self, step: &Shown, assignment: &Assignment) -> Option<Range<usize>> {
        let scalars = locate(&assignment.ty, step.place.strip_prefix(&self.name(assignment))?)?;
        let cells = &assignment.cells[scalars.clone()];
        let values_agree = cells.iter().map(|cell| cell.map(|cell| cell.number.widened())).eq(step.values.clone());
        (values_agree && step.line == self.line(assignment)).then_some(scalars)
    }

    /// Matches a group with the steps that follow those in `matched`. Gives each way in which the group may have ended,
    /// or else the position of the step which does not fit.
    fn ends<'a>(
        &self,
        group: &[&'a Assignment],
        steps: &[Shown],
        mut matched: Vec<Match<'a>>,
    ) -> Result<Vec<Vec<Match<'a>>>, usize> {
        let mut missing: Vec<Vec<usize>> = group.iter().map(|assignment| assignment.written.clone()).collect();
        let mut ends = Vec::new();
        while let Some(step) = steps.get(matched.len()) {
            let shown = |(nth, assignment): (usize, &&Assignment)| Some((nth, self.shows(step, assignment)?));
            let Some((nth, scalars)) = group.iter().enumerate().find_map(shown) else { break };
            let repeats = scalars.clone().any(|scalar| !missing[nth].contains(&scalar));
            if repeats && !self.may_repeat(group[nth]) {
                break;
            }
            missing[nth].retain(|scalar| !scalars.contains(scalar));
            matched.push(Match { assignment: group[nth], scalars });
            if missing.iter().all(Vec::is_empty) {
                ends.push(matched.clone());
            }
        }
        if ends.is_empty() { Err(matched.len()) } else { Ok(ends) }
    }

    /// Whether a step may also show scalars that the assignment left as they were. After a write to a swizzle, and after
    /// a call with an `inout` argument, slangc describes more of the variable than has changed.
    fn may_repeat(&self, assignment: &Assignment) -> bool {
        self.program.language == Language::Slang && assignment.written.len() < assignment.cells.len()
    }

    /// slangc folds `x += 0` to a store of what was just loaded, and then removes that store.
    fn may_drop(&self, assignment: &Assignment) -> bool {
        let in_memory = [OUTPUTS, TILE].contains(&assignment.name.as_str());
        self.program.language == Language::Slang && in_memory && !assignment.changes
    }

    /// Gives a match for each step.
    pub fn check<'a>(&self, assignments: &'a [Assignment], steps: &[Shown]) -> Result<Vec<Match<'a>>, String> {
        // A step that repeats values may belong to this assignment or to the next, so all ways are kept, by their length.
        let mut ways: BTreeMap<usize, Vec<Match>> = BTreeMap::from([(0, Vec::new())]);
        for group in self.groups(assignments) {
            let mut misfit = 0;
            for way in std::mem::take(&mut ways).into_values() {
                if self.may_drop(group[0]) {
                    ways.entry(way.len()).or_insert_with(|| way.clone());
                }
                match self.ends(&group, steps, way) {
                    Ok(ends) => ways.extend(ends.into_iter().map(|way| (way.len(), way))),
                    Err(position) => misfit = misfit.max(position),
                }
            }
            if ways.is_empty() {
                let expected: Vec<String> = group.iter().map(|assignment| self.describe(assignment)).collect();
                return Err(format!("expected {}\n but the step is {:?}", expected.join(" and "), steps.get(misfit)));
            }
        }
        let longest = ways.into_values().next_back().unwrap();
        match steps.get(longest.len()) {
            Some(step) => Err(format!("the program has ended, but there is a step {step:?}")),
            None => Ok(longest),
        }
    }

    fn describe(&self, assignment: &Assignment) -> String {
        let values: Vec<Option<f64>> =
            assignment.cells.iter().map(|cell| cell.map(|cell| cell.number.widened())).collect();
        let line = self.line(assignment);
        let Assignment { written, cause, .. } = assignment;
        format!("`{}` = {values:?} on line {line}, with the scalars {written:?} set ({cause:?})", self.name(assignment))
    }
}
