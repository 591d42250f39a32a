//! Saving loses no edit: neither one made in the window, nor one made to the same file elsewhere.

use super::*;

#[test]
fn save_asks_before_it_overwrites_a_change_on_disk_and_undo_brings_that_back() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &scan_storing(9));
    window.write("scan.wgsl", &scan_storing(5));
    window.until(|window| window.shows("changed on disk"));
    window.act(File::Save);
    assert_eq!(window.read("scan.wgsl"), scan_storing(5));
    window.click("Overwrite");
    assert_eq!(window.read("scan.wgsl"), scan_storing(9));
    assert!(!window.shows("changed on disk"));

    window.act(Edit::Undo);
    window.act(File::Save);
    assert_eq!(window.read("scan.wgsl"), scan_storing(5));
}

#[test]
fn save_sees_a_change_that_the_watcher_has_not_reported() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &scan_storing(9));
    window.write("scan.wgsl", &scan_storing(5));
    // No frame lies between the change and the action, so no message has been taken in.
    window.act(File::Save);
    assert_eq!(window.read("scan.wgsl"), scan_storing(5));
    window.click("Take the one on disk");
    assert_eq!(window.output("sums")[0], 5);
}

#[test]
fn overwrite_covers_only_the_change_that_was_asked_about() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &scan_storing(9));
    window.write("scan.wgsl", &scan_storing(5));
    window.act(File::Save);
    window.write("scan.wgsl", &scan_storing(6));
    window.click("Overwrite");
    assert_eq!(window.read("scan.wgsl"), scan_storing(6));
    window.click("Overwrite");
    assert_eq!(window.read("scan.wgsl"), scan_storing(9));
}

#[test]
fn an_edit_that_undo_brings_back_is_still_in_conflict() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &scan_storing(9));
    window.write("scan.wgsl", &scan_storing(5));
    window.until(|window| window.shows("changed on disk"));
    window.click("Take the one on disk");
    window.act(Edit::Undo);
    window.act(File::Save);
    assert_eq!(window.read("scan.wgsl"), scan_storing(5));
}

#[test]
fn save_as_scenario_copies_an_edited_shader_and_keeps_undo() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &scan_storing(9));
    window.click("Inputs");
    window.enter("Workgroups of pass 0 along x", "2");
    window.choose(Purpose::SaveScenario, "nine.json");
    assert_eq!(window.read("scan.wgsl"), SCAN);
    assert_eq!(window.read("scan.json"), SCAN_SCENARIO);
    window.assert_shows("scan.nine.wgsl");
    assert!(!window.shows("unsaved edits"));
    assert_eq!(window.another().output("sums"), [9; 16]);

    window.act(Edit::Undo);
    assert_eq!(window.output("sums")[7..9], [9, 0]);
    window.act(Edit::Undo);
    assert_eq!(window.output("sums")[7], 36);
    window.act(File::Save);
    assert_eq!(window.read("scan.nine.wgsl"), SCAN);
    assert_eq!(window.read("scan.json"), SCAN_SCENARIO);
}

#[test]
fn a_bare_shader_that_is_saved_as_a_scenario_keeps_its_history_and_breakpoints() {
    let mut window = Window::with(&[("scan.wgsl", SCAN)], simulated(8));
    window.press(&[Key::W, Key::F9]);
    window.edit("scan.wgsl", &SCAN.replace("= sum;", "= sum + 100u;"));
    window.enter("Data of items", "5 5");
    window.choose(Purpose::SaveScenario, "fives.json");
    assert_eq!(window.read("scan.wgsl"), SCAN);
    window.press(&[Key::Home, Key::F5]);
    assert_eq!(window.line(), 10);

    for (action, second_sum) in [(Edit::Undo, 103), (Edit::Undo, 3), (Edit::Redo, 103), (Edit::Redo, 110)] {
        window.act(action);
        assert_eq!(window.output("sums")[1], second_sum);
    }
    assert!(!window.shows("unsaved edits"));
}

#[test]
fn a_lesson_that_is_saved_keeps_undo_and_spares_a_file_of_its_shaders_name() {
    let mut window = Window::open(lesson("inactive_lane"), simulated(8));
    let before = window.output("sums");
    let shader = FilePath::BuiltIn("inactive_lane.wgsl".into());
    let text = window.app().document.text(&shader).unwrap();
    let nines = format!("{}  sums[thread] = 9;\n}}\n", text.trim_end().strip_suffix('}').unwrap());
    window.act(Edit::Text(shader, nines));
    window.write("inactive_lane.wgsl", "// Mine.");
    window.choose(Purpose::SaveScenario, "mine.json");
    assert_eq!(window.read("inactive_lane.wgsl"), "// Mine.");
    assert_eq!(window.another().output("sums"), [9; 8]);
    assert_eq!(window.app().document.opened, window.file("mine.json"));
    window.act(Edit::Undo);
    assert_eq!(window.output("sums"), before);
}

