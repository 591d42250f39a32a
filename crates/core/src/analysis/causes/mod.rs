//! Arranges the findings of a trace cause first, with the findings and wrong outputs that follow from each.
//!
//! One finding is a consequence of another if the trace shows it: a value that the other has spoiled (`evidence`) is
//! among the origins of the index, lane number or branch that led to it (`search`). For example, a race gives a stale
//! count, and the count is an index that is out of bounds. Where the steps were not recorded, or the search ends at its
//! limit, a finding stands alone.

mod evidence;
mod search;

use self::evidence::Suspect;
use self::search::Search;
use super::origins::{Input, writer_of};
use crate::trace::{Severity, Trace};

/// Causes are sought for this many findings, and for this many wrong values of the output.
const MAX_TRACED_FINDINGS: usize = 24;
const MAX_TRACED_OUTPUTS: usize = 16;
/// The writers of the first so many wrong values are looked for, and those of as many more that are evenly spread.
const OUTPUT_SAMPLE: usize = 256;

/// A finding that follows from no other, and all that follows from it.
#[derive(Clone, Debug, PartialEq)]
pub struct CauseGroup {
    /// An index into the findings of the trace.
    pub cause: usize,
    /// Each comes after its own cause.
    pub consequences: Vec<Consequence>,
    /// The wrong values that were traced back to one of these findings. Others may follow from them too.
    pub wrong_outputs: Vec<WrongOutput>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Consequence {
    pub finding: usize,
    /// The finding that it follows from directly.
    pub cause: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WrongOutput {
    /// An index into the mismatches of the trace's verdict.
    pub mismatch: usize,
    /// The store that wrote it.
    pub writer: Input,
}

impl CauseGroup {
    pub fn alone(cause: usize) -> Self {
        Self { cause, consequences: Vec::new(), wrong_outputs: Vec::new() }
    }

    /// The cause, and then its consequences.
    pub fn findings(&self) -> impl Iterator<Item = usize> {
        std::iter::once(self.cause).chain(self.consequences.iter().map(|consequence| consequence.finding))
    }
}

/// Puts each finding of a trace into one group. The groups that have an error come first. The work is bounded, but may
/// take a few tenths of a second.
pub fn group_by_cause(trace: &Trace) -> Vec<CauseGroup> {
    let suspects: Vec<Suspect> = trace.findings.iter().map(|finding| Suspect::new(trace, finding)).collect();
    let causes = direct_causes(trace, &suspects);

    let mut groups = Vec::new();
    for root in (0..causes.len()).filter(|&finding| causes[finding].is_none()) {
        let mut group = CauseGroup::alone(root);
        add_consequences(&mut group, root, &causes);
        groups.push(group);
    }
    if !groups.is_empty() {
        for output in recorded_wrong_outputs(trace) {
            if let Some(cause) = Search::new(trace, &suspects).nearest_cause(vec![output.writer], |_| true)
                && let Some(group) = groups.iter_mut().find(|group| group.findings().any(|finding| finding == cause))
            {
                group.wrong_outputs.push(output);
            }
        }
    }
    groups.sort_by_key(|group| group.findings().all(|finding| trace.findings[finding].severity != Severity::Error));
    groups
}

/// For each finding, the one that it follows from. The later findings are taken first, so that of two that feed each
/// other in a loop, the earlier is the cause.
fn direct_causes(trace: &Trace, suspects: &[Suspect]) -> Vec<Option<usize>> {
    let mut causes: Vec<Option<usize>> = vec![None; suspects.len()];
    if suspects.len() < 2 {
        return causes;
    }
    let mut traced: Vec<usize> = (0..suspects.len().min(MAX_TRACED_FINDINGS)).collect();
    traced.sort_by_key(|&finding| suspects[finding].witnesses.iter().flatten().max().copied());

    for finding in traced.into_iter().rev() {
        let suspect = &suspects[finding];
        let may_be_cause =
            |other: usize| std::iter::successors(Some(other), |&next| causes[next]).all(|up| up != finding);
        let barrier =
            (0..suspects.len()).find(|&other| may_be_cause(other) && suspects[other].fails_to_order(trace, suspect));
        causes[finding] = barrier.or_else(|| {
            let mut search = Search::new(trace, suspects);
            let starts = search.preconditions(suspect);
            search.nearest_cause(starts, may_be_cause)
        });
    }
    causes
}

fn add_consequences(group: &mut CauseGroup, cause: usize, causes: &[Option<usize>]) {
    for finding in (0..causes.len()).filter(|&finding| causes[finding] == Some(cause)) {
        group.consequences.push(Consequence { finding, cause });
        add_consequences(group, finding, causes);
    }
}

/// Some of the wrong values that a recorded step wrote.
fn recorded_wrong_outputs(trace: &Trace) -> impl Iterator<Item = WrongOutput> {
    let mismatches = &trace.verdict.mismatches;
    let spread = (OUTPUT_SAMPLE..mismatches.len()).step_by(mismatches.len() / OUTPUT_SAMPLE + 1);
    let sample = (0..mismatches.len().min(OUTPUT_SAMPLE)).chain(spread);
    let recorded = sample.filter_map(move |mismatch| {
        let wrong = &mismatches[mismatch];
        let write = trace.last_write(wrong.resource, wrong.offset)?;
        Some(WrongOutput { mismatch, writer: writer_of(trace, write, wrong.offset) })
    });
    recorded.take(MAX_TRACED_OUTPUTS)
}
