//! `device-limit`: a workgroup has more threads or shared memory than the platforms of its language promise.

use serde_json::json;

use super::shader::{Shader, findings, glsl, hlsl, slang, wgsl};

#[track_caller]
fn warns(shader: &Shader, words: &str) {
    let report = shader.simulate("");
    assert_eq!(findings(&report), [shader.marked("device-limit", "warning")], "{}", shader.text);
    let headline = report["findings"][0]["headline"].as_str().unwrap();
    assert!(headline.contains(words), "{headline}");
}

#[track_caller]
fn fits(shader: &Shader) {
    assert_eq!(shader.simulate("")["findings"], json!([]), "{}", shader.text);
}

#[test]
fn wgsl_has_256_threads_and_64_along_z() {
    let sized = |size: &str| wgsl("", "if t == 0u { out[0] = 1u; }").replace("size(16)", &format!("size({size}) // !"));
    fits(&sized("256"));
    fits(&sized("2, 2, 64"));
    warns(&sized("257"), "257 threads, past the limit of 256");
    warns(&sized("32, 16"), "512 threads");
    warns(&sized("1, 1, 65"), "65 threads along z, past the limit of 64");
    assert_eq!(sized("512").captured_findings(), [sized("512").marked("device-limit", "warning")]);
}

#[test]
fn other_languages_have_1024_threads_and_64_along_z() {
    fits(&glsl("", "if (t == 0) result[0] = 1;").replace("x = 16", "x = 1024"));
    warns(&slang("", "if (t == 0) output[0] = 1;").replace("(16, 1, 1)]", "(1, 1, 128)] // !"), "128 threads along z");
}

#[test]
fn webgpu_counts_padding_and_rounds_each_variable_up_to_16_bytes() {
    let with = |globals: &str, body: &str| wgsl(&format!("var<workgroup> unused: array<u32, 8000>;\n{globals}"), body);
    let points = with("var<workgroup> points: array<vec3u, 1024>; // !", "out[t] = points[t].x;");
    fits(&points);
    warns(&points.replace("1024", "1025"), &format!("{} bytes", 1025 * 16));

    // Together these have 16,384 bytes of data, which count as 16,384 and 16.
    let two = "var<workgroup> tile: array<u32, 4095>; // !\nvar<workgroup> flag: u32; // !";
    let two = with(two, "out[t] = tile[t] + flag;");
    warns(&two, "16400 bytes");
    fits(&two.replace("4095", "4092"));

    // `b` is at byte 16, `m` has three columns of 16 bytes from byte 32, and `c` is at 80 in a struct of 96.
    let item = "struct Item { a: u32, b: vec3f, m: mat3x3f, c: u32 }\nvar<workgroup> items: array<Item, 171>; // !";
    let items = with(item, "out[t] = items[t].c;");
    warns(&items, &format!("{} bytes", 171 * 96));
    fits(&items.replace("171", "170"));
}

#[test]
fn webgpu_counts_the_size_attribute() {
    let item = "struct Item { @size(64) a: u32 }\nvar<workgroup> items: array<Item, 257>; // !";
    let items = wgsl(item, "out[t] = items[t].a;");
    warns(&items, &format!("{} bytes", 257 * 64));
    fits(&items.replace("257", "256"));
}

#[test]
fn other_languages_have_32_kib() {
    let body = "tile[t] = t;\nGroupMemoryBarrierWithGroupSync();\noutput[t] = tile[15 - t];";
    let in_glsl = body.replace("GroupMemoryBarrierWithGroupSync", "barrier").replace("output", "result");
    for shader in [
        hlsl("groupshared uint tile[8193]; // !", body),
        slang("static const uint N = 8193;\ngroupshared uint other, tile[N]; // !", body),
        glsl("struct Other { uint tile; };\nshared uint tile[8193]; // !", &in_glsl),
    ] {
        warns(&shader, "32772 bytes of shared memory, past the limit of 32768");
        fits(&shader.replace("8193", "8192"));
    }
}

#[test]
fn a_declaration_in_a_file_without_code_is_shown_and_can_be_allowed() {
    let includes = "#extension GL_GOOGLE_include_directive : require\n#include \"tile.h\"";
    let shader = glsl(includes, "tile[t] = t;\nresult[t] = tile[t];");
    let folder = shader.folder();
    folder.write("tile.h", "\nshared uint tile[9000];\n");
    folder.run("run s.json --engine sim --save t.lanes");
    let output = folder.run("run t.lanes");
    assert!(
        output.stdout.contains("tile.h:2:13") && output.stdout.contains("2 | shared uint tile"),
        "{}",
        output.stdout
    );

    folder.write("tile.h", "// lanescope: allow(device-limit)\nshared uint tile[9000];\n");
    let report = folder.run("run s.json --engine sim --deny warnings --json").json();
    assert_eq!([&report["findings"], &report["allowed"][0]["kind"]], [&json!([]), &json!("device-limit")]);
}

#[test]
fn each_declaration_that_a_condition_can_choose_is_named() {
    let either = "#ifdef SMALL\nshared uint tile[16]; // !\n#else\nshared uint tile[9000]; // !\n#endif";
    let shader = glsl(either, "tile[t] = t;\nresult[t] = tile[t];");
    warns(&shader, "36000 bytes");
    assert_eq!(
        shader.first_finding()["witnesses"][0]["label"],
        "`tile` takes 36000 bytes, if this is the declaration in use"
    );

    // A macro hides this declaration, so the first access stands in for it.
    warns(
        &glsl("#define TILE(n) shared uint tile[n]\nTILE(9000);", "tile[t] = t; // !\nresult[t] = tile[t];"),
        "36000",
    );
}
