//! Sites: the points in a kernel at which the engines record a step, and what they record there.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::source::{FrameId, Location};
use super::variables::Access;
use crate::base::index::index;
use crate::kernel::atomics::{Atomic, AtomicOp};
use crate::kernel::matrices::MatrixProduct;
use crate::kernel::memory_model::{Barrier, Coherence, Scope};
use crate::kernel::wave::WaveOp;
use crate::values::layout::Layout;

index!(
    /// Sites are numbered in program order, with those of a callee between those of its caller.
    SiteId => Site
);
index!(LoopId => Loop);

/// A point in the kernel that is worth seeing. Each time a wave runs it, the trace gets a step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    pub kind: SiteKind,
    pub at: Location,
    pub frame: FrameId,
    /// The values that each active lane records. The dynamic indices of an access come first.
    pub columns: Vec<Column>,
    /// The sites that its inputs come from.
    pub dependencies: Vec<Dependency>,
    pub coherence: Coherence,
}

impl Site {
    /// The first column with this role.
    pub fn column(&self, role: Role) -> Option<&Column> {
        self.columns.iter().find(|column| column.role == role)
    }

    /// The types of the tiles, if it multiplies some.
    pub fn matrix_product(&self) -> Option<MatrixProduct> {
        MatrixProduct::of(&self.column(Role::Operand)?.layout, &self.column(Role::Value)?.layout)
    }

    /// The number of words that each active lane records.
    pub fn words(&self) -> u32 {
        self.columns.last().map_or(0, |column| column.word + column.layout.words())
    }

    /// Whether a column holds what the site itself produces, as opposed to one of its inputs.
    pub(in crate::kernel) fn produces(&self, column: &Column) -> bool {
        column.role == Role::Value && matches!(self.kind, SiteKind::Wave(_) | SiteKind::Load(_) | SiteKind::Atomic(..))
    }
}

/// What happens at a site.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum SiteKind {
    /// A store to a local that has a name.
    Assign(Access),
    Wave(WaveOp),
    /// A load from shared memory or a buffer. A load from a local has no site.
    Load(Access),
    /// A store to shared memory or a buffer.
    Store(Access),
    Atomic(Atomic, Access),
    Barrier(Barrier),
    /// A two-way branch: an `if`, or the test of a loop.
    Branch,
    Switch,
    /// A call, with the frame of the callee.
    Call(FrameId),
    Return,
}

impl SiteKind {
    /// Its name in reports.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Assign(_) => "assign",
            Self::Wave(_) => "wave",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::Atomic(..) => "atomic",
            Self::Barrier(_) => "barrier",
            Self::Branch | Self::Switch => "branch",
            Self::Call(_) => "call",
            Self::Return => "return",
        }
    }

    /// The part of a variable that the site reads or writes.
    pub fn access(&self) -> Option<&Access> {
        match self {
            Self::Assign(access) | Self::Load(access) | Self::Store(access) | Self::Atomic(_, access) => Some(access),
            _ => None,
        }
    }

    /// Its access, if that may change shared memory or a buffer.
    pub fn writes(&self) -> Option<&Access> {
        match self {
            Self::Atomic(Atomic { op: AtomicOp::Load, .. }, _) => None,
            Self::Store(access) | Self::Atomic(_, access) => Some(access),
            _ => None,
        }
    }

    #[inline]
    pub fn is_workgroup_barrier(&self) -> bool {
        matches!(self, Self::Barrier(Barrier { waits_for: Some(Scope::Workgroup), .. }))
    }
}

/// One value that a site records for each active lane.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Column {
    pub role: Role,
    pub layout: Arc<Layout>,
    /// The position of its first word among the words that a lane records at the site.
    pub word: u32,
}

/// What a column means to its site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// A dynamic index of an access.
    Index,
    /// The data that goes into a wave operation or an atomic.
    Operand,
    /// What steers that operation: a lane number, a distance, a partition mask or a value to compare with.
    Argument,
    /// What is assigned, loaded, stored, returned or branched on, or the result of an operation.
    Value,
}

/// One input of a site, as a use-def chain: the input comes from whichever of `sites` the same lane ran last.
///
/// ```text
/// var x = 1u;              // site 0
/// if odd { x = 2u; }       // sites 1 and 2
/// let y = x + 5u;          // site 3 has one dependency, a strict one on the sites 0 and 2
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dependency {
    /// The definitions that may reach the use.
    pub sites: Vec<SiteId>,
    pub kind: DependencyKind,
}

/// How a value depends on an input.
///
/// The kinds go from the closest to the most distant, so a chain of dependencies has the greatest kind in the chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum DependencyKind {
    /// The value is the input, unchanged.
    Copy,
    /// The value is undefined whenever the input is, as `a + b` is.
    Strict,
    /// The value may depend on the input, but need not: a select ignores one side, and `a & 0` ignores `a`.
    NonStrict,
    /// The input picks the address or the lane that the value comes from or goes to.
    Steering,
}

/// A loop of the source.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Loop {
    pub at: Location,
    /// The sites inside it, including those of the functions that it calls.
    pub sites: Range<SiteId>,
}
