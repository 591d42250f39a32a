//! `record --source` on scenarios that have the form of a recording, and whose modules are optimized and stripped.

use std::ffi::OsStr;
use std::process::Command;

use lanescope_compile::Tool;
use serde_json::{Value, json};

use super::common::{assert_contains, assert_refused, bytes_of, names_in, read};
use crate::support::{Folder, finish};

const RUN: &str = "run out/scenario.json --engine sim --json";

/// Each of these makes `sums` of `scale * items + bias`. No result depends on `spare` or `idle`.
const GLSL: &str = "#version 450
    layout(local_size_x_id = 7) in;
    layout(binding = 0) readonly buffer Idle { uint idle[]; };
    layout(binding = 2) readonly buffer Items { uint items[]; };
    layout(binding = 5) buffer Sums { uint sums[]; };
    layout(push_constant) uniform Params { uint scale; uint spare; uint bias; } params;
    void main() {
        uint t = gl_LocalInvocationIndex;
        uint unused = idle[t] + params.spare;
        sums[t] = params.scale * items[t] + params.bias;
    }";

const HLSL: &str = "
    StructuredBuffer<uint> items : register(t0);
    RWStructuredBuffer<uint> sums : register(u0);
    struct Params { uint scale; uint spare; uint bias; };
    [[vk::push_constant]] Params params;
    [numthreads(THREADS, 1, 1)] void main(uint t : SV_GroupIndex) { sums[t] = params.scale * items[t] + params.bias; }";

