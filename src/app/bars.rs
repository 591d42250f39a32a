//! What the bars of the timeline stand for. They are kept, since a long trace's steps lie far apart in memory.

use std::collections::HashMap;

use lanescope_core::trace::{StepIndex, Trace};

/// Where a bar stands for many steps, so many of them are looked at.
const SAMPLES: usize = 6;
const MAX_KEPT: usize = 1 << 14;

#[derive(Clone, Copy, Default)]
pub struct Bar {
    /// The share of the lanes.
    pub active: f32,
    pub wave_op: bool,
    pub barrier: bool,
}

/// Those of one trace, by first step, last step and number of steps.
#[derive(Default)]
pub struct Bars(HashMap<(StepIndex, StepIndex, usize), Bar>);

impl Bars {
    /// There must be a step.
    pub fn of(&mut self, trace: &Trace, steps: &[StepIndex]) -> Bar {
        if self.0.len() == MAX_KEPT {
            self.0.clear();
        }
        *self.0.entry((steps[0], steps[steps.len() - 1], steps.len())).or_insert_with(|| {
            let samples = steps.iter().step_by(steps.len().div_ceil(SAMPLES)).map(|&index| trace.step(index));
            let count = samples.len() as f32;
            samples.fold(Bar::default(), |bar, step| Bar {
                active: bar.active + step.active.count() as f32 / step.wave.threads.len() as f32 / count,
                wave_op: bar.wave_op || step.wave_op().is_some(),
                barrier: bar.barrier || step.site.kind.is_workgroup_barrier(),
            })
        })
    }
}
