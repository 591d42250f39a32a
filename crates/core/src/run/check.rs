//! Simulates a scenario at every wave size and under several schedules, to find faults that only some GPUs show.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::options::Options;
use super::recorded::Recorded;
use super::simulate::simulate;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::scenario::{ResourceId, Scenario};
use crate::sim::{LaneOrder, Programs, Schedule};
use crate::trace::Trace;
use crate::values::lanes::WAVE_SIZES;
use crate::values::layout::PlacedScalar;
use crate::values::scalar::Number;

const SCHEDULES: [Schedule; 4] = [Schedule::Forward, Schedule::Reverse, Schedule::Random(1), Schedule::Random(2)];
/// How far two floats may differ and still be the same output. Their sums round differently at each wave size.
const TOLERANCE: f64 = 1e-4;
/// In a short wave, one lane in this many is live.
const SHORT_WAVE_DIVISOR: u32 = 4;
/// Fewer live lanes than this would split a quad, which no device does.
const MIN_LIVE_LANES: u32 = 4;

/// Which ways of running a scenario a check tries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// Every wave size, under several schedules.
    Standard,
    /// Also short waves and interleaved lanes.
    Strict,
}

/// One of the runs of a check.
pub struct CheckedRun {
    /// The options that repeat this run.
    pub options: Options,
    /// The run's outputs and findings. It has no steps.
    pub trace: Trace,
    /// The file says that it is written for this wave size, or the user asked for the size. Only such a run can make
    /// the check fail.
    pub claimed: bool,
    /// Runs with the same number gave the same output. The first run has 0.
    pub output_group: usize,
}

/// All runs of a check.
pub struct CheckResults {
    /// They are in order of wave size, and there is at least one.
    pub runs: Vec<CheckedRun>,
    /// The remarks on the scenario itself, which hold for every run.
    pub remarks: Vec<String>,
}

impl CheckResults {
    /// The runs that count towards the result.
    pub fn claimed_runs(&self) -> impl Iterator<Item = &CheckedRun> {
        self.runs.iter().filter(|run| run.claimed)
    }

    /// Whether every claimed run passed.
    pub fn passed(&self) -> bool {
        self.claimed_runs().all(|run| run.trace.passed())
    }

    /// Whether the claimed runs gave more than one output.
    pub fn outputs_differ(&self) -> bool {
        let mut runs = self.claimed_runs();
        let Some(first) = runs.next() else { return false };
        runs.any(|run| run.output_group != first.output_group)
    }
}

/// Simulates a scenario in every way that `options` leave open.
pub fn check_scenario(
    scenario: &Scenario,
    options: &Options,
    coverage: Coverage,
    progress: &Progress,
) -> Result<CheckResults> {
    let programs = Programs::new(scenario)?;
    let variations = variations(scenario, options, coverage);
    let total = variations.len();
    log::debug!("checking {} in {total} runs", scenario.about.file);
    progress.report(format!("Checking {}", scenario.about.title));

    let silent = progress.silenced();
    let done = AtomicUsize::new(0);
    let run_one = |variation: Options| {
        let trace = simulate(scenario, &programs, &variation, &silent)?;
        progress.advance(done.fetch_add(1, Ordering::Relaxed) + 1, total);
        let claimed = options.wave_size.is_some() || scenario.about.is_written_for(trace.machine.wave_size);
        Ok(CheckedRun { options: variation, trace, claimed, output_group: 0 })
    };
    // Small waves take much longer than large ones, so each run is a task of its own.
    let mut runs: Vec<CheckedRun> = variations.into_par_iter().with_max_len(1).map(run_one).collect::<Result<_>>()?;

    group_by_output(&mut runs);
    Ok(CheckResults { runs, remarks: scenario.about.remarks.clone() })
}

/// The options of each run of a check.
fn variations(scenario: &Scenario, options: &Options, coverage: Coverage) -> Vec<Options> {
    let mut variations = Vec::new();
    for size in WAVE_SIZES {
        let options_allow = match options.wave_size {
            Some(only) => size == only,
            None => options.live_lanes.is_none_or(|live_lanes| live_lanes <= size),
        };
        if options_allow && scenario.check_wave_size(size).is_ok() {
            variations.extend(variations_at(size, options, coverage));
        }
    }
    // If no size is left, a run with the options as they are gives the error that says why.
    if variations.is_empty() {
        variations.push(options.clone());
    }
    variations
}

fn variations_at(wave_size: u32, options: &Options, coverage: Coverage) -> Vec<Options> {
    let base = Options { wave_size: Some(wave_size), recorded: Recorded::NONE, ..options.clone() };
    let mut variations = Vec::new();
    if options.schedule.is_some() {
        variations.push(base.clone());
    } else {
        for schedule in SCHEDULES {
            variations.push(Options { schedule: Some(schedule), ..base.clone() });
        }
    }
    if coverage == Coverage::Standard {
        return variations;
    }

    let live_lanes = (wave_size / SHORT_WAVE_DIVISOR).max(MIN_LIVE_LANES);
    if options.live_lanes.is_none() && live_lanes < wave_size {
        variations.push(Options { live_lanes: Some(live_lanes), ..base.clone() });
    }
    if options.lane_order.is_none() {
        variations.push(Options { lane_order: Some(LaneOrder::Interleaved), ..base });
    }
    variations
}

/// Numbers the distinct outputs in the order in which they first appear.
fn group_by_output(runs: &mut [CheckedRun]) {
    let mut first_of_group: Vec<usize> = Vec::new();
    for index in 0..runs.len() {
        let has_same_output = |&first: &usize| output_difference(&runs[first].trace, &runs[index].trace).is_none();
        runs[index].output_group = match first_of_group.iter().position(has_same_output) {
            Some(group) => group,
            None => {
                first_of_group.push(index);
                first_of_group.len() - 1
            }
        };
    }
}

/// A scalar that two runs of one scenario left with different values.
pub struct OutputDifference {
    pub resource: ResourceId,
    /// The scalar's byte offset.
    pub offset: u32,
    pub in_first: Number,
    pub in_second: Number,
}

/// The first difference between the outputs of two runs, apart from the rounding of floats.
pub fn output_difference(first: &Trace, second: &Trace) -> Option<OutputDifference> {
    for resource in first.resource_ids() {
        let first_bytes = first.output(resource);
        let second_bytes = second.output(resource);
        if first_bytes == second_bytes {
            continue;
        }

        let layout = &first.resources[resource].layout;
        for PlacedScalar { offset, scalar } in layout.scalars(layout.runtime_array_len(first_bytes.len())) {
            let in_first = scalar.read(first_bytes, offset as usize);
            let in_second = scalar.read(second_bytes, offset as usize);
            if !in_first.matches(in_second, TOLERANCE) {
                return Some(OutputDifference { resource, offset, in_first, in_second });
            }
        }
    }
    None
}
