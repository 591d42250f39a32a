//! Finds the texels that a sampler reads for a coordinate, and loads them.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::reader::Reader;
use super::sampling::Lookup;
use crate::base::error::Result;
use crate::kernel::ValueId;
use crate::texture::{AddressMode, Comparison, Filter};
use crate::values::scalar::Scalar;

/// A coordinate is kept within this many texels of the origin, so that the integer arithmetic on it cannot overflow.
const MAX_DISTANCE: u32 = 1 << 28;

/// The texels of one mip level that surround a coordinate.
pub(super) struct Footprint {
    level: u32,
    /// For each axis, the near texel and the far one. A nearest filter and the layers have only the first.
    taps: Vec<Vec<Tap>>,
    /// For each axis that has two taps, the weight of the far one.
    pub weights: Vec<ValueId>,
}

/// The position of a texel along one axis.
#[derive(Clone, Copy)]
struct Tap {
    /// An `i32` that is in bounds.
    index: ValueId,
    /// With a border, whether the texel counts. If not, the border takes its place.
    is_inside: Option<ValueId>,
}

impl Reader<'_> {
    pub(super) fn footprint(
        &mut self,
        lookup: &Lookup,
        level: u32,
        filter: Filter,
        offset: Option<ValueId>,
    ) -> Result<Footprint> {
        let texture = lookup.view.texture;
        let size = texture.level_size(lookup.view.base_level() + level);
        let spatial_axes = texture.dimension.spatial_axes();
        let offsets = offset.map(|offset| self.coordinates(offset, spatial_axes, Scalar::I32)).transpose()?;

        let mut footprint = Footprint { level, taps: Vec::new(), weights: Vec::new() };
        for (axis, &coordinate) in lookup.coordinates.iter().enumerate() {
            if axis == spatial_axes {
                let rounded = self.emit_function(Glsl::RoundEven, &[coordinate]);
                let layer = self.whole_texels(rounded);
                footprint.taps.push(vec![self.wrap(layer, size[axis], AddressMode::Clamp)?]);
                continue;
            }

            let extent = self.float_constant(size[axis].into());
            let mut position = self.emit_binary(Op::FMul, coordinate, extent);
            if filter == Filter::Linear {
                let half = self.float_constant(0.5);
                position = self.emit_binary(Op::FSub, position, half);
            }
            let floor = self.emit_function(Glsl::Floor, &[position]);
            let mut near = self.whole_texels(floor);
            if let Some(offsets) = &offsets {
                near = self.emit_binary(Op::IAdd, near, offsets[axis]);
            }

            let mode = lookup.sampler.address[axis];
            let mut taps = vec![self.wrap(near, size[axis], mode)?];
            if filter == Filter::Linear {
                let far = self.emit_with_constant(Op::IAdd, near, 1);
                taps.push(self.wrap(far, size[axis], mode)?);
                footprint.weights.push(self.emit_binary(Op::FSub, position, floor));
            }
            footprint.taps.push(taps);
        }
        Ok(footprint)
    }

    /// Converts a whole `f32` to an `i32`.
    fn whole_texels(&mut self, position: ValueId) -> ValueId {
        let [lowest, highest] = [-1.0, 1.0].map(|sign| self.float_constant(sign * f64::from(MAX_DISTANCE)));
        let near = self.emit_function(Glsl::FClamp, &[position, lowest, highest]);
        self.emit_conversion(Op::ConvertFToS, near, Scalar::I32)
    }

    /// Brings an index into an axis of `extent` texels.
    fn wrap(&mut self, index: ValueId, extent: u32, mode: AddressMode) -> Result<Tap> {
        let wrapped = match mode {
            AddressMode::Clamp | AddressMode::Border => {
                let first = self.int_constant(0);
                let last = self.int_constant((extent - 1).into());
                self.emit_function(Glsl::SClamp, &[index, first, last])
            }
            AddressMode::Repeat => self.modulo(index, extent)?,
            AddressMode::Mirror => {
                let forwards = self.modulo(index, 2 * extent)?;
                let last = self.int_constant((2 * extent - 1).into());
                let backwards = self.emit_binary(Op::ISub, last, forwards);
                self.emit_function(Glsl::SMin, &[forwards, backwards])
            }
        };
        let is_inside = (mode == AddressMode::Border).then(|| self.emit_test(Op::IEqual, wrapped, index));
        Ok(Tap { index: wrapped, is_inside })
    }

    /// Vulkan leaves the remainder of a negative number open, so whole periods are added first.
    fn modulo(&mut self, index: ValueId, period: u32) -> Result<ValueId> {
        let unsigned = self.convert(index, Scalar::U32)?;
        let raised = self.emit_with_constant(Op::IAdd, unsigned, (2 * MAX_DISTANCE).next_multiple_of(period).into());
        let remainder = self.emit_with_constant(Op::UMod, raised, period.into());
        self.convert(remainder, Scalar::I32)
    }

    /// The channels of one texel of a footprint. For each axis, `corner` has 0 for the near texel and 1 for the far one.
    pub(super) fn load_corner(
        &mut self,
        lookup: &Lookup,
        footprint: &Footprint,
        corner: [usize; 3],
    ) -> Result<Vec<ValueId>> {
        let taps: Vec<Tap> =
            footprint.taps.iter().zip(corner).map(|(taps, nth)| taps[nth.min(taps.len() - 1)]).collect();
        let indices: Vec<ValueId> = taps.iter().map(|tap| tap.index).collect();
        let place = self.texel_place(&lookup.image, footprint.level, &indices)?;
        let texel = self.emit_load(place)?;
        let mut channels = self.split(texel);

        let scalar = lookup.view.texture.format.scalar();
        for is_inside in taps.iter().filter_map(|tap| tap.is_inside) {
            for (channel, border) in channels.iter_mut().zip(lookup.sampler.border.color()) {
                let border = self.scalar_constant(scalar.integer(border.into()).unwrap_or(scalar.with_bits(0)));
                *channel = self.emit_select(is_inside, *channel, border);
            }
        }

        if let Some(reference) = lookup.reference {
            let reference = self.convert(reference, Scalar::F32)?;
            let passes = self.emit_test(comparison(lookup.sampler.compare), reference, channels[0]);
            let [one, zero] = [1.0, 0.0].map(|value| self.float_constant(value));
            channels[0] = self.emit_select(passes, one, zero);
        }
        Ok(channels)
    }
}

fn comparison(comparison: Comparison) -> Op {
    match comparison {
        Comparison::Less => Op::FOrdLessThan,
        Comparison::LessEqual => Op::FOrdLessThanEqual,
        Comparison::Greater => Op::FOrdGreaterThan,
        Comparison::GreaterEqual => Op::FOrdGreaterThanEqual,
        Comparison::Equal => Op::FOrdEqual,
        Comparison::NotEqual => Op::FUnordNotEqual,
    }
}
