//! The charts of the Dataflow view. A background job makes each, and the last few are kept.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use lanescope_core::figure::ViewOptions;
use lanescope_core::figure::dataflow::Chart;
use lanescope_core::trace::{Step, Trace};

/// Two panes can show different charts, and stepping back and forth often crosses the border between two.
const MAX_KEPT: usize = 3;

#[derive(Default)]
pub struct Charts {
    /// The newest comes first.
    kept: VecDeque<KeptChart>,
    /// A job is making a chart. If it fails, this stays set until the next run, so that it is not started again in every frame.
    is_busy: bool,
}

struct KeptChart {
    /// A chart must not keep its trace alive.
    trace: Weak<Trace>,
    chart: Arc<Chart>,
}

impl Charts {
    pub fn find(&self, trace: &Trace, step: &Step, options: &ViewOptions) -> Option<Arc<Chart>> {
        let suits =
            |kept: &&KeptChart| std::ptr::eq(kept.trace.as_ptr(), trace) && kept.chart.suits(trace, step, options);
        self.kept.iter().find(suits).map(|kept| kept.chart.clone())
    }

    pub fn is_busy(&self) -> bool {
        self.is_busy
    }

    /// Returns the chart that the new one replaces. Freeing it takes longer than a frame may, so the job does that.
    pub fn expect_one(&mut self) -> Option<Arc<Chart>> {
        self.is_busy = true;
        if self.kept.len() < MAX_KEPT {
            return None;
        }
        self.kept.pop_back().map(|kept| kept.chart)
    }

    pub fn add(&mut self, trace: &Arc<Trace>, chart: Chart) {
        self.is_busy = false;
        self.kept.retain(|kept| kept.trace.strong_count() > 0);
        self.kept.truncate(MAX_KEPT - 1);
        self.kept.push_front(KeptChart { trace: Arc::downgrade(trace), chart: Arc::new(chart) });
    }
}
