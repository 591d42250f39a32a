//! What many accesses add up to, and which of them is the worst.

use std::cmp::Reverse;

use super::access::{AccessCost, StepAccess};
use crate::kernel::SiteId;
use crate::trace::{Moment, StepIndex, Trace};

/// One access that stands for others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorstAccess {
    pub cost: AccessCost,
    /// A site of the kernel of the moment's pass.
    pub site: SiteId,
    pub moment: Moment,
}

impl WorstAccess {
    /// Its step in a trace of the same scenario, if that has a step in its place which costs the same.
    pub fn find_in(&self, trace: &Trace) -> Option<StepIndex> {
        let step = trace.step(trace.find_step(&self.moment)?);
        let is_same = step.site_id == self.site && StepAccess::of(trace, &step)?.cost == self.cost;
        is_same.then_some(step.index)
    }
}

/// A wasteful access is worse than any other. Among equals, one in an early workgroup is likelier to be recorded.
fn rank(cost: AccessCost, workgroup: u32) -> impl Ord {
    (cost.is_wasteful(), cost.count, Reverse(workgroup))
}

/// Some accesses, all to shared memory or all to buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traffic {
    /// The most ways or lines of one access.
    pub most: u32,
    pub transactions: u64,
    /// The transactions that they would take at best.
    pub needed: u64,
    pub worst: WorstAccess,
}

impl Traffic {
    pub(super) fn of(access: WorstAccess) -> Self {
        let cost = access.cost;
        Self { most: cost.count, transactions: cost.transactions.into(), needed: cost.needed.into(), worst: access }
    }

    /// Adds these accesses to a sum, which may be empty so far.
    pub(super) fn add_to(self, sum: &mut Option<Self>) {
        let Some(sum) = sum else {
            *sum = Some(self);
            return;
        };
        sum.most = sum.most.max(self.most);
        sum.transactions += self.transactions;
        sum.needed += self.needed;
        if rank(self.worst.cost, self.worst.moment.workgroup) > rank(sum.worst.cost, sum.worst.moment.workgroup) {
            sum.worst = self.worst;
        }
    }

    /// Whether any of the accesses is wasteful.
    pub fn is_wasteful(&self) -> bool {
        self.worst.cost.is_wasteful()
    }

    /// The transactions beyond those that are needed.
    pub fn extra(&self) -> u64 {
        self.transactions - self.needed
    }
}
