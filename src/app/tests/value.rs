//! The Value tab, and the card of notes over the source.

use lanescope_core::trace::StepLane;
use lanescope_core::values::lanes::Lane;

use super::*;

/// Multiplies two matrices of 4×4.
const PRODUCT: &str = "@group(0) @binding(0) var<storage, read> a: array<u32, 16>;
@group(0) @binding(1) var<storage, read> b: array<u32, 16>;
@group(0) @binding(2) var<storage, read_write> c: array<u32, 16>;
@compute @workgroup_size(16)
fn main(@builtin(local_invocation_index) t: u32) {
  var dot = 0u;
  for (var k = 0u; k < 4u; k++) { dot += a[t / 4u * 4u + k] * b[k * 4u + t % 4u]; }
  c[t] = dot;
}
";

#[test]
fn a_selected_value_is_described_with_its_row_and_column_of_inputs() {
    let scenario = r#"{ "shader": "product.wgsl", "buffers": { "a": { "iota": 1 }, "b": { "iota": 1 }, "c": {} } }"#;
    let mut window = Window::with(&[("product.json", scenario), ("product.wgsl", PRODUCT)], simulated(16));
    window.assert_shows("Click a value");
    window.press(&[Key::End]);

    // Row 1 of `a` holds 5 to 8, and column 2 of `b` holds 3, 7, 11 and 15.
    let dot = 5 * 3 + 6 * 7 + 7 * 11 + 8 * 15;
    window.click(&format!("Flow: c[6] = {dot} in lane 6"));
    window.assert_shows("u32 · thread 6 · wave 0, lane 6 · line 8");
    window.assert_shows("a 4 to 7");
    window.assert_shows("b 2 to 14 in steps of 4");
    window.assert_shows("THIS THREAD");
    assert!(window.labels().contains(&dot.to_string()));

    window.click(&format!("from dot = {dot}"));
    assert_eq!(window.line(), 7);
}

#[test]
fn the_notes_are_read_in_order_and_each_goes_to_its_line() {
    let notes = r#""about": "A scan.", "try": "Multiply instead.", "notes": [
        { "line": 10, "text": "It shuffles." }, { "line": 10, "text": "Upwards." },
        { "line": 12, "text": "No step is here." }, { "line": 14, "text": "It stores." }]"#;
    let mut window = Window::with(&[("scan.json", &scenario_with(notes)), ("scan.wgsl", SCAN)], simulated(8));
    window.press(&[Key::Home]);
    window.assert_shows("A scan.");

    let button = window.node("Next page").rect();
    for (text, line) in [("It shuffles.", 10), ("Upwards.", 10), ("No step is here.", 10), ("It stores.", 14)] {
        assert_eq!(window.node("Next page").rect(), button);
        window.click("Next page");
        window.assert_shows(text);
        assert_eq!(window.line(), line);
    }
    window.assert_shows("NOTE 4 OF 4");
    window.click("Next page");
    window.assert_shows("Multiply instead.");
    window.click("Previous page");
    window.assert_shows("It stores.");

    window.press(&[Key::ArrowLeft]);
    window.assert_shows("It shuffles.");
}

/// Lanes 0 to 2 and 5 vote. Only the odd lanes store.
const VOTE: &str = "@group(0) @binding(0) var<storage, read_write> out: array<u32, 8>;
@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) t: u32) {
  let voters = subgroupBallot(t < 3u || t == 5u);
  if t % 2u == 1u { out[t] = countOneBits(voters.x); }
}
";

#[test]
fn with_nothing_selected_the_values_of_the_active_lanes_are_links() {
    let mut window = Window::with(&[("vote.wgsl", VOTE)], simulated(8));
    window.click("Value");
    window.press(&[Key::End, Key::ArrowLeft]);
    assert!(!window.shows("Select lane 2"));
    window.click("Select lane 3: out[3] = 4");
    window.assert_shows("u32 · thread 3 · wave 0, lane 3 · line 5");
}

#[test]
fn a_mask_is_written_as_its_lanes() {
    let mut window = Window::with(&[("vote.wgsl", VOTE)], simulated(8));
    window.click("Value");
    window.press(&[Key::Home, Key::W]);
    window.assert_shows("Select lane 7: ballot = {0-2,5}");
    window.press(&[Key::End, Key::ArrowLeft]);
    window.click("Select lane 1");
    assert!(window.labels().contains(&"{0-2,5}".into()));
    window.assert_shows("from voters.x = 0x27");
}

#[test]
fn a_selected_lane_that_is_inactive_is_said_to_be() {
    let mut window = Window::with(&[("vote.wgsl", VOTE)], simulated(8));
    window.press(&[Key::End]);
    window.act(Inspect::Visit(StepLane { step: window.step().index, lane: Lane(2) }));
    window.assert_shows("Lane 2 is inactive at this step");
    assert!(!window.shows("COMES FROM"));
    window.press(&[Key::O]);
    window.assert_shows("no value to follow");
}

#[test]
fn only_the_lanes_at_fault_depend_on_a_finding() {
    let source = "var<workgroup> tile: array<u32, 4>;
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) t: u32) {
          let loaded = tile[t];
          let unused = subgroupShuffleUp(loaded, 1u);
        }";
    let mut window = Window::with(&[("k.wgsl", source)], simulated(8));
    window.press(&[Key::Home, Key::W]);
    let step = window.step().index;
    for (lane, depends) in [(4, false), (5, true), (0, false)] {
        window.act(Inspect::Visit(StepLane { step, lane: Lane(lane) }));
        assert_eq!(window.shows("It depends on the out-of-bounds"), depends, "lane {lane}");
    }
    window.assert_shows("A lane that is inactive or does not exist");
}

#[test]
fn a_branch_that_steered_a_value_is_given_with_its_test() {
    let mut window = Window::with(&[("vote.wgsl", VOTE)], simulated(8));
    window.click("Value");
    window.press(&[Key::End, Key::ArrowLeft]);
    window.click("Select lane 1");
    window.assert_shows("steered by true: if t % 2u == 1u in lane 1");
}
