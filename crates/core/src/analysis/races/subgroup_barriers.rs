//! The order that subgroup barriers give to the lanes of one wave.
//!
//! A subgroup barrier involves only the lanes that are active at it, and order passes from one barrier to the next
//! through any lane that was at both:
//!
//! ```text
//! step 1  lane 0 writes
//! step 2  barrier of lanes 0 and 1     the write is ordered for lanes 0 and 1
//! step 3  barrier of lanes 1 and 2     lane 1 was at both, so it is now ordered for lane 2 as well
//! ```

use super::stamp::{AccessSet, Stamp};
use super::tables::MemoryClass;
use crate::values::lanes::{Lane, LaneMask};

/// What one subgroup barrier has ordered, in one class of memory.
#[derive(Clone, Copy)]
pub struct SubgroupBarrier {
    pub class: MemoryClass,
    /// The accesses that come before the barrier.
    pub accesses: AccessSet,
    /// The lanes whose later accesses come after those: the lanes at the barrier, and any that have since been at a
    /// barrier with one of them.
    pub ordered_for: LaneMask,
}

impl SubgroupBarrier {
    /// Whether this barrier gives all the order that another does.
    fn subsumes(&self, other: &Self) -> bool {
        self.class == other.class
            && self.accesses.steps >= other.accesses.steps
            && (other.accesses.lanes & !self.accesses.lanes).is_empty()
            && (other.ordered_for & !self.ordered_for).is_empty()
    }

    /// Whether it orders this class of memory for any of these lanes.
    #[inline]
    fn applies_to(&self, class: MemoryClass, lanes: LaneMask) -> bool {
        self.class == class && !(self.ordered_for & lanes).is_empty()
    }
}

/// The subgroup barriers of a wave that no later barrier has made redundant, earliest first.
///
/// When all lanes take part in every barrier, as is usual, this holds one entry for each class.
#[derive(Default)]
pub struct SubgroupBarriers {
    barriers: Vec<SubgroupBarrier>,
}

impl SubgroupBarriers {
    pub fn add(&mut self, new: SubgroupBarrier) {
        let mut any_extended = false;
        for old in &mut self.barriers {
            if old.applies_to(new.class, new.ordered_for) {
                any_extended |= !(new.ordered_for & !old.ordered_for).is_empty();
                old.ordered_for |= new.ordered_for;
            }
        }

        self.barriers.retain(|old| !new.subsumes(old));
        self.barriers.push(new);
        if any_extended {
            self.remove_subsumed();
        }
    }

    /// Removes each barrier that a later one subsumes.
    fn remove_subsumed(&mut self) {
        for index in (0..self.barriers.len()).rev() {
            let barrier = self.barriers[index];
            if self.barriers[index + 1..].iter().any(|later| later.subsumes(&barrier)) {
                self.barriers.remove(index);
            }
        }
    }

    #[inline]
    pub fn retain(&mut self, keep: impl Fn(&SubgroupBarrier) -> bool) {
        self.barriers.retain(keep);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.barriers.is_empty()
    }

    /// The accesses that these barriers put before the next step of at least one of `lanes`.
    #[inline]
    pub fn ordered_before(&self, class: MemoryClass, lanes: LaneMask) -> impl Iterator<Item = AccessSet> {
        let applying = self.barriers.iter().filter(move |barrier| barrier.applies_to(class, lanes));
        applying.map(|barrier| barrier.accesses)
    }

    /// Whether these barriers put an earlier access of the wave before the next step of a lane.
    ///
    /// It is kept out of line, so that the loop over the lanes of an access stays small.
    #[inline(never)]
    pub fn orders(&self, class: MemoryClass, earlier: Stamp, lane: Lane) -> bool {
        self.ordered_before(class, LaneMask::only(lane)).any(|accesses| accesses.contains(earlier))
    }
}
