//! Passes, and what a scenario tells its shaders.

use serde_json::{Value, json};

use super::common::{RUN, assert_refused, double_folder};
use crate::support::{Folder, Output, sections};

const TWO_ENTRY_POINTS: &str = "struct Params { add: u32, times: vec2u }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> src: array<u32>;
@group(0) @binding(2) var<storage, read_write> dst: array<u32>;
override START: u32 = 1;
@compute @workgroup_size(1) fn start(@builtin(workgroup_id) id: vec3u) {
    dst[id.y * 2u + id.x] = START + id.x + 10u * id.y;
}
@compute @workgroup_size(1) fn advance() { dst[0] = src[0] * params.times.y + params.add; }";

/// Runs a scenario on [`TWO_ENTRY_POINTS`].
fn run(mut scenario: Value) -> Output {
    scenario["shader"] = "k.wgsl".into();
    Folder::with(&[("k.wgsl", TWO_ENTRY_POINTS), ("s.json", &format!("{scenario:#}"))]).run(&format!("{RUN} --json"))
}

#[test]
fn workgroups_and_constants_are_inherited_or_given() {
    let scenario =
        |pass| json!({ "constants": { "START": 100 }, "buffers": { "dst": { "count": 4 } }, "passes": [pass] });
    let dst = |pass| run(scenario(pass)).json()["buffers"]["dst"].take();
    assert_eq!(dst(json!({ "entry": "start" })), json!([100, 0, 0, 0]));
    assert_eq!(
        dst(json!({ "entry": "start", "workgroups": [2, 2], "constants": { "START": 5 } })),
        json!([5, 6, 15, 16])
    );
}

#[test]
fn for_and_set_and_bind_make_a_ping_pong() {
    let advance = |src, dst| json!({ "entry": "advance", "bind": { "src": src, "dst": dst } });
    let report = run(json!({
        "buffers": { "a": [1], "b": [0], "params": { "times": [0, 10] } },
        "passes": [
            { "for": { "params.add": [2, 3] }, "passes": [advance("a", "b"), advance("b", "a")] },
            { "set": { "params.times.y": 100, "a[0]": 7 }, "passes": [advance("a", "b")], "for": { "params.add": 4 } },
        ],
    }));
    assert_eq!(report.json()["buffers"]["b"], json!([7 * 100 + 4]));

    let report = run(json!({
        "buffers": { "a": [1], "b": [0], "params": {} },
        "passes": [{
            "for": { "params.add": [2, 3], "params.times": [[0, 10], [0, 100]] },
            "passes": [advance("a", "b"), advance("b", "a")],
        }],
    }));
    // The first round turns 1 into 12, and that into 122.
    assert_eq!(report.json()["buffers"]["a"], json!([(122 * 100 + 3) * 100 + 3]));
}

#[test]
fn the_buffers_of_a_list_take_turns() {
    let swap = json!({ "src": ["a", "b"], "dst": ["b", "a"] });
    let three_times = json!({ "entry": "advance", "for": 3, "bind": swap });
    for (pass, a, b) in [
        (three_times.clone(), 100, 1000),
        (json!({ "for": 3, "passes": [{ "entry": "advance", "bind": swap }] }), 100, 1000),
        (json!({ "for": { "params.add": [2, 3] }, "bind": swap, "passes": [{ "entry": "advance" }] }), 123, 12),
        // The turns go on from one round of the outer loop to the next.
        (json!({ "for": { "params.add": [2, 3] }, "passes": [three_times] }), 1_222_333, 122_233),
    ] {
        let buffers = json!({ "a": [1], "b": [0], "params": { "times": [0, 10] } });
        let report = run(json!({ "buffers": buffers, "passes": [pass] })).json();
        assert_eq!([&report["buffers"]["a"], &report["buffers"]["b"]], [&json!([a]), &json!([b])]);
    }
}

