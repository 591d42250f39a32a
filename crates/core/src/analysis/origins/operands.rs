//! Which scalars of its operands each scalar of a result is made from.

use std::ops::Range;

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::thread::{Thread, Use};
use crate::kernel::dataflow::{Computation, Node, Opcode, Operand, Run};
use crate::values::scalar::Scalar;

#[derive(Default)]
pub struct Route {
    /// In the order of the operands, each with its type.
    pub data: Vec<(Scalar, Use)>,
    /// The condition or index that chose the data.
    pub chooser: Option<Use>,
    /// The trace does not tell what it chose, so `data` has all that it could have.
    pub unsure: bool,
}

/// The scalar that a gather takes for one of its own.
pub fn gathered(runs: &[Run], used: Use) -> Option<Use> {
    let mut rest = used.scalar;
    for run in runs {
        if rest < run.count {
            return Some(Use { node: run.node, scalar: run.first.checked_add(rest)?, time: used.time });
        }
        rest -= run.count;
    }
    None
}

pub fn route(thread: &mut Thread, computation: &Computation, used: Use) -> Route {
    let take = |operand: &Operand, scalar: u32| (operand.scalar, Use { node: operand.node, scalar, time: used.time });
    let op = match computation.opcode {
        Opcode::Core(number) => Op::from_u32(number),
        Opcode::Glsl(_) => None,
    };
    let own = used.scalar;
    // Each alternative has the value of the chooser that picks it. `None` stands for any other value.
    let (chooser, alternatives) = match (op, &computation.operands[..]) {
        (Some(Op::Select), [condition, accept, reject]) => {
            let condition = take(condition, own % condition.count);
            if is_constant(thread, take(accept, own), 1.0) && is_constant(thread, take(reject, own), 0.0) {
                // This is how a bool is converted to a number.
                return Route { data: vec![condition], ..Route::default() };
            }
            (condition, vec![(Some(0), take(reject, own)), (None, take(accept, own))])
        }
        (Some(Op::VectorExtractDynamic), [vector, index]) => {
            let components = (0..vector.count).map(|component| (Some(component.into()), take(vector, component)));
            (take(index, 0), components.collect())
        }
        (Some(Op::VectorInsertDynamic), [vector, component, index]) => {
            (take(index, 0), vec![(Some(own.into()), take(component, 0)), (None, take(vector, own))])
        }
        (_, operands) => {
            let mut route = Route::default();
            for (position, operand) in operands.iter().enumerate() {
                let scalars = scalars_used(computation, position, own);
                route.data.extend(scalars.into_iter().map(|scalar| take(operand, scalar)));
            }
            return route;
        }
    };
    let (_, chooser) = chooser;
    let chosen = thread.number(chooser).and_then(|number| {
        alternatives.iter().find(|(picked_by, _)| picked_by.is_none_or(|picked_by| picked_by == number))
    });
    let data = match chosen {
        Some((_, data)) => vec![*data],
        None => alternatives.iter().map(|(_, data)| *data).collect(),
    };
    Route { data, chooser: Some(chooser), unsure: chosen.is_none() }
}

fn is_constant(thread: &Thread, (scalar, used): (Scalar, Use), value: f64) -> bool {
    let Node::Constant(numbers) = thread.node(used.node) else { return false };
    numbers.get(used.scalar as usize).is_some_and(|&bits| scalar.with(bits).to_f64() == value)
}

/// The scalars of the operand at `position` that go into one scalar of the result. A matrix goes column by column.
fn scalars_used(computation: &Computation, position: usize, own: u32) -> Vec<u32> {
    let Operand { count, rows, .. } = computation.operands[position];
    let left_rows = computation.operands[0].rows;
    let within = |range: Range<u32>| (range.start..range.end.min(count)).collect();
    let row = |row: u32| (row..count).step_by(rows as usize).collect();
    let column = |column: u32| within(column.saturating_mul(rows)..column.saturating_add(1).saturating_mul(rows));
    match computation.opcode {
        Opcode::Core(number) => match (Op::from_u32(number), position) {
            (Some(Op::MatrixTimesVector | Op::MatrixTimesMatrix), 0) => return row(own % rows),
            (Some(Op::MatrixTimesVector | Op::MatrixTimesMatrix), _) => return column(own / left_rows),
            (Some(Op::VectorTimesMatrix), 0) => return within(0..count),
            (Some(Op::VectorTimesMatrix), _) => return column(own),
            (Some(Op::OuterProduct), 0) => return vec![own % count],
            (Some(Op::OuterProduct), _) => return vec![own / left_rows],
            (Some(Op::Bitcast), _) if count > computation.count => {
                let each = count / computation.count;
                return within(own.saturating_mul(each)..own.saturating_add(1).saturating_mul(each));
            }
            (Some(Op::Bitcast), _) => return vec![own / (computation.count / count)],
            _ => {}
        },
        Opcode::Glsl(number) => match (Glsl::from_u32(number), position) {
            (Some(Glsl::Cross), _) => return (0..count).filter(|&other| other != own).collect(),
            (Some(Glsl::Normalize | Glsl::Reflect | Glsl::Refract | Glsl::MatrixInverse), _)
            | (Some(Glsl::FaceForward), 1..) => return within(0..count),
            _ => {}
        },
    }
    // The others work on each component, or reduce a vector to a scalar. A pair such as a sum and its carry repeats the
    // components.
    if count > computation.count { within(0..count) } else { vec![own % count] }
}
