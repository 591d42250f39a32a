//! Tells whether workgroups that run at the same time keep out of each other's way.
//!
//! Each thread claims the words of buffers that it touches. If no word that was written has two claimants, there is no
//! race on a buffer, and every order of the workgroups gives the same steps, findings and output.
//!
//! Claims on shared memory, dropped at each barrier, show that it has no race far sooner than its shadow does. They
//! cannot say who raced, so one dispute sends the pass back to the shadows.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::barriers::SHARED;
use super::footprint::{cell_shift, footprints, for_each_buffer};
use super::handover::Handover;
use crate::kernel::{Barrier, Scope, SiteKind, Variable};
use crate::scenario::Dispatch;

/// A claim is a thread's number from 1, and below it this bit.
const WRITTEN: u32 = 1;
const UNTOUCHED: u32 = 0;
const READ_BY_MANY: u32 = !WRITTEN;

pub struct Claims {
    /// By shadow, for each word.
    words: Vec<Vec<AtomicU32>>,
    waves: u32,
    lanes: u32,
    /// Shared memory is claimed too, where it has no atomics.
    pub(super) on_shared: bool,
    disputed: AtomicBool,
    /// The dispute was about shared memory.
    disputed_shared: AtomicBool,
}

/// For each cell of a shared variable, the claims since the last barrier.
#[derive(Default)]
pub struct SharedClaims {
    cells: Vec<u16>,
    touched: bool,
}

/// The claim that follows `old`, and whether the two are in dispute. It has no branch, so that a row of lanes is a few
/// vector instructions.
#[inline(always)]
fn after<const WRITES: bool>(old: u16, thread: u16) -> (u16, bool) {
    let (own, written) = (thread << 1, WRITTEN as u16);
    let (free, held) = (old == UNTOUCHED as u16, old | written == own | written);
    match WRITES {
        true => (own | written, !(free | held)),
        false => (if free | held { old | own } else { READ_BY_MANY as u16 }, !held & (old & written != 0)),
    }
}

impl SharedClaims {
    pub(super) fn new(cells: usize) -> Self {
        Self { cells: vec![UNTOUCHED as u16; cells], touched: false }
    }

    pub(super) fn are_kept(&self) -> bool {
        !self.cells.is_empty()
    }

    pub(super) fn drop_all(&mut self) {
        if std::mem::take(&mut self.touched) {
            self.cells.fill(UNTOUCHED as u16);
        }
    }

    /// Consecutive threads claim consecutive cells. Returns whether any is in dispute.
    #[inline(always)]
    pub(super) fn stake<const WRITES: bool>(&mut self, cells: Range<usize>, first_thread: u32) -> bool {
        let (mut disputed, mut thread) = (false, first_thread as u16);
        self.touched = true;
        for claim in &mut self.cells[cells] {
            let (new, dispute) = after::<WRITES>(*claim, thread);
            (*claim, disputed, thread) = (new, disputed | dispute, thread.wrapping_add(1));
        }
        disputed
    }
}

impl Claims {
    /// For workgroups of so many waves of so many lanes. `None` where the order of the workgroups can matter in a way
    /// that claims do not show, or where they write less than whole words.
    pub fn new(dispatch: &Dispatch, waves: u32, lanes: u32) -> Option<Self> {
        let threads = dispatch.pass().workgroup_count().checked_mul(waves * lanes)?;
        let is_written = |variables: &[&Variable]| variables.iter().any(|variable| variable.usage.written);
        let unfit = for_each_buffer(dispatch, |variables, _| {
            variables.iter().any(|variable| variable.usage.atomic)
                || is_written(variables) && cell_shift(variables.iter().copied()) < 2
        });
        if unfit.contains(&true)
            || threads >= READ_BY_MANY >> 1
            || Handover::new(&dispatch.kernel().debug_info, true).is_possible()
        {
            return None;
        }
        let words = for_each_buffer(dispatch, |variables, size| {
            (0..if is_written(variables) { size / 4 + 1 } else { 0 }).map(|_| AtomicU32::new(UNTOUCHED)).collect()
        });
        let meets = |kind: &SiteKind| matches!(kind, SiteKind::Barrier(Barrier { waits_for: Some(Scope::Wave), .. }));
        let debug_info = &dispatch.kernel().debug_info;
        let footprints = footprints(debug_info, dispatch.pass());
        let strict = footprints.iter().flatten().any(|footprint| footprint.class == SHARED && footprint.strict);
        let on_shared = !strict && !debug_info.sites.iter().any(|site| meets(&site.kind));
        Some(Self { words, waves, lanes, on_shared, disputed: false.into(), disputed_shared: false.into() })
    }

    /// Claims for a second try, on buffers alone, if it was shared memory that ended the first.
    pub fn without_shared(mut self) -> Option<Self> {
        self.disputed_shared.into_inner().then_some(())?;
        self.words.iter_mut().flatten().for_each(|word| *word.get_mut() = UNTOUCHED);
        Some(Self { on_shared: false, disputed: false.into(), disputed_shared: false.into(), ..self })
    }

    /// The number of a wave's first thread.
    pub(super) fn first_of_wave(&self, workgroup: u32, wave: usize) -> u32 {
        (workgroup * self.waves + wave as u32) * self.lanes + 1
    }

    #[inline]
    pub(super) fn stake(&self, shadow: usize, word: usize, thread: u32, writes: bool) {
        let (word, own) = (&self.words[shadow][word], thread << 1);
        let disputed = if writes {
            ![UNTOUCHED, own].contains(&(word.swap(own | WRITTEN, Relaxed) & !WRITTEN))
        } else {
            let read = |claim: u32| match claim {
                UNTOUCHED => Some(own),
                _ if claim & WRITTEN != 0 || claim == own || claim == READ_BY_MANY => None,
                _ => Some(READ_BY_MANY),
            };
            word.try_update(Relaxed, Relaxed, read).is_err_and(|claim| claim & WRITTEN != 0 && claim != own | WRITTEN)
        };
        if disputed {
            self.dispute();
        }
    }

    /// What has run so far must be thrown away.
    pub fn dispute(&self) {
        self.disputed.store(true, Relaxed);
    }

    pub(super) fn dispute_shared(&self) {
        self.disputed_shared.store(true, Relaxed);
        self.dispute();
    }

    pub fn are_disputed(&self) -> bool {
        self.disputed.load(Relaxed)
    }
}
