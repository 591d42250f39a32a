//! `data-in-padding`: a raw file has bytes other than zero where the shader's layout has padding.

use serde_json::{Value, json};

use super::shader::{Shader, findings, glsl, hlsl, wgsl};
use crate::support::Folder;

/// A folder in which the buffer `data` of a shader comes from a file of these words.
fn with_words(shader: &Shader, file: &str, words: &[u32]) -> Folder {
    let folder = shader.folder();
    folder.write("s.json", json!({ "shader": file, "buffers": { "data": { "file": "d.bin" } } }).to_string());
    folder.write("d.bin", words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>());
    folder
}

fn simulate(folder: &Folder) -> Value {
    folder.run("run s.json --engine sim --json").json()
}

/// The headline of the only finding, which must be on the marked line.
#[track_caller]
fn headline(shader: &Shader, file: &str, words: &[u32]) -> String {
    let report = simulate(&with_words(shader, file, words));
    assert_eq!(findings(&report), [shader.marked("data-in-padding", "warning")], "{report}");
    report["findings"][0]["headline"].as_str().unwrap().into()
}

#[track_caller]
fn assert_clean(shader: &Shader, file: &str, words: &[u32]) {
    assert_eq!(simulate(&with_words(shader, file, words))["findings"], json!([]));
}

/// The numbers from 1 to `count`, and then zeros up to `len` words.
fn packed(count: u32, len: usize) -> Vec<u32> {
    (1..=count).chain(std::iter::repeat(0)).take(len).collect()
}

fn points() -> Shader {
    wgsl("@group(0) @binding(1) var<storage> data: array<vec3u>; // !", "out[t] = data[0].x;")
}

#[test]
fn packed_vectors_of_three_give_both_strides() {
    assert_eq!(
        headline(&points(), "k.wgsl", &packed(12, 12)),
        "`d.bin` has data at byte 12, which is padding: the elements of `data` are 16 bytes apart, and the file seems \
         to have them 12 apart"
    );
    assert_clean(&points(), "k.wgsl", &[1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0]);

    let captured = with_words(&points(), "k.wgsl", &packed(12, 12)).on_lavapipe(8, "run s.json --json").json();
    assert_eq!(findings(&captured), [points().marked("data-in-padding", "warning")]);
}

#[test]
fn no_stride_is_guessed_without_a_sign_of_it() {
    let late = headline(&points(), "k.wgsl", &[1, 2, 3, 0, 4, 5, 6, 0x100]);
    assert!(late.contains("byte 29") && late.ends_with("are 16 bytes apart"), "{late}");
    let fourth = headline(&points(), "k.wgsl", &[1, 2, 3, 1, 4, 5, 6, 1, 7, 8, 9, 1]);
    assert!(fourth.ends_with("the same bytes in the padding of each"), "{fourth}");
}

#[test]
fn structs_have_padding_between_and_after_their_fields() {
    let item =
        "struct Item { id: u32, at: vec2u, weight: u32 }\n@group(0) @binding(1)\nvar<storage> data: array<Item>; // !";
    let items = wgsl(item, "out[t] = data[0].id;");
    let text = headline(&items, "k.wgsl", &packed(12, 12));
    assert!(text.contains("byte 4") && text.contains("24 bytes apart") && text.ends_with("16 apart"), "{text}");
    assert_clean(&items, "k.wgsl", &[1, 0, 2, 3, 4, 0]);
    assert!(headline(&items, "k.wgsl", &[1, 0, 2, 3, 4, 5]).contains("byte 20"));
}

#[test]
fn std140_pads_arrays_and_matrices() {
    let block = |members: &str, value: &str| {
        glsl(
            &format!("layout(binding = 1, std140) uniform Data {{\n{members}\n}} data; // !"),
            &format!("result[t] = {value};"),
        )
    };
    let text = headline(&block("uint weights[4];", "data.weights[0]"), "k.comp", &packed(4, 16));
    assert!(
        text.contains("byte 4") && text.contains("`data.weights` are 16 bytes") && text.ends_with("4 apart"),
        "{text}"
    );

    let matrix = block("mat3 m;", "uint(data.m[0][0])");
    let text = headline(&matrix, "k.comp", &packed(9, 12));
    assert!(
        text.contains("byte 12") && text.contains("columns of `data.m` are 16") && text.ends_with("12 apart"),
        "{text}"
    );
    assert_clean(&matrix, "k.comp", &[1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0]);

    let text = headline(&block("layout(row_major) mat2x3 m;", "uint(data.m[0][0])"), "k.comp", &packed(6, 12));
    assert!(text.contains("byte 8") && text.contains("rows of `data.m` are 16") && text.ends_with("8 apart"), "{text}");
}

#[test]
fn a_field_of_a_cbuffer_does_not_straddle_16_bytes() {
    let shader = hlsl("cbuffer data { // !\nuint2 extent;\nuint3 origin;\n}", "output[t] = extent.x + origin.x;");
    let text = headline(&shader, "k.hlsl", &packed(5, 8));
    assert!(text.contains("byte 8") && text.contains("origin.x` is at byte 16") && text.ends_with("no gaps"), "{text}");
    assert_clean(&shader, "k.hlsl", &[1, 2, 0, 0, 3, 4, 5, 0]);
}

#[test]
fn bytes_that_another_declaration_covers_are_no_padding() {
    let points = "layout(binding = 1) buffer Points { uvec3 data[]; }; // !";
    let words = "layout(binding = 1) buffer Words { uint words[]; };";
    assert!(headline(&glsl(points, "result[t] = data[0].x;"), "k.comp", &packed(12, 12)).contains("byte 12"));
    for body in ["result[t] = data[0].x + words[3];", "result[t] = data[0].x;"] {
        assert_clean(&glsl(&format!("{points}\n{words}"), body), "k.comp", &packed(12, 12));
    }
}

#[test]
fn bytes_after_the_end_of_a_type_are_no_padding() {
    let shader = wgsl("@group(0) @binding(1) var<uniform> data: u32;", "out[t] = data;");
    assert_clean(&shader, "k.wgsl", &packed(4, 4));
}
