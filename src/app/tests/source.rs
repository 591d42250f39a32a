//! The source panel: its marks, values and wrapping, the find bar, and the editing of included files.

use lanescope_core::debugger::{Direction, Stop};
use lanescope_core::trace::{SourceLine, StepLane};
use lanescope_core::values::lanes::Lane;

use super::*;
use crate::app::shown::Selection;

fn run_to(window: &mut Window, line: u32) {
    let file = window.step().file().name.clone();
    window.act(Move::Next(Direction::Forward, Stop::Line(SourceLine { file, line })));
}

/// The texts that the last frame painted in the source panel.
fn painted(window: &Window) -> Vec<String> {
    let panel = window.node("Source of").rect();
    let mut texts = Vec::new();
    for clipped in &window.harness.output().shapes {
        let clip = clipped.clip_rect;
        if let egui::Shape::Text(text) = &clipped.shape
            && clip.contains_rect(panel)
            && panel.expand(10.0).contains_rect(clip)
            && !text.galley.text().trim().is_empty()
        {
            assert!(text.visual_bounding_rect().right() <= clip.right(), "`{}` is clipped", text.galley.text());
            texts.push(text.galley.text().to_owned());
        }
    }
    texts
}

/// The scan, with 2,000 lines of comments between its start and its end.
fn long_scan() -> Window {
    let filler: String = (0..2000).map(|number| format!("  // filler {number}\n")).collect();
    let source = SCAN.replace("  let root", &format!("{filler}  let root"));
    Window::with(&[("scan.json", SCAN_SCENARIO), ("scan.wgsl", &source)], simulated(8))
}

#[test]
fn each_step_of_a_line_marks_its_own_expression() {
    let source = "@group(0) @binding(0) var<storage, read_write> a: array<u32>;
@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) t: u32) {
  a[t + 2] = a[a[t]] + a[t + 1];
}";
    let mut window = Window::with(&[("a.wgsl", source)], simulated(4));
    window.press(&[Key::End]);
    for expression in ["a[t + 2]", "a[t + 1]", "a[a[t]]", "a[t]"] {
        window.assert_shows(&format!("Current expression: {expression}"));
        window.press(&[Key::ArrowLeft]);
    }
}

#[test]
fn a_long_line_wraps_and_loses_nothing() {
    let line = format!("sums[id.x] = sum{};", " + 0u * sum".repeat(20));
    let source = SCAN.replace("sums[id.x] = sum;", &line);
    let mut window = Window::with(&[("scan.json", SCAN_SCENARIO), ("scan.wgsl", &source)], simulated(8));
    window.press(&[Key::End]);
    let texts = painted(&window);
    assert!(texts.concat().contains(&line));
    assert!(texts.iter().all(|text| text.len() < line.len() / 2));
}

#[test]
fn a_long_file_follows_the_step_and_lays_out_only_what_is_in_sight() {
    let mut window = long_scan();
    window.press(&[Key::End]);
    let texts = painted(&window);
    assert!(texts.iter().any(|text| text == "  sums[id.x] = sum;"));
    assert!(texts.iter().filter(|text| text.contains("filler")).count() < 40);
    assert!(window.node("Source of").rect().contains_rect(window.node("Current expression").rect()));
}

#[test]
fn lines_that_have_just_run_show_their_values() {
    let mut window = Window::scan();
    window.press(&[Key::Home]);
    run_to(&mut window, 8);
    window.assert_shows("Values of line 6: 1 2 3 4");
    assert!(!window.shows("Values of line 14"));
    window.press(&[Key::End]);
    window.assert_shows("Values of line 14: 1 3 6 10 15");

    let spot = StepLane { step: window.step().index, lane: Lane(4) };
    let selection = Selection::new(&window.shown().trace, spot, None);
    window.app_mut().shown.as_mut().unwrap().selection = Some(selection);
    window.settle();
    window.assert_shows("Values of line 6: lane 4: 5");
    window.assert_shows("Values of line 14: lane 4: 15");
}

#[test]
fn a_ballot_is_shown_as_lanes_and_a_guarded_line_as_less_busy() {
    let source = "@group(0) @binding(0) var<storage, read_write> a: array<u32>;
@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) t: u32) {
let b =
subgroupBallot(t < 3 || t == 6);
if t < 2 { a[t] = b.x; }
let low = b.x & 6u;
a[t] += countOneBits(low);
}";
    let mut window = Window::with(&[("a.wgsl", source)], simulated(8));
    window.press(&[Key::End]);
    window.assert_shows("{0-2,6}");
    window.assert_shows("Values of line 6: {1-2}");
    window.assert_shows("Busy lanes of line 5: 25%");
}

