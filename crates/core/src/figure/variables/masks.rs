//! Recognises variables that hold lane masks. As decimal words they would be unreadable, so they are shown by lane.

use crate::figure::cells::{Cell, State, local_cells, part_letter};
use crate::figure::flow::MaskColumn;
use crate::figure::scene::Scene;
use crate::kernel::{DebugInfo, Dependency, DependencyKind, Role, Site, SiteId, SiteKind, WaveOp};
use crate::trace::{Local, Wave};
use crate::values::lanes::{Lane, LaneMask};
use crate::values::scalar::Scalar;

/// A whole mask is a vector of this many `u32`, which have a bit for each of 128 lanes.
const MASK_WORDS: usize = 4;

/// A variable that holds a mask in each lane.
pub struct MaskRow {
    /// One for each lane of the grid.
    pub cells: Vec<Cell>,
    /// What follows the variable's name in place of its type, if the cells are bits or letters.
    pub suffix: Option<&'static str>,
}

impl MaskRow {
    /// Masks that divide the wave are letters, one mask for all lanes is a bit under each, and any others are in
    /// hexadecimal. Four words that divide the wave count as masks wherever they came from.
    pub fn of(scene: &Scene, wave: &Wave, local: &Local) -> Option<Self> {
        let known_start = first_lane_of_mask(scene, local);
        let is_whole =
            local.scalars.len() == MASK_WORDS && local.scalars.iter().all(|placed| placed.scalar == Scalar::U32);
        let first_lane = known_start.or(is_whole.then_some(0))?;
        let masks: Vec<Option<LaneMask>> =
            (0..scene.step.wave_size).map(|lane| mask_in_lane(local, Lane(lane), first_lane)).collect();

        let first = *masks.iter().flatten().next()?;
        let bits = local.scalars.iter().map(|placed| u32::from(placed.scalar.bits)).sum::<u32>();
        let covered = LaneMask(LaneMask::first(bits).0 << first_lane) & wave.lanes;
        let is_shared =
            known_start.is_some() && !covered.is_empty() && masks.iter().flatten().all(|&mask| mask == first);
        let parts = if is_shared { None } else { partition(wave, &masks) };
        // Four words of data divide the wave by chance if the first is all ones. The others then differ.
        let has_one_mask = |part: &LaneMask| {
            part.lanes().all(|lane| part.lowest().is_some_and(|first| masks[lane.index()] == masks[first.index()]))
        };
        if known_start.is_none() && !parts.as_ref().is_some_and(|parts| parts.iter().all(has_one_mask)) {
            return None;
        }

        let mut cells = local_cells(scene, wave, local, 0..local.scalars.len());
        for (cell, lane) in cells.iter_mut().zip(scene.grid.lanes()) {
            if is_shared {
                let Cell { state, lines, value, .. } =
                    if covered.has(lane) { Cell::bit(first, lane) } else { Cell::empty(State::Absent) };
                *cell = Cell { state, lines, value, ..std::mem::take(cell) };
            } else if let Some(&Some(mask)) = masks.get(lane.index()) {
                cell.value = None;
                cell.group = parts.iter().flatten().position(|part| part.has(lane));
                // A vector can be unfolded to see the bits beyond the wave.
                let mask = if is_whole { mask & LaneMask::first(scene.step.wave_size) } else { mask };
                cell.lines = vec![cell.group.map_or_else(|| mask_text(mask, first_lane), part_letter)];
            } else if cell.has_text() {
                *cell = Cell { hit: cell.hit, ..Cell::undefined() };
            }
        }
        let suffix = if is_shared { Some(" as bits") } else { parts.map(|_| " as parts") };
        Some(Self { cells, suffix })
    }
}

/// A mask in hexadecimal, from the bit of `first_lane` up.
pub fn mask_text(LaneMask(bits): LaneMask, first_lane: u32) -> String {
    format!("0x{:X}", bits >> first_lane)
}

/// The lane that a variable's lowest bit stands for, if the last step that set the variable gave it a mask.
fn first_lane_of_mask(scene: &Scene, local: &Local) -> Option<u32> {
    let step = scene.trace.step(local.last_set()?);
    let variable = &step.debug_info.variables[step.site.kind.access()?.variable].layout;
    if variable.as_components().is_none() || variable.words() as usize > MASK_WORDS {
        return None;
    }
    if holds_ballot(step.debug_info, step.site) {
        return Some(0);
    }
    // The step may have set only one word.
    let bits_before = step.site.kind.access()?.offset * u8::BITS;
    MaskColumn::of(&step, Role::Value)?.first_lane.checked_sub(bits_before)
}

/// Whether the value of a site is a whole ballot. That much can be told in a trace that has no dataflow.
pub fn holds_ballot(debug_info: &DebugInfo, site: &Site) -> bool {
    site.column(Role::Value).is_some_and(|column| column.layout.words() as usize == MASK_WORDS)
        && (matches!(site.kind, SiteKind::Wave(WaveOp::Ballot))
            || site.dependencies.iter().any(|feed| copies_ballot(debug_info, feed)))
}

fn copies_ballot(debug_info: &DebugInfo, feed: &Dependency) -> bool {
    let is_ballot = |&site: &SiteId| matches!(debug_info.sites[site].kind, SiteKind::Wave(WaveOp::Ballot));
    feed.kind == DependencyKind::Copy && feed.sites.iter().all(is_ballot)
}

/// The parts into which the masks of its lanes divide a wave, in the order of their first lanes.
///
/// They do so if each lane's mask includes that lane, and all lanes in the mask have the same mask. With four lanes,
/// `[0b0101, 0b1010, 0b0101, 0b1010]` is a partition, and `[0b0001, 0b0011, 0b0111, 0b1111]` is not. Lanes that have no
/// mask are in no part.
fn partition(wave: &Wave, masks: &[Option<LaneMask>]) -> Option<Vec<LaneMask>> {
    let holders: LaneMask = wave.lanes.lanes().filter(|lane| masks[lane.index()].is_some()).collect();
    let part_of = |lane: Lane| masks[lane.index()].unwrap_or(LaneMask::NONE) & wave.lanes;

    let mut parts: Vec<LaneMask> = Vec::new();
    for lane in holders.lanes() {
        if parts.iter().any(|part| part.has(lane)) {
            continue;
        }
        let part = part_of(lane);
        if !part.has(lane) || part.lanes().any(|member| part_of(member) != part) {
            return None;
        }
        parts.push(part);
    }
    Some(parts)
}

/// The mask that a lane holds. All its words must be set and defined.
fn mask_in_lane(local: &Local, lane: Lane, first_lane: u32) -> Option<LaneMask> {
    let mut words = Vec::new();
    for index in 0..local.scalars.len() {
        let reading = local.value(lane, index)?.reading;
        if !reading.defined {
            return None;
        }
        words.extend(reading.number.words());
    }
    Some(LaneMask(LaneMask::from_words(words).0 << first_lane))
}
