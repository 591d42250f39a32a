//! Every way to give a buffer its contents, and to say what is expected of it.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::common::{RUN, assert_refused, read};
use super::one_buffer::OneBuffer;
use crate::support::Folder;

#[test]
fn data_is_flat_or_nested_or_by_field() {
    let padded = OneBuffer::of("array<Padded>");
    let expected = json!([1, 2.0, 3.0, 4.0, 5, 6.5, 7, 0.0, 0.0, 0.0, 8, 0.0]);
    for entry in [
        r#"{ "data": [1, 2, 3, 4, 5, 6.5, 7, 0, 0, 0, 8, 0] }"#,
        r#"[[1, [2, 3, 4], [5, 6.5]], [7, 0, 0, 0, 8, 0]]"#,
        r#"[{ "pair": [5, 6.5], "flag": 1, "at": { "x": 2, "y": 3, "z": 4 } }, { "flag": 7, "pair": { "key": 8 } }]"#,
    ] {
        padded.assert_reads(entry, expected.clone());
    }
    OneBuffer::of("mat2x3f").assert_reads("[[1, 2, 3], [4, 5, 6]]", json!([1.0, 2.0, 3.0, 4.0, 5.0, 6.0]));
    OneBuffer::of("array<array<u32, 2>, 2>").assert_reads("[[1], [3, 4]]", json!([1, 0, 3, 4]));
    OneBuffer::of("u32").assert_reads("7", json!([7]));
}

