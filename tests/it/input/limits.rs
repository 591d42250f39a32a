//! Past a limit the refusal is quick, and names the option that raises it.

use super::{DOUBLE, RUN, double, says};
use crate::support::Folder;

/// The command is refused within 700 MB of address space and 5 s of CPU time.
#[cfg(unix)]
#[track_caller]
fn refused(folder: &Folder, arguments: &str, cause: &str) {
    says(&super::after(folder, "ulimit -v 700000; ulimit -t 5", arguments), &[cause]);
}

fn kernel(declarations: &str, body: &str) -> String {
    let buffer = "@group(0) @binding(0) var<storage, read_write> b: array<u32, 2>;";
    format!("{declarations}\n{buffer}\n@compute @workgroup_size(1) fn main() {{ {body} }}")
}

/// `S{depth}` holds that many structs, one within the other.
fn structs(depth: usize) -> String {
    (2..=depth).fold("struct S1 { a: u32 }".into(), |text, n| text + &format!("struct S{n} {{ a: S{} }}", n - 1))
}

/// `f{depth}` calls the next lower one `times` times, and so on down.
fn calls(depth: usize, times: usize) -> String {
    (1..=depth).fold("fn f0() {}".into(), |text, n| {
        text + &format!("fn f{n}() {{ {} }}", format!("f{}();", n - 1).repeat(times))
    })
}

#[cfg(unix)]
#[test]
fn large_scenarios_are_refused_with_little_time_and_memory() {
    let folder = double();
    let rounds = format!(r#""for": {{ "items[0]": {:?} }}"#, [0; 100]);
    let nested = format!(r#""passes": [{{ {rounds}, "passes": [{{ {rounds}, "passes": [{{ {rounds} }}] }}] }}]"#);
    for name in ["big.bin", "big.csv"] {
        std::fs::File::create(folder.path(name)).unwrap().set_len(1 << 32).unwrap();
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
        refused(&folder, RUN, cause);
    }
    let set =
        serde_json::json!({ "for": { "sums[0]": vec![0; 9_000] }, "passes": { "set": { "items": vec![0; 100_000] } } });
    folder.write(
        "s.json",
        serde_json::json!({ "shader": "k.wgsl", "buffers": { "items": { "count": 100_000 } }, "passes": set })
            .to_string(),
    );
    refused(&folder, &format!("{RUN} --max-buffer-mib 16"), "the values that the passes set");
}

#[cfg(unix)]
#[test]
fn large_shaders_are_refused_with_little_time_and_memory() {
    let folder = double();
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
        (kernel(&structs(25), "var s: S25;"), "types nest deeper than the limit of 24"),
        (kernel(&calls(70, 1), "f70();"), "calls nest deeper than the limit of 64"),
        (kernel(&calls(40, 2), "f40();"), "--max-instructions raises it"),
        (kernel("", &format!("b[0] = {}1;", "b[1] + ".repeat(50_000))), "limit of 10000 operators"),
        (kernel("", &format!("b[0] = {}1u;", "~".repeat(50_000))), "limit of 10000 operators"),
        (kernel("", &format!("if false {{}}{}", " else if false { b[0]++; }".repeat(50_000))), "or branches"),
    ] {
        folder.write("k.wgsl", shader);
        refused(&folder, "run k.wgsl --engine sim", cause);
    }
    let tables: String = (0..300).map(|n| format!("b[0] += array<u32, {}>()[b[1]];", 250_000 + n)).collect();
    folder.write("k.wgsl", kernel("", &tables));
    refused(&folder, "run k.wgsl", "constants take more than the limit of 256 MiB");
    std::fs::File::create(folder.path("k.wgsl")).unwrap().set_len(1 << 32).unwrap();
    refused(&folder, "run k.wgsl", "limit of 64 MiB");
}

#[test]
fn what_is_just_within_a_limit_runs_and_its_trace_opens() {
    for (shader, first) in [
        (kernel(&structs(24), &format!("var s: S24; s{0} = 7; b[0] = s{0};", ".a".repeat(24))), 7),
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
    let folder = double();
    let rounds = format!(r#""passes": {{ "for": {{ "items[0]": {:?} }} }}"#, [0; 10_001]);
    let padded = format!("{DOUBLE}{}", " ".repeat(1 << 20));
    for (shader, keys, option, [less, enough]) in [
        (DOUBLE, r#""buffers": { "items": { "count": 400000 } }"#, "--max-buffer-mib", [1, 2]),
        (DOUBLE, &rounds, "--max-passes", [10_000, 10_001]),
        (&padded, "", "--max-file-mib", [1, 2]),
        (&kernel(&calls(8, 2), "f8();"), "", "--max-instructions", [100, 10_000]),
    ] {
        folder.write("k.wgsl", shader);
        folder.write("s.json", format!(r#"{{ "shader": "k.wgsl", {keys} }}"#));
        says(&folder.run(&format!("{RUN} {option} {less}")), &[&format!("{option} raises it")]);
        assert_eq!(folder.run(&format!("{RUN} {option} {enough}")).status, 0, "{option}");
    }
}

#[test]
fn a_long_run_is_cut_where_the_options_say() {
    let folder = Folder::with(&[("k.wgsl", &kernel("", "for (var i = 0; i < 20000; i++) { b[0]++; }"))]);
    let run = |options| folder.run(&format!("run k.wgsl --engine sim --json {options}")).json();
    assert_eq!(run("--max-iterations 19000")["findings"][0]["kind"], "step-limit");
    let [cut, whole] = ["--max-trace-mib 1", "--max-trace-mib 64"].map(run);
    assert!(cut["cut"] == true && whole["cut"] == false && cut["buffers"]["b"][0] == 20_001);
}
