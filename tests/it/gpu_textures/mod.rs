//! Textures, storage images and samplers, on both engines. The expected values are worked out by hand.

mod files;
mod random;

use serde_json::{Value, json};

use crate::engines::{BOTH, PORTABLE, assert_simulator_agrees};
use crate::support::Folder;

/// Four texels in two rows. Halfway between them all lies 0.375.
const SQUARE: [f64; 4] = [0.0, 0.25, 0.5, 0.75];

const WGSL_SAMPLE: &str = "
    @group(0) @binding(0) var picture: texture_2d<f32>;
    @group(0) @binding(1) var state: sampler;
    @group(0) @binding(2) var<storage, read_write> o: array<f32, 4>;
    @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
        o[t] = textureSampleLevel(picture, state, vec2(0.25 * f32(t + 1), 0.5), 0).x;
    }";
const HLSL_SAMPLE: &str = "
    Texture2D<float> picture : register(t0);
    SamplerState state : register(s0);
    RWStructuredBuffer<float> o : register(u0);
    float look_up(Texture2D<float> from, SamplerState with, float x) {
        return from.SampleLevel(with, float2(x, 0.5), 0);
    }
    [numthreads(4, 1, 1)] void main(uint t : SV_GroupIndex) { o[t] = look_up(picture, state, 0.25 * (t + 1)); }";

/// A kernel of four threads, in which `body` sees the thread's index as `t` and a buffer of floats as `o`.
fn glsl(declarations: &str, body: &str) -> String {
    format!(
        "#version 450
        {declarations}
        layout(local_size_x = 4) in;
        layout(set = 1, binding = 0) buffer O {{ float o[4]; }};
        void main() {{ int t = int(gl_LocalInvocationIndex); {body} }}"
    )
}

fn square() -> Value {
    json!({ "size": [2, 2], "format": "r32float", "data": SQUARE })
}

fn assert_passes(file: &str, shader: &str, scenario: Value) -> Folder {
    let folder = Folder::with_scenario(file, shader, scenario);
    for machine in BOTH {
        machine.passes(&folder, "s.json");
    }
    folder
}

#[test]
fn every_language_samples_between_texels() {
    let separate = glsl(
        "layout(binding = 0) uniform texture2D picture; layout(binding = 1) uniform sampler state;",
        "o[t] = textureLod(sampler2D(picture, state), vec2(0.25 * (t + 1), 0.5), 0).x;",
    );
    let given = json!({
        "buffers": { "picture": square(), "state": { "filter": "linear", "address": "repeat" } },
        "expect": { "o": [0.25, 0.375, 0.5, 0.375] },
    });
    for (file, shader) in
        [("k.wgsl", WGSL_SAMPLE), ("k.comp", &separate), ("k.hlsl", HLSL_SAMPLE), ("k.slang", HLSL_SAMPLE)]
    {
        let folder = Folder::with_scenario(file, shader, given.clone());
        for machine in BOTH {
            let steps = machine.passes(&folder, "s.json");
            let loads = steps.iter().filter(|step| step["name"].as_str().unwrap().starts_with("picture"));
            assert_eq!(loads.count(), 4, "{file}: each of the four texels is a step");
        }
        assert_eq!(folder.run("run last.lanes --json").json()["reference"], "untouched", "{file}");
        assert_simulator_agrees(&folder, "s.json");
    }
    PORTABLE.passes(&Folder::with_scenario("k.wgsl", WGSL_SAMPLE, given), "s.json");
}

#[test]
fn a_combined_sampler_takes_its_state_from_the_texture() {
    let shader =
        glsl("layout(binding = 0) uniform sampler2D picture;", "o[t] = texture(picture, vec2(t - 0.75, 0.9)).x;");
    let mut picture = square();
    picture["filter"] = "nearest".into();
    picture["address"] = "border".into();
    picture["border"] = "white".into();
    assert_passes("k.comp", &shader, json!({ "buffers": { "picture": picture }, "expect": { "o": [1, 0.5, 1, 1] } }));
}

