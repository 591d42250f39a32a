//! The marks on the passes that have findings, and the filter over the list.

use lanescope_core::scenario::PassId;
use serde_json::json;

use super::*;

/// In mode 1, the two waves of workgroup 1 race on line 7. In mode 2, the lanes from 32 on store out of bounds on
/// line 8, so that takes a wave of 64 or more.
const MODES: &str = "@group(0) @binding(0) var<uniform> mode: u32;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(64)
fn work(@builtin(global_invocation_id) id: vec3u, @builtin(subgroup_invocation_id) lane: u32) {
  out[id.x] = id.x;
  storageBarrier();
  if mode == 1u && id.x >= 64u && lane == 0u { out[64] = id.x; }
  if mode == 2u { out[id.x + lane / 32u * 1000u] = 0u; }
}";

fn with_modes(modes: &[u32], options: Options) -> Window {
    let scenario = json!({
        "shader": "a.wgsl",
        "buffers": { "mode": { "data": [0] }, "out": { "count": 128 } },
        "passes": [{ "for": { "mode": modes }, "passes": [{ "workgroups": [2] }] }]
    });
    let mut window = Window::with(&[("a.json", &scenario.to_string()), ("a.wgsl", MODES)], options);
    window.click("Passes");
    window
}

/// The numbers of the rows in sight that have some text.
fn rows_with(window: &Window, text: &str) -> Vec<u32> {
    let mut numbers = Vec::new();
    for label in window.labels().iter().filter(|label| label.contains(text)) {
        if let Some((number, _)) = label.strip_prefix("Pass ").and_then(|rest| rest.split_once(':')) {
            numbers.push(number.parse().unwrap());
        }
    }
    numbers
}

#[test]
fn each_pass_that_repeats_a_finding_is_marked_and_its_mark_leads_there() {
    let mut window = with_modes(&[0, 1, 0, 1], simulated(32));
    assert_eq!(rows_with(&window, "✗ data-race"), [1, 3]);

    window.click("Go to the data-race in pass 3");
    let step = window.step();
    assert_eq!((step.wave.pass, step.wave.workgroup, window.line()), (PassId(3), 1, 7));
    window.assert_shows("It happened in passes 1 and 3.");

    window.choose(Purpose::SaveTrace, "kept");
    window.choose(Purpose::Open, "kept.lanes");
    window.click("Passes");
    assert_eq!(rows_with(&window, "✗ data-race"), [1, 3]);
}

#[test]
fn the_check_marks_what_a_capture_or_this_wave_size_does_not_show() {
    let mut window = with_modes(&[0, 1, 2], captured());
    assert_eq!(rows_with(&window, "✗ data-race (simulated)"), [1]);
    assert_eq!(rows_with(&window, "out-of-bounds at wave 64"), [2]);

    window.click("Go to the out-of-bounds in pass 2");
    assert_eq!((window.shown().trace.machine.wave_size, window.step().wave.pass, window.line()), (64, PassId(2), 8));
}

#[test]
fn the_filter_finds_a_marked_pass_among_thousands_after_the_trace_is_cut() {
    let mut modes = vec![0; 3000];
    modes[5] = 1;
    modes[2900] = 1;
    let mut options = simulated(32);
    options.limits.trace_bytes = 1 << 16;
    let mut window = with_modes(&modes, options);
    assert!(window.shown().trace.known_end() < PassId(2900));
    assert!(rows_with(&window, "").len() < 20);

    window.click("2 with findings");
    assert_eq!(rows_with(&window, ""), [5, 2900]);
    window.click("Pass 2900");
    window.assert_shows("The trace is cut before pass 2900.");

    window.type_in("Filter the passes", " RACE 29");
    assert_eq!(rows_with(&window, ""), [2900]);
    window.type_in("Filter the passes", "blur");
    window.assert_shows("No pass matches.");
}

#[test]
fn labelled_passes_are_in_sight_on_opening_and_their_inputs_come_in_pages() {
    let passes: Vec<_> = (0..100).map(|pass| json!({ "label": format!("dispatch {}: blur", 2 * pass) })).collect();
    let buffers = json!({ "mode": { "data": [0] }, "out": { "count": 128 } });
    let scenario = json!({ "shader": "a.wgsl", "buffers": buffers, "passes": passes }).to_string();
    let mut window = Window::with(&[("a.json", &scenario), ("a.wgsl", MODES)], simulated(32));
    window.assert_shows("Pass 3: dispatch 6: blur");
    window.type_in("Filter the passes", "dispatch 198");
    assert_eq!(rows_with(&window, ""), [99]);

    window.click("Inputs");
    assert!(!window.shows("Workgroups of pass 30 along x"));
    window.click("Later passes");
    window.enter("Workgroups of pass 30 along x", "2");
    assert_eq!(window.shown().trace.passes[30].workgroups, [2, 1, 1]);
    window.assert_shows("dispatch 60: blur");
}
