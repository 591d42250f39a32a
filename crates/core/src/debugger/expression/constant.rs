//! Works out an expression outside any run, such as a buffer's length that is typed as `n * n`.

use super::tree::Expression;
use super::value::Value;

impl Expression {
    /// The value, where `look_up` gives that of each name. It is `None` if an operation has no result, as with `1 / 0`.
    pub fn constant(&self, look_up: &impl Fn(&str) -> Result<Value, String>) -> Result<Option<Value>, String> {
        match self {
            Self::Constant(value) => Ok(Some(*value)),
            Self::Name(name) => look_up(&format!("{}{}", name.identifier, name.path)).map(Some),
            Self::Unary(op, operand) => Ok(op.apply(operand.constant(look_up)?)),
            Self::Binary(op, left, right) => Ok(op.apply(left.constant(look_up)?, right.constant(look_up)?)),
        }
    }
}
