//! Recognises variables that hold lane masks. As four decimal words they would be unreadable, so they are shown by lane.

use crate::figure::cells::{Cell, local_cells, part_letter};
use crate::figure::scene::Scene;
use crate::kernel::{DebugInfo, Dependency, DependencyKind, Role, Site, SiteId, SiteKind, VariableId, WaveOp};
use crate::trace::{Local, Wave};
use crate::values::lanes::{Lane, LaneMask};
use crate::values::scalar::Scalar;

/// A mask is a vector of this many `u32`, which have a bit for each of 128 lanes.
const MASK_WORDS: usize = 4;

/// A cell for each lane with its bit of the latest ballot, if the variable is only ever given ballots.
pub fn ballot_cells(scene: &Scene, variable: VariableId, local: &Local) -> Option<Vec<Cell>> {
    let debug_info = scene.step.debug_info;
    let assignments = scene.trace.scopes_of(scene.step.wave_id).assignments(variable);
    if !assignments.iter().all(|&site| holds_ballot(debug_info, &debug_info.sites[site])) {
        return None;
    }

    let step = scene.trace.step(local.last_set()?);
    let ballot = step.mask(Role::Value, step.active.lowest()?);
    Some(scene.grid.lanes().map(|lane| Cell::bit(ballot, lane)).collect())
}

/// Whether the value of a site is a whole ballot.
pub fn holds_ballot(debug_info: &DebugInfo, site: &Site) -> bool {
    site.column(Role::Value).is_some_and(|column| column.layout.words() as usize == MASK_WORDS)
        && (matches!(site.kind, SiteKind::Wave(WaveOp::Ballot))
            || site.dependencies.iter().any(|feed| copies_ballot(debug_info, feed)))
}

fn copies_ballot(debug_info: &DebugInfo, feed: &Dependency) -> bool {
    let is_ballot = |&site: &SiteId| matches!(debug_info.sites[site].kind, SiteKind::Wave(WaveOp::Ballot));
    feed.kind == DependencyKind::Copy && feed.sites.iter().all(is_ballot)
}

/// A cell for each lane with the letter of its part, if the variable holds masks that divide the wave.
pub fn partition_cells(scene: &Scene, local: &Local) -> Option<Vec<Cell>> {
    let wave = scene.step.wave;
    let parts = partition(wave, local)?;

    let mut cells = local_cells(scene, wave, local, 0..MASK_WORDS);
    for (cell, lane) in cells.iter_mut().zip(scene.grid.lanes()) {
        cell.group = parts.iter().position(|part| part.has(lane));
        cell.lines = match cell.group {
            Some(part) => vec![part_letter(part)],
            None => Vec::new(),
        };
    }
    Some(cells)
}

/// The parts into which a variable divides a wave, in the order of their first lanes.
///
/// It does so if each lane's mask includes that lane, and all lanes in the mask have the same mask. With four lanes,
/// `[0b0101, 0b1010, 0b0101, 0b1010]` is a partition, and `[0b0001, 0b0011, 0b0111, 0b1111]` is not.
fn partition(wave: &Wave, local: &Local) -> Option<Vec<LaneMask>> {
    if local.scalars.len() != MASK_WORDS || local.scalars.iter().any(|placed| placed.scalar != Scalar::U32) {
        return None;
    }

    let mut parts: Vec<LaneMask> = Vec::new();
    for lane in wave.lanes.lanes() {
        if parts.iter().any(|part| part.has(lane)) {
            continue;
        }
        let part = mask_in_lane(wave, local, lane)?;
        let members_agree = part.lanes().all(|member| mask_in_lane(wave, local, member) == Some(part));
        if !part.has(lane) || !members_agree {
            return None;
        }
        parts.push(part);
    }
    Some(parts)
}

/// The mask that a lane holds, without the bits of lanes that have no thread. All its words must be set and defined.
fn mask_in_lane(wave: &Wave, local: &Local, lane: Lane) -> Option<LaneMask> {
    let mut words = [0; MASK_WORDS];
    for (index, word) in words.iter_mut().enumerate() {
        let reading = local.value(lane, index)?.reading;
        if !reading.defined {
            return None;
        }
        *word = reading.number.bits as u32;
    }
    Some(LaneMask::from_words(words) & wave.lanes)
}
