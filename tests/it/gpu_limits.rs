//! Endless kernels, a child process that dies, and traces that do not fit.

use serde_json::{Value, json};

use crate::engines::{BOTH, GPU, PORTABLE, assert_simulator_agrees};
use crate::support::Folder;

/// `body` starts on line 4.
fn kernel(threads: u32, body: &str) -> String {
    format!(
        "@group(0) @binding(0) var<storage, read_write> o: array<u32, {threads}>;\n\
         @compute @workgroup_size({threads})\n\
         fn main(@builtin(local_invocation_index) t: u32) {{\n{body}\n}}\n"
    )
}

fn with_sound_kernel(body: &str) -> Folder {
    Folder::with(&[("a.wgsl", &kernel(20, body)), ("sound.wgsl", &kernel(2, "o[t] = t + 7;"))])
}

fn assert_sound(report: &Value) {
    assert_eq!((&report["buffers"]["o"], &report["findings"]), (&json!([7, 8]), &json!([])));
}

#[test]
fn an_endless_kernel_is_stopped_and_the_next_one_runs() {
    let bodies = [
        "var i = t; while i != 101 { i = (i + 1) % 100; }",
        "loop { workgroupBarrier(); if o[t] == 12345 { break; } }",
        "if t == 3 { for (var i = 0u; i < 5; i = (i + 1) % 4) { o[t] += subgroupAdd(i); } } workgroupBarrier();",
    ];
    for (body, machine) in bodies.iter().flat_map(|body| [BOTH[0], GPU, PORTABLE].map(|machine| (body, machine))) {
        let output = machine.run(&with_sound_kernel(body), "run a.wgsl sound.wgsl --json --max-iterations 5000");
        let [endless, sound] = output.json_lines().try_into().unwrap();
        let findings = endless["findings"].as_array().unwrap();
        assert_eq!((output.status, findings.len()), (1, 1), "{body} on {machine:?}: {findings:?}");
        assert_eq!((&findings[0]["kind"], &findings[0]["lines"]), (&json!("step-limit"), &json!([4])));
        assert!(findings[0]["message"].as_str().unwrap().contains("did not end within 5000 loop iterations"));
        assert_sound(&sound);
    }
}

#[test]
fn lavapipe_never_ends_a_loop_early_in_silence() {
    let count = |rounds: u32| format!("for (var i = 0u; i < {rounds}; i++) {{ x = x * 3 + i; }}");
    let after = |start: u32, rounds: u32| (0..rounds).fold(start, |x, i| x.wrapping_mul(3).wrapping_add(i));
    // In the second, each lane stays within the cap and the wave does not. Only the old version counts that.
    let by_turns = format!("if t % 2 == 0 {{ {} }} else {{ {} }}", count(40_000), count(40_001));
    for (body, rounds) in [(count(100_000), [100_000; 2]), (by_turns, [40_000, 40_001])] {
        let folder = with_sound_kernel(&format!("var x = t; {body} o[t] = x;"));
        let report = GPU.run(&folder, "run a.wgsl --json --max-trace-mib 1").json();
        let right: Value = (0..20).map(|t| after(t, rounds[t as usize % 2])).collect();
        let finding = &report["findings"][0];
        let told = finding["kind"] == "step-limit" && finding["mend"].as_str().unwrap().contains("lavapipe");
        assert!(told || report["buffers"]["o"] == right, "{body}: {report}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_killed_child_is_reported_and_the_next_run_works() {
    use std::process::{Command, Stdio};

    let folder = with_sound_kernel("var x = t; for (var i = 0u; i < 50000; i++) { x = x * x + i; } o[t] = x;");
    folder.write("long.json", r#"{"version": 1, "shader": "a.wgsl", "passes": [{"workgroups": [60000, 10]}]}"#);
    let mut command = folder.command("run long.json sound.wgsl --json --engine gpu --device lavapipe");
    let parent = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // Opening the device takes far less than a second of work, so by then the child is in the kernel.
    let busy_child = || {
        let mut tasks = std::fs::read_dir(format!("/proc/{}/task", parent.id())).ok()?.flatten();
        let children = |task: std::fs::DirEntry| std::fs::read_to_string(task.path().join("children")).ok();
        let child: u32 = tasks.find_map(|task| children(task)?.trim().parse().ok())?;
        let status = std::fs::read_to_string(format!("/proc/{child}/stat")).ok()?;
        let ticks: u32 = status.rsplit(") ").next()?.split(' ').nth(11)?.parse().ok()?;
        (ticks > 100).then_some(child)
    };
    let look = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        busy_child()
    };
    let child = (0..1200).find_map(look).expect("a child at work");
    assert!(Command::new("sh").args(["-c", &format!("kill -KILL {child}")]).status().unwrap().success());

    let output = parent.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(2));
    assert!(stderr.contains("the GPU process ended before it answered") && stderr.contains("SIGKILL"), "{stderr}");
    assert_sound(&serde_json::from_str(stdout.lines().last().unwrap()).unwrap());
}

#[test]
fn a_record_buffer_that_is_too_small_is_run_again() {
    // The first try has 4,096 words for each of 256 threads, and each round takes at least nine.
    let body = "var x = 0u; if t == 5 { for (var i = 0u; i < 1000; i++) { x += i; } } o[t] += x;";
    let folder = Folder::with(&[("a.wgsl", &kernel(256, body))]);
    folder.write("a.json", r#"{"version": 1, "shader": "a.wgsl", "buffers": {"o": {"fill": 1}}}"#);
    let (report, steps) = GPU.capture(&folder, "a.json");
    assert_eq!((&report["cut"], &report["buffers"]["o"][5]), (&json!(false), &json!(1 + 999 * 1000 / 2)));
    let sums: Vec<&Value> = steps.iter().filter(|step| step["name"] == "x" && step["wave"] == 0).collect();
    assert_eq!((sums.len(), &sums[1000]["values"][5]), (1001, &json!(999 * 1000 / 2)));
    assert_simulator_agrees(&folder, "a.json");
}

#[test]
fn a_cut_trace_says_so_and_the_output_is_whole() {
    let folder = with_sound_kernel("var x = t; for (var i = 0u; i < 20000; i++) { x += i; } o[t] = x;");
    for machine in BOTH {
        let report = machine.run(&folder, "run a.wgsl --json --max-trace-mib 1 --save cut.lanes").json();
        assert_eq!((&report["cut"], &report["buffers"]["o"][19]), (&json!(true), &json!(19 + 19_999 * 10_000)));
        assert!(report["step_count"].as_u64().unwrap() > 1000, "{report}");
        for command in ["run cut.lanes", "steps cut.lanes --line 3", "diff cut.lanes cut.lanes"] {
            assert!(folder.run(command).stdout.contains("the trace is cut after"), "{command} on {machine:?}");
        }
    }
}

/// The records take about 100 MiB, and workgroups of 20 threads share their bands.
#[test]
fn records_that_come_back_in_several_batches() {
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
    assert!(trace.cut().is_none() && stored == sums);
}
