//! Allowing and denying findings, by options, by a scenario's keys and by comments in the source.

use serde_json::{Value, json};

use crate::support::{Folder, Output};

/// Writes one past the end of `tile`, which is an error.
const OVERRUN: &str = "tile[t + 1u] = t;";
/// Writes past the end of `out`, which is a warning.
const SPILL: &str = "out[t + 1u] = t;";
/// The line of a [`wgsl`] shader on which its body starts.
const BODY: u64 = 5;

fn wgsl(body: &str) -> String {
    format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<workgroup> tile: array<u32, 16>;
@compute @workgroup_size(16)
fn main(@builtin(local_invocation_index) t: u32) {{
{body}
}}
"
    )
}

/// A folder with the shader `k.wgsl`, and a scenario `s.json` that has these keys.
fn kernel(body: &str, mut keys: Value) -> Folder {
    keys["buffers"] = json!({ "out": { "count": 16 } });
    Folder::with_scenario("k.wgsl", &wgsl(body), keys)
}

/// The report of a run at wave 8. The exit status must agree with it.
fn simulate(folder: &Folder, arguments: &str) -> Value {
    consistent(&folder.run(&format!("run {arguments} --engine sim --wave-size 8 --json")))
}

fn consistent(output: &Output) -> Value {
    let report = output.json();
    let has_error = report["findings"].as_array().unwrap().iter().any(|finding| finding["severity"] == "error");
    assert_eq!(output.status, i32::from(has_error || report["expect"] == "fail"), "{report}");
    report
}

/// One field of each object in a list.
fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

/// What became of the only finding of a report: "allowed", "warning" or "error".
fn fate(report: &Value) -> &str {
    match (report["findings"].as_array().unwrap().as_slice(), report["allowed"].as_array().unwrap().len()) {
        ([], 1) => "allowed",
        ([only], 0) => only["severity"].as_str().unwrap(),
        _ => panic!("{report}"),
    }
}

#[test]
fn an_allowed_finding_passes_and_is_still_listed() {
    let folder = kernel(OVERRUN, json!({}));
    assert_eq!(fate(&simulate(&folder, "s.json")), "error");
    assert_eq!(fate(&simulate(&folder, "s.json --allow data-race")), "error");
    for options in
        ["--allow out-of-bounds", "--allow data-race,out-of-bounds", "--allow out-of-bounds --allow non-finite"]
    {
        let report = simulate(&folder, &format!("s.json {options}"));
        assert_eq!(fate(&report), "allowed");
        assert_eq!(report["allowed"][0]["lines"], json!([BODY]));
        assert_eq!(report["allowed"][0]["allowed_by"]["source"], "option");
    }

    for command in ["run", "check"] {
        let output = folder.run(&format!("{command} s.json --engine sim --allow out-of-bounds"));
        let note = "note: 1 finding was allowed:\n  out-of-bounds on line 5, by `--allow out-of-bounds`\n";
        assert!(output.stdout.contains(note) && output.status == 0, "{}", output.stdout);
    }
    assert_eq!(folder.run("steps s.json --engine sim").status, 1);
    assert_eq!(folder.run("steps s.json --engine sim --allow out-of-bounds").status, 0);
}

#[test]
fn a_denied_warning_is_an_error_that_says_why() {
    let folder = kernel(SPILL, json!({}));
    assert_eq!(fate(&simulate(&folder, "s.json --deny data-race")), "warning");
    let report = simulate(&folder, "s.json --deny warnings");
    assert_eq!(fate(&report), "error");
    assert_eq!(report["findings"][0]["denied_by"]["source"], "option");

    let output = folder.run("check s.json --deny out-of-bounds");
    assert!(output.stdout.contains("a warning, which `--deny out-of-bounds` makes an error"), "{}", output.stdout);
    assert!(output.stdout.contains("24 of 24 runs failed") && output.status == 1);
}

