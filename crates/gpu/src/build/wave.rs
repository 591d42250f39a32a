//! Writes wave operations with the device's own instructions, and decides which ones must be emulated instead.

use lanescope_core::kernel::{Group, MatrixProduct, Operator, Scan, Scope, Shuffle, ValueId, WaveOp};
use lanescope_core::values::layout::Layout;
use lanescope_core::values::scalar::ScalarKind;
use rspirv::spirv::{Capability, GroupOperation, Op, Word};

use super::builder::Builder;
use super::control_flow::TypedId;
use super::types::component_scalar;
use super::values::Operand;
use crate::capabilities::Feature;

/// A ballot is a vector of this many words, whatever the size of the wave.
pub const BALLOT_WORDS: u32 = 4;

pub const QUAD_LANES: u32 = 4;

impl Builder<'_> {
    /// Writes a wave operation whose result has the type `layout`. The operand is the data that goes in, and the
    /// argument steers it: a lane, a distance or the mask of a partition.
    pub fn wave_op(
        &mut self,
        op: WaveOp,
        operand: Option<ValueId>,
        argument: Option<ValueId>,
        layout: &Layout,
    ) -> Word {
        if let Some(operand) = operand
            && let Some(product) = MatrixProduct::of(self.layout_of(operand), layout)
        {
            return self.multiply_tiles(operand, product, layout);
        }
        let ty = self.value_type(layout);
        let operand = operand.map(|value| Operand { id: self.id_of(value), layout: self.layout_of(value) });
        let is_argument_constant = argument.is_some_and(|value| self.kernel.values[value].constant.is_some());
        let argument = argument.map(|value| self.wave_argument(op, value));

        // Before SPIR-V 1.5, the lane of either broadcast must be a constant.
        let needs_emulation = op == WaveOp::Shuffle(Shuffle::QuadBroadcast) && !is_argument_constant;
        if needs_emulation || !self.is_native(op) {
            return self.emulate(op, operand, argument, layout);
        }
        let needs_shuffle = op == WaveOp::Shuffle(Shuffle::Broadcast) && !is_argument_constant;
        let op = if needs_shuffle { WaveOp::Shuffle(Shuffle::Index) } else { op };

        self.declare_wave_capabilities(op);
        let mut operands = Vec::new();
        if let Some(group_operation) = group_operation(op) {
            operands.push(group_operation as u32);
        }
        operands.extend(operand.map(|operand| operand.id));
        operands.extend(argument.map(|argument| argument.id));
        if let Some(size) = cluster_size(op) {
            operands.push(self.asm.uint_constant(size));
        }

        let opcode = wave_opcode(op, component_scalar(layout).kind);
        // This is the only one of them that takes no scope.
        if opcode == Op::GroupNonUniformPartitionEXT {
            return self.asm.op(opcode, ty, &operands);
        }
        self.subgroup_op(opcode, ty, &operands)
    }

    /// The mask of a partition is passed as it is. A lane or a distance must be unsigned.
    fn wave_argument(&mut self, op: WaveOp, argument: ValueId) -> TypedId {
        match op {
            WaveOp::Arithmetic(..) => TypedId { id: self.id_of(argument), ty: self.type_of(argument) },
            _ => TypedId { id: self.as_uint(argument), ty: self.asm.uint_type() },
        }
    }

    /// Writes an instruction whose first operand is the subgroup scope.
    pub fn subgroup_op(&mut self, op: Op, ty: Word, operands: &[Word]) -> Word {
        let scope = self.scope_constant(Scope::Wave);
        self.asm.op(op, ty, &[&[scope], operands].concat())
    }

    /// The ballot of the active lanes.
    pub fn active_mask(&mut self) -> Word {
        let always = self.asm.true_constant();
        let ballot_type = self.asm.uint_vector_type(BALLOT_WORDS);
        self.asm.add_capability(Capability::GroupNonUniformBallot);
        self.subgroup_op(Op::GroupNonUniformBallot, ballot_type, &[always])
    }

    /// Whether the device has an instruction for the operation that is safe to use.
    fn is_native(&self, op: WaveOp) -> bool {
        if cluster_size(op).is_some_and(|size| size > self.device.min_wave_size()) {
            return false;
        }
        match op {
            // wgpu's SPIR-V front end cannot read an election, and refuses the capability of the quad operations.
            WaveOp::Elect | WaveOp::Shuffle(Shuffle::QuadBroadcast | Shuffle::QuadSwap) => !self.is_portable(),
            WaveOp::QuadAll | WaveOp::QuadAny => false,
            WaveOp::Match | WaveOp::Arithmetic(_, _, Group::Partition) => self.device.has(Feature::Partitioned),
            WaveOp::Arithmetic(_, _, Group::Cluster(_)) => self.device.has(Feature::Clustered),
            WaveOp::Shuffle(Shuffle::Rotate { .. }) => self.device.has(Feature::Rotate),
            WaveOp::Shuffle(Shuffle::BroadcastFirst) => true,
            // Old lavapipe crashes on a shuffle from a lane outside the wave.
            WaveOp::Shuffle(_) => !self.device.is_lavapipe(),
            _ => true,
        }
    }

    fn declare_wave_capabilities(&mut self, op: WaveOp) {
        self.asm.add_capability(wave_capability(op));
        match op {
            WaveOp::Match | WaveOp::Arithmetic(_, _, Group::Partition) => {
                self.asm.add_capability(Capability::GroupNonUniformPartitionedEXT);
                self.asm.add_extension("SPV_NV_shader_subgroup_partitioned");
            }
            WaveOp::Arithmetic(_, _, Group::Cluster(_)) => {
                self.asm.add_capability(Capability::GroupNonUniformClustered);
            }
            WaveOp::Shuffle(Shuffle::Rotate { .. }) => self.asm.add_extension("SPV_KHR_subgroup_rotate"),
            _ => {}
        }
    }
}

