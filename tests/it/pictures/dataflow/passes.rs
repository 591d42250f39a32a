//! Across the passes of a run.

use serde_json::json;

use super::{draw, draw_lesson, moves, stable_order};

#[test]
fn a_radix_sort_is_drawn_pass_by_pass() {
    let chart = draw_lesson("radix_sort --across passes");
    assert_eq!(
        chart.labels(),
        ["pairs.key input", "3 moved.key scatter", "4 pairs.key copy", "8 moved.key scatter", "9 pairs.key copy"]
    );

    let mut keys = chart.rows[0].values.clone();
    assert_eq!(keys[..4], [165, 77, 202, 24]);
    for (row, shift) in [(1, 0), (3, 4)] {
        let order = stable_order(&keys, |key| key >> shift & 15);
        keys = order.iter().map(|&position| keys[position]).collect();
        assert_eq!(chart.arrows_into(row), moves(row - 1, row, &order));
        assert_eq!(chart.arrows_into(row + 1), moves(row, row + 1, &Vec::from_iter(0..64)));
        assert_eq!(chart.rows[row + 1].values, keys);
    }
    assert!(keys.is_sorted());
}

/// Each workgroup reverses its four values, by way of shared memory.
const REVERSE: &str = "
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
var<workgroup> tile: array<u32, 4>;
@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32, @builtin(global_invocation_id) id: vec3u) {
  tile[t] = data[id.x];
  workgroupBarrier();
  data[id.x] = tile[3u - t];
}";

#[test]
fn what_a_workgroup_wrote_that_is_not_recorded_has_its_value_and_no_arrow() {
    let scenario = json!({ "workgroups": [2], "buffers": { "data": { "data": [1, 2, 3, 4, 5, 6, 7, 8] } } });
    let whole = draw(REVERSE, scenario.clone(), "--across passes");
    assert_eq!(whole.arrows, moves(0, 1, &[3, 2, 1, 0, 7, 6, 5, 4]));
    assert!(!whole.says("recorded"));

    let part = draw(REVERSE, scenario, "--across passes --workgroup 0");
    assert_eq!(part.rows[0].values, [1, 2, 3, 4, 5, 6, 7, 8]);
    assert_eq!(part.rows[1].values, [4, 3, 2, 1, 8, 7, 6, 5]);
    assert_eq!(part.arrows, moves(0, 1, &[3, 2, 1, 0]));
    assert!(part.says("Only what the recorded workgroups wrote has arrows."));
}

#[test]
fn what_the_scenario_sets_is_not_taken_for_the_result_of_a_pass() {
    let passes = json!([{}, { "set": { "data[0]": 70 } }]);
    let chart = draw(REVERSE, json!({ "buffers": { "data": [1, 2, 3, 4] }, "passes": passes }), "--across passes");
    assert_eq!(chart.labels(), ["data input", "0 data main", "data set for pass 1", "1 data main"]);
    assert_eq!(chart.rows[1].values, [4, 3, 2, 1]);
    assert_eq!((&chart.rows[2].values[..], &chart.rows[2].written[..]), (&[70, 3, 2, 1][..], &[0][..]));
    assert_eq!(chart.rows[3].values, [1, 2, 3, 70]);
    assert_eq!(chart.arrows_into(3), moves(2, 3, &[3, 2, 1, 0]));
}

#[test]
fn a_cut_trace_has_the_passes_up_to_the_cut() {
    let kernel = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
          data[t] *= 3u;
          for (var i = 0u; i < 30000u + t; i++) {}
        }";
    let scenario = json!({ "buffers": { "data": [1, 2, 3, 4] }, "passes": [{}, {}, {}] });
    let chart = draw(kernel, scenario, "--across passes --max-trace-mib 1");
    assert_eq!(chart.labels(), ["data input", "0 data main"]);
    assert_eq!(chart.rows[1].values, [3, 6, 9, 12]);
    assert!(chart.says("lacks the results of pass 1"));
}
