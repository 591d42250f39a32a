//! Finds an atomic load or store of shared memory that has no barrier between it and another thread's update.
//!
//! Atomics never race, but a counter that is cleared while others add to it loses counts, and one that is read too early
//! is short. Updates among themselves need no order. Nor does a waiting loop, or what its wave does after it.

use bytemuck::Zeroable;

use super::barrier_order::BarrierOrder;
use super::description::describe_pair;
use super::shadow::{Direction, StampPair, Suspect, SuspectAccess};
use super::stamp::Stamp;
use super::tables::{ClassSet, MemoryClass};
use crate::analysis::findings::Description;
use crate::analysis::observer::{Addresses, BarrierArrival, Context, MemoryAccess, PassInfo, RegionId, WaveStep};
use crate::kernel::{AtomicOp, Scope, SiteId, SiteKind, Space};
use crate::trace::Severity;

/// A longer log goes into the cells all the same, which bounds its memory.
const MAX_BACKLOG: usize = 4096;

/// What the atomics of one workgroup have done to shared memory.
#[derive(Default)]
pub struct AtomicOrder {
    regions: Vec<RegionHistory>,
    /// This is empty if no region has cells.
    waves: Vec<WaveHistory>,
}

/// Between two barriers, a correct kernel either only updates a region, or only loads and stores it. So its atomics
/// are merely logged, and go into the cells only if both sorts turn up.
#[derive(Default)]
struct RegionHistory {
    /// There are none unless the kernel both updates the region, and loads or stores it atomically.
    cells: Vec<Cell>,
    cell_shift: u32,
    backlog: Vec<LoggedAtomic>,
    /// The byte offsets of the lanes of the backlog.
    backlog_offsets: Vec<u32>,
    has_update: bool,
    has_load_or_store: bool,
}

struct LoggedAtomic {
    step: WaveStep,
    site: SiteId,
    op: AtomicOp,
    first_offset: usize,
}

#[derive(Clone, Copy, Zeroable)]
struct Cell {
    store: Stamp,
    loads: StampPair,
    updates: StampPair,
}

#[derive(Clone, Copy, Default)]
struct WaveHistory {
    /// How many steps the wave had taken at its latest poll.
    polled_at: u32,
    latest_barrier: Option<BarrierArrival>,
}

impl AtomicOrder {
    /// Starts again for a workgroup. Stamps that an earlier one left never count, so the cells need no clearing.
    pub fn reset(&mut self, context: &Context) {
        if self.regions.is_empty() {
            self.regions = watch_regions(context.pass);
        }
        self.clear();
        self.waves.clear();
        if self.regions.iter().any(|region| !region.cells.is_empty()) {
            self.waves.resize(context.workgroup.waves.len(), WaveHistory::default());
        }
    }

    #[inline]
    pub fn barrier(&mut self, arrival: &BarrierArrival) {
        if let Some(wave) = self.waves.get_mut(arrival.step.wave) {
            wave.latest_barrier = Some(*arrival);
        }
    }

    pub fn poll(&mut self, access: &MemoryAccess) {
        if let Some(wave) = self.waves.get_mut(access.step.wave) {
            wave.polled_at = access.step.steps_taken();
        }
    }

    /// The waves have passed a barrier that orders all that they have done to shared memory.
    pub fn clear(&mut self) {
        for region in &mut self.regions {
            region.backlog.clear();
            region.backlog_offsets.clear();
            region.has_update = false;
            region.has_load_or_store = false;
        }
    }

    /// Enters an atomic, and returns the earlier ones that barriers do not put before it.
    #[inline]
    pub fn record(&mut self, access: &MemoryAccess, op: AtomicOp, order: &BarrierOrder) -> Vec<Suspect> {
        let mut suspects = Vec::new();
        let MemoryAccess { step, site, addresses, .. } = *access;
        let region = &mut self.regions[addresses.region.index()];
        if region.cells.is_empty()
            || self.waves[step.wave].polled_at > order.ordered_steps[MemoryClass::Shared][step.wave]
        {
            return suspects;
        }

        region.backlog.push(LoggedAtomic { step, site, op, first_offset: region.backlog_offsets.len() });
        region.backlog_offsets.extend(addresses.offsets);
        region.has_update |= is_update(op);
        region.has_load_or_store |= !is_update(op);
        if region.has_update && region.has_load_or_store || region.backlog.len() >= MAX_BACKLOG {
            region.enter_backlog(addresses.region, order, &mut suspects);
        }
        suspects
    }

