//! The Dataflow view in the window.

use super::*;
use lanescope_core::figure::tooltip::value_summary;

#[test]
fn a_click_on_a_value_goes_to_its_store_and_lights_its_inputs() {
    let mut window = Window::open(lesson("blelloch"), simulated(4));
    window.click("Dataflow: tree[3] = 9");
    let selection = window.shown().selection.as_ref().unwrap();
    assert_eq!(value_summary(&window.shown().trace, selection.spot), "tree[3] = 9 in lane 3, line 15");
    assert_eq!(window.step().index, selection.spot.step);

    let mut offsets: Vec<u32> = selection.origins.given.iter().map(|given| given.offset).collect();
    offsets.sort();
    assert_eq!(offsets, [0, 4, 8, 12]);
}

#[test]
fn a_small_dispatch_is_recorded_whole_to_draw_its_hand_offs() {
    let mut window = Window::open(lesson("look_back"), simulated(8));
    window.press(&[Key::Num5]);
    assert!(window.shown().trace.records_every_workgroup());
    window.assert_shows("Dataflow: status[3] = 1602");
}

#[test]
fn a_large_dispatch_is_recorded_whole_only_on_request() {
    let kernel = "@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
        @compute @workgroup_size(128) fn main(@builtin(local_invocation_index) t: u32) {
          if t == 0u { atomicAdd(&count, 1u); }
        }";
    let scenario = r#"{ "shader": "count.wgsl", "workgroups": [200] }"#;
    let mut window = Window::with(&[("count.json", scenario), ("count.wgsl", kernel)], simulated(128));
    // In a narrower window, 64 columns have no room for their values.
    window.harness.set_size(egui::vec2(1440.0, 720.0));
    window.press(&[Key::Num5]);
    window.assert_shows("This shows 1 of the 200 workgroups");
    window.click("Record all workgroups");
    window.assert_shows("This shows 64 of the 200 workgroups");
    window.assert_shows("Dataflow: count = 20");
}

#[test]
fn an_edit_redraws_the_chart() {
    let kernel = |factor: u32| {
        format!(
            "var<workgroup> tile: array<u32, 4>;
            @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {{ tile[t] = t * {factor}u; }}"
        )
    };
    let mut window = Window::with(&[("tile.wgsl", &kernel(5))], simulated(4));
    window.press(&[Key::Num5]);
    window.assert_shows("Dataflow: tile[3] = 15");
    window.edit("tile.wgsl", &kernel(7));
    window.assert_shows("Dataflow: tile[3] = 21");
}

#[test]
fn the_recorded_workgroups_follow_the_size_of_the_dispatch() {
    let kernel = "@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
        @compute @workgroup_size(128) fn main() { atomicAdd(&count, 1u); }";
    let scenario = |workgroups: u32| format!(r#"{{ "shader": "count.wgsl", "workgroups": {workgroups} }}"#);
    let recorded = |window: &Window| Vec::from_iter(window.shown().trace.steps.waves.iter().map(|wave| wave.workgroup));
    let mut window = Window::with(&[("count.json", &scenario(3)), ("count.wgsl", kernel)], simulated(128));
    window.press(&[Key::Num5]);
    assert_eq!(recorded(&window), [0, 1, 2]);
    window.edit("count.json", &scenario(200));
    assert_eq!(recorded(&window), [0]);

    window.press(&[Key::Num1]);
    window.app_mut().options.recorded = lanescope_core::run::Recorded::Indices(150..151);
    window.edit("count.json", &scenario(2));
    assert_eq!(recorded(&window), [0]);
}

#[test]
fn a_tall_chart_opens_at_the_current_row() {
    let kernel = "var<workgroup> tile: array<u32, 4>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
          for (var i = 0u; i < 60u; i++) { tile[t] += t; }
        }";
    let mut window = Window::with(&[("tile.wgsl", kernel)], simulated(4));
    window.press(&[Key::End, Key::Num5]);
    window.harness.run_steps(8);
    window.assert_shows("Dataflow: tile[3] = 180");
    window.press(&[Key::Home]);
    assert!(!window.shows("Dataflow: tile[3] = 180"));
}
