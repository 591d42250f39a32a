//! Works out an expression of literals, if a shader compiler would be sure to get the same result.

use super::operator::{BinaryOp, UnaryOp};
use super::tree::Expression;
use super::value::Value;

impl Expression {
    /// The value of a literal, or of arithmetic on literals.
    ///
    /// It is `None` if the value could depend on the types of the operands, which is so if one of them is negative or
    /// too large for an `i32`. Nor does it compare, since `==` has another precedence here than in a shader.
    pub fn plain_arithmetic(&self) -> Option<Value> {
        match self {
            Self::Constant(value) => Some(*value),
            Self::Unary(op @ UnaryOp::Negate, operand) => op.apply(Ok(operand.plain_operand()?)).ok(),
            Self::Binary(op, left, right) => {
                let left = left.plain_operand()?;
                let result = op.apply(Ok(left), Ok(right.plain_operand()?)).ok()?;
                let is_plain = match result {
                    Value::Bool(_) => false,
                    Value::Integer(_) => true,
                    Value::Float(_) => *op != BinaryOp::Remainder,
                };
                is_plain.then_some(result)
            }
            Self::Name(_) | Self::Unary(..) => None,
        }
    }

    fn plain_operand(&self) -> Option<Value> {
        match self.plain_arithmetic()? {
            Value::Bool(_) => None,
            Value::Integer(integer) if !(0..=i32::MAX.into()).contains(&integer) => None,
            value => Some(value),
        }
    }
}
