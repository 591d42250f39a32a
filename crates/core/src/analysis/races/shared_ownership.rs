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
//!
//! Between most barriers a variable is only read, or only written. Reads alone cannot conflict, so they are just
//! listed, and make their claims only if a write comes before the next barrier.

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

/// Reads make their claims once so many offsets are listed, which keeps the list in the cache.
const MAX_LISTED_OFFSETS: usize = 1 << 14;

/// A read of one cell by each of some lanes, which has not made its claims.
struct ListedRead {
    lanes: LaneMask,
    first_thread: usize,
    /// Where its offsets are in the list.
    offsets: Range<usize>,
}

/// The claims on one shared variable since the last workgroup barrier.
pub struct SharedOwnership {
    /// The claim on each cell.
    claims: Vec<Claim>,
    /// Some cell has been claimed. Otherwise a barrier need not clear them.
    touched: bool,
    cell_shift: u32,
    /// These are empty once a cell has been claimed.
    listed_reads: Vec<ListedRead>,
    listed_offsets: Vec<u32>,
}

impl SharedOwnership {
    pub fn new(region: &Region) -> Self {
        Self {
            claims: vec![UNTOUCHED; region.cell_count()],
            touched: false,
            cell_shift: region.cell_shift,
            listed_reads: Vec::new(),
            listed_offsets: Vec::new(),
        }
    }

    /// Drops all claims.
    #[inline]
    pub fn clear(&mut self) {
        self.listed_reads.clear();
        self.listed_offsets.clear();
        if self.touched {
            self.claims.fill(UNTOUCHED);
            self.touched = false;
        }
    }

    /// Claims the cells of an access, and returns whether there was a conflict. `first_thread` is the number of the
    /// thread in lane 0.
    #[inline]
    pub fn claim(&mut self, footprint: &Footprint, access: &MemoryAccess, first_thread: u32) -> bool {
        let first_thread = first_thread as usize;
        let lanes = access.step.active;
        let offsets = access.addresses.offsets;
        if !self.touched {
            let start = self.listed_offsets.len();
            if !footprint.writes && footprint.is_one_cell() && start < MAX_LISTED_OFFSETS {
                self.listed_offsets.extend_from_slice(offsets);
                self.listed_reads.push(ListedRead { lanes, first_thread, offsets: start..start + offsets.len() });
                return false;
            }
            self.claim_listed_reads();
        }

        match (footprint.is_one_cell(), footprint.writes) {
            (true, true) => self.claim_row::<true>(offsets, lanes, first_thread),
            (true, false) => self.claim_row::<false>(offsets, lanes, first_thread),
            (false, true) => self.claim_footprints::<true>(footprint, access, first_thread),
            (false, false) => self.claim_footprints::<false>(footprint, access, first_thread),
        }
    }

    fn claim_listed_reads(&mut self) {
        self.touched = true;
        let mut reads = std::mem::take(&mut self.listed_reads);
        let offsets = std::mem::take(&mut self.listed_offsets);
        for read in reads.drain(..) {
            self.claim_row::<false>(&offsets[read.offsets], read.lanes, read.first_thread);
        }
        self.listed_reads = reads;
        self.listed_offsets = offsets;
        self.listed_offsets.clear();
    }

    /// Each of `lanes` claims the one cell at its offset.
    // Inlined, its loops would share registers with the rest of the check, and run slower.
    #[inline(never)]
    fn claim_row<const WRITES: bool>(&mut self, offsets: &[u32], lanes: LaneMask, first_thread: usize) -> bool {
        let mut conflict = false;
        for run in lanes.ranges() {
            let first_thread = first_thread + run.start;
            let offsets = &offsets[run];
            // Neighbouring lanes mostly touch neighbouring cells, and those are claimed a run at a time.
            if offsets[0] != OUT_OF_BOUNDS && are_consecutive(offsets, 1 << self.cell_shift) {
                let start = (offsets[0] >> self.cell_shift) as usize;
                conflict |= self.claim_cells::<WRITES>(start..start + offsets.len(), first_thread);
                continue;
            }
            for (thread, &offset) in (first_thread..).zip(offsets) {
                if offset != OUT_OF_BOUNDS {
                    let cell = (offset >> self.cell_shift) as usize;
                    conflict |= self.claim_cells::<WRITES>(cell..cell + 1, thread);
                }
            }
        }
        conflict
    }

    #[inline(never)]
    fn claim_footprints<const WRITES: bool>(
        &mut self,
        footprint: &Footprint,
        access: &MemoryAccess,
        first_thread: usize,
    ) -> bool {
        let mut conflict = false;
        footprint.for_each_cell(access, access.step.active, |lane, cell| {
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
