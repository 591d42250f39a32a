//! An index of the steps by wave and by site, so that no question about one step has to walk the whole trace.
//!
//! A *run* of a site is one step at that site. The commonest question is "when did this lane last run this site?".
//! In a long loop the answer may lie a million runs back, so the runs are divided into chunks, and each chunk has a
//! summary that lets a search skip it.

use std::collections::HashMap;
use std::sync::Arc;

use super::Trace;
use super::assignment::{Assignment, ScalarSet};
use super::steps::{StepIndex, WaveId};
use crate::kernel::SiteId;
use crate::values::lanes::LaneMask;

/// The number of runs that one summary covers.
const CHUNK_RUNS: usize = 256;

/// The index, which has an entry for each wave.
#[derive(Debug)]
pub(super) struct StepLists {
    waves: Vec<WaveSteps>,
}

#[derive(Debug)]
struct WaveSteps {
    /// All of the wave's steps, in order.
    steps: Arc<[StepIndex]>,
    by_site: HashMap<SiteId, SiteRuns>,
}

/// The runs of one site by one wave.
#[derive(Debug)]
struct SiteRuns {
    runs: Vec<StepIndex>,
    /// A summary for each [`CHUNK_RUNS`] of them.
    summaries: Vec<ChunkSummary>,
}

/// What the runs of one chunk did, taken together.
#[derive(Debug)]
pub(super) struct ChunkSummary {
    /// The lanes that were active in any run.
    pub active: LaneMask,
    /// For each lane, the scalars that any run assigned. Only a full chunk of an assignment with a run-time index has
    /// this. At other sites, `active` says as much.
    pub assigned: Option<Box<[ScalarSet]>>,
}

/// Consecutive runs of one site, with a summary that covers them and perhaps some later ones.
pub(super) struct Chunk<'t> {
    pub runs: &'t [StepIndex],
    pub summary: &'t ChunkSummary,
}

impl StepLists {
    fn new(trace: &Trace) -> Self {
        let mut by_wave = vec![Vec::new(); trace.steps.waves.len()];
        for (index, wave) in trace.steps.wave.iter().enumerate() {
            by_wave[wave.index()].push(StepIndex::new(index));
        }
        Self { waves: by_wave.into_iter().map(|steps| WaveSteps::new(trace, steps)).collect() }
    }

    pub fn wave_steps(&self, wave: WaveId) -> &Arc<[StepIndex]> {
        &self.waves[wave.index()].steps
    }

    pub fn runs(&self, wave: WaveId, site: SiteId) -> &[StepIndex] {
        self.site_runs(wave, site).runs.as_slice()
    }

    /// A wave's runs of a site, up to and including the step `until`.
    pub fn chunks(&self, wave: WaveId, site: SiteId, until: StepIndex) -> impl DoubleEndedIterator<Item = Chunk<'_>> {
        let SiteRuns { runs, summaries } = self.site_runs(wave, site);
        let done = runs.partition_point(|&run| run <= until);
        runs[..done].chunks(CHUNK_RUNS).zip(summaries).map(|(runs, summary)| Chunk { runs, summary })
    }

    fn site_runs(&self, wave: WaveId, site: SiteId) -> &SiteRuns {
        static NEVER_RUN: SiteRuns = SiteRuns { runs: Vec::new(), summaries: Vec::new() };
        self.waves[wave.index()].by_site.get(&site).unwrap_or(&NEVER_RUN)
    }
}

impl WaveSteps {
    fn new(trace: &Trace, steps: Vec<StepIndex>) -> Self {
        // The steps are sorted into a vector first, which saves hashing the site of each one.
        let mut runs_by_site: Vec<Vec<StepIndex>> = Vec::new();
        for &step in &steps {
            let site = trace.steps.site[step.index()].index();
            if site >= runs_by_site.len() {
                runs_by_site.resize_with(site + 1, Vec::new);
            }
            runs_by_site[site].push(step);
        }

        let mut by_site = HashMap::new();
        for (site, runs) in runs_by_site.into_iter().enumerate() {
            if !runs.is_empty() {
                let summaries = runs.chunks(CHUNK_RUNS).map(|chunk| ChunkSummary::new(trace, chunk)).collect();
                by_site.insert(SiteId::new(site), SiteRuns { runs, summaries });
            }
        }
        Self { steps: steps.into(), by_site }
    }
}

impl ChunkSummary {
    fn new(trace: &Trace, runs: &[StepIndex]) -> Self {
        let mut active = LaneMask::NONE;
        for run in runs {
            active |= trace.steps.active[run.index()];
        }
        Self { active, assigned: assigned_scalars(trace, runs) }
    }
}

/// Computes [`ChunkSummary::assigned`].
fn assigned_scalars(trace: &Trace, runs: &[StepIndex]) -> Option<Box<[ScalarSet]>> {
    if runs.len() < CHUNK_RUNS {
        return None;
    }
    let first = trace.step(runs[0]);
    let assignment = Assignment::of(first.debug_info, first.site_id)?;
    if !assignment.has_runtime_index() {
        return None;
    }

    let mut assigned = vec![0; trace.machine.wave_size as usize];
    for &run in runs {
        assignment.for_each_lane(&trace.step(run), |lane, scalars| assigned[lane.index()] |= scalars);
    }
    Some(assigned.into())
}

impl Trace {
    /// The index, which is built on first use.
    pub(super) fn step_lists(&self) -> &StepLists {
        self.step_lists.get_or_init(|| StepLists::new(self))
    }
}
