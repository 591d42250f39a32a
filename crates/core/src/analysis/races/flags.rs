//! The plain loads and stores that stand in for atomics.
//!
//! HLSL has no atomic load or store, and much GLSL does without. A flag is then a coherent word that a loop polls:
//!
//! ```text
//! data = 7; fence; flag = 1;           while flag == 0 {}; fence; x = data;
//! ```
//!
//! Such accesses carry a release to an acquire, as relaxed atomics do.

use super::stamp::Stamp;
use super::visibility::coherent_scope;
use crate::analysis::observer::Regions;
use crate::kernel::{Atomic, AtomicOp, DebugInfo, Kernel, MemoryOrder, Scope, SiteId, SiteKind};

/// What a site does with memory that some loop polls.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FlagAccess {
    /// It reads what decides whether that loop goes on.
    Poll,
    /// It reads a first value for a compare-exchange, which notices if the value is stale.
    Guess,
    /// Any other coherent load.
    Load,
    /// A coherent store.
    Store,
}

/// How serious it is that two accesses to a flag have no order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FlagRace {
    /// It is the way in which the language is meant to be used.
    Intended,
    /// It works, but an atomic would say what is meant.
    Benign,
}

#[derive(Default)]
pub struct Flags {
    /// This is empty if the kernel has no waiting loop.
    by_site: Vec<Option<FlagAccess>>,
}

impl Flags {
    pub fn new(kernel: &Kernel, regions: &Regions) -> Self {
        if kernel.waiting_loops().is_empty() {
            return Self::default();
        }
        let debug_info = &kernel.debug_info;
        let variable_of = |site: SiteId| debug_info.sites[site].kind.access().map(|access| access.variable);
        let region_of = |site| variable_of(site).map(|variable| regions.of(variable));
        let is_coherent =
            |site| variable_of(site).is_some_and(|variable| debug_info.variables[variable].usage.coherent);

        let mut by_site = vec![None; debug_info.sites.len()];
        let mut polled = Vec::new();
        for waiting in kernel.waiting_loops() {
            for &site in waiting.polls.iter().chain(&waiting.first_looks) {
                let is_checked =
                    |&poll: &SiteId| is_compare_exchange(debug_info, poll) && region_of(poll) == region_of(site);
                if !region_of(site).is_some_and(|region| regions[region].written) {
                    continue;
                }
                polled.push(region_of(site));
                if is_coherent(site) || matches!(debug_info.sites[site].kind, SiteKind::Atomic(..)) {
                    by_site[site.index()] = Some(FlagAccess::Poll);
                } else if waiting.polls.iter().any(is_checked) {
                    by_site[site.index()] = Some(FlagAccess::Guess);
                }
            }
        }

        for (index, access) in by_site.iter_mut().enumerate() {
            let site = SiteId::new(index);
            if access.is_none() && is_coherent(site) && polled.contains(&region_of(site)) {
                *access = match debug_info.sites[site].kind {
                    SiteKind::Load(_) => Some(FlagAccess::Load),
                    SiteKind::Store(_) => Some(FlagAccess::Store),
                    _ => None,
                };
            }
        }
        Self { by_site }
    }

    #[inline]
    fn get(&self, site: SiteId) -> Option<FlagAccess> {
        *self.by_site.get(site.index())?
    }

    /// Whether any loop polls memory that the kernel writes.
    pub fn any(&self) -> bool {
        self.by_site.contains(&Some(FlagAccess::Poll))
    }

    #[inline]
    pub fn is_poll(&self, site: SiteId) -> bool {
        self.get(site) == Some(FlagAccess::Poll)
    }

    /// The relaxed atomic that a plain load or store stands in for.
    #[inline]
    pub fn as_atomic(&self, site: SiteId) -> Option<Atomic> {
        let op = match self.get(site)? {
            FlagAccess::Poll => AtomicOp::Load,
            FlagAccess::Store => AtomicOp::Store,
            FlagAccess::Guess | FlagAccess::Load => return None,
        };
        Some(Atomic { op, ordering: MemoryOrder { scope: Scope::Device, ..MemoryOrder::NONE }, on_failure: None })
    }

    /// Says so if two accesses with no order, of which one at most is atomic, are an ordinary use of a flag.
    pub fn judge(&self, debug_info: &DebugInfo, a: Stamp, b: Stamp) -> Option<FlagRace> {
        let scope = a.common_scope(b);
        let reaches_other = |stamp: Stamp| {
            let coherent = coherent_scope(debug_info.sites[stamp.site()].coherence);
            stamp.atomic_scope(debug_info).unwrap_or(coherent) >= scope
        };
        for (access, other) in [(a, b), (b, a)] {
            let is_other_atomic = other.atomic_scope(debug_info).is_some();
            let both_reach = reaches_other(a) && reaches_other(b);
            match (self.get(access.site()), self.get(other.site())) {
                (Some(FlagAccess::Guess), _) if is_other_atomic => return Some(FlagRace::Intended),
                (Some(FlagAccess::Poll), _) if both_reach && is_other_atomic => return Some(FlagRace::Intended),
                (Some(FlagAccess::Poll), Some(FlagAccess::Store)) if both_reach => return Some(FlagRace::Benign),
                (Some(FlagAccess::Load), _) if both_reach && is_other_atomic => return Some(FlagRace::Benign),
                _ => {}
            }
        }
        None
    }
}

fn is_compare_exchange(debug_info: &DebugInfo, site: SiteId) -> bool {
    matches!(debug_info.sites[site].kind, SiteKind::Atomic(Atomic { op: AtomicOp::CompareExchange, .. }, _))
}
