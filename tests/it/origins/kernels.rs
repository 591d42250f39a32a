//! Origins in small kernels. What is expected was worked out from the text of each kernel.

use lanescope_core::analysis::{Input, operand_source, origins, origins_of_scalar};
use lanescope_core::scenario::PassId;
use lanescope_core::trace::{StepIndex, StepLane, Trace};
use lanescope_core::values::lanes::Lane;

use super::{assignments_and_stores, simulate};
use crate::support::{Folder, project};

/// Four threads run `body`. The buffers `a` and `f` hold 1, 2, 3 and so on.
fn wgsl(declarations: &str, body: &str) -> Trace {
    let text = format!(
        "@group(0) @binding(0) var<storage> a: array<u32, 16>;
        @group(0) @binding(1) var<storage> f: array<f32, 16>;
        @group(0) @binding(2) var<storage, read_write> o: array<u32, 16>;
        {declarations}
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {{ {body} }}"
    );
    simulate(&Folder::with(&[("k.wgsl", &text)]), "k.wgsl")
}

fn slang(text: &str) -> Trace {
    simulate(&Folder::with(&[("k.slang", text)]), "k.slang")
}

/// The last step at which a lane assigned or stored a place.
fn last_write(trace: &Trace, place: &str, lane: u32) -> StepLane {
    let lane = Lane(lane);
    let step = assignments_and_stores(trace).rfind(|step| step.place(lane).as_deref() == Some(place));
    StepLane { step: step.expect(place).index, lane }
}

fn first_wave_operation(trace: &Trace) -> StepIndex {
    trace.all_steps().find(|step| step.wave_op().is_some()).unwrap().index
}

fn name(trace: &Trace, input: Input) -> String {
    match input {
        Input::Value { spot: StepLane { step, lane }, .. } => {
            trace.step(step).place(lane).unwrap_or_else(|| trace.step(step).name())
        }
        Input::Given(at) | Input::Set { at, .. } => {
            let buffer = &trace.resources[at.buffer];
            buffer.layout.scalar_name(&buffer.name, at.offset)
        }
        other => format!("{other:?}"),
    }
}

/// The direct inputs that are data, of the last write to a place.
fn direct_data(trace: &Trace, place: &str, lane: u32) -> Vec<String> {
    let inputs = origins(trace, last_write(trace, place, lane)).direct;
    inputs.into_iter().filter(|input| !input.steers()).map(|input| name(trace, input)).collect()
}

/// The direct inputs that steer the last write to a place.
fn direct_steering(trace: &Trace, place: &str, lane: u32) -> Vec<String> {
    let inputs = origins(trace, last_write(trace, place, lane)).direct;
    inputs.into_iter().filter(Input::steers).map(|input| name(trace, input)).collect()
}

/// The scalars of the scenario's buffers that flow into the last write to a place, in alphabetical order.
fn given(trace: &Trace, place: &str, lane: u32) -> Vec<String> {
    let found = origins(trace, last_write(trace, place, lane)).given.into_iter();
    let mut names: Vec<String> = found.map(|at| name(trace, Input::Given(at))).collect();
    names.sort();
    names
}

/// The values that a walk comes to, up to its end.
fn walk(trace: &Trace, start: StepLane) -> Vec<String> {
    let mut names = Vec::new();
    let mut next = origins(trace, start).next(trace);
    while let Some(input) = next.take() {
        names.push(name(trace, input));
        if let Input::Value { spot, scalar, .. } = input {
            next = origins_of_scalar(trace, spot, scalar).next(trace);
        }
    }
    names
}

#[test]
fn an_element_of_a_local_array_comes_from_its_own_assignment() {
    let trace = wgsl(
        "",
        "var c: array<u32, 3>;
        for (var i = 0u; i < 3u; i++) { c[i] = a[t] * 100u + i; }
        for (var j = 0u; j < 3u; j++) { o[t * 3u + j] = c[j]; }",
    );
    for (place, element) in [("o[0]", "c[0]"), ("o[1]", "c[1]"), ("o[2]", "c[2]")] {
        assert_eq!(direct_data(&trace, place, 0), [element]);
    }
}

#[test]
fn an_index_that_no_step_recorded_is_worked_out() {
    let trace = wgsl("", "var c = array(a[4], a[5], a[6]); o[t] = c[(a[t] * 2u + t) % 2u + u32(f[0])];");
    assert_eq!(given(&trace, "o[0]", 0), ["a[5]"]);
    assert_eq!(given(&trace, "o[1]", 1), ["a[6]"]);
}

