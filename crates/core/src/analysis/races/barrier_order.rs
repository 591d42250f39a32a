//! The order that barriers and fences give to the accesses of one workgroup.

use super::fences::Fences;
use super::stamp::{AccessSet, PackedWave, Stamp};
use super::subgroup_barriers::{SubgroupBarrier, SubgroupBarriers};
use super::tables::{ClassSet, MemoryClass, PerClass};
use crate::analysis::observer::{BarrierArrival, WaveStep, WorkgroupInfo};
use crate::kernel::{Barrier, MemoryOrder, Scope};

/// A step count that covers every step that a wave has taken or will take.
const ALL_STEPS: u32 = u32::MAX;

/// What the barriers of a running workgroup have ordered so far.
#[derive(Default)]
pub struct BarrierOrder {
    /// The workgroup's index in the pass.
    pub workgroup: u32,
    pub waves: Vec<WaveOrder>,
    /// For each class of memory and each wave, the step up to which the wave's accesses happen before everything that
    /// the workgroup does from now on.
    pub ordered_steps: PerClass<Vec<u32>>,
    /// The classes for which a thread has run a fence with device scope since the last workgroup barrier.
    pub fenced_for_device: ClassSet,
}

/// The order that holds for only some lanes of a wave, and so does not fit in [`BarrierOrder::ordered_steps`].
#[derive(Default)]
pub struct WaveOrder {
    pub subgroup_barriers: SubgroupBarriers,
    pub fences: Fences,
}

impl BarrierOrder {
    /// Starts again for a workgroup that has not yet taken a step.
    pub fn reset(&mut self, workgroup: &WorkgroupInfo) {
        self.workgroup = workgroup.index;
        self.waves.clear();
        self.waves.resize_with(workgroup.waves.len(), WaveOrder::default);
        for class in MemoryClass::ALL {
            self.ordered_steps[class].clear();
            self.ordered_steps[class].resize(workgroup.waves.len(), 0);
        }
        self.fenced_for_device = ClassSet::default();
    }

    /// A wave reaches a barrier of any kind. A workgroup barrier takes effect later, in [`Self::complete_barrier`].
    #[inline]
    pub fn arrive(&mut self, arrival: &BarrierArrival) {
        let ordering = arrival.barrier.ordering;
        let wave = &mut self.waves[arrival.step.wave];
        if acts_as_fence(arrival.barrier) {
            wave.fences.release(arrival.step, ordering, &wave.subgroup_barriers);
            for class in ClassSet::released_by(ordering, Scope::Device).iter() {
                self.fenced_for_device[class] = true;
            }
        }
        if arrival.barrier.waits_for == Some(Scope::Wave) {
            wave.pass_subgroup_barrier(arrival.step, ordering);
        }
    }

    /// The waves pass a workgroup barrier. It orders the classes that it names, and whatever fences have released.
    pub fn complete_barrier(&mut self, workgroup: &WorkgroupInfo, ordering: MemoryOrder) {
        for class in ClassSet::released_by(ordering, Scope::Workgroup).iter() {
            for (ordered, wave) in self.ordered_steps[class].iter_mut().zip(&workgroup.waves) {
                *ordered = match &wave.waiting {
                    Some(arrival) => arrival.step.steps_taken(),
                    // A wave that has ended is reported for missing the barrier. Races with it would only repeat that.
                    None => ALL_STEPS,
                };
            }
        }

        for (position, wave) in self.waves.iter_mut().enumerate() {
            if !wave.fences.is_empty() {
                wave.fences.complete();
                for class in MemoryClass::ALL {
                    let fenced = wave.fences.steps_completed_by_all(workgroup.waves[position].lanes, class);
                    let ordered = &mut self.ordered_steps[class][position];
                    *ordered = fenced.max(*ordered);
                }
            }
            let ordered_steps = &self.ordered_steps;
            wave.subgroup_barriers.retain(|barrier| barrier.accesses.steps > ordered_steps[barrier.class][position]);
        }
        self.fenced_for_device = ClassSet::default();
    }

