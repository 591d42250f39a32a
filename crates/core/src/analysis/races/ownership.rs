//! Tells whether workgroups that run on several cores at once keep out of each other's way.
//!
//! Each thread claims the words of buffers that it touches, by the same rules as in `shared_ownership`, but for the
//! whole pass. If no word that was written has two claimants, there is no race on a buffer, and every order of the
//! workgroups gives the same steps, findings and output. Otherwise there is a conflict, and the simulator runs the pass
//! again on one core, with shadows.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::flags::Flags;
use super::footprint::{Footprint, Footprints};
use super::happens_before::release_acquire_scope;
use crate::analysis::observer::{MemoryAccess, Region, Regions};
use crate::kernel::{Barrier, DebugInfo, Scope, SiteKind, Space};
use crate::scenario::Dispatch;
use crate::values::lanes::MAX_LANES;

/// The low bit of a claim. The bits above it hold the number of a thread, counted from 1.
const WRITTEN: u32 = 1;
const UNTOUCHED: u32 = 0;
/// This is a read by a thread with a number that no real thread has.
const READ_BY_MANY: u32 = !WRITTEN;
/// A pass must have fewer threads than this, so that each has a number of its own.
const MAX_THREADS: u32 = READ_BY_MANY >> 1;

/// Who owns each word of the buffers of a pass. A clone refers to the same claims, so each core can have one.
#[derive(Clone)]
pub struct Ownership {
    /// For each region, the claim on each word. It has none unless it is a buffer that the kernel writes.
    claims: Arc<[Vec<AtomicU32>]>,
    conflicts: Arc<Conflicts>,
    /// How many numbers each workgroup has for its threads. They are enough for waves of any size.
    numbers_per_workgroup: u32,
    lanes_per_wave: u32,
    /// Shared variables that have no atomics are checked by ownership too.
    covers_shared_memory: bool,
    has_atomics: bool,
}

#[derive(Default)]
struct Conflicts {
    any: AtomicBool,
    in_shared_memory: AtomicBool,
}

impl Ownership {
    /// Returns `None` if ownership cannot show that the order of the workgroups makes no difference.
    pub fn new(dispatch: &Dispatch, lanes_per_wave: u32) -> Option<Self> {
        let debug_info = &dispatch.kernel().debug_info;
        let regions = Regions::new(dispatch);
        let numbers_per_workgroup = debug_info.threads() + MAX_LANES as u32;
        let threads = dispatch.pass().workgroup_count().checked_mul(numbers_per_workgroup)?;
        let has_release_acquire = release_acquire_scope(debug_info, &Flags::new(dispatch.kernel(), &regions)).is_some();
        if threads >= MAX_THREADS || regions.iter().any(needs_one_core) || has_release_acquire {
            return None;
        }

        // Claims on shared memory know of no order but that of workgroup barriers.
        let is_strict = Footprints::new(debug_info, &regions).any_strict_in_shared_memory();
        Some(Self {
            claims: regions.iter().map(untouched_claims).collect(),
            conflicts: Arc::default(),
            numbers_per_workgroup,
            lanes_per_wave,
            covers_shared_memory: !is_strict && !has_subgroup_barrier(debug_info),
            has_atomics: regions.iter().any(|region| region.atomic),
        })
    }

    /// The same claims, for workgroups that run in waves of another size.
    pub fn for_waves_of(&self, lanes_per_wave: u32) -> Self {
        Self { lanes_per_wave, ..self.clone() }
    }

    /// Whether a pass without a conflict has no two threads that meet in any memory, except across a workgroup barrier.
    pub fn covers_all_memory(&self) -> bool {
        self.covers_shared_memory && !self.has_atomics
    }

    /// If there was a conflict in shared memory, returns fresh claims for a second attempt. That attempt can still use
    /// every core, but it checks shared memory with shadows.
    pub fn without_shared(self) -> Option<Self> {
        if !self.conflicts.in_shared_memory.load(Relaxed) {
            return None;
        }
        for claim in self.claims.iter().flatten() {
            claim.store(UNTOUCHED, Relaxed);
        }
        Some(Self { conflicts: Arc::default(), covers_shared_memory: false, ..self })
    }

    /// Records that what has run so far must be thrown away.
    pub fn mark_conflict(&self) {
        self.conflicts.any.store(true, Relaxed);
    }

    pub(super) fn mark_conflict_in_shared_memory(&self) {
        self.conflicts.in_shared_memory.store(true, Relaxed);
        self.mark_conflict();
    }

    pub fn has_conflict(&self) -> bool {
        self.conflicts.any.load(Relaxed)
    }

    /// Whether a shared variable is checked by ownership, and so needs no shadow.
    pub(super) fn covers_shared(&self, region: &Region) -> bool {
        self.covers_shared_memory && !region.atomic
    }

    /// The number of the thread in lane 0 of a wave, among the threads of its workgroup.
    #[inline]
    pub(super) fn first_thread_in_workgroup(&self, wave: usize) -> u32 {
        wave as u32 * self.lanes_per_wave + 1
    }

    /// Claims the words that an access to a buffer touches.
    #[inline]
    pub(super) fn claim(&self, footprint: &Footprint, access: &MemoryAccess, workgroup: u32) {
        let claims = self.claims[access.addresses.region.index()].as_slice();
        let earlier_threads = workgroup * self.numbers_per_workgroup;
        let first_thread = earlier_threads + self.first_thread_in_workgroup(access.step.wave);
        let writes = footprint.writes;

        footprint.for_each_cell(access, access.step.active, |lane, word| {
            let thread = first_thread + lane.index() as u32;
            let granted =
                if writes { claim_to_write(&claims[word], thread) } else { claim_to_read(&claims[word], thread) };
            if !granted {
                self.mark_conflict();
            }
        });
    }
}

/// Returns false if another thread has touched the word.
#[inline]
fn claim_to_write(claim: &AtomicU32, thread: u32) -> bool {
    let read_by_thread = thread << 1;
    let previous = claim.swap(read_by_thread | WRITTEN, Relaxed) & !WRITTEN;
    previous == UNTOUCHED || previous == read_by_thread
}

/// Returns false if another thread has written the word.
#[inline]
fn claim_to_read(claim: &AtomicU32, thread: u32) -> bool {
    let read_by_thread = thread << 1;
    let update = claim.try_update(Relaxed, Relaxed, |old| match old {
        UNTOUCHED => Some(read_by_thread),
        _ if old & WRITTEN != 0 || old == read_by_thread || old == READ_BY_MANY => None,
        _ => Some(READ_BY_MANY),
    });
    match update {
        Ok(_) => true,
        Err(unchanged) => unchanged & WRITTEN == 0 || unchanged == read_by_thread | WRITTEN,
    }
}

/// The results of atomics on a buffer depend on the order of the workgroups, and cores share a buffer in whole words.
fn needs_one_core(region: &Region) -> bool {
    region.space == Space::Buffer && (region.atomic || region.written && region.has_narrow_cells())
}

fn untouched_claims(region: &Region) -> Vec<AtomicU32> {
    if region.space != Space::Buffer || !region.written {
        return Vec::new();
    }
    (0..region.cell_count()).map(|_| AtomicU32::new(UNTOUCHED)).collect()
}

fn has_subgroup_barrier(debug_info: &DebugInfo) -> bool {
    let mut sites = debug_info.sites.iter();
    sites.any(|site| matches!(site.kind, SiteKind::Barrier(Barrier { waits_for: Some(Scope::Wave), .. })))
}
