//! Runs the workgroups of a pass on every core, where that cannot change the result.
//!
//! It is a trial, on copies of the buffers. Once two threads meet on a word that either writes, or a workgroup waits or
//! runs out of budget, all of it is thrown away, and the pass runs on one core in the order of its schedule.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use rayon::prelude::*;

use super::Simulator;
use super::buffers::Buffers;
use super::runner::World;
use super::workgroup::{Plan, Stop};
use crate::analysis::{Checks, Claims, Findings, Stream};
use crate::base::error::Result;
use crate::engine::End;
use crate::scenario::Dispatch;
use crate::scenario::ResourceId;
use crate::trace::Steps;

/// A share of fewer threads takes longer to set up than to run.
const MIN_THREADS: usize = 2048;
const SHARES_PER_CORE: usize = 8;

/// What came of one share of the workgroups.
struct Done {
    steps: Steps,
    findings: Findings,
    cut: bool,
}

/// The recorded workgroups stay in one share, so that a trace is cut where it would be on one core.
fn shares<'o>(order: &'o [u32], plan: &Plan, size: usize) -> Vec<&'o [u32]> {
    let start = order.iter().position(|index| plan.recorded.contains(index)).unwrap_or(0);
    let (before, rest) = order.split_at(start);
    let (recorded, after) = rest.split_at(plan.recorded.len());
    before
        .chunks(size)
        .chain(Some(recorded).filter(|recorded| !recorded.is_empty()))
        .chain(after.chunks(size))
        .collect()
}

fn written_copies(dispatch: &Dispatch) -> Vec<Option<Vec<AtomicU32>>> {
    let copy = |(buffer, bytes): (usize, &Vec<u8>)| {
        let words = bytes.as_chunks().0.iter().map(|word| AtomicU32::new(u32::from_le_bytes(*word)));
        dispatch.writes(ResourceId::new(buffer)).then(|| words.collect())
    };
    dispatch.contents.iter().enumerate().map(copy).collect()
}

impl Simulator<'_> {
    /// `None` if the pass has to run on one core. Nothing has changed then.
    pub(super) fn run_in_parallel(
        &self,
        dispatch: &mut Dispatch,
        plan: &Plan,
        order: &[u32],
        steps: &mut Steps,
        findings: &mut Findings,
    ) -> Result<Option<End>> {
        let (threads, lanes) = (dispatch.kernel().debug_info.threads(), self.settings.live_lanes);
        let least = MIN_THREADS.div_ceil(threads as usize);
        if order.len() - plan.recorded.len() < least || rayon::current_num_threads() == 1 {
            return Ok(None);
        }
        let size = least.max(order.len() / (SHARES_PER_CORE * rayon::current_num_threads()));
        let (shares, mut next) = (shares(order, plan, size), Claims::new(dispatch, threads.div_ceil(lanes), lanes));
        while let Some(claims) = next {
            if let Some(done) = self.attempt(dispatch, plan, &shares, &claims)? {
                let mut end = End::default();
                for share in done {
                    steps.append(share.steps);
                    findings.append(share.findings);
                    end.cut |= share.cut;
                }
                return Ok(Some(end));
            }
            next = claims.without_shared();
        }
        Ok(None)
    }

    fn attempt(
        &self,
        dispatch: &mut Dispatch,
        plan: &Plan,
        shares: &[&[u32]],
        claims: &Claims,
    ) -> Result<Option<Vec<Done>>> {
        let (written, ended, shared) = (written_copies(dispatch), AtomicUsize::new(0), &*dispatch);
        let run = |share: &&[u32]| {
            let (mut steps, mut findings) = (Steps::default(), Findings::default());
            let checks = Checks::new(shared, &mut findings, Stream::Share(claims));
            let contents = Buffers::Common { found: shared.contents, written: &written };
            let mut world = World { contents, ..self.world(shared, checks, &mut steps) };
            self.dispatch(&mut world, plan, share, &mut |stop| {
                plan.progress.advance(ended.fetch_add(1, Relaxed), shared.pass().workgroup_count() as usize);
                if !matches!(stop, Stop::Ended) {
                    claims.dispute();
                }
                !claims.are_disputed()
            })?;
            let cut = world.cut;
            Ok(Done { steps, findings, cut })
        };
        let shares = shares.par_iter().with_max_len(1).filter(|_| !claims.are_disputed());
        let done = shares.map(run).collect::<Result<_>>()?;
        if claims.are_disputed() {
            return Ok(None);
        }
        for (bytes, words) in dispatch.contents.iter_mut().zip(written) {
            let pairs = bytes.as_chunks_mut().0.iter_mut().zip(words.unwrap_or_default());
            pairs.for_each(|(bytes, word)| *bytes = word.into_inner().to_le_bytes());
        }
        Ok(Some(done))
    }
}
