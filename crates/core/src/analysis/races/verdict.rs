//! Decides whether a suspect from the quick test is a race, and reports it if so.
//!
//! A suspect is cleared if its accesses are atomics that need no order. It is also cleared if one happens before the
//! other, provided that the write was made available and visible where the Vulkan memory model asks for that.

use super::barrier_order::BarrierOrder;
use super::description::{RaceCause, describe_race};
use super::footprint::Footprints;
use super::happens_before::{HappensBefore, WorkgroupClocks};
use super::shadow::{Direction, Suspect};
use super::stamp::Stamp;
use super::tables::MemoryClass;
use super::vector_clock::Search;
use super::visibility::Visibility;
use crate::analysis::findings::FindingKey;
use crate::analysis::observer::Context;
use crate::kernel::{Coherence, DebugInfo, Scope, SiteId};
use crate::trace::FindingKind;

/// What is known about the order that releases and acquires give in a pass.
pub enum ReleaseAcquire {
    /// The kernel cannot order accesses that way.
    Unused,
    Tracked(HappensBefore),
    /// The kernel could order threads that are this far apart or more. But the steps are from a capture, which does not
    /// show which atomic read saw which write. Such suspects are let go, and left for the simulator to judge.
    Unknown(Scope),
}

/// All that is needed to judge the suspects of one access.
pub struct Judge<'j> {
    pub debug_info: &'j DebugInfo,
    pub footprints: &'j Footprints,
    pub barrier_order: &'j BarrierOrder,
    pub release_acquire: &'j mut ReleaseAcquire,
    pub clocks: &'j WorkgroupClocks,
    pub visibility: &'j Visibility,
}

/// A race that the present step has been reported for. More lanes with the same one do not count as repeats.
#[derive(PartialEq)]
struct Reported {
    kind: FindingKind,
    earlier_site: SiteId,
}

impl Judge<'_> {
    /// Reports the suspects that are races, once for each pair of sites.
    pub fn report_races(&mut self, context: &mut Context, suspects: &[Suspect]) {
        let mut reported = Vec::new();
        for suspect in suspects {
            let earlier = suspect.earlier.stamp;
            let now = suspect.now.stamp;
            let same_wave = earlier.common_scope(now) <= Scope::Wave;
            let kind = if same_wave { FindingKind::LockstepRace } else { FindingKind::DataRace };
            let race = Reported { kind, earlier_site: earlier.site() };
            if reported.contains(&race) {
                continue;
            }
            let Some(cause_if_unordered) = self.cause_without_order(earlier, now) else { continue };

            let sites = &self.debug_info.sites;
            let key = FindingKey {
                subject: Some(suspect.address.region.index()),
                ..context.key(kind, [sites[earlier.site()].at, sites[now.site()].at])
            };
            let search = if context.has_reported(&key) { Search::Short } else { Search::Exhaustive };
            let cause = if self.happens_before(earlier, now, search) {
                self.cause_despite_order(suspect)
            } else {
                Some(cause_if_unordered)
            };

            if let Some(cause) = cause {
                let class = self.footprints.class_of(now.site());
                context.report(key, |context| describe_race(context, suspect, cause, class));
                reported.push(race);
            }
        }
    }

    /// Why two accesses would race if nothing ordered them. It is `None` for two atomics that need no order.
    fn cause_without_order(&self, earlier: Stamp, now: Stamp) -> Option<RaceCause> {
        let Some(earlier_scope) = earlier.atomic_scope(self.debug_info) else {
            return Some(RaceCause::Unordered);
        };
        let Some(now_scope) = now.atomic_scope(self.debug_info) else {
            return Some(RaceCause::Unordered);
        };

        if earlier_scope.min(now_scope) < earlier.common_scope(now) {
            Some(RaceCause::NarrowAtomics)
        } else if self.size_of(earlier) != self.size_of(now) {
            Some(RaceCause::UnequalAtomics)
        } else {
            None
        }
    }

    /// The bytes that an access covers.
    fn size_of(&self, stamp: Stamp) -> u64 {
        self.debug_info.sites[stamp.site()].kind.access().map_or(0, |access| access.layout.size())
    }

    /// If one access is to a storage buffer and the other to a typed view of it, the order must hold for both classes.
    fn happens_before(&mut self, earlier: Stamp, now: Stamp, search: Search) -> bool {
        let earlier_class = self.footprints.class_of(earlier.site());
        let now_class = self.footprints.class_of(now.site());
        self.happens_before_in(earlier_class, earlier, now, search)
            && (now_class == earlier_class || self.happens_before_in(now_class, earlier, now, search))
    }

    fn happens_before_in(&mut self, class: MemoryClass, earlier: Stamp, now: Stamp, search: Search) -> bool {
        if self.barrier_order.orders(earlier, now, class) {
            return true;
        }
        match self.release_acquire {
            ReleaseAcquire::Unused => false,
            ReleaseAcquire::Tracked(happens_before) => happens_before.orders(self.clocks, earlier, now, class, search),
            ReleaseAcquire::Unknown(scope) => earlier.common_scope(now) >= *scope,
        }
    }

    /// Why two accesses race under the Vulkan memory model although one happens before the other, if they do.
    fn cause_despite_order(&self, suspect: &Suspect) -> Option<RaceCause> {
        let earlier = suspect.earlier.stamp;
        let now = suspect.now.stamp;
        let earlier_coherence = self.debug_info.sites[earlier.site()].coherence;
        let now_coherence = self.debug_info.sites[now.site()].coherence;
        if earlier_coherence == Coherence::Private || now_coherence == Coherence::Private {
            return Some(RaceCause::Private);
        }

        // A read leaves nothing to make available. And in a capture, the write may really have been the later access.
        if suspect.earlier.direction == Direction::Read || matches!(self.release_acquire, ReleaseAcquire::Unknown(_)) {
            return None;
        }

        let needed = earlier.common_scope(now);
        let earlier_class = self.footprints.class_of(earlier.site());
        if !self.visibility.is_available(earlier, earlier_coherence, earlier_class, needed) {
            return Some(RaceCause::NotAvailable);
        }
        let now_class = self.footprints.class_of(now.site());
        if suspect.now.direction == Direction::Read
            && !self.visibility.is_visible(now, now_coherence, now_class, needed)
        {
            return Some(RaceCause::NotVisible);
        }
        None
    }
}
