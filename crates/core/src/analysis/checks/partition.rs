//! Reports a partitioned wave operation whose masks do not form a partition.
//!
//! Each lane passes a mask of the lanes in its part. Among the active lanes, every lane must be in its own mask, and
//! all the lanes in a mask must pass that same mask. With four active lanes:
//!
//! ```text
//! lane 0   lane 1   lane 2   lane 3
//! {0,1}    {0,1}    {2,3}    {2,3}     a partition
//! {0,1}    {0,1}    {3}      {3}       lane 2 is not in its own mask
//! {0,1}    {1}      {2,3}    {2,3}     lanes 0 and 1 disagree
//! ```

use crate::analysis::findings::Description;
use crate::analysis::observer::{Context, LaneMasks, Observer, WaveOperation};
use crate::kernel::{Group, WaveOp};
use crate::trace::{FindingKind, Severity};
use crate::values::lanes::{Lane, LaneMask};

pub struct PartitionCheck;

impl Observer for PartitionCheck {
    type State = ();

    #[inline]
    fn wave_operation(&mut self, context: &mut Context, _: &mut (), event: &WaveOperation<impl LaneMasks>) {
        if !matches!(event.op, WaveOp::Arithmetic(_, _, Group::Partition)) {
            return;
        }
        if let Some(fault) = find_fault(event) {
            let location = context.pass.debug_info.sites[event.site].at;
            let key = context.key(FindingKind::BadPartition, [location; 2]);
            context.report(key, |context| describe(context, event, fault));
        }
    }
}

/// How the masks fail to be a partition.
#[derive(Clone, Copy)]
enum Fault {
    /// The mask of this lane leaves the lane itself out.
    NotInOwnMask(Lane),
    /// The mask of `lane` includes `other`, which passes a different mask.
    Disagreement { lane: Lane, other: Lane },
}

/// The part that a lane says it is in. Bits for inactive lanes are ignored.
fn part_of(event: &WaveOperation<impl LaneMasks>, lane: Lane) -> LaneMask {
    (event.mask)(lane) & event.step.active
}

/// Goes through the parts from the lowest lane up, and returns the first fault.
fn find_fault(event: &WaveOperation<impl LaneMasks>) -> Option<Fault> {
    let mut unchecked = event.step.active;
    while let Some(lane) = unchecked.lowest() {
        let part = part_of(event, lane);
        if !part.has(lane) {
            return Some(Fault::NotInOwnMask(lane));
        }
        if let Some(other) = part.lanes().find(|&other| part_of(event, other) != part) {
            return Some(Fault::Disagreement { lane, other });
        }
        unchecked = unchecked & !part;
    }
    None
}

fn describe(context: &Context, event: &WaveOperation<impl LaneMasks>, fault: Fault) -> Description {
    let name_part = |lane| {
        let part = part_of(event, lane);
        if part.is_empty() { "no active lane".into() } else { part.in_words() }
    };
    let headline = match fault {
        Fault::NotInOwnMask(lane) => {
            format!("the mask of lane {lane} names {}, and not that lane itself", name_part(lane))
        }
        Fault::Disagreement { lane, other } => {
            format!(
                "the mask of lane {lane} names {}, but that of lane {other} names {}",
                name_part(lane),
                name_part(other)
            )
        }
    };
    let lanes = match fault {
        Fault::NotInOwnMask(lane) => LaneMask::only(lane),
        Fault::Disagreement { lane, other } => LaneMask::only(lane) | LaneMask::only(other),
    };

    let debug_info = context.pass.debug_info;
    let site = &debug_info.sites[event.site];
    let passed = format!("such a mask to {}", debug_info.site_name(site));
    Description {
        severity: Severity::Error,
        subject: String::new(),
        headline,
        message: None,
        why: "The result is undefined unless each lane is in its own mask, and a part's lanes agree on it.".into(),
        fix: "Take the masks from a match operation, or make them cover every wave size.".into(),
        witnesses: vec![context.witness(site.at, event.step.with_lanes(lanes), "pass", &passed)],
    }
}
