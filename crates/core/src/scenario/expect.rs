//! What the output should be, and the verdict on what it is.

use std::sync::Arc;

use regex::Regex;
use serde::Serialize;

use super::bind::Binder;
use super::data::{self, Cells};
use super::json::{Kind, Node};
use super::{ResourceId, Scenario, contents};
use crate::base::error::{Result, counted};
use crate::values::scalar::{Number, Scalar, ScalarKind};

/// Allows for rounding in sums that devices take in different orders.
const DEFAULT_TOLERANCE: f64 = 1e-5;
/// A verdict counts every wrong value, and keeps this many.
const KEPT_MISMATCHES: usize = 65_536;

#[derive(Debug)]
pub enum Expectation {
    Nothing,
    Values {
        buffers: Vec<(ResourceId, Cells)>,
        tolerance: f64,
    },
    /// A Slang test's: the buffers are printed a value a line, and the lines are matched.
    Printout(Printout, Vec<ResourceId>),
}

#[derive(Debug, Default)]
pub struct Printout {
    /// By the buffer's type, as against in hexadecimal words.
    pub typed: bool,
    pub checks: Vec<Check>,
    /// No line may be left over.
    pub exhaustive: bool,
}

#[derive(Clone, Debug)]
pub struct Check {
    pub text: Arc<str>,
    /// Only if the text has a regular expression in it, since one for each of a million values would be too many.
    pub pattern: Option<Arc<Regex>>,
    pub place: Placement,
}

