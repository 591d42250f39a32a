//! What pictures of the Radix view say, against a stable sort that is made here.

use serde_json::{Value, json};

use super::drawing::{Drawing, Text, is_near};
use super::views::{draw_scenario, strings};

/// One round of a stable sort by bits 2 and 3. The first nine lanes store before the others.
const SORT: &str = "@group(0) @binding(0) var<storage, read> keys: array<u32>;
    @group(0) @binding(1) var<storage, read_write> sorted: array<u32>;
    @group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>, 4>;
    var<workgroup> offsets: array<u32, 4>;
    @compute @workgroup_size(16)
    fn main(@builtin(subgroup_invocation_id) lane: u32) {
      let key = keys[lane];
      let digit = (key >> 2u) & 3u;
      atomicAdd(&counts[digit], 1u);
      storageBarrier();
      if lane < 4u { offsets[lane] = subgroupExclusiveAdd(atomicLoad(&counts[lane])); }
      workgroupBarrier();
      var rank = 0u;
      for (var other = 0u; other < 16u; other++) {
        rank += u32((subgroupShuffle(digit, other) == digit) & (other < lane));
      }
      let place = offsets[digit] + rank;
      if lane < 9u { sorted[place] = key; } // early
      if lane >= 9u { sorted[place] = key; } // late
    }";
const KEYS: [usize; 16] = [29, 3, 44, 12, 21, 63, 0, 15, 36, 47, 18, 60, 31, 5, 13, 49];

fn digit(key: usize) -> usize {
    key / 4 % 4
}

/// The indices of some keys in the order of a stable sort.
fn order(keys: &[usize], digit: impl Fn(usize) -> usize) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..keys.len()).collect();
    indices.sort_by_key(|&index| digit(keys[index]));
    indices
}

fn sorted(keys: &[usize], digit: impl Fn(usize) -> usize) -> Vec<usize> {
    order(keys, digit).into_iter().map(|index| keys[index]).collect()
}

fn sort_scenario(line: &str) -> Value {
    json!({
        "buffers": { "keys": { "data": KEYS }, "sorted": { "count": 16 } },
        "radix": { "keys": "keys", "bits": 2, "shift": 2, "counts": "counts", "offsets": "offsets" },
        "picture": { "view": "radix", "line": line },
    })
}

fn draw_sort(kernel: &str, line: &str) -> Drawing {
    draw_scenario(kernel, sort_scenario(line), "--wave-size 16")
}

/// The numbers on the cards of the input. They stand beside the name of the first stage.
fn input(drawing: &Drawing) -> Vec<&Text> {
    let name = drawing.find("Digit");
    let is_beside = |text: &&Text| text.at.x > name.x + 100.0 && (text.at.y - name.y).abs() < 6.0;
    let mut texts: Vec<&Text> = drawing.texts.iter().filter(is_beside).collect();
    texts.sort_by(|left, right| left.at.x.total_cmp(&right.at.x));
    texts
}

/// The numbers on the cards of the output, which are in the columns of the input. A blank card has none.
fn output(drawing: &Drawing) -> Vec<&str> {
    let name = drawing.find("Scatter");
    let under = |key: &Text| {
        let is_number = |text: &&Text| is_near(text.at.x, key.at.x) && (name.y..name.y + 18.0).contains(&text.at.y);
        drawing.texts.iter().find(is_number).map_or("", |text| text.content.as_str())
    };
    input(drawing).into_iter().map(under).collect()
}

/// The places of the output that have a cross on their top right corner.
fn marked_places(drawing: &Drawing) -> Vec<usize> {
    let columns = input(drawing);
    let row = drawing.find("Scatter").y;
    let crosses = drawing.rects.iter().filter(|rect| is_near(rect.height, 12.0) && (rect.center.y - row).abs() < 10.0);
    crosses.map(|cross| columns.iter().rposition(|key| key.at.x < cross.center.x).unwrap()).collect()
}

