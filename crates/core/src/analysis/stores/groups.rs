//! Gathers the steps at which different waves ran the same store, and cuts a long run of such stores into pages.

use std::collections::HashMap;
use std::ops::Range;

use super::graph::Across;
use crate::analysis::origins::scalar_count;
use crate::kernel::SiteId;
use crate::trace::{Region, Step, StepIndex, Trace, WaveId};

/// A page ends with the store that brings it to this many written scalars, or to this many stores.
const PAGE_SCALARS: usize = 12_000;
const PAGE_STORES: usize = 4096;

/// One store or atomic, as run by all the waves that ran it.
pub struct Group {
    pub key: GroupKey,
    pub steps: Vec<StepIndex>,
    /// Its place in the order of the first wave. One that the first wave did not run follows the store before it.
    rank: usize,
    scalars: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct GroupKey {
    /// How many workgroup barriers came before it. They order nothing across workgroups, and are not counted there.
    pub barriers: u32,
    pub site: SiteId,
    /// How often the wave had run the site since the last barrier.
    earlier_runs: u32,
}

/// The stores of some waves, in the order in which they ran.
pub fn groups(trace: &Trace, waves: &[WaveId], across: Across) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    let mut positions: HashMap<GroupKey, usize> = HashMap::new();
    for &wave in waves {
        let mut barriers = 0;
        let mut runs: HashMap<SiteId, u32> = HashMap::new();
        let mut rank = 0;
        for step in trace.wave_steps(wave).iter().map(|&index| trace.step(index)) {
            if across == Across::Waves && step.site.kind.is_workgroup_barrier() {
                barriers += 1;
                runs.clear();
            }
            if !is_shown(trace, &step, across) {
                continue;
            }

            let earlier_runs = runs.entry(step.site_id).or_default();
            let key = GroupKey { barriers, site: step.site_id, earlier_runs: *earlier_runs };
            *earlier_runs += 1;
            let position = *positions.entry(key).or_insert_with(|| {
                let rank = if wave == waves[0] { groups.len() + 1 } else { rank };
                groups.push(Group { key, steps: Vec::new(), rank, scalars: 0 });
                groups.len() - 1
            });

            let group = &mut groups[position];
            group.steps.push(step.index);
            group.scalars += (step.active.count() * scalar_count(&step)) as usize;
            rank = group.rank;
        }
    }
    groups.sort_by_key(|group| (group.key.barriers, group.rank));
    groups
}

fn is_shown(trace: &Trace, step: &Step, across: Across) -> bool {
    if step.site.kind.writes().is_none() {
        return false;
    }
    across == Across::Waves || matches!(trace.accessed_region(step), Some(Region::Buffer(_)))
}

/// The page that has the next store of a step's wave, or else its last. It is a range of `groups`.
pub fn page_at(trace: &Trace, groups: &[Group], step: &Step) -> Range<usize> {
    let mut nearest = 0;
    for (position, group) in groups.iter().enumerate() {
        if let Some(&own) = group.steps.iter().find(|&&other| trace.step(other).wave_id == step.wave_id) {
            nearest = position;
            if own >= step.index {
                break;
            }
        }
    }

    let mut start = 0;
    let mut scalars = 0;
    for (position, group) in groups.iter().enumerate() {
        scalars += group.scalars;
        let end = position + 1;
        if scalars >= PAGE_SCALARS || end - start >= PAGE_STORES {
            if nearest < end {
                return start..end;
            }
            start = end;
            scalars = 0;
        }
    }
    start..groups.len()
}

/// For each wave, the indices of the steps that belong to a page.
pub fn steps_of_page(
    trace: &Trace,
    waves: &[WaveId],
    groups: &[Group],
    page: &Range<usize>,
) -> HashMap<WaveId, Range<u32>> {
    let mut ranges: HashMap<WaveId, Range<u32>> = waves.iter().map(|&wave| (wave, 0..u32::MAX)).collect();
    let mut ends: HashMap<WaveId, u32> = HashMap::new();
    for (position, group) in groups.iter().enumerate() {
        for &step in &group.steps {
            let wave = trace.step(step).wave_id;
            let Some(range) = ranges.get_mut(&wave) else { continue };
            let end = ends.entry(wave).or_default();
            if position < page.start {
                range.start = step.0 + 1;
            } else if position < page.end {
                *end = step.0 + 1;
            } else {
                // The wave has stores on a later page, so its steps on this one end with its last store here.
                range.end = *end;
            }
        }
    }
    ranges
}
