//! A mistake gets its file, its line and a mend.

use super::{DOUBLE_SCENARIO, RUN, double, holder, says};
use crate::support::{Folder, Output, finish};

fn edited(old: &str, new: &str) -> Output {
    assert!(DOUBLE_SCENARIO.contains(old));
    let folder = double();
    folder.write("s.json", DOUBLE_SCENARIO.replace(old, new));
    folder.run(RUN)
}

#[test]
fn a_message_reads_like_a_compilers() {
    assert_eq!(
        edited("\"expect\"", "\"expcet\"").refusal(),
        r#"error: unknown key `expcet`
    --> s.json:6:3
    6 | "expcet": { "sums": [6, -20, 4, 0] }
      | ^
      = help: did you mean `expect`?
"#
    );
}

#[test]
fn mistakes_in_a_scenario() {
    for (old, new, parts) in [
        ("\"items\"", "\"itmes\"", ["s.json:5:", "did you mean `items`?"]),
        ("\"sums\": [", "\"sum\": [", ["s.json:6:", "did you mean `sums`?"]),
        ("\"data\"", "\"dat\"", ["s.json:5:", "did you mean `data`?"]),
        ("\"items\"", "\"sums\"", ["s.json:5:", "`sums` is given twice"]),
        ("3, -10", "3 -10", ["s.json:5:", "not valid JSON"]),
        ("\"Double\"", "“Double”", ["s.json:3:", "straight quotes"]),
        ("\"version\": 1", "\"version\": 2", ["s.json:2:", "update Lanescope"]),
        ("\"version\": 1", "\"wave_size\": 24", ["s.json:2:", "not 24"]),
        ("k.wgsl", "src/k.wgsl", ["s.json:4:", "relative to the scenario"]),
        ("\"version\": 1", "\"entry\": \"mian\"", ["s.json:2:", "did you mean `main`?"]),
        ("\"version\": 1", "\"defines\": [\"-o=x\"]", ["s.json:2:", "cannot be the name of a define"]),
        ("{ \"count\": 4 }", "{}", ["s.json:5:", "give the buffer a \"count\""]),
    ] {
        says(&edited(old, new), &parts);
    }
}