fn starting_with<'d>(drawing: &'d Drawing, start: &str) -> Vec<&'d str> {
    drawing.texts.iter().map(|text| text.content.as_str()).filter(|text| text.starts_with(start)).collect()
}

fn faults(drawing: &Drawing) -> Vec<&str> {
    starting_with(drawing, "This round ends with")
}

/// The key in the box with the sum, and that sum.
fn callout(drawing: &Drawing) -> (usize, &str) {
    let key = starting_with(drawing, "key ")[0].trim_start_matches("key ").parse().unwrap();
    (key, &drawing.texts.iter().find(|text| text.content.contains("= place")).unwrap().content)
}

#[test]
fn the_four_stages_show_the_keys_their_counts_their_offsets_and_their_places() {
    let drawing = draw_sort(SORT, "// late");
    assert_eq!(strings(input(&drawing).iter().map(|text| &text.content)), strings(KEYS));
    assert_eq!(output(&drawing), strings(sorted(&KEYS, digit)));
    assert_eq!((faults(&drawing).len(), marked_places(&drawing).len()), (0, 0));
    assert!(!drawing.has("(worked out)"));

    let count = |value: usize| KEYS.iter().filter(|&&key| digit(key) == value).count();
    assert_eq!([0, 1, 2, 3].map(count), [4, 3, 0, 9]);
    assert_eq!(starting_with(&drawing, "starts at"), ["starts at 0", "starts at 4 = 0 + 4", "starts at 7 = 7 + 0"]);
    for value in 0..4 {
        // A bar has its keys from the bottom up, and then their count.
        let label = drawing.find(&format!("digit {value:02b}"));
        let top = drawing.find("Digit").y + 60.0;
        let is_in_bar = |text: &&Text| is_near(text.at.x, label.x) && (top..label.y - 1.0).contains(&text.at.y);
        let mut bar: Vec<&Text> = drawing.texts.iter().filter(is_in_bar).collect();
        bar.sort_by(|lower, upper| upper.at.y.total_cmp(&lower.at.y));
        let expected = KEYS.into_iter().filter(|&key| digit(key) == value).chain([count(value)]);
        assert_eq!(strings(bar.iter().map(|text| &text.content)), strings(expected));
    }

    let (key, sum) = callout(&drawing);
    let start = KEYS.iter().filter(|&&other| digit(other) < digit(key)).count();
    let place = sorted(&KEYS, digit).iter().position(|&other| other == key).unwrap();
    assert_eq!(sum, format!("start {start} + rank {} = place {place}", place - start));
    let thread = KEYS.iter().position(|&other| other == key).unwrap();
    assert!(thread >= 9 && drawing.has(&format!("thread {thread} wrote it there")));
}

#[test]
fn what_is_not_written_yet_is_blank() {
    let expected =
        order(&KEYS, digit).into_iter().map(|lane| if lane < 9 { KEYS[lane].to_string() } else { "".into() });
    assert_eq!(output(&draw_sort(SORT, "// early")), expected.collect::<Vec<_>>());

    let start = draw_sort(SORT, "let digit");
    assert_eq!(output(&start), [""; 16]);
    assert_eq!(starting_with(&start, "0 of "), ["0 of 4", "0 of 3", "0 of 9"]);
    assert!(starting_with(&start, "starts at").is_empty() && start.has("worked out; not written yet"));
}

#[test]
fn the_places_of_an_unstable_scatter_are_marked() {
    let drawing = draw_sort(&SORT.replace("other < lane", "other > lane"), "// late");
    let reversed: Vec<usize> = KEYS.into_iter().rev().collect();
    let written = sorted(&reversed, digit);
    let wrong: Vec<usize> = (0..16).filter(|&place| written[place] != sorted(&KEYS, digit)[place]).collect();
    assert_eq!(output(&drawing), strings(&written));
    assert_eq!(marked_places(&drawing), wrong);
    assert_eq!(faults(&drawing), [format!("This round ends with {} wrong places", wrong.len())]);

    let (key, _) = callout(&drawing);
    let thread = KEYS.iter().position(|&other| other == key).unwrap();
    let place = written.iter().position(|&other| other == key).unwrap();
    assert!(drawing.has(&format!("but thread {thread} wrote it to place {place}")));
}

