//! Holds the simulator's samplers and formats to those of lavapipe, which runs each kernel untouched.
//!
//! `RANDOM_KERNELS=500` tries more seeds than the usual few.

use fastrand::Rng;
use serde_json::{Value, json};

use super::numbers;
use crate::engines::{GPU, SIMULATOR};
use crate::support::Folder;

const THREADS: usize = 32;
const FORMATS_PER_KERNEL: usize = 7;
/// Vulkan lets a sampler round positions and weights to eight bits, and lavapipe does so in formats of eight bits.
const FILTER_TOLERANCE: f64 = 3.0 / 255.0;
/// How far a position stays from the edge and the centre of a texel, where rounding would choose other texels.
const MARGIN: f64 = 0.02;

/// Each format, with the name that GLSL has for it if it can be stored to.
const FORMATS: &str = "r8unorm:r8 r8snorm:r8_snorm r8uint:r8ui r8sint:r8i rg8unorm:rg8 rg8snorm:rg8_snorm rg8uint:rg8ui \
    rg8sint:rg8i rgba8unorm:rgba8 rgba8snorm:rgba8_snorm rgba8uint:rgba8ui rgba8sint:rgba8i rgba8unorm-srgb bgra8unorm \
    bgra8unorm-srgb r16unorm:r16 r16snorm:r16_snorm r16uint:r16ui r16sint:r16i r16float:r16f rg16unorm:rg16 \
    rg16snorm:rg16_snorm rg16uint:rg16ui rg16sint:rg16i rg16float:rg16f rgba16unorm:rgba16 rgba16snorm:rgba16_snorm \
    rgba16uint:rgba16ui rgba16sint:rgba16i rgba16float:rgba16f r32uint:r32ui r32sint:r32i r32float:r32f rg32uint:rg32ui \
    rg32sint:rg32i rg32float:rg32f rgba32uint:rgba32ui rgba32sint:rgba32i rgba32float:rgba32f rgb10a2unorm:rgb10_a2 \
    rgb10a2uint:rgb10_a2ui rg11b10ufloat:r11f_g11f_b10f";

/// GLSL's name for a kind of texture, its axes without the layers, and all its axes.
const DIMENSIONS: [(&str, usize, usize); 4] = [("1D", 1, 1), ("2D", 2, 2), ("2DArray", 2, 3), ("3D", 3, 3)];

#[derive(Clone, Copy)]
struct Format {
    name: &'static str,
    in_glsl: Option<&'static str>,
}

impl Format {
    fn all() -> Vec<Self> {
        let parse = |entry: &'static str| match entry.split_once(':') {
            Some((name, in_glsl)) => Self { name, in_glsl: Some(in_glsl) },
            None => Self { name: entry, in_glsl: None },
        };
        FORMATS.split_whitespace().map(parse).collect()
    }

    /// What GLSL puts before `vec4` and `texture2D`.
    fn prefix(self) -> &'static str {
        match &self.name[self.name.len() - 4..] {
            "uint" => "u",
            "sint" => "i",
            _ => "",
        }
    }

    /// The bits of the narrowest channel.
    fn bits(self) -> u32 {
        let digits = self.name.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
        digits.min().unwrap()
    }

    fn texel_bytes(self) -> usize {
        let channels = self.name.find(|c: char| c.is_ascii_digit()).unwrap();
        if self.name.contains("b10") { 4 } else { channels * self.bits() as usize / 8 }
    }

    /// The gap between two neighbours, relative to their size. A store to a small float may round either way.
    fn float_step(self) -> f64 {
        match self.bits() {
            10 => 1.0 / 32.0,
            16 if self.name.ends_with("float") => 1.0 / 1024.0,
            _ if self.prefix().is_empty() => 1e-6,
            _ => 0.0,
        }
    }

    /// The bytes of a texel for each thread. No exponent is all ones, so no float is infinite or NaN.
    fn random_texels(self, rng: &mut Rng) -> Vec<u8> {
        let mask = match self.name {
            "rg11b10ufloat" => 0x5B,
            name if name.ends_with("float") => 0xBB,
            _ => 0xFF,
        };
        (0..THREADS * self.texel_bytes()).map(|_| rng.u8(..) & mask).collect()
    }

    /// A scenario's `random`. An integer that does not fit is undefined, but a float is clamped.
    fn random_values(self, rng: &mut Rng) -> Value {
        let half_range = 1_i64 << (self.bits() - 1);
        let seed = rng.u32(..);
        match self.prefix() {
            "u" => json!({ "seed": seed, "min": 0, "max": 2 * half_range - 1 }),
            "i" => json!({ "seed": seed, "min": -half_range, "max": half_range - 1 }),
            _ => json!({ "seed": seed, "min": -1.5, "max": 1.5 }),
        }
    }
}

