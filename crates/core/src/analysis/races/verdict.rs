//! Decides whether a suspect from the quick test is a race, and reports it if so.
//!
//! A suspect is cleared if its accesses are atomics that need no order. It is also cleared if one happens before the
//! other, provided that the write was made available and visible where the Vulkan memory model asks for that.

use super::atomic_order::AtomicOrder;
use super::barrier_order::BarrierOrder;
use super::coherence::{describe_stale_read, may_be_stale};
use super::description::{RaceCause, describe_race};
use super::flags::{FlagRace, Flags};
use super::footprint::Footprints;
use super::happens_before::{HappensBefore, WorkgroupClocks};
use super::same_value::SameValueStores;
use super::shadow::{Direction, Suspect};
use super::stamp::Stamp;
use super::tables::MemoryClass;
use super::vector_clock::Search;
use super::visibility::Visibility;
use crate::analysis::findings::FindingKey;
use crate::analysis::leads::{BarrierInterval, RacingLoad};
use crate::analysis::observer::{Context, MemoryAccess, PassInfo};
use crate::kernel::{Coherence, DebugInfo, Scope, SiteId, SiteKind};
use crate::trace::FindingKind;
use crate::values::scalar::WORD_BYTES;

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
    pub flags: &'j Flags,
    pub same_value: &'j mut SameValueStores,
    pub barrier_order: &'j BarrierOrder,
    pub release_acquire: &'j mut ReleaseAcquire,
    pub clocks: &'j WorkgroupClocks,
    pub visibility: &'j Visibility,
}

/// A fault that the present step has been reported for. More lanes with the same one do not count as repeats.
#[derive(PartialEq)]
struct Reported {
    key: FindingKey,
    earlier_site: SiteId,
}

impl Judge<'_> {
    /// Reports the suspects of an access that are races, once for each pair of sites.
    pub fn report_races(&mut self, context: &mut Context, access: &MemoryAccess, suspects: &[Suspect]) {
        let mut reported = Vec::new();
        for suspect in suspects {
            let earlier = suspect.earlier.stamp;
            let now = suspect.now.stamp;
            let Some(cause_if_unordered) = self.cause_without_order(context.pass, access, suspect) else { continue };

            let same_wave = earlier.common_scope(now) <= Scope::Wave;
            let kind = if same_wave { FindingKind::LockstepRace } else { FindingKind::DataRace };
            let mut key = FindingKey { is_benign: cause_if_unordered.is_benign(), ..self.key(context, kind, suspect) };
            if reported.contains(&Reported { key, earlier_site: earlier.site() }) {
                self.note_doubt(context, key, suspect);
                continue;
            }

            let search = if context.has_reported(&key) { Search::Short } else { Search::Exhaustive };
            let cause = if self.happens_before(earlier, now, search) {
                key.is_benign = false;
                self.cause_despite_order(suspect)
            } else {
                Some(cause_if_unordered)
            };

            if let Some(cause) = cause {
                let class = self.footprints.class_of(now.site());
                context.report(key, |context| describe_race(context, suspect, cause, class));
                self.note_doubt(context, key, suspect);
                reported.push(Reported { key, earlier_site: earlier.site() });
            } else if matches!(self.release_acquire, ReleaseAcquire::Tracked(_)) && may_be_stale(context.pass, suspect)
            {
                let stale = Reported {
                    key: self.key(context, FindingKind::MissingCoherent, suspect),
                    earlier_site: earlier.site(),
                };
                if !reported.contains(&stale) {
                    context.report(stale.key, |context| describe_stale_read(context, suspect));
                    reported.push(stale);
                }
            }
        }
    }

    /// Reports the pairs of atomics that nothing orders, once for each pair of sites.
    pub fn report_unordered_atomics(&mut self, context: &mut Context, atomics: &AtomicOrder, suspects: &[Suspect]) {
        let mut reported_sites = Vec::new();
        for suspect in suspects {
            let earlier = suspect.earlier.stamp;
            if !reported_sites.contains(&earlier.site())
                && !self.happens_before(earlier, suspect.now.stamp, Search::Exhaustive)
            {
                let key = self.key(context, FindingKind::UnorderedAtomics, suspect);
                context.report(key, |context| atomics.describe(context, suspect));
                reported_sites.push(earlier.site());
            }
        }
    }

    fn key(&self, context: &Context, kind: FindingKind, suspect: &Suspect) -> FindingKey {
        let locations = [suspect.earlier, suspect.now].map(|access| self.debug_info.sites[access.stamp.site()].at);
        FindingKey { subject: Some(suspect.address.region.index()), ..context.key(kind, locations) }
    }

    /// Notes the load of a race, since the race does no harm if its value is thrown away.
    fn note_doubt(&self, context: &mut Context, key: FindingKey, suspect: &Suspect) {
        if key.is_benign {
            return;
        }
        let is_load = |stamp: &Stamp| matches!(self.debug_info.sites[stamp.site()].kind, SiteKind::Load(_));
        let Some(load) = [suspect.earlier.stamp, suspect.now.stamp].into_iter().find(is_load) else {
            return context.leads().settle(key);
        };
        let workgroup = context.workgroup;
        let now = BarrierInterval { workgroup: workgroup.index, barriers_passed: workgroup.barriers_passed };
        let is_now = load.workgroup() == workgroup.index && load.steps > workgroup.waves[load.wave()].steps_at_barrier;
        let word = suspect.address.offset / WORD_BYTES;
        let racing = RacingLoad { pass: context.pass.id, site: load.site(), word, interval: is_now.then_some(now) };
        context.leads().doubt(key, Some(racing));
    }

    /// Why two accesses would race if nothing ordered them. It is `None` if they need no order.
    fn cause_without_order(&mut self, pass: &PassInfo, access: &MemoryAccess, suspect: &Suspect) -> Option<RaceCause> {
        let earlier = suspect.earlier.stamp;
        let now = suspect.now.stamp;
        let (Some(earlier_scope), Some(now_scope)) =
            (earlier.atomic_scope(self.debug_info), now.atomic_scope(self.debug_info))
        else {
            return match self.flags.judge(self.debug_info, earlier, now) {
                Some(FlagRace::Intended) => None,
                Some(FlagRace::Benign) => Some(RaceCause::PlainFlag),
                None if self.same_value.excuse(pass, access, suspect) => Some(RaceCause::SameValue),
                None => Some(RaceCause::Unordered),
            };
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
