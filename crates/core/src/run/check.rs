//! Simulates a scenario at every wave size and under several schedules, to find faults that only some GPUs show.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::explain::find_unwritten_outputs;
use super::options::Options;
use super::proof::Proof;
use super::recorded::Recorded;
use super::simulate::simulate;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::scenario::{ResourceId, Scenario};
use crate::sim::{LaneOrder, Programs, Schedule, Simulator};
use crate::trace::{Trace, UnusedAllowance, unused_allowances};
use crate::values::lanes::WAVE_SIZES;
use crate::values::layout::PlacedScalar;
use crate::values::scalar::Number;

pub(super) const SCHEDULES: [Schedule; 4] =
    [Schedule::Forward, Schedule::Reverse, Schedule::Random(1), Schedule::Random(2)];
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
    /// It was not simulated, since an earlier run proved that it would give the same.
    pub is_left_out: bool,
}

/// All runs of a check.
pub struct CheckResults {
    /// They are in order of wave size, and there is at least one.
    pub runs: Vec<CheckedRun>,
    /// The remarks on the scenario itself, which hold for every run.
    pub remarks: Vec<String>,
    /// The checks of the scenario's other inputs, once [`check_cases`](super::check_cases) has made them.
    pub cases: Vec<CheckedCase>,
}

pub struct CheckedCase {
    /// They are counted from 1.
    pub number: u32,
    pub title: String,
    pub results: CheckResults,
}

impl CheckResults {
    /// The runs on the scenario's own inputs that count towards the result.
    pub fn claimed_runs(&self) -> impl Iterator<Item = &CheckedRun> {
        self.runs.iter().filter(|run| run.claimed)
    }

    /// These results, and then those of each case.
    pub fn with_cases(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.cases.iter().map(|case| &case.results))
    }

    /// The first claimed run that failed, on any inputs.
    pub fn first_failure(&self) -> Option<&CheckedRun> {
        self.with_cases().flat_map(Self::claimed_runs).find(|run| !run.trace.passed())
    }

    /// Whether every claimed run passed, on all inputs.
    pub fn passed(&self) -> bool {
        self.first_failure().is_none()
    }

    /// Whether the claimed runs gave more than one output for the same inputs.
    pub fn outputs_differ(&self) -> bool {
        self.with_cases().any(Self::own_outputs_differ)
    }

    /// The same, leaving out the cases.
    pub(crate) fn own_outputs_differ(&self) -> bool {
        let mut groups = self.claimed_runs().map(|run| run.output_group);
        groups.next().is_some_and(|first| groups.any(|group| group != first))
    }

    /// The allowances that match no finding of any run, claimed or not.
    pub fn unused_allowances(&self) -> Vec<UnusedAllowance> {
        let traces: Vec<&Trace> = self.with_cases().flat_map(|results| &results.runs).map(|run| &run.trace).collect();
        unused_allowances(&traces)
    }
}

/// The runs that a check is going to make.
pub struct CheckPlan<'s> {
    pub scenario: &'s Scenario,
    /// The options of each run, in order of wave size. There is at least one.
    pub variations: Vec<Options>,
    /// The user asked for one wave size, which therefore counts whatever the file claims.
    has_chosen_size: bool,
}

/// Takes the runs at one wave size, as soon as they and all earlier runs are done. An error ends the check.
pub type OnWaveSize<'a> = dyn FnMut(&[CheckedRun]) -> Result<()> + Send + 'a;

/// Simulates a scenario in every way that `options` leave open.
pub fn check_scenario(
    scenario: &Scenario,
    options: &Options,
    coverage: Coverage,
    progress: &Progress,
) -> Result<CheckResults> {
    CheckPlan::new(scenario, options, coverage).run(progress, &mut |_| Ok(()))
}

impl<'s> CheckPlan<'s> {
    pub fn new(scenario: &'s Scenario, options: &Options, coverage: Coverage) -> Self {
        let variations = variations(scenario, options, coverage);
        Self { scenario, variations, has_chosen_size: options.wave_size.is_some() }
    }

    /// Whether any of the runs will count towards the result.
    pub fn has_claimed_run(&self) -> bool {
        self.variations.iter().any(|variation| self.claims(variation))
    }

    fn claims(&self, variation: &Options) -> bool {
        self.has_chosen_size || variation.wave_size.is_none_or(|size| self.scenario.about.is_written_for(size))
    }

