//! Reads the instructions that load or store single texels, and those that ask for the size of an image.

use std::sync::Arc;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{GlslStd450Op as Glsl, ImageOperands, Op};

use super::descriptors::Handle;
use super::errors::wrong_operands;
use super::images::Image;
use super::operands::Operands;
use super::pointers::{MemoryOp, Pointer};
use super::reader::{Reader, Symbol};
use super::switch::{EmitCase, Missing, Switch};
use crate::base::error::{Result, bail, counted};
use crate::kernel::{Operation, Place, ValueId, VariableKind};
use crate::texture::ALPHA;
use crate::values::layout::Layout;
use crate::values::scalar::Scalar;

/// The optional operands of an image instruction.
#[derive(Clone, Copy, Default)]
pub(super) struct ImageArguments {
    pub level: Option<ValueId>,
    pub min_level: Option<ValueId>,
    /// The change of the coordinate along x and along y.
    pub gradients: Option<[ValueId; 2]>,
    /// Whole texels that are added to the coordinate.
    pub offset: Option<ValueId>,
    /// An offset for each texel of a gather.
    pub offsets: Option<ValueId>,
}

impl<'m> Reader<'m> {
    pub(super) fn image_arguments(&mut self, instruction: &Instruction) -> Result<ImageArguments> {
        let mut arguments = ImageArguments::default();
        for (position, operand) in instruction.operands.iter().enumerate() {
            let Operand::ImageOperands(mask) = operand else { continue };
            // The parameters come in the order of the mask's bits.
            let mut ids = instruction.ids_from(position + 1).into_iter();
            let mut next =
                |flags| if mask.intersects(flags) { ids.next().map(|id| self.value(id)).transpose() } else { Ok(None) };
            let _bias = next(ImageOperands::BIAS)?;
            arguments.level = next(ImageOperands::LOD)?;
            arguments.gradients = next(ImageOperands::GRAD)?.zip(next(ImageOperands::GRAD)?).map(Into::into);
            arguments.offset = next(ImageOperands::CONST_OFFSET | ImageOperands::OFFSET)?;
            arguments.offsets = next(ImageOperands::CONST_OFFSETS)?;
            arguments.min_level = next(ImageOperands::MIN_LOD)?;
            if mask.contains(ImageOperands::OFFSETS) {
                bail!(Unsupported, "a gather with four offsets that are not constant is not supported");
            }
        }
        Ok(arguments)
    }

    fn image_handle(&mut self, instruction: &Instruction) -> Result<Handle> {
        self.opaque(instruction.id(0)?)?.image.ok_or_else(|| wrong_operands(instruction.op()))
    }

    /// Emits code for the image that an instruction names, and makes its value the instruction's result.
    pub(super) fn for_image(&mut self, instruction: &Instruction, emit: EmitCase<'_, 'm, Image>) -> Result<()> {
        let handle = self.image_handle(instruction)?;
        let result = instruction.result_id.map(|_| self.result_layout(instruction)).transpose()?;
        let value = self.for_descriptor(handle, result, &mut |reader, descriptor| {
            let image = reader.image(descriptor)?;
            emit(reader, image)
        })?;
        value.map_or(Ok(()), |value| self.define(instruction, Symbol::Value(value)))
    }

    /// Emits code for the mip level that an integer names. `emit` gets the number that the shader has for the level.
    pub(super) fn for_level(
        &mut self,
        image: &Image,
        level: Option<ValueId>,
        result: Option<Arc<Layout>>,
        emit: EmitCase<'_, 'm, u32>,
    ) -> Result<Option<ValueId>> {
        let (Some(level), Some(texture)) = (level, image.texture) else { return emit(self, 0) };
        let selector = self.convert(level, Scalar::U32)?;
        let case_count = texture.view.level_count();
        let name = &self.debug_info.variables[image.variable].name;
        let explanation = format!("`{name}` has {}", counted(case_count, "mip level"));
        let otherwise = Some(Missing { kind: VariableKind::NoMipLevel, explanation, index: selector });
        self.emit_switch(Switch { selector, case_count, result, otherwise }, emit)
    }

    /// The first `count` components of a coordinate or an offset, converted to a type.
    pub(super) fn coordinates(&mut self, vector: ValueId, count: usize, scalar: Scalar) -> Result<Vec<ValueId>> {
        let components = self.split(vector);
        let wanted = components.get(..count).ok_or_else(|| wrong_operands(Op::ImageFetch))?;
        wanted.iter().map(|&component| self.convert(component, scalar)).collect()
    }

    /// The texel at an integer coordinate.
    pub(super) fn texel_at(
        &mut self,
        image: &Image,
        level: u32,
        coordinate: ValueId,
        offset: Option<ValueId>,
    ) -> Result<Place> {
        let Some(texture) = image.texture else { return self.texel_place(image, level, &[coordinate]) };
        let dimension = texture.view.texture.dimension;
        let mut indices = self.coordinates(coordinate, dimension.axes(), Scalar::I32)?;
        if let Some(offset) = offset {
            for (index, offset) in
                indices.iter_mut().zip(self.coordinates(offset, dimension.spatial_axes(), Scalar::I32)?)
            {
                *index = self.emit_binary(Op::IAdd, *index, offset);
            }
        }
        self.texel_place(image, level, &indices)
    }

