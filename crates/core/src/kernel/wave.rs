//! Wave operations: their names, and which lanes each lane's result comes from.

use serde::{Deserialize, Serialize};

use super::operator::Operator;
use crate::values::lanes::{Lane, LaneMask};

pub const QUAD_LANES: u32 = 4;

/// An operation across the lanes of a wave, or on a ballot mask. In SPIR-V these are the `OpGroupNonUniform*` family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum WaveOp {
    /// True in the lowest active lane only.
    Elect,
    All,
    Any,
    AllEqual,
    QuadAll,
    QuadAny,
    /// The mask of the active lanes whose operand is true.
    Ballot,
    /// The mask of the active lanes that hold the same value as this one.
    Match,
    /// The lane's own bit of a mask.
    InverseBallot,
    /// The bit of a mask that the argument names.
    BallotBitExtract,
    BallotBitCount(Scan),
    BallotFindLsb,
    BallotFindMsb,
    Shuffle(Shuffle),
    /// A reduction or a scan.
    Arithmetic(Operator, Scan, Group),
    /// `a × b + c` on cooperative matrices. The operand is a struct of the three.
    MatrixMultiplyAdd,
}

impl WaveOp {
    /// Its name in reports, such as `shuffle_up` or `partitioned_exclusive_add`.
    pub fn name(self) -> String {
        match self {
            Self::Elect => "elect".into(),
            Self::All => "all".into(),
            Self::Any => "any".into(),
            Self::AllEqual => "all_equal".into(),
            Self::QuadAll => "quad_all".into(),
            Self::QuadAny => "quad_any".into(),
            Self::Ballot => "ballot".into(),
            Self::Match => "match".into(),
            Self::MatrixMultiplyAdd => "matrix_multiply_add".into(),
            Self::InverseBallot => "inverse_ballot".into(),
            Self::BallotBitExtract => "ballot_bit_extract".into(),
            Self::BallotBitCount(scan) => format!("ballot_{}bit_count", scan.prefix()),
            Self::BallotFindLsb => "ballot_find_lsb".into(),
            Self::BallotFindMsb => "ballot_find_msb".into(),
            Self::Shuffle(shuffle) => shuffle.name().into(),
            Self::Arithmetic(operator, scan, group) => {
                format!("{}{}{}", group.prefix(), scan.prefix(), operator.name())
            }
        }
    }

    /// The active lanes that work together with `lane`, or `None` if the operation does not gather many lanes.
    ///
    /// Only a partitioned operation uses `partition_mask`, which is the argument that `lane` gave it.
    pub fn group(self, lane: Lane, partition_mask: LaneMask, active: LaneMask) -> Option<LaneMask> {
        let lanes = match self {
            Self::All | Self::Any | Self::AllEqual | Self::Ballot | Self::Match => LaneMask::ALL,
            Self::Arithmetic(_, _, Group::Wave) => LaneMask::ALL,
            Self::Arithmetic(_, _, Group::Cluster(size)) => cluster_of(lane, size),
            Self::Arithmetic(_, _, Group::Partition) => partition_mask,
            Self::QuadAll | Self::QuadAny => cluster_of(lane, QUAD_LANES),
            _ => return None,
        };
        Some(lanes & active)
    }

    /// The lanes of [`Self::group`] whose operands make up the result of `lane`. A scan leaves out the later ones.
    pub fn contributors(self, lane: Lane, partition_mask: LaneMask, active: LaneMask) -> Option<LaneMask> {
        let group = self.group(lane, partition_mask, active)?;
        match self {
            Self::Arithmetic(_, scan, _) => Some(group & scan.lanes(lane)),
            _ => Some(group),
        }
    }
}

/// The aligned range of `size` lanes that `lane` is in.
fn cluster_of(Lane(lane): Lane, size: u32) -> LaneMask {
    let LaneMask(first_cluster) = LaneMask::first(size);
    LaneMask(first_cluster << (lane / size * size))
}

