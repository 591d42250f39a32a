//! Device addresses, variable pointers and shared blocks, on both engines. The expected values are worked out by hand.

use serde_json::{Value, json};

use crate::engines::{BOTH, GPU, SIMULATOR, assert_simulator_agrees};
use crate::support::Folder;

/// A kernel of four threads. `body` sees the thread's index as `t`, and two pointers to words as `from` and `to`.
fn with_pointers(body: &str) -> String {
    format!(
        "#version 450
        #extension GL_EXT_buffer_reference2 : require
        #extension GL_EXT_buffer_reference_uvec2 : require
        #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
        layout(local_size_x = 4) in;
        layout(buffer_reference, buffer_reference_align = 4) buffer Words {{ uint at[]; }};
        layout(push_constant) uniform Pointers {{ Words from; Words to; }};
        void main() {{ uint t = gl_LocalInvocationIndex; {body} }}"
    )
}

fn two_buffers() -> Value {
    json!({ "Pointers": { "from": "&items[1]", "to": "&sums" }, "items": [1, 2, 3, 4, 5], "sums": { "count": 4 } })
}

fn assert_passes(file: &str, shader: &str, scenario: Value) -> Folder {
    let folder = Folder::with_scenario(file, shader, scenario);
    for machine in BOTH {
        machine.passes(&folder, "s.json");
    }
    assert_simulator_agrees(&folder, "s.json");
    folder
}

#[test]
fn an_address_leads_to_its_buffer_however_it_is_computed() {
    for body in [
        "to.at[t] = from.at[t] * 10;",
        "Words(uint64_t(to) + 4 * t).at[0] = Words(uvec2(from)).at[t] * 10;",
        "Words chosen = t < 4 ? from : to; to.at[t] = 9 * chosen.at[t]; atomicAdd(to.at[t], from.at[t]);",
    ] {
        let given = json!({ "buffers": two_buffers(), "expect": { "sums": [20, 30, 40, 50] } });
        let folder = assert_passes("k.comp", &with_pointers(body), given);
        assert_eq!(folder.run("run last.lanes --json").json()["reference"], "untouched", "{body}");
    }
}

