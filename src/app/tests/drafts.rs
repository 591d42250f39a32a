//! Unsaved edits and settings outlast the window, and two windows do not lose each other's.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::*;

impl Window {
    /// Puts a file where the store's folder should be, so that nothing can be kept.
    fn block_store(&self) {
        std::fs::remove_dir_all(self.path("store")).unwrap();
        self.write("store", "");
    }

    /// Whether the window lets the system close it.
    fn agrees_to_close(&mut self) -> bool {
        self.request_close();
        self.harness.step();
        let commands = &self.harness.output().viewport_output[&egui::ViewportId::ROOT].commands;
        let refused = commands.contains(&egui::ViewportCommand::CancelClose);
        self.settle();
        !refused
    }
}

/// The files of the store whose names have a prefix and a suffix.
fn stored(folder: &Path, prefix: &str, suffix: &str) -> Vec<PathBuf> {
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
    window.edit("scan.wgsl", &scan_storing(9));
    let mut window = window.reopen_after(|folder| std::fs::write(folder.join("scan.wgsl"), scan_storing(5)).unwrap());
    window.act(File::Save);
    assert_eq!(window.read("scan.wgsl"), scan_storing(5));
    window.click("Cancel");
    window.assert_shows("scan.wgsl changed on disk");
    assert_eq!(window.output("sums")[0], 9);
}

#[test]
fn a_draft_of_an_unchanged_file_is_saved_with_no_question() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &scan_storing(9));
    let mut window = window.reopen();
    window.act(File::Save);
    assert_eq!(window.read("scan.wgsl"), scan_storing(9));
    assert_eq!(stored(window.folder.path(), "draft-", ""), Vec::<PathBuf>::new());
}

#[test]
fn a_draft_comes_back_when_its_file_is_reached_from_another_folder() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &scan_storing(9));
    let folder = window.folder.clone();
    let roundabout = window.file("store/../scan.json");
    drop(window);
    assert_eq!(Window::in_folder(folder, roundabout, simulated(8)).output("sums")[0], 9);
}

#[test]
fn a_draft_of_version_1_asks_since_it_does_not_know_what_it_was_made_from() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &scan_storing(9));
    let mut window = window.reopen_after(|folder| {
        let old = serde_json::json!({
            "origin": { "Disk": folder.join("scan.json") },
            "edits": [[{ "Disk": folder.join("scan.wgsl") }, scan_storing(7)]],
        });
        std::fs::write(&stored(folder, "draft-", ".json")[0], old.to_string()).unwrap();
    });
    assert_eq!(window.output("sums")[0], 7);
    window.act(File::Save);
    assert_eq!(window.read("scan.wgsl"), SCAN);
    window.assert_shows("scan.wgsl may have changed on disk");
    window.click("Overwrite");
    assert_eq!(window.read("scan.wgsl"), scan_storing(7));
}

#[test]
fn discard_in_one_window_leaves_the_draft_of_another() {
    let mut first = Window::scan();
    let mut second = first.another();
    first.edit("scan.wgsl", &scan_storing(9));
    second.edit("scan.wgsl", &scan_storing(5));
    second.act(Edit::Discard(None));
    drop(second);
    assert_eq!(first.reopen().output("sums")[0], 9);
}

#[test]
fn a_second_window_does_not_take_the_draft_of_one_that_is_open() {
    let mut first = Window::scan();
    first.edit("scan.wgsl", &scan_storing(9));
    let second = first.another();
    assert_eq!(second.output("sums")[0], 1);
    second.assert_shows("Another window has unsaved edits");
}

#[test]
fn the_drafts_of_two_windows_both_come_back() {
    let mut first = Window::scan();
    let mut second = first.another();
    first.edit("scan.wgsl", &scan_storing(9));
    second.edit("scan.wgsl", &scan_storing(5));
    drop(second);
    let mut window = first.reopen();
    let mut seen = vec![window.output("sums")[0]];
    for _ in 0..2 {
        window.click("Switch to those");
        seen.push(window.output("sums")[0]);
    }
    assert!(seen == [5, 9, 5] || seen == [9, 5, 9], "{seen:?}");
}

