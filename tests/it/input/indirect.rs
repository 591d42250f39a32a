//! Dispatches that read their counts of workgroups from a buffer.

use serde_json::{Value, json};

use super::common::{RUN, assert_contains, assert_refused};
use crate::support::Folder;

/// `plan` asks for `wanted` × 2 workgroups, and each workgroup of `mark` writes its position and the width.
const SHADER: &str = "struct State { wanted: u32, groups: array<u32, 3> }
@group(0) @binding(0) var<storage, read_write> state: State;
@group(0) @binding(1) var<storage, read_write> marks: array<u32>;
@compute @workgroup_size(1) fn plan() { state.groups = array(state.wanted, 2u, 1u); }
@compute @workgroup_size(1) fn mark(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) size: vec3u) {
    marks[id.y * 4u + id.x] += 100u * size.x + 10u * id.y + id.x;
}";

/// Plans and marks once for each of the `wanted` widths.
fn planned(wanted: &[u32], workgroups: &Value) -> Folder {
    let scenario = json!({
        "shader": "k.wgsl",
        "buffers": { "state": {}, "marks": { "count": 8 } },
        "passes": [{
            "for": { "state.wanted": wanted },
            "passes": [{ "entry": "plan" }, { "entry": "mark", "workgroups": workgroups }],
        }],
    });
    Folder::with(&[("k.wgsl", SHADER), ("s.json", &scenario.to_string())])
}

#[test]
fn both_engines_read_the_counts_that_earlier_passes_left() {
    for source in [json!({ "indirect": "state", "offset": 4 }), json!({ "indirect": "state.groups" })] {
        let folder = planned(&[3, 0, 1], &source);
        for output in [folder.run(&format!("{RUN} --json")), folder.on_lavapipe(8, "run s.json --json")] {
            let report = output.json();
            assert_eq!(report["buffers"]["marks"], json!([300 + 100, 301, 302, 0, 310 + 110, 311, 312, 0]));
            assert_eq!(report["notes"], json!(["pass 3 ran nothing, since its buffer asked for 0×2×1 workgroups"]));
        }
    }
}

#[test]
fn a_saved_trace_has_the_workgroups_that_ran() {
    let folder = planned(&[0, 3], &json!({ "indirect": "state.groups" }));
    assert_eq!(folder.run(&format!("{RUN} --workgroup 2,1 --save t.lanes")).status, 0);
    let steps = folder.run("steps t.lanes --json").json_lines();
    assert!(!steps.is_empty());
    for step in steps {
        assert_eq!((&step["pass"], &step["workgroup"]), (&json!(3), &json!([2, 1, 0])));
    }
    for view in ["flow", "dataflow", "lanes", "memory", "window"] {
        let output = folder.run(&format!("render t.lanes --view {view} -o {view}.svg"));
        assert_eq!(output.status, 0, "{}", output.stderr);
    }
}

#[test]
fn a_buffer_of_counts_needs_no_shader_to_bind_it() {
    let scenario = json!({
        "shader": "k.wgsl", "entry": "mark",
        "buffers": { "sizes": [9, 1, 1, 1], "marks": { "count": 3 } },
        "passes": [{ "set": { "sizes[1]": 2 }, "workgroups": { "indirect": "sizes[1]" } }],
    });
    let folder = Folder::with(&[("k.wgsl", SHADER), ("s.json", &scenario.to_string())]);
    assert_eq!(folder.run(&format!("{RUN} --json")).json()["buffers"]["marks"], json!([200, 201, 0]));
}

#[test]
fn a_place_that_cannot_hold_counts_is_refused() {
    for (source, cause) in [
        (json!({ "indirect": "stat" }), "did you mean `state`?"),
        (json!({ "indirect": "state", "offset": 2 }), "no multiple of 4"),
        (json!({ "indirect": "state", "offset": 8 }), "`state` has 16 bytes, too few"),
        (json!({ "indirect": "state.groups", "offset": u32::MAX - 3 }), "too few"),
        (json!({ "offset": 4 }), "`indirect` is missing"),
    ] {
        assert_refused(&planned(&[1], &source).run(RUN), &["--> s.json:", cause]);
    }
}

#[test]
fn counts_past_the_limit_are_refused_when_they_are_read() {
    let output = planned(&[u32::MAX], &json!({ "indirect": "state.groups" })).run(RUN);
    assert_contains(output.refusal(), &["pass 1 (`mark`) reads 4294967295×2×1 workgroups from `state`"]);
}
