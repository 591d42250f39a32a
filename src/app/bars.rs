//! Summarizes the steps that each bar of the timeline stands for.
//!
//! The results are cached. The steps of a long trace lie far apart in memory, so reading them at each repaint is slow.

use std::collections::HashMap;

use lanescope_core::analysis::cost::{Costs, StepAccess};
use lanescope_core::trace::{StepIndex, Trace};

/// A bar that stands for many steps looks at no more than this many, evenly spaced.
const MAX_SAMPLES: usize = 6;
/// The cache is emptied when it holds this many bars.
const MAX_CACHED_BARS: usize = 1 << 14;

/// What one bar shows.
#[derive(Clone, Copy, Default)]
pub struct Bar {
    /// The mean fraction of a wave's threads that are active, from 0 to 1.
    pub active_fraction: f32,
    /// Whether any sampled step is a wave operation.
    pub has_wave_op: bool,
    /// Whether any step is a workgroup barrier. Samples would find only some, so a bar with more steps tells of none.
    pub has_barrier: bool,
    /// The first of [`Costs::wastes`] that the site of a sampled step has a part in, in any workgroup.
    pub waste: Option<usize>,
    /// Whether the access of a sampled step is itself wasteful.
    pub is_wasteful: bool,
}

impl Bar {
    fn sampled(trace: &Trace, costs: Option<&Costs>, steps: &[StepIndex]) -> Self {
        let samples = steps.iter().step_by(steps.len().div_ceil(MAX_SAMPLES));
        let sample_count = samples.len() as f32;

        let mut bar = Self::default();
        for &index in samples {
            let step = trace.step(index);
            bar.active_fraction += step.active.count() as f32 / step.wave.threads.len() as f32 / sample_count;
            bar.has_wave_op |= step.wave_op().is_some();
            bar.has_barrier |= steps.len() <= MAX_SAMPLES && step.site.kind.is_workgroup_barrier();
            let kernel = trace.passes[step.wave.pass].kernel;
            if let Some(waste) = costs.and_then(|costs| costs.waste_at(kernel, step.site_id)) {
                bar.waste = Some(bar.waste.unwrap_or(waste).min(waste));
                bar.is_wasteful =
                    bar.is_wasteful || StepAccess::of(trace, &step).is_some_and(|access| access.cost.is_wasteful());
            }
        }
        bar
    }
}

/// Identifies the steps of a bar.
///
/// The timeline shows the steps of one wave or of all waves. Two bars can therefore have the same first and last step
/// and differ in between, which `count` tells apart.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    first: StepIndex,
    last: StepIndex,
    count: usize,
}

/// The cached bars of one trace.
#[derive(Default)]
pub struct BarCache {
    bars: HashMap<Key, Bar>,
    /// The bars were made after the costs were counted.
    has_costs: bool,
}

impl BarCache {
    /// The bar for some steps, of which there must be at least one.
    pub fn bar(&mut self, trace: &Trace, costs: Option<&Costs>, steps: &[StepIndex]) -> Bar {
        if self.bars.len() == MAX_CACHED_BARS || self.has_costs != costs.is_some() {
            self.has_costs = costs.is_some();
            self.bars.clear();
        }
        let key = Key { first: steps[0], last: steps[steps.len() - 1], count: steps.len() };
        *self.bars.entry(key).or_insert_with(|| Bar::sampled(trace, costs, steps))
    }
}
