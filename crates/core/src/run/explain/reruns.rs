//! The ways in which a scenario is simulated again.

use std::ops::Range;

use rspirv::spirv::BuiltIn;

use crate::analysis::Findings;
use crate::analysis::outputs::WriteWatcher;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::engine::{Engine, PassOutcome};
use crate::kernel::DebugInfo;
use crate::kernel::dataflow::Node;
use crate::run::simulate::simulate_once;
use crate::run::{EngineChoice, Options, Recorded, execute, watch};
use crate::scenario::{Dispatch, PassId, Scenario};
use crate::sim::{Programs, Simulator};
use crate::trace::{Machine, Trace};

/// Each search may simulate this many steps, or a few runs if those have more.
pub const STEP_BUDGET: u64 = 10_000_000;

pub struct Reruns<'a> {
    pub scenario: &'a Scenario,
    pub programs: &'a Programs,
    pub progress: Progress,
}

/// The options that simulate a machine and record nothing. The rest are taken from `options`.
pub fn options_for(machine: &Machine, options: &Options) -> Options {
    Options {
        engine: EngineChoice::Sim,
        wave_size: Some(machine.wave_size),
        live_lanes: machine.live_lanes,
        lane_order: machine.lane_order,
        schedule: machine.schedule,
        recorded: Recorded::NONE,
        ..options.clone()
    }
}

/// Whether a kernel reads any of some built-in inputs.
pub fn reads_any(debug_info: &DebugInfo, built_ins: &[BuiltIn]) -> bool {
    let is_one = |number: u32| built_ins.iter().any(|&built_in| built_in as u32 == number);
    debug_info.dataflow.nodes.iter().any(|node| matches!(node, Node::BuiltIn(number) if is_one(*number)))
}

impl Reruns<'_> {
    pub fn watch(&self, options: &Options, watcher: &mut WriteWatcher) -> Result<Trace> {
        let run = watcher.run.clone();
        watch(self.scenario, self.programs, options, &run, watcher)
    }

    pub fn run(&self, options: &Options) -> Result<Trace> {
        simulate_once(self.scenario, self.programs, options, &self.progress)
    }

    pub fn record(&self, options: &Options, workgroups: Range<u32>) -> Result<Trace> {
        self.run(&Options { recorded: Recorded::Indices(workgroups), ..options.clone() })
    }

    /// Runs with one more workgroup along an axis in each of `passes`.
    pub fn run_enlarged(&self, options: &Options, passes: &[PassId], axis: usize) -> Result<Trace> {
        let simulator = Simulator::new(self.programs, options.simulator_settings(&self.scenario.about)?);
        let mut engine = Enlarged { simulator, passes, axis };
        execute(&mut engine, self.scenario, options, &self.progress)
    }
}

struct Enlarged<'a> {
    simulator: Simulator<'a>,
    passes: &'a [PassId],
    axis: usize,
}

impl Engine for Enlarged<'_> {
    fn machine(&self) -> Machine {
        self.simulator.machine()
    }

    fn run(&mut self, dispatch: &mut Dispatch, trace: &mut Trace, findings: &mut Findings) -> Result<PassOutcome> {
        let mut pass = dispatch.pass.clone();
        if self.passes.contains(&dispatch.pass_id) {
            pass.workgroups[self.axis] += 1;
        }
        let mut enlarged = Dispatch { pass: &pass, contents: dispatch.contents, recorded: 0..0, ..*dispatch };
        self.simulator.run(&mut enlarged, trace, findings)
    }
}