    /// Makes the runs, several at a time.
    pub fn run(&self, progress: &Progress, on_wave_size: &mut OnWaveSize) -> Result<CheckResults> {
        let scenario = self.scenario;
        let programs = Programs::new(scenario)?;
        let total = self.variations.len();
        log::debug!("checking {} in {total} runs", scenario.about.file);
        progress.report(format!("Checking {}", scenario.about.title));

        let silent = progress.silenced();
        let collector = Mutex::new(Collector {
            variations: &self.variations,
            runs: Vec::new(),
            waiting: BTreeMap::new(),
            first_of_group: Vec::new(),
            on_wave_size,
        });
        let collect = |index: usize, trace: Result<Trace>, is_left_out: bool| {
            let options: &Options = &self.variations[index];
            let claimed = self.claims(options);
            let run = trace.map(|trace| CheckedRun {
                options: options.clone(),
                trace,
                claimed,
                output_group: 0,
                is_left_out,
            });
            let mut collector = collector.lock().unwrap_or_else(PoisonError::into_inner);
            progress.advance(collector.runs.len() + collector.waiting.len() + 1, total);
            collector.add(index, run)
        };

        // The runs are made one by one for as long as each proves something. Such a run uses every core by itself.
        let mut remaining = self.variations.iter().enumerate();
        let mut proof: Option<Proof> = None;
        let mut is_proving = Simulator::is_worth_proving(scenario);
        while is_proving && let Some((index, variation)) = remaining.next() {
            if let Some(trace) = proof.as_ref().and_then(|proof| proof.trace_for(scenario, variation)) {
                collect(index, Ok(trace), true)?;
                continue;
            }
            let trace;
            (trace, proof) = Proof::attempt(scenario, &programs, variation, &silent)?;
            collect(index, Ok(trace), false)?;
            is_proving = proof.is_some();
        }

        let run_one = |variation: &Options| {
            let mut trace = simulate(scenario, &programs, variation, &silent)?;
            find_unwritten_outputs(scenario, variation, &mut trace, &silent)?;
            Ok(trace)
        };
        // A bridge starts the runs in order, so the first wave size is also the first to be done.
        remaining.par_bridge().try_for_each(|(index, variation)| collect(index, run_one(variation), false))?;

        let runs = collector.into_inner().unwrap_or_else(PoisonError::into_inner).runs;
        Ok(CheckResults { runs, remarks: scenario.about.remarks.clone(), cases: Vec::new() })
    }
}

/// Puts the runs of a check in their planned order, whichever ends first.
struct Collector<'a, 'f> {
    variations: &'a [Options],
    /// The runs that are done, up to the first that is not.
    runs: Vec<CheckedRun>,
    /// The later runs that are done, by their place in the plan.
    waiting: BTreeMap<usize, Result<CheckedRun>>,
    /// For each distinct output, the first run that gave it.
    first_of_group: Vec<usize>,
    on_wave_size: &'a mut OnWaveSize<'f>,
}

impl Collector<'_, '_> {
    fn add(&mut self, index: usize, mut run: Result<CheckedRun>) -> Result<()> {
        // Most buffers end the same in every run, or in every run at one wave size.
        if let Ok(run) = &mut run {
            for earlier in self.runs.first().into_iter().chain(self.runs.last()) {
                run.trace.share_outputs_with(&earlier.trace);
            }
        }
        self.waiting.insert(index, run);
        while let Some(next) = self.waiting.remove(&self.runs.len()) {
            let mut run = next?;
            run.output_group = self.output_group(&run.trace);
            let wave_size = run.options.wave_size;
            self.runs.push(run);

            if self.variations.get(self.runs.len()).is_none_or(|later| later.wave_size != wave_size) {
                let first = self.runs.partition_point(|run| run.options.wave_size != wave_size);
                (self.on_wave_size)(&self.runs[first..])?;
            }
        }
        Ok(())
    }

    /// Numbers the distinct outputs in the order in which they first appear. `trace` is that of the next run.
    fn output_group(&mut self, trace: &Trace) -> usize {
        let has_same_output = |&first: &usize| output_difference(&self.runs[first].trace, trace).is_none();
        if let Some(group) = self.first_of_group.iter().position(has_same_output) {
            return group;
        }
        self.first_of_group.push(self.runs.len());
        self.first_of_group.len() - 1
    }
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
        let mut difference = None;
        layout.for_each_scalar(layout.runtime_array_len(first_bytes.len()), &mut |PlacedScalar { offset, scalar }| {
            let in_first = scalar.read(first_bytes, offset as usize);
            let in_second = scalar.read(second_bytes, offset as usize);
            if difference.is_none() && !in_first.matches(in_second, TOLERANCE) {
                difference = Some(OutputDifference { resource, offset, in_first, in_second });
            }
        });
        if difference.is_some() {
            return difference;
        }
    }
    None
}
