//! No edit is lost: neither one made in the window, nor one made to the same file elsewhere.

use super::*;
use crate::app::action::{Edit, Show};

/// The scan, changed to store `value` in every element.
fn storing(value: u32) -> String {
    SCAN.replace("= sum;", &format!("= {value}u;"))
}

impl Window {
    fn edit(&mut self, name: &str, text: &str) {
        self.act(Edit::Text(FilePath::Disk(self.path(name)), text.into()));
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    /// A second window on the same file and the same store.
    fn another(&self) -> Self {
        Self::in_folder(self.folder.clone(), self.app().document.opened.clone(), simulated(8))
    }

    /// Closes the window, calls `meanwhile` with its folder, and opens the file again.
    fn reopen(self, meanwhile: impl FnOnce(&std::path::Path)) -> Self {
        let folder = self.folder.clone();
        let origin = self.app().document.opened.clone();
        drop(self);
        meanwhile(folder.path());
        Self::in_folder(folder, origin, simulated(8))
    }

    /// Puts a file where the store's folder should be, so that nothing can be kept.
    fn block_store(&self) {
        std::fs::remove_dir_all(self.path("store")).unwrap();
        self.write("store", "");
    }

    /// Whether the window lets the system close it.
    fn agrees_to_close(&mut self) -> bool {
        let root = egui::ViewportId::ROOT;
        self.harness.input_mut().viewports.entry(root).or_default().events.push(egui::ViewportEvent::Close);
        self.harness.step();
        let refused =
            self.harness.output().viewport_output[&root].commands.contains(&egui::ViewportCommand::CancelClose);
        self.settle();
        !refused
    }
}

/// The files of the store whose names start and end so.
fn stored(folder: &std::path::Path, prefix: &str, suffix: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder.join("store")).unwrap() {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        if name.starts_with(prefix) && name.ends_with(suffix) {
            found.push(entry.path());
        }
    }
    found
}

#[test]
fn a_stale_draft_does_not_overwrite_a_file_that_changed_since() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &storing(9));
    let mut window = window.reopen(|folder| std::fs::write(folder.join("scan.wgsl"), storing(5)).unwrap());
    window.act(File::Save);
    assert_eq!(window.read("scan.wgsl"), storing(5));
    window.click("Cancel");
    window.assert_shows("scan.wgsl changed on disk");
    assert_eq!(window.output("sums")[0], 9);
}

#[test]
fn a_draft_of_an_unchanged_file_is_saved_with_no_question() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &storing(9));
    let mut window = window.reopen(|_| {});
    window.act(File::Save);
    assert_eq!(window.read("scan.wgsl"), storing(9));
    assert_eq!(stored(window.folder.path(), "draft-", ""), Vec::<PathBuf>::new());
}

#[test]
fn a_draft_comes_back_when_its_file_is_reached_from_another_folder() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &storing(9));
    let folder = window.folder.clone();
    let roundabout = FilePath::Disk(window.path("store/../scan.json"));
    drop(window);
    assert_eq!(Window::in_folder(folder, roundabout, simulated(8)).output("sums")[0], 9);
}

#[test]
fn a_draft_of_version_1_asks_since_it_does_not_know_what_it_was_made_from() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &storing(9));
    let mut window = window.reopen(|folder| {
        let old = serde_json::json!({
            "origin": { "Disk": folder.join("scan.json") },
            "edits": [[{ "Disk": folder.join("scan.wgsl") }, storing(7)]],
        });
        std::fs::write(&stored(folder, "draft-", ".json")[0], old.to_string()).unwrap();
    });
    assert_eq!(window.output("sums")[0], 7);
    window.act(File::Save);
    assert_eq!(window.read("scan.wgsl"), SCAN);
    window.assert_shows("scan.wgsl may have changed on disk");
    window.click("Overwrite");
    assert_eq!(window.read("scan.wgsl"), storing(7));
}

#[test]
fn save_asks_before_it_overwrites_a_change_on_disk_and_undo_brings_that_back() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &storing(9));
    window.write("scan.wgsl", &storing(5));
    window.until(|window| window.shows("changed on disk"));
    window.act(File::Save);
    assert_eq!(window.read("scan.wgsl"), storing(5));
    window.click("Overwrite");
    assert_eq!(window.read("scan.wgsl"), storing(9));
    assert!(!window.shows("changed on disk"));

    window.act(Edit::Undo);
    window.act(File::Save);
    assert_eq!(window.read("scan.wgsl"), storing(5));
}

