//! Data handed between workgroups by release and acquire. Each kernel races without either of its fences.

use super::shader::{Shader, findings, glsl, hlsl, slang, wgsl};

/// What a kernel has in place of the word `RELEASE` or `ACQUIRE`.
struct Fence<'f> {
    correct: &'f str,
    /// Something that looks alike but does not order the accesses, or nothing at all.
    too_weak: &'f str,
}

/// With four workgroups, the kernel is clean if both fences are correct, and races if either is too weak.
#[track_caller]
fn needs_both(shader: &Shader, release: &Fence, acquire: &Fence) {
    let shader = shader.allowing_waits().workgroups(4);
    let with = |release, acquire| shader.replace("RELEASE", release).replace("ACQUIRE", acquire);
    with(release.correct, acquire.correct).is_clean();
    with(release.too_weak, acquire.correct).fails("data-race");
    with(release.correct, acquire.too_weak).fails("data-race");
}

/// Makes the main buffer of a WGSL, Slang or HLSL shader coherent.
fn coherent(shader: &Shader) -> Shader {
    if shader.text.starts_with("RWStructuredBuffer") {
        shader.replace("RWStructuredBuffer<uint> output", "globallycoherent RWStructuredBuffer<uint> output")
    } else {
        shader.replace("@binding(0)", "@binding(0) @coherent")
    }
}

const HLSL_FLAGS: &str = "globallycoherent RWStructuredBuffer<uint> flags;";
const WGSL_FLAGS: &str = "@group(0) @binding(1) var<storage, read_write> flags: array<atomic<u32>>;";
const GLSL_FLAGS: &str = "layout(binding = 1) coherent buffer Flags { uint flags[]; };";

#[test]
fn slang_atomics_order_a_chain_of_workgroups() {
    let body = "if (t == 0) {
        uint before = 0;
        if (group > 0) {
            while (flags[group - 1].load(MemoryOrder.ACQUIRE) == 0) {}
            before = output[group - 1]; // !
        }
        output[group] = before + 1; // !
        flags[group].store(1, MemoryOrder.RELEASE);
        }";
    let release = Fence { correct: "Release", too_weak: "Relaxed" };
    let acquire = Fence { correct: "Acquire", too_weak: "Relaxed" };
    needs_both(&coherent(&slang("RWStructuredBuffer<Atomic<uint>> flags;", body)), &release, &acquire);
}

#[test]
fn hlsl_fences_order_a_chain_of_workgroups() {
    let body = "if (t == 0) {
        uint before = 0, flag = 0;
        if (group > 0) {
            while (flag == 0) InterlockedOr(flags[group - 1], 0, flag);
            ACQUIRE
            before = output[group - 1]; // !
        }
        output[group] = before + 1; // !
        RELEASE
        InterlockedExchange(flags[group], 1, flag);
        }";
    let release = Fence { correct: "DeviceMemoryBarrier();", too_weak: "" };
    let acquire = Fence { correct: "DeviceMemoryBarrier();", too_weak: "GroupMemoryBarrier();" };
    needs_both(&coherent(&hlsl(HLSL_FLAGS, body)), &release, &acquire);
}

/// Each workgroup waits for the one before it, adds 1 to its result, and signals the next.
const GLSL_CHAIN: &str = "if (t == 0) {
    uint before = 0;
    if (group > 0) {
        WAIT
        before = result[group - 1]; // !
    }
    result[group] = before + 1; // !
    SIGNAL
    }";

#[test]
fn glsl_fences_order_a_chain_of_workgroups() {
    let chain = glsl(GLSL_FLAGS, GLSL_CHAIN)
        .replace("WAIT", "while (atomicOr(flags[group - 1], 0) == 0) {} ACQUIRE")
        .replace("SIGNAL", "RELEASE atomicExchange(flags[group], 1);");
    let release = Fence { correct: "memoryBarrierBuffer();", too_weak: "groupMemoryBarrier();" };
    let acquire = Fence { correct: "memoryBarrier();", too_weak: "" };
    needs_both(&chain, &release, &acquire);
}

#[test]
fn glsl_atomics_with_scopes_order_a_chain_of_workgroups() {
    let globals = format!("#extension GL_KHR_memory_scope_semantics : require\n{GLSL_FLAGS}");
    let chain = glsl(&globals, GLSL_CHAIN)
        .replace("WAIT", "while (atomicLoad(flags[group - 1], ACQUIRE) == 0) {}")
        .replace("SIGNAL", "atomicStore(flags[group], 1u, RELEASE);");
    let release = "gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease";
    let acquire = "gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire";
    let other_memory = "gl_ScopeDevice, gl_StorageSemanticsShared, gl_SemanticsRelease";
    let relaxed = "gl_ScopeDevice, 0, gl_SemanticsRelaxed";
    let acquire_fence = Fence { correct: acquire, too_weak: relaxed };
    needs_both(&chain, &Fence { correct: release, too_weak: other_memory }, &acquire_fence);

    let vulkan_model = chain.replace("#version 450", "#version 450\n#pragma use_vulkan_memory_model");
    needs_both(&vulkan_model, &Fence { correct: release, too_weak: relaxed }, &acquire_fence);

    // A store of too narrow a scope releases nothing to other workgroups, and races with the load as well.
    let narrow_release = release.replace("Device", "Workgroup");
    let narrow = chain.allowing_waits().replace("RELEASE", &narrow_release).replace("ACQUIRE", acquire).workgroups(4);
    for run in narrow.checked_runs("--wave-size 8") {
        let found = findings(&run);
        assert!(found.len() == 2 && found.contains(&narrow.marked("data-race", "error")), "{found:?}");
    }
}

