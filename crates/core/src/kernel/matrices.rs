//! The types of cooperative matrices, and of their products. A device takes only those that it lists.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::values::layout::{Layout, Tile};
use crate::values::scalar::ScalarKind;

/// The place that a matrix can have in `a × b + c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixUse {
    A,
    B,
    Accumulator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatrixType {
    pub tile: Tile,
    pub usage: MatrixUse,
}

/// The types in `result = a × b + c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatrixProduct {
    pub a: Tile,
    pub b: Tile,
    pub c: Tile,
    pub result: Tile,
}

impl MatrixProduct {
    /// The product whose operand is a struct of three tiles, if their shapes and their numbers go together.
    pub fn of(operand: &Layout, result: &Layout) -> Option<Self> {
        let tiles: Vec<Tile> = operand.members().map(|member| member.layout.as_tile()).collect::<Option<_>>()?;
        let [a, b, c] = tiles[..] else { return None };
        let result = result.as_tile()?;

        let has_right_shape = |tile: Tile| tile.rows == a.rows && tile.columns == b.columns;
        let is_float = |tile: &Tile| tile.scalar.kind == ScalarKind::Float;
        let fits = a.columns == b.rows && has_right_shape(c) && has_right_shape(result);
        (fits && tiles.iter().all(|tile| is_float(tile) == is_float(&result))).then_some(Self { a, b, c, result })
    }

    /// Whether a matrix of this type can take part. An integer type may have either sign.
    pub fn takes(&self, matrix: MatrixType) -> bool {
        let places: &[Tile] = match matrix.usage {
            MatrixUse::A => &[self.a],
            MatrixUse::B => &[self.b],
            MatrixUse::Accumulator => &[self.c, self.result],
        };
        let without_sign =
            |tile: &Tile| (tile.rows, tile.columns, tile.scalar.bits, tile.scalar.kind == ScalarKind::Float);
        places.iter().any(|place| without_sign(place) == without_sign(&matrix.tile))
    }
}

impl fmt::Display for MatrixProduct {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} × {} + {}", self.a, self.b, self.c)
    }
}
