//! Reads samples and gathers, as the texel loads and the arithmetic that Vulkan's specification describes.
//!
//! So each texel that goes into a sample is a step, with its origins. The result then passes through an
//! [`Operation::Sample`], where a device puts what its own sampler gives in its place.

use rspirv::dr::Instruction;
use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::errors::wrong_operands;
use super::footprint::Footprint;
use super::images::Image;
use super::operands::Operands;
use super::reader::Reader;
use super::switch::Switch;
use super::texels::ImageArguments;
use crate::base::error::{Result, bail};
use crate::kernel::{Operation, Sample, SampleKind, TextureBinding, ValueId};
use crate::texture::{Filter, Sampler, TextureView};
use crate::values::layout::Layout;
use crate::values::scalar::{Scalar, ScalarKind};

/// The number of components in the result of a sample or a gather.
const RESULT_COMPONENTS: u32 = 4;
/// For each component of a gather, whether its texel is the far one along x and along y.
const GATHER_CORNERS: [[usize; 2]; 4] = [[0, 1], [1, 1], [1, 0], [0, 0]];

/// One sampling instruction, on one texture with one sampler.
pub(super) struct Lookup<'l> {
    pub image: Image,
    pub view: TextureView,
    pub sampler: Sampler,
    /// An `f32` for each axis.
    pub coordinates: &'l [ValueId],
    /// The value that each texel is compared with.
    pub reference: Option<ValueId>,
    pub arguments: ImageArguments,
}