/// The size of the clusters of a clustered reduction or rotation.
pub fn cluster_size(op: WaveOp) -> Option<u32> {
    match op {
        WaveOp::Arithmetic(_, _, Group::Cluster(size)) => Some(size),
        WaveOp::Shuffle(Shuffle::Rotate { cluster }) => cluster,
        _ => None,
    }
}

/// The operand that says which lanes go into each result, for the instructions that have it.
fn group_operation(op: WaveOp) -> Option<GroupOperation> {
    let (group, scan) = match op {
        WaveOp::BallotBitCount(scan) => (Group::Wave, scan),
        WaveOp::Arithmetic(_, scan, group) => (group, scan),
        _ => return None,
    };
    Some(match (group, scan) {
        (Group::Wave, Scan::Reduce) => GroupOperation::Reduce,
        (Group::Wave, Scan::Inclusive) => GroupOperation::InclusiveScan,
        (Group::Wave, Scan::Exclusive) => GroupOperation::ExclusiveScan,
        (Group::Cluster(_), _) => GroupOperation::ClusteredReduce,
        (Group::Partition, Scan::Reduce) => GroupOperation::PartitionedReduceEXT,
        (Group::Partition, Scan::Inclusive) => GroupOperation::PartitionedInclusiveScanEXT,
        (Group::Partition, Scan::Exclusive) => GroupOperation::PartitionedExclusiveScanEXT,
    })
}

/// The capability that the instruction of an operation needs.
fn wave_capability(op: WaveOp) -> Capability {
    match op {
        WaveOp::Elect => Capability::GroupNonUniform,
        WaveOp::All | WaveOp::Any | WaveOp::AllEqual | WaveOp::QuadAll | WaveOp::QuadAny => {
            Capability::GroupNonUniformVote
        }
        WaveOp::Ballot
        | WaveOp::InverseBallot
        | WaveOp::BallotBitExtract
        | WaveOp::BallotBitCount(_)
        | WaveOp::BallotFindLsb
        | WaveOp::BallotFindMsb
        | WaveOp::Shuffle(Shuffle::BroadcastFirst | Shuffle::Broadcast) => Capability::GroupNonUniformBallot,
        WaveOp::Shuffle(Shuffle::Index | Shuffle::Xor) | WaveOp::MatrixMultiplyAdd => {
            Capability::GroupNonUniformShuffle
        }
        WaveOp::Shuffle(Shuffle::Up | Shuffle::Down) => Capability::GroupNonUniformShuffleRelative,
        WaveOp::Shuffle(Shuffle::QuadBroadcast | Shuffle::QuadSwap) => Capability::GroupNonUniformQuad,
        WaveOp::Shuffle(Shuffle::Rotate { .. }) => Capability::GroupNonUniformRotateKHR,
        WaveOp::Match => Capability::GroupNonUniformPartitionedEXT,
        WaveOp::Arithmetic(..) => Capability::GroupNonUniformArithmetic,
    }
}

