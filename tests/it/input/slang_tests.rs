//! Files in the form of Slang's own tests.

use serde_json::{Value, json};

use super::common::{RUN, assert_refused, double_folder};
use crate::support::{Folder, Output};

const ADD: &str = "
StructuredBuffer<int> input;
RWStructuredBuffer<int> output;
#ifndef ADD
#define ADD 0
#endif
[numthreads(2, 1, 1)] void computeMain(uint t : SV_DispatchThreadID) { output[t] = input[t] + ADD; }
[numthreads(2, 1, 1)] void negate(uint t : SV_DispatchThreadID) { output[t] = -input[t]; }
";

const INPUTS: &str = "
//TEST_INPUT:ubuffer(data=[1 -2 0x1F 31], stride=4):name input
//TEST_INPUT:ubuffer(data=[0 0 0 0], stride=4):out,name=output
";

/// Runs [`ADD`] with `directives` above it, and perhaps with a file of expected output.
fn run(directives: &str, expected: Option<&str>) -> Output {
    let folder = Folder::with(&[("t.slang", &format!("{directives}{ADD}"))]);
    if let Some(text) = expected {
        folder.write("t.slang.expected.txt", text);
    }
    folder.run("run t.slang --engine sim --json")
}

#[test]
fn the_enabled_vulkan_line_gives_the_options() {
    let tests = "//TEST(compute):COMPARE_COMPUTE_EX:-cpu -compute -xslang -DADD=100
        //DISABLE_TEST(compute):COMPARE_COMPUTE_EX:-vk -xslang -DADD=200
        //TEST(compute, vulkan):COMPARE_COMPUTE_EX:-vk -compute -compute-dispatch 2,1,1 -xslang -DADD=1";
    let report = run(&format!("{tests}{INPUTS}"), Some("2\r\nFFFFFFFF\r\n20\r\n20\r\n")).json();
    assert_eq!(report["buffers"]["output"], json!([2, -1, 32, 32]));
    assert_eq!(report["expect"], "pass");
}

#[test]
fn without_a_vulkan_line_the_first_counts() {
    let tests = "//TEST:COMPARE_COMPUTE:-cpu -entry negate\n//TEST:COMPARE_COMPUTE:-cuda";
    let report = run(&format!("{tests}{INPUTS}"), Some("FFFFFFFF\n3\n0\n0\n")).json();
    assert_eq!(report["mismatches"], json!([{ "place": "output[1]", "expected": "0x3", "actual": "0x2" }]));
}

#[test]
fn filecheck_comments_are_the_expectation() {
    let test = "//TEST:COMPARE_COMPUTE(filecheck-buffer=BUF):-vk -output-using-type -compute-dispatch 2,1,1";
    let verdict = |checks: &str| run(&format!("{test}{INPUTS}{checks}"), None).json()["expect"].take();
    assert_eq!(
        verdict("// BUF: type: int32_t\n// BUF-NEXT: 1\n// BUF-NEXT: -2\n// BUF-COUNT-2: 31\n// OTHER: 5"),
        "pass"
    );
    assert_eq!(verdict("// BUF: -2\n// BUF-NEXT: 3{{[0-9]}}"), "pass");
    assert_eq!(verdict("// BUF: 1\n// BUF-NEXT: 31"), "fail");
    assert_eq!(verdict("// BUF-COUNT-3: 31"), "fail");
}

#[test]
fn an_input_may_be_a_cbuffer_or_be_written_with_set() {
    let shader = "//TEST:COMPARE_COMPUTE:-vk -allow-glsl
        //TEST_INPUT:cbuffer(data=[2.5 7]):name Params
        cbuffer Params { float scale; uint first; };
        //TEST_INPUT:set floats = out ubuffer(data=[4.0 -1e1], stride=4, count=3)
        layout(binding = 1) buffer Floats { float values[]; } floats;
        [numthreads(3, 1, 1)] void computeMain(uint t : SV_GroupIndex) {
            floats.values[t] = floats.values[t] * scale + first;
        }";
    let report = Folder::with(&[("t.slang", shader)]).run("run t.slang --engine sim --json").json();
    assert_eq!(report["buffers"]["floats"], json!([17.0, -18.0, 7.0]));
    assert_eq!(report["expect"], "none");
}

#[test]
fn directives_that_cannot_be_followed_are_named() {
    for (line, cause) in [
        ("//TEST_INPUT:TextureCube(size=4, content=one):name t", "`TextureCube` is not supported"),
        ("//TEST_INPUT:Texture2D(size=4, sampleCount=two):name t", "`sampleCount=two` in this TEST_INPUT"),
        ("//TEST_INPUT:Texture2D(size):name t", "is not a number"),
        ("//TEST_INPUT:RWTexture2D(size=4):out,name t", "only a buffer can be marked `out`"),
        ("//TEST_INPUT:ubuffer(data=[1 x], stride=4):name b", "`x` is not a number"),
        ("//TEST_INPUT:ubuffer(data=[4294967296], stride=4):name b", "does not fit"),
        ("//TEST_INPUT:ubuffer(data=[1], stride=4):out", "has no name"),
        ("//TEST_INPUT:ubuffer(count=4000000000, stride=4):name b", "past the limit"),
        ("//TEST_INPUT:ubuffer(data=[1]):name input", "`input` is given twice"),
        ("//TEST:COMPARE_COMPUTE:-vk -entry", "`-entry` needs a value"),
    ] {
        assert_refused(&run(&format!("{INPUTS}{line}"), None), &["--> t.slang:4:", cause]);
    }
    assert_refused(
        &run("//TEST:COMPARE_COMPUTE:-vk", Some("1\n")),
        &["--> t.slang:1:", "no TEST_INPUT is marked `out`"],
    );
}

