//! What a figure knows besides its shapes: the entries of its legend, the texts that only the lens shows, and
//! what it leaves out.

use super::drawing::Figure;
use super::geometry::Point;
use super::legend::{LegendEntry, Swatch};
use super::lens::LensCell;

#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// What the figure's colours and marks mean. Drawing a cell adds the entries for its state.
    pub legend: Vec<LegendEntry>,
    /// The cells that are too narrow for their text.
    pub lens_cells: Vec<LensCell>,
    /// A sentence on each thing that a clean figure leaves out without saying so.
    pub omissions: Vec<String>,
}

impl Notes {
    fn explains(&self, meaning: &str) -> bool {
        self.legend.iter().any(|entry| entry.meaning == meaning)
    }

    /// Takes over the notes of a figure that is placed at `corner`.
    pub(super) fn place(&mut self, other: Self, corner: Point) {
        for entry in other.legend {
            if !self.explains(&entry.meaning) {
                self.legend.push(entry);
            }
        }
        let moved = other.lens_cells.into_iter().map(|cell| LensCell { area: cell.area.moved(corner), ..cell });
        self.lens_cells.extend(moved);
        self.omissions.extend(other.omissions);
    }
}

impl Figure {
    /// Adds an entry to the legend, unless it has one with this meaning.
    pub fn explain(&mut self, swatch: Swatch, meaning: &str) {
        if !self.notes.explains(meaning) {
            self.notes.legend.push(LegendEntry::new(swatch, meaning));
        }
    }

    /// Lets the lens show a cell. [`draw_cell`](super::cells::draw_cell) does this for each that has no space for text.
    pub(super) fn magnify(&mut self, cell: LensCell) {
        self.notes.lens_cells.push(cell);
    }
}
