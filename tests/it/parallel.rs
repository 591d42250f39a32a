//! The simulator gives the same result on any number of cores.

use serde_json::{Value, json};

use crate::support::{Folder, finish};

const THREADS: u64 = 64 * 200;

/// Gives the report, once reports and traces are seen to be the same on one core and on several.
fn on_any_cores(body: &str, options: &str) -> Value {
    let kernel = format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @group(0) @binding(1) var<storage, read_write> count: atomic<u32>;
        var<workgroup> tile: array<u32, 64>;
        @compute @workgroup_size(64)
        fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) t: u32) {{
            let i = id.x; let kept = &count; {body}
        }}"
    );
    let scenario =
        json!({ "shader": "k.wgsl", "workgroups": [THREADS / 64], "buffers": { "out": { "count": THREADS } } });
    let folder = Folder::with(&[("k.wgsl", &kernel), ("s.json", &scenario.to_string())]);
    let run = |cores: &str| {
        let mut command = folder.command(&format!("run s.json --engine sim --json --save t.lanes {options}"));
        (finish(command.env("RAYON_NUM_THREADS", cores)).json(), std::fs::read(folder.path("t.lanes")).unwrap())
    };
    let alone = run("1");
    assert!(["2", "5"].into_iter().all(|cores| run(cores) == alone), "{body} {options}");
    alone.0
}

fn findings(report: &Value) -> Vec<(&str, u64)> {
    let all = report["findings"].as_array().unwrap().iter();
    all.map(|finding| (finding["kind"].as_str().unwrap(), finding["count"].as_u64().unwrap())).collect()
}

#[test]
fn workgroups_that_share_nothing() {
    let mirrored: Value = (0..THREADS).map(|i| i / 64 * 64 + 63 - i % 64).collect();
    for options in ["", "--schedule reverse --wave-size 8", "--workgroup 70..73", "--workgroup all --max-trace-mib 1"] {
        let report = on_any_cores("tile[t] = i; workgroupBarrier(); out[i] = tile[63 - t];", options);
        assert_eq!((&report["buffers"]["out"], findings(&report)), (&mirrored, vec![]));
    }
}

#[test]
fn atomics_keep_the_order_of_the_schedule() {
    let report = on_any_cores("out[i] = atomicAdd(&count, 1);", "");
    assert_eq!(report["buffers"]["out"], (0..THREADS).collect::<Value>());
}

#[test]
fn a_race_between_the_first_and_the_last_workgroup() {
    for body in
        ["if i == 5 || i == 12799 { out[0] = i; }", "if i == 12799 { out[0] = 1; } if i == 64 { out[1] = out[0]; }"]
    {
        assert_eq!(findings(&on_any_cores(body, "")), [("data-race", 1)]);
    }
}

#[test]
fn findings_are_counted_over_all_workgroups() {
    let past_the_end = on_any_cores("if t == 0 && i >= 6400 { out[i + 20000] = 1; }", "");
    assert_eq!(findings(&past_the_end), [("out-of-bounds", 100)]);
    let racing = on_any_cores("tile[t] = i; if i >= 12736 { out[i] = tile[63 - t]; }", "");
    assert_eq!(findings(&racing)[0].0, "data-race");
}

#[test]
fn a_late_workgroup_that_never_ends() {
    let report = on_any_cores("out[i] = 1; var n = 0u; while i == 9000 { n++; }", "--max-iterations 1000");
    assert_eq!(findings(&report)[0].0, "step-limit");
}
