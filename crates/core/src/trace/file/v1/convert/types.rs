//! Converts scalars and shapes.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::stored;
use crate::values::layout::{Field, Layout, List, ListKind};
use crate::values::scalar::{Number, Scalar, ScalarKind};

convert_enum! {
    stored::ScalarKind = ScalarKind;
    stored::ScalarKind::Bool = ScalarKind::Bool,
    stored::ScalarKind::Uint = ScalarKind::Uint,
    stored::ScalarKind::Int = ScalarKind::Int,
    stored::ScalarKind::Float = ScalarKind::Float,
}

impl From<ListKind> for stored::ListKind {
    fn from(kind: ListKind) -> Self {
        match kind {
            ListKind::Vector => Self::Vector,
            ListKind::Matrix => Self::Matrix,
            ListKind::Array => Self::Array,
            ListKind::Tile { columns } => Self::Tile { columns },
        }
    }
}

impl From<stored::ListKind> for ListKind {
    fn from(kind: stored::ListKind) -> Self {
        match kind {
            stored::ListKind::Vector => Self::Vector,
            stored::ListKind::Matrix => Self::Matrix,
            stored::ListKind::Array => Self::Array,
            stored::ListKind::Tile { columns } => Self::Tile { columns },
        }
    }
}

impl From<Scalar> for stored::Scalar {
    fn from(scalar: Scalar) -> Self {
        Self { kind: scalar.kind.into(), bits: scalar.bits }
    }
}

impl From<stored::Scalar> for Scalar {
    fn from(scalar: stored::Scalar) -> Self {
        Self { kind: scalar.kind.into(), bits: scalar.bits }
    }
}

impl From<Number> for stored::Number {
    fn from(number: Number) -> Self {
        Self { scalar: number.scalar.into(), bits: number.bits }
    }
}

impl From<stored::Number> for Number {
    fn from(number: stored::Number) -> Self {
        Self { scalar: number.scalar.into(), bits: number.bits }
    }
}

/// The shapes of one trace that were converted so far. Many sites share one shape, and so share its stored form.
#[derive(Default)]
pub struct Layouts {
    by_address: HashMap<*const Layout, Rc<stored::Shape>>,
}

impl Layouts {
    pub fn store(&mut self, layout: &Arc<Layout>) -> Rc<stored::Shape> {
        let address = Arc::as_ptr(layout);
        if let Some(known) = self.by_address.get(&address) {
            return Rc::clone(known);
        }
        let converted = Rc::new(self.convert(layout));
        self.by_address.insert(address, Rc::clone(&converted));
        converted
    }

    fn convert(&mut self, layout: &Layout) -> stored::Shape {
        match layout {
            Layout::Scalar(scalar) => stored::Shape::Scalar((*scalar).into()),
            Layout::List(list) => stored::Shape::List(stored::List {
                kind: list.kind.into(),
                element: self.store(&list.element),
                len: list.len,
                stride: list.stride,
            }),
            Layout::Struct { name, fields } => {
                let fields = fields.iter().map(|field| self.store_field(field)).collect();
                stored::Shape::Struct { name: name.clone(), fields }
            }
        }
    }

    fn store_field(&mut self, field: &Field) -> stored::Field {
        stored::Field { name: field.name.clone(), offset: field.offset, shape: self.store(&field.layout) }
    }
}

pub fn load_layout(layout: &stored::Shape) -> Arc<Layout> {
    let loaded = match layout {
        stored::Shape::Scalar(scalar) => Layout::Scalar((*scalar).into()),
        stored::Shape::List(list) => Layout::List(List {
            kind: list.kind.into(),
            element: load_layout(&list.element),
            len: list.len,
            stride: list.stride,
        }),
        stored::Shape::Struct { name, fields } => {
            Layout::Struct { name: name.clone(), fields: fields.iter().map(load_field).collect() }
        }
    };
    Arc::new(loaded)
}

fn load_field(field: &stored::Field) -> Field {
    Field { name: field.name.clone(), offset: field.offset, layout: load_layout(&field.shape) }
}