#[test]
fn the_narrower_rule_wins_and_an_option_beats_the_scenario() {
    const KIND: &str = "out-of-bounds";
    let commented = format!("{SPILL} // lanescope: allow({KIND})");
    let cases = [
        (commented.as_str(), json!({ "deny": KIND }), "--deny out-of-bounds,warnings", "allowed"),
        (SPILL, json!({}), "--deny out-of-bounds --allow out-of-bounds", "error"),
        (SPILL, json!({ "allow": KIND }), "--deny out-of-bounds", "error"),
        (SPILL, json!({ "deny": [KIND] }), "--allow out-of-bounds", "allowed"),
        (SPILL, json!({ "allow": KIND, "deny": KIND }), "", "error"),
        (SPILL, json!({ "allow": [KIND] }), "--deny warnings", "allowed"),
        (SPILL, json!({ "deny": "warnings" }), "--allow out-of-bounds", "allowed"),
        (SPILL, json!({ "deny": "warnings" }), "", "error"),
    ];
    for (body, keys, options, expected) in cases {
        let report = simulate(&kernel(body, keys.clone()), &format!("s.json {options}"));
        assert_eq!(fate(&report), expected, "{keys} {options}");
        assert_eq!(report["unused_allowances"], json!([]), "{keys} {options}");
    }
}

#[test]
fn comments_are_read_as_people_type_them() {
    for body in [
        "@ // lanescope: allow(out-of-bounds)",
        "@ //lanescope:allow( data-race , out-of-bounds, )",
        "@ // lanescope:\u{a0}allow(data-race,\u{a0}out-of-bounds)",
        "@ // Lanescope: Allow (Out_Of_Bounds)",
        "@ // It is harmless. lanescope: allow(data-race) allow(\"out-of-bounds\")",
        "@ /* lanescope: allow(out-of-bounds) */",
        "/* lanescope: allow(out-of-bounds) */ @",
        "/// lanescope: allow(out-of-bounds)\n// The reason goes on here.\n\n@",
        "/*\n * Nothing reads it.\n * lanescope: allow(out-of-bounds)\n */\n@",
        "// lanescope: allow(data-race)\r\n// lanescope: allow(out-of-bounds)\r\n@\r",
        "// lanescope: allow(out-of-bounds)\nout[t] = 1u +\n    tile[t + 1u];",
        "out[t] = tile[t + 1u]\n    + 1u; // lanescope: allow(out-of-bounds)",
    ] {
        let report = simulate(&kernel(&body.replace('@', OVERRUN), json!({})), "s.json");
        assert_eq!(fate(&report), "allowed", "{body}");
    }

    for comment in [
        "// lanescope: allow(out-of-bounds): a guard (cell)",
        "/* lanescope: allow(out-of-bounds) -- a guard (cell) */",
    ] {
        let report = simulate(&kernel(&format!("{comment}\n{OVERRUN}"), json!({})), "s.json");
        let rule = json!({ "source": "comment", "file": "k.wgsl", "line": BODY, "reason": "a guard (cell)" });
        assert_eq!(report["allowed"][0]["allowed_by"], rule);
    }
}

#[test]
fn a_comment_reaches_no_other_statement() {
    for body in [
        "out[t] = 0u; // lanescope: allow(out-of-bounds)\n@",
        "// lanescope: allow(out-of-bounds)\nout[t] = 0u;\n@",
        "@\n// lanescope: allow(out-of-bounds)",
        "// lanescope: allow(out-of-bounds)\nif t > 0u {\n@\n}",
        "// tile[t + 2u] = t; // lanescope: allow(out-of-bounds)\n@",
        "@ // lanescope: allow(data-race)",
    ] {
        assert_eq!(fate(&simulate(&kernel(&body.replace('@', OVERRUN), json!({})), "s.json")), "error", "{body}");
    }
}

