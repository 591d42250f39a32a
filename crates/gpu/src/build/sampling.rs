//! Has the device's own sampler give the result of a sample, so that a capture shows the device's rounding.
//!
//! The rewritten module therefore binds such a texture twice: as a buffer of texels, and as a real texture.

use lanescope_core::kernel::{BindingKind, Sample, SampleKind, TextureAccess, TextureBinding, VariableId};
use lanescope_core::texture::Dimension;
use lanescope_core::values::layout::Layout;
use lanescope_core::values::scalar::Scalar;
use rspirv::spirv::{Capability, Decoration, Dim, ImageFormat, ImageOperands, Op, StorageClass, Word};

use super::builder::Builder;
use crate::control::EXTRA_BUFFERS;

/// The offsets that every device takes.
const OFFSETS: std::ops::RangeInclusive<i32> = -8..=7;

/// A texture or a sampler of a rewritten module. Their bindings follow those of the buffers.
#[derive(Clone, Copy)]
pub struct SamplingSlot {
    pub kind: BindingKind,
    /// The variable that holds the same texels. A sampler has none.
    pub texels: Option<VariableId>,
    id: Word,
}

impl Builder<'_> {
    pub fn sample(&mut self, sample: &Sample, layout: &Layout) -> Word {
        let Some(BindingKind::Texture(declared)) = self.kernel.binding_kind(sample.texture) else {
            return self.id_of(sample.computed);
        };
        if !self.can_sample(sample) {
            return self.id_of(sample.computed);
        }
        let binding = TextureBinding { access: TextureAccess::Sampled, ..declared };
        let image_type = self.image_type(sample.view.texture.dimension);
        let sampler_type = self.asm.unique_type(Op::TypeSampler, &[]);
        let combined_type = self.asm.unique_type(Op::TypeSampledImage, &[image_type]);
        let image = self.load_descriptor(BindingKind::Texture(binding), Some(sample.texture), image_type);
        let sampler = self.load_descriptor(BindingKind::Sampler(sample.sampler), None, sampler_type);
        let combined = self.asm.op(Op::SampledImage, combined_type, &[image, sampler]);

        let mut operands = vec![combined, self.id_of(sample.coordinate)];
        let offset_flag = if sample.offset.is_some() { ImageOperands::CONST_OFFSET } else { ImageOperands::NONE };
        let op = match sample.kind {
            SampleKind::Filter { level } => {
                operands.extend([(ImageOperands::LOD | offset_flag).bits(), self.id_of(level)]);
                Op::ImageSampleExplicitLod
            }
            SampleKind::Gather { channel } => {
                operands.push(self.asm.uint_constant(channel));
                operands.extend(sample.offset.map(|_| offset_flag.bits()));
                Op::ImageGather
            }
        };
        operands.extend(sample.offset.map(|offset| self.id_of(offset)));
        let ty = self.value_type(layout);
        self.asm.op(op, ty, &operands)
    }

    fn can_sample(&self, sample: &Sample) -> bool {
        let texture = &sample.view.texture;
        let mut offsets = sample.offset.iter().flat_map(|&offset| self.kernel.values[offset].constant.iter().flatten());
        // Each sample adds a texture and a sampler at most.
        let has_free_slots = self.sampling_slots.len() as u32 + 2 <= self.device.binding_limits.textures_and_samplers;
        self.device.can_create(texture)
            && self.device.filtered_formats.contains(&texture.format)
            && offsets.all(|offset| OFFSETS.contains(&offset.cast_signed()))
            && has_free_slots
            && !(self.is_portable() && (texture.dimension == Dimension::D1 || sample.sampler.has_border()))
    }

    fn image_type(&mut self, dimension: Dimension) -> Word {
        const NOT_DEPTH: u32 = 0;
        const ONE_SAMPLE: u32 = 0;
        const WITH_SAMPLER: u32 = 1;
        let dim = match dimension {
            Dimension::D1 | Dimension::D1Array => {
                self.asm.add_capability(Capability::Sampled1D);
                Dim::Dim1D
            }
            Dimension::D2 | Dimension::D2Array => Dim::Dim2D,
            Dimension::D3 => Dim::Dim3D,
        };
        let float = self.scalar_type(Scalar::F32);
        let layers = dimension.has_layers().into();
        let operands = [float, dim as u32, NOT_DEPTH, layers, ONE_SAMPLE, WITH_SAMPLER, ImageFormat::Unknown as u32];
        self.asm.unique_type(Op::TypeImage, &operands)
    }

    /// Loads a texture or a sampler, and declares it first if this is its first use.
    fn load_descriptor(&mut self, kind: BindingKind, texels: Option<VariableId>, ty: Word) -> Word {
        let known = self.sampling_slots.iter().find(|slot| slot.kind == kind && slot.texels == texels);
        let id = known.map(|slot| slot.id).unwrap_or_else(|| {
            let id = self.asm.variable(StorageClass::UniformConstant, ty);
            let buffers = self.kernel.debug_info.buffers().count() as u32 + EXTRA_BUFFERS;
            self.asm.decorate(id, Decoration::DescriptorSet, &[0]);
            self.asm.decorate(id, Decoration::Binding, &[buffers + self.sampling_slots.len() as u32]);
            self.sampling_slots.push(SamplingSlot { kind, texels, id });
            id
        });
        self.asm.op(Op::Load, ty, &[id])
    }
}
