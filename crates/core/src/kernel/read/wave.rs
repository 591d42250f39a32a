//! Wave operations.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{GroupOperation, Op};

use super::Reader;
use super::module::{Operands, mislayoutn};
use crate::base::error::{Result, bail};
use crate::kernel::*;
use crate::values::lanes::MAX_LANES;
use crate::values::layout::Layout;
use crate::values::scalar::Scalar;

fn operator(op: Op) -> Option<Operator> {
    Some(match op {
        Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd => Operator::Add,
        Op::GroupNonUniformIMul | Op::GroupNonUniformFMul => Operator::Mul,
        Op::GroupNonUniformSMin => Operator::Min { signed: true },
        Op::GroupNonUniformUMin | Op::GroupNonUniformFMin => Operator::Min { signed: false },
        Op::GroupNonUniformSMax => Operator::Max { signed: true },
        Op::GroupNonUniformUMax | Op::GroupNonUniformFMax => Operator::Max { signed: false },
        Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => Operator::And,
        Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => Operator::Or,
        Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => Operator::Xor,
        _ => return None,
    })
}

fn group_operation(instruction: &Instruction) -> Result<GroupOperation> {
    instruction
        .operand(1, |operand| if let Operand::GroupOperation(operation) = operand { Some(*operation) } else { None })
}

fn scan(operation: GroupOperation) -> Scan {
    match operation {
        GroupOperation::InclusiveScan | GroupOperation::PartitionedInclusiveScanEXT => Scan::Inclusive,
        GroupOperation::ExclusiveScan | GroupOperation::PartitionedExclusiveScanEXT => Scan::Exclusive,
        _ => Scan::Reduce,
    }
}

impl Reader<'_> {
    pub(super) fn wave(&mut self, instruction: &Instruction) -> Result<ValueId> {
        let (op, operand, argument) = self.classify(instruction)?;
        let mut value =
            |position: Option<usize>| position.map(|position| self.value(instruction.id(position)?)).transpose();
        let (operand, mut argument) = (value(operand)?, value(argument)?);
        if !matches!(op, WaveOp::Arithmetic(..)) {
            argument = argument.map(|argument| self.narrow(argument)).transpose()?;
        }
        let layout = self.layout(instruction.ty()?)?;
        let layout_of = |value: Option<ValueId>| value.map(|value| &*self.values[value].layout);
        if !well_typed(op, &layout, layout_of(operand), layout_of(argument)) {
            return Err(mislayoutn(instruction.op()));
        }
        let result = self.emit_value(Operation::Wave { op, operand, argument }, layout);
        self.site(
            SiteKind::Wave(op),
            &[(Role::Operand, operand), (Role::Argument, argument), (Role::Value, Some(result))],
        );
        Ok(result)
    }

    /// The operation, and the positions of its operand and argument.
    fn classify(&self, instruction: &Instruction) -> Result<(WaveOp, Option<usize>, Option<usize>)> {
        let unary = |op| (op, Some(1), None);
        let shuffle = |shuffle| (WaveOp::Shuffle(shuffle), Some(1), Some(2));
        Ok(match instruction.op() {
            Op::GroupNonUniformElect => (WaveOp::Elect, None, None),
            Op::GroupNonUniformAll => unary(WaveOp::All),
            Op::GroupNonUniformAny => unary(WaveOp::Any),
            Op::GroupNonUniformAllEqual => unary(WaveOp::AllEqual),
            Op::GroupNonUniformQuadAllKHR => (WaveOp::QuadAll, Some(0), None),
            Op::GroupNonUniformQuadAnyKHR => (WaveOp::QuadAny, Some(0), None),
            Op::GroupNonUniformPartitionEXT => (WaveOp::Match, Some(0), None),
            Op::GroupNonUniformBallot => unary(WaveOp::Ballot),
            Op::GroupNonUniformInverseBallot => unary(WaveOp::InverseBallot),
            Op::GroupNonUniformBallotBitExtract => (WaveOp::BallotBitExtract, Some(1), Some(2)),
            Op::GroupNonUniformBallotBitCount => {
                (WaveOp::BallotBitCount(scan(group_operation(instruction)?)), Some(2), None)
            }
            Op::GroupNonUniformBallotFindLSB => unary(WaveOp::BallotFindLsb),
            Op::GroupNonUniformBallotFindMSB => unary(WaveOp::BallotFindMsb),
            Op::GroupNonUniformBroadcastFirst => unary(WaveOp::Shuffle(Shuffle::BroadcastFirst)),
            Op::GroupNonUniformBroadcast => shuffle(Shuffle::Broadcast),
            Op::GroupNonUniformShuffle => shuffle(Shuffle::Index),
            Op::GroupNonUniformShuffleUp => shuffle(Shuffle::Up),
            Op::GroupNonUniformShuffleDown => shuffle(Shuffle::Down),
            Op::GroupNonUniformShuffleXor => shuffle(Shuffle::Xor),
            Op::GroupNonUniformQuadBroadcast => shuffle(Shuffle::QuadBroadcast),
            Op::GroupNonUniformQuadSwap => shuffle(Shuffle::QuadSwap),
            Op::GroupNonUniformRotateKHR => shuffle(Shuffle::Rotate {
                cluster: instruction.id(3).ok().map(|_| self.cluster(instruction)).transpose()?,
            }),
            op => {
                let Some(operator) = operator(op) else { bail!("Op{op:?} is not supported") };
                let operation = group_operation(instruction)?;
                let group = match operation {
                    GroupOperation::Reduce | GroupOperation::InclusiveScan | GroupOperation::ExclusiveScan => {
                        Group::Wave
                    }
                    GroupOperation::ClusteredReduce => Group::Cluster(self.cluster(instruction)?),
                    _ => Group::Partition,
                };
                (
                    WaveOp::Arithmetic(operator, scan(operation), group),
                    Some(2),
                    (group == Group::Partition).then_some(3),
                )
            }
        })
    }

    fn cluster(&self, instruction: &Instruction) -> Result<u32> {
        let size = self.constant_u32(instruction.id(3)?)?;
        if !size.is_power_of_two() || size as usize > MAX_LANES {
            bail!("a cluster of {size} lanes is not a power of two from 1 to {MAX_LANES}");
        }
        Ok(size)
    }
}

fn well_typed(op: WaveOp, result: &Layout, operand: Option<&Layout>, argument: Option<&Layout>) -> bool {
    let is_mask = |layout: &Layout| layout.components().is_some_and(|(scalar, count)| (scalar.bits, count) == (32, 4));
    let is_bool = |layout: &Layout| *layout == Layout::Scalar(Scalar::BOOL);
    let Some(operand) = operand else { return is_bool(result) };
    operand.components().is_some_and(|(_, count)| count <= 4)
        && match op {
            WaveOp::Elect | WaveOp::AllEqual => is_bool(result),
            WaveOp::All | WaveOp::Any | WaveOp::QuadAll | WaveOp::QuadAny => is_bool(operand) && is_bool(result),
            WaveOp::Ballot => is_bool(operand) && is_mask(result),
            WaveOp::Match => is_mask(result),
            WaveOp::InverseBallot | WaveOp::BallotBitExtract => is_mask(operand) && is_bool(result),
            WaveOp::BallotBitCount(_) | WaveOp::BallotFindLsb | WaveOp::BallotFindMsb => {
                is_mask(operand) && result.words() == 1
            }
            WaveOp::Shuffle(_) => result == operand,
            WaveOp::Arithmetic(..) => result.words() == operand.words() && argument.is_none_or(is_mask),
        }
}
