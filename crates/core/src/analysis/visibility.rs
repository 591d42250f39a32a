//! Availability and visibility, which a module under the Vulkan memory model must ask for.
//!
//! Order alone does not carry a write to another thread. The write must be made available, and then visible to the
//! reader, each in a scope that holds both threads. An access can do that itself, or leave it to a barrier or an atomic.
//! Those may form a chain: a thread makes its write available to its workgroup, and any thread there to the device.

use std::collections::HashMap;

use super::barriers::classes;
use super::checks::At;
use super::races::Stamp;
use crate::kernel::{Coherence, Ordering, Scope};
use crate::values::lanes::{LaneMask, MAX_LANES};

/// What the barriers and atomics of a pass have made available and visible.
#[derive(Default)]
pub struct Visibility {
    /// By workgroup and kind of memory.
    workgroups: HashMap<(u32, usize), OfWorkgroup>,
}

struct OfWorkgroup {
    widest_available: Scope,
    widest_visible: Scope,
    /// By the wave's position.
    waves: HashMap<usize, OfWave>,
}

struct OfWave {
    /// For each lane, the last step at which it made its writes available.
    available_until: [u32; MAX_LANES],
    made_visible: LaneMask,
}

impl Visibility {
    /// A barrier, fence or atomic.
    pub fn note(&mut self, workgroup: u32, at: At, ordering: Ordering) {
        if !(ordering.makes_available || ordering.makes_visible) || ordering.scope == Scope::Thread {
            return;
        }
        for class in classes(ordering) {
            let group = self.workgroups.entry((workgroup, class)).or_insert_with(|| OfWorkgroup {
                widest_available: Scope::Thread,
                widest_visible: Scope::Thread,
                waves: HashMap::new(),
            });
            let wave = group
                .waves
                .entry(at.wave)
                .or_insert(OfWave { available_until: [0; MAX_LANES], made_visible: LaneMask::NONE });
            if ordering.makes_available {
                group.widest_available = group.widest_available.max(ordering.scope);
                for lane in at.active.lanes() {
                    wave.available_until[lane.index()] = at.nth + 1;
                }
            }
            if ordering.makes_visible {
                group.widest_visible = group.widest_visible.max(ordering.scope);
                wave.made_visible |= at.active;
            }
        }
    }

    /// Whether a write has been made available to all threads in the scope `needed`.
    pub fn is_available(&self, write: Stamp, coherence: Coherence, class: usize, needed: Scope) -> bool {
        let own = own_scope(coherence);
        if own >= needed {
            return true;
        }
        let Some(group) = self.workgroups.get(&(write.workgroup(), class)) else {
            return false;
        };
        let wave = group.waves.get(&write.wave());
        let by_its_thread = wave.is_some_and(|wave| wave.available_until[write.lane().index()] >= write.steps);
        (own > Scope::Thread || by_its_thread) && group.widest_available >= needed
    }

    /// Whether what is available in the scope `needed` has been made visible to a read.
    pub fn is_visible(&self, read: Stamp, coherence: Coherence, class: usize, needed: Scope) -> bool {
        let own = own_scope(coherence);
        if own >= needed {
            return true;
        }
        let Some(group) = self.workgroups.get(&(read.workgroup(), class)) else {
            return false;
        };
        let by_its_thread = group.waves.get(&read.wave()).is_some_and(|wave| wave.made_visible.has(read.lane()));
        (own > Scope::Thread || by_its_thread) && group.widest_visible >= needed
    }
}

/// How far an access is available or visible with no help.
pub fn own_scope(coherence: Coherence) -> Scope {
    match coherence {
        Coherence::Implicit => Scope::Device,
        Coherence::Private => Scope::Thread,
        Coherence::NonPrivate(scope) => scope,
    }
}
