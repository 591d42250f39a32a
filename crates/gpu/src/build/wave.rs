//! Wave operations that the device has.

use rspirv::spirv::{Capability, GroupOperation, Op, Word};

use super::Builder;
use crate::Feature;
use lanescope_core::kernel::{Group, Operator, Scan, Scope, Shuffle, ValueId, WaveOp};
use lanescope_core::values::layout::Layout;
use lanescope_core::values::scalar::{Scalar, ScalarKind};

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
        (Operator::Min { signed }, _) => [Op::GroupNonUniformUMin, Op::GroupNonUniformSMin][usize::from(signed)],
        (Operator::Max { signed }, _) => [Op::GroupNonUniformUMax, Op::GroupNonUniformSMax][usize::from(signed)],
        (Operator::And, _) => Op::GroupNonUniformBitwiseAnd,
        (Operator::Or, _) => Op::GroupNonUniformBitwiseOr,
        (Operator::Xor, _) => Op::GroupNonUniformBitwiseXor,
    }
}

fn group_operation(scan: Scan, group: Group) -> u32 {
    use GroupOperation::*;
    (match group {
        Group::Wave => [Reduce, InclusiveScan, ExclusiveScan][scan as usize],
        Group::Cluster(_) => ClusteredReduce,
        Group::Partition => {
            [PartitionedReduceEXT, PartitionedInclusiveScanEXT, PartitionedExclusiveScanEXT][scan as usize]
        }
    }) as u32
}

