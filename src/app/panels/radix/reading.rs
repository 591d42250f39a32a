//! Reads the rounds of a sort from a trace. That takes time for every key, so a large trace is read by a job.

use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Weak};

use lanescope_core::figure::radix::{Cache, Proposal};
use lanescope_core::scenario::PassId;
use lanescope_core::trace::{Region, Step, Trace};

use crate::app::App;

/// A trace whose buffers have no more bytes than this in all is read within a frame.
const MAX_QUICK_BYTES: usize = 256 << 10;

/// What has been worked out from one trace.
#[derive(Default)]
pub struct Analysis {
    pub cache: Cache,
    /// A guess for the form, if the trace has turned out to describe no sort.
    pub proposal: Option<Proposal>,
}

impl Analysis {
    fn covers(&self, step: &Step) -> bool {
        self.proposal.is_some() || self.cache.is_prepared(step)
    }

    fn read(&mut self, trace: &Trace, step: &Step) {
        self.cache.prepare(trace, step);
        if !self.cache.has_sort() {
            self.proposal = Some(Proposal::of(trace).unwrap_or_default());
        }
    }
}

pub struct Reader {
    /// A weak pointer keeps its address from being used again, so the address names the trace.
    pub trace: Weak<Trace>,
    analysis: Analysis,
    /// The job that has the analysis for now. If it fails, this stays set, so that it is not started in every frame.
    job: Option<Receiver<Analysis>>,
}

impl Reader {
    pub fn new(trace: &Arc<Trace>) -> Self {
        Self { trace: Arc::downgrade(trace), analysis: Analysis::default(), job: None }
    }

    /// All that the view needs at a step, or `None` while a job is reading it. With `must_wait`, no job is started.
    pub fn at(&mut self, app: &App, step: &Step, must_wait: bool) -> Option<&mut Analysis> {
        if let Some(job) = &self.job {
            self.analysis = job.try_recv().ok()?;
            self.job = None;
        }
        if !self.analysis.covers(step) {
            let trace = self.trace.upgrade()?;
            if !must_wait && buffer_bytes(&trace) > MAX_QUICK_BYTES {
                self.start_job(app, trace, step);
                return None;
            }
            self.analysis.read(&trace, step);
        }
        Some(&mut self.analysis)
    }

    fn start_job(&mut self, app: &App, trace: Arc<Trace>, step: &Step) {
        let (sender, receiver) = mpsc::channel();
        self.job = Some(receiver);
        let mut analysis = std::mem::take(&mut self.analysis);
        let ctx = app.ctx.clone();
        let step = step.index;
        app.jobs.background(move || {
            analysis.read(&trace, &trace.step(step));
            // Nobody is waiting if the trace has been closed.
            if sender.send(analysis).is_ok() {
                ctx.request_repaint();
            }
            None
        });
    }
}

fn buffer_bytes(trace: &Trace) -> usize {
    trace.resource_ids().map(|buffer| trace.region_info(PassId(0), Region::Buffer(buffer)).size).sum()
}
