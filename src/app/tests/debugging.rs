//! Variables, origins, findings and comparisons.

use super::*;

/// Workgroup 2 skips the barrier, so its store on line 5 races with its load on line 7.
const RACE: &str = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<workgroup> tile: array<u32, 8>;
@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3<u32>) {
  tile[t] = t;
  if group.x != 2u { workgroupBarrier(); }
  out[group.x * 8u + t] = tile[(t + 4u) % 8u];
}";

const RACE_SCENARIO: &str = r#"{ "shader": "race.wgsl", "workgroups": 3, "buffers": { "out": { "count": 24 } },
  "expect": { "out": [4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7] } }"#;

fn race() -> Window {
    Window::with(&[("race.json", RACE_SCENARIO), ("race.wgsl", RACE)], simulated(4))
}

#[test]
fn continue_stops_on_nan_and_on_a_write() {
    let mut window = Window::scan();
    window.click("Watch");
    window.click("Stop on NaN");
    window.press(&[Key::F5]);
    window.assert_at(13, "root");

    let mut window = race();
    window.click("Memory");
    window.node("Memory: tile[1] =").click_secondary();
    window.settle();
    window.press(&[Key::F5]);
    window.assert_at(5, "tile");
}

#[test]
fn variables_unfold_and_watches_are_evaluated() {
    let mut window = Window::scan();
    window.press(&[Key::B]);
    window.click("Variables: Show or hide the parts of pair");
    window.enter("New watch", "pair.x + pair.y - lane");
    window.click("dec");
    window.click("hex");
    window.click("File");
    let commands = window.commands_after_click("Copy variables as Markdown");
    let [egui::OutputCommand::CopyText(table)] = &commands[..] else { panic!("no text was copied") };
    assert!(table.contains("| `pair.x: u32` | 2 | 4 | 6 | 8 | A | C | E | 10 |"), "{table}");
    assert!(table.contains("| `pair.x + pair.y - lane` | 9 | A | B | C | D | E | F | 10 |"), "{table}");
    window.click("Variables: Remove the watch");
    assert!(window.shown().session.watches.is_empty());
}

#[test]
fn origins_reach_the_inputs_and_one_key_walks_there() {
    let mut window = Window::scan();
    window.press(&[Key::End]);
    window.click("Flow: sums[2] = 6 in lane 2");
    let origins = &window.shown().selection.as_ref().unwrap().origins;
    let mut offsets: Vec<u32> = origins.given.iter().map(|at| at.offset).collect();
    offsets.sort_unstable();
    assert_eq!(offsets, [0, 4, 8], "the sum is of items 0 to 2");
    window.press(&[Key::O, Key::O, Key::O]);
    window.assert_at(10, "shuffle_up");
    window.press(&[Key::O, Key::O]);
    window.assert_shows("from the input items[0]");
}

#[test]
fn a_walk_keeps_to_one_element_of_an_array() {
    let source = "@group(0) @binding(0) var<storage> a: array<u32, 4>;
        @group(0) @binding(1) var<storage, read_write> o: array<u32, 4>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
            var c = array(a[1], a[2], a[3]);
            o[t] = c[t % 3u];
        }";
    let mut window = Window::with(&[("k.wgsl", source)], simulated(4));
    window.press(&[Key::End]);
    window.click("Flow: o[1] = 3 in lane 1");
    window.assert_shows("from c[1] = 3 in lane 1, line 4");
    window.press(&[Key::O, Key::O]);
    window.assert_shows("from the input a[2]");
}

#[test]
fn a_wrong_output_leads_to_its_writer_in_a_workgroup_that_was_not_recorded() {
    let mut window = race();
    window.click("✗ 4 wrong in the output");
    window.click("Memory: out[17] = 0");
    assert_eq!(window.line(), 7);
    assert_eq!(window.step().wave.workgroup, 2);
    window.assert_shows("It depends on the data-race");
}

#[test]
fn a_wrong_output_leads_to_the_shuffle_that_read_a_missing_lane() {
    let source = scan_without_guard();
    let mut window = Window::with(&[("scan.json", SCAN_SCENARIO), ("scan.wgsl", &source)], simulated(8));
    window.click("✗ 7 wrong in the output");
    window.click("Memory: sums[0] =");
    window.click("It depends on the undefined-lane-read");
    window.assert_at(10, "shuffle_up");
}

#[test]
fn a_finding_records_its_workgroup_and_shows_both_accesses() {
    let mut window = race();
    window.click("✗ data-race");
    assert_eq!(window.step().wave.workgroup, 2);
    window.assert_shows("Other Flow");
    let shown = window.shown();
    let mut lines: Vec<u32> = shown.moments.iter().map(|moment| shown.trace.step(moment.step).site.at.line).collect();
    lines.sort_unstable();
    assert_eq!(lines, [5, 7]);
    assert_eq!(shown.marked(window.step().index).count(), 1);
}

#[test]
fn a_capture_gains_simulated_findings_and_a_red_chip_shows_its_run() {
    let source = scan_without_guard();
    let mut window = Window::with(&[("scan.json", SCAN_SCENARIO), ("scan.wgsl", &source)], captured());
    window.click("Findings");
    window.assert_shows("undefined-lane-read, lines 10 and 14 (simulated)");

    let mut window = Window::scan();
    window.assert_shows("✓ 128");
    window.click("✗ 4");
    window.assert_shows("Simulated · wave 4");
    assert_eq!(window.step().wave_size, 4);
    assert!(!window.shown().trace.passed());
}

#[test]
fn memory_shows_bank_conflicts() {
    let source = "var<workgroup> tile: array<u32, 256>;
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) t: u32) { tile[t * 16u] = t; }";
    let mut window = Window::with(&[("banks.wgsl", source)], simulated(8));
    window.press(&[Key::End, Key::Num3]);
    let names_conflict = |shape: &egui::Shape| matches!(shape, egui::Shape::Text(text) if text.galley.text().contains("4-way bank conflict"));
    assert!(window.shapes().any(names_conflict), "8 lanes share banks 0 and 16");
}

#[test]
fn two_traces_step_together_to_their_first_difference() {
    let mut window = Window::scan();
    window.click("File");
    window.click("Compare later runs with this one");
    window.click("Inputs");
    window.enter("Data of items", "1 2 3 40 5 6 7 8");
    window.click("Next difference");
    window.assert_shows("Flow: items[3] = 40 in lane 3");
    window.assert_shows("Other Flow: items[3] = 4 in lane 3");
    window.click("Stop comparing");
    assert!(!window.shows("Other Flow"));
}
