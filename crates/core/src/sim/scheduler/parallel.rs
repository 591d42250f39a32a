//! Runs the workgroups of a pass on every core, where that cannot change the result.
//!
//! The run is speculative, and works on copies of the buffers. The workgroups are cut into batches, and each core
//! takes one batch at a time. There is a *conflict* as soon as two threads meet on a word that either of them writes,
//! or a workgroup waits or runs out of its budget. Then all the work is thrown away, and the pass runs on one core in
//! the order of its schedule. With no conflict the order made no difference, so the result is the same as on one core.
//!
//! If the kernel cannot see its waves, their size makes no difference either. The workgroups that are not recorded then
//! run in the widest waves, which takes fewer instructions. A finding names lanes and waves, so one in such a batch
//! makes the pass start again, with the waves that were asked for.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use rayon::prelude::*;

use super::residents::run_workgroups;
use super::workgroup::Stop;
use crate::analysis::{Checks, Findings, Ownership};
use crate::base::error::Result;
use crate::engine::{Independence, PassOutcome};
use crate::scenario::{Dispatch, ResourceId};
use crate::sim::buffers::{Buffers, ConcurrentBuffer};
use crate::sim::pass::{PassState, Plan};
use crate::sim::recorder::Recorder;
use crate::trace::Steps;
use crate::values::lanes::MAX_LANES;

/// A batch of fewer threads takes longer to set up than to run.
const MIN_THREADS_PER_BATCH: usize = 2048;
/// With several batches for each core, a core that finishes early finds more to do.
const BATCHES_PER_CORE: usize = 8;

/// Whether so many workgroups, of `threads` each, fill a batch.
pub fn is_worth_cores(workgroups: usize, threads: u32) -> bool {
    workgroups * threads as usize >= MIN_THREADS_PER_BATCH
}

/// Tries to run a pass on all cores. `order` has the workgroups in the order of the schedule.
///
/// Returns `None` if the pass has to run on one core. The buffers, steps and findings are then unchanged.
pub fn run_in_parallel(
    dispatch: &mut Dispatch,
    plan: &Plan,
    order: &[u32],
    steps: &mut Steps,
    findings: &mut Findings,
) -> Result<Option<PassOutcome>> {
    let cores = rayon::current_num_threads();
    if cores == 1 {
        return Ok(None);
    }
    let min_batch_len = MIN_THREADS_PER_BATCH.div_ceil(plan.kernel.debug_info.threads() as usize);
    let batch_len = min_batch_len.max(order.len() / (BATCHES_PER_CORE * cores));
    let batches = cut_into_batches(order, &plan.recorded, batch_len);

    let lanes = plan.settings.live_lanes;
    let sees_waves = plan.program.sees_waves();
    let mut may_widen = lanes < plan.kernel.debug_info.threads().min(MAX_LANES as u32);
    let mut next_ownership = Ownership::new(dispatch, lanes);
    while let Some(ownership) = next_ownership {
        let independence = match (ownership.covers_all_memory(), sees_waves) {
            (false, _) => Independence::Unproved,
            (true, true) => Independence::OfSchedule,
            (true, false) => Independence::OfWaves,
        };
        let widens = may_widen && independence == Independence::OfWaves;
        let attempt = Attempt::new(dispatch, plan, &ownership, widens);
        let results = attempt.run(&batches)?;
        if !ownership.has_conflict() {
            let written = attempt.written;
            copy_back(written, dispatch.contents);
            let cut = merge_results(results, steps, findings);
            return Ok(Some(PassOutcome { stopped: false, cut, independence }));
        }

        if results.iter().any(BatchResult::has_finding_in_wide_waves) {
            log::debug!("pass {} has a finding in wide waves, and starts again", plan.pass);
            may_widen = false;
            next_ownership = Ownership::new(dispatch, lanes);
        } else {
            log::debug!("pass {} met a conflict on {cores} cores, and starts again", plan.pass);
            // A conflict in shared memory stays within one workgroup. The next attempt leaves those to the full check.
            next_ownership = ownership.without_shared();
        }
    }
    Ok(None)
}

/// Cuts the workgroups into batches of at most `batch_len`, in order.
///
/// The `recorded` ones stay in one batch however many they are, so that a trace is cut where it would be on one core.
fn cut_into_batches<'a>(order: &'a [u32], recorded: &Range<u32>, batch_len: usize) -> Vec<&'a [u32]> {
    let first_recorded = order.iter().position(|index| recorded.contains(index)).unwrap_or(0);
    let (before, rest) = order.split_at(first_recorded);
    let (recorded_batch, after) = rest.split_at(recorded.len());

    let mut batches: Vec<&[u32]> = before.chunks(batch_len).collect();
    if !recorded_batch.is_empty() {
        batches.push(recorded_batch);
    }
    batches.extend(after.chunks(batch_len));
    batches
}

