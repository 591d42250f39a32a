//! Each kind of finding in the simulator, and its fix.

use serde_json::json;

use super::shader::{HLSL_TILE, Shader, THREADS, WGSL_TILE, glsl, hlsl, slang, wgsl};

/// `wgsl`, `slang`, `hlsl` or `glsl`.
type Language = fn(&str, &str) -> Shader;

/// Thread `t` takes the value of thread `t ^ distance`, with no barrier where it says `/* wait */`.
/// `tile` declares the shared array, and `out` is the name of the buffer in that language.
pub fn exchange(language: Language, tile: &str, out: &str, distance: u32) -> Shader {
    language(tile, &format!("tile[t] = t; // !\n/* wait */\n{out}[t] = tile[t ^ {distance}u]; // !"))
}

/// The tile starts out written, so that an early read is a race and nothing more.
fn hlsl_exchange(distance: u32) -> Shader {
    exchange(hlsl, HLSL_TILE, "output", distance)
        .replace("tile[t] = t;", "tile[t] = 0; GroupMemoryBarrierWithGroupSync();\ntile[t] = t;")
}

#[test]
fn waves_race_until_a_workgroup_barrier_orders_them() {
    exchange(wgsl, WGSL_TILE, "out", 8).fails("data-race").replace("/* wait */", "workgroupBarrier();").is_clean();
    hlsl_exchange(8).fails("data-race").replace("/* wait */", "GroupMemoryBarrierWithGroupSync();").is_clean();
}

#[test]
fn a_wave_barrier_or_a_fence_does_not_order_waves() {
    exchange(wgsl, WGSL_TILE, "out", 8).replace("/* wait */", "subgroupBarrier();").fails("data-race");
    hlsl_exchange(8).replace("/* wait */", "GroupMemoryBarrier();").fails("data-race");
}

#[test]
fn a_write_races_with_an_earlier_read() {
    let body = "tile[t] = t;\nworkgroupBarrier();\nout[t] = tile[t ^ 8u]; // !\n/* wait */\ntile[t] = 0u; // !";
    wgsl(WGSL_TILE, body).fails("data-race").replace("/* wait */", "workgroupBarrier();").is_clean();
}

#[test]
fn workgroups_race_on_one_element_of_a_buffer() {
    let racing = wgsl("", "if t == 0u { out[0] += 1u; } // !").workgroups(3);
    racing.fails("data-race").replace("out[0]", "out[group]").is_clean();
    let racing = slang("", "if (t == 0) output[0] += 1; // !").workgroups(3);
    racing.fails("data-race").replace("output[0] += 1", "InterlockedAdd(output[0], 1)").is_clean();
}

#[test]
fn a_barrier_for_shared_memory_does_not_order_buffers() {
    let body = "if t == 0u { out[0] = 1u; } // !\nworkgroupBarrier();\nif t == 8u { out[1] = out[0]; } // !";
    wgsl("", body).fails("data-race").replace("workgroupBarrier", "storageBarrier").is_clean();
    let body =
        "if (t == 0) output[0] = 1; // !\nGroupMemoryBarrierWithGroupSync();\nif (t == 8) output[1] = output[0]; // !";
    hlsl("", body).fails("data-race").replace("GroupMemoryBarrier", "DeviceMemoryBarrier").is_clean();
    let body = "if (t == 0) result[0] = 1; // !\nbarrier();\nif (t == 8) result[1] = result[0]; // !";
    glsl("", body).fails("data-race").replace("barrier();", "memoryBarrierBuffer(); barrier();").is_clean();
}

#[test]
fn a_plain_access_races_with_an_atomic() {
    let body = "if (t == 0) InterlockedAdd(output[0], 1); // !\nif (t == 8) output[0] = 5; // !";
    hlsl("", body).fails("data-race").replace("output[0] = 5", "InterlockedMax(output[0], 5)").is_clean();
}

