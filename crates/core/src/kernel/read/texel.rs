//! Reads typed buffers, such as HLSL's `RWBuffer<T>`, which SPIR-V has as images of the dimension `Buffer`.
//!
//! wgpu cannot bind them, so each becomes a plain buffer with a runtime array of texels. Image instructions become loads
//! and stores, with a conversion between the texel and the vector that the instruction sees.

use std::sync::Arc;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Dim, ImageFormat, Op, Word};

use super::errors::{unsupported_texture, wrong_operands};
use super::memory_model::Direction;
use super::operands::Operands;
use super::packing::Packing;
use super::reader::{Reader, Symbol};
use crate::base::error::{Result, bail};
use crate::kernel::{Place, ValueId, VariableId};
use crate::values::layout::{Components, Field, Layout, List, ListKind};
use crate::values::scalar::{Scalar, ScalarKind};

/// The operands of an `OpTypeImage`.
mod image_type {
    pub const SAMPLED_TYPE: usize = 0;
    pub const DIM: usize = 1;
    pub const SAMPLED: usize = 5;
    pub const FORMAT: usize = 6;
}

/// The component of a texel that reads as 1 if the format lacks it. The others read as 0.
const ALPHA: u32 = 3;

/// The size of a texel.
struct TexelFormat {
    components: u32,
    /// The width of each component.
    bits: u8,
}

impl TexelFormat {
    fn of(format: ImageFormat) -> Result<Self> {
        use ImageFormat::*;
        let size = match format {
            R64ui | R64i => Self { components: 1, bits: 64 },
            R32f | R32i | R32ui => Self { components: 1, bits: 32 },
            Rg32f | Rg32i | Rg32ui => Self { components: 2, bits: 32 },
            Rgba32f | Rgba32i | Rgba32ui => Self { components: 4, bits: 32 },
            R16f | R16i | R16ui => Self { components: 1, bits: 16 },
            Rg16f | Rg16i | Rg16ui => Self { components: 2, bits: 16 },
            Rgba16f | Rgba16i | Rgba16ui => Self { components: 4, bits: 16 },
            R8i | R8ui => Self { components: 1, bits: 8 },
            Rg8i | Rg8ui => Self { components: 2, bits: 8 },
            Rgba8i | Rgba8ui => Self { components: 4, bits: 8 },
            _ => bail!(Unsupported, "typed buffers of the format {format:?} are not supported"),
        };
        Ok(size)
    }
}

/// The layout of a buffer that holds nothing but texels. One with three components takes the space of four.
fn buffer_of_texels(scalar: Scalar, components: u32) -> Layout {
    let mut texel = Layout::vector(scalar, components);
    if let Layout::List(vector) = &mut texel {
        vector.stride = scalar.bytes();
    }
    let stride = components.next_power_of_two() * scalar.bytes();
    let array = Layout::List(List { kind: ListKind::Array, element: texel.into(), len: None, stride });
    Layout::Struct { name: String::new(), fields: vec![Field { name: String::new(), offset: 0, layout: array.into() }] }
}

