//! Reports a workgroup barrier that some threads of the workgroup do not reach.
//!
//! A thread can miss a barrier in three ways: it is inactive when its wave gets there, its wave has already ended, or
//! its wave is waiting at a different barrier.

use crate::analysis::findings::Description;
use crate::analysis::observer::{BarrierArrival, Context, Observer, WaveInfo, WaveStep};
use crate::kernel::{Location, SiteId};
use crate::trace::{FindingKind, Severity};
use crate::values::lanes::LaneMask;

pub struct DivergentBarrierCheck;

impl Observer for DivergentBarrierCheck {
    type State = ();

    fn barrier_complete(&mut self, context: &mut Context, _: &mut (), first: &BarrierArrival) {
        let waves = &context.workgroup.waves;
        let Some(incomplete) = waves.iter().position(|wave| lanes_at(wave, first.site) != wave.lanes) else {
            return;
        };

        // If that wave is waiting at all, it may be at another barrier, whose line is then part of the finding.
        let other = waves[incomplete].waiting.as_ref().unwrap_or(first);
        let key =
            context.key(FindingKind::DivergentBarrier, [location_of(context, first), location_of(context, other)]);
        context.report(key, |context| describe(context, first, incomplete));
    }
}

/// The lanes of a wave that are waiting at the barrier with this site.
fn lanes_at(wave: &WaveInfo, barrier: SiteId) -> LaneMask {
    match &wave.waiting {
        Some(arrival) if arrival.site == barrier => arrival.step.active,
        _ => LaneMask::NONE,
    }
}

fn location_of(context: &Context, arrival: &BarrierArrival) -> Location {
    context.pass.debug_info.sites[arrival.site].at
}

/// `incomplete` is the position of the first wave in which some lanes miss the barrier that `first` is at.
fn describe(context: &Context, first: &BarrierArrival, incomplete: usize) -> Description {
    let waves = &context.workgroup.waves;
    let present: u32 = waves.iter().map(|wave| lanes_at(wave, first.site).count()).sum();
    let threads = context.pass.debug_info.threads();

    let wave = &waves[incomplete];
    let absent = WaveStep { wave: incomplete, nth: 0, active: wave.lanes & !lanes_at(wave, first.site) };
    let absent = context.name_lanes(&context.moment(absent));

    let mut witnesses = vec![context.witness(location_of(context, first), first.step, "wait", "here")];
    if let Some(other) = &wave.waiting
        && other.site != first.site
    {
        witnesses.push(context.witness(location_of(context, other), other.step, "wait", "at another barrier"));
    }

    Description {
        severity: Severity::Error,
        subject: String::new(),
        headline: format!("only {present} of {threads} threads reach this barrier; it is missed by {absent}"),
        message: None,
        why: "A barrier waits for the whole workgroup, so a device may hang here or run on without the order.".into(),
        fix: "Move the barrier out of the branch, and let idle threads run on to it in place of returning.".into(),
        witnesses,
    }
}
