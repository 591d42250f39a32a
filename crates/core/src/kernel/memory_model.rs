//! Scopes, memory semantics and barriers: the terms in which a kernel orders the accesses of different threads.

use serde::{Deserialize, Serialize};

/// The threads that a barrier, a fence or an atomic applies to. A wider scope compares as greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Scope {
    Thread,
    Wave,
    Workgroup,
    /// All threads of the pass. SPIR-V's `QueueFamily` and `CrossDevice` scopes count as this one.
    Device,
}

/// The order that a barrier or an atomic puts on other memory accesses: its memory scope and memory semantics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MemoryOrder {
    pub scope: Scope,
    pub acquire: bool,
    pub release: bool,
    /// It orders accesses to shared memory (`WorkgroupMemory`).
    pub shared: bool,
    /// It orders accesses to storage buffers (`UniformMemory`).
    pub buffers: bool,
    /// It orders accesses to typed buffers (`ImageMemory`).
    pub images: bool,
    /// The release has `MakeAvailable`.
    pub makes_available: bool,
    /// The acquire has `MakeVisible`.
    pub makes_visible: bool,
}

impl MemoryOrder {
    /// Orders nothing, and applies to no other thread.
    pub const NONE: Self = Self {
        scope: Scope::Thread,
        acquire: false,
        release: false,
        shared: false,
        buffers: false,
        images: false,
        makes_available: false,
        makes_visible: false,
    };
}

/// A control barrier or a memory barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Barrier {
    /// The threads that wait for each other. It is `None` for a memory barrier, at which no thread waits.
    pub waits_for: Option<Scope>,
    pub ordering: MemoryOrder,
}

impl Barrier {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        let orders_only_storage = (self.ordering.buffers || self.ordering.images) && !self.ordering.shared;
        match self.waits_for {
            None => "memory_barrier",
            Some(Scope::Wave) => "wave_barrier",
            Some(_) if orders_only_storage => "storage_barrier",
            Some(_) => "workgroup_barrier",
        }
    }
}

/// What the memory operands of a load or store say about other threads, under the Vulkan memory model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Coherence {
    /// The module does not use the Vulkan memory model, or the site is not a load or store of memory.
    #[default]
    Implicit,
    /// No barrier or atomic orders the access with those of other threads.
    Private,
    /// The access makes its write available, or the writes of other threads visible, within this scope. Beyond the
    /// scope, it needs a barrier or an atomic that does so.
    NonPrivate(Scope),
}
