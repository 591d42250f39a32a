//! The order that releases and acquires give.
//!
//! Accesses travel from one thread to another in four links:
//!
//! 1. A release puts the accesses that happen before it into a vector clock.
//! 2. An atomic write leaves that clock at its address.
//! 3. An atomic read of the address picks the clock up.
//! 4. An acquire joins it to the clock of the reading thread.
//!
//! One atomic can be links 1 and 2, or 3 and 4. Or a fence can be the release or the acquire, with a relaxed atomic.
//!
//! Clocks are kept apart for the wave, the workgroup and the device, and each link touches only those within its own
//! scope. So the narrowest link decides which threads get the order. Yet what a thread has acquired in a narrow scope,
//! it can release again in a wide one.

use super::atomic_clocks::{AtomicClocks, AtomicLocation, WaveKey};
use super::barrier_order::BarrierOrder;
use super::flags::Flags;
use super::stamp::{AccessSet, Stamp};
use super::tables::{ClassSet, MemoryClass, PerScope, scopes_within};
use super::vector_clock::{Clock, ClockGraph, Release, Search};
use crate::analysis::observer::{BarrierArrival, MemoryAccess, WaveStep, WorkgroupInfo};
use crate::kernel::{Atomic, AtomicOp, DebugInfo, MemoryOrder, Scope, SiteKind};
use crate::values::lanes::{Lane, LaneMask};

/// The narrowest scope whose threads a kernel could order by release and acquire: `Workgroup` if it could order two
/// waves, and `Device` if only two workgroups. It is `None` for most kernels, which then need no clocks.
pub fn release_acquire_scope(debug_info: &DebugInfo, flags: &Flags) -> Option<Scope> {
    let mut has_atomics = flags.any();
    let mut between_waves = false;
    let mut between_workgroups = false;
    for site in &debug_info.sites {
        match &site.kind {
            SiteKind::Atomic(atomic, _) => {
                has_atomics = true;
                between_waves |= orders_memory(atomic.ordering);
            }
            SiteKind::Barrier(barrier) if site.kind.is_workgroup_barrier() => {
                between_workgroups |= barrier.ordering.scope == Scope::Device;
            }
            SiteKind::Barrier(barrier) => {
                let is_fence = barrier.waits_for.is_none() || barrier.ordering.scope > Scope::Wave;
                between_waves |= is_fence && orders_memory(barrier.ordering);
            }
            _ => {}
        }
    }

    if has_atomics && between_waves {
        Some(Scope::Workgroup)
    } else if has_atomics && between_workgroups {
        Some(Scope::Device)
    } else {
        None
    }
}

fn orders_memory(ordering: MemoryOrder) -> bool {
    (ordering.acquire || ordering.release) && !ClassSet::named_by(ordering).is_empty()
}

/// The clocks of one thread.
#[derive(Clone, Copy, Default, PartialEq)]
struct ThreadClocks {
    /// The accesses of other threads that happen before its next step.
    acquired: Clock,
    /// What its atomic reads have picked up, for a later fence to acquire.
    pending: PerScope<Clock>,
    /// What its fences have released, for its later atomic writes to leave in memory.
    released: PerScope<Clock>,
}

impl ThreadClocks {
    /// Takes over what the threads at a barrier have between them.
    fn adopt(&mut self, pooled: &Self) {
        self.acquired = pooled.acquired;
        self.pending = pooled.pending;
    }
}

/// The clocks of all the threads of a running workgroup.
#[derive(Default)]
pub struct WorkgroupClocks {
    /// The clocks of each thread, by wave and then by lane.
    waves: Vec<Vec<ThreadClocks>>,
}

impl WorkgroupClocks {
    /// Gives empty clocks to the threads of a workgroup that has not yet taken a step.
    pub fn reset(&mut self, workgroup: &WorkgroupInfo) {
        self.waves.clear();
        for wave in &workgroup.waves {
            let lane_count = wave.lanes.highest().map_or(0, |lane| lane.index() + 1);
            self.waves.push(vec![ThreadClocks::default(); lane_count]);
        }
    }
}

