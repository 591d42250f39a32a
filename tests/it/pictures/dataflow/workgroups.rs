//! Across the workgroups of one pass.

use std::collections::BTreeSet;

use serde_json::json;

use super::chart::{Arrow, Chart};
use super::{draw, draw_lesson};
use crate::pictures::svg;
use crate::support::Folder;

const TOTALS: [i64; 4] = [52, 35, 43, 30];

/// The rows of the look-back lesson.
const ITEMS: usize = 1;
const TOTAL: usize = 2;
const PREFIX: usize = 3;
const SUMS: usize = 4;

/// The arrows that join two workgroups.
fn hand_offs(chart: &Chart) -> BTreeSet<Arrow> {
    let workgroup = |(row, position): (usize, usize)| position * 4 / chart.rows[row].values.len();
    chart.arrows.iter().copied().filter(|&(from, to)| workgroup(from) != workgroup(to)).collect()
}

#[test]
fn a_look_back_hands_each_prefix_to_the_next_workgroup() {
    let chart = draw_lesson("look_back");
    assert!((0..4).all(|workgroup| chart.says(&format!("workgroup {workgroup}"))));
    assert_eq!(chart.rows[TOTAL].values, TOTALS.map(|total| total * 10 + 1));
    assert_eq!(chart.rows[PREFIX].values, [1, 2, 3, 4].map(|count| TOTALS[..count].iter().sum::<i64>() * 10 + 2));

    let mut expected = BTreeSet::new();
    for workgroup in 1..4 {
        let earlier = (PREFIX, workgroup - 1);
        expected.insert((earlier, (PREFIX, workgroup)));
        expected.extend((0..8).map(|lane| (earlier, (SUMS, 8 * workgroup + lane))));
    }
    assert_eq!(hand_offs(&chart), expected);

    // Within a workgroup, a sum is made of the items up to its own.
    let own = (0..32).flat_map(|to| (to / 8 * 8..=to).map(move |from| ((ITEMS, from), (SUMS, to))));
    assert_eq!(&chart.arrows_into(SUMS) - &expected, own.collect());
}

#[test]
fn a_look_back_that_finds_no_status_has_no_hand_off() {
    // The last workgroup runs first, so each adds up the earlier tiles itself.
    let svg = svg(&Folder::with(&[]), "look_back --view dataflow --schedule reverse --legend");
    assert!(svg.contains("workgroup 3") && !svg.contains("from another workgroup"));
}

#[test]
fn a_count_that_lacks_some_workgroups_says_so() {
    let kernel = "@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
        @compute @workgroup_size(4) fn main() { atomicAdd(&count, 1u); }";
    let says_so = |workgroups: &str| {
        let chart = draw(kernel, json!({ "workgroups": 3 }), &format!("--across waves --workgroup {workgroups}"));
        chart.says("counts only the recorded workgroups")
    };
    assert!(says_so("2") && !says_so("all"));
}
