//! Data handed between workgroups by release and acquire. Each kernel races without either of its fences.

use super::{Shader, gists, glsl, hlsl, slang, wgsl};

/// `RELEASE` and `ACQUIRE` stand for the fences.
#[track_caller]
fn needs_both(shader: Shader, [release, acquire]: [&str; 2], [no_release, no_acquire]: [&str; 2]) {
    let with = |release, acquire| shader.replace("RELEASE", release).replace("ACQUIRE", acquire).workgroups(4);
    with(release, acquire).is_clean();
    with(no_release, acquire).fails("data-race");
    with(release, no_acquire).fails("data-race");
}

const HLSL_FLAGS: &str = "globallycoherent RWStructuredBuffer<uint> flags;";
const WGSL_FLAGS: &str = "@group(0) @binding(1) var<storage, read_write> flags: array<atomic<u32>>;";
const GLSL_FLAGS: &str = "layout(binding = 1) coherent buffer Flags { uint flags[]; };";

#[test]
fn a_chain_of_slang_atomics() {
    let body = "if (t == 0) {
        uint before = 0;
        if (group > 0) {
            while (flags[group - 1].load(MemoryOrder.ACQUIRE) == 0) {}
            before = output[group - 1]; // !
        }
        output[group] = before + 1; // !
        flags[group].store(1, MemoryOrder.RELEASE);
        }";
    needs_both(slang("RWStructuredBuffer<Atomic<uint>> flags;", body), ["Release", "Acquire"], ["Relaxed"; 2]);
}

#[test]
fn a_chain_of_hlsl_fences() {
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
    needs_both(hlsl(HLSL_FLAGS, body), ["DeviceMemoryBarrier();"; 2], ["", "GroupMemoryBarrier();"]);
}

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
fn a_chain_of_glsl_fences() {
    let chain = glsl(GLSL_FLAGS, GLSL_CHAIN)
        .replace("WAIT", "while (atomicOr(flags[group - 1], 0) == 0) {} ACQUIRE")
        .replace("SIGNAL", "RELEASE atomicExchange(flags[group], 1);");
    needs_both(chain, ["memoryBarrierBuffer();", "memoryBarrier();"], ["groupMemoryBarrier();", ""]);
}

#[test]
fn a_chain_of_glsl_atomics_with_scopes() {
    let globals = format!("#extension GL_KHR_memory_scope_semantics : require\n{GLSL_FLAGS}");
    let chain = glsl(&globals, GLSL_CHAIN)
        .replace("WAIT", "while (atomicLoad(flags[group - 1], ACQUIRE) == 0) {}")
        .replace("SIGNAL", "atomicStore(flags[group], 1u, RELEASE);");
    let release = "gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease";
    let acquire = release.replace("Release", "Acquire");
    let other_memory = release.replace("Buffer", "Shared");
    let relaxed = "gl_ScopeDevice, 0, gl_SemanticsRelaxed";
    needs_both(chain.clone(), [release, &acquire], [&other_memory, relaxed]);
    // A store of too narrow a scope hands nothing over, and races with the load as well.
    let too_near = chain.replace("RELEASE", &release.replace("Device", "Workgroup")).replace("ACQUIRE", &acquire);
    for run in too_near.clone().workgroups(4).runs("--wave-size 8") {
        let found = gists(&run);
        assert!(found.len() == 2 && found.contains(&too_near.marked("data-race", "error")), "{found:?}");
    }
    let vulkan_model = chain.replace("#version 450", "#version 450\n#pragma use_vulkan_memory_model");
    needs_both(vulkan_model, [release, &acquire], [relaxed; 2]);
}

#[test]
fn a_chain_of_wgsl_storage_barriers() {
    let body = "if t == 0u && group > 0u { while atomicLoad(&flags[group - 1u]) == 0u {} }
        ACQUIRE
        var before = 0u;
        if group > 0u { before = out[(group - 1u) * 16u + 15u - t]; } // !
        out[group * 16u + t] = before + 1u; // !
        RELEASE
        if t == 0u { atomicStore(&flags[group], 1u); }";
    needs_both(wgsl(WGSL_FLAGS, body), ["storageBarrier();"; 2], ["workgroupBarrier();"; 2]);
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
    needs_both(wgsl(&globals, body), ["storageBarrier();"; 2], [""; 2]);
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
    let barriers = ["AllMemoryBarrierWithGroupSync();", "GroupMemoryBarrierWithGroupSync();"];
    needs_both(shader, ["DeviceMemoryBarrier();", barriers[0]], ["", barriers[1]]);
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
    needs_both(glsl(&format!("{GLSL_FLAGS}\nshared uint ticket;"), body), ["memoryBarrierBuffer();"; 2], [""; 2]);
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
    needs_both(glsl(GLSL_FLAGS, body), ["memoryBarrierBuffer();"; 2], [""; 2]);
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
    needs_both(glsl("shared uint flag, value;", body), ["memoryBarrierShared();"; 2], [""; 2]);
}

#[test]
fn a_write_after_the_release_is_not_handed_over() {
    let chain = glsl(GLSL_FLAGS, GLSL_CHAIN)
        .replace("WAIT", "while (atomicOr(flags[group - 1], 0) == 0) {} memoryBarrier();")
        .replace("result[group] =", "memoryBarrier(); result[group] =")
        .replace("SIGNAL", "atomicExchange(flags[group], 1);");
    chain.workgroups(4).fails("data-race");
}
