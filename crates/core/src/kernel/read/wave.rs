//! Reads wave operations, which are the `OpGroupNonUniform*` instructions.
//!
//! Most have their execution scope as operand 0, which is always the subgroup in Vulkan. Reductions, scans and bit
//! counts then have a group operation, and the rest go straight on to their value.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{GroupOperation, Op};

use super::errors::{unsupported_op, wrong_operands};
use super::operands::Operands;
use super::reader::Reader;
use super::sites::SiteValues;
use crate::base::error::{Result, bail};
use crate::kernel::{Group, Operation, Operator, Scan, Shuffle, SiteKind, ValueId, WaveOp};
use crate::values::lanes::MAX_LANES;
use crate::values::layout::Layout;
use crate::values::scalar::Scalar;

const GROUP_OPERATION: usize = 1;
/// The operand that gives the cluster size of a rotation or a reduction, or the mask of a partitioned operation.
const CLUSTER_OR_PARTITION: usize = 3;

/// A wave operation, and which operands of its instruction are its inputs.
struct Decoded {
    op: WaveOp,
    operand_at: Option<usize>,
    argument_at: Option<usize>,
}

impl Decoded {
    fn unary(op: WaveOp, operand_at: usize) -> Self {
        Self { op, operand_at: Some(operand_at), argument_at: None }
    }

    /// An operation whose operands are a scope, a value, and a lane number or a distance.
    fn binary(op: WaveOp) -> Self {
        Self { op, operand_at: Some(1), argument_at: Some(2) }
    }

    fn shuffle(shuffle: Shuffle) -> Self {
        Self::binary(WaveOp::Shuffle(shuffle))
    }
}

impl Reader<'_> {
    pub(super) fn read_wave_op(&mut self, instruction: &Instruction) -> Result<()> {
        let Decoded { op, operand_at, argument_at } = self.decode_wave_op(instruction)?;
        let operand = self.wave_input(instruction, operand_at)?;
        let mut argument = self.wave_input(instruction, argument_at)?;
        // The argument of a reduction or a scan is a mask. Any other is an integer, which may have any width.
        if let Some(index) = argument
            && !matches!(op, WaveOp::Arithmetic(..))
        {
            argument = Some(self.index_as_32_bits(index)?);
        }

        let layout = self.result_layout(instruction)?;
        let layout_of = |value: ValueId| &*self.values[value].layout;
        if !is_well_typed(op, &layout, operand.map(layout_of), argument.map(layout_of)) {
            return Err(wrong_operands(instruction.op()));
        }

        let result = self.emit_value(Operation::Wave { op, operand, argument }, layout);
        self.add_site(SiteKind::Wave(op), SiteValues { indices: &[], operand, argument, value: Some(result) });
        self.define_computed(instruction, result)
    }

    fn wave_input(&mut self, instruction: &Instruction, position: Option<usize>) -> Result<Option<ValueId>> {
        match position {
            Some(position) => Ok(Some(self.value(instruction.id(position)?)?)),
            None => Ok(None),
        }
    }

    fn decode_wave_op(&self, instruction: &Instruction) -> Result<Decoded> {
        let decoded = match instruction.op() {
            Op::GroupNonUniformElect => Decoded { op: WaveOp::Elect, operand_at: None, argument_at: None },
            Op::GroupNonUniformAll => Decoded::unary(WaveOp::All, 1),
            Op::GroupNonUniformAny => Decoded::unary(WaveOp::Any, 1),
            Op::GroupNonUniformAllEqual => Decoded::unary(WaveOp::AllEqual, 1),

            // These three have no scope operand.
            Op::GroupNonUniformQuadAllKHR => Decoded::unary(WaveOp::QuadAll, 0),
            Op::GroupNonUniformQuadAnyKHR => Decoded::unary(WaveOp::QuadAny, 0),
            Op::GroupNonUniformPartitionEXT => Decoded::unary(WaveOp::Match, 0),

            Op::GroupNonUniformBallot => Decoded::unary(WaveOp::Ballot, 1),
            Op::GroupNonUniformInverseBallot => Decoded::unary(WaveOp::InverseBallot, 1),
            Op::GroupNonUniformBallotBitExtract => Decoded::binary(WaveOp::BallotBitExtract),
            Op::GroupNonUniformBallotBitCount => {
                Decoded::unary(WaveOp::BallotBitCount(scan(group_operation(instruction)?)), 2)
            }
            Op::GroupNonUniformBallotFindLSB => Decoded::unary(WaveOp::BallotFindLsb, 1),
            Op::GroupNonUniformBallotFindMSB => Decoded::unary(WaveOp::BallotFindMsb, 1),

            Op::GroupNonUniformBroadcastFirst => Decoded::unary(WaveOp::Shuffle(Shuffle::BroadcastFirst), 1),
            Op::GroupNonUniformBroadcast => Decoded::shuffle(Shuffle::Broadcast),
            Op::GroupNonUniformShuffle => Decoded::shuffle(Shuffle::Index),
            Op::GroupNonUniformShuffleUp => Decoded::shuffle(Shuffle::Up),
            Op::GroupNonUniformShuffleDown => Decoded::shuffle(Shuffle::Down),
            Op::GroupNonUniformShuffleXor => Decoded::shuffle(Shuffle::Xor),
            Op::GroupNonUniformQuadBroadcast => Decoded::shuffle(Shuffle::QuadBroadcast),
            Op::GroupNonUniformQuadSwap => Decoded::shuffle(Shuffle::QuadSwap),
            Op::GroupNonUniformRotateKHR if instruction.optional_id(CLUSTER_OR_PARTITION).is_some() => {
                Decoded::shuffle(Shuffle::Rotate { cluster: Some(self.cluster_size(instruction)?) })
            }
            Op::GroupNonUniformRotateKHR => Decoded::shuffle(Shuffle::Rotate { cluster: None }),

            _ => self.decode_arithmetic(instruction)?,
        };
        Ok(decoded)
    }

    /// Decodes a reduction or a scan.
    fn decode_arithmetic(&self, instruction: &Instruction) -> Result<Decoded> {
        let operator = operator(instruction.op())?;
        let operation = group_operation(instruction)?;
        let group = match operation {
            GroupOperation::Reduce | GroupOperation::InclusiveScan | GroupOperation::ExclusiveScan => Group::Wave,
            GroupOperation::ClusteredReduce => Group::Cluster(self.cluster_size(instruction)?),
            _ => Group::Partition,
        };

        let mut decoded = Decoded::unary(WaveOp::Arithmetic(operator, scan(operation), group), 2);
        if group == Group::Partition {
            decoded.argument_at = Some(CLUSTER_OR_PARTITION);
        }
        Ok(decoded)
    }

    fn cluster_size(&self, instruction: &Instruction) -> Result<u32> {
        let size = self.constant_u32(instruction.id(CLUSTER_OR_PARTITION)?)?;
        if !size.is_power_of_two() || size as usize > MAX_LANES {
            bail!("a cluster of {size} lanes is not a power of two from 1 to {MAX_LANES}");
        }
        Ok(size)
    }
}