const SLANG: &str = "
    [[vk::binding(2)]] StructuredBuffer<uint> items;
    [[vk::binding(5)]] RWStructuredBuffer<uint> sums;
    struct Params { uint scale; uint spare; uint bias; };
    [[vk::push_constant]] Params params;
    [shader(\"compute\")] [numthreads(4, 1, 1)] void clear(uint t : SV_GroupIndex) { sums[t] = 0; }
    [shader(\"compute\")] [numthreads(4, 1, 1)] void add(uint t : SV_GroupIndex) {
        sums[t] = params.scale * items[t] + params.bias;
    }";

/// Runs a tool in the folder. `arguments` are split at spaces.
fn run_tool(folder: &Folder, tool: impl AsRef<OsStr>, arguments: &str) {
    let output = finish(Command::new(tool).current_dir(folder.path("")).args(arguments.split_whitespace()));
    assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
}

fn optimize(folder: &Folder, module: &str, options: &str, name: &str) {
    std::fs::create_dir_all(folder.path("out/kernels")).unwrap();
    run_tool(folder, "spirv-opt", &format!("{options} {module} -o out/kernels/{name}.spv"));
}

/// Compiles a shader to `out/kernels/NAME.spv`. `arguments` are its file and the options for it.
fn build_module(folder: &Folder, name: &str, arguments: &str, optimizer_options: &str) {
    let output = folder.on_lavapipe(8, &format!("run {arguments} --dump-spirv {name}"));
    assert!(output.status < 2, "{}", output.stderr);
    optimize(folder, &format!("{name}/kernel0_untouched.spv"), optimizer_options, name);
}

const STRIP: &str = "--strip-nonsemantic --strip-debug -O";

/// Writes a recording of two dispatches of each module, with the biases 1 and 2.
fn write_recording(folder: &Folder, modules: &[&str], bind: &Value, constants: &Value, parameters: [Value; 2]) {
    let mut passes = Vec::new();
    for module in modules {
        for values in &parameters {
            passes.push(json!({
                "label": format!("dispatch {}: main", passes.len()),
                "shader": format!("kernels/{module}.spv"),
                "constants": constants,
                "bind": bind,
                "set": { "parameters": values },
            }));
        }
    }
    let scenario = json!({
        "buffers": {
            "in": { "bytes": 16, "file": "in.bin" },
            "out": { "bytes": 16, "fill": 0 },
            "parameters": { "data": parameters[0] },
        },
        "passes": passes,
        "expect": { "out": { "bytes": 16, "file": "out.bin" } },
    });
    folder.write("out/scenario.json", format!("// A comment\n{scenario}"));
    folder.write("out/in.bin", bytes_of(&[1, 2, 3, 4]));
    folder.write("out/out.bin", bytes_of(&[12, 22, 32, 42]));
    let output = folder.run(RUN);
    assert_eq!(output.json()["expect"], "pass", "{}", output.stdout);
}

fn bind(items: &str, sums: &str) -> Value {
    json!({ items: "in", sums: "out", "push_constants": "parameters" })
}

fn all_parameters() -> [Value; 2] {
    [json!([10, 0, 1]), json!([10, 0, 2])]
}

fn scenario(folder: &Folder) -> Value {
    serde_json::from_slice(&read(folder, "out/scenario.json")).unwrap()
}

/// Gives the source to the recording, which must then pass, and must follow an edit of the source.
fn assert_replaces(folder: &Folder, file: &str, options: &str) {
    let output = folder.run(&format!("record -o out --source {file} {options}"));
    assert_eq!(output.status, 0, "{}", output.stderr);
    assert_eq!(scenario(folder)["passes"][1]["shader"], format!("../{file}"));
    assert_eq!(folder.run(RUN).json()["expect"], "pass");

    let source = String::from_utf8(read(folder, file)).unwrap();
    folder.write(file, source.replace("+ params.bias", "- params.bias"));
    let report = folder.run(RUN).json();
    assert_eq!((&report["expect"], &report["buffers"]["out"]), (&json!("fail"), &json!([8, 18, 28, 38])));
}

#[test]
fn glsl_gets_back_what_an_optimizer_dropped() {
    let folder = Folder::with(&[("src/k.comp", GLSL)]);
    build_module(&folder, "k", "src/k.comp", &format!("{STRIP} --eliminate-dead-members -O"));
    write_recording(&folder, &["k"], &bind("0:2", "0:5"), &json!({ "7": 4 }), [json!([10, 1]), json!([10, 2])]);
    let before = read(&folder, "out/scenario.json");
    assert_replaces(&folder, "src/k.comp", "");

    let after = scenario(&folder);
    assert_eq!(after["buffers"]["parameters"]["data"], json!({ "scale": 10, "spare": 0, "bias": 1 }));
    assert_eq!(after["passes"][1]["set"], json!({ "parameters.bias": 2 }));
    assert_eq!(after["passes"][1]["constants"], json!({ "7": 4 }));
    assert_eq!(read(&folder, "out/scenario.1.json"), before);
}

#[test]
fn hlsl_finds_its_shifted_registers_and_keeps_its_options() {
    let shifted = HLSL.replace("(t0)", "(t10)").replace("(u0)", "(u3)");
    let folder = Folder::with(&[("k.hlsl", HLSL), ("shifted.hlsl", &shifted)]);
    build_module(&folder, "k", "shifted.hlsl -D THREADS=4", STRIP);
    write_recording(&folder, &["k"], &bind("0:10", "0:3"), &json!({}), all_parameters());

    let refused = folder.run("record -o out --source k.hlsl -D THREADS=8");
    assert_refused(&refused, &["k (dispatch 0: main, and 1 more): the workgroup is 4×1×1 in the module, and 8×1×1"]);
    assert_eq!(names_in(&folder, "out"), ["in.bin", "kernels", "out.bin", "scenario.json"]);

    assert_eq!(folder.run("record -o out --source k.hlsl -D THREADS=4 -D FIRST").status, 0);
    assert_replaces(&folder, "k.hlsl", "-D THREADS=4 -I .");
    let pass = &scenario(&folder)["passes"][0];
    assert_eq!((&pass["defines"], &pass["include"]), (&json!({ "THREADS": "4" }), &json!([".."])));
    assert!(folder.path("out/scenario.2.json").exists());
}

#[test]
fn slang_has_the_entry_point_chosen_by_its_bindings() {
    let folder = Folder::with(&[("k.slang", SLANG)]);
    run_tool(&folder, Tool::Slangc.find().unwrap(), "k.slang -entry add -target spirv -O0 -g0 -o k.spv");
    // An older spirv-opt refuses `OpSource Slang`, so its language becomes `Unknown`.
    let mut module = read(&folder, "k.spv");
    let op_source = bytes_of(&[0x0003_0003, 11]);
    let start = module.windows(op_source.len()).position(|bytes| bytes == op_source).unwrap();
    module[start + 4] = 0;
    folder.write("k.spv", module);
    optimize(&folder, "k.spv", STRIP, "k");
    write_recording(&folder, &["k"], &bind("0:2", "0:5"), &json!({}), all_parameters());
    assert_replaces(&folder, "k.slang", "");
    assert_eq!(scenario(&folder)["passes"][0]["entry"], "add");
}

/// The module is as wgpu makes them: its bindings are numbered from 0, and its overrides have become constants.
#[test]
fn wgsl_gets_its_own_binding_numbers_and_the_values_of_its_overrides() {
    let wgsl = "override THREADS: u32; override SCALE = 1u;
        struct Params { bias: u32 }
        @group(0) @binding(3) var<storage> items: array<u32>;
        @group(0) @binding(7) var<uniform> params: Params;
        @group(0) @binding(9) var<storage, read_write> sums: array<u32>;
        @compute @workgroup_size(THREADS) fn main(@builtin(local_invocation_index) t: u32) {
            sums[t] = SCALE * items[t] + params.bias;
        }";
    let glsl = "#version 450
        layout(local_size_x = 4) in;
        layout(constant_id = 0) const uint SCALE = 10;
        layout(binding = 0) readonly buffer Items { uint items[]; };
        layout(binding = 2) uniform Params { uint bias; } params;
        layout(binding = 3) buffer Sums { uint sums[]; };
        void main() { uint t = gl_LocalInvocationIndex; sums[t] = SCALE * items[t] + params.bias; }";
    let recorded = |optimizer_options: &str| {
        let folder = Folder::with(&[("k.wgsl", wgsl), ("k.comp", glsl)]);
        run_tool(&folder, "glslangValidator", "-V k.comp -o k.spv");
        optimize(&folder, "k.spv", &format!("--freeze-spec-const {optimizer_options}"), "k");
        let bind = json!({ "0:0": "in", "0:2": "parameters", "0:3": "out" });
        write_recording(&folder, &["k"], &bind, &json!({}), [json!([1]), json!([2])]);
        folder
    };

    let named = recorded("");
    assert_replaces(&named, "k.wgsl", "");
    let pass = &scenario(&named)["passes"][0];
    assert_eq!(pass["constants"], json!({ "SCALE": 10, "THREADS": 4 }));
    assert_eq!(pass["bind"], json!({ "0:3": "in", "0:7": "parameters", "0:9": "out" }));

    let stripped = recorded(STRIP);
    assert_contains(
        &stripped.run("record -o out --source k.wgsl").stderr,
        &["does not say what the program gave `SCALE`"],
    );
    assert_eq!(stripped.run(RUN).json()["buffers"]["out"], json!([3, 4, 5, 6]));
    assert_replaces(&stripped, "k.wgsl", "--constant SCALE=10");
}

#[test]
fn modules_that_fit_alike_are_listed_unless_one_carries_the_source() {
    let other = GLSL.replace("params.scale * items[t] + params.bias", "params.bias + items[t] * params.scale + 0");
    let folder = Folder::with(&[("k.comp", GLSL), ("other.comp", &other)]);
    let shaders = || [0, 2].map(|pass| scenario(&folder)["passes"][pass]["shader"].clone());
    let record = |optimizer_options| {
        build_module(&folder, "first", "other.comp", optimizer_options);
        build_module(&folder, "second", "k.comp", optimizer_options);
        write_recording(&folder, &["first", "second"], &bind("0:2", "0:5"), &json!({ "7": 4 }), all_parameters());
    };

    record(STRIP);
    let listed =
        ["could be the source of 2 modules", "first (dispatch 0", "second (dispatch 2", "--source k.comp=first"];
    assert_refused(&folder.run("record -o out --source k.comp"), &listed);
    assert_refused(&folder.run("record -o out --source k.comp=third"), &["no recorded kernel has `third`"]);
    let output = folder.run("record -o out --source k.comp=second --source other.comp");
    assert_contains(&output.stderr, &["k.comp replaces second", "other.comp replaces first"]);
    assert_eq!(shaders(), ["../other.comp", "../k.comp"]);

    record("");
    assert_eq!(folder.run("record -o out --source k.comp").status, 0);
    assert_eq!(shaders(), ["kernels/first.spv", "../k.comp"]);
    assert_eq!(folder.run(RUN).json()["expect"], "pass");
}

#[test]
fn a_mistake_leaves_the_recording_as_it_was() {
    let folder = Folder::with(&[("k.comp", GLSL), ("broken.comp", "#version 450\nvoid main() { oops; }")]);
    assert_refused(&folder.run("record -o out --source k.comp"), &["there is no recording in out"]);
    build_module(&folder, "k", "k.comp", STRIP);
    write_recording(&folder, &["k"], &bind("0:2", "0:5"), &json!({ "7": 4 }), all_parameters());
    folder
        .write("floats.comp", GLSL.replace("uint items[]", "float items[]").replace("items[t] +", "uint(items[t]) +"));

    let before = read(&folder, "out/scenario.json");
    for (arguments, cause) in [
        ("--source none.comp", "there is no file none.comp"),
        ("--source broken.comp", "broken.comp:2"),
        ("--source floats.comp", "`items` has another type or layout in the module"),
        ("--source k.comp --constant NONE=1", "--constant names `NONE`"),
        ("--source k.comp --source floats.comp", "replaced by another source"),
        ("-D A=1", "go with --source"),
    ] {
        assert_refused(&folder.run(&format!("record -o out {arguments}")), &[cause]);
        assert_eq!(read(&folder, "out/scenario.json"), before);
    }
}
