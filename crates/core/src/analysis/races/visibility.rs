//! Availability and visibility, which a module under the Vulkan memory model must ask for.
//!
//! Order alone does not carry a write to another thread. The write must be made available, and then visible to the
//! reader, each in a scope that holds both threads. An access can do that itself, or leave it to a barrier or an atomic.
//! Those may form a chain: a thread makes its write available to its workgroup, and any thread there to the device.

use std::collections::HashMap;

use super::stamp::Stamp;
use super::tables::{ClassSet, MemoryClass, PerClass};
use crate::analysis::observer::WaveStep;
use crate::kernel::{Coherence, MemoryOrder, Scope};
use crate::values::lanes::{LaneMask, MAX_LANES};

/// The scope in which an access is available or visible without help from a barrier or an atomic.
pub fn coherent_scope(coherence: Coherence) -> Scope {
    match coherence {
        Coherence::Implicit => Scope::Device,
        Coherence::Private => Scope::Thread,
        Coherence::NonPrivate(scope) => scope,
    }
}

/// What the barriers and atomics of a pass have made available and visible.
#[derive(Default)]
pub struct Visibility {
    /// By the index of the workgroup. A workgroup stays here after it ends, because later ones may read what it wrote.
    workgroups: HashMap<u32, PerClass<WorkgroupVisibility>>,
}

/// What the threads of one workgroup have done for one class of memory.
struct WorkgroupVisibility {
    /// The widest scope in which any of them has made writes available.
    widest_available: Scope,
    /// The widest scope from which any of them has made writes visible.
    widest_visible: Scope,
    /// By the position of the wave.
    waves: HashMap<usize, WaveVisibility>,
}

impl Default for WorkgroupVisibility {
    fn default() -> Self {
        Self { widest_available: Scope::Thread, widest_visible: Scope::Thread, waves: HashMap::new() }
    }
}

/// The first link of a chain, which each thread must make for itself.
struct WaveVisibility {
    /// For each lane, the step up to which it has made its writes available.
    available_steps: [u32; MAX_LANES],
    /// The lanes that have made the writes of others visible to themselves.
    made_visible: LaneMask,
}

impl Default for WaveVisibility {
    fn default() -> Self {
        Self { available_steps: [0; MAX_LANES], made_visible: LaneMask::NONE }
    }
}

impl Visibility {
    /// The lanes of a step run a barrier, a fence or an atomic with this ordering.
    #[inline]
    pub fn record(&mut self, workgroup: u32, step: WaveStep, ordering: MemoryOrder) {
        if !(ordering.makes_available || ordering.makes_visible) || ordering.scope == Scope::Thread {
            return;
        }
        let by_class = self.workgroups.entry(workgroup).or_default();
        for class in ClassSet::named_by(ordering).iter() {
            by_class[class].record(step, ordering);
        }
    }

    /// Whether a write has been made available to all the threads in the scope `needed`.
    pub fn is_available(&self, write: Stamp, coherence: Coherence, class: MemoryClass, needed: Scope) -> bool {
        let coherent = coherent_scope(coherence);
        if coherent >= needed {
            return true;
        }
        let Some(by_class) = self.workgroups.get(&write.workgroup()) else {
            return false;
        };

        let workgroup = &by_class[class];
        let wave = workgroup.waves.get(&write.wave());
        let by_its_thread = wave.is_some_and(|wave| wave.available_steps[write.lane().index()] >= write.steps);
        (coherent > Scope::Thread || by_its_thread) && workgroup.widest_available >= needed
    }

    /// Whether what is available in the scope `needed` has been made visible to a read.
    pub fn is_visible(&self, read: Stamp, coherence: Coherence, class: MemoryClass, needed: Scope) -> bool {
        let coherent = coherent_scope(coherence);
        if coherent >= needed {
            return true;
        }
        let Some(by_class) = self.workgroups.get(&read.workgroup()) else {
            return false;
        };

        let workgroup = &by_class[class];
        let wave = workgroup.waves.get(&read.wave());
        let by_its_thread = wave.is_some_and(|wave| wave.made_visible.has(read.lane()));
        (coherent > Scope::Thread || by_its_thread) && workgroup.widest_visible >= needed
    }
}

impl WorkgroupVisibility {
    fn record(&mut self, step: WaveStep, ordering: MemoryOrder) {
        let wave = self.waves.entry(step.wave).or_default();
        if ordering.makes_available {
            self.widest_available = self.widest_available.max(ordering.scope);
            for lane in step.active.lanes() {
                wave.available_steps[lane.index()] = step.steps_taken();
            }
        }
        if ordering.makes_visible {
            self.widest_visible = self.widest_visible.max(ordering.scope);
            wave.made_visible |= step.active;
        }
    }
}
