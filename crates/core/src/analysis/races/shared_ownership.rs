//! A cheap proof that a shared variable has no race.
//!
//! Between two workgroup barriers, each thread claims the cells that it touches. A cell may have one owner, or any
//! number of readers. Anything else is a conflict:
//!
//! | The cell is | A read by thread T leaves it | A write by thread T leaves it |
//! |---|---|---|
//! | untouched | read by T | written by T |
//! | read by T | read by T | written by T |
//! | written by T | written by T | written by T |
//! | read by another, or by many | read by many | in conflict |
//! | written by another | in conflict | in conflict |
//!
//! A claim takes two bytes where a shadow cell takes 36, and a row of lanes is a few vector instructions. But a claim
//! cannot say who raced, or whether atomics ordered the accesses, so after a conflict the pass runs again with shadows.

use std::ops::Range;

use super::footprint::Footprint;
use crate::analysis::observer::{MemoryAccess, OUT_OF_BOUNDS, Region};
use crate::values::lanes::{LaneMask, are_consecutive};

/// The number of a thread, counted from 1, and below it the [`WRITTEN`] bit.
type Claim = u16;

const WRITTEN: Claim = 1;
const UNTOUCHED: Claim = 0;
/// This is a read by a thread with a number that no real thread has.
const READ_BY_MANY: Claim = !WRITTEN;

/// The claims on one shared variable since the last workgroup barrier.
pub struct SharedOwnership {
    /// The claim on each cell.
    claims: Vec<Claim>,
    /// Some cell has been claimed. Otherwise a barrier need not clear them.
    touched: bool,
}

impl SharedOwnership {
    pub fn new(region: &Region) -> Self {
        Self { claims: vec![UNTOUCHED; region.cell_count()], touched: false }
    }

    /// Drops all claims.
    #[inline]
    pub fn clear(&mut self) {
        if self.touched {
            self.claims.fill(UNTOUCHED);
            self.touched = false;
        }
    }

    /// Claims the cells of an access, and returns whether there was a conflict. `first_thread` is the number of the
    /// thread in lane 0.
    #[inline]
    pub fn claim(&mut self, footprint: &Footprint, access: &MemoryAccess, first_thread: u32) -> bool {
        if footprint.writes {
            self.claim_access::<true>(footprint, access, first_thread as usize)
        } else {
            self.claim_access::<false>(footprint, access, first_thread as usize)
        }
    }

    // Inlined, its loops would share registers with the rest of the check, and run slower.
    #[inline(never)]
    fn claim_access<const WRITES: bool>(
        &mut self,
        footprint: &Footprint,
        access: &MemoryAccess,
        first_thread: usize,
    ) -> bool {
        self.touched = true;
        let mut conflict = false;
        let mut scattered = access.step.active;

        // Neighbouring lanes mostly touch neighbouring cells, and those are claimed a run at a time.
        if footprint.is_one_cell() {
            for lanes in access.step.active.ranges() {
                let offsets = &access.addresses.offsets[lanes.clone()];
                if offsets[0] != OUT_OF_BOUNDS && are_consecutive(offsets, 1 << footprint.cell_shift) {
                    let start = (offsets[0] >> footprint.cell_shift) as usize;
                    conflict |= self.claim_cells::<WRITES>(start..start + offsets.len(), first_thread + lanes.start);
                    scattered = scattered & !LaneMask::range(lanes.start as u32..lanes.end as u32);
                }
            }
        }

        footprint.for_each_cell(access, scattered, |lane, cell| {
            conflict |= self.claim_cells::<WRITES>(cell..cell + 1, first_thread + lane.index());
        });
        conflict
    }

    /// Consecutive threads claim consecutive cells. Returns whether there was a conflict.
    ///
    /// The loop uses `|` and `&` in place of `||` and `&&`: with no branch in it, the compiler can vectorize it.
    #[inline(always)]
    fn claim_cells<const WRITES: bool>(&mut self, cells: Range<usize>, first_thread: usize) -> bool {
        let mut conflict = false;
        let mut thread = first_thread as Claim;
        for claim in &mut self.claims[cells] {
            let read_by_thread = thread << 1;
            let written_by_thread = read_by_thread | WRITTEN;
            let is_owner = *claim | WRITTEN == written_by_thread;
            let may_own = is_owner | (*claim == UNTOUCHED);

            if WRITES {
                conflict |= !may_own;
                *claim = written_by_thread;
            } else {
                conflict |= !is_owner & (*claim & WRITTEN != 0);
                *claim = if may_own { *claim | read_by_thread } else { READ_BY_MANY };
            }
            thread = thread.wrapping_add(1);
        }
        conflict
    }
}
