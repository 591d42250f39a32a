//! The Lanes and Memory views.

use egui::{Event, MouseWheelSource, MouseWheelUnit, PointerButton, Pos2, Rect, Shape, TouchPhase, vec2};
use lanescope_core::figure::{Color, View};

use super::*;
use crate::app::style::color;

/// egui spreads a scroll over several frames.
const SCROLLING_FRAMES: usize = 10;

/// Multiplies 16 rows of 24 by 24 rows of 32, in workgroups of 8 by 8.
const PRODUCT: &str = "@group(0) @binding(0) var<storage> a: array<u32>;
@group(0) @binding(1) var<storage> b: array<u32>;
@group(0) @binding(2) var<storage, read_write> c: array<u32>;
var<workgroup> tile: array<array<u32, 8>, 8>;
@compute @workgroup_size(8, 8)
fn main(@builtin(local_invocation_id) l: vec3u, @builtin(global_invocation_id) g: vec3u) {
  var sum = 0u;
  for (var t = 0u; t < 24u; t += 8u) {
    tile[l.y][l.x] = a[g.y * 24u + t + l.x];
    workgroupBarrier();
    for (var k = 0u; k < 8u; k++) { sum += tile[l.y][k] * b[(t + k) * 32u + g.x]; }
    workgroupBarrier();
  }
  c[g.y * 32u + g.x] = sum;
}";
const PRODUCT_SCENARIO: &str = r#"{ "shader": "product.wgsl", "workgroups": [4, 2], "buffers": {
  "a": { "iota": 0, "count": 384 }, "b": { "iota": 0, "count": 768 }, "c": { "count": 512 } } }"#;

fn product() -> Window {
    let mut window = Window::with(&[("product.json", PRODUCT_SCENARIO), ("product.wgsl", PRODUCT)], simulated(32));
    window.click("Memory");
    window
}

/// Counts from 0 in 5000 elements, but for the elements 1234 and 4321.
fn spoiled() -> Window {
    let kernel = "@group(0) @binding(0) var<storage, read_write> big: array<u32>;
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) t: u32) { big[1234u + t * 3087u] += 1u; }";
    let scenario = r#"{ "shader": "big.wgsl", "buffers": { "big": { "iota": 0, "count": 5000 } },
        "expect": { "big": { "iota": 0, "count": 5000 } } }"#;
    let mut window = Window::with(&[("big.json", scenario), ("big.wgsl", kernel)], simulated(4));
    window.click("Memory");
    window
}

/// A heat map as it was painted.
#[derive(Debug)]
struct Map {
    area: Rect,
    /// The bounds of its marks of one colour.
    marks: Rect,
}

impl Map {
    /// The middle of an element, if the map has a shape.
    fn element(&self, [rows, columns]: [usize; 2], row: usize, column: usize) -> Pos2 {
        let fraction = vec2((column as f32 + 0.5) / columns as f32, (row as f32 + 0.5) / rows as f32);
        self.area.lerp_inside(fraction)
    }
}

/// The heat maps that are wholly in sight.
fn maps(window: &Window, marks: Color) -> Vec<Map> {
    let mut maps = Vec::new();
    for clipped in &window.harness.output().shapes {
        if let Shape::Mesh(mesh) = &clipped.shape
            && mesh.vertices.iter().all(|vertex| vertex.color.is_opaque())
            && clipped.clip_rect.contains_rect(mesh.calc_bounds())
        {
            let marked = mesh.vertices.iter().filter(|vertex| vertex.color == color(marks));
            let corners: Vec<Pos2> = marked.map(|vertex| vertex.pos).collect();
            maps.push(Map { area: mesh.calc_bounds(), marks: Rect::from_points(&corners) });
        }
    }
    maps
}

