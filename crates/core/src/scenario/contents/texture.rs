//! Builds the contents of a texture from an entry such as `{ "size": [4, 2], "format": "r8unorm", "data": [...] }`.
//!
//! The values are those that a shader reads, row by row. They are given for level 0, and the other mip levels are
//! averages of that, unless the entry names the levels or has a raw file of them all.

use super::build::{BuildContext, build};
use super::files::{is_raw, numpy};
use crate::base::error::{Error, Result, counted};
use crate::scenario::format::{self, paths};
use crate::scenario::json::JsonNode;
use crate::scenario::model::{ExpectedScalars, PlacedNumber, unflatten};
use crate::texture::picture::{self, Picture};
use crate::texture::{Texture, level_number};
use crate::values::layout::PlacedScalar;
use crate::values::scalar::{Number, Scalar, ScalarKind};

/// The values that an entry gives, before they are rounded to the texture's format.
pub struct TextureValues {
    /// The contents of the levels that are given.
    bytes: Vec<u8>,
    /// The texture, with those levels only.
    given: Texture,
    /// The numbers that were given one by one, if the entry says nothing of the others.
    listed: Option<Vec<PlacedNumber>>,
    pub remarks: Vec<String>,
}

/// The picture that an entry's `file` names, if that is one.
pub fn picture_of(entry: &JsonNode, context: &BuildContext) -> Result<Option<Picture>> {
    let Some(node) = entry.get("file") else { return Ok(None) };
    let file = paths::existing_file(context.scenario, node)?;
    if !picture::is_picture(&file.extension()).map_err(|error| node.locate(error))? {
        return Ok(None);
    }
    let decoded = context.files.data(&file).and_then(|bytes| Picture::decode(&bytes, context.budget.remaining()));
    decoded.map(Some).map_err(|error| node.locate(error.about(&file.short_name())))
}

/// The size of a texture with this many axes, if an entry's `file` is a NumPy array of its rows.
pub fn size_of_array(entry: &JsonNode, axes: usize, context: &BuildContext) -> Result<Option<[u32; 3]>> {
    let Some(node) = entry.get("file") else { return Ok(None) };
    let file = paths::existing_file(context.scenario, node)?;
    if file.extension() != "npy" {
        return Ok(None);
    }
    let shape = context.files.data(&file).and_then(|bytes| numpy::shape(&bytes)).map_err(|error| node.locate(error))?;
    let Some(outermost_first) = shape.get(..axes) else { return Ok(None) };
    let mut size = [1; 3];
    for (extent, &length) in size.iter_mut().zip(outermost_first.iter().rev()) {
        *extent = length.try_into().unwrap_or(u32::MAX);
    }
    Ok(Some(size))
}

/// Whether a value is an object with keys such as `mip0`.
fn names_levels(node: &JsonNode) -> bool {
    let properties = node.properties().unwrap_or_default();
    properties.iter().any(|property| level_number(property.name()).is_some())
}

impl TextureValues {
    /// Reads an entry, or bare values. `picture` is its [`picture_of`].
    pub fn read(node: &JsonNode, texture: Texture, picture: Option<&Picture>, context: &BuildContext) -> Result<Self> {
        let entry = if node.is_object() && !names_levels(node) { node.clone() } else { node.wrapped_in("data") };
        format::validate_texture(&entry)?;
        let has_all_levels = entry.get("data").is_some_and(names_levels);
        let given = if has_all_levels { texture } else { Texture { levels: 1, ..texture } };

        if let Some(file) = entry.get("file") {
            if let Some(other) = ["data", "fill", "iota", "random"].into_iter().find(|&key| entry.has(key)) {
                return Err(file.error(format!("a texture cannot have both `file` and `{other}`")));
            }
            if let Some(picture) = picture {
                return Self::of_picture(picture, given).map_err(|error| file.locate(error));
            }
            let path = paths::existing_file(context.scenario, file)?;
            if is_raw(&path) {
                let read = context.files.data(&path).and_then(|packed| Self::of_packed(&packed, texture));
                return read.map_err(|error| file.locate(error));
            }
        }
        Self::of_numbers(&entry, given, context)
    }

    fn whole(bytes: Vec<u8>, given: Texture) -> Self {
        Self { bytes, given, listed: None, remarks: Vec::new() }
    }

    fn of_picture(picture: &Picture, given: Texture) -> Result<Self> {
        let [width, height, depth] = given.size;
        let [found_width, found_height] = picture.size();
        if picture.size() != [width, height * depth] {
            let error = Error::new(format!("the picture is {found_width}×{found_height}, and the texture is {given}"));
            return Err(error.help("a picture is not scaled; layers and slices stand one under another in it"));
        }
        let mut bytes = vec![0; given.bytes() as usize];
        picture.write_to(&given, &mut bytes);
        Ok(Self::whole(bytes, given))
    }

