//! The top of the Memory view: the heat maps of all large tables, side by side and as large as the pane allows.

use super::cache::Cache;
use super::contents::Contents;
use super::heat::MapSize;
use super::map::{CAPTION_HEIGHT, Map, TITLE_HEIGHT, title_width};
use super::sight::Sight;
use crate::figure::drawing::Figure;
use crate::figure::geometry::{Point, Rect};
use crate::figure::pane_size::{PaneSize, Shelves};

/// The part of the pane's height that the maps may take, unless even the smallest need more.
const HEIGHT_FRACTION: f32 = 0.5;
/// The longer side of the largest map is one of these sizes, in steps of [`SIDE_STEP`].
const MIN_SIDE: u16 = 64;
const MAX_SIDE: u16 = 320;
const SIDE_STEP: usize = 4;
/// A table that the largest outnumbers this many times gets a smaller map.
const MINOR_RATIO: usize = 16;
const MINOR_SCALE: f32 = 0.56;
/// No element is larger than this, and no map is more than this many times as long as it is wide.
const MAX_ELEMENT_SIZE: f32 = 8.0;
const MAX_ASPECT: f32 = 4.0;
/// The same for a texture.
const MAX_TEXEL_SIZE: f32 = 20.0;
const MAX_PICTURE_ASPECT: f32 = 12.0;
/// A picture with fewer texels than the largest array shrinks by this power, so each mip level is smaller than the last.
const PICTURE_SHRINKING: f32 = 0.2;
/// An element of at least this size takes whole points, so that all look alike.
const MIN_SNAPPED_SIZE: f32 = 3.0;

const GAP: f32 = 14.0;
/// The width that a map gets for its texts, whatever its own width.
const MIN_TEXT_SPACE: f32 = 64.0;
const MAX_TEXT_SPACE: f32 = 190.0;

/// A table that gets a map.
pub struct Entry<'o, 's> {
    pub contents: &'o Contents<'s>,
    /// The field that the map shows.
    pub field: usize,
}

/// The maps, laid out.
pub struct Overview<'o, 's> {
    entries: Vec<Entry<'o, 's>>,
    /// The size of the blocks of each map.
    sizes: Vec<Point>,
    shelves: Shelves,
}

impl<'o, 's> Overview<'o, 's> {
    pub fn new(entries: Vec<Entry<'o, 's>>, available: PaneSize) -> Self {
        let largest = entries.iter().map(|entry| entry.contents.table.len).max().unwrap_or(0);
        let title_widths: Vec<f32> = entries.iter().map(Entry::text_space).collect();
        let arrange = |side: u16| {
            let sizes: Vec<Point> = entries.iter().map(|entry| entry.map_size(side.into(), largest)).collect();
            let cards = sizes.iter().zip(&title_widths);
            let cards =
                cards.map(|(&[width, height], &title)| [width.max(title), TITLE_HEIGHT + height + CAPTION_HEIGHT]);
            let shelves = available.shelve(cards, GAP);
            (sizes, shelves)
        };

        let sides =
            (MIN_SIDE..=MAX_SIDE).rev().step_by(SIDE_STEP).filter(|&side| f32::from(side) < available.width - GAP);
        let fitting = sides.map(arrange).filter(|(_, shelves)| shelves.height <= available.height * HEIGHT_FRACTION);
        // A further shelf is worth its height only if the maps fill it, so the best covers the most for its height.
        let density = |(sizes, shelves): &(Vec<Point>, Shelves)| {
            sizes.iter().map(|[width, height]| width * height).sum::<f32>() / shelves.height
        };
        let best = fitting.max_by(|left, right| density(left).total_cmp(&density(right)));
        let (sizes, shelves) = best.unwrap_or_else(|| arrange(MIN_SIDE));
        Self { entries, sizes, shelves }
    }

    pub fn height(&self) -> f32 {
        self.shelves.height
    }

    /// Draws the maps at the bottom of a figure. `sight` is the part of one table whose numbers are shown.
    pub fn draw(&self, figure: &mut Figure, sight: &Sight, cache: &mut Cache) -> Vec<Map> {
        let mut maps = Vec::new();
        for (index, entry) in self.entries.iter().enumerate() {
            let Entry { contents, field } = *entry;
            let [x, y] = self.shelves.corners[index];
            let [width, height] = self.sizes[index];
            let map = Map {
                area: Rect::new(x.round(), figure.height + y + TITLE_HEIGHT, width, height),
                table: contents.table.clone(),
                shape: MapSize::of(contents),
                field,
                heat: cache.heat(contents, field),
            };
            let own_sight = (sight.table == contents.table.name).then_some(sight);
            map.draw(figure, contents, own_sight, width.max(entry.text_space()));
            maps.push(map);
        }
        figure.height += self.height();
        maps
    }
}

impl Entry<'_, '_> {
    fn text_space(&self) -> f32 {
        title_width(self.contents, self.field).clamp(MIN_TEXT_SPACE, MAX_TEXT_SPACE)
    }

    /// The size of the map, if the table with the most elements, `largest`, has one with a longer side of `side`.
    fn map_size(&self, side: f32, largest: usize) -> Point {
        let MapSize { columns, rows } = MapSize::of(self.contents);
        let len = self.contents.table.len;
        let is_picture = self.contents.texture().is_some();
        let scale = if is_picture {
            (len as f32 / largest.max(len) as f32).powf(PICTURE_SHRINKING)
        } else if len * MINOR_RATIO <= largest {
            MINOR_SCALE
        } else {
            1.0
        };
        let longest = columns.max(rows) as f32;
        let mut element_size = (side * scale / longest).min(if is_picture { MAX_TEXEL_SIZE } else { MAX_ELEMENT_SIZE });
        if element_size >= MIN_SNAPPED_SIZE {
            element_size = element_size.floor();
        }
        let shortest = longest / if is_picture { MAX_PICTURE_ASPECT } else { MAX_ASPECT };
        [columns, rows].map(|count| ((count as f32).max(shortest) * element_size).round())
    }
}
