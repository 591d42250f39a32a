//! Emulates the wave operations that a device lacks, with ballots and plain shuffles.
//!
//! A shuffle of any sort becomes a plain shuffle from a computed lane. Everything else becomes a loop in which all
//! lanes visit each lane of the wave in turn. A partitioned inclusive sum, for example, is this:
//!
//! ```text
//! active = ballot(true);  total = 0
//! for (other = 0; other < wave_size; other++) {
//!     value = shuffle(operand, other)
//!     if (active has other && partition has other && other <= lane) total += value
//! }
//! ```
//!
//! The `if` is written with `OpSelect`, so the lanes never diverge.

use lanescope_core::kernel::{Group, Operator, Scan, Shuffle, WaveOp};
use lanescope_core::values::layout::Layout;
use lanescope_core::values::scalar::{Scalar, ScalarKind};
use rspirv::spirv::{BuiltIn, Capability, FunctionControl, GlslStd450Op as Glsl, GroupOperation, Op, Word};

use super::builder::Builder;
use super::control_flow::{HelperCall, TypedId};
use super::generated::{Helper, Private};
use super::values::{Operand, ScalarId};
use super::wave::{BALLOT_WORDS, QUAD_LANES};

/// A lane's bit is in word `lane >> WORD_SHIFT` of a ballot, at position `lane & BIT_MASK`.
const WORD_SHIFT: u32 = u32::BITS.ilog2();
const BIT_MASK: u32 = u32::BITS - 1;

/// A reduction or a scan.
#[derive(Clone, Copy)]
struct Arithmetic {
    operator: Operator,
    scan: Scan,
    group: Group,
    /// The mask of the lane's partition, if the operation is a partitioned one.
    partition: Option<Word>,
}

/// The variable that holds one component of a running total.
struct Accumulator {
    variable: Word,
    /// The type of the component.
    ty: Word,
}

/// One iteration of the loop over the lanes of the wave.
struct Visit<'a> {
    /// The index of the lane that is visited.
    other_lane: Word,
    /// That lane's operand.
    other_operand: &'a [ScalarId],
    /// The running totals, before that lane is counted.
    totals: &'a [Word],
}

