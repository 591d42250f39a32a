//! What cannot be compiled or run is refused by name, with its file, its line number and the text of its line.

use crate::support::Folder;

const GLSL_VERSION: &str = "#version 450";
const WGSL_MAIN: &str = "@compute @workgroup_size(4) fn main() {";
const HLSL_MAIN: &str = "RWStructuredBuffer<float> o; [numthreads(4, 1, 1)] void main() {";
const GLSL_MAIN: &str = "layout(local_size_x = 4) in; buffer B { float o[]; }; void main() {";

/// The comment at the end of the line that has the fault.
const MARKER: &str = "// here";

#[derive(Clone, Copy)]
struct File<'a> {
    name: &'a str,
    lines: &'a [&'a str],
}

/// Runs the first file. The error must have `words` in it, and must show the marked line of whichever file has one.
#[track_caller]
fn assert_files_refused(files: &[File], words: &str) {
    let folder = Folder::with(&[]);
    let mut expected_parts = Vec::new();
    for file in files {
        folder.write(file.name, file.lines.join("\n") + "\n");
        if let Some(index) = file.lines.iter().position(|line| line.ends_with(MARKER)) {
            expected_parts = vec![words.into(), format!("{}:{}", file.name, index + 1), file.lines[index].into()];
        }
    }
    assert!(!expected_parts.is_empty(), "no line is marked");

    let output = folder.run(&format!("run {} --engine sim", files[0].name));
    for part in expected_parts {
        assert!(output.refusal().contains(&part), "no `{part}` in:\n{}", output.stderr);
    }
}

#[track_caller]
fn assert_refused(name: &str, lines: &[&str], words: &str) {
    assert_files_refused(&[File { name, lines }], words);
}

#[test]
fn a_mistake_in_the_source_is_shown_on_its_line() {
    assert_refused("a.wgsl", &["enable subgroups;", WGSL_MAIN, "let x = missing; // here", "}"], "missing");
    assert_refused("a.wgsl", &[WGSL_MAIN, "let x = 1u;", "x = 2u; // here", "}"], "assignment");
    assert_refused("a.wgsl", &["override N: u32; // here", WGSL_MAIN, "let x = N;", "}"], "-D N=VALUE");
    assert_refused("a.slang", &[HLSL_MAIN, "o[0] = missing; // here", "}"], "missing");
    assert_refused("a.comp", &[GLSL_VERSION, GLSL_MAIN, "o[0] = missing; // here", "}"], "missing");
}

const INCLUDE: &str = "#include \"b.h\"";

#[test]
fn a_mistake_in_an_included_file_is_shown_in_that_file() {
    let header = File { name: "b.h", lines: &["", "float f() { return missing; } // here"] };
    let hlsl = File { name: "a.hlsl", lines: &[INCLUDE, HLSL_MAIN, "o[0] = f(); }"] };
    let glsl = File { name: "a.comp", lines: &[GLSL_VERSION, INCLUDE, GLSL_MAIN, "o[0] = f(); }"] };
    assert_files_refused(&[hlsl, header], "missing");
    assert_files_refused(&[glsl, header], "missing");
}

#[test]
fn a_mistake_after_an_include_keeps_its_line_number() {
    let glsl = File { name: "a.comp", lines: &[GLSL_VERSION, INCLUDE, GLSL_MAIN, "missing; // here", "}"] };
    assert_files_refused(&[glsl, File { name: "b.h", lines: &[""] }], "missing");
}

#[test]
fn multisampled_textures_are_refused() {
    let declaration = "@group(0) @binding(0) var image: texture_multisampled_2d<f32>;";
    let load = "let x = textureLoad(image, vec2(0), 0); // here";
    assert_refused("a.wgsl", &[declaration, WGSL_MAIN, load, "}"], "multisampled");

    let load = "o[0] = image.Load(uint2(0, 0), 0); // here";
    assert_refused("a.hlsl", &["Texture2DMS<float> image;", HLSL_MAIN, load, "}"], "multisampled");

    let load = "o[0] = texelFetch(image, ivec2(0), 0).x; // here";
    assert_refused("a.comp", &[GLSL_VERSION, "uniform sampler2DMS image;", GLSL_MAIN, load, "}"], "multisampled");
}

#[test]
fn fragment_shaders_are_refused() {
    let words = "only compute shaders";
    assert_refused("a.wgsl", &["", "@fragment fn main() -> @location(0) vec4f { return vec4f(); } // here"], words);
    assert_refused("a.hlsl", &["", "float4 main() : SV_Target { return 0; } // here"], words);
    assert_refused("a.glsl", &[GLSL_VERSION, "out vec4 c; void main() { c = gl_FragCoord; } // here"], words);
}
