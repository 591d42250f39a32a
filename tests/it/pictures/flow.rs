//! What pictures of the Flow view say.

use serde_json::json;

use super::drawing::{Drawing, Point, Rect, is_near};
use super::svg;
use super::views::{WAVE_SIZES, arrow_sources, draw_scenario, draw_wave, strings};
use crate::support::Folder;

#[test]
fn the_arrows_of_a_shuffle_lead_from_each_source_down_to_the_lane_that_read_it() {
    let body = "let mine = 100u + lane;
        let other = (lane * 3u + 1u) % SIZE;
        let got = subgroupShuffle(mine, other);
        out[lane] = got;";
    for size in WAVE_SIZES {
        let drawing = draw_wave(size, body, "");
        let source = |lane: usize| (lane * 3 + 1) % size;
        let operand = drawing.find("mine");
        let result = drawing.find("got = subgroupShuffle(mine, other)");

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
    let result = drawing.find("got = subgroupShuffleUp(mine, 3u)");
    assert!(drawing.find("shuffle up 3").y < result.y);
    assert_eq!(drawing.cells(result, 0..8), ["?", "?", "?", "10", "11", "12", "13", "14"]);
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
        let result = drawing.find("sum = subgroupInclusiveAdd(one)");
        assert_eq!(drawing.cells(result, 0..size), expected);

        // The heads that point at the results are the lowest. Those above them lie on the bracket.
        let lowest = drawing.tips.iter().map(|tip| tip.y).fold(0.0, f32::max);
        let heads = drawing.tips.iter().filter(|tip| is_near(tip.y, lowest));
        assert_eq!(heads.map(|&tip| drawing.lane_columns().of(tip)).collect::<Vec<_>>(), active);
        assert!(drawing.find("one = lane % 5u").y < lowest && lowest < result.y);
    }
}

#[test]
fn a_ballot_has_each_bit_under_its_lane() {
    let body = "let votes = subgroupBallot(lane % 3u == 0u);
        out[lane] = votes.x;";
    for size in WAVE_SIZES {
        let drawing = draw_wave(size, body, "");
        let bits = strings((0..size).map(|lane| u32::from(lane % 3 == 0)));
        assert_eq!(drawing.cells(drawing.find("votes = subgroupBallot(lane % 3u == 0u)"), 0..size), bits);
    }
}

#[test]
fn a_picture_of_some_lanes_keeps_their_numbers_and_has_the_chosen_base() {
    let drawing = draw_wave(32, "out[lane] = lane * 7u;", "--lanes 20..24 --base hex");
    assert_eq!(drawing.row_contents(drawing.find("lane")), ["20", "21", "22", "23"]);
    assert_eq!(drawing.row_contents(drawing.find("out[lane] = lane * 7u")), ["8C", "93", "9A", "A1"]);
    assert_eq!(drawing.cells(drawing.find("out[lane] = lane * 7u"), [20, 23]), ["8C", "A1"]);
}

/// The labels of the rows, from top to bottom. They all start where the one that is given does.
fn labels<'d>(drawing: &'d Drawing, one_of_them: &str) -> Vec<&'d str> {
    let left = drawing.find(one_of_them).x;
    let mut labels: Vec<_> = drawing.texts.iter().filter(|text| is_near(text.at.x, left)).collect();
    labels.sort_by(|above, below| above.at.y.total_cmp(&below.at.y));
    labels.into_iter().map(|text| text.content.as_str()).collect()
}

/// The colours of the first lanes' cells in the row of a label. A cell of two colours gives that of its left half.
fn fills<'d>(drawing: &'d Drawing, label: &str, lanes: usize) -> Vec<&'d str> {
    let y = drawing.find(label).y;
    let columns = drawing.lane_columns();
    let fill = |lane| {
        let is_cell = |rect: &&Rect| is_near(rect.center.x, columns.x(lane)) && is_near(rect.center.y, y);
        drawing.rects.iter().filter(is_cell).find(|rect| rect.is_filled).map_or("", |rect| &rect.fill)
    };
    (0..lanes).map(fill).collect()
}

/// Fails unless two lanes have the same colour just where they are in the same class.
#[track_caller]
fn assert_colored_by(fills: &[&str], class: impl Fn(usize) -> usize) {
    for (lane, fill) in fills.iter().enumerate() {
        for (other, other_fill) in fills.iter().enumerate() {
            assert_eq!(fill == other_fill, class(lane) == class(other), "lanes {lane} and {other} of {fills:?}");
        }
    }
}

