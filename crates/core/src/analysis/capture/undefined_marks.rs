//! Works out which values in a GPU capture are undefined, so that they are shown as `?`.
//!
//! A device returns some number even for a shuffle from an inactive lane. The recorded lane numbers show when that
//! happened, and the kernel's feeds show which later values were computed from it. Only what is certain is marked: a
//! value that merely may depend on an undefined one, as after a `select`, is left alone.

use crate::kernel::{Dependency, DependencyKind, Role, SiteKind, WaveOp};
use crate::trace::{Step, UndefinedMark};
use crate::values::lanes::{Lane, LaneMask};

/// Follows undefined values through the steps of one wave.
#[derive(Default)]
pub struct UndefinedTracker {
    /// For each site and lane, its latest run. This stays empty until the wave makes an undefined value.
    latest_runs: Vec<Vec<SiteRun>>,
}

/// One lane's run of one site.
#[derive(Clone, Copy, Default)]
struct SiteRun {
    /// The steps that the wave had taken, this one included. It is zero if the lane has not run the site.
    steps_taken: u32,
    /// The value of the site was undefined.
    undefined: bool,
}

impl UndefinedTracker {
    /// Adds the undefined values of the wave's next step to `marks`. `steps_taken` counts that step too.
    pub fn follow(&mut self, step: &Step, steps_taken: u32, marks: &mut Vec<UndefinedMark>) {
        if self.latest_runs.is_empty() && step.shuffle().is_none() {
            return;
        }

        let inputs: LaneMask = step.active.lanes().filter(|&lane| self.has_undefined_input(step, lane)).collect();
        let results = match step.site.kind {
            SiteKind::Wave(_) | SiteKind::Atomic(..) => {
                mark_column(step, Role::Operand, inputs, marks);
                step.active.lanes().filter(|&lane| result_is_undefined(step, lane, inputs)).collect()
            }
            _ => inputs,
        };
        mark_column(step, Role::Value, results, marks);

        if !results.is_empty() || !self.latest_runs.is_empty() {
            self.remember(step, steps_taken, results);
        }
    }

    /// Whether a lane has an undefined input that is certain to make its value undefined too.
    fn has_undefined_input(&self, step: &Step, lane: Lane) -> bool {
        step.site.dependencies.iter().any(|feed| feed.kind <= DependencyKind::Strict && self.is_undefined(feed, lane))
    }

    /// A feed's value is that of whichever of its sites the lane ran last.
    fn is_undefined(&self, feed: &Dependency, lane: Lane) -> bool {
        let runs = feed.sites.iter().filter_map(|site| self.latest_runs.get(site.index())?.get(lane.index()));
        runs.max_by_key(|run| run.steps_taken).is_some_and(|run| run.undefined)
    }

    fn remember(&mut self, step: &Step, steps_taken: u32, undefined: LaneMask) {
        self.latest_runs.resize(step.debug_info.sites.len(), Vec::new());
        let runs = &mut self.latest_runs[step.site_id.index()];
        let lane_count = step.wave.lanes.highest().map_or(0, |lane| lane.index() + 1);
        runs.resize(lane_count, SiteRun::default());

        for lane in step.active.lanes() {
            runs[lane.index()] = SiteRun { steps_taken, undefined: undefined.has(lane) };
        }
    }
}

/// Whether a lane gets an undefined result from a wave operation or an atomic, given the lanes whose operand is.
fn result_is_undefined(step: &Step, lane: Lane, operands: LaneMask) -> bool {
    match step.wave_op() {
        Some(WaveOp::Shuffle(_)) => step.source_lane(lane).is_none_or(|source| operands.has(source)),
        Some(WaveOp::Arithmetic(..)) => !operands.is_empty() && !(step.contributors(lane) & operands).is_empty(),
        _ => false,
    }
}

/// Marks every word of a column as undefined in some lanes.
fn mark_column(step: &Step, role: Role, lanes: LaneMask, marks: &mut Vec<UndefinedMark>) {
    if let Some(column) = step.site.column(role)
        && !lanes.is_empty()
    {
        for word in column.word..column.word + column.layout.words() {
            marks.push(UndefinedMark { step: step.index, word, lanes });
        }
    }
}
