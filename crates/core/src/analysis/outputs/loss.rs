//! Says why an input is lost at its gap: because other data sent it astray, or because of the step itself.

use super::lost_input::{Gap, LostInput};
use super::pairs::{Pair, Question, RIGHT, Runs, WRONG};
use super::walk::{End, walk};
use super::wording::describe;
use crate::analysis::origins::SpotScalar;
use crate::kernel::SiteKind;
use crate::trace::{Parting, Region, Step, StepLane, Trace, Witness};

/// A step that the wrong value bypasses says nothing if both runs do the same there. The value then went astray later.
pub fn is_telling(runs: &Runs, lost: &LostInput, gap: Gap) -> bool {
    match gap {
        // A wave operation that gathers nothing bypasses every step before it, and is itself the one to name.
        Gap::Bypassed { next, .. } if runs.step(WRONG, next).wave_op().is_some() => false,
        Gap::Bypassed { position, .. } => runs.why_not_in_other(RIGHT, lost.path[position]).is_some(),
        Gap::NotRead | Gap::NotReached { .. } => true,
    }
}

/// An input can be lost because data sent it or another to the wrong place, as when a sort gives two keys one rank.
/// This returns the end of the walk through the history of that data.
pub fn cause_in_data(runs: &mut Runs, lost: &LostInput, gap: Gap) -> Option<(Pair, End)> {
    let mut suspects = Vec::new();
    match gap {
        Gap::NotRead => suspects.push((RIGHT, lost.path[0])),
        Gap::Bypassed { position, .. } => suspects.push((RIGHT, lost.path[position])),
        Gap::NotReached { position, reached } => {
            suspects.push((RIGHT, lost.path[position - 1]));
            suspects.extend(overwriter(runs.traces[WRONG], reached).map(|store| (WRONG, store)));
            suspects.push((RIGHT, lost.path[position]));
        }
    }
    for (side, value) in suspects {
        let Some(start) = runs.why_not_in_other(side, value) else { continue };
        let is_branch = matches!(runs.steps(start)[RIGHT].site.kind, SiteKind::Branch | SiteKind::Switch);
        if start.question == Question::Address || is_branch {
            let (pair, end) = walk(runs, start);
            // An index that follows from the thread's position is often meant to change with the wave size.
            if pair != start && !runs.is_positional(pair) {
                return Some((pair, end));
            }
        }
    }
    None
}

pub fn parting_at_gap(runs: &mut Runs, lost: &LostInput, gap: Gap) -> Parting {
    let [wrong, right] = runs.traces;
    let name = &lost.name;
    let with_input = |trace: &Trace, value: SpotScalar| {
        let witness = describe(trace, value);
        Witness { label: format!("{}, which depends on `{name}`", witness.label), ..witness }
    };
    match gap {
        Gap::NotRead => {
            // If the thread reads something else there, its index says the most.
            let instead = runs.why_not_in_other(RIGHT, lost.path[0]).filter(|pair| pair.question == Question::Address);
            Parting {
                summary: format!("only the right run reads `{name}` there"),
                wrong: instead.map(|pair| describe(wrong, walk(runs, pair).0.values[WRONG])),
                right: Some(describe(right, lost.path[0])),
            }
        }
        Gap::NotReached { position, reached } => match overwriter(wrong, reached) {
            Some(store) => Parting {
                summary: format!("only the wrong run overwrites what came from `{name}` before it is used"),
                wrong: Some(describe(wrong, store)),
                right: None,
            },
            None => Parting {
                summary: format!("`{name}` gets there only in the right run"),
                wrong: Some(with_input(wrong, reached)),
                right: Some(with_input(right, lost.path[position])),
            },
        },
        Gap::Bypassed { position, next } => Parting {
            summary: format!("the wrong value does not come through there, and lacks `{name}`"),
            wrong: Some(describe(wrong, next)),
            right: Some(with_input(right, lost.path[position])),
        },
    }
}

/// If a value is a plain store, and the next access to its address is a write by another thread, that write.
fn overwriter(trace: &Trace, value: SpotScalar) -> Option<SpotScalar> {
    let store = trace.step(value.spot.step);
    if !matches!(store.site.kind, SiteKind::Store(_)) {
        return None;
    }
    let region = trace.accessed_region(&store)?;
    let address = trace.address(&store, value.spot.lane)?;
    let is_on_same_memory = |step: &Step| {
        trace.accessed_region(step) == Some(region)
            && (matches!(region, Region::Buffer(_)) || step.wave.shares_workgroup_with(store.wave))
    };
    for step in trace.all_steps().skip(store.index.index()).filter(is_on_same_memory) {
        let spots = step.active.lanes().map(|lane| StepLane { step: step.index, lane });
        let mut later = spots.filter(|&spot| spot > value.spot && trace.address(&step, spot.lane) == Some(address));
        if let Some(spot) = later.next() {
            let is_other_thread = step.wave_id != store.wave_id || spot.lane != value.spot.lane;
            let overwrites = is_other_thread && matches!(step.site.kind, SiteKind::Store(_));
            return overwrites.then_some(SpotScalar { spot, ..value });
        }
    }
    None
}
