//! Counts what the lines of a run cost, over all of its workgroups.
//!
//! The counts belong to a trace, and go wherever it goes: one that is pinned for a comparison keeps a job that is still
//! under way. So they come through a handle that can be shared, and not in a message.

use std::sync::{Arc, OnceLock};

use lanescope_core::analysis::cost::{Costs, FilePair, pair_lines};
use lanescope_core::base::error::Result;
use lanescope_core::base::progress::Progress;
use lanescope_core::run::Options;
use lanescope_core::scenario::Scenario;
use lanescope_core::trace::Trace;

use super::threads::catch_panic;
use super::{CHECK_DELAY, Jobs, Message};
use crate::run::simulate_costs;

/// The counts of one run, or the promise of them. Dropping it cancels the work.
#[derive(Default)]
pub struct CostJob {
    result: Arc<OnceLock<Result<Costs>>>,
    progress: Progress,
}

impl CostJob {
    /// Counts the steps of a trace, on this thread.
    pub fn finished(trace: &Trace) -> Self {
        let progress = Progress::default();
        Self { result: Arc::new(Costs::of_trace(trace, &progress).into()), progress }
    }

    /// It is `None` while the work goes on.
    pub fn result(&self) -> Option<&Result<Costs>> {
        self.result.get()
    }

    pub fn costs(&self) -> Option<&Costs> {
        self.result()?.as_ref().ok()
    }

    pub fn activity(&self) -> String {
        self.progress.activity()
    }
}

impl Drop for CostJob {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

impl Jobs {
    /// `scenario` and `options` are those that gave the trace. A saved trace has no scenario.
    pub fn start_cost(&self, trace: Arc<Trace>, scenario: Option<Arc<Scenario>>, options: &Options) -> Arc<CostJob> {
        let job = CostJob::default();
        let result = job.result.clone();
        let options = Options { limits: options.limits, ..Options::default() }.matching(&trace);
        self.threads.spawn(job.progress.clone(), move |outbox| {
            std::thread::sleep(CHECK_DELAY);
            result.get_or_init(|| catch_panic(|| count(&trace, scenario.as_deref(), &options, &outbox.job)));
            outbox.wake_window();
        });
        Arc::new(job)
    }

    /// Waits for the counts of two runs, and matches their lines. `job` cancels that.
    pub fn start_pairing(&self, job: &Progress, runs: [&CostJob; 2]) {
        let [first, second] = runs.map(|run| run.result.clone());
        self.threads.spawn(job.clone(), move |outbox| {
            if let Ok(first) = first.wait()
                && let Ok(second) = second.wait()
            {
                outbox.send(Message::LinesPaired(differing_lines(first, second)));
            }
        });
    }
}

/// A trace that has every step is counted as it is. Any other is simulated again, if that can be done.
fn count(trace: &Trace, scenario: Option<&Scenario>, options: &Options, progress: &Progress) -> Result<Costs> {
    progress.check()?;
    let is_complete = trace.cut.is_none() && trace.records_every_workgroup();
    let scenario = match scenario {
        Some(scenario) if !is_complete => scenario,
        _ => return Costs::of_trace(trace, progress),
    };
    simulate_costs(scenario, options, progress).or_else(|error| {
        let mut costs = Costs::of_trace(trace, progress)?;
        costs.notes.push(format!("the other workgroups cannot be simulated: {}", error.message()));
        Ok(costs)
    })
}

fn differing_lines(first: &Costs, second: &Costs) -> Vec<FilePair> {
    let mut files = pair_lines(first, second);
    for file in &mut files {
        file.lines.retain(|pair| pair.differs([first, second]));
    }
    files.retain(|file| !file.lines.is_empty());
    files
}
