//! Floats are rounded once, and packed as each language says. The right values come from integer arithmetic.

use fastrand::Rng;
use serde_json::json;

use crate::support::Folder;

/// A binary floating-point format of IEEE 754.
#[derive(Clone, Copy)]
struct Format {
    fraction_bits: u32,
    exponent_bits: u32,
}

const HALF: Format = Format { fraction_bits: 10, exponent_bits: 5 };
const SINGLE: Format = Format { fraction_bits: 23, exponent_bits: 8 };
const DOUBLE: Format = Format { fraction_bits: 52, exponent_bits: 11 };

/// The number `whole` × 2^`power`.
#[derive(Clone, Copy)]
struct Exact {
    whole: i128,
    power: i32,
}

impl Exact {
    fn times(self, other: Self) -> Self {
        Self { whole: self.whole * other.whole, power: self.power + other.power }
    }

    fn plus(self, other: Self) -> Self {
        let power = self.power.min(other.power);
        Self { whole: self.whole * (1 << (self.power - power)) + other.whole * (1 << (other.power - power)), power }
    }

    /// The quotient to 64 more bits, of which the last stands for any remainder. That rounds as the true one does.
    fn over(self, other: Self) -> Self {
        let scaled = self.whole << 63;
        let rest = i128::from(scaled % other.whole != 0) * self.whole.signum() * other.whole.signum();
        Self { whole: scaled / other.whole * 2 + rest, power: self.power - other.power - 64 }
    }

    fn floor(self) -> i128 {
        if self.power < 0 { self.whole >> -self.power } else { self.whole << self.power }
    }
}

impl Format {
    /// The power of two of the least subnormal.
    fn least_power(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1)) - self.fraction_bits as i32
    }

    fn infinity(self) -> u64 {
        ((1 << self.exponent_bits) - 1) << self.fraction_bits
    }

    fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    /// The value of a finite float.
    fn exact(self, bits: u64) -> Exact {
        let exponent = ((bits & !self.sign()) >> self.fraction_bits) as i32;
        let fraction = i128::from(bits & ((1 << self.fraction_bits) - 1));
        let size = if exponent == 0 { fraction } else { fraction + (1 << self.fraction_bits) };
        let whole = if bits & self.sign() == 0 { size } else { -size };
        Exact { whole, power: self.least_power() + (exponent - 1).max(0) }
    }

    /// The bits of the nearest float. A tie goes to the even one.
    fn nearest(self, number: Exact) -> u64 {
        let size = number.whole.unsigned_abs();
        if size == 0 {
            return 0;
        }
        let last_place = (number.power + size.ilog2() as i32 - self.fraction_bits as i32).max(self.least_power());
        let dropped = last_place - number.power;
        let mut kept = if dropped > 0 { size >> dropped } else { size << -dropped };
        if dropped > 0 {
            let rest = size - (kept << dropped);
            let half = 1 << (dropped - 1);
            kept += u128::from(rest > half || rest == half && kept % 2 == 1);
        }
        let bits = (((last_place - self.least_power()) as u64) << self.fraction_bits) + kept as u64;
        bits.min(self.infinity()) | if number.whole < 0 { self.sign() } else { 0 }
    }

    /// Halfway from a positive float to the next.
    fn tie_above(self, bits: u64) -> Exact {
        let below = self.exact(bits);
        Exact { whole: below.whole * 2 + 1, power: below.power - 1 }
    }

    /// Any float but zero, infinity and NaN.
    fn random(self, random: &mut Rng) -> u64 {
        random.u64(1..self.infinity()) | if random.bool() { self.sign() } else { 0 }
    }
}

fn words(folder: &Folder, name: &str) -> Vec<u64> {
    let report = folder.run("run s.json --engine sim --json").json();
    report["buffers"][name].as_array().unwrap().iter().map(|word| word.as_u64().unwrap()).collect()
}

