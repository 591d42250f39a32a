//! Inputs that are wrong: as they are typed, and in a file that does not run because of them.

use super::*;

#[test]
fn a_refused_text_stays_in_its_field_with_the_cause() {
    let mut window = scan_inputs();
    for (field, typed, cause) in [
        ("Data of items", "1 2 x3", "`x3` is not a number"),
        ("Data of items", "1 -2", "-2 does not fit u32"),
        ("Start of items", "0.5", "0.5 is not a whole number"),
        ("Length of items", "4000000000", "past the limit of 2 GiB"),
        ("Length of items", "1,024", "no mark between thousands"),
        ("Length of items", "1 / 0", "`1 / 0` has no value"),
        ("Workgroups of pass 0 along y", "1 2 3", "there is room for 2 values"),
    ] {
        window.enter(field, typed);
        window.assert_shows(cause);
        assert_eq!(text_of(&window, field), typed);
    }
    assert!(!window.app().document.has_edits());
    assert_eq!(outcome(&window), Outcome::Pass);
}

#[test]
fn a_scenario_that_never_ran_is_fixed_in_the_form() {
    let scenario = r#"{ "shader": "scan.wgsl", "workgroups": 0,
        "buffers": { "items": [1, -2, 3], "sums": { "fill": 0 }, "summs": [1] },
        "expect": { "sums": [1, 3, 6] } }"#;
    let mut window = Window::with(&[("scan.json", scenario), ("scan.wgsl", SCAN)], simulated(8));
    assert!(window.app().shown.is_none());
    window.enter("Workgroups of pass 0 along x", "1");

    let faults: Vec<_> = window.app().form.buffers.iter().map(|entry| entry.fault.clone().unwrap()).collect();
    assert_eq!(faults, ["-2 does not fit u32, which holds 0 to 4294967295", "`array<u32>` has no length of its own"]);
    assert_eq!(text_of(&window, "Data of items"), "1 -2 3");
    window.enter("Data of items", "1 2 3");
    window.enter("Length of sums", "8");
    window.click("Remove buffers.summs");
    assert_eq!(window.output("sums")[..3], [1, 3, 6]);
    assert_eq!(outcome(&window), Outcome::Pass);
    assert_eq!(text_of(&window, "Length of sums"), "8");
}

#[test]
fn an_override_with_no_default_is_given_a_value() {
    let source = format!("override BIAS: u32;\n{}", SCAN.replace("= sum;", "= sum + BIAS;"));
    let mut window = open_inputs(&[("scan.wgsl", &source)], 8);
    window.enter("New constant", "BIAS = 1000");
    assert_eq!(window.output("sums")[..3], [1001, 1003, 1006]);
    assert_eq!(text_of(&window, "Value of BIAS"), "1000");
}

#[test]
fn an_entry_that_cannot_be_shown_is_left_alone() {
    let entry = r#"{ "iota": 1, "random": 2, "count": 8 }"#;
    let scenario = format!(r#"{{ "shader": "scan.wgsl", "buffers": {{ "items": {entry} }} }}"#);
    let mut window = open_inputs(&[("scan.json", &scenario), ("scan.wgsl", SCAN)], 8);
    window.assert_shows("This entry cannot be shown here");
    window.enter("Length of sums", "9");
    assert!(scenario_text(&window).contains(entry));
    pick(&mut window, "Contents of items", "Range");
    assert_eq!(window.output("sums"), [1, 3, 6, 10, 15, 21, 28, 36, 0]);
}

#[test]
fn a_wrong_value_in_a_nested_list_is_shown_and_its_neighbours_are_kept() {
    let source = "struct P { scale: u32, shift: vec2u }
        @group(0) @binding(0) var<storage> p: P;
        @group(0) @binding(1) var<storage, read_write> points: array<vec2u>;
        @compute @workgroup_size(2)
        fn main(@builtin(local_invocation_index) t: u32) { points[t] = points[t] * p.scale + p.shift; }";
    let scenario = r#"{ "shader": "a.wgsl", "buffers": { "p": [10, [-5, 6]], "points": [[1, 2], [3, 4.5]] } }"#;
    let mut window = open_inputs(&[("a.json", scenario), ("a.wgsl", source)], 8);
    assert_eq!(text_of(&window, "Value of p.shift.x"), "-5");
    assert_eq!(text_of(&window, "Data of points"), "1 2\n3 4.5");
    window.enter("Value of p.shift.x", "5");
    window.enter("Data of points", "1 2\n3 4");
    assert_eq!(window.output("points"), [15, 26, 35, 46]);
}

#[test]
fn inputs_that_take_too_long_are_changed_during_the_first_run() {
    let source = "@group(0) @binding(0) var<storage, read_write> total: atomic<u32>;
        @compute @workgroup_size(8) fn main() { for (var i = 0; i < 500; i++) { atomicAdd(&total, 1u); } }";
    let mut window = Window::scan();
    window.write("slow.wgsl", source);
    window.write("slow.json", r#"{ "shader": "slow.wgsl", "workgroups": [2000, 2000] }"#);
    let file = window.file("slow.json");
    window.app_mut().act(File::Open(file).into());
    window.until(|window| window.app().form.is_readable);
    assert!(window.app().shown.is_none());

    let changes = window.app().form.passes[0].set_workgroups(&[2]).unwrap();
    window.act(Edit::Inputs(changes));
    assert_eq!(window.output("total"), [2 * 8 * 500]);
    assert!(window.app().document.conflicts().is_empty());
}

#[test]
fn growing_ignores_an_index_below_zero() {
    let source = "@group(0) @binding(0) var<storage> items: array<u32>;
        @group(0) @binding(1) var<storage, read_write> out: array<vec2u>;
        @compute @workgroup_size(4)
        fn main(@builtin(local_invocation_index) t: u32) { out[3 * t].y = items[t - 1]; }";
    let mut window = open_inputs(&[("s.json", r#"{ "shader": "a.wgsl" }"#), ("a.wgsl", source)], 8);
    window.assert_shows("needs 10 elements");
    window.click("Grow to fit");
    assert_eq!([text_of(&window, "Length of items"), text_of(&window, "Length of out")], ["4", "10"]);
    assert!(!window.shows("needs "));
}

#[test]
fn a_texture_keeps_its_size_and_format_when_it_gets_other_values() {
    let source = "@group(0) @binding(0) var photo: texture_2d<f32>;
        @group(0) @binding(1) var<storage, read_write> out: u32;
        @compute @workgroup_size(1) fn main() {
            out = textureDimensions(photo, 1).x * 1000 + u32(round(textureLoad(photo, vec2(0), 1).x * 255));
        }";
    let scenario = r#"{ "shader": "a.wgsl",
        "buffers": { "photo": { "size": [6, 2], "format": "r8unorm", "mip_levels": 2, "random": { "seed": 1 } } } }"#;
    let mut window = open_inputs(&[("s.json", scenario), ("a.wgsl", source)], 8);
    assert!(!window.shows("cannot be shown here"));
    pick(&mut window, "Contents of photo", "Constant");
    window.enter("Constant of photo", "0.2");
    assert_eq!(window.output("out"), [3051]);
}