#[test]
fn fields_and_components_keep_their_origins_through_calls() {
    let trace = wgsl(
        "struct Pair { key: u32, parts: vec3u }
        fn turned(pair: Pair) -> Pair { return Pair(pair.parts.z, vec3(pair.key, pair.parts.yx)); }",
        "let pair = turned(Pair(a[0], vec3(a[1], a[2], a[3]))); o[0] = pair.key; o[1] = (pair.parts + a[4]).z;",
    );
    assert_eq!(given(&trace, "o[0]", 0), ["a[3]"]);
    assert_eq!(given(&trace, "o[1]", 0), ["a[1]", "a[4]"]);
}

#[test]
fn every_scalar_of_a_long_load_and_store_is_followed() {
    let trace = wgsl("var<workgroup> tile: array<u32, 16>;", "if t == 0 { tile = a; let all = tile; o[0] = all[9]; }");
    assert_eq!(given(&trace, "o[0]", 0), ["a[9]"]);
    assert_eq!(given(&trace, "all", 0).len(), 16);
}

#[test]
fn a_value_that_is_too_large_to_record_still_has_origins() {
    let trace = wgsl(
        "@group(0) @binding(3) var<storage> big: array<vec3u, 5000>;",
        "var all = big; all[t].y = a[t]; o[t] = all[4000 + t].z + all[1].y;",
    );
    assert_eq!(given(&trace, "o[0]", 0), ["big[1].y", "big[4000].z"]);
    assert_eq!(given(&trace, "o[1]", 1), ["a[1]", "big[4001].z"]);
    assert_eq!(given(&trace, "all", 0).len(), 15_000);
}

#[test]
fn wave_operations_work_on_each_component() {
    let trace = wgsl(
        "",
        "let v = vec2(a[t], a[t + 4]); o[t] = subgroupInclusiveAdd(v).y; o[t + 4] = subgroupShuffleXor(v, 1u).x;",
    );
    assert_eq!(given(&trace, "o[1]", 1), ["a[4]", "a[5]"]);
    assert_eq!(given(&trace, "o[6]", 2), ["a[3]"]);
}

#[test]
fn a_matrix_product_draws_on_one_row_and_one_column() {
    let trace = wgsl(
        "",
        "let m = mat2x3(f[0], f[1], f[2], f[3], f[4], f[5]); let v = vec2(f[6], f[7]);
        let right = (m * v).y; let left = (vec3(1.0) * m).y; let flipped = transpose(m)[2].x;
        let both = (m * mat2x2(v, vec2(f[8], f[9])))[1].z;",
    );
    assert_eq!(given(&trace, "right", 0), ["f[1]", "f[4]", "f[6]", "f[7]"]);
    assert_eq!(given(&trace, "left", 0), ["f[3]", "f[4]", "f[5]"]);
    assert_eq!(given(&trace, "flipped", 0), ["f[2]"]);
    assert_eq!(given(&trace, "both", 0), ["f[2]", "f[5]", "f[8]", "f[9]"]);
}

#[test]
fn select_takes_its_data_from_the_side_that_it_chose() {
    let trace = wgsl("", "let low = a[4]; let high = a[5]; let key = a[t]; o[t] = select(low, high, key > 2u);");
    assert_eq!(given(&trace, "o[0]", 0), ["a[4]"]);
    assert_eq!(given(&trace, "o[3]", 3), ["a[5]"]);
    assert!(direct_steering(&trace, "o[3]", 3).contains(&"key".into()));
    assert!(!origins(&trace, last_write(&trace, "o[3]", 3)).approximate);
}

#[test]
fn a_choice_that_the_trace_does_not_tell_names_both_sides_and_says_so() {
    let trace = wgsl("", "o[t] = select(a[4], a[5], sin(f[t]) > 0.0);");
    assert_eq!(given(&trace, "o[0]", 0), ["a[4]", "a[5]"]);
    assert!(origins(&trace, last_write(&trace, "o[0]", 0)).approximate);
}

#[test]
fn a_branch_that_passed_an_assignment_by_steers() {
    let trace = wgsl("", "var x = a[4]; if a[t] > 2u { x = a[5]; } let y = x;");
    assert_eq!(given(&trace, "y", 0), ["a[4]"]);
    assert_eq!(direct_steering(&trace, "y", 0), ["if"]);
}

#[test]
fn a_branch_that_kept_a_lane_out_of_a_sum_steers() {
    let trace = wgsl("", "if t != 2u { let sum = subgroupAdd(a[t]); }");
    let sum = first_wave_operation(&trace);
    let inputs = origins(&trace, StepLane { step: sum, lane: Lane(0) }).direct;
    let branches = inputs.iter().filter(|input| input.is_branch(&trace));
    let lanes: Vec<Lane> = branches.filter_map(Input::spot).map(|spot| spot.lane).collect();
    assert_eq!(lanes, [Lane(0), Lane(2)]);
}