/// Simulates an expression of GLSL for each case. It reads the 64-bit words `a`, `b` and `c`, and gives bits.
#[track_caller]
fn check(expression: &str, cases: &[[u64; 3]], right: impl Fn([u64; 3]) -> u64) {
    let shader = format!(
        "#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(binding = 0) buffer Inputs {{ uint64_t inputs[]; }};
        layout(binding = 1) buffer Results {{ uint64_t results[]; }};
        #define H(bits) uint16BitsToFloat16(uint16_t(bits))
        #define F(bits) uintBitsToFloat(uint(bits))
        #define D(bits) uint64BitsToDouble(bits)
        void main() {{
            uint i = gl_GlobalInvocationID.x;
            uint64_t a = inputs[3 * i], b = inputs[3 * i + 1], c = inputs[3 * i + 2];
            results[i] = uint64_t({expression});
        }}"
    );
    let buffers = json!({ "inputs": cases.concat(), "results": { "count": cases.len() } });
    let scenario = json!({ "shader": "k.comp", "workgroups": cases.len(), "buffers": buffers });
    let folder = Folder::with(&[("k.comp", &shader), ("s.json", &scenario.to_string())]);
    let results = words(&folder, "results");
    assert_eq!(results.len(), cases.len());
    for (case, result) in cases.iter().zip(results) {
        assert_eq!(result, right(*case), "{expression} of {case:x?}");
    }
}

/// Ties between two floats of the format `to`, and their neighbours in the wider format `from`.
fn around_ties(from: Format, to: Format) -> Vec<[u64; 3]> {
    let mut random = Rng::with_seed(1);
    let mut below = vec![0, 1, to.infinity() - 1];
    below.extend((0..300).map(|_| random.u64(..to.infinity())));
    let mut cases = Vec::new();
    for bits in below {
        let tie = from.nearest(to.tie_above(bits));
        for near in [tie - 1, tie, tie + 1] {
            cases.extend([[near, 0, 0], [near | from.sign(), 0, 0]]);
        }
    }
    cases
}

#[test]
fn conversions_between_floats() {
    let to_half = |from: Format| move |[a, ..]: [u64; 3]| HALF.nearest(from.exact(a));
    check("float16BitsToUint16(float16_t(D(a)))", &around_ties(DOUBLE, HALF), to_half(DOUBLE));
    check("float16BitsToUint16(float16_t(F(a)))", &around_ties(SINGLE, HALF), to_half(SINGLE));
    check("packHalf2x16(vec2(F(a), 0))", &around_ties(SINGLE, HALF), to_half(SINGLE));
    check("floatBitsToUint(float(D(a)))", &around_ties(DOUBLE, SINGLE), |[a, ..]| SINGLE.nearest(DOUBLE.exact(a)));
}

/// Ties between two f32 values above 2^54, and their neighbours, which an f64 cannot tell from them.
fn integers_around_ties() -> Vec<u64> {
    let mut random = Rng::with_seed(2);
    let mut integers = Vec::new();
    for _ in 0..100 {
        let tie = (random.u64(1 << 24..1 << 25) | 1) << random.u32(31..=38);
        integers.extend([tie - 1, tie, tie + 1]);
    }
    integers
}

fn integer(whole: impl Into<i128>) -> Exact {
    Exact { whole: whole.into(), power: 0 }
}

#[test]
fn conversions_from_integers() {
    let integers = integers_around_ties().into_iter().chain([2049, 2051, 65519, 65520, u64::MAX]);
    let cases: Vec<[u64; 3]> = integers.map(|a| [a, a.wrapping_neg(), 0]).collect();
    check("floatBitsToUint(float(a))", &cases, |[a, ..]| SINGLE.nearest(integer(a)));
    check("floatBitsToUint(float(int64_t(b)))", &cases, |[_, b, _]| SINGLE.nearest(integer(b as i64)));
    check("float16BitsToUint16(float16_t(a))", &cases, |[a, ..]| HALF.nearest(integer(a)));
    check("doubleBitsToUint64(double(a))", &cases, |[a, ..]| DOUBLE.nearest(integer(a)));
}

#[test]
fn arithmetic_on_halves() {
    let mut random = Rng::with_seed(3);
    let cases: Vec<[u64; 3]> = (0..2000).map(|_| [(); 3].map(|()| HALF.random(&mut random))).collect();
    let of_halves =
        |formula: fn([Exact; 3]) -> Exact| move |case: [u64; 3]| HALF.nearest(formula(case.map(|x| HALF.exact(x))));
    check("float16BitsToUint16(H(a) + H(b))", &cases, of_halves(|[a, b, _]| a.plus(b)));
    check("float16BitsToUint16(H(a) * H(b))", &cases, of_halves(|[a, b, _]| a.times(b)));
    check("float16BitsToUint16(H(a) / H(b))", &cases, of_halves(|[a, b, _]| a.over(b)));
}

