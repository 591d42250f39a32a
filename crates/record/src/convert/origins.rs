//! Follows which of a scenario's buffers holds what lies at each place in the device's memory.
//!
//! A program may bind one piece of memory under several ranges, or copy it elsewhere. Each range is a buffer of its own in
//! the scenario, so a pass's output must be copied to the others. This only says where to look. The data decides.

use std::collections::HashMap;
use std::ops::Range;

use lanescope_layer::journal::{Span, Transfer};

use super::data::without;

/// A place in one of the scenario's buffers.
#[derive(Clone, Copy)]
pub struct Place {
    pub buffer: usize,
    pub offset: usize,
}

/// A range within a span, and where its contents are in the scenario, if a pass has made them.
pub struct Piece {
    pub range: Range<usize>,
    pub source: Option<Place>,
}

struct Write {
    span: Span,
    source: Option<Place>,
    time: u64,
}

#[derive(Default)]
pub struct Origins {
    /// The writes to each memory that later ones have not wholly covered, oldest first.
    writes: HashMap<u64, Vec<Write>>,
    /// The number of writes so far.
    pub time: u64,
}

impl Origins {
    pub fn add(&mut self, span: Span, source: Option<Place>) {
        self.time += 1;
        let writes = self.writes.entry(span.memory).or_default();
        writes.retain(|earlier| span.overlap(earlier.span) != Some(earlier.span));
        writes.push(Write { span, source, time: self.time });
    }

    pub fn add_transfer(&mut self, Transfer { from, to }: Transfer) {
        let copied = self.pieces(from.map(|from| Span { bytes: to.bytes, ..from }), 0);
        self.add(to, None);
        for Piece { range, source } in copied {
            if source.is_some() {
                self.add(Span { start: to.start + range.start as u64, bytes: range.len() as u64, ..to }, source);
            }
        }
    }

    /// The parts of a span that have been written after a time, each with its latest source.
    pub fn pieces(&self, span: Option<Span>, after: u64) -> Vec<Piece> {
        let Some(span) = span else { return Vec::new() };
        let writes = self.writes.get(&span.memory).map_or(&[][..], Vec::as_slice);
        let mut pieces = Vec::new();
        let mut covered = Vec::new();
        for write in writes.iter().rev().take_while(|write| write.time > after) {
            let Some(overlap) = span.overlap(write.span) else { continue };
            let within = (overlap.start - span.start) as usize..(overlap.end() - span.start) as usize;
            for range in without(within.clone(), &covered) {
                let skipped = (span.start + range.start as u64 - write.span.start) as usize;
                let source = write.source.map(|place| Place { offset: place.offset + skipped, ..place });
                pieces.push(Piece { range, source });
            }
            covered.push(within);
        }
        pieces.sort_by_key(|piece| piece.range.start);
        pieces
    }
}
