use super::*;
use crate::app::action::Dialog;

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &std::path::Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|cause| cause.to_string())
    }
}

#[test]
fn files_open_by_drop_and_settings_are_remembered() {
    let mut window = Window::scan();
    window.choose(Purpose::SaveTrace, "kept");
    let dropped = std::sync::Arc::new(Dropped(window.path("kept.lanes")));
    window.harness.input_mut().dropped_files.push(dropped);
    window.settle();
    assert_eq!(window.app().document.opened.short_name(), "kept.lanes");
    assert_eq!(window.output("sums")[7], 36);
    window.press(&[Key::T]);

    let mut again = Window::in_folder(window.folder.clone(), crate::lessons::origin("lanes").unwrap(), simulated(8));
    assert!(!again.app().settings.dark);
    again.click("File");
    again.click("Recent");
    again.click(&window.path("scan.json").display().to_string());
    assert_eq!(again.output("sums")[7], 36);
}

#[test]
fn of_several_dropped_files_the_window_says_that_it_opens_one() {
    let mut window = Window::scan();
    for name in ["scan.wgsl", "scan.json"] {
        let dropped = std::sync::Arc::new(Dropped(window.path(name)));
        window.harness.input_mut().dropped_files.push(dropped);
    }
    window.settle();
    assert_eq!(window.app().document.opened.short_name(), "scan.wgsl");
    window.assert_shows("only the first is opened");
}

#[test]
fn an_endless_kernel_can_be_cancelled_and_the_next_run_works() {
    let endless = "@group(0) @binding(0) var<storage, read_write> o: array<u32>;\n@compute @workgroup_size(8) fn main() { var i = 0u; while i != 1u { i += 2u; } o[0] = i; }";
    let mut window =
        Window::with(&[("scan.json", SCAN_SCENARIO), ("scan.wgsl", SCAN), ("endless.wgsl", endless)], simulated(8));
    let (path, app) = (window.path("endless.wgsl"), window.harness.state_mut());
    app.options.limits =
        lanescope_core::base::limits::Limits { iterations: u32::MAX, trace_bytes: 1 << 20, ..Default::default() };
    app.open_first(FilePath::Disk(path));
    window.until(|window| window.shows("Running main"));
    window.node("Cancel").click();
    window.settle();
    window.assert_shows("The run was cancelled");
    window.choose(Purpose::Open, "scan.json");
    assert!(window.app().shown.is_some());
}

#[test]
fn an_export_shows_its_progress_and_can_be_cancelled() {
    let mut window = Window::lesson("radix_sort", simulated(8));
    let long = crate::export::Picture { view: Some(crate::export::Subject::Window), ..Default::default() };
    let export = File::Chosen(Purpose::Export(long.into(), "gif"), window.path("long.gif"));
    window.harness.state_mut().act(export.into());
    window.until(|window| window.shows("Writing long.gif"));
    let root = window.harness.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default();
    root.events.push(egui::ViewportEvent::Close);
    window.harness.run_steps(2);
    window.assert_shows("Closing the window ends it: Writing long.gif");
    window.harness.key_press(Key::Escape);
    window.harness.run_steps(3);
    window.node("Cancel").click();
    window.settle();
    window.assert_shows("Cancelled: Writing long.gif");
    assert!(!window.path("long.gif").exists());
}

#[test]
fn nothing_repaints_while_idle() {
    let mut window = Window::scan();
    window.harness.run();
    assert!(!window.harness.ctx.has_requested_repaint());
}

#[test]
fn the_gallery_and_the_sheet_of_shortcuts_open() {
    let mut window = Window::scan();
    window.press(&[Key::F1]);
    window.assert_shows("Toggle breakpoint");
    window.press(&[Key::Escape]);
    window.click("Lessons");
    let first = crate::lessons::names().next().unwrap();
    window.click(&format!("Open {}", crate::lessons::describe(first).0));
    assert_eq!(Some(window.app().document.opened.clone()), crate::lessons::origin(first));
}

#[test]
fn the_export_dialog_shows_the_command_that_makes_its_picture() {
    let mut window = Window::lesson("masked_scan", simulated(16));
    window.click("Export…");
    window.click("Legend");
    window.enter("Picture caption", "it's $(a) <b>");
    let Some(Dialog::Export(picture)) = window.app().dialog.clone() else { panic!("the dialog closed") };
    let command = window.labels().into_iter().find(|label| label.starts_with("lanescope render")).unwrap();
    window.choose(Purpose::Export(picture, "svg"), "saved");

    let command = command.replacen("lanescope", helper().to_str().unwrap(), 1);
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &command])
            .current_dir(window.folder.path())
            .status()
            .unwrap()
            .success()
    );
    let [saved, rendered] =
        ["saved.svg", "picture.svg"].map(|name| std::fs::read_to_string(window.path(name)).unwrap());
    assert!(saved == rendered && saved.contains("$(a) &lt;b&gt;"));
}

#[test]
fn each_view_looks_right_in_both_themes() {
    let mut results = egui_kittest::SnapshotResults::new();
    for (lesson, views) in [
        ("masked_scan", [("flow", Key::Num1), ("lanes", Key::Num2)]),
        ("radix_sort", [("memory", Key::Num3), ("radix", Key::Num4)]),
    ] {
        let mut window = Window::lesson(lesson, simulated(8));
        for (theme, (view, key)) in ["dark", "light"].into_iter().flat_map(|theme| views.map(|view| (theme, view))) {
            window.press(if window.app().settings.dark == (theme == "dark") { &[] } else { &[Key::T] });
            window.press(&[key]);
            // Drivers round a few pixels differently.
            let options = egui_kittest::SnapshotOptions::new().threshold(2.0).max_failed_pixels(200);
            // The harness does not clear to the window's colour.
            let (mut image, canvas) =
                (window.harness.render().unwrap(), crate::app::style::color(window.app().theme().canvas));
            for pixel in image.pixels_mut() {
                let [red, green, blue, opacity] = pixel.0;
                pixel.0 = canvas.blend(egui::Color32::from_rgba_premultiplied(red, green, blue, opacity)).to_array();
            }
            results.add(egui_kittest::try_image_snapshot_options(&image, format!("{view}_{theme}"), &options));
        }
    }
    results.unwrap();
}

#[test]
fn settings_and_unsaved_edits_of_version_1_open() {
    let (folder, fixtures) =
        (tempfile::tempdir().unwrap(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/version_1/store"));
    std::fs::create_dir(folder.path().join("store")).unwrap();
    for file in std::fs::read_dir(fixtures).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), folder.path().join("store").join(file.file_name())).unwrap();
    }
    let window = Window::in_folder(folder.into(), crate::lessons::origin("inactive_lane").unwrap(), simulated(8));
    let settings = &window.app().settings;
    assert_eq!((settings.dark, settings.speed, &settings.recent[..]), (false, 4.0, &["kernels/scan.json".into()][..]));
    assert_eq!(window.output("sums"), [7; 8]);
}