#[test]
fn save_sees_a_change_that_the_watcher_has_not_reported() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &storing(9));
    window.write("scan.wgsl", &storing(5));
    // No frame lies between the change and the action, so no message has been taken in.
    window.act(File::Save);
    assert_eq!(window.read("scan.wgsl"), storing(5));
    window.click("Take the one on disk");
    assert_eq!(window.output("sums")[0], 5);
}

#[test]
fn overwrite_covers_only_the_change_that_was_asked_about() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &storing(9));
    window.write("scan.wgsl", &storing(5));
    window.act(File::Save);
    window.write("scan.wgsl", &storing(6));
    window.click("Overwrite");
    assert_eq!(window.read("scan.wgsl"), storing(6));
    window.click("Overwrite");
    assert_eq!(window.read("scan.wgsl"), storing(9));
}

#[test]
fn an_edit_that_undo_brings_back_is_still_in_conflict() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &storing(9));
    window.write("scan.wgsl", &storing(5));
    window.until(|window| window.shows("changed on disk"));
    window.click("Take the one on disk");
    window.act(Edit::Undo);
    window.act(File::Save);
    assert_eq!(window.read("scan.wgsl"), storing(5));
}

#[test]
fn save_as_scenario_copies_an_edited_shader_and_keeps_undo() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &storing(9));
    window.enter("Workgroups of pass 1", "2");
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
    assert_eq!(window.place().0, 10);

    for (action, second_sum) in [(Edit::Undo, 103), (Edit::Undo, 3), (Edit::Redo, 103), (Edit::Redo, 110)] {
        window.act(action);
        assert_eq!(window.output("sums")[1], second_sum);
    }
    assert!(!window.shows("unsaved edits"));
}

#[test]
fn a_lesson_that_is_saved_keeps_undo_and_spares_a_file_of_its_shaders_name() {
    let mut window = Window::lesson("inactive_lane", simulated(8));
    let before = window.output("sums");
    let shader = FilePath::BuiltIn("inactive_lane.wgsl".into());
    let text = window.app().document.text(&shader).unwrap();
    let nines = format!("{}  sums[thread] = 9;\n}}\n", text.trim_end().strip_suffix('}').unwrap());
    window.act(Edit::Text(shader, nines));
    window.write("inactive_lane.wgsl", "// Mine.");
    window.choose(Purpose::SaveScenario, "mine.json");
    assert_eq!(window.read("inactive_lane.wgsl"), "// Mine.");
    assert_eq!(window.another().output("sums"), [9; 8]);
    assert_eq!(window.app().document.opened, FilePath::Disk(window.path("mine.json")));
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
    let name = again.app().shown.as_ref().unwrap().trace.buffers[0].name.clone();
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
    window.enter("Workgroups of pass 1", "2");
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
    window.edit("scan.wgsl", &storing(9));
    window.edit("scan.json", "{ \"shader\": ");
    window.choose(Purpose::SaveScenario, "other.json");
    window.assert_shows("unsaved edits");
    window.act(File::Save);
    assert_eq!(window.read("scan.wgsl"), storing(9));
    assert_eq!(window.read("scan.json"), "{ \"shader\": ");
}

#[test]
fn discard_in_one_window_leaves_the_draft_of_another() {
    let mut first = Window::scan();
    let mut second = first.another();
    first.edit("scan.wgsl", &storing(9));
    second.edit("scan.wgsl", &storing(5));
    second.act(Edit::Discard(None));
    drop(second);
    assert_eq!(first.reopen(|_| {}).output("sums")[0], 9);
}

#[test]
fn a_second_window_does_not_take_the_draft_of_one_that_is_open() {
    let mut first = Window::scan();
    first.edit("scan.wgsl", &storing(9));
    let second = first.another();
    assert_eq!(second.output("sums")[0], 1);
    second.assert_shows("Another window has unsaved edits");
}

#[test]
fn the_drafts_of_two_windows_both_come_back() {
    let mut first = Window::scan();
    let mut second = first.another();
    first.edit("scan.wgsl", &storing(9));
    second.edit("scan.wgsl", &storing(5));
    drop(second);
    let mut window = first.reopen(|_| {});
    let mut seen = vec![window.output("sums")[0]];
    for _ in 0..2 {
        window.click("Switch to those");
        seen.push(window.output("sums")[0]);
    }
    assert!(seen == [5, 9, 5] || seen == [9, 5, 9], "{seen:?}");
}

