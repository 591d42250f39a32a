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

/// A variable, a constant or a built-in, or a scalar within one.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub identifier: String,
    /// What follows the identifier, such as `[i + 1]` and `.key`.
    pub path: Vec<Selector>,
}

/// One step into a struct, an array, a vector or a matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct Selector {
    /// As it was typed, such as `[i + 1]`.
    pub text: String,
    pub kind: SelectorKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SelectorKind {
    Field(String),
    Index(Expression),
}
