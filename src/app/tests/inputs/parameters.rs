//! Structs, constants and dispatches.

use super::*;

/// Multiplies a matrix of `rows` by `inner` with one of `inner` by `columns`.
const MATMUL: &str = "struct Sizes { rows: u32, inner: u32, columns: u32 }
@group(0) @binding(0) var<uniform> sizes: Sizes;
@group(0) @binding(1) var<storage> a: array<f32>;
@group(0) @binding(2) var<storage> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> c: array<f32>;
@compute @workgroup_size(2, 2)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var sum = 0.0;
  for (var k = 0u; k < sizes.inner; k++) { sum += a[id.y * sizes.inner + k] * b[k * sizes.columns + id.x]; }
  c[id.y * sizes.columns + id.x] = sum;
}";

const LIGHTS: &str = "struct Light { at: vec3f, power: f32 }
struct Scene { light: Light, turn: mat2x2f, shift: i32 }
override GAIN = 2.0;
@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var<storage, read_write> out: array<f32, 4>;
@compute @workgroup_size(1)
fn main() {
  let turned = scene.turn * scene.light.at.xy;
  out = array(turned.x, turned.y, scene.light.power * GAIN, f32(scene.shift));
}";

#[test]
fn a_bare_matrix_product_is_set_up_in_six_actions() {
    let mut window = Window::with(&[("matmul.wgsl", MATMUL)], simulated(8));
    window.enter("Value of sizes.rows", "6");
    window.enter("Value of sizes.inner", "5");
    window.enter("Value of sizes.columns", "8");
    window.enter("Workgroups of pass 0 along x", "4 3");
    window.assert_shows("48 threads: 8 × 6, in groups of 2 × 2");
    window.click("Grow to fit");
    window.click("Fill all inputs: Random");

    let a = input(&window, "a");
    let b = input(&window, "b");
    let c = output(&window, "c");
    assert_eq!([a.len(), b.len(), c.len()], [6 * 5, 5 * 8, 6 * 8]);
    assert_ne!(a[..30], b[..30]);
    assert!(a.iter().chain(&b).all(|value| (0.0..=1.0).contains(value)));
    for (index, actual) in c.iter().enumerate() {
        let expected: f64 = (0..5).map(|k| a[index / 8 * 5 + k] * b[k * 8 + index % 8]).sum();
        assert!((actual - expected).abs() < 1e-5, "c[{index}] is {actual}, not {expected}");
    }
    assert!(window.shown().findings.is_empty());
}

#[test]
fn sizes_are_worked_out_from_the_parameters() {
    let mut window = open_inputs(&[("matmul.wgsl", MATMUL)], 8);
    window.enter("Value of sizes.rows", "6");
    window.enter("Length of a", "rows * sizes.inner + 1");
    assert_eq!(input(&window, "a").len(), 25);
    for (typed, workgroups) in [("columns / 2, rows / 2", [2, 3, 1]), ("3x2", [3, 2, 1]), ("(1, 2, 2)", [1, 2, 2])] {
        window.enter("Workgroups of pass 0 along x", typed);
        assert_eq!(window.shown().trace.passes[0].workgroups, workgroups);
    }
    window.enter("Length of c", "threads");
    assert_eq!(output(&window, "c").len(), 16);

    window.enter("Length of b", "depth * 2");
    window.assert_shows("`depth` is not a parameter");
    window.enter("Workgroups of pass 0 along y", "0");
    window.assert_shows("0 is outside the limit of 1 to 65535");
    assert!(window.app().error.is_none());
}

#[test]
fn nested_structs_vectors_matrices_and_constants_have_fields() {
    let mut window = open_inputs(&[("lights.wgsl", LIGHTS)], 8);
    window.assert_shows(".light.at vec3<f32>");
    window.enter("Value of scene.light.at.x", "vec3(2.0f, 3, 0)");
    window.enter("Value of scene.turn[0].x", "1 10 100 1000");
    window.enter("Value of scene.turn[1].y", "-1");
    window.enter("Value of scene.light.power", "1,5");
    window.assert_shows("with a point for decimals");
    window.enter("Value of scene.light.power", "1.5");
    window.enter("Value of scene.shift", "-0x10");
    assert_eq!(output(&window, "out"), [2.0 + 300.0, 20.0 - 3.0, 3.0, -16.0]);

    window.enter("Value of GAIN", "4");
    assert_eq!(output(&window, "out")[2], 6.0);
    window.enter("Value of GAIN", " ");
    assert_eq!(output(&window, "out")[2], 3.0);
}

