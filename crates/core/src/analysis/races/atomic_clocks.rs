//! The vector clocks that atomic writes have left in memory, for atomic reads to pick up.
//!
//! An atomic with a narrow scope synchronizes only with the threads in that scope. So an address does not have one
//! clock: it has one for the device, one for each workgroup, and one for each wave.

use std::collections::HashMap;

use super::tables::{MemoryClass, PerScope};
use super::vector_clock::Clock;
use crate::analysis::observer::Address;

/// An address that an atomic accesses, made unique within the pass.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AtomicLocation {
    address: Address,
    /// Whose shared memory the address is in. It is `None` for a buffer.
    workgroup: Option<u32>,
}

impl AtomicLocation {
    pub fn new(address: Address, class: MemoryClass, workgroup: u32) -> Self {
        Self { address, workgroup: (class == MemoryClass::Shared).then_some(workgroup) }
    }
}

/// A wave of the pass.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct WaveKey {
    pub workgroup: u32,
    /// The wave's position in its workgroup.
    pub wave: usize,
}

/// The clocks at every address that has any.
#[derive(Default)]
pub struct AtomicClocks {
    locations: HashMap<AtomicLocation, LocationClocks>,
}

/// The clocks at one address.
#[derive(Default)]
struct LocationClocks {
    device: Clock,
    by_workgroup: HashMap<u32, Clock>,
    by_wave: HashMap<WaveKey, Clock>,
}

impl AtomicClocks {
    /// The clocks that a wave finds at an address: that for itself, that for its workgroup and that for the device.
    pub fn get(&self, location: AtomicLocation, reader: WaveKey) -> PerScope<Clock> {
        let Some(clocks) = self.locations.get(&location) else {
            return PerScope::splat(Clock::EMPTY);
        };
        PerScope {
            wave: clocks.by_wave.get(&reader).copied().unwrap_or(Clock::EMPTY),
            workgroup: clocks.by_workgroup.get(&reader.workgroup).copied().unwrap_or(Clock::EMPTY),
            device: clocks.device,
        }
    }

    /// Leaves a wave's clocks at an address. They must include those that it found there. Empty clocks take no space.
    pub fn set(&mut self, location: AtomicLocation, writer: WaveKey, new: PerScope<Clock>) {
        if new == PerScope::splat(Clock::EMPTY) {
            return;
        }
        let clocks = self.locations.entry(location).or_default();
        clocks.device = new.device;
        if new.workgroup != Clock::EMPTY {
            clocks.by_workgroup.insert(writer.workgroup, new.workgroup);
        }
        if new.wave != Clock::EMPTY {
            clocks.by_wave.insert(writer, new.wave);
        }
    }

    /// Removes all the clocks at an address.
    pub fn clear(&mut self, location: AtomicLocation) {
        self.locations.remove(&location);
    }
}
