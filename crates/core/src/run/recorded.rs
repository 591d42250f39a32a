//! The choice of workgroups whose steps go into a trace. The other workgroups run too, but leave no steps.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::scenario::{Pass, Scenario};

/// Which workgroups of each pass are recorded. The default is the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recorded {
    /// The one workgroup that has this x, y and z.
    At([u32; 3]),
    /// A range of workgroups, counted along x, then y, then z.
    Indices(Range<u32>),
}

impl Default for Recorded {
    fn default() -> Self {
        Self::At([0; 3])
    }
}

impl Recorded {
    pub const NONE: Self = Self::Indices(0..0);
    pub const ALL: Self = Self::Indices(0..u32::MAX);

    /// Whether any pass may have one of the chosen workgroups. The size of an indirect pass is not known until it runs.
    pub fn may_be_in(&self, scenario: &Scenario) -> bool {
        scenario.passes.iter().any(|pass| pass.indirect.is_some() || !self.in_pass(pass).is_empty())
    }

    /// The indices of the chosen workgroups that a pass has.
    pub fn in_pass(&self, pass: &Pass) -> Range<u32> {
        match *self {
            Self::At([x, y, z]) => {
                let [width, height, depth] = pass.workgroups;
                if x >= width || y >= height || z >= depth {
                    return 0..0;
                }
                let index = (z * height + y) * width + x;
                index..index + 1
            }
            Self::Indices(Range { start, end }) => {
                let count = pass.workgroup_count();
                start.min(count)..end.min(count)
            }
        }
    }
}

/// Parses the value of `--workgroup`: `3`, `3,1`, `3,1,0`, `2..5` or `all`.
impl FromStr for Recorded {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "all" {
            return Ok(Self::ALL);
        }
        if let Some((start, end)) = text.split_once("..") {
            let range = parse_number(start)?..parse_number(end)?;
            if range.is_empty() {
                return Err("A..B leaves B out, so B must be above A");
            }
            return Ok(Self::Indices(range));
        }

        let mut position = [0; 3];
        for (coordinate, part) in position.iter_mut().zip(text.splitn(3, ',')) {
            *coordinate = parse_number(part)?;
        }
        Ok(Self::At(position))
    }
}

fn parse_number(text: &str) -> Result<u32, &'static str> {
    text.trim().parse().map_err(|_| "expected X, X,Y, X,Y,Z, A..B or all")
}

impl fmt::Display for Recorded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::At([x, y, z]) => write!(f, "{x},{y},{z}"),
            all if *all == Self::ALL => f.write_str("all"),
            Self::Indices(range) => write!(f, "{}..{}", range.start, range.end),
        }
    }
}
