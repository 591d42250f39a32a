//! SPIR-V types as shapes.

use std::sync::Arc;

use rspirv::spirv::{Decoration, Op, Word};

use super::module::{Operands, malformed, mislayoutn};
use super::{Reader, names};
use crate::base::error::{Error, Result, bail};
use crate::base::limits;
use crate::values::layout::{Field, Layout, List, ListKind};
use crate::values::scalar::{Scalar, ScalarKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    /// Values and locals: each scalar takes one word, or two.
    Registers,
    /// Shared memory: each scalar is aligned to its own size.
    Packed,
    /// Buffers: as the decorations say. A struct's member passes on how its matrices lie.
    Explicit { matrix_stride: u32, row_major: bool },
}

impl Packing {
    pub const BUFFER: Self = Self::Explicit { matrix_stride: 0, row_major: false };
}

/// The most fields and arrays in one type, counting repeats.
const MAX_PARTS: usize = 100_000;

/// A shape with what the types around it need to know.
#[derive(Clone)]
pub struct Laid {
    layout: Arc<Layout>,
    align: u32,
    /// With the padding at its end.
    size: u32,
    parts: usize,
    /// The levels of types in it.
    height: usize,
}

impl Reader<'_> {
    /// The shape of a value.
    pub(super) fn layout(&mut self, ty: Word) -> Result<Arc<Layout>> {
        self.layout_in(ty, Packing::Registers)
    }

    pub(super) fn layout_in(&mut self, ty: Word, packing: Packing) -> Result<Arc<Layout>> {
        let laid = self.lay_out(ty, packing, 0)?;
        if packing != Packing::BUFFER && u64::from(laid.size) > limits::VARIABLE_BYTES {
            bail!(
                "`{}` is larger than the limit of {} MiB for a variable",
                laid.layout,
                limits::VARIABLE_BYTES / limits::MIB
            );
        }
        Ok(laid.layout)
    }

    fn lay_out(&mut self, ty: Word, packing: Packing, depth: usize) -> Result<Laid> {
        if let Some(laid) = self.layouts.get(&(ty, packing)) {
            return Ok(laid.clone());
        }
        let too_complex = || Error::new(format!("types nest deeper than the limit of {}", limits::TYPE_NESTING));
        if depth > limits::TYPE_NESTING {
            return Err(too_complex());
        }
        self.check_decorations(ty, None)?;
        let definition = self.module.definition(ty)?;
        let laid = match definition.op() {
            Op::TypeBool => scalar(ScalarKind::Bool, 32, packing)?,
            Op::TypeInt if definition.literal(1)? == 0 => scalar(ScalarKind::Uint, definition.literal(0)?, packing)?,
            Op::TypeInt => scalar(ScalarKind::Int, definition.literal(0)?, packing)?,
            Op::TypeFloat if definition.operands.len() > 1 => bail!("bfloat16 and 8-bit floats are not supported"),
            Op::TypeFloat => scalar(ScalarKind::Float, definition.literal(0)?, packing)?,
            Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => self.list(ty, packing, depth)?,
            Op::TypeStruct => self.structure(ty, packing, depth)?,
            Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage => return Err(textures()),
            Op::TypePointer => bail!("pointers held in variables, and buffer device addresses, are not supported"),
            op => bail!("the type Op{op:?} is not supported"),
        };
        if laid.height > limits::TYPE_NESTING {
            return Err(too_complex());
        }
        if laid.parts > MAX_PARTS {
            bail!("a type has more than the limit of {MAX_PARTS} fields, counting those of its fields");
        }
        self.layouts.insert((ty, packing), laid.clone());
        Ok(laid)
    }

    fn list(&mut self, ty: Word, packing: Packing, depth: usize) -> Result<Laid> {
        let definition = self.module.definition(ty)?;
        let mut element = self.lay_out(definition.id(0)?, packing, depth + 1)?;
        let (kind, len) = match (definition.op(), &*element.layout) {
            (Op::TypeVector, Layout::Scalar(_)) => (ListKind::Vector, Some(definition.literal(1)?)),
            (Op::TypeMatrix, Layout::List(List { kind: ListKind::Vector, .. })) => {
                (ListKind::Matrix, Some(definition.literal(1)?))
            }
            (Op::TypeArray, _) => (ListKind::Array, Some(self.constant_u32(definition.id(1)?)?)),
            (Op::TypeRuntimeArray, _) if matches!(packing, Packing::Explicit { .. }) => (ListKind::Array, None),
            (op, _) => return Err(mislayoutn(op)),
        };
        if kind != ListKind::Array && !matches!(len, Some(2..=4)) {
            bail!("vectors and matrices of more than 4 components are not supported");
        }
        let stride = match (packing, kind, &*element.layout) {
            (Packing::Explicit { matrix_stride, row_major: true }, ListKind::Matrix, Layout::List(column)) => {
                let scalar_size = column.stride;
                element.layout = Layout::List(List { stride: matrix_stride, ..column.clone() }).into();
                scalar_size
            }
            (Packing::Explicit { matrix_stride, .. }, ListKind::Matrix, _) => matrix_stride,
            (Packing::Explicit { .. }, ListKind::Array, _) => {
                self.module.decorated_number(ty, None, Decoration::ArrayStride).unwrap_or(0)
            }
            _ => element.size,
        };
        let overlapping = kind == ListKind::Array && u64::from(stride) < element.layout.size();
        if stride == 0 || len == Some(0) || overlapping || element.layout.tail().is_some() {
            return Err(malformed("an array has no length, or no valid stride"));
        }
        let layout = Layout::List(List { kind, element: element.layout, len, stride });
        let size = fitting((u64::from(stride) * u64::from(len.unwrap_or(0))).max(layout.size()))?;
        Ok(Laid {
            layout: layout.into(),
            align: element.align,
            size,
            parts: element.parts + 1,
            height: element.height + 1,
        })
    }

    fn structure(&mut self, ty: Word, packing: Packing, depth: usize) -> Result<Laid> {
        let module = self.module;
        let members = module.definition(ty)?.ids(0);
        let (mut fields, mut align, mut end, mut parts, mut height) = (Vec::new(), 1, 0u32, 1, 1);
        for (&member, index) in members.iter().zip(0..) {
            self.check_decorations(ty, Some(index))?;
            let number = |decoration| module.decorated_number(ty, Some(index), decoration);
            let member_packing = match packing {
                Packing::Explicit { .. } => Packing::Explicit {
                    matrix_stride: number(Decoration::MatrixStride).unwrap_or(0),
                    row_major: module.decoration(ty, Some(index), Decoration::RowMajor).is_some(),
                },
                implicit => implicit,
            };
            let laid = self.lay_out(member, member_packing, depth + 1)?;
            let offset = match packing {
                Packing::Explicit { .. } => {
                    number(Decoration::Offset).ok_or_else(|| malformed("a field has no offset"))?
                }
                _ => end.next_multiple_of(laid.align),
            };
            if laid.layout.tail().is_some() && index as usize + 1 < members.len() {
                return Err(malformed("an open-ended array is not the last field"));
            }
            end = end.max(fitting(u64::from(offset) + u64::from(laid.size))?);
            (align, parts, height) = (align.max(laid.align), parts + laid.parts, height.max(laid.height + 1));
            fields.push(Field { name: names::field(module, ty, index, members.len()), offset, layout: laid.layout });
        }
        let layout = Layout::Struct { name: names::structure(module, ty), fields };
        Ok(Laid { layout: layout.into(), align, size: end.next_multiple_of(align), parts, height })
    }
}

