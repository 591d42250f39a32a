//! The bar at the bottom, with its numbers and phases, and the list of passes.

use egui::Rect;
use lanescope_core::debugger::Follow;
use lanescope_core::kernel::Role;
use lanescope_core::scenario::PassId;
use lanescope_core::values::lanes::Lane;

use super::*;

/// A wave makes three steps in each pass: it sets `t`, loads `amount`, and stores.
const FILL: &str = "struct Round { amount: u32, unused: u32 }
@group(0) @binding(0) var<uniform> round: Round;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(8) fn fill(@builtin(local_invocation_index) t: u32) {
  out[t] = round.amount;
}";
const THREE_ROUNDS: &str = r#"{
  "shader": "fill.wgsl",
  "buffers": { "round": { "data": [0, 1] }, "out": { "count": 8 } },
  "passes": [{ "for": { "round.amount": [5, 6, 7] }, "passes": [{ "entry": "fill" }] }]
}"#;

/// Three passes of two waves, which is 18 steps.
fn three_passes() -> Window {
    Window::with(&[("fill.json", THREE_ROUNDS), ("fill.wgsl", FILL)], simulated(4))
}

fn timeline_names(window: &Window) -> Vec<String> {
    window.labels().iter().filter_map(|label| label.strip_prefix("Timeline: ")).map(String::from).collect()
}

#[test]
fn steps_have_the_numbers_of_the_commands() {
    let mut window = three_passes();
    window.press(&[Key::Home]);
    window.assert_shows("Step 0 of 17, 4 of 4 threads active in wave 0");
    window.press(&[Key::P]);
    window.assert_shows("Step 6 of 17");

    window.enter("Number of the step", "17");
    window.assert_shows("Step 17 of 17, 4 of 4 threads active in wave 1");
    assert_eq!(window.step().wave.pass, PassId(2));
    for wrong in ["18", "-1", "x"] {
        window.enter("Number of the step", wrong);
        window.assert_shows(&format!("There is no step `{wrong}`: the trace has steps 0 to 17."));
        assert_eq!(window.step().index.0, 17);
    }
}

#[test]
fn a_pass_is_listed_with_what_varies_and_a_click_goes_there() {
    let mut window = three_passes();
    window.click("Timeline: pass 2, fill");
    assert_eq!(window.step().index.0, 12);
    window.click("Passes");
    window.click("Pass 1: fill · 1 workgroup · steps 6–11 · amount = 6");
    assert_eq!(window.step().index.0, 6);
    assert!(!window.labels().iter().any(|label| label.starts_with("Pass ") && label.contains("unused")));
}

#[test]
fn phases_are_named_from_the_source_and_a_click_goes_there() {
    let source = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<workgroup> tile: array<u32, 8>;
fn total(x: u32) -> u32 { return subgroupAdd(x); }
@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) t: u32) {
  // Fill the tile.
  tile[t] = t;
  workgroupBarrier();
  for (var k = 0u; k < 2u; k++) { out[t] += k; }
  let sum = total(tile[7u - t]);
  out[t] = sum;
}";
    let mut window = Window::with(&[("a.wgsl", source)], simulated(8));
    assert_eq!(timeline_names(&window), ["set t", "Fill the tile", "loop over k", "total()", "write out"]);
    window.click("Timeline: loop over k");
    window.assert_at(8, "k");

    // Each wave runs up to the barrier, and then each runs to the end.
    let mut window = Window::with(&[("a.wgsl", source)], simulated(4));
    window.act(Move::Follow(Follow::Workgroup));
    let before = ["set t", "Fill the tile"];
    let after = ["loop over k", "total()", "write out"];
    assert_eq!(timeline_names(&window), [&before[..], &before, &after, &after].concat());
}

#[test]
fn the_iterations_of_the_main_loop_are_named_by_its_counter() {
    let source = "RWStructuredBuffer<uint> o;
[numthreads(4, 1, 1)] void main(uint t : SV_GroupIndex) {
  for (uint d = 1; d < 8; d *= 2) {
    o[t] += d;
    o[t] += WaveActiveSum(d);
  }
}";
    let mut window = Window::with(&[("a.slang", source)], simulated(4));
    window.click("Timeline: loop over d, d = 4");
    window.press(&[Key::W]);
    let sum = window.step().values(Role::Value, Lane(0));
    assert_eq!(sum[0].number.bits, 4 * 4);
}

#[test]
fn the_bar_fits_a_small_window_and_stays_still() {
    let mut window = three_passes();
    for width in [760.0, 1130.0] {
        window.harness.set_size(egui::vec2(width, 600.0));
        window.press(&[Key::Home]);
        let rects = |window: &Window| -> Vec<Rect> {
            let mut rects = Vec::from(
                ["Start", "Play", "End", "More moves", "One wave", "Timeline"].map(|name| window.node(name).rect()),
            );
            rects.push(window.node(&format!("Step {} of", window.step().index)).rect());
            rects
        };
        let at_start = rects(&window);
        for (index, rect) in at_start.iter().enumerate() {
            assert!(rect.left() >= 0.0 && rect.right() <= width && rect.bottom() <= 600.0);
            assert!(at_start[..index].iter().all(|other| !other.intersects(*rect)));
        }
        window.press(&[Key::End]);
        assert_eq!(rects(&window), at_start);
    }
}