#[test]
fn the_find_bar_counts_matches_and_goes_round_them() {
    let mut window = long_scan();
    window.press(&[Key::Home]);
    window.click("Find in the source");
    // These are 199, and 1990 to 1999.
    window.type_in("Text to find", "FILLER 199");
    window.assert_shows("1 of 11");
    assert!(painted(&window).contains(&"  // filler 199".into()));
    window.press(&[Key::Enter]);
    window.assert_shows("2 of 11");
    assert!(painted(&window).contains(&"  // filler 1990".into()));
    window.click("Previous match");
    window.click("Previous match");
    window.assert_shows("11 of 11");

    window.type_in("Text to find", "größe");
    window.assert_shows("No match");
    window.press(&[Key::Escape]);
    assert!(!window.shows("Text to find"));
    assert!(painted(&window).contains(&"  // filler 1999".into()));
}

#[test]
fn closing_the_find_bar_selects_the_match_in_the_editor() {
    let mut window = Window::scan();
    window.click("Edit");
    window.press_with(Modifiers::COMMAND, Key::F);
    window.type_in("Text to find", "+= below");
    window.press(&[Key::Escape]);
    window.node("Source").type_text("*= below");
    window.settle();
    assert_eq!(window.app().document.text(&window.file("scan.wgsl")), Some(scan_with_products().as_str()));
}

/// Chooses, edits, undoes, restores and saves `value.h`, which the first of `files` comes to include.
fn edit_included_file(files: &[(&str, &str)]) {
    let (signature, declaration) =
        if files[0].0.ends_with(".wgsl") { ("fn value(t: u32) -> u32", "let") } else { ("uint value(uint t)", "uint") };
    let header = |value: u32| format!("{signature} {{\n  {declaration} sum = t + {value}u;\n  return sum;\n}}\n");
    let first = header(4);
    let mut window = Window::with(&[files, &[("value.h", &first)]].concat(), simulated(4));
    let output = |window: &Window| window.output(&window.shown().trace.resources[0].name)[0];
    assert_eq!(output(&window), 4);

    window.press(&[Key::End]);
    window.click(&format!("{} ▾", files[0].0));
    window.click("value.h");
    window.click("Edit");
    window.type_in("Source", &header(5));
    assert_eq!(output(&window), 5);
    assert_eq!(window.read("value.h"), first);
    let name = window.file("value.h").name();
    assert_eq!(window.shown().trace.source_file(&name).unwrap().text, header(5));
    assert!(window.shown().trace.all_steps().any(|step| step.file().name == name && step.site.at.line == 2));

    window.edit("value.h", &header(5).replace("t +", "u +"));
    assert_eq!(window.app().error.as_ref().unwrap().place(), Some((name.as_str(), 2)));
    window.act(Edit::Discard(None));
    assert_eq!(output(&window), 4);
    window.edit("value.h", &header(6));
    window.act(Edit::Undo);
    assert_eq!(output(&window), 4);
    window.act(Edit::Redo);

    let mut window = window.reopen();
    assert_eq!(output(&window), 6);
    window.press_with(Modifiers::COMMAND, Key::S);
    assert_eq!(window.read("value.h"), header(6));
}

const SLANG_MAIN: &str = "RWStructuredBuffer<uint> o;
[numthreads(1, 1, 1)] void main(uint t : SV_GroupIndex) { o[t] = value(t); }\n";

#[test]
fn a_file_that_glsl_includes_is_edited() {
    let shader = "#version 450\n#include \"value.h\"\nlayout(local_size_x = 1) in;\n\
        layout(binding = 0) buffer Out { uint o[]; };\nvoid main() { o[0] = value(gl_LocalInvocationIndex); }\n";
    edit_included_file(&[("k.comp", shader)]);
}

#[test]
fn a_file_that_wgsl_includes_is_edited() {
    let shader = "#include \"value.h\"\n@group(0) @binding(0) var<storage, read_write> o: array<u32>;\n\
        @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) t: u32) { o[0] = value(t); }\n";
    edit_included_file(&[("k.wgsl", shader)]);
}

#[test]
fn a_file_that_a_slang_module_includes_is_edited() {
    let shader = format!("import my_values;\n{SLANG_MAIN}");
    edit_included_file(&[("k.slang", &shader), ("my-values.slang", "#include \"value.h\"\n")]);
}

#[test]
fn an_edit_that_the_compiler_cannot_see_is_reported() {
    let mut window =
        Window::with(&[("k.slang", SLANG_MAIN), ("value.h", "uint value(uint t) { return 4; }")], simulated(4));
    window.edit("k.slang", &format!("#define FILE \"{}\"\n#include FILE\n{SLANG_MAIN}", window.file("value.h").name()));
    window.edit("value.h", "uint value(uint t) { return 5; }");
    window.assert_shows("without its unsaved edits");
}

#[test]
fn the_loads_of_a_compound_assignment_mark_what_they_read() {
    let source = "@group(0) @binding(0) var<storage, read_write> a: array<u32>;
@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) t: u32) {
  a[t] += a[t + 1];
}";
    let mut window = Window::with(&[("a.wgsl", source)], simulated(4));
    window.press(&[Key::End]);
    for _ in 0..2 {
        window.press(&[Key::ArrowLeft]);
        let expression = if window.step().place(Lane(0)).unwrap() == "a[0]" { "a[t]" } else { "a[t + 1]" };
        window.assert_shows(&format!("Current expression: {expression}"));
    }
}