#[test]
fn a_typo_in_the_test_line_is_reported() {
    let misspelt = run(&format!("//TEST:COMPARE_COMPUTE:-vk -shaderobj -compute-dispach 2,1,1{INPUTS}"), None);
    assert_eq!(misspelt.json()["notes"], json!(["the test's option `-compute-dispach` has no effect"]));
    let unchecked = run(&format!("//TEST:COMPARE_COMPUTE(filecheck-buffer=BUF):-vk{INPUTS}// BUFF: 1"), None);
    assert_refused(&unchecked, &["t.slang:1", "`BUF:`, and there are none"]);
}

/// The scenario that `new` writes for a test, which must be judged as the test is, and that verdict.
#[track_caller]
fn converted(test: &str) -> (Value, Value) {
    let folder = Folder::with(&[("t.slang", test)]);
    let printed = folder.run("new t.slang").stdout;
    folder.write("s.json", &printed);
    let verdict = |file: &str| folder.run(&format!("run {file} --engine sim --json")).json()["expect"].take();
    assert_eq!(verdict("s.json"), verdict("t.slang"), "{printed}");
    (serde_json::from_str(&printed).unwrap(), verdict("s.json"))
}

#[test]
fn new_writes_plain_values_where_they_judge_as_the_test_does() {
    for (options, checks, values, verdict) in [
        ("-output-using-type", "// BUF: 1\n// BUF-NEXT: -2", [1, -2], "pass"),
        ("-output-using-type", "// BUF: 1\n// BUF-NEXT: 5", [1, 5], "fail"),
        ("-allow-glsl", "// BUF: 1\n// BUF-NEXT: FFFFFFFE", [1, -2], "pass"),
    ] {
        let test = format!("//TEST:COMPARE_COMPUTE(filecheck-buffer=BUF):-vk {options}{INPUTS}{checks}{ADD}");
        let (scenario, actual) = converted(&test);
        assert_eq!(scenario["expect"], json!({ "output": values }));
        assert_eq!(scenario["allow_glsl"] == true, options == "-allow-glsl");
        assert_eq!(actual, verdict);
    }
}

#[test]
fn new_writes_a_printout_for_a_test_that_skips_values_or_has_patterns() {
    for (checks, lines, verdict) in [
        ("// BUF: -2", json!(["CHECK: -2"]), "pass"),
        ("// BUF: {{[0-9]}}\n// BUF-NOT: -2", json!(["CHECK: {{[0-9]}}", "CHECK-NOT: -2"]), "fail"),
    ] {
        let test = format!("//TEST:COMPARE_COMPUTE(filecheck-buffer=BUF):-vk -output-using-type{INPUTS}{checks}{ADD}");
        let (scenario, actual) = converted(&test);
        assert_eq!(scenario["printout"]["lines"], lines);
        assert_eq!(actual, verdict);
    }
}

#[test]
fn mistakes_in_a_printout_are_named() {
    for (keys, cause) in [
        (json!({ "printout": { "buffers": "sums", "lines": "CHEK: 1" } }), "did you mean `CHECK`?"),
        (json!({ "printout": { "buffers": "sum", "lines": "CHECK: 1" } }), "no pass uses a buffer `sum`"),
        (json!({ "printout": { "buffers": "sums", "lines": "CHECK: {{(}}" } }), "not a valid pattern"),
        (json!({ "printout": { "buffers": "sums", "lines": "CHECK: 1" }, "expect": { "sums": [1] } }), "both"),
    ] {
        let folder = double_folder();
        let mut scenario = keys;
        scenario["shader"] = "k.wgsl".into();
        folder.write("s.json", scenario.to_string());
        assert_refused(&folder.run(RUN), &["--> s.json:", cause]);
    }
}

#[test]
fn an_input_may_be_a_texture_or_a_sampler() {
    let test = "//TEST:COMPARE_COMPUTE(filecheck-buffer=BUF):-vk -output-using-type
        //TEST_INPUT: Texture2D(size=8, content = one, arrayLength=3):name layers
        Texture2DArray<float4> layers;
        //TEST_INPUT: set image = RWTexture1D(format=R32Uint, size=2, content=zero, mipMaps = 1)
        RWTexture1D<uint> image;
        //TEST_INPUT: Sampler:name linearly
        SamplerState linearly;
        //TEST_INPUT:ubuffer(count=5, stride=4):out,name output
        RWStructuredBuffer<uint> output;
        [numthreads(1, 1, 1)] void computeMain() {
            uint width, height, count, levels;
            layers.GetDimensions(1, width, height, count, levels);
            output[0] = width;
            output[1] = count;
            output[2] = levels;
            output[3] = uint(10 * layers.SampleLevel(linearly, float3(0.5, 0.5, 2), 1).w);
            image[1] = image[0] + 7;
            output[4] = image[1];
        }
        // BUF: 4
        // BUF-NEXT: 3
        // BUF-NEXT: 4
        // BUF-NEXT: 10
        // BUF-NEXT: 7";
    let (scenario, verdict) = converted(test);
    assert_eq!(verdict, "pass");
    assert_eq!(scenario["buffers"]["layers"], json!({ "size": [8, 8, 3], "mip_levels": 4, "fill": 1 }));
    assert_eq!(scenario["buffers"]["linearly"], json!({ "filter": "linear", "address": "repeat" }));
}
