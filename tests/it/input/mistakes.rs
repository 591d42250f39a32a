//! The message for a mistake names its file and its line, and says how to fix it.

use super::common::{DOUBLE_SCENARIO, RUN, assert_contains, assert_refused, double_folder, without_environment};
use super::one_buffer::OneBuffer;
use crate::support::{Folder, Output, finish};

/// Runs the sample scenario with one piece of its text replaced.
fn run_edited(old: &str, new: &str) -> Output {
    assert!(DOUBLE_SCENARIO.contains(old));
    let folder = double_folder();
    folder.write("s.json", DOUBLE_SCENARIO.replace(old, new));
    folder.run(RUN)
}

#[test]
fn a_message_reads_like_a_compilers() {
    assert_eq!(
        run_edited("\"expect\"", "\"expcet\"").refusal(),
        r#"error: unknown key `expcet`
 --> s.json:6:3
  |
6 |   "expcet": { "sums": [6, -20, 4, 0] }
  |   ^^^^^^^^
  |
  = help: did you mean `expect`?
"#
    );
}

#[test]
fn a_mistake_in_a_scenario_is_underlined_and_explained() {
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
        ("\"version\": 1", r#""include": "headers""#, ["s.json:2:", "no such folder"]),
        ("\"version\": 1", r#""workgroups": true"#, ["s.json:2:", "expected a number"]),
        ("\"version\": 1", r#""workgroups": [1, 1, 1, 1]"#, ["s.json:2:", "at most 3"]),
        ("\"version\": 1", r#""passes": []"#, ["s.json:2:", "`passes` is empty"]),
        ("\"version\": 1", r#""picture": { "view": "flwo" }"#, ["s.json:2:", "did you mean `flow`?"]),
        ("\"version\": 1", r#""radix": { "bits": 4 }"#, ["s.json:2:", "`keys` is missing"]),
        ("\"version\": 1", r#""radix": { "keys": "items", "shift": 32 }"#, ["s.json:2:", "past the 32 bits"]),
        (
            "\"version\": 1",
            r#""constants": { "N": { "value": "on", "choices": { "one": 1 } } }"#,
            ["s.json:2:", "`one`?"],
        ),
        ("{ \"count\": 4 }", "{}", ["s.json:5:", "give the buffer a \"count\""]),
    ] {
        let output = run_edited(old, new);
        assert_refused(&output, &parts);
        assert_refused(&output, &["^"]);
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
        OneBuffer::of(ty).assert_refuses(entry, &["--> s.json:2:", "^", cause]);
    }
}

#[test]
fn a_shader_that_is_not_supported_is_refused_with_the_cause() {
    let texture = "@group(0) @binding(0) var image: texture_multisampled_2d<f32>;
        @compute @workgroup_size(1) fn main() { let texel = textureLoad(image, vec2(0), 0); }";
    let folder = Folder::with(&[
        ("f.wgsl", "\n@fragment fn main() -> @location(0) vec4f { return vec4f(); }"),
        ("f.hlsl", "\nfloat4 main() : SV_Target { return 0; }"),
        ("f.glsl", "#version 450\nlayout(location = 0) out vec4 c; void main() { c = vec4(1); }"),
        ("f.frag", ""),
        ("t.wgsl", texture),
        ("k.cu", ""),
        ("k.metal", ""),
        ("k.cl", ""),
        ("k.txt", ""),
    ]);
    assert_refused(&folder.run("run f.wgsl"), &["f.wgsl:2", "only compute shaders"]);
    assert_refused(&folder.run("run f.hlsl"), &["f.hlsl:2", "only compute shaders"]);
    assert_refused(&folder.run("run f.glsl"), &["f.glsl:2", "only compute shaders", "help: move the code"]);
    assert_refused(&folder.run("run f.frag"), &["f.frag", "only compute shaders"]);
    assert_refused(&folder.run("run t.wgsl"), &["--> t.wgsl:", "texture"]);
    assert_refused(&folder.run("run k.cu"), &["k.cu is CUDA"]);
    assert_refused(&folder.run("run k.metal"), &["k.metal is Metal"]);
    assert_refused(&folder.run("run k.cl"), &["k.cl is OpenCL"]);
    assert_refused(&folder.run("run k.txt"), &["cannot tell the language", "--language"]);
}

#[test]
fn a_missing_compiler_comes_with_the_command_that_installs_it() {
    let folder = Folder::with(&[("k.slang", ""), ("k.comp", "")]);
    let run = |arguments| finish(&mut without_environment(&folder, arguments));
    assert_refused(&run("run k.slang"), &["slangc, which was not found", "pip install", "LANESCOPE_SLANGC"]);
    assert_refused(&run("run k.comp"), &["glslang, which was not found", "apt-get install glslang-tools"]);
}

#[test]
fn what_has_no_effect_is_refused_or_gets_a_note() {
    let folder = double_folder();
    assert_refused(&folder.run(&format!("{RUN} -I headers")), &["-I names headers", "no such folder"]);
    let noted = run_edited("\"version\": 1", r#""notes": { "line": "gone", "text": "" }"#);
    assert_contains(&noted.stdout, &["the `line` at s.json:2 matches no line"]);
    assert_refused(
        &run_edited("\"expect\": {", r#""tolerance": 1, "expect": { "tolerance": 2,"#),
        &["s.json:6:", "given twice"],
    );
}

#[test]
fn a_shader_with_no_entry_point_is_told_how_to_get_one() {
    let folder = Folder::with(&[("k.wgsl", "fn f() {}"), ("k.hlsl", "void f() {}"), ("k.comp", "#version 450\n")]);
    for (file, fix) in [("k.wgsl", "@compute @workgroup_size"), ("k.hlsl", "[numthreads"), ("k.comp", "void main()")] {
        assert_refused(&folder.run(&format!("run {file}")), &[&format!("{file} has no"), "entry point", fix]);
    }
}

#[test]
fn a_path_that_has_lost_a_character_is_refused() {
    let folder = double_folder();
    for (scenario, fix) in [
        (&br#"{ "shader": "shaders\k.wgsl" }"#[..], r"with / or \\"),
        (br#"{ "shader": "k.wgsl", "buffers": { "items": { "file": "a\\b\test.csv" } } }"#, r"with / or \\"),
        (b"{ \"shader\": \"\xe9.wgsl\" }", "save the scenario as UTF-8"),
    ] {
        folder.write("s.json", scenario);
        assert_refused(&folder.run(RUN), &["s.json:1", fix]);
    }
}

#[test]
fn a_misspelt_command_gets_a_suggestion() {
    let folder = double_folder();
    assert_refused(&folder.run("chek s.json"), &["did you mean `check`?"]);
}

#[test]
fn an_option_that_has_no_effect_gets_a_note() {
    let report = double_folder().run(&format!("{RUN} --json --time 3 --dump-spirv out")).json();
    assert_contains(&report["notes"].to_string(), &["--time has no effect", "--dump-spirv has no effect"]);
}
