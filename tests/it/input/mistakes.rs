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
  |
6 |   "expcet": { "sums": [6, -20, 4, 0] }
  |   ^^^^^^^^
  |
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
        ("f.glsl", "#version 450\nlayout(location = 0) out vec4 c; void main() { c = vec4(1); }"),
        ("f.frag", ""),
        ("t.wgsl", texture),
        ("k.cu", ""),
    ]);
    says(&folder.run("run f.wgsl"), &["f.wgsl:2", "only compute shaders"]);
    says(&folder.run("run f.hlsl"), &["f.hlsl:2", "only compute shaders"]);
    says(&folder.run("run f.glsl"), &["f.glsl:2", "only compute shaders", "help: move the code"]);
    says(&folder.run("run f.frag"), &["f.frag", "only compute shaders"]);
    says(&folder.run("run t.wgsl"), &["--> t.wgsl:", "texture"]);
    says(&folder.run("run k.cu"), &["cannot tell the language", ".wgsl"]);
}

#[test]
fn a_missing_compiler_comes_with_the_command_that_installs_it() {
    let folder = Folder::with(&[("k.slang", ""), ("k.comp", "")]);
    let run = |file| finish(folder.command(file).env_clear().env("HOME", folder.path("")));
    says(&run("run k.slang"), &["slangc, which was not found", "pip install", "LANESCOPE_SLANGC"]);
    says(&run("run k.comp"), &["glslang, which was not found", "apt-get install glslang-tools"]);
}

#[test]
fn what_has_no_effect_is_refused_or_remarked() {
    let folder = double();
    says(&folder.run(&format!("{RUN} -I headers")), &["-I names headers", "no such folder"]);
    let noted = edited("\"version\": 1", r#""notes": { "line": "gone", "text": "" }"#);
    assert!(noted.stdout.contains("the `line` at s.json:2 matches no line"), "{}", noted.stdout);
    says(&edited("\"expect\": {", r#""tolerance": 1, "expect": { "tolerance": 2,"#), &["s.json:6:", "given twice"]);
}

#[test]
fn a_shader_with_no_entry_point_is_told_how_to_get_one() {
    let folder = Folder::with(&[("k.wgsl", "fn f() {}"), ("k.hlsl", "void f() {}"), ("k.comp", "#version 450\n")]);
    for (file, mend) in [("k.wgsl", "@compute @workgroup_size"), ("k.hlsl", "[numthreads"), ("k.comp", "void main()")] {
        says(&folder.run(&format!("run {file}")), &[&format!("{file} has no"), "entry point", mend]);
    }
}

#[test]
fn paths_that_lose_a_character() {
    let folder = super::double();
    for (scenario, mend) in [
        (&br#"{ "shader": "shaders\k.wgsl" }"#[..], r"with / or \\"),
        (br#"{ "shader": "k.wgsl", "buffers": { "items": { "file": "a\\b\test.csv" } } }"#, r"with / or \\"),
        (b"{ \"shader\": \"\xe9.wgsl\" }", "save the scenario as UTF-8"),
    ] {
        folder.write("s.json", scenario);
        says(&folder.run(super::RUN), &["s.json:1", mend]);
    }
}

#[test]
fn a_misspelled_command_and_options_without_effect() {
    let folder = super::double();
    says(&folder.run("chek s.json"), &["did you mean `check`?"]);
    let notes = folder.run("run s.json --engine sim --json --time 3 --dump-spirv out").json()["notes"].to_string();
    assert!(notes.contains("--time has no effect") && notes.contains("--dump-spirv has no effect"), "{notes}");
}
