//! Past a limit the refusal is quick, and names the option that raises it.

use serde_json::json;

use super::common::{DOUBLE, RUN, assert_refused, double_folder};
use crate::support::Folder;

/// Asserts that the command is refused within 700 MB of address space and 5 s of CPU time.
#[cfg(unix)]
#[track_caller]
fn assert_refused_cheaply(folder: &Folder, arguments: &str, cause: &str) {
    let mut command = super::common::after_shell_setup(folder, "ulimit -v 700000; ulimit -t 5", arguments);
    assert_refused(&crate::support::finish(&mut command), &[cause]);
}

/// Makes a file of 4 GiB that takes no space on the disk.
#[cfg(unix)]
fn write_huge_file(folder: &Folder, name: &str) {
    std::fs::File::create(folder.path(name)).unwrap().set_len(4 << 30).unwrap();
}

fn kernel(declarations: &str, body: &str) -> String {
    let buffer = "@group(0) @binding(0) var<storage, read_write> b: array<u32, 2>;";
    format!("{declarations}\n{buffer}\n@compute @workgroup_size(1) fn main() {{ {body} }}")
}

/// Declares `S1` to `S{depth}`, each of which contains the one before.
fn nested_structs(depth: usize) -> String {
    let mut text = String::from("struct S1 { a: u32 }");
    for level in 2..=depth {
        text += &format!("struct S{level} {{ a: S{} }}", level - 1);
    }
    text
}

/// Declares `f0` to `f{depth}`, each of which calls the one before `times` times.
fn nested_calls(depth: usize, times: usize) -> String {
    let mut text = String::from("fn f0() {}");
    for level in 1..=depth {
        let body = format!("f{}();", level - 1).repeat(times);
        text += &format!("fn f{level}() {{ {body} }}");
    }
    text
}

