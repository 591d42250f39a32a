//! Every way to give a buffer its contents, and to say what is expected of it.

use serde_json::{Value, json};

use super::{RUN, holder, says};
use crate::support::Folder;

#[test]
fn data_is_flat_or_nested_or_by_field() {
    let padded = holder("array<Padded>");
    let expected = json!([1, 2.0, 3.0, 4.0, 5, 6.5, 7, 0.0, 0.0, 0.0, 8, 0.0]);
    for entry in [
        r#"{ "data": [1, 2, 3, 4, 5, 6.5, 7, 0, 0, 0, 8, 0] }"#,
        r#"[[1, [2, 3, 4], [5, 6.5]], [7, 0, 0, 0, 8, 0]]"#,
        r#"[{ "pair": [5, 6.5], "flag": 1, "at": { "x": 2, "y": 3, "z": 4 } }, { "flag": 7, "pair": { "key": 8 } }]"#,
    ] {
        padded.holds(entry, expected.clone());
    }
    holder("mat2x3f").holds("[[1, 2, 3], [4, 5, 6]]", json!([1.0, 2.0, 3.0, 4.0, 5.0, 6.0]));
    holder("array<array<u32, 2>, 2>").holds("[[1], [3, 4]]", json!([1, 0, 3, 4]));
    holder("u32").holds("7", json!([7]));
}