#[test]
fn lanes_race_until_a_wave_barrier_orders_them() {
    exchange(wgsl, WGSL_TILE, "out", 1).fails("lockstep-race").replace("/* wait */", "subgroupBarrier();").is_clean();
    hlsl_exchange(1).fails("lockstep-race").replace("/* wait */", "GroupMemoryBarrierWithWaveSync();").is_clean();
    let tile = "shared uint tile[16];";
    exchange(glsl, tile, "result", 1).fails("lockstep-race").replace("/* wait */", "subgroupBarrier();").is_clean();
}

#[test]
fn lanes_that_write_to_one_place_race() {
    wgsl("", "if t < 2u { out[0] = t; } // !").fails("lockstep-race").replace("t < 2u", "t < 1u").is_clean();
}

#[test]
fn a_wave_barrier_orders_only_the_lanes_that_run_it() {
    let half = exchange(wgsl, WGSL_TILE, "out", 1).replace("/* wait */", "if t % 2u == 0u { subgroupBarrier(); }");
    half.fails("lockstep-race");
}

#[test]
fn storing_a_value_from_an_inactive_lane_is_an_error() {
    let stored = wgsl("", "let left = subgroupShuffleUp(t, 1u); // !\nout[t] = left; // !");
    stored.fails("undefined-lane-read").replace("= left;", "= select(0u, left, lane > 0u);").is_clean();
    let body = "uint first = 0;\nif (lane > 0)\nfirst = WaveReadLaneAt(t, 0); // !\noutput[t] = first; // !";
    slang("", body).fails("undefined-lane-read").replace("if (lane > 0)", "").is_clean();
}

#[test]
fn an_undefined_value_matters_as_an_address_or_a_condition() {
    let shuffle = "let left = subgroupShuffleUp(t, 1u); // !\n";
    wgsl(WGSL_TILE, &format!("{shuffle}out[t] = tile[left % 16u]; // !")).fails("undefined-lane-read");
    wgsl("", &format!("{shuffle}if left > 3u {{ // !\nout[t] = 1u; }}")).fails("undefined-lane-read");
}

#[test]
fn an_undefined_value_is_followed_through_shared_memory_and_sums() {
    let body = "tile[t] = subgroupShuffleUp(t, 1u); // !\nworkgroupBarrier();\nout[t] = tile[15u - t]; // !";
    wgsl(WGSL_TILE, body).fails("undefined-lane-read");
    let body =
        "let left = subgroupShuffleUp(t, 1u); // !\nlet sum = subgroupAdd(left);\nif lane == 3u { out[t] = sum; } // !";
    wgsl("", body).fails("undefined-lane-read");
}

#[test]
fn storing_a_value_that_was_never_written_is_an_error() {
    let body =
        "if (t < 8) tile[t] = t;\nGroupMemoryBarrierWithGroupSync();\nuint v = tile[t]; // !\noutput[t] = v; // !";
    hlsl(HLSL_TILE, body).fails("uninitialized-read").replace("if (t < 8)", "").is_clean();
    let body = "uint own[2];\nown[0] = t;\nuint v = own[t % 2]; // !\noutput[t] = v; // !";
    slang("", body).fails("uninitialized-read").replace("own[0] = t;", "own[0] = t; own[1] = 0;").is_clean();
}

#[test]
fn wgsl_zeroes_its_memory() {
    let shader = wgsl(WGSL_TILE, "var own: array<u32, 2>;\nout[t] = tile[t] + own[t % 2u];");
    shader.is_clean();
}

#[test]
fn storing_the_result_of_an_oversized_shift_is_an_error() {
    let shader = slang("", "uint bit = 1u << (t * 4); // !\noutput[t] = bit; // !");
    shader.fails("oversized-shift").replace("= bit;", "= t < 8 ? bit : 0;").is_clean();
}

