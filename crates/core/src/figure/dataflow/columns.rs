//! Gives each value of a graph a column. Every line is spread over the same width, however many columns it has.

use super::arrays::array_of;
use crate::analysis::stores::{Across, StoreGraph, VersionId};

/// The elements between those that were accessed get columns too, unless that makes this many times as many.
const MAX_SPARSENESS: u32 = 3;

pub struct Columns {
    /// For each version, its column.
    of_version: Vec<u32>,
    /// For each row, how many columns it has.
    pub counts: Vec<u32>,
}

impl Columns {
    pub fn new(graph: &StoreGraph, across: Across) -> Self {
        let mut columns = Self { of_version: vec![0; graph.versions.len()], counts: vec![0; graph.rows.len()] };
        match across {
            Across::Waves | Across::Passes => columns.place_by_element(graph),
            Across::Workgroups => columns.place_by_workgroup(graph),
        }
        columns
    }

    pub fn of(&self, version: VersionId) -> u32 {
        self.of_version[version.index()]
    }

    /// An element has the same column in all rows of its array.
    fn place_by_element(&mut self, graph: &StoreGraph) {
        let mut indices: Vec<Vec<u32>> = vec![Vec::new(); graph.arrays.len()];
        for version in &graph.versions {
            indices[graph.rows[version.row].array.index()].push(version.index);
        }
        for indices in &mut indices {
            indices.sort_unstable();
            indices.dedup();
            if let (Some(&first), Some(&last)) = (indices.first(), indices.last())
                && (last - first) / MAX_SPARSENESS < indices.len() as u32
            {
                *indices = (first..=last).collect();
            }
        }

        // An array that is no longer than the longest line is shown whole, so that what is not accessed shows too.
        let longest = indices.iter().map(Vec::len).max().unwrap_or(0);
        for (indices, array) in indices.iter_mut().zip(&graph.arrays) {
            if array.len as usize <= longest && indices.last().is_some_and(|&last| last < array.len) {
                *indices = (0..array.len).collect();
            }
        }

        for (column, version) in self.of_version.iter_mut().zip(&graph.versions) {
            let indices = &indices[graph.rows[version.row].array.index()];
            *column = indices.partition_point(|&index| index < version.index) as u32;
        }
        let counts = self.padded_counts(graph, indices.iter().map(|indices| indices.len() as u32).collect());
        for (count, row) in self.counts.iter_mut().zip(&graph.rows) {
            *count = counts[row.array.index()];
        }
    }

    /// Gives a shorter array as many columns as the longest, if that shortens the arrows between them. So `out[i]`
    /// stands under `tile[i]`, while the total of each wave stands under its wave.
    fn padded_counts(&self, graph: &StoreGraph, mut counts: Vec<u32>) -> Vec<u32> {
        let longest = counts.iter().copied().max().unwrap_or(0);
        let count_of = |version: VersionId| counts[array_of(graph, version).index()];
        let x = |version: VersionId, count: u32| (self.of(version) as f32 + 0.5) / count as f32;

        let mut savings = vec![0.0; counts.len()];
        for (target, version) in (0..).map(VersionId).zip(&graph.versions) {
            for &source in &version.sources {
                let [short, long] =
                    if count_of(source) < count_of(target) { [source, target] } else { [target, source] };
                if count_of(long) == longest {
                    let length = |count| (x(short, count) - x(long, longest)).abs();
                    savings[array_of(graph, short).index()] += length(count_of(short)) - length(longest);
                }
            }
        }
        for (count, saving) in counts.iter_mut().zip(savings) {
            if saving > 0.0 {
                *count = longest;
            }
        }
        counts
    }

    /// Each workgroup has an equal share of a row, in the middle of which its own values stand in order of index.
    fn place_by_workgroup(&mut self, graph: &StoreGraph) {
        for (count, row) in self.counts.iter_mut().zip(&graph.rows) {
            let mut versions = row.versions.clone();
            versions.sort_by_key(|&id| (graph.versions[id].workgroup, graph.versions[id].index));
            let workgroup_of = |id: VersionId| graph.versions[id].workgroup;
            let shares = versions.chunk_by(|&left, &right| workgroup_of(left) == workgroup_of(right));

            let width = shares.clone().map(<[VersionId]>::len).max().unwrap_or(1);
            *count = (width * graph.workgroups.len()) as u32;
            for share in shares {
                let nth = graph.workgroups.partition_point(|&workgroup| workgroup < workgroup_of(share[0]));
                let start = nth * width + (width - share.len()) / 2;
                for (column, id) in (start as u32..).zip(share) {
                    self.of_version[id.index()] = column;
                }
            }
        }
    }
}