impl Builder<'_> {
    /// Emulates a wave operation whose result has the type `layout`.
    pub fn emulate(
        &mut self,
        op: WaveOp,
        operand: Option<Operand>,
        argument: Option<TypedId>,
        layout: &Layout,
    ) -> Word {
        let lane = self.device_built_in(BuiltIn::SubgroupLocalInvocationId);
        // `Elect` is the only operation without an operand.
        let Some(operand) = operand else { return self.emulate_elect(lane) };

        if let WaveOp::Shuffle(shuffle) = op
            && let Some(argument) = argument
        {
            let source = self.source_lane(shuffle, lane, argument.id);
            let components = self.extract_scalars(operand.id, operand.layout);
            let shuffled: Vec<Word> = self.read_lane(&components, source).iter().map(|read| read.id).collect();
            return self.compose(&shuffled, layout);
        }

        let return_type = Some(self.value_type(layout));
        let mut arguments = vec![TypedId { id: operand.id, ty: self.value_type(operand.layout) }];
        arguments.extend(argument);
        let helper = Helper::Emulation(op);
        let call = HelperCall { helper, inlining: FunctionControl::NONE, return_type, arguments: &arguments };
        self.call_helper(call, |builder, parameters| {
            let components = builder.extract_scalars(parameters[0], operand.layout);
            let results = builder.emulate_by_loop(op, &components, parameters.get(1).copied());
            Some(builder.compose(&results, layout))
        })
    }

    /// The elected lane is the active lane with the lowest index.
    fn emulate_elect(&mut self, lane: Word) -> Word {
        let uint = self.asm.uint_type();
        self.asm.add_capability(Capability::GroupNonUniformArithmetic);
        let lowest = self.subgroup_op(Op::GroupNonUniformUMin, uint, &[GroupOperation::Reduce as u32, lane]);
        self.asm.bool_op(Op::IEqual, &[lowest, lane])
    }

    /// Computes the lane that a shuffle reads. An index outside the wave wraps round, so the result is always inside.
    fn source_lane(&mut self, shuffle: Shuffle, lane: Word, argument: Word) -> Word {
        // The shuffle stays within an aligned group of this many lanes.
        let group_size = match shuffle {
            Shuffle::Rotate { cluster: Some(size) } => self.asm.uint_constant(size),
            Shuffle::QuadBroadcast | Shuffle::QuadSwap => self.asm.uint_constant(QUAD_LANES),
            _ => self.device_built_in(BuiltIn::SubgroupSize),
        };

        let requested = match shuffle {
            Shuffle::Rotate { .. } | Shuffle::Down => self.asm.uint_op(Op::IAdd, &[lane, argument]),
            Shuffle::Up => self.asm.uint_op(Op::ISub, &[lane, argument]),
            Shuffle::Xor => self.asm.uint_op(Op::BitwiseXor, &[lane, argument]),
            Shuffle::QuadSwap => {
                // The directions 0, 1 and 2 (horizontal, vertical and diagonal) flip the bits 01, 10 and 11.
                let flipped_bits = self.asm.uint_op_imm(Op::IAdd, argument, 1);
                self.asm.uint_op(Op::BitwiseXor, &[lane, flipped_bits])
            }
            Shuffle::BroadcastFirst | Shuffle::Broadcast | Shuffle::Index | Shuffle::QuadBroadcast => argument,
        };
        if matches!(shuffle, Shuffle::Up | Shuffle::Down | Shuffle::Xor | Shuffle::Broadcast | Shuffle::Index) {
            let in_wave = self.asm.bool_op(Op::ULessThan, &[requested, group_size]);
            self.flag_stray_shuffle_unless(in_wave);
        }

        let lane_in_group = self.asm.uint_op(Op::UMod, &[lane, group_size]);
        let source_in_group = self.asm.uint_op(Op::UMod, &[requested, group_size]);
        let group_start = self.asm.uint_op(Op::ISub, &[lane, lane_in_group]);
        self.asm.uint_op(Op::IAdd, &[group_start, source_in_group])
    }

    /// Reads a value from another lane. It is shuffled as 32-bit words, which every device can do.
    pub fn read_lane(&mut self, components: &[ScalarId], source: Word) -> Vec<ScalarId> {
        let uint = self.asm.uint_type();
        self.asm.add_capability(Capability::GroupNonUniformShuffle);

        let mut read = Vec::new();
        for &component in components {
            let mut words = self.scalar_to_words(component);
            for word in &mut words {
                *word = self.subgroup_op(Op::GroupNonUniformShuffle, uint, &[*word, source]);
            }
            read.push(ScalarId { id: self.scalar_from_words(&words, component.scalar), scalar: component.scalar });
        }
        read
    }
}