#[test]
fn wgsl_takes_shifts_modulo_the_width() {
    let shader = wgsl("", "out[t] = 1u << (t * 4u);");
    let expected: Vec<u32> = (0..THREADS).map(|t| 1 << (t * 4 % 32)).collect();
    let report = shader.is_clean().folder().run("run s.json --engine sim --json").json();
    assert_eq!(report["buffers"]["out"], json!(expected));
}

#[test]
fn out_of_bounds_in_shared_memory_or_a_local_is_an_error() {
    wgsl(WGSL_TILE, "tile[t + 1u] = t; // !").fails("out-of-bounds").replace("t + 1u", "(t + 1u) % 16u").is_clean();
    hlsl(HLSL_TILE, "tile[t - 1] = t; // !")
        .fails("out-of-bounds")
        .replace("tile[t - 1]", "if (t > 0) tile[t - 1]")
        .is_clean();
    wgsl("", "var own = array(1u, 2u);\nout[t] = own[t]; // !")
        .fails("out-of-bounds")
        .replace("own[t]", "own[t & 1u]")
        .is_clean();
}

#[test]
fn out_of_bounds_in_a_buffer_is_a_warning() {
    let shader = wgsl("", "out[t + 1u] = t; // !");
    shader.finds("--wave-size 8", "out-of-bounds", "warning");
    assert_eq!(shader.folder().run("run s.json --engine sim").status, 0);
    shader.replace("out[t + 1u] = t;", "if t + 1u < arrayLength(&out) { out[t + 1u] = t; }").is_clean();
    let shader = slang("", "output[t * 2] = t; // !");
    shader.finds("--wave-size 8", "out-of-bounds", "warning").replace("t * 2", "t").is_clean();
}

#[test]
fn a_barrier_that_some_threads_miss_is_an_error() {
    let shader = wgsl("", "if t >= 12u { return; }\nworkgroupBarrier(); // !\nout[t] = t;");
    shader.fails("divergent-barrier").replace("if t >= 12u { return; }", "").is_clean();
    let body = "if (t < 8)\nGroupMemoryBarrierWithGroupSync(); // !\nelse\nAllMemoryBarrierWithGroupSync(); // !\noutput[t] = t;";
    hlsl("", body).fails("divergent-barrier").replace("t < 8", "group < 8").is_clean();
}

/// Each lane names itself and the next lane as its part. It is in Slang, since WGSL has no partitioned operations.
pub fn overlapping_parts() -> Shader {
    slang("", "uint4 mask = uint4(3u << (lane % 16), 0, 0, 0);\noutput[t] = WaveMultiPrefixSum(t, mask); // !")
}

#[test]
fn masks_that_are_no_partition_are_an_error() {
    overlapping_parts().fails("bad-partition").replace("lane % 16", "lane & 14").is_clean();
    overlapping_parts().replace("3u << (lane % 16)", "3u").fails("bad-partition");
}

#[test]
fn an_endless_loop_meets_the_step_limit() {
    let options = "--wave-size 8 --max-iterations 500";
    let shader = wgsl("", "var i = t;\nwhile i != 100u { i += 2u; } // !\nout[t] = i;");
    shader.finds(options, "step-limit", "error").replace("!= 100u", "< 100u").is_clean();
    let shader = slang("", "uint i = t;\nwhile (i != 100) i += 2; // !\noutput[t] = i;");
    shader.finds(options, "step-limit", "error").replace("!= 100", "< 100").is_clean();
}

#[test]
fn waiting_for_what_never_comes_meets_the_step_limit() {
    let globals = "@group(0) @binding(1) var<storage, read_write> flag: atomic<u32>;";
    let options = "--wave-size 8 --max-iterations 500";
    let body = "while atomicLoad(&flag) == 0u {} // !";
    wgsl(globals, body).workgroups(2).finds(options, "step-limit", "error");
    wgsl("var<workgroup> flag: atomic<u32>;", body).finds(options, "step-limit", "error");
}
