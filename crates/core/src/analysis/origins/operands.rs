//! Which scalars of its operands each scalar of a result is made from.
//!
//! Scalar 1 of `a + b` is made from scalar 1 of `a` and of `b`. But scalar 1 of `matrix * vector` is made from row 1 of
//! the matrix and all of the vector, and scalar 1 of `select(a, b, c)` from just one of `a` and `b`, which `c` chooses.

use std::ops::Range;

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::thread::Use;
use crate::kernel::dataflow::{Computation, Node, Opcode, Operand, ValueSlice};
use crate::values::scalar::Scalar;

/// One scalar of an operand.
#[derive(Clone, Copy)]
pub struct Source {
    pub used: Use,
    pub scalar_type: Scalar,
}

/// What one scalar of a result is made from.
pub enum Sources {
    /// It is computed from all of these, which are in the order of the operands.
    All(Vec<Source>),
    /// It is a copy of the first alternative that matches the value of `selector`, which is a condition or an index.
    OneOf { selector: Use, alternatives: Vec<Alternative> },
}

/// One of the scalars that a selector chooses among.
pub struct Alternative {
    /// The value of the selector that chooses it. `None` matches any value.
    chosen_by: Option<u64>,
    pub source: Source,
}

impl Alternative {
    fn case(selector: u32, source: Source) -> Self {
        Self { chosen_by: Some(selector.into()), source }
    }

    fn otherwise(source: Source) -> Self {
        Self { chosen_by: None, source }
    }

    pub fn matches(&self, selector: u64) -> bool {
        self.chosen_by.is_none_or(|chosen_by| chosen_by == selector)
    }
}

/// The scalar of another node that one scalar of a [`Node::Gather`] is a copy of.
pub fn gathered_from(slices: &[ValueSlice], result: Use) -> Option<Use> {
    let mut rest = result.scalar;
    for slice in slices {
        if rest < slice.count {
            return Some(Use { node: slice.node, scalar: slice.first.checked_add(rest)?, time: result.time });
        }
        rest -= slice.count;
    }
    None
}

/// What one scalar of a [`Node::Compute`] is made from.
pub fn sources_of(nodes: &[Node], computation: &Computation, result: Use) -> Sources {
    let source = |operand: &Operand, scalar: u32| Source {
        used: Use { node: operand.node, scalar, time: result.time },
        scalar_type: operand.scalar,
    };
    let op = match computation.opcode {
        Opcode::Core(number) => Op::from_u32(number),
        Opcode::Glsl(_) => None,
    };

    match (op, computation.operands.as_slice()) {
        (Some(Op::Select), [condition, if_true, if_false]) => {
            let condition = source(condition, result.scalar % condition.count);
            let if_true = source(if_true, result.scalar);
            let if_false = source(if_false, result.scalar);
            // This is how a bool is converted to a number, and then the bool is the data.
            if is_constant(nodes, if_true, 1.0) && is_constant(nodes, if_false, 0.0) {
                return Sources::All(vec![condition]);
            }
            let alternatives = vec![Alternative::case(0, if_false), Alternative::otherwise(if_true)];
            Sources::OneOf { selector: condition.used, alternatives }
        }
        (Some(Op::VectorExtractDynamic), [vector, index]) => {
            let alternatives = (0..vector.count).map(|nth| Alternative::case(nth, source(vector, nth))).collect();
            Sources::OneOf { selector: source(index, 0).used, alternatives }
        }
        (Some(Op::VectorInsertDynamic), [vector, component, index]) => {
            let inserted = Alternative::case(result.scalar, source(component, 0));
            let kept = Alternative::otherwise(source(vector, result.scalar));
            Sources::OneOf { selector: source(index, 0).used, alternatives: vec![inserted, kept] }
        }
        (_, operands) => {
            let mut sources = Vec::new();
            for (position, operand) in operands.iter().enumerate() {
                for scalar in scalars_used(computation, position, result.scalar) {
                    sources.push(source(operand, scalar));
                }
            }
            Sources::All(sources)
        }
    }
}

fn is_constant(nodes: &[Node], source: Source, value: f64) -> bool {
    let Node::Constant(scalars) = &nodes[source.used.node.index()] else {
        return false;
    };
    scalars.get(source.used.scalar as usize).is_some_and(|&bits| source.scalar_type.with_bits(bits).to_f64() == value)
}

/// The scalars of the operand at `position` that go into scalar `result`. A matrix is numbered column by column.
fn scalars_used(computation: &Computation, position: usize, result: u32) -> Vec<u32> {
    let Operand { count, rows, .. } = computation.operands[position];
    let result_rows = computation.operands[0].rows;
    let all = || (0..count).collect();
    let row = |row: u32| (row..count).step_by(rows as usize).collect();
    let column = |column: u32| chunk(column, rows, count).collect();

    match computation.opcode {
        Opcode::Core(number) => match (Op::from_u32(number), position) {
            (Some(Op::MatrixTimesVector | Op::MatrixTimesMatrix), 0) => return row(result % rows),
            (Some(Op::MatrixTimesVector | Op::MatrixTimesMatrix), _) => return column(result / result_rows),
            (Some(Op::VectorTimesMatrix), 0) => return all(),
            (Some(Op::VectorTimesMatrix), _) => return column(result),
            (Some(Op::OuterProduct), 0) => return vec![result % count],
            (Some(Op::OuterProduct), _) => return vec![result / result_rows],
            // A bitcast joins narrow scalars into wide ones, or splits wide ones.
            (Some(Op::Bitcast), _) if count > computation.count => {
                return chunk(result, count / computation.count, count).collect();
            }
            (Some(Op::Bitcast), _) => return vec![result / (computation.count / count)],
            _ => {}
        },
        Opcode::Glsl(number) => match (Glsl::from_u32(number), position) {
            (Some(Glsl::Cross), _) => return (0..count).filter(|&other| other != result).collect(),
            (Some(Glsl::Normalize | Glsl::Reflect | Glsl::Refract | Glsl::MatrixInverse), _)
            | (Some(Glsl::FaceForward), 1..) => return all(),
            _ => {}
        },
    }

    // Any other operation reduces a vector to a scalar, or works on each component. A result that is a pair, such as a
    // sum and its carry, goes through the components twice.
    if count > computation.count { all() } else { vec![result % count] }
}

/// The n-th chunk of `size` among `count` scalars.
fn chunk(nth: u32, size: u32, count: u32) -> Range<u32> {
    let start = nth.saturating_mul(size);
    start..start.saturating_add(size).min(count)
}