/// The operations that combine the operands of many lanes.
impl Builder<'_> {
    /// Returns the components of the result.
    fn emulate_by_loop(&mut self, op: WaveOp, operand: &[ScalarId], partition: Option<Word>) -> Vec<Word> {
        let quad_vote =
            |operator| Arithmetic { operator, scan: Scan::Reduce, group: Group::Cluster(QUAD_LANES), partition: None };
        match op {
            WaveOp::QuadAll => self.emulate_arithmetic(quad_vote(Operator::And), operand),
            WaveOp::QuadAny => self.emulate_arithmetic(quad_vote(Operator::Or), operand),
            WaveOp::Arithmetic(operator, scan, group) => {
                self.emulate_arithmetic(Arithmetic { operator, scan, group, partition }, operand)
            }
            // `Match` is the only other operation that a device can lack.
            _ => self.emulate_match(operand),
        }
    }

    /// Writes the loop over the lanes, and returns the final totals. `accumulate` gives the totals after one more
    /// lane. What it gives for an inactive lane is discarded.
    fn accumulate_over_lanes(
        &mut self,
        operand: &[ScalarId],
        initial_totals: &[ScalarId],
        accumulate: impl FnOnce(&mut Self, Visit) -> Vec<Word>,
    ) -> Vec<Word> {
        let active_mask = self.active_mask();
        let zero = self.asm.uint_constant(0);
        let wave_size = self.device_built_in(BuiltIn::SubgroupSize);

        let mut accumulators = Vec::new();
        for (component, initial) in initial_totals.iter().enumerate() {
            let ty = self.scalar_type(initial.scalar);
            let variable = self.private_variable(Private::Accumulator { component }, ty);
            self.asm.emit(Op::Store, &[variable, initial.id]);
            accumulators.push(Accumulator { variable, ty });
        }

        self.for_loop(zero, wave_size, 1, |builder, other_lane| {
            let other_operand = builder.read_lane(operand, other_lane);
            let is_active = builder.mask_has_lane(active_mask, other_lane);
            let totals = builder.load_accumulators(&accumulators);
            let new_totals = accumulate(builder, Visit { other_lane, other_operand: &other_operand, totals: &totals });
            for (index, accumulator) in accumulators.iter().enumerate() {
                let total = builder.asm.op(Op::Select, accumulator.ty, &[is_active, new_totals[index], totals[index]]);
                builder.asm.emit(Op::Store, &[accumulator.variable, total]);
            }
        });
        self.load_accumulators(&accumulators)
    }

    fn load_accumulators(&mut self, accumulators: &[Accumulator]) -> Vec<Word> {
        accumulators.iter().map(|accumulator| self.asm.op(Op::Load, accumulator.ty, &[accumulator.variable])).collect()
    }

    fn mask_has_lane(&mut self, mask: Word, lane: Word) -> Word {
        let word_index = self.asm.uint_op_imm(Op::ShiftRightLogical, lane, WORD_SHIFT);
        let bit_index = self.asm.uint_op_imm(Op::BitwiseAnd, lane, BIT_MASK);
        let one = self.asm.uint_constant(1);
        let word = self.asm.uint_op(Op::VectorExtractDynamic, &[mask, word_index]);
        let shifted = self.asm.uint_op(Op::ShiftRightLogical, &[word, bit_index]);
        let bit = self.asm.uint_op(Op::BitwiseAnd, &[shifted, one]);
        self.asm.bool_op(Op::IEqual, &[bit, one])
    }

    fn emulate_arithmetic(&mut self, arithmetic: Arithmetic, operand: &[ScalarId]) -> Vec<Word> {
        let lane = self.device_built_in(BuiltIn::SubgroupLocalInvocationId);
        let mut identities = Vec::new();
        for &ScalarId { scalar, .. } in operand {
            let id = self.scalar_constant(scalar.with_bits(arithmetic.operator.identity(scalar)));
            identities.push(ScalarId { id, scalar });
        }

        self.accumulate_over_lanes(operand, &identities, |builder, visit| {
            let contributes = builder.contributes(arithmetic, visit.other_lane, lane);
            let mut new_totals = Vec::new();
            for (&total, other) in visit.totals.iter().zip(visit.other_operand) {
                let combined = builder.apply_operator(arithmetic.operator, other.scalar, total, other.id);
                new_totals.push(builder.select(contributes, combined, total, &Layout::Scalar(other.scalar)));
            }
            new_totals
        })
    }

    /// Tests whether the operand of `other_lane` goes into the result of `lane`.
    fn contributes(&mut self, arithmetic: Arithmetic, other_lane: Word, lane: Word) -> Word {
        let in_same_group = if let Group::Cluster(size) = arithmetic.group {
            let cluster = self.asm.uint_op_imm(Op::UDiv, lane, size);
            let other_cluster = self.asm.uint_op_imm(Op::UDiv, other_lane, size);
            self.asm.bool_op(Op::IEqual, &[cluster, other_cluster])
        } else if let Some(partition) = arithmetic.partition {
            // The kernel may hold the mask as signed integers.
            let ballot_type = self.asm.uint_vector_type(BALLOT_WORDS);
            let partition = self.asm.op(Op::Bitcast, ballot_type, &[partition]);
            self.mask_has_lane(partition, other_lane)
        } else {
            self.asm.true_constant()
        };

        let comparison = match arithmetic.scan {
            Scan::Reduce => return in_same_group,
            Scan::Inclusive => Op::ULessThanEqual,
            Scan::Exclusive => Op::ULessThan,
        };
        let in_prefix = self.asm.bool_op(comparison, &[other_lane, lane]);
        self.asm.bool_op(Op::LogicalAnd, &[in_same_group, in_prefix])
    }

    fn apply_operator(&mut self, operator: Operator, scalar: Scalar, a: Word, b: Word) -> Word {
        let ty = self.scalar_type(scalar);
        let operands = &[a, b];
        match (operator, scalar.kind) {
            (Operator::Add, ScalarKind::Float) => self.asm.op(Op::FAdd, ty, operands),
            (Operator::Mul, ScalarKind::Float) => self.asm.op(Op::FMul, ty, operands),
            (Operator::Min { .. }, ScalarKind::Float) => self.glsl_op(Glsl::NMin, ty, operands),
            (Operator::Max { .. }, ScalarKind::Float) => self.glsl_op(Glsl::NMax, ty, operands),
            (Operator::And, ScalarKind::Bool) => self.asm.op(Op::LogicalAnd, ty, operands),
            (Operator::Or, ScalarKind::Bool) => self.asm.op(Op::LogicalOr, ty, operands),
            (Operator::Xor, ScalarKind::Bool) => self.asm.op(Op::LogicalNotEqual, ty, operands),
            (Operator::Add, _) => self.asm.op(Op::IAdd, ty, operands),
            (Operator::Mul, _) => self.asm.op(Op::IMul, ty, operands),
            (Operator::Min { signed: true }, _) => self.glsl_op(Glsl::SMin, ty, operands),
            (Operator::Min { signed: false }, _) => self.glsl_op(Glsl::UMin, ty, operands),
            (Operator::Max { signed: true }, _) => self.glsl_op(Glsl::SMax, ty, operands),
            (Operator::Max { signed: false }, _) => self.glsl_op(Glsl::UMax, ty, operands),
            (Operator::And, _) => self.asm.op(Op::BitwiseAnd, ty, operands),
            (Operator::Or, _) => self.asm.op(Op::BitwiseOr, ty, operands),
            (Operator::Xor, _) => self.asm.op(Op::BitwiseXor, ty, operands),
        }
    }

    /// Builds the words of the mask of those lanes whose operand equals this lane's.
    fn emulate_match(&mut self, operand: &[ScalarId]) -> Vec<Word> {
        let zero = self.asm.uint_constant(0);
        let one = self.asm.uint_constant(1);
        let empty_mask = [ScalarId { id: zero, scalar: Scalar::U32 }; BALLOT_WORDS as usize];

        self.accumulate_over_lanes(operand, &empty_mask, |builder, visit| {
            // Start with the other lane's bit, and clear it if any component differs.
            let bit_index = builder.asm.uint_op_imm(Op::BitwiseAnd, visit.other_lane, BIT_MASK);
            let mut bit = builder.asm.uint_op(Op::ShiftLeftLogical, &[one, bit_index]);
            for (component, other) in operand.iter().zip(visit.other_operand) {
                let is_equal = builder.asm.bool_op(equality_opcode(component.scalar.kind), &[component.id, other.id]);
                bit = builder.asm.uint_op(Op::Select, &[is_equal, bit, zero]);
            }

            // Set the bit in the one word that it belongs to.
            let word_index = builder.asm.uint_op_imm(Op::ShiftRightLogical, visit.other_lane, WORD_SHIFT);
            let mut new_words = Vec::new();
            for (index, &word) in visit.totals.iter().enumerate() {
                let index = builder.asm.uint_constant(index as u32);
                let belongs_here = builder.asm.bool_op(Op::IEqual, &[word_index, index]);
                let added_bit = builder.asm.uint_op(Op::Select, &[belongs_here, bit, zero]);
                new_words.push(builder.asm.uint_op(Op::BitwiseOr, &[word, added_bit]));
            }
            new_words
        })
    }
}

fn equality_opcode(kind: ScalarKind) -> Op {
    match kind {
        ScalarKind::Bool => Op::LogicalEqual,
        ScalarKind::Float => Op::FOrdEqual,
        ScalarKind::Int | ScalarKind::Uint => Op::IEqual,
    }
}
