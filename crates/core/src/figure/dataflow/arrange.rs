//! Puts the rows of a graph in lines, so that nearly every arrow comes from the line just above it.
//!
//! A line shows all of its array: the values that it writes, and those that are *kept* from earlier lines. An arrow
//! starts at the last line that shows its source. If that is far above, as when a value waited in a variable while
//! its element was overwritten, a line is added that repeats the value.

use std::collections::BTreeMap;

use super::arrays::{Bypass, array_of};
use super::chart::{Line, Link, Place, Slot};
use super::columns::Columns;
use super::labels::label;
use crate::analysis::stores::{Across, ArrayId, RowId, RowKind, StoreGraph, VersionId};
use crate::figure::cells::brief;
use crate::trace::{Base, Trace};

/// Once the lines have this many slots, further ones show only what they write.
const MAX_SLOTS: usize = 2_000_000;
/// If a line's arrows start at more lines far above than this, none of those is repeated.
const MAX_REPEATS: usize = 2;
/// The start of an arrow whose source has no line yet.
const UNPLACED: Place = Place { line: usize::MAX, column: 0 };

pub struct Arranged {
    pub lines: Vec<Line>,
    /// The search through hidden arrays reached its limit.
    pub lacks_arrows: bool,
}

pub fn arrange(trace: &Trace, graph: &StoreGraph, across: Across, is_shown: &[bool], base: Base) -> Arranged {
    let mut arranger = Arranger {
        trace,
        graph,
        across,
        bypass: Bypass::new(graph, is_shown),
        columns: Columns::new(graph, across),
        lengths: graph
            .versions
            .iter()
            .map(|version| version.reading.map_or(1, |it| brief(it, base).chars().count()))
            .collect(),
        lines: Vec::new(),
        first_lines: vec![None; graph.versions.len()],
        last_lines: vec![None; graph.versions.len()],
        contents: vec![BTreeMap::new(); graph.arrays.len()],
        unplaced_inputs: BTreeMap::new(),
        barriers: None,
        slot_count: 0,
    };

    let shown_rows = (0..graph.rows.len()).map(RowId::new).filter(|&id| is_shown[graph.rows[id].array.index()]);
    let (inputs, written): (Vec<RowId>, Vec<RowId>) = shown_rows.partition(|&id| graph.rows[id].kind == RowKind::Input);
    arranger.unplaced_inputs = inputs.into_iter().map(|id| (graph.rows[id].array, id)).collect();
    for row in written {
        arranger.add_written(row);
    }
    // Only an input that the reader has chosen without what it goes into is still left.
    for row in std::mem::take(&mut arranger.unplaced_inputs).into_values() {
        arranger.add_row(row);
    }
    Arranged { lacks_arrows: arranger.bypass.is_exhausted(), lines: arranger.finish() }
}

struct Arranger<'a> {
    trace: &'a Trace,
    graph: &'a StoreGraph,
    across: Across,
    bypass: Bypass<'a>,
    columns: Columns,
    /// For each version, the number of characters in its value.
    lengths: Vec<usize>,
    lines: Vec<Line>,
    /// For each version, the line that makes it, and the last line so far that shows it.
    first_lines: Vec<Option<usize>>,
    last_lines: Vec<Option<usize>>,
    /// For each array, the version that each column now has.
    contents: Vec<BTreeMap<u32, VersionId>>,
    /// An array's inputs come just before the first line that reads or writes the array.
    unplaced_inputs: BTreeMap<ArrayId, RowId>,
    /// How many barriers the last store had passed.
    barriers: Option<u32>,
    slot_count: usize,
}

