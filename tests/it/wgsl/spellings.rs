//! WGSL that browsers or earlier versions of wgpu take, and that naga spells in another way.

use serde_json::json;

use super::{assert_device_writes, assert_refused, assert_writes, shader};
use crate::support::Folder;

#[test]
fn packed_dot_products_and_halves_run_on_both_engines() {
    let head = "enable f16; requires packed_4x8_integer_dot_product, unrestricted_pointer_parameters;";
    let body =
        "o[t] = dot4U8Packed(0x01020304u, 0x01010100u + t) + u32(dot4I8Packed(0xffu, 0xfeu)) + u32(f16(t) * 2.0h);";
    let folder = Folder::with(&[("k.wgsl", &shader(head, body))]);
    let expected = |t| (1 + 2 + 3 + 4 * t) + 2 + 2 * t;
    assert_writes(&folder, "k.wgsl", expected);
    assert_device_writes(&folder, "k.wgsl", expected);
}

#[test]
fn a_word_is_cast_to_two_halves_and_back() {
    // As `f16`, 0x3c00 is 1 and 0x4200 is 3.
    let body = "let pair = bitcast<vec2<f16>>(0x42003c00u + (t << 10));
        o[t] = bitcast<u32>(vec2h(bitcast<vec2h>(0x4200i).x, pair.y)) + u32(pair.x);";
    let folder = Folder::with(&[("k.wgsl", &shader("enable f16;", body))]);
    assert_writes(&folder, "k.wgsl", |t| 0x4200_4200 + (1 << t));
    assert_device_writes(&folder, "k.wgsl", |t| 0x4200_4200 + (1 << t));

    folder.write("k.wgsl", shader("enable f16;", "let four = bitcast<vec4h>(vec2(t));"));
    assert_refused(&folder, "k.wgsl", &["`bitcast` to four `f16` is not supported", "k.wgsl:4"]);
}

#[test]
fn push_constants_keep_their_earlier_name() {
    let folder = Folder::with(&[
        ("k.wgsl", &shader("var<push_constant> step: u32;", "o[t] = step * t;")),
        ("s.json", r#"{ "shader": "k.wgsl", "buffers": { "step": 9 } }"#),
    ]);
    assert_writes(&folder, "s.json", |t| 9 * t);
}

/// Multiplies a matrix that is stored by rows after two other numbers, and one that is stored by columns.
const PRODUCT: &str = "enable chromium_experimental_subgroup_matrix;
diagnostic(off, chromium.subgroup_matrix_uniformity);
const SIDE = 2 * HALF_SIDE;
@group(0) @binding(0) var<storage> A: array<f32>;
@group(0) @binding(1) var<storage> B: array<f32>;
@group(0) @binding(2) var<storage, read_write> C: array<f32>;
@compute @workgroup_size(8) fn main() {
    let left = subgroupMatrixLoad<subgroup_matrix_left<f32, SIDE, SIDE>>(&A, 2, false, 8);
    let right = subgroupMatrixLoad<subgroup_matrix_right<f32, SIDE, 8u>>(&B, 0, true, 8);
    var sum = subgroup_matrix_result<f32, 8, 8>();
    for (var i = 0; i < 1; i++) { sum = subgroupMatrixMultiplyAccumulate(left, right, sum); }
    subgroupMatrixStore(&C, arrayLength(&C) - 64, sum, false, 8,);
}";

#[test]
fn subgroup_matrices_multiply() {
    let a: Vec<u32> = (0..66).map(|index| index % 7).collect();
    let b: Vec<u32> = (0..64).map(|index| index % 5).collect();
    let product = |index: usize| (0..8).map(|k| a[2 + index / 8 * 8 + k] * b[index % 8 * 8 + k]).sum();
    let c: Vec<u32> = (0..64).map(product).collect();
    let scenario =
        json!({ "shader": "k.wgsl", "buffers": { "A": a, "B": b, "C": { "count": 64 } }, "expect": { "C": c } });
    let folder = Folder::with(&[("k.wgsl", PRODUCT), ("s.json", &scenario.to_string())]);
    assert_eq!(folder.run("run s.json -DHALF_SIDE=4 --engine sim --wave-size 8 --json").json()["expect"], "pass");
}

#[test]
fn subgroup_matrices_that_naga_lacks_are_refused() {
    let folder = Folder::with(&[("k.wgsl", PRODUCT)]);
    assert_refused(&folder, "k.wgsl -DHALF_SIDE=8", &["matrices of 16 by 8 are not supported", "k.wgsl:9"]);
    assert_refused(&folder, "k.wgsl", &["-D HALF_SIDE=VALUE", "k.wgsl:3"]);
}
