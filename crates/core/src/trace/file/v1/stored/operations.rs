//! How version 1 stores wave operations, atomics and barriers.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum WaveOp {
    Elect,
    All,
    Any,
    AllEqual,
    QuadAll,
    QuadAny,
    Ballot,
    Match,
    MatrixMultiplyAdd,
    InverseBallot,
    BallotBitExtract,
    BallotBitCount(Scan),
    BallotFindLsb,
    BallotFindMsb,
    Shuffle(Shuffle),
    Arithmetic(Operator, Scan, Group),
}

#[derive(Serialize, Deserialize)]
pub enum Shuffle {
    BroadcastFirst,
    Broadcast,
    Index,
    Up,
    Down,
    Xor,
    Rotate { cluster: Option<u32> },
    QuadBroadcast,
    QuadSwap,
}

#[derive(Serialize, Deserialize)]
pub enum Operator {
    Add,
    Mul,
    Min { signed: bool },
    Max { signed: bool },
    And,
    Or,
    Xor,
}

#[derive(Serialize, Deserialize)]
pub enum Scan {
    Reduce,
    Inclusive,
    Exclusive,
}

#[derive(Serialize, Deserialize)]
pub enum Group {
    Wave,
    Cluster(u32),
    Partition,
}

#[derive(Serialize, Deserialize)]
pub struct Atomic {
    pub op: AtomicOp,
    pub ordering: Ordering,
    #[serde(default)]
    pub on_failure: Option<Ordering>,
}

#[derive(Serialize, Deserialize)]
pub enum AtomicOp {
    Load,
    Store,
    Exchange,
    CompareExchange,
    Sub,
    Apply(Operator),
}

#[derive(Serialize, Deserialize)]
pub struct Barrier {
    pub waits_for: Option<Reach>,
    pub ordering: Ordering,
}

#[derive(Serialize, Deserialize)]
pub struct Ordering {
    pub reach: Reach,
    pub acquire: bool,
    pub release: bool,
    pub shared: bool,
    pub buffers: bool,
    #[serde(default)]
    pub images: bool,
    #[serde(default)]
    pub makes_available: bool,
    #[serde(default)]
    pub makes_visible: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Reach {
    Thread,
    Wave,
    Workgroup,
    Device,
}

#[derive(Default, Serialize, Deserialize)]
pub enum Coherence {
    #[default]
    Implicit,
    Private,
    NonPrivate(Reach),
}