#[test]
fn a_lost_count_shows_in_the_bar_the_bands_and_the_place_that_stays_empty() {
    let kernel = SORT.replace("atomicAdd(&counts[digit], 1u)", "atomicAdd(&counts[digit], u32(key != 3u))");
    let drawing = draw_sort(&format!("{} return; // end\n}}", kernel.trim_end_matches('}')), "// end");
    assert!(drawing.has("3, not 4") && drawing.has("starts at 3, not 4") && drawing.has("starts at 6, not 7"));
    assert!(faults(&drawing)[0].contains("1 wrong count, 3 wrong offsets"));
    assert_eq!(output(&drawing)[15], "");
    assert!(marked_places(&drawing).contains(&15) && !marked_places(&drawing).contains(&0));
}

#[test]
fn an_inclusive_scan_is_a_fault_unless_the_scatter_allows_for_it() {
    let inclusive = SORT.replace("subgroupExclusiveAdd", "subgroupInclusiveAdd");
    let mut scenario = sort_scenario("// late");
    scenario["radix"]["keys"] = json!(["keys", "sorted"]);
    assert!(draw_scenario(&inclusive, scenario, "--wave-size 16").has("starts at 4, not 0"));

    let mended = inclusive.replace("offsets[digit] + rank", "offsets[digit] - atomicLoad(&counts[digit]) + rank");
    let drawing = draw_sort(&mended, "// late");
    assert_eq!(starting_with(&drawing, "ends at"), ["ends at 4", "ends at 7", "ends at 16"]);
    assert!(faults(&drawing).is_empty());
}

#[test]
fn equal_keys_that_swap_their_values_are_marked() {
    let kernel = "struct Pair { key: u32, value: u32 }
        @group(0) @binding(0) var<storage, read> pairs: array<Pair>;
        @group(0) @binding(1) var<storage, read_write> moved: array<Pair>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) thread: u32) {
          moved[array(3u, 0u, 2u, 1u)[thread]] = pairs[thread];
        }";
    let scenario = json!({
        "buffers": { "pairs": { "data": [[7, 0], [2, 1], [7, 2], [4, 3]] }, "moved": { "count": 4 } },
        "radix": { "keys": "pairs", "field": "key", "bits": 1 },
    });
    let drawing = draw_scenario(kernel, scenario, "--view radix --wave-size 4");
    assert_eq!(output(&drawing), ["2", "4", "7", "7"]);
    assert_eq!(marked_places(&drawing), [2, 3]);
    assert_eq!(drawing.find_all("(worked out)").len(), 2, "the kernel has neither counts nor offsets");
}

#[test]
fn only_the_first_keys_of_a_longer_buffer_are_judged() {
    let mut scenario = sort_scenario("// late");
    scenario["buffers"] = json!({ "keys": { "data": ([&KEYS[..], &[1, 2]].concat()) }, "sorted": { "count": 18 } });
    assert!(!faults(&draw_scenario(SORT, scenario.clone(), "--wave-size 16")).is_empty());
    scenario["radix"]["length"] = json!(16);
    let drawing = draw_scenario(SORT, scenario, "--wave-size 16");
    assert_eq!(output(&drawing), strings(sorted(&KEYS, digit)));
    assert!(faults(&drawing).is_empty());
}

