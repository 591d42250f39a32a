//! Textures that are loaded from files, and saved to them.

use serde_json::json;

use super::numbers;
use crate::engines::{BOTH, SIMULATOR};
use crate::support::Folder;

/// A PNG that Pillow wrote. Its pixels are red, and a blue with an alpha of 102.
const TWO_PIXELS: &[u8] = include_bytes!("two_pixels.png");
/// The same with one channel, whose codes are 0 and 102.
const TWO_GREYS: &[u8] = include_bytes!("two_greys.png");

fn mirror(format: &str) -> String {
    format!(
        "@group(0) @binding(0) var picture: texture_2d<f32>;
        @group(0) @binding(1) var mirrored: texture_storage_2d<{format}, write>;
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) t: u32) {{
            textureStore(mirrored, vec2(1 - t, 0), textureLoad(picture, vec2(t, 0), 0) * 2);
        }}"
    )
}

#[test]
fn a_picture_is_loaded_and_what_is_dumped_loads_again() {
    let alpha = 2.0 * 102.0 / 255.0;
    for (format, dumped, expected) in [
        ("rgba8unorm", "mirrored.png", [0.0, 0.0, 1.0, alpha, 1.0, 0.0, 0.0, 1.0]),
        ("rgba32float", "mirrored.exr", [0.0, 0.0, 2.0, alpha, 2.0, 0.0, 0.0, 2.0]),
    ] {
        let given = json!({ "buffers": { "picture": { "file": "two.png" } }, "expect": { "mirrored": expected } });
        let folder = Folder::with_scenario("k.wgsl", &mirror(format), given);
        folder.write("two.png", TWO_PIXELS);
        for machine in BOTH {
            machine.passes(&folder, "s.json");
        }

        assert_eq!(SIMULATOR.run(&folder, "run s.json --dump out").status, 0);
        for file in [dumped, "mirrored.bin"] {
            let expect = json!({ "mirrored": { "file": format!("out/{file}") } });
            let again =
                json!({ "shader": "k.wgsl", "buffers": { "picture": { "file": "two.png" } }, "expect": expect });
            folder.write("again.json", again.to_string());
            SIMULATOR.passes(&folder, "again.json");
        }
    }
}

#[test]
fn a_grey_picture_is_grey_to_a_shader_that_reads_colours() {
    let given = json!({ "buffers": { "picture": { "file": "grey.png" } }, "expect": { "mirrored": [0.8, 0.8, 0.8, 2, 0, 0, 0, 2] } });
    let folder = Folder::with_scenario("k.wgsl", &mirror("rgba32float"), given);
    folder.write("grey.png", TWO_GREYS);
    SIMULATOR.passes(&folder, "s.json");
}

#[test]
fn an_expectation_cannot_have_another_size_or_format() {
    for expected in [json!({ "size": [1, 2], "fill": 0 }), json!({ "format": "r8unorm", "fill": 0 })] {
        let folder =
            Folder::with_scenario("k.wgsl", &mirror("r32float"), json!({ "expect": { "mirrored": expected } }));
        assert!(folder.run("run s.json --engine sim").refusal().contains("the texture is 2×1 r32float"));
    }
}

#[test]
fn a_table_has_a_row_of_the_texture_on_each_line() {
    let picture = json!({ "size": [2, 1], "format": "r32float", "file": "heights.csv" });
    let folder = Folder::with_scenario("k.wgsl", &mirror("r32float"), json!({ "buffers": { "picture": picture } }));
    folder.write("heights.csv", "1.5,-4\r\n");
    assert_eq!(numbers(&SIMULATOR.record(&folder, "s.json").report["buffers"]["mirrored"]), [-8.0, 3.0]);
}

#[test]
fn a_numpy_array_gives_its_shape_to_the_texture() {
    let header = format!("{:<53}\n", "{'descr':'<f4','fortran_order':False,'shape':(1,2)}");
    let mut file = b"\x93NUMPY\x01\x00\x36\x00".to_vec();
    file.extend(header.bytes().chain([1.5_f32, -4.0].into_iter().flat_map(f32::to_le_bytes)));
    let picture = json!({ "format": "r32float", "file": "heights.npy" });
    let folder = Folder::with_scenario("k.wgsl", &mirror("r32float"), json!({ "buffers": { "picture": picture } }));
    folder.write("heights.npy", file);
    assert_eq!(numbers(&SIMULATOR.record(&folder, "s.json").report["buffers"]["mirrored"]), [-8.0, 3.0]);
}

#[test]
fn a_picture_that_does_not_fit_is_refused() {
    for (entry, contents, message) in [
        (json!({ "file": "two.png", "size": [4, 4] }), TWO_PIXELS, "the picture is 2×1"),
        (json!({ "file": "two.jpg" }), TWO_PIXELS, "save it as PNG or EXR"),
        (json!({ "file": "two.png" }), &TWO_PIXELS[..40], "two.png"),
    ] {
        let folder = Folder::with_scenario("k.wgsl", &mirror("r32float"), json!({ "buffers": { "picture": entry } }));
        folder.write("two.png", contents);
        folder.write("two.jpg", contents);
        let output = folder.run("run s.json --engine sim");
        assert!(output.refusal().contains(message), "{}", output.stderr);
    }
}
