//! Finds the races and the indices out of bounds that do no harm, because the loaded value is thrown away.
//!
//! ```text
//! out[t] = select(0u, few[t], t < 4u);      lanes 4 and up read past the end, and then take the zero
//! ```
//!
//! The values of the doubted loads are followed as if they were undefined. An error stands if one reaches a sink. A
//! value that is computed from two of them names only the first, so the run is repeated without the errors that stand,
//! until no more do.

use std::collections::{HashMap, HashSet};

use crate::analysis::findings::{FindingKey, Findings};
use crate::analysis::leads::{BarrierInterval, Doubt, RacingLoad};
use crate::analysis::observer::{Context, LoadedScalar, TaintCause, TaintedUse, Tracker, Tracking};
use crate::kernel::SiteId;
use crate::trace::FindingKind;
use crate::values::scalar::WORD_BYTES;

const WHY_RACE: &str = "In this run the value that is read is thrown away, so the order makes no difference.";
const WHY_BOUNDS: &str = "In this run the value that is read is thrown away, so it makes no difference.";

pub struct DiscardedLoads {
    /// The errors that are still in doubt.
    doubted: Vec<Doubted>,
    /// The sites of their racing loads.
    sites: HashSet<SiteId>,
    has_run: bool,
}

struct Doubted {
    key: FindingKey,
    loads: HashSet<RacingLoad>,
    /// In the present run, one of its loads has been followed.
    is_followed: bool,
    /// In the present run, the value of one has reached a sink.
    is_used: bool,
}

impl DiscardedLoads {
    pub fn new(doubts: HashMap<FindingKey, Doubt>) -> Self {
        let mut doubted = Vec::new();
        for (key, Doubt { is_settled, loads }) in doubts {
            if !is_settled {
                doubted.push(Doubted { key, loads, is_followed: false, is_used: false });
            }
        }
        let sites = doubted.iter().flat_map(|doubted| &doubted.loads).map(|load| load.site).collect();
        Self { doubted, sites, has_run: false }
    }

    /// Drops the errors that the last run has shown to stand, and says whether another run could show more.
    pub fn needs_run(&mut self) -> bool {
        let count = self.doubted.len();
        self.doubted.retain(|doubted| !doubted.is_used);
        let may_show_more = !self.has_run || self.doubted.len() < count;
        self.has_run = true;
        may_show_more && !self.doubted.is_empty()
    }

    /// Turns the errors whose values were all thrown away into warnings.
    pub fn soften(self, findings: &mut Findings) {
        for Doubted { key, .. } in self.doubted.into_iter().filter(|doubted| doubted.is_followed) {
            findings.soften(&key, if key.kind == FindingKind::OutOfBounds { WHY_BOUNDS } else { WHY_RACE });
        }
    }

    /// A doubted race that a load within bounds is part of. Following its value serves all such races.
    fn race_of(&mut self, context: &Context, load: &LoadedScalar, offset: u32) -> Option<usize> {
        let site = load.site.filter(|site| self.sites.contains(site))?;
        let workgroup = context.workgroup;
        let now = BarrierInterval { workgroup: workgroup.index, barriers_passed: workgroup.barriers_passed };
        let mut first = None;
        for word in (offset / WORD_BYTES..).take(load.value.scalar.words() as usize) {
            for interval in [Some(now), None] {
                let racing = RacingLoad { pass: context.pass.id, site, word, interval };
                for (index, doubted) in self.doubted.iter_mut().enumerate() {
                    if !doubted.is_used && doubted.loads.contains(&racing) {
                        doubted.is_followed = true;
                        first.get_or_insert(index);
                    }
                }
            }
        }
        first
    }
}

impl Tracker for DiscardedLoads {
    fn tracking(&self) -> Tracking {
        Tracking::Loaded
    }

    fn pick_load(&mut self, context: &Context, load: &LoadedScalar) -> Option<usize> {
        if let Some(offset) = load.offset {
            return self.race_of(context, load, offset);
        }
        let subject = Some(load.variable.index());
        let key = FindingKey { subject, ..context.key(FindingKind::OutOfBounds, [load.location; 2]) };
        let index = self.doubted.iter().position(|doubted| doubted.key == key && !doubted.is_used)?;
        self.doubted[index].is_followed = true;
        Some(index)
    }

    fn tainted_use(&mut self, _: &mut Context, event: &TaintedUse) {
        if let TaintCause::Loaded(index) = event.source.cause {
            self.doubted[index].is_used = true;
        }
    }

    fn is_done(&self) -> bool {
        self.doubted.iter().all(|doubted| doubted.is_used)
    }
}
