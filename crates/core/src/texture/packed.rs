//! Converts the contents of a texture to and from the bytes that a device holds: level after level, with no padding.

use super::{Channels, Format, Texture};

impl Format {
    /// The size of a packed texel.
    pub fn packed_bytes(self) -> usize {
        (self.channels.widths().iter().sum::<u32>() / u8::BITS) as usize
    }

    /// The channels in the order of their bits, from the lowest.
    fn packing_order(self) -> &'static [usize] {
        let order: &[usize] = if self.channels == Channels::Bgra8 { &[2, 1, 0, 3] } else { &[0, 1, 2, 3] };
        &order[..self.channel_count() as usize]
    }
}

impl Texture {
    /// The size of the packed levels before this one.
    pub fn packed_bytes_before(&self, level: u32) -> usize {
        self.texels_before(level) as usize * self.format.packed_bytes()
    }

    pub fn pack(&self, contents: &[u8]) -> Vec<u8> {
        let format = self.format;
        let scalar = format.scalar();
        let mut packed = Vec::with_capacity(self.packed_bytes_before(self.levels));
        for texel in contents.chunks_exact(self.texel_stride() as usize) {
            let mut bits: u128 = 0;
            let mut shift = 0;
            for &channel in format.packing_order() {
                let number = scalar.read(texel, channel * scalar.bytes() as usize);
                bits |= u128::from(format.encode(channel, number)) << shift;
                shift += format.width(channel);
            }
            packed.extend_from_slice(&bits.to_le_bytes()[..format.packed_bytes()]);
        }
        packed
    }

    /// The reverse of [`Self::pack`]. Texels that `packed` lacks are zero.
    pub fn unpack(&self, packed: &[u8]) -> Vec<u8> {
        let format = self.format;
        let mut contents = vec![0; self.bytes() as usize];
        let texels = contents.chunks_exact_mut(self.texel_stride() as usize);
        for (texel, packed_texel) in texels.zip(packed.chunks_exact(format.packed_bytes())) {
            let mut bits = packed_texel.iter().rev().fold(0, |high, &low| high << u8::BITS | u128::from(low));
            for &channel in format.packing_order() {
                let width = format.width(channel);
                let number = format.decode(channel, (bits & ((1 << width) - 1)) as u64);
                number.write(texel, channel * number.scalar.bytes() as usize);
                bits >>= width;
            }
        }
        contents
    }

    /// Rounds every channel of the contents to a value that the format has.
    pub fn quantize(&self, contents: &[u8]) -> Vec<u8> {
        self.unpack(&self.pack(contents))
    }
}
