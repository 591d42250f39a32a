//! Correct kernels that look like faulty ones.

use super::shader::{HLSL_TILE, WGSL_TILE, glsl, hlsl, slang, wgsl};

#[test]
fn a_scan_ignores_undefined_lanes_by_a_branch_or_a_select() {
    let scan = "var sum = t;
        for (var d = 1u; d < size; d *= 2u) {
            let left = subgroupShuffleUp(sum, d);
            ADD
        }
        out[t] = sum;";
    for add in [
        "if lane >= d { sum += left; }",
        "sum += select(0u, left, lane >= d);",
        "sum = select(sum, sum + left, lane >= d);",
        "if lane >= d && left > 0u { sum += left; }",
        "sum += select(vec2(0u), vec2(left), vec2(lane >= d)).y;",
    ] {
        wgsl("", scan).replace("ADD", add).is_clean();
    }
    let scan = "uint a = t, b = t, c = t;
        for (uint d = 1; d < size; d *= 2) {
            uint3 left = WaveReadLaneAt(uint3(a, b, c), lane - d);
            if (lane >= d) a += left.x;
            b += lane >= d ? left.y : 0;
            c += select(lane >= d, left.z, 0u);
        }
        output[t] = a + b + c;";
    slang("", scan).is_clean();
}

#[test]
fn an_undefined_value_is_masked_away() {
    let shuffle = "let left = subgroupShuffleUp(t, 1u);\n";
    for ignored in [
        "out[t] = left * u32(lane > 0u);",
        "out[t] = left & select(0u, ~0u, lane > 0u);",
        "if (lane > 0u) & (left > 2u) { out[t] = 1u; }",
        "if (lane == 0u) | (left > 2u) { out[t] = 1u; }",
    ] {
        wgsl("", &format!("{shuffle}{ignored}")).is_clean();
    }
}

#[test]
fn a_tree_of_shuffles_uses_only_its_first_lane() {
    let tree = "var sum = t;
        for (var d = min(size, 16u) / 2u; d > 0u; d /= 2u) { sum += subgroupShuffleDown(sum, d); } // !
        if lane == 0u { out[t] = sum; } // !";
    wgsl("", tree).is_clean().replace("lane == 0u", "lane == 1u").fails("undefined-lane-read");
    wgsl("", tree).replace("if lane == 0u { out[t] = sum; }", "out[t] = subgroupBroadcastFirst(sum);").is_clean();
}

#[test]
fn a_butterfly_in_part_of_a_wave_keeps_its_undefined_results_to_itself() {
    let butterfly = "if t < 14u {
        var sum = t;
        for (var d = 1u; d < 4u; d *= 2u) { sum += subgroupShuffleXor(sum, d); } // !
        if t < 12u { out[t] = sum; } // !
        }";
    wgsl("", butterfly).is_clean().replace("t < 12u", "t < 13u").fails("undefined-lane-read");
    let butterfly = "if (t < 14) {
        uint sum = t;
        for (uint d = 1; d < 4; d *= 2) sum += WaveReadLaneAt(sum, lane ^ d);
        if (t < 12) output[t] = sum;
        }";
    hlsl("", butterfly).is_clean();
}

#[test]
fn wave_barriers_order_a_scan_in_shared_memory() {
    let scan = "tile[t] = t;
        for (var d = 1u; d < 4u; d *= 2u) {
            subgroupBarrier();
            var left = 0u;
            if t % 4u >= d { left = tile[t - d]; }
            subgroupBarrier();
            tile[t] += left;
        }
        workgroupBarrier();
        out[t] = tile[15u - t];";
    wgsl(WGSL_TILE, scan).is_clean();
}

#[test]
fn wave_barriers_order_buffers_too() {
    let body = "if (t == 0) result[0] = 1;\nsubgroupBarrier();\nif (t == 1) result[1] = result[0];";
    glsl("", body).is_clean();
    let body = "if (t == 0) output[0] = 1;\nAllMemoryBarrierWithWaveSync();\nif (t == 1) output[1] = output[0];";
    slang("", body).is_clean();
}

#[test]
fn order_passes_from_one_wave_barrier_to_the_next() {
    let body = "if t == 0u { tile[0] = 1u; } // !
        if t < 2u { subgroupBarrier(); }
        if t == 1u || t == 2u { subgroupBarrier(); }
        if t == 2u { out[0] = tile[0]; } // !";
    wgsl(WGSL_TILE, body).is_clean().replace("t == 1u ||", "t == 3u ||").fails("lockstep-race");
}

