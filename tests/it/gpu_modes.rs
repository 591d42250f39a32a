//! Execution modes, decorations and attributes are honoured, or refused by name.

use serde_json::{Value, json};

use crate::engines::{BOTH, GPU, Machine, SIMULATOR, assert_simulator_agrees, tool};
use crate::support::Folder;

/// The buffer `o` after a run that must have no findings.
fn output(machine: Machine, folder: &Folder, arguments: &str) -> Value {
    let report = machine.run(folder, &format!("run {arguments} --json")).json();
    assert_eq!(report["findings"], json!([]), "on {machine:?}");
    report["buffers"]["o"].clone()
}

#[test]
fn square_quads_are_blocks_of_two_by_two_threads() {
    let glsl = "#version 450
        #extension GL_KHR_shader_subgroup_quad : enable
        #extension GL_NV_compute_shader_derivatives : enable
        layout(local_size_x = 6, local_size_y = 2, local_size_z = 2) in;
        layout(derivative_group_quadsNV) in;
        layout(binding = 0) buffer O { uint o[]; };
        void main() {
            uvec3 id = gl_LocalInvocationID;
            uint t = id.x + id.y * 6 + id.z * 12;
            o[gl_LocalInvocationIndex] = subgroupQuadSwapVertical(t) * 100 + subgroupQuadSwapHorizontal(t);
        }";
    let hlsl = "RWStructuredBuffer<uint> o;
        [numthreads(6, 2, 2)] void main(uint3 id : SV_GroupThreadID, uint index : SV_GroupIndex) {
            uint t = id.x + id.y * 6 + id.z * 12;
            o[index] = QuadReadAcrossY(t) * 100 + QuadReadAcrossX(t);
        }";
    let above_or_below = |t: u32| if t % 12 < 6 { t + 6 } else { t - 6 };
    let expected: Value = (0..24).map(|t| above_or_below(t) * 100 + (t ^ 1)).collect();
    let folder = Folder::with(&[("k.comp", glsl), ("k.hlsl", hlsl)]);
    for file in ["k.comp", "k.hlsl"] {
        for machine in BOTH {
            assert_eq!(output(machine, &folder, file), expected, "{file} on {machine:?}");
        }
        assert_eq!(output(SIMULATOR, &folder, &format!("{file} --lane-order interleaved")), expected, "{file}");
    }
    GPU.record(&folder, "k.hlsl");
    assert_simulator_agrees(&folder, "k.hlsl");
}

#[test]
fn only_shared_memory_with_a_null_initializer_starts_as_zeros() {
    let shader = |read: &str| {
        format!(
            "#version 450
            #extension GL_EXT_null_initializer : enable
            layout(local_size_x = 4) in;
            layout(binding = 0) buffer O {{ uint o[]; }};
            shared uint plain[4];
            shared uint zeroed[4] = {{}};
            void main() {{ uint t = gl_LocalInvocationIndex; zeroed[t] += t; o[t] = {read}; }}"
        )
    };
    let folder =
        Folder::with(&[("zeroed.comp", &shader("zeroed[t]")), ("plain.comp", &shader("plain[t] + zeroed[t]"))]);
    for machine in BOTH {
        assert_eq!(output(machine, &folder, "zeroed.comp"), json!([0, 1, 2, 3]));
    }
    let report = folder.run("run plain.comp --engine sim --json").json();
    assert_eq!(report["findings"][0]["kind"], json!("uninitialized-read"));
    assert_eq!(report["findings"][1], Value::Null);
}

/// A folder with a kernel whose `[WaveSize]` attribute has these arguments.
fn with_wave_size(arguments: &str) -> Folder {
    let shader = format!(
        "RWStructuredBuffer<uint> o; static const uint WIDE = 2 * 32;
        [WaveSize({arguments})] [numthreads(128, 1, 1)]
        void main(uint t : SV_GroupIndex) {{ uint WaveSize = WaveActiveSum(1u); o[t] = WaveSize; }}"
    );
    Folder::with(&[("k.hlsl", &shader)])
}

#[test]
fn the_wave_size_attribute_chooses_the_size_and_rules_out_others() {
    let folder = with_wave_size("WIDE");
    let report = folder.run("run k.hlsl --json").json();
    assert_eq!(report["wave_size"], json!(64));
    assert_eq!(report["buffers"]["o"][0], json!(64));
    for output in [folder.run("run k.hlsl --engine sim --wave-size 32"), GPU.run(&folder, "run k.hlsl")] {
        let refusal = output.refusal();
        assert!(refusal.contains("`[WaveSize]` and runs only at wave 64") && refusal.contains("k.hlsl:"), "{refusal}");
    }
}

