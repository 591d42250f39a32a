//! What a value can come from directly: the value of another step, or memory that no recorded step wrote.

use super::scalars::{ATOMIC_WRITE, scalar_at_offset};
use crate::kernel::{Role, SiteKind};
pub use crate::scenario::BufferOffset;
use crate::scenario::{PassId, ResourceId};
use crate::trace::{Reading, StepIndex, StepLane, Trace, Writer};

/// One thing that a value depends on directly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// The value of an earlier step.
    Value {
        spot: StepLane,
        /// Which of its scalars, in declaration order. `None` stands for all of them.
        scalar: Option<u32>,
        /// It is an index, a lane number or a condition that chose the data, and is not data itself.
        steers: bool,
    },
    /// What the scenario put in a buffer before the first pass.
    Given(BufferOffset),
    /// What was in a buffer when `pass` began. The scenario put it there between passes.
    Set { at: BufferOffset, pass: PassId },
    /// What was in a buffer when `pass` began. A workgroup that was not recorded wrote it.
    Unrecorded { at: BufferOffset, pass: PassId },
    /// Shared memory that no step had written.
    Unwritten,
}

impl Input {
    /// One scalar of a step's value, as data.
    pub(super) fn data(spot: StepLane, scalar: u32) -> Self {
        Self::Value { spot, scalar: Some(scalar), steers: false }
    }

    pub fn spot(&self) -> Option<StepLane> {
        match self {
            Self::Value { spot, .. } => Some(*spot),
            _ => None,
        }
    }

    pub(super) fn step(&self) -> Option<StepIndex> {
        self.spot().map(|spot| spot.step)
    }

    pub fn steers(&self) -> bool {
        matches!(self, Self::Value { steers: true, .. })
    }

    pub fn is_branch(&self, trace: &Trace) -> bool {
        self.step().is_some_and(|step| matches!(trace.step(step).site.kind, SiteKind::Branch | SiteKind::Switch))
    }

    pub(super) fn is_undefined(&self, trace: &Trace) -> bool {
        self.readings(trace).iter().any(|reading| !reading.defined)
    }

    pub(super) fn is_nan(&self, trace: &Trace) -> bool {
        self.readings(trace).iter().any(|reading| reading.number.to_f64().is_nan())
    }

    /// The numbers that it holds, as far as the trace has them.
    pub fn readings(&self, trace: &Trace) -> Vec<Reading> {
        match *self {
            Self::Value { spot, scalar, .. } => {
                let readings = trace.step(spot.step).values(Role::Value, spot.lane);
                match scalar.and_then(|scalar| readings.get(scalar as usize)) {
                    Some(reading) => vec![*reading],
                    None => readings,
                }
            }
            Self::Given(at) => read_at_start(trace, at, PassId(0)),
            Self::Set { at, pass } | Self::Unrecorded { at, pass } => read_at_start(trace, at, pass),
            Self::Unwritten => Vec::new(),
        }
    }
}

/// Reads the scalar at a byte offset of a buffer, if one starts there, as it was at the start of a pass.
fn read_at_start(trace: &Trace, at: BufferOffset, pass: PassId) -> Vec<Reading> {
    let BufferOffset { buffer, offset } = at;
    let Some(scalar) = trace.resources[buffer].layout.scalar_at(offset) else {
        return Vec::new();
    };
    vec![Reading { number: scalar.read(trace.contents(buffer, pass), offset as usize), defined: true }]
}

/// The part of a store or an atomic that went to a byte offset of its variable.
pub fn writer_of(trace: &Trace, spot: StepLane, offset: u32) -> Input {
    let step = trace.step(spot.step);
    let scalar = match &step.site.kind {
        SiteKind::Atomic(..) => Some(ATOMIC_WRITE),
        SiteKind::Store(access) => {
            let within = trace.address(&step, spot.lane).and_then(|start| offset.checked_sub(start));
            within.and_then(|within| scalar_at_offset(&access.layout, within))
        }
        _ => None,
    };
    Input::Value { spot, scalar, steers: false }
}

/// Where the value came from that a pass finds at a byte offset of a buffer.
pub fn written_before(trace: &Trace, buffer: ResourceId, offset: u32, pass: PassId) -> Input {
    let at = BufferOffset { buffer, offset };
    match trace.writer_before(at, pass) {
        Writer::Step { write, place } => writer_of(trace, write, place.offset),
        Writer::Unrecorded => Input::Unrecorded { at, pass },
        Writer::FirstContents(place) => Input::Given(place),
        Writer::Scenario => Input::Set { at, pass },
    }
}
