//! Atomic operations, and what each leaves in memory.

use serde::{Deserialize, Serialize};

use super::memory_model::MemoryOrder;
use super::operator::Operator;
use crate::values::scalar::Scalar;

/// An atomic operation together with its memory semantics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Atomic {
    pub op: AtomicOp,
    pub ordering: MemoryOrder,
    /// The semantics that a compare-exchange has instead when its comparison fails.
    pub on_failure: Option<MemoryOrder>,
}

/// What an atomic does to its location. All but `Store` return the value that was there before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AtomicOp {
    Load,
    Store,
    Exchange,
    CompareExchange,
    Sub,
    /// Combines the old value with the operand, as an atomic add or an atomic min does.
    Apply(Operator),
}

impl AtomicOp {
    /// Its name in reports, where it follows `atomic_`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Load => "load",
            Self::Store => "store",
            Self::Exchange => "exchange",
            Self::CompareExchange => "compare_exchange",
            Self::Sub => "sub",
            Self::Apply(operator) => operator.name(),
        }
    }

    /// What a location that held `old` holds afterwards. Only a compare-exchange uses the `comparator`.
    pub fn apply(self, scalar: Scalar, old: u64, operand: u64, comparator: u64) -> u64 {
        match self {
            Self::Load => old,
            Self::CompareExchange if old != comparator => old,
            Self::Store | Self::Exchange | Self::CompareExchange => operand,
            Self::Sub => old.wrapping_sub(operand) & scalar.mask(),
            Self::Apply(operator) => operator.apply(scalar, old, operand),
        }
    }
}
