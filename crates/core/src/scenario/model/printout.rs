//! Judges output as Slang's test runner does: it prints the buffers one value to a line, and matches the lines.

use std::ops::Range;
use std::sync::Arc;

use regex::Regex;

use super::resource::{Resource, ResourceId};
use super::verdict::{Mismatch, Verdict};
use crate::base::named::Named;
use crate::values::layout::{Layout, PlacedScalar};
use crate::values::scalar::{Number, Scalar, ScalarKind};

/// What a mismatch shows in place of a value, where one side has run out of lines.
pub(super) const NO_VALUE: &str = "nothing more";

/// The lines that a Slang test expects.
#[derive(Debug, Default)]
pub struct ExpectedPrintout {
    /// Whether values are printed in the buffer's own type. Otherwise they are 32-bit words in hexadecimal.
    pub is_typed: bool,
    pub lines: Vec<ExpectedLine>,
    /// Whether it is wrong for the printout to go on after the last expected line.
    pub is_exhaustive: bool,
}

/// One line of a file of expected output, or one FileCheck comment.
#[derive(Clone, Debug)]
pub struct ExpectedLine {
    pub text: Arc<str>,
    /// This is set only if the text contains a regular expression. One for each of a million values would be too slow.
    pub pattern: Option<Arc<Regex>>,
    pub placement: Placement,
}

/// Where an expected line must be, relative to the previous match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// It must be the very next line, as with `CHECK-NEXT`.
    Next,
    /// It may be any later line, as with `CHECK`.
    Later,
    /// It may be any line, as with `CHECK-DAG`.
    Anywhere,
    /// No later line may match, as with `CHECK-NOT`.
    Nowhere,
}

impl Named for Placement {
    const NAMES: &[(Self, &str)] = &[
        (Self::Later, "CHECK"),
        (Self::Next, "CHECK-NEXT"),
        (Self::Anywhere, "CHECK-DAG"),
        (Self::Nowhere, "CHECK-NOT"),
    ];
}

/// A line that Slang's test runner would print, and the place of its value.
struct PrintedLine {
    text: String,
    buffer: ResourceId,
    offset: u32,
}

impl ExpectedPrintout {
    /// Prints the `printed` buffers and matches the lines. `contents` has the bytes of each of `resources`.
    pub fn judge(&self, printed: &[ResourceId], resources: &[Resource], contents: &[Vec<u8>]) -> Verdict {
        if self.lines.is_empty() {
            return Verdict::default();
        }
        let mut lines = Vec::new();
        for &buffer in printed {
            self.print(buffer, &resources[buffer.index()].layout, &contents[buffer.index()], &mut lines);
        }
        self.match_lines(&lines)
    }

    fn print(&self, buffer: ResourceId, layout: &Layout, bytes: &[u8], lines: &mut Vec<PrintedLine>) {
        if self.is_typed {
            for PlacedScalar { offset, scalar } in layout.scalars(layout.runtime_array_len(bytes.len())) {
                let text = in_decimal(scalar.read(bytes, offset as usize));
                lines.push(PrintedLine { text, buffer, offset });
            }
        } else {
            for offset in (0..bytes.len()).step_by(size_of::<u32>()) {
                let text = format!("{:X}", Scalar::U32.read(bytes, offset).bits);
                lines.push(PrintedLine { text, buffer, offset: offset as u32 });
            }
        }
    }

    fn match_lines(&self, printed: &[PrintedLine]) -> Verdict {
        // If every line is expected, none can be skipped. Comparing them one to one then names each wrong line.
        let may_skip = self.lines.len() < printed.len();

        let mut verdict = Verdict { compared: self.lines.len(), ..Verdict::default() };
        let mut next = 0;
        for expected in &self.lines {
            let candidates = match expected.placement {
                Placement::Anywhere => 0..printed.len(),
                Placement::Nowhere => next..printed.len(),
                Placement::Later if may_skip => next..printed.len(),
                Placement::Later | Placement::Next => next..next + 1,
            };
            let found = expected.find(printed, candidates);

            let wrong_line = match (expected.placement, found) {
                (Placement::Nowhere, _) => found,
                (_, Some(_)) => None,
                (_, None) => Some(next),
            };
            if let Some(index) = wrong_line {
                verdict.add_mismatch(|| self.mismatch(printed, index, &expected.text));
            }
            if matches!(expected.placement, Placement::Next | Placement::Later) {
                next = found.unwrap_or(next) + 1;
            }
        }

        if self.is_exhaustive && next < printed.len() {
            verdict.add_mismatch(|| self.mismatch(printed, next, ""));
        }
        verdict.finish()
    }

    /// Describes the wrong line at `index`. If that is past the end, the mismatch is placed at the last value.
    fn mismatch(&self, printed: &[PrintedLine], index: usize, expected: &str) -> Mismatch {
        let actual = printed.get(index);
        let nearest = actual.or(printed.last());
        Mismatch {
            resource: nearest.map_or(ResourceId(0), |line| line.buffer),
            offset: nearest.map_or(0, |line| line.offset),
            expected: self.for_message(expected),
            actual: self.for_message(actual.map_or("", |line| &line.text)),
        }
    }

    /// The text of a line as a mismatch shows it.
    fn for_message(&self, text: &str) -> String {
        if text.is_empty() {
            NO_VALUE.into()
        } else if self.is_typed {
            text.into()
        } else {
            format!("0x{text}")
        }
    }
}

impl ExpectedLine {
    /// The index of the first of the `candidates` that matches. The range may reach past the end of the printout.
    fn find(&self, printed: &[PrintedLine], candidates: Range<usize>) -> Option<usize> {
        let end = candidates.end.min(printed.len());
        (candidates.start..end).find(|&index| self.matches(&printed[index].text))
    }

    /// The text must match a whole value, but may leave out leading zeros and the last decimals. So `1.5` matches
    /// `1.500000` and `1.534000`, and `1` matches `1.000000`, but neither `1.500000` nor `10`.
    fn matches(&self, value: &str) -> bool {
        if let Some(pattern) = &self.pattern {
            return pattern.is_match(value);
        }
        let leading_zeros = value.len() - value.trim_start_matches('0').len();
        (0..=leading_zeros).any(|skipped| self.matches_up_to_decimals(&value[skipped..]))
    }

    fn matches_up_to_decimals(&self, value: &str) -> bool {
        let Some((start, rest)) = value.split_at_checked(self.text.len()) else { return false };
        if !start.eq_ignore_ascii_case(&self.text) {
            return false;
        }
        if self.text.contains('.') {
            return rest.bytes().all(|digit| digit.is_ascii_digit());
        }
        match rest.strip_prefix('.') {
            Some(decimals) => decimals.bytes().all(|digit| digit == b'0'),
            None => rest.is_empty(),
        }
    }
}

/// A number as C's `%d` or `%f` prints it.
fn in_decimal(number: Number) -> String {
    match number.scalar.kind {
        ScalarKind::Float => format!("{:.6}", number.to_f64()).to_lowercase(),
        _ => number.to_integer().to_string(),
    }
}
