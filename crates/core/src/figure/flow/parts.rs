//! Numbers the parts into which a match or a partitioned operation divides a wave. A part has a colour and a letter.

use crate::figure::grid::Grid;
use crate::kernel::{Group, Role, WaveOp};
use crate::trace::Step;
use crate::values::lanes::{Lane, LaneMask};

/// The part of each shown lane at one step. Parts are numbered from left to right, by their first shown lane.
pub struct Parts {
    grid: Grid,
    /// An element for each lane of the grid. It is empty if the step does not divide the wave.
    by_position: Vec<Option<usize>>,
}

impl Parts {
    pub fn of(step: &Step, grid: Grid) -> Self {
        let mut parts = Self { grid, by_position: Vec::new() };
        let mask_role = match step.wave_op() {
            Some(WaveOp::Match) => Role::Value,
            Some(WaveOp::Arithmetic(_, _, Group::Partition)) => Role::Argument,
            _ => return parts,
        };

        let mut masks: Vec<LaneMask> = Vec::new();
        for lane in grid.lanes() {
            if !step.active.has(lane) {
                parts.by_position.push(None);
                continue;
            }
            let mask = step.mask(mask_role, lane) & step.active;
            if !masks.contains(&mask) {
                masks.push(mask);
            }
            parts.by_position.push(masks.iter().position(|known| *known == mask));
        }
        parts
    }

    /// The part of a shown lane, unless the lane is inactive or the step does not divide the wave.
    pub fn part_of(&self, lane: Lane) -> Option<usize> {
        *self.by_position.get(self.grid.position(lane))?
    }
}
