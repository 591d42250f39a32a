//! The observer that looks for races. It passes each event on to the parts that keep track of memory and of order.

use super::atomic_order::AtomicOrder;
use super::barrier_order::BarrierOrder;
use super::flags::Flags;
use super::footprint::Footprints;
use super::happens_before::{HappensBefore, WorkgroupClocks, release_acquire_scope, release_of_device_fences};
use super::ownership::Ownership;
use super::same_value::SameValueStores;
use super::shadow::{Direction, Shadow, ShadowAccess, Suspect};
use super::shared_ownership::SharedOwnership;
use super::tables::{ClassSet, MemoryClass};
use super::verdict::{Judge, ReleaseAcquire};
use super::visibility::Visibility;
use crate::analysis::observer::{BarrierArrival, Context, MemoryAccess, Observer, PassInfo, Regions};
use crate::kernel::{Atomic, DebugInfo, Scope, SiteId, SiteKind, Space};
use crate::values::lanes::LaneMask;

/// Which steps of a pass are reported, and in what order.
#[derive(Clone, Copy)]
pub enum StepOrder<'o> {
    /// All of them, in the order in which they run.
    Sequential,
    /// Those of some workgroups, while other cores run the rest and claim the same buffers.
    Parallel(&'o Ownership),
    /// Those that a GPU recorded. They are in order within each wave and across barriers, but not otherwise.
    Captured,
}

/// What the race check knows about a whole pass.
pub struct RaceCheck {
    footprints: Footprints,
    flags: Flags,
    same_value: SameValueStores,
    /// For each region, its shadow if it is a buffer. There are none while `ownership` watches the buffers.
    buffer_shadows: Vec<Shadow>,
    /// This is present while other cores run workgroups of the same pass.
    ownership: Option<Ownership>,
    release_acquire: ReleaseAcquire,
    visibility: Visibility,
}

/// What the race check knows about one running workgroup.
#[derive(Default)]
pub struct WorkgroupState {
    barrier_order: BarrierOrder,
    /// These are kept only while release and acquire are tracked.
    clocks: WorkgroupClocks,
    /// For each region, its shadow if it is a shared variable that `shared_ownership` does not watch.
    shared_shadows: Vec<Shadow>,
    /// For each region, its claims if it is a shared variable that can do without a shadow.
    shared_ownership: Vec<Option<SharedOwnership>>,
    atomic_order: AtomicOrder,
}

impl Observer for RaceCheck {
    type State = WorkgroupState;

    fn workgroup_start(&mut self, context: &mut Context, state: &mut WorkgroupState) {
        state.barrier_order.reset(context.workgroup);
        state.atomic_order.reset(context);
        if matches!(self.release_acquire, ReleaseAcquire::Tracked(_)) {
            state.clocks.reset(context.workgroup);
        }
        // Stamps that an earlier workgroup left in shared memory never count, so old shadows need no clearing.
        if state.shared_shadows.is_empty() {
            state.watch_shared_memory(&context.pass.regions, self.ownership.as_ref());
        }
    }

    fn workgroup_end(&mut self, _: &mut Context, state: &mut WorkgroupState) {
        state.clear_shared_ownership();
    }

    #[inline]
    fn memory_access(&mut self, context: &mut Context, state: &mut WorkgroupState, access: &MemoryAccess) {
        match &context.pass.debug_info.sites[access.site].kind {
            SiteKind::Atomic(atomic, _) => self.atomic(context, state, access, *atomic),
            _ => self.load_or_store(context, state, access),
        }
    }

    #[inline]
    fn barrier(&mut self, context: &mut Context, state: &mut WorkgroupState, arrival: &BarrierArrival) {
        self.visibility.record(context.workgroup.index, arrival.step, arrival.barrier.ordering);
        state.barrier_order.arrive(arrival);
        state.atomic_order.barrier(arrival);
        if let ReleaseAcquire::Tracked(happens_before) = &mut self.release_acquire
            && matches!(arrival.barrier.waits_for, None | Some(Scope::Wave))
        {
            happens_before.fence(&mut state.clocks, &state.barrier_order, arrival);
        }
    }

    fn barrier_complete(&mut self, context: &mut Context, state: &mut WorkgroupState, first: &BarrierArrival) {
        let ordering = first.barrier.ordering;
        if ClassSet::released_by(ordering, Scope::Workgroup)[MemoryClass::Shared] {
            state.clear_shared_ownership();
            state.atomic_order.clear();
        }
        let ReleaseAcquire::Tracked(happens_before) = &mut self.release_acquire else {
            return state.barrier_order.complete_barrier(context.workgroup, ordering);
        };

        // Fences released what was ordered before this barrier. The barrier itself also releases what it orders.
        let mut to_device = release_of_device_fences(&state.barrier_order);
        state.barrier_order.complete_barrier(context.workgroup, ordering);
        for class in ClassSet::released_by(ordering, Scope::Device).iter() {
            to_device.add_ordered_by_barriers(&state.barrier_order, class);
        }
        happens_before.workgroup_barrier(&mut state.clocks, ordering, to_device);
    }
}

impl RaceCheck {
    pub fn new(pass: &PassInfo, order: StepOrder) -> Self {
        let mut ownership = None;
        let mut buffer_shadows = Vec::new();
        if let StepOrder::Parallel(shared_by_cores) = order {
            ownership = Some(shared_by_cores.clone());
        } else {
            for region in pass.regions.iter() {
                let shadow = if region.space == Space::Buffer { Shadow::new(region) } else { Shadow::default() };
                buffer_shadows.push(shadow);
            }
        }

        let flags = Flags::new(pass.kernel, &pass.regions);
        let release_acquire = match release_acquire_scope(pass.debug_info, &flags) {
            None => ReleaseAcquire::Unused,
            Some(scope) if matches!(order, StepOrder::Captured) => ReleaseAcquire::Unknown(scope),
            Some(_) => ReleaseAcquire::Tracked(HappensBefore::new()),
        };
        Self {
            footprints: Footprints::new(pass.debug_info, &pass.regions),
            flags,
            same_value: SameValueStores::default(),
            buffer_shadows,
            ownership,
            release_acquire,
            visibility: Visibility::default(),
        }
    }

