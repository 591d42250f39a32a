//! The forms in which a kernel can be rewritten.

use lanescope_core::scenario::Dispatch;

use crate::capabilities::Capabilities;

/// A CPU driver runs the probes of this many threads in less time than it compiles a second copy of a kernel.
const MAX_THREADS_IN_ONE_COPY: u64 = 4096;

/// Which instrumentation a rewritten module has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    /// No instrumentation. It gives the output when the user's own module cannot run.
    Plain,
    /// Every workgroup records its steps.
    RecordAll,
    /// Some workgroups record their steps. The others branch off at the start, into a copy without probes.
    RecordSome,
    /// Some workgroups record their steps. The others run the same code, and their records are thrown away. That is
    /// slower to run, but quicker to compile.
    RecordSomeInOneCopy,
    /// No workgroup records its steps, but loops are limited and hazards are reported as in those that record.
    RecordNone,
}

impl Variant {
    /// The variant that records the chosen workgroups of a pass.
    pub(crate) fn recording(dispatch: &Dispatch, device: &Capabilities) -> Self {
        let workgroups = dispatch.pass().workgroup_count();
        let threads = u64::from(workgroups) * u64::from(dispatch.kernel().debug_info.threads());
        if dispatch.recorded.is_empty() {
            Self::RecordNone
        } else if dispatch.recorded.len() == workgroups as usize {
            Self::RecordAll
        } else if device.on_cpu && threads <= MAX_THREADS_IN_ONE_COPY {
            Self::RecordSomeInOneCopy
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
            Self::RecordSomeInOneCopy => "recordsome_one_copy",
            Self::RecordNone => "recordnone",
        }
    }
}