/// The product of 1.5 and an odd significand is a tie, which the smallest addend decides.
fn products_on_ties(format: Format, addend: Exact) -> Vec<[u64; 3]> {
    let one_and_a_half = format.nearest(Exact { whole: 3, power: -1 });
    let mut cases = Vec::new();
    for odd in (1..200).step_by(2) {
        let factor = format.nearest(integer((1 << format.fraction_bits) + odd));
        let addend = format.nearest(addend);
        cases.extend([[one_and_a_half, factor, addend], [one_and_a_half, factor, addend | format.sign()]]);
    }
    cases
}

fn fused(format: Format, case: [u64; 3]) -> u64 {
    let [a, b, c] = case.map(|bits| format.exact(bits));
    format.nearest(a.times(b).plus(c))
}

#[test]
fn fused_multiply_add_of_halves() {
    let mut random = Rng::with_seed(4);
    let mut cases = products_on_ties(HALF, Exact { whole: 1, power: -24 });
    cases.extend((0..2000).map(|_| [(); 3].map(|()| HALF.random(&mut random))));
    check("float16BitsToUint16(fma(H(a), H(b), H(c)))", &cases, |case| fused(HALF, case));
}

#[test]
fn fused_multiply_add_of_singles() {
    let cases = products_on_ties(SINGLE, Exact { whole: 1, power: -40 });
    check("floatBitsToUint(fma(F(a), F(b), F(c)))", &cases, |case| fused(SINGLE, case));
}

/// The bits that a buffer of `ty` holds when the scenario gives it `entry`.
fn bits_of_data(ty: &str, format: Format, entry: serde_json::Value, file: &[u8]) -> Vec<u64> {
    let shader = format!(
        "enable f16; @group(0) @binding(0) var<storage, read_write> b: array<{ty}>;
        @compute @workgroup_size(1) fn main() {{ let kept = b[0]; }}"
    );
    let scenario = json!({ "shader": "k.wgsl", "buffers": { "b": entry } });
    let folder = Folder::with(&[("k.wgsl", &shader), ("s.json", &scenario.to_string())]);
    folder.write("v.npy", file);
    folder.run("run s.json --engine sim --json --dump out").json();
    let bytes = std::fs::read(folder.path("out/b.bin")).unwrap();
    let size = (format.exponent_bits + format.fraction_bits + 1) as usize / 8;
    bytes.chunks(size).map(|float| float.iter().rev().fold(0, |bits, byte| bits << 8 | u64::from(*byte))).collect()
}

#[test]
fn decimal_text_next_to_a_tie() {
    let mut random = Rng::with_seed(5);
    for (ty, format, range) in [("f16", HALF, 0..0x6400), ("f32", SINGLE, 0x3C00_0000..0x4B00_0000)] {
        let mut texts = Vec::new();
        let mut right = Vec::new();
        for _ in 0..100 {
            let below = random.u64(range.clone());
            // n × 2^-k is n × 5^k × 10^-k.
            let tie = format.tie_above(below);
            let digits = tie.whole * 5i128.pow(-tie.power as u32);
            texts.push(format!("{}.{}e{}", digits - 1, "9".repeat(30), tie.power));
            texts.push(format!("0{digits}.000E{}", tie.power));
            texts.push(format!("-{digits}.{}1e{}", "0".repeat(30), tie.power));
            right.extend([below, below + below % 2, (below + 1) | format.sign()]);
        }
        assert_eq!(bits_of_data(ty, format, json!(texts), &[]), right, "{ty}");
    }
    assert_eq!(bits_of_data("f16", HALF, json!(["65519.99999999999999999", "-0.0"]), &[]), [0x7BFF, 0x8000]);
}

