//! Chooses the arrays that have lines, and leads arrows through those that have none.

use std::collections::HashSet;

use crate::analysis::stores::{Across, Array, ArrayId, StoreGraph, VersionId};

/// The search through hidden arrays visits about this many versions for one chart.
const MAX_VISITS: usize = 1_000_000;

/// Whether a name is that of an array, or of the variable that the array is a field of.
pub fn is_named(array: &Array, name: &str) -> bool {
    array.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// For each array, whether it is shown. Unless the reader has chosen, all are, except across passes: there a sort
/// would be lost among its histograms and its payloads.
pub fn shown_arrays(graph: &StoreGraph, across: Across, chosen: &[String]) -> Vec<bool> {
    let is_chosen: Vec<bool> =
        graph.arrays.iter().map(|array| chosen.iter().any(|name| is_named(array, name))).collect();
    if is_chosen.contains(&true) {
        return is_chosen;
    }
    match main_array(graph) {
        Some(main) if across == Across::Passes => joined_to(graph, main),
        _ => vec![true; graph.arrays.len()],
    }
}

/// The array to which the most values are written. Of equals, it is the first.
fn main_array(graph: &StoreGraph) -> Option<ArrayId> {
    let mut written = vec![0; graph.arrays.len()];
    for row in graph.rows.iter().filter(|row| row.kind.is_computed()) {
        written[row.array.index()] += row.versions.len();
    }
    let most = written.iter().max()?;
    written.iter().position(|count| count == most).map(ArrayId::new)
}

/// For each array, whether values pass between it and `main`, directly or by way of other arrays.
fn joined_to(graph: &StoreGraph, main: ArrayId) -> Vec<bool> {
    let mut pairs = HashSet::new();
    for (index, version) in graph.versions.iter().enumerate() {
        let target = array_of(graph, VersionId::new(index));
        pairs.extend(version.sources.iter().map(|&source| [array_of(graph, source), target]));
    }

    let mut is_joined = vec![false; graph.arrays.len()];
    let mut pending = vec![main];
    while let Some(array) = pending.pop() {
        if !std::mem::replace(&mut is_joined[array.index()], true) {
            pending.extend(pairs.iter().filter(|pair| pair.contains(&array)).flatten());
        }
    }
    is_joined
}

pub fn array_of(graph: &StoreGraph, version: VersionId) -> ArrayId {
    graph.rows[graph.versions[version].row].array
}

/// Leads arrows through the arrays that are hidden.
pub struct Bypass<'a> {
    graph: &'a StoreGraph,
    is_shown: &'a [bool],
    visits_left: usize,
}

impl<'a> Bypass<'a> {
    pub fn new(graph: &'a StoreGraph, is_shown: &'a [bool]) -> Self {
        Self { graph, is_shown, visits_left: MAX_VISITS }
    }

    pub fn is_exhausted(&self) -> bool {
        self.visits_left == 0
    }

    /// Replaces each source whose array is hidden by its own sources. Once the limit is reached, it is dropped instead.
    pub fn shown_sources(&mut self, sources: &[VersionId]) -> Vec<VersionId> {
        let Self { graph, is_shown, .. } = *self;
        let is_visible = |version: &VersionId| is_shown[array_of(graph, *version).index()];
        if self.is_exhausted() || sources.iter().all(is_visible) {
            return sources.iter().copied().filter(is_visible).collect();
        }

        let mut found = Vec::new();
        let mut seen = HashSet::new();
        let mut pending = sources.to_vec();
        while let Some(source) = pending.pop() {
            if !seen.insert(source) {
                continue;
            }
            if is_visible(&source) {
                found.push(source);
            } else {
                pending.extend(&graph.versions[source].sources);
            }
        }
        self.visits_left = self.visits_left.saturating_sub(seen.len());
        found
    }
}
