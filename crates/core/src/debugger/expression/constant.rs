//! Works out an expression outside any run, such as a buffer's length that is typed as `n * n`.

use super::tree::Expression;
use super::value::{Unknown, Value};

impl Expression {
    /// The value, where `look_up` gives that of each name. It is `None` if an operation has no result, as with `1 / 0`.
    pub fn constant(&self, look_up: &impl Fn(&str) -> Result<Value, String>) -> Result<Option<Value>, String> {
        let operand = |operand: &Self| Ok::<_, String>(operand.constant(look_up)?.ok_or(Unknown::NoResult));
        match self {
            Self::Constant(value) => Ok(Some(*value)),
            Self::Name(name) => {
                let path: String = name.path.iter().flat_map(|selector| selector.text.split_whitespace()).collect();
                look_up(&format!("{}{path}", name.identifier)).map(Some)
            }
            Self::Unary(op, only) => Ok(op.apply(operand(only)?).ok()),
            Self::Binary(op, left, right) => Ok(op.apply(operand(left)?, operand(right)?).ok()),
        }
    }
}
