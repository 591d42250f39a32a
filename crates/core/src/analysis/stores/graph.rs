//! The rows and versions of a store graph.

use std::collections::HashMap;
use std::ops::Range;

use super::arrays::{Array, ArrayId};
use crate::analysis::origins::SpotScalar;
use crate::base::index::index;
use crate::base::named::Named;
use crate::kernel::Space;
use crate::scenario::PassId;
use crate::trace::{Reading, Step, StepIndex, Trace, WaveId};

index!(RowId => Row);
index!(VersionId => Version);

/// How far a graph reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Across {
    /// The stores of all waves of one workgroup, to shared memory and to buffers.
    Waves,
    /// The stores of all recorded workgroups of one pass, to buffers.
    Workgroups,
    /// What each pass leaves in the buffers.
    Passes,
}

impl Named for Across {
    const NAMES: &[(Self, &str)] =
        &[(Self::Waves, "waves"), (Self::Workgroups, "workgroups"), (Self::Passes, "passes")];
}

impl Across {
    /// The reach at which a run is most likely to pass values from thread to thread.
    pub fn suited_to(trace: &Trace) -> Self {
        let variables = || trace.kernels.iter().flat_map(|kernel| &kernel.variables);
        let has_shared_memory = variables().any(|variable| variable.space == Space::Shared && variable.usage.written);
        let can_hand_off = variables().any(|variable| variable.usage.atomic || variable.usage.coherent);
        if has_shared_memory {
            Self::Waves
        } else if trace.passes.len() > 1 {
            Self::Passes
        } else if can_hand_off && trace.passes.iter().any(|pass| pass.workgroup_count() > 1) {
            Self::Workgroups
        } else {
            Self::Waves
        }
    }
}

/// The values that a part of a run put in memory, and what each was computed from.
#[derive(Debug, Default)]
pub struct StoreGraph {
    pub arrays: Vec<Array>,
    /// Rows of stores and of passes are in the order in which they ran. Rows of inputs may be anywhere.
    pub rows: Vec<Row>,
    pub versions: Vec<Version>,
    /// The recorded workgroups whose stores a graph across waves or workgroups has.
    pub workgroups: Vec<u32>,
    /// A sentence on each thing that the graph leaves out.
    pub omissions: Vec<String>,
    /// For each wave, the indices of its steps for which this is the right graph.
    pub(super) steps: HashMap<WaveId, Range<u32>>,
}

impl StoreGraph {
    /// Whether the graph is that of the part of the run which a step is in.
    pub fn covers(&self, step: &Step) -> bool {
        self.steps.get(&step.wave_id).is_some_and(|steps| steps.contains(&step.index.0))
    }
}

/// Versions of elements of one array that came about together.
#[derive(Debug)]
pub struct Row {
    pub array: ArrayId,
    pub pass: PassId,
    pub kind: RowKind,
    /// The steps that wrote it.
    pub steps: Vec<StepIndex>,
    pub versions: Vec<VersionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowKind {
    /// What was read from the array, and that no row of the graph wrote.
    Input,
    /// One store by all the waves that ran it, or several stores that neither read nor replace each other's values.
    Stores {
        /// How many workgroup barriers the waves had passed.
        barriers: u32,
    },
    /// What the scenario set in the array before a pass.
    HostWrites,
    /// What a whole pass left in the array.
    Pass,
}

impl RowKind {
    /// Whether a kernel wrote the values.
    pub fn is_computed(self) -> bool {
        matches!(self, Self::Stores { .. } | Self::Pass)
    }
}

/// A value that an element held for some time.
#[derive(Debug)]
pub struct Version {
    pub row: RowId,
    /// The element's index. The elements of nested arrays and the components of vectors are numbered straight through.
    pub index: u32,
    /// The element's byte offset in its region.
    pub offset: u32,
    /// The workgroup that wrote it or, if it is an input, read it.
    pub workgroup: u32,
    /// It is `None` in shared memory that nothing has initialized, and where the trace lacks what a pass left.
    pub reading: Option<Reading>,
    /// What wrote it, with the latest write last. Atomics can make one version together. An input has no writes, and
    /// neither has what a workgroup wrote that was not recorded.
    pub writes: Vec<SpotScalar>,
    /// The first load of an input.
    pub read: Option<SpotScalar>,
    /// The versions that it was computed from.
    pub sources: Vec<VersionId>,
    /// If no other element went into it, as with a count, the versions from which its index was computed.
    pub index_sources: Vec<VersionId>,
}