impl Reader<'_> {
    pub(super) fn read_sampling(&mut self, instruction: &Instruction) -> Result<()> {
        let op = instruction.op();
        let sampler = self.opaque(instruction.id(0)?)?.sampler.ok_or_else(|| wrong_operands(op))?;
        let is_combined =
            self.opaque(instruction.id(0)?)?.image.is_some_and(|image| image.variable == sampler.variable);
        let layout = self.result_layout(instruction)?;
        self.for_image(instruction, &mut |reader, image| {
            // The sampler of an element of an array of combined descriptors is that same element.
            if is_combined
                && let Some((&descriptor, _)) = reader.images.iter().find(|(_, known)| known.variable == image.variable)
            {
                let sampler = reader.sampler(descriptor)?;
                return reader.emit_lookup(instruction, image, sampler, &layout).map(Some);
            }
            reader.for_descriptor(sampler, Some(layout.clone()), &mut |reader, descriptor| {
                let sampler = reader.sampler(descriptor)?;
                reader.emit_lookup(instruction, image, sampler, &layout).map(Some)
            })
        })
    }

    fn emit_lookup(
        &mut self,
        instruction: &Instruction,
        image: Image,
        mut sampler: Sampler,
        layout: &Layout,
    ) -> Result<ValueId> {
        let op = instruction.op();
        let view = image.texture.ok_or_else(|| wrong_operands(op))?.view;
        let scalar = view.texture.format.scalar();
        if scalar.kind != ScalarKind::Float {
            sampler = Sampler { filter: Filter::Nearest, mip_filter: Filter::Nearest, ..sampler };
        }

        let coordinate = self.value(instruction.id(1)?)?;
        let coordinates = self.coordinates(coordinate, view.texture.dimension.axes(), Scalar::F32)?;
        let compares =
            matches!(op, Op::ImageSampleDrefExplicitLod | Op::ImageSampleDrefImplicitLod | Op::ImageDrefGather);
        let reference = if compares { Some(self.value(instruction.id(2)?)?) } else { None };
        for known in self.images.values_mut().filter(|known| known.variable == image.variable) {
            known.texture =
                known.texture.map(|texture| TextureBinding { is_compared: texture.is_compared || compares, ..texture });
        }
        let arguments = self.image_arguments(instruction)?;
        let lookup = Lookup { image, view, sampler, coordinates: &coordinates, reference, arguments };

        let kind = match op {
            Op::ImageGather => {
                SampleKind::Gather { channel: self.constant_u32(instruction.id(2)?)?.min(RESULT_COMPONENTS - 1) }
            }
            Op::ImageDrefGather => SampleKind::Gather { channel: 0 },
            _ => SampleKind::Filter { level: self.level_of_detail(&lookup)? },
        };
        let channels = match kind {
            SampleKind::Gather { channel } => self.emit_gather(&lookup, channel as usize)?,
            SampleKind::Filter { level } => self.filter_between_levels(&lookup, level)?,
        };
        let components = self.fit_channels(&channels, &Layout::vector(scalar, RESULT_COMPONENTS))?;
        let computed = self.join(components)?;

        let sampled = self.offer_to_device(&lookup, kind, computed)?;
        let components = self.split(sampled);
        let components = self.fit_channels(&components, layout)?;
        self.join(components)
    }

    /// Wraps a result in an [`Operation::Sample`], if the instruction is one of the plain kinds.
    fn offer_to_device(&mut self, lookup: &Lookup, kind: SampleKind, computed: ValueId) -> Result<ValueId> {
        let Lookup { view, sampler, arguments, .. } = *lookup;
        let has_plain_offset = arguments.offset.is_none_or(|offset| self.values[offset].constant.is_some());
        let is_plain = lookup.reference.is_none() && arguments.offsets.is_none() && has_plain_offset;
        if !is_plain || view.texture.format.scalar().kind != ScalarKind::Float {
            return Ok(computed);
        }
        let coordinate = self.join(lookup.coordinates.into())?;
        let texture = lookup.image.variable;
        let sample = Sample { texture, view, sampler, coordinate, kind, offset: arguments.offset, computed };
        Ok(self.emit_value(Operation::Sample(Box::new(sample)), self.values[computed].layout.clone()))
    }

    /// The mip level to sample, as an `f32` that is not yet clamped.
    fn level_of_detail(&mut self, lookup: &Lookup) -> Result<ValueId> {
        let mut level = match (lookup.arguments.level, lookup.arguments.gradients) {
            _ if lookup.view.level_count() == 1 => return Ok(self.float_constant(0.0)),
            (Some(level), _) => self.convert(level, Scalar::F32)?,
            (None, Some([along_x, along_y])) => {
                let along_x = self.length_in_texels(lookup, along_x)?;
                let along_y = self.length_in_texels(lookup, along_y)?;
                let longer = self.emit_function(Glsl::FMax, &[along_x, along_y]);
                let shortest = self.float_constant(f32::MIN_POSITIVE.into());
                let longer = self.emit_function(Glsl::FMax, &[longer, shortest]);
                self.emit_function(Glsl::Log2, &[longer])
            }
            (None, None) => {
                bail!(
                    Unsupported,
                    "choosing among mip levels by implicit derivatives is not supported; sample at a level"
                )
            }
        };
        if let Some(min_level) = lookup.arguments.min_level {
            let min_level = self.convert(min_level, Scalar::F32)?;
            level = self.emit_function(Glsl::FMax, &[level, min_level]);
        }
        Ok(level)
    }

    fn length_in_texels(&mut self, lookup: &Lookup, gradient: ValueId) -> Result<ValueId> {
        let texture = lookup.view.texture;
        let mut components = self.coordinates(gradient, texture.dimension.spatial_axes(), Scalar::F32)?;
        for (component, extent) in components.iter_mut().zip(texture.size) {
            let extent = self.float_constant(extent.into());
            *component = self.emit_binary(Op::FMul, *component, extent);
        }
        let scaled = self.join(components)?;
        Ok(self.emit_value(Operation::Glsl(Glsl::Length, vec![scaled]), Layout::Scalar(Scalar::F32)))
    }

    fn filter_between_levels(&mut self, lookup: &Lookup, level: ValueId) -> Result<Vec<ValueId>> {
        let last = f64::from(lookup.view.level_count() - 1);
        if let Some(bits) = self.known_word(level) {
            let known = f64::from(f32::from_bits(bits)).max(0.0).min(last);
            if known.fract() == 0.0 {
                return self.filter_level(lookup, known as u32);
            }
        }

        let [zero, half, one, last] = [0.0, 0.5, 1.0, last].map(|value| self.float_constant(value));
        let level = self.emit_function(Glsl::FClamp, &[level, zero, last]);
        if lookup.sampler.mip_filter == Filter::Nearest {
            // A level that lies halfway goes to the finer one.
            let lowered = self.emit_binary(Op::FSub, level, half);
            let nearest = self.emit_function(Glsl::Ceil, &[lowered]);
            return self.filter_chosen_level(lookup, nearest);
        }
        let finer = self.emit_function(Glsl::Floor, &[level]);
        let next = self.emit_binary(Op::FAdd, finer, one);
        let coarser = self.emit_function(Glsl::FMin, &[next, last]);
        let weight = self.emit_binary(Op::FSub, level, finer);
        let near = self.filter_chosen_level(lookup, finer)?;
        let far = self.filter_chosen_level(lookup, coarser)?;
        Ok(self.mix(&near, &far, weight))
    }

    /// Filters the level whose number is a whole `f32`.
    fn filter_chosen_level(&mut self, lookup: &Lookup, level: ValueId) -> Result<Vec<ValueId>> {
        let format = lookup.view.texture.format;
        let level = self.emit_conversion(Op::ConvertFToS, level, Scalar::I32);
        let selector = self.convert(level, Scalar::U32)?;
        let result = Some(Layout::vector(format.scalar(), format.channel_count()).into());
        let switch = Switch { selector, case_count: lookup.view.level_count(), result, otherwise: None };
        let texel = self.emit_switch(switch, &mut |reader, level| {
            let channels = reader.filter_level(lookup, level)?;
            reader.join(channels).map(Some)
        })?;
        Ok(texel.map(|texel| self.split(texel)).unwrap_or_default())
    }

    /// Loads the texels around the coordinate, row by row, and mixes them along one axis after another.
    fn filter_level(&mut self, lookup: &Lookup, level: u32) -> Result<Vec<ValueId>> {
        let footprint = self.footprint(lookup, level, lookup.sampler.filter, lookup.arguments.offset)?;
        let mut texels = Vec::new();
        for corner in 0..1 << footprint.weights.len() {
            texels.push(self.load_corner(lookup, &footprint, [corner & 1, corner >> 1 & 1, corner >> 2])?);
        }
        for &weight in &footprint.weights {
            texels = texels.chunks(2).map(|pair| self.mix(&pair[0], &pair[1], weight)).collect();
        }
        Ok(texels.swap_remove(0))
    }

    fn mix(&mut self, near: &[ValueId], far: &[ValueId], weight: ValueId) -> Vec<ValueId> {
        near.iter().zip(far).map(|(&near, &far)| self.emit_function(Glsl::FMix, &[near, far, weight])).collect()
    }

    fn emit_gather(&mut self, lookup: &Lookup, channel: usize) -> Result<Vec<ValueId>> {
        let shared: Footprint = self.footprint(lookup, 0, Filter::Linear, lookup.arguments.offset)?;
        let own_offsets = lookup.arguments.offsets.map(|offsets| self.split(offsets)).unwrap_or_default();
        let full_texel = Layout::vector(lookup.view.texture.format.scalar(), RESULT_COMPONENTS);

        let mut gathered = Vec::new();
        for (nth, [x, y]) in GATHER_CORNERS.into_iter().enumerate() {
            let texel = match own_offsets.get(nth) {
                Some(&offset) => {
                    let own = self.footprint(lookup, 0, Filter::Linear, Some(offset))?;
                    self.load_corner(lookup, &own, [0; 3])?
                }
                None => self.load_corner(lookup, &shared, [x, y, 0])?,
            };
            gathered.push(self.fit_channels(&texel, &full_texel)?[channel]);
        }
        Ok(gathered)
    }
}