#[test]
fn a_comment_does_not_hide_a_fault_that_would_be_merged_with_its_own() {
    let overruns = |comment: &str| format!("{OVERRUN} {comment}\nworkgroupBarrier();\nout[t] = tile[t + 2u];");
    let merged = simulate(&kernel(&overruns(""), json!({})), "s.json");
    assert_eq!(each(&merged["findings"], "lines"), json!([[BODY, BODY + 2]]));
    let split = simulate(&kernel(&overruns("// lanescope: allow(out-of-bounds)"), json!({})), "s.json");
    assert_eq!(each(&split["allowed"], "lines"), json!([[BODY]]));
    assert_eq!(each(&split["findings"], "lines"), json!([[BODY + 2]]));

    // Each read races with the one write. A comment on either line of a race allows that race.
    let races = |write: &str, read: &str| {
        let body = format!("tile[t] = t; {write}\nout[t] = tile[t ^ 8u]; {read}\nout[t] += tile[15u - t];");
        simulate(&kernel(&body, json!({})), "s.json")
    };
    let comment = "// lanescope: allow(data-race)";
    assert_eq!(each(&races("", "")["findings"], "lines"), json!([[BODY, BODY + 1, BODY + 2]]));
    assert_eq!(each(&races("", comment)["findings"], "lines"), json!([[BODY, BODY + 2]]));
    let both = races(comment, comment);
    assert_eq!([&both["findings"], &both["unused_allowances"]], [&json!([]); 2]);
}

#[test]
fn comments_work_in_the_included_files_of_every_language() {
    let c_header =
        |shared: &str| format!("{shared} uint tile[16];\nvoid put(uint t) {{\n// COMMENT\ntile[t + 1] = t;\n}}\n");
    let hlsl = "#include \"put.h\"\nRWStructuredBuffer<uint> output;\n[numthreads(16, 1, 1)]
void main(uint t : SV_GroupIndex) { put(t); GroupMemoryBarrierWithGroupSync(); output[t] = tile[1]; }";
    let glsl = "#version 450\n#extension GL_GOOGLE_include_directive : require\n#include \"put.h\"
layout(local_size_x = 16) in;\nvoid main() { put(gl_LocalInvocationIndex); }";
    let wgsl = "#include \"put.h\"\n@compute @workgroup_size(16)\nfn main(@builtin(local_invocation_index) t: u32) { put(t); }";
    let wgsl_header = format!("var<workgroup> tile: array<u32, 16>;\nfn put(t: u32) {{\n// COMMENT\n{OVERRUN}\n}}\n");
    for (file, options, main, header) in [
        ("k.wgsl", "", wgsl, wgsl_header),
        ("k.comp", "", glsl, c_header("shared")),
        ("k.slang", "", hlsl, c_header("groupshared")),
        ("k.hlsl", "--compiler dxc", hlsl, c_header("groupshared")),
        ("k.hlsl", "--compiler slangc", hlsl, c_header("groupshared")),
    ] {
        let folder = Folder::with(&[(file, main), ("put.h", &header)]);
        assert_eq!(fate(&simulate(&folder, &format!("{file} {options}"))), "error", "{file}");
        folder.write("put.h", header.replace("COMMENT", "lanescope: allow(out-of-bounds)").replace('\n', "\r\n"));
        let report = simulate(&folder, &format!("{file} {options}"));
        assert_eq!(fate(&report), "allowed", "{file}");
        let rule = &report["allowed"][0]["allowed_by"];
        assert!(rule["file"].as_str().unwrap().ends_with("put.h") && rule["line"] == 3, "{rule}");
    }
}

#[test]
fn assembly_has_comments_too() {
    let assembly = "OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main \"main\"
OpExecutionMode %main LocalSize 2 1 1
%void = OpTypeVoid
%function = OpTypeFunction %void
%uint = OpTypeInt 32 0
%pointer = OpTypePointer Workgroup %uint
%flag = OpVariable %pointer Workgroup
%main = OpFunction %void None %function
%start = OpLabel
%old = OpLoad %uint %flag
%new = OpIAdd %uint %old %old
; COMMENT
OpStore %flag %new
OpReturn
OpFunctionEnd
";
    let report = simulate(&Folder::with(&[("k.spvasm", assembly)]), "k.spvasm");
    assert_eq!(report["findings"][0]["kind"], "lockstep-race");
    let commented = assembly.replace("COMMENT", "lanescope: allow(lockstep-race)");
    let report = simulate(&Folder::with(&[("k.spvasm", &commented)]), "k.spvasm");
    assert_eq!([&report["findings"], &report["unused_allowances"]], [&json!([]); 2]);
}

