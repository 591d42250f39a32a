//! Each source language on both engines: resources, types, names, lines and call stacks.

use serde_json::{Value, json};

use crate::engines::{
    BOTH, GPU, Machine, PORTABLE, SIMULATOR, assert_simulator_agrees, kernels, shown_source, source, tool,
};
use crate::support::Folder;
use crate::wave_model::line_of;

/// A step that a run must have.
struct Expected {
    /// Text that only the step's line holds.
    text: &'static str,
    /// Its kind and its name, such as "assign x".
    label: &'static str,
    /// The functions of its call stack, with spaces between them.
    stack: &'static str,
    /// Its values in the first lanes.
    values: Value,
}

fn step(text: &'static str, label: &'static str, stack: &'static str, values: Value) -> Expected {
    Expected { text, label, stack, values }
}

fn label_of(step: &Value) -> String {
    format!("{} {}", step["kind"].as_str().unwrap(), step["name"].as_str().unwrap())
}

/// Checks the first step that has the line and the label of each expected one.
fn assert_steps(steps: &[Value], file: &str, expected: &[Expected]) {
    for Expected { text, label, stack, values } in expected {
        let line = line_of(&source(file), text);
        let is_on_line = |step: &&Value| step["line"] == line && step["file"].as_str().unwrap().ends_with(file);
        let on_line: Vec<&Value> = steps.iter().filter(is_on_line).collect();
        let Some(step) = on_line.iter().find(|step| label_of(step) == *label) else {
            panic!("no `{label}` at `{text}` among {}", json!(on_line));
        };
        assert_eq!(step["stack"], json!(stack.split(' ').collect::<Vec<_>>()), "{label}");
        let values = values.as_array().unwrap();
        assert_eq!(step["values"].as_array().unwrap()[..values.len()], values[..], "{label}");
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
fn the_wgsl_that_browsers_take_is_stepped_through() {
    let pairs = |key: u32, value: [f64; 2]| json!([{ "key": key, "value": value }]);
    let expected = [
        step("let index", "assign index", "main", json!([0, 1, 2, 3, 4, 5, null])),
        step("local_invocation_id", "assign local", "main", json!([[0, 0, 0], [1, 0, 0], [2, 0, 0], [0, 1, 0]])),
        step("if t == 0", "branch if", "main", json!([true, false])),
        step("if t == 0", "store rounds", "main", json!([3, null])),
        step("let count", "barrier workgroup_barrier", "main", json!([])),
        step("let count", "assign count", "main", json!([3, 3])),
        step("for (", "assign i", "main", json!([0, 0])),
        step("switch i", "branch switch", "main", json!([0, 0])),
        step("case 0, 2", "call bump", "main", json!([])),
        step("fn bump", "assign by", "main bump", json!([10, 10])),
        step("*total += by", "assign total", "main bump", json!([11, 12, 13])),
        step("calls++", "assign calls", "main bump", json!([11])),
        step("fn scaled", "assign pair", "main scaled", pairs(1, [0.5, 2.0])),
        step("let turned", "assign turned", "main scaled", json!([[-2.0, 0.5], [-4.0, 3.0]])),
        step("return Pair", "return scaled", "main scaled", pairs(3, [-2.0, 0.5])),
        step("let basis", "assign basis", "main", json!([[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]])),
        step("if t == 5", "return main", "main", json!([])),
        step("let first", "wave elect", "main", json!([true, false])),
        step("let first", "assign first", "main", json!([true, true, true, true, true, null])),
        step("atomicAdd", "atomic atomic_add", "count", json!([1, null])),
    ];
    check(&kernels(), "language.json", &[SIMULATOR, GPU, PORTABLE], |steps| {
        assert_steps(steps, "language.wgsl", &expected)
    });
}

#[test]
fn the_resources_of_hlsl_are_read_and_written() {
    check(&kernels(), "resources_hlsl.json", &BOTH, |steps| {
        assert_steps(steps, "helpers.h", &[step("uint doubled", "assign doubled", "main twice", json!([2, 4, 6, 8]))]);
        let expected = [
            step("Item item =", "load items", "main", json!([{ "key": 1, "position": [1.0, 2.0, 3.0] }])),
            step("twice(", "assign item.key", "main", json!([11, 17, 23, 29])),
            step("mul(", "store turned", "main", json!([[4.0, 7.0]])),
            step("low = number", "assign low", "main split", json!([1, 7, 3, 9])),
        ];
        assert_steps(steps, "resources.hlsl", &expected);
    });
}

fn assert_glsl_steps(steps: &[Value]) {
    assert_steps(steps, "helpers.h", &[step("uint twice", "assign number", "main twice", json!([1100, 1001, 13, 25]))]);
    let expected = [
        step("vec2 flattened", "assign flattened", "main", json!([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0], [9.0, 12.0]])),
        step("uint next", "assign next", "main", json!([null, 1, 1, 1])),
        step("case 1:", "assign a", "main", json!([1100])),
    ];
    assert_steps(steps, "resources.comp", &expected);
}

#[test]
fn the_resources_of_glsl_are_read_and_written() {
    check(&kernels(), "resources_glsl.json", &BOTH, assert_glsl_steps);
}

/// A folder in which `resources.comp` has been compiled to `ready.spv` and then deleted. `ready.json` runs the module.
fn precompiled(glslang_options: &str) -> Folder {
    let folder = kernels();
    let shader = source("resources.comp").replace("// Every", "#extension GL_GOOGLE_include_directive : enable // ");
    folder.write("resources.comp", shader);
    tool(&folder, &format!("glslangValidator -V {glslang_options} -DEXTRA=5 resources.comp -o ready.spv"));
    for name in ["resources.comp", "helpers.h"] {
        std::fs::remove_file(folder.path(name)).unwrap();
    }
    folder.write("ready.json", source("resources_glsl.json").replace("resources.comp", "ready.spv"));
    folder
}

#[test]
fn ready_spirv_shows_the_source_that_it_holds() {
    check(&precompiled("-g"), "ready.json", &BOTH, assert_glsl_steps);
}

#[test]
fn optimised_spirv_without_source_is_shown_as_a_listing() {
    let folder = precompiled("");
    tool(&folder, "spirv-opt -O ready.spv -o ready.spv");
    check(&folder, "ready.json", &BOTH, |steps| {
        let barrier = steps.iter().find(|step| step["kind"] == "barrier").unwrap();
        assert_eq!(barrier["file"], "ready.spv");
        assert_eq!(barrier["line"], line_of(&shown_source(&folder), "workgroupBarrier()"));
    });
}

#[test]
fn values_of_every_type_are_recorded() {
    let narrows = json!([
        { "tiny": 126, "octet": 254, "small": 0, "light": 0.0 },
        { "tiny": 127, "octet": 255, "small": -300, "light": 0.25 },
        { "tiny": -128, "octet": 0, "small": -600, "light": 0.5 },
    ]);
    let pair = [[0.0, 1.0], [2.0, 3.0]];
    let expected = [
        step("bool2 flags", "assign flags", "main", json!([[false, false], [true, false], [false, true]])),
        step("Narrow narrow", "assign narrow.tiny", "main", json!([126, 127, -128, -127])),
        step("tile[t] =", "store tile", "main", narrows),
        step("uint64_t huge", "assign huge", "main", json!([0xFFFF_FFFF_0000_0000u64, 0xFFFF_FFFF_0000_0001u64])),
        step("float2x2 square", "assign square", "main", json!([pair, [[1.0, 1.0], [2.0, 3.0]]])),
        step("int2x2 summed", "assign summed", "main", json!([[[6, 4], [8, 12]]])),
        step("Wide wide =", "assign wide.exact", "main", json!([1.0 / 3.0, 1.0 / 3.0 + 1.0])),
        step("Wide wide =", "assign wide.pair", "main", json!([pair])),
        step("wides[t] =", "store wides", "main", json!([0, -5_000_000_000i64])),
    ];
    check(&kernels(), "types.json", &BOTH, |steps| assert_steps(steps, "types.slang", &expected));
}

#[test]
fn steps_of_a_macro_are_on_the_line_that_uses_it() {
    check_lines_of_macros("macros.hlsl --compiler dxc");
    check_lines_of_macros("macros.hlsl --compiler slangc");
}

fn check_lines_of_macros(arguments: &str) {
    let steps = SIMULATOR.record(&kernels(), arguments).steps;
    assert!(steps.iter().all(|step| step["file"] == "macros.hlsl"));
    let text = source("macros.hlsl");
    let shown = |step: &&Value| {
        !["branch", "call", "return"].contains(&step["kind"].as_str().unwrap())
            && !["t", "i"].contains(&step["name"].as_str().unwrap())
    };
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
        assert!(SIMULATOR.run(&folder, &format!("run {scenario}")).refusal().contains("#include \"helpers.h\""));
        SIMULATOR.passes(&folder, &format!("{scenario} -I lib"));
    }
}

#[test]
fn only_wgsl_takes_the_portable_path() {
    assert!(PORTABLE.run(&kernels(), "run resources_glsl.json").refusal().contains("needs Vulkan"));
}

#[test]
fn the_built_in_functions_of_wgsl_work_on_every_path() {
    let expected = [
        step("let narrow", "assign narrow", "main", json!([{ "fract": [0.0, -0.75], "exp": [0, 3] }])),
        step("let halves", "assign halves", "main", json!([[8.75, 8.5], [7.5, 8.5]])),
        step("let dots", "assign dots", "main", json!([[0, 0], [10, u32::MAX]])),
    ];
    check(&kernels(), "built_ins.json", &[SIMULATOR, GPU, PORTABLE], |steps| {
        assert_steps(steps, "built_ins.wgsl", &expected)
    });
}
