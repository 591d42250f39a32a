//! The bands behind the columns, which say whose they are: a wave's, or a workgroup's.

use std::collections::BTreeMap;
use std::ops::Range;

use super::chart::Line;
use crate::analysis::stores::{Across, StoreGraph};
use crate::trace::Trace;

#[derive(Debug)]
pub struct Band {
    /// Its left and right edges, as fractions of the width of the columns.
    pub span: Range<f32>,
    /// Its titles, from the longest to the shortest. The first that fits is drawn.
    pub titles: Vec<String>,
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
        let titles = vec![format!("workgroup {workgroup}"), workgroup.to_string()];
        bands.push(Band { span: nth as f32 / count..(nth + 1) as f32 / count, titles });
    }
    bands
}

/// There are bands only if each of several waves writes a stretch of the columns that no other wave writes.
fn wave_bands(trace: &Trace, graph: &StoreGraph, lines: &[Line]) -> Vec<Band> {
    const TOLERANCE: f32 = 1e-4;
    let mut spans: BTreeMap<u32, Range<f32>> = BTreeMap::new();
    for line in lines {
        for slot in line.slots.iter().filter(|slot| !slot.is_kept) {
            let start = slot.column as f32 / line.column_count as f32;
            let end = (slot.column + 1) as f32 / line.column_count as f32;
            for write in &graph.versions[slot.version].writes {
                let span = spans.entry(trace.step(write.spot.step).wave.number).or_insert(start..end);
                *span = span.start.min(start)..span.end.max(end);
            }
        }
    }

    let mut bands: Vec<Band> = Vec::new();
    for (wave, span) in spans {
        if bands.last().is_some_and(|before| before.span.end > span.start + TOLERANCE) {
            return Vec::new();
        }
        let mut titles = vec![format!("wave {wave}"), wave.to_string()];
        if bands.is_empty() {
            titles.insert(0, format!("written by wave {wave}"));
        }
        bands.push(Band { span, titles });
    }
    if bands.len() < 2 {
        bands.clear();
    }
    bands
}
