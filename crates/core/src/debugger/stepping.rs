//! The places that stepping can go to, and the search along the track that finds them.

use std::ops::Range;

use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::trace::{SourceLine, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Back,
}

/// Where a move along the track ends.
#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    /// The very next step, which may be inside a call.
    Step,
    /// Another line of this function or of its caller, or this step's site in another iteration.
    Over,
    /// A step in the caller of this function.
    Out,
    WaveOperation,
    Barrier,
    /// The first step of a pass.
    Pass,
    Breakpoint,
    /// A step on this line. A search forwards that finds none goes on from the start of the track.
    Line(SourceLine),
    /// The end of the track that lies in the direction of the move.
    End,
}

/// Returns the first of `positions`, taken in one direction, that passes a test. It fails if it is cancelled.
pub(super) fn scan(
    mut positions: Range<usize>,
    direction: Direction,
    progress: &Progress,
    mut test: impl FnMut(usize) -> bool,
) -> Result<Option<usize>> {
    loop {
        progress.check()?;
        let next = match direction {
            Direction::Forward => positions.next(),
            Direction::Back => positions.next_back(),
        };
        let Some(position) = next else { return Ok(None) };
        if test(position) {
            return Ok(Some(position));
        }
    }
}

/// Whether stepping over, starting at `from`, stops at `step`.
pub(super) fn ends_step_over(from: &Step, step: &Step) -> bool {
    if step.wave_id != from.wave_id || step.site_id == from.site_id {
        return true;
    }
    step.site.at != from.site.at && call_depth(step) <= call_depth(from)
}

/// Whether stepping out, starting at `from`, stops at `step`. Stepping out of the entry point leaves the pass.
pub(super) fn ends_step_out(from: &Step, step: &Step) -> bool {
    if step.wave.pass != from.wave.pass {
        return true;
    }
    step.wave_id == from.wave_id && call_depth(step) < call_depth(from)
}

fn call_depth(step: &Step) -> usize {
    step.debug_info.stack(step.site.frame).count()
}
