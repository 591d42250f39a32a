//! The output of a capture comes from the user's own module, or the report says why it does not.

use serde_json::{Value, json};

use crate::engines::{GPU, PORTABLE, source, tool};
use crate::support::{Folder, finish, project};

/// A kernel of four threads, in which `body` sees the thread's index as `t` and the buffer as `o`.
fn glsl(declarations: &str, body: &str) -> String {
    format!(
        "#version 450
        #extension GL_KHR_shader_subgroup_ballot : enable
        {declarations}
        layout(local_size_x = 4) in;
        layout(set = 1, binding = 2) buffer O {{ uint o[]; }};
        void main() {{ uint t = gl_LocalInvocationIndex; {body} }}"
    )
}

fn assert_untouched(report: &Value, output: Value) {
    assert_eq!(report["reference"], json!("untouched"), "{report}");
    assert_eq!(report["buffers"]["o"], output, "{report}");
    assert!(!report["notes"].to_string().contains("rewritten"), "{report}");
}

fn assert_rewritten(report: &Value, reason: &str) {
    assert_eq!(report["reference"], "rewritten", "{report}");
    assert!(report["notes"].to_string().contains(reason), "{reason}: {report}");
}

#[test]
fn a_ready_module_goes_to_the_device_byte_for_byte() {
    let declarations = "#extension GL_EXT_control_flow_attributes : enable
        layout(binding = 3) restrict volatile buffer In { uint items[4]; };
        layout(binding = 1) uniform Scale { uint scale; };
        layout(push_constant) uniform Pushed { uint offset; };";
    let body =
        "[[dont_unroll]] for (uint i = 0; i < 2; i++) { o[t] += subgroupBroadcast(items[t], 1) * scale + offset; }";
    let folder = Folder::with(&[("k.comp", &glsl(declarations, body))]);
    tool(&folder, "glslangValidator -V --target-env vulkan1.2 k.comp -o k.spv");
    let buffers = json!({ "items": [1, 2, 3, 4], "scale": [10], "offset": [3], "o": { "count": 4 } });
    folder.write("s.json", json!({ "shader": "k.spv", "buffers": buffers }).to_string());
    assert_untouched(&GPU.record(&folder, "s.json").report, json!([46, 46, 46, 46]));
    let bytes_of = |name| std::fs::read(folder.path(name)).unwrap();
    assert!(bytes_of("k.spv") == bytes_of("modules/kernel0_untouched.spv"));
    assert_eq!(folder.run("run last.lanes --json").json()["reference"], "untouched");
    assert_eq!(folder.run("run s.json --engine sim --json").json().get("reference"), Some(&Value::Null));
}

#[test]
fn constants_get_their_values_and_distant_bindings_new_numbers() {
    let declarations = "layout(constant_id = 0) const int SHIFT = 0;
        layout(constant_id = 1) const bool DOUBLE = false;
        layout(constant_id = 2) const float HALF = 0.0;
        layout(set = 40, binding = 50000) buffer Far { uint far; };";
    let body = "o[t] = far + uint((int(t) + SHIFT) * (DOUBLE ? 2 : 1)) + uint(HALF * 4.0);";
    let given = json!({ "constants": { "SHIFT": -3, "DOUBLE": true, "HALF": 0.5 }, "buffers": { "far": [100] } });
    let folder = Folder::with_scenario("k.comp", &glsl(declarations, body), given);
    assert_untouched(&GPU.record(&folder, "s.json").report, json!([96, 98, 100, 102]));
}

#[test]
fn hlsl_registers_that_collide_are_renumbered() {
    let shader = "cbuffer Params : register(b0) { uint scale; };
        StructuredBuffer<uint> items : register(t0);
        RWStructuredBuffer<uint> o : register(u0);
        [numthreads(2, 1, 1)] void main(uint t : SV_GroupIndex) { o[t] = items[t] * scale; }";
    let folder = Folder::with_scenario("k.hlsl", shader, json!({ "buffers": { "Params": [3], "items": [4, 5] } }));
    assert_untouched(&GPU.record(&folder, "s.json").report, json!([12, 15]));
}

#[test]
fn wgsl_goes_through_wgpu_on_every_path() {
    let shader = "enable subgroups;
        override SCALE: u32;
        struct Params { offset: vec3u }
        @group(2) @binding(7) var<uniform> params: Params;
        @group(0) @binding(4) var<storage, read> named_only: array<u32>;
        @group(0) @binding(9) var<storage, read_write> o: array<u32>;
        @compute @workgroup_size(3) fn main(@builtin(local_invocation_index) t: u32) {
            _ = &named_only;
            o[t] = subgroupAdd(SCALE) + params.offset[t] + arrayLength(&o);
        }";
    let given = json!({ "constants": { "SCALE": 100 }, "buffers": { "params": [10, 20, 30], "o": { "count": 3 } } });
    for machine in [GPU, PORTABLE] {
        assert_untouched(
            &machine.record(&Folder::with_scenario("k.wgsl", shader, given.clone()), "s.json").report,
            json!([313, 323, 333]),
        );
    }
}