    /// The part of this order that the next access of one wave to one class of memory needs.
    #[inline(always)]
    pub fn view(&self, wave: usize, class: MemoryClass) -> OrderView<'_> {
        OrderView {
            first_wave: PackedWave::new(self.workgroup, 0),
            ordered_steps: &self.ordered_steps[class],
            subgroup_barriers: &self.waves[wave].subgroup_barriers,
            class,
        }
    }

    /// Whether barriers and fences put an earlier access before one that this workgroup is making now.
    ///
    /// Unlike [`OrderView::is_before`], this also knows of fences that only some lanes of a wave ran.
    pub fn orders(&self, earlier: Stamp, now: Stamp, class: MemoryClass) -> bool {
        if self.view(now.wave(), class).is_before(earlier, now) {
            return true;
        }
        let scope = earlier.common_scope(now);
        scope < Scope::Device && self.waves[earlier.wave()].fences.has_completed(earlier, scope, class)
    }
}

/// Whether a barrier has to be tracked as a fence, because its memory scope is not the set of threads that wait at it.
#[inline]
fn acts_as_fence(barrier: Barrier) -> bool {
    match barrier.waits_for {
        None => true,
        Some(Scope::Wave) => barrier.ordering.scope > Scope::Wave,
        Some(_) => barrier.ordering.scope < Scope::Workgroup,
    }
}

impl WaveOrder {
    /// The lanes of a step pass a subgroup barrier. It orders the classes that it names. In the other classes, it
    /// orders what those lanes have released by fences.
    fn pass_subgroup_barrier(&mut self, step: WaveStep, ordering: MemoryOrder) {
        let released = ClassSet::released_by(ordering, Scope::Wave);
        for class in MemoryClass::ALL {
            if released[class] {
                let accesses = AccessSet::through(step);
                self.subgroup_barriers.add(SubgroupBarrier { class, accesses, ordered_for: step.active });
                continue;
            }
            for fenced in self.fences.released_to(Scope::Wave, class) {
                let accesses = AccessSet { lanes: fenced.lanes & step.active, steps: fenced.steps };
                if !accesses.lanes.is_empty() {
                    self.subgroup_barriers.add(SubgroupBarrier { class, accesses, ordered_for: step.active });
                }
            }
        }
    }
}

/// The order that barriers give, as one wave sees it for one class of memory. It is looked up once for an access, and
/// then asked about each lane.
pub struct OrderView<'o> {
    first_wave: PackedWave,
    /// This has an element for each wave of the workgroup.
    ordered_steps: &'o [u32],
    /// Those of the wave that makes the access.
    subgroup_barriers: &'o SubgroupBarriers,
    class: MemoryClass,
}

impl OrderView<'_> {
    /// Whether an earlier access is before the present one by program order, a workgroup barrier or a subgroup barrier.
    #[inline(always)]
    pub fn is_before(&self, earlier: Stamp, now: Stamp) -> bool {
        let Some(&ordered_steps) = self.ordered_steps.get(earlier.packed_wave.position_after(self.first_wave)) else {
            // The stamp is from another workgroup. That had its own shared memory, so only a buffer can race with it.
            return self.class == MemoryClass::Shared || earlier.is_blank();
        };
        if earlier.steps <= ordered_steps {
            return true;
        }
        if earlier.packed_wave != now.packed_wave {
            return false;
        }
        earlier.lane() == now.lane()
            || !self.subgroup_barriers.is_empty() && self.subgroup_barriers.orders(self.class, earlier, now.lane())
    }

    /// Whether an earlier stamp is an access to the same memory by another thread, in whatever order.
    #[inline]
    pub fn is_from_other_thread(&self, earlier: Stamp, now: Stamp) -> bool {
        match earlier.common_scope(now) {
            Scope::Thread => false,
            Scope::Device if self.class == MemoryClass::Shared => false,
            _ => !earlier.is_blank(),
        }
    }
}