#[test]
fn nothing_is_silently_cut_or_wrapped() {
    for (ty, entry, cause) in [
        ("array<u32>", "[-1]", "-1 does not fit u32, which holds 0 to 4294967295"),
        ("array<i32>", "[2147483648]", "does not fit i32"),
        ("array<u32>", "[1.5]", "not a whole number"),
        ("array<u32>", r#"["nan"]"#, "not a whole number"),
        ("array<f16>", "[70000]", "too large for f16"),
        ("array<u32>", "[1, null]", "expected a number, found null"),
        ("array<u32, 2>", "[1, 2, 3]", "more values than"),
        ("array<u32, 2>", r#"{ "count": 3 }"#, "cannot hold 3 elements"),
        ("array<u32>", r#"{ "data": [1, 2], "count": 1 }"#, "`count` is 1, but 2 elements are given"),
        ("array<u32>", r#"{ "data": [1], "iota": 1 }"#, "cannot have both"),
        ("array<u32>", r#"{ "iota": false, "count": 2 }"#, "leave `iota` out"),
        ("array<Pair>", "[1, 2, 3]", "the last `Pair` is cut short: it has 1 of its 2 values"),
        ("array<Pair>", r#"[{ "wieght": 1 }]"#, "did you mean `weight`?"),
        ("array<vec4u>", r#"{ "partition": ["0-4", "3-7"] }"#, "an earlier one has lanes 3-4 too"),
        ("vec4u", r#"{ "mask": "0-128" }"#, "there is no lane 128"),
    ] {
        holder(ty).refuses(entry, &["--> s.json:2:", cause]);
    }
}

#[test]
fn shaders_that_are_not_supported() {
    let texture = "@group(0) @binding(0) var image: texture_2d<f32>;
        @compute @workgroup_size(1) fn main() { let texel = textureLoad(image, vec2(0), 0); }";
    let folder = Folder::with(&[
        ("f.wgsl", "\n@fragment fn main() -> @location(0) vec4f { return vec4f(); }"),
        ("f.hlsl", "\nfloat4 main() : SV_Target { return 0; }"),
        ("t.wgsl", texture),
        ("k.cu", ""),
    ]);
    says(&folder.run("run f.wgsl"), &["f.wgsl:2", "only compute shaders"]);
    says(&folder.run("run f.hlsl"), &["f.hlsl:2", "only compute shaders"]);
    says(&folder.run("run t.wgsl"), &["--> t.wgsl:", "texture"]);
    says(&folder.run("run k.cu"), &["cannot tell the language", ".wgsl"]);
}

#[test]
fn a_missing_compiler_comes_with_the_command_that_installs_it() {
    let folder = Folder::with(&[("k.slang", ""), ("k.comp", "")]);
    let run = |file| finish(folder.command(file).env_clear().env("HOME", folder.path("")));
    says(&run("run k.slang"), &["slangc, which was not found", "scripts/setup", "LANESCOPE_SLANGC"]);
    says(&run("run k.comp"), &["glslang, which was not found", "apt-get install glslang-tools"]);
}

#[cfg(unix)]
#[test]
fn limits_are_refused_with_little_time_and_memory() {
    let folder = double();
    let rounds = format!(r#""for": {{ "items[0]": {:?} }}"#, [0; 100]);
    let nested = format!(r#""passes": [{{ {rounds}, "passes": [{{ {rounds}, "passes": [{{ {rounds} }}] }}] }}]"#);
    let refused = |arguments, cause| says(&super::after(&folder, "ulimit -v 700000; ulimit -t 5", arguments), &[cause]);
    for (keys, cause) in [
        (r#""buffers": { "items": { "count": 4000000000 } }"#, "limit of 2 GiB for one buffer"),
        (r#""buffers": { "items": { "iota": 1, "count": 400000000 } }"#, "--max-buffer-mib raises it"),
        (r#""expect": { "sums": { "iota": 1, "count": 200000000 } }"#, "more is expected of `sums`"),
        (r#""workgroups": 65536"#, "limit of 1 to 65535"),
        (r#""workgroups": [65535, 65535]"#, "limit of 4194304 workgroups"),
        (&nested, "more passes than the limit of 10000"),
        (&format!(r#""about": {}"#, "[".repeat(100_000)), "nesting"),
    ] {
        folder.write("s.json", format!(r#"{{ "shader": "k.wgsl", {keys} }}"#));
        refused(RUN, cause);
    }
    folder.write("k.wgsl", "@compute @workgroup_size(64, 32) fn main() {}");
    refused("run k.wgsl", "1024");
    let table = "@group(0) @binding(0) var<uniform> table: array<vec4u, 100000000>;";
    folder.write("k.wgsl", format!("{table} @compute @workgroup_size(1) fn main() {{ let first = table[0]; }}"));
    refused("run k.wgsl", "limit");
    std::fs::File::create(folder.path("k.wgsl")).unwrap().set_len(1 << 32).unwrap();
    refused("run k.wgsl", "limit of 64 MiB");
}

#[test]
fn options_move_the_limits() {
    let folder = double();
    folder
        .write("s.json", r#"{ "shader": "k.wgsl", "workgroups": 20000, "buffers": { "items": { "count": 400000 } } }"#);
    says(&folder.run(&format!("{RUN} --max-buffer-mib 1")), &["--max-buffer-mib"]);
    let output = folder.run(&format!("{RUN} --max-buffer-mib 2 --workgroup all --max-trace-mib 1"));
    assert!(output.status == 0 && output.stdout.contains("the trace is cut after"), "{}", output.stdout);
}