/// Follows the releases and acquires of a pass.
pub struct HappensBefore {
    graph: ClockGraph,
    in_memory: AtomicClocks,
}

impl HappensBefore {
    pub fn new() -> Self {
        Self { graph: ClockGraph::new(), in_memory: AtomicClocks::default() }
    }

    /// Whether the thread that makes the present access has acquired an earlier one.
    pub fn orders(
        &mut self,
        clocks: &WorkgroupClocks,
        earlier: Stamp,
        now: Stamp,
        class: MemoryClass,
        search: Search,
    ) -> bool {
        let acquired = clocks.waves[now.wave()][now.lane().index()].acquired;
        self.graph.contains(acquired, earlier, class, search)
    }

    /// A wave runs a fence or a subgroup barrier. Its lanes first acquire, and then release.
    pub fn fence(&mut self, clocks: &mut WorkgroupClocks, order: &BarrierOrder, arrival: &BarrierArrival) {
        let step = arrival.step;
        let ordering = arrival.barrier.ordering;
        let threads = &mut clocks.waves[step.wave];

        for lane in step.active.lanes() {
            let thread = &mut threads[lane.index()];
            thread.acquired = self.acquire(thread.acquired, thread.pending, ordering);
        }

        if arrival.barrier.waits_for == Some(Scope::Wave) {
            let pooled = self.pool(step.active.lanes().map(|lane| &threads[lane.index()]));
            for lane in step.active.lanes() {
                threads[lane.index()].adopt(&pooled);
            }
        }

        if ordering.release {
            let by_barriers = self.release_ordered_by_barriers(order, ordering);
            for lane in step.active.lanes() {
                let thread = &mut threads[lane.index()];
                let release = release_of_lane(order, step, lane, ordering);
                let clock = self.graph.release(release, [thread.acquired, by_barriers]);
                self.graph.join_within(&mut thread.released, PerScope::splat(clock), ordering.scope);
            }
        }
    }

    /// The waves pass a workgroup barrier: all threads acquire, and share what they have.
    ///
    /// `to_device` is what the barrier, and the fences before it, release beyond the workgroup. From now on, an atomic
    /// write by any of the threads publishes it.
    pub fn workgroup_barrier(&mut self, clocks: &mut WorkgroupClocks, ordering: MemoryOrder, to_device: Release) {
        let mut pooled = self.pool(clocks.waves.iter().flatten());
        pooled.acquired = self.acquire(pooled.acquired, pooled.pending, ordering);

        let mut released = Clock::EMPTY;
        if !to_device.is_empty() {
            released = self.graph.release(to_device, [pooled.acquired, Clock::EMPTY]);
        }

        // Neighbouring threads have mostly released the same, and then they share one join.
        let mut before_join = Clock::EMPTY;
        let mut after_join = released;
        for thread in clocks.waves.iter_mut().flatten() {
            if thread.released.device != before_join {
                before_join = thread.released.device;
                after_join = self.graph.join(before_join, released);
            }
            thread.released.device = after_join;
            thread.adopt(&pooled);
        }
    }