    /// Whether a site accesses shared memory or a buffer that the kernel writes.
    #[inline]
    pub fn can_race(&self, site: SiteId) -> bool {
        self.footprints.get(site).is_some()
    }

    #[inline]
    fn load_or_store(&mut self, context: &mut Context, state: &mut WorkgroupState, access: &MemoryAccess) {
        let Some(footprint) = self.footprints.get(access.site) else {
            return;
        };
        if let Some(ownership) = &self.ownership {
            if footprint.class != MemoryClass::Shared {
                return ownership.claim(footprint, access, context.workgroup.index);
            }
            if let Some(shared) = &mut state.shared_ownership[access.addresses.region.index()] {
                let conflict = shared.claim(footprint, access, ownership.first_thread_in_workgroup(access.step.wave));
                if conflict {
                    ownership.mark_conflict_in_shared_memory();
                }
                return;
            }
        }

        if let ReleaseAcquire::Tracked(happens_before) = &mut self.release_acquire
            && let Some(atomic) = self.flags.as_atomic(access.site)
        {
            happens_before.atomic(&mut state.clocks, &state.barrier_order, access, atomic, footprint.class);
        }

        let mut suspects = Vec::new();
        self.record(context, state, access, access.step.active, &mut suspects);
        if !suspects.is_empty() {
            self.judge(context.pass.debug_info, state).report_races(context, access, &suspects);
        }
    }

    fn atomic(&mut self, context: &mut Context, state: &mut WorkgroupState, access: &MemoryAccess, atomic: Atomic) {
        let workgroup = context.workgroup.index;
        let succeeded = access.step.active & !access.failed;
        self.visibility.record(workgroup, access.step.with_lanes(succeeded), atomic.ordering);
        if let Some(on_failure) = atomic.on_failure {
            self.visibility.record(workgroup, access.step.with_lanes(access.failed), on_failure);
        }
        let Some(footprint) = self.footprints.get(access.site) else {
            return;
        };

        // An acquire comes after all that it acquires, so the clocks are updated before the atomic itself is checked.
        if let ReleaseAcquire::Tracked(happens_before) = &mut self.release_acquire {
            happens_before.atomic(&mut state.clocks, &state.barrier_order, access, atomic, footprint.class);
        }

        if self.flags.is_poll(access.site) {
            state.atomic_order.poll(access);
        }
        let unordered = state.atomic_order.record(access, atomic.op, &state.barrier_order);
        if !unordered.is_empty() {
            self.judge(context.pass.debug_info, state).report_unordered_atomics(
                context,
                &state.atomic_order,
                &unordered,
            );
        }

        let mut suspects = Vec::new();
        self.record(context, state, access, succeeded, &mut suspects);
        if !access.failed.is_empty() {
            self.record(context, state, access, access.failed, &mut suspects);
        }
        if !suspects.is_empty() {
            self.judge(context.pass.debug_info, state).report_races(context, access, &suspects);
        }
    }

    /// Enters some lanes of an access in the shadow of its region, and adds the pairs that may race to `suspects`.
    /// Either all of `lanes` failed a compare-exchange, and so only read, or none of them did.
    fn record(
        &mut self,
        context: &Context,
        state: &mut WorkgroupState,
        access: &MemoryAccess,
        lanes: LaneMask,
        suspects: &mut Vec<Suspect>,
    ) {
        let Some(footprint) = self.footprints.get(access.site) else {
            return;
        };
        let shadows = match footprint.class {
            MemoryClass::Shared => &mut state.shared_shadows,
            MemoryClass::Buffer | MemoryClass::Image => &mut self.buffer_shadows,
        };
        let writes = footprint.writes && (lanes & access.failed).is_empty();
        let entry = ShadowAccess {
            access,
            lanes,
            direction: if writes { Direction::Write } else { Direction::Read },
            footprint,
            order: &state.barrier_order,
            debug_info: context.pass.debug_info,
        };
        shadows[access.addresses.region.index()].record(&entry, suspects);
    }

    #[cold]
    fn judge<'j>(&'j mut self, debug_info: &'j DebugInfo, state: &'j WorkgroupState) -> Judge<'j> {
        Judge {
            debug_info,
            footprints: &self.footprints,
            flags: &self.flags,
            same_value: &mut self.same_value,
            barrier_order: &state.barrier_order,
            release_acquire: &mut self.release_acquire,
            clocks: &state.clocks,
            visibility: &self.visibility,
        }
    }
}

impl WorkgroupState {
    /// Gives each shared variable either claims or a shadow.
    fn watch_shared_memory(&mut self, regions: &Regions, ownership: Option<&Ownership>) {
        for region in regions.iter() {
            let mut shadow = Shadow::default();
            let mut claims = None;
            if region.space == Space::Shared {
                if ownership.is_some_and(|ownership| ownership.covers_shared(region)) {
                    claims = Some(SharedOwnership::new(region));
                } else {
                    shadow = Shadow::new(region);
                }
            }
            self.shared_shadows.push(shadow);
            self.shared_ownership.push(claims);
        }
    }

    fn clear_shared_ownership(&mut self) {
        for shared in self.shared_ownership.iter_mut().flatten() {
            shared.clear();
        }
    }
}
