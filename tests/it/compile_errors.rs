//! What cannot be compiled or run is refused by name, with file, line and source line.

use crate::support::Folder;

const WGSL_MAIN: &str = "@compute @workgroup_size(4) fn main() {";
const HLSL_MAIN: &str = "RWStructuredBuffer<float> o; [numthreads(4, 1, 1)] void main() {";
const GLSL_MAIN: &str = "layout(local_size_x = 4) in; buffer B { float o[]; }; void main() {";

/// Runs the first file. The fault is on the line that is marked `// here`.
fn check(files: &[(&str, &[&str])], words: &str) {
    let folder = Folder::with(&[]);
    files.iter().for_each(|(name, lines)| folder.write(name, lines.join("\n") + "\n"));
    let output = folder.run(&format!("run {} --engine sim", files[0].0));
    let mut lines = files.iter().flat_map(|(name, lines)| lines.iter().zip(1..).map(move |line| (name, line)));
    let (name, (text, number)) = lines.find(|(_, (text, _))| text.ends_with("// here")).unwrap();
    for wanted in [words, &format!("{name}:{number}"), text] {
        assert!(output.refusal().contains(wanted), "no `{wanted}` in:\n{}", output.stderr);
    }
}

#[test]
fn faults_in_the_source() {
    check(&[("a.wgsl", &["enable subgroups;", WGSL_MAIN, "let x = missing; // here", "}"])], "missing");
    check(&[("a.wgsl", &[WGSL_MAIN, "let x = 1u;", "x = 2u; // here", "}"])], "assignment");
    check(&[("a.wgsl", &["override N: u32; // here", "@compute @workgroup_size(N) fn main() {}"])], "-D N=VALUE");
    check(&[("a.slang", &[HLSL_MAIN, "o[0] = missing; // here", "}"])], "missing");
    check(&[("a.comp", &["#version 450", GLSL_MAIN, "o[0] = missing; // here", "}"])], "missing");
}

#[test]
fn faults_in_and_after_an_included_file() {
    let (include, faulty) = ("#include \"b.h\"", ("b.h", &["", "float f() { return missing; } // here"][..]));
    check(&[("a.hlsl", &[include, HLSL_MAIN, "o[0] = f(); }"]), faulty], "missing");
    check(&[("a.comp", &["#version 450", include, GLSL_MAIN, "o[0] = f(); }"]), faulty], "missing");
    check(&[("a.comp", &["#version 450", include, GLSL_MAIN, "missing; // here", "}"]), ("b.h", &[""])], "missing");
}

#[test]
fn textures_are_refused() {
    let wgsl = "@group(0) @binding(0) var image: texture_2d<f32>;";
    check(&[("a.wgsl", &[wgsl, WGSL_MAIN, "let x = textureLoad(image, vec2(0), 0); // here", "}"])], "textures");
    check(
        &[("a.hlsl", &["Texture2D<float> image;", HLSL_MAIN, "o[0] = image[uint2(0, 0)]; // here", "}"])],
        "textures",
    );
    let glsl = "o[0] = texelFetch(image, ivec2(0), 0).x; // here";
    check(&[("a.comp", &["#version 450", "uniform sampler2D image;", GLSL_MAIN, glsl, "}"])], "textures");
}

#[test]
fn fragment_shaders_are_refused() {
    let words = "only compute shaders";
    check(&[("a.wgsl", &["", "@fragment fn main() -> @location(0) vec4f { return vec4f(); } // here"])], words);
    check(&[("a.hlsl", &["", "float4 main() : SV_Target { return 0; } // here"])], words);
    check(&[("a.glsl", &["#version 450", "out vec4 c; void main() { c = gl_FragCoord; } // here"])], words);
}
