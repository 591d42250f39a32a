//! What arithmetic does to what is known about its operands, and what it shows about a parameter among them.

use rspirv::spirv::Op;

use super::uses::Uses;
use crate::kernel::integer;
use crate::values::scalar::Scalar;

/// What is known about one scalar, in a dispatch of one workgroup.
#[derive(Clone, Copy, Default)]
pub enum Fact {
    #[default]
    Unknown,
    Constant(u32),
    /// It comes from the indices of the thread and its workgroup, and is meant to lie below `end`.
    ///
    /// In a workgroup of 64 threads, the thread's index has the end 64, and four times that index has 256. The
    /// workgroup's own index has the end 1.
    Index {
        end: u32,
    },
    /// It is the parameter with this index, divided by a constant. Constants that are added or multiplied are ignored.
    Parameter {
        index: usize,
        divisor: u32,
    },
}

/// The fact about the result of an instruction with two operands. Adds to the `uses` of the parameters among them.
pub fn combine(op: Op, left: Fact, right: Fact, uses: &mut [Uses]) -> Fact {
    if let (Fact::Constant(a), Fact::Constant(b)) = (left, right) {
        let result = integer::apply(op, Scalar::U32, a.into(), b.into());
        return result.map_or(Fact::Unknown, |bits| Fact::Constant(bits as u32));
    }
    match op {
        Op::IAdd | Op::BitwiseOr => add(left, right, uses),
        Op::ISub => subtract(left, right, uses),
        Op::IMul => multiply(left, right, uses),
        Op::UDiv | Op::SDiv => divide(left, right, uses),
        Op::UMod | Op::SMod | Op::SRem => remainder(left, right, uses),
        Op::ShiftLeftLogical => multiply(left, power_of_two(right, uses), uses),
        Op::ShiftRightLogical | Op::ShiftRightArithmetic => divide(left, power_of_two(right, uses), uses),
        Op::BitwiseAnd => mask(left, right, uses),
        Op::UMulExtended | Op::SMulExtended => {
            // The high half of a product divides by a magic number, which cannot be guessed. Zero does the least harm.
            mark_offset(left, uses);
            mark_offset(right, uses);
            Fact::Unknown
        }
        _ => {
            if is_comparison(op) {
                compare(left, right, uses);
            }
            Fact::Unknown
        }
    }
}

/// Takes note that two values are compared, or that the lesser is taken.
pub fn compare(left: Fact, right: Fact, uses: &mut [Uses]) {
    for (this, other) in [(left, right), (right, left)] {
        let Fact::Parameter { index, divisor } = this else { continue };
        match other {
            Fact::Index { end } => uses[index].reach(end.saturating_mul(divisor)),
            Fact::Unknown => uses[index].is_bound = true,
            Fact::Constant(_) => uses[index].is_offset = true,
            Fact::Parameter { .. } => {}
        }
    }
}

pub fn mark_offset(fact: Fact, uses: &mut [Uses]) {
    if let Fact::Parameter { index, .. } = fact {
        uses[index].is_offset = true;
    }
}

fn is_comparison(op: Op) -> bool {
    // The specification numbers them in a row: first those of integers, and then those of floats.
    (Op::IEqual as u32..=Op::FUnordGreaterThanEqual as u32).contains(&(op as u32))
}

/// An offset is taken to be zero, so the sum is the other operand.
fn add(left: Fact, right: Fact, uses: &mut [Uses]) -> Fact {
    match (left, right) {
        (other, Fact::Constant(_)) | (Fact::Constant(_), other) => other,
        (Fact::Index { end: a }, Fact::Index { end: b }) => Fact::Index { end: a.max(b) },
        (other, offset @ Fact::Parameter { .. }) | (offset @ Fact::Parameter { .. }, other) => {
            mark_offset(offset, uses);
            other
        }
        _ => Fact::Unknown,
    }
}

