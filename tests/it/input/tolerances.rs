//! The `tolerance` and the `floats` of one entry of `expect`.

use serde_json::{Value, json};

use super::common::{RUN, bytes_of};
use crate::support::Folder;

/// The places that are wrong when a buffer of `element` keeps the words `actual`, and `expected` are expected.
fn wrong_places(element: &str, actual: &[u32], expected: &[u32], mut keys: Value) -> Vec<String> {
    let shader = format!(
        "@group(0) @binding(0) var<storage, read_write> b: array<{element}>;
        @compute @workgroup_size(1) fn main() {{ b[0] = b[0]; }}"
    );
    keys["file"] = "expected.bin".into();
    let scenario = json!({ "buffers": { "b": { "file": "actual.bin" } }, "expect": { "b": keys }, "tolerance": 0.001 });
    let folder = Folder::with_scenario("k.wgsl", &shader, scenario);
    folder.write("actual.bin", bytes_of(actual));
    folder.write("expected.bin", bytes_of(expected));
    let report = folder.run(&format!("{RUN} --json")).json();
    report["mismatches"].as_array().unwrap().iter().map(|wrong| wrong["place"].as_str().unwrap().into()).collect()
}

#[test]
fn an_entry_has_a_tolerance_of_its_own() {
    let actual = [1.0, 1.0].map(f32::to_bits);
    let expected = [1.0005, 1.05].map(f32::to_bits);
    assert_eq!(wrong_places("f32", &actual, &expected, json!({})), ["b[1]"]);
    assert_eq!(wrong_places("f32", &actual, &expected, json!({ "tolerance": 0 })), ["b[0]", "b[1]"]);
    assert!(wrong_places("f32", &actual, &expected, json!({ "tolerance": 0.1 })).is_empty());
}

#[test]
fn words_match_as_floats_but_small_integers_do_not() {
    let actual = [1f32.to_bits(), 7, 0, 0x7FC0_0000, 0, f32::INFINITY.to_bits(), 1f32.to_bits()];
    let expected = [1.0005f32.to_bits(), 8, 1e-9f32.to_bits(), 0xFFC0_0001, 1, f32::MAX.to_bits(), 1.1f32.to_bits()];
    assert_eq!(wrong_places("u32", &actual, &expected, json!({})).len(), actual.len());
    assert_eq!(wrong_places("u32", &actual, &expected, json!({ "floats": "f32" })), ["b[1]", "b[4]", "b[5]", "b[6]"]);
}

#[test]
fn every_float_that_overlaps_a_word_must_match() {
    // As halves, 0x3C00 is 1, 0x3C01 is the next above it, and 0x4000 is 2.
    let actual = [0x3C00_3C00, 0x3C00_3C00, 0x0003_3C00];
    let expected = [0x3C01_3C01, 0x3C00_4000, 0x0003_3C01];
    assert_eq!(wrong_places("u32", &actual, &expected, json!({ "floats": "f16" })), ["b[1]"]);

    let words = |values: [f64; 2]| values.map(f64::to_bits).map(|bits| [bits as u32, (bits >> 32) as u32]).concat();
    let actual = words([1.0, 1.0]);
    let expected = words([0.9999999, 1.1]);
    assert_eq!(wrong_places("u32", &actual, &expected, json!({ "floats": ["f64"] })), ["b[2]", "b[3]"]);
}

#[test]
fn a_raw_file_of_a_texture_is_compared_at_every_level() {
    let shader = "@group(0) @binding(0) var t: texture_storage_2d<r32float, write>;
        @compute @workgroup_size(1) fn main() { textureStore(t, vec2(0, 0), vec4(9.0)); }";
    let mismatches = |last: f32, tolerance: f64| {
        let scenario = json!({
            "buffers": { "chain": { "size": [2, 2], "format": "r32float", "mip_levels": 2, "file": "before.bin" } },
            "passes": [{ "bind": { "0:0": "chain.mip1" } }],
            "expect": { "chain": { "file": "after.bin", "tolerance": tolerance } },
        });
        let folder = Folder::with_scenario("k.wgsl", shader, scenario);
        folder.write("before.bin", bytes_of(&[1.0, 2.0, 3.0, 4.0, 5.0].map(f32::to_bits)));
        folder.write("after.bin", bytes_of(&[1.0, 2.0, 3.0, 4.0, last].map(f32::to_bits)));
        folder.run(&format!("{RUN} --json")).json()["mismatch_count"].clone()
    };
    assert_eq!([mismatches(9.0, 0.0), mismatches(9.5, 0.0), mismatches(9.5, 0.1)], [0, 1, 0]);
}