fn click_at(window: &mut Window, pos: Pos2) {
    window.harness.event(Event::PointerMoved(pos));
    window.settle();
    for pressed in [true, false] {
        let button = PointerButton::Primary;
        window.harness.event(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
    }
    window.settle();
}

#[test]
fn a_click_on_an_output_records_its_workgroup_and_lights_its_row_and_its_column() {
    const ROW: usize = 11;
    const COLUMN: usize = 21;
    let mut window = product();
    let amber = window.app().theme().origin;
    let element = maps(&window, amber)[2].element([16, 32], ROW, COLUMN);
    click_at(&mut window, element);

    let sum: usize = (0..24).map(|k| (ROW * 24 + k) * (k * 32 + COLUMN)).sum();
    window.assert_shows(&format!("Memory: c[{}] = {sum} ", ROW * 32 + COLUMN));
    assert_eq!((window.line(), window.step().wave.workgroup), (14, 6));
    assert!(window.shown().trace.steps.waves.iter().all(|wave| wave.workgroup == 6), "no other was recorded");

    let maps = maps(&window, amber);
    let [a, b, c] = &maps[..] else { panic!("not all three are in sight: {maps:?}") };
    let is_near = |left: Pos2, right: Pos2| left.distance(right) < 2.0;
    let row = Rect::from_two_pos(a.element([16, 24], ROW, 0), a.element([16, 24], ROW, 23));
    let column = Rect::from_two_pos(b.element([24, 32], 0, COLUMN), b.element([24, 32], 23, COLUMN));
    assert!(a.marks.contains_rect(row) && a.marks.height() <= a.area.height() / 15.0);
    assert!(b.marks.contains_rect(column) && b.marks.width() <= b.area.width() / 31.0);
    assert!(is_near(c.marks.center(), c.element([16, 32], ROW, COLUMN)));
}

#[test]
fn a_texture_is_a_picture_and_a_click_on_a_pixel_goes_to_its_thread() {
    let kernel = "@group(0) @binding(0) var mirrored: texture_storage_2d<rgba8unorm, write>;
        @compute @workgroup_size(4, 4) fn main(@builtin(global_invocation_id) at: vec3u) {
            textureStore(mirrored, vec2(7 - at.x, at.y), vec4(f32(at.x == 1 && at.y == 2), 0, 1, 1));
        }";
    let scenario = r#"{ "shader": "mirror.wgsl", "workgroups": [2, 2] }"#;
    let mut window = Window::with(&[("mirror.json", scenario), ("mirror.wgsl", kernel)], simulated(16));
    window.click("Memory");
    window.press(&[Key::End]);
    let magenta = Color { red: 255, green: 0, blue: 255, alpha: 255 };
    let picture = maps(&window, magenta).remove(0);
    assert!(picture.marks.center().distance(picture.element([8, 8], 2, 6)) < 2.0, "{picture:?}");

    // The thread (5, 6) is lane 9 of the last workgroup.
    click_at(&mut window, picture.element([8, 8], 6, 2));
    assert_eq!((window.line(), window.step().wave.workgroup), (3, 3));
    window.assert_shows("lane 9");
}

#[test]
fn a_click_on_an_output_that_is_not_written_yet_selects_the_later_store() {
    let mut window = product();
    window.press(&[Key::Home]);
    window.enter("Go to element", "c 2, 3");
    window.node("Memory: c[67] = 0").click();
    window.settle();
    let given = &window.shown().selection.as_ref().unwrap().origins.given;
    let mut of_a: Vec<u32> =
        given.iter().filter(|at| at.buffer == window.buffer("a")).map(|at| at.offset / 4).collect();
    of_a.sort_unstable();
    assert_eq!(of_a, (48..72).collect::<Vec<_>>());

    // A click on the map of an input goes there, and keeps the selection.
    let element = maps(&window, Color::CLEAR)[1].element([24, 32], 20, 3);
    click_at(&mut window, element);
    window.assert_shows("Memory: b[643] = 643");
    assert!(window.shown().selection.is_some());
}

#[test]
fn a_saved_trace_says_that_it_lacks_the_writer() {
    let mut window = product();
    window.choose(Purpose::SaveTrace, "saved.lanes");
    window.act(File::Open(window.file("saved.lanes")));
    window.click("Memory");
    window.enter("Go to element", "c[20]");
    window.click("Memory: c[20] = 0");
    window.assert_shows("No recorded workgroup wrote c[20]. A saved trace cannot be run again");
}

#[test]
fn the_wrong_values_are_visited_in_turn_and_the_end_stays_on_show() {
    let mut window = spoiled();
    for (button, index) in [("Next", 1234), ("Next", 4321), ("Next", 1234), ("Previous", 4321)] {
        window.click(&format!("{button} wrong value"));
        window.assert_shows(&format!("Memory: big[{index}] = {}", index + 1));
    }
    window.click("Memory: big[4321] =");
    assert!(window.app().view == View::Memory && window.app().view_options.at_end);
    assert_eq!(window.shown().selection.as_ref().unwrap().spot.lane.0, 1);
}

#[test]
fn the_wheel_scrolls_to_the_last_element_and_follow_returns() {
    let mut window = spoiled();
    window.press(&[Key::Home]);
    window.enter("Row width", "5");
    window.enter("Go to element", "900, 2");
    window.assert_shows("Memory: big[4502] = 4502");
    assert!(!window.shows("Memory: big[4999]"));

    window.node("Memory: big[4502] =").hover();
    window.harness.event(Event::MouseWheel {
        unit: MouseWheelUnit::Point,
        delta: vec2(0.0, -5000.0),
        phase: TouchPhase::Move,
        source: MouseWheelSource::Wheel,
        modifiers: Modifiers::NONE,
    });
    window.harness.run_steps(SCROLLING_FRAMES);
    window.assert_shows("Memory: big[4999] = 4999");

    window.enter("Go to element", "5000");
    window.assert_shows("that index goes from 0 to 4999");
    window.click("Follow");
    assert!(!window.shows("Memory: big[4999]"));
}

#[test]
fn lanes_changes_between_the_shape_and_the_waves() {
    let mut window = product();
    window.click("Lanes");
    let has_text = |window: &Window, wanted: &str| {
        window.shapes().any(|shape| matches!(shape, Shape::Text(text) if text.galley.text() == wanted))
    };
    assert!(has_text(&window, "y=0"));
    window.click("By wave");
    assert!(!has_text(&window, "y=0") && has_text(&window, "wave 1"));
}

#[test]
fn lanes_scrolls_to_the_current_wave() {
    let kernel = "@compute @workgroup_size(1024) fn main(@builtin(local_invocation_index) t: u32) { let v = t * 7u; }";
    let mut window = Window::with(&[("many.wgsl", kernel)], simulated(4));
    window.click("Lanes");
    window.act(Move::To(window.shown().trace.last_step().unwrap()));
    window.harness.run_steps(SCROLLING_FRAMES);
    window.assert_shows(&format!("Lanes: v = {} in lane 0", 1020 * 7));
}

#[test]
fn a_clicked_output_stays_in_sight_when_its_store_takes_space() {
    let mut window = product();
    window.press(&[Key::Home]);
    window.enter("Go to element", "c 0, 0");
    let lowest = (0..16).rfind(|row| window.shows(&format!("Memory: c[{}] = ", row * 32))).unwrap();
    window.node(&format!("Memory: c[{}] = ", lowest * 32)).click();
    window.settle();
    assert_eq!(window.line(), 14);
    let labels = window.labels();
    let copies = labels.iter().filter(|label| label.starts_with(&format!("Memory: c[{}] = ", lowest * 32)));
    assert!(copies.count() >= 2, "it is among the numbers, and under the arrows of the store");
}
