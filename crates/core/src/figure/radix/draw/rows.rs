//! The row of input keys and the row of output places.
//!
//! Keys that are too many for a card each are lines in a strip, and cards magnify those around the current key.

use std::ops::Range;

use super::layout::{INDEX_HEIGHT, KeyRow};
use super::{RADIUS, Sheet, cards};
use crate::figure::drawing::{Block, Figure, Item, Stroke};
use crate::figure::geometry::Rect;
use crate::figure::hit::Hit;
use crate::figure::radix::options::{Pick, Side};
use crate::figure::radix::part::Part;
use crate::figure::radix::sort::{KeyArray, OutputPlace};
use crate::figure::text::{Align, INDEX_SIZE, TextStyle, text_width};
use crate::figure::theme::Color;

/// A strip has at most this many lines, and none is narrower than this.
const MAX_LINES: u32 = 1024;
const MIN_LINE_WIDTH: f32 = 1.0;
/// Lines that are at least this far apart have gaps between them.
const MIN_PITCH_WITH_GAP: f32 = 5.0;
const MAX_CARD_WIDTH: f32 = 130.0;
/// The thickness of the marks along a row for what the step touches and for what is wrong, and their distance from it.
const TICK_HEIGHT: f32 = 3.0;
const TICK_GAP: f32 = 1.0;
const MIN_TICK_WIDTH: f32 = 2.0;

struct Row<'r> {
    sheet: &'r Sheet<'r>,
    side: Side,
    place: &'r KeyRow,
    /// This is `None` for the output of a round that writes no keys.
    array: Option<&'r KeyArray>,
    /// The index of the current key.
    current: Option<u32>,
}

pub fn draw(figure: &mut Figure, sheet: &Sheet, side: Side) {
    let Sheet { layout, round, current, .. } = sheet;
    let row = match side {
        Side::Input => {
            let current = current.as_ref().and_then(|current| current.index);
            Row { sheet, side, place: &layout.input, array: Some(&round.source), current }
        }
        Side::Output => {
            let array = round.output.as_ref().map(|output| &output.array);
            Row { sheet, side, place: &layout.output, array, current: current.as_ref().map(|current| current.place) }
        }
    };
    if layout.key_count == 0 {
        return;
    }
    // The cards turn like pages, so that pointing at one does not move them.
    let first = row.current.unwrap_or(0) / layout.card_count * layout.card_count;
    let shown = first..layout.key_count.min(first + layout.card_count);
    if let Some(strip) = row.place.strip {
        row.draw_brace(figure, strip, &shown);
        row.draw_strip(figure, strip);
    }
    row.draw_cards(figure, shown);
    row.draw_touched(figure);
}

/// How many keys each line of a strip stands for.
pub fn keys_per_line(sheet: &Sheet) -> u32 {
    let lines = ((sheet.layout.width / MIN_LINE_WIDTH) as u32).clamp(1, MAX_LINES);
    sheet.layout.key_count.div_ceil(lines).max(1)
}

