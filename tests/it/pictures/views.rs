//! What each view says, compared with what the same kernel gives when it is worked out in Rust.

use serde_json::{Value, json};

use super::drawing::{Drawing, Point, is_near};
use super::svg;
use crate::support::{Folder, project};

const WAVE_SIZES: [usize; 3] = [4, 32, 128];

/// Draws a kernel of one wave, whose body can use `lane`, `SIZE`, and the buffer `out`.
fn draw_wave(size: usize, body: &str, options: &str) -> Drawing {
    let kernel = format!(
        "const SIZE = {size}u;
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(SIZE)
fn main(@builtin(subgroup_invocation_id) lane: u32) {{
{body}
}}"
    );
    let folder = Folder::with(&[("kernel.wgsl", &kernel)]);
    Drawing::parse(&svg(&folder, &format!("kernel.wgsl --wave-size {size} {options}")))
}

/// Draws a scenario for a kernel.
fn draw_scenario(kernel: &str, mut scenario: Value, options: &str) -> Drawing {
    scenario["version"] = json!(1);
    scenario["shader"] = json!("kernel.wgsl");
    let folder = Folder::with(&[("kernel.wgsl", kernel), ("kernel.json", &scenario.to_string())]);
    Drawing::parse(&svg(&folder, &format!("kernel.json {options}")))
}

fn strings(values: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    values.into_iter().map(|value| value.to_string()).collect()
}

/// For each lane, the lanes from which arrows lead to it.
fn arrow_sources(drawing: &Drawing, size: usize) -> Vec<Vec<usize>> {
    let columns = drawing.lane_columns();
    let mut sources = vec![Vec::new(); size];
    for arrow in &drawing.arrows {
        sources[columns.of(arrow.to)].push(columns.of(arrow.from));
    }
    sources
}

#[test]
fn the_arrows_of_a_shuffle_lead_from_each_source_down_to_the_lane_that_read_it() {
    let body = "let mine = 100u + lane;
        let got = subgroupShuffle(mine, (lane * 3u + 1u) % SIZE);
        out[lane] = got;";
    for size in WAVE_SIZES {
        let drawing = draw_wave(size, body, "");
        let source = |lane: usize| (lane * 3 + 1) % size;
        let operand = drawing.find("mine");
        let result = drawing.find("got ← shuffle");

        assert_eq!(drawing.cells(operand, 0..size), strings(100..100 + size));
        assert_eq!(drawing.cells(result, 0..size), strings((0..size).map(|lane| 100 + source(lane))));
        assert_eq!(arrow_sources(&drawing, size), (0..size).map(|lane| vec![source(lane)]).collect::<Vec<_>>());
        for arrow in &drawing.arrows {
            assert!(operand.y < arrow.from.y && arrow.from.y < arrow.to.y && arrow.to.y < result.y, "{arrow:?}");
            let is_head = |tip: &Point| is_near(tip.x, arrow.to.x) && arrow.to.y < tip.y && tip.y < result.y;
            assert!(drawing.tips.iter().any(is_head), "{arrow:?} has no head");
        }
    }
}

#[test]
fn a_lane_that_reads_past_the_wave_has_no_value_and_no_arrow() {
    let body = "let mine = 10u + lane;
        let got = subgroupShuffleUp(mine, 3u);
        if lane >= 3u { out[lane] = got; }";
    let drawing = draw_wave(8, body, "");
    assert_eq!(drawing.cells(drawing.find("got ← shuffle up 3"), 0..8), ["?", "?", "?", "10", "11", "12", "13", "14"]);
    assert_eq!(arrow_sources(&drawing, 8), [&[][..], &[], &[], &[0], &[1], &[2], &[3], &[4]]);
}

#[test]
fn a_scan_in_a_branch_has_values_and_arrowheads_only_in_the_active_lanes() {
    let body = "if lane % 3u != 1u {
          let one = lane % 5u;
          let sum = subgroupInclusiveAdd(one);
          out[lane] = sum;
        }";
    for size in WAVE_SIZES {
        let active: Vec<usize> = (0..size).filter(|lane| lane % 3 != 1).collect();
        let mut expected = vec![String::new(); size];
        let mut sum = 0;
        for &lane in &active {
            sum += lane % 5;
            expected[lane] = sum.to_string();
        }

        let drawing = draw_wave(size, body, "");
        let result = drawing.find("sum ← inclusive add");
        assert_eq!(drawing.cells(result, 0..size), expected);

        // The heads that point at the results are the lowest. Those above them lie on the bracket.
        let lowest = drawing.tips.iter().map(|tip| tip.y).fold(0.0, f32::max);
        let heads = drawing.tips.iter().filter(|tip| is_near(tip.y, lowest));
        assert_eq!(heads.map(|&tip| drawing.lane_columns().of(tip)).collect::<Vec<_>>(), active);
        assert!(drawing.find("one").y < lowest && lowest < result.y);
    }
}

