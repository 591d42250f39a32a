//! The buffers of a scenario, and the transfers that give each what the next dispatch found in it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use lanescope_core::values::layout::Layout;
use lanescope_layer::journal::{Span, View};

use super::data::{Data, intersect, without};
use super::origins::{Origins, Piece, Place};
use super::overlaps::Seen;
use super::precision::{Precision, float_widths};

/// Changes that are closer than this many bytes are one transfer.
const TRANSFER_GAP: usize = 256;
/// A buffer with more scattered changes than this gets one transfer for them all.
const MAX_TRANSFERS: usize = 16;
/// The most further buffers that are made only to keep an output in sight of the expectation.
const MAX_SUCCESSORS: usize = 256;

pub struct Buffer<'j> {
    pub name: String,
    /// The type that the first pass gives it, if it has a declaration.
    pub layout: Option<Arc<Layout>>,
    pub initial: Data<'j>,
    /// What it holds after the passes so far. After the last, this is the expectation.
    pub current: Data<'j>,
    pub span: Option<Span>,
    pub is_output: bool,
    /// A dispatch that writes it never ended.
    pub is_unknown: bool,
    pub precision: Precision,
    /// Its address on the device, if pointers lead to it.
    pub address: Option<u64>,
    pub holds_addresses: bool,
    /// What passes have written, and none has read since.
    pub unread: Vec<Range<usize>>,
    /// The time of the [`Origins`] up to which it has all writes.
    updated_at: u64,
}

/// Something that is written to a buffer before a pass.
pub struct Transfer {
    pub to: Place,
    pub source: Source,
}

pub enum Source {
    Copy { from: Place, bytes: usize },
    Bytes(Vec<u8>),
}

#[derive(Default)]
pub struct Buffers<'j> {
    pub list: Vec<Buffer<'j>>,
    pub origins: Origins,
    /// The buffer that stands for each range of the program's.
    latest: HashMap<View, usize>,
    successors: usize,
    /// How many bytes successors may still take.
    pub spare_bytes: usize,
}

impl<'j> Buffers<'j> {
    pub fn add(&mut self, name: String, layout: Option<Arc<Layout>>, contents: Data<'j>) -> usize {
        self.list.push(Buffer {
            name,
            layout,
            initial: contents.clone(),
            current: contents,
            span: None,
            is_output: false,
            is_unknown: false,
            precision: Precision::default(),
            address: None,
            holds_addresses: false,
            unread: Vec::new(),
            updated_at: 0,
        });
        self.list.len() - 1
    }

    /// The buffer for a range, or `None` if the range needs a new one.
    ///
    /// Only the last contents of a buffer are expected. If a program overwrites an output that no pass has read, nothing
    /// would check that output. So the old buffer is left as it is, and a successor takes its place.
    pub fn find(&mut self, seen: &Seen, is_read: bool) -> Option<usize> {
        let index = *self.latest.get(&seen.view)?;
        let buffer = &self.list[index];
        let size = seen.before.len();
        if buffer.unread.is_empty()
            || buffer.address.is_some()
            || self.successors == MAX_SUCCESSORS
            || size > self.spare_bytes
        {
            return Some(index);
        }
        let mut is_overwritten = intersect(&buffer.unread, &buffer.current.differences(&seen.before, 0));
        if !is_read && let Some(after) = &seen.after {
            is_overwritten |= intersect(&buffer.unread, &seen.before.differences(after, 0));
        }
        if !is_overwritten {
            return Some(index);
        }
        self.successors += 1;
        self.spare_bytes -= size;
        None
    }

    /// Adds a buffer for a range. What earlier passes have made of its contents is copied in by [`Self::copy_into`].
    pub fn add_for(&mut self, seen: &Seen<'j>, name: String, layout: Option<Arc<Layout>>) -> usize {
        let size = seen.before.len();
        let contents = if self.copyable_bytes(seen) == size { Data::zeros(size) } else { seen.before.clone() };
        let index = self.add(name, layout, contents);
        self.list[index].span = seen.span();
        self.latest.insert(seen.view.clone(), index);
        index
    }

    /// Whether a piece has a source that still holds what the dispatch found there.
    fn can_copy(&self, Piece { range, source }: &Piece, seen: &Seen) -> bool {
        let Some(Place { buffer, offset }) = *source else { return false };
        let source = &self.list[buffer];
        !source.is_unknown && source.current.read(offset..offset + range.len()) == seen.before.read(range.clone())
    }