#[test]
fn one_member_changes_however_the_struct_was_written() {
    for scene in [
        "[1, 2, 3, 4, 1, 0, 0, 1, 7]",
        r#"{ "light": [1, 2, 3, 4], "turn": [[1, 0], [0, 1]], "shift": 7 }"#,
        r#"{ "light": [{ "x": 1, "y": 2 }, 4], "turn": [1, 0, 0, 1], "shift": 7 }"#,
        r#"{ "data": { "light": { "at": { "x": 1, "y": 2 }, "power": 4 }, "turn": [1, 0, 0, 1] }, "fill": 7 }"#,
    ] {
        let scenario = format!(r#"{{ "shader": "lights.wgsl", "buffers": {{ "scene": {scene} }} }}"#);
        let mut window = open_inputs(&[("lights.json", &scenario), ("lights.wgsl", LIGHTS)], 8);
        assert_eq!(text_of(&window, "Value of scene.light.power"), "4");
        window.enter("Value of scene.light.at.y", "5");
        assert_eq!(output(&window, "out"), [1.0, 5.0, 8.0, 7.0], "{scene}");
    }
}

#[test]
fn tab_enters_a_field_and_selects_the_next_and_each_is_undone_alone() {
    let mut window = open_inputs(&[("matmul.wgsl", MATMUL)], 8);
    window.type_in("Value of sizes.rows", "3");
    window.press(&[Key::Tab]);
    window.harness.event(egui::Event::Text("2".into()));
    window.press(&[Key::Tab]);
    window.harness.event(egui::Event::Text("9".into()));
    window.press(&[Key::Escape]);
    assert_eq!(input(&window, "sizes"), [3.0, 2.0, 4.0]);
    assert_eq!(text_of(&window, "Value of sizes.columns"), "4");

    undo(&mut window);
    assert_eq!(input(&window, "sizes"), [3.0, 4.0, 4.0]);
    let window = window.reopen();
    assert_eq!(input(&window, "sizes"), [3.0, 4.0, 4.0]);
}

#[test]
fn each_written_pass_has_its_own_dispatch_and_loop_values() {
    let source = "@group(0) @binding(0) var<uniform> amount: u32;
        @group(0) @binding(1) var<storage, read_write> total: atomic<u32>;
        @compute @workgroup_size(4) fn add() { atomicAdd(&total, amount); }
        @compute @workgroup_size(2) fn count() { atomicAdd(&total, 1000u); }";
    let scenario = r#"{ "shader": "a.wgsl", "buffers": { "amount": 0, "total": 0 },
        "passes": [{ "for": { "amount": [1, 2] }, "passes": { "entry": "add" } }, { "entry": "count" }] }"#;
    let mut window = open_inputs(&[("a.json", scenario), ("a.wgsl", source)], 8);
    window.enter("Workgroups of pass 2 along y", "3");
    window.assert_shows("6 threads: 2 × 3, in groups of 2 × 1");
    window.enter("Values set in amount", "1, 2, 4");
    window.enter("Workgroups of pass 0 along x", "2");
    assert_eq!(window.output("total"), [8 * (1 + 2 + 4) + 6 * 1000]);
}

#[test]
fn an_indirect_dispatch_and_the_turns_of_bind_outlast_an_edit() {
    let scenario = r#"{
        "shader": "matmul.wgsl",
        "buffers": { "counts": [3, 2, 1, 1], "x": { "count": 64 }, "y": { "count": 64 } },
        "passes": [{ "for": 2, "bind": { "a": ["x", "y"], "c": ["y", "x"] }, "workgroups": { "indirect": "counts" } }]
    }"#;
    let mut window = open_inputs(&[("s.json", scenario), ("matmul.wgsl", MATMUL)], 8);
    let sizes = |window: &Window| window.shown().trace.passes.iter().map(|pass| pass.workgroups).collect::<Vec<_>>();
    assert_eq!(sizes(&window), [[3, 2, 1]; 2]);
    assert_eq!(text_of(&window, "Length of counts"), "4");

    window.enter("Offset of the workgroups of pass 0", "8");
    window.assert_shows("too few for three counts");
    window.enter("Offset of the workgroups of pass 0", "4");
    assert_eq!(sizes(&window), [[2, 1, 1]; 2]);
    assert!(scenario_text(&window).contains(r#""for": 2, "bind": { "a": ["x", "y"], "c": ["y", "x"] }"#));
}

#[test]
fn a_finding_says_which_made_up_inputs_it_rests_on() {
    let scenario = r#"{ "shader": "matmul.wgsl", "buffers": { "sizes": [2, 2, 4], "a": [1, 2, 3, 4] } }"#;
    let mut window = Window::with(&[("s.json", scenario), ("matmul.wgsl", MATMUL)], simulated(8));
    window.act(crate::app::action::Inspect::Finding(0));
    window.assert_shows("It rests on made-up inputs: the length of b.");
}
