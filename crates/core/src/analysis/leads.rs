//! What a run has seen that only another run can judge. Each lead calls for one of the `trackers`.

use std::collections::{HashMap, HashSet};

use super::findings::FindingKey;
use crate::kernel::SiteId;
use crate::scenario::PassId;

/// A race with more loads than this is taken to be real.
const MAX_RACING_LOADS: usize = 1 << 20;

#[derive(Default)]
pub struct Leads {
    /// A NaN or an infinity may have been stored.
    pub non_finite: bool,
    /// Some arithmetic had a questionable result.
    pub questionable: bool,
    /// The findings in which a result from outside a domain decides a branch. That branch may change nothing.
    pub(super) branches: HashSet<FindingKey>,
    /// An index into something other than a texture was out of bounds.
    pub bad_index: bool,
    /// The errors that may come only of loads whose values are thrown away.
    pub(super) doubts: HashMap<FindingKey, Doubt>,
}

/// What speaks for and against one error.
#[derive(Default)]
pub(super) struct Doubt {
    /// It has also happened in a way that does harm whatever becomes of the values.
    pub is_settled: bool,
    /// The loads of a race. An index out of bounds needs none, since its line and variable tell its loads.
    pub loads: HashSet<RacingLoad>,
}

/// Stands for all the loads of one word by one site. The race check remembers only two of them, and the rest race too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct RacingLoad {
    pub pass: PassId,
    pub site: SiteId,
    /// The index of the word in its region.
    pub word: u32,
    /// If there is one, only the loads in it race.
    pub interval: Option<BarrierInterval>,
}

/// What one workgroup does between two barriers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct BarrierInterval {
    pub workgroup: u32,
    pub barriers_passed: u32,
}

impl Leads {
    /// An error has happened in a way that does no harm if the value of a load is thrown away.
    pub(super) fn doubt(&mut self, key: FindingKey, load: Option<RacingLoad>) {
        let doubt = self.doubts.entry(key).or_default();
        doubt.is_settled |= doubt.loads.len() >= MAX_RACING_LOADS;
        if !doubt.is_settled {
            doubt.loads.extend(load);
        }
    }

    /// An error has happened in another way.
    pub(super) fn settle(&mut self, key: FindingKey) {
        self.doubts.entry(key).or_default().is_settled = true;
    }

    /// Takes in the leads of other workgroups.
    pub(super) fn append(&mut self, other: Self) {
        self.non_finite |= other.non_finite;
        self.questionable |= other.questionable;
        self.branches.extend(other.branches);
        self.bad_index |= other.bad_index;
        for (key, added) in other.doubts {
            let doubt = self.doubts.entry(key).or_default();
            doubt.loads.extend(added.loads);
            doubt.is_settled |= added.is_settled || doubt.loads.len() > MAX_RACING_LOADS;
        }
    }
}
