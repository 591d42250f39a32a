//! Masks and partitions, which are painted with the pointer.

use egui::{Event, PointerButton, Pos2, Rect, vec2};

use super::*;

const KERNEL: &str = "@group(0) @binding(0) var<storage, read> on: vec4<u32>;
@group(0) @binding(1) var<storage, read> parts: array<vec4<u32>>;
@group(0) @binding(2) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) { out[t] = on.x & parts[t].x; }";

const SCENARIO: &str = r#"{
  "shader": "a.wgsl",
  "buffers": { "on": { "mask": "0" }, "parts": { "partition": ["0-1", "2-3"] }, "out": { "count": 4 } },
  "expect": { "out": [1, 1, 0, 0] }
}"#;

/// A strip as it was when a test began. Its rows have 16 lanes.
struct Strip {
    rect: Rect,
    lanes: u32,
}

impl Strip {
    fn of(window: &Window, buffer: &str, lanes: u32) -> Self {
        Self { rect: window.node(&format!("Lanes of {buffer}")).rect(), lanes }
    }

    fn center_of(&self, lane: u32) -> Pos2 {
        let grid = vec2(self.lanes.min(16) as f32, self.lanes.div_ceil(16) as f32);
        self.rect.min + vec2((lane % 16) as f32 + 0.5, (lane / 16) as f32 + 0.5) * self.rect.size() / grid
    }
}

fn open_lanes(wave_size: u32) -> Window {
    open_inputs(&[("a.json", SCENARIO), ("a.wgsl", KERNEL)], wave_size)
}

/// Presses at the first point, jumps to each of the others and lets go, all within one frame.
fn flick(window: &mut Window, points: &[Pos2], modifiers: Modifiers) {
    let button = |pos, pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers };
    let events = &mut window.harness.input_mut().events;
    events.extend([Event::PointerMoved(points[0]), button(points[0], true)]);
    events.extend(points.iter().copied().map(Event::PointerMoved));
    events.push(button(points[points.len() - 1], false));
    window.settle();
}

fn mask_bits(window: &Window) -> u128 {
    window.output("on").iter().rev().fold(0, |bits, &word| bits << 32 | word as u128)
}

#[test]
fn a_drag_within_one_frame_skips_no_lane() {
    for lanes in [4, 32, 128] {
        let mut window = open_lanes(lanes);
        let strip = Strip::of(&window, "on", lanes);
        let past_the_end = strip.center_of(lanes.min(16) - 1) + vec2(40.0, 0.0);
        flick(&mut window, &[strip.center_of(1), past_the_end], Modifiers::NONE);
        assert_eq!(mask_bits(&window), (1 << lanes.min(16)) - 1);
    }

    let mut window = open_lanes(128);
    let strip = Strip::of(&window, "on", 128);
    flick(&mut window, &[2, 114, 127].map(|lane| strip.center_of(lane)), Modifiers::NONE);
    let column: u128 = (0..8).map(|row| 1 << (16 * row + 2)).sum();
    assert_eq!(mask_bits(&window), 1 | column | u128::MAX << 114);
}

#[test]
fn nothing_moves_during_a_drag_and_one_undo_takes_it_back() {
    let mut window = open_lanes(32);
    let strip = Strip::of(&window, "parts", 32);
    window.harness.hover_at(strip.center_of(1));
    window.harness.drag_at(strip.center_of(1));
    for lane in [2, 9, 15] {
        window.harness.hover_at(strip.center_of(lane));
        window.settle();
        assert_eq!(window.node("Lanes of parts").rect(), strip.rect);
    }
    window.harness.drop_at(strip.center_of(15));
    window.settle();
    assert_eq!(window.node("Lanes of parts").rect(), strip.rect);
    assert_eq!(window.output("parts"), [0xffff, 0, 0, 0].repeat(16));
    assert_eq!(outcome(&window), Outcome::None);

    undo(&mut window);
    assert!(!window.app().document.has_edits());
}

#[test]
fn lanes_are_turned_off_put_in_a_new_part_and_typed() {
    let mut window = open_lanes(4);
    window.enter("Listed lanes of on", "0xF");
    let mask = Strip::of(&window, "on", 4);
    flick(&mut window, &[mask.center_of(0)], Modifiers::NONE);
    let partition = Strip::of(&window, "parts", 4);
    flick(&mut window, &[partition.center_of(1), partition.center_of(2)], Modifiers::SHIFT);
    assert_eq!(window.output("out"), [0, 0b110, 0b110, 0b1000]);

    window.enter("Listed lanes of parts", "0-2 | 2-3");
    window.assert_shows("the parts overlap");
    window.enter("Listed lanes of parts", "0, 3 | 1-2");
    assert_eq!(window.output("out"), [0b1000, 0b110, 0b110, 0b1000]);
}
