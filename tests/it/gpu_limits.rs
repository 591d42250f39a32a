//! Lanescope survives endless kernels, a worker that dies, and traces that do not fit.

use serde_json::{Value, json};

use crate::engines::{BOTH, GPU, PORTABLE, Recorded, SIMULATOR, assert_simulator_agrees};
use crate::support::Folder;

/// A kernel in which `body` starts on line 4, and sees the thread's index as `t` and the buffer as `o`.
fn kernel(threads: u32, body: &str) -> String {
    format!(
        "@group(0) @binding(0) var<storage, read_write> o: array<u32, {threads}>;\n\
         @compute @workgroup_size({threads})\n\
         fn main(@builtin(local_invocation_index) t: u32) {{\n{body}\n}}\n"
    )
}

/// A folder in which `a.wgsl` runs `body` on 20 threads, and `next.wgsl` is a harmless kernel to run after it.
fn folder_with(body: &str) -> Folder {
    Folder::with(&[("a.wgsl", &kernel(20, body)), ("next.wgsl", &kernel(2, "o[t] = t + 7;"))])
}

fn assert_next_kernel_ran(report: &Value) {
    assert_eq!(report["buffers"]["o"], json!([7, 8]));
    assert_eq!(report["findings"], json!([]));
}

#[test]
fn an_endless_kernel_is_stopped_and_the_next_one_runs() {
    let bodies = [
        "var i = t; while i != 101 { i = (i + 1) % 100; }",
        "loop { workgroupBarrier(); if o[t] == 12345 { break; } }",
        "if t == 3 { for (var i = 0u; i < 5; i = (i + 1) % 4) { o[t] += subgroupAdd(i); } } workgroupBarrier();",
    ];
    for body in bodies {
        for machine in [SIMULATOR, GPU, PORTABLE] {
            let output = machine.run(&folder_with(body), "run a.wgsl next.wgsl --json --max-iterations 5000");
            let [endless, next] = output.json_lines().try_into().unwrap();
            assert_eq!(output.status, 1, "{body} on {machine:?}");
            let [finding] = endless["findings"].as_array().unwrap().as_slice() else {
                panic!("{body} on {machine:?}: {}", endless["findings"]);
            };
            assert_eq!(finding["kind"], "step-limit");
            assert_eq!(finding["lines"], json!([4]));
            assert!(finding["message"].as_str().unwrap().contains("did not end within 5000 loop iterations"));
            assert_next_kernel_ran(&next);
        }
    }
}

#[test]
fn lavapipe_never_ends_a_loop_early_in_silence() {
    let count = |rounds: u32| format!("for (var i = 0u; i < {rounds}; i++) {{ x = x * 3 + i; }}");
    let after = |start: u32, rounds: u32| (0..rounds).fold(start, |x, i| x.wrapping_mul(3).wrapping_add(i));
    // Here each lane stays within lavapipe's cap, but the wave does not. Only old versions count for the whole wave.
    let by_turns = format!("if t % 2 == 0 {{ {} }} else {{ {} }}", count(40_000), count(40_001));
    for (body, rounds) in [(count(100_000), [100_000; 2]), (by_turns, [40_000, 40_001])] {
        let folder = folder_with(&format!("var x = t; {body} o[t] = x;"));
        let report = GPU.run(&folder, "run a.wgsl --json --max-trace-mib 1").json();
        let expected: Value = (0..20).map(|t| after(t, rounds[t as usize % 2])).collect();
        let finding = &report["findings"][0];
        let is_reported = finding["kind"] == "step-limit" && finding["mend"].as_str().unwrap().contains("lavapipe");
        assert!(is_reported || report["buffers"]["o"] == expected, "{body}: {report}");
    }
}

/// The id of a child of `parent` that has had more than a second of CPU time, if there is one.
#[cfg(target_os = "linux")]
fn busy_child(parent: u32) -> Option<u32> {
    const TICKS_PER_SECOND: u32 = 100;
    /// The position of `utime` among the fields of `stat` that follow the name of the program.
    const USER_TICKS_FIELD: usize = 11;

    let mut threads = std::fs::read_dir(format!("/proc/{parent}/task")).ok()?.flatten();
    let only_child =
        |thread: std::fs::DirEntry| std::fs::read_to_string(thread.path().join("children")).ok()?.trim().parse().ok();
    let child: u32 = threads.find_map(only_child)?;
    let stat = std::fs::read_to_string(format!("/proc/{child}/stat")).ok()?;
    let (_, fields) = stat.rsplit_once(") ")?;
    let ticks: u32 = fields.split(' ').nth(USER_TICKS_FIELD)?.parse().ok()?;
    (ticks > TICKS_PER_SECOND).then_some(child)
}

