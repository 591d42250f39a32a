//! How version 1 stores scalars, and types with their layout in memory.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum ScalarKind {
    Bool,
    Uint,
    Int,
    Float,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Scalar {
    pub kind: ScalarKind,
    pub bits: u8,
}

#[derive(Serialize, Deserialize)]
pub struct Number {
    pub scalar: Scalar,
    pub bits: u64,
}

/// The file spells a shape out in full at each use. The `Rc` around one only saves memory while a trace is written.
#[derive(Serialize, Deserialize)]
pub enum Shape {
    Scalar(Scalar),
    List(List),
    Struct { name: String, fields: Vec<Field> },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum ListKind {
    Vector,
    Matrix,
    Array,
    Tile { columns: u32 },
}

#[derive(Serialize, Deserialize)]
pub struct List {
    pub kind: ListKind,
    pub element: Rc<Shape>,
    pub len: Option<u32>,
    pub stride: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub offset: u32,
    pub shape: Rc<Shape>,
}
