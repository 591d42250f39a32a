//! What can be learned from a run: its findings, the origins of a value, and how two traces differ.
//!
//! Each part uses only those above it:
//!
//! | Part | What it holds |
//! |---|---|
//! | `spans` | The expression in a line that a finding or a step is about |
//! | `findings`, `leads` | The findings of a run, with their repeats counted, and what only another run can judge |
//! | `observer` | The events that the engines report, and the trait that a check implements to receive them |
//! | `races` | The race check, which is by far the largest observer |
//! | `checks` | The other observers, and [`Checks`], through which the engines report to all of them |
//! | `trackers` | The checks that follow those leads |
//! | `capture` | The replay of a GPU capture through those checks |
//! | `origins` | Where a value in a trace came from |
//! | `stores` | Which values in memory each stored value was computed from |
//! | `causes` | Which findings and wrong outputs follow from which |
//! | `comparison` | The differences between two traces |
//! | `inputs` | The findings that a scenario shows before it runs |
//! | `outputs` | Which line wrote a wrong output, and where the run parted from a right one |
//! | `cost` | What each line costs over a whole dispatch |
//! | `profile` | How often each site ran, and with how many lanes |
//! | `phases` | The named parts of a run |

mod capture;
mod causes;
mod checks;
mod comparison;
pub mod cost;
mod findings;
pub mod inputs;
mod leads;
mod made_up;
mod observer;
mod origins;
pub mod outputs;
mod phases;
mod profile;
mod races;
mod spans;
pub mod stores;
mod trackers;

pub use capture::{CaptureEnd, Outputs, compare_builds, replay_capture};
pub use causes::{CauseGroup, Consequence, ListedFinding, WrongOutput, group_by_cause, list_by_cause};
pub use checks::{BudgetSource, StepLimit};
pub(crate) use checks::{Checks, WorkgroupChecks};
pub use comparison::{Alignment, Comparison, align, compare};
pub use findings::Findings;
pub use observer::Watcher;
pub(crate) use observer::{
    Addresses, Arising, BarrierArrival, Computation, LoadedScalar, MemoryAccess, OUT_OF_BOUNDS, OutOfBounds,
    TaintCause, TaintSink, TaintSource, TaintedUse, Tracker, Tracking, Wait, WaveLanes, WaveOperation, WaveStep,
    Wrapping,
};
pub use origins::{
    Blame, BufferOffset, Follow, Input, Origins, SpotScalar, Tracer, operand_source, origins, origins_of_scalar,
    writer_of, written_before,
};
pub use phases::{Iteration, Phases, Span};
pub use profile::{Activity, Profile};
pub(crate) use races::Ownership;
pub use spans::step_span;
pub(crate) use spans::{is_stored_back, is_wave_call};
pub(crate) use trackers::follow_leads;
