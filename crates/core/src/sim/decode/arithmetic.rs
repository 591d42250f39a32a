//! Arithmetic, comparisons, conversions and bit operations, one scalar at a time.

use rspirv::spirv::Op;

use super::{Decoder, mislayoutn};
use crate::base::error::{Error, Result};
use crate::kernel::integer;
use crate::sim::program::{Action, Cell, RowFunction, Special};
use crate::values::layout::Layout;
use crate::values::scalar::{Scalar, ScalarKind};

#[inline(always)]
fn map_row(out: &mut [u32], a: &[u32], b: &[u32], keep: Option<&[u32]>, function: impl Fn(u32, u32) -> u32) {
    let rows = out.iter_mut().zip(a.iter().zip(b));
    match keep {
        None => rows.for_each(|(out, (&a, &b))| *out = function(a, b)),
        Some(keep) => rows.zip(keep).for_each(|((out, (&a, &b)), &keep)| *out = *out & keep | function(a, b) & !keep),
    }
}

/// What a float instruction with up to two operands gives: a float, or 1 or 0 for a test.
#[inline(always)]
fn float(op: Op, a: f64, b: f64) -> Option<f64> {
    let unordered = a.is_nan() || b.is_nan();
    let truth = |truth: bool| f64::from(u8::from(truth));
    Some(match op {
        Op::FAdd => a + b,
        Op::FSub => a - b,
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => a * b,
        Op::FDiv => a / b,
        Op::FRem => a % b,
        Op::FMod => a - b * (a / b).floor(),
        Op::FNegate => -a,
        Op::FConvert => a,
        Op::QuantizeToF16 => crate::values::rounding::quantize_to_f16(a),
        Op::IsNan => truth(a.is_nan()),
        Op::IsInf => truth(a.is_infinite()),
        Op::FOrdEqual => truth(a == b),
        Op::FOrdNotEqual => truth(a != b && !unordered),
        Op::FOrdLessThan => truth(a < b),
        Op::FOrdLessThanEqual => truth(a <= b),
        Op::FOrdGreaterThan => truth(a > b),
        Op::FOrdGreaterThanEqual => truth(a >= b),
        Op::FUnordEqual => truth(a == b || unordered),
        Op::FUnordNotEqual => truth(a != b),
        Op::FUnordLessThan => truth(a < b || unordered),
        Op::FUnordLessThanEqual => truth(a <= b || unordered),
        Op::FUnordGreaterThan => truth(a > b || unordered),
        Op::FUnordGreaterThanEqual => truth(a >= b || unordered),
        _ => return None,
    })
}

/// The common instructions on 32 bits, each compiled into a loop of its own.
fn row_function(op: Op) -> Option<RowFunction> {
    macro_rules! rows {
        ($($($name:ident)* => |$op:ident, $a:ident, $b:ident| $body:expr;)*) => {
            match op {
                $($(Op::$name => Some(|out, a, b, keep| map_row(out, a, b, keep, |$a, $b| { let $op = Op::$name; $body })),)*)*
                _ => None,
            }
        };
    }
    rows! {
        IAdd ISub IMul UDiv UMod SDiv SRem SNegate Not BitwiseAnd BitwiseOr BitwiseXor BitCount
        ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic LogicalAnd LogicalOr LogicalNot LogicalEqual LogicalNotEqual
        IEqual INotEqual ULessThan ULessThanEqual UGreaterThan UGreaterThanEqual SLessThan SLessThanEqual SGreaterThan SGreaterThanEqual
            => |op, a, b| integer::apply(op, Scalar::U32, a.into(), b.into()).unwrap_or(0) as u32;
        FAdd FSub FMul FDiv VectorTimesScalar
            => |op, a, b| (float(op, f32::from_bits(a).into(), f32::from_bits(b).into()).unwrap_or(0.0) as f32).to_bits();
        FOrdEqual FOrdLessThan FOrdLessThanEqual FOrdGreaterThan FOrdGreaterThanEqual
            => |op, a, b| u32::from(float(op, f32::from_bits(a).into(), f32::from_bits(b).into()) == Some(1.0));
    }
}

