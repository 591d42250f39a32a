//! The inputs that a bare shader gets, and the findings that rest on them.

use serde_json::{Value, json};

use super::common::{RUN, assert_contains};
use crate::support::Folder;

/// A shader with a uniform `p` that has these fields, and the buffers `a` and `out`. `id` is the thread's position.
fn shader(fields: &str, size: &str, body: &str) -> Folder {
    let wgsl = format!(
        "struct Params {{ {fields} }}
        @group(0) @binding(0) var<uniform> p: Params;
        @group(0) @binding(1) var<storage> a: array<u32>;
        @group(0) @binding(2) var<storage, read_write> out: array<u32>;
        var<workgroup> tile: array<u32, 64>;
        @compute @workgroup_size({size}) fn main(@builtin(global_invocation_id) id: vec3u) {{
            {body}
        }}"
    );
    Folder::with(&[("k.wgsl", &wgsl)])
}

fn run_bare(folder: &Folder) -> Value {
    folder.run("run k.wgsl --engine sim --json").json()
}

/// The report of a bare shader, which must have no finding, and the buffers of the scenario that `new` writes for it.
/// That scenario must give the same output.
#[track_caller]
fn fitted(folder: &Folder) -> (Value, Value) {
    let report = run_bare(folder);
    assert_eq!(report["findings"], json!([]));
    let printed = folder.run("new k.wgsl").stdout;
    folder.write("s.json", &printed);
    assert_eq!(folder.run(&format!("{RUN} --json")).json()["buffers"], report["buffers"]);
    (report, serde_json::from_str::<Value>(&printed).unwrap()["buffers"].take())
}

const ROW_SUMS: &str = "if id.x >= p.q { return; }
    var sum = 0u;
    for (var k = 0u; k < p.r; k++) { sum += a[p.s + id.x * p.t + k] << p.u; }
    out[id.x] = sum;";

#[test]
fn a_parameter_gets_a_value_from_its_use() {
    let (report, buffers) = fitted(&shader("q: u32, r: u32, s: u32, t: u32, u: u32", "4", ROW_SUMS));
    assert_eq!(buffers["p"]["data"], json!({ "q": 4, "r": 4, "s": 0, "t": 4, "u": 0 }));
    assert_eq!(buffers["a"], json!({ "iota": 1, "count": 16 }));
    let sums: Vec<u32> = (0..4).map(|row| (1..=4).map(|column| 4 * row + column).sum()).collect();
    assert_eq!(report["buffers"]["out"], json!(sums));
    assert_contains(
        &report["notes"].to_string(),
        &["q = 4, r = 4, s = 0", "16 elements, as far as the kernel reaches"],
    );
}

#[test]
fn a_scenario_that_leaves_a_uniform_out_has_the_number_of_threads_in_it() {
    let folder = shader("q: u32, s: u32", "4", "out[id.x] = p.q + a[p.s + id.x];");
    folder.write("s.json", r#"{ "shader": "k.wgsl" }"#);
    let report = folder.run(&format!("{RUN} --json")).json();
    assert_eq!(report["buffers"]["out"], json!([4, 4, 4, 4]));
    let inputs = json!([{ "part": "contents", "name": "p.s" }, { "part": "length", "name": "a" }]);
    assert_eq!(report["findings"][0]["made_up_inputs"], inputs);
}

#[test]
fn the_sizes_of_a_picture_are_those_of_the_workgroup() {
    let body = "let params = p;
        if any(id.xy >= params.extent) { return; }
        out[id.y * params.extent.x + id.x] = u32((params.turn * vec2f(id.xy)).y);";
    let (report, buffers) = fitted(&shader("extent: vec2u, turn: mat2x2f", "4, 2", body));
    assert_eq!(buffers["p"]["data"], json!({ "extent": [4, 2], "turn": [[1, 0], [0, 1]] }));
    assert_eq!(report["buffers"]["out"], json!([0, 0, 0, 0, 1, 1, 1, 1]));
}

#[test]
fn the_first_dimension_of_a_tensor_holds_all_the_work() {
    let body = "let plane = id.x / (p.d0 * p.d1 * p.d2);
        let row = id.x / p.d0 % p.d1;
        out[id.x] = a[p.first + plane * p.stride2 + row * p.stride1 + id.x % p.d0 * p.stride0];";
    let fields = "d0: u32, d1: u32, d2: u32, first: u32, stride0: u32, stride1: u32, stride2: u32";
    let (report, _) = fitted(&shader(fields, "8", body));
    assert_eq!(report["buffers"]["out"], json!([1, 2, 3, 4, 5, 6, 7, 8]));
}

#[test]
fn a_count_of_blocks_is_not_zero_and_neither_is_a_step() {
    for (first, expected) in [("0u", json!([256, 0])), ("id.x", json!([256, 512]))] {
        let body = format!(
            "for (var block = {first}; block < p.q / 256u; block += p.r) {{
                if block == id.x {{ out[block] = a[block * 256u + 255u]; }}
            }}"
        );
        let (report, _) = fitted(&shader("q: u32, r: u32", "2", &body));
        assert_eq!(report["buffers"]["out"], expected);
    }
}

#[test]
fn nested_loops_are_made_short() {
    let body = "var count = 0u;
        for (var i = 0u; i < p.q; i++) { for (var j = 0u; j < p.r; j++) { for (var k = 0u; k < p.s; k++) { count++; } } }
        out[id.x] = count;";
    let (report, buffers) = fitted(&shader("q: u32, r: u32, s: u32", "128", body));
    let product: u64 =
        buffers["p"]["data"].as_object().unwrap().values().map(|count| count.as_u64().unwrap()).product();
    assert!((8..=4096).contains(&product), "{product}");
    assert_eq!(report["buffers"]["out"][127], product);
}

