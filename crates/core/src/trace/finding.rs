//! Findings: the faults that the checks report, such as a data race, in the form in which a trace keeps them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;

use serde::Serialize;

use super::source_line::SourceLine;
use crate::base::finding_kind::FindingKind;
use crate::scenario::PassId;
use crate::scenario::policy::Rule;
use crate::values::lanes::LaneMask;

/// An error makes a run fail, and a warning does not. Errors sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One fault in a kernel. However often it happened, it is one finding, whose words describe the first occurrence.
#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    pub severity: Severity,
    /// What happened, in few enough words for a list.
    pub headline: String,
    /// What happened, in a sentence that stands alone.
    pub message: String,
    /// Why that is a fault.
    pub why: String,
    /// How to change the kernel.
    pub fix: String,
    /// The events that make up the first occurrence, earlier first.
    pub witnesses: Vec<Witness>,
    /// The lines of every occurrence, sorted.
    pub lines: Vec<SourceLine>,
    /// The number of steps at which it happened.
    pub count: u64,
    /// The passes in which it happened, each with the step that first shows it there. A finding about a whole pass has
    /// no such step.
    pub passes: BTreeMap<PassId, Option<Moment>>,
    /// The trace is a GPU capture, and this finding comes from a simulation of the same kernel.
    pub simulated: bool,
    /// The inputs that no file gave, and that can decide whether the finding happens.
    pub made_up_inputs: BTreeSet<MadeUpInput>,
    /// The rule that allowed it, or that made an error of it.
    pub rule: Option<Rule>,
}

/// An input that Lanescope chose. In JSON it is an object such as `{ "part": "length", "name": "sums" }`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase", tag = "part", content = "name")]
pub enum MadeUpInput {
    /// What a buffer or one of its fields holds, such as `params.count`.
    Contents(String),
    /// The length of a buffer.
    Length(String),
}

impl fmt::Display for MadeUpInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Contents(name) => write!(f, "`{name}`"),
            Self::Length(name) => write!(f, "the length of `{name}`"),
        }
    }
}

impl Finding {
    /// The passes that some witnesses name, each with the step of its last witness.
    pub(crate) fn passes_of(witnesses: &[Witness]) -> BTreeMap<PassId, Option<Moment>> {
        witnesses.iter().filter_map(|witness| witness.moment).map(|moment| (moment.pass, Some(moment))).collect()
    }

    /// Adds the passes of a repeat. A pass that is known keeps its step.
    pub(crate) fn add_passes_of(&mut self, repeat: &Self) {
        for (&pass, &moment) in &repeat.passes {
            self.passes.entry(pass).or_insert(moment);
        }
    }

    /// The file of the last witness, or else of the first line. It is empty if there is neither.
    pub fn file(&self) -> &str {
        if let Some(witness) = self.witnesses.last() {
            return &witness.file;
        }
        self.lines.first().map_or("", |first| &first.file)
    }

    /// The numbers of the finding's lines, whichever files they are in.
    pub fn line_numbers(&self) -> impl Iterator<Item = u32> {
        self.lines.iter().map(|place| place.line)
    }

    /// The numbers of the finding's lines in one file.
    pub fn lines_in(&self, file: &str) -> impl Iterator<Item = u32> {
        self.lines.iter().filter(move |place| place.file == file).map(|place| place.line)
    }

    /// Whether any of `lines` is among the finding's own.
    pub fn involves_any(&self, lines: &[SourceLine]) -> bool {
        self.lines.iter().any(|line| lines.contains(line))
    }
}

/// One event that shows a fault. A race has two witnesses: one for each access.
#[derive(Clone, Debug)]
pub struct Witness {
    pub file: String,
    pub line: u32,
    /// The bytes of that line that hold the faulty expression, if they are known.
    pub span: Option<Range<usize>>,
    /// What happened there, such as "lane 3 of wave 0 writes `tile[3]`".
    pub label: String,
    /// When it happened, if that is known.
    pub moment: Option<Moment>,
}

impl Witness {
    pub fn source_line(&self) -> SourceLine {
        SourceLine { file: self.file.clone(), line: self.line }
    }
}

/// Names a step without using its index in the trace.
///
/// The checks see every workgroup, but a trace records only some. A moment stays valid when the kernel is run again
/// to record another workgroup, so the step can then be found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    pub pass: PassId,
    pub workgroup: u32,
    /// The wave's number in its workgroup.
    pub wave: u32,
    /// The step's position among the steps of that wave, from 0.
    pub nth: u32,
    /// The lanes that are involved.
    pub lanes: LaneMask,
}