#[test]
fn an_atomic_returns_what_came_before_it() {
    let trace = wgsl(
        "var<workgroup> total: atomic<u32>;",
        "let before = atomicAdd(&total, a[t]); workgroupBarrier(); let after = atomicLoad(&total);",
    );
    assert_eq!(given(&trace, "before", 2), ["a[0]", "a[1]"]);
    assert_eq!(given(&trace, "after", 0), ["a[0]", "a[1]", "a[2]", "a[3]"]);
}

#[test]
fn a_walk_follows_data_before_indices() {
    let trace = wgsl("", "var c = array(a[4], a[5]); let i = a[t] % 2u; let picked = c[i];");
    assert_eq!(walk(&trace, last_write(&trace, "picked", 0)), ["c", "a[5]", "a[5]"]);
    let trace = wgsl("", "let x = a[4]; let i = subgroupShuffle(t, 9u); o[i % 4u] = x;");
    assert_eq!(walk(&trace, StepLane { step: trace.last_step().unwrap(), lane: Lane(0) })[0], "x");
}

#[test]
fn a_walk_follows_a_nan_to_the_operand_that_was_nan() {
    let trace = wgsl("", "let zero = f[0] - f[0]; let bad = zero / zero; let good = f[1]; let sum = bad + good;");
    assert_eq!(walk(&trace, last_write(&trace, "sum", 0))[..2], ["bad", "zero"]);
    let trace = wgsl("", "let bad = sqrt(-f[0]); let good = f[1]; let pair = vec2(good, bad); let copy = pair * good;");
    assert_eq!(walk(&trace, last_write(&trace, "copy", 0))[..2], ["pair", "bad"]);
}

#[test]
fn a_slang_temporary_that_reuses_a_variable_is_not_taken_for_it() {
    let text = "StructuredBuffer<uint> a; RWStructuredBuffer<uint> o;
        [numthreads(4, 1, 1)] void main(uint t : SV_GroupIndex) {
            uint sum = 0;
            for (uint i = a[0]; i < 3; i++) { sum += i; }
            uint chosen = t > 1 ? a[1] : a[2];
            o[t] = sum + chosen;
        }";
    let trace = slang(text);
    assert_eq!(given(&trace, "chosen", 0), ["a[2]"]);
    assert_eq!(given(&trace, "chosen", 3), ["a[1]"]);
}

#[test]
fn the_end_of_a_loop_steers_a_value_that_it_leaves_behind() {
    let text = "StructuredBuffer<uint> a; RWStructuredBuffer<uint> o;
        [numthreads(1, 1, 1)] void main() {
            uint count = 0;
            do { count += 2; } while (count < a[2]);
            o[0] = count;
        }";
    let trace = slang(text);
    assert_eq!(direct_data(&trace, "o[0]", 0), ["count"]);
    assert_eq!(direct_steering(&trace, "o[0]", 0), ["if"]);
}

#[test]
fn a_search_that_would_take_too_long_stops_and_says_so() {
    let trace = wgsl("", "var sum = 0u; for (var i = 0u; i < 20000u; i++) { sum += a[i % 16u]; } o[t] = sum;");
    assert!(origins(&trace, last_write(&trace, "o[0]", 0)).partial);
}

#[test]
fn an_operand_leads_to_its_own_element() {
    let trace =
        wgsl("", "var c: array<u32, 2>; for (var i = 0u; i < 2u; i++) { c[i] = a[i]; } o[t] = subgroupAdd(c[0]);");
    let sum = first_wave_operation(&trace);
    assert_eq!(operand_source(&trace, StepLane { step: sum, lane: Lane(1) }), Some(last_write(&trace, "c[0]", 1)));
}

#[test]
fn a_trace_without_a_dataflow_gives_the_origins_that_it_can() {
    let open = |file: &str| {
        let path = project("tests/fixtures/version_1").join(file);
        let trace = Trace::open(&path, u64::MAX).unwrap();
        assert!(trace.debug_info(PassId(0)).dataflow.nodes.is_empty());
        trace
    };
    assert_eq!(given(&open("captured.lanes"), "sums[1]", 1), ["pairs[6].weight", "pairs[7].weight", "params.scale"]);
    assert_eq!(given(&open("simulated.lanes"), "sums[1]", 1), ["items[0]", "items[1]"]);
}

#[test]
fn a_saved_trace_has_the_same_origins() {
    let trace = wgsl("", "var c = array(a[4], a[5], a[6]); o[t] = c[t % 3u];");
    let mut file = Vec::new();
    trace.write(&mut file).unwrap();
    assert_eq!(given(&Trace::read(&file[..], "k.lanes", u64::MAX).unwrap(), "o[2]", 2), ["a[6]"]);
}
