//! Workgroups that wait for one another or pass data, waits that never end, and atomics that need a barrier.

use serde_json::json;

use super::shader::{Shader, finding_kinds, glsl, hlsl, wgsl};

const WAIT: &str = "cross-workgroup-wait";
const FLAGS: &str = "@group(0) @binding(1) var<storage, read_write> flags: array<atomic<u32>>;";
/// With this budget, a test would not end if an endless loop had to use it up.
const NO_BUDGET: &str = "--max-iterations 4000000000";

fn with_flags(globals: &str, body: &str, workgroups: u32) -> Shader {
    let keys = json!({ "buffers": { "flags": { "count": workgroups + 1 } } });
    wgsl(&format!("{FLAGS}\n{globals}"), body).workgroups(workgroups).with_keys(keys)
}

#[test]
fn a_chain_of_workgroups_is_found_even_if_they_run_in_order() {
    let body = "if t == 0u {
        var tries = 0u;
        while group > 0u && atomicLoad(&flags[group - 1u]) == 0u { tries++; } // !
        atomicStore(&flags[group], 1u);
        out[group] = tries;
        }";
    with_flags("", body, 4).warns(WAIT).replace("while group", "while tries < 100000u && group").is_clean();
}

#[test]
fn so_is_one_that_draws_its_places_from_a_counter() {
    let body = "if t == 0u {
        let place = atomicAdd(&flags[0], 1u);
        while place > 0u && atomicLoad(&flags[place]) == 0u {} // !
        atomicStore(&flags[place + 1u], 1u);
        }";
    with_flags("", body, 2).warns(WAIT);
}

#[test]
fn a_lock_waits_and_a_retry_does_not() {
    let lock = "if t == 0u {
        while !atomicCompareExchangeWeak(&flags[0], 0u, 1u).exchanged {} // !
        atomicStore(&flags[0], 0u);
        }";
    with_flags("", lock, 3).warns(WAIT);
    let retry = "loop {
        let old = atomicLoad(&flags[0]);
        if atomicCompareExchangeWeak(&flags[0], old, old + t).exchanged { break; }
        }";
    with_flags("", retry, 3).is_clean();
    with_flags("", "while atomicAdd(&flags[0], 1u) < 500u {}", 3).is_clean();
}

const WAIT_WITH_BARRIER: &str = "loop { // !
    if t == 0u { seen = select(atomicLoad(&flags[0]), 1u, group == 0u); } // !
    if workgroupUniformLoad(&seen) != 0u { break; }
    }
    atomicStore(&flags[0], 1u);";

#[test]
fn a_whole_workgroup_may_wait_with_a_barrier_in_its_loop() {
    let shader = with_flags("var<workgroup> seen: u32;", WAIT_WITH_BARRIER, 3);
    for run in shader.checked_runs("") {
        assert_eq!(finding_kinds(&run), [WAIT], "wave {}, {}", run["wave_size"], run["schedule"]);
    }
}

#[test]
fn a_wait_within_a_workgroup_is_no_finding() {
    let body =
        "if t == 15u { atomicStore(&flags[group], 1u); }\nif t == 0u { while atomicLoad(&flags[group]) == 0u {} }";
    with_flags("", body, 3).is_clean();
}

#[track_caller]
fn never_ends(shader: &Shader) {
    for run in shader.checked_runs(&format!("--wave-size 4 {NO_BUDGET}")) {
        assert_eq!(finding_kinds(&run), ["step-limit"], "{}", shader.text);
        assert_eq!(run["findings"][0]["headline"], "`main` can never end, and the run stopped");
    }
}

#[test]
fn a_loop_that_can_never_end_is_stopped_long_before_its_budget() {
    let shared = "var<workgroup> ready: atomic<u32>;\nvar<workgroup> seen: u32;";
    never_ends(&with_flags("", "while atomicLoad(&flags[0]) == 0u {}", 100));
    never_ends(&with_flags("", "atomicAdd(&flags[0], 1u);\nwhile atomicLoad(&flags[0]) < 99u {}", 6));
    never_ends(&wgsl(shared, "var tries = 0u;\nwhile atomicLoad(&ready) == 0u { tries++; }\nout[t] = tries;"));
    never_ends(&wgsl(shared, "while workgroupUniformLoad(&seen) == 0u {}"));
    never_ends(&wgsl("", "var i = t;\nwhile i != 99u { i = (i + 2u) % 16u; }\nout[t] = i;"));
    let polled = "globallycoherent RWStructuredBuffer<uint> flag;";
    let shader = hlsl(polled, "while (flag[0] == 0) {}\nInterlockedAdd(flag[0], 1);").workgroups(3);
    never_ends(&shader.with_keys(json!({ "buffers": { "flag": [0] } })));
}

#[test]
fn a_long_loop_whose_state_is_all_in_memory_is_not_stopped() {
    for counter in ["out[t]", "counts[t]"] {
        let body = format!(
            "loop {{ {counter} += 1u; if subgroupAll({counter} >= 20000u) {{ break; }} }}\nout[t] = {counter};"
        );
        let keys = json!({ "buffers": { "out": { "count": 16 } }, "expect": { "out": { "fill": 20000 } } });
        let report = wgsl("var<workgroup> counts: array<u32, 16>;", &body).with_keys(keys).simulate("");
        assert_eq!((&report["expect"], &report["findings"]), (&json!("pass"), &json!([])));
    }
}

#[test]
fn data_between_workgroups_needs_a_coherent_buffer() {
    let globals =
        "layout(binding = 1) buffer Parts { uint parts[]; };\nlayout(binding = 2) buffer Count { uint count; };";
    let body = "if (t != 0) return;
        parts[group] = group; // !
        memoryBarrierBuffer();
        if (atomicAdd(count, 1) < 2) return;
        memoryBarrierBuffer();
        result[0] = parts[0] + parts[1] + parts[2]; // !";
    let shader = glsl(globals, body).workgroups(3).with_keys(json!({ "buffers": { "count": [0] } }));
    shader.warns("missing-coherent").replace("buffer Parts", "coherent buffer Parts").is_clean();
}

const COUNTER: &str = "var<workgroup> counter: atomic<u32>;";

#[test]
fn a_shared_counter_needs_a_barrier_after_it_is_cleared_and_before_it_is_read() {
    let cleared =
        wgsl(COUNTER, "if t == 0u { atomicStore(&counter, 5u); } // !\n/* wait */\natomicAdd(&counter, 1u); // !");
    cleared.warns("unordered-atomics").replace("/* wait */", "workgroupBarrier();").is_clean();
    cleared.replace("/* wait */", "storageBarrier(); // !").warns("unordered-atomics");

    let read = wgsl(COUNTER, "atomicAdd(&counter, 1u); // !\n/* wait */\nout[t] = atomicLoad(&counter); // !");
    read.warns("unordered-atomics").replace("/* wait */", "workgroupBarrier();").is_clean();
}

#[test]
fn a_waiting_loop_needs_no_barrier() {
    wgsl(COUNTER, "atomicAdd(&counter, 1u);\nwhile atomicLoad(&counter) < 16u {}\nout[t] = atomicLoad(&counter);")
        .is_clean();
    let retry = "var old = atomicLoad(&counter);
        loop {
            let result = atomicCompareExchangeWeak(&counter, old, old + t);
            if result.exchanged { break; }
            old = result.old_value;
        }";
    wgsl(COUNTER, retry).is_clean();
}