#[test]
fn each_step_of_a_statement_has_its_own_words() {
    let body = "out[lane] = lane;   out[lane + SIZE] = 10u * lane; // first
        for (var d: u32 = lane; d < lane + 1u; d++) {
          if lane > 0u { out[lane] += out[ lane + SIZE ]; }
        }
        let total: u32 = 1u + subgroupAdd(lane * 2u);";
    let kernel = format!(
        "const SIZE = 4u;
@group(0) @binding(0) var<storage, read_write> out: array<u32, 8>;
@compute @workgroup_size(SIZE) fn main(@builtin(subgroup_invocation_id) lane: u32) {{ \n{body} }}"
    );
    let drawing = draw_scenario(&kernel, json!({}), "--wave-size 4 --every-step");
    let row = |label| drawing.cells(drawing.find(label), 0..4);
    assert_eq!(row("out[lane] = lane"), ["0", "1", "2", "3"]);
    assert_eq!(row("out[lane + SIZE] = 10u * lane"), ["0", "10", "20", "30"]);
    assert_eq!(row("d = lane"), ["0", "1", "2", "3"]);
    assert_eq!(row("for …; d < lane + 1u; …"), ["T"; 4]);
    assert_eq!(row("if lane > 0u"), ["F", "T", "T", "T"]);
    assert_eq!(row("load out[lane]"), ["", "1", "2", "3"]);
    assert_eq!(row("load out[lane + SIZE]"), ["", "10", "20", "30"]);
    assert_eq!(row("out[lane] += out[lane + SIZE]"), ["", "11", "22", "33"]);
    assert_eq!(row("d++"), ["1", "2", "3", "4"]);
    assert_eq!(row("lane * 2u"), ["0", "2", "4", "6"]);
    assert_eq!(row("subgroupAdd(lane * 2u)"), ["12"; 4]);
    assert_eq!(row("total = 1u + subgroupAdd(lane * 2u)"), ["13"; 4]);
}

#[test]
fn a_long_statement_is_broken_into_lines_and_loses_nothing() {
    let statement = "out[lane] = (lane * 1664525u + 1013904223u) % 7u + (lane * 22695477u + 1u) % 5u + lane / 2u";
    let drawing = draw_wave(4, &format!("out[lane] = 1u;\n{statement};"), "");
    let lines = labels(&drawing, "out[lane] = 1u");
    assert!(lines.len() > 2, "{lines:?}");
    assert_eq!(lines[1..].join(" "), statement);
}

#[test]
fn the_test_at_the_end_of_a_do_loop_is_labelled_by_what_it_recorded() {
    let kernel = "RWStructuredBuffer<uint> counts;
[numthreads(4, 1, 1)] void main(uint lane : SV_GroupIndex) {
  uint n = 0;
  do { n++; }
  while (n < lane);
  counts[lane] = n;
}";
    let drawing = Drawing::parse(&svg(&Folder::with(&[("do.slang", kernel)]), "do.slang --wave-size 4"));
    // After the first round `n` is 1. The compiler may record the condition or its opposite.
    let (label, expected) = if drawing.has("while (n < lane)") {
        ("while (n < lane)", ["F", "F", "T", "T"])
    } else {
        ("break unless (n < lane)", ["T", "T", "F", "F"])
    };
    assert_eq!(drawing.cells(drawing.find(label), 0..4), expected);
}

#[test]
fn a_vector_has_a_row_for_each_component_and_one_arrow_for_each_lane() {
    let body = "let mine = vec3(lane, 10u + lane, 20u + lane);
        let got = subgroupShuffleXor(mine, 1u);
        out[lane] = got.z;";
    let drawing = draw_wave(8, body, "");
    for (tag, base) in [(".x", 0), (".y", 10), (".z", 20)] {
        let [operand, result] = drawing.find_all(tag)[..] else { panic!("{tag} is not in two rows") };
        assert_eq!(drawing.cells(operand, 0..8), strings(base..base + 8));
        assert_eq!(drawing.cells(result, 0..8), strings((0..8).map(|lane| base + (lane ^ 1))));
        assert!(drawing.arrows.iter().all(|arrow| operand.y < arrow.from.y && arrow.to.y < result.y));
    }
    assert_eq!(arrow_sources(&drawing, 8), (0..8).map(|lane| vec![lane ^ 1]).collect::<Vec<_>>());
}

