//! Keeps track of where the lanes of a wave are, once a branch has parted them.
//!
//! There is one rule: the lanes at the lowest position run, and all others are parked. A program is in structured
//! order, so everything inside an `if` or a loop comes before what follows it. Lanes therefore meet again at the first
//! place where they can, which Vulkan calls maximal reconvergence.
//!
//! For example, four lanes run `if lane < 2 { a(); } else { b(); } c();`:
//!
//! ```text
//! position  instruction       active lanes   parked lanes
//! 0         branch to 1 or 3  0-3
//! 1         a()               0-1            2-3 at 3
//! 2         jump to 5         0-1            2-3 at 3      3 is lower than 5, so lanes 0-1 are parked
//! 3         b()               2-3            0-1 at 5
//! 4         jump to 5         2-3            0-1 at 5      both sets are now at 5, and become one
//! 5         c()               0-3
//! ```
//!
//! In a loop, lanes that leave are parked after its end. The jump back to its start is to a lower position, so the
//! others go round until they have all left too.

use super::program::Position;
use crate::values::lanes::LaneMask;

/// The position in the program of every lane of a wave.
#[derive(Default, Hash)]
pub struct LanePositions {
    /// The next instruction of the active lanes.
    pub active: Position,
    /// The other lanes, with one entry for each position. The lowest position comes last.
    parked: Vec<ParkedLanes>,
}

/// Lanes that wait for their turn at one position.
#[derive(Hash)]
struct ParkedLanes {
    position: Position,
    lanes: LaneMask,
}

impl LanePositions {
    /// Puts the active lanes at `position`, and forgets all others.
    pub fn restart_at(&mut self, position: Position) {
        self.active = position;
        self.parked.clear();
    }

    /// Whether lanes at `position` would come before all parked lanes, and so may run on.
    #[inline]
    pub fn is_lowest(&self, position: Position) -> bool {
        self.parked.last().is_none_or(|lowest| position < lowest.position)
    }

    /// Parks lanes at a position, where they join any that are already there.
    pub fn park(&mut self, position: Position, lanes: LaneMask) {
        if lanes.is_empty() {
            return;
        }
        match self.parked.iter().rposition(|parked| parked.position >= position) {
            Some(index) if self.parked[index].position == position => self.parked[index].lanes |= lanes,
            Some(higher) => self.parked.insert(higher + 1, ParkedLanes { position, lanes }),
            None => self.parked.insert(0, ParkedLanes { position, lanes }),
        }
    }

    /// Goes to the lowest position, and returns the lanes that were parked there. The caller has parked all lanes.
    pub fn resume_lowest(&mut self) -> LaneMask {
        let lowest = self.parked.pop().expect("the active lanes have just been parked");
        self.active = lowest.position;
        lowest.lanes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lanes_resume_in_order_of_position_and_merge_where_they_meet() {
        let mut positions = LanePositions::default();
        for (position, lanes) in [(5, 0b00001), (9, 0b00010), (3, 0b00100), (5, 0b01000), (7, 0b10000), (1, 0)] {
            positions.park(position, LaneMask(lanes));
        }
        assert!(positions.is_lowest(2));
        assert!(!positions.is_lowest(3));

        for (position, lanes) in [(3, 0b00100), (5, 0b01001), (7, 0b10000), (9, 0b00010)] {
            assert_eq!(positions.resume_lowest(), LaneMask(lanes));
            assert_eq!(positions.active, position);
        }
    }
}
