//! Wave operations and atomics: their names, and which lanes feed which.

use serde::{Deserialize, Serialize};

use crate::values::lanes::{Lane, LaneMask};
use crate::values::scalar::{Scalar, ScalarKind};

/// How two values become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operator {
    Add,
    Mul,
    /// Signed for integers if the flag is set; SPIR-V takes that from the instruction, not the type.
    Min {
        signed: bool,
    },
    Max {
        signed: bool,
    },
    And,
    Or,
    Xor,
}

impl Operator {
    pub fn name(self) -> &'static str {
        match self {
            Self::Add => "add",
            Self::Mul => "mul",
            Self::Min { .. } => "min",
            Self::Max { .. } => "max",
            Self::And => "and",
            Self::Or => "or",
            Self::Xor => "xor",
        }
    }

    /// The value that changes nothing.
    pub fn identity(self, scalar: Scalar) -> u64 {
        let all = scalar.mask();
        match (scalar.kind, self) {
            (ScalarKind::Float, Self::Mul) => scalar.encode_float(1.0),
            (ScalarKind::Float, Self::Min { .. }) => scalar.encode_float(f64::INFINITY),
            (ScalarKind::Float, Self::Max { .. }) => scalar.encode_float(f64::NEG_INFINITY),
            (ScalarKind::Bool, Self::And) | (_, Self::Mul) => 1,
            (_, Self::Min { signed: true }) => all >> 1,
            (_, Self::Max { signed: true }) => all ^ all >> 1,
            (_, Self::Min { signed: false } | Self::And) => all,
            _ => 0,
        }
    }

    pub fn apply(self, scalar: Scalar, a: u64, b: u64) -> u64 {
        if scalar.kind == ScalarKind::Float {
            let (a, b) = (scalar.decode_float(a), scalar.decode_float(b));
            return scalar.encode_float(match self {
                Self::Mul => a * b,
                Self::Min { .. } => a.min(b),
                Self::Max { .. } => a.max(b),
                _ => a + b,
            });
        }
        let less = |signed: bool| if signed { scalar.sign_extend(a) < scalar.sign_extend(b) } else { a < b };
        let result = match self {
            Self::Add => a.wrapping_add(b),
            Self::Mul => a.wrapping_mul(b),
            Self::Min { signed } if less(signed) => a,
            Self::Max { signed } if !less(signed) => a,
            Self::Min { .. } | Self::Max { .. } => b,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
        };
        result & scalar.mask()
    }
}

/// Which lanes of its group go into a lane's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scan {
    Reduce,
    Inclusive,
    Exclusive,
}

impl Scan {
    pub fn lanes(self, lane: Lane) -> LaneMask {
        match self {
            Self::Reduce => LaneMask::ALL,
            Self::Inclusive => LaneMask::first(lane.0 + 1),
            Self::Exclusive => LaneMask::first(lane.0),
        }
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::Reduce => "",
            Self::Inclusive => "inclusive_",
            Self::Exclusive => "exclusive_",
        }
    }
}

/// The lanes that work together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Group {
    Wave,
    /// Aligned runs of so many lanes.
    Cluster(u32),
    /// Each lane's argument is the mask of its part.
    Partition,
}

/// A wave operation in which each lane reads one other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Shuffle {
    BroadcastFirst,
    Broadcast,
    Index,
    Up,
    Down,
    Xor,
    Rotate {
        cluster: Option<u32>,
    },
    QuadBroadcast,
    /// The argument is 0 for horizontal, 1 for vertical and 2 for diagonal.
    QuadSwap,
}

impl Shuffle {
    /// The lane that `lane` asks for. It may be off, or outside the wave.
    pub fn wanted(self, lane: Lane, argument: u32, active: LaneMask, wave_size: u32) -> i64 {
        let (lane, signed, argument) = (i64::from(lane.0), i64::from(argument as i32), i64::from(argument));
        match self {
            Self::BroadcastFirst => active.lowest().map_or(-1, |first| first.0.into()),
            Self::Broadcast | Self::Index => signed,
            Self::Up => lane - argument,
            Self::Down => lane + argument,
            Self::Xor => lane ^ argument,
            Self::Rotate { cluster } => {
                let last = i64::from(cluster.unwrap_or(wave_size)) - 1;
                lane & !last | (lane + argument) & last
            }
            Self::QuadBroadcast if argument < 4 => lane & !3 | argument,
            Self::QuadBroadcast => -1,
            Self::QuadSwap => lane ^ (argument + 1),
        }
    }