/// `count` bits from `offset` on, cut off at the type's width.
fn field_mask(offset: u64, count: u64) -> u64 {
    let ones = 1u64.checked_shl(count.min(64) as u32).map_or(u64::MAX, |bit| bit - 1);
    ones.checked_shl(offset.min(64) as u32).unwrap_or(0)
}

/// The `index`-th scalar of each operand. A scalar operand goes with every component.
pub fn across(inputs: &[Vec<Cell>], index: usize) -> Vec<Cell> {
    inputs.iter().map(|cells| cells[index.min(cells.len() - 1)]).collect()
}

impl Decoder<'_> {
    /// A scalar that `function` computes for each lane.
    pub(super) fn lanes(
        &mut self,
        scalar: Scalar,
        inputs: Vec<Cell>,
        special: Special,
        function: impl Fn(&[u64]) -> u64 + Send + Sync + 'static,
    ) -> Cell {
        let slots = self.fresh(scalar.words());
        let out = Cell { low: slots[0], high: slots[slots.len() - 1], scalar };
        self.emit(Action::Lanes { function: Box::new(function), out, inputs, special });
        out
    }

    /// The same, for a function of floats. It is computed in double precision and rounded once.
    pub(super) fn floats(
        &mut self,
        scalar: Scalar,
        inputs: Vec<Cell>,
        function: impl Fn(&[f64]) -> f64 + Send + Sync + 'static,
    ) -> Cell {
        let scalars: Vec<Scalar> = inputs.iter().map(|cell| cell.scalar).collect();
        self.lanes(scalar, inputs, Special::None, move |bits| {
            let mut values = [0.0; crate::sim::program::MAX_INPUTS];
            values
                .iter_mut()
                .zip(bits.iter().zip(&scalars))
                .for_each(|(value, (bits, scalar))| *value = scalar.with(*bits).to_f64());
            let result = function(&values);
            if scalar.kind == ScalarKind::Float { scalar.encode_float(result) } else { result as i64 as u64 }
        })
    }

    pub(super) fn arithmetic(
        &mut self,
        op: Op,
        inputs: &[Vec<Cell>],
        layouts: &[&Layout],
        layout: &Layout,
    ) -> Result<Vec<Cell>> {
        if inputs.is_empty() || inputs.len() > 4 || layouts.iter().any(|layout| layout.components().is_none()) {
            return Err(mislayoutn());
        }
        if let Some(result) = self.products(op, inputs, layouts, layout)? {
            return Ok(result);
        }
        if matches!(op, Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended) {
            return Ok(self.extended(op, inputs));
        }
        let (scalar, count) = layout.components().ok_or_else(mislayoutn)?;
        if matches!(op, Op::Any | Op::All) {
            let fold = if op == Op::Any { Op::LogicalOr } else { Op::LogicalAnd };
            return inputs[0][1..]
                .iter()
                .try_fold(inputs[0][0], |all, &next| self.scalar(fold, vec![all, next], scalar))
                .map(|all| vec![all]);
        }
        (0..count as usize).map(|index| self.scalar(op, across(inputs, index), scalar)).collect()
    }

    /// The low halves of the results, then the high ones.
    fn extended(&mut self, op: Op, inputs: &[Vec<Cell>]) -> Vec<Cell> {
        let scalar = inputs[0][0].scalar;
        let half = |(high, index): (bool, usize)| {
            self.lanes(scalar, across(inputs, index), Special::None, move |bits| {
                let (a, b) = (u128::from(bits[0]), u128::from(bits[1]));
                let whole = match op {
                    Op::IAddCarry => a + b,
                    Op::ISubBorrow => a.wrapping_sub(b) & u128::from(scalar.mask()) | u128::from(a < b) << scalar.bits,
                    Op::UMulExtended => a * b,
                    _ => (i128::from(scalar.sign_extend(bits[0])) * i128::from(scalar.sign_extend(bits[1]))) as u128,
                };
                (if high { whole >> scalar.bits } else { whole }) as u64
            })
        };
        [false, true]
            .into_iter()
            .flat_map(|high| (0..inputs[0].len()).map(move |index| (high, index)))
            .map(half)
            .collect()
    }

    pub(super) fn scalar(&mut self, op: Op, inputs: Vec<Cell>, result: Scalar) -> Result<Cell> {
        let (first, last) = (inputs[0], inputs[inputs.len() - 1]);
        let scalar = first.scalar;
        let special = match op {
            Op::BitwiseAnd | Op::LogicalAnd => Special::And,
            Op::LogicalOr => Special::Or(1),
            Op::BitwiseOr => Special::Or(scalar.mask()),
            Op::BitwiseXor | Op::Not => Special::Bitwise,
            Op::IAdd | Op::ISub | Op::SNegate => Special::Carries,
            Op::IMul => Special::Product,
            Op::IEqual | Op::INotEqual => Special::Equality,
            Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic
                if !self.kernel.debug_info.rules.shifts_wrap =>
            {
                Special::Shift(scalar.bits)
            }
            Op::ShiftLeftLogical
            | Op::ShiftRightLogical
            | Op::ShiftRightArithmetic
            | Op::UConvert
            | Op::SConvert
            | Op::BitReverse
            | Op::BitFieldUExtract
            | Op::BitFieldSExtract => Special::Moves(1),
            Op::BitFieldInsert => Special::Moves(2),
            _ => Special::None,
        };
        if let Some(function) =
            row_function(op).filter(|_| result.bits == 32 && inputs.iter().all(|cell| cell.scalar.bits == 32))
        {
            let out = self.fresh(1)[0];
            self.emit(Action::Row { function, out, a: first.low, b: last.low, special });
            return Ok(Cell { low: out, high: out, scalar: result });
        }
        let (least, most) =
            Scalar { kind: if op == Op::ConvertFToS { ScalarKind::Int } else { ScalarKind::Uint }, ..result }.range();
        let whole = move |value: i128| {
            if result.bits == 32 { (value as f32).to_bits().into() } else { result.encode_float(value as f64) }
        };
        Ok(match op {
            _ if integer::apply(op, scalar, 0, 0).is_some() => self
                .lanes(result, inputs, special, move |bits| integer::apply(op, scalar, bits[0], bits[1]).unwrap_or(0)),
            _ if float(op, 0.0, 0.0).is_some() => {
                self.floats(result, inputs, move |values| float(op, values[0], values[1]).unwrap_or(0.0))
            }
            Op::ConvertFToU | Op::ConvertFToS => self.lanes(result, inputs, special, move |bits| {
                (scalar.decode_float(bits[0]) as i128).clamp(least, most) as u64
            }),
            Op::ConvertUToF => self.lanes(result, inputs, special, move |bits| whole(bits[0].into())),
            Op::ConvertSToF => {
                self.lanes(result, inputs, special, move |bits| whole(scalar.sign_extend(bits[0]).into()))
            }
            Op::BitFieldInsert => self.lanes(result, inputs, special, |bits| {
                let mask = field_mask(bits[2], bits[3]);
                bits[0] & !mask | bits[1].wrapping_shl(bits[2] as u32) & mask
            }),
            Op::BitFieldUExtract | Op::BitFieldSExtract => self.lanes(result, inputs, special, move |bits| {
                let field = (bits[0] & field_mask(bits[1], bits[2])).wrapping_shr(bits[1] as u32);
                let negative = op == Op::BitFieldSExtract && field & field_mask(bits[2].wrapping_sub(1), 1) != 0;
                if negative { field | !field_mask(0, bits[2]) } else { field }
            }),
            _ => return Err(Error::new(format!("the simulator does not support Op{op:?}"))),
        })
    }
}