#[test]
fn the_layout_is_the_shaders() {
    let padded = holder("array<Padded>");
    assert_eq!(padded.run(r#""buffers": { "b": [1, 2, 3, 4, 5, 6] }"#, "--dump out").status, 0);
    // By WGSL's rules, `at` is at byte 16, `pair` at 28, and the struct takes 48.
    let words = [1, 0, 0, 0, 2f32.to_bits(), 3f32.to_bits(), 4f32.to_bits(), 5, 6f32.to_bits(), 0, 0, 0];
    assert_eq!(std::fs::read(padded.0.path("out/b.bin")).unwrap(), words.map(u32::to_le_bytes).concat());
}

#[test]
fn count_pads_with_zeros_or_the_fill() {
    let pairs = holder("array<Pair>");
    pairs.holds(r#"{ "count": 2 }"#, json!([0, 0.0, 0, 0.0]));
    pairs.holds(r#"{ "data": [1, 2], "count": 2 }"#, json!([1, 2.0, 0, 0.0]));
    pairs.holds(r#"{ "data": [1, 2], "count": 2, "fill": 9 }"#, json!([1, 2.0, 9, 9.0]));
    holder("array<u32, 3>").holds(r#"{ "fill": "0xFF" }"#, json!([255, 255, 255]));
}

#[test]
fn fields_named_like_a_buffers_keys() {
    holder("Count").holds(r#"{ "count": 1 }"#, json!([1]));
    holder("Count").holds(r#"{ "data": { "count": 5 } }"#, json!([5]));
    let counted = holder("Counted");
    counted.holds(r#"{ "count": 2 }"#, json!([0, 0, 0]));
    counted.holds(r#"{ "data": { "count": 2, "data": [7, 8] }, "count": 3 }"#, json!([2, 7, 8, 0]));
    counted.refuses(r#"{ "count": 2, "data": [7, 8] }"#, &["could be the fields", "help: name the fields inside"]);
}

#[test]
fn iota_rises() {
    let integers = holder("array<i32>");
    integers.holds(r#"{ "iota": true, "count": 3 }"#, json!([0, 1, 2]));
    integers.holds(r#"{ "iota": -1, "count": 3 }"#, json!([-1, 0, 1]));
    integers.holds(r#"{ "iota": { "start": 5, "step": -4 }, "count": 3 }"#, json!([5, 1, -3]));
    integers.refuses(r#"{ "iota": 2147483647, "count": 2 }"#, &["2147483648 does not fit i32"]);
    holder("array<f32>").holds(r#"{ "iota": { "step": 0.25 }, "count": 3 }"#, json!([0.0, 0.25, 0.5]));
}

#[test]
fn random_numbers_follow_their_seed_and_fill_their_range() {
    let draw = |ty, seed: u32| -> Vec<f64> {
        let entry = format!(r#"{{ "random": {{ "seed": {seed}, "min": -2, "max": 2 }}, "count": 200 }}"#);
        serde_json::from_value(holder(ty).given(&entry).json()["buffers"]["b"].take()).unwrap()
    };
    let integers = draw("array<i32>", 1);
    assert!(integers == draw("array<i32>", 1) && integers != draw("array<i32>", 2));
    assert!(
        integers.iter().map(|value| *value as i32).collect::<std::collections::BTreeSet<_>>().into_iter().eq(-2..=2)
    );
    let floats = draw("array<f32>", 1);
    assert!(floats.iter().all(|value| value.abs() <= 2.0));
    assert!(floats.iter().any(|value| *value < -1.5) && floats.iter().any(|value| *value > 1.5));
    holder("f32").refuses(r#"{ "random": { "max": "inf" } }"#, &["must be finite"]);
}

#[test]
fn a_mask_has_128_bits() {
    let wide = holder("vec4u");
    wide.holds(r#"{ "mask": "0-8,12" }"#, json!([0x11ff, 0, 0, 0]));
    wide.holds(r#"{ "mask": "0x1FF00000000" }"#, json!([0, 0x1ff, 0, 0]));
    wide.holds(r#"{ "mask": [0, "126-127"] }"#, json!([1, 0, 0, 3u32 << 30]));
    holder("array<u32>").holds(r#"{ "mask": "32" }"#, json!([0, 1, 0, 0]));
    holder("u32").holds(r#"{ "mask": "31" }"#, json!([1u32 << 31]));
    holder("u32").refuses(r#"{ "mask": "32" }"#, &["too small"]);
    wide.refuses(r#"{ "mask": 5 }"#, &["could mean a lane or bits"]);
}

#[test]
fn a_partition_gives_each_lane_the_mask_of_its_part() {
    let expected: Value = [0b101, 0b10010, 0b101, 0, 0b10010].into_iter().flat_map(|low| [low, 0, 0, 0]).collect();
    holder("array<vec4u>").holds(r#"{ "partition": ["0,2", [1, 4]] }"#, expected);
}

#[test]
fn a_buffer_goes_by_its_set_and_binding() {
    let report = holder("u32").run(r#""buffers": { "1:2": 5 }, "expect": { "1:2": 5, "b": 5 }"#, "--json").json();
    assert_eq!(report["expect"], "pass");
}

#[test]
fn blocks_and_push_constants_go_by_either_name() {
    let glsl = "#version 450
        layout(binding = 0) uniform Params { uint scale; } params;
        layout(push_constant) uniform Push { uint add; } push;
        layout(binding = 1) buffer Result { uint values[]; };
        void main() { values[0] = params.scale * 10 + push.add; }";
    let hlsl = "cbuffer Params { uint scale; };
        struct Push { uint add; };
        [[vk::push_constant]] ConstantBuffer<Push> push;
        RWStructuredBuffer<uint> Result;
        [numthreads(1, 1, 1)] void main() { Result[0] = scale * 10 + push.add; }";
    let folder = Folder::with(&[("k.comp", glsl), ("k.hlsl", hlsl)]);
    for (shader, [params, push, result]) in [
        ("k.comp", ["Params", "Push", "Result"]),
        ("k.comp", ["params", "push", "values"]),
        ("k.hlsl", ["Params", "push", "Result"]),
    ] {
        let buffers = json!({ params: { "scale": 4 }, push: { "data": [2] }, result: { "count": 1 } });
        folder.write("s.json", json!({ "shader": shader, "buffers": buffers, "expect": { result: [42] } }).to_string());
        assert_eq!(folder.run(&format!("{RUN} --json")).json()["expect"], "pass", "{shader} {params}");
    }
}

#[test]
fn expect_takes_the_forms_of_data_and_compares_from_the_start() {
    let pairs = holder("array<Pair>");
    let judge = |expect: &str| {
        pairs.run(&format!(r#""buffers": {{ "b": [1, 2, 3, 4] }}, "expect": {{ "b": {expect} }}"#), "--json")
    };
    for right in [
        "[1, 2]",
        "[[1, 2], [3, 4]]",
        r#"[{ "key": 1 }, { "weight": 4 }]"#,
        r#"{ "data": [1, 2] }"#,
        r#"{ "iota": 1 }"#,
    ] {
        assert_eq!(judge(right).json()["expect"], "pass", "{right}");
    }
    let wrong = judge("[1, 2, 3, 5]");
    assert_eq!((wrong.status, &wrong.json()["expect"]), (1, &json!("fail")));
    assert_eq!(wrong.json()["mismatches"], json!([{ "place": "b[1].weight", "expected": "5.0", "actual": "4.0" }]));
    assert_eq!(judge("[]").json()["expect"], "none");
    assert_eq!(judge(r#"{ "fill": 1 }"#).json()["mismatch_count"], 3);
    says(&judge("[1, 2, 3, 4, 5, 6]"), &["more is expected of `b` than its 2 elements"]);
    assert_eq!(pairs.given("[1, 2]").json()["expect"], "none");
}

#[test]
fn tolerance_is_for_floats_only() {
    let pairs = holder("array<Pair>");
    let status = |rest: &str| pairs.run(&format!(r#""buffers": {{ "b": [100, 0.5, 1, "nan"] }}, {rest}"#), "").status;
    assert_eq!(status(r#""expect": { "b": [100, 0.51] }"#), 1);
    assert_eq!(status(r#""expect": { "b": [100, 0.51, 1, "nan"] }, "tolerance": 0.02"#), 0);
    assert_eq!(status(r#""expect": { "b": [100, 0.53], "tolerance": 0.02 }"#), 1);
    assert_eq!(status(r#""expect": { "b": [101, 0.5] }, "tolerance": 0.5"#), 1);
    assert_eq!(status(r#""tolerance": -1"#), 2);
}
