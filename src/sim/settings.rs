//! The machine that is simulated.

use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum LaneOrder {
    /// Neighbouring threads are neighbouring lanes
    #[default]
    Linear,
    /// Thread t is lane t div W of wave t mod W, of W waves
    Interleaved,
}

impl fmt::Display for LaneOrder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Linear { "linear" } else { "interleaved" })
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
    /// For each wave of a workgroup, its threads in order of lane.
    pub fn threads_of_waves(&self, threads: u32) -> Vec<Vec<u16>> {
        let (threads, live) = (threads as u16, self.live_lanes as u16);
        let waves = threads.div_ceil(live);
        let of_wave = |wave: u16| match self.lane_order {
            LaneOrder::Linear => (wave * live..threads.min((wave + 1) * live)).collect(),
            LaneOrder::Interleaved => (wave..threads).step_by(waves.into()).collect(),
        };
        (0..waves).map(of_wave).collect()
    }
}
