//! Simulates a scenario on many machines at once.

use rayon::prelude::*;

use super::execute::simulate;
use super::options::{Options, Recorded};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::scenario::{ResourceId, Scenario};
use crate::sim::{LaneOrder, Programs, Schedule};
use crate::trace::Trace;
use crate::values::lanes::WAVE_SIZES;

const SCHEDULES: [Schedule; 4] = [Schedule::Forward, Schedule::Reverse, Schedule::Random(1), Schedule::Random(2)];
/// Sums of floats come out a little different at each wave size.
const TOLERANCE: f64 = 1e-4;
/// Below this, short waves would split quads, which no device does.
const MIN_LIVE_LANES: u32 = 4;

pub struct CheckedRun {
    /// What gives this run again.
    pub options: Options,
    /// Without steps.
    pub trace: Trace,
    /// The file says that it is written for this wave size, or the options name it.
    pub claimed: bool,
    /// Runs with the same number gave the same output.
    pub output: usize,
}

pub struct Checked {
    /// By wave size.
    pub runs: Vec<CheckedRun>,
}

impl Checked {
    /// Every run at a size that the file claims is sound.
    pub fn passes(&self) -> bool {
        self.runs.iter().all(|run| !run.claimed || run.trace.is_sound())
    }

    /// The runs at claimed sizes do not all give one output.
    pub fn outputs_differ(&self) -> bool {
        let mut outputs = self.runs.iter().filter(|run| run.claimed).map(|run| run.output);
        outputs.next().is_some_and(|first| outputs.any(|other| other != first))
    }
}

/// The first place at which the outputs of two runs differ.
pub fn output_difference(a: &Trace, b: &Trace) -> Option<(ResourceId, u32)> {
    a.resource_ids().filter(|&id| a.output(id) != b.output(id)).find_map(|id| {
        let (layout, [ours, theirs]) = (&a.buffers[id].layout, [a, b].map(|trace| trace.output(id)));
        let differs = |&(offset, scalar): &(u32, crate::values::scalar::Scalar)| {
            !scalar.read(ours, offset as usize).matches(scalar.read(theirs, offset as usize), TOLERANCE)
        };
        layout.leaves(layout.tail_len(ours.len())).into_iter().find(differs).map(|(offset, _)| (id, offset))
    })
}

/// What `options` leave open is varied. `strict` adds short waves and interleaved lanes.
fn machines(scenario: &Scenario, options: &Options, strict: bool) -> Vec<Options> {
    let sizes = WAVE_SIZES
        .into_iter()
        .filter(|&size| scenario.check_wave_size(size).is_ok())
        .filter(|&size| options.wave_size.map_or(options.live_lanes.unwrap_or(0) <= size, |only| only == size));
    let at_size = |size: u32| {
        let base = Options { wave_size: Some(size), recorded: Recorded::NONE, ..options.clone() };
        let schedules = options.schedule.map_or(SCHEDULES.to_vec(), |only| vec![only]);
        let mut all: Vec<Options> =
            schedules.into_iter().map(|schedule| Options { schedule: Some(schedule), ..base.clone() }).collect();
        let short =
            Some((size / 4).max(MIN_LIVE_LANES)).filter(|live| strict && *live < size && options.live_lanes.is_none());
        all.extend(short.map(|live| Options { live_lanes: Some(live), ..base.clone() }));
        let interleaved = strict && options.lane_order.is_none();
        all.extend(interleaved.then_some(Options { lane_order: Some(LaneOrder::Interleaved), ..base }));
        all
    };
    let all: Vec<Options> = sizes.flat_map(at_size).collect();
    if all.is_empty() { vec![options.clone()] } else { all }
}

pub fn check(scenario: &Scenario, options: &Options, strict: bool, progress: &Progress) -> Result<Checked> {
    let programs = Programs::new(scenario)?;
    let machines = machines(scenario, options, strict);
    let quiet = progress.silenced();
    let (total, done) = (machines.len(), std::sync::atomic::AtomicUsize::new(0));
    progress.report(format!("Checking {}", scenario.about.title));
    let asked_for = options.wave_size.is_some();
    let run = |options: Options| {
        let trace = simulate(scenario, &programs, &options, &quiet)?;
        progress.advance(done.fetch_add(1, std::sync::atomic::Ordering::Relaxed) + 1, total);
        let claimed = asked_for || scenario.about.claims(trace.machine.wave_size);
        Ok(CheckedRun { claimed, options, trace, output: 0 })
    };
    let mut runs: Vec<CheckedRun> = machines.into_par_iter().with_max_len(1).map(run).collect::<Result<_>>()?;
    let mut firsts: Vec<usize> = Vec::new();
    for index in 0..runs.len() {
        let known =
            firsts.iter().position(|&first| output_difference(&runs[first].trace, &runs[index].trace).is_none());
        runs[index].output = known.unwrap_or(firsts.len());
        firsts.extend(known.is_none().then_some(index));
    }
    Ok(Checked { runs })
}
