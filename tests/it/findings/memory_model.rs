//! Races as the Vulkan memory model defines them: fences, scopes, kinds of memory and memory operands.

use super::shader::{Shader, finding_kinds, findings, glsl, hlsl};
use crate::engines::tool;
use crate::support::Folder;

const SCOPES: &str = "#extension GL_KHR_memory_scope_semantics : require";
const VULKAN_MODEL: &str = "#pragma use_vulkan_memory_model";
const DATA: &str = "layout(binding = 1) coherent buffer Data { uint data[16]; uint near; uint far; };";

/// Each thread reads what a thread of the other wave wrote. `before` precedes the write, and `between` follows it.
fn mirror(before: &str, between: &str) -> Shader {
    let body = format!("{before}\ndata[t] = t; // !\n{between}\nresult[t] = data[15 - t]; // !");
    glsl(&format!("{SCOPES}\n{DATA}"), &body)
}

/// The same between neighbouring lanes.
fn neighbours(before: &str, between: &str) -> Shader {
    mirror(before, between).replace("15 - t", "t ^ 1")
}

fn in_vulkan_model(shader: &Shader) -> Shader {
    shader.replace("#version 450", &format!("#version 450\n{VULKAN_MODEL}"))
}

#[test]
fn a_fence_releases_only_earlier_accesses() {
    mirror("", "memoryBarrierBuffer(); barrier();").is_clean();
    mirror("memoryBarrierBuffer();", "barrier();").fails("data-race");
    let body = "DeviceMemoryBarrier();\noutput[t] = t; // !\n/* fence */ GroupMemoryBarrierWithGroupSync();
        copy[t] = output[15 - t]; // !";
    let shader = hlsl("RWStructuredBuffer<uint> copy;", body);
    shader.fails("data-race").replace("/* fence */", "DeviceMemoryBarrier();").is_clean();
}

#[test]
fn a_fence_releases_only_for_the_threads_that_run_it() {
    let by_writers = "if (t < 3) { data[t] = t; memoryBarrierBuffer(); } // !
        barrier();
        result[t] = data[t % 3]; // !";
    let shader = glsl(DATA, by_writers);
    shader.is_clean();
    let by_others = shader.replace("memoryBarrierBuffer(); }", "} else { memoryBarrierBuffer(); }");
    by_others.replace("result[t] =", "if (t >= 8) result[t] =").fails("data-race");
}

#[test]
fn a_fence_releases_what_a_wave_barrier_ordered_before_it() {
    let fence = "if (t % 2 == 0) memoryBarrierBuffer(); barrier();";
    mirror("", &format!("subgroupBarrier(); {fence}")).is_clean();
    mirror("", fence).fails("data-race");
}

#[test]
fn a_fence_that_only_acquires_releases_nothing() {
    let shader =
        mirror("", "memoryBarrier(gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsRelease); barrier();");
    shader.is_clean().replace("SemanticsRelease", "SemanticsAcquire").fails("data-race");
}

#[test]
fn a_fence_or_a_barrier_counts_only_within_its_scope() {
    let narrow_barrier =
        "controlBarrier(gl_ScopeWorkgroup, gl_ScopeSubgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);";
    for between in ["subgroupMemoryBarrierBuffer(); barrier();", narrow_barrier] {
        neighbours("", between).is_clean();
        mirror("", between).fails("data-race");
    }
    mirror("", "groupMemoryBarrier(); barrier();").is_clean();
    mirror("", &narrow_barrier.replace("Subgroup", "Workgroup")).is_clean();
}

#[test]
fn a_wave_barrier_hands_over_only_what_was_fenced_before_it() {
    let wait = "controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, 0, 0);";
    let fence = "subgroupMemoryBarrierBuffer();";
    neighbours("", &format!("{fence} {wait}")).is_clean();
    neighbours(fence, wait).fails("lockstep-race");
}

#[test]
fn a_fence_before_the_write_hands_nothing_to_another_workgroup() {
    let body = "/* early */
        result[group * 16 + t] = t; // !
        memoryBarrierBuffer(); barrier();
        if (t == 0 && atomicAdd(far, 1) == 1) {
            memoryBarrierBuffer();
            near = result[(1 - group) * 16 + 9]; // !
        }";
    let shader = glsl(DATA, body).workgroups(2);
    shader.is_clean();
    let too_near = shader.replace("memoryBarrierBuffer(); barrier();", "groupMemoryBarrier(); barrier();");
    too_near.fails("data-race").replace("/* early */", "memoryBarrierBuffer();").fails("data-race");
}