/// One speculative run of a pass. All cores share it.
struct Attempt<'a> {
    dispatch: &'a Dispatch<'a>,
    plan: &'a Plan<'a>,
    /// Which thread has touched each word. It notices the conflicts.
    ownership: &'a Ownership,
    /// The batches that are not recorded run in the widest waves.
    widens: bool,
    /// A copy of each buffer that the pass writes.
    written: Vec<Option<ConcurrentBuffer>>,
    /// How many workgroups have finished on all cores together.
    finished: AtomicUsize,
}

/// What one batch of workgroups produced.
#[derive(Default)]
struct BatchResult {
    steps: Steps,
    findings: Findings,
    is_cut: bool,
    is_wide: bool,
}

impl BatchResult {
    fn has_finding_in_wide_waves(&self) -> bool {
        self.is_wide && !self.findings.is_empty()
    }
}

impl<'a> Attempt<'a> {
    fn new(dispatch: &'a Dispatch<'a>, plan: &'a Plan<'a>, ownership: &'a Ownership, widens: bool) -> Self {
        let mut written = Vec::new();
        for (buffer, bytes) in dispatch.contents.iter().enumerate() {
            let is_written = dispatch.writes(ResourceId::new(buffer));
            written.push(if is_written { Some(concurrent_copy(bytes)) } else { None });
        }
        Self { dispatch, plan, ownership, widens, written, finished: AtomicUsize::new(0) }
    }

    /// Runs the batches, and returns their results in order. After a conflict, no more of them are started.
    fn run(&self, batches: &[&[u32]]) -> Result<Vec<BatchResult>> {
        batches.par_iter().with_max_len(1).map(|batch| self.run_batch(batch)).collect()
    }

    fn run_batch(&self, batch: &[u32]) -> Result<BatchResult> {
        if self.ownership.has_conflict() {
            return Ok(BatchResult::default());
        }

        let mut plan = self.plan.clone();
        let is_wide = self.widens && !plan.recorded.contains(&batch[0]);
        if is_wide {
            plan.settings.wave_size = MAX_LANES as u32;
            plan.settings.live_lanes = MAX_LANES as u32;
        }
        let ownership = self.ownership.for_waves_of(plan.settings.live_lanes);
        let mut steps = Steps::default();
        let mut findings = Findings::default();
        let mut pass = PassState::new(
            plan,
            Buffers::Concurrent { initial: self.dispatch.contents, written: &self.written },
            Checks::parallel(self.dispatch, &mut findings, &ownership),
            Recorder::new(&mut steps, self.dispatch.max_step_bytes),
        );
        run_workgroups(&mut pass, batch, &mut |stop| self.after_turn(stop))?;

        let is_cut = pass.recorder.is_cut();
        let result = BatchResult { steps, findings, is_cut, is_wide };
        if result.has_finding_in_wide_waves() {
            self.ownership.mark_conflict();
        }
        Ok(result)
    }

    /// Abandons a batch once any core has met a conflict. A workgroup that stops before its end is one.
    fn after_turn(&self, stop: Stop) -> ControlFlow<()> {
        let total = self.dispatch.pass().workgroup_count() as usize;
        self.plan.progress.advance(self.finished.fetch_add(1, Relaxed), total);

        if !matches!(stop, Stop::Finished) {
            self.ownership.mark_conflict();
        }
        if self.ownership.has_conflict() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

fn concurrent_copy(bytes: &[u8]) -> ConcurrentBuffer {
    let (words, _) = bytes.as_chunks();
    words.iter().map(|word| AtomicU32::new(u32::from_le_bytes(*word))).collect()
}

/// Makes the copies that a successful attempt wrote the contents of their buffers.
fn copy_back(written: Vec<Option<ConcurrentBuffer>>, contents: &mut [Vec<u8>]) {
    for (bytes, copy) in contents.iter_mut().zip(written) {
        let Some(copy) = copy else { continue };
        let (words, _) = bytes.as_chunks_mut();
        for (word, new) in words.iter_mut().zip(copy) {
            *word = new.into_inner().to_le_bytes();
        }
    }
}

/// Appends the steps and findings of the batches in order, as one core would have made them. Returns whether the steps
/// were cut.
fn merge_results(results: Vec<BatchResult>, steps: &mut Steps, findings: &mut Findings) -> bool {
    let mut is_cut = false;
    for result in results {
        steps.append(result.steps);
        findings.append(result.findings);
        is_cut |= result.is_cut;
    }
    is_cut
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recorded_workgroups_stay_in_one_batch() {
        let reverse_order = [8, 7, 6, 5, 4, 3, 2, 1, 0];
        let expected: [&[u32]; 4] = [&[8, 7], &[6], &[5, 4, 3, 2], &[1, 0]];
        assert_eq!(cut_into_batches(&reverse_order, &(2..6), 2), expected);

        let expected: [&[u32]; 2] = [&[0, 1], &[2]];
        assert_eq!(cut_into_batches(&[0, 1, 2], &(0..0), 2), expected);
    }
}