    /// The active lane that `lane` reads, if there is one.
    pub fn source(self, lane: Lane, argument: u32, active: LaneMask, wave_size: u32) -> Option<Lane> {
        u32::try_from(self.wanted(lane, argument, active, wave_size))
            .ok()
            .map(Lane)
            .filter(|&source| active.has(source))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum WaveOp {
    Elect,
    All,
    Any,
    AllEqual,
    QuadAll,
    QuadAny,
    Ballot,
    /// The mask of the lanes that hold the same value.
    Match,
    InverseBallot,
    BallotBitExtract,
    BallotBitCount(Scan),
    BallotFindLsb,
    BallotFindMsb,
    Shuffle(Shuffle),
    Arithmetic(Operator, Scan, Group),
}

impl WaveOp {
    pub fn name(self) -> String {
        let fixed = match self {
            Self::Elect => "elect",
            Self::All => "all",
            Self::Any => "any",
            Self::AllEqual => "all_equal",
            Self::QuadAll => "quad_all",
            Self::QuadAny => "quad_any",
            Self::Ballot => "ballot",
            Self::Match => "match",
            Self::InverseBallot => "inverse_ballot",
            Self::BallotBitExtract => "ballot_bit_extract",
            Self::BallotFindLsb => "ballot_find_lsb",
            Self::BallotFindMsb => "ballot_find_msb",
            Self::Shuffle(Shuffle::BroadcastFirst) => "broadcast_first",
            Self::Shuffle(Shuffle::Broadcast) => "broadcast",
            Self::Shuffle(Shuffle::Index) => "shuffle",
            Self::Shuffle(Shuffle::Up) => "shuffle_up",
            Self::Shuffle(Shuffle::Down) => "shuffle_down",
            Self::Shuffle(Shuffle::Xor) => "shuffle_xor",
            Self::Shuffle(Shuffle::Rotate { cluster: None }) => "rotate",
            Self::Shuffle(Shuffle::Rotate { .. }) => "clustered_rotate",
            Self::Shuffle(Shuffle::QuadBroadcast) => "quad_broadcast",
            Self::Shuffle(Shuffle::QuadSwap) => "quad_swap",
            Self::BallotBitCount(scan) => return format!("ballot_{}bit_count", scan.prefix()),
            Self::Arithmetic(operator, scan, group) => {
                let group = match group {
                    Group::Wave => "",
                    Group::Cluster(_) => "clustered_",
                    Group::Partition => "partitioned_",
                };
                return format!("{group}{}{}", scan.prefix(), operator.name());
            }
        };
        fixed.into()
    }

    /// The lanes that `lane` works with, for an operation that gathers many. `part` is its partition mask.
    pub fn group(self, lane: Lane, part: LaneMask, active: LaneMask) -> Option<LaneMask> {
        let cluster = |size: u32| LaneMask(LaneMask::first(size).0 << (lane.0 / size * size));
        let lanes = match self {
            Self::All | Self::Any | Self::AllEqual | Self::Ballot | Self::Match => LaneMask::ALL,
            Self::Arithmetic(_, _, Group::Wave) => LaneMask::ALL,
            Self::Arithmetic(_, _, Group::Cluster(size)) => cluster(size),
            Self::Arithmetic(_, _, Group::Partition) => part,
            Self::QuadAll | Self::QuadAny => cluster(4),
            _ => return None,
        };
        Some(lanes & active)
    }

    /// The lanes of [`Self::group`] whose operands make up the result of `lane`.
    pub fn contributors(self, lane: Lane, part: LaneMask, active: LaneMask) -> Option<LaneMask> {
        let scan = if let Self::Arithmetic(_, scan, _) = self { scan } else { Scan::Reduce };
        Some(self.group(lane, part, active)? & scan.lanes(lane))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AtomicOp {
    Load,
    Store,
    Exchange,
    CompareExchange,
    Sub,
    Apply(Operator),
}

impl AtomicOp {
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

    /// What memory holds afterwards.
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