    /// Describes a suspect that nothing else orders either.
    pub fn describe(&self, context: &Context, suspect: &Suspect) -> Description {
        let mut pair = describe_pair(context, suspect);
        let is_read = suspect.earlier.direction == Direction::Read || suspect.now.direction == Direction::Read;
        let mut fix = "Put a workgroup barrier between them.";
        if let Some(arrival) = self.barrier_between(suspect) {
            let orders_shared = ClassSet::named_by(arrival.barrier.ordering)[MemoryClass::Shared];
            let rest = match arrival.barrier.waits_for {
                Some(Scope::Workgroup | Scope::Device) if !orders_shared => {
                    "a barrier that does not order shared memory"
                }
                _ => "a barrier that does not wait for the other waves",
            };
            let location = context.pass.debug_info.sites[arrival.site].at;
            pair.witnesses.insert(1, context.witness(location, arrival.step, "pass", rest));
            fix = "Use a workgroup barrier for shared memory there, such as `workgroupBarrier`.";
        }
        let (verb, why) = if is_read {
            ("reads", "Each atomic is whole, but their order is not set. The read may come before some of the updates.")
        } else {
            ("sets", "Each atomic is whole, but their order is not set. The store may wipe out some of the updates.")
        };
        Description {
            severity: Severity::Warning,
            headline: format!("one thread {verb} {} and another updates it, in no set order", pair.element),
            message: Some(format!("{}, with no order between them", pair.sentence)),
            why: why.into(),
            fix: fix.into(),
            subject: pair.subject,
            witnesses: pair.witnesses,
        }
    }

    /// A barrier that stands between the two accesses in the code, and so was meant to order them.
    fn barrier_between(&self, suspect: &Suspect) -> Option<BarrierArrival> {
        let [a, b] = [suspect.earlier.stamp, suspect.now.stamp];
        let between = a.site().min(b.site())..a.site().max(b.site());
        let mut barriers = [a, b].into_iter().filter_map(|stamp| self.waves[stamp.wave()].latest_barrier);
        barriers.find(|arrival| {
            let released = ClassSet::released_by(arrival.barrier.ordering, Scope::Workgroup);
            let is_enough = released[MemoryClass::Shared] && arrival.barrier.waits_for >= Some(Scope::Workgroup);
            between.contains(&arrival.site) && !is_enough
        })
    }
}

impl RegionHistory {
    /// Only the last of the backlog can give suspects, since those before it are all of one sort.
    fn enter_backlog(&mut self, region: RegionId, order: &BarrierOrder, suspects: &mut Vec<Suspect>) {
        for LoggedAtomic { step, site, op, first_offset } in self.backlog.drain(..) {
            let addresses = Addresses { region, offsets: &self.backlog_offsets[first_offset..] };
            let view = order.view(step.wave, MemoryClass::Shared);
            let direction = if op == AtomicOp::Load { Direction::Read } else { Direction::Write };
            for lane in step.active.lanes() {
                let Some(address) = addresses.of(lane) else { continue };
                let cell = &mut self.cells[(address.offset >> self.cell_shift) as usize];
                let now = SuspectAccess { stamp: Stamp::new(order.workgroup, step, site, lane), direction };
                let mut compare = |stamp: Stamp, direction: Direction| {
                    if !view.is_before(stamp, now.stamp) {
                        suspects.push(Suspect { earlier: SuspectAccess { stamp, direction }, now, address });
                    }
                };
                if is_update(op) {
                    compare(cell.store, Direction::Write);
                    compare(cell.loads.first, Direction::Read);
                    compare(cell.loads.second, Direction::Read);
                } else {
                    compare(cell.updates.first, Direction::Write);
                    compare(cell.updates.second, Direction::Write);
                }
                match op {
                    AtomicOp::Store => cell.store = now.stamp,
                    AtomicOp::Load => cell.loads.remember(now.stamp, &view),
                    _ => cell.updates.remember(now.stamp, &view),
                }
            }
        }
        self.backlog_offsets.clear();
    }
}

fn is_update(op: AtomicOp) -> bool {
    !matches!(op, AtomicOp::Load | AtomicOp::Store)
}

fn watch_regions(pass: &PassInfo) -> Vec<RegionHistory> {
    let mut updated = vec![false; pass.regions.iter().len()];
    let mut loaded_or_stored = updated.clone();
    for site in &pass.debug_info.sites {
        if let SiteKind::Atomic(atomic, access) = &site.kind {
            let uses = if is_update(atomic.op) { &mut updated } else { &mut loaded_or_stored };
            uses[pass.regions.of(access.variable).index()] = true;
        }
    }

    let mut histories = Vec::new();
    for (index, region) in pass.regions.iter().enumerate() {
        let is_watched = region.space == Space::Shared && updated[index] && loaded_or_stored[index];
        let cells = bytemuck::zeroed_vec(if is_watched { region.cell_count() } else { 0 });
        histories.push(RegionHistory { cells, cell_shift: region.cell_shift, ..RegionHistory::default() });
    }
    histories
}
