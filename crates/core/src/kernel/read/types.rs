//! Turns SPIR-V types into layouts, which give the offset of every scalar.

use std::sync::Arc;

use rspirv::dr::Instruction;
use rspirv::spirv::{Decoration, Op, Word};

use super::addresses::addressable_class;
use super::errors::{malformed, wrong_operands};
use super::module::Target;
use super::names;
use super::operands::Operands;
use super::packing::{MatrixPacking, PackedType, Packing, TypeKey, WORD_BYTES};
use super::reader::Reader;
use crate::base::error::{Result, bail};
use crate::base::limits;
use crate::values::layout::{Field, Layout, List, ListKind};
use crate::values::scalar::{Scalar, ScalarKind};

/// The limit on [`PackedType::node_count`]. A few nested structs can describe a tree that is too large to walk.
const MAX_TYPE_NODES: usize = 100_000;
/// The limit on the size of any type, which keeps every offset within 32 bits.
const MAX_TYPE_BYTES: u64 = 1 << 31;

impl Reader<'_> {
    /// The layout of the value that an instruction makes.
    pub(super) fn result_layout(&mut self, instruction: &Instruction) -> Result<Arc<Layout>> {
        self.layout(instruction.result_type()?, Packing::Registers)
    }

    /// The layout of a value or a variable that has this type.
    pub(super) fn layout(&mut self, id: Word, packing: Packing) -> Result<Arc<Layout>> {
        let PackedType { layout, size, .. } = self.pack(id, packing)?;
        if packing != Packing::BUFFER && u64::from(size) > limits::VARIABLE_BYTES {
            let max = limits::VARIABLE_BYTES / limits::MIB;
            bail!(Limit, "`{layout}` is larger than the limit of {max} MiB for a variable");
        }
        Ok(layout)
    }

    pub(super) fn pack(&mut self, id: Word, packing: Packing) -> Result<PackedType> {
        self.packed_type(TypeKey { id, packing }, 0)
    }

    /// Lays out a type that is inside `depth` others, unless that has been done before.
    fn packed_type(&mut self, key: TypeKey, depth: usize) -> Result<PackedType> {
        if let Some(packed) = self.types.get(&key) {
            return Ok(packed.clone());
        }
        // The depth ends a cycle in a corrupt module. The height also counts the levels that were laid out before.
        check_nesting(depth)?;
        let packed = self.read_type(key, depth)?;
        check_nesting(packed.height)?;
        if packed.node_count > MAX_TYPE_NODES {
            bail!(Limit, "a type has more than the limit of {MAX_TYPE_NODES} fields, counting those of its fields");
        }
        self.types.insert(key, packed.clone());
        Ok(packed)
    }

    fn read_type(&mut self, TypeKey { id, packing }: TypeKey, depth: usize) -> Result<PackedType> {
        self.check_decorations(Target::Id(id))?;
        let definition = self.module.definition(id)?;
        match definition.op() {
            Op::TypeBool => Ok(pack_scalar(Scalar::BOOL, packing)),
            Op::TypeInt | Op::TypeFloat => Ok(pack_scalar(number_type(definition)?, packing)),
            Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => {
                self.read_list(definition, packing, depth)
            }
            Op::TypeStruct => self.read_struct(definition, packing, depth),
            Op::TypeCooperativeMatrixKHR => self.read_tile_type(definition, packing),
            Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage => {
                bail!(
                    Unsupported,
                    "a texture or a sampler inside another type, or chosen by a branch, is not supported"
                )
            }
            Op::TypePointer if addressable_class(definition).is_some() => Ok(pack_scalar(Scalar::U64, packing)),
            Op::TypePointer => {
                bail!(Unsupported, "keeping a pointer to a local or a uniform as a value is not supported")
            }
            op => bail!(Unsupported, "the type Op{op:?} is not supported"),
        }
    }

    /// Lays out a vector, a matrix or an array.
    fn read_list(&mut self, definition: &Instruction, packing: Packing, depth: usize) -> Result<PackedType> {
        let element = self.packed_type(TypeKey { id: definition.id(0)?, packing }, depth + 1)?;
        let mut list = self.tightly_packed_list(definition, &element, packing)?;
        if let Packing::Explicit(matrix_packing) = packing {
            match list.kind {
                ListKind::Vector | ListKind::Tile { .. } => {}
                ListKind::Matrix => pack_matrix(&mut list, matrix_packing),
                ListKind::Array => {
                    let stride = self.module.decorated_number(definition.result()?, Decoration::ArrayStride);
                    list.stride = stride.unwrap_or(0);
                }
            }
        }

        let elements_overlap = list.kind == ListKind::Array && u64::from(list.stride) < list.element.size();
        if list.stride == 0 || list.len == Some(0) || elements_overlap || list.element.runtime_array().is_some() {
            return Err(malformed("an array has no length, or no valid stride"));
        }

        let padded_size = u64::from(list.stride) * u64::from(list.len.unwrap_or(0));
        let layout = Layout::List(list);
        Ok(PackedType {
            size: checked_size(padded_size.max(layout.size()))?,
            layout: layout.into(),
            align: element.align,
            node_count: element.node_count + 1,
            height: element.height + 1,
        })
    }

    /// The list that a type declares, with no gaps between its elements.
    fn tightly_packed_list(&self, definition: &Instruction, element: &PackedType, packing: Packing) -> Result<List> {
        let kind = match (definition.op(), &*element.layout) {
            (Op::TypeVector, Layout::Scalar(_)) => ListKind::Vector,
            (Op::TypeMatrix, Layout::List(List { kind: ListKind::Vector, .. })) => ListKind::Matrix,
            (Op::TypeArray, _) => ListKind::Array,
            (Op::TypeRuntimeArray, _) if matches!(packing, Packing::Explicit(_)) => ListKind::Array,
            (op, _) => return Err(wrong_operands(op)),
        };
        let len = match definition.op() {
            Op::TypeRuntimeArray => None,
            Op::TypeArray => Some(self.array_len(definition.id(1)?)?),
            _ => Some(definition.literal(1)?),
        };
        if kind != ListKind::Array && !matches!(len, Some(2..=4)) {
            bail!(Unsupported, "vectors and matrices of more than 4 components are not supported");
        }
        Ok(List { kind, element: element.layout.clone(), len, stride: element.size })
    }

    /// A length whose top bit is set has gone below zero, or is the result of a division by zero.
    fn array_len(&self, id: Word) -> Result<u32> {
        let len = self.constant_u32(id)?;
        if len.cast_signed() <= 0
            && let Some(error) = self.blame_constants(&format!("an array has the length {}", len.cast_signed()), &[id])
        {
            return Err(error);
        }
        Ok(len)
    }

    fn read_struct(&mut self, definition: &Instruction, packing: Packing, depth: usize) -> Result<PackedType> {
        let struct_type = definition.result()?;
        let member_types = definition.ids_from(0);
        let mut fields = Vec::new();
        let mut end: u32 = 0;
        let mut align = 1;
        let mut node_count = 1;
        let mut height = 1;

        for (index, &id) in (0..).zip(&member_types) {
            let target = Target::Member { struct_type, index };
            self.check_decorations(target)?;
            let member = self.packed_type(TypeKey { id, packing: self.member_packing(target, packing) }, depth + 1)?;
            let offset = match packing {
                Packing::Explicit(_) => self.explicit_offset(target)?,
                Packing::Registers | Packing::Scalar => end.next_multiple_of(member.align),
            };
            let is_last = fields.len() + 1 == member_types.len();
            if member.layout.runtime_array().is_some() && !is_last {
                return Err(malformed("an open-ended array is not the last field"));
            }

            end = end.max(checked_size(u64::from(offset) + u64::from(member.size))?);
            align = align.max(member.align);
            node_count += member.node_count;
            height = height.max(member.height + 1);
            let name = names::field(self.module, struct_type, index, member_types.len());
            fields.push(Field { name, offset, layout: member.layout });
        }

        let layout = Layout::Struct { name: names::struct_type(self.module, struct_type), fields };
        Ok(PackedType { layout: layout.into(), align, size: end.next_multiple_of(align), node_count, height })
    }

    fn member_packing(&self, member: Target, struct_packing: Packing) -> Packing {
        match struct_packing {
            Packing::Explicit(_) => Packing::Explicit(MatrixPacking {
                stride: self.module.decorated_number(member, Decoration::MatrixStride).unwrap_or(0),
                row_major: self.module.has_decoration(member, Decoration::RowMajor),
            }),
            implicit => implicit,
        }
    }

    fn explicit_offset(&self, member: Target) -> Result<u32> {
        self.module.decorated_number(member, Decoration::Offset).ok_or_else(|| malformed("a field has no offset"))
    }
}

