//! The machine that is simulated.

use std::fmt;

use crate::base::named::Named;
use crate::kernel::Kernel;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LaneOrder {
    /// Neighbouring threads are neighbouring lanes
    #[default]
    Linear,
    /// Thread t is lane t div W of wave t mod W, of W waves
    Interleaved,
}

impl Named for LaneOrder {
    const NAMES: &[(Self, &str)] = &[(Self::Linear, "linear"), (Self::Interleaved, "interleaved")];
}

impl fmt::Display for LaneOrder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The order in which waves and workgroups advance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Schedule {
    #[default]
    Forward,
    Reverse,
    Random(u64),
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Forward => f.write_str("forward"),
            Self::Reverse => f.write_str("reverse"),
            Self::Random(seed) => write!(f, "random:{seed}"),
        }
    }
}

impl std::str::FromStr for Schedule {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "forward" => Ok(Self::Forward),
            "reverse" => Ok(Self::Reverse),
            "random" => Ok(Self::Random(0)),
            _ => text
                .strip_prefix("random:")
                .and_then(|seed| seed.parse().ok())
                .map(Self::Random)
                .ok_or("choose forward, reverse or random:SEED"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub wave_size: u32,
    /// How many lanes of each wave run.
    pub live_lanes: u32,
    pub lane_order: LaneOrder,
    pub schedule: Schedule,
}

impl Settings {
    /// For each wave of a workgroup, its threads in order of lane. Where the kernel says which threads make a quad,
    /// those stay together in every lane order.
    pub fn threads_of_waves(&self, kernel: &Kernel) -> Vec<Vec<u16>> {
        let threads = kernel.debug_info.threads();
        let quads = kernel.requirements.quads;
        let waves = threads.div_ceil(self.live_lanes);
        let together = if quads.is_some() && self.live_lanes.is_multiple_of(4) { 4 } else { 1 };
        let mut of_waves = vec![Vec::new(); waves as usize];
        for nth in 0..threads {
            let wave = match self.lane_order {
                LaneOrder::Linear => nth / self.live_lanes,
                LaneOrder::Interleaved => nth / together % waves,
            };
            let thread = quads.map_or(nth, |quads| quads.thread(nth, kernel.debug_info.workgroup_size[0]));
            of_waves[wave as usize].push(thread as u16);
        }
        of_waves
    }
}