#[test]
fn typed_buffers_and_other_buffers_have_fences_of_their_own() {
    mirror("", "memoryBarrierImage(); barrier();").fails("data-race");
    let body = "imageStore(texels, int(t), uvec4(t)); // !
        FENCE barrier();
        result[t] = imageLoad(texels, 15 - int(t)).x; // !";
    let typed = glsl("layout(binding = 1, r32ui) coherent uniform uimageBuffer texels;", body);
    typed.replace("FENCE", "memoryBarrierBuffer();").races_because("is an image");
    for fence in ["memoryBarrierImage();", "memoryBarrier();", "groupMemoryBarrier();"] {
        typed.replace("FENCE", fence).is_clean();
    }
    let body = "texels[t] = t; // !\nDeviceMemoryBarrierWithGroupSync();\noutput[t] = texels[15 - t]; // !";
    hlsl("RWBuffer<uint> texels;", body).is_clean().replace("DeviceMemory", "GroupMemory").fails("data-race");
}

#[test]
fn an_image_fence_hands_no_buffer_to_another_workgroup() {
    let body = "if (t == 0 && group == 0) { data[0] = 7; RELEASE atomicExchange(far, 1); } // !
        if (t == 0 && group == 1) { while (atomicOr(far, 0) == 0) {} memoryBarrier(); result[0] = data[0]; } // !";
    let shader = glsl(DATA, body).workgroups(2).allowing_waits();
    shader.replace("RELEASE", "memoryBarrierBuffer();").is_clean();
    shader.replace("RELEASE", "memoryBarrierImage();").fails("data-race");
}

/// The first thread of each wave of 8 adds to a counter.
fn counting(scope: &str) -> Shader {
    glsl(SCOPES, &format!("if (t % 8 == 0) atomicAdd(result[0], 1u, gl_Scope{scope}, 0, 0); // !"))
}

#[test]
fn atomics_race_unless_their_scopes_hold_both_threads() {
    counting("Device").workgroups(3).is_clean();
    counting("Workgroup").is_clean();
    counting("Workgroup").workgroups(3).races_because("only among the threads in its scope");
    counting("Subgroup").fails("data-race").replace("t % 8 == 0", "t < 4").is_clean();
    let alone = counting("Invocation").replace("t % 8 == 0", "t < 4");
    alone.fails("lockstep-race").replace("result[0]", "result[t]").is_clean();
}

#[test]
fn one_narrow_atomic_among_wide_ones_races() {
    let body = "if (group == 0) atomicAdd(result[0], 1u);
        if (group == 0 && t == 12) atomicAdd(result[0], 1u, gl_ScopeWorkgroup, 0, 0); // !
        if (group == 0) atomicAdd(result[0], 1u);
        if (group == 1 && t == 0) atomicAdd(result[0], 1u); // !";
    let shader = glsl(SCOPES, body).workgroups(2);
    shader.fails("data-race").replace("gl_ScopeWorkgroup", "gl_ScopeDevice").is_clean();
}

#[test]
fn narrow_atomics_that_a_barrier_orders_do_not_race() {
    let add = "atomicAdd(count, 1u, gl_ScopeSubgroup, 0, 0);";
    let body =
        format!("if (t == 0) count = 0;\nbarrier();\nif (t == 0) {add} // !\n/* wait */\nif (t == 8) {add} // !");
    let shader = glsl(&format!("{SCOPES}\nshared uint count;"), &body).workgroups(2);
    shader.fails("data-race").replace("/* wait */", "barrier();").is_clean();
}

/// A chain of three releases and acquires: from thread 0 to thread 15, to thread 0 of the next workgroup, to its thread 15.
fn relay() -> Shader {
    let body = "if (group == 0 && t == 0) {
            data[0] = 7; // !
            atomicStore(near, 1u, gl_ScopeWorkgroup, RELEASE);
        } else if (group == 0 && t == 15) {
            if (atomicLoad(near, gl_ScopeWorkgroup, ACQUIRE) == 1) atomicStore(far, 1u, gl_ScopeDevice, RELEASE);
        } else if (group == 1 && t == 0) {
            if (atomicLoad(far, gl_ScopeDevice, ACQUIRE) == 1) atomicStore(data[1], 1u, gl_ScopeWorkgroup, RELEASE);
        } else if (group == 1 && t == 15 && atomicLoad(data[1], gl_ScopeWorkgroup, ACQUIRE) == 1) {
            result[0] = data[0]; // !
        }";
    glsl(&format!("{SCOPES}\n{DATA}"), body)
        .replace("RELEASE", "gl_StorageSemanticsBuffer, gl_SemanticsRelease")
        .replace("ACQUIRE", "gl_StorageSemanticsBuffer, gl_SemanticsAcquire")
        .workgroups(2)
}