#[test]
fn wgsl_storage_barriers_order_a_chain_of_workgroups() {
    let body = "if t == 0u && group > 0u { while atomicLoad(&flags[group - 1u]) == 0u {} }
        ACQUIRE
        var before = 0u;
        if group > 0u { before = out[(group - 1u) * 16u + 15u - t]; } // !
        out[group * 16u + t] = before + 1u; // !
        RELEASE
        if t == 0u { atomicStore(&flags[group], 1u); }";
    let fence = Fence { correct: "storageBarrier();", too_weak: "workgroupBarrier();" };
    needs_both(&coherent(&wgsl(WGSL_FLAGS, body)), &fence, &fence);
}

#[test]
fn the_last_workgroup_sums_up_in_wgsl() {
    let body = "out[group * 16u + t] = t; // !
        RELEASE
        if t == 0u { ticket = atomicAdd(&flags[0], 1u); }
        let last = workgroupUniformLoad(&ticket) == 3u;
        ACQUIRE
        if last { sums[t] = out[t] + out[16u + t] + out[32u + t] + out[48u + t]; } // !";
    let globals = format!(
        "{WGSL_FLAGS}\nvar<workgroup> ticket: u32;\n@group(0) @binding(2) var<storage, read_write> sums: array<u32>;"
    );
    let fence = Fence { correct: "storageBarrier();", too_weak: "" };
    needs_both(&coherent(&wgsl(&globals, body)), &fence, &fence);
}

#[test]
fn the_last_workgroup_sums_up_in_hlsl() {
    let body = "if (t == 0) {
            output[group] = group; // !
            RELEASE
            InterlockedAdd(flags[0], 1, ticket);
        }
        ACQUIRE
        if (ticket == 3 && t < 4) output[4 + t] = output[t]; // !";
    let shader = hlsl(&format!("{HLSL_FLAGS}\ngroupshared uint ticket;"), body);
    let release = Fence { correct: "DeviceMemoryBarrier();", too_weak: "" };
    let acquire = Fence { correct: "AllMemoryBarrierWithGroupSync();", too_weak: "GroupMemoryBarrierWithGroupSync();" };
    needs_both(&coherent(&shader), &release, &acquire);
}

/// Each thread fences its own write, and a barrier for shared memory joins them.
#[test]
fn the_last_workgroup_sums_up_in_glsl() {
    let body = "result[group * 16 + t] = t; // !
        RELEASE
        barrier();
        if (t == 0) ticket = atomicAdd(flags[0], 1);
        barrier();
        if (ticket == 3) {
            ACQUIRE
            flags[1 + t] = result[t] + result[16 + t] + result[32 + t] + result[48 + t]; // !
        }";
    let fence = Fence { correct: "memoryBarrierBuffer();", too_weak: "" };
    needs_both(&glsl(&format!("{GLSL_FLAGS}\nshared uint ticket;"), body), &fence, &fence);
}

#[test]
fn a_lock_orders_what_it_guards() {
    let body = "if (t == 0) {
        while (atomicCompSwap(flags[0], 0, 1) != 0) {}
        ACQUIRE
        result[0] += 1; // !
        RELEASE
        atomicExchange(flags[0], 0);
        }";
    let fence = Fence { correct: "memoryBarrierBuffer();", too_weak: "" };
    needs_both(&glsl(GLSL_FLAGS, body), &fence, &fence);
}

#[test]
fn waves_hand_data_over_in_shared_memory() {
    let body = "if (t == 0) flag = 0, value = 0;
        barrier();
        if (t == 0) {
            value = 7; // !
            RELEASE
            atomicExchange(flag, 1);
        }
        if (t == 15) {
            while (atomicOr(flag, 0) == 0) {}
            ACQUIRE
            result[group] = value; // !
        }";
    let fence = Fence { correct: "memoryBarrierShared();", too_weak: "" };
    needs_both(&glsl("shared uint flag, value;", body), &fence, &fence);
}

#[test]
fn a_write_after_the_release_is_not_handed_over() {
    let chain = glsl(GLSL_FLAGS, GLSL_CHAIN)
        .replace("WAIT", "while (atomicOr(flags[group - 1], 0) == 0) {} memoryBarrier();")
        .replace("result[group] =", "memoryBarrier(); result[group] =")
        .replace("SIGNAL", "atomicExchange(flags[group], 1);");
    chain.allowing_waits().workgroups(4).fails("data-race");
}
