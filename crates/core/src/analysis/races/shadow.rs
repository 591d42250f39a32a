//! Shadow memory, and the quick test that runs for every lane of every access.
//!
//! Each cell remembers its last write and two of its reads. If the region has atomics, the cell also remembers two
//! atomic writes and two atomic reads. A new access is compared with those that it could race with, and each pair that
//! barriers do not order becomes a [`Suspect`].

use bytemuck::Zeroable;

use super::barrier_order::{BarrierOrder, OrderView};
use super::footprint::Footprint;
use super::stamp::Stamp;
use crate::analysis::observer::{Address, MemoryAccess, Region};
use crate::kernel::{DebugInfo, Scope};
use crate::values::lanes::LaneMask;

/// Whether an access changes memory. An atomic that both reads and writes counts as a write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Read,
    Write,
}

/// One of the two accesses of a [`Suspect`].
#[derive(Clone, Copy)]
pub struct SuspectAccess {
    pub stamp: Stamp,
    pub direction: Direction,
}

/// An earlier access and the present one, which may race.
pub struct Suspect {
    pub earlier: SuspectAccess,
    pub now: SuspectAccess,
    /// The cell that both touch.
    pub address: Address,
}

/// Two accesses of a kind that does not race with itself, such as two reads.
///
/// Any number of threads may read a cell, but two stamps are enough to find a race with a later write. With one, the
/// writer could be that very reader, and the others would be missed.
#[derive(Clone, Copy, Zeroable)]
pub struct StampPair {
    /// The first access that is not yet ordered before what the workgroup does now.
    pub first: Stamp,
    /// Another such access, from a different wave if there is one.
    pub second: Stamp,
}

impl StampPair {
    #[inline(always)]
    pub fn remember(&mut self, now: Stamp, order: &OrderView) {
        if order.is_before(self.first, now) {
            self.first = now;
        } else if self.second.packed_wave == self.first.packed_wave || order.is_before(self.second, now) {
            self.second = now;
        }
    }

    /// The same for atomics whose scopes may differ. The narrowest is always kept, since it races with the most.
    fn remember_narrowest(&mut self, now: Stamp, order: &OrderView, debug_info: &DebugInfo) {
        let scope_of = |stamp: Stamp| stamp.atomic_scope(debug_info).unwrap_or(Scope::Device);
        let candidates = [now, self.second, self.first];
        self.remember(now, order);
        for candidate in candidates {
            if scope_of(candidate) < scope_of(self.first).min(scope_of(self.second)) {
                self.second = candidate;
            }
        }
    }
}

/// The loads and stores that a cell remembers.
struct PlainCell<'c> {
    write: &'c mut Stamp,
    /// There are none until the region is first loaded from.
    reads: Option<&'c mut StampPair>,
}

/// The atomics that a cell remembers.
#[derive(Clone, Copy, Zeroable)]
struct AtomicCell {
    writes: StampPair,
    reads: StampPair,
}

/// What has happened to each cell of one region.
#[derive(Default)]
pub struct Shadow {
    /// The last store to each cell. This is empty if the kernel never writes the region.
    writes: Vec<Stamp>,
    /// The loads are kept apart, since an output that is never loaded then takes a third of the memory.
    reads: Vec<StampPair>,
    /// This is empty if the kernel has no atomic on the region.
    atomic: Vec<AtomicCell>,
}

/// The lanes of an access that do the same thing, and what is needed to enter them in a shadow.
pub struct ShadowAccess<'s> {
    pub access: &'s MemoryAccess<'s>,
    pub lanes: LaneMask,
    pub direction: Direction,
    pub footprint: &'s Footprint,
    pub order: &'s BarrierOrder,
    pub debug_info: &'s DebugInfo,
}

impl Shadow {
    /// The memory comes zeroed from the allocator, so the cells of a large buffer cost nothing until they are touched.
    pub fn new(region: &Region) -> Self {
        let plain_cells = if region.written { region.cell_count() } else { 0 };
        let atomic_cells = if region.atomic { region.cell_count() } else { 0 };
        Self {
            writes: bytemuck::zeroed_vec(plain_cells),
            reads: Vec::new(),
            atomic: bytemuck::zeroed_vec(atomic_cells),
        }
    }

    /// Enters an access, and adds the earlier ones that it may race with to `suspects`.
    #[inline(always)]
    pub fn record(&mut self, entry: &ShadowAccess, suspects: &mut Vec<Suspect>) {
        // Each call is inlined with its constants, so each common kind of access has a loop with no test of its kind.
        let footprint = entry.footprint;
        if self.reads.is_empty() && entry.direction == Direction::Read && !footprint.atomic {
            self.reads = bytemuck::zeroed_vec(self.writes.len());
        }
        let mode = Mode { direction: entry.direction, atomic: footprint.atomic, strict: false, has_atomic_cells: true };
        let plain = Mode { atomic: false, has_atomic_cells: false, ..mode };
        if footprint.strict {
            self.record_as(Mode { strict: true, ..mode }, entry, suspects);
        } else if !self.atomic.is_empty() {
            self.record_as(mode, entry, suspects);
        } else if mode.direction == Direction::Write {
            self.record_as(Mode { direction: Direction::Write, ..plain }, entry, suspects);
        } else {
            self.record_as(Mode { direction: Direction::Read, ..plain }, entry, suspects);
        }
    }

