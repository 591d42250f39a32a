//! What the checks found.

use std::fmt;

use serde::Serialize;

use crate::scenario::PassId;
use crate::values::lanes::LaneMask;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    StepLimit,
    DivergentBarrier,
    DataRace,
    LockstepRace,
    UndefinedLaneRead,
    UninitializedRead,
    OversizedShift,
    OutOfBounds,
    BadPartition,
    CaptureChangedResult,
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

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

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    pub severity: Severity,
    /// What happened the first time, in few enough words for a list.
    pub headline: String,
    /// The same in a sentence that stands alone.
    pub message: String,
    pub why: String,
    pub mend: String,
    /// The moments of the first time, earlier first.
    pub witnesses: Vec<Witness>,
    /// Every file and line involved, repeats included, in order.
    pub lines: Vec<(String, u32)>,
    /// The steps at which it happened.
    pub count: u64,
    /// The trace is a capture, and this comes from a simulation beside it.
    pub simulated: bool,
}

impl Finding {
    /// The file of the last witness, or else of the first line.
    pub fn file(&self) -> &str {
        let witnessed = self.witnesses.last().map(|witness| &witness.file);
        witnessed.or(self.lines.first().map(|(file, _)| file)).map_or("", String::as_str)
    }
}

/// One side of a finding.
#[derive(Clone, Debug)]
pub struct Witness {
    pub file: String,
    pub line: u32,
    /// Such as "lane 3 of wave 0 writes `tile[3]`".
    pub label: String,
    pub moment: Option<Moment>,
}

/// A step, named so that it can be found again once its workgroup is recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    pub pass: PassId,
    pub workgroup: u32,
    pub wave: u32,
    /// Among the steps of the wave, from 0.
    pub nth: u32,
    pub lanes: LaneMask,
}