fn subtract(left: Fact, right: Fact, uses: &mut [Uses]) -> Fact {
    match (left, right) {
        // This is what remains of a count, as in `n - i`.
        (Fact::Parameter { .. }, Fact::Index { end: 2.. } | Fact::Unknown) => {
            compare(left, right, uses);
            Fact::Unknown
        }
        (Fact::Constant(_), _) | (_, Fact::Unknown) => Fact::Unknown,
        _ => {
            mark_offset(right, uses);
            left
        }
    }
}

fn multiply(left: Fact, right: Fact, uses: &mut [Uses]) -> Fact {
    match (left, right) {
        // An index that is always zero stays so, whatever multiplies it.
        (Fact::Index { end: end @ 2.. }, Fact::Constant(factor))
        | (Fact::Constant(factor), Fact::Index { end: end @ 2.. }) => {
            Fact::Index { end: end.saturating_mul(factor).max(1) }
        }
        (other, Fact::Constant(_)) | (Fact::Constant(_), other) => other,
        // Of the dimensions in a product, the one that is declared first gets all the work.
        (Fact::Parameter { index: a, .. }, Fact::Parameter { index: b, .. }) => {
            uses[a.max(b)].is_factor |= a != b;
            if a < b { left } else { right }
        }
        (Fact::Parameter { index, .. }, other) | (other, Fact::Parameter { index, .. }) => {
            uses[index].is_stride = true;
            if let Fact::Index { end: 1 } = other { other } else { Fact::Unknown }
        }
        _ => Fact::Unknown,
    }
}

/// A parameter that divides an index is taken to be so large that the quotient is zero.
fn divide(left: Fact, right: Fact, uses: &mut [Uses]) -> Fact {
    mark_divisor(left, right, uses);
    match (left, right) {
        (Fact::Index { end }, Fact::Constant(by @ 1..)) => Fact::Index { end: end.div_ceil(by) },
        (Fact::Index { .. }, Fact::Parameter { .. }) => Fact::Index { end: 1 },
        (Fact::Parameter { index, divisor }, Fact::Constant(by @ 1..)) => {
            let divisor = divisor.saturating_mul(by);
            uses[index].granule = uses[index].granule.max(divisor);
            Fact::Parameter { index, divisor }
        }
        (Fact::Parameter { .. }, Fact::Parameter { .. }) => left,
        _ => Fact::Unknown,
    }
}

fn remainder(left: Fact, right: Fact, uses: &mut [Uses]) -> Fact {
    mark_divisor(left, right, uses);
    match (left, right) {
        (Fact::Index { end }, Fact::Constant(by @ 1..)) => Fact::Index { end: end.min(by) },
        (Fact::Index { .. }, Fact::Parameter { .. }) => left,
        _ => Fact::Unknown,
    }
}

fn mark_divisor(dividend: Fact, by: Fact, uses: &mut [Uses]) {
    let Fact::Parameter { index, divisor } = by else { return };
    uses[index].is_divisor = true;
    match dividend {
        Fact::Index { end } => uses[index].reach(end.saturating_mul(divisor)),
        Fact::Parameter { .. } | Fact::Constant(_) => uses[index].is_factor = true,
        Fact::Unknown => {}
    }
}

/// What a shift multiplies or divides by. A parameter as its amount is taken to be zero.
fn power_of_two(amount: Fact, uses: &mut [Uses]) -> Fact {
    mark_offset(amount, uses);
    match amount {
        Fact::Constant(bits) => 1_u32.checked_shl(bits).map_or(Fact::Unknown, Fact::Constant),
        Fact::Parameter { .. } => Fact::Constant(1),
        _ => Fact::Unknown,
    }
}

fn mask(left: Fact, right: Fact, uses: &mut [Uses]) -> Fact {
    match (left, right) {
        (Fact::Index { end }, Fact::Constant(bits)) | (Fact::Constant(bits), Fact::Index { end }) => {
            Fact::Index { end: end.min(bits.saturating_add(1)) }
        }
        // This is a flag, or one of several fields that are packed into a word.
        (packed @ Fact::Parameter { .. }, Fact::Constant(_)) | (Fact::Constant(_), packed @ Fact::Parameter { .. }) => {
            mark_offset(packed, uses);
            packed
        }
        _ => Fact::Unknown,
    }
}
