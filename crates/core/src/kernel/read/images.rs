//! Declares textures and samplers. Each texture becomes a buffer of the type that [`crate::texture`] describes.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Dim, ImageFormat, Op, SourceLanguage};

use super::descriptors::DescriptorId;
use super::errors::wrong_operands;
use super::operands::Operands;
use super::packing::Packing;
use super::reader::Reader;
use crate::base::error::{Result, bail};
use crate::kernel::{Space, TextureAccess, TextureBinding, Usage, Variable, VariableId};
use crate::texture::{Channels, Dimension, Encoding, Format, Sampler, Texture, TextureView};
use crate::values::layout::Layout;
use crate::values::scalar::{Scalar, ScalarKind};

/// The operands of an `OpTypeImage`.
mod image_type {
    pub const SAMPLED_TYPE: usize = 0;
    pub const DIM: usize = 1;
    pub const DEPTH: usize = 2;
    pub const ARRAYED: usize = 3;
    pub const MULTISAMPLED: usize = 4;
    pub const SAMPLED: usize = 5;
    pub const FORMAT: usize = 6;
}

/// A texture or a typed buffer.
#[derive(Clone, Copy)]
pub(super) struct Image {
    pub variable: VariableId,
    /// A typed buffer has none.
    pub texture: Option<TextureBinding>,
}

/// What an `OpTypeImage` says.
pub(super) struct ImageType {
    pub scalar: Scalar,
    /// A typed buffer has none.
    pub dimension: Option<Dimension>,
    pub format: ImageFormat,
    pub is_sampled: bool,
    is_depth: bool,
    has_sampler: bool,
}

impl Reader<'_> {
    pub(super) fn image_type(&mut self, descriptor: DescriptorId) -> Result<ImageType> {
        let mut image = self.module.descriptor_type(descriptor.variable)?;
        let has_sampler = image.op() == Op::TypeSampledImage;
        if has_sampler {
            image = self.module.definition(image.id(0)?)?;
        }
        let layout = self.layout(image.id(image_type::SAMPLED_TYPE)?, Packing::Registers)?;
        let (&Layout::Scalar(scalar), Some(&Operand::ImageFormat(format))) =
            (&*layout, image.operands.get(image_type::FORMAT))
        else {
            return Err(wrong_operands(Op::TypeImage));
        };
        if scalar.kind == ScalarKind::Bool {
            return Err(wrong_operands(Op::TypeImage));
        }

        Ok(ImageType {
            scalar,
            dimension: dimension(image, &self.descriptor_names(descriptor)[0])?,
            format,
            is_sampled: has_sampler || image.literal(image_type::SAMPLED)? == 1,
            is_depth: image.literal(image_type::DEPTH)? == 1,
            has_sampler,
        })
    }

    /// Finds or declares the variable of an image.
    pub(super) fn image(&mut self, descriptor: DescriptorId) -> Result<Image> {
        if let Some(&image) = self.images.get(&descriptor) {
            return Ok(image);
        }
        let declared = self.image_type(descriptor)?;
        let image = match declared.dimension {
            Some(dimension) => self.declare_texture(descriptor, &declared, dimension)?,
            None => Image { variable: self.buffer_variable(descriptor)?, texture: None },
        };
        self.images.insert(descriptor, image);
        Ok(image)
    }

    fn declare_texture(
        &mut self,
        descriptor: DescriptorId,
        declared: &ImageType,
        dimension: Dimension,
    ) -> Result<Image> {
        let module = self.module;
        let mut aliases = self.descriptor_names(descriptor);
        let name = aliases.remove(0);
        let declared_format = format(declared.format, &name)?;
        let listed = self.listed_element_name(descriptor.variable, descriptor.element);
        let view = match self.input.resources.textures.get(listed.as_ref().unwrap_or(&name)) {
            Some(&view) => view,
            None => {
                let fitting = Format::holding(declared.scalar, self.texel_width(descriptor.variable));
                let texture =
                    Texture { dimension, size: [1; 3], levels: 1, format: declared_format.unwrap_or(fitting) };
                TextureView { texture, level: None }
            }
        };

        let has = |decoration| module.has_decoration(descriptor.variable, decoration);
        let access = match (has(Decoration::NonWritable), has(Decoration::NonReadable)) {
            _ if declared.is_sampled => TextureAccess::Sampled,
            (true, _) => TextureAccess::Read,
            (false, true) => TextureAccess::Write,
            (false, false) => TextureAccess::ReadWrite,
        };
        let binding = TextureBinding {
            view,
            scalar: declared.scalar,
            declared_format,
            is_format_guessed: module.is_written_in(SourceLanguage::HLSL)
                || module.is_written_in(SourceLanguage::Slang),
            access,
            is_depth: declared.is_depth,
            is_compared: false,
            has_sampler: declared.has_sampler,
        };

        let coherent = module.uses_vulkan_memory_model() || has(Decoration::Coherent) || has(Decoration::Volatile);
        let usage = Usage { image: true, coherent, ..Usage::default() };
        let variable = Variable { aliases, usage, ..Variable::new(name, Space::Buffer, view.texture.layout().into()) };
        let variable = self.with_listed_name(variable, descriptor.variable, descriptor.element);
        Ok(Image { variable: self.add_variable(variable, ""), texture: Some(binding) })
    }

    /// The state that the scenario gives to a sampler.
    pub(super) fn sampler(&mut self, descriptor: DescriptorId) -> Result<Sampler> {
        let name = &self.descriptor_names(descriptor)[0];
        let sampler = self.input.resources.samplers.get(name).copied().unwrap_or_default();
        self.samplers.insert(descriptor, sampler);
        Ok(sampler)
    }
}

