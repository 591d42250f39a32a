//! Each source language on both engines: resources, types, names, lines and call stacks.

use serde_json::{Value, json};

use crate::engines::{BOTH, GPU, Machine, PORTABLE, assert_simulator_agrees, kernels, source, tool};
use crate::support::Folder;
use crate::wave_model::line_of;

/// Text on the step's line, its kind and name, its call stack, and its values in the first lanes.
type Expected<'a> = (&'a str, &'a str, &'a str, Value);

fn assert_steps(steps: &[Value], file: &str, expected: &[Expected]) {
    for (text, what, stack, values) in expected {
        let line = line_of(&source(file), text);
        let on_line = |step: &&Value| step["line"] == line && step["file"].as_str().unwrap().ends_with(file);
        let on_line: Vec<&Value> = steps.iter().filter(on_line).collect();
        let label = |step: &Value| format!("{} {}", step["kind"].as_str().unwrap(), step["name"].as_str().unwrap());
        let step = on_line.iter().find(|step| label(step) == *what);
        let step = step.unwrap_or_else(|| panic!("no `{what}` at `{text}` among {}", json!(on_line)));
        assert_eq!(step["stack"], json!(stack.split(' ').collect::<Vec<_>>()), "{what}");
        let values = values.as_array().unwrap();
        assert_eq!(step["values"].as_array().unwrap()[..values.len()], values[..], "{what}");
    }
}

/// Runs a scenario on each machine, and hands its steps to `inspect`.
fn check(folder: &Folder, scenario: &str, machines: &[Machine], inspect: impl Fn(&[Value])) {
    for machine in machines {
        inspect(&machine.passes(folder, scenario));
        assert_simulator_agrees(folder, scenario);
    }
}

#[test]
fn wgsl_as_browsers_take_it() {
    let pairs = |key: u32, value: [f64; 2]| json!([{ "key": key, "value": value }]);
    let expected = [
        ("let index", "assign index", "main", json!([0, 1, 2, 3, 4, 5, null])),
        ("local_invocation_id", "assign local", "main", json!([[0, 0, 0], [1, 0, 0], [2, 0, 0], [0, 1, 0]])),
        ("if t == 0", "branch if", "main", json!([true, false])),
        ("if t == 0", "store rounds", "main", json!([3, null])),
        ("let count", "barrier workgroup_barrier", "main", json!([])),
        ("let count", "assign count", "main", json!([3, 3])),
        ("for (", "assign i", "main", json!([0, 0])),
        ("switch i", "branch switch", "main", json!([0, 0])),
        ("case 0, 2", "call bump", "main", json!([])),
        ("fn bump", "assign by", "main bump", json!([10, 10])),
        ("*total += by", "assign total", "main bump", json!([11, 12, 13])),
        ("calls++", "assign calls", "main bump", json!([11])),
        ("fn scaled", "assign pair", "main scaled", pairs(1, [0.5, 2.0])),
        ("let turned", "assign turned", "main scaled", json!([[-2.0, 0.5], [-4.0, 3.0]])),
        ("return Pair", "return scaled", "main scaled", pairs(3, [-2.0, 0.5])),
        ("let basis", "assign basis", "main", json!([[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]])),
        ("if t == 5", "return main", "main", json!([])),
        ("let first", "wave elect", "main", json!([true, false])),
        ("let first", "assign first", "main", json!([true, true, true, true, true, null])),
        ("atomicAdd", "atomic atomic_add", "count", json!([1, null])),
    ];
    check(&kernels(), "language.json", &[BOTH[0], GPU, PORTABLE], |steps| {
        assert_steps(steps, "language.wgsl", &expected)
    });
}

#[test]
fn hlsl_resources() {
    check(&kernels(), "resources_hlsl.json", &BOTH, |steps| {
        assert_steps(steps, "helpers.h", &[("uint doubled", "assign doubled", "main twice", json!([2, 4, 6, 8]))]);
        let expected = [
            ("Item item =", "load items", "main", json!([{ "key": 1, "position": [1.0, 2.0, 3.0] }])),
            ("twice(", "assign item.key", "main", json!([11, 17, 23, 29])),
            ("mul(", "store turned", "main", json!([[4.0, 7.0]])),
            ("low = number", "assign low", "main split", json!([1, 7, 3, 9])),
        ];
        assert_steps(steps, "resources.hlsl", &expected);
    });
}

fn glsl_steps(steps: &[Value]) {
    assert_steps(steps, "helpers.h", &[("uint twice", "assign number", "main twice", json!([1100, 1001, 13, 25]))]);
    let expected = [
        ("vec2 flattened", "assign flattened", "main", json!([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0], [9.0, 12.0]])),
        ("uint next", "assign next", "main", json!([null, 1, 1, 1])),
        ("case 1:", "assign a", "main", json!([1100])),
    ];
    assert_steps(steps, "resources.comp", &expected);
}

#[test]
fn glsl_resources() {
    check(&kernels(), "resources_glsl.json", &BOTH, glsl_steps);
}

/// Compiles `resources.comp` beforehand, and writes `ready.json` for it.
fn ready(glslang_options: &str, optimise: bool) -> Folder {
    let folder = kernels();
    let own_text = source("resources.comp").replace("// Every", "#extension GL_GOOGLE_include_directive : enable // ");
    folder.write("resources.comp", own_text);
    tool(&folder, &format!("glslangValidator -V {glslang_options} -DEXTRA=5 resources.comp -o ready.spv"));
    if optimise {
        tool(&folder, "spirv-opt -O ready.spv -o ready.spv");
    }
    ["resources.comp", "helpers.h"].iter().for_each(|name| std::fs::remove_file(folder.path(name)).unwrap());
    folder.write("ready.json", source("resources_glsl.json").replace("resources.comp", "ready.spv"));
    folder
}