/// The instruction of an operation whose result has components of this kind.
fn wave_opcode(op: WaveOp, kind: ScalarKind) -> Op {
    match op {
        WaveOp::Elect => Op::GroupNonUniformElect,
        WaveOp::All => Op::GroupNonUniformAll,
        WaveOp::Any => Op::GroupNonUniformAny,
        WaveOp::AllEqual => Op::GroupNonUniformAllEqual,
        WaveOp::QuadAll | WaveOp::QuadAny | WaveOp::MatrixMultiplyAdd => unreachable!("these are always emulated"),
        WaveOp::Ballot => Op::GroupNonUniformBallot,
        WaveOp::InverseBallot => Op::GroupNonUniformInverseBallot,
        WaveOp::BallotBitExtract => Op::GroupNonUniformBallotBitExtract,
        WaveOp::BallotBitCount(_) => Op::GroupNonUniformBallotBitCount,
        WaveOp::BallotFindLsb => Op::GroupNonUniformBallotFindLSB,
        WaveOp::BallotFindMsb => Op::GroupNonUniformBallotFindMSB,
        WaveOp::Match => Op::GroupNonUniformPartitionEXT,
        WaveOp::Shuffle(Shuffle::BroadcastFirst) => Op::GroupNonUniformBroadcastFirst,
        WaveOp::Shuffle(Shuffle::Broadcast) => Op::GroupNonUniformBroadcast,
        WaveOp::Shuffle(Shuffle::Index) => Op::GroupNonUniformShuffle,
        WaveOp::Shuffle(Shuffle::Xor) => Op::GroupNonUniformShuffleXor,
        WaveOp::Shuffle(Shuffle::Up) => Op::GroupNonUniformShuffleUp,
        WaveOp::Shuffle(Shuffle::Down) => Op::GroupNonUniformShuffleDown,
        WaveOp::Shuffle(Shuffle::QuadBroadcast) => Op::GroupNonUniformQuadBroadcast,
        WaveOp::Shuffle(Shuffle::QuadSwap) => Op::GroupNonUniformQuadSwap,
        WaveOp::Shuffle(Shuffle::Rotate { .. }) => Op::GroupNonUniformRotateKHR,
        WaveOp::Arithmetic(operator, _, _) => arithmetic_opcode(operator, kind),
    }
}

fn arithmetic_opcode(operator: Operator, kind: ScalarKind) -> Op {
    match (operator, kind) {
        (Operator::Add, ScalarKind::Float) => Op::GroupNonUniformFAdd,
        (Operator::Mul, ScalarKind::Float) => Op::GroupNonUniformFMul,
        (Operator::Min { .. }, ScalarKind::Float) => Op::GroupNonUniformFMin,
        (Operator::Max { .. }, ScalarKind::Float) => Op::GroupNonUniformFMax,
        (Operator::And, ScalarKind::Bool) => Op::GroupNonUniformLogicalAnd,
        (Operator::Or, ScalarKind::Bool) => Op::GroupNonUniformLogicalOr,
        (Operator::Xor, ScalarKind::Bool) => Op::GroupNonUniformLogicalXor,
        (Operator::Add, _) => Op::GroupNonUniformIAdd,
        (Operator::Mul, _) => Op::GroupNonUniformIMul,
        (Operator::Min { signed: true }, _) => Op::GroupNonUniformSMin,
        (Operator::Min { signed: false }, _) => Op::GroupNonUniformUMin,
        (Operator::Max { signed: true }, _) => Op::GroupNonUniformSMax,
        (Operator::Max { signed: false }, _) => Op::GroupNonUniformUMax,
        (Operator::And, _) => Op::GroupNonUniformBitwiseAnd,
        (Operator::Or, _) => Op::GroupNonUniformBitwiseOr,
        (Operator::Xor, _) => Op::GroupNonUniformBitwiseXor,
    }
}
