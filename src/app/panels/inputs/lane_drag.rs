//! What a drag over a strip of lanes does to a mask or a partition.

use egui::Pos2;
use lanescope_core::scenario::edit::{Contents, Entry};
use lanescope_core::values::lanes::{Lane, LaneMask};

use super::lane_squares::Squares;

/// A drag keeps its own copy of what it paints, and of the squares' size. So no run that arrives can disturb it.
pub struct Drag {
    pub buffer: String,
    pub squares: Squares,
    pointer: Pos2,
    /// The mask, or the parts of the partition.
    pub parts: Vec<LaneMask>,
    brush: Brush,
    /// The drag has made a step in the history, which its later changes join.
    pub has_changed: bool,
}

/// What a drag paints. It is decided where the drag starts.
#[derive(Clone, Copy)]
enum Brush {
    TurnOn,
    TurnOff,
    /// Spreads the part of this lane. A part's own number changes when another part empties.
    PartOf(Lane),
}

impl Drag {
    /// Over a mask, a drag turns lanes on if it starts on one that is off. Over a partition, it spreads the part that it
    /// starts on, or a new one.
    pub fn start(entry: &Entry, mut parts: Vec<LaneMask>, squares: Squares, pointer: Pos2, starts_part: bool) -> Self {
        let lane = squares.lane_near(pointer);
        let part = part_of(&parts, lane);
        let brush = match part {
            Some(_) if is_mask(entry) => Brush::TurnOff,
            None if is_mask(entry) => Brush::TurnOn,
            _ => Brush::PartOf(lane),
        };
        if starts_part && !is_mask(entry) {
            move_lane(&mut parts, lane, None);
        }
        let mut drag = Self { buffer: entry.name.clone(), squares, pointer, parts, brush, has_changed: false };
        drag.move_to(squares, pointer);
        drag
    }

    pub fn move_to(&mut self, squares: Squares, pointer: Pos2) {
        for lane in squares.lanes_between(self.pointer, pointer) {
            match self.brush {
                Brush::TurnOn => self.parts[0] |= LaneMask::only(lane),
                Brush::TurnOff => self.parts[0] = self.parts[0] & !LaneMask::only(lane),
                Brush::PartOf(first_lane) => {
                    let target = part_of(&self.parts, first_lane);
                    move_lane(&mut self.parts, lane, target);
                }
            }
        }
        self.pointer = pointer;
    }
}

pub fn is_mask(entry: &Entry) -> bool {
    matches!(entry.contents, Contents::Mask(_))
}

/// A mask counts as one part.
pub fn parts_of(entry: &Entry) -> Vec<LaneMask> {
    match &entry.contents {
        Contents::Mask(mask) => vec![*mask],
        Contents::Partition(parts) => parts.clone(),
        _ => Vec::new(),
    }
}

pub fn part_of(parts: &[LaneMask], lane: Lane) -> Option<usize> {
    parts.iter().position(|part| part.has(lane))
}

/// Moves a lane into the part with the index `target`, or else into a new part. A part that empties is dropped.
fn move_lane(parts: &mut Vec<LaneMask>, lane: Lane, target: Option<usize>) {
    let only_lane = LaneMask::only(lane);
    for part in parts.iter_mut() {
        *part = *part & !only_lane;
    }
    match target {
        Some(index) => parts[index] |= only_lane,
        None => parts.push(only_lane),
    }
    parts.retain(|part| !part.is_empty());
}
