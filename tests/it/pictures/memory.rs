//! What pictures of the Memory view say.

use serde_json::{Value, json};

use super::drawing::{Drawing, is_near};
use super::views::{arrow_sources, draw_scenario, strings};
use crate::support::Folder;

/// The colour of faults.
const LIGHT_THEME_BAD: &str = "#c7361c";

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

#[test]
fn nested_arrays_and_matrices_keep_their_shape() {
    let kernel = "var<workgroup> tile: array<array<u32, 16>, 16>;
        var<workgroup> turn: mat3x2f;
        @compute @workgroup_size(32) fn main(@builtin(local_invocation_index) t: u32) {
          if t == 0u { turn = mat3x2f(1, 2, 3, 4, 5, 6); }
          for (var i = t; i < 256u; i += 32u) { tile[i / 16u][i % 16u] = 100u * (i / 16u) + i % 16u; }
        }";
    let drawing = draw_scenario(kernel, json!({}), "--view memory --wave-size 32");
    for row in 0..16 {
        assert_eq!(drawing.row_contents(drawing.find(&format!("[{row}]"))), strings(100 * row..100 * row + 16));
    }
    assert_eq!(drawing.row_contents(drawing.find(".x")), ["1.0", "3.0", "5.0"]);
    assert_eq!(drawing.row_contents(drawing.find(".y")), ["2.0", "4.0", "6.0"]);
}

#[test]
fn the_fields_of_structs_keep_their_names() {
    let kernel = "struct Pair { key: u32, weight: f32 }
        struct List { count: u32, pairs: array<Pair, 4> }
        @group(0) @binding(0) var<storage, read_write> list: List;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
          if t == 0u { list.count = 44u; }
          list.pairs[t] = Pair(70u + t, f32(t) / 2.0);
        }";
    let drawing = draw_scenario(kernel, json!({}), "--view memory --wave-size 4 --at-end");
    assert!(drawing.has("list.pairs"));
    assert_eq!(drawing.row_contents(drawing.find(".count")), ["44"]);
    assert_eq!(drawing.row_contents(drawing.find("[0].key")), ["70", "71", "72", "73"]);
    assert_eq!(drawing.row_contents(drawing.find(".weight")), ["0.0", "0.5", "1.0", "1.5"]);
}

/// Transposes 8 rows of 12 into 12 rows of 8.
const TRANSPOSE: &str = "@group(0) @binding(0) var<storage> wide: array<u32>;
    @group(0) @binding(1) var<storage, read_write> tall: array<u32>;
    @compute @workgroup_size(4, 4) fn main(@builtin(global_invocation_id) id: vec3u) {
      tall[id.x * 8u + id.y] = wide[id.y * 12u + id.x];
    }";

fn transposition() -> Value {
    json!({ "workgroups": [3, 2], "buffers": { "wide": { "iota": 0, "count": 96 }, "tall": { "count": 96 } } })
}

#[test]
fn a_flat_buffer_gets_the_rows_in_which_the_kernel_indexes_it_or_those_that_are_asked_for() {
    // The output comes first.
    let drawing = draw_scenario(TRANSPOSE, transposition(), "--view memory --at-end");
    let [tall, wide] = drawing.find_all("row 3")[..] else { panic!("both buffers have rows") };
    assert_eq!(drawing.row_contents(tall), strings((0..8).map(|y| y * 12 + 3)));
    assert_eq!(drawing.row_contents(wide), strings(36..48));

    let drawing = draw_scenario(TRANSPOSE, transposition(), "--view memory --at-end --row-width wide=20");
    assert_eq!(drawing.row_contents(drawing.find_all("row 4")[1]), strings(80..96));
}

const MILLION: usize = 1 << 20;
/// Changes two elements of a million.
const SPOIL: &str = "@group(0) @binding(0) var<storage, read_write> big: array<u32>;
    @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) t: u32) {
      big[select(259u * 1024u + 771u, 771u * 1024u + 515u, t == 1u)] = 7u;
    }";

#[test]
fn a_large_buffer_shows_the_element_that_is_asked_for_and_marks_each_wrong_one() {
    let counting = json!({ "iota": 0, "count": MILLION });
    let scenario = json!({ "buffers": { "big": counting }, "expect": { "big": counting } });
    let drawing = draw_scenario(SPOIL, scenario, "--view memory --at-end --row-width big=1024 --go-to big[900,1023]");
    assert_eq!(drawing.row_contents(drawing.find("row 900")).last().unwrap(), &(900 * 1024 + 1023).to_string());
    assert!(drawing.has("2 wrong") && drawing.texts.len() < 1000 && drawing.rects.len() < 2000);

    // The map is square, and lies between its name and its caption. Neither wrong element is one that is sampled.
    let name = drawing.find("big");
    let caption = drawing.find("2 wrong");
    let side = caption.y - name.y;
    let marks = drawing.rects.iter().filter(|rect| rect.fill == LIGHT_THEME_BAD && rect.center.y < caption.y);
    let places: Vec<[f32; 2]> = marks
        .map(|mark| [mark.center.x - name.x, mark.center.y - name.y].map(|at| (at / side * 4.0).round()))
        .collect();
    assert_eq!(places, [[3.0, 1.0], [2.0, 3.0]], "in quarters of the map");
}

#[test]
fn a_place_or_a_width_that_an_array_does_not_have_is_refused() {
    let mut scenario = transposition();
    scenario["shader"] = json!("kernel.wgsl");
    let folder = Folder::with(&[("kernel.wgsl", TRANSPOSE), ("kernel.json", &scenario.to_string())]);
    for (options, message) in [
        ("--go-to wide[96]", "that index goes from 0 to 95"),
        ("--go-to wide[2,12]", "that index goes from 0 to 11"),
        ("--go-to wide[1][2][3]", "too many indices"),
        ("--go-to wide[-1]", "`-1` is not an index"),
        ("--go-to wide[1].key", "has no field `.key`"),
        ("--go-to wade[1]", "did you mean `wide`?"),
        ("--row-width wide=0", "can have 1 to 96 elements"),
        ("--row-width 12", "expected NAME=N"),
    ] {
        let output = folder.run(&format!("render kernel.json --view memory -o a.svg {options}"));
        assert!(output.refusal().contains(message), "{options}: {}", output.stderr);
    }
}