/// Which lanes of its group go into a lane's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scan {
    /// All of them.
    Reduce,
    /// The lane itself and those below it.
    Inclusive,
    /// Only those below it.
    Exclusive,
}

impl Scan {
    /// The lanes that go into the result of `lane`, if they are active and in its group.
    pub fn lanes(self, Lane(lane): Lane) -> LaneMask {
        match self {
            Self::Reduce => LaneMask::ALL,
            Self::Inclusive => LaneMask::first(lane + 1),
            Self::Exclusive => LaneMask::first(lane),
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

/// The lanes that work together in a reduction or a scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Group {
    /// The whole wave.
    Wave,
    /// Each aligned range of this many lanes.
    Cluster(u32),
    /// Each part of a partition. A lane's argument is the mask of its part.
    Partition,
}

impl Group {
    fn prefix(self) -> &'static str {
        match self {
            Self::Wave => "",
            Self::Cluster(_) => "clustered_",
            Self::Partition => "partitioned_",
        }
    }
}

/// A wave operation in which each lane reads the operand of one lane, its source lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Shuffle {
    /// Reads the lowest active lane.
    BroadcastFirst,
    /// Reads lane `argument`, which must be the same in all lanes.
    Broadcast,
    /// Reads lane `argument`.
    Index,
    /// Reads lane `lane - argument`.
    Up,
    /// Reads lane `lane + argument`.
    Down,
    /// Reads lane `lane ^ argument`.
    Xor,
    /// Reads lane `lane + argument`, wrapping around within the cluster, or within the wave if there is none.
    Rotate { cluster: Option<u32> },
    /// Reads lane `argument` of the same quad.
    QuadBroadcast,
    /// Reads a neighbour in the quad. The argument is 0 for horizontal, 1 for vertical and 2 for diagonal.
    QuadSwap,
}

impl Shuffle {
    /// A lane number that is outside every wave.
    const NO_LANE: i64 = -1;

    fn name(self) -> &'static str {
        match self {
            Self::BroadcastFirst => "broadcast_first",
            Self::Broadcast => "broadcast",
            Self::Index => "shuffle",
            Self::Up => "shuffle_up",
            Self::Down => "shuffle_down",
            Self::Xor => "shuffle_xor",
            Self::Rotate { cluster: None } => "rotate",
            Self::Rotate { cluster: Some(_) } => "clustered_rotate",
            Self::QuadBroadcast => "quad_broadcast",
            Self::QuadSwap => "quad_swap",
        }
    }

    /// The number of the lane that `lane` asks for. That lane may be inactive, negative, or past the end of the wave.
    pub fn requested_lane(self, Lane(lane): Lane, argument: u32, active: LaneMask, wave_size: u32) -> i64 {
        let lane = i64::from(lane);
        let signed_argument = i64::from(argument.cast_signed());
        let argument = i64::from(argument);
        let quad_lanes = i64::from(QUAD_LANES);
        match self {
            Self::BroadcastFirst => active.lowest().map_or(Self::NO_LANE, |Lane(first)| first.into()),
            Self::Broadcast | Self::Index => signed_argument,
            Self::Up => lane - argument,
            Self::Down => lane + argument,
            Self::Xor => lane ^ argument,
            Self::Rotate { cluster } => {
                let low_bits = i64::from(cluster.unwrap_or(wave_size)) - 1;
                (lane & !low_bits) | ((lane + argument) & low_bits)
            }
            Self::QuadBroadcast if argument < quad_lanes => lane / quad_lanes * quad_lanes + argument,
            Self::QuadBroadcast => Self::NO_LANE,
            Self::QuadSwap => lane ^ (argument + 1),
        }
    }

    /// The lane that `lane` reads, or `None` if it asks for one that is not active.
    pub fn source(self, lane: Lane, argument: u32, active: LaneMask, wave_size: u32) -> Option<Lane> {
        let requested = self.requested_lane(lane, argument, active, wave_size);
        let source = Lane(u32::try_from(requested).ok()?);
        active.has(source).then_some(source)
    }
}