    /// How many bytes of a range can be copied from what passes have made.
    fn copyable_bytes(&self, seen: &Seen) -> usize {
        let pieces = self.origins.pieces(seen.span(), 0);
        pieces.iter().filter(|piece| self.can_copy(piece, seen)).map(|piece| piece.range.len()).sum()
    }

    /// Whether a pass has made any of a range's contents.
    pub fn has_source_for(&self, seen: &Seen) -> bool {
        self.latest.contains_key(&seen.view) || self.copyable_bytes(seen) > 0
    }

    /// Adds the copies from other buffers. Those of a pass all come before its other transfers, which may overwrite their
    /// sources. Returns the ranges that they cover.
    pub fn copy_into(&mut self, index: usize, seen: &Seen<'j>, transfers: &mut Vec<Transfer>) -> Vec<Range<usize>> {
        let mut covered = Vec::new();
        for piece in self.origins.pieces(seen.span(), self.list[index].updated_at) {
            if is_in_place(&piece, index) || !self.can_copy(&piece, seen) {
                continue;
            }
            let Piece { range, source: Some(from) } = piece else { continue };
            let to = Place { buffer: index, offset: range.start };
            transfers.push(Transfer { to, source: Source::Copy { from, bytes: range.len() } });

            let precision = self.precision_as_bytes(from.buffer, index);
            let holds_addresses = self.list[from.buffer].holds_addresses;
            self.list[from.buffer].unread.clear();
            let buffer = &mut self.list[index];
            buffer.current.take_from(&seen.before, range.clone());
            buffer.precision.include(&precision);
            buffer.holds_addresses |= holds_addresses;
            covered.push(range);
        }
        covered
    }

    /// The precision of one buffer's contents, once they are in another that may have another type.
    fn precision_as_bytes(&self, from: usize, to: usize) -> Precision {
        let mut precision = self.list[from].precision.clone();
        if let Some(layout) = &self.list[from].layout
            && self.list[to].layout.as_ref() != Some(layout)
        {
            precision.hidden_floats.extend(float_widths(layout));
        }
        precision
    }

    /// Adds the transfers for all else that has changed. `copied` is what [`Self::copy_into`] has returned.
    pub fn write_into(
        &mut self,
        index: usize,
        seen: &Seen<'j>,
        copied: &[Range<usize>],
        transfers: &mut Vec<Transfer>,
    ) {
        let buffer = &mut self.list[index];
        let mut changed = buffer.current.differences(&seen.before, TRANSFER_GAP);
        if std::mem::take(&mut buffer.is_unknown) {
            changed.push(0..seen.before.len());
        }
        // A fill or an upload may happen to change nothing on the device, and yet change what an edited kernel has left.
        if buffer.is_output {
            let pieces = self.origins.pieces(seen.span(), buffer.updated_at);
            changed.extend(pieces.into_iter().filter(|piece| !is_in_place(piece, index)).map(|piece| piece.range));
        }

        for range in merged(changed).into_iter().flat_map(|range| without(range, copied)) {
            let to = Place { buffer: index, offset: range.start };
            transfers.push(Transfer { to, source: Source::Bytes(seen.before.read(range)) });
        }
        buffer.current = seen.before.clone();
        buffer.updated_at = self.origins.time;
    }

    /// Takes what a pass has left in a buffer that it writes. `after` is `None` if its dispatch never ended.
    pub fn take_output(&mut self, index: usize, after: Option<Data<'j>>, precision: &Precision) {
        let buffer = &mut self.list[index];
        if let Some(span) = buffer.span {
            self.origins.add(span, Some(Place { buffer: index, offset: 0 }));
        }
        buffer.is_output = true;
        buffer.precision.include(precision);
        let Some(after) = after else {
            buffer.is_unknown = true;
            return;
        };
        buffer.unread.extend(buffer.current.differences(&after, 0));
        buffer.unread = joined(std::mem::take(&mut buffer.unread));
        buffer.current = after;
    }
}

/// Whether a piece of a buffer comes from that same place, and so needs no transfer.
fn is_in_place(piece: &Piece, buffer: usize) -> bool {
    piece.source.is_some_and(|source| source.buffer == buffer && source.offset == piece.range.start)
}

/// Sorts ranges, and joins those that touch.
fn joined(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let touches = later.start <= earlier.end;
        if touches {
            earlier.end = earlier.end.max(later.end);
        }
        touches
    });
    ranges
}

fn merged(ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let mut ranges = joined(ranges);
    if ranges.len() > MAX_TRANSFERS {
        ranges[0].end = ranges[ranges.len() - 1].end;
        ranges.truncate(1);
    }
    ranges
}