#[test]
fn the_wave_size_attribute_takes_a_range() {
    let folder = with_wave_size("8, WIDE / 2, 16");
    assert_eq!(folder.run("run k.hlsl --engine sim --json").json()["wave_size"], 16);
    assert_eq!(output(GPU, &folder, "k.hlsl")[0], 8);
    let checked = folder.run("check k.hlsl --json").json();
    let mut sizes: Vec<&Value> = checked["runs"].as_array().unwrap().iter().map(|run| &run["wave_size"]).collect();
    sizes.dedup();
    assert_eq!(sizes, [8, 16, 32]);
    assert!(
        with_wave_size("32, 8").run("run k.hlsl --engine sim").refusal().contains("`[WaveSize]` takes powers of two")
    );
}

/// A folder with a module that adds two floats. Each argument is a line to add to that section of the module.
fn assembled(capability: &str, mode: &str, decoration: &str) -> Folder {
    let text = format!(
        r#"OpCapability Shader
        {capability}
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %o
        OpExecutionMode %main LocalSize 1 1 1
        {mode}
        OpName %o "o"
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %o DescriptorSet 0
        OpDecorate %o Binding 0
        {decoration}
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %float = OpTypeFloat 32
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %one = OpConstant %float 1
        %block = OpTypeStruct %float
        %to_block = OpTypePointer StorageBuffer %block
        %to_float = OpTypePointer StorageBuffer %float
        %o = OpVariable %to_block StorageBuffer
        %main = OpFunction %void None %signature
        %start = OpLabel
        %sum = OpFAdd %float %one %one
        %place = OpAccessChain %to_float %o %zero
        OpStore %place %sum
        OpReturn
        OpFunctionEnd"#
    );
    let folder = Folder::with(&[("k.spvasm", &text)]);
    tool(&folder, "spirv-as --target-env vulkan1.2 k.spvasm -o k.spv");
    folder
}

#[test]
fn a_float_mode_reaches_the_device_in_both_runs() {
    let folder = assembled("OpCapability RoundingModeRTE", "OpExecutionMode %main RoundingModeRTE 32", "");
    assert_eq!(output(SIMULATOR, &folder, "k.spv"), json!([2.0]));
    assert_eq!(GPU.record(&folder, "k.spv").report["reference"], "untouched");
    tool(&folder, "spirv-dis modules/kernel0_recordall.spv -o probed.txt");
    assert!(std::fs::read_to_string(folder.path("probed.txt")).unwrap().contains("RoundingModeRTE 32"));
}

#[test]
fn what_is_not_honoured_is_refused_by_name() {
    let assert_refused = |folder: Folder, name: &str| {
        let output = folder.run("run k.spv --engine sim");
        assert!(output.refusal().contains(name) && output.stderr.contains("k.spv:"), "{name}: {}", output.stderr);
    };
    for mode in ["RoundingModeRTZ", "DenormFlushToZero"] {
        let folder = assembled(&format!("OpCapability {mode}"), &format!("OpExecutionMode %main {mode} 32"), "");
        assert_refused(folder, mode);
    }
    assert_refused(assembled("", "OpExecutionMode %main SubgroupSize 16", ""), "the execution mode SubgroupSize");
    assert_refused(assembled("", "", "OpDecorate %sum FPRoundingMode RTP"), "the decoration FPRoundingMode RTP");
    assert_refused(assembled("", "", "OpDecorate %sum SaturatedConversion"), "the decoration SaturatedConversion");
    assert_refused(assembled("", "", "OpMemberDecorate %block 0 CPacked"), "the decoration CPacked");
    assert_refused(assembled("", "", "%group = OpDecorationGroup"), "OpDecorationGroup");
}

#[test]
fn a_function_named_wave_size_is_not_taken_for_the_attribute() {
    let shader = "RWStructuredBuffer<uint> o; uint waveSize() { return WaveGetLaneCount(); }
        [numthreads(1, 1, 1)] void main() { o[waveSize() % 4] = min(100, waveSize()); }";
    assert_eq!(output(SIMULATOR, &Folder::with(&[("k.hlsl", shader)]), "k.hlsl"), json!([8]));
}
