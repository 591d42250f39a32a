//! The bands behind the columns, which say whose they are: a wave's, or a workgroup's.

use std::collections::BTreeMap;
use std::ops::Range;

use super::chart::Line;
use crate::analysis::stores::{Across, RowKind, StoreGraph};
use crate::trace::Trace;

/// Waves have bands if at most one write in this many lies outside that of its wave.
const WRITES_PER_STRAY: usize = 6;

#[derive(Debug)]
pub struct Band {
    /// Its left and right edges, as fractions of the width of the columns.
    pub span: Range<f32>,
    pub title: String,
    /// It is drawn instead of the title, if it fits.
    pub long_title: Option<String>,
}

pub fn bands(trace: &Trace, graph: &StoreGraph, across: Across, lines: &[Line]) -> Vec<Band> {
    match across {
        Across::Waves => wave_bands(trace, graph, lines),
        Across::Workgroups => workgroup_bands(graph),
        Across::Passes => Vec::new(),
    }
}

fn workgroup_bands(graph: &StoreGraph) -> Vec<Band> {
    let count = graph.workgroups.len() as f32;
    let mut bands = Vec::new();
    for (nth, workgroup) in graph.workgroups.iter().enumerate() {
        let span = nth as f32 / count..(nth + 1) as f32 / count;
        bands.push(Band { span, title: format!("workgroup {workgroup}"), long_title: None });
    }
    bands
}

/// The bands are the stretches that the waves write in the first store. There are none if those overlap, or if the
/// later stores do not keep to them.
fn wave_bands(trace: &Trace, graph: &StoreGraph, lines: &[Line]) -> Vec<Band> {
    let Some(first) = lines.iter().find(|line| graph.rows[line.row].kind != RowKind::Input) else { return Vec::new() };
    let mut spans: BTreeMap<u32, Range<f32>> = BTreeMap::new();
    for WaveWrite { wave, span: cell } in wave_writes(trace, graph, first) {
        let span = spans.entry(wave).or_insert(cell.clone());
        *span = span.start.min(cell.start)..span.end.max(cell.end);
    }

    let writes: Vec<WaveWrite> = lines.iter().flat_map(|line| wave_writes(trace, graph, line)).collect();
    let is_stray = |write: &&WaveWrite| {
        let middle = f32::midpoint(write.span.start, write.span.end);
        !spans.get(&write.wave).is_some_and(|span| span.contains(&middle))
    };
    let strays = writes.iter().filter(is_stray).count();
    let are_apart = spans.values().is_sorted_by(|left, right| left.end <= right.start);
    if spans.len() < 2 || !are_apart || strays * WRITES_PER_STRAY > writes.len() {
        return Vec::new();
    }

    let mut bands: Vec<Band> = Vec::new();
    for (wave, span) in spans {
        let adverb = if strays > 0 { "mostly " } else { "" };
        let long_title = bands.is_empty().then(|| format!("{adverb}written by wave {wave}"));
        bands.push(Band { span, title: format!("wave {wave}"), long_title });
    }
    bands
}

/// A write to a column, by the number of its wave.
struct WaveWrite {
    wave: u32,
    /// The edges of the column, as fractions of the width.
    span: Range<f32>,
}

fn wave_writes(trace: &Trace, graph: &StoreGraph, line: &Line) -> Vec<WaveWrite> {
    let edge = |column: u32| column as f32 / line.column_count as f32;
    let mut writes = Vec::new();
    for slot in line.slots.iter().filter(|slot| !slot.is_kept) {
        for write in &graph.versions[slot.version].writes {
            let wave = trace.step(write.spot.step).wave.number;
            writes.push(WaveWrite { wave, span: edge(slot.column)..edge(slot.column + 1) });
        }
    }
    writes
}
