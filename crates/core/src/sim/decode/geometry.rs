//! The GLSL.std.450 functions in which one component of the result depends on several: lengths, reflections, inverses.

use rspirv::spirv::GlslStd450Op as Glsl;

use super::{Decoder, MAX_VECTOR_LEN, Operand, all_scalars, wrong_types};
use crate::base::error::Result;
use crate::sim::definedness::MAX_INPUTS;
use crate::sim::program::Register;
use crate::values::layout::Components;

/// Computes the component at an index of a function's result.
type Formula = fn(Arguments, usize) -> f64;

impl Decoder<'_> {
    /// Decodes a geometric function, and returns the scalars of its result. It is `None` if `function` is not one.
    pub(super) fn decode_geometric(
        &mut self,
        function: Glsl,
        operands: &[Operand],
        result: Components,
    ) -> Result<Option<Vec<Register>>> {
        let Some(formula) = formula_of(function) else { return Ok(None) };

        let inputs = all_scalars(operands);
        let len = operands[0].scalars.len();
        let takes_matrix = matches!(function, Glsl::Determinant | Glsl::MatrixInverse);
        let max_len = if takes_matrix { MAX_VECTOR_LEN * MAX_VECTOR_LEN } else { MAX_VECTOR_LEN };
        if len > max_len || result.count as usize > len || inputs.len() > MAX_INPUTS {
            return Err(wrong_types());
        }

        let mut components = Vec::new();
        for index in 0..result.count as usize {
            let component = move |values: &[f64]| formula(Arguments { values, len }, index);
            components.push(self.emit_float_function(result.scalar, inputs.clone(), component));
        }
        Ok(Some(components))
    }
}

fn formula_of(function: Glsl) -> Option<Formula> {
    Some(match function {
        Glsl::Length => |arguments, _| length(arguments.nth(0)),
        Glsl::Distance => |arguments, _| distance(arguments.nth(0), arguments.nth(1)),
        Glsl::Normalize => |arguments, index| arguments.nth(0)[index] / length(arguments.nth(0)),
        Glsl::Cross => cross,
        Glsl::Reflect => reflect,
        Glsl::FaceForward => face_forward,
        Glsl::Refract => refract,
        Glsl::Determinant => |arguments, _| Submatrix::whole(arguments.nth(0)).determinant(),
        Glsl::MatrixInverse => inverse,
        _ => return None,
    })
}

/// The arguments of a function in one lane.
#[derive(Clone, Copy)]
struct Arguments<'a> {
    /// The components of all arguments, one after another, and then padding.
    values: &'a [f64],
    /// The components of the first argument. The others have as many, or are scalars that come last.
    len: usize,
}

impl<'a> Arguments<'a> {
    #[inline]
    fn nth(self, index: usize) -> &'a [f64] {
        &self.values[index * self.len..][..self.len]
    }
}

/// The dot product of as many components as the shorter slice has.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn length(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    let squared: f64 = a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum();
    squared.sqrt()
}

fn cross(arguments: Arguments, index: usize) -> f64 {
    let (a, b) = arguments.values.split_at(3);
    let next = (index + 1) % 3;
    let previous = (index + 2) % 3;
    a[next] * b[previous] - a[previous] * b[next]
}

fn reflect(arguments: Arguments, index: usize) -> f64 {
    let incident = arguments.nth(0);
    let normal = arguments.nth(1);
    incident[index] - 2.0 * dot(incident, normal) * normal[index]
}

fn face_forward(arguments: Arguments, index: usize) -> f64 {
    let normal = arguments.nth(0);
    let incident = arguments.nth(1);
    let reference = arguments.nth(2);
    if dot(incident, reference) < 0.0 { normal[index] } else { -normal[index] }
}

fn refract(arguments: Arguments, index: usize) -> f64 {
    let incident = arguments.nth(0);
    let normal = arguments.nth(1);
    let eta = arguments.nth(2)[0];

    let cosine = dot(incident, normal);
    let refracted_cosine_squared = 1.0 - eta * eta * (1.0 - cosine * cosine);
    if refracted_cosine_squared < 0.0 {
        // This is total internal reflection.
        return 0.0;
    }
    eta * incident[index] - (eta * cosine + refracted_cosine_squared.sqrt()) * normal[index]
}

/// One element of a matrix's inverse, by Cramer's rule: the cofactor of the transposed place, over the determinant.
fn inverse(arguments: Arguments, index: usize) -> f64 {
    let matrix = Submatrix::whole(arguments.nth(0));
    let column = index / matrix.side;
    let row = index % matrix.side;
    alternating_sign(row + column) * matrix.without(column, row).determinant() / matrix.determinant()
}

/// (-1)ⁿ.
fn alternating_sign(n: usize) -> f64 {
    if n.is_multiple_of(2) { 1.0 } else { -1.0 }
}

/// Some of the rows and columns of a square matrix.
#[derive(Clone, Copy)]
struct Submatrix<'a> {
    /// The whole matrix, column by column.
    elements: &'a [f64],
    /// The number of rows, and of columns, of the whole matrix.
    side: usize,
    /// A bit for each row that is left.
    rows: u32,
    /// A bit for each column that is left.
    columns: u32,
}

impl<'a> Submatrix<'a> {
    fn whole(elements: &'a [f64]) -> Self {
        let side = elements.len().isqrt();
        let all = (1 << side) - 1;
        Self { elements, side, rows: all, columns: all }
    }

    fn without(self, row: usize, column: usize) -> Self {
        Self { rows: self.rows & !(1 << row), columns: self.columns & !(1 << column), ..self }
    }

    /// The determinant, by Laplace expansion along the first column.
    fn determinant(self) -> f64 {
        if self.columns == 0 {
            return 1.0;
        }
        let column = self.columns.trailing_zeros() as usize;
        let rows = (0..self.side).filter(|row| self.rows & (1 << row) != 0);
        let terms = rows.enumerate().map(|(nth, row)| {
            alternating_sign(nth) * self.elements[column * self.side + row] * self.without(row, column).determinant()
        });
        terms.sum()
    }
}
