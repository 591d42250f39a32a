//! What pictures of the Memory view say.

use serde_json::json;

use super::drawing::{Drawing, is_near};
use super::views::{arrow_sources, draw_scenario, strings};

/// Lane `i` copies `items[7 - i]` to `out[3 * i % 8]`.
const COPY: &str = "@group(0) @binding(0) var<storage, read> items: array<u32>;
    @group(0) @binding(1) var<storage, read_write> out: array<u32>;
    @compute @workgroup_size(8)
    fn main(@builtin(subgroup_invocation_id) lane: u32) {
      out[3u * lane % 8u] =
        items[7u - lane];
    }";
const ITEMS: [usize; 8] = [31, 41, 59, 26, 53, 58, 97, 93];

/// What `COPY` leaves in `out`.
fn copied_items() -> [usize; 8] {
    let mut out = [0; 8];
    for lane in 0..8 {
        out[3 * lane % 8] = ITEMS[7 - lane];
    }
    out
}

fn draw_copy(expected: [usize; 8], options: &str) -> Drawing {
    let scenario =
        json!({ "buffers": { "items": { "data": ITEMS }, "out": { "count": 8 } }, "expect": { "out": expected } });
    draw_scenario(COPY, scenario, &format!("--view memory --wave-size 8 {options}"))
}

#[test]
fn the_arrows_of_a_load_lead_up_from_memory_and_those_of_a_store_lead_down() {
    // Step 0 sets `lane`.
    let load = draw_copy(copied_items(), "--step 1");
    assert_eq!(load.cells(load.find("items"), 0..8), strings(ITEMS));
    assert_eq!(arrow_sources(&load, 8), (0..8).map(|lane| vec![7 - lane]).collect::<Vec<_>>());
    assert!(load.arrows.iter().all(|arrow| arrow.to.y < arrow.from.y));

    let store = draw_copy(copied_items(), "--step 2");
    assert_eq!(store.cells(store.find("out"), 0..8), strings(copied_items()));
    let sources = arrow_sources(&store, 8);
    for lane in 0..8 {
        assert_eq!(sources[3 * lane % 8], [lane]);
    }
    assert!(store.arrows.iter().all(|arrow| arrow.from.y < arrow.to.y));
}

#[test]
fn a_wrong_output_has_the_expected_value_under_it() {
    let mut expected = copied_items();
    expected[5] = 1000;
    let drawing = draw_copy(expected, "--at-end");

    // The wrong value and the expected one share a cell, so they are above and below the middle of the row.
    let row = drawing.find("[0]");
    let mut others = strings(copied_items());
    let actual = drawing.find(&others.remove(5));
    let wanted = drawing.find("≠1000");
    assert_eq!(drawing.row_contents(row), others);
    assert_eq!(drawing.row(row).iter().filter(|text| text.at.x < actual.x).count(), 5);
    assert!(is_near(wanted.x, actual.x) && actual.y < row.y && row.y < wanted.y);
    assert!(drawing.has("array<u32> · buffer · 1 wrong"));
}