/// Waits until the worker is in a kernel. Opening the device takes far less than a second of CPU time.
#[cfg(target_os = "linux")]
fn wait_for_busy_child(parent: u32) -> u32 {
    for _ in 0..1200 {
        if let Some(child) = busy_child(parent) {
            return child;
        }
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    panic!("no child got to work");
}

#[cfg(target_os = "linux")]
#[test]
fn a_killed_worker_is_reported_and_the_next_run_works() {
    use std::process::{Command, Stdio};

    let folder = folder_with("var x = t; for (var i = 0u; i < 50000; i++) { x = x * x + i; } o[t] = x;");
    folder.write("long.json", r#"{"version": 1, "shader": "a.wgsl", "passes": [{"workgroups": [60000, 10]}]}"#);
    let mut command = folder.command("run long.json next.wgsl --json --engine gpu --device lavapipe");
    let parent = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let child = wait_for_busy_child(parent.id());
    assert!(Command::new("sh").args(["-c", &format!("kill -KILL {child}")]).status().unwrap().success());

    let output = parent.wait_with_output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(stderr.contains("the GPU process ended before it answered") && stderr.contains("SIGKILL"), "{stderr}");
    assert_next_kernel_ran(&serde_json::from_str(stdout.lines().last().unwrap()).unwrap());
}

#[test]
fn a_record_buffer_that_is_too_small_is_run_again() {
    // The first attempt has 4,096 words for each of 256 threads, and each iteration takes at least nine.
    let body = "var x = 0u; if t == 5 { for (var i = 0u; i < 1000; i++) { x += i; } } o[t] += x;";
    let folder = Folder::with(&[("a.wgsl", &kernel(256, body))]);
    folder.write("a.json", r#"{"version": 1, "shader": "a.wgsl", "buffers": {"o": {"fill": 1}}}"#);
    let Recorded { report, steps } = GPU.record(&folder, "a.json");
    assert_eq!(report["cut"], json!(false));
    assert_eq!(report["buffers"]["o"][5], json!(1 + 999 * 1000 / 2));
    let sums: Vec<&Value> = steps.iter().filter(|step| step["name"] == "x" && step["wave"] == 0).collect();
    assert_eq!(sums.len(), 1001);
    assert_eq!(sums[1000]["values"][5], json!(999 * 1000 / 2));
    assert_simulator_agrees(&folder, "a.json");
}

#[test]
fn a_cut_trace_says_so_and_the_output_is_whole() {
    let folder = folder_with("var x = t; for (var i = 0u; i < 20000; i++) { x += i; } o[t] = x;");
    for machine in BOTH {
        let report = machine.run(&folder, "run a.wgsl --json --max-trace-mib 1 --save cut.lanes").json();
        assert_eq!(report["cut"], json!(true));
        assert_eq!(report["buffers"]["o"][19], json!(19 + 19_999 * 10_000));
        assert!(report["step_count"].as_u64().unwrap() > 1000, "{report}");
        for command in ["run cut.lanes", "steps cut.lanes --line 3", "diff cut.lanes cut.lanes"] {
            assert!(folder.run(command).stdout.contains("the trace is cut after"), "{command} on {machine:?}");
        }
    }
}

/// The records take about 100 MiB. A workgroup has 20 threads, so most bands hold the streams of two workgroups.
#[test]
fn records_that_come_back_in_several_batches_are_all_decoded() {
    let shader = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(20) fn main(@builtin(global_invocation_id) id: vec3u) {
            var sum = id.x;
            for (var i = 0u; i < 300; i++) { sum += i; }
            out[id.x] = sum;
        }";
    let folder = Folder::with(&[("k.wgsl", shader), ("s.json", r#"{ "shader": "k.wgsl", "workgroups": 350 }"#)]);
    assert_eq!(folder.on_lavapipe(8, "run s.json --workgroup all --save t.lanes").status, 0);
    let trace = lanescope::Trace::open(folder.path("t.lanes")).unwrap();
    let stores = trace.steps().filter(|step| step.kind() == "store");
    let stored: Vec<_> = stores.flat_map(|step| (0..8).filter_map(move |lane| step.values(lane))).flatten().collect();
    let sums: Vec<_> = (0..7000).map(|thread| lanescope::Value::Integer(thread + 299 * 300 / 2)).collect();
    assert_eq!(trace.cut(), None);
    assert!(stored == sums);
}

/// On lavapipe, a small pass runs its probes in every workgroup, and a large one only in those that are recorded.
#[test]
fn workgroups_that_are_not_recorded_leave_no_steps_however_long_they_run() {
    let shader = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) {
            var sum = id.x;
            for (var i = 0u; i < select(2000u, 3u, id.x / 16 == 1); i++) { sum += i; }
            out[id.x] = sum;
        }";
    for (workgroups, path) in [(6, "native"), (6, "portable"), (600, "native")] {
        let scenario = json!({ "shader": "k.wgsl", "workgroups": workgroups }).to_string();
        let folder = Folder::with(&[("k.wgsl", shader), ("s.json", &scenario)]);
        let command = format!("run s.json --workgroup 2..4 --gpu-path {path} --save t.lanes");
        assert_eq!(folder.on_lavapipe(8, &command).status, 0);
        let trace = lanescope::Trace::open(folder.path("t.lanes")).unwrap();
        let stores = trace.steps().filter(|step| step.kind() == "store");
        let stored: Vec<_> =
            stores.flat_map(|step| (0..8).filter_map(move |lane| step.values(lane))).flatten().collect();
        assert_eq!(stored, (16..32).map(|thread| lanescope::Value::Integer(thread + 3)).collect::<Vec<_>>());
        assert_eq!(trace.cut(), None);
    }
}