#[test]
fn wide_integers_as_data() {
    let integers = integers_around_ties();
    let right: Vec<u64> = integers.iter().map(|whole| SINGLE.nearest(integer(*whole))).collect();
    let hexadecimal: Vec<String> = integers.iter().map(|whole| format!("{whole:#x}")).collect();
    assert_eq!(bits_of_data("f32", SINGLE, json!(hexadecimal), &[]), right);
    assert_eq!(bits_of_data("f32", SINGLE, json!(integers), &[]), right);
    let shape = format!("({},)", integers.len());
    let array = crate::input::npy("'<u8'", "False", &shape, bytemuck::cast_slice(&integers));
    assert_eq!(bits_of_data("f32", SINGLE, json!({ "file": "v.npy" }), &array), right);
}

/// The WGSL name of each normalized packing, its GLSL name, the bits of a field, and whether that is signed.
const PACKINGS: [(&str, &str, u32, bool); 4] = [
    ("4x8snorm", "Snorm4x8", 8, true),
    ("4x8unorm", "Unorm4x8", 8, false),
    ("2x16snorm", "Snorm2x16", 16, true),
    ("2x16unorm", "Unorm2x16", 16, false),
];

/// WGSL defines a field as ⌊0.5 + most × min(1, max(least, x))⌋.
#[test]
fn wgsl_packs_round_a_tie_up() {
    let mut random = Rng::with_seed(6);
    let mut inputs = vec![-0.5f32, 0.5, -1.0, 1.0, -3.0, 3.0, 0.25, -0.25, 0.1, 0.3, -0.3, 0.49999997, -0.50000006];
    inputs.extend((0..200).map(|_| random.f32() * 2.0 - 1.0));
    for (name, _, bits, signed) in PACKINGS {
        let shader = format!(
            "@group(0) @binding(0) var<storage, read_write> b: array<u32>;
            @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {{
                b[id.x] = pack{name}(vec{}(bitcast<f32>(b[id.x])));
            }}",
            32 / bits
        );
        let data: Vec<u32> = inputs.iter().map(|input| input.to_bits()).collect();
        let scenario = json!({ "shader": "k.wgsl", "workgroups": data.len(), "buffers": { "b": data } });
        let folder = Folder::with(&[("k.wgsl", &shader), ("s.json", &scenario.to_string())]);
        let most = (1i128 << (bits - u32::from(signed))) - 1;
        for (input, word) in inputs.iter().zip(words(&folder, "b")) {
            let scaled = SINGLE.exact(input.to_bits().into()).times(integer(most));
            let rounded = scaled.plus(Exact { whole: 1, power: -1 }).floor();
            let field = rounded.clamp(if signed { -most } else { 0 }, most) as u64 & ((1 << bits) - 1);
            let right = (0..32).step_by(bits as usize).map(|shift| field << shift).sum::<u64>();
            assert_eq!(word, right, "pack{name}({input})");
        }
    }
}

/// GLSL and SPIR-V leave the direction of a tie open.
#[test]
fn glsl_packs_round_a_tie_to_even() {
    let minus_half = [[u64::from((-0.5f32).to_bits()), 0, 0]];
    check("packSnorm4x8(vec4(F(a), 0, 0, -F(a)))", &minus_half, |_| 0x4000_00C0);
    check("packSnorm2x16(vec2(F(a), -F(a)))", &minus_half, |_| 0x4000_C000);
}

#[test]
fn unpacked_fields_are_the_nearest_floats() {
    let cases: Vec<[u64; 3]> = (0..256).chain((0..65536).step_by(128)).map(|field| [field, 0, 0]).collect();
    for (_, name, bits, signed) in PACKINGS {
        let most = (1i64 << (bits - u32::from(signed))) - 1;
        check(&format!("floatBitsToUint(unpack{name}(uint(a)).x)"), &cases, |[a, ..]| {
            let top = a << (64 - bits);
            let field = if signed { top as i64 >> (64 - bits) } else { (top >> (64 - bits)) as i64 };
            SINGLE.nearest(integer(field.max(-most)).over(integer(most)))
        });
    }
    let mut random = Rng::with_seed(7);
    let halves: Vec<[u64; 3]> = (0..500).map(|_| [HALF.random(&mut random), 0, 0]).collect();
    check("floatBitsToUint(unpackHalf2x16(uint(a) << 16).y)", &halves, |[a, ..]| SINGLE.nearest(HALF.exact(a)));
}
