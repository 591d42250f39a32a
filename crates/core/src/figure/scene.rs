//! The input of every view: the trace, the current step, and what the reader has chosen to see.

use std::collections::BTreeSet;

use super::fold::Fold;
use super::grid::Grid;
use super::marks::Place;
use super::theme::Theme;
use super::{dataflow, flow, lanes, memory, radix};
use crate::analysis::Origins;
use crate::kernel::FrameId;
use crate::trace::{Base, Memory, Region, RegionInfo, Step, StepIndex, StepLane, Trace};
use crate::values::lanes::{Lane, LaneMask};

/// What the reader has chosen to see.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ViewOptions {
    /// How integers are written.
    pub base: Base,
    /// Whether Flow also shows the minor steps, such as those in which all lanes do the same.
    pub every_step: bool,
    /// The loops and calls that Flow shows as one row.
    pub folds: BTreeSet<Fold>,
    /// The names of the variables that have a row for each of their scalars.
    pub unfolded: BTreeSet<String>,
    /// The names of the only variables to show. If it is empty, all are shown. The Lanes view takes the first.
    pub variables: Vec<String>,
    /// The expressions that have a row above the variables.
    pub watches: Vec<String>,
    /// The call whose variables are shown, if it is not the innermost.
    pub frame: Option<FrameId>,
    /// Whether the Memory view shows the buffers at the end of the run, compared with the expected output.
    pub at_end: bool,
    /// The cells that a note of the tour talks about.
    pub highlights: Vec<Place>,
    /// Whether the frame around the current row is left out, and so are the remarks on what is not shown.
    pub is_clean: bool,
    /// Whether a picture is to be as narrow as its numbers allow.
    pub is_narrow: bool,

    // The options that only one view has.
    pub flow: flow::Options,
    pub dataflow: dataflow::Options,
    pub lanes: lanes::Options,
    pub memory: memory::Options,
    pub radix: radix::Options,
}

/// Everything that a view is drawn from.
#[derive(Clone, Copy)]
pub struct Scene<'s> {
    pub trace: &'s Trace,
    /// The current step. Views show the state just after it.
    pub step: Step<'s>,
    pub theme: &'s Theme,
    pub options: &'s ViewOptions,
    /// The lanes to show, and their columns. Its width is the width that a view should fill.
    pub grid: Grid,
    /// Where the selected value came from. Those values are *lit*.
    pub origins: Option<&'s Origins>,
    /// Gives the lanes that are *marked* at a step: those of a finding, or those that differ from another trace.
    pub marked: &'s dyn Fn(StepIndex) -> LaneMask,
    /// The lane under the pointer.
    pub hovered: Option<Lane>,
    /// While a shuffle is animated, how far its values have travelled along their arrows, from 0 to 1.
    pub travel: Option<f32>,
}

impl<'s> Scene<'s> {
    /// A still scene in the light theme, in which nothing is lit, marked or hovered.
    pub fn new(trace: &'s Trace, step: StepIndex, options: &'s ViewOptions, grid: Grid) -> Self {
        Self {
            trace,
            step: trace.step(step),
            theme: &Theme::LIGHT,
            options,
            grid,
            origins: None,
            marked: &|_| LaneMask::NONE,
            hovered: None,
            travel: None,
        }
    }

    /// The same scene with other columns.
    pub(super) fn with_grid(&self, grid: Grid) -> Self {
        Self { grid, ..*self }
    }

    /// Whether the selected value is this lane's value at the step, or was computed from it.
    pub(super) fn is_lit(&self, step: StepIndex, lane: Lane) -> bool {
        self.origins.is_some_and(|origins| origins.lit.contains(&StepLane { step, lane }))
    }

    pub(super) fn marked_lanes(&self, step: StepIndex) -> LaneMask {
        (self.marked)(step)
    }

    /// The name, type and size of a buffer or shared array in the current pass.
    pub fn region_info(&self, region: Region) -> RegionInfo<'s> {
        self.trace.region_info(self.step.wave.pass, region)
    }

    /// A region as the current wave sees it once `step` is done.
    pub(super) fn memory_after(&self, region: Region, step: StepIndex) -> Memory<'s> {
        self.trace.memory(region, self.step.wave_id, StepIndex::new(step.index() + 1))
    }

    /// A region as the Memory view shows it: after the current step, or at the end of the run if the options say so.
    pub fn shown_memory(&self, region: Region) -> Memory<'s> {
        if self.options.at_end {
            self.trace.memory_at_start(region, self.trace.end())
        } else {
            self.memory_after(region, self.step.index)
        }
    }

    /// The expected value at a byte offset, if the end of the run is shown and the kernel left another value there.
    pub fn expected_instead(&self, region: Region, offset: u32) -> Option<&'s str> {
        match region {
            Region::Buffer(buffer) if self.options.at_end => {
                Some(&self.trace.verdict.mismatch(buffer, offset)?.expected)
            }
            _ => None,
        }
    }
}
