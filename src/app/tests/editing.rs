use super::*;
use crate::app::breakpoints::Trigger;

fn breakpoint_line(window: &Window) -> u32 {
    let Trigger::Line(_, line) = window.app().breakpoints[0].trigger else { panic!("not on a line") };
    line
}

#[test]
fn an_edit_reruns_and_keeps_the_place_and_breakpoints() {
    let mut window = Window::scan();
    window.press(&[Key::W, Key::W, Key::F9]);
    window.click("Edit");
    window.type_in("Source", &format!("// moved down\n\n{}", SCAN.replace("= sum;", "= sum + 100u;")));
    assert_eq!(window.output("sums")[..3], [101, 103, 106]);
    assert_eq!((window.place(), breakpoint_line(&window)), ((12, "shuffle_up".into()), 12));
    window.assert_shows("shuffle up 2 = 1 in lane 2");

    window.press_with(Modifiers::COMMAND, Key::Z);
    assert_eq!((&window.output("sums")[..3], breakpoint_line(&window)), (&[1, 3, 6][..], 10));
    window.press_with(Modifiers::COMMAND, Key::Y);
    window.press_with(Modifiers::COMMAND, Key::S);
    assert!(std::fs::read_to_string(window.path("scan.wgsl")).unwrap().contains("sum + 100u"));
    assert!(!window.shows("unsaved edits"));
}

#[test]
fn a_compile_error_shows_while_the_last_good_trace_stays() {
    let mut window = Window::scan();
    std::fs::write(window.path("scan.wgsl"), SCAN.replace("sum += below", "sum += belo")).unwrap();
    window.until(|window| window.app().error.is_some());
    window.settle();
    window.assert_shows("scan.wgsl:11");
    window.assert_shows("The last good trace is still shown");
    assert_eq!(window.output("sums")[7], 36);

    std::fs::write(window.path("scan.wgsl"), SCAN.replace("sum += below", "sum *= below")).unwrap();
    window.until(|window| window.app().error.is_none());
    assert_eq!(window.output("sums")[7], 40320);
}

#[test]
fn unsaved_edits_outlive_the_window_and_a_change_on_disk() {
    let mut window = Window::scan();
    window.click("Edit");
    window.type_in("Source", &SCAN.replace("= sum;", "= 9u;"));
    let (folder, origin) = (window.folder.clone(), FilePath::Disk(window.path("scan.json")));
    drop(window);

    let mut window = Window::in_folder(folder, origin, simulated(8));
    window.assert_shows("Your unsaved edits are back");
    assert_eq!(window.output("sums")[0], 9);
    std::fs::write(window.path("scan.wgsl"), SCAN.replace("= sum;", "= 5u;")).unwrap();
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

    assert_eq!(window.app().document.opened, FilePath::Disk(window.path("kept.json")));
    window.assert_shows("✓ Output as expected");
    assert_eq!(window.app().shown.as_ref().unwrap().trace.passes[0].workgroups, [2, 1, 1]);
    assert_eq!(std::fs::read_to_string(window.path("scan.wgsl")).unwrap(), source);
}

#[test]
fn masks_and_partitions_are_painted() {
    let source = "@group(0) @binding(0) var<storage, read> on: vec4<u32>;
        @group(0) @binding(1) var<storage, read> parts: array<vec4<u32>>;
        @group(0) @binding(2) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(16) fn main(@builtin(local_invocation_index) t: u32) { out[t] = on.x & parts[t].x; }";
    let scenario = r#"{ "shader": "a.wgsl", "buffers": { "on": { "mask": "0-3" }, "parts": { "partition": ["0-1", "2-15"] }, "out": { "count": 16 } } }"#;
    let mut window = Window::with(&[("a.json", scenario), ("a.wgsl", source)], simulated(16));
    let mut drag = |strip: &str, lanes: &[f32]| {
        let rect = window.node(strip).rect();
        let at = |lane: f32| egui::pos2(rect.left() + rect.width() * (lane + 0.5) / 16.0, rect.center().y);
        window.harness.hover_at(at(lanes[0]));
        window.harness.drag_at(at(lanes[0]));
        for &lane in lanes {
            window.harness.hover_at(at(lane));
            window.settle();
        }
        window.harness.drop_at(at(lanes[lanes.len() - 1]));
        window.settle();
    };
    drag("Lanes of on", &[6.0, 7.0]);
    drag("Lanes of parts", &[1.0, 2.0]);
    assert_eq!(window.output("out")[..4], [0b111, 0b111, 0b111, 0b1100_1000]);
}

#[test]
fn a_lesson_offers_choices_and_is_saved_with_its_shader() {
    let mut window = Window::lesson("items_inclusive", simulated(8));
    window.click("max");
    window.choose(Purpose::SaveScenario, "mine.json");
    let trace = window.app().shown.as_ref().unwrap().trace.clone();
    assert!(trace.kernels[0].files[0].name.starts_with(window.folder.path().to_str().unwrap()));
    assert!(
        trace
            .about
            .guide
            .choices
            .iter()
            .any(|choice| choice.chosen.is_some_and(|chosen| choice.labels[chosen] == "max"))
    );
}

#[test]
fn the_radix_view_is_set_up_in_the_window() {
    let mut window = Window::scan();
    window.click("Radix");
    window.type_in("keys", "items");
    window.type_in("bits", "1");
    window.click("Set up the view");
    window.assert_shows("Radix: items[2] = 3");
    assert!(window.app().document.text(&FilePath::Disk(window.path("scan.json"))).unwrap().contains("// eight items"));
}