    fn of_packed(packed: &[u8], texture: Texture) -> Result<Self> {
        let Some(levels) =
            [1, texture.levels].into_iter().find(|&levels| texture.packed_bytes_before(levels) == packed.len())
        else {
            let size = counted(packed.len(), "byte");
            return Err(Error::new(format!(
                "the file has {size}, and {texture} takes {}",
                texture.packed_bytes_before(1)
            )));
        };
        let given = Texture { levels, ..texture };
        Ok(Self::whole(given.unpack(packed), given))
    }

    /// Builds the values as those of a buffer whose integers are as narrow as the format's, and then widens them.
    fn of_numbers(entry: &JsonNode, given: Texture, context: &BuildContext) -> Result<Self> {
        let wide = given.format.scalar();
        let narrow_bits =
            if wide.kind == ScalarKind::Float { wide.bits } else { given.format.width(0).next_power_of_two() as u8 };
        let layout = given.layout_in(Scalar { bits: narrow_bits, ..wide });
        let built = build(&entry.with_only_keys(format::is_buffer_key), &layout, None, context)?;
        let widen = |PlacedNumber { offset, number }| PlacedNumber {
            offset: offset * u32::from(wide.bits / narrow_bits),
            number: if number.scalar == wide { number } else { wide.with_bits(number.to_integer() as u64) },
        };

        let mut bytes = vec![0; given.bytes() as usize];
        layout.for_each_fixed_scalar(&mut |PlacedScalar { offset, scalar }| {
            let placed = widen(PlacedNumber { offset, number: scalar.read(&built.bytes, offset as usize) });
            placed.number.write(&mut bytes, placed.offset as usize);
        });
        let listed = if entry.has("fill") { None } else { built.listed_numbers };
        let listed = listed.map(|numbers| numbers.into_iter().map(widen).collect());
        Ok(Self { bytes, given, listed, remarks: built.remarks })
    }

    /// Every value that is given, at its place in the contents.
    pub fn into_expected(self) -> ExpectedScalars {
        match self.listed {
            Some(numbers) => ExpectedScalars::Listed(numbers),
            None => ExpectedScalars::Bytes { bytes: self.bytes, layout: self.given.layout().into() },
        }
    }

    /// Fails for a value that the format cannot come near, as 255 in `rgba8unorm`.
    pub fn check_range(&self) -> Result<()> {
        let format = self.given.format;
        let mut outlier = None;
        self.given.layout().for_each_fixed_scalar(&mut |PlacedScalar { offset, scalar }| {
            let channel = self.given.channel_at(offset);
            let number = scalar.read(&self.bytes, offset as usize);
            let value = number.to_f64();
            let [lowest, highest] = format.range(channel);
            if outlier.is_none()
                && value.is_finite()
                && (value - value.clamp(lowest, highest)).abs() > format.spacing(channel, value)
            {
                outlier = Some(format!("{number} does not fit {format}, which holds {lowest} to {highest}"));
            }
        });
        outlier.map_or(Ok(()), |message| Err(Error::new(message).help("give the values as a shader reads them")))
    }

    /// The contents of the whole texture.
    pub fn into_contents(self, texture: &Texture) -> Vec<u8> {
        let mut contents = self.given.quantize(&self.bytes);
        if self.given.levels == texture.levels {
            return contents;
        }
        contents.resize(texture.bytes() as usize, 0);
        for level in self.given.levels..texture.levels {
            average_level(texture, level, &mut contents);
        }
        texture.quantize(&contents)
    }
}

/// Makes each texel of a level the mean of those that it covers in the level before. Integers take the first of them.
fn average_level(texture: &Texture, level: u32, contents: &mut [u8]) {
    let scalar = texture.format.scalar();
    let spatial_axes = texture.dimension.spatial_axes();
    let size = texture.level_size(level);
    let finer = texture.level_size(level - 1);
    let offset_of = |level: u32, texel: u32| {
        (texture.texels_before(level) as usize + texel as usize) * texture.texel_stride() as usize
    };

    for texel in 0..size.iter().product() {
        let position = unflatten(texel, size);
        let mut covered = Vec::new();
        for corner in 0..1 << spatial_axes {
            let along = |axis: usize| {
                if axis < spatial_axes {
                    (2 * position[axis] + (corner >> axis & 1)).min(finer[axis] - 1)
                } else {
                    position[axis]
                }
            };
            covered.push(offset_of(level - 1, (along(2) * finer[1] + along(1)) * finer[0] + along(0)));
        }
        for channel in 0..texture.format.channel_count() {
            let within = (channel * scalar.bytes()) as usize;
            let read = |&offset: &usize| scalar.read(contents, offset + within);
            let mut mean = read(&covered[0]);
            if scalar.kind == ScalarKind::Float {
                let sum: f64 = covered.iter().map(read).map(Number::to_f64).sum();
                mean = scalar.with_bits(scalar.encode_float(sum / covered.len() as f64));
            }
            mean.write(contents, offset_of(level, texel) + within);
        }
    }
}
