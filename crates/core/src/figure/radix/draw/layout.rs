//! Where the stages stand. Their heights give way, so that the whole view fits a small pane and fills a large one.

use super::cards;
use super::snapshots;
use crate::figure::drawing::MARGIN;
use crate::figure::geometry::Rect;
use crate::figure::pane_size::PaneSize;
use crate::figure::radix::sort::Sort;
use crate::trace::Base;

/// The width for the names of the stages, in a view that is narrower than `NARROW_WIDTH` and in any other.
const NARROW_GUTTER: f32 = 122.0;
const WIDE_GUTTER: f32 = 160.0;
const NARROW_WIDTH: f32 = 800.0;

const TITLE_HEIGHT: f32 = 34.0;
pub const INDEX_HEIGHT: f32 = 15.0;
/// The space for a bar's count over it, and for its digit under it.
const BAR_LABEL_HEIGHT: f32 = 17.0;
const BOTTOM_GAP: f32 = 6.0;

/// A height in the shortest view and in the tallest.
#[derive(Clone, Copy)]
struct Elastic {
    min: f32,
    max: f32,
}

const CARDS: Elastic = Elastic { min: 34.0, max: 48.0 };
const STRIP: Elastic = Elastic { min: 12.0, max: 26.0 };
/// The space between a strip of lines and the cards that magnify a part of it.
const BRACE: Elastic = Elastic { min: 10.0, max: 18.0 };
const CURVES: Elastic = Elastic { min: 22.0, max: 104.0 };
const BARS: Elastic = Elastic { min: 44.0, max: 230.0 };
const FUNNELS: Elastic = Elastic { min: 12.0, max: 66.0 };
const BANDS: Elastic = Elastic { min: 20.0, max: 30.0 };
const CALLOUT: Elastic = Elastic { min: 68.0, max: 136.0 };
const SNAPSHOT_BARS: Elastic = Elastic { min: 20.0, max: 52.0 };

/// A row of keys.
pub struct KeyRow {
    pub cards: Rect,
    /// All keys as lines, if the cards can show only some of them.
    pub strip: Option<Rect>,
}

impl KeyRow {
    /// The part that has every key.
    pub fn whole(&self) -> Rect {
        self.strip.unwrap_or(self.cards)
    }
}

pub struct Layout {
    /// The x at which the stages start, and their width.
    pub left: f32,
    pub width: f32,
    pub key_count: u32,
    /// The number of cards in a row.
    pub card_count: u32,
    pub input: KeyRow,
    pub bars: Rect,
    pub funnels_top: f32,
    pub bands: Rect,
    pub output: KeyRow,
    pub snapshots_top: f32,
    pub snapshot_bars_height: f32,
}

impl Layout {
    pub fn new(sort: &Sort, available: PaneSize, base: Base) -> Self {
        let left = if available.width < NARROW_WIDTH { NARROW_GUTTER } else { WIDE_GUTTER };
        let width = (available.width - left - MARGIN).max(1.0);
        let card_count = cards::count_in(sort.round, width, base);
        let at = |stretch| Self::stretched(sort, left, width, card_count, stretch);

        let height = |layout: Self| layout.snapshots_top + snapshots::height(sort, &layout);
        let min = height(at(0.0));
        let max = height(at(1.0));
        at(((available.height - min) / (max - min)).clamp(0.0, 1.0))
    }

    /// The layout whose heights lie at `stretch` of the way from their least to their most.
    fn stretched(sort: &Sort, left: f32, width: f32, card_count: u32, stretch: f32) -> Self {
        let key_count = sort.round.key_count();
        let has_strips = card_count < key_count;
        let height = |elastic: Elastic| (elastic.min + (elastic.max - elastic.min) * stretch).floor();
        let mut y = TITLE_HEIGHT;
        let mut next = |gap: f32, elastic: Elastic| {
            let rect = Rect::new(left, y + gap, width, height(elastic));
            y = rect.bottom();
            rect
        };

        let input = KeyRow { cards: next(INDEX_HEIGHT, CARDS), strip: has_strips.then(|| next(height(BRACE), STRIP)) };
        let bars = next(height(CURVES) + BAR_LABEL_HEIGHT, BARS);
        let bands = next(BAR_LABEL_HEIGHT + height(FUNNELS), BANDS);
        let strip = has_strips.then(|| next(height(CALLOUT), STRIP));
        let cards = next(height(if has_strips { BRACE } else { CALLOUT }), CARDS);
        Self {
            left,
            width,
            key_count,
            card_count,
            input,
            bars,
            funnels_top: bars.bottom() + BAR_LABEL_HEIGHT,
            bands,
            output: KeyRow { cards, strip },
            snapshots_top: cards.bottom() + INDEX_HEIGHT + BOTTOM_GAP,
            snapshot_bars_height: height(SNAPSHOT_BARS),
        }
    }

    /// The left edge of a key in a row that has every key.
    pub fn edge(&self, index: u64) -> f32 {
        self.left + self.width * (index as f64 / f64::from(self.key_count.max(1))).min(1.0) as f32
    }

    /// The middle of a key in such a row.
    pub fn middle(&self, index: u32) -> f32 {
        (self.edge(index.into()) + self.edge(u64::from(index) + 1)) / 2.0
    }

    pub fn right(&self) -> f32 {
        self.left + self.width
    }
}
