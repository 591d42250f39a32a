//! The figure of the Memory view, with what the window needs in order to scroll it and to point into its heat maps.

use super::map::Map;
use super::part::Part;
use super::sheet::Sheet;
use super::sight::Sight;
use crate::figure::drawing::Figure;
use crate::figure::geometry::{Point, Rect};
use crate::figure::hit::Hit;
use crate::figure::legend::Swatch;
use crate::figure::pane_size::PaneSize;

/// The size of the target that is put under the pointer.
const TARGET_SIZE: f32 = 2.0;

pub struct Drawn {
    pub figure: Figure,
    /// The tables whose numbers do not all fit.
    pub sights: Vec<Sight>,
    /// The cell of the scalar that the reader has gone to, if it is drawn.
    pub focus: Option<Rect>,
    pub(super) maps: Vec<Map>,
}

impl Drawn {
    pub(super) fn new(available: PaneSize) -> Self {
        Self { figure: Figure::new(available.width, 0.0), sights: Vec::new(), focus: None, maps: Vec::new() }
    }

    /// Adds a part that has no heat maps below this one.
    pub(super) fn stack(&mut self, other: Self) {
        for mut sight in other.sights {
            sight.origin[1] += self.figure.height;
            self.sights.push(sight);
        }
        self.figure.stack(other.figure);
    }

    pub(super) fn stack_sheet(&mut self, Sheet { figure, sight }: Sheet) {
        let sights = if sight.scrolls() { vec![sight] } else { Vec::new() };
        self.stack(Self { figure, sights, focus: None, maps: Vec::new() });
    }

    /// Maps and numbers each explain the shades. The longest explanation covers them all, and goes first.
    pub(super) fn keep_one_key_to_shades(&mut self) {
        let legend = &mut self.figure.notes.legend;
        let shades = legend.extract_if(.., |entry| entry.swatch == Swatch::Shades);
        if let Some(longest) = shades.max_by_key(|entry| entry.meaning.len()) {
            legend.insert(0, longest);
        }
    }

    /// The point of a heat map that is at a point of the figure.
    pub fn part_at(&self, point: Point) -> Option<Part> {
        let part = |map: &Map| Some(Part::Point(map.table.region, map.table.placed(map.slot_at(point)?).offset));
        self.maps.iter().find_map(part)
    }

    /// A heat map has too many elements to give each a target, so this gives one to the element under the pointer.
    pub fn point_at(&mut self, pointer: Point) {
        if let Some(part) = self.part_at(pointer) {
            self.figure.add_target(Rect::centered_on(pointer, TARGET_SIZE, TARGET_SIZE), Hit::MemoryPart(part));
        }
    }
}
