//! Across the waves of one workgroup.

use std::collections::BTreeSet;

use serde_json::json;

use super::{draw, draw_lesson, moves, stable_order};
use crate::support::Folder;

const BUFFERS: &str = "
@group(0) @binding(0) var<storage, read> items: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;";

#[test]
fn blelloch_has_both_trees_at_any_wave_size() {
    let mut tree = vec![3, 1, 4, 1, 5, 9, 2, 6];
    let all: Vec<usize> = (0..8).collect();
    let mut rows = vec![(tree.clone(), all.clone()), (tree.clone(), all.clone())];
    let mut arrows = moves(0, 1, &all);
    for distance in [1, 2, 4] {
        let row = rows.len();
        let written: Vec<usize> = (2 * distance - 1..8).step_by(2 * distance).collect();
        for &right in &written {
            tree[right] += tree[right - distance];
            arrows.extend([right - distance, right].map(|source| ((row - 1, source), (row, right))));
        }
        rows.push((tree.clone(), written));
    }
    tree[7] = 0;
    rows.push((tree.clone(), vec![7]));
    for distance in [4, 2, 1] {
        let row = rows.len();
        for right in (2 * distance - 1..8).step_by(2 * distance) {
            let left = right - distance;
            (tree[left], tree[right]) = (tree[right], tree[right] + tree[left]);
            arrows.extend([(right, left), (left, right), (right, right)].map(|(a, b)| ((row - 1, a), (row, b))));
        }
        rows.push((tree.clone(), (distance - 1..8).step_by(distance).collect()));
    }
    arrows.extend(moves(8, 9, &all));
    rows.push((tree, all));

    for options in ["--wave-size 4", "--wave-size 4 --schedule reverse", "--wave-size 32", "--wave-size 128"] {
        let chart = draw_lesson(&format!("blelloch {options}"));
        let drawn: Vec<_> = chart.rows.iter().map(|row| (row.values.clone(), row.written.clone())).collect();
        assert_eq!(drawn, rows, "{options}");
        assert_eq!(chart.arrows, arrows, "{options}");
        assert_eq!(chart.labels()[..4], ["items input", "11 tree", "15 tree d = 1", "15 tree d = 2"]);
        assert_eq!(chart.says("written by wave 0"), options.contains("size 4"));
    }
}

#[test]
fn a_lockstep_scan_has_a_row_for_each_store_though_no_barrier_parts_them() {
    let kernel = format!(
        "{BUFFERS}
        var<workgroup> tile: array<u32, 16>;
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) t: u32) {{
          tile[t] = 0u;
          tile[t + 8u] = items[t];
          tile[t + 8u] += tile[t + 7u];
          tile[t + 8u] += tile[t + 6u];
          tile[t + 8u] += tile[t + 4u];
        }}"
    );
    let items = [2, 7, 1, 8, 2, 8, 1, 8];
    let chart = draw(&kernel, json!({ "buffers": { "items": { "data": items } } }), "--wave-size 8");

    // The first two stores do not depend on each other, and share a row.
    assert_eq!(chart.rows.len(), 5);
    assert_eq!(chart.rows[1].values, [[0; 8], items].concat());
    for (row, distance) in [(2, 1), (3, 2), (4, 4)] {
        let expected = (8..16).flat_map(|to| [to - distance, to].map(|from| ((row - 1, from), (row, to))));
        assert_eq!(chart.arrows_into(row), expected.collect());
    }
    assert_eq!(chart.rows[4].values[8..], [2, 9, 10, 18, 20, 28, 29, 37]);
}

#[test]
fn keys_that_wait_in_variables_during_a_scan_are_followed_through_four_splits() {
    let kernel = format!(
        "{BUFFERS}
        var<workgroup> tile: array<u32, 16>;
        @compute @workgroup_size(16) fn main(@builtin(local_invocation_index) t: u32) {{
          var key = items[t];
          for (var bit = 0u; bit < 4u; bit++) {{
            let is_zero = (key >> bit & 1u) == 0u;
            tile[t] = u32(is_zero);
            for (var d = 1u; d < 16u; d *= 2u) {{
              workgroupBarrier();
              var below = 0u;
              if t >= d {{ below = tile[t - d]; }}
              workgroupBarrier();
              tile[t] += below;
            }}
            workgroupBarrier();
            let place = select(tile[15] + t - tile[t], tile[t] - 1u, is_zero);
            workgroupBarrier();
            tile[place] = key;
            workgroupBarrier();
            key = tile[t];
            workgroupBarrier();
          }}
        }}"
    );
    let mut keys = vec![9, 4, 15, 0, 7, 12, 3, 10, 5, 14, 1, 8, 13, 2, 11, 6];
    let chart = draw(&kernel, json!({ "buffers": { "items": { "data": keys } } }), "--wave-size 4");

    for bit in 0..4 {
        let row = chart.labels().iter().position(|label| *label == format!("20 tile bit = {bit}")).unwrap();
        let order = stable_order(&keys, |key| key >> bit & 1);
        // The scan has overwritten the keys, so the row above repeats them.
        assert_eq!(chart.rows[row - 1].values, keys);
        assert_eq!(chart.rows[row - 1].written, [0; 0]);
        assert_eq!(chart.arrows_into(row), moves(row - 1, row, &order));
        keys = order.iter().map(|&position| keys[position]).collect();
        assert_eq!(chart.rows[row].values, keys);
    }
    assert!(chart.labels().contains(&"15 tile bit = 2, d = 4"));
}