#[test]
fn slang_follows_a_list_from_node_to_node() {
    let shader = "
        struct Node { Node* next; int value; }
        [[vk::push_constant]] cbuffer Roots { Node* head; int* sums; }
        [shader(\"compute\")] [numthreads(4, 1, 1)] void main(uint t : SV_GroupIndex) {
            int sum = 0;
            Node* node = head;
            for (uint i = 0; i <= t && node != nullptr; i++) { sum += node->value; node = node->next; }
            *(sums + t) = sum;
        }";
    let buffers = json!({
        "Roots": { "head": "&nodes[1]", "sums": "&totals" },
        "nodes": [{ "next": "&tail", "value": 20 }, { "next": "&nodes[0]", "value": 1 }],
        "tail": { "value": 300 },
        "totals": { "count": 4 },
    });
    let given = json!({ "buffers": buffers, "expect": { "totals": [1, 21, 321, 321] } });
    let steps = assert_passes("k.slang", shader, given).run("steps last.lanes").stdout;
    assert!(steps.contains("0x5CA1000"), "addresses are in hexadecimal: {steps}");
}

#[test]
fn the_pointers_of_one_struct_give_their_buffers_their_own_types() {
    for (roots, mesh, given_roots) in [
        ("Mesh meshes[2];", "meshes[t]", json!([{}, { "weights": "&floats", "order": "&words" }])),
        ("Meshes meshes;", "meshes.at[t]", json!({ "meshes": "&list" })),
    ] {
        let shader = format!(
            "#version 450
            #extension GL_EXT_buffer_reference : require
            layout(buffer_reference) buffer Words {{ uint at[]; }};
            layout(buffer_reference) buffer Floats {{ float at[]; }};
            struct Mesh {{ Floats weights; Words order; }};
            layout(buffer_reference) buffer Meshes {{ Mesh at[]; }};
            layout(binding = 0) readonly buffer Roots {{ {roots} }};
            layout(binding = 1) buffer O {{ float o; }};
            void main() {{ uint t = gl_WorkGroupID.x + 1; o = {mesh}.weights.at[{mesh}.order.at[0]]; }}"
        );
        let mut buffers = json!({ "Roots": given_roots, "floats": [10, 20], "words": [1] });
        if roots.starts_with("Meshes") {
            buffers["list"] = json!([{}, { "weights": "&floats", "order": "&words" }]);
        }
        assert_passes("k.comp", &shader, json!({ "buffers": buffers, "expect": { "o": [20] } }));
    }
}

#[test]
fn a_global_pointer_of_slang_points_to_the_buffer_with_its_name() {
    let shader = "uniform int* items;
        [shader(\"compute\")] [numthreads(2, 1, 1)] void main(uint t : SV_GroupIndex) { items[t] *= 2; }";
    assert_passes("k.slang", shader, json!({ "buffers": { "items": [4, -5] }, "expect": { "items": [8, -10] } }));
}

#[test]
fn races_and_bounds_are_checked_through_pointers() {
    for (body, kind, words) in [
        ("to.at[t / 2] = t;", "lockstep-race", "sums"),
        ("from.at[t] = Words(uint64_t(from) - 4).at[t] + 7;", "lockstep-race", "items"),
        ("to.at[t] = from.at[t + 1];", "out-of-bounds", "items"),
        ("to.at[t] = Words(uint64_t(from) * uint64_t(t)).at[0];", "out-of-bounds", "null"),
    ] {
        let folder = Folder::with_scenario("k.comp", &with_pointers(body), json!({ "buffers": two_buffers() }));
        for machine in BOTH {
            let finding = &machine.record(&folder, "s.json").report["findings"][0];
            assert!(finding["kind"] == kind && finding["severity"] == "error", "{body} on {machine:?}: {finding}");
            assert!(
                finding["lines"][0] == 8 && finding.to_string().contains(words),
                "{body} on {machine:?}: {finding}"
            );
        }
    }
}

#[test]
fn the_pointers_of_a_bare_shader_get_buffers_of_their_own() {
    let folder = Folder::with(&[("k.comp", &with_pointers("to.at[t] = from.at[t] + 1;"))]);
    folder.write("s.json", folder.run("new k.comp").stdout);
    for file in ["k.comp", "s.json"] {
        let report = SIMULATOR.record(&folder, file).report;
        assert_eq!(report["findings"], json!([]), "{file}");
        assert_eq!(report["buffers"]["Pointers_to"], json!([2, 3, 4, 5]), "{file}: {report}");
    }
}

#[test]
fn an_address_must_name_a_buffer_and_a_place_in_it() {
    for (address, message) in [("&itms", "did you mean `items`"), ("&items.key", "has no part `key`")] {
        let mut buffers = two_buffers();
        buffers["Pointers"]["from"] = address.into();
        let given = json!({ "buffers": buffers });
        let folder = Folder::with_scenario("k.comp", &with_pointers("to.at[t] = from.at[t];"), given);
        let output = folder.run("run s.json --engine sim");
        assert!(output.refusal().contains(message), "{}", output.stderr);
    }
}

#[test]
fn a_variable_pointer_is_chosen_lane_by_lane() {
    let shader = r#"
        OpCapability Shader
        OpCapability VariablePointers
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %index
        OpExecutionMode %main LocalSize 4 1 1
        OpName %even "even"
        OpName %odd "odd"
        OpDecorate %index BuiltIn LocalInvocationIndex
        OpDecorate %words ArrayStride 4
        OpDecorate %word_pointer ArrayStride 4
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %even DescriptorSet 0
        OpDecorate %even Binding 0
        OpDecorate %odd DescriptorSet 0
        OpDecorate %odd Binding 1
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %one = OpConstant %uint 1
        %words = OpTypeRuntimeArray %uint
        %block = OpTypeStruct %words
        %block_pointer = OpTypePointer StorageBuffer %block
        %word_pointer = OpTypePointer StorageBuffer %uint
        %input_pointer = OpTypePointer Input %uint
        %index = OpVariable %input_pointer Input
        %even = OpVariable %block_pointer StorageBuffer
        %odd = OpVariable %block_pointer StorageBuffer
        %main = OpFunction %void None %function
        %start = OpLabel
        %t = OpLoad %uint %index
        %low_bit = OpBitwiseAnd %uint %t %one
        %is_odd = OpIEqual %bool %low_bit %one
        %half = OpShiftRightLogical %uint %t %one
        %first_even = OpAccessChain %word_pointer %even %zero %zero
        %second_odd = OpAccessChain %word_pointer %odd %zero %one
        %first = OpSelect %word_pointer %is_odd %second_odd %first_even
        %mine = OpPtrAccessChain %word_pointer %first %half
        OpStore %mine %t
        OpReturn
        OpFunctionEnd"#;
    let given = json!({ "buffers": { "even": [9, 9, 9], "odd": [9, 9, 9] }, "expect": { "even": [0, 2, 9], "odd": [9, 1, 3] } });
    assert_passes("k.spvasm", &format!("; Version: 1.3\n{shader}"), given);
}

#[test]
fn shared_blocks_lie_over_one_another() {
    let shader = "#version 450
        #extension GL_EXT_shared_memory_block : require
        layout(local_size_x = 4) in;
        shared Words { uint words[4]; };
        shared Pairs { uvec2 pairs[2]; };
        layout(binding = 0) buffer O { uint o[4]; };
        void main() {
            uint t = gl_LocalInvocationIndex;
            words[t] = t + 1;
            barrier();
            o[t] = pairs[t % 2].x * 10 + pairs[t % 2].y;
        }";
    let given = json!({ "expect": { "o": [12, 34, 12, 34] } });
    let folder = Folder::with_scenario("k.comp", shader, given);
    SIMULATOR.passes(&folder, "s.json");
    // Only the newer lavapipe has such blocks.
    let on_lavapipe = GPU.run(&folder, "run s.json --json");
    let is_refused = on_lavapipe.stderr.contains("does not have shared memory with an explicit layout");
    assert!(is_refused || on_lavapipe.json()["expect"] == "pass", "{}", on_lavapipe.stdout);

    folder.write("k.comp", shader.replace("barrier();", ""));
    assert_eq!(SIMULATOR.record(&folder, "s.json").report["findings"][0]["kind"], "lockstep-race");
}
