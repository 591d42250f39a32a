//! The Export dialog: dragging in its preview, what it remembers, and keeping a figure in the scenario.

use std::process::Command;

use egui::Pos2;
use lanescope_core::base::span::Span;

use super::*;
use crate::app::action::Dialog;
use crate::export::{Fit, Picture, ThemeChoice};

fn open_export() -> Window {
    let mut window = Window::scan();
    window.press(&[Key::End]);
    window.click("Export…");
    window
}

fn picture(window: &Window) -> Picture {
    let Some(Dialog::Export(picture)) = &window.app().dialog else { panic!("the dialog is closed") };
    Picture::clone(picture)
}

/// Where the preview has a number for the last time.
fn place_of(window: &Window, number: &str) -> Pos2 {
    let preview = window.node("Preview").rect().expand(1.0);
    let shapes = window.harness.output().shapes.iter().filter(|shape| preview.contains_rect(shape.clip_rect));
    let spells = |galley: &egui::Galley| galley.rows[0].glyphs.iter().map(|glyph| glyph.chr).eq(number.chars());
    let mut places = shapes.filter_map(|clipped| match &clipped.shape {
        egui::Shape::Text(text) if spells(&text.galley) => Some(text.pos + text.galley.size() / 2.0),
        _ => None,
    });
    places.next_back().unwrap()
}

// The sums of the last row are 1, 3, 6, 10, 15, 21, 28 and 36.

#[test]
fn a_drag_crops_to_its_lanes_and_rows() {
    let mut window = open_export();
    let step = window.step().index.0;
    window.drag(place_of(&window, "15"), place_of(&window, "28"));
    let cropped = picture(&window);
    assert_eq!(
        (cropped.lanes, cropped.steps),
        (Some(Span { start: 4, end: 7 }), Some(Span { start: step, end: step + 1 }))
    );
    window.click("Undo the crop");
    assert_eq!(picture(&window).lanes, None);
}

#[test]
fn a_labelled_figure_is_kept_in_the_scenario_and_drawn_again_by_the_command() {
    let mut window = open_export();
    window.click("highlight");
    window.drag(place_of(&window, "21"), place_of(&window, "36"));
    window.enter("Label 1", "the last three");
    window.enter("Picture caption", "12");
    window.click("Clean");
    let wanted = picture(&window);
    assert_eq!(wanted.label, ["14@5..8", "the last three"]);
    window.click("Keep in the scenario as");
    window.act(File::Save);
    window.choose(Purpose::Export(wanted.into(), "svg"), "saved");

    let mut command = Command::new(lanescope_binary());
    assert!(
        command.args(["figures", "scan.json"]).current_dir(window.folder.path()).output().unwrap().status.success()
    );
    assert!(window.read("figure.svg") == window.read("saved.svg"), "the command draws another picture");
    assert!(window.read("figure.svg").contains("the last three"));
}

#[test]
fn the_style_is_remembered_but_not_the_caption() {
    let mut window = open_export();
    for label in ["Grey print", "Column", "Clean"] {
        window.click(label);
    }
    window.enter("Picture caption", "Mine");
    let mut window = window.reopen();
    window.click("Export…");
    let style = picture(&window).style;
    assert_eq!(
        (style.theme, style.fit, style.clean, style.caption),
        (Some(ThemeChoice::Print), Some(Fit::Column), true, None)
    );
}