impl Row<'_> {
    fn slot(&self, index: u32) -> OutputPlace {
        let Sheet { round, output, .. } = self.sheet;
        match (self.side, output) {
            (Side::Input, _) => OutputPlace { key: Some(round.input[index as usize].bits), ..OutputPlace::default() },
            (Side::Output, Some(output)) => output.slot(index, round.expected(index).bits),
            (Side::Output, None) => OutputPlace::default(),
        }
    }

    fn add_target(&self, figure: &mut Figure, area: Rect, index: u32, slot: OutputPlace) {
        let Some(array) = self.array else { return };
        let round = self.sheet.round;
        let part = Part::Key {
            pick: Pick { round: round.id, side: self.side, index },
            region: array.region,
            offset: array.offset_of(index),
            value: slot.key.map(|key| array.scalar.with_bits(key)),
            instead_of: slot.is_wrong.then(|| array.scalar.with_bits(round.expected(index).bits)),
        };
        figure.add_target(area, Hit::RadixPart(part));
    }

    fn draw_cards(&self, figure: &mut Figure, shown: Range<u32>) {
        let Sheet { theme, layout, .. } = self.sheet;
        let row = self.place.cards;
        let pitch = row.width / layout.card_count as f32;
        let width = (pitch - cards::GAP.max(pitch * 0.08)).min(MAX_CARD_WIDTH);
        let index_y = match self.side {
            Side::Input => row.y - INDEX_HEIGHT / 2.0,
            Side::Output => row.bottom() + INDEX_HEIGHT / 2.0 + TICK_HEIGHT,
        };
        let index_stride = (text_width(&format!("{} ", shown.end), INDEX_SIZE) / pitch).ceil().max(1.0) as u32;

        for index in shown.clone() {
            let x = row.x + pitch * ((index - shown.start) as f32 + 0.5);
            let rect = Rect::new(x - width / 2.0, row.y, width, row.height);
            let slot = self.slot(index);
            match slot.key {
                Some(key) => cards::draw(figure, self.sheet, rect, key),
                None => figure.outline(rect, RADIUS, Stroke::dashed(theme.arrow)),
            }
            if self.current == Some(index) {
                figure.outline(rect, RADIUS, self.sheet.current_stroke());
            }
            if slot.is_wrong {
                self.sheet.mark_wrong(figure, if self.current == Some(index) { rect.grown(2.0) } else { rect });
            }
            if index.is_multiple_of(index_stride) {
                let color = if self.current == Some(index) { theme.text } else { theme.text_faint };
                figure.text([x, index_y], Align::Middle, index.to_string(), TextStyle::mono(INDEX_SIZE, color));
            }
            self.add_target(figure, Rect::new(x - pitch / 2.0, row.y, pitch, row.height), index, slot);
        }
    }

    /// Joins the cards to their part of the strip, with a brace that opens towards them.
    fn draw_brace(&self, figure: &mut Figure, strip: Rect, shown: &Range<u32>) {
        let Sheet { layout, theme, .. } = self.sheet;
        let cards = self.place.cards;
        let (strip_y, cards_y) = match self.side {
            Side::Input => (strip.y - TICK_GAP, cards.bottom() + 2.0 * TICK_GAP),
            Side::Output => (strip.bottom() + TICK_GAP, cards.y - 2.0 * TICK_GAP),
        };
        let middle_y = (strip_y + cards_y) / 2.0;
        let cards_right = cards.x + cards.width * shown.len() as f32 / layout.card_count as f32;
        let stroke = Stroke::hairline(theme.arrow);
        let left = layout.edge(shown.start.into());
        let right = layout.edge(shown.end.into());
        for (strip_x, cards_x) in [(left, cards.x), (right, cards_right)] {
            let points = [[strip_x, strip_y], [strip_x, middle_y], [cards_x, middle_y], [cards_x, cards_y]];
            figure.line(points, stroke);
        }
        figure.line([[left, strip_y], [right, strip_y]], Stroke { width: 2.0, ..stroke });
    }

    /// The key that a line shows of those that it stands for. A wrong one is never hidden.
    fn representative(&self, keys: Range<u32>) -> u32 {
        let wrong = if self.side == Side::Output { self.sheet.round.wrong_places() } else { &[] };
        let next_wrong = wrong.get(wrong.partition_point(|&place| place < keys.start));
        next_wrong.copied().filter(|place| keys.contains(place)).unwrap_or(keys.start)
    }

    fn draw_strip(&self, figure: &mut Figure, strip: Rect) {
        let Sheet { layout, theme, round, .. } = self.sheet;
        let stride = keys_per_line(self.sheet);
        let gap = if layout.edge(1) - layout.left >= MIN_PITCH_WITH_GAP { 1.0 } else { 0.0 };
        let wrong_y = strip.bottom() + TICK_GAP;
        let mut lines = Runs::default();
        let mut wrong = Runs::default();
        let mut has_blanks = false;
        for first in (0..layout.key_count).step_by(stride as usize) {
            let end = layout.key_count.min(first.saturating_add(stride));
            let index = self.representative(first..end);
            let slot = self.slot(index);
            let left = layout.edge(first.into());
            let area = Rect { x: left, width: layout.edge(end.into()) - left, ..strip };
            match slot.key {
                Some(key) => lines.add(Rect { width: area.width - gap, ..area }, self.sheet.color(round.digit.of(key))),
                None => has_blanks = true,
            }
            if slot.is_wrong {
                let width = (area.width - gap).max(MIN_TICK_WIDTH);
                wrong.add(Rect::new(left, wrong_y, width, 2.0 * TICK_HEIGHT), theme.bad);
            }
            self.add_target(figure, area, index, slot);
        }
        if has_blanks {
            figure.outline(strip, 0.0, Stroke::dashed(theme.arrow));
        }
        lines.draw(figure);
        wrong.draw(figure);

        if let Some(index) = self.current {
            let width = (layout.edge(1) - layout.left).max(MIN_TICK_WIDTH) + 1.0;
            let frame = Rect::new(layout.middle(index) - (width + gap) / 2.0, strip.y, width, strip.height);
            figure.outline(frame, 1.0, Stroke { width: 1.5, color: theme.text });
        }
    }

    /// Marks the keys that the step loads or stores, on the side of the row that faces the other stages.
    fn draw_touched(&self, figure: &mut Figure) {
        let Sheet { layout, theme, .. } = self.sheet;
        let whole = self.place.whole();
        let y = match self.side {
            Side::Input => whole.bottom() + 2.0 * TICK_GAP,
            Side::Output => whole.y - 2.0 * TICK_GAP - TICK_HEIGHT,
        };
        let width = ((layout.edge(1) - layout.left) * 0.6).clamp(MIN_TICK_WIDTH, MAX_CARD_WIDTH / 4.0);
        for index in self.sheet.touched(self.side) {
            figure.fill(Rect::new(layout.middle(index) - width / 2.0, y, width, TICK_HEIGHT), 0.0, theme.accent);
        }
    }
}

/// Boxes in a row, of which neighbours that touch and have one colour become one.
#[derive(Default)]
struct Runs {
    blocks: Vec<Block>,
}

impl Runs {
    fn add(&mut self, rect: Rect, fill: Color) {
        const TOUCHING: f32 = 0.1;
        match self.blocks.last_mut() {
            Some(last) if last.fill == fill && rect.x - last.rect.right() < TOUCHING => {
                last.rect.width = rect.right() - last.rect.x;
            }
            _ => self.blocks.push(Block { rect, fill }),
        }
    }

    fn draw(self, figure: &mut Figure) {
        if !self.blocks.is_empty() {
            figure.items.push(Item::Blocks(self.blocks));
        }
    }
}
