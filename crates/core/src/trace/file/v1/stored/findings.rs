//! How version 1 stores what the checks found.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Rule;

#[derive(Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub severity: Severity,
    pub headline: String,
    pub message: String,
    pub why: String,
    pub mend: String,
    pub witnesses: Vec<Witness>,
    /// Each is the name of a file and a line in it.
    pub lines: Vec<(String, u32)>,
    pub count: u64,
    pub simulated: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub made_up_inputs: Vec<MadeUpInput>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<Rule>,
    /// The passes in which it happened, apart from those that a witness names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_passes: Vec<Occurrence>,
}

#[derive(Serialize, Deserialize)]
pub struct Occurrence {
    pub pass: u32,
    pub moment: Option<Moment>,
}

#[derive(Serialize, Deserialize)]
pub enum MadeUpInput {
    Contents(String),
    Length(String),
}

#[derive(Serialize, Deserialize)]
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
    NonFinite,
    UndefinedArithmetic,
    UndefinedWaveOperation,
    IntegerOverflow,
    UnorderedAtomics,
    MissingCoherent,
    CrossWorkgroupWait,
    DeviceLimit,
    DataInPadding,
    UnwrittenOutput,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Serialize, Deserialize)]
pub struct Witness {
    pub file: String,
    pub line: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<Range<usize>>,
    pub label: String,
    pub moment: Option<Moment>,
}

#[derive(Serialize, Deserialize)]
pub struct Moment {
    pub pass: u32,
    pub workgroup: u32,
    pub wave: u32,
    pub nth: u32,
    pub lanes: u128,
}