#[test]
fn what_is_made_from_a_ballot_is_bits_or_parts_until_it_is_counted() {
    let body = "let votes = subgroupBallot(lane % 3u == 0u);
        let high = ~votes.y;
        let peers = select(~votes, votes, lane % 3u == 0u);
        out[lane] = countOneBits(high);";
    let drawing = draw_wave(64, body, "");
    let row = |label| drawing.cells(drawing.find(label), 0..64);
    let bit = |lane: usize| if lane < 32 { "" } else { ["0", "1", "1"][lane % 3] };
    assert_eq!(row("high = ~votes.y"), (0..64).map(bit).collect::<Vec<_>>());
    let parts: Vec<&str> = (0..64).map(|lane| ["A", "B", "B"][lane % 3]).collect();
    assert_eq!(row("peers = select(~votes, votes, lane % 3u == 0u)"), parts);
    let count = (32..64).filter(|lane| lane % 3 != 0).count();
    assert_eq!(row("out[lane] = countOneBits(high)"), strings([count; 64]));
}

#[test]
fn masks_that_differ_between_lanes_have_a_bar_for_each_run_of_bits() {
    let body = "let below = (1u << lane) - 1u;
        let earlier = subgroupBallot(lane % 2u == 1u).x & below;
        out[lane] = countOneBits(earlier);";
    let drawing = draw_wave(8, body, "");
    let label = drawing.find("earlier = subgroupBallot(lane % 2u == 1u).x & below");
    assert_eq!(drawing.cells(label, 0..8), [""; 8]);

    // A cell has 8 bits of 4 points each, around the middle of its row.
    let columns = drawing.lane_columns();
    for lane in 0..8 {
        let is_bar = |rect: &&Rect| is_near(rect.center.x, columns.x(lane)) && is_near(rect.height, 4.0);
        let bits = drawing.rects.iter().filter(is_bar).map(|bar| ((bar.center.y - label.y) / 4.0 + 3.5).round());
        let bits: Vec<usize> = bits.filter(|bit| (0.0..8.0).contains(bit)).map(|bit| bit as usize).collect();
        assert_eq!(bits, (1..lane).step_by(2).collect::<Vec<_>>(), "lane {lane}");
    }
}

#[test]
fn a_value_keeps_the_colour_of_its_origin_through_shuffles_and_shared_memory() {
    let kernel = "@group(0) @binding(0) var<storage, read_write> items: array<u32, 8>;
var<workgroup> tile: array<u32, 8>;
@compute @workgroup_size(8) fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let mine = items[lane];
  let got = subgroupShuffleXor(mine, 3u);
  tile[(lane + 2u) % 8u] = got * 2u;
  workgroupBarrier();
  let back = tile[lane];
  let sum = subgroupInclusiveAdd(back);
  items[lane] = sum;
}";
    let drawing = draw_scenario(kernel, json!({}), "--wave-size 8 --color origin --legend");
    let own = fills(&drawing, "mine = items[lane]", 8);
    assert_colored_by(&own, |lane| lane);
    let colors_of = |origin: &dyn Fn(usize) -> usize| (0..8).map(|lane| own[origin(lane)]).collect::<Vec<_>>();
    let after_tile = |lane: usize| ((lane + 6) % 8) ^ 3;
    assert_eq!(fills(&drawing, "got = subgroupShuffleXor(mine, 3u)", 8), colors_of(&|lane| lane ^ 3));
    assert_eq!(fills(&drawing, "back = tile[lane]", 8), colors_of(&after_tile));
    assert_eq!(fills(&drawing, "items[lane] = sum", 8), colors_of(&|lane| (0..=lane).map(after_tile).min().unwrap()));
    assert!(drawing.has("first and last origin, from lane 0 to lane 7"));
}

#[test]
fn cells_can_be_coloured_by_a_digit_or_by_their_part() {
    let body = "let key = lane * 37u;
        let votes = subgroupBallot(key % 3u == 0u);
        out[lane] = key + countOneBits(votes.x);";
    let by_digit = draw_wave(16, body, "--every-step --digit 3..5 --legend");
    assert_colored_by(&fills(&by_digit, "key = lane * 37u", 16), |lane| (lane * 37 / 8) % 4);
    assert!(by_digit.has("digit 0 to 3, in bits 3 to 4"));

    let by_part = draw_wave(16, body, "--color part");
    let label = "out[lane] = key + countOneBits(votes.x)";
    assert_colored_by(&fills(&by_part, label, 16), |lane| usize::from(lane % 3 == 0));
}

#[test]
fn the_digit_is_that_of_the_scenarios_sort() {
    let kernel = "@group(0) @binding(0) var<storage, read_write> keys: array<u32, 8>;
@compute @workgroup_size(8) fn main(@builtin(subgroup_invocation_id) lane: u32) { let key = keys[lane]; }";
    let keys = [3, 17, 250, 64, 129, 31, 48, 96];
    let scenario = json!({ "buffers": { "keys": keys }, "radix": { "keys": "keys", "bits": 3, "shift": 4 } });
    let drawing = draw_scenario(kernel, scenario, "--wave-size 8 --view flow --color digit");
    assert_colored_by(&fills(&drawing, "key = keys[lane]", 8), |lane| keys[lane] / 16 % 8);
}