impl Reader<'_> {
    /// Whether an image type is for sampling, which makes a typed buffer read-only.
    pub(super) fn is_sampled_image(&self, type_id: Word) -> bool {
        let Some(image) = self.module.find_definition(type_id) else { return false };
        image.op() == Op::TypeSampledImage || image.optional_literal(image_type::SAMPLED) == Some(1)
    }

    /// The layout of the plain buffer that stands for an image variable. Any image but a typed buffer is refused.
    pub(super) fn texel_buffer_layout(&mut self, variable: Word, type_id: Word) -> Result<Arc<Layout>> {
        let mut image = self.module.definition(type_id)?;
        if image.op() == Op::TypeSampledImage {
            image = self.module.definition(image.id(0)?)?;
        }
        if image.operands.get(image_type::DIM) != Some(&Operand::Dim(Dim::DimBuffer)) {
            return Err(unsupported_texture());
        }
        let Some(&Operand::ImageFormat(format)) = image.operands.get(image_type::FORMAT) else {
            return Err(unsupported_texture());
        };
        let Layout::Scalar(sampled) = *self.layout(image.id(image_type::SAMPLED_TYPE)?, Packing::Registers)? else {
            return Err(wrong_operands(Op::TypeImage));
        };

        let TexelFormat { components, bits } = match format {
            ImageFormat::Unknown => TexelFormat { components: self.texel_width(variable), bits: sampled.bits },
            _ => TexelFormat::of(format)?,
        };
        if sampled.kind == ScalarKind::Bool || (sampled.kind == ScalarKind::Float && bits == 8) {
            return Err(wrong_operands(Op::TypeImage));
        }
        Ok(buffer_of_texels(Scalar { bits, ..sampled }, components).into())
    }

    pub(super) fn read_texel_load(&mut self, instruction: &Instruction) -> Result<()> {
        let place = self.texel_place(instruction)?;
        let texel = self.emit_load(place)?;
        self.apply_memory_operands(instruction, Direction::Read)?;
        let layout = self.result_layout(instruction)?;
        let value = self.convert_texel(texel, &layout)?;
        self.define(instruction, Symbol::Value(value))
    }

    pub(super) fn read_texel_store(&mut self, instruction: &Instruction) -> Result<()> {
        let place = self.texel_place(instruction)?;
        let value = self.value(instruction.id(2)?)?;
        let texel = self.convert_texel(value, &place.access.layout)?;
        self.emit_store(place, texel)?;
        self.apply_memory_operands(instruction, Direction::Write)
    }

    /// Reads an `OpImageTexelPointer`, whose result is for an atomic to use.
    pub(super) fn read_texel_pointer(&mut self, instruction: &Instruction) -> Result<()> {
        let place = self.texel_place(instruction)?;
        self.define(instruction, Symbol::Pointer(place))
    }

    pub(super) fn read_texel_count(&mut self, instruction: &Instruction) -> Result<()> {
        let buffer = self.texel_buffer(instruction)?;
        self.define_as_length(instruction, buffer)
    }

    /// The buffer that an image instruction works on.
    fn texel_buffer(&mut self, instruction: &Instruction) -> Result<VariableId> {
        match self.symbol(instruction.id(0)?)? {
            Symbol::TexelBuffer(buffer) => Ok(buffer),
            _ => Err(unsupported_texture()),
        }
    }

    /// The texel at the coordinate of an image instruction.
    fn texel_place(&mut self, instruction: &Instruction) -> Result<Place> {
        let buffer = self.texel_buffer(instruction)?;
        let array_field = self.index_constant(0);
        let coordinate = self.value(instruction.id(1)?)?;

        let mut place = self.whole_variable(buffer);
        self.index_into(&mut place, array_field)?;
        self.index_into(&mut place, coordinate)?;
        Ok(place)
    }

    /// Converts a texel to the vector that an instruction sees, or back. Components are dropped or added as needed.
    fn convert_texel(&mut self, value: ValueId, target: &Layout) -> Result<ValueId> {
        let source = self.values[value].layout.as_components().ok_or_else(|| wrong_operands(Op::ImageWrite))?;
        let target = target.as_components().ok_or_else(|| wrong_operands(Op::ImageWrite))?;

        let mut components = Vec::new();
        for index in 0..target.count {
            let component = self.component_or_default(value, source, index);
            components.push(self.convert_scalar(component, source.scalar, target.scalar));
        }
        if let [only] = components[..] {
            return Ok(only);
        }
        Ok(self.emit_compute(Op::CompositeConstruct, components, Layout::vector(target.scalar, target.count)))
    }

    fn component_or_default(
        &mut self,
        vector: ValueId,
        Components { scalar, count }: Components,
        index: u32,
    ) -> ValueId {
        if index >= count {
            let default = if index == ALPHA { 1 } else { 0 };
            self.scalar_constant(scalar.integer(default).unwrap_or(scalar.with_bits(0)))
        } else if count == 1 {
            vector
        } else {
            self.emit_extract(vector, index, Layout::Scalar(scalar))
        }
    }

    fn convert_scalar(&mut self, value: ValueId, from: Scalar, to: Scalar) -> ValueId {
        if from == to {
            return value;
        }
        let op = match to.kind {
            _ if from.bits == to.bits => Op::Bitcast,
            ScalarKind::Float => Op::FConvert,
            ScalarKind::Int => Op::SConvert,
            ScalarKind::Uint | ScalarKind::Bool => Op::UConvert,
        };
        self.emit_compute(op, vec![value], Layout::Scalar(to))
    }
}
