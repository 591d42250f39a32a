//! Pairs the steps of two traces, for stepping through them together.

use super::twins::{SiteMatcher, ThreadStep, Twin, Twins, differing_column};
use crate::trace::{StepIndex, Trace};
use crate::values::lanes::LaneMask;

/// How the steps of two traces correspond.
pub struct Alignment {
    /// For each step of the first trace, the step at which its first active thread is in the second.
    pub twins: Vec<Option<StepIndex>>,
    /// For each step of each trace, the lanes that differ from their twins.
    pub differences: [Vec<LaneMask>; 2],
}

/// Floats may differ by `tolerance`, as in [`Number::matches`](crate::values::scalar::Number::matches).
pub fn align(first: &Trace, second: &Trace, tolerance: f64) -> Alignment {
    let mut twin_steps = vec![None; first.len()];
    let mut in_first = vec![LaneMask::NONE; first.len()];
    let mut in_second = vec![LaneMask::NONE; second.len()];

    let mut twins = Twins::new(first, second);
    for step in first.all_steps() {
        let position = step.index.index();
        let mut site = SiteMatcher::new(&step);
        for lane in step.active.lanes() {
            match twins.advance(step.wave_id, lane) {
                Twin::Missing => {}
                Twin::Ended => in_first[position] |= LaneMask::only(lane),
                Twin::At(twin) => {
                    twin_steps[position].get_or_insert(twin.step.index);
                    let own = ThreadStep { step, lane };
                    if !site.matches(&twin.step) || differing_column(&own, &twin, tolerance).is_some() {
                        in_first[position] |= LaneMask::only(lane);
                        in_second[twin.step.index.index()] |= LaneMask::only(twin.lane);
                    }
                }
            }
        }
    }
    Alignment { twins: twin_steps, differences: [in_first, in_second] }
}