    /// The texel with these indices, of which x comes first.
    pub(super) fn texel_place(&mut self, image: &Image, level: u32, indices: &[ValueId]) -> Result<Place> {
        let base_level = image.texture.map_or(0, |texture| texture.view.base_level());
        let field = self.index_constant(base_level + level);
        let mut place = self.whole_variable(image.variable);
        self.index_into(&mut place, field)?;
        for &index in indices.iter().rev() {
            self.index_into(&mut place, index)?;
        }
        Ok(place)
    }

    pub(super) fn read_texel_load(&mut self, instruction: &Instruction) -> Result<()> {
        let coordinate = self.value(instruction.id(1)?)?;
        let arguments = self.image_arguments(instruction)?;
        let layout = self.result_layout(instruction)?;
        self.for_image(instruction, &mut |reader, image| {
            reader.for_level(&image, arguments.level, Some(layout.clone()), &mut |reader, level| {
                let place = reader.texel_at(&image, level, coordinate, arguments.offset)?;
                let texel = reader.load_through(&Pointer::Place(place), instruction)?;
                let channels = reader.split(texel);
                let components = reader.fit_channels(&channels, &layout)?;
                reader.join(components).map(Some)
            })
        })
    }

    pub(super) fn read_texel_store(&mut self, instruction: &Instruction) -> Result<()> {
        let coordinate = self.value(instruction.id(1)?)?;
        let value = self.value(instruction.id(2)?)?;
        let arguments = self.image_arguments(instruction)?;
        self.for_image(instruction, &mut |reader, image| {
            reader.for_level(&image, arguments.level, None, &mut |reader, level| {
                let place = reader.texel_at(&image, level, coordinate, arguments.offset)?;
                let components = reader.split(value);
                let mut channels = reader.fit_channels(&components, &place.access.layout)?;
                if let Some(texture) = image.texture {
                    for (channel, value) in channels.iter_mut().enumerate() {
                        *value = reader.emit_quantization(texture.view.texture.format, channel, *value)?;
                    }
                }
                let texel = reader.join(channels)?;
                reader.access_place(place, MemoryOp::Store(instruction, texel))
            })
        })
    }

    /// Reads an `OpImageTexelPointer`, whose result is for an atomic to use.
    pub(super) fn read_texel_pointer(&mut self, instruction: &Instruction) -> Result<()> {
        let handle = self.image_handle(instruction)?;
        let coordinate = self.value(instruction.id(1)?)?;
        self.define(instruction, Symbol::Indirect(Pointer::Texel { handle, coordinate }))
    }

    /// Reads `OpImageQuerySize`, `OpImageQuerySizeLod` or `OpImageQueryLevels`.
    pub(super) fn read_image_query(&mut self, instruction: &Instruction) -> Result<()> {
        let level = instruction.optional_id(1).map(|id| self.value(id)).transpose()?;
        let layout = self.result_layout(instruction)?;
        self.for_image(instruction, &mut |reader, image| {
            let numbers = match image.texture {
                None => vec![reader.emit_value(Operation::Length(image.variable), Layout::Scalar(Scalar::U32))],
                Some(texture) if instruction.op() == Op::ImageQueryLevels => {
                    vec![reader.index_constant(texture.view.level_count())]
                }
                Some(texture) => {
                    let dimension = texture.view.texture.dimension;
                    let size = texture.view.texture.level_size(texture.view.base_level());
                    let mut extents: Vec<ValueId> = size.iter().map(|&extent| reader.index_constant(extent)).collect();
                    reader.shrink_to_level(&mut extents[..dimension.spatial_axes()], level)?;
                    extents
                }
            };
            let components = reader.fit_channels(&numbers, &layout)?;
            reader.join(components).map(Some)
        })
    }

    fn shrink_to_level(&mut self, extents: &mut [ValueId], level: Option<ValueId>) -> Result<()> {
        let Some(level) = level else { return Ok(()) };
        let level = self.convert(level, Scalar::U32)?;
        let last_bit = self.index_constant(u32::BITS - 1);
        let shift = self.emit_function(Glsl::UMin, &[level, last_bit]);
        let one = self.index_constant(1);
        for extent in extents {
            let halved = self.emit_binary(Op::ShiftRightLogical, *extent, shift);
            *extent = self.emit_function(Glsl::UMax, &[halved, one]);
        }
        Ok(())
    }

    /// Converts the channels of a texel to the components that an instruction sees, or back. Some are dropped or added.
    pub(super) fn fit_channels(&mut self, channels: &[ValueId], target: &Layout) -> Result<Vec<ValueId>> {
        let target = target.as_components().ok_or_else(|| wrong_operands(Op::ImageWrite))?;
        let mut components = Vec::new();
        for index in 0..target.count as usize {
            let default = target.scalar.integer((index == ALPHA).into()).unwrap_or(target.scalar.with_bits(0));
            components.push(match channels.get(index) {
                Some(&channel) => self.convert(channel, target.scalar)?,
                None => self.scalar_constant(default),
            });
        }
        Ok(components)
    }
}
