//! Tries whether a workgroup can get on while another is held up.
//!
//! When workgroups run in order, each finds those before it done, so a look-back never waits. A device may instead run
//! the second workgroup while the first is held up somewhere. So before a pass that has a waiting loop, a few trials do
//! just that: the first workgroup does not start, or stops after its first, second or third atomic write. Then another
//! runs alone. Whatever the trials write is undone.

use super::cycles::SeenStates;
use super::workgroup::{Stop, Workgroup};
use crate::analysis::{Checks, Findings};
use crate::base::error::Result;
use crate::scenario::{Dispatch, ResourceId};
use crate::sim::buffers::Buffers;
use crate::sim::pass::{PassState, Plan};
use crate::sim::recorder::Recorder;
use crate::trace::{FindingKind, Steps};

/// The first workgroup is held up after each number of atomic writes up to this one.
const MAX_WRITES_BEFORE_STALL: u32 = 3;
/// A trial is given up after this many iterations of a thread. Alone, a workgroup may take the work of all the others.
const TRIAL_ITERATIONS: u32 = 4000;
/// It is also given up after this many turns that end in a wait.
const TRIAL_TURNS: u32 = 64;

const STALLED: u32 = 0;

#[derive(Clone, Copy)]
struct Trial {
    writes_before_stall: u32,
    /// The workgroup that runs alone.
    runner: u32,
}

/// Adds a finding for each loop in which the trials catch a workgroup waiting for another.
pub fn try_stalls(dispatch: &mut Dispatch, plan: &Plan, findings: &mut Findings) -> Result<()> {
    let last = dispatch.pass().workgroup_count() - 1;
    if last == STALLED || !polls_written_buffer(dispatch) {
        return Ok(());
    }
    let written = (0..dispatch.contents.len()).filter(|&buffer| dispatch.writes(ResourceId::new(buffer)));
    let saved: Vec<(usize, Vec<u8>)> = written.map(|buffer| (buffer, dispatch.contents[buffer].clone())).collect();

    let with_second =
        (0..=MAX_WRITES_BEFORE_STALL).map(|writes| Trial { writes_before_stall: writes, runner: STALLED + 1 });
    for trial in with_second.chain([Trial { writes_before_stall: 0, runner: last }]) {
        let found = run_trial(dispatch, plan, trial)?;
        for (buffer, bytes) in &saved {
            dispatch.contents[*buffer].copy_from_slice(bytes);
        }
        if found.has(FindingKind::CrossWorkgroupWait) {
            findings.adopt(found, |kind| kind == FindingKind::CrossWorkgroupWait);
            break;
        }
    }
    Ok(())
}

fn polls_written_buffer(dispatch: &Dispatch) -> bool {
    let kernel = dispatch.kernel();
    let polls = kernel.waiting_loops().iter().flat_map(|waiting| &waiting.polls);
    let accesses = polls.filter_map(|&site| kernel.debug_info.sites[site].kind.access());
    accesses.filter_map(|access| dispatch.pass().resource(access.variable)).any(|buffer| dispatch.writes(buffer))
}

fn run_trial(dispatch: &mut Dispatch, plan: &Plan, trial: Trial) -> Result<Findings> {
    let mut findings = Findings::default();
    let mut steps = Steps::default();
    let mut plan = plan.clone();
    plan.recorded = 0..0;
    plan.iteration_budget = plan.iteration_budget.min(TRIAL_ITERATIONS);
    let checks = Checks::sequential(dispatch, &mut findings);
    let mut pass = PassState::new(plan, Buffers::Exclusive(dispatch.contents), checks, Recorder::new(&mut steps, 0));

    let mut workgroup = Workgroup::new(&pass);
    if trial.writes_before_stall > 0 {
        workgroup.restart(&mut pass, STALLED);
        pass.writes_before_stall = Some(trial.writes_before_stall);
        workgroup.run(&mut pass)?;
        pass.writes_before_stall = None;
        workgroup = Workgroup::new(&pass);
    }

    workgroup.restart(&mut pass, trial.runner);
    let mut seen = SeenStates::default();
    for _ in 0..TRIAL_TURNS {
        let Stop::Waiting(stuck) = workgroup.run(&mut pass)? else { break };
        if seen.repeats(workgroup.state(&pass.plan)) {
            workgroup.report_wait(&mut pass, stuck, Some(STALLED));
            break;
        }
    }
    Ok(findings)
}