#[cfg(unix)]
#[test]
fn large_scenarios_are_refused_with_little_time_and_memory() {
    let folder = double_folder();
    let rounds = format!(r#""for": {{ "items[0]": {:?} }}"#, [0; 100]);
    let nested = format!(r#""passes": [{{ {rounds}, "passes": [{{ {rounds}, "passes": [{{ {rounds} }}] }}] }}]"#);
    for name in ["big.bin", "big.csv"] {
        write_huge_file(&folder, name);
    }
    for (keys, cause) in [
        (r#""buffers": { "items": { "count": 4000000000 } }"#, "limit of 2 GiB for one buffer"),
        (r#""buffers": { "items": { "iota": 1, "count": 400000000 } }"#, "--max-buffer-mib raises it"),
        (r#""buffers": { "items": { "file": "big.bin" } }"#, "--max-buffer-mib raises it"),
        (r#""buffers": { "items": { "file": "big.csv" } }"#, "--max-file-mib raises it"),
        (r#""expect": { "sums": { "iota": 1, "count": 200000000 } }"#, "more is expected of `sums`"),
        (r#""workgroups": 65536"#, "limit of 1 to 65535"),
        (r#""workgroups": [65535, 65535]"#, "limit of 4194304 workgroups"),
        (&nested, "more passes than the limit of 10000"),
        (&format!(r#""about": {}"#, "[".repeat(100_000)), "nesting"),
    ] {
        folder.write("s.json", format!(r#"{{ "shader": "k.wgsl", {keys} }}"#));
        assert_refused_cheaply(&folder, RUN, cause);
    }

    let passes = json!({ "for": { "sums[0]": vec![0; 9_000] }, "passes": { "set": { "items": vec![0; 100_000] } } });
    let scenario = json!({ "shader": "k.wgsl", "buffers": { "items": { "count": 100_000 } }, "passes": passes });
    folder.write("s.json", scenario.to_string());
    assert_refused_cheaply(&folder, &format!("{RUN} --max-buffer-mib 16"), "the values that the passes set");
}

#[cfg(unix)]
#[test]
fn large_shaders_are_refused_with_little_time_and_memory() {
    let folder = double_folder();
    let table = "@group(0) @binding(1) var<uniform> table: array<vec4u, 100000000>;";
    for (shader, cause) in [
        ("@compute @workgroup_size(64, 32) fn main() {}".into(), "limit of 1 to 1024"),
        (kernel(table, "let first = table[0];"), "--max-buffer-mib"),
        (kernel("var<workgroup> tile: array<u32, 300000>;", "tile[0] = 1;"), "limit of 1 MiB for a variable"),
        (
            kernel("var<private> a: array<u32, 250000>; var<private> c: array<u32, 250000>;", "a[0] = c[0];")
                .replace("size(1)", "size(1024)"),
            "past the limit of 1024 MiB",
        ),
        (kernel(&nested_structs(25), "var s: S25;"), "types nest deeper than the limit of 24"),
        (kernel(&nested_calls(70, 1), "f70();"), "calls nest deeper than the limit of 64"),
        (kernel(&nested_calls(40, 2), "f40();"), "--max-instructions raises it"),
        (kernel("", &format!("b[0] = {}1;", "b[1] + ".repeat(50_000))), "limit of 10000 operators"),
        (kernel("", &format!("b[0] = {}1u;", "~".repeat(50_000))), "limit of 10000 operators"),
        (kernel("", &format!("if false {{}}{}", " else if false { b[0]++; }".repeat(50_000))), "or branches"),
    ] {
        folder.write("k.wgsl", shader);
        assert_refused_cheaply(&folder, "run k.wgsl --engine sim", cause);
    }
    let tables: String = (0..300).map(|n| format!("b[0] += array<u32, {}>()[b[1]];", 250_000 + n)).collect();
    folder.write("k.wgsl", kernel("", &tables));
    assert_refused_cheaply(&folder, "run k.wgsl", "constants take more than the limit of 256 MiB");
    write_huge_file(&folder, "k.wgsl");
    assert_refused_cheaply(&folder, "run k.wgsl", "limit of 64 MiB");
}

#[test]
fn what_is_just_within_a_limit_runs_and_its_trace_opens() {
    for (shader, first) in [
        (kernel(&nested_structs(24), &format!("var s: S24; s{0} = 7; b[0] = s{0};", ".a".repeat(24))), 7),
        (kernel("", &format!("b[0] = {}b[1];", "~".repeat(9_990))), 2),
        (kernel("", &format!("b[0] = b[1]{};", " + 1".repeat(9_990))), 9_992),
        (kernel("", &"if b[1] > 0 { b[0] += 1; }".repeat(11_000)), 11_001),
    ] {
        let folder = Folder::with(&[("k.wgsl", &shader)]);
        for command in ["run k.wgsl --engine sim --save t.lanes --json", "run t.lanes --json"] {
            assert_eq!(folder.run(command).json()["buffers"]["b"][0], first);
        }
    }
}

#[test]
fn options_move_the_limits() {
    let folder = double_folder();
    let rounds = format!(r#""passes": {{ "for": {{ "items[0]": {:?} }} }}"#, [0; 10_001]);
    let padded = format!("{DOUBLE}{}", " ".repeat(1 << 20));
    for (shader, keys, option, [less, enough]) in [
        (DOUBLE, r#""buffers": { "items": { "count": 400000 } }"#, "--max-buffer-mib", [1, 2]),
        (DOUBLE, &rounds, "--max-passes", [10_000, 10_001]),
        (&padded, "", "--max-file-mib", [1, 2]),
        (&kernel(&nested_calls(8, 2), "f8();"), "", "--max-instructions", [100, 10_000]),
    ] {
        folder.write("k.wgsl", shader);
        folder.write("s.json", format!(r#"{{ "shader": "k.wgsl", {keys} }}"#));
        assert_refused(&folder.run(&format!("{RUN} {option} {less}")), &[&format!("{option} raises it")]);
        assert_eq!(folder.run(&format!("{RUN} {option} {enough}")).status, 0, "{option}");
    }
}

#[test]
fn a_long_run_is_cut_where_the_options_say() {
    let folder = Folder::with(&[("k.wgsl", &kernel("", "for (var i = 0; i < 20000; i++) { b[0]++; }"))]);
    let run = |options| folder.run(&format!("run k.wgsl --engine sim --json {options}")).json();
    assert_eq!(run("--max-iterations 19000")["findings"][0]["kind"], "step-limit");
    assert_eq!(run("--max-trace-mib 64")["cut"], false);
    let report = run("--max-trace-mib 1");
    assert_eq!(report["cut"], true);
    // The buffer starts at 1, and the run goes on after the trace is cut.
    assert_eq!(report["buffers"]["b"][0], 20_001);
}

#[test]
fn a_cut_run_that_stops_does_not_set_what_the_next_pass_would() {
    let scenario = json!({ "shader": "k.wgsl", "buffers": { "b": [5, 6] }, "passes": [{}, { "set": { "b[1]": 9 } }] });
    let shader = kernel("", "for (var i = 0; i < 40000; i++) { b[0]++; }");
    let folder = Folder::with(&[("k.wgsl", &shader), ("k.json", &scenario.to_string())]);
    let report = folder.run("run k.json --engine sim --json --max-trace-mib 1 --max-iterations 30000").json();
    assert_eq!(report["cut"], true);
    assert_eq!(report["findings"][0]["kind"], "step-limit");
    assert_eq!(report["buffers"]["b"][1], 6);
}
