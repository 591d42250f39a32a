//! Arranges the findings of a trace cause first, with the findings and wrong outputs that follow from each.
//!
//! One finding is a consequence of another if the trace shows it: a value that the other has spoiled (`evidence`) is
//! among the origins of the index, lane number or branch that led to it (`search`). For example, a race gives a stale
//! count, and the count is an index that is out of bounds. Many kinds are also tied by their `witnesses` alone, which is
//! all that a check has to go by. A finding for which neither way finds a cause stands alone.

mod evidence;
mod search;
mod witnesses;

use self::evidence::Suspect;
use self::search::Search;
use self::witnesses::{leads_to, may_give_index};
use super::origins::{Input, writer_of};
use crate::trace::{Finding, FindingKind, Severity, Trace};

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

/// A finding in a list that has each cause before its consequences.
#[derive(Clone, Copy)]
pub struct ListedFinding<'t> {
    pub finding: &'t Finding,
    /// The finding that it follows from directly.
    pub cause: Option<&'t Finding>,
}

/// The findings of a trace in the order of [`group_by_cause`], for a report that has no groups.
pub fn list_by_cause(trace: &Trace) -> Vec<ListedFinding<'_>> {
    let findings = &trace.findings;
    let mut list = Vec::new();
    for group in groups_of_findings(trace, &suspects(trace)) {
        list.push(ListedFinding { finding: &findings[group.cause], cause: None });
        for Consequence { finding, cause } in group.consequences {
            list.push(ListedFinding { finding: &findings[finding], cause: Some(&findings[cause]) });
        }
    }
    list
}

/// Puts each finding of a trace into one group. The groups that have an error come first. The work is bounded, but may
/// take a few tenths of a second.
pub fn group_by_cause(trace: &Trace) -> Vec<CauseGroup> {
    let suspects = suspects(trace);
    let mut groups = groups_of_findings(trace, &suspects);
    if groups.is_empty() {
        return groups;
    }
    // Data that is not laid out as the kernel reads it can spoil any value, but shows at no step.
    let bad_layout = trace.findings.iter().position(|finding| finding.kind == FindingKind::DataInPadding);
    for output in recorded_wrong_outputs(trace) {
        let cause = Search::new(trace, &suspects).nearest_cause(vec![output.writer], |_| true);
        if let Some(cause) = cause.or(bad_layout)
            && let Some(group) = groups.iter_mut().find(|group| group.findings().any(|finding| finding == cause))
        {
            group.wrong_outputs.push(output);
        }
    }
    groups
}

fn suspects(trace: &Trace) -> Vec<Suspect<'_>> {
    trace.findings.iter().map(|finding| Suspect::new(trace, finding)).collect()
}

/// The groups, without their wrong outputs.
fn groups_of_findings(trace: &Trace, suspects: &[Suspect]) -> Vec<CauseGroup> {
    let causes = direct_causes(trace, suspects);
    let mut groups = Vec::new();
    for root in (0..causes.len()).filter(|&finding| causes[finding].is_none()) {
        let mut group = CauseGroup::alone(root);
        add_consequences(&mut group, root, &causes);
        groups.push(group);
    }
    // A warning that leads to an error takes the place of that error. An unwritten output is the last of all effects.
    groups.sort_by_key(|group| {
        let first_error = group.findings().filter(|&index| trace.findings[index].severity == Severity::Error).min();
        (first_error.is_none(), trace.findings[group.cause].kind == FindingKind::UnwrittenOutput, first_error)
    });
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
        let cause_by = |rule: fn(&Trace, &Finding, &Finding) -> bool| {
            (0..suspects.len())
                .find(|&other| may_be_cause(other) && rule(trace, suspects[other].finding, suspect.finding))
        };
        causes[finding] = cause_by(leads_to).or_else(|| {
            if !suspect.is_recorded() {
                return cause_by(may_give_index);
            }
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