#[test]
fn a_module_has_the_comments_of_the_source_that_it_embeds() {
    let source = "#version 450\nlayout(local_size_x = 16) in;\nshared uint tile[16];\nvoid main() {
// lanescope: allow(out-of-bounds)\ntile[gl_LocalInvocationIndex + 1] = 1;\n}\n";
    let folder = Folder::with(&[("k.comp", &source.replace('\n', "\r\n"))]);
    let mut glslang = std::process::Command::new("glslangValidator");
    assert!(
        glslang
            .args(["-V", "-g", "k.comp", "-o", "k.spv"])
            .current_dir(folder.path(""))
            .output()
            .unwrap()
            .status
            .success()
    );
    std::fs::remove_file(folder.path("k.comp")).unwrap();
    assert_eq!(simulate(&folder, "k.spv")["allowed"][0]["allowed_by"]["line"], 5);
}

#[test]
fn a_mistyped_kind_is_named_with_the_nearest() {
    let folder = kernel(&format!("{OVERRUN} // lanescope: allow(out-of-bound)"), json!({}));
    for command in ["run", "check"] {
        let output = folder.run(&format!("{command} s.json --engine sim"));
        let note =
            "note: k.wgsl:5: `out-of-bound` is no kind of finding, so it allows nothing; did you mean `out-of-bounds`?";
        assert!(output.stdout.contains(note) && output.status == 1, "{}", output.stdout);
    }
    assert!(folder.run("run s.json --allow data-rce").refusal().contains("'data-race'"));
    assert!(folder.run("check s.json --deny warning").refusal().contains("'warnings'"));
    assert!(folder.run("check s.json --allow warnings").refusal().contains("--allow"));

    folder.write("s.json", "{ \"shader\": \"k.wgsl\",\n  \"allow\": [\"data_race\"] }");
    let output = folder.run("run s.json");
    assert!(output.refusal().contains("s.json:2") && output.stderr.contains("did you mean `data-race`?"));
}

#[test]
fn a_malformed_comment_is_reported_and_prose_is_not() {
    let unused = |comment: &str| {
        let report = simulate(&kernel(&format!("{OVERRUN} // {comment}"), json!({})), "s.json");
        assert_eq!(fate(&report), "error");
        each(&report["unused_allowances"], "line")
    };
    for comment in ["allow out-of-bounds", "allow(out-of-bounds", "allow()", "alow(out-of-bounds)", "deny(data-race)"] {
        assert_eq!(unused(&format!("lanescope: {comment}")), json!([BODY]), "{comment}");
    }
    assert_eq!(unused("Lanescope: a debugger. Does lanescope allow this?"), json!([]));
}

#[test]
fn an_allowance_that_matches_nothing_is_reported_and_does_not_fail() {
    let folder = kernel("out[t] = t; // lanescope: allow(data-race)", json!({ "allow": "bad-partition" }));
    let report = simulate(&folder, "s.json --allow out-of-bounds --deny warnings");
    let unused = &report["unused_allowances"];
    assert_eq!(each(unused, "kind"), json!(["bad-partition", "out-of-bounds", "data-race"]));
    assert_eq!(each(unused, "file"), json!(["s.json", null, "k.wgsl"]));
    assert_eq!(report["notes"][2], "k.wgsl:5: `allow(data-race)` matches no finding in this run");
    let output = folder.run("check s.json");
    assert!(output.stdout.contains("k.wgsl:5: `allow(data-race)` matches no finding in any run"));
    assert_eq!(output.status, 0);
}

#[test]
fn an_allowance_that_some_other_run_needs_is_not_reported() {
    // The threads are in two waves up to wave 8, and in one from wave 16.
    let body = "tile[t] = t; // lanescope: allow(data-race, lockstep-race)\nout[t] = tile[t ^ 8u];";
    let folder = kernel(body, json!({}));
    assert_eq!(each(&simulate(&folder, "s.json")["unused_allowances"], "kind"), json!(["lockstep-race"]));
    let report = folder.run("check s.json --json --allow capture-changed-result").json();
    assert_eq!([&report["passed"], &report["unused_allowances"]], [&json!(true), &json!([])]);

    let other = "@compute @workgroup_size(16)\nfn other(@builtin(local_invocation_index) t: u32) {
tile[t + 1u] = t; // lanescope: allow(out-of-bounds)\n}";
    folder.write("k.wgsl", wgsl("out[t] = t;") + other);
    assert_eq!(simulate(&folder, "s.json --entry main")["unused_allowances"], json!([]));
    assert_eq!(fate(&simulate(&folder, "k.wgsl --entry other")), "allowed");
}