#[test]
fn atomics_do_not_race() {
    let globals = "var<workgroup> bins: array<atomic<u32>, 4>;
        @group(0) @binding(1) var<storage, read_write> totals: array<atomic<u32>>;";
    let body = "atomicAdd(&bins[t % 4u], 1u);
        atomicMax(&totals[4], atomicLoad(&totals[0]));
        workgroupBarrier();
        if t < 4u { atomicAdd(&totals[t], atomicLoad(&bins[t])); }
        out[atomicAdd(&totals[5], 1u)] = t;";
    wgsl(globals, body).workgroups(3).is_clean();
    let body = "if (t < 4) tile[t] = 0;
        GroupMemoryBarrierWithGroupSync();
        InterlockedAdd(tile[t % 4], 1);
        GroupMemoryBarrierWithGroupSync();
        InterlockedAdd(output[t % 4], tile[t % 4]);";
    hlsl(HLSL_TILE, body).workgroups(3).is_clean();
}

#[test]
fn a_uniform_load_is_a_barrier() {
    let body = "if t == 0u { tile[0] = 3u; }\nout[t] = workgroupUniformLoad(&tile[0]);\ntile[t] = t;";
    wgsl(WGSL_TILE, body).is_clean();
}

#[test]
fn threads_may_write_different_fields() {
    let globals = "struct Pair { a: u32, b: u32 }\nvar<workgroup> pairs: array<Pair, 8>;";
    let body = "if t % 2u == 0u { pairs[t / 2u].a = t; } else { pairs[t / 2u].b = t; }
        workgroupBarrier();
        out[t] = pairs[t % 8u].a;";
    wgsl(globals, body).is_clean();
    let globals = "struct Pair { uint a; uint b; };\nRWStructuredBuffer<Pair> pairs;";
    slang(globals, "if (t % 2 == 0) pairs[t / 2].a = t; else pairs[t / 2].b = pairs[t / 2].b + 1;").is_clean();
}

#[test]
fn threads_may_write_different_components_except_in_wgsl() {
    let body = "quads[t / 4][t % 4] = t;
        if (t == 0) wide[0].x = 1;
        if (t == 1) wide[0].zw = uint2(2, 3);
        if (t == 9) wide[0].y = 4;
        GroupMemoryBarrierWithGroupSync();
        output[t] = quads[t % 4].w;";
    slang("groupshared uint4 quads[4];\nRWStructuredBuffer<uint4> wide;", body).is_clean();
    glsl("shared uvec4 quads[4];", "quads[t / 4][t % 4] = t;\nbarrier();\nresult[t] = quads[t % 4].w;").is_clean();
    wgsl("var<workgroup> quads: array<vec4u, 4>;", "quads[t / 4u][t % 4u] = t; // !").fails("lockstep-race");
}

#[test]
fn neighbours_of_8_and_16_bits_do_not_race() {
    let globals =
        "RWStructuredBuffer<uint8_t> bytes;\nRWStructuredBuffer<uint16_t> shorts;\ngroupshared half halves[16];";
    let body = "bytes[t] = uint8_t(t);
        shorts[t] = uint16_t(t);
        halves[t] = half(t);
        GroupMemoryBarrierWithGroupSync();
        output[t] = uint(halves[15 - t]);";
    slang(globals, body)
        .is_clean()
        .replace("bytes[t] = uint8_t(t);", "bytes[t / 2] = uint8_t(t); // !")
        .fails("lockstep-race");
    let halves = wgsl("var<workgroup> halves: array<f16, 16>;", "halves[t] = f16(t);");
    halves.replace("@group(0)", "enable f16;\n@group(0)").is_clean();
}

#[test]
fn out_parameters_and_partly_written_values_are_not_reads() {
    let globals = "struct Pair { uint a; uint b; };
        groupshared Pair pairs[16];
        void give(uint t, out uint value) { value = t; }
        void fill(uint t, inout Pair pair) { pair.a = t; }
        Pair half_made(uint t) { Pair pair; pair.b = t; return pair; }
        void maybe(uint t, out uint value) { if (t < 4) value = 1; }";
    let body = "uint given; give(t, given);
        Pair pair; fill(t, pair);
        uint4 vector; vector.xz = uint2(t, 1);
        uint4 copy = vector * 2;
        uint some; maybe(t, some);
        pairs[t] = half_made(t);
        GroupMemoryBarrierWithGroupSync();
        Pair other = pairs[15 - t];
        output[t] = given + pair.a + copy.z + other.b + (t < 4 ? some : 0);";
    slang(globals, body).is_clean();
    let faulty = slang(globals, body).replace("copy.z", "copy.y");
    assert_eq!(faulty.first_finding()["kind"], "uninitialized-read");

    let globals = "struct Pair { uint a; uint b; };
        void give(uint t, out uvec2 value) { value.x = t; }
        void fill(uint t, inout Pair pair) { pair.a = t; }";
    glsl(globals, "uvec2 given; give(t, given);\nPair pair; fill(t, pair);\nresult[t] = given.x + pair.a;").is_clean();
}