    #[inline(always)]
    fn record_as(&mut self, mode: Mode, entry: &ShadowAccess, suspects: &mut Vec<Suspect>) {
        let ShadowAccess { access, lanes, footprint, debug_info, .. } = *entry;
        let MemoryAccess { step, site, addresses, .. } = *access;
        let workgroup = entry.order.workgroup;
        let order = &entry.order.view(step.wave, footprint.class);
        let writes = self.writes.as_mut_slice();
        let reads = self.reads.as_mut_slice();
        let atomic_cells = self.atomic.as_mut_slice();

        footprint.for_each_cell(
            access,
            lanes,
            #[inline(always)]
            |lane, cell| {
                let visit = CellVisit {
                    mode,
                    order,
                    now: Stamp::new(workgroup, step, site, lane),
                    address: Address { region: addresses.region, offset: (cell as u32) << footprint.cell_shift },
                };
                let plain = PlainCell { write: &mut writes[cell], reads: reads.get_mut(cell) };
                visit.compare_with_plain(&plain, suspects);
                if mode.has_atomic_cells
                    && let Some(atomic) = atomic_cells.get_mut(cell)
                {
                    visit.compare_with_atomics(atomic, suspects);
                    if mode.atomic {
                        return visit.remember_atomic(atomic, debug_info);
                    }
                }
                visit.remember_plain(plain);
            },
        );
    }
}

/// The kind of an access, as far as the quick test depends on it.
#[derive(Clone, Copy)]
struct Mode {
    direction: Direction,
    atomic: bool,
    /// See [`Footprint::strict`].
    strict: bool,
    /// It is false only if the region has no cells for atomics.
    has_atomic_cells: bool,
}

/// One lane's access to one cell.
struct CellVisit<'v> {
    mode: Mode,
    order: &'v OrderView<'v>,
    now: Stamp,
    address: Address,
}

impl CellVisit<'_> {
    /// Any access can race with a store, and a write can also race with a load.
    #[inline(always)]
    fn compare_with_plain(&self, cell: &PlainCell, suspects: &mut Vec<Suspect>) {
        self.compare(*cell.write, Direction::Write, suspects);
        if self.mode.direction == Direction::Write
            && let Some(reads) = &cell.reads
        {
            self.compare(reads.first, Direction::Read, suspects);
            self.compare(reads.second, Direction::Read, suspects);
        }
    }

    /// The same holds for earlier atomics, except that two atomics do not race unless the region is strict.
    #[inline(always)]
    fn compare_with_atomics(&self, cell: &AtomicCell, suspects: &mut Vec<Suspect>) {
        if self.mode.atomic && !self.mode.strict {
            return;
        }
        self.compare(cell.writes.first, Direction::Write, suspects);
        self.compare(cell.writes.second, Direction::Write, suspects);
        if self.mode.direction == Direction::Write {
            self.compare(cell.reads.first, Direction::Read, suspects);
            self.compare(cell.reads.second, Direction::Read, suspects);
        }
    }

    #[inline(always)]
    fn compare(&self, earlier: Stamp, direction: Direction, suspects: &mut Vec<Suspect>) {
        let may_race = if self.mode.strict {
            self.order.is_from_other_thread(earlier, self.now)
        } else {
            !self.order.is_before(earlier, self.now)
        };
        if may_race {
            let earlier = SuspectAccess { stamp: earlier, direction };
            let now = SuspectAccess { stamp: self.now, direction: self.mode.direction };
            push_suspect(suspects, Suspect { earlier, now, address: self.address });
        }
    }

    #[inline(always)]
    fn remember_plain(&self, cell: PlainCell) {
        if self.mode.direction == Direction::Write {
            *cell.write = self.now;
        } else if let Some(reads) = cell.reads {
            reads.remember(self.now, self.order);
        }
    }

    #[inline(always)]
    fn remember_atomic(&self, cell: &mut AtomicCell, debug_info: &DebugInfo) {
        let pair = match self.mode.direction {
            Direction::Write => &mut cell.writes,
            Direction::Read => &mut cell.reads,
        };
        if self.mode.strict {
            pair.remember_narrowest(self.now, self.order, debug_info);
        } else {
            pair.remember(self.now, self.order);
        }
    }
}

/// Tells the compiler that suspects are rare, so that it moves this path out of the loop.
#[cold]
fn push_suspect(suspects: &mut Vec<Suspect>, suspect: Suspect) {
    suspects.push(suspect);
}