#[test]
fn order_passes_along_a_chain_of_releases_of_different_scopes() {
    assert_eq!(relay().is_clean().findings_when_7_arrives(), []);
    let relaxed = relay().replace(
        "near, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquire",
        "near, gl_ScopeWorkgroup, 0, 0",
    );
    assert_eq!(relaxed.findings_when_7_arrives(), [relaxed.marked("data-race", "error")]);
    let narrow_fence = relay().replace(
        "atomicStore(far, 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);",
        "{ groupMemoryBarrier(); atomicStore(far, 1u, gl_ScopeDevice, 0, 0); }",
    );
    assert_eq!(narrow_fence.findings_when_7_arrives(), [narrow_fence.marked("data-race", "error")]);
}

#[test]
fn availability_and_visibility_pass_along_a_chain_too() {
    let plain = in_vulkan_model(&relay()).replace("coherent buffer Data", "nonprivate buffer Data");
    let available = plain.replace("SemanticsRelease", "SemanticsRelease | gl_SemanticsMakeAvailable");
    let visible = available.replace("SemanticsAcquire", "SemanticsAcquire | gl_SemanticsMakeVisible");
    assert_eq!(visible.findings_when_7_arrives(), []);
    for faulty in [plain, available] {
        assert_eq!(faulty.findings_when_7_arrives(), [faulty.marked("data-race", "error")]);
    }
}

#[test]
fn a_release_of_wave_scope_does_not_reach_another_wave() {
    let body = "if (t == 0) { data[0] = 7; subgroupMemoryBarrier(); atomicExchange(near, 1); } // !
        if (t == 15) { while (atomicOr(near, 0) == 0) {} memoryBarrier(); result[0] = data[0]; } // !";
    glsl(DATA, body).fails("data-race").replace("subgroupMemoryBarrier", "groupMemoryBarrier").is_clean();
}

#[test]
fn an_acquire_is_itself_ordered_after_what_it_acquires() {
    let body = "if (t == 0) { far = 0; atomicStore(far, 1u, gl_ScopeDevice, RELEASE); } // !
        if (t == 15) result[0] = 7 * atomicLoad(far, gl_ScopeDevice, ACQUIRE); // !";
    let shader =
        glsl(&format!("{SCOPES}\n{DATA}"), body).replace("RELEASE", "gl_StorageSemanticsBuffer, gl_SemanticsRelease");
    assert_eq!(
        shader.replace("ACQUIRE", "gl_StorageSemanticsBuffer, gl_SemanticsAcquire").findings_when_7_arrives(),
        []
    );
    assert_eq!(shader.replace("ACQUIRE", "0, 0").findings_when_7_arrives(), [shader.marked("data-race", "error")]);
}

/// The compare-exchange fails, since `near` is 0.
fn compare_beside_a_read() -> Shader {
    glsl(DATA, "if (t == 0) result[0] = atomicCompSwap(near, 5u, 6u); // !\nif (t == 15) result[1] = near; // !")
}

#[test]
fn a_compare_exchange_that_fails_only_reads() {
    let failing = compare_beside_a_read();
    failing.is_clean().replace("5u, 6u", "0u, 6u").fails("data-race");
    let beside_a_write = failing.replace("result[1] = near", "near = 1");
    let message = &beside_a_write.fails("data-race").first_finding()["message"];
    assert!(message.as_str().unwrap().contains("reads `Data.near` atomically"), "{message}");
}

#[test]
fn a_capture_tells_a_failed_compare_exchange_too() {
    assert_eq!(compare_beside_a_read().captured_findings(), []);
    let succeeding = compare_beside_a_read().replace("5u, 6u", "0u, 6u");
    assert!(succeeding.captured_findings().contains(&succeeding.marked("data-race", "error")));
}

#[test]
fn a_compare_exchange_that_fails_releases_nothing_and_has_its_own_acquire() {
    let body = "if (t == 0) { data[0] = 7; atomicCompSwap(far, 0u, 1u, gl_ScopeDevice, RELEASE, 0, 0); } // !
        if (t == 15) { atomicCompSwap(far, 9u, 2u, gl_ScopeDevice, ACQUIRE, ON_FAILURE); result[0] = data[0]; } // !";
    let acquire = "gl_StorageSemanticsBuffer, gl_SemanticsAcquire";
    let shader = glsl(&format!("{SCOPES}\n{DATA}"), body)
        .replace("RELEASE", "gl_StorageSemanticsBuffer, gl_SemanticsRelease")
        .replace("ACQUIRE", acquire);
    let correct = shader.replace("ON_FAILURE", acquire);
    assert_eq!(correct.findings_when_7_arrives(), []);
    for faulty in [shader.replace("ON_FAILURE", "0, 0"), correct.replace("far, 0u, 1u", "far, 5u, 1u")] {
        assert_eq!(faulty.findings_when_7_arrives(), [faulty.marked("data-race", "error")]);
    }
}