#[test]
fn a_capture_follows_the_rules_and_calls_unused_only_what_it_could_have_seen() {
    let body = format!("{OVERRUN} // lanescope: allow(out-of-bounds, uninitialized-read, bad-partition)");
    let unused = |keys: Value, options: &str| {
        let report = consistent(&kernel(&body, keys).on_lavapipe(8, &format!("run s.json --json {options}")));
        assert_eq!(fate(&report), "allowed");
        each(&report["unused_allowances"], "kind")
    };
    assert_eq!(unused(json!({ "workgroups": 1 }), ""), json!(["bad-partition"]));
    assert_eq!(unused(json!({ "workgroups": 2 }), ""), json!([]));
    assert_eq!(unused(json!({ "workgroups": 2 }), "--workgroup all"), json!(["bad-partition"]));
}

#[test]
fn an_allowed_endless_loop_still_fails_by_its_output() {
    let body = "var i = t;\nwhile i != 101u { i += 2u; }\nout[t] = 1u;";
    let folder = kernel(body, json!({ "allow": ["step-limit", "data-race"], "expect": { "out": [1] } }));
    let report = simulate(&folder, "s.json --max-iterations 200");
    assert_eq!(report["expect"], "fail");
    assert_eq!(each(&report["allowed"], "kind"), json!(["step-limit"]));
    assert_eq!(report["unused_allowances"], json!([]));
    let output = folder.run("check s.json --max-iterations 200");
    assert!(output.stdout.contains("neither done nor checked") && output.status == 1, "{}", output.stdout);
}

#[test]
fn a_comment_does_not_change_the_inputs_that_are_made_up() {
    let shader = "@group(0) @binding(1) var<uniform> first: u32;\n".to_owned() + &wgsl("out[t] = tile[t * first]; //");
    let plain = simulate(&Folder::with(&[("k.wgsl", &shader)]), "k.wgsl");
    let commented = shader.replace("; //", "; // lanescope: allow(out-of-bounds)");
    let report = simulate(&Folder::with(&[("k.wgsl", &commented)]), "k.wgsl");
    assert_eq!(report["buffers"], plain["buffers"]);
    assert_eq!([&plain["findings"], &report["allowed"]], [&json!([]); 2]);
}

#[test]
fn a_saved_trace_keeps_its_rules_and_takes_new_ones() {
    let body = format!("{OVERRUN} // lanescope: allow(out-of-bounds, data-race, typo) A guard.\n{SPILL}");
    let folder = kernel(&body, json!({ "deny": "warnings" }));
    let saved = simulate(&folder, "s.json --save t.lanes");
    assert_eq!(each(&saved["findings"], "severity"), json!(["error"]));
    assert_eq!(consistent(&folder.run("run t.lanes --json")), saved);

    let output = folder.run("run t.lanes --json --allow out-of-bounds");
    assert_eq!((output.status, output.stderr.as_str()), (0, ""));
    assert_eq!(each(&output.json()["allowed"], "severity"), json!(["warning", "error"]));

    let folder = kernel(SPILL, json!({}));
    simulate(&folder, "s.json --save t.lanes --allow out-of-bounds");
    assert_eq!(fate(&consistent(&folder.run("run t.lanes --json --deny out-of-bounds"))), "error");
}

#[test]
fn the_library_follows_the_scenario_and_the_comments() -> Result<(), lanescope::Error> {
    let load = |body: &str, keys: Value| lanescope::Scenario::load(kernel(body, keys).path("s.json"));
    assert!(!load(SPILL, json!({ "deny": "warnings" }))?.check()?.passes());

    let scenario = load(&format!("{OVERRUN} // lanescope: allow(out-of-bounds)"), json!({}))?;
    let check = scenario.check()?;
    assert!(check.passes() && check.to_string().contains("1 finding was allowed"), "{check}");
    let trace = scenario.simulate(8, 0..1)?;
    assert_eq!(trace.findings().count(), 0);
    assert_eq!(trace.allowed_findings().map(|finding| finding.kind()).collect::<Vec<_>>(), ["out-of-bounds"]);
    Ok(())
}