    /// A wave has run an atomic on a class of memory. Its lanes take their turns from the lowest up.
    pub fn atomic(
        &mut self,
        clocks: &mut WorkgroupClocks,
        order: &BarrierOrder,
        access: &MemoryAccess,
        atomic: Atomic,
        class: MemoryClass,
    ) {
        let step = access.step;
        let scope = atomic.ordering.scope;
        let wave = WaveKey { workgroup: order.workgroup, wave: step.wave };
        let releases = atomic.ordering.release && atomic.op != AtomicOp::Load;
        let by_barriers =
            if releases { self.release_ordered_by_barriers(order, atomic.ordering) } else { Clock::EMPTY };

        for lane in step.active.lanes() {
            let Some(address) = access.addresses.of(lane) else { continue };
            let location = AtomicLocation::new(address, class, order.workgroup);
            let thread = &mut clocks.waves[step.wave][lane.index()];
            let failed = access.failed.has(lane);

            // A store reads nothing, so it ends the release sequence.
            if atomic.op == AtomicOp::Store {
                self.in_memory.clear(location);
            }

            // The read picks up the clocks at the address.
            let mut at_address = self.in_memory.get(location, wave);
            let ordering = if failed { atomic.on_failure.unwrap_or(atomic.ordering) } else { atomic.ordering };
            self.graph.join_within(&mut thread.pending, at_address, scope);
            thread.acquired = self.acquire(thread.acquired, at_address, ordering);
            if atomic.op == AtomicOp::Load || failed {
                continue;
            }

            // The write adds what the thread has released before, and what it releases now.
            self.graph.join_within(&mut at_address, thread.released, scope);
            if releases {
                let release = release_of_lane(order, step, lane, ordering);
                let clock = self.graph.release(release, [thread.acquired, by_barriers]);
                self.graph.join_within(&mut at_address, PerScope::splat(clock), scope);
            }
            self.in_memory.set(location, wave, at_address);
        }
    }

    /// Returns `acquired`, joined with as much of `offered` as an ordering acquires.
    fn acquire(&mut self, acquired: Clock, offered: PerScope<Clock>, ordering: MemoryOrder) -> Clock {
        if !ordering.acquire {
            return acquired;
        }
        let mut in_scope = Clock::EMPTY;
        for scope in scopes_within(ordering.scope) {
            in_scope = self.graph.join(in_scope, offered[scope]);
        }
        let gained = self.graph.restrict(in_scope, ClassSet::named_by(ordering));
        self.graph.join(acquired, gained)
    }

    /// The clock of what workgroup barriers have ordered. All the lanes that release in one step share it.
    fn release_ordered_by_barriers(&mut self, order: &BarrierOrder, ordering: MemoryOrder) -> Clock {
        let mut release = Release::new(order.workgroup);
        for class in ClassSet::named_by(ordering).iter() {
            release.add_ordered_by_barriers(order, class);
        }
        self.graph.release(release, [Clock::EMPTY; 2])
    }

    /// Joins what the threads at a barrier have acquired, and what they have pending.
    fn pool<'t>(&mut self, threads: impl Iterator<Item = &'t ThreadClocks>) -> ThreadClocks {
        let mut pooled = ThreadClocks::default();
        let mut previous = ThreadClocks::default();
        for thread in threads {
            if *thread != previous {
                pooled.acquired = self.graph.join(pooled.acquired, thread.acquired);
                self.graph.join_within(&mut pooled.pending, thread.pending, Scope::Device);
                previous = *thread;
            }
        }
        pooled
    }
}

/// What one lane releases from its own wave: its accesses so far, and those that subgroup barriers put before them.
fn release_of_lane(order: &BarrierOrder, step: WaveStep, lane: Lane, ordering: MemoryOrder) -> Release {
    let lane = LaneMask::only(lane);
    let subgroup_barriers = &order.waves[step.wave].subgroup_barriers;
    let mut release = Release::new(order.workgroup);
    for class in ClassSet::named_by(ordering).iter() {
        release.add(step.wave, class, [AccessSet::through(step.with_lanes(lane))]);
        release.add(step.wave, class, subgroup_barriers.ordered_before(class, lane));
    }
    release
}

/// What the fences since the last workgroup barrier have released beyond the workgroup.
pub fn release_of_device_fences(order: &BarrierOrder) -> Release {
    let mut release = Release::new(order.workgroup);
    for class in order.fenced_for_device.iter() {
        release.add_ordered_by_barriers(order, class);
        for (position, wave) in order.waves.iter().enumerate() {
            release.add(position, class, wave.fences.released_to(Scope::Device, class));
        }
    }
    release
}