#[test]
fn a_corrupt_draft_is_told_of_and_set_aside() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &storing(9));
    let mut window = window.reopen(|folder| std::fs::write(&stored(folder, "draft-", ".json")[0], "{ half").unwrap());
    window.assert_shows("Unsaved edits of scan.json cannot be read");
    window.edit("scan.wgsl", &storing(5));
    window.act(Edit::Discard(None));
    let aside = stored(window.folder.path(), "draft-", ".damaged");
    assert_eq!(std::fs::read_to_string(&aside[0]).unwrap(), "{ half");
    window.assert_shows(aside[0].to_str().unwrap());
}

#[test]
fn corrupt_settings_are_told_of_and_set_aside() {
    let window = Window::scan().reopen(|folder| std::fs::write(folder.join("store/settings.json"), "{ half").unwrap());
    window.assert_shows("The settings cannot be read");
    let aside = stored(window.folder.path(), "settings", ".damaged");
    assert_eq!(std::fs::read_to_string(&aside[0]).unwrap(), "{ half");
}

#[test]
fn two_windows_keep_each_others_settings() {
    let mut first = Window::scan();
    let mut second = first.another();
    first.act(Show::ToggleTheme);
    second.act(Show::Speed(20.0));
    let settings = first.another().app().settings.clone();
    assert_eq!((settings.dark, settings.speed), (false, 20.0));
}

#[test]
fn a_deleted_file_with_edits_is_told_of_and_save_asks() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &storing(9));
    let mut window = window.reopen(|folder| std::fs::remove_file(folder.join("scan.wgsl")).unwrap());
    window.assert_shows("scan.wgsl was deleted or moved");
    window.act(File::Save);
    assert!(!window.path("scan.wgsl").exists());
    window.click("Write it again");
    assert_eq!(window.read("scan.wgsl"), storing(9));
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
fn edits_that_cannot_be_kept_are_told_of_until_they_are_saved() {
    let mut window = Window::scan();
    window.block_store();
    window.edit("scan.wgsl", &storing(9));
    window.press(&[Key::ArrowRight]);
    window.assert_shows("Your edits will not outlast this window");
    window.act(File::Save);
    assert_eq!(window.read("scan.wgsl"), storing(9));
    assert!(!window.shows("will not outlast"));
}

#[test]
fn opening_another_file_asks_when_edits_cannot_be_kept() {
    let mut window = Window::scan();
    window.block_store();
    window.edit("scan.wgsl", &storing(9));
    window.act(File::Open(crate::lessons::origin("lanes").unwrap()));
    assert_eq!(window.app().document.opened.short_name(), "scan.json");
    window.click("Drop the edits");
    assert_eq!(window.app().document.opened.short_name(), "lanes.json");
}

#[test]
fn closing_asks_only_when_edits_cannot_be_kept() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &storing(9));
    assert!(window.agrees_to_close());
    window.block_store();
    window.edit("scan.wgsl", &storing(5));
    assert!(!window.agrees_to_close());
    window.click("Drop the edits");
    assert!(window.agrees_to_close());
}

#[test]
fn opening_another_file_says_where_the_edits_went_and_the_same_file_keeps_undo() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &storing(9));
    window.enter("Workgroups of pass 1", "2");
    window.choose(Purpose::Open, "scan.json");
    window.act(Edit::Undo);
    assert_eq!(window.output("sums")[7..9], [9, 0]);

    window.act(File::Open(crate::lessons::origin("lanes").unwrap()));
    window.assert_shows("Your unsaved edits of scan.json are kept");
    window.choose(Purpose::Open, "scan.json");
    assert_eq!(window.output("sums")[0], 9);
}

#[test]
fn a_failed_save_stays_in_view_and_keeps_the_edits() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &storing(9));
    window.choose(Purpose::SaveScenario, "no/such/folder.json");
    window.press(&[Key::ArrowRight]);
    window.assert_shows("cannot write");
    assert_eq!(window.read("scan.wgsl"), SCAN);
    assert_eq!(window.reopen(|_| {}).output("sums")[0], 9);
}