#[test]
fn a_comparison_is_filtered_after_it_is_made() {
    let shader = glsl(
        "layout(binding = 0) uniform sampler2DShadow depth;",
        "o[t] = textureLod(depth, vec3(0.5, 0.5, 0.25 * t + 0.1), 0);",
    );
    let given = json!({ "buffers": { "depth": square() }, "expect": { "o": [0.75, 0.5, 0.25, 0] } });
    assert_passes("k.comp", &shader, given);
}

#[test]
fn queries_give_the_size_of_each_level() {
    let shader = glsl(
        "layout(binding = 0) uniform sampler2DArray layers; layout(binding = 1, r32f) uniform image3D volume;",
        "ivec3 size = textureSize(layers, t % 3);
        o[t] = t < 3 ? size.x * 100 + size.y * 10 + size.z : textureQueryLevels(layers) * 10 + imageSize(volume).z;",
    );
    let given = json!({
        "buffers": { "layers": { "size": [7, 2, 5], "mip_levels": 3 }, "volume": { "size": [1, 2, 6] } },
        "expect": { "o": [725, 315, 115, 36] },
    });
    assert_passes("k.comp", &shader, given);
}

#[test]
fn passes_fill_a_mip_chain_level_by_level() {
    let shader = "
        @group(0) @binding(0) var finer: texture_2d<u32>;
        @group(0) @binding(1) var coarser: texture_storage_2d<r32uint, write>;
        @compute @workgroup_size(2, 2) fn main(@builtin(global_invocation_id) at: vec3u) {
            if any(at.xy >= textureDimensions(coarser)) { return; }
            let sum = textureLoad(finer, at.xy * 2, 0) + textureLoad(finer, at.xy * 2 + 1, 0);
            textureStore(coarser, at.xy, sum);
        }";
    let bind = json!({ "finer": ["chain.mip0", "chain.mip1"], "coarser": ["chain.mip1", "chain.mip2"] });
    let given = json!({
        "buffers": { "chain": { "size": [4, 4], "mip_levels": 3, "iota": true } },
        "passes": [{ "for": 2, "bind": bind }],
        "expect": { "chain": { "mip1": [5, 9, 21, 25], "mip2": [30] } },
    });
    let folder = assert_passes("k.wgsl", shader, given);
    assert_eq!(folder.run("run last.lanes --json").json()["reference"], "untouched");
}

#[test]
fn atomics_count_in_an_image() {
    let shader =
        glsl("layout(binding = 0, r32ui) uniform uimage2D bins;", "imageAtomicAdd(bins, ivec2(t / 3, 1), t + 1);");
    let given =
        json!({ "buffers": { "bins": { "size": [2, 2], "fill": 10 } }, "expect": { "bins": [10, 10, 16, 14] } });
    assert_passes("k.comp", &shader, given);
}

#[test]
fn a_store_rounds_to_the_format_before_it_is_read_again() {
    let shader = glsl(
        "layout(binding = 0, rgba8) uniform image1D line;",
        "imageStore(line, t, vec4(0.41 * t - 0.1)); o[t] = imageLoad(line, t).g * 255;",
    );
    assert_passes(
        "k.comp",
        &shader,
        json!({ "buffers": { "line": { "size": 4 } }, "expect": { "o": [0, 79, 184, 255] } }),
    );
}

#[test]
fn a_store_of_half_floats_has_subnormals_and_overflows() {
    let shader = glsl(
        "layout(binding = 0, r16f) uniform image1D line;",
        "imageStore(line, t, vec4(o[t])); o[t] = imageLoad(line, t).x * (t == 0 ? 16777216 : 1);",
    );
    let buffers = json!({ "line": { "size": 4 }, "o": [1.9e-7, -1.2501, 65510, "-inf"] });
    assert_passes("k.comp", &shader, json!({ "buffers": buffers, "expect": { "o": [3, -1.25, 65504, "-inf"] } }));
}

