//! How version 1 stores the rules that allow and deny findings.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::FindingKind;

#[derive(Serialize, Deserialize)]
pub struct Rule {
    pub effect: Effect,
    pub source: RuleSource,
}

#[derive(Serialize, Deserialize)]
pub enum Effect {
    Allow(FindingKind),
    Deny(FindingKind),
    DenyWarnings,
}

#[derive(Serialize, Deserialize)]
pub enum RuleSource {
    Comment(Comment),
    Option,
    Scenario { file: String, line: u32 },
}

#[derive(Serialize, Deserialize)]
pub struct Comment {
    pub file: String,
    pub line: u32,
    pub covered_lines: RangeInclusive<u32>,
    pub reason: String,
    pub is_in_unused_function: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Mistake {
    pub comment: Comment,
    pub message: String,
}
