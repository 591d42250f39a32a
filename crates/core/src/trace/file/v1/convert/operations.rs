//! Converts wave operations, atomics and barriers.

use super::stored;
use crate::kernel::{Atomic, AtomicOp, Barrier, Coherence, Group, MemoryOrder, Operator, Scan, Scope, Shuffle, WaveOp};

convert_enum! {
    stored::Scan = Scan;
    stored::Scan::Reduce = Scan::Reduce,
    stored::Scan::Inclusive = Scan::Inclusive,
    stored::Scan::Exclusive = Scan::Exclusive,
}

convert_enum! {
    stored::Reach = Scope;
    stored::Reach::Thread = Scope::Thread,
    stored::Reach::Wave = Scope::Wave,
    stored::Reach::Workgroup = Scope::Workgroup,
    stored::Reach::Device = Scope::Device,
}

impl From<WaveOp> for stored::WaveOp {
    fn from(op: WaveOp) -> Self {
        match op {
            WaveOp::Elect => Self::Elect,
            WaveOp::All => Self::All,
            WaveOp::Any => Self::Any,
            WaveOp::AllEqual => Self::AllEqual,
            WaveOp::QuadAll => Self::QuadAll,
            WaveOp::QuadAny => Self::QuadAny,
            WaveOp::Ballot => Self::Ballot,
            WaveOp::Match => Self::Match,
            WaveOp::MatrixMultiplyAdd => Self::MatrixMultiplyAdd,
            WaveOp::InverseBallot => Self::InverseBallot,
            WaveOp::BallotBitExtract => Self::BallotBitExtract,
            WaveOp::BallotBitCount(scan) => Self::BallotBitCount(scan.into()),
            WaveOp::BallotFindLsb => Self::BallotFindLsb,
            WaveOp::BallotFindMsb => Self::BallotFindMsb,
            WaveOp::Shuffle(shuffle) => Self::Shuffle(shuffle.into()),
            WaveOp::Arithmetic(operator, scan, group) => Self::Arithmetic(operator.into(), scan.into(), group.into()),
        }
    }
}

impl From<stored::WaveOp> for WaveOp {
    fn from(op: stored::WaveOp) -> Self {
        match op {
            stored::WaveOp::Elect => Self::Elect,
            stored::WaveOp::All => Self::All,
            stored::WaveOp::Any => Self::Any,
            stored::WaveOp::AllEqual => Self::AllEqual,
            stored::WaveOp::QuadAll => Self::QuadAll,
            stored::WaveOp::QuadAny => Self::QuadAny,
            stored::WaveOp::Ballot => Self::Ballot,
            stored::WaveOp::Match => Self::Match,
            stored::WaveOp::MatrixMultiplyAdd => Self::MatrixMultiplyAdd,
            stored::WaveOp::InverseBallot => Self::InverseBallot,
            stored::WaveOp::BallotBitExtract => Self::BallotBitExtract,
            stored::WaveOp::BallotBitCount(scan) => Self::BallotBitCount(scan.into()),
            stored::WaveOp::BallotFindLsb => Self::BallotFindLsb,
            stored::WaveOp::BallotFindMsb => Self::BallotFindMsb,
            stored::WaveOp::Shuffle(shuffle) => Self::Shuffle(shuffle.into()),
            stored::WaveOp::Arithmetic(operator, scan, group) => {
                Self::Arithmetic(operator.into(), scan.into(), group.into())
            }
        }
    }
}

impl From<Shuffle> for stored::Shuffle {
    fn from(shuffle: Shuffle) -> Self {
        match shuffle {
            Shuffle::BroadcastFirst => Self::BroadcastFirst,
            Shuffle::Broadcast => Self::Broadcast,
            Shuffle::Index => Self::Index,
            Shuffle::Up => Self::Up,
            Shuffle::Down => Self::Down,
            Shuffle::Xor => Self::Xor,
            Shuffle::Rotate { cluster } => Self::Rotate { cluster },
            Shuffle::QuadBroadcast => Self::QuadBroadcast,
            Shuffle::QuadSwap => Self::QuadSwap,
        }
    }
}

impl From<stored::Shuffle> for Shuffle {
    fn from(shuffle: stored::Shuffle) -> Self {
        match shuffle {
            stored::Shuffle::BroadcastFirst => Self::BroadcastFirst,
            stored::Shuffle::Broadcast => Self::Broadcast,
            stored::Shuffle::Index => Self::Index,
            stored::Shuffle::Up => Self::Up,
            stored::Shuffle::Down => Self::Down,
            stored::Shuffle::Xor => Self::Xor,
            stored::Shuffle::Rotate { cluster } => Self::Rotate { cluster },
            stored::Shuffle::QuadBroadcast => Self::QuadBroadcast,
            stored::Shuffle::QuadSwap => Self::QuadSwap,
        }
    }
}

