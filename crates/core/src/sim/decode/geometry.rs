//! Operations in which a result draws on several components: products, lengths, inverses.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::{Decoder, mislayoutn};
use crate::base::error::Result;
use crate::sim::program::{Cell, Special};
use crate::values::layout::Layout;
use crate::values::scalar::{Scalar, ScalarKind};

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Of the rows and columns that are left of a square matrix of side `side`, held column by column.
fn determinant(matrix: &[f64], side: usize, rows: u32, columns: u32) -> f64 {
    if columns == 0 {
        return 1.0;
    }
    let column = columns.trailing_zeros() as usize;
    let term = |(row, sign): (usize, &f64)| {
        sign * matrix[column * side + row] * determinant(matrix, side, rows & !(1 << row), columns & (columns - 1))
    };
    (0..side).filter(|row| rows >> row & 1 == 1).zip([1.0, -1.0].iter().cycle()).map(term).sum()
}

impl Decoder<'_> {
    /// `None` if `op` is no such product.
    pub(super) fn products(
        &mut self,
        op: Op,
        inputs: &[Vec<Cell>],
        layouts: &[&Layout],
        layout: &Layout,
    ) -> Result<Option<Vec<Cell>>> {
        let columns = |nth: usize| layouts[nth].parts().count();
        // Each is a product of matrices: the left has `inner` columns, and the right as many rows.
        let inner = match (op, inputs.len()) {
            (Op::Dot | Op::VectorTimesMatrix, 2) => inputs[0].len(),
            (Op::MatrixTimesVector | Op::MatrixTimesMatrix, 2) => columns(0),
            (Op::OuterProduct, 2) => 1,
            (Op::SDot | Op::UDot | Op::SUDot, 2) | (Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat, 3) => {
                return self.integer_dot(op, inputs, layout).map(|sum| Some(vec![sum]));
            }
            _ => return Ok(None),
        };
        let (scalar, _) = layout.components().filter(|_| (1..=4).contains(&inner)).ok_or_else(mislayoutn)?;
        let (rows, mut result) = (inputs[0].len() / inner, Vec::new());
        for column in inputs[1].chunks_exact(inner) {
            for row in 0..rows {
                let factors = inputs[0].iter().skip(row).step_by(rows).take(inner).chain(column).copied().collect();
                result.push(self.floats(scalar, factors, move |values| dot(&values[..inner], &values[inner..])));
            }
        }
        Ok(Some(result))
    }

    fn integer_dot(&mut self, op: Op, inputs: &[Vec<Cell>], layout: &Layout) -> Result<Cell> {
        let (count, from) = (inputs[0].len(), inputs[0][0].scalar);
        let (&Layout::Scalar(scalar), true) =
            (layout, count <= 4 && inputs[1].len() == count && inputs.get(2).is_none_or(|sum| sum.len() == 1))
        else {
            return Err(mislayoutn());
        };
        let kind = |signed: bool| if signed { ScalarKind::Int } else { ScalarKind::Uint };
        let kinds = [kind(!matches!(op, Op::UDot | Op::UDotAccSat)), kind(matches!(op, Op::SDot | Op::SDotAccSat))];
        let (saturates, total) = (inputs.len() == 3, Scalar { kind: kinds[0], ..scalar });
        Ok(self.lanes(scalar, inputs.concat(), Special::None, move |bits| {
            // One word stands for four bytes.
            let factor = |side: usize, nth: usize| match count {
                1 => Scalar { kind: kinds[side], bits: 8 }.with(bits[side] >> (8 * nth)).to_integer(),
                _ => Scalar { kind: kinds[side], ..from }.with(bits[side * count + nth]).to_integer(),
            };
            let sum = (0..if count == 1 { 4 } else { count })
                .fold(0i128, |sum, nth| sum.wrapping_add(factor(0, nth).wrapping_mul(factor(1, nth))));
            let (least, most) = total.range();
            (if saturates {
                sum.saturating_add(total.with(bits[2 * count]).to_integer()).clamp(least, most)
            } else {
                sum
            }) as u64
        }))
    }

    /// `None` if `function` works on each component alone.
    pub(super) fn geometry(
        &mut self,
        function: Glsl,
        inputs: &[Vec<Cell>],
        scalar: Scalar,
        count: usize,
    ) -> Result<Option<Vec<Cell>>> {
        type Formula = fn(&[f64], usize, usize) -> f64;
        // Each gets all operands end to end, the size of the first, and the component to compute.
        let formula: Formula = match function {
            Glsl::Length => |v, n, _| dot(&v[..n], v).sqrt(),
            Glsl::Distance => |v, n, _| (0..n).map(|i| (v[i] - v[n + i]).powi(2)).sum::<f64>().sqrt(),
            Glsl::Normalize => |v, n, i| v[i] / dot(&v[..n], v).sqrt(),
            Glsl::Cross => |v, _, i| v[(i + 1) % 3] * v[3 + (i + 2) % 3] - v[(i + 2) % 3] * v[3 + (i + 1) % 3],
            Glsl::Reflect => |v, n, i| v[i] - 2.0 * dot(&v[..n], &v[n..]) * v[n + i],
            Glsl::FaceForward => |v, n, i| if dot(&v[n..2 * n], &v[2 * n..]) < 0.0 { v[i] } else { -v[i] },
            Glsl::Refract => |v, n, i| {
                let (cosine, eta) = (dot(&v[..n], &v[n..]), v[2 * n]);
                let square = 1.0 - eta * eta * (1.0 - cosine * cosine);
                if square < 0.0 { 0.0 } else { eta * v[i] - (eta * cosine + square.sqrt()) * v[n + i] }
            },
            Glsl::Determinant => |v, n, _| determinant(v, n.isqrt(), (1 << n.isqrt()) - 1, (1 << n.isqrt()) - 1),
            Glsl::MatrixInverse => |v, n, i| {
                let (side, all) = (n.isqrt(), (1u32 << n.isqrt()) - 1);
                let (column, row) = (i / side, i % side);
                let sign = if (row + column) % 2 == 0 { 1.0 } else { -1.0 };
                sign * determinant(v, side, all & !(1 << column), all & !(1 << row)) / determinant(v, side, all, all)
            },
            _ => return Ok(None),
        };
        let (all, size) = (inputs.concat(), inputs[0].len());
        let most = if matches!(function, Glsl::Determinant | Glsl::MatrixInverse) { 16 } else { 4 };
        if size > most || count > size || all.len() > crate::sim::program::MAX_INPUTS {
            return Err(mislayoutn());
        }
        Ok(Some(
            (0..count)
                .map(|index| self.floats(scalar, all.clone(), move |values| formula(values, size, index)))
                .collect(),
        ))
    }
}