#[test]
fn an_array_of_descriptors_has_an_entry_for_each_element() {
    let shader = glsl(
        "#extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 0) uniform sampler2D pictures[];
        layout(binding = 1) buffer Part { float items[]; } parts[2];",
        "o[t] = texelFetch(pictures[nonuniformEXT(t % 3)], ivec2(0), 0).x + parts[nonuniformEXT(t / 2)].items[t % 2];",
    );
    let texel = |value| json!({ "size": [1, 1], "format": "r32float", "data": [value] });
    let mut given = json!({
        "buffers": {
            "pictures[0]": texel(1), "pictures[1]": texel(2), "pictures[2]": texel(3),
            "parts[0]": [10, 20], "parts[1]": [30, 40],
        },
        "expect": { "o": [11, 22, 33, 41] },
    });
    assert_passes("k.comp", &shader, given.clone());

    given["buffers"].as_object_mut().unwrap().remove("pictures[2]");
    let folder = Folder::with_scenario("k.comp", &shader, given);
    for machine in BOTH {
        let finding = &machine.record(&folder, "s.json").report["findings"][0];
        assert!(finding.to_string().contains("descriptor 2 is out of bounds: `pictures` has 2 elements"), "{finding}");
    }
}

#[test]
fn races_and_bounds_are_checked_texel_by_texel() {
    let declaration = "layout(binding = 0, r32f) uniform image2D picture;";
    for (position, kind) in
        [("t % 2, t / 2", None), ("t % 2, 0", Some("lockstep-race")), ("t, 0", Some("out-of-bounds"))]
    {
        let shader = glsl(declaration, &format!("imageStore(picture, ivec2({position}), vec4(t));"));
        let folder = Folder::with_scenario("k.comp", &shader, json!({ "buffers": { "picture": square() } }));
        for machine in BOTH {
            let report = machine.record(&folder, "s.json").report;
            assert_eq!(report["findings"][0]["kind"].as_str(), kind, "{position} on {machine:?}: {report}");
            assert_eq!(report.to_string().contains("the texture is 2×2"), kind == Some("out-of-bounds"));
        }
    }
}

#[test]
fn a_cube_map_is_refused_with_its_line() {
    let shader = glsl("layout(binding = 0) uniform samplerCube sky;", "o[t] = textureLod(sky, vec3(1), 0).x;");
    let output = Folder::with(&[("k.comp", &shader)]).run("run k.comp --engine sim");
    assert!(
        output.refusal().contains("`sky` is a cube map") && output.stderr.contains("k.comp:5"),
        "{}",
        output.stderr
    );
}

#[test]
fn a_mistake_in_an_entry_names_its_cause() {
    for (picture, message) in [
        (json!([1, 2, 3, 4]), "its values do not tell its size"),
        (json!({ "size": [1, 1], "format": "rgba8unorm", "data": [255, 0, 0, 255] }), "does not fit rgba8unorm"),
        (json!({ "size": [2, 2], "format": "rgba8unrom" }), "rgba8unorm"),
        (json!({ "size": [2, 2], "format": "r32uint" }), "is declared to hold `f32`"),
        (json!({ "size": [2, 2, 2] }), "whose size is 2 numbers"),
        (json!({ "size": [2, 2], "mip_levels": 3 }), "has 1 to 2 mip levels"),
        (json!({ "size": [0, 2] }), "1 to 65536"),
        (json!({ "size": [65536, 65536] }), "limit"),
    ] {
        let folder = Folder::with_scenario("k.wgsl", WGSL_SAMPLE, json!({ "buffers": { "picture": picture } }));
        let output = folder.run("run s.json --engine sim");
        assert!(output.refusal().contains(message) && output.stderr.contains("s.json:1"), "{}", output.stderr);
    }
}

/// Every number in a value, in order.
fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        number => vec![number.as_f64().unwrap_or_else(|| panic!("{number} is not a number"))],
    }
}
