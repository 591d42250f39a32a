//! The Flow view in the window: its lens, its legend and its choice of colours.

use super::*;

const SQUARES: &str = "@group(0) @binding(0) var<storage, read_write> out: array<u32, 128>;
@compute @workgroup_size(128)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  out[lane] = 7000000u + lane * lane;
  workgroupBarrier();
}";

/// Whether the last frame painted a text. Numbers are assembled from glyphs, so those are what is read.
fn paints(window: &Window, wanted: &str) -> bool {
    window.shapes().any(|shape| {
        let egui::Shape::Text(text) = shape else { return false };
        text.galley.rows.iter().flat_map(|row| &row.glyphs).map(|glyph| glyph.chr).eq(wanted.chars())
    })
}

#[test]
fn the_lens_shows_the_numbers_around_the_pointer() {
    let mut window = Window::with(&[("squares.wgsl", SQUARES)], simulated(128));
    window.press(&[Key::Num1, Key::B]);
    let in_sight = |window: &Window| -> Vec<u32> {
        (0..128).filter(|lane| paints(window, &(7_000_000 + lane * lane).to_string())).collect()
    };
    assert_eq!(in_sight(&window), [0; 0]);

    window.node("Flow: out[70] = ").hover();
    window.settle();
    let lanes = in_sight(&window);
    assert!((68..=72).all(|lane| lanes.contains(&lane)) && lanes.len() < 10, "{lanes:?}");
}

#[test]
fn the_legend_follows_the_choice_of_colours() {
    let mut window = Window::scan();
    window.press(&[Key::Num1]);
    assert!(paints(&window, "low to high") && paints(&window, "still to come"));

    window.click("colour: value");
    window.click("digit");
    assert!(paints(&window, "digit 0 to 3, in bits 0 to 1"));
}
