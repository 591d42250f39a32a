//! Computes on cooperative matrices without the device's own, whose elements a probe could not tell apart.
//!
//! A tile is an array with one element for each row, and lane `c` holds column `c`.

use lanescope_core::kernel::{MatrixProduct, ValueId, WaveOp};
use lanescope_core::values::layout::Layout;
use lanescope_core::values::scalar::{Scalar, ScalarKind};
use rspirv::spirv::{FunctionControl, Op, Word};

use super::builder::Builder;
use super::control_flow::{HelperCall, TypedId};
use super::generated::Helper;
use super::types::component_scalar;
use super::values::ScalarId;

impl Builder<'_> {
    /// Applies an instruction to each element of some tiles.
    pub fn compute_by_element(&mut self, op: Op, arguments: &[ValueId], layout: &Layout) -> Word {
        let mut columns = Vec::new();
        for &argument in arguments {
            let id = self.id_of(argument);
            columns.push(self.extract_scalars(id, self.layout_of(argument)));
        }
        let ty = self.scalar_type(component_scalar(layout));
        let mut results = Vec::new();
        for row in 0..layout.member_count() as usize {
            let operands: Vec<Word> = columns.iter().filter_map(|column| Some(column.get(row)?.id)).collect();
            results.push(self.asm.op(op, ty, &operands));
        }
        self.compose(&results, layout)
    }

    /// Writes `a × b + c`, where the operand is a struct of the three. The sums have at least 32 bits.
    pub fn multiply_tiles(&mut self, operand: ValueId, product: MatrixProduct, layout: &Layout) -> Word {
        let operand_layout = self.layout_of(operand);
        let arguments = [TypedId { id: self.id_of(operand), ty: self.type_of(operand) }];
        let call = HelperCall {
            helper: Helper::Emulation(WaveOp::MatrixMultiplyAdd),
            inlining: FunctionControl::NONE,
            return_type: Some(self.value_type(layout)),
            arguments: &arguments,
        };
        self.call_helper(call, |builder, parameters| {
            let result = product.result.scalar;
            let wide = Scalar { bits: result.bits.max(32), ..result };
            let ty = builder.scalar_type(wide);
            let [multiply, add] =
                if wide.kind == ScalarKind::Float { [Op::FMul, Op::FAdd] } else { [Op::IMul, Op::IAdd] };

            let scalars = builder.extract_scalars(parameters[0], operand_layout);
            let scalars: Vec<ScalarId> = scalars.into_iter().map(|scalar| builder.resize(scalar, wide)).collect();
            let (a, rest) = scalars.split_at(product.a.rows as usize);
            let (b, c) = rest.split_at(product.b.rows as usize);

            let mut sums = c.to_vec();
            for (column, factor) in (0..).zip(b) {
                let holder = builder.asm.uint_constant(column);
                for (sum, element) in sums.iter_mut().zip(builder.read_lane(a, holder)) {
                    let term = builder.asm.op(multiply, ty, &[element.id, factor.id]);
                    sum.id = builder.asm.op(add, ty, &[sum.id, term]);
                }
            }
            let results: Vec<Word> = sums.into_iter().map(|sum| builder.resize(sum, result).id).collect();
            Some(builder.compose(&results, layout))
        })
    }

    /// Converts a float to another float type, or an integer to another integer type.
    fn resize(&mut self, value: ScalarId, to: Scalar) -> ScalarId {
        let resized_type = self.scalar_type(Scalar { bits: to.bits, ..value.scalar });
        let id = match value.scalar.kind {
            _ if value.scalar.bits == to.bits => value.id,
            ScalarKind::Float => self.asm.op(Op::FConvert, resized_type, &[value.id]),
            ScalarKind::Int => self.asm.op(Op::SConvert, resized_type, &[value.id]),
            ScalarKind::Uint | ScalarKind::Bool => self.asm.op(Op::UConvert, resized_type, &[value.id]),
        };
        let ty = self.scalar_type(to);
        ScalarId { id: self.bitcast(id, resized_type, ty), scalar: to }
    }
}
