//! Tells how far a thread has come through its kernel, in a way that does not depend on how many steps that took.
//!
//! A thread's place is its site, together with its iteration of each loop around that site. So if a loop runs five times
//! in one run and three times in the other, the first three iterations correspond, and so does the code after the loop.

use std::cmp::Ordering;

use crate::kernel::{DebugInfo, LoopId, SiteId};

/// For each site of a kernel, the loops that it is in, outermost first.
pub struct LoopNests(Vec<Vec<LoopId>>);

/// The place of one thread.
#[derive(Clone, Default)]
pub struct Clock {
    /// This is `None` before the thread's first step.
    site: Option<SiteId>,
    /// For each loop around the site, how many times the thread has gone back to its start.
    iterations: Vec<u32>,
}

impl LoopNests {
    pub fn new(debug_info: &DebugInfo) -> Self {
        let nest = |site: usize| {
            let mut loops: Vec<LoopId> = debug_info.enclosing_loops(SiteId::new(site)).collect();
            loops.reverse();
            loops
        };
        Self((0..debug_info.sites.len()).map(nest).collect())
    }

    /// The number of loops that two sites are both in.
    fn common_depth(&self, first: SiteId, second: SiteId) -> usize {
        self.0[first.index()].iter().zip(&self.0[second.index()]).take_while(|(one, other)| one == other).count()
    }

    /// Moves a thread on to the site of its next step. Sites are in program order, so going back starts an iteration.
    pub fn advance(&self, clock: &mut Clock, site: SiteId) {
        if let Some(previous) = clock.site {
            clock.iterations.truncate(self.common_depth(previous, site));
            if site <= previous
                && let Some(innermost) = clock.iterations.last_mut()
            {
                *innermost += 1;
            }
        }
        clock.iterations.resize(self.0[site.index()].len(), 0);
        clock.site = Some(site);
    }

    pub fn compare(&self, first: &Clock, second: &Clock) -> Ordering {
        let depth = first.site.zip(second.site).map_or(0, |(one, other)| self.common_depth(one, other));
        first.iterations[..depth].cmp(&second.iterations[..depth]).then(first.site.cmp(&second.site))
    }
}