/// The buffers that each engine leaves after it has run `s.json`.
struct Outputs {
    on_lavapipe: Value,
    simulated: Value,
    /// The kernel and the scenario, for the message of a failure.
    files: String,
}

impl Outputs {
    fn of(folder: &Folder) -> Self {
        let files = ["k.comp", "s.json"].map(|name| std::fs::read_to_string(folder.path(name)).unwrap()).join("\n");
        let mut on_lavapipe = GPU.run(folder, "run s.json --json").json();
        let mut simulated = SIMULATOR.run(folder, "run s.json --json").json();
        assert_eq!(on_lavapipe["reference"], "untouched", "{}\n{files}", on_lavapipe["notes"]);
        assert_eq!(on_lavapipe["findings"], json!([]), "{files}");
        Self { on_lavapipe: on_lavapipe["buffers"].take(), simulated: simulated["buffers"].take(), files }
    }

    fn assert_agree(&self, name: &str, tolerance: impl Fn(f64) -> f64) {
        let wanted = numbers(&self.on_lavapipe[name]);
        let found = numbers(&self.simulated[name]);
        assert!(wanted.len() >= THREADS && wanted.len() == found.len());
        for (index, (wanted, found)) in wanted.into_iter().zip(found).enumerate() {
            let is_near = (wanted - found).abs() <= tolerance(wanted);
            assert!(is_near, "value {index} of `{name}` is {found}, and not {wanted}\n{}", self.files);
        }
    }
}

fn kernel(declarations: &str, body: &str) -> String {
    format!(
        "#version 450
        #extension GL_EXT_samplerless_texture_functions : require
        layout(local_size_x = {THREADS}) in;
        {declarations}
        void main() {{ int t = int(gl_LocalInvocationIndex); {body} }}"
    )
}

#[test]
fn random_bits_load_as_on_lavapipe_in_every_format() {
    let mut rng = Rng::with_seed(1);
    for formats in Format::all().chunks(FORMATS_PER_KERNEL) {
        let folder = Folder::with(&[]);
        let mut declarations = String::new();
        let mut body = String::new();
        let mut buffers = json!({});
        for (nth, format) in formats.iter().enumerate() {
            let prefix = format.prefix();
            declarations += &format!(
                "layout(binding = {nth}) uniform {prefix}texture2D picture{nth};
                layout(set = 1, binding = {nth}) buffer O{nth} {{ {prefix}vec4 o{nth}[]; }};"
            );
            body += &format!("o{nth}[t] = texelFetch(picture{nth}, ivec2(t % 8, t / 8), 0);");
            let file = format!("{nth}.bin");
            buffers[format!("picture{nth}")] = json!({ "size": [8, THREADS / 8], "format": format.name, "file": file });
            folder.write(&file, format.random_texels(&mut rng));
        }
        folder.write("k.comp", kernel(&declarations, &body));
        folder.write("s.json", json!({ "shader": "k.comp", "buffers": buffers }).to_string());

        let outputs = Outputs::of(&folder);
        for (nth, format) in formats.iter().enumerate() {
            // A device may approximate the sRGB curve.
            let curve_error = if format.name.ends_with("srgb") { 1.0 / 255.0 } else { 0.0 };
            let rounding = if format.prefix().is_empty() { 1e-6 } else { 0.0 };
            outputs.assert_agree(&format!("o{nth}"), |wanted| rounding * wanted.abs() + curve_error);
        }
    }
}

