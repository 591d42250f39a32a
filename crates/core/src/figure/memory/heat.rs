//! The data of a heat map: a tone for each block of a table, and marks for the scalars that must not be missed.
//!
//! A table of any size has at most 64 × 64 blocks, and each takes its tone from one of its elements. So a map costs the
//! same for a thousand elements as for a billion. Marks are not sampled: every scalar that has one shows.

use super::contents::Contents;
use super::picture::Pixels;
use super::table::Slot;
use crate::figure::theme::Color;
use crate::scenario::PassId;
use crate::trace::{Reading, Region};
use crate::values::scalar::{Scalar, ScalarKind};

const MAX_BLOCKS: usize = 64;
/// While steps change a table, each sample may need a page of memory rebuilt. Above this size, it gets fewer blocks.
const MAX_FINE_ELEMENTS: usize = 1 << 16;
const COARSE_BLOCKS: usize = 24;
/// A texture has this many times as many blocks each way, unless steps change it.
const PICTURE_FINENESS: usize = 2;
/// Marks are placed on a grid that has at most this many steps each way.
const MAX_MARK_STEPS: usize = 128;
/// The shades go from 0 to this. With few of them, more neighbours are equal and can be drawn as one.
pub const TOP_SHADE: u8 = 31;
/// The shade of a table whose values are all the same, unless they are zero.
const LEVEL_SHADE: u8 = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    /// The block lies past the end of the last row.
    Absent,
    /// Its element is undefined or not finite.
    Blank,
    Shade(u8),
    /// The colour of a texel.
    Color(Color),
}

/// The numbers of columns and of rows.
#[derive(Clone, Copy)]
pub struct MapSize {
    pub columns: usize,
    pub rows: usize,
}

impl MapSize {
    /// The shape of a table's heat map, in elements.
    pub fn of(contents: &Contents) -> Self {
        let columns = contents.map_width();
        Self { columns, rows: contents.table.len.div_ceil(columns) }
    }

    fn limited(self, max: usize) -> Self {
        Self { columns: self.columns.min(max), rows: self.rows.min(max) }
    }

    /// The grid on which marks are placed.
    pub fn mark_grid(self) -> Self {
        self.limited(MAX_MARK_STEPS)
    }
}

/// A place on the grid of marks, and the first of the marked scalars that are there.
#[derive(Clone, Copy)]
pub struct Mark {
    pub row: usize,
    pub column: usize,
    pub slot: Slot,
}

/// Places the marks of some scalars, with at most one at each place, row by row.
pub fn marks(shape: MapSize, slots: impl Iterator<Item = Slot>) -> Vec<Mark> {
    let grid = shape.mark_grid();
    let mut is_taken = Vec::new();
    let mut marks = Vec::new();
    for slot in slots {
        let row = slot.element / shape.columns * grid.rows / shape.rows;
        let column = slot.element % shape.columns * grid.columns / shape.columns;
        is_taken.resize(grid.rows * grid.columns, false);
        if !std::mem::replace(&mut is_taken[row * grid.columns + column], true) {
            marks.push(Mark { row, column, slot });
        }
    }
    marks.sort_by_key(|mark| (mark.row, mark.column));
    marks
}

pub struct Heat {
    pub blocks: MapSize,
    /// The tone of each block, row by row.
    pub tones: Vec<Tone>,
    /// The lowest and the highest of the values that gave a shade.
    pub range: Option<[Reading; 2]>,
    pub is_picture: bool,
    pub has_undefined: bool,
    pub wrong: Vec<Mark>,
    pub not_finite: Vec<Mark>,
}