#[test]
fn the_vulkan_model_orders_no_private_access() {
    let coherent = in_vulkan_model(&mirror("", "memoryBarrierBuffer(); barrier();"));
    coherent.is_clean().replace("coherent buffer Data", "volatile buffer Data").is_clean();
    coherent.replace("coherent buffer Data", "buffer Data").races_because("NonPrivate");
    coherent.replace("coherent buffer Data", "buffer Data").replace("15 - t", "t").is_clean();
    let body = "imageStore(texels, int(t), uvec4(t)); // !
        memoryBarrierImage(); barrier();
        result[t] = imageLoad(texels, 15 - int(t)).x; // !";
    let typed = in_vulkan_model(&glsl("layout(binding = 1, r32ui) coherent uniform uimageBuffer texels;", body));
    typed.is_clean().replace("coherent uniform", "uniform").races_because("NonPrivate");
}

#[test]
fn the_vulkan_model_needs_a_write_made_available_and_visible() {
    let barrier = "controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease MORE);";
    let shader = |qualifier: &str, more: &str| {
        let kernel = in_vulkan_model(&mirror("", &barrier.replace("MORE", more)));
        kernel.replace("coherent buffer Data", &format!("{qualifier} buffer Data"))
    };
    shader("workgroupcoherent", "").is_clean();
    shader("nonprivate", "| gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible").is_clean();
    shader("subgroupcoherent", "").races_because("made available");
    shader("nonprivate", "| gl_SemanticsMakeVisible").races_because("made available");
    shader("nonprivate", "| gl_SemanticsMakeAvailable").races_because("made visible");
}

/// Thread 0 copies a shared word to another, and after a barrier thread 1 copies it back. No compiler here writes this.
fn finding_kinds_of_copies(operands: &str) -> Vec<String> {
    let text = format!(
        r#"OpCapability Shader
        OpCapability VulkanMemoryModel
        OpMemoryModel Logical Vulkan
        OpEntryPoint GLCompute %main "main" %index %a %b
        OpExecutionMode %main LocalSize 2 1 1
        OpDecorate %index BuiltIn LocalInvocationIndex
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %workgroup = OpConstant %uint 2
        %semantics = OpConstant %uint 264
        %to_input = OpTypePointer Input %uint
        %to_shared = OpTypePointer Workgroup %uint
        %index = OpVariable %to_input Input
        %a = OpVariable %to_shared Workgroup
        %b = OpVariable %to_shared Workgroup
        %main = OpFunction %void None %signature
        %start = OpLabel
        %t = OpLoad %uint %index
        %is_first = OpIEqual %bool %t %zero
        OpSelectionMerge %middle None
        OpBranchConditional %is_first %first %middle
        %first = OpLabel
        OpCopyMemory %a %b {operands}
        OpBranch %middle
        %middle = OpLabel
        OpControlBarrier %workgroup %workgroup %semantics
        OpSelectionMerge %end None
        OpBranchConditional %is_first %end %second
        %second = OpLabel
        OpCopyMemory %b %a {operands}
        OpBranch %end
        %end = OpLabel
        OpReturn
        OpFunctionEnd"#
    );
    let folder = Folder::with(&[("k.spvasm", &text)]);
    tool(&folder, "spirv-as --target-env vulkan1.2 k.spvasm -o k.spv");
    finding_kinds(&folder.run("run k.spv --engine sim --json").json())
}

#[test]
fn a_copy_has_memory_operands_for_each_side() {
    let target = "MakePointerAvailable|NonPrivatePointer %workgroup";
    let source = "MakePointerVisible|NonPrivatePointer %workgroup";
    let both = "MakePointerAvailable|MakePointerVisible|NonPrivatePointer %workgroup %workgroup";
    for correct in [&format!("{target} {source}"), both] {
        let kinds = finding_kinds_of_copies(correct);
        assert!(kinds.is_empty(), "{correct}: {kinds:?}");
    }
    for faulty in [format!("{target} NonPrivatePointer"), format!("NonPrivatePointer {source}"), String::new()] {
        assert_eq!(finding_kinds_of_copies(&faulty).first().map(String::as_str), Some("lockstep-race"), "{faulty}");
    }
}

#[test]
fn a_narrow_barrier_is_seen_on_many_cores() {
    let globals = format!("{SCOPES}\nlayout(binding = 1) buffer Words {{ uint words[]; }};\nshared uint tile[16];");
    let body = "tile[t] = 0; barrier();
        tile[t] = t; // !
        if (group == 900) controlBarrier(gl_ScopeWorkgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
        else barrier();
        words[group * 16 + t] = tile[15 - t]; // !";
    let shader = glsl(&globals, body);
    assert_eq!(findings(&shader.simulate_on_many_cores()), [shader.marked("data-race", "error")]);
    assert_eq!(findings(&shader.replace("gl_ScopeSubgroup", "gl_ScopeWorkgroup").simulate_on_many_cores()), []);
}
