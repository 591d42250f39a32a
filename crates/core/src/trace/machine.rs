//! The machine that ran a kernel: a GPU, or the simulator with its settings.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::base::named::Named;

/// Which of the two engines made a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineKind {
    Gpu,
    Sim,
}

/// How the simulator deals the threads of a workgroup to its waves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LaneOrder {
    /// Neighbouring threads are neighbouring lanes.
    #[default]
    Linear,
    /// Threads are dealt out like cards: with two waves, threads 0, 2, 4 go to the first and 1, 3, 5 to the second.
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

/// The order in which the simulator advances waves and workgroups.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Schedule {
    #[default]
    Forward,
    Reverse,
    /// A random order, which is the same whenever this seed is.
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

impl FromStr for Schedule {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some(seed) = text.strip_prefix("random:")
            && let Ok(seed) = seed.parse()
        {
            return Ok(Self::Random(seed));
        }
        match text {
            "forward" => Ok(Self::Forward),
            "reverse" => Ok(Self::Reverse),
            "random" => Ok(Self::Random(0)),
            _ => Err("choose forward, reverse or random:SEED"),
        }
    }
}

/// What ran the kernel. The optional fields are the simulator's settings, which a capture does not have.
#[derive(Clone, Debug, PartialEq)]
pub struct Machine {
    pub engine: EngineKind,
    /// The name that the driver gives the device.
    pub device: String,
    pub wave_size: u32,
    /// How many lanes of each wave were given a thread.
    pub live_lanes: Option<u32>,
    pub lane_order: Option<LaneOrder>,
    pub schedule: Option<Schedule>,
}

impl Machine {
    /// A GPU.
    pub fn captured(device: String, wave_size: u32) -> Self {
        Self { engine: EngineKind::Gpu, device, wave_size, live_lanes: None, lane_order: None, schedule: None }
    }

    /// The simulator.
    pub fn simulated(wave_size: u32, live_lanes: u32, lane_order: LaneOrder, schedule: Schedule) -> Self {
        Self {
            engine: EngineKind::Sim,
            device: "simulator".into(),
            wave_size,
            live_lanes: Some(live_lanes),
            lane_order: Some(lane_order),
            schedule: Some(schedule),
        }
    }

    /// The device's name without the details that its driver adds in brackets.
    pub fn short_device(&self) -> &str {
        self.device.split(" (").next().unwrap_or_default()
    }

    /// The number of live lanes, unless the waves were full.
    pub fn unusual_live_lanes(&self) -> Option<u32> {
        self.live_lanes.filter(|live| *live != self.wave_size)
    }

    /// The lane order, unless it is the default.
    pub fn unusual_lane_order(&self) -> Option<LaneOrder> {
        self.lane_order.filter(|order| *order != LaneOrder::default())
    }

    /// The schedule, unless it is the default.
    pub fn unusual_schedule(&self) -> Option<Schedule> {
        self.schedule.filter(|schedule| *schedule != Schedule::default())
    }
}

/// For example, "Simulated · wave 32 · 8 live lanes · reverse". Default settings are left out.
impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.engine {
            EngineKind::Gpu => write!(f, "GPU capture · {} · wave {}", self.short_device(), self.wave_size)?,
            EngineKind::Sim => write!(f, "Simulated · wave {}", self.wave_size)?,
        }
        if let Some(live_lanes) = self.unusual_live_lanes() {
            write!(f, " · {live_lanes} live lanes")?;
        }
        if let Some(order) = self.unusual_lane_order() {
            write!(f, " · {order}")?;
        }
        if let Some(schedule) = self.unusual_schedule() {
            write!(f, " · {schedule}")?;
        }
        Ok(())
    }
}