#[test]
fn robust_buffer_access_covers_an_overrun_of_a_buffer() {
    let folder =
        Folder::with_scenario("k.comp", &glsl("", "o[t] = o.length();"), json!({ "buffers": { "o": { "count": 3 } } }));
    let report = GPU.record(&folder, "s.json").report;
    assert_untouched(&report, json!([3, 3, 3]));
    assert_eq!(report["findings"][0]["kind"], "out-of-bounds");
}

#[test]
fn the_report_says_why_a_rewritten_module_gave_the_output() {
    // Only the second workgroup overruns, and only the first is recorded.
    let far = "t + gl_WorkGroupID.x * 100000u";
    let cases = [
        (glsl("shared uint tile[4];", &format!("tile[{far}] = t; o[t] = tile[t];")), "it overruns `tile`"),
        (glsl("shared uint raced[4];", &format!("raced[0] = t; o[t] = raced[{far}];")), "it overruns `raced`"),
        (glsl("", &format!("uint own[4] = uint[](1, 2, 3, 4); o[t] = own[{far}];")), "it overruns `own`"),
        (glsl("layout(push_constant) uniform P { uint pushed[4]; };", &format!("o[t] = pushed[{far}];")), "`pushed`"),
        (glsl("", "while (o[t] != 12345u) { o[t] = t; }"), "a loop did not end"),
        (
            glsl("layout(binding = 0, r32ui) uniform uimageBuffer texels;", "o[t] = imageLoad(texels, int(t)).x;"),
            "wgpu cannot bind typed buffers",
        ),
        (
            glsl("#extension GL_NV_shader_subgroup_partitioned : enable", "o[t] = subgroupPartitionNV(t / 2).x;"),
            "the device does not have partitioned operations",
        ),
    ];
    for (shader, reason) in cases {
        let folder = Folder::with_scenario("k.comp", &shader, json!({ "workgroups": 2 }));
        assert_rewritten(&GPU.run(&folder, "run s.json --json --max-iterations 50 --save t.lanes").json(), reason);
        assert!(folder.run("run t.lanes").stdout.contains("rewritten kernel"));
    }
    let elect = "@group(0) @binding(0) var<storage, read_write> o: array<u32>;
        @compute @workgroup_size(4) fn main() { if subgroupElect() { o[0] = 1u; } }";
    assert_rewritten(
        &GPU.run(&Folder::with_scenario("k.wgsl", elect, json!({})), "run s.json --json").json(),
        "k.wgsl:2",
    );
}

/// wgpu refuses the module, since the device was not opened with the feature that it names.
#[test]
fn the_capture_goes_on_after_the_untouched_module_fails_on_the_device() {
    let shader = "enable dual_source_blending;
        @group(0) @binding(0) var<storage, read_write> o: array<u32>;
        @compute @workgroup_size(1) fn main() { o[0] += 7u; }";
    let folder = Folder::with_scenario("k.wgsl", shader, json!({ "buffers": { "o": [1] }, "passes": [{}, {}] }));
    let report = GPU.run(&folder, "run s.json --json").json();
    assert_rewritten(&report, "the untouched one failed");
    assert_eq!(report["buffers"]["o"], json!([15]));
}

/// wgpu clamps the index, and the probes drop the write.
#[test]
fn the_output_is_the_untouched_one_where_the_two_runs_differ() {
    let shader = "@group(0) @binding(0) var<storage, read_write> o: array<u32, 1>;
        var<workgroup> tile: array<u32, 2>;
        @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) t: u32) { tile[t + 5] = 9u; o[0] = tile[1]; }";
    let report = GPU.run(&Folder::with_scenario("k.wgsl", shader, json!({})), "run s.json --json").json();
    assert_untouched(&report, json!([9]));
    let changed = report["findings"].as_array().unwrap().iter().find(|found| found["kind"] == "capture-changed-result");
    let why = changed.unwrap()["why"].as_str().unwrap();
    for words in ["a race", "The driver", "Lanescope", "the untouched kernel", "overruns `tile`"] {
        assert!(why.contains(words), "{words}: {why}");
    }
}

