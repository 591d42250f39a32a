//! The races that do no harm, because the threads in them store one value.
//!
//! When every lane runs these lines, each is a race, and yet the result is the same in any order:
//!
//! ```text
//! total = 1;        all store one value
//! total = 2;        a 1 may land after another lane's 2, but its own lane's 2 follows it
//! x = total;        a lane finds its own 2, or an equal one
//! ```

use std::collections::HashMap;

use super::description::writes_whole_vector;
use super::shadow::Suspect;
use super::stamp::{PackedWave, Stamp};
use crate::analysis::observer::{Address, MemoryAccess, PassInfo};
use crate::kernel::{SiteKind, Space};
use crate::values::lanes::LaneMask;

/// Who has stored the value of each cell to which several threads have stored it.
#[derive(Default)]
pub struct SameValueStores {
    cells: HashMap<CellKey, Writers>,
}

#[derive(PartialEq, Eq, Hash)]
struct CellKey {
    address: Address,
    /// Whose shared memory the address is in. It is `None` for a buffer.
    workgroup: Option<u32>,
}

struct Writers {
    /// The latest of their stores. If the cell's last write is another, they no longer count.
    latest: Stamp,
    waves: HashMap<PackedWave, WaveWriters>,
}

struct WaveWriters {
    lanes: LaneMask,
    /// All of them had stored by this step.
    steps: u32,
}

impl Writers {
    fn starting_with(store: Stamp) -> Self {
        let mut writers = Self { latest: store, waves: HashMap::new() };
        writers.add(store);
        writers
    }

    fn add(&mut self, store: Stamp) {
        let wave = self.waves.entry(store.packed_wave).or_insert(WaveWriters { lanes: LaneMask::NONE, steps: 0 });
        if !wave.lanes.has(store.lane()) {
            wave.lanes |= LaneMask::only(store.lane());
            wave.steps = store.steps;
        }
        self.latest = store;
    }

    /// Whether the thread of a load had stored the value itself before.
    fn precede(&self, load: Stamp) -> bool {
        self.waves.get(&load.packed_wave).is_some_and(|wave| wave.lanes.has(load.lane()) && wave.steps < load.steps)
    }
}

impl SameValueStores {
    /// Whether the order of a suspect's accesses makes no difference. It must see all suspects, in order.
    pub fn excuse(&mut self, pass: &PassInfo, access: &MemoryAccess, suspect: &Suspect) -> bool {
        let earlier = suspect.earlier.stamp;
        let now = suspect.now.stamp;
        let kind_of = |stamp: Stamp| &pass.debug_info.sites[stamp.site()].kind;
        if writes_whole_vector(pass.debug_info, earlier) || writes_whole_vector(pass.debug_info, now) {
            return false;
        }

        let is_shared = pass.regions[suspect.address.region].space == Space::Shared;
        let key = CellKey { address: suspect.address, workgroup: is_shared.then_some(now.workgroup()) };
        let writers = self.cells.get(&key);
        match (kind_of(earlier), kind_of(now)) {
            (SiteKind::Store(_), SiteKind::Store(_)) => self.excuse_stores(key, access, earlier, now),
            (SiteKind::Store(_), SiteKind::Load(_)) => {
                writers.is_some_and(|writers| writers.latest == earlier && writers.precede(now))
            }
            (SiteKind::Load(_), SiteKind::Store(_)) => {
                writers.is_some_and(|writers| writers.latest == now && writers.precede(earlier))
            }
            _ => false,
        }
    }

    /// The earlier store is the last to the cell, so unless it is of this very step, memory has its value.
    fn excuse_stores(&mut self, key: CellKey, access: &MemoryAccess, earlier: Stamp, now: Stamp) -> bool {
        let is_same_step = earlier.packed_wave == now.packed_wave && earlier.steps == now.steps;
        let writers = self.cells.get_mut(&key).filter(|writers| writers.latest == earlier);
        if (access.stores_same)(now.lane(), is_same_step.then(|| earlier.lane())) {
            if let Some(writers) = writers {
                writers.add(now);
            } else {
                let mut writers = Writers::starting_with(earlier);
                writers.add(now);
                self.cells.insert(key, writers);
            }
            return true;
        }

        let all_store_again = |wave: &WaveWriters| {
            wave.lanes.lanes().all(|lane| access.step.active.has(lane) && (access.stores_same)(now.lane(), Some(lane)))
        };
        writers.is_some_and(|writers| {
            writers.waves.len() == 1 && writers.waves.get(&now.packed_wave).is_some_and(all_store_again)
        })
    }
}
