//! SPIR-V types as shapes.

use std::sync::Arc;

use rspirv::spirv::{Decoration, Op, Word};

use super::module::{Operands, malformed, misshapen};
use super::{Reader, names};
use crate::error::{Error, Result, bail};
use crate::limits;
use crate::scalar::{Scalar, ScalarKind};
use crate::shape::{Field, List, ListKind, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// Values and locals: each scalar takes one word, or two.
    Registers,
    /// Shared memory: each scalar is aligned to its own size.
    Packed,
    /// Buffers: as the decorations say. A struct's member passes on how its matrices lie.
    Explicit { matrix_stride: u32, row_major: bool },
}

impl Layout {
    pub const BUFFER: Self = Self::Explicit { matrix_stride: 0, row_major: false };
}

/// The most fields and arrays in one type, counting repeats.
const MOST_PARTS: usize = 100_000;

/// A shape with what the types around it need to know.
#[derive(Clone)]
pub struct Laid {
    shape: Arc<Shape>,
    align: u32,
    /// With the padding at its end.
    size: u32,
    parts: usize,
    /// The levels of types in it.
    height: usize,
}

impl Reader<'_> {
    /// The shape of a value.
    pub(super) fn shape(&mut self, ty: Word) -> Result<Arc<Shape>> {
        self.shape_in(ty, Layout::Registers)
    }

    pub(super) fn shape_in(&mut self, ty: Word, layout: Layout) -> Result<Arc<Shape>> {
        let laid = self.lay_out(ty, layout, 0)?;
        if layout != Layout::BUFFER && u64::from(laid.size) > limits::VARIABLE_BYTES {
            bail!(
                "`{}` is larger than the limit of {} MiB for a variable",
                laid.shape,
                limits::VARIABLE_BYTES / limits::MIB
            );
        }
        Ok(laid.shape)
    }

    fn lay_out(&mut self, ty: Word, layout: Layout, depth: usize) -> Result<Laid> {
        if let Some(laid) = self.shapes.get(&(ty, layout)) {
            return Ok(laid.clone());
        }
        let too_complex = || Error::new(format!("types nest deeper than the limit of {}", limits::TYPE_NESTING));
        if depth > limits::TYPE_NESTING {
            return Err(too_complex());
        }
        self.check_decorations(ty, None)?;
        let definition = self.module.definition(ty)?;
        let laid = match definition.op() {
            Op::TypeBool => scalar(ScalarKind::Bool, 32, layout)?,
            Op::TypeInt if definition.literal(1)? == 0 => scalar(ScalarKind::Uint, definition.literal(0)?, layout)?,
            Op::TypeInt => scalar(ScalarKind::Int, definition.literal(0)?, layout)?,
            Op::TypeFloat if definition.operands.len() > 1 => bail!("bfloat16 and 8-bit floats are not supported"),
            Op::TypeFloat => scalar(ScalarKind::Float, definition.literal(0)?, layout)?,
            Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => self.list(ty, layout, depth)?,
            Op::TypeStruct => self.structure(ty, layout, depth)?,
            Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage => return Err(textures()),
            Op::TypePointer => bail!("pointers held in variables, and buffer device addresses, are not supported"),
            op => bail!("the type Op{op:?} is not supported"),
        };
        if laid.height > limits::TYPE_NESTING {
            return Err(too_complex());
        }
        if laid.parts > MOST_PARTS {
            bail!("a type has more than the limit of {MOST_PARTS} fields, counting those of its fields");
        }
        self.shapes.insert((ty, layout), laid.clone());
        Ok(laid)
    }

    fn list(&mut self, ty: Word, layout: Layout, depth: usize) -> Result<Laid> {
        let definition = self.module.definition(ty)?;
        let mut element = self.lay_out(definition.id(0)?, layout, depth + 1)?;
        let (kind, len) = match (definition.op(), &*element.shape) {
            (Op::TypeVector, Shape::Scalar(_)) => (ListKind::Vector, Some(definition.literal(1)?)),
            (Op::TypeMatrix, Shape::List(List { kind: ListKind::Vector, .. })) => {
                (ListKind::Matrix, Some(definition.literal(1)?))
            }
            (Op::TypeArray, _) => (ListKind::Array, Some(self.constant_u32(definition.id(1)?)?)),
            (Op::TypeRuntimeArray, _) if matches!(layout, Layout::Explicit { .. }) => (ListKind::Array, None),
            (op, _) => return Err(misshapen(op)),
        };
        if kind != ListKind::Array && !matches!(len, Some(2..=4)) {
            bail!("vectors and matrices of more than 4 components are not supported");
        }
        let stride = match (layout, kind, &*element.shape) {
            (Layout::Explicit { matrix_stride, row_major: true }, ListKind::Matrix, Shape::List(column)) => {
                let scalar_size = column.stride;
                element.shape = Shape::List(List { stride: matrix_stride, ..column.clone() }).into();
                scalar_size
            }
            (Layout::Explicit { matrix_stride, .. }, ListKind::Matrix, _) => matrix_stride,
            (Layout::Explicit { .. }, ListKind::Array, _) => {
                self.module.decorated_number(ty, None, Decoration::ArrayStride).unwrap_or(0)
            }
            _ => element.size,
        };
        let overlapping = kind == ListKind::Array && u64::from(stride) < element.shape.size();
        if stride == 0 || len == Some(0) || overlapping || element.shape.tail().is_some() {
            return Err(malformed("an array has no length, or no valid stride"));
        }
        let shape = Shape::List(List { kind, element: element.shape, len, stride });
        let size = fitting((u64::from(stride) * u64::from(len.unwrap_or(0))).max(shape.size()))?;
        Ok(Laid {
            shape: shape.into(),
            align: element.align,
            size,
            parts: element.parts + 1,
            height: element.height + 1,
        })
    }

    fn structure(&mut self, ty: Word, layout: Layout, depth: usize) -> Result<Laid> {
        let module = self.module;
        let members = module.definition(ty)?.ids(0);
        let (mut fields, mut align, mut end, mut parts, mut height) = (Vec::new(), 1, 0u32, 1, 1);
        for (&member, index) in members.iter().zip(0..) {
            self.check_decorations(ty, Some(index))?;
            let number = |decoration| module.decorated_number(ty, Some(index), decoration);
            let member_layout = match layout {
                Layout::Explicit { .. } => Layout::Explicit {
                    matrix_stride: number(Decoration::MatrixStride).unwrap_or(0),
                    row_major: module.decoration(ty, Some(index), Decoration::RowMajor).is_some(),
                },
                implicit => implicit,
            };
            let laid = self.lay_out(member, member_layout, depth + 1)?;
            let offset = match layout {
                Layout::Explicit { .. } => {
                    number(Decoration::Offset).ok_or_else(|| malformed("a field has no offset"))?
                }
                _ => end.next_multiple_of(laid.align),
            };
            if laid.shape.tail().is_some() && index as usize + 1 < members.len() {
                return Err(malformed("an open-ended array is not the last field"));
            }
            end = end.max(fitting(u64::from(offset) + u64::from(laid.size))?);
            (align, parts, height) = (align.max(laid.align), parts + laid.parts, height.max(laid.height + 1));
            fields.push(Field { name: names::field(module, ty, index, members.len()), offset, shape: laid.shape });
        }
        let shape = Shape::Struct { name: names::structure(module, ty), fields };
        Ok(Laid { shape: shape.into(), align, size: end.next_multiple_of(align), parts, height })
    }
}

