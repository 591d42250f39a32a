//! Wave operations that the device lacks, rebuilt from ballots and shuffles.

use rspirv::spirv::{BuiltIn, Capability, FunctionControl, GlslStd450Op, GroupOperation, Op, Word};

use super::Builder;
use lanescope_core::kernel::{Group, Operator, Scan, Shuffle, WaveOp};
use lanescope_core::values::layout::Layout;
use lanescope_core::values::scalar::{Scalar, ScalarKind};

/// A value's scalars.
type Scalars = Vec<(Word, Scalar)>;

impl Builder<'_> {
    /// `argument` comes with its type.
    pub(super) fn rebuilt(
        &mut self,
        op: WaveOp,
        operand: Option<(Word, &Layout)>,
        argument: Option<(Word, Word)>,
        layout: &Layout,
    ) -> Word {
        let lane = self.built_in(BuiltIn::SubgroupLocalInvocationId);
        let Some((value, operand_layout)) = operand else {
            let (uint, reduce) = (self.out.uint_type(), GroupOperation::Reduce as u32);
            let first =
                self.across_wave(Capability::GroupNonUniformArithmetic, Op::GroupNonUniformUMin, uint, &[reduce, lane]);
            return self.out.test(Op::IEqual, &[first, lane]);
        };
        if let (WaveOp::Shuffle(shuffle), Some((by, _))) = (op, argument) {
            let (source, scalars) = (self.source_lane(shuffle, lane, by), self.scalars(value, operand_layout));
            let read: Vec<Word> = self.read_lane(&scalars, source).into_iter().map(|(part, _)| part).collect();
            return self.gather(&read, layout);
        }
        let (result, arguments) = (self.ty(layout), [Some((value, self.ty(operand_layout))), argument]);
        let arguments: Vec<(Word, Word)> = arguments.into_iter().flatten().collect();
        self.helper(format!("{op:?}"), FunctionControl::NONE, Some(result), &arguments, |builder, parameters| {
            let own = builder.scalars(parameters[0], operand_layout);
            let components = match op {
                WaveOp::QuadAll => builder.arithmetic(&own, Operator::And, Scan::Reduce, Group::Cluster(4), None),
                WaveOp::QuadAny => builder.arithmetic(&own, Operator::Or, Scan::Reduce, Group::Cluster(4), None),
                WaveOp::Arithmetic(operator, scan, group) => {
                    builder.arithmetic(&own, operator, scan, group, parameters.get(1).copied())
                }
                _ => builder.matching(&own),
            };
            Some(builder.gather(&components, layout))
        })
    }

    /// Always within the wave: a lane outside it wraps round.
    fn source_lane(&mut self, shuffle: Shuffle, lane: Word, by: Word) -> Word {
        let size = match shuffle {
            Shuffle::Rotate { cluster: Some(size) } => self.out.uint(size),
            Shuffle::QuadBroadcast | Shuffle::QuadSwap => self.out.uint(4),
            _ => self.built_in(BuiltIn::SubgroupSize),
        };
        let wanted = match shuffle {
            Shuffle::Rotate { .. } | Shuffle::Down => self.out.number(Op::IAdd, &[lane, by]),
            Shuffle::Up => self.out.number(Op::ISub, &[lane, by]),
            Shuffle::Xor => self.out.number(Op::BitwiseXor, &[lane, by]),
            Shuffle::QuadSwap => {
                let flipped = self.out.by(Op::IAdd, by, 1);
                self.out.number(Op::BitwiseXor, &[lane, flipped])
            }
            Shuffle::BroadcastFirst | Shuffle::Broadcast | Shuffle::Index | Shuffle::QuadBroadcast => by,
        };
        if matches!(shuffle, Shuffle::Up | Shuffle::Down | Shuffle::Xor | Shuffle::Broadcast | Shuffle::Index) {
            let inside = self.out.test(Op::ULessThan, &[wanted, size]);
            self.note_stray_shuffle_unless(inside);
        }
        let (own, within) = (self.out.number(Op::UMod, &[lane, size]), self.out.number(Op::UMod, &[wanted, size]));
        let first = self.out.number(Op::ISub, &[lane, own]);
        self.out.number(Op::IAdd, &[first, within])
    }

    /// Word by word, which every device can do.
    fn read_lane(&mut self, scalars: &Scalars, source: Word) -> Scalars {
        let uint = self.out.uint_type();
        let read = |&(value, scalar): &(Word, Scalar)| {
            let words = self.split(value, scalar).into_iter();
            let words: Vec<Word> = words
                .map(|word| {
                    self.across_wave(
                        Capability::GroupNonUniformShuffle,
                        Op::GroupNonUniformShuffle,
                        uint,
                        &[word, source],
                    )
                })
                .collect();
            (self.join(&words, scalar), scalar)
        };
        scalars.iter().map(read).collect()
    }

    fn has_lane(&mut self, mask: Word, lane: Word) -> Word {
        let (index, bit, one) =
            (self.out.by(Op::ShiftRightLogical, lane, 5), self.out.by(Op::BitwiseAnd, lane, 31), self.out.uint(1));
        let word = self.out.number(Op::VectorExtractDynamic, &[mask, index]);
        let shifted = self.out.number(Op::ShiftRightLogical, &[word, bit]);
        let bit = self.out.by(Op::BitwiseAnd, shifted, 1);
        self.out.test(Op::IEqual, &[bit, one])
    }

    /// Goes through the lanes in order, with all lanes together. `step` gets the totals so far, a lane's number and
    /// that lane's values, and gives the new totals. Lanes that are off leave the totals as they were.
    fn fold_lanes(
        &mut self,
        own: &Scalars,
        start: Scalars,
        step: impl FnOnce(&mut Self, &[Word], Word, Scalars) -> Vec<Word>,
    ) -> Vec<Word> {
        let (active, zero, size) = (self.active_lanes(), self.out.uint(0), self.built_in(BuiltIn::SubgroupSize));
        let mut totals = Vec::new();
        for (index, (first, scalar)) in start.into_iter().enumerate() {
            let ty = self.scalar_type(scalar);
            totals.push((self.private(&format!("total {index}"), ty), ty));
            self.out.emit(Op::Store, &[totals[index].0, first]);
        }
        let load = |builder: &mut Self| {
            totals.iter().map(|&(total, ty)| builder.out.value(Op::Load, ty, &[total])).collect::<Vec<_>>()
        };
        self.count(zero, size, 1, |builder, other| {
            let (theirs, on, before) = (builder.read_lane(own, other), builder.has_lane(active, other), load(builder));
            for ((after, before), &(total, ty)) in
                step(builder, &before, other, theirs).into_iter().zip(&before).zip(&totals)
            {
                let kept = builder.out.value(Op::Select, ty, &[on, after, *before]);
                builder.out.emit(Op::Store, &[total, kept]);
            }
        });
        load(self)
    }

    fn arithmetic(
        &mut self,
        own: &Scalars,
        operator: Operator,
        scan: Scan,
        group: Group,
        part: Option<Word>,
    ) -> Vec<Word> {
        let lane = self.built_in(BuiltIn::SubgroupLocalInvocationId);
        let start =
            own.iter().map(|&(_, scalar)| (self.number(scalar.with(operator.identity(scalar))), scalar)).collect();
        self.fold_lanes(own, start, |builder, totals, other, theirs| {
            let mut counts = match (group, part) {
                (Group::Cluster(size), _) => {
                    let clusters = [builder.out.by(Op::UDiv, lane, size), builder.out.by(Op::UDiv, other, size)];
                    builder.out.test(Op::IEqual, &clusters)
                }
                (_, Some(part)) => {
                    let unsigned = builder.out.uint_vector_type(4);
                    let part = builder.out.value(Op::Bitcast, unsigned, &[part]);
                    builder.has_lane(part, other)
                }
                (_, None) => builder.number(Scalar::BOOL.with(1)),
            };
            if scan != Scan::Reduce {
                let earlier = builder
                    .out
                    .test(if scan == Scan::Inclusive { Op::ULessThanEqual } else { Op::ULessThan }, &[other, lane]);
                counts = builder.out.test(Op::LogicalAnd, &[counts, earlier]);
            }
            let combine = |(&total, (value, scalar)): (&Word, (Word, Scalar))| {
                let combined = builder.apply(operator, scalar, total, value);
                builder.select(counts, combined, total, &Layout::Scalar(scalar))
            };
            totals.iter().zip(theirs).map(combine).collect()
        })
    }

    fn apply(&mut self, operator: Operator, scalar: Scalar, a: Word, b: Word) -> Word {
        use GlslStd450Op::*;
        let (ty, float, logical) =
            (self.scalar_type(scalar), scalar.kind == ScalarKind::Float, scalar.kind == ScalarKind::Bool);
        let op = match operator {
            Operator::Min { signed } => {
                return self.glsl(if float { NMin } else { [UMin, SMin][usize::from(signed)] }, ty, &[a, b]);
            }
            Operator::Max { signed } => {
                return self.glsl(if float { NMax } else { [UMax, SMax][usize::from(signed)] }, ty, &[a, b]);
            }
            Operator::Add => [Op::IAdd, Op::FAdd][usize::from(float)],
            Operator::Mul => [Op::IMul, Op::FMul][usize::from(float)],
            Operator::And => [Op::BitwiseAnd, Op::LogicalAnd][usize::from(logical)],
            Operator::Or => [Op::BitwiseOr, Op::LogicalOr][usize::from(logical)],
            Operator::Xor => [Op::BitwiseXor, Op::LogicalNotEqual][usize::from(logical)],
        };
        self.out.value(op, ty, &[a, b])
    }

    fn matching(&mut self, own: &Scalars) -> Vec<Word> {
        let (zero, one) = (self.out.uint(0), self.out.uint(1));
        self.fold_lanes(own, vec![(zero, Scalar::U32); 4], |builder, words, other, theirs| {
            let within = builder.out.by(Op::BitwiseAnd, other, 31);
            let mut bit = builder.out.number(Op::ShiftLeftLogical, &[one, within]);
            for (&(mine, scalar), (their, _)) in own.iter().zip(theirs) {
                let equal = match scalar.kind {
                    ScalarKind::Bool => Op::LogicalEqual,
                    ScalarKind::Float => Op::FOrdEqual,
                    _ => Op::IEqual,
                };
                let equal = builder.out.test(equal, &[mine, their]);
                bit = builder.out.number(Op::Select, &[equal, bit, zero]);
            }
            let position = builder.out.by(Op::ShiftRightLogical, other, 5);
            let add = |(&word, index): (&Word, u32)| {
                let index = builder.out.uint(index);
                let here = builder.out.test(Op::IEqual, &[position, index]);
                let bit = builder.out.number(Op::Select, &[here, bit, zero]);
                builder.out.number(Op::BitwiseOr, &[word, bit])
            };
            words.iter().zip(0..).map(add).collect()
        })
    }
}
