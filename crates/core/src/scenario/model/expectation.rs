//! What the output of a run should be.

use std::borrow::Cow;
use std::sync::Arc;

use super::printout::{ExpectedPrintout, NO_VALUE};
use super::resource::{Resource, ResourceId};
use super::tolerance::Tolerance;
use super::transfer::BufferOffset;
use super::verdict::{Mismatch, Verdict, WrongValues};
use crate::texture::Texture;
use crate::values::layout::{Layout, PlacedScalar};
use crate::values::scalar::Number;

/// Two neighbours of a format are a whole step apart, though as floats they may be a little less.
const ALMOST_ONE: f64 = 0.99;

/// What a file expects its resources to hold after the last pass.
#[derive(Debug, Default)]
pub enum Expectation {
    #[default]
    Nothing,
    /// A scenario's `expect`, and the output of its `reference`.
    Values(Vec<ExpectedValues>),
    /// A Slang test's: the `printed` buffers are printed one value to a line, and the lines are matched.
    Printout { expected: ExpectedPrintout, printed: Vec<ResourceId> },
}

/// The values that are expected of one buffer. Its other values may be anything.
#[derive(Debug)]
pub struct ExpectedValues {
    pub buffer: ResourceId,
    pub scalars: ExpectedScalars,
    pub tolerance: Tolerance,
    /// In a texture, a value that lies between two of the format's matches both.
    pub texture: Option<Texture>,
}

#[derive(Debug)]
pub enum ExpectedScalars {
    /// Single numbers, between which there may be gaps.
    Listed(Vec<PlacedNumber>),
    /// The start of the buffer. Each scalar of `layout` that lies wholly within `bytes` is expected, and padding is not.
    Bytes { bytes: Vec<u8>, layout: Arc<Layout> },
}

/// A number, and its byte offset in a buffer.
#[derive(Clone, Copy, Debug)]
pub struct PlacedNumber {
    pub offset: u32,
    pub number: Number,
}

impl Expectation {
    /// Calls `visit` for each value that is expected by its place.
    pub fn for_each_place(&self, mut visit: impl FnMut(BufferOffset)) {
        let Self::Values(buffers) = self else { return };
        for expected in buffers {
            expected.scalars.for_each(|placed| visit(BufferOffset { buffer: expected.buffer, offset: placed.offset }));
        }
    }

    /// `contents` has the bytes of each of `resources`.
    pub fn judge(&self, resources: &[Resource], contents: &[Vec<u8>]) -> Verdict {
        match self {
            Self::Nothing => Verdict::default(),
            Self::Values(buffers) => {
                let mut verdict = Verdict::default();
                for expected in buffers {
                    expected.compare(&contents[expected.buffer.index()], &mut verdict);
                }
                verdict.finish()
            }
            Self::Printout { expected, printed } => expected.judge(printed, resources, contents),
        }
    }

    /// The places of all the wrong values, of which a `verdict` keeps only the first. `output` gives a buffer's bytes.
    pub fn wrong_values<'a>(&self, verdict: &Verdict, output: impl Fn(ResourceId) -> &'a [u8]) -> WrongValues {
        let mut wrong = WrongValues::new();
        if let Self::Values(buffers) = self {
            for expected in buffers {
                expected.for_each_unmet(output(expected.buffer), |unmet| {
                    wrong.entry(expected.buffer).or_default().push(unmet.offset);
                });
            }
        } else {
            for mismatch in verdict.mismatches.iter().filter(|mismatch| mismatch.actual != NO_VALUE) {
                wrong.entry(mismatch.resource).or_default().push(mismatch.offset);
            }
        }
        for offsets in wrong.values_mut() {
            offsets.sort_unstable();
            offsets.dedup();
        }
        wrong
    }
}

impl ExpectedScalars {
    pub fn count(&self) -> usize {
        match self {
            Self::Listed(numbers) => numbers.len(),
            Self::Bytes { bytes, layout } => match layout.runtime_array() {
                Some(array) if layout.size() <= bytes.len() as u64 => {
                    let len = layout.runtime_array_len(bytes.len());
                    let end = array.offset as usize + len as usize * array.list.stride as usize;
                    let rest = bytes.len().saturating_sub(end);
                    layout.scalar_count(len) as usize + count_within(&array.list.element, rest)
                }
                _ => count_within(layout, bytes.len()),
            },
        }
    }

    fn for_each(&self, mut visit: impl FnMut(PlacedNumber)) {
        match self {
            Self::Listed(numbers) => numbers.iter().copied().for_each(visit),
            // The bytes may end within an element, so one more is looked at than they hold.
            Self::Bytes { bytes, layout } => {
                layout.for_each_scalar(layout.runtime_array_len(bytes.len()) + 1, &mut |placed| {
                    if is_within(placed, bytes.len()) {
                        let PlacedScalar { offset, scalar } = placed;
                        visit(PlacedNumber { offset, number: scalar.read(bytes, offset as usize) });
                    }
                });
            }
        }
    }

    /// The buffer as it is expected. What is not listed is taken from `actual`.
    fn as_bytes(&self, actual: &[u8]) -> Cow<'_, [u8]> {
        match self {
            Self::Bytes { bytes, .. } => bytes.into(),
            Self::Listed(numbers) => {
                let mut bytes = actual.to_vec();
                for placed in numbers {
                    placed.number.write(&mut bytes, placed.offset as usize);
                }
                bytes.into()
            }
        }
    }
}

fn is_within(placed: PlacedScalar, len: usize) -> bool {
    placed.offset as usize + placed.scalar.bytes() as usize <= len
}

/// How many scalars outside a runtime array lie wholly in the first `len` bytes of a type.
fn count_within(layout: &Layout, len: usize) -> usize {
    let mut count = 0;
    layout.for_each_fixed_scalar(&mut |placed| count += usize::from(is_within(placed, len)));
    count
}

impl ExpectedValues {
    fn compare(&self, bytes: &[u8], verdict: &mut Verdict) {
        verdict.compared += self.scalars.count();
        self.for_each_unmet(bytes, |PlacedNumber { offset, number: expected }| {
            verdict.add_mismatch(|| Mismatch {
                resource: self.buffer,
                offset,
                expected: expected.to_string(),
                actual: expected.scalar.read(bytes, offset as usize).to_string(),
            });
        });
    }

    /// Calls `visit` with each expected value that `bytes` do not have.
    fn for_each_unmet(&self, bytes: &[u8], mut visit: impl FnMut(PlacedNumber)) {
        if let ExpectedScalars::Bytes { bytes: expected, .. } = &self.scalars
            && bytes.starts_with(expected)
        {
            return;
        }
        let mut expected_bytes = None;
        self.scalars.for_each(|placed| {
            if self.is_met(placed, bytes) {
                return;
            }
            if !self.tolerance.hidden_floats.is_empty() {
                let expected = expected_bytes.get_or_insert_with(|| self.scalars.as_bytes(bytes));
                if self.tolerance.matches_as_floats(placed.number.scalar, placed.offset, bytes, expected) {
                    return;
                }
            }
            visit(placed);
        });
    }

    fn is_met(&self, PlacedNumber { offset, number: expected }: PlacedNumber, bytes: &[u8]) -> bool {
        let actual = expected.scalar.read(bytes, offset as usize);
        if actual.matches(expected, self.tolerance.amount) {
            return true;
        }
        let Some(texture) = self.texture else { return false };
        let spacing = texture.format.spacing(texture.channel_at(offset), expected.to_f64());
        (actual.to_f64() - expected.to_f64()).abs() < spacing * ALMOST_ONE
    }
}
