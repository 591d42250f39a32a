//! The layout of a texture in the buffer that it is copied from and to. wgpu wants each row to start on a boundary.

use lanescope_core::texture::Texture;

/// Where one mip level is in such a buffer.
pub struct LevelRows {
    pub level: u32,
    pub size: [u32; 3],
    /// The byte offset of its first row.
    pub start: usize,
    /// The bytes from one row to the next.
    pub pitch: usize,
    /// The bytes of the texels in one row.
    row_bytes: usize,
}

impl LevelRows {
    /// The byte offset of each row.
    fn row_starts(&self) -> impl Iterator<Item = usize> + use<> {
        let [_, height, depth] = self.size;
        (self.start..).step_by(self.pitch).take((height * depth) as usize)
    }

    fn end(&self) -> usize {
        self.start + self.pitch * (self.size[1] * self.size[2]) as usize
    }
}

pub fn levels(texture: &Texture) -> Vec<LevelRows> {
    let mut levels: Vec<LevelRows> = Vec::new();
    for level in 0..texture.levels {
        let size = texture.level_size(level);
        let row_bytes = size[0] as usize * texture.format.packed_bytes();
        let pitch = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        levels.push(LevelRows { level, size, start: levels.last().map_or(0, LevelRows::end), pitch, row_bytes });
    }
    levels
}

/// The buffer for a texture with these contents.
pub fn to_rows(texture: &Texture, contents: &[u8]) -> Vec<u8> {
    let packed = texture.pack(contents);
    let mut rest = packed.as_slice();
    let mut rows = Vec::new();
    for level in levels(texture) {
        for start in level.row_starts() {
            rows.extend_from_slice(rest.split_off(..level.row_bytes).unwrap_or_default());
            rows.resize(start + level.pitch, 0);
        }
    }
    rows
}

/// The reverse of [`to_rows`].
pub fn from_rows(texture: &Texture, rows: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    for level in levels(texture) {
        for start in level.row_starts() {
            packed.extend_from_slice(rows.get(start..start + level.row_bytes).unwrap_or_default());
        }
    }
    texture.unpack(&packed)
}
