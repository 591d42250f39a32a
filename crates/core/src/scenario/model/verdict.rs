//! The result of comparing a run's output with what its scenario expects.

use std::collections::BTreeMap;

use serde::Serialize;

use super::resource::ResourceId;

/// A verdict counts every wrong value, but keeps the details of only this many.
const MAX_KEPT_MISMATCHES: usize = 65_536;

/// Whether the output is right. Reports in JSON use these names in lower case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Pass,
    Fail,
    /// The scenario expects nothing.
    #[default]
    None,
}

/// Whether the output is right, and where it is not.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub outcome: Outcome,
    /// How many values were expected.
    pub compared: usize,
    /// How many of them are wrong.
    pub wrong: usize,
    /// The first of the wrong values, sorted by resource and offset.
    pub mismatches: Vec<Mismatch>,
}

/// For some buffers, the byte offsets of their wrong values in rising order.
pub type WrongValues = BTreeMap<ResourceId, Vec<u32>>;

/// One wrong value. The two values are text, because a Slang test may expect a pattern, or no value at all.
#[derive(Clone, Debug)]
pub struct Mismatch {
    pub resource: ResourceId,
    /// The byte offset in the resource.
    pub offset: u32,
    pub expected: String,
    pub actual: String,
}

impl Verdict {
    /// The mismatch at a byte offset of a resource, if the value there is wrong.
    pub fn mismatch(&self, resource: ResourceId, offset: u32) -> Option<&Mismatch> {
        let found =
            self.mismatches.binary_search_by_key(&(resource, offset), |mismatch| (mismatch.resource, mismatch.offset));
        found.ok().map(|index| &self.mismatches[index])
    }

    /// Counts a wrong value. `describe` is called only if the details will be kept, since formatting them is slow.
    pub(super) fn add_mismatch(&mut self, describe: impl FnOnce() -> Mismatch) {
        self.wrong += 1;
        if self.mismatches.len() < MAX_KEPT_MISMATCHES {
            self.mismatches.push(describe());
        }
    }

    /// Sets the outcome, once every value has been compared.
    pub(super) fn finish(mut self) -> Self {
        self.mismatches.sort_by_key(|mismatch| (mismatch.resource, mismatch.offset));
        self.outcome = if self.wrong == 0 { Outcome::Pass } else { Outcome::Fail };
        self
    }
}