#[test]
fn only_an_undefined_value_that_is_used_is_loud() {
    let body = "let unused = subgroupShuffleUp(lane, 1u);
        let used = subgroupShuffleUp(lane, 2u);
        let twice = used * 2u;
        var sum = twice;
        if lane >= 1u { sum += unused; }
        out[lane] = sum;";
    let drawing = draw_wave(4, body, "--legend");
    let first_cell = |label| fills(&drawing, label, 1)[0];
    let loud = first_cell("used = subgroupShuffleUp(lane, 2u)");
    assert_eq!([first_cell("twice = used * 2u"), first_cell("out[lane] = sum")], [loud; 2]);
    assert_ne!(first_cell("unused = subgroupShuffleUp(lane, 1u)"), loud);
    assert!(drawing.has("undefined") && drawing.has("undefined, and used") && !drawing.has("NaN or infinity"));
}

#[test]
fn nan_and_infinity_are_marked_and_the_legend_lists_only_what_is_there() {
    let drawing = draw_wave(4, "let ratio = f32(lane / 2u) / f32(lane % 2u);", "--every-step --legend");
    let label = "ratio = f32(lane / 2u) / f32(lane % 2u)";
    assert_eq!(drawing.cells(drawing.find(label), 0..4), ["nan", "0.0", "inf", "1.0"]);
    assert_colored_by(&fills(&drawing, label, 4), |lane| [0, 1, 0, 2][lane]);
    assert!(drawing.has("NaN or infinity") && !drawing.has("undefined") && !drawing.has("inactive"));
}

#[test]
fn a_picture_of_long_numbers_in_many_lanes_wraps_and_has_them_all() {
    let drawing = draw_wave(128, "out[lane] = 4000000000u + lane;", "");
    let blocks = drawing.find_all("out[lane] = 4000000000u + lane");
    let numbers: Vec<&str> = blocks.iter().flat_map(|&label| drawing.row_contents(label)).collect();
    assert_eq!(numbers, strings(4_000_000_000_u32..4_000_000_128));
    let lanes: Vec<&str> = drawing.find_all("lane").into_iter().flat_map(|title| drawing.row_contents(title)).collect();
    assert_eq!(lanes, strings(0..128));
    assert!(drawing.texts.iter().all(|text| text.at.x < 2200.0));
}

#[test]
fn numbers_from_a_buffer_are_parts_only_if_they_plainly_divide_the_wave() {
    let kernel = "@group(0) @binding(0) var<storage, read_write> words: array<u32, 8>;
        @compute @workgroup_size(8) fn main(@builtin(subgroup_invocation_id) lane: u32) { let word = words[lane]; }";
    let row = |words: [u32; 8]| {
        let drawing = draw_scenario(kernel, json!({ "buffers": { "words": words } }), "--wave-size 8");
        drawing.cells(drawing.find("word = words[lane]"), 0..8).join(" ")
    };
    assert_eq!(row([0x07, 0x07, 0x07, 0x28, 0xD0, 0x28, 0xD0, 0xD0]), "A A A B C B C C");
    for numbers in [[1, 2, 4, 8, 16, 32, 64, 128], [255; 8], [15, 15, 15, 15, 240, 240, 240, 241]] {
        assert_eq!(row(numbers), strings(numbers).join(" "));
    }
}

#[test]
#[cfg(feature = "gui")]
fn a_label_that_does_not_fit_beside_its_cells_stands_over_them() {
    const FIRST: &str = "a_rather_long_name = (lane * 3u + 1u) % SIZE + min(lane,";
    const SECOND: &str = "7u) + loaded_value * loaded_value";
    let body = format!("let loaded_value = out[lane] * 0u;\nlet {FIRST} {SECOND};\nout[lane] = a_rather_long_name;");
    let drawing = draw_wave(32, &body, "--view window --size 1280x720");
    assert!(drawing.has(FIRST));
    let label = drawing.find(SECOND);
    // The cells are staggered, so the upper line has those of the even lanes.
    let under = Point { y: label.y + 16.0, ..label };
    let numbers = strings((0..32).step_by(2).map(|lane| (lane * 3 + 1) % 32 + lane.min(7))).join(" ");
    assert!(drawing.row_contents(under).join(" ").contains(&numbers));
}
