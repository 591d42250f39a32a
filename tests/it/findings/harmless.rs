//! Races and indices out of bounds that do no harm, and the small changes that make each an error again.

use serde_json::json;

use super::shader::{HLSL_TILE, Shader, WGSL_TILE, findings, glsl, hlsl, wgsl};

#[test]
fn a_read_out_of_bounds_that_is_thrown_away_is_a_warning() {
    let shader = wgsl(WGSL_TILE, "out[t] = select(0u, tile[t + 4u], t < 12u); // !");
    shader.warns("out-of-bounds").replace("t < 12u", "t < 13u").fails("out-of-bounds");
    let body = "var most = t;\nif tile[t + 4u] > most { most = 9u; } // !\nif t < 12u { out[t] = most; }";
    wgsl(WGSL_TILE, body).warns("out-of-bounds").replace("t < 12u", "t < 13u").fails("out-of-bounds");
    let local = wgsl("", "var few = array(1u, 2u);\nout[t] = select(0u, few[t], t < 2u); // !");
    local.warns("out-of-bounds").replace("t < 2u", "t < 3u").fails("out-of-bounds");
}

#[test]
fn a_write_out_of_bounds_is_always_an_error() {
    wgsl(WGSL_TILE, "tile[t + 4u] += 1u; // !").fails("out-of-bounds");
}

#[test]
fn a_racing_load_that_is_thrown_away_is_a_warning() {
    let body = "tile[t] = t;\nGroupMemoryBarrierWithGroupSync();
        if (t > 0 && t < 8) tile[t] += WaveReadLaneAt(tile[t - 1], 1); // !
        output[t] = tile[t];";
    hlsl(HLSL_TILE, body).warns("lockstep-race").replace("], 1)", "], 2)").fails("lockstep-race");
}

#[test]
fn one_racing_load_does_not_hide_another() {
    let globals =
        "var<workgroup> a: array<u32, 16>;\nvar<workgroup> b: array<u32, 16>;\nvar<workgroup> c: array<u32, 16>;";
    let body = "let sum = a[t ^ 8u] + b[t ^ 8u] + (c[t ^ 8u] & 0u);\na[t] = t;\nb[t] = t;\nc[t] = t;\nout[t] = sum;";
    let found = findings(&wgsl(globals, body).simulate(""));
    let severities: Vec<&str> = found.iter().map(|finding| finding.severity.as_str()).collect();
    assert_eq!(severities, ["error", "error", "warning"]);
}

#[test]
fn every_reader_of_a_racing_word_counts() {
    let body = "let seen = tile[0]; // !\nif t == 15u { tile[0] = 1u; } // !\nout[t] = select(0u, seen, t == 5u);";
    let found = findings(&wgsl(WGSL_TILE, body).simulate(""));
    assert!(found.iter().any(|finding| finding.severity == "error"), "{found:?}");
}

#[test]
fn threads_that_store_one_value_get_a_warning() {
    let lanes = wgsl("", "out[t / 8u] = subgroupAdd(t); // !");
    lanes.warns("lockstep-race").replace("subgroupAdd", "subgroupInclusiveAdd").fails("lockstep-race");
    let workgroups = wgsl("", "if t == 0u { out[0] = 7u; } // !").workgroups(3);
    workgroups.warns("data-race");
    let found = findings(&workgroups.replace("= 7u", "= 7u + group / 2u").simulate(""));
    assert_eq!(found, [workgroups.marked("data-race", "error")]);
}

#[test]
fn threads_that_all_store_one_value_may_read_it_back_or_replace_it() {
    let severities = |body: &str| -> Vec<String> {
        let found = findings(&wgsl(WGSL_TILE, body).simulate(""));
        found.into_iter().map(|finding| finding.severity).collect()
    };
    for (harmless, harmful) in [
        ("tile[0] = 5u;\nout[t] = tile[0];", "if t != 3u { tile[0] = 5u; }\nout[t] = tile[0];"),
        ("out[t / 8u] = 1u;\nout[t / 8u] = 2u;", "out[t / 8u] = 1u;\nif lane > 0u { out[t / 8u] = 2u; }"),
        ("tile[0] = 5u;\nout[t] = tile[0];", "out[t] = tile[0];\ntile[0] = 5u;"),
    ] {
        let found = severities(harmless);
        assert!(!found.is_empty() && found.iter().all(|severity| severity == "warning"), "{harmless}");
        assert_eq!(severities(harmful)[0], "error", "{harmful}");
    }
}

#[test]
fn lanes_that_add_to_one_element_still_race() {
    wgsl("", "out[t / 8u] += 1u; // !").fails("lockstep-race");
}

/// Workgroup 0 passes a 7 to workgroup 1, which gives up after a while so that its wait is no finding.
fn handover(set_flag: &str) -> Shader {
    let body = format!(
        "if (t != 0) return;
        if (group == 0) {{
            result[1] = 7;
            memoryBarrierBuffer();
            {set_flag}; // !
        }} else {{
            uint seen = 0;
            for (uint tries = 0; seen == 0 && tries < 2000; tries++) seen = flag; // !
            memoryBarrierBuffer();
            if (seen != 0) result[0] = result[1];
        }}"
    );
    let keys = json!({ "buffers": { "flag": [0] }, "expect": { "result": [7] } });
    glsl("layout(binding = 1) coherent buffer Flag { uint flag; };", &body).workgroups(2).with_keys(keys)
}

#[test]
fn a_coherent_flag_may_be_polled_with_plain_loads() {
    handover("atomicExchange(flag, 1)").is_clean();
    handover("flag = 1").warns("data-race");
    let cached = handover("atomicExchange(flag, 1)").replace("coherent buffer Flag", "buffer Flag");
    assert!(findings(&cached.simulate("")).contains(&cached.marked("data-race", "error")));
}

#[test]
fn a_polled_flag_orders_nothing_without_fences() {
    let found = handover("atomicExchange(flag, 1)").replace("memoryBarrierBuffer();", "").findings_when_7_arrives();
    assert_eq!((found.len(), found[0].kind.as_str(), found[0].severity.as_str()), (1, "data-race", "error"));
}

#[test]
fn a_compare_exchange_may_start_from_a_plain_load() {
    let body = "uint seen = output[0], expected;
        do { expected = seen; InterlockedCompareExchange(output[0], expected, expected + t, seen); } while (seen != expected);";
    hlsl("", body).workgroups(2).is_clean();
}

#[test]
fn a_gpu_run_asks_the_simulator_whether_an_error_does_harm() {
    let discarded = wgsl(WGSL_TILE, "out[t] = select(0u, tile[t + 4u], t < 12u); // !");
    assert_eq!(discarded.captured_findings(), [discarded.marked("out-of-bounds", "warning")]);
    let same_value = wgsl("", "out[t / 8u] = subgroupAdd(t); // !");
    assert_eq!(same_value.captured_findings(), [same_value.marked("lockstep-race", "warning")]);
}