fn scalar(kind: ScalarKind, bits: u32, packing: Packing) -> Result<Laid> {
    if ![8, 16, 32, 64].contains(&bits) || (kind, bits) == (ScalarKind::Float, 8) {
        bail!("{bits}-bit numbers of this kind are not supported");
    }
    let scalar = Scalar { kind, bits: bits as u8 };
    let (align, size) =
        if packing == Packing::Registers { (4, scalar.words() * 4) } else { (scalar.bytes(), scalar.bytes()) };
    Ok(Laid { layout: Layout::Scalar(scalar).into(), align, size, parts: 1, height: 0 })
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
pub fn in_registers(layout: &Layout) -> Arc<Layout> {
    Arc::new(match layout {
        Layout::Scalar(scalar) => Layout::Scalar(*scalar),
        Layout::List(list) => Layout::List(List {
            element: in_registers(&list.element),
            stride: list.element.words().saturating_mul(4),
            ..*list
        }),
        Layout::Struct { name, fields } => {
            struct_in_registers(name, fields.iter().map(|field| (&*field.name, &*field.layout)))
        }
    })
}

pub fn struct_in_registers<'a>(name: &str, fields: impl IntoIterator<Item = (&'a str, &'a Layout)>) -> Layout {
    let mut end = 0u32;
    let place = |(name, layout): (&str, &Layout)| {
        let offset = end;
        end = end.saturating_add(layout.words().saturating_mul(4));
        Field { name: name.into(), offset, layout: in_registers(layout) }
    };
    Layout::Struct { name: name.into(), fields: fields.into_iter().map(place).collect() }
}
