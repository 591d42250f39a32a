//! Reads the values that are lane masks, and makes their cells. A mask is not written in decimal.
//!
//! | The lanes hold | Each cell shows |
//! |---|---|
//! | Masks that divide the wave | The letter of its lane's part |
//! | One mask | The bit that stands for its lane |
//! | Any other masks | All bits of its lane's mask, from lane 0 at the top down |

use super::parts::Parts;
use crate::figure::cells::{Cell, State, part_letter};
use crate::figure::grid::Grid;
use crate::kernel::{Column, Role, SiteKind, WaveOp};
use crate::trace::Step;
use crate::values::lanes::{Lane, LaneMask};
use crate::values::scalar::{Scalar, ScalarKind};

/// A whole mask has this many words.
const MASK_WORDS: u32 = 4;
const MIN_LANES_OF_PLAIN_PARTITION: u32 = 8;

/// A recorded value that is a lane mask, or some words of one.
pub struct MaskColumn<'t> {
    pub(super) step: Step<'t>,
    column: &'t Column,
    /// The lane that its lowest bit stands for.
    pub first_lane: u32,
}

impl<'t> MaskColumn<'t> {
    /// Returns `None` unless the step's column with this role holds masks.
    pub fn of(step: &Step<'t>, role: Role) -> Option<Self> {
        let Step { site, debug_info, .. } = *step;
        // A lone lane that stores a mask is an output. Bits under the other lanes would look like stores of theirs.
        if matches!(site.kind, SiteKind::Store(_)) && step.active.count() == 1 {
            return None;
        }
        let nth = site.columns.iter().position(|column| column.role == role)?;
        let column = &site.columns[nth];
        let is_unlike_a_word =
            |scalar: Scalar| !matches!(scalar.kind, ScalarKind::Uint | ScalarKind::Int) || scalar.bits < 32;
        if column.layout.any_scalar(&is_unlike_a_word) {
            return None;
        }
        // A trace from an early release has no dataflow, but this much is plain without it.
        let is_made_here = role == Role::Value && matches!(step.wave_op(), Some(WaveOp::Ballot | WaveOp::Match));
        let first_word = if is_made_here {
            Some(0)
        } else {
            debug_info.dataflow.masks(&debug_info.sites).first_word(step.site_id, nth)
        };
        let masks = Self { step: *step, column, first_lane: first_word.unwrap_or(0) * u32::BITS };
        let is_shuffled = role == Role::Value && matches!(step.wave_op(), Some(WaveOp::Shuffle(_)));
        let is_mask = first_word.is_some()
            || masks.is_plainly_a_partition()
            || (is_shuffled && Self::of(step, Role::Operand).is_some());
        is_mask.then_some(masks)
    }

    /// Masks that come from a buffer can be told only by their values: each is exactly the lanes that hold it. Numbers
    /// do that by chance in a few lanes, in one part such as all 255, or in parts of one lane such as `1 << lane`.
    fn is_plainly_a_partition(&self) -> bool {
        let active = self.step.active;
        let is_among_own_lanes = |lane| self.mask(lane).has(lane) && (self.mask(lane) & !active).is_empty();
        active.count() >= MIN_LANES_OF_PLAIN_PARTITION
            && self.column.layout.words() <= MASK_WORDS
            && active.lanes().all(is_among_own_lanes)
            && Parts::named_by(self).is_some_and(|parts| (2..active.count() as usize).contains(&parts.masks.len()))
    }

    /// The mask that an active lane holds.
    pub fn mask(&self, lane: Lane) -> LaneMask {
        let words = self.column.word..self.column.word + self.column.layout.words();
        let LaneMask(bits) =
            LaneMask::from_words(words.take(MASK_WORDS as usize).map(|word| self.step.word(word, lane)));
        LaneMask(bits << self.first_lane)
    }

    /// The wave's lanes for which the column has a bit.
    pub(super) fn covered(&self) -> LaneMask {
        let LaneMask(bits) = LaneMask::first(self.column.layout.words() * u32::BITS);
        LaneMask(bits << self.first_lane) & LaneMask::first(self.step.wave.lanes.highest().map_or(0, |last| last.0 + 1))
    }

    /// Whether all active lanes hold one mask.
    fn is_shared(&self) -> bool {
        let mut masks = self.step.active.lanes().map(|lane| self.mask(lane));
        masks.next().is_some_and(|first| masks.all(|mask| mask == first)) && self.step.wave_op() != Some(WaveOp::Match)
    }

    /// Whether each cell shows the bit that stands for its lane.
    pub(super) fn is_drawn_by_lane(&self, grid: &Grid) -> bool {
        let covered = self.covered();
        self.is_shared() && grid.lanes().any(|lane| covered.has(lane))
    }

    /// Replaces the numbers in a row's cells. It returns each lane's mask if the cells are to show all its bits.
    pub(in crate::figure) fn rewrite(&self, cells: &mut [Cell], grid: &Grid) -> Option<BitColumns> {
        let step = &self.step;
        let first = self.mask(step.active.lowest()?);
        let parts = if self.is_shared() { None } else { Parts::named_by(self) };
        let covered = self.covered();
        let is_by_lane = self.is_drawn_by_lane(grid);

        let mut masks = Vec::new();
        for (cell, lane) in cells.iter_mut().zip(grid.lanes()) {
            let mask = (cell.state == State::Set).then(|| self.mask(lane));
            masks.push(mask.unwrap_or(LaneMask::NONE));
            if is_by_lane {
                show_bit(cell, first, lane, covered);
            } else if let Some(LaneMask(bits)) = mask {
                cell.value = None;
                cell.group = parts.as_ref().and_then(|parts| parts.part_of(lane));
                cell.lines = vec![cell.group.map_or_else(|| format!("0x{:X}", bits >> self.first_lane), part_letter)];
            }
        }
        (!is_by_lane && parts.is_none() && !covered.is_empty()).then_some(BitColumns { masks, covered })
    }
}

/// The masks of a row in which each cell shows all bits of its own.
pub struct BitColumns {
    /// An element for each cell.
    pub masks: Vec<LaneMask>,
    /// The lanes for which there is a bit. They are consecutive.
    pub covered: LaneMask,
}

/// An inactive lane holds no mask, but may be in the mask that the others hold.
fn show_bit(cell: &mut Cell, mask: LaneMask, lane: Lane, covered: LaneMask) {
    if cell.state == State::Undefined {
        return;
    }
    if !covered.has(lane) {
        *cell = Cell::empty(State::Absent);
    } else if cell.state == State::Set || (cell.state == State::Inactive && mask.has(lane)) {
        let Cell { state, lines, value, .. } = Cell::bit(mask, lane);
        *cell = Cell { state, lines, value, ..std::mem::take(cell) };
    }
}
