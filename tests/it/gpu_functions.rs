//! The GLSL.std.450 functions, conversions and bit operations give what Rust's own do, or values worked out apart.

use std::f64::consts::{LN_2, PI};

use serde_json::{Value, json};

use crate::engines::{GPU, Machine};
use crate::support::Folder;

/// The inputs come from a buffer, so that no compiler folds them.
const PRELUDE: &str = "#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
buffer Inputs { float x; float y; float z; float zero; int n; uint u; };
void main() {
float whole; int power; uint high, low;
";

// The values of the shader's inputs.
const X: f64 = 0.75;
const Y: f64 = -2.5;
const Z: f64 = 3.0;
const N: i32 = -22;
const U: u32 = 0x80F0_1234;

/// The relative error that a float may have. Vulkan lets a device be far less exact than the simulator is.
const SIMULATOR_TOLERANCE: f64 = 3e-7;
const GPU_TOLERANCE: f64 = 1e-3;

/// An expression of GLSL, with its type and the scalars that it must give.
struct Case {
    ty: &'static str,
    expression: &'static str,
    expected: Value,
}

macro_rules! cases {
    ($($ty:ident $expression:literal => $expected:expr,)*) => {
        [$(Case { ty: stringify!($ty), expression: $expression, expected: json!($expected) }),*]
    };
}

fn scalars(value: &Value) -> Vec<&Value> {
    value.as_array().map_or(vec![value], |parts| parts.iter().flat_map(scalars).collect())
}

/// Whether two values have the same scalars. The tolerance applies only to floats.
fn is_close(actual: &Value, expected: &Value, tolerance: f64) -> bool {
    let actual = scalars(actual);
    let expected = scalars(expected);
    let mut pairs = actual.iter().zip(&expected);
    actual.len() == expected.len()
        && pairs.all(|(actual, expected)| match (actual.as_f64(), expected.as_f64()) {
            (Some(float), Some(wanted)) if actual.is_f64() => {
                (float - wanted).abs() <= tolerance * wanted.abs().max(1.0)
            }
            _ => actual == expected,
        })
}

/// Assigns each expression to a variable of its own in one shader, and checks the steps of both engines.
fn check(cases: &[Case]) {
    let mut shader = String::from(PRELUDE);
    for (index, Case { ty, expression, .. }) in cases.iter().enumerate() {
        shader += &format!("{ty} v{index} = {expression};\n");
    }
    shader += "}";
    let scenario = json!({ "version": 1, "shader": "a.comp", "buffers": { "0:0": { "data": [X, Y, Z, 0, N, U] } } });
    let folder = Folder::with(&[("a.comp", &shader), ("a.json", &scenario.to_string())]);

    for (machine, tolerance) in [(Machine::Simulator(4), SIMULATOR_TOLERANCE), (GPU, GPU_TOLERANCE)] {
        let steps = machine.record(&folder, "a.json").steps;
        let mut failures = Vec::new();
        for (index, Case { expression, expected, .. }) in cases.iter().enumerate() {
            let step = steps.iter().find(|step| step["name"] == format!("v{index}")).expect(expression);
            let actual = &step["values"][0];
            if !is_close(actual, expected, tolerance) {
                failures.push(format!("{expression} is {actual}, not {expected}"));
            }
        }
        assert!(failures.is_empty(), "on {machine:?}:\n{}", failures.join("\n"));
    }
}

#[test]
fn functions_of_floats_are_right() {
    check(&cases! {
        vec4 "vec4(round(x), roundEven(y), trunc(y), floor(y))" => [1, -2, -2, -3],
        vec4 "vec4(ceil(y), fract(y), abs(y), sign(y))" => [-2.0, 0.5, 2.5, -1.0],
        vec2 "vec2(radians(z), degrees(x))" => [Z * PI / 180.0, X * 180.0 / PI],
        vec3 "vec3(sin(y), cos(y), tan(x))" => [Y.sin(), Y.cos(), X.tan()],
        vec4 "vec4(asin(x), acos(x), atan(y), atan(x, y))" => [X.asin(), X.acos(), Y.atan(), X.atan2(Y)],
        vec3 "vec3(sinh(y), cosh(y), tanh(y))" => [Y.sinh(), Y.cosh(), Y.tanh()],
        vec3 "vec3(asinh(y), acosh(z), atanh(x))" => [Y.asinh(), Z.acosh(), X.atanh()],
        vec3 "vec3(pow(z, y), exp(y), exp2(y))" => [Z.powf(Y), Y.exp(), Y.exp2()],
        vec4 "vec4(log(z), log2(z), sqrt(z), inversesqrt(z))" => [Z.ln(), Z.ln() / LN_2, Z.sqrt(), Z.powf(-0.5)],
        vec4 "vec4(min(x, y), max(x, y), clamp(z, y, x), mix(y, z, x))" => [Y, X, X, 1.625],
        vec4 "vec4(step(x, y), step(x, x), smoothstep(0, z, x), fma(x, y, z))" => [0.0, 1.0, 0.15625, 1.125],
        vec3 "vec3(mod(y, x), mod(z, y), ldexp(x, n + 25))" => [0.5, -2.0, 6.0],
        vec2 "vec2(modf(y, whole), whole)" => [-0.5, -2.0],
        vec2 "vec2(frexp(y, power), power)" => [-0.625, 2.0],
        bvec4 "bvec4(isinf(x / zero), isinf(x), isnan(uintBitsToFloat(u | 0x7FC00000)), isnan(x))" => [true, false, true, false],
    });
}

#[test]
fn functions_of_vectors_and_matrices_are_right() {
    check(&cases! {
        vec3 "vec3(length(vec2(z, 4)), distance(vec2(z, 1), vec2(8, 13)), dot(vec2(x, y), vec2(4, 2)))" => [5, 13, -2],
        vec2 "normalize(vec2(z, -4))" => [0.6, -0.8],
        vec3 "cross(vec3(1, 2, z), vec3(4, 5, 6))" => [-3, 6, -3],
        vec2 "reflect(vec2(x, y), vec2(0, 1))" => [X, -Y],
        vec2 "refract(vec2(0.8, -0.6), vec2(0, 1), x)" => [0.6, -0.8],
        vec2 "refract(vec2(0.8, -0.6), vec2(0, 1), z)" => [0, 0],
        vec2 "faceforward(vec2(x, y), vec2(1, 0), vec2(z, 0))" => [-X, -Y],
        float "determinant(mat3(2, 0, 1, 1, z, 2, 1, 1, 4))" => 18,
        mat2 "inverse(mat2(1, 2, z, 4))" => [-2.0, 1.0, 1.5, -0.5],
        mat3 "inverse(mat3(1, 2, z, 0, 1, 4, 5, 6, 0))" => [-24, 18, 5, 20, -15, -4, -5, 4, 1],
        mat4 "inverse(mat4(1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 4, 0, z, 2, 8, 1))" =>
            [1.0, 0.0, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0, 0.0, 0.0, 0.25, 0.0, -3.0, -1.0, -2.0, 1.0],
        mat3x2 "transpose(mat2x3(1, 2, z, 4, 5, 6))" => [1, 4, 2, 5, 3, 6],
        mat2x3 "outerProduct(vec3(1, 2, z), vec2(10, 100))" => [10, 20, 30, 100, 200, 300],
        vec3 "mat2x3(1, 2, z, 4, 5, 6) * vec2(1, 10)" => [41, 52, 63],
        vec2 "vec3(1, 10, 100) * mat2x3(1, 2, z, 4, 5, 6)" => [321, 654],
        mat2 "mat3x2(1, 2, z, 4, 5, 6) * mat2x3(1, 0, 1, 0, 10, 0) * z" => [18, 24, 90, 120],
    });
}

#[test]
fn operations_on_integers_and_bits_are_right() {
    let product = u64::from(U) * 1000;
    let signed = i64::from(N) * 1_000_000_000;
    check(&cases! {
        ivec4 "ivec4(abs(n), sign(n), min(n, 3), clamp(n, -5, 5))" => [22, -1, N, -5],
        uvec3 "uvec3(min(u, 3), max(u, 3), clamp(u, 1, 9))" => [3, U, 9],
        ivec3 "ivec3(n / 4, n >> 2, ~n)" => [-5, -6, 21],
        uvec3 "uvec3(u / 7, u % 7, u >> 28)" => [U / 7, U % 7, 8],
        ivec4 "ivec4(findLSB(u), findMSB(u), findMSB(n), findLSB(n + 22))" => [2, 31, 4, -1],
        uvec2 "uvec2(bitCount(u), bitfieldReverse(u))" => [10, 0x2C48_0F01],
        ivec3 "ivec3(bitfieldExtract(u, 20, 4), bitfieldExtract(n, 1, 3), bitfieldExtract(n, 1, 0))" => [15, -3, 0],
        uint "bitfieldInsert(u, 0xABCu, 8, 8)" => 0x80F0_BC34u32,
        uvec2 "uvec2(uaddCarry(u, u, high), high)" => [U.wrapping_mul(2), 1],
        uvec2 "uvec2(usubBorrow(1u, u, high), high)" => [1u32.wrapping_sub(U), 1],
        uvec2 "(umulExtended(u, 1000u, high, low), uvec2(high, low))" => [product >> 32, product & 0xFFFF_FFFF],
        int64_t "int64_t(n) * 1000000000 / 7" => signed / 7,
        i8vec2 "i8vec2(n) * i8vec2(7, 1) >> i8vec2(0, 1)" => [102, -11],
        uint16_t "uint16_t(u) * uint16_t(16) / uint16_t(3)" => 0x2340 / 3,
    });
}

#[test]
fn conversions_and_packing_are_right() {
    check(&cases! {
        ivec2 "ivec2(y, uint(z + x))" => [-2, 3],
        vec3 "vec3(n, u, n < 0)" => [N.into(), f64::from(U as f32), 1.0],
        i64vec3 "i64vec3(n, u, y * 4e9)" => [N.into(), U.into(), -10_000_000_000i64],
        uint64_t "uint64_t(n)" => u64::MAX - 21,
        int "int(int8_t(u >> 16))" => -16,
        uint "uint(uint8_t(n))" => 234,
        double "double(u) + double(x) - 2163216948.0lf" => f64::from(U) + X - 2_163_216_948.0,
        float "float(float16_t(z + 2046.5))" => 2050,
        uint "floatBitsToUint(y)" => 0xC020_0000u32,
        uint "packHalf2x16(vec2(x, y))" => 0xC100_3A00u32,
        vec2 "unpackHalf2x16(uint(n + 22) | 0xC1003A00)" => [X, Y],
        uint "packUnorm4x8(vec4(x, y, z, 0.2))" => 0x33FF_00BF,
        uint "packSnorm4x8(vec4(x, y, z, 0))" => 0x007F_815F,
        uint "packUnorm2x16(vec2(x, z))" => 0xFFFF_BFFFu32,
        uint "packSnorm2x16(vec2(x, y))" => 0x8001_5FFFu32,
        vec4 "unpackUnorm4x8(u)" => [52.0 / 255.0, 18.0 / 255.0, 240.0 / 255.0, 128.0 / 255.0],
        vec4 "unpackSnorm4x8(u)" => [52.0 / 127.0, 18.0 / 127.0, -16.0 / 127.0, -1.0],
        vec2 "unpackUnorm2x16(u)" => [4660.0 / 65535.0, 33008.0 / 65535.0],
        vec2 "unpackSnorm2x16(u)" => [4660.0 / 32767.0, -32528.0 / 32767.0],
        uvec2 "unpackDouble2x32(double(y))" => [0, 0xC004_0000u32],
        double "packDouble2x32(uvec2(n + 22, 0xC0040000))" => Y,
        u8vec4 "unpack8(u)" => [0x34, 0x12, 0xF0, 0x80],
        uint64_t "pack64(u16vec4(u, 1, 2, n))" => 0xFFEA_0002_0001_1234u64,
    });
}
