//! What the colours of a chart's values are worked out from.
//!
//! A sort or a compaction only moves its values. Colouring each by the column in which it ends up makes the order
//! visible as it comes about, whatever the keys are and whichever of their bits count.

use super::chart::{Line, Link};
use super::options::Coloring;
use crate::analysis::stores::{StoreGraph, VersionId};

/// A chart is coloured by destination if at least one in this many of its stores moves a value to another column.
const STORES_PER_MOVE: usize = 5;
/// A copy has one source, or two if it is the smaller or the larger of them.
const MAX_SOURCES_OF_COPY: usize = 2;

#[derive(Debug)]
pub struct Tints {
    /// For each version, where its value lies among those of its row, from 0 to 1.
    shades: Vec<f32>,
    /// For each version that is only moved, where it ends up, from 0 at the left to 1 at the right.
    destinations: Vec<Option<f32>>,
    moves_values: bool,
}

impl Tints {
    pub fn of(graph: &StoreGraph, lines: &[Line]) -> Self {
        let mut destinations = vec![None; graph.versions.len()];
        let mut stores = 0;
        let mut moves = 0;
        for line in lines.iter().rev().filter(|line| !line.links.is_empty()) {
            stores += graph.rows[line.row].versions.len();
            for copy in copies(graph, line).unwrap_or_default() {
                let own_place = (copy.to_column as f32 + 0.5) / line.column_count as f32;
                let destination = *destinations[copy.target.index()].get_or_insert(own_place);
                destinations[copy.source.index()].get_or_insert(destination);
                moves += usize::from(graph.versions[copy.source].index != graph.versions[copy.target].index);
            }
        }
        Self { shades: shades(graph), destinations, moves_values: moves > 0 && moves * STORES_PER_MOVE >= stores }
    }

    /// The colouring for a reader who has not chosen one.
    pub fn suited_coloring(&self, has_numbers: bool) -> Coloring {
        if self.moves_values {
            Coloring::Destination
        } else if has_numbers {
            Coloring::Origins
        } else {
            Coloring::Value
        }
    }

    pub fn shade(&self, version: VersionId) -> f32 {
        self.shades[version.index()]
    }

    pub fn destination(&self, version: VersionId) -> Option<f32> {
        self.destinations[version.index()]
    }
}

/// The arrows along which a line's values were copied, unless the line computes some of its values.
fn copies(graph: &StoreGraph, line: &Line) -> Option<Vec<Link>> {
    let mut copies = Vec::new();
    for links in line.links.chunk_by(|left, right| left.to_column == right.to_column) {
        let is_copy =
            |link: &&Link| !link.is_index && graph.versions[link.source].reading == graph.versions[link.target].reading;
        if links.len() > MAX_SOURCES_OF_COPY {
            return None;
        }
        // Of two equal sources, the one that stays in its column is taken.
        let stays = |link: &&Link| link.from.column == link.to_column;
        copies.push(*links.iter().filter(is_copy).max_by_key(stays)?);
    }
    Some(copies)
}

fn shades(graph: &StoreGraph) -> Vec<f32> {
    let value = |id: VersionId| {
        let reading = graph.versions[id].reading.filter(|reading| reading.defined)?;
        Some(reading.number.to_f64()).filter(|value| value.is_finite())
    };

    let mut shades = vec![0.0; graph.versions.len()];
    for row in &graph.rows {
        let values = row.versions.iter().filter_map(|&id| value(id));
        let min = values.clone().fold(0.0, f64::min);
        let max = values.fold(f64::MIN_POSITIVE, f64::max);
        for &id in &row.versions {
            // Everything is halved first, since the difference of two finite floats can overflow.
            shades[id.index()] =
                value(id).map_or(0.0, |value| (value / 2.0 - min / 2.0) / (max / 2.0 - min / 2.0)) as f32;
        }
    }
    shades
}
