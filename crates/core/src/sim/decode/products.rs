//! Dot products, and the products of vectors and matrices.

use rspirv::spirv::Op;

use super::geometry::dot;
use super::{Decoder, MAX_VECTOR_LEN, Operand, all_scalars, wrong_types};
use crate::base::error::Result;
use crate::sim::definedness::TaintRule;
use crate::sim::program::Register;
use crate::values::layout::Layout;
use crate::values::scalar::{Scalar, ScalarKind};

/// A scalar operand of an integer dot product is a vector of this many bytes, packed into one word.
const PACKED_COMPONENTS: usize = 4;

impl Decoder<'_> {
    /// Decodes a product, and returns the scalars of its result. It is `None` for any other `op`.
    pub(super) fn decode_product(
        &mut self,
        op: Op,
        operands: &[Operand],
        result: &Layout,
    ) -> Result<Option<Vec<Register>>> {
        // Every float product is one of matrices. A vector is a row on the left, and a column on the right. In an
        // outer product it is the other way round.
        let product = match (op, operands) {
            (Op::Dot | Op::VectorTimesMatrix, [left, right]) => {
                self.multiply(left, right, left.scalars.len(), result)?
            }
            (Op::MatrixTimesVector | Op::MatrixTimesMatrix, [left, right]) => {
                self.multiply(left, right, left.layout.member_count() as usize, result)?
            }
            (Op::OuterProduct, [left, right]) => self.multiply(left, right, 1, result)?,
            (Op::SDot | Op::UDot | Op::SUDot, [_, _])
            | (Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat, [_, _, _]) => {
                vec![self.decode_integer_dot(op, operands, result)?]
            }
            _ => return Ok(None),
        };
        Ok(Some(product))
    }

    /// Multiplies two matrices that are held column by column. The left has `inner` columns, and the right as many rows.
    fn multiply(&mut self, left: &Operand, right: &Operand, inner: usize, result: &Layout) -> Result<Vec<Register>> {
        let scalar = result.as_components().ok_or_else(wrong_types)?.scalar;
        if !(1..=MAX_VECTOR_LEN).contains(&inner) {
            return Err(wrong_types());
        }

        let row_count = left.scalars.len() / inner;
        let mut product = Vec::new();
        for column in right.scalars.chunks_exact(inner) {
            for row in 0..row_count {
                let mut factors: Vec<Register> = (0..inner).map(|nth| left.scalars[nth * row_count + row]).collect();
                factors.extend(column);
                let row_times_column = move |values: &[f64]| dot(&values[..inner], &values[inner..]);
                product.push(self.emit_float_function(scalar, factors, row_times_column));
            }
        }
        Ok(product)
    }

    /// The operands are two vectors, and for a saturating instruction an accumulator.
    fn decode_integer_dot(&mut self, op: Op, operands: &[Operand], result: &Layout) -> Result<Register> {
        let &Layout::Scalar(result) = result else { return Err(wrong_types()) };
        let len = operands[0].scalars.len();
        let accumulator = operands.get(2);
        if len > MAX_VECTOR_LEN
            || operands[1].scalars.len() != len
            || accumulator.is_some_and(|accumulator| accumulator.scalars.len() != 1)
        {
            return Err(wrong_types());
        }

        // The opcode says which operands are signed, whatever their types.
        let left_kind = if matches!(op, Op::UDot | Op::UDotAccSat) { ScalarKind::Uint } else { ScalarKind::Int };
        let right_kind = if matches!(op, Op::SDot | Op::SDotAccSat) { ScalarKind::Int } else { ScalarKind::Uint };
        let bits = if len == 1 { 8 } else { operands[0].scalars[0].scalar.bits };
        let product = IntegerDot {
            len,
            left: Scalar { kind: left_kind, bits },
            right: Scalar { kind: right_kind, bits },
            accumulator: accumulator.map(|_| Scalar { kind: left_kind, ..result }),
        };
        Ok(self.emit_per_lane(result, all_scalars(operands), TaintRule::Whole, move |bits| product.apply(bits)))
    }
}

/// The shape of one integer dot product.
struct IntegerDot {
    /// The scalars in each of the two vectors. If it is one, that scalar is a packed vector of bytes.
    len: usize,
    /// The type of each component on the left.
    left: Scalar,
    /// The type of each component on the right.
    right: Scalar,
    /// The type of the accumulator, if there is one. The result then saturates at the limits of that type.
    accumulator: Option<Scalar>,
}

impl IntegerDot {
    /// `inputs` has the bits of the left vector, the right vector and any accumulator, one after another.
    #[inline]
    fn apply(&self, inputs: &[u64]) -> u64 {
        let component_count = if self.len == 1 { PACKED_COMPONENTS } else { self.len };
        let mut sum = 0i128;
        for index in 0..component_count {
            let left = self.left.with_bits(self.component(inputs, index)).to_integer();
            let right = self.right.with_bits(self.component(&inputs[self.len..], index)).to_integer();
            sum = sum.wrapping_add(left.wrapping_mul(right));
        }

        if let Some(scalar) = self.accumulator {
            let accumulator = scalar.with_bits(inputs[2 * self.len]).to_integer();
            sum = sum.saturating_add(accumulator).clamp(scalar.min_value(), scalar.max_value());
        }
        sum as u64
    }

    /// The bits of one component of a vector. For a packed vector, higher components are left above them.
    #[inline]
    fn component(&self, vector: &[u64], index: usize) -> u64 {
        if self.len == 1 { vector[0] >> (8 * index) } else { vector[index] }
    }
}
