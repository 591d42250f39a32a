//! Edits of the source and of the inputs run again, and keep the place.

use lanescope_core::debugger::Trigger;

use super::*;

fn breakpoint_line(window: &Window) -> u32 {
    let Trigger::Line(place) = &window.app().breakpoints()[0].trigger else { panic!("it is not on a line") };
    place.line
}

/// Drags the pointer over some of the 16 lanes of a strip.
fn paint(window: &mut Window, strip: &str, lanes: &[u8]) {
    window.click("Inputs");
    let rect = window.node(strip).rect();
    let center_of = |lane: u8| egui::pos2(rect.left() + rect.width() * (f32::from(lane) + 0.5) / 16.0, rect.center().y);
    window.harness.hover_at(center_of(lanes[0]));
    window.harness.drag_at(center_of(lanes[0]));
    for &lane in lanes {
        window.harness.hover_at(center_of(lane));
        window.settle();
    }
    window.harness.drop_at(center_of(lanes[lanes.len() - 1]));
    window.settle();
}

#[test]
fn an_edit_reruns_and_keeps_the_place_and_breakpoints() {
    let mut window = Window::scan();
    window.press(&[Key::W, Key::W, Key::F9]);
    window.click("Edit");
    window.type_in("Source", &format!("// moved down\n\n{}", SCAN.replace("= sum;", "= sum + 100u;")));
    assert_eq!(window.output("sums")[..3], [101, 103, 106]);
    window.assert_at(12, "shuffle_up");
    assert_eq!(breakpoint_line(&window), 12);
    window.assert_shows("shuffle up 2 = 1 in lane 2");

    window.press_with(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.output("sums")[..3], [1, 3, 6]);
    assert_eq!(breakpoint_line(&window), 10);
    window.press_with(Modifiers::COMMAND, Key::Y);
    window.press_with(Modifiers::COMMAND, Key::S);
    assert!(window.read("scan.wgsl").contains("sum + 100u"));
    assert!(!window.shows("unsaved edits"));
}

#[test]
fn a_compile_error_shows_while_the_last_good_trace_stays() {
    let mut window = Window::scan();
    window.write("scan.wgsl", &SCAN.replace("sum += below", "sum += belo"));
    window.until(|window| window.app().error.is_some());
    window.settle();
    window.assert_shows("scan.wgsl:11");
    window.assert_shows("The last good trace is still shown");
    assert_eq!(window.output("sums")[7], 36);

    window.write("scan.wgsl", &scan_with_products());
    window.until(|window| window.app().error.is_none());
    assert_eq!(window.output("sums")[7], 40320);
}

#[test]
fn unsaved_edits_outlive_the_window_and_a_change_on_disk() {
    let mut window = Window::scan();
    window.click("Edit");
    window.type_in("Source", &scan_storing(9));

    let mut window = window.reopen();
    window.assert_shows("Your unsaved edits are back");
    assert_eq!(window.output("sums")[0], 9);
    window.write("scan.wgsl", &scan_storing(5));
    window.until(|window| window.shows("changed on disk"));
    assert_eq!(window.output("sums")[0], 9);
    window.click("Take the one on disk");
    assert_eq!(window.output("sums")[0], 5);
}

#[test]
fn a_bare_shader_takes_inputs_and_is_saved_as_a_scenario() {
    let source = format!("override BIAS = 0u;\n{}", SCAN.replace("= sum;", "= sum + BIAS;"));
    let mut window = Window::with(&[("scan.wgsl", &source)], simulated(8));
    window.assert_shows("`items` was not given");
    window.enter("Data of items", "[5, 0x10, 1e1]");
    window.enter("New constant", "BIAS = 1000");
    assert_eq!(window.output("sums")[..4], [1005, 1021, 1031, 1031]);
    window.enter("Workgroups of pass 1", "2");
    window.click("Expect this output");
    window.choose(Purpose::SaveScenario, "kept");

    assert_eq!(window.app().document.opened, window.file("kept.json"));
    window.assert_shows("✓ Output as expected");
    assert_eq!(window.shown().trace.passes[0].workgroups, [2, 1, 1]);
    assert_eq!(window.read("scan.wgsl"), source);
}

#[test]
fn masks_and_partitions_are_painted() {
    let source = "@group(0) @binding(0) var<storage, read> on: vec4<u32>;
        @group(0) @binding(1) var<storage, read> parts: array<vec4<u32>>;
        @group(0) @binding(2) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(16) fn main(@builtin(local_invocation_index) t: u32) { out[t] = on.x & parts[t].x; }";
    let scenario = r#"{
        "shader": "a.wgsl",
        "buffers": { "on": { "mask": "0-3" }, "parts": { "partition": ["0-1", "2-15"] }, "out": { "count": 16 } }
    }"#;
    let mut window = Window::with(&[("a.json", scenario), ("a.wgsl", source)], simulated(16));
    paint(&mut window, "Lanes of on", &[6, 7]);
    paint(&mut window, "Lanes of parts", &[1, 2]);
    assert_eq!(window.output("out")[..4], [0b111, 0b111, 0b111, 0b1100_1000]);
}

#[test]
fn a_lesson_offers_choices_and_is_saved_with_its_shader() {
    let mut window = Window::open(lesson("items_inclusive"), simulated(8));
    window.click("Inputs");
    window.click("max");
    window.choose(Purpose::SaveScenario, "mine.json");
    let trace = window.shown().trace.clone();
    assert!(trace.kernels[0].files[0].name.starts_with(window.folder.path().to_str().unwrap()));
    let mut chosen = trace.about.guide.choices.iter().filter_map(|choice| Some(&choice.labels[choice.chosen?]));
    assert!(chosen.any(|label| label == "max"));
}

#[test]
fn the_radix_view_is_set_up_in_the_window() {
    let mut window = Window::scan();
    window.click("Radix");
    window.type_in("keys", "items");
    window.type_in("bits", "1");
    window.click("Set up the view");
    window.assert_shows("Radix: items[2] = 3");
    assert!(window.app().document.text(&window.file("scan.json")).unwrap().contains("// eight items"));
}