impl Arranger<'_> {
    fn add_written(&mut self, row: RowId) {
        let mut links = self.links_into(row);
        self.add_input(self.graph.rows[row].array);
        for link in &links {
            self.add_input(array_of(self.graph, link.source));
        }
        if self.across != Across::Workgroups {
            self.repeat_far_sources(&links);
        }
        for link in &mut links {
            if let Some(line) = self.last_lines[link.source.index()] {
                link.from = Place { line, column: self.columns.of(link.source) };
            }
        }

        let index = self.add_row(row);
        self.lines[index].links = links;
        if let RowKind::Stores { barriers } = self.graph.rows[row].kind {
            self.lines[index].follows_barrier = self.barriers.replace(barriers).is_some_and(|last| last < barriers);
        }
    }

    fn links_into(&mut self, row: RowId) -> Vec<Link> {
        let mut links = Vec::new();
        for &target in &self.graph.rows[row].versions {
            let version = &self.graph.versions[target];
            let to_column = self.columns.of(target);
            for (sources, is_index) in [(&version.sources, false), (&version.index_sources, true)] {
                for source in self.bypass.shown_sources(sources) {
                    links.push(Link { source, target, from: UNPLACED, to_column, is_index });
                }
            }
        }
        links.sort_by_key(|link| (link.to_column, !link.is_index));
        links
    }

    fn add_input(&mut self, array: ArrayId) {
        if let Some(row) = self.unplaced_inputs.remove(&array) {
            self.add_row(row);
        }
    }

    /// Repeats the sources that are too far above. Arrows may pass behind one line, if that line has sources too.
    fn repeat_far_sources(&mut self, links: &[Link]) {
        let mut by_line: BTreeMap<usize, BTreeMap<u32, VersionId>> = BTreeMap::new();
        for link in links {
            if let Some(line) = self.last_lines[link.source.index()] {
                by_line.entry(line).or_default().insert(self.columns.of(link.source), link.source);
            }
        }
        for near in (0..self.lines.len()).rev().take(2) {
            if by_line.remove(&near).is_none() {
                break;
            }
        }
        if by_line.len() > MAX_REPEATS {
            return;
        }

        for (line, sources) in by_line {
            let slots = sources.into_iter().map(|(column, version)| Slot { column, version, is_kept: true });
            self.add_line(self.lines[line].row, slots.collect(), true);
        }
    }

    /// Adds the line of a row, and returns its index.
    fn add_row(&mut self, id: RowId) -> usize {
        let row = &self.graph.rows[id];
        let contents = &mut self.contents[row.array.index()];
        // Across workgroups a column is not an element, so nothing is kept in it.
        if self.across == Across::Workgroups || self.slot_count > MAX_SLOTS {
            contents.clear();
        }
        for &version in &row.versions {
            contents.insert(self.columns.of(version), version);
            self.first_lines[version.index()] = Some(self.lines.len());
        }

        let is_kept = |version: VersionId| self.graph.versions[version].row != id;
        let slots = contents.iter().map(|(&column, &version)| Slot { column, version, is_kept: is_kept(version) });
        let slots = slots.collect();
        self.add_line(id, slots, false)
    }

    fn add_line(&mut self, row: RowId, slots: Vec<Slot>, is_repeat: bool) -> usize {
        let index = self.lines.len();
        for slot in &slots {
            self.last_lines[slot.version.index()] = Some(index);
        }
        self.slot_count += slots.len();
        let mut label = label(self.trace, self.graph, self.across, row, is_repeat);
        if let Some(indices) = self.own_indices(row, &slots) {
            label.add_detail(&indices);
        }
        self.lines.push(Line {
            row,
            is_repeat,
            label,
            follows_barrier: false,
            column_count: self.columns.counts[row.index()],
            longest_number: slots.iter().map(|slot| self.lengths[slot.version.index()]).max().unwrap_or(1),
            slots,
            links: Vec::new(),
            reach: index..index + 1,
            has_arcs: false,
        });
        index
    }

    /// Such as `[0–15]`, for the first line of an array if the indices over the chart do not hold for it.
    fn own_indices(&self, row: RowId, slots: &[Slot]) -> Option<String> {
        let array = self.graph.rows[row].array;
        let is_known = self.lines.iter().any(|line| self.graph.rows[line.row].array == array);
        if is_known || self.across == Across::Workgroups || slots.len() < 2 {
            return None;
        }
        let index = |slot: &Slot| self.graph.versions[slot.version].index;
        let offset = |slot: &Slot| index(slot) - slot.column;
        let top = self.lines.first()?;
        let first = slots.first()?;
        let last = slots.last()?;
        let is_in_line =
            self.columns.counts[row.index()] == top.column_count && offset(first) == offset(top.slots.first()?);
        (!is_in_line).then(|| format!("[{}–{}]", index(first), index(last)))
    }

    /// Gives a start to the arrows that come from their own line or a later one, and works out each line's reach.
    fn finish(mut self) -> Vec<Line> {
        for (index, line) in self.lines.iter_mut().enumerate() {
            for link in &mut line.links {
                if link.from == UNPLACED {
                    let start = self.first_lines[link.source.index()].expect("every shown version has a line");
                    link.from = Place { line: start, column: self.columns.of(link.source) };
                }
                line.has_arcs |= link.from.line == index;
                line.reach = line.reach.start.min(link.from.line)..line.reach.end.max(link.from.line + 1);
            }
        }
        self.lines
    }
}