#[test]
fn the_copy_of_a_shader_still_finds_its_includes() {
    let shader = "#version 450\n#include \"value.glsl\"\nlayout(local_size_x = 1) in;\n\
        layout(binding = 0) buffer Out { uint o[]; };\nvoid main() { o[0] = VALUE; }\n";
    let mut window = Window::with(&[("k.comp", shader), ("value.glsl", "#define VALUE 4u\n")], simulated(8));
    window.edit("k.comp", &shader.replace("= VALUE", "= VALUE + 1u"));
    std::fs::create_dir(window.path("elsewhere")).unwrap();
    window.choose(Purpose::SaveScenario, "elsewhere/five.json");
    assert_eq!(window.read("k.comp"), shader);
    let again = window.another();
    let name = again.shown().trace.resources[0].name.clone();
    assert_eq!(again.output(&name)[0], 5);
}

#[test]
fn save_as_asks_when_the_added_extension_names_a_file() {
    let mut window = Window::scan();
    for (purpose, name) in [(Purpose::SaveScenario, "taken.json"), (Purpose::SaveTrace, "taken.lanes")] {
        window.write(name, "mine");
        window.choose(purpose, "taken");
        assert!(std::fs::read(window.path(name)).unwrap() == b"mine");
        window.click("Overwrite");
        assert!(std::fs::read(window.path(name)).unwrap() != b"mine");
    }
}

#[test]
fn save_as_asks_before_it_overwrites_a_change_to_the_open_scenario() {
    let mut window = Window::scan();
    window.click("Inputs");
    window.enter("Workgroups of pass 0 along x", "2");
    let theirs = SCAN_SCENARIO.replace("eight items", "theirs");
    window.write("scan.json", &theirs);
    window.choose(Purpose::SaveScenario, "scan.json");
    assert_eq!(window.read("scan.json"), theirs);
    window.click("Overwrite");
    assert!(window.read("scan.json").contains("workgroups"));
    assert!(!window.shows("unsaved edits"));
}

#[test]
fn the_scenario_made_for_a_bare_shader_does_not_overwrite_a_file_of_its_name() {
    let mut window = Window::with(&[("scan.wgsl", SCAN), ("scan.wgsl.json", SCAN_SCENARIO)], simulated(8));
    window.enter("Data of items", "5 5");
    window.act(File::Save);
    assert_eq!(window.read("scan.wgsl.json"), SCAN_SCENARIO);
    assert_eq!(window.output("sums")[..2], [5, 10]);
}

#[test]
fn a_shader_is_saved_while_its_scenario_is_broken() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &scan_storing(9));
    window.edit("scan.json", "{ \"shader\": ");
    window.choose(Purpose::SaveScenario, "other.json");
    window.assert_shows("unsaved edits");
    window.act(File::Save);
    assert_eq!(window.read("scan.wgsl"), scan_storing(9));
    assert_eq!(window.read("scan.json"), "{ \"shader\": ");
}

#[test]
fn a_deleted_file_with_edits_is_reported_and_save_asks() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &scan_storing(9));
    let mut window = window.reopen_after(|folder| std::fs::remove_file(folder.join("scan.wgsl")).unwrap());
    window.assert_shows("scan.wgsl was deleted or moved");
    window.act(File::Save);
    assert!(!window.path("scan.wgsl").exists());
    window.click("Write it again");
    assert_eq!(window.read("scan.wgsl"), scan_storing(9));
}

#[test]
fn a_deleted_file_can_be_written_again_and_its_return_is_noticed() {
    let mut window = Window::scan();
    std::fs::remove_file(window.path("scan.wgsl")).unwrap();
    window.until(|window| window.app().error.is_some());
    window.settle();
    window.assert_shows("scan.wgsl was deleted or moved");
    window.click("Write it again");
    assert_eq!(window.read("scan.wgsl"), SCAN);
    assert!(window.app().error.is_none() && !window.shows("deleted"));
}

#[test]
fn a_failed_save_stays_in_view_and_keeps_the_edits() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &scan_storing(9));
    window.choose(Purpose::SaveScenario, "no/such/folder.json");
    window.press(&[Key::ArrowRight]);
    window.assert_shows("cannot write");
    assert_eq!(window.read("scan.wgsl"), SCAN);
    assert_eq!(window.reopen().output("sums")[0], 9);
}
