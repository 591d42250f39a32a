//! The options that say how to run a file. The command line, the window and the library all fill in the same struct.

use std::path::PathBuf;

use super::device::DeviceChoice;
use super::recorded::Recorded;
use crate::base::error::{Error, Result, bail};
use crate::base::limits::Limits;
use crate::base::named::Named;
use crate::scenario::{Description, Overrides, Scenario};
use crate::sim::{LaneOrder, Schedule, Settings};
use crate::trace::{EngineKind, Trace};
use crate::values::lanes::WAVE_SIZES;

/// Most GPUs run waves of this size, so the simulator does too unless something says otherwise.
const USUAL_WAVE_SIZE: u32 = 32;

/// The engine that the user asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EngineChoice {
    /// The GPU if it can run the kernel at a wave size that the file allows, and otherwise the simulator.
    #[default]
    Auto,
    /// The GPU, at its own wave size.
    Gpu,
    /// The simulator.
    Sim,
}

impl Named for EngineChoice {
    const NAMES: &[(Self, &str)] = &[(Self::Auto, "auto"), (Self::Gpu, "gpu"), (Self::Sim, "sim")];
}

/// How to run a file. A field that is `None` leaves the choice to the file or the engine.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub engine: EngineChoice,
    pub wave_size: Option<u32>,
    /// Makes the simulator give a thread to only this many lanes of each wave.
    pub live_lanes: Option<u32>,
    pub lane_order: Option<LaneOrder>,
    pub schedule: Option<Schedule>,
    pub recorded: Recorded,
    pub gpu: DeviceChoice,
    /// An entry point, defines and include folders, on top of those that the file gives.
    pub overrides: Overrides,
    pub limits: Limits,
    /// A folder in which to write the modules that go to the device.
    pub dump_spirv: Option<PathBuf>,
    /// Runs each dispatch this many times, and reports how long the device took.
    pub timed_repeats: Option<u32>,
}

impl Options {
    /// Takes whatever these options leave open from a trace, so that a new run can be compared with that trace.
    pub fn matching(mut self, trace: &Trace) -> Self {
        if self.recorded == Recorded::default()
            && let Some(recorded) = recorded_workgroups(trace)
        {
            self.recorded = recorded;
        }
        // A GPU has its own wave size, and none of the simulator's settings.
        if self.engine == EngineChoice::Gpu {
            return self;
        }

        let machine = &trace.machine;
        if machine.engine == EngineKind::Sim {
            self.engine = EngineChoice::Sim;
            self.lane_order = self.lane_order.or(machine.lane_order);
            self.schedule = self.schedule.or(machine.schedule);
            // A number of live lanes makes sense only at the wave size that it was chosen for.
            if self.wave_size.is_none() {
                self.live_lanes = self.live_lanes.or(machine.unusual_live_lanes());
            }
        }
        self.wave_size.get_or_insert(machine.wave_size);
        self
    }

    /// Refuses a workgroup or a wave size that the scenario does not have.
    pub fn check_against(&self, scenario: &Scenario) -> Result<()> {
        if !self.recorded.may_be_in(scenario) && self.recorded != Recorded::NONE {
            let largest = scenario.passes.iter().max_by_key(|pass| pass.workgroup_count());
            let [x, y, z] = largest.map_or([0; 3], |pass| pass.workgroups);
            let help = format!("the largest has {x}×{y}×{z}, counted from 0");
            return Err(Error::new("no pass has that workgroup").help(help));
        }
        if let Some(size) = self.wave_size {
            scenario.check_wave_size(size)?;
        }
        Ok(())
    }

    /// Chooses the simulator, unless an engine or a device was asked for.
    pub fn default_to_simulator(&mut self) {
        if self.engine == EngineChoice::Auto && self.gpu.device.is_none() {
            self.engine = EngineChoice::Sim;
        }
    }

    /// The flag of the first option that is given and that only the simulator can follow.
    pub fn simulator_only(&self) -> Option<&'static str> {
        if self.live_lanes.is_some() {
            Some("--live-lanes")
        } else if self.lane_order.is_some() {
            Some("--lane-order")
        } else if self.schedule.is_some() {
            Some("--schedule")
        } else {
            None
        }
    }

    /// Makes every choice that the simulator needs and these options leave open.
    pub(super) fn simulator_settings(&self, about: &Description) -> Result<Settings> {
        let wave_size = self.wave_size.unwrap_or_else(|| default_wave_size(about));
        if !WAVE_SIZES.contains(&wave_size) {
            bail!("a wave has 4, 8, 16, 32, 64 or 128 lanes, not {wave_size}");
        }
        let live_lanes = self.live_lanes.unwrap_or(wave_size);
        if !(1..=wave_size).contains(&live_lanes) {
            let message = format!("a wave of {wave_size} cannot have {live_lanes} live lanes");
            return Err(Error::new(message).help(format!("choose from 1 to {wave_size}")));
        }
        Ok(Settings {
            wave_size,
            live_lanes,
            lane_order: self.lane_order.unwrap_or_default(),
            schedule: self.schedule.unwrap_or_default(),
        })
    }
}

/// The wave size at which a file is simulated if no option names one.
fn default_wave_size(about: &Description) -> u32 {
    if let Some(size) = about.guide.wave_size {
        size
    } else if about.is_written_for(USUAL_WAVE_SIZE) {
        USUAL_WAVE_SIZE
    } else {
        about.wave_sizes[0]
    }
}

/// The range from the first workgroup that a trace recorded to the last, if it recorded any.
fn recorded_workgroups(trace: &Trace) -> Option<Recorded> {
    let workgroups = trace.steps.waves.iter().map(|wave| wave.workgroup);
    let first = workgroups.clone().min()?;
    let last = workgroups.max()?;
    Some(Recorded::Indices(first..last + 1))
}