#[test]
fn mistakes_in_passes_are_named() {
    for (pass, cause) in [
        (json!({}), "has 2 entry points: `start`, `advance`"),
        (json!({ "entry": "strat" }), "did you mean `start`?"),
        (json!({ "entry": "advance", "set": { "params.ad": 1 } }), "did you mean `add`?"),
        (json!({ "entry": "advance", "set": { "dst[1]": 1 } }), "past the end of `dst`"),
        (json!({ "entry": "advance", "set": { "dst[1073741823]": 1 } }), "past the"),
        (json!({ "entry": "advance", "bind": { "dts": "dst" } }), "uses no buffer `dts`"),
        (json!({ "entry": "advance", "bind": { "src": "other" } }), "the scenario has no buffer `other`"),
        (json!({ "entry": "advance", "for": { "params.add": [1, 2], "dst[0]": [1] } }), "equally long"),
        (json!({ "entry": "advance", "bind": { "src": ["dst", "dst"] } }), "no `for` repeats this pass"),
        (json!({ "entry": "advance", "for": 2, "bind": { "src": [] } }), "`src` is empty"),
        (json!({ "entry": "advance", "for": 0 }), "outside the limit"),
        (json!({ "entry": "advance", "for": u32::MAX }), "more passes than the limit"),
        (json!({ "entry": "start", "constants": { "BEGIN": 1 } }), "no shader has an override"),
        (json!({ "entry": "start", "workgroups": [0] }), "outside the limit"),
    ] {
        assert_refused(&run(json!({ "buffers": { "dst": [0] }, "passes": [pass] })), &["--> s.json:", cause]);
    }
}

#[test]
fn defines_includes_and_specialization_constants_reach_the_shader() {
    let glsl = "#version 450
        #include \"hundreds.glsl\"
        layout(constant_id = 3) const uint THOUSANDS = 0;
        layout(binding = 0) buffer Result { uint values[]; };
        void main() { values[0] = THOUSANDS * 1000 + HUNDREDS * 100 + TENS * 10 + ONES; }";
    let scenario = json!({
        "shader": "../shaders/k.comp", "include": "../shared", "defines": { "TENS": 2, "ONES": 9 },
        "passes": [{ "defines": ["ONES=1"], "constants": { "THOUSANDS": 4 } }],
    });
    let files = [
        ("shaders/k.comp", glsl),
        ("shared/hundreds.glsl", "#define HUNDREDS 3\n"),
        ("runs/s.json", &scenario.to_string()),
    ];
    let folder = Folder::with(&files);
    for (options, expected) in [("", 4321), ("-D TENS=7", 4371)] {
        let report = folder.run(&format!("run runs/s.json --engine sim --json {options}")).json();
        let buffers: Vec<&Value> = report["buffers"].as_object().unwrap().values().collect();
        assert_eq!(buffers, [&json!([expected])]);
    }
}

#[test]
fn the_scenario_sets_the_wave_size_unless_an_option_overrides_it() {
    let folder = double_folder();
    folder.write("s.json", r#"{ "shader": "k.wgsl", "wave_size": [64, 128] }"#);
    assert_eq!(folder.run(&format!("{RUN} --json")).json()["wave_size"], 64);
    assert_eq!(folder.run(&format!("{RUN} --json --wave-size 4")).json()["wave_size"], 4);
}

#[test]
fn radix_names_keys_a_shift_and_counts() {
    let shader = "struct Pair { value: f32, key: u32 }
        struct Params { shift: u32 }
        @group(0) @binding(0) var<storage> pairs: array<Pair>;
        @group(0) @binding(1) var<uniform> params: Params;
        var<workgroup> bins: array<u32, 4>;
        @compute @workgroup_size(1) fn main() { bins[(pairs[0].key >> params.shift) & 3u] += 1u; }";
    let folder = Folder::with(&[("k.wgsl", shader)]);
    let radix = json!({ "keys": "pairs", "field": "key", "bits": 2, "shift": "params.shift", "counts": "bins" });
    let run_with = |key: &str, value: Value| {
        let mut scenario = json!({ "shader": "k.wgsl", "radix": radix });
        scenario["radix"][key] = value;
        folder.write("s.json", scenario.to_string());
        folder.run(&format!("{RUN} --save t.lanes"))
    };
    assert_eq!(run_with("shift", json!(4)).status, 0);
    let description: Value = serde_json::from_slice(&sections(&folder.path("t.lanes"))[0]).unwrap();
    let saved = &description["about"]["radix"];
    assert_eq!(saved["key_offset"], 4);
    assert_eq!(saved["bits"], 2);
    assert_eq!(saved["counts"], "bins");

    assert_refused(&run_with("field", json!("value")), &["a key must be an integer"]);
    assert_refused(&run_with("bits", json!(9)), &["1 to 8 for `bits`"]);
    assert_refused(&run_with("shift", json!("params.shfit")), &["did you mean `shift`?"]);
    assert_refused(&run_with("counts", json!("histogram")), &["no pass uses a buffer `histogram`"]);
}