impl Check {
    /// It must match a whole value, though it may leave out leading zeros and the last decimals.
    fn matches(&self, value: &str) -> bool {
        if let Some(pattern) = &self.pattern {
            return pattern.is_match(value);
        }
        let zeros = value.len() - value.trim_start_matches('0').len();
        let mut ends = (0..=zeros).filter_map(|skipped| value[skipped..].split_at_checked(self.text.len()));
        ends.any(|(start, rest)| {
            let rest_is = match rest.strip_prefix('.') {
                _ if self.text.contains('.') => rest.bytes().all(|digit| digit.is_ascii_digit()),
                Some(decimals) => decimals.bytes().all(|digit| digit == b'0'),
                None => rest.is_empty(),
            };
            rest_is && start.eq_ignore_ascii_case(&self.text)
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// On the very next line.
    Next,
    /// On any later line.
    Later,
    /// On any line.
    Anywhere,
    /// On no later line.
    Nowhere,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Pass,
    Fail,
    /// Nothing is expected.
    #[default]
    None,
}

#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub outcome: Outcome,
    /// How many values were expected.
    pub compared: usize,
    /// How many of them are wrong.
    pub wrong: usize,
    /// In order of buffer and offset.
    pub mismatches: Vec<Mismatch>,
}

#[derive(Clone, Debug)]
pub struct Mismatch {
    // RENAME resource
    pub buffer: ResourceId,
    pub offset: u32,
    pub expected: String,
    pub actual: String,
}

pub fn read(root: &Node, binder: &mut Binder) -> Result<Expectation> {
    let (mut buffers, mut tolerance) = (Vec::new(), root.get("tolerance"));
    for (name, node) in root.entries_of("expect")? {
        if name.key() == "tolerance" && binder.find(name, "tolerance").is_err() {
            if tolerance.replace(node).is_some() {
                return Err(name.error("`tolerance` is given twice"));
            }
            continue;
        }
        let buffer = binder.find(name, name.key())?;
        binder.buffers[buffer].output = true;
        let layout = &binder.layout_of(buffer, name.key()).clone();
        let size = binder.contents[buffer.index()].len();
        let too_much = || {
            let has = counted(layout.tail_len(size), "element");
            let error = node.error(format!("more is expected of `{}` than its {has}", name.key()));
            error.help("give the buffer a larger \"count\"")
        };
        let by_field = || data::lay(node, layout, 0).is_ok();
        let cells = if matches!(node.kind, Kind::Object(_)) && !contents::is_data(node, layout)? && !by_field() {
            if layout.tail().is_some() && node.get("count").map_or(Ok(0), Node::u32)? > layout.tail_len(size) {
                return Err(too_much());
            }
            let mut built = contents::build(node, layout, Some(layout.tail_len(size)), &binder.context)?;
            binder.remarks.append(&mut built.remarks);
            let all = || {
                layout
                    .leaves(layout.tail_len(built.bytes.len()))
                    .into_iter()
                    .map(|(at, scalar)| (at, scalar.read(&built.bytes, at as usize)))
            };
            built
                .given
                .filter(|_| node.get("count").is_none() && node.get("fill").is_none())
                .unwrap_or_else(|| all().collect())
        } else {
            data::lay(node, layout, 0)?.cells
        };
        if cells.iter().any(|(offset, _)| *offset as usize >= size) {
            return Err(too_much());
        }
        buffers.extend((!cells.is_empty()).then_some((buffer, cells)));
    }
    let tolerance = match tolerance {
        Some(node) if node.f64()?.is_nan() || node.f64()? < 0.0 => {
            return Err(node.error("a tolerance cannot be negative"));
        }
        node => node.map_or(Ok(DEFAULT_TOLERANCE), Node::f64)?,
    };
    Ok(if buffers.is_empty() { Expectation::Nothing } else { Expectation::Values { buffers, tolerance } })
}

impl Verdict {
    fn note(&mut self, mismatch: impl FnOnce() -> Mismatch) {
        self.wrong += 1;
        if self.mismatches.len() < KEPT_MISMATCHES {
            self.mismatches.push(mismatch());
        }
    }

    pub fn mismatch(&self, buffer: ResourceId, offset: u32) -> Option<&Mismatch> {
        let index =
            self.mismatches.binary_search_by_key(&(buffer, offset), |mismatch| (mismatch.buffer, mismatch.offset));
        index.ok().map(|index| &self.mismatches[index])
    }
}

/// A line that Slang's test runner would print.
struct Line {
    text: String,
    buffer: ResourceId,
    offset: u32,
}

fn printed(number: Number) -> String {
    match number.scalar.kind {
        ScalarKind::Float => format!("{:.6}", number.to_f64()).to_lowercase(),
        _ => number.to_integer().to_string(),
    }
}

impl Scenario {
    pub fn judge(&self, contents: &[Vec<u8>]) -> Verdict {
        let mut verdict = Verdict::default();
        match &self.expectation {
            Expectation::Nothing => return verdict,
            Expectation::Printout(printout, _) if printout.checks.is_empty() => return verdict,
            Expectation::Printout(printout, buffers) => {
                printout.judge(&self.print(buffers, printout.typed, contents), &mut verdict)
            }
            Expectation::Values { buffers, tolerance } => {
                for (buffer, offset, expected) in
                    buffers.iter().flat_map(|(buffer, cells)| cells.iter().map(|(at, number)| (*buffer, *at, *number)))
                {
                    let actual = expected.scalar.read(&contents[buffer.index()], offset as usize);
                    verdict.compared += 1;
                    if !actual.matches(expected, *tolerance) {
                        verdict.note(|| Mismatch {
                            buffer,
                            offset,
                            expected: expected.to_string(),
                            actual: actual.to_string(),
                        });
                    }
                }
            }
        }
        verdict.mismatches.sort_by_key(|mismatch| (mismatch.buffer, mismatch.offset));
        verdict.outcome = if verdict.wrong == 0 { Outcome::Pass } else { Outcome::Fail };
        verdict
    }

    fn print(&self, buffers: &[ResourceId], typed: bool, contents: &[Vec<u8>]) -> Vec<Line> {
        let mut lines = Vec::new();
        for &buffer in buffers {
            let (layout, bytes) = (&self.buffers[buffer].layout, &contents[buffer.index()]);
            let words = || (0..bytes.len() as u32).step_by(4).map(|offset| (offset, Scalar::U32)).collect();
            for (offset, scalar) in if typed { layout.leaves(layout.tail_len(bytes.len())) } else { words() } {
                let number = scalar.read(bytes, offset as usize);
                lines.push(Line {
                    text: if typed { printed(number) } else { format!("{:X}", number.bits) },
                    buffer,
                    offset,
                });
            }
        }
        lines
    }
}

impl Printout {
    fn judge(&self, lines: &[Line], verdict: &mut Verdict) {
        let mismatch = |at: usize, expected: &str| {
            let (buffer, offset) =
                lines.get(at).or(lines.last()).map_or((ResourceId(0), 0), |line| (line.buffer, line.offset));
            let base = if self.typed { "" } else { "0x" };
            let actual = lines.get(at).map_or("nothing more".into(), |line| format!("{base}{}", line.text));
            Mismatch {
                buffer,
                offset,
                expected: if expected.is_empty() { "nothing more".into() } else { format!("{base}{expected}") },
                actual,
            }
        };
        // With a check for every line, none can be skipped, and each wrong line can be named.
        let in_step = self.checks.len() >= lines.len();
        let mut next = 0;
        for check in &self.checks {
            let find = |range: std::ops::Range<usize>| {
                range.take_while(|&at| at < lines.len()).find(|&at| check.matches(&lines[at].text))
            };
            verdict.compared += 1;
            let wrong = match check.place {
                Placement::Anywhere => find(0..lines.len()).is_none().then_some(next),
                Placement::Nowhere => find(next..lines.len()),
                Placement::Next | Placement::Later => {
                    let found =
                        find(next..if check.place == Placement::Later && !in_step { lines.len() } else { next + 1 });
                    next = found.unwrap_or(next) + 1;
                    found.is_none().then_some(next - 1)
                }
            };
            wrong.into_iter().for_each(|at| verdict.note(|| mismatch(at, &check.text)));
        }
        if self.exhaustive && next < lines.len() {
            verdict.note(|| mismatch(next, ""));
        }
    }
}