#[test]
fn arrows_lead_back_through_shuffles_and_hidden_arrays() {
    let kernel = format!(
        "{BUFFERS}
        var<workgroup> tile: array<u32, 8>;
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) t: u32) {{
          tile[7u - t] = subgroupShuffleXor(items[t], 1u);
          workgroupBarrier();
          out[t] = tile[(t + 3u) % 8u];
        }}"
    );
    let scenario =
        json!({ "buffers": { "items": { "data": [10, 11, 12, 13, 14, 15, 16, 17] }, "out": { "count": 8 } } });
    let chart = draw(&kernel, scenario, "--wave-size 4 --arrays items,out");
    let sources: Vec<usize> = (0..8).map(|place| (7 - (place + 3) % 8) ^ 1).collect();
    assert_eq!(chart.arrows, moves(0, 1, &sources));
    assert!(chart.says("Not shown: tile."));
}

#[test]
fn atomics_make_one_row_of_counts_with_arrows_from_what_chose_the_bin() {
    let kernel = format!(
        "{BUFFERS}
        var<workgroup> bins: array<atomic<u32>, 4>;
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) t: u32) {{
          atomicAdd(&bins[items[t] % 4u], 1u);
          atomicAdd(&bins[items[t + 8u] % 4u], 1u);
        }}"
    );
    let items = [5, 1, 9, 2, 6, 3, 8, 13, 4, 7, 11, 15, 0, 17, 21, 10];
    let chart = draw(&kernel, json!({ "buffers": { "items": { "data": items } } }), "--wave-size 4");

    assert_eq!(chart.labels(), ["bins input", "items input [0–15]", "7 bins"]);
    let counts: Vec<i64> = (0..4).map(|bin| items.iter().filter(|&&item| item % 4 == bin).count() as i64).collect();
    assert_eq!(chart.rows[2].values, counts);
    let mut arrows: BTreeSet<_> = items.iter().enumerate().map(|(from, item)| ((1, from), (2, item % 4))).collect();
    arrows.extend(moves(0, 2, &[0, 1, 2, 3]));
    assert_eq!(chart.arrows, arrows);
}

#[test]
fn a_long_run_says_which_of_its_stores_are_drawn() {
    let kernel = "var<workgroup> tile: array<u32, 1>;
        @compute @workgroup_size(1) fn main() { for (var i = 0u; i < 5000u; i++) { tile[0] += 2u; } }";
    let chart = draw(kernel, json!({}), "");
    assert!(chart.says("These are stores 4097 to 5000 of 5000."));
    assert!(chart.says("These are rows 1 to 120 of 905."));
    assert_eq!(chart.rows[0].values, [2 * 4096]);
    assert_eq!(chart.rows[119].values, [2 * (4096 + 119)]);
}

#[test]
fn an_unknown_array_is_refused_with_a_suggestion() {
    let output = Folder::with(&[]).run("render blelloch --arrays tre -o a.svg");
    assert!(output.refusal().contains("no array `tre`") && output.stderr.contains("`tree`"), "{}", output.stderr);
}

#[test]
fn a_shorter_array_stands_under_its_indices_or_else_names_them() {
    let kernel = "var<workgroup> tile: array<u32, 8>;
        var<workgroup> head: array<u32, 4>;
        var<workgroup> pairs: array<u32, 4>;
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) t: u32) {
          tile[t] = t;
          workgroupBarrier();
          if t < 4u { head[t] = tile[t]; }
          if t == 0u { for (var i = 0u; i < 4u; i++) { pairs[i] = tile[2u * i] + tile[2u * i + 1u]; } }
        }";
    let chart = draw(kernel, json!({}), "--wave-size 8");
    let row = |label: &str| chart.rows.iter().find(|row| row.label == label).unwrap();
    assert_eq!(row("7 head").xs, row("5 tile").xs[..4]);
    assert_eq!(row("8 pairs i = 0…3 [0–3]").values, [1, 5, 9, 13]);
}

#[test]
fn the_counter_of_a_long_loop_does_not_use_up_the_search() {
    let kernel = "var<workgroup> tile: array<u32, 32>;
        @compute @workgroup_size(32) fn main(@builtin(local_invocation_index) t: u32) {
          var count = 0u;
          while count < 40000u { count++; }
          tile[t] = t;
          for (var row = 0u; row < 4u; row++) { workgroupBarrier(); tile[t] += count; }
        }";
    let chart = draw(kernel, json!({}), "--wave-size 32");
    assert!(!chart.says("reached its limit"));
    assert_eq!(chart.arrows_into(4), moves(3, 4, &Vec::from_iter(0..32)));
}