#[test]
fn the_probed_module_keeps_memory_volatile() {
    let declarations = "layout(binding = 0) volatile buffer Flag { uint flag; };";
    let folder = Folder::with_scenario(
        "k.comp",
        &glsl(declarations, "atomicAdd(flag, 1u); o[t] = subgroupBroadcast(t, 2);"),
        json!({}),
    );
    assert_untouched(&GPU.record(&folder, "s.json").report, json!([2, 2, 2, 2]));
    tool(&folder, "spirv-dis modules/kernel0_recordall.spv -o probed.txt");
    let probed = std::fs::read_to_string(folder.path("probed.txt")).unwrap();
    assert!(probed.contains(" Volatile"), "{probed}");
}

#[test]
fn a_capture_that_an_old_version_saved_counts_as_rewritten() {
    let folder = Folder::with(&[]);
    folder.write("old.lanes", std::fs::read(project("tests/fixtures/version_1/captured.lanes")).unwrap());
    assert_eq!(folder.run("run old.lanes --json").json()["reference"], "rewritten");
}

#[test]
fn a_loop_of_exactly_the_limit_ends() {
    let loops = [
        "for (uint i = 0; i < N; i++) { o[t] += 1; }",
        "uint i = 0; do { o[t] += 1; } while (++i < N);",
        "while (true) { o[t] += 1; if (o[t] == N) { break; } }",
    ];
    for body in loops {
        let folder = Folder::with_scenario("k.comp", &glsl("", body), json!({ "buffers": { "o": { "count": 4 } } }));
        assert_untouched(&GPU.run(&folder, "run s.json --json --max-iterations 9 -D N=9").json(), json!([9, 9, 9, 9]));
        let report = GPU.run(&folder, "run s.json --json --max-iterations 9 -D N=10").json();
        assert_eq!(report["findings"][0]["kind"], "step-limit", "{body}");
    }
}

#[test]
fn captures_are_clean_under_the_validation_layer() {
    let scalar_layout = glsl(
        "#extension GL_EXT_scalar_block_layout : enable
        layout(binding = 0, scalar) buffer Points { vec3 points[]; };
        layout(binding = 1, scalar) uniform Weights { float weights[3]; };",
        "points[t] = vec3(t) * weights[t % 3]; o[t] = t;",
    );
    let float_atomics = glsl(
        "#extension GL_EXT_shader_atomic_float : enable\nshared float sum;",
        "sum = 0.0; barrier(); atomicAdd(sum, 1.0); barrier(); o[t] = uint(sum);",
    );
    let memory_model = glsl(
        "#extension GL_KHR_memory_scope_semantics : enable\n#pragma use_vulkan_memory_model",
        "atomicAdd(o[0], 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);",
    );
    let zeroed = glsl("#extension GL_EXT_null_initializer : enable\nshared uint tile[4] = {};", "o[t] = tile[t];");
    let settings = "khronos_validation.log_filename = validation.log\nkhronos_validation.report_flags = error,info\n";
    let folder = Folder::with(&[("vk_layer_settings.txt", settings)]);
    let mut files = vec!["two_level_scan"];
    for (file, shader) in [
        ("scalar_layout.comp", scalar_layout),
        ("float_atomics.comp", float_atomics),
        ("memory_model.comp", memory_model),
        ("zeroed.comp", zeroed),
        ("types.slang", source("types.slang")),
    ] {
        folder.write(file, shader);
        files.push(file);
    }
    for file in files {
        let mut command = folder.command(&format!("run {file} --json --engine gpu --device lavapipe"));
        let report = finish(command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")).json();
        let log = std::fs::read_to_string(folder.path("validation.log")).expect("the layer is installed");
        // Two errors are not Lanescope's. wgpu gives arrays in shared memory a stride when it compiles WGSL, and
        // Debian's layer is too old to know the number that stands for Slang among the source languages.
        let known_error = if file == "two_level_scan" { "StandaloneSpirv-None-10684" } else { "language operand: 11" };
        let is_error = |line: &str| line.contains("Validation Error") && !line.contains(known_error);
        assert!(!log.lines().any(is_error), "{file}: {log}");
        assert_eq!(report["reference"], "untouched", "{report}");
        std::fs::remove_file(folder.path("validation.log")).unwrap();
    }
}

/// Without a log file, the layer prints to the standard output of the process that runs the kernel.
#[cfg(unix)]
#[test]
fn a_layer_that_prints_does_not_disturb_a_capture() {
    let folder = Folder::with(&[("vk_layer_settings.txt", "khronos_validation.report_flags = error,warn,info\n")]);
    let mut command = folder.command("run lanes --json --engine gpu --device lavapipe --timeout 60");
    let report = finish(command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")).json();
    assert_eq!(report["reference"], json!("untouched"));
    assert_eq!(report["expect"], json!("pass"));
}
