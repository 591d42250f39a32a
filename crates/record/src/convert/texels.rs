//! Gives a texel buffer the form in which a scenario holds it: an array of the elements that the shader declares.

use lanescope_core::kernel::Variable;
use lanescope_core::texture::{ALPHA, Dimension, Encoding, Format, Texture};
use lanescope_core::values::layout::{Layout, PlacedScalar};
use lanescope_core::values::scalar::{Scalar, ScalarKind};

/// The format of a buffer view, and the element that a shader reads its texels as.
pub struct Texels<'k> {
    format: Format,
    element: &'k Layout,
    stride: usize,
}

impl<'k> Texels<'k> {
    /// Returns `None` for a format that scenarios lack.
    pub fn new(format: &str, variable: &'k Variable) -> Option<Self> {
        let array = variable.layout.runtime_array()?.list;
        Some(Self { format: Format::from_name(format)?, element: &array.element, stride: array.stride as usize })
    }

    /// Whether the texels are those elements already.
    pub fn are_plain(&self) -> bool {
        let has_other_width = self.element.any_scalar(&|scalar| u32::from(scalar.bits) != self.format.width(0));
        matches!(self.format.encoding, Encoding::Uint | Encoding::Sint | Encoding::Float)
            && !has_other_width
            && self.stride == self.format.packed_bytes()
    }

    /// What a shader reads from each texel. A channel that the format lacks is 0, or 1 for alpha.
    pub fn to_elements(&self, packed: &[u8]) -> Vec<u8> {
        let count = packed.len() / self.format.packed_bytes();
        let row = Texture { dimension: Dimension::D1, size: [count as u32, 1, 1], levels: 1, format: self.format };
        let unpacked = row.unpack(packed);
        let channel_type = self.format.scalar();
        let components = self.element.fixed_scalars();

        let mut elements = vec![0; count * self.stride];
        for (texel, element) in unpacked.chunks(row.texel_stride() as usize).zip(elements.chunks_mut(self.stride)) {
            for (channel, &PlacedScalar { offset, scalar }) in components.iter().enumerate() {
                let mut number = scalar.with_bits(0);
                if channel < self.format.channel_count() as usize {
                    number = channel_type.read(texel, channel * channel_type.bytes() as usize);
                } else if channel == ALPHA {
                    number = Scalar::U32.with_bits(1);
                }
                let is_float = scalar.kind == ScalarKind::Float;
                let bits = if is_float { scalar.encode_float(number.to_f64()) } else { number.to_integer() as u64 };
                scalar.with_bits(bits).write(element, offset as usize);
            }
        }
        elements
    }
}
