//! Floats are packed into the fields of a word, and unpacked from them, as each language says.

use fastrand::Rng;
use serde_json::json;

use super::exact::{Exact, HALF, SINGLE};
use super::{assert_computes, simulated_buffer};
use crate::support::Folder;

/// A way to pack normalized floats into a 32-bit word.
struct Packing {
    /// What follows `pack` or `unpack` in the name of WGSL's function.
    wgsl_name: &'static str,
    glsl_name: &'static str,
    field_bits: u32,
    /// The integers that stand for the two ends of the range, which is from -1 or 0 to 1.
    min: i128,
    max: i128,
}

const PACKINGS: [Packing; 4] = [
    Packing { wgsl_name: "4x8snorm", glsl_name: "Snorm4x8", field_bits: 8, min: -127, max: 127 },
    Packing { wgsl_name: "4x8unorm", glsl_name: "Unorm4x8", field_bits: 8, min: 0, max: 255 },
    Packing { wgsl_name: "2x16snorm", glsl_name: "Snorm2x16", field_bits: 16, min: -32767, max: 32767 },
    Packing { wgsl_name: "2x16unorm", glsl_name: "Unorm2x16", field_bits: 16, min: 0, max: 65535 },
];

impl Packing {
    fn field_count(&self) -> u32 {
        u32::BITS / self.field_bits
    }

    /// The word that has `value` in every field. WGSL defines a field as ⌊0.5 + max × value⌋, within the range.
    fn pack_as_wgsl(&self, value: f32) -> u64 {
        let scaled = SINGLE.exact(value.to_bits().into()).times(Exact::integer(self.max));
        let integer = scaled.plus(Exact::power_of_two(-1)).floor().clamp(self.min, self.max);
        let field = integer.rem_euclid(1 << self.field_bits) as u64;
        (0..self.field_count()).map(|index| field << (index * self.field_bits)).sum()
    }

    /// The bits of the f32 that the lowest field of a word stands for.
    fn unpack_first(&self, word: u64) -> u64 {
        let mut integer = i128::from(word) % (1 << self.field_bits);
        // Only a signed field can be above the maximum, and then it is negative.
        if integer > self.max {
            integer -= 1 << self.field_bits;
        }
        SINGLE.nearest(Exact::integer(integer.max(self.min)).divided_by(Exact::integer(self.max)))
    }
}

#[test]
fn wgsl_packs_round_a_tie_up() {
    let mut random = Rng::with_seed(6);
    let mut inputs = vec![-0.5f32, 0.5, -1.0, 1.0, -3.0, 3.0, 0.25, -0.25, 0.1, 0.3, -0.3, 0.49999997, -0.50000006];
    inputs.extend((0..200).map(|_| random.f32() * 2.0 - 1.0));
    let input_bits: Vec<u32> = inputs.iter().map(|input| input.to_bits()).collect();
    let scenario = json!({ "shader": "k.wgsl", "workgroups": inputs.len(), "buffers": { "b": input_bits } });

    for packing in PACKINGS {
        let name = packing.wgsl_name;
        let field_count = packing.field_count();
        let shader = format!(
            "@group(0) @binding(0) var<storage, read_write> b: array<u32>;
            @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {{
                b[id.x] = pack{name}(vec{field_count}(bitcast<f32>(b[id.x])));
            }}"
        );
        let folder = Folder::with(&[("k.wgsl", &shader), ("s.json", &scenario.to_string())]);
        for (&input, word) in inputs.iter().zip(simulated_buffer(&folder, "b")) {
            assert_eq!(word, packing.pack_as_wgsl(input), "pack{name}({input})");
        }
    }
}

/// GLSL and SPIR-V leave the direction of a tie open.
#[test]
fn glsl_packs_round_a_tie_to_even() {
    let minus_half = [[u64::from((-0.5f32).to_bits())]];
    assert_computes("packSnorm4x8(vec4(F(a), 0, 0, -F(a)))", &minus_half, |_| 0x4000_00C0);
    assert_computes("packSnorm2x16(vec2(F(a), -F(a)))", &minus_half, |_| 0x4000_C000);
}

#[test]
fn an_unpacked_field_is_the_nearest_float() {
    let words: Vec<_> = (0..256).chain((0..65536).step_by(128)).map(|word| [word]).collect();
    for packing in PACKINGS {
        let expression = format!("floatBitsToUint(unpack{}(uint(a)).x)", packing.glsl_name);
        assert_computes(&expression, &words, |[a]| packing.unpack_first(a));
    }
}

#[test]
fn an_unpacked_half_keeps_its_value() {
    let mut random = Rng::with_seed(7);
    let halves: Vec<_> = (0..500).map(|_| [HALF.random(&mut random)]).collect();
    assert_computes("floatBitsToUint(unpackHalf2x16(uint(a) << 16).y)", &halves, |[a]| SINGLE.nearest(HALF.exact(a)));
}
