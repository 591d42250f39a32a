//! Lays out typed buffers, such as HLSL's `RWBuffer<T>`, which SPIR-V has as images of the dimension `Buffer`.
//!
//! wgpu cannot bind them, so each becomes a plain buffer with a runtime array of texels.

use std::sync::Arc;

use rspirv::spirv::{ImageFormat, Op};

use super::descriptors::DescriptorId;
use super::errors::wrong_operands;
use super::reader::Reader;
use crate::base::error::{Result, bail};
use crate::values::layout::Layout;
use crate::values::scalar::{Scalar, ScalarKind};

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

impl Reader<'_> {
    /// A texel with three components takes the space of four.
    pub(super) fn typed_buffer_layout(&mut self, descriptor: DescriptorId) -> Result<Arc<Layout>> {
        let declared = self.image_type(descriptor)?;
        let TexelFormat { components, bits } = match declared.format {
            ImageFormat::Unknown => {
                TexelFormat { components: self.texel_width(descriptor.variable), bits: declared.scalar.bits }
            }
            format => TexelFormat::of(format)?,
        };
        // No format has three components, so DXC declares four.
        let has_three = components == 4 && self.declared_texel_width(descriptor.variable) == Some(3);
        let components = if has_three { 3 } else { components };
        if declared.scalar.kind == ScalarKind::Float && bits == 8 {
            return Err(wrong_operands(Op::TypeImage));
        }
        let scalar = Scalar { bits, ..declared.scalar };
        let stride = components.next_power_of_two() * scalar.bytes();
        Ok(Layout::buffer_of(Layout::packed_vector(scalar, components).into(), stride).into())
    }
}