impl Heat {
    /// The heat map of one field of a table, during a pass or at the end.
    pub fn of(contents: &Contents, field: usize, pass: PassId) -> Self {
        let shape = MapSize::of(contents);
        let is_costly = contents.is_changing && contents.table.len > MAX_FINE_ELEMENTS;
        let fineness = if contents.texture().is_some() && !contents.is_changing { PICTURE_FINENESS } else { 1 };
        let blocks = shape.limited(if is_costly { COARSE_BLOCKS } else { MAX_BLOCKS * fineness });
        let mut slots = Vec::with_capacity(blocks.rows * blocks.columns);
        for row in 0..blocks.rows {
            let first = (row * shape.rows).div_ceil(blocks.rows) * shape.columns;
            let elements = (0..blocks.columns).map(|column| first + (column * shape.columns).div_ceil(blocks.columns));
            slots.extend(
                elements.filter(|&element| element < contents.table.len).map(|element| Slot { element, field }),
            );
        }

        let defined = |slot| contents.read(slot).filter(|reading| reading.defined);
        let samples: Vec<Option<Reading>> = slots.iter().copied().map(defined).collect();
        let mut range = finite_range(&samples);

        let mut tones: Vec<Tone> = samples.iter().map(|&sample| tone(sample, range)).collect();
        if let Some(texture) = contents.texture() {
            Pixels { tones, range } = Pixels::of(contents, texture, &slots);
        }
        tones.resize(blocks.rows * blocks.columns, Tone::Absent);

        // While steps change a table, only a replay of all of it could find the values that were not sampled.
        let not_finite = match contents.table.region {
            Region::Buffer(buffer) if !contents.is_changing => {
                marks(shape, all_not_finite(contents, contents.scene.trace.contents(buffer, pass)))
            }
            _ => {
                let sampled = slots.iter().zip(&samples);
                let found = sampled.filter(|(_, sample)| sample.is_some_and(|sample| !value(&sample).is_finite()));
                marks(shape, found.map(|(&slot, _)| slot))
            }
        };
        let has_undefined = samples.contains(&None);
        let is_picture = contents.texture().is_some();
        Self {
            blocks,
            tones,
            range,
            is_picture,
            has_undefined,
            wrong: marks(shape, contents.wrong_slots()),
            not_finite,
        }
    }
}

/// The lowest and the highest of the finite readings.
pub(super) fn finite_range(readings: &[Option<Reading>]) -> Option<[Reading; 2]> {
    let finite = readings.iter().flatten().filter(|reading| value(reading).is_finite());
    let lowest = finite.clone().min_by(|left, right| value(left).total_cmp(&value(right)))?;
    let highest = finite.max_by(|left, right| value(left).total_cmp(&value(right)))?;
    Some([*lowest, *highest])
}

pub(super) fn value(reading: &Reading) -> f64 {
    reading.number.to_f64()
}

fn tone(sample: Option<Reading>, range: Option<[Reading; 2]>) -> Tone {
    let (Some(sample), Some([lowest, highest])) = (sample, range) else { return Tone::Blank };
    // Everything is halved first, since the difference of two finite floats can overflow.
    let [sample, lowest, highest] = [sample, lowest, highest].map(|reading| value(&reading) / 2.0);
    if !sample.is_finite() {
        Tone::Blank
    } else if lowest < highest {
        Tone::Shade(((sample - lowest) / (highest - lowest) * f64::from(TOP_SHADE)).round() as u8)
    } else {
        Tone::Shade(if sample == 0.0 { 0 } else { LEVEL_SHADE })
    }
}

/// Every NaN and infinity of a table, whose region holds `bytes`.
fn all_not_finite(contents: &Contents, bytes: &[u8]) -> impl Iterator<Item = Slot> {
    let table = &contents.table;
    let mut floats: Vec<Scalar> = table.fields.iter().map(|field| field.scalar).collect();
    floats.retain(|scalar| scalar.kind == ScalarKind::Float);
    floats.sort_by_key(|scalar| scalar.bits);
    floats.dedup();

    floats.into_iter().flat_map(move |scalar| {
        // A float is not finite if all bits of its exponent are set, and those lie in its last two bytes.
        let size = scalar.bytes() as usize;
        let exponent = (scalar.encode_float(f64::INFINITY) >> (scalar.bits - 16)) as u16;
        let is_not_finite =
            move |float: &[u8]| u16::from_le_bytes([float[size - 2], float[size - 1]]) & exponent == exponent;
        let found = bytes.chunks_exact(size).enumerate().filter(move |(_, float)| is_not_finite(float));
        let slots = found.filter_map(move |(index, _)| table.slot_at((index * size) as u32));
        slots.filter(move |slot| table.fields[slot.field].scalar == scalar)
    })
}