#[test]
fn ready_spirv_shows_the_source_that_it_holds() {
    check(&ready("-g", false), "ready.json", &BOTH, glsl_steps);
}

#[test]
fn optimised_spirv_without_source_is_shown_as_disassembly() {
    let folder = ready("", true);
    tool(&folder, "spirv-dis ready.spv --no-header -o ready.txt");
    let listing = std::fs::read_to_string(folder.path("ready.txt")).unwrap();
    assert!(listing.contains("OpPhi"));
    check(&folder, "ready.json", &BOTH, |steps| {
        let barrier = steps.iter().find(|step| step["kind"] == "barrier").unwrap();
        assert_eq!(barrier["file"], "ready.spv");
        assert_eq!(barrier["line"], line_of(&listing, "OpControlBarrier"));
    });
}

#[test]
fn values_of_every_type() {
    let narrow = |tiny: i8, octet: u8, small: i16, light: f64| json!({ "tiny": tiny, "octet": octet, "small": small, "light": light });
    let narrows = json!([narrow(126, 254, 0, 0.0), narrow(127, 255, -300, 0.25), narrow(-128, 0, -600, 0.5)]);
    let pair = [[0.0, 1.0], [2.0, 3.0]];
    let expected = [
        ("bool2 flags", "assign flags", "main", json!([[false, false], [true, false], [false, true]])),
        ("Narrow narrow", "assign narrow.tiny", "main", json!([126, 127, -128, -127])),
        ("tile[t] =", "store tile", "main", narrows),
        ("uint64_t huge", "assign huge", "main", json!([0xFFFF_FFFF_0000_0000u64, 0xFFFF_FFFF_0000_0001u64])),
        ("float2x2 square", "assign square", "main", json!([pair, [[1.0, 1.0], [2.0, 3.0]]])),
        ("int2x2 summed", "assign summed", "main", json!([[[6, 4], [8, 12]]])),
        ("Wide wide =", "assign wide.exact", "main", json!([1.0 / 3.0, 1.0 / 3.0 + 1.0])),
        ("Wide wide =", "assign wide.pair", "main", json!([pair])),
        ("wides[t] =", "store wides", "main", json!([0, -5_000_000_000i64])),
    ];
    check(&kernels(), "types.json", &BOTH, |steps| assert_steps(steps, "types.slang", &expected));
}

#[test]
fn steps_of_a_macro_are_on_the_line_that_uses_it() {
    let (_, steps) = BOTH[0].capture(&kernels(), "macros.hlsl");
    assert!(steps.iter().all(|step| step["file"] == "macros.hlsl"));
    let text = source("macros.hlsl");
    let shown = |step: &&Value| step["kind"] != "branch" && !["t", "i"].contains(&step["name"].as_str().unwrap());
    let line = |step: &Value| text.lines().nth(step["line"].as_u64().unwrap() as usize - 1).unwrap().trim();
    let actual: Vec<_> = steps.iter().filter(shown).map(|step| (step["kind"].as_str().unwrap(), line(step))).collect();
    let expected = [
        ("barrier", "SYNC; // first"),
        ("atomic", "COUNT(counts[2]);"),
        ("barrier", "SYNC; // second"),
        ("barrier", "SYNC; // third"),
        ("atomic", "COUNT(counts[0]);"),
        ("atomic", "TWICE(counts[1]);"),
        ("barrier", "TWICE(counts[1]);"),
        ("atomic", "TWICE(counts[1]);"),
        ("assign", "DECLARE(own);"),
        ("wave", "SUM(own); // alone"),
        ("barrier", "SYNC; // in a branch"),
        ("barrier", "SYNC; // after the branch"),
        ("barrier", "SYNC; // in a loop"),
        ("atomic", "for (uint i = 0; i++ < 1; NEXT)"),
        ("barrier", "SYNC; // last"),
    ];
    assert_eq!(actual, expected);
}

#[test]
fn includes_are_found_through_the_option() {
    let folder = kernels();
    folder.write("lib/helpers.h", source("helpers.h"));
    std::fs::remove_file(folder.path("helpers.h")).unwrap();
    for scenario in ["resources_hlsl.json", "resources_glsl.json"] {
        assert!(BOTH[0].run(&folder, &format!("run {scenario}")).refusal().contains("#include \"helpers.h\""));
        BOTH[0].passes(&folder, &format!("{scenario} -I lib"));
    }
}

#[test]
fn only_wgsl_takes_the_portable_path() {
    assert!(PORTABLE.run(&kernels(), "run resources_glsl.json").refusal().contains("needs Vulkan"));
}

#[test]
fn wgsl_built_in_functions() {
    let expected = [
        ("let narrow", "assign narrow", "main", json!([{ "fract": [0.0, -0.75], "exp": [0, 3] }])),
        ("let halves", "assign halves", "main", json!([[8.75, 8.5], [7.5, 8.5]])),
        ("let dots", "assign dots", "main", json!([[0, 0], [10, u32::MAX]])),
    ];
    check(&kernels(), "built_ins.json", &[BOTH[0], GPU, PORTABLE], |steps| {
        assert_steps(steps, "built_ins.wgsl", &expected)
    });
}
