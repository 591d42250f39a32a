//! Costs in the margin, on the timeline and in their tab.

use lanescope_core::figure::View;
use lanescope_core::trace::EngineKind;

use super::*;
use crate::app::action::Baseline;

/// Workgroup `n` stores to the tile with a stride of `2^n`. All of them load items that are 32 words apart.
const SPREAD: &str = "@group(0) @binding(0) var<storage, read> items: array<u32, 1024>;
var<workgroup> tile: array<u32, 1024>;
@compute @workgroup_size(32) fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
  let x = items[32u * t];
  tile[t << group.x] = x;
  if t < 8u * group.x { let y = x; }
}";
const FIVE_WORKGROUPS: &str =
    r#"{ "shader": "a.wgsl", "buffers": { "items": {} }, "passes": [{ "workgroups": [5] }] }"#;

fn spread(options: Options) -> Window {
    Window::with(&[("s.json", FIVE_WORKGROUPS), ("a.wgsl", SPREAD)], options)
}

fn paints(window: &Window, text: &str) -> bool {
    window.shapes().any(|shape| matches!(shape, egui::Shape::Text(shape) if shape.galley.text().contains(text)))
}

#[test]
fn the_margin_counts_workgroups_that_are_not_recorded() {
    let mut window = spread(simulated(32));
    // Workgroups 1 to 4 have 8, 16, 24 and 32 lanes there.
    window.assert_shows("Busy lanes of line 6: 62%");
    window.assert_shows("Worst access of line 5: 16-way bank conflict");

    window.click("Cost");
    window.assert_shows("Simulated · wave 32 · all 5 workgroups");
    window.assert_shows("Cost of line 4: 5 steps, 100% active, 32 cache lines where 1 would do");
    window.assert_shows("Bank transactions: 31");
}

#[test]
fn a_click_records_the_worst_access_and_draws_it_over_the_banks() {
    for label in
        ["Worst access of line 5", "Timeline mark: 16-way bank conflict, line 5", "16-way bank conflict, line 5"]
    {
        let mut window = spread(simulated(32));
        window.click("Cost");
        window.click(label);
        window.assert_at(5, "tile");
        assert_eq!((window.step().wave.workgroup, window.app().view), (4, View::Memory));
        assert!(paints(&window, "line 5 · 16-way bank conflict") && paints(&window, "A bank serves"), "{label}");
    }
}

#[test]
fn an_access_that_is_recorded_is_drawn_over_its_cache_lines_with_no_new_run() {
    let mut window = spread(simulated(32));
    let trace = window.shown().trace.clone();
    window.click("Worst access of line 4");
    window.assert_at(4, "items");
    assert!(std::sync::Arc::ptr_eq(&trace, &window.shown().trace));
    assert!(paints(&window, "Each box is a line"));
    window.click("Banks");
    assert!(!paints(&window, "Each box is a line"));
}

#[test]
fn the_counts_beside_a_capture_are_marked_as_simulated() {
    let mut window = spread(captured());
    window.assert_shows("busy lanes, simulated");
    window.click("Worst access of line 5");
    assert_eq!(window.shown().trace.machine.engine, EngineKind::Sim);
    window.assert_at(5, "tile");
    window.assert_shows("The capture does not have that access");
}

#[test]
fn a_saved_trace_counts_what_it_has() {
    let mut window = spread(simulated(32));
    window.choose(Purpose::SaveTrace, "kept");
    window.act(File::Open(window.file("kept.lanes")));
    window.click("Cost");
    window.assert_shows("only 1 of 5 workgroups");
    window.assert_shows("Bank transactions: 1");
}

#[test]
fn a_comparison_lists_the_lines_that_an_edit_changed() {
    let mut window = spread(simulated(32));
    window.click("Cost");
    window.act(File::Compare(Some(Baseline::Pinned)));
    window.assert_shows("Every line costs the same.");

    window.edit("a.wgsl", &format!("// Fixed.\n{}", SPREAD.replace("t << group.x", "t + group.x")));
    window.assert_shows("Bank ways: 16 → 1");
    window.assert_shows("Bank transactions: 31 → 5");
    assert_eq!(window.labels().iter().filter(|label| label.starts_with("line ")).collect::<Vec<_>>(), ["line 6"]);

    window.write("other.json", &FIVE_WORKGROUPS.replace('5', "2"));
    window.act(File::Compare(Some(Baseline::File(window.file("other.json")))));
    window.assert_shows("Bank ways: 2 → 1");
}