fn dimension(image: &Instruction, name: &str) -> Result<Option<Dimension>> {
    if image.literal(image_type::MULTISAMPLED)? != 0 {
        bail!(Unsupported, "`{name}` is a multisampled texture, which is not supported");
    }
    let has_layers = image.literal(image_type::ARRAYED)? != 0;
    let Some(&Operand::Dim(dim)) = image.operands.get(image_type::DIM) else {
        return Err(wrong_operands(Op::TypeImage));
    };
    Ok(Some(match (dim, has_layers) {
        (Dim::DimBuffer, _) => return Ok(None),
        (Dim::Dim1D, false) => Dimension::D1,
        (Dim::Dim1D, true) => Dimension::D1Array,
        (Dim::Dim2D, false) => Dimension::D2,
        (Dim::Dim2D, true) => Dimension::D2Array,
        (Dim::Dim3D, false) => Dimension::D3,
        (Dim::DimCube, _) => bail!(Unsupported, "`{name}` is a cube map, which is not supported"),
        _ => bail!(Unsupported, "`{name}` is an image of the dimension {dim:?}, which is not supported"),
    }))
}

/// SPIR-V's formats under their names here.
fn format(format: ImageFormat, name: &str) -> Result<Option<Format>> {
    use Encoding::{Float, Sint, Snorm, Ufloat, Uint, Unorm};
    use ImageFormat::*;
    let channels = match format {
        Unknown => return Ok(None),
        R8 | R8Snorm | R8i | R8ui => Channels::R8,
        Rg8 | Rg8Snorm | Rg8i | Rg8ui => Channels::Rg8,
        Rgba8 | Rgba8Snorm | Rgba8i | Rgba8ui => Channels::Rgba8,
        R16 | R16Snorm | R16f | R16i | R16ui => Channels::R16,
        Rg16 | Rg16Snorm | Rg16f | Rg16i | Rg16ui => Channels::Rg16,
        Rgba16 | Rgba16Snorm | Rgba16f | Rgba16i | Rgba16ui => Channels::Rgba16,
        R32f | R32i | R32ui => Channels::R32,
        Rg32f | Rg32i | Rg32ui => Channels::Rg32,
        Rgba32f | Rgba32i | Rgba32ui => Channels::Rgba32,
        R64ui => Channels::R64,
        Rgb10A2 | Rgb10a2ui => Channels::Rgb10a2,
        R11fG11fB10f => Channels::Rg11b10,
        R64i => bail!(Unsupported, "`{name}` has the format {format:?}, which is not supported"),
    };
    let encoding = match format {
        R8 | Rg8 | Rgba8 | R16 | Rg16 | Rgba16 | Rgb10A2 => Unorm,
        R8Snorm | Rg8Snorm | Rgba8Snorm | R16Snorm | Rg16Snorm | Rgba16Snorm => Snorm,
        R16f | Rg16f | Rgba16f | R32f | Rg32f | Rgba32f => Float,
        R8i | Rg8i | Rgba8i | R16i | Rg16i | Rgba16i | R32i | Rg32i | Rgba32i => Sint,
        R11fG11fB10f => Ufloat,
        _ => Uint,
    };
    Ok(Some(Format { channels, encoding }))
}
