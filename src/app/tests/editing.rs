//! Edits of the source and of the inputs run again, and keep the place.

use lanescope_core::debugger::Trigger;

use super::*;

fn breakpoint_line(window: &Window) -> u32 {
    let Trigger::Line(place) = &window.app().breakpoints()[0].trigger else { panic!("it is not on a line") };
    place.line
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
    window.click("Show");
    window.assert_shows("items was not given");
    window.enter("Data of items", "[5, 0x10, 1e1]");
    window.enter("Value of BIAS", "1000");
    assert_eq!(window.output("sums")[..4], [1005, 1021, 1031, 1031]);
    window.enter("Workgroups of pass 0 along x", "2");
    window.click("Expect this output");
    window.choose(Purpose::SaveScenario, "kept");

    assert_eq!(window.app().document.opened, window.file("kept.json"));
    window.assert_shows("✓ Output as expected");
    assert_eq!(window.shown().trace.passes[0].workgroups, [2, 1, 1]);
    assert_eq!(window.read("scan.wgsl"), source);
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
    window.type_in("shift", "0");
    window.click("Set up the view");
    window.assert_shows("Radix: items[2] = 3");
    assert!(window.app().document.text(&window.file("scan.json")).unwrap().contains("// eight items"));
}
