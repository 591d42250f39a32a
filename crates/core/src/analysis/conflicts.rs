//! Decides whether two accesses that the quick test of `races` could not clear are a race, and why.

use super::checks::{Checks, GroupChecks};
use super::fences::{WAVE, WORKGROUP};
use super::races::{Order, Stamp, Suspect};
use crate::kernel::{Coherence, DebugInfo, Scope, SiteKind};
use crate::trace::FindingKind;

/// Why two accesses race.
#[derive(Clone, Copy, PartialEq)]
pub enum Flaw {
    Unordered,
    /// Both are atomic, but the scope of one leaves the other thread out.
    NarrowAtomics,
    /// Both are atomic, but they cover different bytes.
    UnequalAtomics,
    Private,
    NotAvailable,
    NotVisible,
}

/// The narrowest scope that holds the threads of both accesses.
pub fn distance(earlier: Stamp, now: Stamp) -> Scope {
    if earlier.workgroup() != now.workgroup() {
        Scope::Device
    } else if earlier.wave() != now.wave() {
        Scope::Workgroup
    } else if earlier.lane() != now.lane() {
        Scope::Wave
    } else {
        Scope::Thread
    }
}

/// The scope of an access, if it is atomic.
pub fn atomic_scope(debug_info: &DebugInfo, stamp: Stamp) -> Option<Scope> {
    match &debug_info.sites[stamp.site()].kind {
        SiteKind::Atomic(atomic, _) => Some(atomic.ordering.scope),
        _ => None,
    }
}

impl Checks<'_> {
    /// Clears the suspects that are in order after all, and reports the rest, each pair of sites once.
    #[cold]
    pub(super) fn judge(&mut self, group: &GroupChecks, suspects: Vec<Suspect>) {
        let mut reported = Vec::new();
        for suspect in suspects {
            let Suspect { earlier, now, .. } = suspect;
            let same_wave = distance(earlier, now) <= Scope::Wave;
            let kind = if same_wave { FindingKind::LockstepRace } else { FindingKind::DataRace };
            if reported.contains(&(kind, earlier.site())) {
                continue;
            }
            let Some(if_unordered) = self.flaw_without_order(earlier, now) else { continue };
            let lines = [earlier, now].map(|stamp| self.debug_info.sites[stamp.site()].at);
            let key = self.key(kind, self.shadow_of(now) as u32, lines);
            let flaw = if self.happens_before(group, earlier, now, self.findings.has(&key)) {
                self.flaw_despite_order(&suspect)
            } else {
                Some(if_unordered)
            };
            let Some(flaw) = flaw else { continue };
            reported.push((kind, earlier.site()));
            if !self.findings.repeat(&key) {
                let draft = self.describe_race(group, &suspect, kind, flaw);
                self.findings.add(key, draft);
            }
        }
    }

    /// The kind of memory as the access sees it.
    pub(super) fn class_of(&self, stamp: Stamp) -> usize {
        self.footprints[stamp.site().index()].as_ref().map_or(0, |footprint| footprint.class)
    }

    /// The first of the variables that are bound to the memory of an access.
    pub(super) fn shadow_of(&self, stamp: Stamp) -> usize {
        self.footprints[stamp.site().index()].as_ref().map_or(0, |footprint| footprint.shadow)
    }

    /// `None` for two atomics that need no order.
    fn flaw_without_order(&self, earlier: Stamp, now: Stamp) -> Option<Flaw> {
        let [Some(first), Some(second)] = [earlier, now].map(|stamp| atomic_scope(self.debug_info, stamp)) else {
            return Some(Flaw::Unordered);
        };
        let size = |stamp: Stamp| self.debug_info.sites[stamp.site()].kind.access().map(|access| access.layout.size());
        if first.min(second) < distance(earlier, now) {
            Some(Flaw::NarrowAtomics)
        } else if size(earlier) != size(now) {
            Some(Flaw::UnequalAtomics)
        } else {
            None
        }
    }

    /// Where a buffer is also seen as a typed buffer, the order must hold for both kinds of memory.
    fn happens_before(&mut self, group: &GroupChecks, earlier: Stamp, now: Stamp, known: bool) -> bool {
        let first = self.class_of(earlier);
        let second = self.class_of(now);
        let mut holds_for = |class| {
            Order::new(group, now.wave(), class).before(earlier, now)
                || fenced_before_barrier(group, earlier, now, class)
                || self.handover.orders(group, earlier, now, class, known)
        };
        holds_for(first) && (first == second || holds_for(second))
    }

    /// What the Vulkan memory model asks of two accesses beyond their order.
    fn flaw_despite_order(&self, suspect: &Suspect) -> Option<Flaw> {
        let Suspect { earlier, now, .. } = *suspect;
        let [first, second] = [earlier, now].map(|stamp| self.debug_info.sites[stamp.site()].coherence);
        let needed = distance(earlier, now);
        if first == Coherence::Private || second == Coherence::Private {
            return Some(Flaw::Private);
        }
        // In a capture, the write may really have been the later of the two.
        if !suspect.earlier_writes || self.handover.is_hidden() {
            return None;
        }
        if !self.visibility.is_available(earlier, first, self.class_of(earlier), needed) {
            return Some(Flaw::NotAvailable);
        }
        if !suspect.now_writes && !self.visibility.is_visible(now, second, self.class_of(now), needed) {
            return Some(Flaw::NotVisible);
        }
        None
    }
}

/// A fence whose scope holds both threads released the earlier access, and a workgroup barrier followed.
fn fenced_before_barrier(group: &GroupChecks, earlier: Stamp, now: Stamp, class: usize) -> bool {
    let scope = match distance(earlier, now) {
        Scope::Device => return false,
        Scope::Workgroup => WORKGROUP,
        Scope::Wave | Scope::Thread => WAVE,
    };
    earlier.steps <= group.waves[earlier.wave()].fences.handed_over(earlier.lane(), scope, class)
}
