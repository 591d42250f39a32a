//! The Radix view: choosing a key, going to a round, and the form that sets it up.

use egui::{Key, Shape};
use lanescope_core::figure::radix::{self, Cache, Proposal};
use lanescope_core::figure::{Grid, Item, PaneSize, Scene, View, ViewOptions};
use lanescope_core::trace::StepIndex;
use serde_json::Value;

use super::window::{Window, lesson, simulated};
use crate::app::action::Show;

/// The keys of the lesson `radix_split`, which sorts them one bit at a time.
const KEYS: [usize; 8] = [5, 2, 7, 1, 0, 3, 6, 4];

fn open(name: &str) -> Window {
    let mut window = Window::open(lesson(name), simulated(16));
    window.harness.set_size(egui::vec2(1600.0, 1200.0));
    window.press(&[Key::Num4, Key::Home]);
    window
}

fn paints(window: &Window, text: &str) -> bool {
    window.shapes().any(|shape| matches!(shape, Shape::Text(shape) if shape.galley.text() == text))
}

/// What the box should say of a key in the first round.
fn sum(index: usize) -> String {
    let bit = KEYS[index] % 2;
    let start = KEYS.iter().filter(|&&key| key % 2 < bit).count();
    let rank = KEYS[..index].iter().filter(|&&key| key % 2 == bit).count();
    format!("start {start} + rank {rank} = place {}", start + rank)
}

#[test]
fn a_key_is_current_while_it_is_pointed_at_and_stays_so_after_a_click() {
    let mut window = open("radix_split");
    for (index, key) in KEYS.into_iter().enumerate() {
        window.node(&format!("Radix: keys[{index}] = {key}")).hover();
        window.settle();
        assert!(paints(&window, &sum(index)), "{index}");
    }

    window.click("Radix: keys[5] = 3");
    window.harness.hover_at(egui::Pos2::ZERO);
    window.press(&[Key::ArrowRight, Key::ArrowRight]);
    assert!(paints(&window, &sum(5)));
    window.press(&[Key::Escape]);
    assert!(!paints(&window, &sum(5)));
}

#[test]
fn a_click_on_a_round_goes_to_its_result() {
    let mut window = open("radix_split");
    window.click("Radix: the keys after bit 1");
    assert!(paints(&window, "Radix sort, 2nd of 3 digits: bit 1"));
    let mut keys = KEYS;
    keys.sort_by_key(|key| key % 4);
    for (place, key) in keys.into_iter().enumerate() {
        window.assert_shows(&format!("Radix: moved[{place}] = {key}"));
    }

    window.click("Radix: the keys before the sort");
    assert_eq!(window.step().index, StepIndex(0));
    window.assert_shows("Radix: moved[0] is not written");
}

#[test]
fn the_form_proposes_what_the_lessons_say() {
    for name in ["radix_split", "radix_sort", "radix_tiles", "radix_match"] {
        let window = Window::open(lesson(name), simulated(16));
        let scenario: Value = serde_json::from_str(crate::lessons::file(&format!("{name}.json")).unwrap()).unwrap();
        let text = |key: &str| match &scenario["radix"][key] {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        let expected = Proposal {
            keys: serde_json::from_value(scenario["radix"]["keys"].clone()).unwrap(),
            field: text("field"),
            bits: text("bits"),
            shift: text("shift"),
            counts: text("counts"),
            offsets: text("offsets"),
        };
        assert_eq!(Proposal::of(&window.shown().trace), Some(expected), "{name}");
    }
}

#[test]
fn no_step_of_a_lesson_is_called_wrong_and_the_cache_changes_nothing() {
    const STRIDE: usize = 7;
    let available = PaneSize { width: 640.0, height: 480.0 };
    let options = ViewOptions::default();
    for name in ["radix_split", "radix_sort", "radix_tiles", "radix_match"] {
        let window = Window::open(lesson(name), simulated(16));
        let trace = &window.shown().trace;
        let mut cache = Cache::default();
        for index in (0..trace.len()).rev().step_by(STRIDE) {
            let scene = Scene::new(trace, StepIndex::new(index), &options, Grid::fit(available.width, 16, 1.0));
            let items = radix::draw(&scene, &mut cache, available, None).unwrap().figure.items;
            let is_fault = |item: &Item| match item {
                Item::Text(text) => text.color == scene.theme.bad,
                Item::Rect { fill, stroke, .. } => stroke.map_or(*fill, |stroke| stroke.color) == scene.theme.bad,
                _ => false,
            };
            assert!(!items.iter().any(is_fault), "{name}, step {index}");
            let fresh = radix::draw(&scene, &mut Cache::default(), available, None).unwrap().figure.items;
            assert!(items == fresh, "{name}, step {index}");
        }
    }
}

#[test]
fn a_large_sort_is_read_by_a_job() {
    const COUNT: usize = 1 << 16;
    // Only the first wave's keys are moved, and the others are 0 in both buffers.
    let kernel = "@group(0) @binding(0) var<storage, read_write> keys: array<u32>;
        @group(0) @binding(1) var<storage, read_write> moved: array<u32>;
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) t: u32) { moved[t] = keys[t]; }";
    let scenario = serde_json::json!({
        "shader": "k.wgsl",
        "buffers": { "keys": { "count": COUNT }, "moved": { "count": COUNT } },
        "radix": { "keys": ["keys", "moved"], "bits": 1, "shift": 0 },
    });
    let mut window = Window::with(&[("k.json", &scenario.to_string()), ("k.wgsl", kernel)], simulated(8));
    window.app_mut().act(Show::View(View::Radix).into());
    window.harness.step();
    assert!(paints(&window, "Reading the keys…"));
    window.settle();
    assert!(paints(&window, "Radix sort by bit 0"));
}