fn scalar(kind: ScalarKind, bits: u32, layout: Layout) -> Result<Laid> {
    if ![8, 16, 32, 64].contains(&bits) || (kind, bits) == (ScalarKind::Float, 8) {
        bail!("{bits}-bit numbers of this kind are not supported");
    }
    let scalar = Scalar { kind, bits: bits as u8 };
    let (align, size) =
        if layout == Layout::Registers { (4, scalar.words() * 4) } else { (scalar.bytes(), scalar.bytes()) };
    Ok(Laid { shape: Shape::Scalar(scalar).into(), align, size, parts: 1, height: 0 })
}

fn fitting(size: u64) -> Result<u32> {
    if size > 1 << 31 {
        bail!("a type is larger than the limit of 2 GiB");
    }
    Ok(size as u32)
}

pub fn textures() -> Error {
    Error::new("textures and samplers are not supported")
        .help("pass the data in a buffer, or a typed buffer such as `RWBuffer<float4>`")
}

/// The same type, laid out as in registers.
pub fn in_registers(shape: &Shape) -> Arc<Shape> {
    Arc::new(match shape {
        Shape::Scalar(scalar) => Shape::Scalar(*scalar),
        Shape::List(list) => Shape::List(List {
            element: in_registers(&list.element),
            stride: list.element.words().saturating_mul(4),
            ..*list
        }),
        Shape::Struct { name, fields } => {
            struct_in_registers(name, fields.iter().map(|field| (&*field.name, &*field.shape)))
        }
    })
}

pub fn struct_in_registers<'a>(name: &str, fields: impl IntoIterator<Item = (&'a str, &'a Shape)>) -> Shape {
    let mut end = 0u32;
    let place = |(name, shape): (&str, &Shape)| {
        let offset = end;
        end = end.saturating_add(shape.words().saturating_mul(4));
        Field { name: name.into(), offset, shape: in_registers(shape) }
    };
    Shape::Struct { name: name.into(), fields: fields.into_iter().map(place).collect() }
}