#[test]
fn data_is_laid_out_as_the_shader_declares() {
    let padded = OneBuffer::of("array<Padded>");
    assert_eq!(padded.run(r#""buffers": { "b": [1, 2, 3, 4, 5, 6] }"#, "--dump out").status, 0);
    // By WGSL's rules, `at` is at byte 16, `pair` at 28, and the struct takes 48.
    let words = [1, 0, 0, 0, 2f32.to_bits(), 3f32.to_bits(), 4f32.to_bits(), 5, 6f32.to_bits(), 0, 0, 0];
    assert_eq!(read(&padded.folder, "out/b.bin"), words.map(u32::to_le_bytes).concat());
}

#[test]
fn count_pads_with_zeros_or_the_fill() {
    let pairs = OneBuffer::of("array<Pair>");
    pairs.assert_reads(r#"{ "count": 2 }"#, json!([0, 0.0, 0, 0.0]));
    pairs.assert_reads(r#"{ "data": [1, 2], "count": 2 }"#, json!([1, 2.0, 0, 0.0]));
    pairs.assert_reads(r#"{ "data": [1, 2], "count": 2, "fill": 9 }"#, json!([1, 2.0, 9, 9.0]));
    OneBuffer::of("array<u32, 3>").assert_reads(r#"{ "fill": "0xFF" }"#, json!([255, 255, 255]));
}

#[test]
fn a_field_may_have_the_name_of_a_buffers_key() {
    OneBuffer::of("Count").assert_reads(r#"{ "count": 1 }"#, json!([1]));
    OneBuffer::of("Count").assert_reads(r#"{ "data": { "count": 5 } }"#, json!([5]));
    let counted = OneBuffer::of("Counted");
    counted.assert_reads(r#"{ "count": 2 }"#, json!([0, 0, 0]));
    counted.assert_reads(r#"{ "data": { "count": 2, "data": [7, 8] }, "count": 3 }"#, json!([2, 7, 8, 0]));
    counted
        .assert_refuses(r#"{ "count": 2, "data": [7, 8] }"#, &["could be the fields", "help: name the fields inside"]);
}

#[test]
fn iota_counts_from_its_start_by_its_step() {
    let integers = OneBuffer::of("array<i32>");
    integers.assert_reads(r#"{ "iota": true, "count": 3 }"#, json!([0, 1, 2]));
    integers.assert_reads(r#"{ "iota": -1, "count": 3 }"#, json!([-1, 0, 1]));
    integers.assert_reads(r#"{ "iota": { "start": 5, "step": -4 }, "count": 3 }"#, json!([5, 1, -3]));
    integers.assert_refuses(r#"{ "iota": 2147483647, "count": 2 }"#, &["2147483648 does not fit i32"]);
    OneBuffer::of("array<f32>").assert_reads(r#"{ "iota": { "step": 0.25 }, "count": 3 }"#, json!([0.0, 0.25, 0.5]));
}

#[test]
fn random_numbers_follow_their_seed_and_fill_their_range() {
    let generate = |ty, seed: u32| -> Vec<f64> {
        let entry = format!(r#"{{ "random": {{ "seed": {seed}, "min": -2, "max": 2 }}, "count": 200 }}"#);
        serde_json::from_value(OneBuffer::of(ty).run_entry(&entry).json()["buffers"]["b"].take()).unwrap()
    };
    let integers = generate("array<i32>", 1);
    assert_eq!(integers, generate("array<i32>", 1));
    assert_ne!(integers, generate("array<i32>", 2));
    let distinct: BTreeSet<i32> = integers.iter().map(|&value| value as i32).collect();
    assert_eq!(distinct, BTreeSet::from([-2, -1, 0, 1, 2]));

    let floats = generate("array<f32>", 1);
    assert!(floats.iter().all(|value| value.abs() <= 2.0));
    assert!(floats.iter().any(|value| *value < -1.5));
    assert!(floats.iter().any(|value| *value > 1.5));
    OneBuffer::of("f32").assert_refuses(r#"{ "random": { "max": "inf" } }"#, &["must be finite"]);
}

#[test]
fn a_mask_has_128_bits() {
    let wide = OneBuffer::of("vec4u");
    wide.assert_reads(r#"{ "mask": "0-8,12" }"#, json!([0x11ff, 0, 0, 0]));
    wide.assert_reads(r#"{ "mask": "0x1FF00000000" }"#, json!([0, 0x1ff, 0, 0]));
    wide.assert_reads(r#"{ "mask": [0, "126-127"] }"#, json!([1, 0, 0, 3u32 << 30]));
    OneBuffer::of("array<u32>").assert_reads(r#"{ "mask": "32" }"#, json!([0, 1, 0, 0]));
    OneBuffer::of("u32").assert_reads(r#"{ "mask": "31" }"#, json!([1u32 << 31]));
    OneBuffer::of("u32").assert_refuses(r#"{ "mask": "32" }"#, &["too small"]);
    wide.assert_refuses(r#"{ "mask": 5 }"#, &["could mean a lane or bits"]);
}

#[test]
fn a_partition_gives_each_lane_the_mask_of_its_part() {
    let expected: Value = [0b101, 0b10010, 0b101, 0, 0b10010].into_iter().flat_map(|low| [low, 0, 0, 0]).collect();
    OneBuffer::of("array<vec4u>").assert_reads(r#"{ "partition": ["0,2", [1, 4]] }"#, expected);
}

#[test]
fn a_buffer_goes_by_its_set_and_binding() {
    let report =
        OneBuffer::of("u32").run(r#""buffers": { "1:2": 5 }, "expect": { "1:2": 5, "b": 5 }"#, "--json").json();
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
    let pairs = OneBuffer::of("array<Pair>");
    let run_expecting = |expect: &str| {
        pairs.run(&format!(r#""buffers": {{ "b": [1, 2, 3, 4] }}, "expect": {{ "b": {expect} }}"#), "--json")
    };
    for right in [
        "[1, 2]",
        "[[1, 2], [3, 4]]",
        r#"[{ "key": 1 }, { "weight": 4 }]"#,
        r#"{ "data": [1, 2] }"#,
        r#"{ "iota": 1 }"#,
    ] {
        assert_eq!(run_expecting(right).json()["expect"], "pass", "{right}");
    }
    let wrong = run_expecting("[1, 2, 3, 5]");
    assert_eq!(wrong.status, 1);
    assert_eq!(wrong.json()["expect"], "fail");
    assert_eq!(wrong.json()["mismatches"], json!([{ "place": "b[1].weight", "expected": "5.0", "actual": "4.0" }]));
    assert_eq!(run_expecting("[]").json()["expect"], "none");
    assert_eq!(run_expecting(r#"{ "fill": 1 }"#).json()["mismatch_count"], 3);
    assert_refused(&run_expecting("[1, 2, 3, 4, 5, 6]"), &["more is expected of `b` than its 2 elements"]);
    assert_eq!(pairs.run_entry("[1, 2]").json()["expect"], "none");
}

#[test]
fn tolerance_is_for_floats_only() {
    let pairs = OneBuffer::of("array<Pair>");
    let status = |rest: &str| pairs.run(&format!(r#""buffers": {{ "b": [100, 0.5, 1, "nan"] }}, {rest}"#), "").status;
    assert_eq!(status(r#""expect": { "b": [100, 0.51] }"#), 1);
    assert_eq!(status(r#""expect": { "b": [100, 0.51, 1, "nan"] }, "tolerance": 0.02"#), 0);
    assert_eq!(status(r#""expect": { "b": [100, 0.53], "tolerance": 0.02 }"#), 1);
    assert_eq!(status(r#""expect": { "b": [101, 0.5] }, "tolerance": 0.5"#), 1);
    assert_eq!(status(r#""tolerance": -1"#), 2);
}