impl Builder<'_> {
    /// An instruction whose first operand is the wave's scope.
    pub(super) fn across_wave(&mut self, capability: Capability, op: Op, ty: Word, operands: &[Word]) -> Word {
        self.out.capabilities.insert(capability);
        let scope = self.scope(Scope::Wave);
        self.out.value(op, ty, &[&[scope], operands].concat())
    }

    pub(super) fn ballot(&mut self, condition: Word) -> Word {
        let ty = self.out.uint_vector_type(4);
        self.across_wave(Capability::GroupNonUniformBallot, Op::GroupNonUniformBallot, ty, &[condition])
    }

    pub(super) fn active_lanes(&mut self) -> Word {
        let yes = self.number(Scalar::BOOL.with(1));
        self.ballot(yes)
    }

    fn has_natively(&self, op: WaveOp) -> bool {
        let narrowest = self.device.wave_sizes.map_or(0, |(least, _)| least);
        match op {
            WaveOp::Elect => self.device.has(Feature::Passthrough),
            WaveOp::QuadAll | WaveOp::QuadAny => false,
            WaveOp::Match | WaveOp::Arithmetic(_, _, Group::Partition) => self.device.has(Feature::Partitioned),
            WaveOp::Arithmetic(_, _, Group::Cluster(size)) => self.device.has(Feature::Clustered) && size <= narrowest,
            WaveOp::Shuffle(Shuffle::Rotate { cluster }) => {
                self.device.has(Feature::Rotate) && cluster.is_none_or(|size| size <= narrowest)
            }
            // wgpu's SPIR-V front end refuses their capability.
            WaveOp::Shuffle(Shuffle::QuadBroadcast | Shuffle::QuadSwap) => self.device.has(Feature::Passthrough),
            // Old lavapipe crashes on a lane outside the wave.
            WaveOp::Shuffle(shuffle) => shuffle == Shuffle::BroadcastFirst || !self.device.is_lavapipe(),
            _ => true,
        }
    }

    pub(super) fn wave(
        &mut self,
        op: WaveOp,
        operand: Option<ValueId>,
        argument: Option<ValueId>,
        layout: &Layout,
    ) -> Word {
        use Capability::*;
        let (ty, value) = (self.ty(layout), operand.map(|operand| self.id(operand)));
        let by = argument.map(|argument| {
            if matches!(op, WaveOp::Arithmetic(..)) { self.id(argument) } else { self.unsigned(argument) }
        });
        let constant_argument = argument.is_some_and(|argument| self.kernel.values[argument].constant.is_some());
        if !self.has_natively(op) || op == WaveOp::Shuffle(Shuffle::QuadBroadcast) && !constant_argument {
            let operand = operand.map(|operand| (self.id(operand), &*self.kernel.values[operand].layout));
            let argument = by.zip(argument.map(|argument| self.type_of(argument)));
            return self.rebuilt(op, operand, argument, layout);
        }
        let mut operands: Vec<Word> = value.into_iter().chain(by).collect();
        let (capability, opcode) = match op {
            WaveOp::Elect => (GroupNonUniform, Op::GroupNonUniformElect),
            WaveOp::All | WaveOp::QuadAll => (GroupNonUniformVote, Op::GroupNonUniformAll),
            WaveOp::Any | WaveOp::QuadAny => (GroupNonUniformVote, Op::GroupNonUniformAny),
            WaveOp::AllEqual => (GroupNonUniformVote, Op::GroupNonUniformAllEqual),
            WaveOp::Ballot => (GroupNonUniformBallot, Op::GroupNonUniformBallot),
            WaveOp::InverseBallot => (GroupNonUniformBallot, Op::GroupNonUniformInverseBallot),
            WaveOp::BallotBitExtract => (GroupNonUniformBallot, Op::GroupNonUniformBallotBitExtract),
            WaveOp::BallotFindLsb => (GroupNonUniformBallot, Op::GroupNonUniformBallotFindLSB),
            WaveOp::BallotFindMsb => (GroupNonUniformBallot, Op::GroupNonUniformBallotFindMSB),
            WaveOp::BallotBitCount(scan) => {
                operands.insert(0, group_operation(scan, Group::Wave));
                (GroupNonUniformBallot, Op::GroupNonUniformBallotBitCount)
            }
            WaveOp::Shuffle(Shuffle::BroadcastFirst) => (GroupNonUniformBallot, Op::GroupNonUniformBroadcastFirst),
            WaveOp::Shuffle(Shuffle::Broadcast) if constant_argument => {
                (GroupNonUniformBallot, Op::GroupNonUniformBroadcast)
            }
            // A broadcast from a lane that is not a constant would need SPIR-V 1.5.
            WaveOp::Shuffle(Shuffle::Broadcast | Shuffle::Index) => {
                (GroupNonUniformShuffle, Op::GroupNonUniformShuffle)
            }
            WaveOp::Shuffle(Shuffle::Xor) => (GroupNonUniformShuffle, Op::GroupNonUniformShuffleXor),
            WaveOp::Shuffle(Shuffle::Up) => (GroupNonUniformShuffleRelative, Op::GroupNonUniformShuffleUp),
            WaveOp::Shuffle(Shuffle::Down) => (GroupNonUniformShuffleRelative, Op::GroupNonUniformShuffleDown),
            WaveOp::Shuffle(Shuffle::QuadBroadcast) => (GroupNonUniformQuad, Op::GroupNonUniformQuadBroadcast),
            WaveOp::Shuffle(Shuffle::QuadSwap) => (GroupNonUniformQuad, Op::GroupNonUniformQuadSwap),
            WaveOp::Shuffle(Shuffle::Rotate { cluster }) => {
                operands.extend(cluster.map(|size| self.out.uint(size)));
                self.out.extensions.insert("SPV_KHR_subgroup_rotate");
                (GroupNonUniformRotateKHR, Op::GroupNonUniformRotateKHR)
            }
            WaveOp::Match => {
                self.use_partitions();
                return self.out.value(Op::GroupNonUniformPartitionEXT, ty, &operands);
            }
            WaveOp::Arithmetic(operator, scan, group) => {
                operands.insert(0, group_operation(scan, group));
                match group {
                    Group::Wave => {}
                    Group::Partition => self.use_partitions(),
                    Group::Cluster(size) => {
                        operands.push(self.out.uint(size));
                        self.out.capabilities.insert(GroupNonUniformClustered);
                    }
                }
                (
                    GroupNonUniformArithmetic,
                    arithmetic_opcode(
                        operator,
                        layout.components().map_or(ScalarKind::Uint, |(scalar, _)| scalar.kind),
                    ),
                )
            }
        };
        self.across_wave(capability, opcode, ty, &operands)
    }

    fn use_partitions(&mut self) {
        self.out.capabilities.insert(Capability::GroupNonUniformPartitionedEXT);
        self.out.extensions.insert("SPV_NV_shader_subgroup_partitioned");
    }
}