/// Four workgroups count 32 keys each into a table, which one thread scans in place.
const TILED: &str = "@group(0) @binding(0) var<storage, read> keys: array<u32>;
    @group(0) @binding(1) var<storage, read_write> moved: array<u32>;
    @group(0) @binding(2) var<storage, read_write> table: array<atomic<u32>, 4 * BINS>;
    fn entry(digit: u32, group: u32) -> u32 { return ENTRY; }
    @compute @workgroup_size(32) fn count(@builtin(global_invocation_id) id: vec3u) {
      atomicAdd(&table[entry(keys[id.x] % BINS, id.x / 32u)], 1u);
    }
    @compute @workgroup_size(1) fn scan() {
      var total = 0u;
      for (var nth = 0u; nth < 4 * BINS; nth++) { total += atomicExchange(&table[entry(nth / 4u, nth % 4u)], total); }
    }
    @compute @workgroup_size(32) fn scatter(@builtin(global_invocation_id) id: vec3u) {
      let key = keys[id.x];
      var place = atomicLoad(&table[entry(key % BINS, id.x / 32u)]);
      for (var other = id.x / 32u * 32u; other < id.x; other++) { place += u32(keys[other] % BINS == key % BINS); }
      moved[place] = key;
    }";

#[test]
fn each_workgroup_has_its_own_start_in_either_order_of_the_table() {
    let keys: Vec<usize> = (1..=128).map(|index| index * index * 37 % 1009).collect();
    for (bits, entry) in [(2, "digit * 4u + group"), (2, "group * BINS + digit"), (8, "group * BINS + digit")] {
        let kernel = TILED.replace("ENTRY", entry).replace("BINS", &format!("{}u", 1 << bits));
        let scenario = json!({
            "buffers": { "keys": { "data": keys }, "moved": { "count": 128 } },
            "passes": [{ "entry": "count", "workgroups": [4] }, { "entry": "scan" }, { "entry": "scatter", "workgroups": [4] }],
            "radix": { "keys": "keys", "bits": bits, "counts": "table" },
            "picture": { "view": "radix", "line": "moved[place]" },
        });
        let drawing = draw_scenario(&kernel, scenario.clone(), "--wave-size 32 --workgroup 2");
        assert!(faults(&drawing).is_empty() && drawing.has("by workgroup") && !drawing.has("(worked out)"), "{entry}");

        let (key, sum) = callout(&drawing);
        let digit = |key: usize| key % (1 << bits);
        let index = keys.iter().position(|&other| other == key).unwrap();
        let place = order(&keys, digit).iter().position(|&other| other == index).unwrap();
        let rank = keys[64..index].iter().filter(|&&other| digit(other) == digit(key)).count();
        assert_eq!(sum, format!("workgroup 2: start {} + rank {rank} = place {place}", place - rank));

        let faulty = kernel.replace("% 4u)], total)", "% 4u)], total + u32(nth == 6u))");
        let drawing = draw_scenario(&faulty, scenario, "--wave-size 32 --workgroup 2");
        assert!(faults(&drawing)[0].starts_with("This round ends with 1 wrong offset"), "{entry}");
    }
}

/// Two 1-bit splits in shared memory.
const SPLITS: &str = "@group(0) @binding(0) var<storage, read_write> keys: array<u32>;
    var<workgroup> tile: array<u32, 16>;
    @compute @workgroup_size(16) fn main(@builtin(subgroup_invocation_id) lane: u32) {
      var key = keys[lane];
      for (var bit = 2u; bit < 4u; bit++) {
        let one = (key >> bit) & 1u;
        let ones = subgroupExclusiveAdd(one);
        tile[select(lane - ones, subgroupAdd(1u - one) + ones, one == 1u)] = key;
        workgroupBarrier();
        if bit == 2u {
          key = tile[lane]; // first
        } else {
          key = tile[lane]; // second
        }
        workgroupBarrier();
      }
      keys[lane] = key;
    }";

fn draw_splits(kernel: &str, line: &str) -> Drawing {
    let scenario = json!({
        "buffers": { "keys": { "data": KEYS } },
        "radix": { "keys": "keys", "bits": 2, "shift": 2 },
        "picture": { "view": "radix", "line": line },
    });
    draw_scenario(kernel, scenario, "--wave-size 16")
}