#[test]
fn a_ballot_has_each_bit_under_its_lane() {
    let body = "let votes = subgroupBallot(lane % 3u == 0u);
        out[lane] = votes.x;";
    for size in WAVE_SIZES {
        let drawing = draw_wave(size, body, "");
        let bits = strings((0..size).map(|lane| u32::from(lane % 3 == 0)));
        assert_eq!(drawing.cells(drawing.find("votes ← ballot"), 0..size), bits);
    }
}

#[test]
fn a_picture_of_some_lanes_keeps_their_numbers_and_has_the_chosen_base() {
    let drawing = draw_wave(32, "out[lane] = lane * 7u;", "--lanes 20..24 --base hex");
    assert_eq!(drawing.row_contents(drawing.find("lane")), ["20", "21", "22", "23"]);
    assert_eq!(drawing.row_contents(drawing.find("store out[…]")), ["8C", "93", "9A", "A1"]);
    assert_eq!(drawing.cells(drawing.find("store out[…]"), [20, 23]), ["8C", "A1"]);
}

#[test]
fn the_lanes_view_has_a_row_for_each_wave_and_nothing_in_empty_lanes() {
    const THREADS: usize = 20;
    let kernel = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(20)
        fn main(@builtin(local_invocation_index) thread: u32) {
          let square = thread * thread;
          out[thread] = square;
        }";
    let scenario = json!({ "buffers": { "out": { "count": THREADS } }, "picture": { "line": "let square" } });
    let drawing = draw_scenario(kernel, scenario, "--view lanes --wave-size 8");

    for wave in 0..3 {
        let square = |thread: usize| if thread < THREADS { (thread * thread).to_string() } else { String::new() };
        let expected: Vec<String> = (wave * 8..wave * 8 + 8).map(square).collect();
        assert_eq!(drawing.cells(drawing.find(&format!("wave {wave}")), 0..8), expected);
    }
    assert!(!drawing.has("wave 3"));
}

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

#[test]
fn every_lesson_is_pictured_in_the_view_and_at_the_line_that_its_scenario_names() {
    let folder = Folder::with(&[]);
    let lessons = folder.run("lessons").stdout;
    assert!(lessons.lines().count() >= 20);

    for name in lessons.lines().filter_map(|line| line.split_whitespace().next()) {
        let read = |path: &str| std::fs::read_to_string(project("scenarios").join(path)).unwrap();
        let scenario: Value = serde_json::from_str(&read(&format!("{name}.json"))).unwrap();
        let wanted = scenario["picture"]["line"].as_str().unwrap();
        let shader = read(scenario["shader"].as_str().unwrap());
        let line = shader.lines().position(|line| line.contains(wanted)).unwrap() + 1;

        let drawing = Drawing::parse(&svg(&folder, name));
        assert!(drawing.texts.len() > 16, "{name}");
        let has_remark =
            |remark: &str| drawing.texts.iter().any(|text| text.content.split(" · ").any(|part| part == remark));
        match scenario["picture"]["view"].as_str().unwrap() {
            "flow" => assert_eq!(last_line_number(&drawing), line, "{name}"),
            "radix" => assert!(has_remark("counts by digit") && !drawing.arrows.is_empty(), "{name}"),
            _ => assert!(has_remark(&format!("line {line}")), "{name}"),
        }
    }
}

/// The line number of the lowest row of Flow. Line numbers are the leftmost numbers in the picture.
fn last_line_number(drawing: &Drawing) -> usize {
    let numbers = drawing.texts.iter().filter(|text| text.content.parse::<usize>().is_ok());
    let left = numbers.clone().map(|text| text.at.x).fold(f32::INFINITY, f32::min);
    let lowest =
        numbers.filter(|text| is_near(text.at.x, left)).max_by(|above, below| above.at.y.total_cmp(&below.at.y));
    lowest.unwrap().content.parse().unwrap()
}
