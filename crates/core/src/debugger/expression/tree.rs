//! The syntax tree of an expression.

use super::operator::{BinaryOp, UnaryOp};
use super::value::Value;

/// A parsed expression. Get one with [`str::parse`].
#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    Constant(Value),
    Name(Name),
    Unary(UnaryOp, Box<Expression>),
    Binary(BinaryOp, Box<Expression>, Box<Expression>),
}

/// A variable or a built-in, or a scalar within one.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub identifier: String,
    /// The fields and indices that follow the identifier, such as `[2].key`. It is empty if there are none.
    pub path: String,
}