/// The operator of a reduction or a scan.
fn operator(op: Op) -> Result<Operator> {
    let operator = match op {
        Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd => Operator::Add,
        Op::GroupNonUniformIMul | Op::GroupNonUniformFMul => Operator::Mul,
        Op::GroupNonUniformSMin => Operator::Min { signed: true },
        Op::GroupNonUniformUMin | Op::GroupNonUniformFMin => Operator::Min { signed: false },
        Op::GroupNonUniformSMax => Operator::Max { signed: true },
        Op::GroupNonUniformUMax | Op::GroupNonUniformFMax => Operator::Max { signed: false },
        Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => Operator::And,
        Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => Operator::Or,
        Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => Operator::Xor,
        _ => return Err(unsupported_op(op)),
    };
    Ok(operator)
}

fn group_operation(instruction: &Instruction) -> Result<GroupOperation> {
    match instruction.operands.get(GROUP_OPERATION) {
        Some(Operand::GroupOperation(operation)) => Ok(*operation),
        _ => Err(wrong_operands(instruction.op())),
    }
}

fn scan(operation: GroupOperation) -> Scan {
    match operation {
        GroupOperation::InclusiveScan | GroupOperation::PartitionedInclusiveScanEXT => Scan::Inclusive,
        GroupOperation::ExclusiveScan | GroupOperation::PartitionedExclusiveScanEXT => Scan::Exclusive,
        _ => Scan::Reduce,
    }
}

/// Whether the types are those that the engines rely on for this operation.
fn is_well_typed(op: WaveOp, result: &Layout, operand: Option<&Layout>, argument: Option<&Layout>) -> bool {
    let Some(operand) = operand else { return is_bool(result) };
    let is_scalar_or_vector = operand.as_components().is_some_and(|components| components.count <= 4);
    if !is_scalar_or_vector {
        return false;
    }
    match op {
        WaveOp::Elect | WaveOp::AllEqual => is_bool(result),
        WaveOp::All | WaveOp::Any | WaveOp::QuadAll | WaveOp::QuadAny => is_bool(operand) && is_bool(result),
        WaveOp::Ballot => is_bool(operand) && is_mask(result),
        WaveOp::Match => is_mask(result),
        WaveOp::InverseBallot | WaveOp::BallotBitExtract => is_mask(operand) && is_bool(result),
        WaveOp::BallotBitCount(_) | WaveOp::BallotFindLsb | WaveOp::BallotFindMsb => {
            is_mask(operand) && result.words() == 1
        }
        WaveOp::Shuffle(_) => result == operand,
        WaveOp::MatrixMultiplyAdd => false,
        WaveOp::Arithmetic(..) => result.words() == operand.words() && argument.is_none_or(is_mask),
    }
}

fn is_bool(layout: &Layout) -> bool {
    *layout == Layout::Scalar(Scalar::BOOL)
}

/// Whether a type can hold a mask of lanes, which is a vector of four 32-bit words.
fn is_mask(layout: &Layout) -> bool {
    layout.as_components().is_some_and(|components| components.scalar.bits == 32 && components.count == 4)
}