impl From<Operator> for stored::Operator {
    fn from(operator: Operator) -> Self {
        match operator {
            Operator::Add => Self::Add,
            Operator::Mul => Self::Mul,
            Operator::Min { signed } => Self::Min { signed },
            Operator::Max { signed } => Self::Max { signed },
            Operator::And => Self::And,
            Operator::Or => Self::Or,
            Operator::Xor => Self::Xor,
        }
    }
}

impl From<stored::Operator> for Operator {
    fn from(operator: stored::Operator) -> Self {
        match operator {
            stored::Operator::Add => Self::Add,
            stored::Operator::Mul => Self::Mul,
            stored::Operator::Min { signed } => Self::Min { signed },
            stored::Operator::Max { signed } => Self::Max { signed },
            stored::Operator::And => Self::And,
            stored::Operator::Or => Self::Or,
            stored::Operator::Xor => Self::Xor,
        }
    }
}

impl From<Group> for stored::Group {
    fn from(group: Group) -> Self {
        match group {
            Group::Wave => Self::Wave,
            Group::Cluster(size) => Self::Cluster(size),
            Group::Partition => Self::Partition,
        }
    }
}

impl From<stored::Group> for Group {
    fn from(group: stored::Group) -> Self {
        match group {
            stored::Group::Wave => Self::Wave,
            stored::Group::Cluster(size) => Self::Cluster(size),
            stored::Group::Partition => Self::Partition,
        }
    }
}

impl From<Atomic> for stored::Atomic {
    fn from(atomic: Atomic) -> Self {
        Self {
            op: atomic.op.into(),
            ordering: atomic.ordering.into(),
            on_failure: atomic.on_failure.map(stored::Ordering::from),
        }
    }
}

impl From<stored::Atomic> for Atomic {
    fn from(atomic: stored::Atomic) -> Self {
        Self {
            op: atomic.op.into(),
            ordering: atomic.ordering.into(),
            on_failure: atomic.on_failure.map(MemoryOrder::from),
        }
    }
}

impl From<AtomicOp> for stored::AtomicOp {
    fn from(op: AtomicOp) -> Self {
        match op {
            AtomicOp::Load => Self::Load,
            AtomicOp::Store => Self::Store,
            AtomicOp::Exchange => Self::Exchange,
            AtomicOp::CompareExchange => Self::CompareExchange,
            AtomicOp::Sub => Self::Sub,
            AtomicOp::Apply(operator) => Self::Apply(operator.into()),
        }
    }
}

impl From<stored::AtomicOp> for AtomicOp {
    fn from(op: stored::AtomicOp) -> Self {
        match op {
            stored::AtomicOp::Load => Self::Load,
            stored::AtomicOp::Store => Self::Store,
            stored::AtomicOp::Exchange => Self::Exchange,
            stored::AtomicOp::CompareExchange => Self::CompareExchange,
            stored::AtomicOp::Sub => Self::Sub,
            stored::AtomicOp::Apply(operator) => Self::Apply(operator.into()),
        }
    }
}

impl From<Barrier> for stored::Barrier {
    fn from(barrier: Barrier) -> Self {
        Self { waits_for: barrier.waits_for.map(stored::Reach::from), ordering: barrier.ordering.into() }
    }
}

impl From<stored::Barrier> for Barrier {
    fn from(barrier: stored::Barrier) -> Self {
        Self { waits_for: barrier.waits_for.map(Scope::from), ordering: barrier.ordering.into() }
    }
}

impl From<MemoryOrder> for stored::Ordering {
    fn from(ordering: MemoryOrder) -> Self {
        Self {
            reach: ordering.scope.into(),
            acquire: ordering.acquire,
            release: ordering.release,
            shared: ordering.shared,
            buffers: ordering.buffers,
            images: ordering.images,
            makes_available: ordering.makes_available,
            makes_visible: ordering.makes_visible,
        }
    }
}

impl From<stored::Ordering> for MemoryOrder {
    fn from(ordering: stored::Ordering) -> Self {
        Self {
            scope: ordering.reach.into(),
            acquire: ordering.acquire,
            release: ordering.release,
            shared: ordering.shared,
            buffers: ordering.buffers,
            images: ordering.images,
            makes_available: ordering.makes_available,
            makes_visible: ordering.makes_visible,
        }
    }
}

impl From<Coherence> for stored::Coherence {
    fn from(coherence: Coherence) -> Self {
        match coherence {
            Coherence::Implicit => Self::Implicit,
            Coherence::Private => Self::Private,
            Coherence::NonPrivate(scope) => Self::NonPrivate(scope.into()),
        }
    }
}

impl From<stored::Coherence> for Coherence {
    fn from(coherence: stored::Coherence) -> Self {
        match coherence {
            stored::Coherence::Implicit => Self::Implicit,
            stored::Coherence::Private => Self::Private,
            stored::Coherence::NonPrivate(scope) => Self::NonPrivate(scope.into()),
        }
    }
}