#[test]
fn values_that_index_a_fixed_array_start_from_zero() {
    let (report, buffers) = fitted(&shader("q: u32", "64", "tile[a[id.x]] = id.x; out[id.x] = tile[id.x];"));
    assert_eq!(buffers["a"]["iota"], 0);
    assert_eq!(report["buffers"]["out"], json!((0..64).collect::<Vec<_>>()));
}

#[test]
fn both_engines_get_the_same_inputs() {
    let folder = shader("q: u32, r: u32, s: u32, t: u32, u: u32", "4", ROW_SUMS);
    assert_eq!(folder.on_lavapipe(8, "run k.wgsl --json").json()["buffers"], run_bare(&folder)["buffers"]);
}

#[test]
fn a_race_is_not_hidden_and_names_only_the_inputs_that_steer_it() {
    let body = "tile[id.x] = a[id.x] + p.bias;
        if id.x < p.count { out[id.x] = tile[63u - id.x]; }";
    let folder = shader("count: u32, bias: u32", "64", body);
    let report = run_bare(&folder);
    assert_eq!(report["findings"][0]["kind"], "data-race");
    assert_eq!(report["findings"][0]["made_up_inputs"], json!([{ "part": "contents", "name": "p.count" }]));

    let note = "= note: this rests on made-up inputs: `p.count`";
    assert_contains(&folder.run("run k.wgsl --engine sim --save t.lanes").stdout, &[note]);
    assert_contains(&folder.run("run t.lanes").stdout, &[note]);

    // A value that the scenario gives or sets is not made up.
    for keys in [r#""buffers": { "p": [64, 0] }"#, r#""passes": [{ "set": { "p.count": 64 } }]"#] {
        folder.write("s.json", format!(r#"{{ "shader": "k.wgsl", {keys} }}"#));
        assert_eq!(folder.run(&format!("{RUN} --json")).json()["findings"][0]["made_up_inputs"], json!([]));
    }
}

#[test]
fn a_fault_that_no_input_steers_is_not_marked() {
    for fault in ["tile[id.x + 1u] = a[id.x];", "tile[id.x] = a[id.x - 1u];"] {
        let body = format!("if p.count > 0u {{ out[id.x] = a[id.x]; }}\n{fault}");
        let report = run_bare(&shader("count: u32", "64", &body));
        assert_eq!(report["findings"][0]["kind"], "out-of-bounds");
        assert_eq!(report["findings"][0]["made_up_inputs"], json!([]));
    }
}

#[test]
fn a_loop_that_no_input_ends_names_what_it_waits_for() {
    let body = "var x = 0u;\nwhile x * 0u != p.wanted + 77777u { x++; workgroupBarrier(); }\nout[0] = x;";
    let folder = shader("wanted: u32", "256", body);
    assert_contains(&run_bare(&folder)["notes"].to_string(), &["each thread gets only"]);
    let report = folder.run("run k.wgsl --engine sim --json --max-iterations 100").json();
    assert_contains(&report["findings"][0]["headline"].to_string(), &["within 100 loop iterations"]);
    assert_eq!(report["findings"][0]["kind"], "step-limit");
    assert_eq!(report["findings"][0]["made_up_inputs"], json!([{ "part": "contents", "name": "p.wanted" }]));
}

#[test]
fn a_workgroup_gets_the_size_of_the_constant_that_shares_its_id() {
    let glsl = "#version 450
        layout(constant_id = 0) const uint BLOCK = 4;
        layout(local_size_x_id = 0) in;
        layout(binding = 0) writeonly buffer Results { uint results[]; };
        void main() { results[gl_LocalInvocationID.x] = BLOCK; }";
    let folder = Folder::with(&[("k.comp", glsl)]);
    folder.write("s.json", folder.run("new k.comp").stdout);
    for file in ["k.comp", "s.json"] {
        let report = folder.run(&format!("run {file} --engine sim --json")).json();
        assert_eq!(report["buffers"]["results"], json!([4, 4, 4, 4]));
    }
}

#[test]
fn a_read_past_the_edge_of_a_made_up_texture_rests_on_its_size() {
    let wgsl = "@group(0) @binding(0) var photo: texture_2d<f32>;
        @group(0) @binding(1) var<storage, read_write> out: array<vec4f>;
        @compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
            out[id.x] = textureLoad(photo, vec2(2u * id.x, 0u), 0);
        }";
    let report = run_bare(&Folder::with(&[("k.wgsl", wgsl)]));
    assert_eq!(report["findings"][0]["made_up_inputs"], json!([{ "part": "length", "name": "photo" }]));
}

#[test]
fn the_components_of_glsl_built_ins_are_followed() {
    let glsl = "#version 450
        layout(local_size_x = 4, local_size_y = 2) in;
        layout(push_constant) uniform Params { uint q, r, s; } p;
        layout(binding = 0) writeonly buffer Results { uint results[]; };
        void main() {
            if (gl_GlobalInvocationID.x < p.q && gl_GlobalInvocationID.y < p.r && gl_WorkGroupID.z < p.s) {
                results[gl_LocalInvocationIndex] = 1;
            }
        }";
    let scenario: Value = serde_json::from_str(&Folder::with(&[("k.comp", glsl)]).run("new k.comp").stdout).unwrap();
    assert_eq!(scenario["buffers"]["p"]["data"], json!({ "q": 4, "r": 2, "s": 1 }));
}