/// The scalar that an `OpTypeInt` or an `OpTypeFloat` declares.
pub(super) fn number_type(definition: &Instruction) -> Result<Scalar> {
    let kind = match definition.op() {
        Op::TypeInt if definition.literal(1)? == 0 => ScalarKind::Uint,
        Op::TypeInt => ScalarKind::Int,
        // A second operand names an encoding other than IEEE 754.
        _ if definition.operands.len() > 1 => bail!(Unsupported, "bfloat16 and 8-bit floats are not supported"),
        _ => ScalarKind::Float,
    };
    let bits = definition.literal(0)?;
    let is_supported = matches!(bits, 16 | 32 | 64) || (bits == 8 && kind != ScalarKind::Float);
    if !is_supported {
        bail!(Unsupported, "{bits}-bit numbers of this kind are not supported");
    }
    Ok(Scalar { kind, bits: bits as u8 })
}

fn pack_scalar(scalar: Scalar, packing: Packing) -> PackedType {
    let in_registers = packing == Packing::Registers;
    PackedType {
        layout: Layout::Scalar(scalar).into(),
        align: if in_registers { WORD_BYTES } else { scalar.bytes() },
        size: if in_registers { scalar.words() * WORD_BYTES } else { scalar.bytes() },
        node_count: 1,
        height: 0,
    }
}

/// Gives a matrix its explicit strides.
///
/// A matrix is always a list of columns. If it is row-major, the columns interleave: with `f32`s and a `MatrixStride`
/// of 16, the columns start 4 bytes apart, and the components of each are 16 bytes apart.
fn pack_matrix(matrix: &mut List, packing: MatrixPacking) {
    matrix.stride = packing.stride;
    if packing.row_major
        && let Layout::List(column) = &*matrix.element
    {
        matrix.stride = column.stride;
        matrix.element = Layout::List(List { stride: packing.stride, ..column.clone() }).into();
    }
}

fn check_nesting(levels: usize) -> Result<()> {
    if levels > limits::TYPE_NESTING {
        bail!(Limit, "types nest deeper than the limit of {}", limits::TYPE_NESTING);
    }
    Ok(())
}

fn checked_size(bytes: u64) -> Result<u32> {
    if bytes > MAX_TYPE_BYTES {
        bail!(Limit, "a type is larger than the limit of 2 GiB");
    }
    Ok(bytes as u32)
}
