//! Looks for settings of the simulator with which the output is right.

use rspirv::spirv::BuiltIn;

use super::Inquiry;
use super::reruns::{STEP_BUDGET, options_for, reads_any};
use crate::base::error::Result;
use crate::kernel::{DebugInfo, SiteKind};
use crate::run::check::SCHEDULES;
use crate::scenario::Outcome;
use crate::trace::{LaneOrder, Machine, Trace};

/// The sizes that kernels are most often written for come first. They are also the quicker ones to simulate.
const SIZES_TO_TRY: [u32; 6] = [32, 64, 16, 128, 8, 4];
/// However long the wrong run is, the search may cost this many times as much.
const MIN_RUNS: u64 = 3;

const WAVE_BUILT_INS: [BuiltIn; 9] = [
    BuiltIn::SubgroupSize,
    BuiltIn::NumSubgroups,
    BuiltIn::SubgroupId,
    BuiltIn::SubgroupLocalInvocationId,
    BuiltIn::SubgroupEqMask,
    BuiltIn::SubgroupGeMask,
    BuiltIn::SubgroupGtMask,
    BuiltIn::SubgroupLeMask,
    BuiltIn::SubgroupLtMask,
];

/// Runs other machines, as far as its budget of steps goes.
struct Trials<'a> {
    inquiry: &'a Inquiry<'a>,
    known: &'a [&'a Trace],
    budget: u64,
}

impl Trials<'_> {
    /// Whether the whole output is as expected on a machine. It is `None` if the budget does not allow the run.
    fn is_right(&mut self, machine: &Machine) -> Result<Option<bool>> {
        if let Some(run) = self.known.iter().find(|run| run.machine == *machine) {
            return Ok(Some(run.verdict.outcome == Outcome::Pass));
        }
        // Smaller waves take more steps. Larger ones take fewer, but each of those costs more.
        let Inquiry { reruns, options, simulation, watcher, .. } = self.inquiry;
        let cost = watcher.steps * u64::from(simulation.machine.wave_size.div_ceil(machine.wave_size));
        let Some(rest) = self.budget.checked_sub(cost) else { return Ok(None) };
        self.budget = rest;

        let run = reruns.run(&options_for(machine, options));
        reruns.progress.check()?;
        Ok(Some(run.is_ok_and(|run| run.verdict.outcome == Outcome::Pass)))
    }
}

/// A machine on which the whole output is as expected. If there is none, a note says what was tried.
pub fn find(inquiry: &Inquiry, known: &[&Trace], notes: &mut Vec<String>) -> Result<Option<Machine>> {
    let mut trials = Trials { inquiry, known, budget: STEP_BUDGET.max(MIN_RUNS * inquiry.watcher.steps) };
    let candidates = candidates(inquiry);
    let mut tried = 0;
    for (position, machine) in candidates.iter().enumerate() {
        match trials.is_right(machine)? {
            Some(true) => return nearest(&mut trials, machine, &candidates[position + 1..]).map(Some),
            Some(false) => tried += 1,
            None => {}
        }
    }

    if tried < candidates.len() {
        notes
            .push("the run is long, so not every wave size and schedule was tried; `lanescope check` does that".into());
    } else if tried > 0 {
        notes.push("no other wave size or schedule that was tried gives the right output".into());
    }
    Ok(None)
}

/// The nearer a right wave size is to the wrong one, the less the two runs differ apart from the fault.
fn nearest(trials: &mut Trials, right: &Machine, untried: &[Machine]) -> Result<Machine> {
    let wrong_size = trials.inquiry.simulation.machine.wave_size;
    let between = wrong_size.min(right.wave_size) + 1..wrong_size.max(right.wave_size);
    let mut nearer: Vec<&Machine> = untried.iter().filter(|machine| between.contains(&machine.wave_size)).collect();
    nearer.sort_by_key(|machine| machine.wave_size.abs_diff(wrong_size));
    for machine in nearer {
        if trials.is_right(machine)? == Some(true) {
            return Ok(machine.clone());
        }
    }
    Ok(right.clone())
}

/// The machines that may give another output, starting with those that are most like the wrong one.
fn candidates(inquiry: &Inquiry) -> Vec<Machine> {
    let trace = &inquiry.simulation;
    let size = trace.machine.wave_size;
    let schedule = trace.machine.schedule.unwrap_or_default();
    let usual = |size, schedule| Machine::simulated(size, size, LaneOrder::Linear, schedule);
    // Without atomics, the order of the waves matters only where they race, and that is a finding.
    let depends_on_order =
        trace.kernels.iter().any(|kernel| kernel.variables.iter().any(|variable| variable.usage.atomic))
            || trace.all_findings().any(|finding| finding.kind.is_race());
    let depends_on_waves = trace.kernels.iter().any(|kernel| uses_waves(kernel));

    let mut machines = Vec::new();
    if depends_on_order || depends_on_waves {
        machines.push(usual(size, schedule));
    }
    let mut sizes = Vec::new();
    for other in SIZES_TO_TRY {
        if (depends_on_order || depends_on_waves)
            && other != size
            && inquiry.reruns.scenario.check_wave_size(other).is_ok()
        {
            sizes.push(usual(other, schedule));
        }
    }
    let mut schedules = Vec::new();
    if depends_on_order {
        schedules.extend(SCHEDULES.into_iter().filter(|&other| other != schedule).map(|other| usual(size, other)));
    }

    // A long run has time for only a few, so the two kinds take turns.
    for nth in 0..sizes.len().max(schedules.len()) {
        machines.extend(schedules.get(nth).cloned());
        machines.extend(sizes.get(nth).cloned());
    }
    machines.retain(|machine| *machine != trace.machine);
    machines
}

fn uses_waves(kernel: &DebugInfo) -> bool {
    kernel.sites.iter().any(|site| matches!(site.kind, SiteKind::Wave(_))) || reads_any(kernel, &WAVE_BUILT_INS)
}
