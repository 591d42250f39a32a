//! The forms in which a kernel can be rewritten.

/// Which instrumentation a rewritten module has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    /// No instrumentation. It gives the output when the user's own module cannot run.
    Plain,
    /// Every workgroup records its steps.
    RecordAll,
    /// Some workgroups record their steps. The others branch off at the start, into a copy without probes.
    RecordSome,
    /// No workgroup records its steps, but loops are limited and hazards are reported as in the other two.
    RecordNone,
}

impl Variant {
    /// The variant that records `recorded_workgroups` of a pass's `all_workgroups`.
    pub(crate) fn recording(recorded_workgroups: usize, all_workgroups: usize) -> Self {
        if recorded_workgroups == 0 {
            Self::RecordNone
        } else if recorded_workgroups == all_workgroups {
            Self::RecordAll
        } else {
            Self::RecordSome
        }
    }

    /// Whether the module limits its loops and reports hazards.
    pub(crate) fn is_instrumented(self) -> bool {
        self != Self::Plain
    }

    /// The name that it has in the files of `--dump-spirv`.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::RecordAll => "recordall",
            Self::RecordSome => "recordsome",
            Self::RecordNone => "recordnone",
        }
    }
}