#[test]
fn a_corrupt_draft_is_reported_and_set_aside() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &scan_storing(9));
    let mut window =
        window.reopen_after(|folder| std::fs::write(&stored(folder, "draft-", ".json")[0], "{ half").unwrap());
    window.assert_shows("Unsaved edits of scan.json cannot be read");
    window.edit("scan.wgsl", &scan_storing(5));
    window.act(Edit::Discard(None));
    let aside = stored(window.folder.path(), "draft-", ".damaged");
    assert_eq!(std::fs::read_to_string(&aside[0]).unwrap(), "{ half");
    window.assert_shows(aside[0].to_str().unwrap());
}

#[test]
fn corrupt_settings_are_reported_and_set_aside() {
    let window =
        Window::scan().reopen_after(|folder| std::fs::write(folder.join("store/settings.json"), "{ half").unwrap());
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
    assert!(!settings.dark);
    assert_eq!(settings.speed, 20.0);
}

#[test]
fn edits_that_cannot_be_kept_are_reported_until_they_are_saved() {
    let mut window = Window::scan();
    window.block_store();
    window.edit("scan.wgsl", &scan_storing(9));
    window.press(&[Key::ArrowRight]);
    window.assert_shows("Your edits will not outlast this window");
    window.act(File::Save);
    assert_eq!(window.read("scan.wgsl"), scan_storing(9));
    assert!(!window.shows("will not outlast"));
}

#[test]
fn opening_another_file_asks_when_edits_cannot_be_kept() {
    let mut window = Window::scan();
    window.block_store();
    window.edit("scan.wgsl", &scan_storing(9));
    window.act(File::Open(lesson("lanes")));
    assert_eq!(window.app().document.opened.short_name(), "scan.json");
    window.click("Drop the edits");
    assert_eq!(window.app().document.opened.short_name(), "lanes.json");
}

#[test]
fn closing_asks_only_when_edits_cannot_be_kept() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &scan_storing(9));
    assert!(window.agrees_to_close());
    window.block_store();
    window.edit("scan.wgsl", &scan_storing(5));
    assert!(!window.agrees_to_close());
    window.click("Drop the edits");
    assert!(window.agrees_to_close());
}

#[test]
fn opening_another_file_says_where_the_edits_went_and_the_same_file_keeps_undo() {
    let mut window = Window::scan();
    window.edit("scan.wgsl", &scan_storing(9));
    window.click("Inputs");
    window.enter("Workgroups of pass 0 along x", "2");
    window.choose(Purpose::Open, "scan.json");
    window.act(Edit::Undo);
    assert_eq!(window.output("sums")[7..9], [9, 0]);

    window.act(File::Open(lesson("lanes")));
    window.assert_shows("Your unsaved edits of scan.json are kept");
    window.choose(Purpose::Open, "scan.json");
    assert_eq!(window.output("sums")[0], 9);
}

#[test]
fn settings_and_unsaved_edits_of_version_1_open() {
    let folder = tempfile::tempdir().unwrap();
    let store = folder.path().join("store");
    std::fs::create_dir(&store).unwrap();
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/version_1/store");
    for file in std::fs::read_dir(fixtures).unwrap() {
        let file = file.unwrap();
        std::fs::copy(file.path(), store.join(file.file_name())).unwrap();
    }

    let window = Window::in_folder(Rc::new(folder), lesson("inactive_lane"), simulated(8));
    let settings = &window.app().settings;
    assert!(!settings.dark);
    assert_eq!(settings.speed, 4.0);
    assert_eq!(settings.recent, [Path::new("kernels/scan.json")]);
    assert_eq!(window.output("sums"), [7; 8]);
}