#[test]
fn random_values_are_stored_as_on_lavapipe_in_every_format() {
    let mut rng = Rng::with_seed(2);
    let mut storable = Format::all();
    storable.retain(|format| format.in_glsl.is_some());
    for formats in storable.chunks(FORMATS_PER_KERNEL) {
        let mut declarations = String::new();
        let mut body = String::new();
        let mut buffers = json!({});
        for (nth, format) in formats.iter().enumerate() {
            let prefix = format.prefix();
            declarations += &format!(
                "layout(binding = {nth}, {}) writeonly uniform {prefix}image2D picture{nth};
                layout(set = 1, binding = {nth}) buffer I{nth} {{ {prefix}vec4 values{nth}[]; }};",
                format.in_glsl.unwrap()
            );
            body += &format!("imageStore(picture{nth}, ivec2(t % 8, t / 8), values{nth}[t]);");
            buffers[format!("picture{nth}")] = json!({ "size": [8, THREADS / 8] });
            buffers[format!("values{nth}")] = json!({ "random": format.random_values(&mut rng), "count": THREADS });
        }

        let folder = Folder::with_scenario("k.comp", &kernel(&declarations, &body), json!({ "buffers": buffers }));
        let outputs = Outputs::of(&folder);
        for (nth, format) in formats.iter().enumerate() {
            outputs.assert_agree(&format!("picture{nth}"), |wanted| format.float_step() * wanted.abs());
        }
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// A number between `-reach` and `1 + reach` which is clear of all multiples of a half, once it has any of the scales.
fn clear_position(rng: &mut Rng, reach: f64, scales: &[u32]) -> f64 {
    loop {
        let position = rng.f64() * (1.0 + 2.0 * reach) - reach;
        let is_clear = |&scale: &u32| {
            let halves = 2.0 * position * f64::from(scale);
            (halves - halves.round()).abs() > 2.0 * MARGIN
        };
        if scales.iter().all(is_clear) {
            return position;
        }
    }
}

/// A kernel that samples or gathers once in each thread, and the buffers for it.
fn random_lookup(rng: &mut Rng) -> (String, Value) {
    let mut formats = Format::all();
    formats.retain(|format| format.prefix().is_empty());
    let (dimension, spatial_axes, axes) = pick(rng, &DIMENSIONS);
    let size: Vec<u32> = (0..axes).map(|_| rng.u32(1..=9)).collect();
    let max_levels = size[..spatial_axes].iter().max().unwrap().ilog2() + 1;
    let levels = if dimension == "1D" { 1 } else { rng.u32(1..=max_levels) };

    let mut positions = Vec::new();
    for _ in 0..THREADS {
        let mut position = [0.0; 4];
        for axis in 0..spatial_axes {
            let extents: Vec<u32> = (0..levels).map(|level| (size[axis] >> level).max(1)).collect();
            position[axis] = clear_position(rng, 1.5, &extents);
        }
        for axis in spatial_axes..axes {
            position[axis] = clear_position(rng, 0.3, &[size[axis]]) * f64::from(size[axis]);
        }
        position[3] = clear_position(rng, 0.3, &[levels]) * f64::from(levels);
        positions.push(position);
    }

    let offsets: Vec<String> = (0..spatial_axes).map(|_| rng.i32(-3..=3).to_string()).collect();
    let offset = format!("{}({})", ["int", "ivec2", "ivec3"][spatial_axes - 1], offsets.join(", "));
    let arguments = format!("sampler{dimension}(picture, state), at[t].{}", &"xyz"[..axes]);
    let lookup = match rng.u32(..4) {
        0 if spatial_axes == 2 => format!("textureGatherOffset({arguments}, {offset}, {})", rng.u32(..4)),
        1 => format!("textureLodOffset({arguments}, at[t].w, {offset})"),
        _ => format!("textureLod({arguments}, at[t].w)"),
    };
    let declarations = format!(
        "layout(binding = 0) uniform texture{dimension} picture; layout(binding = 1) uniform sampler state;
        layout(binding = 2) buffer At {{ vec4 at[]; }}; layout(binding = 3) buffer O {{ vec4 o[]; }};"
    );

    let address: Vec<&str> = (0..3).map(|_| pick(rng, &["clamp", "repeat", "mirror", "border"])).collect();
    let format = pick(rng, &formats).name;
    let buffers = json!({
        "picture": { "size": size, "mip_levels": levels, "format": format, "random": { "seed": rng.u32(..) } },
        "state": {
            "filter": pick(rng, &["nearest", "linear"]),
            "mip_filter": pick(rng, &["nearest", "linear"]),
            "address": address,
            "border": pick(rng, &["transparent", "black", "white"]),
        },
        "at": positions,
    });
    (kernel(&declarations, &format!("o[t] = {lookup};")), buffers)
}

#[test]
fn random_samples_and_gathers_are_those_of_lavapipe() {
    let count = std::env::var("RANDOM_KERNELS").map_or(16, |count| count.parse().unwrap());
    for seed in 0..count {
        let (shader, buffers) = random_lookup(&mut Rng::with_seed(seed));
        let folder = Folder::with_scenario("k.comp", &shader, json!({ "buffers": buffers }));
        Outputs::of(&folder).assert_agree("o", |_| FILTER_TOLERANCE);
    }
}
