//! Pairs the steps of two traces, for stepping through them together.

use super::diff::{Twins, differing_column, same_site};
use crate::trace::{StepIndex, Trace};
use crate::values::lanes::LaneMask;

pub struct Alignment {
    /// For each step of the first trace, the step at which its first active thread is in the second.
    pub twins: Vec<Option<StepIndex>>,
    /// For each step of each trace, the lanes that differ from their twins.
    pub differences: [Vec<LaneMask>; 2],
}

pub fn align(a: &Trace, b: &Trace, tolerance: f64) -> Alignment {
    let mut alignment =
        Alignment { twins: vec![None; a.len()], differences: [a, b].map(|trace| vec![LaneMask::NONE; trace.len()]) };
    let mut twins = Twins::new(a, b);
    for step in a.all_steps() {
        let mut checked = None;
        for lane in step.active.lanes() {
            let Some(twin) = twins.advance(step.wave_id, lane) else { continue };
            let differs = twin.is_none_or(|(twin, its_lane)| {
                checked = checked
                    .filter(|(site, _)| *site == twin.site_id)
                    .or_else(|| Some((twin.site_id, same_site(&step, &twin))));
                checked.is_some_and(|(_, same)| !same)
                    || differing_column((&step, lane), (&twin, its_lane), tolerance).is_some()
            });
            let first = &mut alignment.twins[step.index.index()];
            *first = first.or(twin.map(|(twin, _)| twin.index));
            if differs {
                alignment.differences[0][step.index.index()] |= LaneMask::only(lane);
                twin.into_iter()
                    .for_each(|(twin, lane)| alignment.differences[1][twin.index.index()] |= LaneMask::only(lane));
            }
        }
    }
    alignment
}
