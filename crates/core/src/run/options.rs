//! How to run a file.

use std::ops::Range;
use std::path::PathBuf;

use super::device::DeviceChoice;
use crate::base::error::{Error, Result, bail};
use crate::base::limits::Limits;
use crate::base::named::Named;
use crate::scenario::{About, Overrides, Pass, Scenario};
use crate::sim::{LaneOrder, Schedule, Settings};
use crate::trace::{EngineKind, Trace};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EngineChoice {
    /// The GPU if it can run the kernel at a wave size that the file allows, else the simulator
    #[default]
    Auto,
    /// The GPU, at its own wave size
    Gpu,
    /// The simulator
    Sim,
}

impl Named for EngineChoice {
    const NAMES: &[(Self, &str)] = &[(Self::Auto, "auto"), (Self::Gpu, "gpu"), (Self::Sim, "sim")];
}

/// Which workgroups of each pass are recorded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recorded {
    At([u32; 3]),
    /// Counted along x, then y, then z.
    Indices(Range<u32>),
}

impl Default for Recorded {
    fn default() -> Self {
        Self::At([0; 3])
    }
}

impl Recorded {
    pub const NONE: Self = Self::Indices(0..0);

    pub fn of(&self, pass: &Pass) -> Range<u32> {
        let (count, [width, height, _]) = (pass.workgroup_count(), pass.workgroups);
        match self {
            Self::At(at) if at.iter().zip(pass.workgroups).any(|(at, side)| *at >= side) => 0..0,
            Self::At([x, y, z]) => (z * height + y) * width + x..(z * height + y) * width + x + 1,
            Self::Indices(range) => range.start.min(count)..range.end.min(count),
        }
    }
}

impl std::str::FromStr for Recorded {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse::<u32>().map_err(|_| "expected X, X,Y, X,Y,Z, A..B or all");
        if text == "all" {
            return Ok(Self::Indices(0..u32::MAX));
        }
        if let Some((start, end)) = text.split_once("..") {
            return Some(number(start)?..number(end)?)
                .filter(|range| !range.is_empty())
                .map(Self::Indices)
                .ok_or("A..B leaves B out, so B must be above A");
        }
        let mut at = [0; 3];
        for (axis, part) in at.iter_mut().zip(text.splitn(3, ',')) {
            *axis = number(part)?;
        }
        Ok(Self::At(at))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub engine: EngineChoice,
    pub wave_size: Option<u32>,
    pub live_lanes: Option<u32>,
    pub lane_order: Option<LaneOrder>,
    pub schedule: Option<Schedule>,
    pub recorded: Recorded,
    pub gpu: DeviceChoice,
    pub overrides: Overrides,
    pub limits: Limits,
    /// Where to write the modules that go to the device.
    pub dump_spirv: Option<PathBuf>,
    /// Runs each dispatch so many times, and reports how long the device took.
    pub timed_repeats: Option<u32>,
}

/// Most GPUs run waves of this size.
const USUAL_WAVE_SIZE: u32 = 32;

impl Options {
    /// What these options leave open is taken from a trace, so that a new run can be compared with it.
    pub fn like(self, trace: &Trace) -> Self {
        let machine = &trace.machine;
        let workgroups = trace.steps.waves.iter().map(|wave| wave.workgroup);
        let recorded = workgroups.clone().min().zip(workgroups.max()).filter(|_| self.recorded == Recorded::default());
        let recorded = recorded.map_or(self.recorded.clone(), |(first, last)| Recorded::Indices(first..last + 1));
        let wave_size = self.wave_size.or(Some(machine.wave_size).filter(|_| self.engine != EngineChoice::Gpu));
        if machine.engine == EngineKind::Gpu || self.engine == EngineChoice::Gpu {
            return Self { wave_size, recorded, ..self };
        }
        let live_lanes =
            self.live_lanes.or(machine.live_lanes.filter(|live| *live < machine.wave_size && self.wave_size.is_none()));
        let lane_order = self.lane_order.or_else(|| LaneOrder::from_name(machine.lane_order.as_deref()?));
        let schedule = self.schedule.or_else(|| machine.schedule.as_deref()?.parse().ok());
        Self { engine: EngineChoice::Sim, wave_size, live_lanes, lane_order, schedule, recorded, ..self }
    }

    /// Refuses a workgroup or a wave size that the scenario does not have.
    pub fn check_against(&self, scenario: &Scenario) -> Result<()> {
        if self.recorded != Recorded::NONE && scenario.passes.iter().all(|pass| self.recorded.of(pass).is_empty()) {
            let [x, y, z] =
                scenario.passes.iter().max_by_key(|pass| pass.workgroup_count()).map_or([0; 3], |pass| pass.workgroups);
            return Err(
                Error::new("no pass has that workgroup").help(format!("the largest has {x}×{y}×{z}, counted from 0"))
            );
        }
        if let Some(size) = self.wave_size {
            scenario.check_wave_size(size)?;
        }
        Ok(())
    }

    /// The option that only the simulator can follow, if one is given.
    pub fn simulator_only(&self) -> Option<&'static str> {
        let given = [
            (self.live_lanes.is_some(), "--live-lanes"),
            (self.lane_order.is_some(), "--lane-order"),
            (self.schedule.is_some(), "--schedule"),
        ];
        given.into_iter().find(|(given, _)| *given).map(|(_, option)| option)
    }

    pub(super) fn simulated(&self, about: &About) -> Result<Settings> {
        let claimed = if about.claims(USUAL_WAVE_SIZE) { USUAL_WAVE_SIZE } else { about.wave_sizes[0] };
        let wave_size = self.wave_size.or(about.guide.wave_size).unwrap_or(claimed);
        if !crate::values::lanes::WAVE_SIZES.contains(&wave_size) {
            bail!("a wave has 4, 8, 16, 32, 64 or 128 lanes, not {wave_size}");
        }
        let live_lanes = self.live_lanes.unwrap_or(wave_size);
        if !(1..=wave_size).contains(&live_lanes) {
            return Err(Error::new(format!("a wave of {wave_size} cannot have {live_lanes} live lanes"))
                .help(format!("choose from 1 to {wave_size}")));
        }
        Ok(Settings {
            wave_size,
            live_lanes,
            lane_order: self.lane_order.unwrap_or_default(),
            schedule: self.schedule.unwrap_or_default(),
        })
    }
}