#[test]
fn each_split_in_shared_memory_is_a_round() {
    let once = sorted(&KEYS, |key| key / 4 % 2);
    let first = draw_splits(SPLITS, "// first");
    assert!(first.has("Workgroup 0, 1st of 2 splits: bit 2") && first.has("tile"));
    assert_eq!(output(&first), strings(&once));

    let second = draw_splits(SPLITS, "// second");
    assert!(second.has("Workgroup 0, 2nd of 2 splits: bit 3") && faults(&second).is_empty());
    assert_eq!(strings(input(&second).iter().map(|text| &text.content)), strings(&once));
    assert_eq!(output(&second), strings(sorted(&once, |key| key / 8 % 2)));
    assert_eq!(starting_with(&second, "after bit"), ["after bit 2", "after bit 3", "after bits 2–3"]);
}

#[test]
fn splits_are_found_even_if_all_of_them_are_wrong() {
    let ones_first = SPLITS.replace("let one = (key >> bit) & 1u;", "let one = (~key >> bit) & 1u;");
    let drawing = draw_splits(&ones_first, "// first");
    let written = sorted(&KEYS, |key| 1 - key / 4 % 2);
    let right = sorted(&KEYS, |key| key / 4 % 2);
    assert_eq!(output(&drawing), strings(&written));
    assert_eq!(marked_places(&drawing), (0..16).filter(|&place| written[place] != right[place]).collect::<Vec<_>>());
}

#[test]
fn a_cut_trace_does_not_blame_a_correct_sort() {
    let kernel = "@group(0) @binding(0) var<storage, read_write> keys: array<u32>;
        @group(0) @binding(1) var<uniform> shift: u32;
        @compute @workgroup_size(16) fn main(@builtin(subgroup_invocation_id) lane: u32) {
          let key = keys[lane];
          let bit = (key >> shift) & 1u;
          let ones_before = subgroupExclusiveAdd(bit);
          let place = select(lane - ones_before, 16u - subgroupAdd(bit) + ones_before, bit == 1u);
          storageBarrier();
          keys[place] = key;
          for (var i = 0u; i < 30000u + lane; i++) {}
        }";
    let scenario = json!({
        "buffers": { "keys": { "data": KEYS } },
        "passes": [{ "set": { "shift": 0 } }, { "set": { "shift": 1 } }, { "set": { "shift": 2 } }],
        "radix": { "keys": "keys", "bits": 1, "shift": "shift" },
    });
    let drawing = draw_scenario(kernel, scenario, "--wave-size 16 --view radix --max-trace-mib 1");
    assert_eq!(output(&drawing), strings(sorted(&KEYS, |key| key % 2)));
    assert!(faults(&drawing).is_empty());
    assert_eq!(starting_with(&drawing, "after bit"), ["after bit 0"]);
}

#[test]
fn among_many_zeros_a_table_is_not_taken_for_a_faulty_split() {
    let kernel = "@group(0) @binding(0) var<storage, read_write> keys: array<u32>;
        var<workgroup> tile: array<u32, 16>;
        @compute @workgroup_size(16) fn main(@builtin(subgroup_invocation_id) lane: u32) {
          let key = keys[lane];
          tile[lane] = u32(lane == 3u);
          workgroupBarrier();
          tile[15u - lane] = key; // split
          workgroupBarrier();
          keys[lane] = tile[lane];
        }";
    let keys = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 29, 44, 21, 60];
    let scenario = json!({
        "buffers": { "keys": { "data": keys } },
        "radix": { "keys": "keys", "bits": 1, "shift": 2 },
        "picture": { "view": "radix", "line": "// split" },
    });
    let drawing = draw_scenario(kernel, scenario, "--wave-size 16");
    assert!(drawing.has("Workgroup 0 splits by bit 2"));
    assert_eq!(output(&drawing), strings(keys.iter().rev()));
}
