//! What pictures of the Radix view say.

use serde_json::json;

use super::drawing::{Drawing, Point, is_near};
use super::views::{arrow_sources, draw_scenario, strings};

/// One pass of a stable sort by bits 2 and 3.
const SORT: &str = "@group(0) @binding(0) var<storage, read> keys: array<u32>;
    @group(0) @binding(1) var<storage, read_write> sorted: array<u32>;
    @group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>, 4>;
    @compute @workgroup_size(16)
    fn main(@builtin(subgroup_invocation_id) lane: u32) {
      let key = keys[lane];
      let digit = (key >> 2u) & 3u;
      atomicAdd(&counts[digit], 1u);
      let order = digit * 16u + lane;
      var place = 0u;
      for (var other = 0u; other < 16u; other++) {
        place += u32(subgroupShuffle(order, other) < order);
      }
      sorted[place] = key;
    }";
const KEYS: [usize; 16] = [29, 3, 44, 12, 21, 63, 0, 15, 36, 47, 18, 60, 31, 5, 13, 49];

fn digit(key: usize) -> usize {
    key / 4 % 4
}

fn draw_sort() -> Drawing {
    let scenario = json!({
        "buffers": { "keys": { "data": KEYS }, "sorted": { "count": 16 } },
        "radix": { "keys": ["keys", "sorted"], "bits": 2, "shift": 2, "counts": "counts" },
        "picture": { "view": "radix", "line": "sorted[place]" },
    });
    draw_scenario(SORT, scenario, "--wave-size 16")
}

#[test]
fn the_arrows_of_a_scatter_lead_from_each_key_to_its_place_in_a_stable_sort() {
    let mut lanes_in_order: Vec<usize> = (0..KEYS.len()).collect();
    lanes_in_order.sort_by_key(|&lane| digit(KEYS[lane]));

    let drawing = draw_sort();
    assert_eq!(arrow_sources(&drawing, 16), lanes_in_order.iter().map(|&lane| vec![lane]).collect::<Vec<_>>());

    // The first key stands in its own buffer, then in its lane, and then in the destination.
    let [in_buffer, in_lane, in_destination] = drawing.find_all(&KEYS[0].to_string()).try_into().unwrap();
    assert_eq!(drawing.cells(in_buffer, 0..16), strings(KEYS));
    assert_eq!(drawing.cells(in_lane, 0..16), strings(KEYS));
    assert_eq!(drawing.cells(in_destination, 0..16), strings(lanes_in_order.iter().map(|&lane| KEYS[lane])));
}

#[test]
fn the_bars_of_a_histogram_are_as_tall_as_their_counts() {
    let mut counts = [0u8; 4];
    for key in KEYS {
        counts[digit(key)] += 1;
    }
    assert_eq!(counts, [4, 3, 0, 9], "the bars must all differ, and one must be empty");

    let drawing = draw_sort();
    let heading = drawing.find("counts by digit");
    let digits = drawing.row(drawing.find("digit"));
    assert_eq!(drawing.row_contents(drawing.find("digit")), ["0", "1", "2", "3"]);

    let mut bars = Vec::new();
    for (digit, count) in digits.iter().zip(counts) {
        let is_in_column = |at: Point| is_near(at.x, digit.at.x) && heading.y < at.y && at.y < digit.at.y;
        let bar = drawing.rects.iter().find(|rect| rect.is_filled && is_in_column(rect.center)).unwrap();
        let label = drawing.texts.iter().find(|text| is_in_column(text.at)).unwrap();
        assert_eq!(label.content, count.to_string());
        assert!(label.at.y < bar.center.y - bar.height / 2.0);
        bars.push(bar);
    }

    let tallest = bars[3];
    assert!(tallest.height > 50.0);
    for (bar, count) in bars.iter().zip(counts) {
        assert!(is_near(bar.height, tallest.height * f32::from(count) / f32::from(counts[3])), "{bars:?}");
        assert!(is_near(bar.center.y + bar.height / 2.0, tallest.center.y + tallest.height / 2.0), "{bars:?}");
    }
}
