//! What the output of a run should be.

use super::printout::{ExpectedPrintout, NO_VALUE};
use super::resource::{Resource, ResourceId};
use super::verdict::{Mismatch, Verdict, WrongValues};
use crate::texture::Texture;
use crate::values::scalar::Number;

/// Two neighbours of a format are a whole step apart, though as floats they may be a little less.
const ALMOST_ONE: f64 = 0.99;

/// What a file expects its resources to hold after the last pass.
#[derive(Debug)]
pub enum Expectation {
    Nothing,
    /// A scenario's `expect`. Floats may be off by `tolerance`.
    Values {
        buffers: Vec<ExpectedValues>,
        tolerance: f64,
    },
    /// A Slang test's: the `printed` buffers are printed one value to a line, and the lines are matched.
    Printout {
        expected: ExpectedPrintout,
        printed: Vec<ResourceId>,
    },
}

/// The values that are expected of one buffer. Its other values may be anything.
#[derive(Debug)]
pub struct ExpectedValues {
    pub buffer: ResourceId,
    pub values: Vec<PlacedNumber>,
    /// In a texture, a value that lies between two of the format's matches both.
    pub texture: Option<Texture>,
}

/// A number, and its byte offset in a buffer.
#[derive(Clone, Copy, Debug)]
pub struct PlacedNumber {
    pub offset: u32,
    pub number: Number,
}

impl Expectation {
    /// The buffer and the byte offset of each value that is expected by its place.
    pub fn places(&self) -> impl Iterator<Item = (ResourceId, u32)> {
        let buffers = if let Self::Values { buffers, .. } = self { buffers.as_slice() } else { &[] };
        buffers.iter().flat_map(|expected| expected.values.iter().map(|placed| (expected.buffer, placed.offset)))
    }

    /// `contents` has the bytes of each of `resources`.
    pub fn judge(&self, resources: &[Resource], contents: &[Vec<u8>]) -> Verdict {
        match self {
            Self::Nothing => Verdict::default(),
            Self::Values { buffers, tolerance } => {
                let mut verdict = Verdict::default();
                for expected in buffers {
                    expected.compare(&contents[expected.buffer.index()], *tolerance, &mut verdict);
                }
                verdict.finish()
            }
            Self::Printout { expected, printed } => expected.judge(printed, resources, contents),
        }
    }

    /// The places of all the wrong values, of which a `verdict` keeps only the first. `output` gives a buffer's bytes.
    pub fn wrong_values<'a>(&self, verdict: &Verdict, output: impl Fn(ResourceId) -> &'a [u8]) -> WrongValues {
        let mut wrong = WrongValues::new();
        if let Self::Values { buffers, tolerance } = self {
            for expected in buffers {
                for unmet in expected.unmet(output(expected.buffer), *tolerance) {
                    wrong.entry(expected.buffer).or_default().push(unmet.offset);
                }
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

impl ExpectedValues {
    fn compare(&self, bytes: &[u8], tolerance: f64, verdict: &mut Verdict) {
        verdict.compared += self.values.len();
        for PlacedNumber { offset, number: expected } in self.unmet(bytes, tolerance) {
            verdict.add_mismatch(|| Mismatch {
                resource: self.buffer,
                offset,
                expected: expected.to_string(),
                actual: expected.scalar.read(bytes, offset as usize).to_string(),
            });
        }
    }

    /// The expected values that `bytes` do not have.
    fn unmet(&self, bytes: &[u8], tolerance: f64) -> impl Iterator<Item = PlacedNumber> {
        self.values.iter().copied().filter(move |&PlacedNumber { offset, number: expected }| {
            let actual = expected.scalar.read(bytes, offset as usize);
            let spacing = self
                .texture
                .map_or(0.0, |texture| texture.format.spacing(texture.channel_at(offset), expected.to_f64()));
            let is_rounded = (actual.to_f64() - expected.to_f64()).abs() < spacing * ALMOST_ONE;
            !actual.matches(expected, tolerance) && !is_rounded
        })
    }
}
