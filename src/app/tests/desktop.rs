//! The window as a desktop program: dropped files, dialogs, and how it looks.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use egui_kittest::{SnapshotOptions, SnapshotResult, SnapshotResults};

use super::*;
use crate::app::action::Dialog;
use crate::app::style;
use crate::lessons;

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|cause| cause.to_string())
    }
}

fn drop_files(window: &mut Window, names: &[&str]) {
    for name in names {
        let file = Arc::new(Dropped(window.path(name)));
        window.harness.input_mut().dropped_files.push(file);
    }
    window.settle();
}

/// Compares the window with a picture in `tests/snapshots`.
fn compare_with_snapshot(window: &mut Window, name: String) -> SnapshotResult {
    // The harness does not clear to the window's colour.
    let canvas = style::color(window.app().theme().canvas);
    let mut image = window.harness.render().unwrap();
    for pixel in image.pixels_mut() {
        let [red, green, blue, alpha] = pixel.0;
        pixel.0 = canvas.blend(egui::Color32::from_rgba_premultiplied(red, green, blue, alpha)).to_array();
    }
    // Drivers round a few pixels differently.
    let options = SnapshotOptions::new().threshold(2.0).max_failed_pixels(200);
    egui_kittest::try_image_snapshot_options(&image, name, &options)
}

#[test]
fn files_open_by_drop_and_settings_are_remembered() {
    let mut window = Window::scan();
    window.choose(Purpose::SaveTrace, "kept");
    drop_files(&mut window, &["kept.lanes"]);
    assert_eq!(window.app().document.opened.short_name(), "kept.lanes");
    assert_eq!(window.output("sums")[7], 36);
    window.press(&[Key::T]);

    let mut again = Window::in_folder(window.folder.clone(), lesson("lanes"), simulated(8));
    assert!(!again.app().settings.dark);
    again.click("File");
    again.click("Recent");
    again.click(&window.path("scan.json").display().to_string());
    assert_eq!(again.output("sums")[7], 36);
}

#[test]
fn of_several_dropped_files_the_window_says_that_it_opens_one() {
    let mut window = Window::scan();
    drop_files(&mut window, &["scan.wgsl", "scan.json"]);
    assert_eq!(window.app().document.opened.short_name(), "scan.wgsl");
    window.assert_shows("only the first is opened");
}

#[test]
fn the_gallery_and_the_sheet_of_shortcuts_open() {
    let mut window = Window::scan();
    window.press(&[Key::F1]);
    window.assert_shows("Toggle breakpoint");
    window.press(&[Key::Escape]);
    window.click("Course");
    let first = lessons::names().next().unwrap();
    window.click(&format!("Open {}", lessons::title(first)));
    assert_eq!(window.app().document.opened, lesson(first));
}

#[test]
fn the_export_dialog_shows_the_command_that_makes_its_picture() {
    let mut window = Window::open(lesson("masked_scan"), simulated(16));
    window.click("Export…");
    window.click("Legend");
    window.enter("Picture caption", "it's $(a) <b>");
    let Some(Dialog::Export(picture)) = window.app().dialog.clone() else { panic!("the dialog closed") };
    let command = window.labels().into_iter().find(|label| label.starts_with("lanescope render")).unwrap();
    window.choose(Purpose::Export(picture, "svg"), "saved");

    let command = command.replacen("lanescope", lanescope_binary().to_str().unwrap(), 1);
    let status = Command::new("sh").args(["-c", &command]).current_dir(window.folder.path()).status().unwrap();
    assert!(status.success());
    let saved = window.read("saved.svg");
    assert!(saved == window.read("picture.svg"), "the command draws another picture");
    assert!(saved.contains("$(a) &lt;b&gt;"));
}

#[test]
fn each_view_looks_right_in_both_themes() {
    let mut results = SnapshotResults::new();
    for (name, views) in [
        ("masked_scan", &[("flow", Key::Num1), ("lanes", Key::Num2)][..]),
        ("radix_sort", &[("memory", Key::Num3), ("radix", Key::Num4)]),
        ("blelloch", &[("dataflow", Key::Num5)]),
    ] {
        let mut window = Window::open(lesson(name), simulated(8));
        window.click("Something to try");
        for theme in ["dark", "light"] {
            for &(view, key) in views {
                window.press(&[key]);
                results.add(compare_with_snapshot(&mut window, format!("{view}_{theme}")));
            }
            window.press(&[Key::T]);
        }
    }
    results.unwrap();
}

#[test]
fn the_export_preview_follows_a_run_that_ends_while_it_is_open() {
    let previews = |window: &Window, text: &str| {
        let preview = window.node("Preview").rect().expand(1.0);
        let mut shapes = window.harness.output().shapes.iter().filter(|shape| preview.contains_rect(shape.clip_rect));
        let spells = |galley: &egui::Galley| galley.rows[0].glyphs.iter().map(|glyph| glyph.chr).eq(text.chars());
        shapes.any(|clipped| matches!(&clipped.shape, egui::Shape::Text(shape) if spells(&shape.galley)))
    };
    let mut window = Window::scan();
    window.press(&[Key::End]);
    window.press_with(Modifiers::COMMAND, Key::E);
    window.until(|window| previews(window, "36"));
    window.edit("scan.wgsl", &scan_with_products());
    window.until(|window| previews(window, "5040"));
    assert!(!previews(&window, "36"));
}
