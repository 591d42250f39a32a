//! What the reader can choose in the Dataflow view.

use crate::analysis::stores::Across;
use crate::base::named::Named;
use crate::scenario::Pass;
use crate::trace::Trace;

const MAX_THREADS_RECORDED_UNASKED: u64 = 16_384;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// `None` leaves the choice to [`Across::suited_to`].
    pub across: Option<Across>,
    /// The arrays to show. `pairs` stands for all of `pairs.key` and `pairs.value`. If it names none that the chart
    /// has, the chart chooses.
    pub arrays: Vec<String>,
    /// `None` leaves the choice to the chart.
    pub coloring: Option<Coloring>,
    /// Whether to draw the run as finished, with no current row.
    pub is_finished: bool,
}

impl Options {
    pub fn across(&self, trace: &Trace) -> Across {
        self.across.unwrap_or_else(|| Across::suited_to(trace))
    }

    /// Whether the view needs workgroups that the trace lacks, and they are so few that recording them is quick.
    pub fn wants_every_workgroup(&self, trace: &Trace) -> bool {
        self.across(trace) != Across::Waves
            && !trace.records_every_workgroup()
            && is_quick_to_record(&trace.passes, |pass| trace.kernels[pass.kernel].threads())
    }
}

/// Whether some passes have so few threads that all their workgroups may be recorded without asking.
pub fn is_quick_to_record(passes: &[Pass], workgroup_size: impl Fn(&Pass) -> u32) -> bool {
    let threads = |pass: &Pass| u64::from(pass.workgroup_count()) * u64::from(workgroup_size(pass));
    passes.iter().map(threads).sum::<u64>() <= MAX_THREADS_RECORDED_UNASKED
}

/// What the colour of a value says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coloring {
    /// All values look alike, so that only the origins of the selected value stand out.
    Origins,
    /// How large the value is among those of its row.
    Value,
    /// The column in which a value that is only moved ends up. Any other value is coloured by how large it is.
    Destination,
}

impl Named for Coloring {
    const NAMES: &[(Self, &str)] =
        &[(Self::Origins, "origins"), (Self::Value, "value"), (Self::Destination, "destination")];
}
